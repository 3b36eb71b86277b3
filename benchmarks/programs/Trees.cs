// Builds binary trees of every other depth, 2.2 GB of them, while one large tree stays alive.
// With an argument it stays alive after its work, so that its peak memory can be read.
using System;
using System.Threading;

sealed class Tree
{
    readonly Tree _left, _right;

    Tree(Tree left, Tree right) { _left = left; _right = right; }

    public static Tree Build(int depth) => depth == 0 ? new Tree(null, null) : new Tree(Build(depth - 1), Build(depth - 1));

    public int Count() => _left == null ? 1 : 1 + _left.Count() + _right.Count();
}

static class Trees
{
    const int Shallowest = 4, Deepest = 18;

    static void Main(string[] args)
    {
        long nodes = Tree.Build(Deepest + 1).Count();
        Tree kept = Tree.Build(Deepest);
        for (int depth = Shallowest; depth <= Deepest; depth += 2)
            for (int trees = 1 << (Deepest - depth + Shallowest); trees > 0; trees--)
                nodes += Tree.Build(depth).Count();
        Console.WriteLine(nodes + kept.Count());
        if (args.Length > 0) Thread.Sleep(Timeout.Infinite);
    }
}

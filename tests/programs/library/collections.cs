// The generic collections, their comparers and messages, and LINQ.
using System;
using System.Collections.Generic;
using System.Linq;

static class Program
{
    enum Suit : sbyte { Low = -1, High = 1 }
    struct Plain { public int Number; public string Name; }

    static void Show<T>(IEnumerable<T> items) => Console.WriteLine(string.Join(" ", items));
    static void Line(params object[] values) => Show(values);

    static void Fails(Action action)
    {
        try { action(); Line("fine"); }
        catch (Exception e) { Line(e.GetType().Name, e.Message); }
    }

    static void Main()
    {
        var list = new List<int> { 5, 3, 8 };
        list.Insert(1, 4);
        list.InsertRange(2, list);
        list.AddRange(1, 2);
        Line(list.Remove(3), list.RemoveAll(n => n == 8), list.IndexOf(4), list.FindLast(n => n > 2), list.Count);
        list.RemoveRange(0, 1);
        list.Sort();
        Show(list.GetRange(1, 4).ConvertAll(n => n * 0.5));
        Fails(() => _ = list[list.Count]);
        Fails(() => list.Insert(99, 0));
        Fails(() => { foreach (int n in list) list.Add(n); });
        Fails(() => ((IList<int>)list.AsReadOnly()).Clear());
        System.Collections.IList untyped = new List<string> { "a" };
        Line(untyped.Add(null), untyped.Contains(1), untyped.IndexOf("a"), untyped.Count);
        Fails(() => untyped.Add(1));

        var ages = new Dictionary<string, int>(StringComparer.OrdinalIgnoreCase) { ["a"] = 1, ["b"] = 2, ["c"] = 3, ["d"] = 4 };
        foreach ((string name, int age) in ages)
            if (age % 2 == 1) ages.Remove(name);
        foreach (string name in "e F g h B".Split(' ')) ages[name] = ages.GetValueOrDefault(name) + 10;
        Show(ages);
        Line(ages.TryAdd("E", 0), ages.ContainsValue(12), ages.Keys.Count, ages.Values.Sum());
        Fails(() => _ = ages["z"]);
        Fails(() => ages.Add("f", 0));
        Fails(() => ages.ContainsKey(null));
        Fails(() => { foreach (string name in ages.Keys) ages[name + "!"] = 0; });
        var squares = new Dictionary<long, long>();
        for (long i = 0; i < 3000; i++) { squares[i << 20] = i * i; if (i % 3 == 0) squares.Remove(i / 2 << 20); }
        Line(squares.Count, squares.Values.Aggregate(0L, (hash, value) => hash * 31 + value));

        var set = new HashSet<string> { "x", null, "y", "x" };
        set.UnionWith(["z", "y"]);
        set.IntersectWith(["z", null, "x", "w"]);
        set.SymmetricExceptWith(["x", "v"]);
        Show(set);
        Line(set.IsSubsetOf(["v", "z", null]), set.SetEquals(["v"]), new HashSet<Plain> { new() { Name = "n" }, new() { Name = new("n") }, new() { Number = 1 } }.Count);
        Line(new HashSet<Suit?> { Suit.Low, null, Suit.Low }.Count, Comparer<Suit>.Default.Compare(Suit.Low, Suit.High) < 0, Comparer<int?>.Default.Compare(null, 0), new HashSet<(int, string)> { (1, "a") }.Contains((1, "a")));

        var queue = new Queue<int>();
        var stack = new Stack<int>([0]);
        var heap = new PriorityQueue<int, int>();
        for (int i = 1; i < 20; i++) { queue.Enqueue(i); heap.Enqueue(i, i * 7 % 5); if (i % 3 == 0) stack.Push(queue.Dequeue()); }
        Show(queue);
        Show(stack.ToArray());
        Show(Enumerable.Range(0, heap.Count).Select(_ => heap.Dequeue()));
        Fails(() => new Queue<int>().Peek());
        Fails(() => new Stack<int>().Pop());

        string[] words = "the quick brown fox jumps over the lazy dog".Split(' ');
        Show(words.Distinct().OrderByDescending(word => word.Length).ThenBy(word => word[1]).Skip(1).Take(6));
        Show(from word in words group word[0] by word.Length into g orderby g.Key select g.Key + ":" + string.Concat(g));
        Show(words.Zip(list).Reverse().TakeWhile(pair => pair.Second > 2));
        Show(new object[] { 1, "a", 2 }.OfType<int>().Concat(list).Except([3]).Prepend(0));
        Line(words.Max(), words.MinBy(word => word.Length), words.Average(word => word.Length), words.Count(word => word.Contains('o')), words.Last(), list.ElementAt(2), words.All(word => word != ""), list.SequenceEqual(list.Order()));
        Fails(() => words.First(word => word == ""));
        Fails(() => words.Single());
        Fails(() => new int[0].Max());
        Fails(() => new[] { int.MaxValue, 1 }.Sum());
    }
}

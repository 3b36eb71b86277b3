// Threads stop for a collection in code that has no plain loop, and handlers within handlers keep references, pass
// arguments on the stack and resume in the right place.
using System;
using System.Runtime.CompilerServices;
using System.Threading;

struct Wide
{
    public string Name;
    public long A, B, C, D, E, F, G, H, I, J;
    public byte Last;
}

interface IMixer
{
    Wide Mix(int a, double b, string c, Wide d, byte e, long f, float g, int h, int i, int j, int k, string l);
}

class Mixer : IMixer
{
    public Wide Mix(int a, double b, string c, Wide d, byte e, long f, float g, int h, int i, int j, int k, string l)
    {
        GC.Collect();
        d.Name += c + l;
        d.J += a + (long)b + e + f + (long)g + h + i + j + k;
        d.Last++;
        return d;
    }
}

class Node { public long Near; public Wide Inner; }

static class Program
{
    static volatile bool stop;
    static int running, intact;
    static IMixer mixer;

    // It would take centuries to finish.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Branch(Node node, int depth) => stop || depth == 0 ? node.Near : Branch(node, depth - 1) & Branch(node, depth - 1);

    static long ThroughCatch(Node node, Exception thrown)
    {
    again:
        try { throw thrown; }
        catch { if (!stop) goto again; }
        return node.Near;
    }

    static long InHandler(Node node, Exception thrown)
    {
        try { throw thrown; }
        catch
        {
            ref long inside = ref node.Inner.C;
            long turns = 0;
            while (!stop) { inside++; turns++; }
            return node.Inner.C == turns ? node.Near : 0;
        }
    }

    static Thread Start(Func<Node, Exception, long> spin)
    {
        var thread = new Thread(() =>
        {
            var (node, thrown) = (new Node { Near = 7 }, new Exception());
            Interlocked.Increment(ref running);
            if (spin(node, thrown) == 7) Interlocked.Increment(ref intact);
        });
        thread.Start();
        return thread;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static string Fresh(int number) => number.ToString() + ";";

    static bool Collects() { GC.Collect(); return true; }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static string Nested(Wide wide, Node none, int way)
    {
        string path = Fresh(way);
        try
        {
            try { none.Inner.J = way; }
            catch (NullReferenceException) when (Collects())
            {
                string outer = Fresh(10);
                for (int turn = 0; turn < 2; turn++)
                {
                    try
                    {
                        try { path += Fresh(100 / (turn * way)); }
                        finally { wide = mixer.Mix(1, 2, Fresh(20), wide, 3, 4, 5, 6, 7, 8, turn, outer); }
                    }
                    catch (DivideByZeroException)
                    {
                        string inner = Fresh(30);
                        try { ref long far = ref Unsafe.NullRef<Wide>().J; far++; }
                        catch (NullReferenceException) when (way != 3) { GC.Collect(); path += inner + outer; }
                        if (way == 1) goto left;
                        if (way == 2) continue;
                        path += "stayed;";
                    }
                    path += "turned;";
                }
            }
            path += "ended;";
        }
        catch (NullReferenceException) { path += "escaped;"; }
    left:
        return path + " " + wide.Name + " " + wide.J + " " + wide.Last;
    }

    static void Main()
    {
        Thread[] threads = { Start((node, _) => Branch(node, 62)), Start(ThroughCatch), Start(InHandler) };
        while (Volatile.Read(ref running) < threads.Length) Thread.Sleep(1);
        for (int round = 0; round < 10; round++) { Thread.Sleep(1); GC.Collect(); }
        stop = true;
        foreach (Thread thread in threads) thread.Join();
        Console.WriteLine(intact + " intact");

        mixer = new Mixer();
        for (int way = 0; way < 4; way++) Console.WriteLine(Nested(new Wide { Name = Fresh(-1), J = way }, null, way));
    }
}

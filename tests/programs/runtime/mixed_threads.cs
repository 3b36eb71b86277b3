// Threads spin with no call, holding interior pointers, while another collects. Then they throw and count together.
// Where the tiers are mixed, the left side is compiled and the right side is interpreted.
using System;
using System.Runtime.CompilerServices;
using System.Threading;

struct Left { }
struct Right { }

class Cell { public long Value; }

static class Worker<TSide> where TSide : struct
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Run()
    {
        var cell = new Cell();
        ref long inside = ref cell.Value;
        long turns = 0;
        Interlocked.Increment(ref Program.Spinning);
        while (!Program.Stop) { inside++; turns++; }
        if (cell.Value == turns) Interlocked.Increment(ref Program.Intact);

        for (int round = 0; round < 200; round++)
        {
            try { lock (Program.Gate) Program.Locked += 100 / (round % 10); }
            catch (DivideByZeroException) { Interlocked.Increment(ref Program.Caught); }
        }
    }
}

static class Program
{
    public static readonly object Gate = new object();
    public static volatile bool Stop;
    public static int Spinning, Intact, Locked, Caught;

    static void Main()
    {
        Thread[] threads = { new Thread(Worker<Left>.Run), new Thread(Worker<Right>.Run), new Thread(Worker<Right>.Run) };
        foreach (Thread thread in threads) thread.Start();
        while (Volatile.Read(ref Spinning) < threads.Length) Thread.Sleep(1);
        for (int round = 0; round < 10; round++) GC.Collect();
        Stop = true;
        foreach (Thread thread in threads) thread.Join();
        Console.WriteLine(Intact + " intact, " + Locked + " locked, " + Caught + " caught");
    }
}

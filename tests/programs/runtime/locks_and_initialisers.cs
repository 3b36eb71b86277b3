// Monitors under contention and collections, thread statics, and static constructors that race or wait for each other.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Threading;

static class Slow
{
    public static int Runs, Value;
    static Slow() { Runs++; Thread.Sleep(20); Value = 42; }
}

// Each constructor starts on its own thread, and then needs the other's class.
static class Ping
{
    public static int Value;
    static Ping() { Program.Meet(); _ = Pong.Value; Value = 1; }
}

static class Pong
{
    public static int Value;
    static Pong() { Program.Meet(); _ = Ping.Value; Value = 2; }
}

static class Program
{
    [ThreadStatic] static string t_name;
    static int s_arrived, s_count;

    public static void Meet()
    {
        Interlocked.Increment(ref s_arrived);
        while (Volatile.Read(ref s_arrived) < 2) Thread.Yield();
    }

    static void Together(int count, Action<int> work)
    {
        var threads = new Thread[count];
        for (int i = 0; i < count; i++)
        {
            int number = i;
            (threads[i] = new Thread(() => work(number))).Start();
        }
        foreach (Thread thread in threads) thread.Join();
    }

    [MethodImpl(MethodImplOptions.Synchronized)]
    static void Count() => s_count++;

    [MethodImpl(MethodImplOptions.NoInlining)] static int ReadPing() => Ping.Value;
    [MethodImpl(MethodImplOptions.NoInlining)] static int ReadPong() => Pong.Value;

    static void Main()
    {
        object gate = new();
        int total = 0, kept = 0, hash = gate.GetHashCode();
        Together(4, number =>
        {
            t_name = "thread " + number;
            for (int i = 0; i < 2000; i++)
            {
                lock (gate) lock (gate) { total++; if (i % 500 == 0) GC.Collect(); }
                Count();
            }
            if (t_name == "thread " + number) Interlocked.Add(ref kept, Slow.Value);
        });
        Console.WriteLine($"{total} {s_count} {kept} {Slow.Runs} {t_name == null} {hash == gate.GetHashCode()}");

        var queue = new Queue<int>();
        int sum = 0;
        Together(3, number =>
        {
            for (int i = 0; i < (number == 0 ? 200 : 100); i++)
                lock (queue) lock (queue)
                {
                    while (queue.Count == (number == 0 ? 2 : 0)) Monitor.Wait(queue);
                    if (number == 0) queue.Enqueue(i); else sum += queue.Dequeue();
                    Monitor.PulseAll(queue);
                }
        });
        Console.WriteLine(sum);

        lock (gate)
        {
            Together(1, _ => Console.WriteLine($"{Monitor.TryEnter(gate)} {Monitor.TryEnter(gate, 10)} {Monitor.IsEntered(gate)}"));
            Console.WriteLine($"{Monitor.Wait(gate, 5)} {Monitor.IsEntered(gate)}");
        }
        try { Monitor.Exit(gate); }
        catch (SynchronizationLockException) { Console.WriteLine("not held"); }

        Together(2, number => _ = number == 0 ? ReadPing() : ReadPong());
        Console.WriteLine(ReadPing() + ReadPong());
    }
}

// Threads, locks, atomics, events and semaphores. Nothing printed depends on the schedule.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Threading;

static class Program
{
    static readonly Lock Gate = new();
    static int byMonitor, byLock, byAtomic, bySemaphore;

    static void Show(params object[] values) => Console.WriteLine(string.Join(" ", values));

    static void Fails(Action action)
    {
        try { action(); }
        catch (Exception e) { Show(e.GetType().Name); }
    }

    static void OnThreads(int count, Action<int> body)
    {
        var threads = new List<Thread>();
        for (int i = 0; i < count; i++) threads.Add(new Thread(index => body((int)index)));
        for (int i = 0; i < count; i++) threads[i].Start(i);
        threads.ForEach(thread => thread.Join());
    }

    static void Main()
    {
        object monitor = new();
        var semaphore = new SemaphoreSlim(1, 1);
        var barrier = new Barrier(3);
        var own = new ThreadLocal<int>(() => 100);
        var numbers = new HashSet<int> { Thread.CurrentThread.ManagedThreadId };
        OnThreads(3, index =>
        {
            lock (monitor) numbers.Add(Environment.CurrentManagedThreadId);
            barrier.SignalAndWait();
            for (int i = 0; i < 200; i++)
            {
                lock (monitor) byMonitor++;
                lock (Gate) byLock++;
                semaphore.Wait();
                bySemaphore++;
                semaphore.Release();
                own.Value++;
            }
            Interlocked.Add(ref byAtomic, own.Value);
        });
        Show(byMonitor, byLock, bySemaphore, Volatile.Read(ref byAtomic), own.Value, numbers.Count, barrier.CurrentPhaseNumber);

        int turn = 0;
        string order = "";
        OnThreads(3, index =>
        {
            lock (monitor)
                for (; turn < 9; Monitor.PulseAll(monitor))
                    if (turn % 3 == index) order += (char)('a' + turn++);
                    else Monitor.Wait(monitor, 5);
        });
        lock (monitor) OnThreads(1, _ => Show(order, Monitor.TryEnter(monitor, 1), Monitor.IsEntered(monitor)));

        using var ready = new ManualResetEventSlim();
        using var step = new AutoResetEvent(false);
        using var done = new CountdownEvent(2);
        var worker = new Thread(() => { ready.Wait(); step.Set(); done.Signal(); }) { IsBackground = true };
        worker.Start();
        ThreadPool.QueueUserWorkItem(_ => done.Signal());
        Show(worker.IsAlive, worker.Join(1), done.Wait(1));
        ready.Set();
        done.Wait();
        Show(step.WaitOne(), step.WaitOne(0), worker.Join(Timeout.Infinite), worker.IsAlive);

        string text = "old";
        bool flag = false;
        double real = 1.5;
        Show(Interlocked.CompareExchange(ref text, "new", "old"), text, Interlocked.Exchange(ref real, 2.5), real, Interlocked.Or(ref turn, 6), turn, Interlocked.CompareExchange(ref flag, true, false), flag);
        Fails(() => Monitor.Exit(monitor));
        Fails(() => Monitor.Pulse(monitor));
        Fails(() => { lock ((object)null) { } });
        Fails(() => semaphore.Release());
        Fails(worker.Start);
        Fails(() => new ManualResetEventSlim().Wait(new CancellationTokenSource(5).Token));
        var watch = Stopwatch.StartNew();
        Thread.Sleep(10);
        Show(watch.ElapsedMilliseconds >= 9);
    }
}

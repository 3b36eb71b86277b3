// Who is woken, and on which thread, when events, tokens and tasks complete. Nothing printed depends on the schedule.
using System;
using System.Threading;
using System.Threading.Tasks;

static class Program
{
    const int Waiters = 5;
    static readonly object Gate = new();

    static void Show(params object[] values) => Console.WriteLine(string.Join(" ", values));

    // Nothing tells that a thread is waiting on an event, so each round gives the waiters longer to arrive.
    static bool ReleasesAll(Func<EventWaitHandle> make, Action<EventWaitHandle> signal)
    {
        for (int pause = 50; pause < 10_000; pause *= 4)
        {
            EventWaitHandle handle = make();
            int released = 0;
            var threads = new Thread[Waiters];
            for (int i = 0; i < Waiters; i++)
                threads[i] = new Thread(() => Interlocked.Add(ref released, handle.WaitOne(3 * pause) ? 1 : 0));
            foreach (Thread thread in threads) thread.Start();
            Thread.Sleep(pause);
            signal(handle);
            foreach (Thread thread in threads) thread.Join();
            if (released == Waiters) return true;
        }
        return false;
    }

    static async Task<bool> HoldsGateAfter(Task task)
    {
        try { await task; }
        catch (OperationCanceledException) { }
        return Monitor.IsEntered(Gate);
    }

    static bool ResumesInside(Task task, Action complete)
    {
        Task<bool> holdsGate = HoldsGateAfter(task);
        lock (Gate) complete();
        return holdsGate.Result;
    }

    static bool DisposalWaitsForCallback()
    {
        var source = new CancellationTokenSource();
        var started = new ManualResetEventSlim();
        bool hasFinished = false;
        CancellationTokenRegistration registration = default;
        registration = source.Token.Register(() =>
        {
            registration.Dispose();
            started.Set();
            Thread.Sleep(50);
            hasFinished = true;
        });
        new Thread(source.Cancel).Start();
        started.Wait();
        registration.Dispose();
        return hasFinished;
    }

    static void Main()
    {
        Show(ReleasesAll(() => new AutoResetEvent(false), handle => { for (int i = 0; i < Waiters; i++) handle.Set(); }));
        Show(ReleasesAll(() => new ManualResetEvent(false), handle => { handle.Set(); handle.Reset(); }));

        TaskCompletionSource plain = new(), detached = new(TaskCreationOptions.RunContinuationsAsynchronously);
        var semaphore = new SemaphoreSlim(0);
        var source = new CancellationTokenSource();
        Task never = new TaskCompletionSource().Task;
        Show(ResumesInside(Task.WhenAny(plain.Task, never), plain.SetResult));
        Show(ResumesInside(Task.WhenAll(detached.Task, plain.Task), detached.SetResult));
        Show(ResumesInside(Task.WhenAny(semaphore.WaitAsync(), never), () => semaphore.Release()));
        Show(ResumesInside(Task.Delay(Timeout.Infinite, source.Token), source.Cancel));
        Show(DisposalWaitsForCallback());
    }
}

namespace System.Threading;

public delegate void WaitCallback(object state);

/// <summary>One queue, and a worker for each processor. More workers join while the queue is stuck.</summary>
public static class ThreadPool
{
    const int StallMilliseconds = 20, MostWorkers = 1024;
    static readonly Queue<Action> s_work = new();
    static int s_workers, s_idle, s_taken;
    static bool s_isWatched;

    public static bool QueueUserWorkItem(WaitCallback callBack) => QueueUserWorkItem(callBack, null);

    public static bool QueueUserWorkItem(WaitCallback callBack, object state)
    {
        Check.NotNull(callBack);
        Queue(() => callBack(state));
        return true;
    }

    internal static void Queue(Action work)
    {
        lock (s_work)
        {
            s_work.Enqueue(work);
            if (s_work.Count <= s_idle) Monitor.Pulse(s_work);
            else if (s_workers == 0 || s_workers < Environment.ProcessorCount) AddWorker();
            else if (!s_isWatched) Watch(s_taken);
        }
    }

    static void Watch(int taken)
    {
        s_isWatched = true;
        Alarm.After(StallMilliseconds, () =>
        {
            lock (s_work)
            {
                s_isWatched = false;
                if (s_work.Count == 0 || s_workers == MostWorkers) return;
                if (s_taken == taken) AddWorker();
                Watch(s_taken);
            }
        });
    }

    static void AddWorker()
    {
        s_workers++;
        new Thread(Work) { IsBackground = true, IsThreadPoolThread = true }.Start();
    }

    [StackTraceHidden]
    static void Work()
    {
        while (true)
        {
            Take()();
            SynchronizationContext.SetSynchronizationContext(null);
        }
    }

    static Action Take()
    {
        lock (s_work)
        {
            for (s_idle++; s_work.Count == 0;) Monitor.Wait(s_work);
            s_idle--;
            s_taken++;
            return s_work.Dequeue();
        }
    }
}

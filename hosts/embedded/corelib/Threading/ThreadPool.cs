namespace System.Threading;

public delegate void WaitCallback(object state);
public delegate void SendOrPostCallback(object state);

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

/// <summary>Runs short actions at their times, on one thread.</summary>
sealed class Alarm(Action action)
{
    // The count keeps alarms for the same time in order.
    static readonly PriorityQueue<Alarm, (long Time, long Count)> s_pending = new();
    static long s_count;
    volatile Action _action = action;

    public static Alarm After(int milliseconds, Action action)
    {
        var alarm = new Alarm(action);
        lock (s_pending)
        {
            if (s_count == 0) new Thread(Ring) { IsBackground = true }.Start();
            s_pending.Enqueue(alarm, (Native.Nanoseconds() + milliseconds * 1_000_000L, s_count++));
            Monitor.Pulse(s_pending);
        }
        return alarm;
    }

    public void Cancel() => _action = null;

    static void Ring()
    {
        while (true) NextDue()._action?.Invoke();
    }

    static Alarm NextDue()
    {
        lock (s_pending)
            while (true)
            {
                if (!s_pending.TryPeek(out _, out var due)) Monitor.Wait(s_pending);
                else if (due.Time - Native.Nanoseconds() is > 0 and var left)
                    Monitor.Wait(s_pending, (int)((left + 999_999) / 1_000_000));
                else return s_pending.Dequeue();
            }
    }
}

public class SynchronizationContext
{
    [ThreadStatic] static SynchronizationContext t_current;

    public static SynchronizationContext Current => t_current;

    public static void SetSynchronizationContext(SynchronizationContext syncContext) => t_current = syncContext;
    public virtual void Post(SendOrPostCallback d, object state) => ThreadPool.Queue(() => d(state));
    public virtual void Send(SendOrPostCallback d, object state) => d(state);
    public virtual void OperationStarted() { }
    public virtual void OperationCompleted() { }

    /// <summary>With no context, the pool does the work.</summary>
    internal static void Schedule(SynchronizationContext context, Action work)
    {
        if (context == null) ThreadPool.Queue(work);
        else context.Post(state => ((Action)state)(), work);
    }
}

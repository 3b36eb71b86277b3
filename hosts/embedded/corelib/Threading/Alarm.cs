namespace System.Threading;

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

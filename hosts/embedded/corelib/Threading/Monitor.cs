namespace System.Threading;

public static class Timeout
{
    public const int Infinite = -1;
    public static readonly TimeSpan InfiniteTimeSpan = new(Infinite * TimeSpan.TicksPerMillisecond);

    internal static int Checked(int millisecondsTimeout)
    {
        if (millisecondsTimeout < Infinite) Check.FailRange(nameof(millisecondsTimeout));
        return millisecondsTimeout;
    }
}

public static class Monitor
{
    public static void Enter(object obj) => Native.MonitorEnter(Check.NotNull(obj, null), Timeout.Infinite);
    public static void Enter(object obj, ref bool lockTaken) => TryEnter(obj, Timeout.Infinite, ref lockTaken);
    public static bool TryEnter(object obj) => TryEnter(obj, 0);
    public static bool TryEnter(object obj, TimeSpan timeout) => TryEnter(obj, timeout.AsTimeout);
    public static bool TryEnter(object obj, int millisecondsTimeout) =>
        Native.MonitorEnter(Check.NotNull(obj, null), Timeout.Checked(millisecondsTimeout));
    public static void TryEnter(object obj, ref bool lockTaken) => TryEnter(obj, 0, ref lockTaken);

    public static void TryEnter(object obj, int millisecondsTimeout, ref bool lockTaken)
    {
        if (lockTaken) FailTaken();
        lockTaken = TryEnter(obj, millisecondsTimeout);
    }

    public static void Exit(object obj) => Native.MonitorExit(Check.NotNull(obj, null));
    public static bool IsEntered(object obj) => Native.MonitorIsEntered(Check.NotNull(obj));
    public static bool Wait(object obj) => Wait(obj, Timeout.Infinite);
    public static bool Wait(object obj, TimeSpan timeout) => Wait(obj, timeout.AsTimeout);
    public static bool Wait(object obj, int millisecondsTimeout) =>
        Native.MonitorWait(Check.NotNull(obj), Timeout.Checked(millisecondsTimeout));
    public static void Pulse(object obj) => Native.MonitorPulse(Check.NotNull(obj), all: false);
    public static void PulseAll(object obj) => Native.MonitorPulse(Check.NotNull(obj), all: true);

    static void FailTaken() => throw new ArgumentException("Argument must be initialized to false", "lockTaken");
}

public sealed class Lock
{
    readonly object _gate = new();

    public bool IsHeldByCurrentThread => Native.MonitorIsEntered(_gate);

    public void Enter() => Native.MonitorEnter(_gate, Timeout.Infinite);
    public bool TryEnter() => TryEnter(0);
    public bool TryEnter(int millisecondsTimeout) => Monitor.TryEnter(_gate, millisecondsTimeout);
    public void Exit() => Native.MonitorExit(_gate);

    public Scope EnterScope()
    {
        Enter();
        return new Scope { Held = this };
    }

    public ref struct Scope
    {
        internal Lock Held;

        public void Dispose()
        {
            Held?.Exit();
            Held = null;
        }
    }
}

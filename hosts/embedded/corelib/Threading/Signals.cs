namespace System.Threading;

readonly struct Deadline(int timeout)
{
    readonly long _end = Timeout.Checked(timeout) + Environment.TickCount64;

    public int Remaining => timeout <= 0 ? timeout : (int)Math.Max(_end + 1 - Environment.TickCount64, 0);

    /// <summary>Waits on a held monitor for a pulse. False if the time was already up.</summary>
    public bool Wait(object gate)
    {
        int remaining = Remaining;
        if (remaining != 0) Monitor.Wait(gate, remaining);
        return remaining != 0;
    }
}

/// <summary>The flag under all the events. Setting it releases waiters there and then, whatever comes next.</summary>
sealed class Signal(bool isSet, bool resetsItself)
{
    public volatile bool IsSet = isSet;
    Waiter _oldest;

    public bool Set()
    {
        lock (this)
        {
            IsSet = true;
            for (; IsSet && _oldest != null; _oldest = _oldest.Next) _oldest.IsReleased = TryPass();
            Monitor.PulseAll(this);
        }
        return true;
    }

    public bool Reset()
    {
        lock (this) IsSet = false;
        return true;
    }

    public bool Wait(int timeout, CancellationToken token = default)
    {
        var deadline = new Deadline(timeout);
        token.ThrowIfCancellationRequested();
        using CancellationTokenRegistration wake = token.Register(Wake);
        lock (this)
        {
            if (TryPass()) return true;
            var waiter = new Waiter();
            LinkTo(null) = waiter;
            while (!waiter.IsReleased && !token.IsCancellationRequested && deadline.Wait(this)) { }
            if (waiter.IsReleased) return true;
            LinkTo(waiter) = waiter.Next;
        }
        token.ThrowIfCancellationRequested();
        return false;
    }

    bool TryPass()
    {
        if (!IsSet) return false;
        IsSet = !resetsItself;
        return true;
    }

    ref Waiter LinkTo(Waiter waiter)
    {
        ref Waiter link = ref _oldest;
        while (link != waiter) link = ref link.Next;
        return ref link;
    }

    void Wake()
    {
        lock (this) Monitor.PulseAll(this);
    }

    sealed class Waiter
    {
        public bool IsReleased;
        public Waiter Next;
    }
}

public class ManualResetEventSlim(bool initialState) : IDisposable
{
    readonly Signal _signal = new(initialState, resetsItself: false);

    public ManualResetEventSlim() : this(false) { }

    public bool IsSet => _signal.IsSet;

    public void Set() => _signal.Set();
    public void Reset() => _signal.Reset();
    public void Wait() => Wait(Timeout.Infinite);
    public void Wait(CancellationToken cancellationToken) => Wait(Timeout.Infinite, cancellationToken);
    public bool Wait(TimeSpan timeout) => Wait(timeout.AsTimeout);
    public bool Wait(int millisecondsTimeout) => _signal.Wait(millisecondsTimeout);
    public bool Wait(int millisecondsTimeout, CancellationToken cancellationToken) =>
        _signal.Wait(millisecondsTimeout, cancellationToken);
    public void Dispose() { }
}

public abstract class WaitHandle : MarshalByRefObject, IDisposable
{
    private protected readonly Signal Signal;

    private protected WaitHandle(Signal signal) => Signal = signal;

    public bool WaitOne() => WaitOne(Timeout.Infinite);
    public bool WaitOne(TimeSpan timeout) => WaitOne(timeout.AsTimeout);
    public bool WaitOne(int millisecondsTimeout) => Signal.Wait(millisecondsTimeout);
    public void Dispose() { }
}

public class EventWaitHandle : WaitHandle
{
    private protected EventWaitHandle(Signal signal) : base(signal) { }

    public bool Set() => Signal.Set();
    public bool Reset() => Signal.Reset();
}

public sealed class ManualResetEvent(bool initialState) : EventWaitHandle(new(initialState, resetsItself: false));

public sealed class AutoResetEvent(bool initialState) : EventWaitHandle(new(initialState, resetsItself: true));

public class CountdownEvent(int initialCount) : IDisposable
{
    readonly ManualResetEventSlim _done = new(initialCount == 0);
    int _count = Check.NotNegative(initialCount);

    public int CurrentCount => Math.Max(Volatile.Read(in _count), 0);
    public bool IsSet => CurrentCount == 0;

    public bool Signal()
    {
        int left = Interlocked.Decrement(ref _count);
        if (left < 0) Check.FailInvalid("Invalid attempt made to decrement the event's count below zero.");
        if (left == 0) _done.Set();
        return left == 0;
    }

    public void Wait() => _done.Wait();
    public bool Wait(int millisecondsTimeout) => _done.Wait(millisecondsTimeout);
    public void Dispose() { }
}

public class Barrier(int participantCount) : IDisposable
{
    readonly object _gate = new();
    int _arrived;

    public long CurrentPhaseNumber { get; private set; }

    public void SignalAndWait()
    {
        lock (_gate)
        {
            long phase = CurrentPhaseNumber;
            if (++_arrived == participantCount) (_arrived, CurrentPhaseNumber) = (0, phase + 1);
            while (CurrentPhaseNumber == phase) Monitor.Wait(_gate);
            Monitor.PulseAll(_gate);
        }
    }

    public void Dispose() { }
}

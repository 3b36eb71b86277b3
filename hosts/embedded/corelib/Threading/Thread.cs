namespace System.Threading;

public delegate void ThreadStart();
public delegate void ParameterizedThreadStart(object obj);

public sealed unsafe class Thread : Runtime.ConstrainedExecution.CriticalFinalizerObject
{
    [ThreadStatic] static Thread t_current;

    readonly ManualResetEventSlim _running = new(), _finished = new();
    readonly ParameterizedThreadStart _body;
    readonly int _stackBytes;
    object _argument;
    int _number, _starts;

    public Thread(ThreadStart start) : this(start, 0) { }
    public Thread(ThreadStart start, int maxStackSize) : this(_ => start(), maxStackSize) => Check.NotNull(start);
    public Thread(ParameterizedThreadStart start) : this(start, 0) { }
    public Thread(ParameterizedThreadStart start, int maxStackSize) =>
        (_body, _stackBytes) = (Check.NotNull(start), Check.NotNegative(maxStackSize));

    /// <summary>The main thread, which the runtime started.</summary>
    Thread() => _starts = 1;

    public static Thread CurrentThread => t_current ?? new Thread().Register();
    public string Name { get; set; }
    /// <summary>It has an effect only before the start.</summary>
    public bool IsBackground { get; set; }
    public bool IsThreadPoolThread { get; internal init; }
    public bool IsAlive => _starts > 0 && !_finished.IsSet;
    /// <summary>Zero before the start.</summary>
    public int ManagedThreadId => _starts > 0 && _running.Wait(Timeout.Infinite) ? _number : 0;

    public void Start() => Start(null);

    public void Start(object parameter)
    {
        if (Interlocked.Increment(ref _starts) > 1)
            throw new ThreadStateException("Thread is running or terminated; it cannot restart.");
        _argument = parameter;
        Native.StartThread(&Run, this, _stackBytes, IsBackground);
    }

    public void Join() => Join(Timeout.Infinite);
    public bool Join(TimeSpan timeout) => Join(timeout.AsTimeout);
    public bool Join(int millisecondsTimeout) =>
        _starts > 0
            ? _finished.Wait(millisecondsTimeout)
            : throw new ThreadStateException("Thread has not been started.");

    public static void Sleep(int millisecondsTimeout) => Native.Sleep(Timeout.Checked(millisecondsTimeout));
    public static void Sleep(TimeSpan timeout) => Sleep(timeout.AsTimeout);
    public static void SpinWait(int iterations) => Sleep(0);
    public static void MemoryBarrier() => Interlocked.MemoryBarrier();

    public static bool Yield()
    {
        Sleep(0);
        return true;
    }

    Thread Register()
    {
        (t_current, _number) = (this, Native.ThreadNumber());
        _running.Set();
        return this;
    }

    [StackTraceHidden]
    static void Run(object state)
    {
        Thread thread = ((Thread)state).Register();
        thread._body(thread._argument);
        thread._finished.Set();
    }
}

public struct SpinWait
{
    public int Count { get; private set; }

    public void SpinOnce() => Thread.Sleep(++Count < 100 ? 0 : 1);
    public static void SpinUntil(Func<bool> condition) => SpinUntil(condition, Timeout.Infinite);

    public static bool SpinUntil(Func<bool> condition, int millisecondsTimeout)
    {
        var deadline = new Deadline(millisecondsTimeout);
        for (SpinWait spin = default; !condition(); spin.SpinOnce())
            if (deadline.Remaining == 0) return false;
        return true;
    }
}

/// <summary>It keeps the values of threads that have ended until it is disposed of.</summary>
public class ThreadLocal<T>(Func<T> valueFactory) : IDisposable
{
    readonly Dictionary<Thread, T> _values = new();

    public ThreadLocal() : this(() => default) { }

    public T Value
    {
        get
        {
            lock (_values)
                if (_values.TryGetValue(Thread.CurrentThread, out T value)) return value;
            return Value = valueFactory();
        }
        set
        {
            lock (_values) _values[Thread.CurrentThread] = value;
        }
    }

    public void Dispose()
    {
        lock (_values) _values.Clear();
    }
}

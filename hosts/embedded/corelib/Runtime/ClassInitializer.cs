namespace System.Runtime;

/// <summary>Runs each static constructor once. It must have none itself.</summary>
[StackTraceHidden]
internal sealed unsafe class ClassInitializer
{
    /// <summary>The constructors that are running or have failed, and the threads that wait for one.</summary>
    static ClassInitializer s_runs, s_waiters;

    ClassInfo* _type;
    int _thread;
    Exception _failure;
    ClassInitializer _next;

    static object Gate => typeof(ClassInitializer);

    public static void Ensure(ClassInfo* type)
    {
        if ((Volatile.Read(ref type->State) & 1) == 0) Run(type);
    }

    static void Run(ClassInfo* type)
    {
        var run = new ClassInitializer { _type = type, _thread = Native.ThreadNumber() };
        if (!Claim(run)) return;
        Exception failure = null;
        try
        {
            Native.StaticConstructor(type)();
        }
        catch (Exception cause)
        {
            failure = new TypeInitializationException(Native.TypeName(type, TypeNameForm.FullName), cause);
        }
        lock (Gate)
        {
            run._failure = failure;
            if (failure == null)
            {
                Volatile.Write(ref type->State, type->State | 1);
                Remove(ref s_runs, run);
            }
            Native.MonitorPulse(Gate, all: true);
        }
        if (failure != null) throw failure;
    }

    /// <summary>Whether this thread is to run the constructor. If not, it may go on to use the class.</summary>
    static bool Claim(ClassInitializer run)
    {
        ClassInitializer other;
        lock (Gate)
        {
            while ((other = RunOf(run._type)) != null && other._failure == null)
            {
                // ECMA-335 lets a thread see the class half made, where waiting would never end.
                if (WaitsFor(other._thread, run._thread)) return false;
                (run._next, s_waiters) = (s_waiters, run);
                Native.MonitorWait(Gate, -1);
                Remove(ref s_waiters, run);
            }
            if (other == null && (run._type->State & 1) == 0)
            {
                (run._next, s_runs) = (s_runs, run);
                return true;
            }
        }
        // Outside the lock, as filters run before it would be released.
        return other == null ? false : throw other._failure;
    }

    static bool WaitsFor(int thread, int target)
    {
        while (thread != target)
        {
            ClassInitializer waiter = s_waiters;
            while (waiter != null && waiter._thread != thread) waiter = waiter._next;
            ClassInitializer awaited = waiter == null ? null : RunOf(waiter._type);
            if (awaited == null || awaited._failure != null) return false;
            thread = awaited._thread;
        }
        return true;
    }

    static ClassInitializer RunOf(ClassInfo* type)
    {
        ClassInitializer run = s_runs;
        while (run != null && run._type != type) run = run._next;
        return run;
    }

    static void Remove(ref ClassInitializer list, ClassInitializer item)
    {
        while (list != item) list = ref list._next;
        list = item._next;
    }
}

namespace System.Threading;

public delegate void SendOrPostCallback(object state);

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

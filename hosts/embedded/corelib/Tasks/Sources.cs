// What async iterators are compiled to.
namespace System.Threading.Tasks.Sources;

public enum ValueTaskSourceStatus { Pending, Succeeded, Faulted, Canceled }

[Flags]
public enum ValueTaskSourceOnCompletedFlags { None, UseSchedulingContext, FlowExecutionContext }

public interface IValueTaskSource
{
    ValueTaskSourceStatus GetStatus(short token);
    void OnCompleted(Action<object> continuation, object state, short token, ValueTaskSourceOnCompletedFlags flags);
    void GetResult(short token);
}

public interface IValueTaskSource<out TResult>
{
    ValueTaskSourceStatus GetStatus(short token);
    void OnCompleted(Action<object> continuation, object state, short token, ValueTaskSourceOnCompletedFlags flags);
    TResult GetResult(short token);
}

public struct ManualResetValueTaskSourceCore<TResult>
{
    TaskCompletionSource<TResult> _round;

    public short Version { get; private set; }
    public bool RunContinuationsAsynchronously { get; set; }

    // Two threads may be the first to ask.
    TaskCompletionSource<TResult> Round => _round ?? Interlocked.CompareExchange(ref _round, new(), null) ?? _round;

    public void Reset() => (_round, Version) = (null, (short)(Version + 1));
    public void SetResult(TResult result) => Round.SetResult(result);
    public void SetException(Exception error) => Round.SetException(error);
    [StackTraceHidden] public TResult GetResult(short token) => Current(token).GetAwaiter().GetResult();

    public ValueTaskSourceStatus GetStatus(short token) => Current(token) switch
    {
        { IsCompleted: false } => ValueTaskSourceStatus.Pending,
        { Failures: null } => ValueTaskSourceStatus.Succeeded,
        { Failures: [{ SourceException: OperationCanceledException }] } => ValueTaskSourceStatus.Canceled,
        _ => ValueTaskSourceStatus.Faulted,
    };

    public void OnCompleted(
        Action<object> continuation, object state, short token, ValueTaskSourceOnCompletedFlags flags)
    {
        Action resume = () => continuation(state);
        if (RunContinuationsAsynchronously) Current(token).Then(() => ThreadPool.Queue(resume));
        else Current(token).Chain(resume);
    }

    Task<TResult> Current(short token) => token == Version ? Round.Task : throw new InvalidOperationException();
}

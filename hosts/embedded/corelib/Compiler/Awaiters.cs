namespace System.Runtime.CompilerServices;

public interface INotifyCompletion { void OnCompleted(Action continuation); }
public interface ICriticalNotifyCompletion : INotifyCompletion { void UnsafeOnCompleted(Action continuation); }

public readonly struct TaskAwaiter : ICriticalNotifyCompletion
{
    readonly Task _task;
    internal TaskAwaiter(Task task) => _task = task;

    public bool IsCompleted => _task.IsCompleted;
    [StackTraceHidden] public void GetResult() => _task.Finish();
    public void OnCompleted(Action continuation) => _task.Resume(continuation, keepsContext: true);
    public void UnsafeOnCompleted(Action continuation) => OnCompleted(continuation);
}

public readonly struct TaskAwaiter<TResult> : ICriticalNotifyCompletion
{
    readonly Task<TResult> _task;
    internal TaskAwaiter(Task<TResult> task) => _task = task;

    public bool IsCompleted => _task.IsCompleted;
    public void OnCompleted(Action continuation) => _task.Resume(continuation, keepsContext: true);
    public void UnsafeOnCompleted(Action continuation) => OnCompleted(continuation);

    [StackTraceHidden]
    public TResult GetResult()
    {
        _task.Finish();
        return _task.Result;
    }
}

public readonly struct ValueTaskAwaiter : ICriticalNotifyCompletion
{
    readonly TaskAwaiter _inner;
    internal ValueTaskAwaiter(Task task) => _inner = new(task);

    public bool IsCompleted => _inner.IsCompleted;
    [StackTraceHidden] public void GetResult() => _inner.GetResult();
    public void OnCompleted(Action continuation) => _inner.OnCompleted(continuation);
    public void UnsafeOnCompleted(Action continuation) => OnCompleted(continuation);
}

public readonly struct ValueTaskAwaiter<TResult> : ICriticalNotifyCompletion
{
    readonly ValueTask<TResult> _value;
    internal ValueTaskAwaiter(ValueTask<TResult> value) => _value = value;

    public bool IsCompleted => _value.IsCompleted;
    [StackTraceHidden] public TResult GetResult() => _value.Result;
    public void OnCompleted(Action continuation) => _value.AsTask().Resume(continuation, keepsContext: true);
    public void UnsafeOnCompleted(Action continuation) => OnCompleted(continuation);
}

public readonly struct YieldAwaitable
{
    public YieldAwaiter GetAwaiter() => default;

    public readonly struct YieldAwaiter : ICriticalNotifyCompletion
    {
        public bool IsCompleted => false;
        public void GetResult() { }
        public void OnCompleted(Action continuation) =>
            SynchronizationContext.Schedule(SynchronizationContext.Current, continuation);
        public void UnsafeOnCompleted(Action continuation) => OnCompleted(continuation);
    }
}

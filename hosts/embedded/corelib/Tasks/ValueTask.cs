using System.Threading.Tasks.Sources;

namespace System.Threading.Tasks;

public readonly struct ValueTask
{
    readonly Task _task;

    public ValueTask(Task task) => _task = Check.NotNull(task);

    public ValueTask(IValueTaskSource source, short token) =>
        _task = SourceTask.Follow(token, source.GetStatus, source.OnCompleted, token =>
        {
            source.GetResult(token);
            return default(Nothing);
        });

    public static ValueTask CompletedTask => default;
    public bool IsCompleted => AsTask().IsCompleted;
    public bool IsCompletedSuccessfully => AsTask().IsCompletedSuccessfully;
    public bool IsFaulted => AsTask().IsFaulted;
    public bool IsCanceled => AsTask().IsCanceled;

    public static ValueTask<TResult> FromResult<TResult>(TResult result) => new(result);
    public static ValueTask FromException(Exception exception) => new(Task.FromException(exception));
    public static ValueTask<TResult> FromException<TResult>(Exception exception) =>
        new(Task.FromException<TResult>(exception));
    public Task AsTask() => _task ?? Task.CompletedTask;
    public ValueTaskAwaiter GetAwaiter() => new(AsTask());
    public ConfiguredValueTaskAwaitable ConfigureAwait(bool continueOnCapturedContext) =>
        new(AsTask(), continueOnCapturedContext);
}

public readonly struct ValueTask<TResult>
{
    /// <summary>Null if the result was there from the start.</summary>
    readonly Task<TResult> _task;
    readonly TResult _result;

    public ValueTask(TResult result) => _result = result;
    public ValueTask(Task<TResult> task) => _task = Check.NotNull(task);
    public ValueTask(IValueTaskSource<TResult> source, short token) =>
        _task = SourceTask.Follow(token, source.GetStatus, source.OnCompleted, source.GetResult);

    public bool IsCompleted => _task == null || _task.IsCompleted;
    public bool IsCompletedSuccessfully => _task == null || _task.IsCompletedSuccessfully;
    public bool IsFaulted => _task != null && _task.IsFaulted;
    public bool IsCanceled => _task != null && _task.IsCanceled;
    public TResult Result { [StackTraceHidden] get => _task == null ? _result : _task.GetAwaiter().GetResult(); }

    public Task<TResult> AsTask() => _task ?? Task.FromResult(_result);
    public ValueTaskAwaiter<TResult> GetAwaiter() => new(this);
    public ConfiguredValueTaskAwaitable<TResult> ConfigureAwait(bool continueOnCapturedContext) =>
        new(this, continueOnCapturedContext);
}

/// <summary>A `ValueTask` reads its source into a task as soon as it is ready, and not when it is awaited.</summary>
static class SourceTask
{
    public static Task<TResult> Follow<TResult>(short token, Func<short, ValueTaskSourceStatus> statusOf,
        Action<Action<object>, object, short, ValueTaskSourceOnCompletedFlags> subscribe, Func<short, TResult> resultOf)
    {
        var task = new Task<TResult>();
        if (statusOf(token) == ValueTaskSourceStatus.Pending)
            subscribe(Read, null, token, ValueTaskSourceOnCompletedFlags.None);
        else Read(null);
        return task;

        void Read(object _)
        {
            TResult result;
            try { result = resultOf(token); }
            catch (Exception cause)
            {
                task.TryAbandon(cause);
                return;
            }
            task.TrySetResult(result);
        }
    }
}

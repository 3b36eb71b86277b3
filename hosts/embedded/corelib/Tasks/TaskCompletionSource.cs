using System.Linq;

namespace System.Threading.Tasks;

public class TaskCompletionSource<TResult>(TaskCreationOptions creationOptions)
{
    public TaskCompletionSource() : this(TaskCreationOptions.None) { }

    public Task<TResult> Task { get; } = new() { ContinuesAsynchronously =
        (creationOptions & TaskCreationOptions.RunContinuationsAsynchronously) != 0 };

    public bool TrySetResult(TResult result) => Task.TrySetResult(result);
    public bool TrySetCanceled() => TrySetCanceled(default);
    public bool TrySetCanceled(CancellationToken cancellationToken) => Task.TrySetCanceled(cancellationToken);
    public bool TrySetException(Exception exception) => Task.TrySetException(Check.NotNull(exception));
    public bool TrySetException(IEnumerable<Exception> exceptions) =>
        exceptions.Select(ExceptionDispatchInfo.Capture).ToArray() is { Length: > 0 } all
        ? Task.TryEnd(TaskStatus.Faulted, all, default)
        : throw new ArgumentException("The exceptions collection was empty.", nameof(exceptions));

    public void SetResult(TResult result) => Demand(TrySetResult(result));
    public void SetCanceled() => SetCanceled(default);
    public void SetCanceled(CancellationToken cancellationToken) => Demand(TrySetCanceled(cancellationToken));
    public void SetException(Exception exception) => Demand(TrySetException(exception));
    public void SetException(IEnumerable<Exception> exceptions) => Demand(TrySetException(exceptions));

    static void Demand(bool wasFirst)
    {
        if (!wasFirst)
            Check.FailInvalid(
                "An attempt was made to transition a task to a final state when it had already completed.");
    }
}

public class TaskCompletionSource(TaskCreationOptions creationOptions)
{
    readonly TaskCompletionSource<Nothing> _source = new(creationOptions);

    public TaskCompletionSource() : this(TaskCreationOptions.None) { }

    public Task Task => _source.Task;

    public bool TrySetResult() => _source.TrySetResult(default);
    public bool TrySetCanceled() => _source.TrySetCanceled();
    public bool TrySetCanceled(CancellationToken cancellationToken) => _source.TrySetCanceled(cancellationToken);
    public bool TrySetException(Exception exception) => _source.TrySetException(exception);
    public void SetResult() => _source.SetResult(default);
    public void SetCanceled() => _source.SetCanceled();
    public void SetCanceled(CancellationToken cancellationToken) => _source.SetCanceled(cancellationToken);
    public void SetException(Exception exception) => _source.SetException(exception);
}

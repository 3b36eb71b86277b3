namespace System.Threading.Tasks;

public enum TaskStatus
{
    Created, WaitingForActivation, WaitingToRun, Running, WaitingForChildrenToComplete, RanToCompletion, Canceled,
    Faulted,
}

[Flags]
public enum TaskCreationOptions
{
    None = 0, PreferFairness = 1, LongRunning = 2, AttachedToParent = 4, DenyChildAttach = 8, HideScheduler = 16,
    RunContinuationsAsynchronously = 64,
}

/// <summary>The state of a task, and waiting for it.</summary>
public partial class Task : IAsyncResult, IDisposable
{
    private protected volatile TaskStatus State = TaskStatus.WaitingForActivation;
    /// <summary>Set by whoever wins the right to complete the task.</summary>
    int _isClaimed;
    /// <summary>The newest continuation, or the task itself once they have been taken to run.</summary>
    object _continuations;
    /// <summary>Why it failed, or the exception that canceled it, if there was one.</summary>
    internal ExceptionDispatchInfo[] Failures;
    internal CancellationToken Token;
    internal bool ContinuesAsynchronously;
    /// <summary>The task's code while it is queued. Whoever takes it runs it.</summary>
    Action _queued;

    internal Task() { }

    public TaskStatus Status => State;
    public bool IsCompleted => State >= TaskStatus.RanToCompletion;
    public bool IsCompletedSuccessfully => State == TaskStatus.RanToCompletion;
    public bool IsCanceled => State == TaskStatus.Canceled;
    public bool IsFaulted => State == TaskStatus.Faulted;
    public object AsyncState => null;
    public AggregateException Exception => IsFaulted ? new AggregateException(Causes) : null;
    Exception[] Causes =>
        IsCanceled ? [new TaskCanceledException(this)] : Array.ConvertAll(Failures, failure => failure.SourceException);

    public TaskAwaiter GetAwaiter() => new(this);
    public ConfiguredTaskAwaitable ConfigureAwait(bool continueOnCapturedContext) =>
        new(this, continueOnCapturedContext);
    public void Wait() => Wait(Timeout.Infinite);
    public void Wait(CancellationToken cancellationToken) => Wait(Timeout.Infinite, cancellationToken);
    public bool Wait(TimeSpan timeout) => Wait(timeout.AsTimeout);
    public bool Wait(int millisecondsTimeout) => Wait(millisecondsTimeout, default);
    public void Dispose() { }

    public bool Wait(int millisecondsTimeout, CancellationToken cancellationToken) =>
        (IsCompleted || Block(millisecondsTimeout, cancellationToken))
            && (IsCompletedSuccessfully ? true : throw new AggregateException(Causes));

    /// <summary>Ends an `await`, which throws the first failure itself.</summary>
    [StackTraceHidden]
    internal void Finish()
    {
        if (IsCompletedSuccessfully) return;
        if (!IsCompleted) Block(Timeout.Infinite, default);
        Failures?[0].Throw();
        if (IsCanceled) throw new TaskCanceledException(this);
    }

    internal bool TrySetException(Exception failure) =>
        TryEnd(TaskStatus.Faulted, [ExceptionDispatchInfo.Capture(failure)], default);
    internal bool TrySetCanceled(CancellationToken token) => TryEnd(TaskStatus.Canceled, null, token);

    /// <summary>For an exception that escapes from the task's code.</summary>
    internal bool TryAbandon(Exception cause) => cause is OperationCanceledException canceled
        ? TryEnd(TaskStatus.Canceled, [ExceptionDispatchInfo.Capture(cause)], canceled.CancellationToken)
        : TrySetException(cause);

    internal bool TryEnd(TaskStatus status, ExceptionDispatchInfo[] failures, CancellationToken token)
    {
        if (!Claim()) return false;
        (Failures, Token) = (failures, token);
        Publish(status);
        return true;
    }

    /// <summary>Runs an action on the thread that completes the task, or at once. It must only wake or queue.</summary>
    internal void Then(Action action)
    {
        if (!TryAdd(new Continuation { Action = action, Kind = ContinuationKind.Wake })) action();
    }

    /// <summary>As <see cref="Then"/>, for an action that may complete another task, and so run any code.</summary>
    internal void Chain(Action action)
    {
        if (!TryAdd(new Continuation { Action = action, Kind = ContinuationKind.Chain })) action();
    }

    /// <summary>Runs the rest of an async method.</summary>
    internal void Resume(Action action, bool keepsContext)
    {
        var next = new Continuation { Action = action, Kind = ContinuationKind.Await };
        if (keepsContext) next.Context = SynchronizationContext.Current;
        if (!TryAdd(next)) SynchronizationContext.Schedule(next.Context, action);
    }

    private protected void Enqueue(Action work)
    {
        _queued = work;
        ThreadPool.Queue(RunQueued);
    }

    private protected bool Claim() => Interlocked.Exchange(ref _isClaimed, 1) == 0;

    private protected void Publish(TaskStatus status)
    {
        State = status;
        Continuation oldest = null;
        for (var next = (Continuation)Interlocked.Exchange(ref _continuations, this); next != null;)
            (next.Next, oldest, next) = (oldest, next, next.Next);
        // The others may run for long, so those that only wake a waiter go first.
        for (Continuation next = oldest; next != null; next = next.Next)
            if (next.Kind == ContinuationKind.Wake) next.Action();
        // A long chain goes on in the pool when the stack runs low.
        bool mayRunHere = oldest != null && !ContinuesAsynchronously
            && RuntimeHelpers.TryEnsureSufficientExecutionStack();
        for (Continuation next = oldest; next != null; next = next.Next)
        {
            if (next.Kind == ContinuationKind.Wake) continue;
            bool suitsContext = next.Kind == ContinuationKind.Chain || next.Context == SynchronizationContext.Current;
            if (mayRunHere && suitsContext) next.Action();
            else SynchronizationContext.Schedule(next.Context, next.Action);
        }
    }

    void RunQueued() => Interlocked.Exchange(ref _queued, null)?.Invoke();

    bool TryAdd(Continuation continuation)
    {
        for (object seen; (seen = Volatile.Read(in _continuations)) != this;)
        {
            continuation.Next = (Continuation)seen;
            if (Interlocked.CompareExchange(ref _continuations, continuation, seen) == seen) return true;
        }
        return false;
    }

    bool Block(int timeout, CancellationToken token)
    {
        // A worker runs the task that it waits for, or tasks that fork and join would use up the pool.
        bool mayRunHere = _queued != null && timeout == Timeout.Infinite && !token.CanBeCanceled
            && Thread.CurrentThread.IsThreadPoolThread && SynchronizationContext.Current == null
            && RuntimeHelpers.TryEnsureSufficientExecutionStack();
        if (mayRunHere) RunQueued();
        if (IsCompleted) return true;
        var done = new ManualResetEventSlim();
        Then(done.Set);
        return done.Wait(timeout, token);
    }

    enum ContinuationKind { Wake, Chain, Await }

    sealed class Continuation
    {
        public Action Action;
        public ContinuationKind Kind;
        public SynchronizationContext Context;
        public Continuation Next;
    }
}

public class Task<TResult> : Task
{
    TResult _result;

    internal Task() { }

    public TResult Result => IsCompletedSuccessfully || Wait(Timeout.Infinite) ? _result : default;

    public new TaskAwaiter<TResult> GetAwaiter() => new(this);
    public new ConfiguredTaskAwaitable<TResult> ConfigureAwait(bool continueOnCapturedContext) =>
        new(this, continueOnCapturedContext);
    public Task ContinueWith(Action<Task<TResult>> continuationAction) =>
        ContinueWith((Task _) => continuationAction(this));
    public Task<TNew> ContinueWith<TNew>(Func<Task<TResult>, TNew> continuationFunction) =>
        ContinueWith((Task _) => continuationFunction(this));

    internal bool TrySetResult(TResult result)
    {
        if (!Claim()) return false;
        _result = result;
        Publish(TaskStatus.RanToCompletion);
        return true;
    }

    /// <summary>Ends as a completed task did, with its result if that has the right type.</summary>
    internal bool TryCopy(Task other) => other.IsCompletedSuccessfully
        ? TrySetResult(other is Task<TResult> typed ? typed._result : default)
        : TryEnd(other.Status, other.Failures, other.Token);

    /// <summary>Gives the default result after a time, unless the task ends or the token is canceled first.</summary>
    internal Task<TResult> CompleteAfter(int milliseconds, CancellationToken token)
    {
        if (IsCompleted) return this;
        if (token.CanBeCanceled)
        {
            CancellationTokenRegistration registration = token.Register(() =>
            {
                // Whoever cancels does not expect to run the code that waited.
                ContinuesAsynchronously = true;
                TrySetCanceled(token);
            });
            Then(() => registration.Unregister());
        }
        if (milliseconds != Timeout.Infinite)
            Then(Alarm.After(milliseconds, () => ThreadPool.Queue(() => TrySetResult(default))).Cancel);
        return this;
    }

    internal Task<TResult> Schedule(Func<TResult> function, CancellationToken token)
    {
        State = TaskStatus.WaitingToRun;
        if (token.IsCancellationRequested) TrySetCanceled(token);
        else Enqueue(() => Execute(function, token));
        return this;
    }

    void Execute(Func<TResult> function, CancellationToken token)
    {
        if (token.IsCancellationRequested && TrySetCanceled(token)) return;
        State = TaskStatus.Running;
        TResult result;
        try { result = function(); }
        catch (Exception cause)
        {
            // Only the task's own token cancels it.
            bool isCanceled = token.IsCancellationRequested
                && (cause as OperationCanceledException)?.CancellationToken == token;
            _ = isCanceled ? TryAbandon(cause) : TrySetException(cause);
            return;
        }
        TrySetResult(result);
    }
}

/// <summary>The result of a task that has none.</summary>
struct Nothing { }

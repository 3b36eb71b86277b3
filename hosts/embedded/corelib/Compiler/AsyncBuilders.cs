namespace System.Runtime.CompilerServices;

public interface IAsyncStateMachine
{
    void MoveNext();
    void SetStateMachine(IAsyncStateMachine stateMachine);
}

/// <summary>Moves an async method's state to the heap when it first suspends. The state includes this.</summary>
struct Suspension
{
    Action _resume;

    public Action Resumer<TMachine>(ref TMachine machine) where TMachine : IAsyncStateMachine
    {
        if (_resume != null) return _resume;
        var box = new Box<TMachine>();
        _resume = box.MoveNext;
        box.Machine = machine;
        return _resume;
    }

    sealed class Box<TMachine> where TMachine : IAsyncStateMachine
    {
        public TMachine Machine;

        [StackTraceHidden] public void MoveNext() => Machine.MoveNext();
    }
}

public struct AsyncTaskMethodBuilder<TResult>
{
    Task<TResult> _task;
    Suspension _suspension;

    public Task<TResult> Task => _task ??= new();
    internal bool HasTask => _task != null;

    internal Action Resumer<TMachine>(ref TMachine machine) where TMachine : IAsyncStateMachine
    {
        // The task must exist before the state is copied.
        _task ??= new();
        return _suspension.Resumer(ref machine);
    }

    public static AsyncTaskMethodBuilder<TResult> Create() => default;
    public void SetResult(TResult result) => Task.TrySetResult(result);
    public void SetException(Exception exception) => Task.TryAbandon(exception);
    [StackTraceHidden] public void Start<TMachine>(ref TMachine machine) where TMachine : IAsyncStateMachine =>
        machine.MoveNext();
    public void SetStateMachine(IAsyncStateMachine stateMachine) { }
    public void AwaitOnCompleted<TAwaiter, TMachine>(ref TAwaiter awaiter, ref TMachine machine)
        where TAwaiter : INotifyCompletion where TMachine : IAsyncStateMachine =>
        awaiter.OnCompleted(Resumer(ref machine));
    public void AwaitUnsafeOnCompleted<TAwaiter, TMachine>(ref TAwaiter awaiter, ref TMachine machine)
        where TAwaiter : ICriticalNotifyCompletion where TMachine : IAsyncStateMachine =>
        awaiter.UnsafeOnCompleted(Resumer(ref machine));
}

public struct AsyncTaskMethodBuilder
{
    AsyncTaskMethodBuilder<Nothing> _inner;

    public Task Task => _inner.Task;

    public static AsyncTaskMethodBuilder Create() => default;
    public void SetResult() => _inner.SetResult(default);
    public void SetException(Exception exception) => _inner.SetException(exception);
    [StackTraceHidden] public void Start<TMachine>(ref TMachine machine) where TMachine : IAsyncStateMachine =>
        machine.MoveNext();
    public void SetStateMachine(IAsyncStateMachine stateMachine) { }
    public void AwaitOnCompleted<TAwaiter, TMachine>(ref TAwaiter awaiter, ref TMachine machine)
        where TAwaiter : INotifyCompletion where TMachine : IAsyncStateMachine =>
        awaiter.OnCompleted(_inner.Resumer(ref machine));
    public void AwaitUnsafeOnCompleted<TAwaiter, TMachine>(ref TAwaiter awaiter, ref TMachine machine)
        where TAwaiter : ICriticalNotifyCompletion where TMachine : IAsyncStateMachine =>
        awaiter.UnsafeOnCompleted(_inner.Resumer(ref machine));
}

public struct AsyncValueTaskMethodBuilder<TResult>
{
    AsyncTaskMethodBuilder<TResult> _inner;
    TResult _immediate;

    public ValueTask<TResult> Task => _inner.HasTask ? new(_inner.Task) : new(_immediate);

    public void SetResult(TResult result)
    {
        if (_inner.HasTask) _inner.SetResult(result);
        else _immediate = result;
    }

    public static AsyncValueTaskMethodBuilder<TResult> Create() => default;
    public void SetException(Exception exception) => _inner.SetException(exception);
    [StackTraceHidden] public void Start<TMachine>(ref TMachine machine) where TMachine : IAsyncStateMachine =>
        machine.MoveNext();
    public void SetStateMachine(IAsyncStateMachine stateMachine) { }
    public void AwaitOnCompleted<TAwaiter, TMachine>(ref TAwaiter awaiter, ref TMachine machine)
        where TAwaiter : INotifyCompletion where TMachine : IAsyncStateMachine =>
        awaiter.OnCompleted(_inner.Resumer(ref machine));
    public void AwaitUnsafeOnCompleted<TAwaiter, TMachine>(ref TAwaiter awaiter, ref TMachine machine)
        where TAwaiter : ICriticalNotifyCompletion where TMachine : IAsyncStateMachine =>
        awaiter.UnsafeOnCompleted(_inner.Resumer(ref machine));
}

public struct AsyncValueTaskMethodBuilder
{
    AsyncTaskMethodBuilder<Nothing> _inner;

    public ValueTask Task => new(_inner.Task);

    public static AsyncValueTaskMethodBuilder Create() => default;
    public void SetResult() => _inner.SetResult(default);
    public void SetException(Exception exception) => _inner.SetException(exception);
    [StackTraceHidden] public void Start<TMachine>(ref TMachine machine) where TMachine : IAsyncStateMachine =>
        machine.MoveNext();
    public void SetStateMachine(IAsyncStateMachine stateMachine) { }
    public void AwaitOnCompleted<TAwaiter, TMachine>(ref TAwaiter awaiter, ref TMachine machine)
        where TAwaiter : INotifyCompletion where TMachine : IAsyncStateMachine =>
        awaiter.OnCompleted(_inner.Resumer(ref machine));
    public void AwaitUnsafeOnCompleted<TAwaiter, TMachine>(ref TAwaiter awaiter, ref TMachine machine)
        where TAwaiter : ICriticalNotifyCompletion where TMachine : IAsyncStateMachine =>
        awaiter.UnsafeOnCompleted(_inner.Resumer(ref machine));
}

public struct AsyncVoidMethodBuilder
{
    SynchronizationContext _context;
    Suspension _suspension;

    public static AsyncVoidMethodBuilder Create()
    {
        SynchronizationContext.Current?.OperationStarted();
        return new() { _context = SynchronizationContext.Current };
    }

    /// <summary>No one awaits the method, so its exception is thrown where the context runs its work.</summary>
    public void SetException(Exception exception)
    {
        SynchronizationContext.Schedule(_context, ExceptionDispatchInfo.Capture(exception).Throw);
        SetResult();
    }

    public void SetResult() => _context?.OperationCompleted();
    [StackTraceHidden] public void Start<TMachine>(ref TMachine machine) where TMachine : IAsyncStateMachine =>
        machine.MoveNext();
    public void SetStateMachine(IAsyncStateMachine stateMachine) { }
    public void AwaitOnCompleted<TAwaiter, TMachine>(ref TAwaiter awaiter, ref TMachine machine)
        where TAwaiter : INotifyCompletion where TMachine : IAsyncStateMachine =>
        awaiter.OnCompleted(_suspension.Resumer(ref machine));
    public void AwaitUnsafeOnCompleted<TAwaiter, TMachine>(ref TAwaiter awaiter, ref TMachine machine)
        where TAwaiter : ICriticalNotifyCompletion where TMachine : IAsyncStateMachine =>
        awaiter.UnsafeOnCompleted(_suspension.Resumer(ref machine));
}

public struct AsyncIteratorMethodBuilder
{
    Suspension _suspension;

    public static AsyncIteratorMethodBuilder Create() => default;
    public void Complete() { }
    [StackTraceHidden] public void MoveNext<TMachine>(ref TMachine machine) where TMachine : IAsyncStateMachine =>
        machine.MoveNext();
    public void AwaitOnCompleted<TAwaiter, TMachine>(ref TAwaiter awaiter, ref TMachine machine)
        where TAwaiter : INotifyCompletion where TMachine : IAsyncStateMachine =>
        awaiter.OnCompleted(_suspension.Resumer(ref machine));
    public void AwaitUnsafeOnCompleted<TAwaiter, TMachine>(ref TAwaiter awaiter, ref TMachine machine)
        where TAwaiter : ICriticalNotifyCompletion where TMachine : IAsyncStateMachine =>
        awaiter.UnsafeOnCompleted(_suspension.Resumer(ref machine));
}

namespace System.Runtime.CompilerServices;

public readonly struct ConfiguredTaskAwaitable
{
    readonly ConfiguredTaskAwaiter _awaiter;
    internal ConfiguredTaskAwaitable(Task task, bool keepsContext) =>
        _awaiter = new() { Task = task, KeepsContext = keepsContext };

    public ConfiguredTaskAwaiter GetAwaiter() => _awaiter;

    public readonly struct ConfiguredTaskAwaiter : ICriticalNotifyCompletion
    {
        internal Task Task { get; init; }
        internal bool KeepsContext { get; init; }

        public bool IsCompleted => Task.IsCompleted;
        [StackTraceHidden] public void GetResult() => Task.GetAwaiter().GetResult();
        public void OnCompleted(Action continuation) => Task.Resume(continuation, KeepsContext);
        public void UnsafeOnCompleted(Action continuation) => OnCompleted(continuation);
    }
}

public readonly struct ConfiguredTaskAwaitable<TResult>
{
    readonly ConfiguredTaskAwaiter _awaiter;
    internal ConfiguredTaskAwaitable(Task<TResult> task, bool keepsContext) =>
        _awaiter = new() { Task = task, KeepsContext = keepsContext };

    public ConfiguredTaskAwaiter GetAwaiter() => _awaiter;

    public readonly struct ConfiguredTaskAwaiter : ICriticalNotifyCompletion
    {
        internal Task<TResult> Task { get; init; }
        internal bool KeepsContext { get; init; }

        public bool IsCompleted => Task.IsCompleted;
        [StackTraceHidden] public TResult GetResult() => Task.GetAwaiter().GetResult();
        public void OnCompleted(Action continuation) => Task.Resume(continuation, KeepsContext);
        public void UnsafeOnCompleted(Action continuation) => OnCompleted(continuation);
    }
}

public readonly struct ConfiguredValueTaskAwaitable
{
    readonly ConfiguredValueTaskAwaiter _awaiter;
    internal ConfiguredValueTaskAwaitable(Task task, bool keepsContext) =>
        _awaiter = new() { Task = task, KeepsContext = keepsContext };

    public ConfiguredValueTaskAwaiter GetAwaiter() => _awaiter;

    public readonly struct ConfiguredValueTaskAwaiter : ICriticalNotifyCompletion
    {
        internal Task Task { get; init; }
        internal bool KeepsContext { get; init; }

        public bool IsCompleted => Task.IsCompleted;
        [StackTraceHidden] public void GetResult() => Task.GetAwaiter().GetResult();
        public void OnCompleted(Action continuation) => Task.Resume(continuation, KeepsContext);
        public void UnsafeOnCompleted(Action continuation) => OnCompleted(continuation);
    }
}

public readonly struct ConfiguredValueTaskAwaitable<TResult>
{
    readonly ConfiguredValueTaskAwaiter _awaiter;
    internal ConfiguredValueTaskAwaitable(ValueTask<TResult> task, bool keepsContext) =>
        _awaiter = new() { Task = task, KeepsContext = keepsContext };

    public ConfiguredValueTaskAwaiter GetAwaiter() => _awaiter;

    public readonly struct ConfiguredValueTaskAwaiter : ICriticalNotifyCompletion
    {
        internal ValueTask<TResult> Task { get; init; }
        internal bool KeepsContext { get; init; }

        public bool IsCompleted => Task.IsCompleted;
        [StackTraceHidden] public TResult GetResult() => Task.GetAwaiter().GetResult();
        public void OnCompleted(Action continuation) => Task.AsTask().Resume(continuation, KeepsContext);
        public void UnsafeOnCompleted(Action continuation) => OnCompleted(continuation);
    }
}

using System.Linq;

namespace System.Threading.Tasks;

public partial class Task
{
    public static Task CompletedTask => field ??= FromResult<Nothing>(default);

    public static YieldAwaitable Yield() => default;
    public static Task<TResult> FromResult<TResult>(TResult result) => Make<TResult>(task => task.TrySetResult(result));
    public static Task FromException(Exception exception) => FromException<Nothing>(exception);
    public static Task<TResult> FromException<TResult>(Exception exception) =>
        Make<TResult>(task => task.TrySetException(Check.NotNull(exception)));
    public static Task FromCanceled(CancellationToken cancellationToken) => FromCanceled<Nothing>(cancellationToken);
    public static Task<TResult> FromCanceled<TResult>(CancellationToken cancellationToken) =>
        cancellationToken.IsCancellationRequested
        ? Make<TResult>(task => task.TrySetCanceled(cancellationToken))
        : throw new ArgumentOutOfRangeException(nameof(cancellationToken));

    public static Task Delay(TimeSpan delay) => Delay(delay.AsTimeout);
    public static Task Delay(TimeSpan delay, CancellationToken cancellationToken) =>
        Delay(delay.AsTimeout, cancellationToken);
    public static Task Delay(int millisecondsDelay) => Delay(millisecondsDelay, default);
    public static Task Delay(int millisecondsDelay, CancellationToken cancellationToken) =>
        Timeout.Checked(millisecondsDelay) == 0 && !cancellationToken.IsCancellationRequested
            ? CompletedTask
            : new Task<Nothing>().CompleteAfter(millisecondsDelay, cancellationToken);

    public static Task Run(Action action) => Run(action, default);
    public static Task Run(Action action, CancellationToken cancellationToken) =>
        Run(AsFunction(Check.NotNull(action)), cancellationToken);
    public static Task<TResult> Run<TResult>(Func<TResult> function) => Run(function, default);
    public static Task<TResult> Run<TResult>(Func<TResult> function, CancellationToken cancellationToken) =>
        new Task<TResult>().Schedule(Check.NotNull(function), cancellationToken);
    public static Task Run(Func<Task> function) => Run(function, default);
    public static Task Run(Func<Task> function, CancellationToken cancellationToken) =>
        Unwrap<Nothing>(Run<Task>(function, cancellationToken));
    public static Task<TResult> Run<TResult>(Func<Task<TResult>> function) => Run(function, default);
    public static Task<TResult> Run<TResult>(Func<Task<TResult>> function, CancellationToken cancellationToken) =>
        Unwrap<TResult>(Run<Task>((Func<Task>)function, cancellationToken));

    public Task ContinueWith(Action<Task> continuationAction) =>
        ContinueWith(_ => AsFunction(() => continuationAction(this))());
    public Task<TResult> ContinueWith<TResult>(Func<Task, TResult> continuationFunction) =>
        Make<TResult>(next => Then(() => next.Schedule(() => continuationFunction(this), default)));

    public static void WaitAll(params Task[] tasks) => WaitAll(new ReadOnlySpan<Task>(Check.NotNull(tasks)));
    public static int WaitAny(params Task[] tasks) => Array.IndexOf(tasks, WhenAny(tasks).Result);

    public static void WaitAll(params ReadOnlySpan<Task> tasks)
    {
        var causes = new List<Exception>();
        foreach (Task task in tasks)
        {
            if (!task.IsCompleted) task.Block(Timeout.Infinite, default);
            if (!task.IsCompletedSuccessfully) causes.AddRange((IEnumerable<Exception>)task.Causes);
        }
        if (causes.Count > 0) throw new AggregateException(causes);
    }

    public static Task WhenAll(params Task[] tasks) => WhenAll(tasks.AsEnumerable());
    public static Task WhenAll(params ReadOnlySpan<Task> tasks) => WhenAll(tasks.ToArray());
    public static Task WhenAll(IEnumerable<Task> tasks) => Gather(tasks.ToArray(), _ => default(Nothing));
    public static Task<TResult[]> WhenAll<TResult>(params Task<TResult>[] tasks) => WhenAll(tasks.AsEnumerable());
    public static Task<TResult[]> WhenAll<TResult>(params ReadOnlySpan<Task<TResult>> tasks) =>
        WhenAll(tasks.ToArray());
    public static Task<TResult[]> WhenAll<TResult>(IEnumerable<Task<TResult>> tasks) =>
        Gather(tasks.ToArray(), all => Array.ConvertAll(all, task => task.Result));

    public static Task<Task> WhenAny(Task task1, Task task2) => FirstOf([task1, task2]);
    public static Task<Task> WhenAny(params Task[] tasks) => FirstOf(tasks);
    public static Task<Task> WhenAny(params ReadOnlySpan<Task> tasks) => FirstOf(tasks.ToArray());
    public static Task<Task> WhenAny(IEnumerable<Task> tasks) => FirstOf(tasks.ToArray());
    public static Task<Task<TResult>> WhenAny<TResult>(Task<TResult> task1, Task<TResult> task2) =>
        FirstOf([task1, task2]);
    public static Task<Task<TResult>> WhenAny<TResult>(params Task<TResult>[] tasks) => FirstOf(tasks);
    public static Task<Task<TResult>> WhenAny<TResult>(params ReadOnlySpan<Task<TResult>> tasks) =>
        FirstOf(tasks.ToArray());
    public static Task<Task<TResult>> WhenAny<TResult>(IEnumerable<Task<TResult>> tasks) => FirstOf(tasks.ToArray());

    static Task<TResult> Make<TResult>(Action<Task<TResult>> start)
    {
        var task = new Task<TResult>();
        start(task);
        return task;
    }

    static Func<Nothing> AsFunction(Action action) => () =>
    {
        action();
        return default;
    };

    static Task<TResult> Unwrap<TResult>(Task<Task> outer) => Make<TResult>(proxy => outer.Chain(() =>
    {
        if (outer.Failures?[0].SourceException is { } cause) proxy.TryAbandon(cause);
        else if (outer.IsCanceled || outer.Result == null) proxy.TrySetCanceled(outer.Token);
        else outer.Result.Chain(() => proxy.TryCopy(outer.Result));
    }));

    static Task<TTask> FirstOf<TTask>(TTask[] tasks) where TTask : Task => Check.NotNull(tasks).Length == 0
        ? throw new ArgumentException("The tasks argument contains no tasks.", nameof(tasks))
        : Make<TTask>(first => Array.ForEach(tasks, task => task.Chain(() => first.TrySetResult(task))));

    /// <summary>A failure counts for more than a cancellation.</summary>
    static Task<TResult> Gather<TTask, TResult>(TTask[] tasks, Func<TTask[], TResult> collect) where TTask : Task
    {
        var all = new Task<TResult>();
        int pending = tasks.Length + 1;
        foreach (TTask task in tasks) task.Chain(Arrive);
        Arrive();
        return all;

        void Arrive()
        {
            if (Interlocked.Decrement(ref pending) > 0) return;
            if (Array.Exists(tasks, task => task.IsFaulted))
                all.TryEnd(TaskStatus.Faulted,
                    tasks.Where(task => task.IsFaulted).SelectMany(task => task.Failures).ToArray(), default);
            else if (Array.Find(tasks, task => task.IsCanceled) is { } canceled) all.TryCopy(canceled);
            else all.TrySetResult(collect(tasks));
        }
    }
}

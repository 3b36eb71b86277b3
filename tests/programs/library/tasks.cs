// Task, ValueTask, cancellation, async iterators and a synchronization context.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;

class Pump : SynchronizationContext
{
    public readonly Queue<Action> Work = new();
    public override void Post(SendOrPostCallback callback, object state) => Work.Enqueue(() => callback(state));
}

static class Program
{
    static void Show(params object[] values) => Console.WriteLine(string.Join(" ", values));

    static async Task Watch(Task task)
    {
        try { await task; Show(task.Status); }
        catch (Exception e) { Show(task.Status, e.GetType().Name, e.Message, task.Exception?.InnerExceptions.Count); }
    }

    static async ValueTask<int> Twice(int value)
    {
        if (value % 2 == 1) await Task.Yield();
        return value >= 0 ? value * 2 : throw new ArgumentException("negative");
    }

    static async IAsyncEnumerable<int> Count([EnumeratorCancellation] CancellationToken token = default)
    {
        try
        {
            for (int i = 0; ; i++)
            {
                token.ThrowIfCancellationRequested();
                yield return await Twice(i).ConfigureAwait(false);
            }
        }
        finally { await Task.Delay(1); Show("iterator ends"); }
    }

    static async Task Consume(CancellationTokenSource source)
    {
        await foreach (int value in Count(source.Token))
            if (value == 6) source.Cancel();
            else Console.Write(value + " ");
    }

    static async void Chatter(string name)
    {
        for (int i = 0; i < 2; i++) { Console.Write(name + i + " "); await Task.Yield(); }
        if (name == "b") throw new FormatException("from async void");
    }

    static async Task<int> After(Task<int> earlier) => await earlier + 1;

    static async Task Main()
    {
        var pump = new Pump();
        SynchronizationContext.SetSynchronizationContext(pump);
        Chatter("a");
        Chatter("b");
        try { while (pump.Work.TryDequeue(out Action next)) next(); }
        catch (FormatException e) { Show(e.Message); }
        SynchronizationContext.SetSynchronizationContext(null);

        var start = new TaskCompletionSource<int>();
        Task<int> chain = start.Task;
        for (int i = 0; i < 300; i++) chain = After(chain);
        start.SetResult(0);
        Show(chain.IsCompleted, chain.Result, start.TrySetCanceled());
        // Too long a chain to resume on one stack.
        start = new();
        Task<int> deep = start.Task;
        for (int i = 0; i < 3000; i++) deep = After(deep);
        new Thread(() => start.SetResult(0), 1 << 20).Start();
        Show(await deep);

        Show(string.Join(",", await Task.WhenAll(Task.Run(() => 1), Task.Run(async () => await Twice(1)), Task.FromResult(3))), Twice(2).IsCompleted, await chain.ContinueWith(done => done.Result + 1));
        var never = new TaskCompletionSource();
        Show(await Task.WhenAny(never.Task, Task.Delay(1)) != never.Task, never.Task.Wait(1), never.Task.Status);
        var source = new CancellationTokenSource();
        using var linked = CancellationTokenSource.CreateLinkedTokenSource(source.Token);
        source.Token.Register(() => Console.Write("older "));
        source.Token.Register(() => Console.Write("removed ")).Dispose();
        source.Token.Register(() => Console.Write("newer "));
        Task delay = Task.Delay(Timeout.Infinite, linked.Token), failed = Twice(-2).AsTask();
        await Watch(Consume(source));
        await Watch(delay);
        await Watch(Task.Run(() => { }, source.Token));
        await Watch(Task.Run(new Action(() => throw new OperationCanceledException())));
        await Watch(Task.WhenAll(delay, failed, Task.FromException(new FormatException())));
        await Watch(Task.WhenAll(Task.CompletedTask, delay));
        try { failed.Wait(); }
        catch (AggregateException e) { Show(e.Message); }
        try { Task.WaitAll(delay); }
        catch (AggregateException e) { Show(e.Message); }

        // More tasks block than there are processors, until the last one has run.
        var all = new CountdownEvent(Environment.ProcessorCount + 1);
        var blocked = new Task[all.CurrentCount];
        for (int i = 0; i < blocked.Length; i++) blocked[i] = Task.Run(() => { all.Signal(); all.Wait(); });
        await Watch(Task.WhenAll(blocked));
        await foreach (int value in Count().WithCancellation(default).ConfigureAwait(false))
            if (value > 2) break;
    }
}

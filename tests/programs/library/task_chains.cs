// More tasks than one stack can resume, or than the pool has threads for.
using System;
using System.Threading;
using System.Threading.Tasks;

static class Program
{
    static int Leaves(int depth)
    {
        if (depth == 0) return 1;
        Task<int> left = Task.Run(() => Leaves(depth - 1)), right = Task.Run(() => Leaves(depth - 1));
        return left.Result + right.Result;
    }

    static async Task Main()
    {
        var first = new TaskCompletionSource();
        Task joined = first.Task;
        for (int i = 0; i < 6000; i++) joined = Task.WhenAll(joined, Task.CompletedTask);
        new Thread(first.SetResult, 1 << 20).Start();
        await joined;
        Console.WriteLine(joined.Status);

        // If each of these waited on a thread of its own, the pool would run out.
        Console.WriteLine(Leaves(11));
    }
}

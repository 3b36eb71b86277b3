namespace System.Threading;

public class SemaphoreSlim : IDisposable
{
    /// <summary>A waiter that has timed out or been canceled stays here until a release skips it.</summary>
    readonly Queue<Task<bool>> _waiters = new();
    readonly int _limit;

    public SemaphoreSlim(int initialCount) : this(initialCount, int.MaxValue) { }

    public SemaphoreSlim(int initialCount, int maxCount)
    {
        Check.Position(initialCount, Check.NotNegative(maxCount));
        (CurrentCount, _limit) = (initialCount, maxCount);
    }

    public int CurrentCount { get; private set; }

    public void Wait() => Wait(Timeout.Infinite);
    public void Wait(CancellationToken cancellationToken) => WaitAsync(cancellationToken).GetAwaiter().GetResult();
    public bool Wait(TimeSpan timeout) => Wait(timeout.AsTimeout);
    public bool Wait(int millisecondsTimeout) => WaitAsync(millisecondsTimeout).Result;
    public Task WaitAsync() => WaitAsync(Timeout.Infinite);
    public Task WaitAsync(CancellationToken cancellationToken) => WaitAsync(Timeout.Infinite, cancellationToken);
    public Task<bool> WaitAsync(int millisecondsTimeout) => WaitAsync(millisecondsTimeout, default);

    public Task<bool> WaitAsync(int millisecondsTimeout, CancellationToken cancellationToken)
    {
        if (cancellationToken.IsCancellationRequested) return Task.FromCanceled<bool>(cancellationToken);
        var waiter = new Task<bool> { ContinuesAsynchronously = true };
        lock (_waiters)
        {
            if (Timeout.Checked(millisecondsTimeout) == 0 && CurrentCount == 0) return Task.FromResult(false);
            if (CurrentCount == 0) _waiters.Enqueue(waiter);
            else if (waiter.TrySetResult(true)) CurrentCount--;
        }
        return waiter.CompleteAfter(millisecondsTimeout, cancellationToken);
    }

    public int Release() => Release(1);

    public int Release(int releaseCount)
    {
        if (releaseCount < 1) Check.FailRange(nameof(releaseCount));
        lock (_waiters)
        {
            int before = CurrentCount;
            if (releaseCount > _limit - before) throw new SemaphoreFullException();
            while (releaseCount > 0 && _waiters.TryDequeue(out Task<bool> waiter))
                if (waiter.TrySetResult(true)) releaseCount--;
            CurrentCount += releaseCount;
            return before;
        }
    }

    public void Dispose() { }
}

namespace System.Threading;

public readonly struct CancellationToken : IEquatable<CancellationToken>
{
    readonly CancellationTokenSource _source;

    internal CancellationToken(CancellationTokenSource source) => _source = source;
    public CancellationToken(bool canceled) => _source = canceled ? new CancellationTokenSource(0) : null;

    public static CancellationToken None => default;
    public bool CanBeCanceled => _source != null;
    public bool IsCancellationRequested => _source != null && _source.IsCancellationRequested;

    public void ThrowIfCancellationRequested()
    {
        if (IsCancellationRequested) throw new OperationCanceledException(this);
    }

    public CancellationTokenRegistration Register(Action callback) =>
        _source?.Register(Check.NotNull(callback)) ?? default;
    public CancellationTokenRegistration Register(Action<object> callback, object state) =>
        Register(() => callback(state));
    public bool Equals(CancellationToken other) => _source == other._source;
    public override bool Equals(object other) => other is CancellationToken token && Equals(token);
    public override int GetHashCode() => RuntimeHelpers.GetHashCode(_source);
    public static bool operator ==(CancellationToken left, CancellationToken right) => left.Equals(right);
    public static bool operator !=(CancellationToken left, CancellationToken right) => !left.Equals(right);
}

public readonly struct CancellationTokenRegistration : IDisposable
{
    internal CancellationTokenSource Source { get; init; }
    internal long Number { get; init; }

    public bool Unregister() => Source != null && Source.Take(Number) != null;

    public void Dispose()
    {
        if (!Unregister()) Source?.WaitForCallback(Number);
    }
}

public class CancellationTokenSource : IDisposable
{
    readonly Dictionary<long, Action> _callbacks = new();
    CancellationTokenRegistration[] _links = [];
    Alarm _alarm;
    long _registered;
    /// <summary>The number of the callback that is running, or zero, and its thread.</summary>
    long _running;
    int _notifier;
    volatile bool _isCanceled, _isDisposed;

    public CancellationTokenSource() { }
    public CancellationTokenSource(TimeSpan delay) : this(delay.AsTimeout) { }

    public CancellationTokenSource(int millisecondsDelay)
    {
        _isCanceled = millisecondsDelay == 0;
        CancelAfter(millisecondsDelay);
    }

    public bool IsCancellationRequested => _isCanceled;
    public CancellationToken Token => new(Live);
    CancellationTokenSource Live =>
        _isDisposed ? throw new ObjectDisposedException(null, "The CancellationTokenSource has been disposed.") : this;

    public static CancellationTokenSource CreateLinkedTokenSource(CancellationToken token) =>
        CreateLinkedTokenSource([token]);
    public static CancellationTokenSource CreateLinkedTokenSource(CancellationToken token1, CancellationToken token2) =>
        CreateLinkedTokenSource([token1, token2]);

    public static CancellationTokenSource CreateLinkedTokenSource(params ReadOnlySpan<CancellationToken> tokens)
    {
        var linked = new CancellationTokenSource();
        linked._links = Array.ConvertAll(tokens.ToArray(), token => token.Register(linked.Notify));
        return linked;
    }

    public void Cancel() => Live.Notify();
    public void CancelAfter(TimeSpan delay) => CancelAfter(delay.AsTimeout);

    public void CancelAfter(int millisecondsDelay)
    {
        Live._alarm?.Cancel();
        if (Timeout.Checked(millisecondsDelay) >= 0 && !_isCanceled)
            _alarm = Alarm.After(millisecondsDelay, () => ThreadPool.Queue(Notify));
    }

    public void Dispose()
    {
        _isDisposed = true;
        _alarm?.Cancel();
        foreach (CancellationTokenRegistration link in _links) link.Dispose();
    }

    internal CancellationTokenRegistration Register(Action callback)
    {
        lock (_callbacks)
            if (!_isCanceled)
            {
                _callbacks.Add(++_registered, callback);
                return new CancellationTokenRegistration { Source = this, Number = _registered };
            }
        callback();
        return default;
    }

    internal Action Take(long number)
    {
        lock (_callbacks) return _callbacks.Remove(number, out Action callback) ? callback : null;
    }

    /// <summary>The caller may then tear down what the callback uses. No callback waits for itself.</summary>
    internal void WaitForCallback(long number)
    {
        lock (_callbacks)
            while (_running == number && _notifier != Native.ThreadNumber()) Monitor.Wait(_callbacks);
    }

    /// <summary>Marks the last callback as finished, and takes the next. Zero stands for none.</summary>
    Action Advance(long number)
    {
        lock (_callbacks)
        {
            _running = number;
            Monitor.PulseAll(_callbacks);
            return Take(number);
        }
    }

    /// <summary>Runs the callbacks, newest first, even if some throw.</summary>
    void Notify()
    {
        List<long> numbers;
        lock (_callbacks)
        {
            if (_isCanceled) return;
            (_isCanceled, _notifier, numbers) = (true, Native.ThreadNumber(), new List<long>(_callbacks.Keys));
        }
        numbers.Sort();
        var failures = new List<Exception>();
        for (int i = numbers.Count - 1; i >= 0; i--)
        {
            try { Advance(numbers[i])?.Invoke(); }
            catch (Exception failure) { failures.Add(failure); }
        }
        Advance(0);
        if (failures.Count > 0) throw new AggregateException(failures);
    }
}

namespace System;

public class Lazy<T>
{
    readonly object _gate = new();
    volatile Func<T> _factory;
    ExceptionDispatchInfo _failure;
    bool _isRunning;
    T _value;

    public Lazy() : this(Activator.CreateInstance<T>) { }
    public Lazy(T value) => _value = value;
    public Lazy(Func<T> valueFactory) => _factory = Check.NotNull(valueFactory);
    public Lazy(Func<T> valueFactory, bool isThreadSafe) : this(valueFactory) { }

    public bool IsValueCreated => _factory == null;
    public T Value => IsValueCreated ? _value : Create();
    public override string ToString() => IsValueCreated ? _value.ToString() : "Value is not created.";

    T Create()
    {
        lock (_gate)
        {
            _failure?.Throw();
            if (IsValueCreated) return _value;
            if (_isRunning) Check.FailInvalid("ValueFactory attempted to access the Value property of this instance.");
            _isRunning = true;
            try { _value = _factory(); }
            catch (Exception error)
            {
                _failure = ExceptionDispatchInfo.Capture(error);
                throw;
            }
            _factory = null;
            return _value;
        }
    }
}

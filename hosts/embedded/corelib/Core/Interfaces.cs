namespace System;

public interface IDisposable { void Dispose(); }
public interface IAsyncDisposable { ValueTask DisposeAsync(); }
public interface ICloneable { object Clone(); }
public interface IComparable { int CompareTo(object obj); }
public interface IComparable<in T> { int CompareTo(T other); }
public interface IEquatable<T> { bool Equals(T other); }
public interface IFormatProvider { object GetFormat(Type formatType); }
public interface IFormattable { string ToString(string format, IFormatProvider formatProvider); }
public interface IProgress<in T> { void Report(T value); }
public interface IObservable<out T> { IDisposable Subscribe(IObserver<T> observer); }

public interface IObserver<in T>
{
    void OnCompleted();
    void OnError(Exception error);
    void OnNext(T value);
}

public interface ISpanFormattable : IFormattable
{
    bool TryFormat(Span<char> destination, out int charsWritten, Chars format, IFormatProvider provider);
}

public interface IAsyncResult
{
    bool IsCompleted { get; }
    object AsyncState { get; }
}

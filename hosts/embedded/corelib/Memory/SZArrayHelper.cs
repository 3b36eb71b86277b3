namespace System;

/// <summary>The generic interfaces of `T[]`. The loader calls these with the array as `this`.</summary>
sealed class SZArrayHelper
{
    internal IEnumerator<T> GetEnumerator<T>() => new ArrayEnumerator<T>(Unsafe.As<T[]>(this), 0, get_Count<T>());
    internal int get_Count<T>() => Unsafe.As<T[]>(this).Length;
    internal bool get_IsReadOnly<T>() => true;
    internal bool Contains<T>(T value) => IndexOf(value) >= 0;
    internal int IndexOf<T>(T value) => Array.IndexOf(Unsafe.As<T[]>(this), value);
    internal void CopyTo<T>(T[] array, int index) => Unsafe.As<T[]>(this).CopyTo(array, index);

    internal T get_Item<T>(int index)
    {
        Check.Index(index, get_Count<T>());
        return Unsafe.As<T[]>(this)[index];
    }

    internal void set_Item<T>(int index, T value)
    {
        Check.Index(index, get_Count<T>());
        Unsafe.As<T[]>(this)[index] = value;
    }

    internal void Add<T>(T value) => throw Array.FixedSize();
    internal void Insert<T>(int index, T value) => throw Array.FixedSize();
    internal bool Remove<T>(T value) => throw Array.FixedSize();
    internal void RemoveAt<T>(int index) => throw Array.FixedSize();
    internal void Clear<T>() => throw new NotSupportedException("Collection is read-only.");
}

sealed class ArrayEnumerator<T>(T[] array, int start, int count) : IEnumerator<T>
{
    int _index = -1;

    public T Current => (uint)_index < (uint)count ? array[start + _index] : throw new InvalidOperationException(
        _index < 0 ? "Enumeration has not started. Call MoveNext." : "Enumeration already finished.");
    object IEnumerator.Current => Current;

    public bool MoveNext() => _index < count && ++_index < count;
    public void Reset() => _index = -1;
    public void Dispose() { }
}

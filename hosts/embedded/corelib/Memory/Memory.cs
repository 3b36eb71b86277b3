namespace System;

public readonly struct Memory<T>
{
    readonly ArraySegment<T> _segment;

    public Memory(T[] array) : this(array, 0, array?.Length ?? 0) { }
    public Memory(T[] array, int start, int length)
    {
        _ = new Span<T>(array, start, length);
        if (array != null) _segment = new(array, start, length);
    }

    public static Memory<T> Empty => default;
    public int Length => _segment.Count;
    public bool IsEmpty => Length == 0;
    public Span<T> Span => _segment;

    public Memory<T> Slice(int start) => Slice(start, Length - start);

    public Memory<T> Slice(int start, int length)
    {
        Check.Slice(start, length, Length);
        return new(_segment.Array, _segment.Offset + start, length);
    }

    public void CopyTo(Memory<T> destination) => Span.CopyTo(destination.Span);
    public T[] ToArray() => Span.ToArray();
    public override string ToString() =>
        typeof(T) == typeof(char) ? Span.ToString() : $"System.Memory<{typeof(T).Name}>[{Length}]";
    public static implicit operator Memory<T>(T[] array) => new(array);
    public static implicit operator ReadOnlyMemory<T>(Memory<T> memory) =>
        new(memory._segment.Array, memory._segment.Offset, memory.Length);
}

public readonly struct ReadOnlyMemory<T>
{
    // An array, or a string if the elements are characters.
    readonly object _owner;
    readonly int _start;

    public ReadOnlyMemory(T[] array) : this(array, 0, array?.Length ?? 0) { }
    public ReadOnlyMemory(T[] array, int start, int length) : this((object)array, start, length) =>
        Check.Slice(start, length, array?.Length ?? 0);
    internal ReadOnlyMemory(object owner, int start, int length) => (_owner, _start, Length) = (owner, start, length);

    public static ReadOnlyMemory<T> Empty => default;
    public int Length { get; }
    public bool IsEmpty => Length == 0;
    public ReadOnlySpan<T> Span => _owner is string text
        ? new ReadOnlySpan<T>(ref Unsafe.As<char, T>(ref text.Characters._reference), text.Length).Slice(_start, Length)
        : new ReadOnlySpan<T>(Unsafe.As<T[]>(_owner), _start, Length);

    public ReadOnlyMemory<T> Slice(int start) => Slice(start, Length - start);
    public ReadOnlyMemory<T> Slice(int start, int length) =>
        new(_owner, _start + start, Span.Slice(start, length).Length);
    public void CopyTo(Memory<T> destination) => Span.CopyTo(destination.Span);
    public T[] ToArray() => Span.ToArray();
    public override string ToString() =>
        typeof(T) == typeof(char) ? Span.ToString() : $"System.ReadOnlyMemory<{typeof(T).Name}>[{Length}]";
    public static implicit operator ReadOnlyMemory<T>(T[] array) => new(array);
}

public readonly struct ArraySegment<T> : IReadOnlyList<T>
{
    public ArraySegment(T[] array) : this(array, 0, Check.NotNull(array).Length) { }

    public ArraySegment(T[] array, int offset, int count)
    {
        Check.Segment(offset, count, Check.NotNull(array).Length);
        (Array, Offset, Count) = (array, offset, count);
    }

    public T[] Array { get; }
    public int Offset { get; }
    public int Count { get; }
    public T this[int index] { get => Array[Locate(index)]; set => Array[Locate(index)] = value; }

    public ArraySegment<T> Slice(int index) => Slice(index, Count - index);
    public ArraySegment<T> Slice(int index, int count) =>
        new(Array, Offset + index, ((ReadOnlySpan<T>)this).Slice(index, count).Length);
    public T[] ToArray() => ((ReadOnlySpan<T>)this).ToArray();
    public Enumerator GetEnumerator() => new(this);
    IEnumerator<T> IEnumerable<T>.GetEnumerator() => new ArrayEnumerator<T>(Array, Offset, Count);
    IEnumerator IEnumerable.GetEnumerator() => new ArrayEnumerator<T>(Array, Offset, Count);
    public static implicit operator ArraySegment<T>(T[] array) => array == null ? default : new ArraySegment<T>(array);

    int Locate(int index)
    {
        Check.Index(index, Count);
        return Offset + index;
    }

    public struct Enumerator : IEnumerator<T>
    {
        readonly ArraySegment<T> _segment;
        int _index = -1;

        internal Enumerator(ArraySegment<T> segment) => _segment = segment;

        public T Current => _segment[_index];
        object IEnumerator.Current => Current;

        public bool MoveNext() => ++_index < _segment.Count;
        void IEnumerator.Reset() => _index = -1;
        public void Dispose() { }
    }
}

namespace System;

public readonly unsafe ref struct ReadOnlySpan<T>
{
    internal readonly ref T _reference;
    readonly int _length;

    public ReadOnlySpan(T[] array) =>
        this = array == null
            ? default
            : new ReadOnlySpan<T>(ref MemoryMarshal.GetArrayDataReference(array), array.Length);
    public ReadOnlySpan(T[] array, int start, int length) => this = new ReadOnlySpan<T>(array).Slice(start, length);
    public ReadOnlySpan(void* pointer, int length) : this(ref *(T*)pointer, Check.NotNegative(length)) { }
    public ReadOnlySpan(ref readonly T reference) : this(ref Unsafe.AsRef(in reference), 1) { }

    internal ReadOnlySpan(ref T first, int count)
    {
        _reference = ref first;
        _length = count;
    }

    public static ReadOnlySpan<T> Empty => default;
    public int Length { [Intrinsic] get => _length; }
    public bool IsEmpty => _length == 0;
    public ref readonly T this[int index] { [Intrinsic] get => ref this[index]; }

    public ReadOnlySpan<T> Slice(int start)
    {
        Check.Position(start, _length, null);
        return new(ref Unsafe.Add(ref _reference, (nint)(uint)start), _length - start);
    }

    public ReadOnlySpan<T> Slice(int start, int length)
    {
        Check.Slice(start, length, _length);
        return new(ref Unsafe.Add(ref _reference, (nint)(uint)start), length);
    }

    public void CopyTo(Span<T> destination)
    {
        if (_length > destination.Length) Check.FailTooShort();
        Buffer.Move(ref destination._reference, ref _reference, _length);
    }

    public bool TryCopyTo(Span<T> destination)
    {
        if (_length <= destination.Length) CopyTo(destination);
        return _length <= destination.Length;
    }

    public T[] ToArray()
    {
        var copy = new T[_length];
        Buffer.Move(ref MemoryMarshal.GetArrayDataReference(copy), ref _reference, _length);
        return copy;
    }

    public ref readonly T GetPinnableReference() => ref _length == 0 ? ref Unsafe.NullRef<T>() : ref _reference;
    public Enumerator GetEnumerator() => new(this);

    public override string ToString() => typeof(T) == typeof(char)
        ? string.From(new Chars(ref Unsafe.As<T, char>(ref _reference), _length))
        : $"System.ReadOnlySpan<{typeof(T).Name}>[{_length}]";

    public static ReadOnlySpan<T> CastUp<TDerived>(ReadOnlySpan<TDerived> items) where TDerived : class, T =>
        new(ref Unsafe.As<TDerived, T>(ref items._reference), items.Length);
    public static implicit operator ReadOnlySpan<T>(T[] array) => new(array);
    public static implicit operator ReadOnlySpan<T>(ArraySegment<T> segment) =>
        new(segment.Array, segment.Offset, segment.Count);
    public static bool operator ==(ReadOnlySpan<T> left, ReadOnlySpan<T> right) =>
        left._length == right._length && Unsafe.AreSame(in left._reference, in right._reference);
    public static bool operator !=(ReadOnlySpan<T> left, ReadOnlySpan<T> right) => !(left == right);

    public ref struct Enumerator : IEnumerator<T>
    {
        readonly ReadOnlySpan<T> _items;
        int _position = -1;

        internal Enumerator(ReadOnlySpan<T> items) => _items = items;

        public ref readonly T Current => ref _items[_position];
        public bool MoveNext() => ++_position < _items.Length;

        T IEnumerator<T>.Current => Current;
        object IEnumerator.Current => Current;
        void IEnumerator.Reset() => _position = -1;
        void IDisposable.Dispose() { }
    }
}

namespace System;

public readonly unsafe ref struct Span<T>
{
    internal readonly ref T _reference;
    readonly int _length;

    public Span(T[] array)
    {
        if (array == null) return;
        if (!typeof(T).IsValueType && array.GetType() != typeof(T[])) Check.FailElementType();
        this = new(ref MemoryMarshal.GetArrayDataReference(array), array.Length);
    }

    public Span(T[] array, int start, int length) => this = new Span<T>(array).Slice(start, length);
    public Span(void* pointer, int length) : this(ref *(T*)pointer, Check.NotNegative(length)) { }
    public Span(ref T reference) : this(ref reference, 1) { }

    internal Span(ref T reference, int length)
    {
        _reference = ref reference;
        _length = length;
    }

    public static Span<T> Empty => default;
    public int Length { [Intrinsic] get => _length; }
    public bool IsEmpty => _length == 0;
    public ref T this[int index] { [Intrinsic] get => ref this[index]; }

    public Span<T> Slice(int start)
    {
        Check.Position(start, _length, null);
        return new(ref Unsafe.Add(ref _reference, (nint)(uint)start), _length - start);
    }

    public Span<T> Slice(int start, int length)
    {
        Check.Slice(start, length, _length);
        return new(ref Unsafe.Add(ref _reference, (nint)(uint)start), length);
    }

    public void Clear() => Native.Zero(ref Unsafe.As<T, byte>(ref _reference), (uint)_length * (nuint)sizeof(T));

    public void Fill(T value)
    {
        for (int i = 0; i < Length; i++) this[i] = value;
    }

    public void CopyTo(Span<T> destination) => ((ReadOnlySpan<T>)this).CopyTo(destination);
    public bool TryCopyTo(Span<T> destination) => ((ReadOnlySpan<T>)this).TryCopyTo(destination);
    public T[] ToArray() => ((ReadOnlySpan<T>)this).ToArray();
    public ref T GetPinnableReference() => ref _length == 0 ? ref Unsafe.NullRef<T>() : ref _reference;
    public Enumerator GetEnumerator() => new(this);

    public override string ToString() =>
        typeof(T) == typeof(char) ? ((ReadOnlySpan<T>)this).ToString() : $"System.Span<{typeof(T).Name}>[{_length}]";

    public static implicit operator Span<T>(T[] array) => new(array);
    public static implicit operator Span<T>(ArraySegment<T> segment) =>
        new(segment.Array, segment.Offset, segment.Count);
    public static implicit operator ReadOnlySpan<T>(Span<T> span) => new(ref span._reference, span._length);
    public static bool operator ==(Span<T> left, Span<T> right) => (ReadOnlySpan<T>)left == right;
    public static bool operator !=(Span<T> left, Span<T> right) => !(left == right);

    public ref struct Enumerator : IEnumerator<T>
    {
        readonly Span<T> _span;
        int _index = -1;

        internal Enumerator(Span<T> span) => _span = span;

        public ref T Current => ref _span[_index];
        public bool MoveNext() => ++_index < _span.Length;

        T IEnumerator<T>.Current => Current;
        object IEnumerator.Current => Current;
        void IEnumerator.Reset() => _index = -1;
        void IDisposable.Dispose() { }
    }
}

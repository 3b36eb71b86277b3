namespace System.Buffers;

public abstract class ArrayPool<T>
{
    public static ArrayPool<T> Shared { get; } = Create();

    public static ArrayPool<T> Create() => new OneOfEachSize();
    public abstract T[] Rent(int minimumLength);
    public abstract void Return(T[] array, bool clearArray = false);

    /// <summary>Keeps the last array that came back for each power of two.</summary>
    sealed class OneOfEachSize : ArrayPool<T>
    {
        const int Smallest = 16, Largest = 1 << 30;
        readonly object[] _spares = new object[31];

        public override T[] Rent(int minimumLength)
        {
            if (Check.NotNegative(minimumLength) is 0 or > Largest) return new T[minimumLength];
            int power = BitOperations.Log2((uint)Math.Max(minimumLength, Smallest) - 1) + 1;
            return Unsafe.As<T[]>(Interlocked.Exchange(ref _spares[power], null)) ?? new T[1 << power];
        }

        public override void Return(T[] array, bool clearArray = false)
        {
            if (Check.NotNull(array).Length is 0 or > Largest) return;
            if (array.Length < Smallest || !BitOperations.IsPow2(array.Length))
                throw new ArgumentException(
                    "The buffer is not associated with this pool and may not be returned to it.", nameof(array));
            if (clearArray) Array.Clear(array);
            Volatile.Write(ref _spares[BitOperations.Log2((uint)array.Length)], array);
        }
    }
}

public delegate void SpanAction<T, in TArg>(Span<T> span, TArg arg);

namespace System.Threading;

public static unsafe class Interlocked
{
    [Intrinsic] public static void MemoryBarrier() => MemoryBarrier();
    public static long Read(ref readonly long location) => Volatile.Read(in location);

    [Intrinsic] public static int Exchange(ref int location, int value) => Exchange(ref location, value);
    [Intrinsic] public static int CompareExchange(ref int location, int value, int comparand) =>
        CompareExchange(ref location, value, comparand);
    [Intrinsic] static int ExchangeAdd(ref int location, int value) => ExchangeAdd(ref location, value);
    public static int Add(ref int location, int value) => ExchangeAdd(ref location, value) + value;
    public static int Increment(ref int location) => Add(ref location, 1);
    public static int Decrement(ref int location) => Add(ref location, -1);

    [Intrinsic] public static uint Exchange(ref uint location, uint value) => Exchange(ref location, value);
    [Intrinsic] public static uint CompareExchange(ref uint location, uint value, uint comparand) =>
        CompareExchange(ref location, value, comparand);
    [Intrinsic] static uint ExchangeAdd(ref uint location, uint value) => ExchangeAdd(ref location, value);
    public static uint Add(ref uint location, uint value) => ExchangeAdd(ref location, value) + value;
    public static uint Increment(ref uint location) => Add(ref location, 1);
    public static uint Decrement(ref uint location) => Add(ref location, uint.MaxValue);

    [Intrinsic] public static long Exchange(ref long location, long value) => Exchange(ref location, value);
    [Intrinsic] public static long CompareExchange(ref long location, long value, long comparand) =>
        CompareExchange(ref location, value, comparand);
    [Intrinsic] static long ExchangeAdd(ref long location, long value) => ExchangeAdd(ref location, value);
    public static long Add(ref long location, long value) => ExchangeAdd(ref location, value) + value;
    public static long Increment(ref long location) => Add(ref location, 1);
    public static long Decrement(ref long location) => Add(ref location, -1);

    [Intrinsic] public static ulong Exchange(ref ulong location, ulong value) => Exchange(ref location, value);
    [Intrinsic] public static ulong CompareExchange(ref ulong location, ulong value, ulong comparand) =>
        CompareExchange(ref location, value, comparand);
    [Intrinsic] static ulong ExchangeAdd(ref ulong location, ulong value) => ExchangeAdd(ref location, value);
    public static ulong Add(ref ulong location, ulong value) => ExchangeAdd(ref location, value) + value;
    public static ulong Increment(ref ulong location) => Add(ref location, 1);
    public static ulong Decrement(ref ulong location) => Add(ref location, ulong.MaxValue);

    [Intrinsic] public static nint Exchange(ref nint location, nint value) => Exchange(ref location, value);
    [Intrinsic] public static nint CompareExchange(ref nint location, nint value, nint comparand) =>
        CompareExchange(ref location, value, comparand);

    public static int Or(ref int location, int value) => Update(ref location, -1, value);
    public static int And(ref int location, int value) => Update(ref location, value, 0);
    public static double Exchange(ref double location, double value) => Exchange<double>(ref location, value);
    public static double CompareExchange(ref double location, double value, double comparand) =>
        CompareExchange<double>(ref location, value, comparand);
    public static object Exchange(ref object location, object value) => Native.Exchange(ref location, value);
    public static object CompareExchange(ref object location, object value, object comparand) =>
        Native.CompareExchange(ref location, value, comparand);

    public static T Exchange<T>(ref T location, T value)
    {
        if (!typeof(T).IsValueType)
            return Reinterpret<object, T>(Exchange(ref Unsafe.As<T, object>(ref location), value));
        T seen = location;
        while (true)
        {
            T expected = seen;
            seen = CompareExchange(ref location, value, expected);
            if (Bits(seen) == Bits(expected)) return seen;
        }
    }

    public static T CompareExchange<T>(ref T location, T value, T comparand)
    {
        if (!typeof(T).IsValueType)
            return Reinterpret<object, T>(CompareExchange(ref Unsafe.As<T, object>(ref location), value, comparand));
        if (!typeof(T).IsPrimitive && !typeof(T).IsEnum)
            throw new NotSupportedException(
                "The specified type must be a reference type, an enum type, or a primitive type.");
        // The value lies within one aligned word, which a collection moves whole.
        int offset = (int)Unsafe.AsPointer(in location) & 7, shift = 8 * offset;
        ref ulong word = ref Unsafe.SubtractByteOffset(ref Unsafe.As<T, ulong>(ref location), offset);
        ulong mask = ulong.MaxValue >> 64 - 8 * sizeof(T) << shift, seen;
        do seen = Volatile.Read(in word);
        while ((seen & mask) == Bits(comparand) << shift
            && CompareExchange(ref word, seen & ~mask | Bits(value) << shift, seen) != seen);
        return Reinterpret<ulong, T>(seen >> shift);
    }

    static int Update(ref int location, int keep, int set)
    {
        int seen;
        do seen = location; while (CompareExchange(ref location, seen & keep | set, seen) != seen);
        return seen;
    }

    static TTo Reinterpret<TFrom, TTo>(TFrom value) => Unsafe.As<TFrom, TTo>(ref value);

    static ulong Bits<T>(T value)
    {
        ulong bits = 0;
        Unsafe.As<ulong, T>(ref bits) = value;
        return bits;
    }
}

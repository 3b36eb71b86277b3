namespace System;

/// <summary>C# 14 picks the overloads for read-only spans. Older compilers pick those for spans.</summary>
public static partial class MemoryExtensions
{
    public static Span<T> AsSpan<T>(this T[] array) => new(array);
    public static Span<T> AsSpan<T>(this T[] array, int start) => new Span<T>(array).Slice(start);
    public static Span<T> AsSpan<T>(this T[] array, int start, int length) => new(array, start, length);
    public static Span<T> AsSpan<T>(this T[] array, Index startIndex) => new Span<T>(array)[startIndex..];
    public static Span<T> AsSpan<T>(this T[] array, Range range) => new Span<T>(array)[range];
    public static Span<T> AsSpan<T>(this ArraySegment<T> segment) => segment;
    public static Memory<T> AsMemory<T>(this T[] array) => new(array);
    public static Memory<T> AsMemory<T>(this T[] array, int start) => new Memory<T>(array).Slice(start);
    public static Memory<T> AsMemory<T>(this T[] array, int start, int length) => new(array, start, length);
    public static void CopyTo<T>(this T[] source, Span<T> destination) =>
        new ReadOnlySpan<T>(source).CopyTo(destination);

    public static int IndexOf<T>(this ReadOnlySpan<T> span, T value) => Find(span, value);
    public static int IndexOf<T>(this Span<T> span, T value) => Find(span, value);
    public static int LastIndexOf<T>(this ReadOnlySpan<T> span, T value) => FindLast(span, value);
    public static int LastIndexOf<T>(this Span<T> span, T value) => FindLast(span, value);
    public static bool Contains<T>(this ReadOnlySpan<T> span, T value) => Find(span, value) >= 0;
    public static bool Contains<T>(this Span<T> span, T value) => Find(span, value) >= 0;
    public static int IndexOfAny<T>(this ReadOnlySpan<T> span, T value0, T value1) => span.IndexOfAny([value0, value1]);
    public static bool SequenceEqual<T>(this ReadOnlySpan<T> span, ReadOnlySpan<T> other) => AreEqual(span, other);
    public static bool SequenceEqual<T>(this Span<T> span, ReadOnlySpan<T> other) => AreEqual(span, other);
    public static bool StartsWith<T>(this ReadOnlySpan<T> span, T value) => !span.IsEmpty && Same(span[0], value);
    public static bool EndsWith<T>(this ReadOnlySpan<T> span, T value) => !span.IsEmpty && Same(span[^1], value);
    public static bool StartsWith<T>(this ReadOnlySpan<T> span, ReadOnlySpan<T> value) =>
        value.Length <= span.Length && AreEqual(span[..value.Length], value);
    public static bool EndsWith<T>(this ReadOnlySpan<T> span, ReadOnlySpan<T> value) =>
        value.Length <= span.Length && AreEqual(span[^value.Length..], value);
    public static int SequenceCompareTo<T>(this ReadOnlySpan<T> span, ReadOnlySpan<T> other) where T : IComparable<T> =>
        span.CommonPrefixLength(other) is var same && same < span.Length && same < other.Length
            ? Comparer<T>.Default.Compare(span[same], other[same])
            : span.Length - other.Length;

    // C# 14 picks these two for the elements of an array that are not equatable.
    public static bool Contains<T>(this ReadOnlySpan<T> span, T value, IEqualityComparer<T> comparer) =>
        comparer == null ? Find(span, value) >= 0 : Matches.First(span, item => comparer.Equals(item, value)) >= 0;
    public static bool SequenceEqual<T>(
        this ReadOnlySpan<T> span, ReadOnlySpan<T> other, IEqualityComparer<T> comparer) =>
        comparer == null
            ? AreEqual(span, other)
            : Linq.Enumerable.SequenceEqual(span.ToArray(), other.ToArray(), comparer);

    public static int CommonPrefixLength<T>(this ReadOnlySpan<T> span, ReadOnlySpan<T> other)
    {
        int length = 0;
        while (length < span.Length && length < other.Length && Same(span[length], other[length])) length++;
        return length;
    }

    public static int IndexOf<T>(this ReadOnlySpan<T> span, ReadOnlySpan<T> value)
    {
        for (int at = 0; at <= span.Length - value.Length; at++)
            if (AreEqual(span.Slice(at, value.Length), value)) return at;
        return -1;
    }

    public static int LastIndexOf<T>(this ReadOnlySpan<T> span, ReadOnlySpan<T> value)
    {
        for (int end = span.Length; end >= value.Length; end--)
            if (span[..end].EndsWith(value)) return end - value.Length;
        return -1;
    }

    public static int IndexOfAny<T>(this ReadOnlySpan<T> span, scoped ReadOnlySpan<T> values)
    {
        for (int i = 0; i < span.Length; i++)
            if (Find(values, span[i]) >= 0) return i;
        return -1;
    }

    public static int Count<T>(this ReadOnlySpan<T> span, T value)
    {
        int count = 0;
        foreach (T item in span) count += Same(item, value) ? 1 : 0;
        return count;
    }

    public static void Replace<T>(this Span<T> span, T oldValue, T newValue)
    {
        foreach (ref T item in span)
            if (Same(item, oldValue)) item = newValue;
    }

    public static void Reverse<T>(this Span<T> span)
    {
        for (int low = 0, high = span.Length - 1; low < high; low++, high--)
            (span[low], span[high]) = (span[high], span[low]);
    }

    public static void Sort<T>(this Span<T> span) => Sorter<T, byte>.Sort(span, default, null);
    public static void Sort<T>(this Span<T> span, Comparison<T> comparison) =>
        Sorter<T, byte>.Sort(span, default, Check.NotNull(comparison));
    public static void Sort<T, TComparer>(this Span<T> span, TComparer comparer) where TComparer : IComparer<T> =>
        Sorter<T, byte>.Sort(span, default, comparer == null ? null : comparer.Compare);
    public static void Sort<TKey, TValue>(this Span<TKey> keys, Span<TValue> items) =>
        keys.Sort(items, (IComparer<TKey>)null);

    public static void Sort<TKey, TValue, TComparer>(this Span<TKey> keys, Span<TValue> items, TComparer comparer)
        where TComparer : IComparer<TKey>
    {
        if (keys.Length != items.Length) throw new ArgumentException("Length of items must be same as length of keys.");
        Sorter<TKey, TValue>.Sort(keys, items, comparer == null ? null : comparer.Compare);
    }

    public static int BinarySearch<T, TComparable>(this ReadOnlySpan<T> span, TComparable comparable)
        where TComparable : IComparable<T> =>
        span.BinarySearch(default, Comparer<T>.Create((item, _) => -Math.Sign(comparable.CompareTo(item))));

    public static int BinarySearch<T, TComparer>(this ReadOnlySpan<T> span, T value, TComparer comparer)
        where TComparer : IComparer<T>
    {
        int low = 0;
        for (int high = span.Length - 1; low <= high;)
        {
            int middle = (low + high) >>> 1, order = comparer.Compare(span[middle], value);
            if (order == 0) return middle;
            if (order < 0) low = middle + 1;
            else high = middle - 1;
        }
        return ~low;
    }

    /// <summary>Turns an index in a slice into one in the whole.</summary>
    internal static int Offset(int index, int start) => index < 0 ? -1 : start + index;

    internal static int Find<T>(ReadOnlySpan<T> span, T value)
    {
        for (int i = 0; i < span.Length; i++)
            if (Same(span[i], value)) return i;
        return -1;
    }

    internal static int FindLast<T>(ReadOnlySpan<T> span, T value)
    {
        int i = span.Length - 1;
        while (i >= 0 && !Same(span[i], value)) i--;
        return i;
    }

    static bool AreEqual<T>(ReadOnlySpan<T> left, ReadOnlySpan<T> right) =>
        left.Length == right.Length && left.CommonPrefixLength(right) == left.Length;

    // Text needs no comparer, which would have to be made first.
    [MethodImpl(AggressiveInlining)]
    static bool Same<T>(T x, T y) =>
        typeof(T) == typeof(char) ? Unsafe.BitCast<T, char>(x) == Unsafe.BitCast<T, char>(y) :
        typeof(T) == typeof(byte) ? Unsafe.BitCast<T, byte>(x) == Unsafe.BitCast<T, byte>(y) :
        EqualityComparer<T>.Default.Equals(x, y);
}

namespace System;

/// <summary>Argument checks. Separate methods throw, which keeps inlined callers small.</summary>
[StackTraceHidden]
static class Check
{
    public static T NotNull<T>(T value, [CallerArgumentExpression(nameof(value))] string name = null)
    {
        if (value == null) FailNull(name);
        return value;
    }

    public static int NotNegative(int value, [CallerArgumentExpression(nameof(value))] string name = null)
    {
        if (value < 0) FailNegative(value, name);
        return value;
    }

    public static long NotNegative(long value, [CallerArgumentExpression(nameof(value))] string name = null)
    {
        if (value < 0) FailNegative(value, name);
        return value;
    }

    public static void Index(int index, int count)
    {
        if ((uint)index >= (uint)count) FailIndex();
    }

    /// <summary>A place between elements, which may be the end.</summary>
    public static void Position(
        int position, int count, [CallerArgumentExpression(nameof(position))] string name = null)
    {
        if ((uint)position > (uint)count) FailRange(name);
    }

    public static void Slice(int start, int length, int total)
    {
        if ((ulong)(uint)start + (uint)length > (uint)total) FailRange(null);
    }

    /// <summary>As <see cref="Slice"/>, with the exceptions that collections throw.</summary>
    public static void Segment(int index, int count, int total)
    {
        if (total - NotNegative(index) < NotNegative(count))
            throw new ArgumentException("Offset and length were out of bounds for the array or count is greater than " +
                "the number of elements from index to the end of the source collection.");
    }

    public static void Version(int seen, int current)
    {
        if (seen != current) FailInvalid("Collection was modified; enumeration operation may not execute.");
    }

    public static int Compare<T>(T value, object other) where T : IComparable<T> =>
        other == null ? 1 :
        other is T same ? value.CompareTo(same) :
        throw new ArgumentException("Object must be of type " + typeof(T).Name + ".");

    public static void FailNull(string name) => throw new ArgumentNullException(name);
    public static void FailRange(string name) => throw new ArgumentOutOfRangeException(name);
    public static void FailBounds() => throw new IndexOutOfRangeException();
    public static void FailElementType() => throw new ArrayTypeMismatchException();
    public static void FailInvalid(string message) => throw new InvalidOperationException(message);
    public static void FailTooShort() => throw new ArgumentException("Destination is too short.", "destination");

    static void FailIndex() => throw new ArgumentOutOfRangeException(
        "index", "Index was out of range. Must be non-negative and less than the size of the collection.");

    static void FailNegative(long value, string name) => throw new ArgumentOutOfRangeException(
        name, value, name + " ('" + value + "') must be a non-negative value.");
}

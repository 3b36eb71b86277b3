namespace System;

public readonly struct Int64 : IComparable, IComparable<long>, IEquatable<long>, ISpanFormattable
{
    public const long MinValue = -0x8000_0000_0000_0000, MaxValue = 0x7FFF_FFFF_FFFF_FFFF;
    readonly long _value;

    public int CompareTo(long value) => _value < value ? -1 : _value > value ? 1 : 0;
    public int CompareTo(object value) => Check.Compare(_value, value);
    public bool Equals(long obj) => _value == obj;
    public override bool Equals(object obj) => obj is long other && _value == other;
    public override int GetHashCode() => (int)_value ^ (int)(_value >> 32);

    public override string ToString() => IntegerText.Decimal((long)_value);
    public string ToString(IFormatProvider provider) => ToString();
    public string ToString(string format) => IntegerText.Format(_value, IntegerKind.Int64, format);
    public string ToString(string format, IFormatProvider provider) => ToString(format);
    public bool TryFormat(Span<char> destination, out int charsWritten, Chars format = default,
        IFormatProvider provider = null) => ToString(format.ToString()).TryWrite(destination, out charsWritten);

    public static long Parse(string s) => Parse(Check.NotNull(s).AsSpan());
    public static long Parse(string s, IFormatProvider provider) => Parse(s);
    public static long Parse(string s, NumberStyles style) => Parse(Check.NotNull(s).AsSpan(), style);
    public static long Parse(string s, NumberStyles style, IFormatProvider provider) => Parse(s, style);
    public static long Parse(Chars s, NumberStyles style = NumberStyles.Integer, IFormatProvider provider = null) =>
        (long)NumberParser.Integer(s, style, IntegerKind.Int64);
    public static bool TryParse(string s, out long result) => TryParse(s.AsSpan(), out result);
    public static bool TryParse(Chars s, out long result) => TryParse(s, NumberStyles.Integer, null, out result);
    public static bool TryParse(string s, NumberStyles style, IFormatProvider provider, out long result) =>
        TryParse(s.AsSpan(), style, provider, out result);
    public static bool TryParse(Chars s, NumberStyles style, IFormatProvider provider, out long result) =>
        NumberParser.TryInteger(s, style, IntegerKind.Int64, out result);

    public static long Min(long x, long y) => Math.Min(x, y);
    public static long Max(long x, long y) => Math.Max(x, y);
    public static long Clamp(long value, long min, long max) => Math.Clamp(value, min, max);
    public static bool IsEvenInteger(long value) => (value & 1) == 0;
    public static bool IsOddInteger(long value) => (value & 1) != 0;
    public static long Abs(long value) => Math.Abs(value);
    public static int Sign(long value) => Math.Sign(value);
    public static bool IsNegative(long value) => value < 0;
    public static bool IsPositive(long value) => value >= 0;
    public static bool IsPow2(long value) => BitOperations.IsPow2(value);
    public static long PopCount(long value) => BitOperations.PopCount((ulong)value);
    public static long LeadingZeroCount(long value) => BitOperations.LeadingZeroCount((ulong)value);
    public static long TrailingZeroCount(long value) => BitOperations.TrailingZeroCount((ulong)value);
    public static long Log2(long value) => BitOperations.Log2((ulong)Check.NotNegative(value));
    public static long RotateLeft(long value, int amount) => (long)BitOperations.RotateLeft((ulong)value, amount);
    public static long RotateRight(long value, int amount) => (long)BitOperations.RotateRight((ulong)value, amount);
}

namespace System;

public readonly struct UInt64 : IComparable, IComparable<ulong>, IEquatable<ulong>, ISpanFormattable
{
    public const ulong MinValue = 0, MaxValue = 0xFFFF_FFFF_FFFF_FFFF;
    readonly ulong _value;

    public int CompareTo(ulong value) => _value < value ? -1 : _value > value ? 1 : 0;
    public int CompareTo(object value) => Check.Compare(_value, value);
    public bool Equals(ulong obj) => _value == obj;
    public override bool Equals(object obj) => obj is ulong other && _value == other;
    public override int GetHashCode() => (int)_value ^ (int)(_value >> 32);

    public override string ToString() => IntegerText.Decimal((ulong)_value);
    public string ToString(IFormatProvider provider) => ToString();
    public string ToString(string format) => IntegerText.Format((long)_value, IntegerKind.UInt64, format);
    public string ToString(string format, IFormatProvider provider) => ToString(format);
    public bool TryFormat(Span<char> destination, out int charsWritten, Chars format = default,
        IFormatProvider provider = null) => ToString(format.ToString()).TryWrite(destination, out charsWritten);

    public static ulong Parse(string s) => Parse(Check.NotNull(s).AsSpan());
    public static ulong Parse(string s, IFormatProvider provider) => Parse(s);
    public static ulong Parse(string s, NumberStyles style) => Parse(Check.NotNull(s).AsSpan(), style);
    public static ulong Parse(string s, NumberStyles style, IFormatProvider provider) => Parse(s, style);
    public static ulong Parse(Chars s, NumberStyles style = NumberStyles.Integer, IFormatProvider provider = null) =>
        (ulong)NumberParser.Integer(s, style, IntegerKind.UInt64);
    public static bool TryParse(string s, out ulong result) => TryParse(s.AsSpan(), out result);
    public static bool TryParse(Chars s, out ulong result) => TryParse(s, NumberStyles.Integer, null, out result);
    public static bool TryParse(string s, NumberStyles style, IFormatProvider provider, out ulong result) =>
        TryParse(s.AsSpan(), style, provider, out result);
    public static bool TryParse(Chars s, NumberStyles style, IFormatProvider provider, out ulong result) =>
        NumberParser.TryInteger(s, style, IntegerKind.UInt64, out result);

    public static ulong Min(ulong x, ulong y) => Math.Min(x, y);
    public static ulong Max(ulong x, ulong y) => Math.Max(x, y);
    public static ulong Clamp(ulong value, ulong min, ulong max) => Math.Clamp(value, min, max);
    public static bool IsEvenInteger(ulong value) => (value & 1) == 0;
    public static bool IsOddInteger(ulong value) => (value & 1) != 0;
    public static bool IsPow2(ulong value) => BitOperations.IsPow2(value);
    public static ulong PopCount(ulong value) => (ulong)BitOperations.PopCount(value);
    public static ulong LeadingZeroCount(ulong value) => (ulong)BitOperations.LeadingZeroCount(value);
    public static ulong TrailingZeroCount(ulong value) => (ulong)BitOperations.TrailingZeroCount(value);
    public static ulong Log2(ulong value) => (ulong)BitOperations.Log2(value);
    public static ulong RotateLeft(ulong value, int amount) => BitOperations.RotateLeft(value, amount);
    public static ulong RotateRight(ulong value, int amount) => BitOperations.RotateRight(value, amount);
}

namespace System;

public readonly struct Int16 : IComparable, IComparable<short>, IEquatable<short>, ISpanFormattable
{
    public const short MinValue = -32768, MaxValue = 32767;
    readonly short _value;

    public int CompareTo(short value) => _value - value;
    public int CompareTo(object value) => Check.Compare(_value, value);
    public bool Equals(short obj) => _value == obj;
    public override bool Equals(object obj) => obj is short other && _value == other;
    public override int GetHashCode() => _value;

    public override string ToString() => IntegerText.Decimal((long)_value);
    public string ToString(IFormatProvider provider) => ToString();
    public string ToString(string format) => IntegerText.Format(_value, IntegerKind.Int16, format);
    public string ToString(string format, IFormatProvider provider) => ToString(format);
    public bool TryFormat(Span<char> destination, out int charsWritten, Chars format = default,
        IFormatProvider provider = null) => ToString(format.ToString()).TryWrite(destination, out charsWritten);

    public static short Parse(string s) => Parse(Check.NotNull(s).AsSpan());
    public static short Parse(string s, IFormatProvider provider) => Parse(s);
    public static short Parse(string s, NumberStyles style) => Parse(Check.NotNull(s).AsSpan(), style);
    public static short Parse(string s, NumberStyles style, IFormatProvider provider) => Parse(s, style);
    public static short Parse(Chars s, NumberStyles style = NumberStyles.Integer, IFormatProvider provider = null) =>
        (short)NumberParser.Integer(s, style, IntegerKind.Int16);
    public static bool TryParse(string s, out short result) => TryParse(s.AsSpan(), out result);
    public static bool TryParse(Chars s, out short result) => TryParse(s, NumberStyles.Integer, null, out result);
    public static bool TryParse(string s, NumberStyles style, IFormatProvider provider, out short result) =>
        TryParse(s.AsSpan(), style, provider, out result);
    public static bool TryParse(Chars s, NumberStyles style, IFormatProvider provider, out short result) =>
        NumberParser.TryInteger(s, style, IntegerKind.Int16, out result);

    public static short Min(short x, short y) => Math.Min(x, y);
    public static short Max(short x, short y) => Math.Max(x, y);
    public static short Clamp(short value, short min, short max) => Math.Clamp(value, min, max);
    public static bool IsEvenInteger(short value) => (value & 1) == 0;
    public static bool IsOddInteger(short value) => (value & 1) != 0;
    public static short Abs(short value) => Math.Abs(value);
    public static int Sign(short value) => Math.Sign(value);
    public static bool IsNegative(short value) => value < 0;
    public static bool IsPositive(short value) => value >= 0;
}

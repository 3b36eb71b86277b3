namespace System;

public readonly struct SByte : IComparable, IComparable<sbyte>, IEquatable<sbyte>, ISpanFormattable
{
    public const sbyte MinValue = -128, MaxValue = 127;
    readonly sbyte _value;

    public int CompareTo(sbyte value) => _value - value;
    public int CompareTo(object value) => Check.Compare(_value, value);
    public bool Equals(sbyte obj) => _value == obj;
    public override bool Equals(object obj) => obj is sbyte other && _value == other;
    public override int GetHashCode() => _value;

    public override string ToString() => IntegerText.Decimal((long)_value);
    public string ToString(IFormatProvider provider) => ToString();
    public string ToString(string format) => IntegerText.Format(_value, IntegerKind.SByte, format);
    public string ToString(string format, IFormatProvider provider) => ToString(format);
    public bool TryFormat(Span<char> destination, out int charsWritten, Chars format = default,
        IFormatProvider provider = null) => ToString(format.ToString()).TryWrite(destination, out charsWritten);

    public static sbyte Parse(string s) => Parse(Check.NotNull(s).AsSpan());
    public static sbyte Parse(string s, IFormatProvider provider) => Parse(s);
    public static sbyte Parse(string s, NumberStyles style) => Parse(Check.NotNull(s).AsSpan(), style);
    public static sbyte Parse(string s, NumberStyles style, IFormatProvider provider) => Parse(s, style);
    public static sbyte Parse(Chars s, NumberStyles style = NumberStyles.Integer, IFormatProvider provider = null) =>
        (sbyte)NumberParser.Integer(s, style, IntegerKind.SByte);
    public static bool TryParse(string s, out sbyte result) => TryParse(s.AsSpan(), out result);
    public static bool TryParse(Chars s, out sbyte result) => TryParse(s, NumberStyles.Integer, null, out result);
    public static bool TryParse(string s, NumberStyles style, IFormatProvider provider, out sbyte result) =>
        TryParse(s.AsSpan(), style, provider, out result);
    public static bool TryParse(Chars s, NumberStyles style, IFormatProvider provider, out sbyte result) =>
        NumberParser.TryInteger(s, style, IntegerKind.SByte, out result);

    public static sbyte Min(sbyte x, sbyte y) => Math.Min(x, y);
    public static sbyte Max(sbyte x, sbyte y) => Math.Max(x, y);
    public static sbyte Clamp(sbyte value, sbyte min, sbyte max) => Math.Clamp(value, min, max);
    public static bool IsEvenInteger(sbyte value) => (value & 1) == 0;
    public static bool IsOddInteger(sbyte value) => (value & 1) != 0;
    public static sbyte Abs(sbyte value) => Math.Abs(value);
    public static int Sign(sbyte value) => Math.Sign(value);
    public static bool IsNegative(sbyte value) => value < 0;
    public static bool IsPositive(sbyte value) => value >= 0;
}

namespace System;

public readonly struct Byte : IComparable, IComparable<byte>, IEquatable<byte>, ISpanFormattable
{
    public const byte MinValue = 0, MaxValue = 255;
    readonly byte _value;

    public int CompareTo(byte value) => _value - value;
    public int CompareTo(object value) => Check.Compare(_value, value);
    public bool Equals(byte obj) => _value == obj;
    public override bool Equals(object obj) => obj is byte other && _value == other;
    public override int GetHashCode() => _value;

    public override string ToString() => IntegerText.Decimal((ulong)_value);
    public string ToString(IFormatProvider provider) => ToString();
    public string ToString(string format) => IntegerText.Format((long)_value, IntegerKind.Byte, format);
    public string ToString(string format, IFormatProvider provider) => ToString(format);
    public bool TryFormat(Span<char> destination, out int charsWritten, Chars format = default,
        IFormatProvider provider = null) => ToString(format.ToString()).TryWrite(destination, out charsWritten);

    public static byte Parse(string s) => Parse(Check.NotNull(s).AsSpan());
    public static byte Parse(string s, IFormatProvider provider) => Parse(s);
    public static byte Parse(string s, NumberStyles style) => Parse(Check.NotNull(s).AsSpan(), style);
    public static byte Parse(string s, NumberStyles style, IFormatProvider provider) => Parse(s, style);
    public static byte Parse(Chars s, NumberStyles style = NumberStyles.Integer, IFormatProvider provider = null) =>
        (byte)NumberParser.Integer(s, style, IntegerKind.Byte);
    public static bool TryParse(string s, out byte result) => TryParse(s.AsSpan(), out result);
    public static bool TryParse(Chars s, out byte result) => TryParse(s, NumberStyles.Integer, null, out result);
    public static bool TryParse(string s, NumberStyles style, IFormatProvider provider, out byte result) =>
        TryParse(s.AsSpan(), style, provider, out result);
    public static bool TryParse(Chars s, NumberStyles style, IFormatProvider provider, out byte result) =>
        NumberParser.TryInteger(s, style, IntegerKind.Byte, out result);

    public static byte Min(byte x, byte y) => Math.Min(x, y);
    public static byte Max(byte x, byte y) => Math.Max(x, y);
    public static byte Clamp(byte value, byte min, byte max) => Math.Clamp(value, min, max);
    public static bool IsEvenInteger(byte value) => (value & 1) == 0;
    public static bool IsOddInteger(byte value) => (value & 1) != 0;
}

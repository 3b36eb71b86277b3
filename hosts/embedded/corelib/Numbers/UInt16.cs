namespace System;

public readonly struct UInt16 : IComparable, IComparable<ushort>, IEquatable<ushort>, ISpanFormattable
{
    public const ushort MinValue = 0, MaxValue = 65535;
    readonly ushort _value;

    public int CompareTo(ushort value) => _value - value;
    public int CompareTo(object value) => Check.Compare(_value, value);
    public bool Equals(ushort obj) => _value == obj;
    public override bool Equals(object obj) => obj is ushort other && _value == other;
    public override int GetHashCode() => _value;

    public override string ToString() => IntegerText.Decimal((ulong)_value);
    public string ToString(IFormatProvider provider) => ToString();
    public string ToString(string format) => IntegerText.Format((long)_value, IntegerKind.UInt16, format);
    public string ToString(string format, IFormatProvider provider) => ToString(format);
    public bool TryFormat(Span<char> destination, out int charsWritten, Chars format = default,
        IFormatProvider provider = null) => ToString(format.ToString()).TryWrite(destination, out charsWritten);

    public static ushort Parse(string s) => Parse(Check.NotNull(s).AsSpan());
    public static ushort Parse(string s, IFormatProvider provider) => Parse(s);
    public static ushort Parse(string s, NumberStyles style) => Parse(Check.NotNull(s).AsSpan(), style);
    public static ushort Parse(string s, NumberStyles style, IFormatProvider provider) => Parse(s, style);
    public static ushort Parse(Chars s, NumberStyles style = NumberStyles.Integer, IFormatProvider provider = null) =>
        (ushort)NumberParser.Integer(s, style, IntegerKind.UInt16);
    public static bool TryParse(string s, out ushort result) => TryParse(s.AsSpan(), out result);
    public static bool TryParse(Chars s, out ushort result) => TryParse(s, NumberStyles.Integer, null, out result);
    public static bool TryParse(string s, NumberStyles style, IFormatProvider provider, out ushort result) =>
        TryParse(s.AsSpan(), style, provider, out result);
    public static bool TryParse(Chars s, NumberStyles style, IFormatProvider provider, out ushort result) =>
        NumberParser.TryInteger(s, style, IntegerKind.UInt16, out result);

    public static ushort Min(ushort x, ushort y) => Math.Min(x, y);
    public static ushort Max(ushort x, ushort y) => Math.Max(x, y);
    public static ushort Clamp(ushort value, ushort min, ushort max) => Math.Clamp(value, min, max);
    public static bool IsEvenInteger(ushort value) => (value & 1) == 0;
    public static bool IsOddInteger(ushort value) => (value & 1) != 0;
}

namespace System;

public readonly struct UInt32 : IComparable, IComparable<uint>, IEquatable<uint>, ISpanFormattable
{
    public const uint MinValue = 0, MaxValue = 0xFFFF_FFFF;
    readonly uint _value;

    public int CompareTo(uint value) => _value < value ? -1 : _value > value ? 1 : 0;
    public int CompareTo(object value) => Check.Compare(_value, value);
    public bool Equals(uint obj) => _value == obj;
    public override bool Equals(object obj) => obj is uint other && _value == other;
    public override int GetHashCode() => (int)_value;

    public override string ToString() => IntegerText.Decimal((ulong)_value);
    public string ToString(IFormatProvider provider) => ToString();
    public string ToString(string format) => IntegerText.Format((long)_value, IntegerKind.UInt32, format);
    public string ToString(string format, IFormatProvider provider) => ToString(format);
    public bool TryFormat(Span<char> destination, out int charsWritten, Chars format = default,
        IFormatProvider provider = null) => ToString(format.ToString()).TryWrite(destination, out charsWritten);

    public static uint Parse(string s) => Parse(Check.NotNull(s).AsSpan());
    public static uint Parse(string s, IFormatProvider provider) => Parse(s);
    public static uint Parse(string s, NumberStyles style) => Parse(Check.NotNull(s).AsSpan(), style);
    public static uint Parse(string s, NumberStyles style, IFormatProvider provider) => Parse(s, style);
    public static uint Parse(Chars s, NumberStyles style = NumberStyles.Integer, IFormatProvider provider = null) =>
        (uint)NumberParser.Integer(s, style, IntegerKind.UInt32);
    public static bool TryParse(string s, out uint result) => TryParse(s.AsSpan(), out result);
    public static bool TryParse(Chars s, out uint result) => TryParse(s, NumberStyles.Integer, null, out result);
    public static bool TryParse(string s, NumberStyles style, IFormatProvider provider, out uint result) =>
        TryParse(s.AsSpan(), style, provider, out result);
    public static bool TryParse(Chars s, NumberStyles style, IFormatProvider provider, out uint result) =>
        NumberParser.TryInteger(s, style, IntegerKind.UInt32, out result);

    public static uint Min(uint x, uint y) => Math.Min(x, y);
    public static uint Max(uint x, uint y) => Math.Max(x, y);
    public static uint Clamp(uint value, uint min, uint max) => Math.Clamp(value, min, max);
    public static bool IsEvenInteger(uint value) => (value & 1) == 0;
    public static bool IsOddInteger(uint value) => (value & 1) != 0;
    public static bool IsPow2(uint value) => BitOperations.IsPow2(value);
    public static uint PopCount(uint value) => (uint)BitOperations.PopCount(value);
    public static uint LeadingZeroCount(uint value) => (uint)BitOperations.LeadingZeroCount(value);
    public static uint TrailingZeroCount(uint value) => (uint)BitOperations.TrailingZeroCount(value);
    public static uint Log2(uint value) => (uint)BitOperations.Log2(value);
    public static uint RotateLeft(uint value, int amount) => BitOperations.RotateLeft(value, amount);
    public static uint RotateRight(uint value, int amount) => BitOperations.RotateRight(value, amount);
}

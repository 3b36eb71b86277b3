namespace System;

public readonly struct Int32 : IComparable, IComparable<int>, IEquatable<int>, ISpanFormattable
{
    public const int MinValue = -0x8000_0000, MaxValue = 0x7FFF_FFFF;
    readonly int _value;

    public int CompareTo(int value) => _value < value ? -1 : _value > value ? 1 : 0;
    public int CompareTo(object value) => Check.Compare(_value, value);
    public bool Equals(int obj) => _value == obj;
    public override bool Equals(object obj) => obj is int other && _value == other;
    public override int GetHashCode() => _value;

    public override string ToString() => IntegerText.Decimal((long)_value);
    public string ToString(IFormatProvider provider) => ToString();
    public string ToString(string format) => IntegerText.Format(_value, IntegerKind.Int32, format);
    public string ToString(string format, IFormatProvider provider) => ToString(format);
    public bool TryFormat(Span<char> destination, out int charsWritten, Chars format = default,
        IFormatProvider provider = null) => ToString(format.ToString()).TryWrite(destination, out charsWritten);

    public static int Parse(string s) => Parse(Check.NotNull(s).AsSpan());
    public static int Parse(string s, IFormatProvider provider) => Parse(s);
    public static int Parse(string s, NumberStyles style) => Parse(Check.NotNull(s).AsSpan(), style);
    public static int Parse(string s, NumberStyles style, IFormatProvider provider) => Parse(s, style);
    public static int Parse(Chars s, NumberStyles style = NumberStyles.Integer, IFormatProvider provider = null) =>
        (int)NumberParser.Integer(s, style, IntegerKind.Int32);
    public static bool TryParse(string s, out int result) => TryParse(s.AsSpan(), out result);
    public static bool TryParse(Chars s, out int result) => TryParse(s, NumberStyles.Integer, null, out result);
    public static bool TryParse(string s, NumberStyles style, IFormatProvider provider, out int result) =>
        TryParse(s.AsSpan(), style, provider, out result);
    public static bool TryParse(Chars s, NumberStyles style, IFormatProvider provider, out int result) =>
        NumberParser.TryInteger(s, style, IntegerKind.Int32, out result);

    public static int Min(int x, int y) => Math.Min(x, y);
    public static int Max(int x, int y) => Math.Max(x, y);
    public static int Clamp(int value, int min, int max) => Math.Clamp(value, min, max);
    public static bool IsEvenInteger(int value) => (value & 1) == 0;
    public static bool IsOddInteger(int value) => (value & 1) != 0;
    public static int Abs(int value) => Math.Abs(value);
    public static int Sign(int value) => Math.Sign(value);
    public static bool IsNegative(int value) => value < 0;
    public static bool IsPositive(int value) => value >= 0;
    public static bool IsPow2(int value) => BitOperations.IsPow2(value);
    public static int PopCount(int value) => BitOperations.PopCount((uint)value);
    public static int LeadingZeroCount(int value) => BitOperations.LeadingZeroCount((uint)value);
    public static int TrailingZeroCount(int value) => BitOperations.TrailingZeroCount((uint)value);
    public static int Log2(int value) => BitOperations.Log2((uint)Check.NotNegative(value));
    public static int RotateLeft(int value, int amount) => (int)BitOperations.RotateLeft((uint)value, amount);
    public static int RotateRight(int value, int amount) => (int)BitOperations.RotateRight((uint)value, amount);
}

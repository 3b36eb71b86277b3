namespace System;

public readonly struct IntPtr : IComparable, IComparable<nint>, IEquatable<nint>, ISpanFormattable
{
    public static nint MinValue => unchecked((nint)long.MinValue);
    public static nint MaxValue => unchecked((nint)long.MaxValue);
    public static int Size => 8;
    public static readonly nint Zero;
    readonly nint _value;

    public int CompareTo(nint value) => _value < value ? -1 : _value > value ? 1 : 0;
    public int CompareTo(object value) => Check.Compare(_value, value);
    public bool Equals(nint obj) => _value == obj;
    public override bool Equals(object obj) => obj is nint other && _value == other;
    public override int GetHashCode() => (int)_value ^ (int)(_value >> 32);

    public override string ToString() => IntegerText.Decimal((long)_value);
    public string ToString(IFormatProvider provider) => ToString();
    public string ToString(string format) => IntegerText.Format(_value, IntegerKind.Int64, format);
    public string ToString(string format, IFormatProvider provider) => ToString(format);
    public bool TryFormat(Span<char> destination, out int charsWritten, Chars format = default,
        IFormatProvider provider = null) => ToString(format.ToString()).TryWrite(destination, out charsWritten);

    public static nint Parse(string s) => Parse(Check.NotNull(s).AsSpan());
    public static nint Parse(string s, IFormatProvider provider) => Parse(s);
    public static nint Parse(string s, NumberStyles style) => Parse(Check.NotNull(s).AsSpan(), style);
    public static nint Parse(string s, NumberStyles style, IFormatProvider provider) => Parse(s, style);
    public static nint Parse(Chars s, NumberStyles style = NumberStyles.Integer, IFormatProvider provider = null) =>
        (nint)NumberParser.Integer(s, style, IntegerKind.Int64);
    public static bool TryParse(string s, out nint result) => TryParse(s.AsSpan(), out result);
    public static bool TryParse(Chars s, out nint result) => TryParse(s, NumberStyles.Integer, null, out result);
    public static bool TryParse(string s, NumberStyles style, IFormatProvider provider, out nint result) =>
        TryParse(s.AsSpan(), style, provider, out result);
    public static bool TryParse(Chars s, NumberStyles style, IFormatProvider provider, out nint result) =>
        NumberParser.TryInteger(s, style, IntegerKind.Int64, out result);

    public static nint Min(nint x, nint y) => Math.Min(x, y);
    public static nint Max(nint x, nint y) => Math.Max(x, y);
    public static nint Clamp(nint value, nint min, nint max) => Math.Clamp(value, min, max);
    public static bool IsEvenInteger(nint value) => (value & 1) == 0;
    public static bool IsOddInteger(nint value) => (value & 1) != 0;
    public static nint Abs(nint value) => Math.Abs(value);
    public static int Sign(nint value) => Math.Sign(value);
    public static bool IsNegative(nint value) => value < 0;
    public static bool IsPositive(nint value) => value >= 0;

    public IntPtr(int value) => _value = value;
    public IntPtr(long value) => _value = (nint)value;
    public unsafe IntPtr(void* value) => _value = (nint)value;
    public int ToInt32() => checked((int)_value);
    public long ToInt64() => _value;
    public unsafe void* ToPointer() => (void*)_value;
    public static nint Add(nint pointer, int offset) => pointer + (nint)offset;
    public static nint Subtract(nint pointer, int offset) => pointer - (nint)offset;
    public static bool operator ==(nint left, nint right) => left == right;
    public static bool operator !=(nint left, nint right) => left != right;
    public static explicit operator nint(int value) => value;
    public static explicit operator nint(long value) => (nint)value;
    public static explicit operator int(nint value) => checked((int)value);
    public static explicit operator long(nint value) => value;
}

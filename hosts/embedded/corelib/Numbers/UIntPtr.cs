namespace System;

public readonly struct UIntPtr : IComparable, IComparable<nuint>, IEquatable<nuint>, ISpanFormattable
{
    public static nuint MinValue => 0;
    public static nuint MaxValue => unchecked((nuint)ulong.MaxValue);
    public static int Size => 8;
    public static readonly nuint Zero;
    readonly nuint _value;

    public int CompareTo(nuint value) => _value < value ? -1 : _value > value ? 1 : 0;
    public int CompareTo(object value) => Check.Compare(_value, value);
    public bool Equals(nuint obj) => _value == obj;
    public override bool Equals(object obj) => obj is nuint other && _value == other;
    public override int GetHashCode() => (int)_value ^ (int)(_value >> 32);

    public override string ToString() => IntegerText.Decimal((ulong)_value);
    public string ToString(IFormatProvider provider) => ToString();
    public string ToString(string format) => IntegerText.Format((long)_value, IntegerKind.UInt64, format);
    public string ToString(string format, IFormatProvider provider) => ToString(format);
    public bool TryFormat(Span<char> destination, out int charsWritten, Chars format = default,
        IFormatProvider provider = null) => ToString(format.ToString()).TryWrite(destination, out charsWritten);

    public static nuint Parse(string s) => Parse(Check.NotNull(s).AsSpan());
    public static nuint Parse(string s, IFormatProvider provider) => Parse(s);
    public static nuint Parse(string s, NumberStyles style) => Parse(Check.NotNull(s).AsSpan(), style);
    public static nuint Parse(string s, NumberStyles style, IFormatProvider provider) => Parse(s, style);
    public static nuint Parse(Chars s, NumberStyles style = NumberStyles.Integer, IFormatProvider provider = null) =>
        (nuint)NumberParser.Integer(s, style, IntegerKind.UInt64);
    public static bool TryParse(string s, out nuint result) => TryParse(s.AsSpan(), out result);
    public static bool TryParse(Chars s, out nuint result) => TryParse(s, NumberStyles.Integer, null, out result);
    public static bool TryParse(string s, NumberStyles style, IFormatProvider provider, out nuint result) =>
        TryParse(s.AsSpan(), style, provider, out result);
    public static bool TryParse(Chars s, NumberStyles style, IFormatProvider provider, out nuint result) =>
        NumberParser.TryInteger(s, style, IntegerKind.UInt64, out result);

    public static nuint Min(nuint x, nuint y) => Math.Min(x, y);
    public static nuint Max(nuint x, nuint y) => Math.Max(x, y);
    public static nuint Clamp(nuint value, nuint min, nuint max) => Math.Clamp(value, min, max);
    public static bool IsEvenInteger(nuint value) => (value & 1) == 0;
    public static bool IsOddInteger(nuint value) => (value & 1) != 0;

    public UIntPtr(uint value) => _value = value;
    public UIntPtr(ulong value) => _value = (nuint)value;
    public unsafe UIntPtr(void* value) => _value = (nuint)value;
    public uint ToUInt32() => checked((uint)_value);
    public ulong ToUInt64() => _value;
    public unsafe void* ToPointer() => (void*)_value;
    public static nuint Add(nuint pointer, int offset) => pointer + (nuint)offset;
    public static nuint Subtract(nuint pointer, int offset) => pointer - (nuint)offset;
    public static bool operator ==(nuint left, nuint right) => left == right;
    public static bool operator !=(nuint left, nuint right) => left != right;
    public static explicit operator nuint(uint value) => value;
    public static explicit operator nuint(ulong value) => (nuint)value;
    public static explicit operator uint(nuint value) => checked((uint)value);
    public static explicit operator ulong(nuint value) => value;
}

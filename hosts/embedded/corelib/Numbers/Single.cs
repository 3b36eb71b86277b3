namespace System;

public readonly struct Single : IComparable, IComparable<float>, IEquatable<float>, ISpanFormattable
{
    public const float MaxValue = 3.40282347E+38f, MinValue = -MaxValue, Epsilon = 1.4E-45f;
    public const float NaN = 0.0f / 0.0f, PositiveInfinity = 1.0f / 0.0f, NegativeInfinity = -1.0f / 0.0f;
    const float LeastNormal = 1.17549435E-38f;
    readonly float _value;

    // NaN sorts first and equals itself, so that collections can hold it.
    public int CompareTo(float value) => _value > value ? 1 : Equals(value) ? 0 : IsNaN(value) ? 1 : -1;
    public int CompareTo(object value) => Check.Compare(_value, value);
    public bool Equals(float obj) => _value == obj || IsNaN(_value) && IsNaN(obj);
    public override bool Equals(object obj) => obj is float other && Equals(other);
    public override int GetHashCode() =>
        _value == 0 ? 0 : BitConverter.SingleToInt32Bits(IsNaN(_value) ? PositiveInfinity : _value).GetHashCode();

    public override string ToString() => ToString(null, null);
    public string ToString(IFormatProvider provider) => ToString();
    public string ToString(string format) => ToString(format, null);
    public string ToString(string format, IFormatProvider provider) => FloatText.Format(_value, true, format);
    public bool TryFormat(Span<char> destination, out int charsWritten, Chars format = default,
        IFormatProvider provider = null) => ToString(format.ToString()).TryWrite(destination, out charsWritten);

    public static float Parse(string s) => Parse(Check.NotNull(s).AsSpan());
    public static float Parse(string s, IFormatProvider provider) => Parse(s);
    public static float Parse(string s, NumberStyles style) => Parse(Check.NotNull(s).AsSpan(), style);
    public static float Parse(string s, NumberStyles style, IFormatProvider provider) => Parse(s, style);
    public static float Parse(Chars s, NumberStyles style = NumberParser.FloatStyle, IFormatProvider provider = null) =>
        TryParse(s, style, provider, out float result) ? result : throw NumberParser.BadFormat(s);
    public static bool TryParse(string s, out float result) => TryParse(s.AsSpan(), out result);
    public static bool TryParse(string s, IFormatProvider provider, out float result) => TryParse(s, out result);
    public static bool TryParse(Chars s, out float result) => TryParse(s, NumberParser.FloatStyle, null, out result);
    public static bool TryParse(string s, NumberStyles style, IFormatProvider provider, out float result) =>
        TryParse(s.AsSpan(), style, provider, out result);
    public static bool TryParse(Chars s, NumberStyles style, IFormatProvider provider, out float result) =>
        NumberParser.TryFloat(s, style, out result);

    public static bool IsNaN(float value) => value != value;
    public static bool IsFinite(float value) => Abs(value) < PositiveInfinity;
    public static bool IsInfinity(float value) => Abs(value) == PositiveInfinity;
    public static bool IsPositiveInfinity(float value) => value == PositiveInfinity;
    public static bool IsNegativeInfinity(float value) => value == NegativeInfinity;
    public static bool IsNegative(float value) => BitConverter.SingleToInt32Bits(value) < 0;
    public static bool IsPositive(float value) => !IsNegative(value);
    public static bool IsNormal(float value) => IsFinite(value) && Abs(value) >= LeastNormal;
    public static bool IsSubnormal(float value) => value != 0 && Abs(value) < LeastNormal;
    public static bool IsInteger(float value) => IsFinite(value) && value == Truncate(value);

    public static float Abs(float x) => MathF.Abs(x);
    public static float Sqrt(float x) => MathF.Sqrt(x);
    public static float Floor(float x) => MathF.Floor(x);
    public static float Ceiling(float x) => MathF.Ceiling(x);
    public static float Truncate(float x) => MathF.Truncate(x);
    public static float Round(float x) => MathF.Round(x);
    public static float Sin(float x) => MathF.Sin(x);
    public static float Cos(float x) => MathF.Cos(x);
    public static float Exp(float x) => MathF.Exp(x);
    public static float Log(float x) => MathF.Log(x);
    public static float Min(float x, float y) => MathF.Min(x, y);
    public static float Max(float x, float y) => MathF.Max(x, y);
    public static float Pow(float x, float y) => MathF.Pow(x, y);
    public static float CopySign(float x, float y) => MathF.CopySign(x, y);
    public static float Clamp(float value, float min, float max) => Math.Clamp(value, min, max);
}

namespace System;

public readonly struct Double : IComparable, IComparable<double>, IEquatable<double>, ISpanFormattable
{
    public const double MaxValue = 1.7976931348623157E+308, MinValue = -MaxValue, Epsilon = 4.9406564584124654E-324;
    public const double NaN = 0.0 / 0.0, PositiveInfinity = 1.0 / 0.0, NegativeInfinity = -1.0 / 0.0;
    const double LeastNormal = 2.2250738585072014E-308;
    readonly double _value;

    // NaN sorts first and equals itself, so that collections can hold it.
    public int CompareTo(double value) => _value > value ? 1 : Equals(value) ? 0 : IsNaN(value) ? 1 : -1;
    public int CompareTo(object value) => Check.Compare(_value, value);
    public bool Equals(double obj) => _value == obj || IsNaN(_value) && IsNaN(obj);
    public override bool Equals(object obj) => obj is double other && Equals(other);
    public override int GetHashCode() =>
        _value == 0 ? 0 : BitConverter.DoubleToInt64Bits(IsNaN(_value) ? PositiveInfinity : _value).GetHashCode();

    public override string ToString() => ToString(null, null);
    public string ToString(IFormatProvider provider) => ToString();
    public string ToString(string format) => ToString(format, null);
    public string ToString(string format, IFormatProvider provider) => FloatText.Format(_value, false, format);
    public bool TryFormat(Span<char> destination, out int charsWritten, Chars format = default,
        IFormatProvider provider = null) => ToString(format.ToString()).TryWrite(destination, out charsWritten);

    public static double Parse(string s) => Parse(Check.NotNull(s).AsSpan());
    public static double Parse(string s, IFormatProvider provider) => Parse(s);
    public static double Parse(string s, NumberStyles style) => Parse(Check.NotNull(s).AsSpan(), style);
    public static double Parse(string s, NumberStyles style, IFormatProvider provider) => Parse(s, style);
    public static double Parse(
        Chars s, NumberStyles style = NumberParser.FloatStyle, IFormatProvider provider = null) =>
        TryParse(s, style, provider, out double result) ? result : throw NumberParser.BadFormat(s);
    public static bool TryParse(string s, out double result) => TryParse(s.AsSpan(), out result);
    public static bool TryParse(string s, IFormatProvider provider, out double result) => TryParse(s, out result);
    public static bool TryParse(Chars s, out double result) => TryParse(s, NumberParser.FloatStyle, null, out result);
    public static bool TryParse(string s, NumberStyles style, IFormatProvider provider, out double result) =>
        TryParse(s.AsSpan(), style, provider, out result);
    public static bool TryParse(Chars s, NumberStyles style, IFormatProvider provider, out double result) =>
        NumberParser.TryFloat(s, style, out result);

    public static bool IsNaN(double value) => value != value;
    public static bool IsFinite(double value) => Abs(value) < PositiveInfinity;
    public static bool IsInfinity(double value) => Abs(value) == PositiveInfinity;
    public static bool IsPositiveInfinity(double value) => value == PositiveInfinity;
    public static bool IsNegativeInfinity(double value) => value == NegativeInfinity;
    public static bool IsNegative(double value) => BitConverter.DoubleToInt64Bits(value) < 0;
    public static bool IsPositive(double value) => !IsNegative(value);
    public static bool IsNormal(double value) => IsFinite(value) && Abs(value) >= LeastNormal;
    public static bool IsSubnormal(double value) => value != 0 && Abs(value) < LeastNormal;
    public static bool IsInteger(double value) => IsFinite(value) && value == Truncate(value);

    public static double Abs(double x) => Math.Abs(x);
    public static double Sqrt(double x) => Math.Sqrt(x);
    public static double Floor(double x) => Math.Floor(x);
    public static double Ceiling(double x) => Math.Ceiling(x);
    public static double Truncate(double x) => Math.Truncate(x);
    public static double Round(double x) => Math.Round(x);
    public static double Sin(double x) => Math.Sin(x);
    public static double Cos(double x) => Math.Cos(x);
    public static double Exp(double x) => Math.Exp(x);
    public static double Log(double x) => Math.Log(x);
    public static double Min(double x, double y) => Math.Min(x, y);
    public static double Max(double x, double y) => Math.Max(x, y);
    public static double Pow(double x, double y) => Math.Pow(x, y);
    public static double CopySign(double x, double y) => Math.CopySign(x, y);
    public static double Clamp(double value, double min, double max) => Math.Clamp(value, min, max);
}

namespace System;

public readonly struct Boolean : IComparable, IComparable<bool>, IEquatable<bool>
{
    public static readonly string TrueString = "True", FalseString = "False";
    readonly bool _value;

    public int CompareTo(bool value) => GetHashCode() - value.GetHashCode();
    public int CompareTo(object obj) => Check.Compare(_value, obj);
    public bool Equals(bool obj) => _value == obj;
    public override bool Equals(object obj) => obj is bool other && _value == other;
    public override int GetHashCode() => _value ? 1 : 0;
    public override string ToString() => _value ? "True" : "False";
    public string ToString(IFormatProvider provider) => ToString();

    public static bool Parse(string value) => TryParse(Check.NotNull(value), out bool result)
        ? result
        : throw new FormatException("String '" + value + "' was not recognized as a valid Boolean.");

    public static bool TryParse(string value, out bool result)
    {
        string word = value?.Trim().ToLower();
        result = word == "true";
        return result || word == "false";
    }
}

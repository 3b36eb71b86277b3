namespace System.Globalization;

/// <summary>There is only the invariant culture, so formatting and parsing ignore their provider.</summary>
public class CultureInfo : IFormatProvider
{
    CultureInfo() { }

    public static CultureInfo InvariantCulture { get; } = new();
    public static CultureInfo CurrentCulture { get => InvariantCulture; set => Check.NotNull(value); }
    public string Name => "";

    public object GetFormat(Type formatType) => null;
    public override string ToString() => Name;
}

[Flags]
public enum NumberStyles
{
    None = 0, AllowLeadingWhite = 1, AllowTrailingWhite = 2, AllowLeadingSign = 4, AllowTrailingSign = 8,
    AllowParentheses = 16, AllowDecimalPoint = 32, AllowThousands = 64, AllowExponent = 128, AllowCurrencySymbol = 256,
    AllowHexSpecifier = 512, AllowBinarySpecifier = 1024,
    Integer = 7, Number = 111, Float = 167, Currency = 383, Any = 511, HexNumber = 515, BinaryNumber = 1027,
}

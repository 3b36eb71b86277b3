namespace System;

public readonly struct Char : IComparable, IComparable<char>, IEquatable<char>, ISpanFormattable
{
    public const char MinValue = '\0', MaxValue = '\uFFFF';
    readonly char _value;

    public int CompareTo(char value) => _value - value;
    public int CompareTo(object value) => Check.Compare(_value, value);
    public bool Equals(char obj) => _value == obj;
    public override bool Equals(object obj) => obj is char other && _value == other;
    public override int GetHashCode() => _value | _value << 16;
    public override string ToString() => ToString(_value);
    public string ToString(IFormatProvider provider) => ToString(_value);
    string IFormattable.ToString(string format, IFormatProvider provider) => ToString(_value);
    bool ISpanFormattable.TryFormat(Span<char> destination, out int written, Chars format, IFormatProvider provider) =>
        ToString(_value).TryWrite(destination, out written);
    public static string ToString(char c) => string.From(new Chars(in c));
    public static char Parse(string s) =>
        Check.NotNull(s).Length == 1 ? s[0] : throw new FormatException("String must be exactly one character long.");

    public static bool IsBetween(char c, char minInclusive, char maxInclusive) =>
        (uint)(c - minInclusive) <= (uint)(maxInclusive - minInclusive);
    public static bool IsAscii(char c) => c < 128;
    public static bool IsAsciiDigit(char c) => (uint)(c - '0') <= 9;
    public static bool IsAsciiLetter(char c) => IsAsciiLetterLower((char)(c | 0x20));
    public static bool IsAsciiLetterLower(char c) => IsBetween(c, 'a', 'z');
    public static bool IsAsciiLetterUpper(char c) => IsBetween(c, 'A', 'Z');
    public static bool IsAsciiLetterOrDigit(char c) => IsAsciiLetter(c) || IsAsciiDigit(c);
    public static bool IsAsciiHexDigit(char c) => IsAsciiDigit(c) || IsBetween((char)(c | 0x20), 'a', 'f');

    // Beyond Latin-1, every numeral counts as a digit, and nothing as punctuation or a symbol.
    public static bool IsDigit(char c) => c < 256 ? IsAsciiDigit(c) : IsNumber(c);
    public static bool IsNumber(char c) => IsAscii(c) ? IsAsciiDigit(c) : Has(c, CharacterTraits.Number);
    public static bool IsLetter(char c) => IsAscii(c) ? IsAsciiLetter(c) : Has(c, CharacterTraits.Letter);
    public static bool IsLetterOrDigit(char c) => IsLetter(c) || IsDigit(c);
    public static bool IsUpper(char c) => IsAscii(c) ? IsAsciiLetterUpper(c) : Has(c, CharacterTraits.Upper);
    public static bool IsLower(char c) =>
        IsAscii(c) ? IsAsciiLetterLower(c) : c is not ('ª' or 'º') && Has(c, CharacterTraits.Lower);
    public static bool IsWhiteSpace(char c) =>
        IsAscii(c) ? c == ' ' || IsBetween(c, '\t', '\r') : Has(c, CharacterTraits.WhiteSpace);
    public static bool IsControl(char c) => c < ' ' || IsBetween(c, '\x7F', '\x9F');
    public static bool IsPunctuation(char c) => "!\"#%&'()*,-./:;?@[\\]_{}¡§«¶·»¿".Contains(c);
    public static bool IsSymbol(char c) => "$+<=>^`|~¢£¤¥¦¨©¬®¯°±´¸×÷".Contains(c);
    public static bool IsDigit(string s, int index) => IsDigit(At(s, index));
    public static bool IsLetter(string s, int index) => IsLetter(At(s, index));
    public static bool IsUpper(string s, int index) => IsUpper(At(s, index));
    public static bool IsWhiteSpace(string s, int index) => IsWhiteSpace(At(s, index));
    public static double GetNumericValue(char c) => IsAsciiDigit(c) ? c - '0' :
        c switch { '¹' => 1, '²' => 2, '³' => 3, '¼' => 0.25, '½' => 0.5, '¾' => 0.75, _ => -1 };

    // In the invariant culture the dotless i and the long s keep out of ASCII.
    public static char ToUpper(char c) =>
        (char)(IsAsciiLetterLower(c) ? c - 0x20 : IsAscii(c) || c is '\u0131' or '\u017F' ? c : Native.ToUpper(c));
    public static char ToLower(char c) => (char)(IsAsciiLetterUpper(c) ? c + 0x20 : IsAscii(c) ? c : Native.ToLower(c));
    public static char ToUpperInvariant(char c) => ToUpper(c);
    public static char ToLowerInvariant(char c) => ToLower(c);

    public static bool IsSurrogate(char c) => IsBetween(c, '\uD800', '\uDFFF');
    public static bool IsHighSurrogate(char c) => IsBetween(c, '\uD800', '\uDBFF');
    public static bool IsLowSurrogate(char c) => IsBetween(c, '\uDC00', '\uDFFF');
    public static bool IsSurrogatePair(char highSurrogate, char lowSurrogate) =>
        IsHighSurrogate(highSurrogate) && IsLowSurrogate(lowSurrogate);

    public static int ConvertToUtf32(char highSurrogate, char lowSurrogate) =>
        IsSurrogatePair(highSurrogate, lowSurrogate)
        ? 0x10000 + ((highSurrogate & 0x3FF) << 10 | lowSurrogate & 0x3FF)
        : throw new ArgumentOutOfRangeException(nameof(highSurrogate));

    public static string ConvertFromUtf32(int utf32) => utf32 switch
    {
        < 0 or > 0x10FFFF or (>= 0xD800 and <= 0xDFFF) => throw new ArgumentOutOfRangeException(nameof(utf32)),
        < 0x10000 => ToString((char)utf32),
        _ => string.From([(char)(0xD800 + (utf32 - 0x10000 >> 10)), (char)(0xDC00 + (utf32 & 0x3FF))]),
    };

    static bool Has(char c, CharacterTraits trait) => (Native.TraitsOf(c) & trait) != 0;

    static char At(string s, int index)
    {
        Check.Index(index, Check.NotNull(s).Length);
        return s[index];
    }
}

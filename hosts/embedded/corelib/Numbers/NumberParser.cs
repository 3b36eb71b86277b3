using static System.Globalization.NumberStyles;

namespace System;

static unsafe class NumberParser
{
    public const NumberStyles FloatStyle = Float | AllowThousands;

    enum Outcome { Parsed, Malformed, Overflow }

    public static long Integer(Chars text, NumberStyles style, IntegerKind kind) =>
        Demand(Scan(text, style, RadixOf(style), kind, out long value), text, kind, value);

    public static long InBase(string text, int radix, IntegerKind kind)
    {
        if (text == null) return 0;
        Chars digits = radix == 16 && text.StartsWith("0x", StringComparison.OrdinalIgnoreCase) ? text.AsSpan(2) : text;
        return Demand(
            Scan(digits, radix == 10 ? AllowLeadingSign : None, (uint)radix, kind, out long value), text, kind, value);
    }

    public static bool TryInteger<T>(Chars text, NumberStyles style, IntegerKind kind, out T result)
    {
        Outcome outcome = Scan(text, style, RadixOf(style), kind, out long value);
        result = Unsafe.As<long, T>(ref value);
        return outcome == Outcome.Parsed;
    }

    public static bool TryFloat<T>(Chars text, NumberStyles style, out T result)
    {
        T value = default;
        bool isSingle = typeof(T) == typeof(float), isParsed;
        if (Plain(text, style) is { } plain)
            isParsed = isSingle
                ? Native.ParseSingle(in plain.GetPinnableReference(), plain.Length, (float*)&value)
                : Native.ParseDouble(in plain.GetPinnableReference(), plain.Length, (double*)&value);
        else
        {
            double named = NamedFloat(string.From(text.Trim()).ToLower());
            if (isSingle) *(float*)&value = (float)named;
            else *(double*)&value = named;
            isParsed = named != 0;
        }
        result = value;
        return isParsed;
    }

    static double NamedFloat(string name) => name switch
    {
        "nan" or "+nan" or "-nan" => double.NaN,
        "infinity" or "+infinity" => double.PositiveInfinity,
        "-infinity" => double.NegativeInfinity,
        _ => 0,
    };

    /// <summary>The number as a sign, digits, a point and an exponent. Null if it breaks the style.</summary>
    public static string Plain(Chars text, NumberStyles style)
    {
        var plain = new StringBuilder(Unwrap(ref text, style) ? "-" : "");
        int at = 0, digits = 0;
        for (bool hasPoint = false; at < text.Length; at++)
        {
            if (text[at] == ',' && digits > 0 && !hasPoint && Allows(style, AllowThousands)) continue;
            if (char.IsAsciiDigit(text[at])) digits++;
            else if (text[at] == '.' && !hasPoint && Allows(style, AllowDecimalPoint)) hasPoint = true;
            else break;
            plain.Append(text[at]);
        }
        bool isWhole = at == text.Length || text[at] is 'e' or 'E' && Allows(style, AllowExponent)
            && Scan(text[(at + 1)..], AllowLeadingSign, 10, IntegerKind.Int32, out _) != Outcome.Malformed;
        return digits > 0 && isWhole ? plain.Append(text[at..]).ToString() : null;
    }

    public static FormatException BadFormat(Chars text) =>
        new(string.Concat("The input string '", text, "' was not in a correct format."));

    static long Demand(Outcome outcome, Chars text, IntegerKind kind, long value) =>
        outcome == Outcome.Parsed
            ? value
            : throw (outcome == Outcome.Overflow ? (Exception)kind.Overflow() : BadFormat(text));

    static uint RadixOf(NumberStyles style) =>
        Allows(style, AllowHexSpecifier) ? 16u : Allows(style, AllowBinarySpecifier) ? 2u : 10u;
    static bool Allows(NumberStyles style, NumberStyles part) => (style & part) != 0;

    /// <summary>Any radix but ten gives the bits of the value. A failure gives zero.</summary>
    static Outcome Scan(Chars text, NumberStyles style, uint radix, IntegerKind kind, out long value)
    {
        bool isNegative = Unwrap(ref text, style), overflows = false;
        if (Allows(style, AllowDecimalPoint) && text.Contains('.') && text.TrimEnd('0').EndsWith('.'))
            text = text.TrimEnd('0')[..^1];
        ulong magnitude = 0;
        value = 0;
        for (int i = 0; i < text.Length; i++)
        {
            char letter = text[i];
            uint digit = char.IsAsciiDigit(letter) ? letter - (uint)'0' :
                char.IsAsciiLetter(letter) ? (letter | 0x20u) - 'a' + 10 : radix;
            if (digit >= radix)
            {
                if (letter == ',' && i > 0 && Allows(style, AllowThousands)) continue;
                return Outcome.Malformed;
            }
            if (magnitude >> 60 != 0) overflows |= magnitude > (ulong.MaxValue - digit) / radix;
            magnitude = magnitude * radix + digit;
        }
        if (text.IsEmpty) return Outcome.Malformed;
        ulong limit = kind.IsSigned && radix == 10 ? kind.Mask / 2 + (isNegative ? 1u : 0) : isNegative ? 0 : kind.Mask;
        if (overflows || magnitude > limit) return Outcome.Overflow;
        value = isNegative ? -(long)magnitude : (long)magnitude;
        return Outcome.Parsed;
    }

    /// <summary>Removes the spaces and the sign, and tells whether that was negative.</summary>
    static bool Unwrap(scoped ref Chars text, NumberStyles style)
    {
        while (!text.IsEmpty && IsSpace(text[0]) && Allows(style, AllowLeadingWhite)) text = text[1..];
        while (!text.IsEmpty && IsSpace(text[^1]) && Allows(style, AllowTrailingWhite)) text = text[..^1];
        if (text.Length < 2) return false;
        char first = text[0], last = text[^1];
        bool leads = first is '+' or '-' && Allows(style, AllowLeadingSign);
        bool trails = !leads && last is '+' or '-' && Allows(style, AllowTrailingSign);
        bool encloses = first == '(' && last == ')' && Allows(style, AllowParentheses);
        if (leads || encloses) text = text[1..];
        if (trails || encloses) text = text[..^1];
        return encloses || leads && first == '-' || trails && last == '-';
    }

    static bool IsSpace(char letter) => letter <= ' ' && char.IsWhiteSpace(letter);
}

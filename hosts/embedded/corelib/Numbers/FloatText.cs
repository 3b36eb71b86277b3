namespace System;

static unsafe class FloatText
{
    /// <summary>No double has more significant digits.</summary>
    const int ExactDigits = 767;

    public static string Format(double value, bool isSingle, string format)
    {
        if (!double.IsFinite(value)) return value > 0 ? "Infinity" : value < 0 ? "-Infinity" : "NaN";
        int precision = -1;
        char letter = string.IsNullOrEmpty(format) ? 'G' : Digits.StandardLetter(format, out precision);
        switch ((char)(letter & ~0x20))
        {
            case 'R':
            case 'G' when precision <= 0:
                Digits shortest = Shortest(value, isSingle);
                return shortest.General(Math.Max(shortest.Count, isSingle ? 9 : 17), letter < 'a' ? 'E' : 'e');
            case 'G': return Round(value, Rounding.Significant, precision).Format(format);
            case 'E': return Round(value, Rounding.Significant, precision < 0 ? 7 : precision + 1).Format(format);
            case 'P': return Round(value, Rounding.Fixed, precision < 0 ? 4 : precision + 2).Format(format);
            case '\0': return Round(value, Rounding.Significant, isSingle ? 7 : 15).Format(format);
            default: return Round(value, Rounding.Fixed, precision < 0 ? 2 : precision).Format(format);
        }
    }

    /// <summary>Of two that are equally near, .NET takes the even one, and the runtime need not.</summary>
    static Digits Shortest(double value, bool isSingle)
    {
        Digits digits = Round(value, isSingle ? Rounding.ShortestSingle : Rounding.ShortestDouble, 0);
        // A tie needs nearly all the digits of the type, and an exact value that has only one more.
        bool mayTie = digits.Count >= (isSingle ? 7 : 16) && double.IsInteger(value * (1 << 26));
        if (!mayTie) return digits;
        Digits even = Round(value, Rounding.Significant, digits.Count);
        string text = even.Fixed(Math.Max(even.Count - even.Point, 0));
        return (isSingle ? float.Parse(text) : double.Parse(text)) == value ? even : digits;
    }

    public static Digits Round(double value, Rounding rounding, int precision)
    {
        const int MostDecimals = 1074;
        byte* ascii = stackalloc byte[ExactDigits];
        int exponent = 0;
        int count = value == 0 ? 0 :
            Native.Digits(Math.Abs(value), rounding, Math.Min(precision, MostDecimals), ascii, ExactDigits, &exponent);
        string text = string.Allocate(count);
        for (int i = 0; i < count; i++) text.Characters[i] = (char)ascii[i];
        return new Digits(text, count - 1 - exponent, double.IsNegative(value)) { HasNegativeZero = true };
    }
}

namespace System;

/// <summary>A number in decimal, and the standard formats, which all kinds of number share.</summary>
sealed class Digits
{
    /// <summary>No zeros at either end, so zero has none.</summary>
    string _text;
    readonly bool _isNegative;
    /// <summary>How many digits stand before the point.</summary>
    public int Point;
    public bool HasNegativeZero;

    public Digits(string text, int decimals, bool isNegative)
    {
        int first = 0;
        while (first < text.Length && text[first] == '0') first++;
        _isNegative = isNegative;
        Point = text.Length - first - decimals;
        Keep(text.Substring(first), text.Length - first);
    }

    public int Count => _text.Length;
    public bool IsNegative => _isNegative && (HasNegativeZero || Count > 0);
    string Sign => IsNegative ? "-" : "";
    public char this[int index] => (uint)index < (uint)Count ? _text[index] : '0';

    /// <summary>Zero for a custom format. The precision is -1 if there is none.</summary>
    public static char StandardLetter(string format, out int precision)
    {
        precision = format.Length == 1 ? -1 : 0;
        for (int i = 1; i < format.Length; i++)
        {
            if (!char.IsAsciiDigit(format[i])) return '\0';
            if (precision >= 100_000_000) throw BadSpecifier();
            precision = precision * 10 + format[i] - '0';
        }
        return char.IsAsciiLetter(format[0]) ? format[0] : '\0';
    }

    public string Format(string format)
    {
        char letter = StandardLetter(format, out int precision);
        int decimals = precision < 0 ? 2 : precision;
        switch ((char)(letter & ~0x20))
        {
            case '\0': return CustomFormat.Apply(this, format);
            case 'F': return Fixed(decimals);
            case 'N': return Fixed(decimals, grouped: true);
            case 'E': return Scientific(precision < 0 ? 6 : precision, letter, 3);
            case 'G' or 'R': return General(precision > 0 ? precision : int.MaxValue, letter < 'a' ? 'E' : 'e');
            case 'P':
                Shift(2);
                return Fixed(decimals, grouped: true) + " %";
            case 'C':
                string amount = Fixed(decimals, grouped: true);
                return IsNegative ? "(¤" + amount[1..] + ")" : "¤" + amount;
            default: throw BadSpecifier();
        }
    }

    public string General(int precision, char letter)
    {
        Round(precision);
        return Point > precision || Point < -3 ? Scientific(Count - 1, letter, 2) : Fixed(Math.Max(Count - Point, 0));
    }

    public string Fixed(int decimals, bool grouped = false)
    {
        Round(Point + decimals);
        var text = new StringBuilder(Point > 0 ? Sign : Sign + "0");
        for (int i = 0; i < Point; i++)
        {
            if (grouped && i > 0 && (Point - i) % 3 == 0) text.Append(',');
            text.Append(this[i]);
        }
        if (decimals > 0) text.Append('.');
        for (int i = 0; i < decimals; i++) text.Append(this[Point + i]);
        return text.ToString();
    }

    /// <summary>Multiplies by a power of ten.</summary>
    public void Shift(int places) => Point += Count == 0 ? 0 : places;

    /// <summary>A half goes away from zero.</summary>
    public void Round(int count)
    {
        if (count >= Count) return;
        if (this[count] < '5')
        {
            Keep(_text, Math.Max(count, 0));
            return;
        }
        while (count > 0 && _text[count - 1] == '9') count--;
        if (count == 0) Point++;
        _text = count == 0 ? "1" : _text[..(count - 1)] + (char)(_text[count - 1] + 1);
    }

    string Scientific(int decimals, char letter, int exponentDigits)
    {
        Round(decimals + 1);
        int exponent = Count == 0 ? 0 : Point - 1;
        Shift(-exponent);
        return Fixed(decimals) + letter + (exponent < 0 ? "-" : "+")
            + Math.Abs(exponent).ToString().PadLeft(exponentDigits, '0');
    }

    void Keep(string text, int count)
    {
        while (count > 0 && text[count - 1] == '0') count--;
        _text = text.Substring(0, count);
        if (count == 0) Point = 0;
    }

    static FormatException BadSpecifier() => new("Format specifier was invalid.");
}

namespace System;

static class IntegerText
{
    public static string Decimal(long value) => value < 0 ? Decimal((ulong)-value, 1) : Decimal((ulong)value, 0);
    public static string Decimal(ulong value) => Decimal(value, 0);

    public static string Format(long value, IntegerKind kind, string format)
    {
        if (string.IsNullOrEmpty(format)) return kind.IsSigned ? Decimal(value) : Decimal((ulong)value);
        bool isNegative = kind.IsSigned && value < 0;
        ulong magnitude = (ulong)(isNegative ? -value : value);
        char letter = Digits.StandardLetter(format, out int precision);
        int width = Math.Max(precision, 0);
        return letter switch
        {
            'D' or 'd' => (isNegative ? "-" : "") + Decimal(magnitude).PadLeft(width, '0'),
            'X' => InBase((ulong)value & kind.Mask, 16).ToUpper().PadLeft(width, '0'),
            'x' => InBase((ulong)value & kind.Mask, 16).PadLeft(width, '0'),
            'B' or 'b' => InBase((ulong)value & kind.Mask, 2).PadLeft(width, '0'),
            _ => new Digits(Decimal(magnitude), 0, isNegative).Format(format),
        };
    }

    public static string InBase(ulong value, uint radix)
    {
        Span<char> digits = stackalloc char[64];
        int at = digits.Length;
        do digits[--at] = "0123456789abcdef"[(int)(value % radix)]; while ((value /= radix) != 0);
        return string.From(digits[at..]);
    }

    static string Decimal(ulong magnitude, int signs)
    {
        int length = signs + 1;
        for (ulong rest = magnitude; rest >= 10; rest /= 10) length++;
        string text = string.Allocate(length);
        ref char first = ref Unsafe.AsRef(in text.GetPinnableReference());
        first = '-';
        for (; length > signs; magnitude /= 10) Unsafe.Add(ref first, --length) = (char)('0' + magnitude % 10);
        return text;
    }
}

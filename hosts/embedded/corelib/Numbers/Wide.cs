namespace System;

/// <summary>An unsigned integer that holds any product or aligned sum of two decimals.</summary>
[InlineArray(Words)]
struct Wide
{
    const int Words = 7;
    uint _word;

    public Wide(ulong low, uint high) => (this[0], this[1], this[2]) = ((uint)low, (uint)(low >> 32), high);
    public static implicit operator Wide(uint value) => new(value, 0);

    public readonly bool IsZero => Used == 0;
    public readonly bool Fits96Bits => Used <= 3;

    readonly int Used
    {
        get
        {
            int count = Words;
            while (count > 0 && this[count - 1] == 0) count--;
            return count;
        }
    }

    public static Wide operator +(Wide x, Wide y) => AddMultiple(x, y, 1, 0);

    public static Wide operator -(Wide x, Wide y)
    {
        foreach (ref uint word in y) word = ~word;
        return x + y + 1;
    }

    public static Wide operator *(Wide x, Wide y)
    {
        Wide product = default;
        for (int i = y.Used - 1; i >= 0; i--) product = AddMultiple(product, x, y[i], i);
        return product;
    }

    public static int Compare(Wide x, Wide y)
    {
        int top = Words - 1;
        while (top > 0 && x[top] == y[top]) top--;
        return x[top].CompareTo(y[top]);
    }

    public static Wide Divide(Wide dividend, Wide divisor, out Wide rest)
    {
        if (divisor.IsZero) throw new DivideByZeroException();
        Wide quotient = rest = default;
        for (int bit = 32 * dividend.Used - 1; bit >= 0; bit--)
        {
            rest = AddMultiple(dividend[bit / 32] >> bit & 1, rest, 2, 0);
            if (Compare(rest, divisor) < 0) continue;
            rest -= divisor;
            quotient[bit / 32] |= 1u << bit;
        }
        return quotient;
    }

    /// <summary>Divides by ten, and gives the remainder.</summary>
    public uint RemoveDigit()
    {
        ulong rest = 0;
        for (int i = Used - 1; i >= 0; i--, rest %= 10) this[i] = (uint)((rest = rest << 32 | this[i]) / 10);
        return (uint)rest;
    }

    public override readonly string ToString()
    {
        string text = "";
        for (Wide rest = this; !rest.IsZero;) text = rest.RemoveDigit() + text;
        return text;
    }

    static Wide AddMultiple(Wide sum, Wide term, uint factor, int shift)
    {
        ulong carry = 0;
        for (int i = shift; i < Words; i++, carry >>= 32)
            sum[i] = (uint)(carry += sum[i] + (ulong)term[i - shift] * factor);
        return sum;
    }
}

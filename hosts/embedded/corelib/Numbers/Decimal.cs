namespace System;

/// <summary>A sign, 96 bits of digits, and up to 28 decimals.</summary>
public readonly struct Decimal : IComparable, IComparable<decimal>, IEquatable<decimal>, ISpanFormattable
{
    const int MostDecimals = 28;
    public static readonly decimal Zero = new(0), One = new(1), MinusOne = new(-1);
    public static readonly decimal MaxValue = new(-1, -1, -1, false, 0), MinValue = new(-1, -1, -1, true, 0);

    readonly int _flags;
    readonly uint _high;
    readonly ulong _low;

    public Decimal(int value) : this((long)value) { }
    public Decimal(uint value) : this((ulong)value) { }
    public Decimal(ulong value) => _low = value;
    public Decimal(long value) => (_flags, _low) = value < 0 ? (int.MinValue, (ulong)-value) : (0, (ulong)value);
    public Decimal(float value) => this = FromFloat(value, 7);
    public Decimal(double value) => this = FromFloat(value, 15);

    public Decimal(int lo, int mid, int hi, bool isNegative, byte scale)
    {
        Check.Position(scale, MostDecimals);
        (_flags, _high, _low) =
            ((isNegative ? int.MinValue : 0) | scale << 16, (uint)hi, (ulong)(uint)mid << 32 | (uint)lo);
    }

    public byte Scale => (byte)(_flags >> 16);
    bool HasMinus => _flags < 0;
    bool IsZero => (_high | _low) == 0;

    public static decimal operator +(decimal d) => d;
    public static decimal operator -(decimal d) => Pack(d.Widen(d.Scale), d.Scale, !d.HasMinus);
    public static decimal operator ++(decimal d) => d + new decimal(1);
    public static decimal operator --(decimal d) => d + new decimal(-1);
    public static decimal operator -(decimal d1, decimal d2) => d1 + -d2;

    public static decimal operator *(decimal d1, decimal d2)
    {
        decimal product =
            Pack(d1.Widen(d1.Scale) * d2.Widen(d2.Scale), d1.Scale + d2.Scale, d1.HasMinus != d2.HasMinus);
        // As in .NET, a zero keeps its decimals only if both factors were short and not too small.
        bool areShort = (d1._high | d2._high) == 0 && (d1._low | d2._low) <= uint.MaxValue;
        return product.IsZero && (!areShort || d1.Scale + d2.Scale > MostDecimals + 19) ? default : product;
    }

    public static decimal operator +(decimal d1, decimal d2)
    {
        int scale = Align(d1, d2, out Wide x, out Wide y);
        return d1.HasMinus == d2.HasMinus ? Pack(x + y, scale, d1.HasMinus) :
            Wide.Compare(x, y) >= 0 ? Pack(x - y, scale, d1.HasMinus) : Pack(y - x, scale, d2.HasMinus);
    }

    public static decimal operator /(decimal d1, decimal d2)
    {
        Wide divisor = d2.Widen(d2.Scale);
        int scale = Math.Max(d1.Scale - d2.Scale, 0);
        Wide quotient = Wide.Divide(d1.Widen(scale + d2.Scale), divisor, out Wide rest);
        if (rest.IsZero) return Pack(quotient, scale, d1.HasMinus != d2.HasMinus);
        for (; !rest.IsZero && quotient.Fits96Bits && scale <= MostDecimals; scale++)
            quotient = quotient * 10 + Wide.Divide(rest * 10, divisor, out rest);
        return Pack(quotient, scale, d1.HasMinus != d2.HasMinus, isInexact: !rest.IsZero).Shortest();
    }

    public static decimal operator %(decimal d1, decimal d2)
    {
        int scale = Align(d1, d2, out Wide x, out Wide y);
        Wide.Divide(x, y, out Wide rest);
        return Wide.Compare(x, y) < 0 ? d1 : Pack(rest, scale, d1.HasMinus);
    }

    public static int Compare(decimal d1, decimal d2)
    {
        if (d1.HasMinus != d2.HasMinus) return d1.IsZero && d2.IsZero ? 0 : d1.HasMinus ? -1 : 1;
        Align(d1, d2, out Wide x, out Wide y);
        return d1.HasMinus ? Wide.Compare(y, x) : Wide.Compare(x, y);
    }

    public static bool operator ==(decimal d1, decimal d2) => Compare(d1, d2) == 0;
    public static bool operator !=(decimal d1, decimal d2) => Compare(d1, d2) != 0;
    public static bool operator <(decimal d1, decimal d2) => Compare(d1, d2) < 0;
    public static bool operator >(decimal d1, decimal d2) => Compare(d1, d2) > 0;
    public static bool operator <=(decimal d1, decimal d2) => Compare(d1, d2) <= 0;
    public static bool operator >=(decimal d1, decimal d2) => Compare(d1, d2) >= 0;
    public int CompareTo(decimal value) => Compare(this, value);
    public int CompareTo(object value) => Check.Compare(this, value);
    public bool Equals(decimal value) => this == value;
    public override bool Equals(object value) => value is decimal other && this == other;
    public override int GetHashCode() => Shortest().ToString().GetHashCode();

    public static decimal Floor(decimal d) => Round(d, 0, MidpointRounding.ToNegativeInfinity);
    public static decimal Ceiling(decimal d) => Round(d, 0, MidpointRounding.ToPositiveInfinity);
    public static decimal Truncate(decimal d) => Round(d, 0, MidpointRounding.ToZero);
    public static decimal Round(decimal d) => Round(d, 0);
    public static decimal Round(decimal d, int decimals) => Round(d, decimals, MidpointRounding.ToEven);

    public static decimal Round(decimal d, int decimals, MidpointRounding mode)
    {
        Check.Position(decimals, MostDecimals);
        return Pack(d.Widen(d.Scale), d.Scale, d.HasMinus, false, decimals, mode);
    }

    public static implicit operator decimal(sbyte value) => new(value);
    public static implicit operator decimal(byte value) => new(value);
    public static implicit operator decimal(short value) => new(value);
    public static implicit operator decimal(ushort value) => new(value);
    public static implicit operator decimal(char value) => new(value);
    public static implicit operator decimal(int value) => new(value);
    public static implicit operator decimal(uint value) => new(value);
    public static implicit operator decimal(long value) => new(value);
    public static implicit operator decimal(ulong value) => new(value);
    public static explicit operator decimal(float value) => new(value);
    public static explicit operator decimal(double value) => new(value);
    public static explicit operator sbyte(decimal value) => (sbyte)value.Whole(IntegerKind.SByte);
    public static explicit operator byte(decimal value) => (byte)value.Whole(IntegerKind.Byte);
    public static explicit operator short(decimal value) => (short)value.Whole(IntegerKind.Int16);
    public static explicit operator ushort(decimal value) => (ushort)value.Whole(IntegerKind.UInt16);
    public static explicit operator char(decimal value) => (char)value.Whole(IntegerKind.UInt16);
    public static explicit operator int(decimal value) => (int)value.Whole(IntegerKind.Int32);
    public static explicit operator uint(decimal value) => (uint)value.Whole(IntegerKind.UInt32);
    public static explicit operator long(decimal value) => value.Whole(IntegerKind.Int64);
    public static explicit operator ulong(decimal value) => (ulong)value.Whole(IntegerKind.UInt64);
    public static explicit operator float(decimal value) => (float)(double)value;

    /// <summary>It rounds at each step, as .NET does, so the result is not always the nearest.</summary>
    public static explicit operator double(decimal value)
    {
        const double TwoToThe64 = 18446744073709551616.0;
        double magnitude = (value._low + value._high * TwoToThe64) / double.Parse("1e" + value.Scale);
        return value.HasMinus ? -magnitude : magnitude;
    }

    public override string ToString() => ToString(null, null);
    public string ToString(string format) => ToString(format, null);
    public string ToString(IFormatProvider provider) => ToString();
    bool ISpanFormattable.TryFormat(Span<char> destination, out int written, Chars format, IFormatProvider provider) =>
        ToString(format.ToString()).TryWrite(destination, out written);

    public string ToString(string format, IFormatProvider provider)
    {
        var digits = new Digits(Widen(Scale).ToString(), Scale, HasMinus);
        return format is null or "" or "G" or "g" or "R" or "r" ? digits.Fixed(Scale) : digits.Format(format);
    }

    public static decimal Parse(string s, IFormatProvider provider) => Parse(s);
    public static decimal Parse(string s) =>
        FromPlain(NumberParser.Plain(Check.NotNull(s), NumberStyles.Number) ?? throw NumberParser.BadFormat(s),
            out decimal value)
            ? value
            : throw Overflow();

    public static bool TryParse(string s, out decimal result)
    {
        result = default;
        return NumberParser.Plain(s, NumberStyles.Number) is { } plain && FromPlain(plain, out result);
    }

    long Whole(IntegerKind kind) => NumberParser.Integer(Truncate(this).ToString(), NumberStyles.Integer, kind);

    static decimal FromFloat(double value, int significant)
    {
        Digits digits =
            FloatText.Round(double.IsFinite(value) ? value : throw Overflow(), Rounding.Significant, significant);
        return Parse(digits.Fixed(Math.Max(digits.Count - digits.Point, 0)));
    }

    static bool FromPlain(string plain, out decimal result)
    {
        Wide digits = 0;
        int scale = -1;
        bool isInexact = false;
        result = default;
        foreach (char letter in plain.AsSpan().TrimStart('-'))
        {
            if (letter == '.') scale = 0;
            else if (!digits.Fits96Bits || scale > MostDecimals) isInexact |= letter != '0';
            else (digits, scale) = (digits * 10 + (uint)(letter - '0'), scale < 0 ? scale : scale + 1);
            if (!digits.Fits96Bits && scale < 0) return false;
        }
        // Rounding may still carry the number past the greatest.
        try { result = Pack(digits, Math.Max(scale, 0), plain[0] == '-', isInexact); }
        catch (OverflowException) { return false; }
        return true;
    }

    /// <summary>Without zeros at the end of the decimals.</summary>
    decimal Shortest()
    {
        Wide digits = Widen(Scale);
        return Scale > 0 && digits.RemoveDigit() == 0 ? Pack(digits, Scale - 1, HasMinus).Shortest() : this;
    }

    Wide Widen(int scale)
    {
        var digits = new Wide(_low, _high);
        for (int i = Scale; i < scale; i++) digits *= 10;
        return digits;
    }

    static int Align(decimal d1, decimal d2, out Wide x, out Wide y)
    {
        int scale = Math.Max(d1.Scale, d2.Scale);
        (x, y) = (d1.Widen(scale), d2.Widen(scale));
        return scale;
    }

    /// <summary>Rounds away as few decimals as will make the number fit.</summary>
    static decimal Pack(Wide digits, int scale, bool isNegative, bool isInexact = false, int decimals = MostDecimals,
        MidpointRounding mode = MidpointRounding.ToEven)
    {
        uint dropped = 0;
        for (; scale > decimals || !digits.Fits96Bits; scale--)
        {
            if (scale == 0) throw Overflow();
            isInexact |= dropped != 0;
            dropped = digits.RemoveDigit();
        }
        bool goesUp = mode switch
        {
            MidpointRounding.ToEven => dropped > 5 || dropped == 5 && (isInexact || (digits[0] & 1) != 0),
            MidpointRounding.AwayFromZero => dropped >= 5,
            MidpointRounding.ToZero => false,
            _ => (dropped != 0 || isInexact) && isNegative == (mode == MidpointRounding.ToNegativeInfinity),
        };
        return goesUp
            ? Pack(digits + 1, scale, isNegative)
            : new decimal((int)digits[0], (int)digits[1], (int)digits[2], isNegative, (byte)scale);
    }

    static OverflowException Overflow() => new("Value was either too large or too small for a Decimal.");
}

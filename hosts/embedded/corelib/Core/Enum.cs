namespace System;

public abstract unsafe class Enum : ValueType, IComparable, ISpanFormattable
{
    /// <summary>The value, extended as its underlying type's sign asks.</summary>
    internal long Bits => IntegerKinds.Read(ClassInfo.Of(this)->Kind, ref RawObject.DataOf(this));
    IntegerKind Kind => IntegerKinds.Of(ClassInfo.Of(this)->Kind);

    public override bool Equals(object obj) => obj != null && obj.GetType() == GetType() && ((Enum)obj).Bits == Bits;
    public override int GetHashCode() => Kind.Width == 64 ? Bits.GetHashCode() : (int)Bits;
    [Intrinsic] public bool HasFlag(Enum flag) => (Bits & Alike(Check.NotNull(flag))) == flag.Bits;

    public int CompareTo(object target) =>
        target == null ? 1 : Kind.IsSigned ? Bits.CompareTo(Alike(target)) :
            ((ulong)Bits).CompareTo((ulong)Alike(target));

    public override string ToString() => ToString("G");
    public string ToString(string format, IFormatProvider provider) => ToString(format);
    bool ISpanFormattable.TryFormat(Span<char> destination, out int written, Chars format, IFormatProvider provider) =>
        ToString(format.ToString()).TryWrite(destination, out written);

    public string ToString(string format) => format switch
    {
        null or "" or "G" or "g" => EnumMembers.Of(GetType()).Describe(Bits, asFlags: false) ?? ToString("D"),
        "F" or "f" => EnumMembers.Of(GetType()).Describe(Bits, asFlags: true) ?? ToString("D"),
        "D" or "d" => IntegerText.Format(Bits, Kind, null),
        "X" or "x" => IntegerText.Format(Bits, Kind, "X" + Kind.Width / 4),
        _ => throw new FormatException(
            "Format string can be only \"G\", \"g\", \"X\", \"x\", \"F\", \"f\", \"D\" or \"d\"."),
    };

    public static Type GetUnderlyingType(Type enumType) => Type.Of(Checked(enumType).Info->Related);
    public static string[] GetNames(Type enumType) => (string[])EnumMembers.Of(Checked(enumType)).Names.Clone();
    public static string[] GetNames<TEnum>() where TEnum : struct, Enum => GetNames(typeof(TEnum));
    public static TEnum[] GetValues<TEnum>() where TEnum : struct, Enum => (TEnum[])GetValues(typeof(TEnum));
    public static string GetName(Type enumType, object value) =>
        EnumMembers.Of(Checked(enumType)).NameOf(BitsOf(value));
    public static string GetName<TEnum>(TEnum value) where TEnum : struct, Enum => GetName(typeof(TEnum), value);
    public static bool IsDefined<TEnum>(TEnum value) where TEnum : struct, Enum => GetName(value) != null;
    public static bool IsDefined(Type enumType, object value) =>
        value is string name ? Array.IndexOf(GetNames(enumType), name) >= 0 : GetName(enumType, value) != null;

    public static Array GetValues(Type enumType)
    {
        long[] values = EnumMembers.Of(Checked(enumType)).Values;
        Array array = Array.CreateInstance(enumType, values.Length);
        for (int i = 0; i < values.Length; i++) array.SetValue(ToObject(enumType, values[i]), i);
        return array;
    }

    public static object ToObject(Type enumType, object value) => ToObject(enumType, BitsOf(value));
    public static object ToObject(Type enumType, byte value) => ToObject(enumType, (long)value);
    public static object ToObject(Type enumType, int value) => ToObject(enumType, (long)value);
    public static object ToObject(Type enumType, long value) => Casts.Box(Checked(enumType).Info, ref *(byte*)&value);

    public static TEnum Parse<TEnum>(string value) where TEnum : struct => Parse<TEnum>(value, false);
    public static TEnum Parse<TEnum>(string value, bool ignoreCase) where TEnum : struct =>
        (TEnum)Parse(typeof(TEnum), value, ignoreCase);
    public static object Parse(Type enumType, string value) => Parse(enumType, value, false);
    public static object Parse(Type enumType, string value, bool ignoreCase) =>
        TryParse(enumType, Check.NotNull(value), ignoreCase, out object result)
            ? result
            : throw new ArgumentException("Requested value '" + value + "' was not found.");

    public static bool TryParse<TEnum>(string value, out TEnum result) where TEnum : struct =>
        TryParse(value, false, out result);

    public static bool TryParse<TEnum>(string value, bool ignoreCase, out TEnum result) where TEnum : struct
    {
        result = TryParse(typeof(TEnum), value, ignoreCase, out object box) ? (TEnum)box : default;
        return box != null;
    }

    public static bool TryParse(Type enumType, string value, bool ignoreCase, out object result)
    {
        IntegerKind kind = IntegerKinds.Of(Checked(enumType).Info->Kind);
        bool isKnown = NumberParser.TryInteger(value, NumberStyles.Integer, kind, out long bits)
            || value != null && EnumMembers.Of(enumType).TryCombine(value.Split(','), ignoreCase, out bits);
        result = isKnown ? ToObject(enumType, bits) : null;
        return isKnown;
    }

    long Alike(object other) => other.GetType() == GetType() ? ((Enum)other).Bits : throw new ArgumentException(
        $"The argument type, '{other.GetType()}', is not the same as the enum type '{GetType()}'.");

    static long BitsOf(object value) =>
        IntegerKinds.Read(ClassInfo.Of(Check.NotNull(value))->Kind, ref RawObject.DataOf(value));

    static Type Checked(Type enumType) =>
        Check.NotNull(enumType).IsEnum
            ? enumType
            : throw new ArgumentException("Type provided must be an Enum.", "enumType");
}

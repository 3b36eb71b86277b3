namespace System;

public static class Convert
{
    public static byte ToByte(int value) => ToByte((long)value);
    public static byte ToByte(uint value) => ToByte((long)value);
    public static byte ToByte(long value) => value == (byte)value ? (byte)value : throw IntegerKind.Byte.Overflow();
    public static byte ToByte(ulong value) =>
        value <= (ulong)byte.MaxValue ? (byte)value : throw IntegerKind.Byte.Overflow();
    public static byte ToByte(char value) => ToByte((long)value);
    public static byte ToByte(bool value) => ToByte(value ? 1 : 0);
    public static byte ToByte(float value) => ToByte((double)value);
    public static byte ToByte(double value) => (byte)Rounded(value, byte.MinValue, byte.MaxValue, IntegerKind.Byte);
    public static byte ToByte(decimal value) => (byte)Math.Round(value);
    public static byte ToByte(string value) => value == null ? default : byte.Parse(value);
    public static byte ToByte(string value, int fromBase) =>
        (byte)NumberParser.InBase(value, Base(fromBase), IntegerKind.Byte);
    public static byte ToByte(object value) => value is string text ? ToByte(text) :
        value is double or float ? ToByte(ToDouble(value)) : ToByte(ToDecimal(value));

    public static short ToInt16(int value) => ToInt16((long)value);
    public static short ToInt16(uint value) => ToInt16((long)value);
    public static short ToInt16(long value) =>
        value == (short)value ? (short)value : throw IntegerKind.Int16.Overflow();
    public static short ToInt16(ulong value) =>
        value <= (ulong)short.MaxValue ? (short)value : throw IntegerKind.Int16.Overflow();
    public static short ToInt16(char value) => ToInt16((long)value);
    public static short ToInt16(bool value) => ToInt16(value ? 1 : 0);
    public static short ToInt16(float value) => ToInt16((double)value);
    public static short ToInt16(double value) =>
        (short)Rounded(value, short.MinValue, short.MaxValue, IntegerKind.Int16);
    public static short ToInt16(decimal value) => (short)Math.Round(value);
    public static short ToInt16(string value) => value == null ? default : short.Parse(value);
    public static short ToInt16(string value, int fromBase) =>
        (short)NumberParser.InBase(value, Base(fromBase), IntegerKind.Int16);
    public static short ToInt16(object value) => value is string text ? ToInt16(text) :
        value is double or float ? ToInt16(ToDouble(value)) : ToInt16(ToDecimal(value));

    public static int ToInt32(int value) => ToInt32((long)value);
    public static int ToInt32(uint value) => ToInt32((long)value);
    public static int ToInt32(long value) => value == (int)value ? (int)value : throw IntegerKind.Int32.Overflow();
    public static int ToInt32(ulong value) =>
        value <= (ulong)int.MaxValue ? (int)value : throw IntegerKind.Int32.Overflow();
    public static int ToInt32(char value) => ToInt32((long)value);
    public static int ToInt32(bool value) => ToInt32(value ? 1 : 0);
    public static int ToInt32(float value) => ToInt32((double)value);
    public static int ToInt32(double value) => (int)Rounded(value, int.MinValue, int.MaxValue, IntegerKind.Int32);
    public static int ToInt32(decimal value) => (int)Math.Round(value);
    public static int ToInt32(string value) => value == null ? default : int.Parse(value);
    public static int ToInt32(string value, int fromBase) =>
        (int)NumberParser.InBase(value, Base(fromBase), IntegerKind.Int32);
    public static int ToInt32(object value) => value is string text ? ToInt32(text) :
        value is double or float ? ToInt32(ToDouble(value)) : ToInt32(ToDecimal(value));

    public static uint ToUInt32(int value) => ToUInt32((long)value);
    public static uint ToUInt32(uint value) => ToUInt32((long)value);
    public static uint ToUInt32(long value) => value == (uint)value ? (uint)value : throw IntegerKind.UInt32.Overflow();
    public static uint ToUInt32(ulong value) =>
        value <= (ulong)uint.MaxValue ? (uint)value : throw IntegerKind.UInt32.Overflow();
    public static uint ToUInt32(char value) => ToUInt32((long)value);
    public static uint ToUInt32(bool value) => ToUInt32(value ? 1 : 0);
    public static uint ToUInt32(float value) => ToUInt32((double)value);
    public static uint ToUInt32(double value) => (uint)Rounded(value, uint.MinValue, uint.MaxValue, IntegerKind.UInt32);
    public static uint ToUInt32(decimal value) => (uint)Math.Round(value);
    public static uint ToUInt32(string value) => value == null ? default : uint.Parse(value);
    public static uint ToUInt32(string value, int fromBase) =>
        (uint)NumberParser.InBase(value, Base(fromBase), IntegerKind.UInt32);
    public static uint ToUInt32(object value) => value is string text ? ToUInt32(text) :
        value is double or float ? ToUInt32(ToDouble(value)) : ToUInt32(ToDecimal(value));

    public static long ToInt64(int value) => ToInt64((long)value);
    public static long ToInt64(uint value) => ToInt64((long)value);
    public static long ToInt64(long value) => value;
    public static long ToInt64(ulong value) =>
        value <= (ulong)long.MaxValue ? (long)value : throw IntegerKind.Int64.Overflow();
    public static long ToInt64(char value) => ToInt64((long)value);
    public static long ToInt64(bool value) => ToInt64(value ? 1 : 0);
    public static long ToInt64(float value) => ToInt64((double)value);
    public static long ToInt64(double value) => (long)Rounded(value, long.MinValue, long.MaxValue, IntegerKind.Int64);
    public static long ToInt64(decimal value) => (long)Math.Round(value);
    public static long ToInt64(string value) => value == null ? default : long.Parse(value);
    public static long ToInt64(string value, int fromBase) =>
        (long)NumberParser.InBase(value, Base(fromBase), IntegerKind.Int64);
    public static long ToInt64(object value) => value is string text ? ToInt64(text) :
        value is double or float ? ToInt64(ToDouble(value)) : ToInt64(ToDecimal(value));

    public static ulong ToUInt64(int value) => ToUInt64((long)value);
    public static ulong ToUInt64(uint value) => ToUInt64((long)value);
    public static ulong ToUInt64(long value) => value >= 0 ? (ulong)value : throw IntegerKind.UInt64.Overflow();
    public static ulong ToUInt64(ulong value) => value;
    public static ulong ToUInt64(char value) => ToUInt64((long)value);
    public static ulong ToUInt64(bool value) => ToUInt64(value ? 1 : 0);
    public static ulong ToUInt64(float value) => ToUInt64((double)value);
    public static ulong ToUInt64(double value) =>
        (ulong)Rounded(value, ulong.MinValue, ulong.MaxValue, IntegerKind.UInt64);
    public static ulong ToUInt64(decimal value) => (ulong)Math.Round(value);
    public static ulong ToUInt64(string value) => value == null ? default : ulong.Parse(value);
    public static ulong ToUInt64(string value, int fromBase) =>
        (ulong)NumberParser.InBase(value, Base(fromBase), IntegerKind.UInt64);
    public static ulong ToUInt64(object value) => value is string text ? ToUInt64(text) :
        value is double or float ? ToUInt64(ToDouble(value)) : ToUInt64(ToDecimal(value));

    public static double ToDouble(int value) => value;
    public static double ToDouble(long value) => value;
    public static double ToDouble(float value) => value;
    public static double ToDouble(decimal value) => (double)value;
    public static double ToDouble(string value) => value == null ? 0 : double.Parse(value);
    public static double ToDouble(string value, IFormatProvider provider) => ToDouble(value);
    public static double ToDouble(object value) =>
        value switch { double x => x, float x => x, string text => ToDouble(text), _ => (double)ToDecimal(value) };
    public static float ToSingle(double value) => (float)value;
    public static float ToSingle(object value) => (float)ToDouble(value);
    public static bool ToBoolean(int value) => value != 0;
    public static bool ToBoolean(string value) => value != null && bool.Parse(value);
    public static bool ToBoolean(object value) => value is string text ? ToBoolean(text) : ToDouble(value) != 0;
    public static char ToChar(int value) => checked((char)value);
    public static decimal ToDecimal(int value) => value;
    public static decimal ToDecimal(double value) => (decimal)value;

    public static unsafe decimal ToDecimal(object value) => value switch
    {
        null => 0,
        decimal x => x,
        double x => (decimal)x,
        float x => (decimal)x,
        string text => decimal.Parse(text),
        _ when ClassInfo.Of(value)->Kind is var kind and <= ElementKind.UInt64 =>
            IntegerKinds.Read(kind, ref RawObject.DataOf(value)) is var bits && kind == ElementKind.UInt64
                ? (decimal)(ulong)bits
                : bits,
        _ => throw new InvalidCastException(
            $"Unable to cast object of type '{value.GetType()}' to type 'System.IConvertible'."),
    };

    public static string ToString(object value) => value == null ? "" : value.ToString();
    public static string ToString(object value, IFormatProvider provider) => ToString(value);
    public static string ToString(bool value) => value.ToString();
    public static string ToString(char value) => value.ToString();
    public static string ToString(int value) => value.ToString();
    public static string ToString(uint value) => value.ToString();
    public static string ToString(long value) => value.ToString();
    public static string ToString(ulong value) => value.ToString();
    public static string ToString(float value) => value.ToString();
    public static string ToString(double value) => value.ToString();
    public static string ToString(double value, IFormatProvider provider) => value.ToString();
    public static string ToString(byte value, int toBase) => InBase(value, IntegerKind.Byte, toBase);
    public static string ToString(short value, int toBase) => InBase(value, IntegerKind.Int16, toBase);
    public static string ToString(int value, int toBase) => InBase(value, IntegerKind.Int32, toBase);
    public static string ToString(long value, int toBase) => InBase(value, IntegerKind.Int64, toBase);
    public static string ToHexString(byte[] inArray) => BitConverter.ToString(inArray).Replace("-", "");
    public static string ToHexString(Bytes bytes) => ToHexString(bytes.ToArray());

    static string InBase(long value, IntegerKind kind, int toBase) =>
        Base(toBase) == 10 ? value.ToString() : IntegerText.InBase((ulong)value & kind.Mask, (uint)toBase);

    static int Base(int value) => value is 2 or 8 or 10 or 16 ? value : throw new ArgumentException("Invalid Base.");

    static double Rounded(double value, double least, double most, IntegerKind kind) =>
        Math.Round(value) is var whole && whole >= least && whole < most + 1 ? whole : throw kind.Overflow();
}

namespace System;

public static class BitConverter
{
    public static readonly bool IsLittleEndian = true;

    [Intrinsic] public static long DoubleToInt64Bits(double value) => Unsafe.BitCast<double, long>(value);
    [Intrinsic] public static double Int64BitsToDouble(long value) => Unsafe.BitCast<long, double>(value);
    [Intrinsic] public static ulong DoubleToUInt64Bits(double value) => Unsafe.BitCast<double, ulong>(value);
    [Intrinsic] public static double UInt64BitsToDouble(ulong value) => Unsafe.BitCast<ulong, double>(value);
    [Intrinsic] public static int SingleToInt32Bits(float value) => Unsafe.BitCast<float, int>(value);
    [Intrinsic] public static float Int32BitsToSingle(int value) => Unsafe.BitCast<int, float>(value);
    [Intrinsic] public static uint SingleToUInt32Bits(float value) => Unsafe.BitCast<float, uint>(value);
    [Intrinsic] public static float UInt32BitsToSingle(uint value) => Unsafe.BitCast<uint, float>(value);

    public static byte[] GetBytes(short value) => BytesOf(value);
    public static byte[] GetBytes(ushort value) => BytesOf(value);
    public static byte[] GetBytes(int value) => BytesOf(value);
    public static byte[] GetBytes(uint value) => BytesOf(value);
    public static byte[] GetBytes(long value) => BytesOf(value);
    public static byte[] GetBytes(ulong value) => BytesOf(value);
    public static byte[] GetBytes(float value) => BytesOf(value);
    public static byte[] GetBytes(double value) => BytesOf(value);
    public static byte[] GetBytes(char value) => BytesOf(value);
    public static byte[] GetBytes(bool value) => BytesOf(value);

    public static short ToInt16(Bytes value) => MemoryMarshal.Read<short>(value);
    public static ushort ToUInt16(Bytes value) => MemoryMarshal.Read<ushort>(value);
    public static int ToInt32(Bytes value) => MemoryMarshal.Read<int>(value);
    public static uint ToUInt32(Bytes value) => MemoryMarshal.Read<uint>(value);
    public static long ToInt64(Bytes value) => MemoryMarshal.Read<long>(value);
    public static ulong ToUInt64(Bytes value) => MemoryMarshal.Read<ulong>(value);
    public static float ToSingle(Bytes value) => MemoryMarshal.Read<float>(value);
    public static double ToDouble(Bytes value) => MemoryMarshal.Read<double>(value);
    public static short ToInt16(byte[] value, int startIndex) => Read<short>(value, startIndex);
    public static ushort ToUInt16(byte[] value, int startIndex) => Read<ushort>(value, startIndex);
    public static int ToInt32(byte[] value, int startIndex) => Read<int>(value, startIndex);
    public static uint ToUInt32(byte[] value, int startIndex) => Read<uint>(value, startIndex);
    public static long ToInt64(byte[] value, int startIndex) => Read<long>(value, startIndex);
    public static ulong ToUInt64(byte[] value, int startIndex) => Read<ulong>(value, startIndex);
    public static float ToSingle(byte[] value, int startIndex) => Read<float>(value, startIndex);
    public static double ToDouble(byte[] value, int startIndex) => Read<double>(value, startIndex);

    public static string ToString(byte[] value) =>
        string.Join('-', Array.ConvertAll(value, part => part.ToString("X2")));

    static byte[] BytesOf<T>(T value) where T : struct => MemoryMarshal.AsBytes(new Span<T>(ref value)).ToArray();

    static unsafe T Read<T>(byte[] value, int startIndex) where T : struct
    {
        Check.Index(startIndex, Check.NotNull(value).Length);
        Check.Segment(startIndex, sizeof(T), value.Length);
        return MemoryMarshal.Read<T>(value.AsSpan(startIndex));
    }
}

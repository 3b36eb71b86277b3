using static System.Runtime.InteropServices.MemoryMarshal;

namespace System.Buffers.Binary;

public static class BinaryPrimitives
{
    [Intrinsic] public static int ReverseEndianness(int value) => ReverseEndianness(value);
    [Intrinsic] public static uint ReverseEndianness(uint value) => ReverseEndianness(value);
    [Intrinsic] public static long ReverseEndianness(long value) => ReverseEndianness(value);
    [Intrinsic] public static ulong ReverseEndianness(ulong value) => ReverseEndianness(value);
    public static short ReverseEndianness(short value) => (short)ReverseEndianness((ushort)value);
    public static ushort ReverseEndianness(ushort value) => (ushort)(value >> 8 | value << 8);

    public static short ReadInt16LittleEndian(Bytes source) => Read<short>(source);
    public static ushort ReadUInt16LittleEndian(Bytes source) => Read<ushort>(source);
    public static int ReadInt32LittleEndian(Bytes source) => Read<int>(source);
    public static uint ReadUInt32LittleEndian(Bytes source) => Read<uint>(source);
    public static long ReadInt64LittleEndian(Bytes source) => Read<long>(source);
    public static ulong ReadUInt64LittleEndian(Bytes source) => Read<ulong>(source);
    public static float ReadSingleLittleEndian(Bytes source) => Read<float>(source);
    public static double ReadDoubleLittleEndian(Bytes source) => Read<double>(source);
    public static short ReadInt16BigEndian(Bytes source) => ReverseEndianness(Read<short>(source));
    public static ushort ReadUInt16BigEndian(Bytes source) => ReverseEndianness(Read<ushort>(source));
    public static int ReadInt32BigEndian(Bytes source) => ReverseEndianness(Read<int>(source));
    public static uint ReadUInt32BigEndian(Bytes source) => ReverseEndianness(Read<uint>(source));
    public static long ReadInt64BigEndian(Bytes source) => ReverseEndianness(Read<long>(source));
    public static ulong ReadUInt64BigEndian(Bytes source) => ReverseEndianness(Read<ulong>(source));

    public static void WriteInt16LittleEndian(Span<byte> to, short value) => Write(to, value);
    public static void WriteUInt16LittleEndian(Span<byte> to, ushort value) => Write(to, value);
    public static void WriteInt32LittleEndian(Span<byte> to, int value) => Write(to, value);
    public static void WriteUInt32LittleEndian(Span<byte> to, uint value) => Write(to, value);
    public static void WriteInt64LittleEndian(Span<byte> to, long value) => Write(to, value);
    public static void WriteUInt64LittleEndian(Span<byte> to, ulong value) => Write(to, value);
    public static void WriteSingleLittleEndian(Span<byte> to, float value) => Write(to, value);
    public static void WriteDoubleLittleEndian(Span<byte> to, double value) => Write(to, value);
    public static void WriteInt16BigEndian(Span<byte> to, short value) => Write(to, ReverseEndianness(value));
    public static void WriteUInt16BigEndian(Span<byte> to, ushort value) => Write(to, ReverseEndianness(value));
    public static void WriteInt32BigEndian(Span<byte> to, int value) => Write(to, ReverseEndianness(value));
    public static void WriteUInt32BigEndian(Span<byte> to, uint value) => Write(to, ReverseEndianness(value));
    public static void WriteInt64BigEndian(Span<byte> to, long value) => Write(to, ReverseEndianness(value));
    public static void WriteUInt64BigEndian(Span<byte> to, ulong value) => Write(to, ReverseEndianness(value));
}

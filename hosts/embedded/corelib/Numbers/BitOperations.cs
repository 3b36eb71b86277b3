namespace System.Numerics;

/// <summary>The bodies that count bits serve processors that have no instruction for it.</summary>
public static class BitOperations
{
    [Intrinsic] public static uint RotateLeft(uint value, int offset) => value << offset | value >> -offset;
    [Intrinsic] public static ulong RotateLeft(ulong value, int offset) => value << offset | value >> -offset;
    [Intrinsic] public static uint RotateRight(uint value, int offset) => value >> offset | value << -offset;
    [Intrinsic] public static ulong RotateRight(ulong value, int offset) => value >> offset | value << -offset;
    [Intrinsic] public static int PopCount(uint value) => PopCount((ulong)value);
    [Intrinsic] public static int LeadingZeroCount(uint value) => LeadingZeroCount((ulong)value) - 32;
    [Intrinsic] public static int TrailingZeroCount(int value) => TrailingZeroCount((uint)value);
    [Intrinsic] public static int TrailingZeroCount(uint value) => PopCount(~value & value - 1);
    [Intrinsic] public static int TrailingZeroCount(long value) => TrailingZeroCount((ulong)value);
    [Intrinsic] public static int TrailingZeroCount(ulong value) => PopCount(~value & value - 1);
    [Intrinsic] public static int Log2(uint value) => Log2((ulong)value);
    [Intrinsic] public static int Log2(ulong value) => 63 - LeadingZeroCount(value | 1);

    [Intrinsic]
    public static int PopCount(ulong value)
    {
        int count = 0;
        for (; value != 0; value &= value - 1) count++;
        return count;
    }

    [Intrinsic]
    public static int LeadingZeroCount(ulong value)
    {
        int count = 64;
        for (; value != 0; value >>= 1) count--;
        return count;
    }

    public static bool IsPow2(int value) => value > 0 && IsPow2((ulong)value);
    public static bool IsPow2(uint value) => IsPow2((ulong)value);
    public static bool IsPow2(long value) => value > 0 && IsPow2((ulong)value);
    public static bool IsPow2(ulong value) => value != 0 && (value & value - 1) == 0;
    public static uint RoundUpToPowerOf2(uint value) => (uint)RoundUpToPowerOf2((ulong)value);
    public static ulong RoundUpToPowerOf2(ulong value) => value < 2 ? value : 2UL << Log2(value - 1);
}

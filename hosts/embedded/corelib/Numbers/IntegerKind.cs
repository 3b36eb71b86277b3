namespace System;

/// <summary>One piece of code formats and parses all integers, which it holds in a `long`.</summary>
enum IntegerKind { SByte, Byte, Int16, UInt16, Int32, UInt32, Int64, UInt64 }

static class IntegerKinds
{
    public static IntegerKind Of(ElementKind kind) => kind switch
    {
        ElementKind.Boolean => IntegerKind.Byte,
        ElementKind.Char => IntegerKind.UInt16,
        ElementKind.IntPtr => IntegerKind.Int64,
        ElementKind.UIntPtr => IntegerKind.UInt64,
        >= ElementKind.SByte and <= ElementKind.UInt64 => (IntegerKind)(kind - ElementKind.SByte),
        _ => throw new ArgumentException("The value must be an enum or an integer."),
    };

    public static long Read(ElementKind kind, ref byte value) => Of(kind) switch
    {
        IntegerKind.SByte => (sbyte)value,
        IntegerKind.Byte => value,
        IntegerKind.Int16 => Unsafe.As<byte, short>(ref value),
        IntegerKind.UInt16 => Unsafe.As<byte, ushort>(ref value),
        IntegerKind.Int32 => Unsafe.As<byte, int>(ref value),
        IntegerKind.UInt32 => Unsafe.As<byte, uint>(ref value),
        _ => Unsafe.As<byte, long>(ref value),
    };

    extension(IntegerKind kind)
    {
        public bool IsSigned => ((int)kind & 1) == 0;
        public int Width => 8 << ((int)kind >> 1);
        public ulong Mask => ulong.MaxValue >> 64 - kind.Width;

        public OverflowException Overflow() => new("Value was either too large or too small for " + kind switch
        {
            IntegerKind.SByte => "a signed byte.",
            IntegerKind.Byte => "an unsigned byte.",
            _ => (kind.IsSigned ? "an Int" : "a UInt") + kind.Width + ".",
        });
    }
}

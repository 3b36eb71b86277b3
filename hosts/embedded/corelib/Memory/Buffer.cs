namespace System;

public static unsafe class Buffer
{
    public static int ByteLength(Array array) => checked((int)Primitives(array).ByteLength);

    public static void BlockCopy(Array src, int srcOffset, Array dst, int dstOffset, int count)
    {
        Check.Segment(srcOffset, count, ByteLength(src));
        Check.Segment(dstOffset, count, ByteLength(dst));
        Native.Move(ref Unsafe.Add(ref dst.Data, dstOffset), in Unsafe.Add(ref src.Data, srcOffset), (uint)count);
    }

    public static void MemoryCopy(void* source, void* destination, long destinationSizeInBytes, long sourceBytesToCopy)
    {
        if ((ulong)sourceBytesToCopy > (ulong)destinationSizeInBytes) Check.FailRange(nameof(sourceBytesToCopy));
        Native.Move(ref *(byte*)destination, in *(byte*)source, (nuint)sourceBytesToCopy);
    }

    internal static void Move<T>(ref T to, ref T from, int count) => Move(
        ref Unsafe.As<T, byte>(ref to), in Unsafe.As<T, byte>(ref from), (uint)count * (nuint)sizeof(T),
        RuntimeHelpers.IsReferenceOrContainsReferences<T>());

    internal static void Move(ref byte to, ref readonly byte from, nuint bytes, bool hasReferences)
    {
        if (hasReferences) Native.MoveReferences(ref to, in from, bytes);
        else Native.Move(ref to, in from, bytes);
    }

    static Array Primitives(Array array) => Check.NotNull(array).GetType().GetElementType().IsPrimitive
        ? array
        : throw new ArgumentException("Object must be an array of primitives.", nameof(array));
}

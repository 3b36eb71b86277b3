namespace System.Runtime.CompilerServices;

/// <summary>A body that calls itself cannot be written in C#. The importer expands that call.</summary>
public static unsafe class Unsafe
{
    [Intrinsic] public static T As<T>(object o) where T : class => As<T>(o);
    [Intrinsic] public static ref TTo As<TFrom, TTo>(ref TFrom source)
        where TFrom : allows ref struct where TTo : allows ref struct => ref As<TFrom, TTo>(ref source);
    [Intrinsic] public static ref T AsRef<T>(void* source) => ref *(T*)source;
    [Intrinsic] public static ref T AsRef<T>(scoped ref readonly T source) => ref AsRef(in source);
    [Intrinsic] public static void* AsPointer<T>(ref readonly T value) => AsPointer(in value);
    [Intrinsic] public static ref T NullRef<T>() => ref NullRef<T>();
    [Intrinsic] public static bool IsNullRef<T>(ref readonly T source) => IsNullRef(in source);
    [Intrinsic] public static int SizeOf<T>() => sizeof(T);
    [Intrinsic] public static void SkipInit<T>(out T value) => SkipInit(out value);

    [Intrinsic] public static bool AreSame<T>(ref readonly T left, ref readonly T right) => AreSame(in left, in right);
    [Intrinsic] public static bool IsAddressLessThan<T>(ref readonly T left, ref readonly T right) =>
        IsAddressLessThan(in left, in right);
    [Intrinsic] public static bool IsAddressGreaterThan<T>(ref readonly T left, ref readonly T right) =>
        IsAddressGreaterThan(in left, in right);
    [Intrinsic] public static nint ByteOffset<T>(ref readonly T origin, ref readonly T target) =>
        ByteOffset(in origin, in target);

    [Intrinsic] public static ref T Add<T>(ref T source, int count) => ref Add(ref source, count);
    [Intrinsic] public static ref T Add<T>(ref T source, nint count) => ref Add(ref source, count);
    [Intrinsic] public static ref T Add<T>(ref T source, nuint count) => ref Add(ref source, count);
    [Intrinsic] public static void* Add<T>(void* source, int count) => (T*)source + count;
    [Intrinsic] public static ref T Subtract<T>(ref T source, int count) => ref Subtract(ref source, count);
    [Intrinsic] public static ref T Subtract<T>(ref T source, nint count) => ref Subtract(ref source, count);
    [Intrinsic] public static ref T AddByteOffset<T>(ref T source, nint bytes) => ref AddByteOffset(ref source, bytes);
    [Intrinsic] public static ref T AddByteOffset<T>(ref T source, nuint bytes) => ref AddByteOffset(ref source, bytes);
    [Intrinsic] public static ref T SubtractByteOffset<T>(ref T source, nint bytes) =>
        ref SubtractByteOffset(ref source, bytes);

    [Intrinsic] public static T Read<T>(void* source) => *(T*)source;
    [Intrinsic] public static T ReadUnaligned<T>(void* source) => *(T*)source;
    [Intrinsic] public static T ReadUnaligned<T>(scoped ref readonly byte source) => ReadUnaligned<T>(in source);
    [Intrinsic] public static void Write<T>(void* destination, T value) => *(T*)destination = value;
    [Intrinsic] public static void WriteUnaligned<T>(void* destination, T value) => *(T*)destination = value;
    [Intrinsic] public static void WriteUnaligned<T>(ref byte destination, T value) =>
        WriteUnaligned(ref destination, value);

    [Intrinsic] public static void CopyBlock(void* destination, void* source, uint byteCount) =>
        CopyBlock(destination, source, byteCount);
    [Intrinsic] public static void CopyBlock(ref byte destination, ref readonly byte source, uint byteCount) =>
        CopyBlock(ref destination, in source, byteCount);
    [Intrinsic] public static void CopyBlockUnaligned(ref byte destination, ref readonly byte source, uint byteCount) =>
        CopyBlockUnaligned(ref destination, in source, byteCount);
    [Intrinsic] public static void InitBlock(void* start, byte value, uint byteCount) =>
        InitBlock(start, value, byteCount);
    [Intrinsic] public static void InitBlock(ref byte start, byte value, uint byteCount) =>
        InitBlock(ref start, value, byteCount);
    [Intrinsic] public static void InitBlockUnaligned(ref byte start, byte value, uint byteCount) =>
        InitBlockUnaligned(ref start, value, byteCount);

    [Intrinsic]
    public static TTo BitCast<TFrom, TTo>(TFrom source) =>
        sizeof(TFrom) == sizeof(TTo) ? As<TFrom, TTo>(ref source) : throw new NotSupportedException();

    public static ref T Unbox<T>(object box) where T : struct
    {
        _ = (T)box;
        return ref As<byte, T>(ref RawObject.DataOf(box));
    }
}

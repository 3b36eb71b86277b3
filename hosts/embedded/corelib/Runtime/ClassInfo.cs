namespace System.Runtime;

/// <summary>What a type handle points to. The loader owns the layout.</summary>
[StructLayout(LayoutKind.Explicit)]
internal unsafe struct ClassInfo
{
    /// <summary>From the reference to the first element, or to the end of the fields.</summary>
    [FieldOffset(0)] public readonly uint BaseBytes;
    [FieldOffset(4)] public readonly uint ElementBytes;
    /// <summary>Of the fields, or of one element of an array.</summary>
    [FieldOffset(16)] public readonly nuint ReferenceCount;
    [FieldOffset(24)] public readonly ClassInfo* Parent;
    /// <summary>The element of an array, pointer or byref, or the underlying type of an enum or a nullable.</summary>
    [FieldOffset(32)] public readonly ClassInfo* Related;
    [FieldOffset(40)] public readonly ClassInfo** Interfaces;
    [FieldOffset(48)] public readonly uint InterfaceCount;
    [FieldOffset(52)] public readonly ElementKind Kind;
    [FieldOffset(53)] public readonly byte Rank;
    [FieldOffset(54)] public readonly ClassFlags Flags;
    [FieldOffset(56)] public readonly nint TypeObject;
    /// <summary>Bit 0 is set once the static constructor has finished.</summary>
    [FieldOffset(64)] public int State;

    public static ClassInfo* Of(object value) => RuntimeHelpers.GetMethodTable(value);

    public readonly bool Is(ClassFlags flag) => (Flags & flag) != 0;

    /// <summary>The size of a value type's value.</summary>
    public readonly uint ValueBytes => BaseBytes - 8;
}

[Flags]
internal enum ClassFlags : ushort
{
    ValueType = 1,
    Interface = 2,
    Enum = 4,
    Nullable = 8,
    Variant = 16,
    Delegate = 32,
    Abstract = 64,
    Sealed = 128,
    ByRefLike = 256,
    GenericInstance = 512,
    GenericDefinition = 1024,
}

/// <summary>The element types of ECMA-335. An enum has that of its underlying type.</summary>
internal enum ElementKind : byte
{
    Void = 0x01, Boolean, Char, SByte, Byte, Int16, UInt16, Int32, UInt32, Int64, UInt64, Single, Double,
    String, Pointer, ByRef, ValueType, Class, TypeParameter, Array,
    IntPtr = 0x18, UIntPtr,
    FunctionPointer = 0x1b,
    Vector = 0x1d, MethodParameter,
}

/// <summary>Any object, seen as the bytes after its type handle.</summary>
internal sealed class RawObject
{
    public byte Data;

    public static ref byte DataOf(object value) => ref Unsafe.As<RawObject>(value).Data;
}

namespace System;

public struct RuntimeTypeHandle : IEquatable<RuntimeTypeHandle>
{
    internal RuntimeType Type;

    public unsafe nint Value => Type is null ? 0 : (nint)Type.Handle;
    public bool Equals(RuntimeTypeHandle handle) => Value == handle.Value;
    public override bool Equals(object obj) => obj is RuntimeTypeHandle other && Equals(other);
    public override int GetHashCode() => Value.GetHashCode();
}

public struct RuntimeFieldHandle
{
    internal RuntimeFieldInfoStub Field;

    public nint Value => Field?.handle ?? 0;
}

public struct RuntimeMethodHandle
{
    RuntimeMethodInfoStub _method;

    public nint Value => _method?.handle ?? 0;
}

// The loader makes the objects of these three classes.

sealed unsafe class RuntimeType : Type
{
    internal ClassInfo* Handle;
}

sealed class RuntimeFieldInfoStub
{
    internal nint handle, data, size;
}

sealed class RuntimeMethodInfoStub
{
    internal nint handle;
}

public ref struct TypedReference
{
    readonly ref byte _value;
    readonly nint _type;

    public static unsafe Type GetTargetType(TypedReference value) => Type.Of((ClassInfo*)value._type);
    public static unsafe object ToObject(TypedReference value) =>
        RuntimeHelpers.Load((ClassInfo*)value._type, ref value._value);
}

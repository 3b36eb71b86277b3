namespace System;

public unsafe class Object
{
    public Object() { }
    ~Object() { }

    [Intrinsic] public Type GetType() => Type.Of(ClassInfo.Of(this));
    public virtual string ToString() => GetType().ToString();
    public virtual bool Equals(object obj) => this == obj;
    public virtual int GetHashCode() => Native.IdentityHash(this);
    public static bool Equals(object objA, object objB) =>
        objA == objB || objA != null && objB != null && objA.Equals(objB);
    public static bool ReferenceEquals(object objA, object objB) => objA == objB;

    protected internal object MemberwiseClone()
    {
        ClassInfo* type = ClassInfo.Of(this);
        int length = type->ElementBytes == 0 ? 0 : Unsafe.As<Array>(this).Length;
        object copy = type->ElementBytes == 0 ? Native.NewObject(type) : Native.NewArray(type, length);
        nuint bytes = type->ValueBytes + (nuint)length * type->ElementBytes;
        Buffer.Move(ref RawObject.DataOf(copy), in RawObject.DataOf(this), bytes, type->ReferenceCount != 0);
        return copy;
    }
}

public abstract unsafe class ValueType
{
    public override bool Equals(object obj)
    {
        if (obj == null || ClassInfo.Of(obj) != ClassInfo.Of(this)) return false;
        for (int i = 0; TryGetField(this, i, out object mine) && TryGetField(obj, i, out object theirs); i++)
            if (!Equals(mine, theirs)) return false;
        return true;
    }

    public override int GetHashCode()
    {
        var hash = new HashCode();
        for (int i = 0; TryGetField(this, i, out object value); i++) hash.Add(value);
        return hash.ToHashCode();
    }

    public override string ToString() => GetType().ToString();

    static bool TryGetField(object box, int index, out object value)
    {
        int offset;
        ClassInfo* type = Native.Field(ClassInfo.Of(box), index, &offset);
        value = type == null ? null : RuntimeHelpers.Load(type, ref Unsafe.Add(ref RawObject.DataOf(box), offset));
        return type != null;
    }
}

public struct Void { }

/// <summary>Stands for every reference type in shared generic code.</summary>
class __Canon { }

namespace System.Runtime;

/// <summary>The helpers that compiled code calls for casts, boxes and arrays of references.</summary>
[StackTraceHidden]
internal static unsafe class Casts
{
    public static bool CanCast(ClassInfo* from, ClassInfo* to)
    {
        if (to->Is(ClassFlags.Interface))
        {
            for (uint i = 0; i < from->InterfaceCount; i++)
                if (from->Interfaces[i] == to) return true;
        }
        else
        {
            for (ClassInfo* type = from; type != null; type = type->Parent)
                if (type == to) return true;
            if (to->Kind == ElementKind.Class && !to->Is(ClassFlags.Variant)) return false;
        }
        return Native.CanCast(from, to);
    }

    public static bool IsInstance(ClassInfo* type, object value) =>
        value != null && CanCast(ClassInfo.Of(value), Boxed(type));

    public static object As(ClassInfo* type, object value) => IsInstance(type, value) ? value : null;

    public static object Cast(ClassInfo* type, object value) =>
        value == null || CanCast(ClassInfo.Of(value), Boxed(type)) ? value : throw Invalid(value, type);

    /// <summary>An enum and its underlying type unbox as each other.</summary>
    public static ref byte Unbox(ClassInfo* type, object value)
    {
        ClassInfo* actual = ClassInfo.Of(value);
        bool isAlike =
            actual->Kind == type->Kind && actual->Kind != ElementKind.ValueType && actual->Is(ClassFlags.ValueType);
        if (actual != type && !isAlike) throw Invalid(value, type);
        return ref RawObject.DataOf(value);
    }

    /// <summary>A nullable gives its value or null.</summary>
    public static object Box(ClassInfo* type, ref byte value)
    {
        if (type->Is(ClassFlags.Nullable))
            return value == 0 ? null : Box(type->Related, ref Unsafe.Add(ref value, NullableValueOffset(type)));
        object box = Native.NewObject(type);
        Copy(type, ref RawObject.DataOf(box), ref value);
        return box;
    }

    public static void UnboxNullable(ref byte result, ClassInfo* type, object value)
    {
        if (value != null && ClassInfo.Of(value) != type->Related) throw Invalid(value, type);
        Native.Zero(ref result, type->ValueBytes);
        if (value == null) return;
        result = 1;
        Copy(type->Related, ref Unsafe.Add(ref result, NullableValueOffset(type)), ref RawObject.DataOf(value));
    }

    public static void StoreElement(object[] array, nint index, object value)
    {
        ref object element = ref Element(array, index);
        ClassInfo* type = ClassInfo.Of(array)->Related;
        if (value != null && ClassInfo.Of(value) != type && !CanCast(ClassInfo.Of(value), type))
            throw new ArrayTypeMismatchException();
        element = value;
    }

    public static ref object ElementAddress(object[] array, nint index, ClassInfo* type)
    {
        ref object element = ref Element(array, index);
        if (ClassInfo.Of(array)->Related != type) throw new ArrayTypeMismatchException();
        return ref element;
    }

    public static ref byte TypedReferenceValue(ClassInfo* type, TypedPointer reference) =>
        ref reference.Type == type ? ref reference.Value : ref Mismatch();

    static ref byte Mismatch() => throw new InvalidCastException();

    /// <summary>The fields of a `TypedReference`.</summary>
    public readonly ref struct TypedPointer
    {
        public readonly ref byte Value;
        public readonly ClassInfo* Type;
    }

    /// <summary>Indexes as a struct, since `ldelema` of a reference would come back here.</summary>
    static ref object Element(object[] array, nint index) => ref Unsafe.As<Slot[]>(array)[index].Value;

    static ClassInfo* Boxed(ClassInfo* type) => type->Is(ClassFlags.Nullable) ? type->Related : type;

    /// <summary>The value comes last, and its size is a multiple of the nullable's alignment.</summary>
    static int NullableValueOffset(ClassInfo* type) => (int)(type->ValueBytes - type->Related->ValueBytes);

    static void Copy(ClassInfo* type, ref byte to, ref byte from)
    {
        if (type->ReferenceCount == 0) Native.Move(ref to, ref from, type->ValueBytes);
        else Native.MoveReferences(ref to, ref from, type->ValueBytes);
    }

    static InvalidCastException Invalid(object value, ClassInfo* type) =>
        new("Unable to cast object of type '" + value.GetType().ToString()
            + "' to type '" + Native.TypeObject(type).ToString() + "'.");

    struct Slot
    {
        public object Value;
    }
}

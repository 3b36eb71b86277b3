namespace System.Runtime.CompilerServices;

public static unsafe class RuntimeHelpers
{
    public static int OffsetToStringData => 12;

    [Intrinsic] public static bool IsReferenceOrContainsReferences<T>() => IsReferenceOrContainsReferences<T>();
    [Intrinsic] internal static ClassInfo* GetMethodTable(object value) => GetMethodTable(value);

    [Intrinsic]
    public static void InitializeArray(Array array, RuntimeFieldHandle fldHandle)
    {
        nuint bytes = Check.NotNull(array).ByteLength;
        if (array.HasReferences || bytes > (nuint)fldHandle.Field.size)
            throw new ArgumentException("The field is invalid for initializing an array or span.");
        Native.Move(ref array.Data, in *(byte*)fldHandle.Field.data, bytes);
    }

    [Intrinsic]
    public static ReadOnlySpan<T> CreateSpan<T>(RuntimeFieldHandle fldHandle) =>
        new((void*)fldHandle.Field.data, (int)(fldHandle.Field.size / sizeof(T)));

    public static T[] GetSubArray<T>(T[] array, Range range)
    {
        (int offset, int length) = range.GetOffsetAndLength(Check.NotNull(array).Length);
        var part = Unsafe.As<T[]>(Native.NewArray(ClassInfo.Of(array), length));
        Array.Copy(array, offset, part, 0, length);
        return part;
    }

    public static int GetHashCode(object o) => o == null ? 0 : Native.IdentityHash(o);
    public static object GetObjectValue(object obj) => obj is ValueType ? obj.MemberwiseClone() : obj;
    public static void RunClassConstructor(RuntimeTypeHandle type) => ClassInitializer.Ensure(type.Type.Handle);

    public static object GetUninitializedObject(Type type)
    {
        if (Check.NotNull(type).IsAbstract || type.HasElementType || type == typeof(string))
            throw new ArgumentException("The type has no uninitialized instances.", nameof(type));
        Activator.CheckBoxable(type);
        return Native.NewObject((type.NullableValueType ?? type).Info);
    }

    /// <summary>The margin is wide because the loader runs on the stack of the thread that needs a type.</summary>
    public static bool TryEnsureSufficientExecutionStack() => Native.StackRoom() >= 512 * 1024;

    public static void EnsureSufficientExecutionStack()
    {
        if (!TryEnsureSufficientExecutionStack()) throw new InsufficientExecutionStackException();
    }

    /// <summary>A field or an element as an object. A pointer comes as an integer.</summary>
    internal static object Load(ClassInfo* type, ref byte location) =>
        type->Is(ClassFlags.ValueType) ? Casts.Box(type, ref location) :
        type->Kind is ElementKind.Pointer or ElementKind.FunctionPointer ? Unsafe.As<byte, nint>(ref location) :
        Unsafe.As<byte, object>(ref location);
}

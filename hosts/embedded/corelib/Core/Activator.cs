namespace System;

public static unsafe class Activator
{
    public static T CreateInstance<T>()
    {
        if (!typeof(T).IsValueType) return (T)CreateInstance(typeof(T));
        T value = default;
        Construct(Native.DefaultConstructor(typeof(T).Info), null, ref Unsafe.As<T, byte>(ref value));
        return value;
    }

    public static object CreateInstance(Type type)
    {
        if (Check.NotNull(type).NullableValueType != null) return null;
        CheckBoxable(type);
        void* constructor = type.IsAbstract ? null : Native.DefaultConstructor(type.Info);
        if (constructor == null && !type.IsValueType)
            throw new MissingMethodException(
                $"Cannot dynamically create an instance of type '{type}'. " +
                "Reason: No parameterless constructor defined.");
        object instance = Native.NewObject(type.Info);
        Construct(constructor, type.IsValueType ? null : instance, ref RawObject.DataOf(instance));
        return instance;
    }

    /// <summary>Makes an object of a generic class that has no fields, whatever its constraints.</summary>
    internal static object Instantiate(Type definition, Type argument)
    {
        ClassInfo* arguments = argument.Info;
        return Native.NewObject(Native.Instantiate(definition.Info, &arguments, 1));
    }

    /// <summary>Refuses the types that have no layout, or whose values the collector could not trace.</summary>
    internal static void CheckBoxable(Type type)
    {
        if (type.IsByRefLike) throw new NotSupportedException("Cannot create boxed ByRef-like values.");
        if (type.Info->Kind == ElementKind.Void) throw new NotSupportedException("Cannot create an instance of Void.");
        if (type.IsGenericTypeDefinition || type.IsGenericParameter)
            throw new ArgumentException($"Cannot create an instance of {type}, which has generic parameters.");
    }

    static void Construct(void* constructor, object instance, ref byte value)
    {
        try
        {
            if (instance != null) ((delegate*<object, void>)constructor)(instance);
            else if (constructor != null) ((delegate*<ref byte, void>)constructor)(ref value);
        }
        catch (Exception cause) { throw new Reflection.TargetInvocationException(cause); }
    }
}

namespace System.Runtime.CompilerServices;

/// <summary>Marks the members that the importer may expand in line.</summary>
sealed class IntrinsicAttribute : Attribute { }

public sealed class CompilerGeneratedAttribute : Attribute { }
public sealed class ExtensionAttribute : Attribute { }
public sealed class InterpolatedStringHandlerAttribute : Attribute { }
public sealed class IsByRefLikeAttribute : Attribute { }
public sealed class IsReadOnlyAttribute : Attribute { }
public sealed class RequiredMemberAttribute : Attribute { }
public sealed class SkipLocalsInitAttribute : Attribute { }
public static class IsExternalInit { }
public static class IsVolatile { }

[Flags]
public enum MethodImplOptions
{
    Unmanaged = 4, NoInlining = 8, ForwardRef = 16, Synchronized = 32, NoOptimization = 64, PreserveSig = 128,
    AggressiveInlining = 256, AggressiveOptimization = 512, InternalCall = 4096,
}

public sealed class MethodImplAttribute(MethodImplOptions methodImplOptions) : Attribute
{
    public MethodImplOptions Value => methodImplOptions;
}

public sealed class IndexerNameAttribute : Attribute
{
    public IndexerNameAttribute(string indexerName) { }
}

public sealed class InlineArrayAttribute(int length) : Attribute
{
    public int Length => length;
}

public sealed class CallerArgumentExpressionAttribute(string parameterName) : Attribute
{
    public string ParameterName => parameterName;
}

public sealed class TupleElementNamesAttribute(string[] transformNames) : Attribute
{
    public IList<string> TransformNames => transformNames;
}

public sealed class AsyncMethodBuilderAttribute(Type builderType) : Attribute
{
    public Type BuilderType => builderType;
}

/// <summary>The C# compiler allows a feature if the core library has its constant.</summary>
public static class RuntimeFeature
{
    public const string ByRefFields = nameof(ByRefFields);
    public const string ByRefLikeGenerics = nameof(ByRefLikeGenerics);
    public const string CovariantReturnsOfClasses = nameof(CovariantReturnsOfClasses);
    public const string DefaultImplementationsOfInterfaces = nameof(DefaultImplementationsOfInterfaces);
    public const string NumericIntPtr = nameof(NumericIntPtr);
    public const string UnmanagedSignatureCallingConvention = nameof(UnmanagedSignatureCallingConvention);
    public const string VirtualStaticsInInterfaces = nameof(VirtualStaticsInInterfaces);
}

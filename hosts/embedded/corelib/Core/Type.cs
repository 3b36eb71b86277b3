namespace System.Reflection
{
    public abstract unsafe class MemberInfo
    {
        private protected MemberInfo() { }

        public string Name => Native.TypeName(Info, TypeNameForm.Name);

        // Types are the only members that exist here.
        internal ClassInfo* Info => Unsafe.As<RuntimeType>(this).Handle;
    }
}

namespace System
{
    public abstract unsafe class Type : Reflection.MemberInfo
    {
        private protected Type() { }

        [Intrinsic] public static Type GetTypeFromHandle(RuntimeTypeHandle handle) => handle.Type;
        [Intrinsic] public static bool operator ==(Type left, Type right) => (object)left == right;
        [Intrinsic] public static bool operator !=(Type left, Type right) => (object)left != right;
        public bool Equals(Type o) => this == o;
        public override bool Equals(object o) => (object)this == o;
        public override int GetHashCode() => ((nint)Info).GetHashCode();
        public new Type GetType() => base.GetType();
        public RuntimeTypeHandle TypeHandle => new() { Type = Unsafe.As<RuntimeType>(this) };

        public string FullName => IsGenericParameter ? null : Native.TypeName(Info, TypeNameForm.FullName);
        public string Namespace => Native.TypeName(Info, TypeNameForm.Namespace) is { Length: > 0 } name ? name : null;
        public override string ToString() => Native.TypeName(Info, TypeNameForm.ToString);

        public bool IsValueType { [Intrinsic] get => Info->Is(ClassFlags.ValueType); }
        public bool IsEnum { [Intrinsic] get => Info->Is(ClassFlags.Enum); }
        public bool IsByRefLike { [Intrinsic] get => Info->Is(ClassFlags.ByRefLike); }
        public bool IsPrimitive { [Intrinsic] get => !IsEnum && HasPrimitiveKind; }
        public bool IsInterface => Info->Is(ClassFlags.Interface);
        public bool IsClass => !IsInterface && !IsValueType;
        public bool IsAbstract => Info->Is(ClassFlags.Abstract);
        public bool IsSealed => Info->Is(ClassFlags.Sealed);
        public bool IsArray => Info->Kind is ElementKind.Vector or ElementKind.Array;
        public bool IsSZArray => Info->Kind == ElementKind.Vector;
        public bool IsPointer => Info->Kind == ElementKind.Pointer;
        public bool IsByRef => Info->Kind == ElementKind.ByRef;
        public bool HasElementType => IsArray || IsPointer || IsByRef;
        public bool IsGenericType => Info->Is(ClassFlags.GenericInstance | ClassFlags.GenericDefinition);
        public bool IsGenericTypeDefinition => Info->Is(ClassFlags.GenericDefinition);
        public bool IsConstructedGenericType => IsGenericType && !IsGenericTypeDefinition;
        public bool IsGenericParameter => Info->Kind is ElementKind.TypeParameter or ElementKind.MethodParameter;

        [Intrinsic] public bool IsAssignableFrom(Type c) =>
            c is not null && (c == NullableValueType || Casts.CanCast(c.Info, Info));
        [Intrinsic] public bool IsAssignableTo(Type targetType) => targetType?.IsAssignableFrom(this) ?? false;
        public bool IsInstanceOfType(object o) => Casts.IsInstance(Info, o);
        public bool IsSubclassOf(Type c) => BaseType is { } parent && (parent == c || parent.IsSubclassOf(c));

        public Type BaseType => IsInterface ? null : Of(Info->Parent);
        public Type GetElementType() => HasElementType ? Of(Info->Related) : null;
        public int GetArrayRank() => IsArray ? Info->Rank : throw new ArgumentException("Must be an array type.");
        public Type MakeArrayType() => Of(Native.ArrayOf(Info, 0));
        public Type[] GenericTypeArguments => IsConstructedGenericType ? GetGenericArguments() : [];

        public Type GetGenericTypeDefinition() =>
            IsGenericTypeDefinition ? this :
            IsGenericType ? Of(Native.Definition(Info)) :
            throw new InvalidOperationException("This operation is only valid on generic types.");

        public Type[] GetGenericArguments()
        {
            var arguments = new List<Type>();
            while (IsGenericType && Of(Native.TypeArgument(Info, arguments.Count)) is { } next) arguments.Add(next);
            return arguments.ToArray();
        }

        public Type[] GetInterfaces()
        {
            var interfaces = new Type[Info->InterfaceCount];
            for (int i = 0; i < interfaces.Length; i++) interfaces[i] = Of(Info->Interfaces[i]);
            return interfaces;
        }

        internal Type NullableValueType => Info->Is(ClassFlags.Nullable) ? Of(Info->Related) : null;

        bool HasPrimitiveKind =>
            Info->Kind is >= ElementKind.Boolean and <= ElementKind.Double or ElementKind.IntPtr or ElementKind.UIntPtr;

        // These objects lie outside the heap, so an integer can hold one.
        internal static Type Of(ClassInfo* type) =>
            type == null ? null :
            type->TypeObject == 0 ? Native.TypeObject(type) :
            Unsafe.As<nint, Type>(ref Unsafe.AsRef(in type->TypeObject));
    }
}

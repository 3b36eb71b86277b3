namespace System.Collections.Generic;

public abstract class EqualityComparer<T> : IEqualityComparer<T>
{
    public static EqualityComparer<T> Default { [Intrinsic] get; } =
        (EqualityComparer<T>)DefaultComparers.Equality(typeof(T), typeof(IEquatable<T>));

    public static EqualityComparer<T> Create(Func<T, T, bool> equals, Func<T, int> getHashCode = null) =>
        new ByDelegates(Check.NotNull(equals), getHashCode);
    public abstract bool Equals(T x, T y);
    public abstract int GetHashCode(T obj);

    sealed class ByDelegates(Func<T, T, bool> equals, Func<T, int> hash) : EqualityComparer<T>
    {
        public override bool Equals(T x, T y) => equals(x, y);
        public override int GetHashCode(T obj) => hash == null ? throw new NotSupportedException() : hash(obj);
    }
}

public abstract class Comparer<T> : IComparer<T>, IComparer
{
    public static Comparer<T> Default { [Intrinsic] get; } =
        (Comparer<T>)DefaultComparers.Order(typeof(T), typeof(IComparable<T>));

    public static Comparer<T> Create(Comparison<T> comparison) => new ByDelegate(Check.NotNull(comparison));
    public abstract int Compare(T x, T y);
    int IComparer.Compare(object x, object y) => Compare((T)x, (T)y);

    sealed class ByDelegate(Comparison<T> comparison) : Comparer<T>
    {
        public override int Compare(T x, T y) => comparison(x, y);
    }
}

/// <summary>The loader makes the same choices, so that the compiler knows the class of a `Default`.</summary>
static class DefaultComparers
{
    public static object Equality(Type type, Type equatable) => Make(type, equatable,
        typeof(GenericEqualityComparer<>), typeof(NullableEqualityComparer<>), typeof(EnumEqualityComparer<>),
            typeof(ObjectEqualityComparer<>));

    public static object Order(Type type, Type comparable) => Make(type, comparable,
        typeof(GenericComparer<>), typeof(NullableComparer<>), typeof(EnumComparer<>), typeof(ObjectComparer<>));

    static unsafe object Make(Type type, Type contract, Type generic, Type nullable, Type enumeration, Type other) =>
        Casts.CanCast(type.Info, contract.Info) ? Activator.Instantiate(generic, type) :
        type.NullableValueType is { } value ? Activator.Instantiate(nullable, value) :
        Activator.Instantiate(type.IsEnum ? enumeration : other, type);
}

sealed class GenericEqualityComparer<T> : EqualityComparer<T> where T : IEquatable<T>
{
    public override bool Equals(T x, T y) => x == null ? y == null : y != null && x.Equals(y);
    public override int GetHashCode(T obj) => obj?.GetHashCode() ?? 0;
}

sealed class NullableEqualityComparer<T> : EqualityComparer<T?> where T : struct
{
    public override bool Equals(T? x, T? y) =>
        x.HasValue == y.HasValue && (!x.HasValue || EqualityComparer<T>.Default.Equals(x.value, y.value));
    public override int GetHashCode(T? obj) => obj.GetHashCode();
}

sealed unsafe class EnumEqualityComparer<T> : EqualityComparer<T> where T : struct, Enum
{
    public override bool Equals(T x, T y) => Bits(x) == Bits(y);
    public override int GetHashCode(T obj) => Bits(obj).GetHashCode();

    static ulong Bits(T value) =>
        sizeof(T) == 1 ? *(byte*)&value : sizeof(T) == 2 ? *(ushort*)&value : sizeof(T) == 4 ? *(uint*)&value :
            *(ulong*)&value;
}

sealed class ObjectEqualityComparer<T> : EqualityComparer<T>
{
    public override bool Equals(T x, T y) => x == null ? y == null : y != null && x.Equals(y);
    public override int GetHashCode(T obj) => obj?.GetHashCode() ?? 0;
}

sealed class GenericComparer<T> : Comparer<T> where T : IComparable<T>
{
    public override int Compare(T x, T y) => x == null ? (y == null ? 0 : -1) : y == null ? 1 : x.CompareTo(y);
}

sealed class NullableComparer<T> : Comparer<T?> where T : struct
{
    public override int Compare(T? x, T? y) =>
        x.HasValue && y.HasValue ? Comparer<T>.Default.Compare(x.value, y.value) : x.HasValue.CompareTo(y.HasValue);
}

sealed class EnumComparer<T> : Comparer<T> where T : struct, Enum
{
    public override int Compare(T x, T y) => x.CompareTo(y);
}

sealed class ObjectComparer<T> : Comparer<T>
{
    public override int Compare(T x, T y) =>
        (object)x == (object)y ? 0 : x == null ? -1 : y == null ? 1 :
        x is IComparable left ? left.CompareTo(y) :
        y is IComparable right ? -right.CompareTo(x) :
        throw new ArgumentException("At least one object must implement IComparable.");
}

public sealed class ReferenceEqualityComparer : IEqualityComparer<object>
{
    ReferenceEqualityComparer() { }

    public static ReferenceEqualityComparer Instance { get; } = new();

    public new bool Equals(object x, object y) => x == y;
    public int GetHashCode(object obj) => RuntimeHelpers.GetHashCode(obj);
}

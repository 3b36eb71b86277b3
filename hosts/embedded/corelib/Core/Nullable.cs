namespace System;

public struct Nullable<T> where T : struct
{
    // The runtime relies on this order.
    readonly bool hasValue;
    internal T value;

    public Nullable(T value)
    {
        this.value = value;
        hasValue = true;
    }

    public readonly bool HasValue => hasValue;

    public readonly T Value
    {
        get
        {
            if (!hasValue) Check.FailInvalid("Nullable object must have a value.");
            return value;
        }
    }

    public readonly T GetValueOrDefault() => value;
    public readonly T GetValueOrDefault(T defaultValue) => hasValue ? value : defaultValue;
    public override bool Equals(object other) => hasValue ? other != null && value.Equals(other) : other == null;
    public override int GetHashCode() => hasValue ? value.GetHashCode() : 0;
    public override string ToString() => hasValue ? value.ToString() : "";
    public static implicit operator T?(T value) => new T?(value);
    public static explicit operator T(T? value) => value.Value;
}

public static class Nullable
{
    public static Type GetUnderlyingType(Type nullableType) => Check.NotNull(nullableType).NullableValueType;
    public static int Compare<T>(T? n1, T? n2) where T : struct => Comparer<T?>.Default.Compare(n1, n2);
    public static bool Equals<T>(T? n1, T? n2) where T : struct => EqualityComparer<T?>.Default.Equals(n1, n2);
}

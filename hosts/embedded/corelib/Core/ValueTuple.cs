using static System.ValueTuple;

namespace System;

/// <summary>A tuple whose items can be listed, so that a long one can print those of its rest.</summary>
interface ITupleText
{
    string Items();
}

public struct ValueTuple
{
    public static ValueTuple<T1> Create<T1>(T1 item1) =>
        new(item1);
    public static ValueTuple<T1, T2> Create<T1, T2>(T1 item1, T2 item2) =>
        new(item1, item2);
    public static ValueTuple<T1, T2, T3> Create<T1, T2, T3>(T1 item1, T2 item2, T3 item3) =>
        new(item1, item2, item3);
    public static ValueTuple<T1, T2, T3, T4> Create<T1, T2, T3, T4>(T1 item1, T2 item2, T3 item3, T4 item4) =>
        new(item1, item2, item3, item4);
    public override string ToString() => "()";

    internal static bool Same<T>(T x, T y) => EqualityComparer<T>.Default.Equals(x, y);
    internal static bool Differ<T>(T x, T y, out int order) => (order = Comparer<T>.Default.Compare(x, y)) != 0;
}

public struct ValueTuple<T1>(T1 item1)
    : IEquatable<ValueTuple<T1>>, IComparable<ValueTuple<T1>>, IComparable, ITupleText
{
    public T1 Item1 = item1;

    public bool Equals(ValueTuple<T1> other) => Same(Item1, other.Item1);
    public int CompareTo(ValueTuple<T1> other) => Differ(Item1, other.Item1, out int order) ? order : 0;
    int IComparable.CompareTo(object other) => Check.Compare(this, other);
    public override bool Equals(object obj) => obj is ValueTuple<T1> other && Equals(other);
    public override int GetHashCode() => HashCode.Combine(Item1);
    public override string ToString() => "(" + ((ITupleText)this).Items() + ")";
    string ITupleText.Items() => $"{Item1}";
}

public struct ValueTuple<T1, T2>(T1 item1, T2 item2)
    : IEquatable<ValueTuple<T1, T2>>, IComparable<ValueTuple<T1, T2>>, IComparable, ITupleText
{
    public T1 Item1 = item1;
    public T2 Item2 = item2;

    public bool Equals(ValueTuple<T1, T2> other) => Same(Item1, other.Item1) && Same(Item2, other.Item2);
    public int CompareTo(ValueTuple<T1, T2> other) => Differ(Item1, other.Item1, out int order) ||
        Differ(Item2, other.Item2, out order) ? order : 0;
    int IComparable.CompareTo(object other) => Check.Compare(this, other);
    public override bool Equals(object obj) => obj is ValueTuple<T1, T2> other && Equals(other);
    public override int GetHashCode() => HashCode.Combine(Item1, Item2);
    public override string ToString() => "(" + ((ITupleText)this).Items() + ")";
    string ITupleText.Items() => $"{Item1}, {Item2}";
}

public struct ValueTuple<T1, T2, T3>(T1 item1, T2 item2, T3 item3)
    : IEquatable<ValueTuple<T1, T2, T3>>, IComparable<ValueTuple<T1, T2, T3>>, IComparable, ITupleText
{
    public T1 Item1 = item1;
    public T2 Item2 = item2;
    public T3 Item3 = item3;

    public bool Equals(ValueTuple<T1, T2, T3> other) => Same(Item1, other.Item1) && Same(Item2, other.Item2) &&
        Same(Item3, other.Item3);
    public int CompareTo(ValueTuple<T1, T2, T3> other) => Differ(Item1, other.Item1, out int order) ||
        Differ(Item2, other.Item2, out order) || Differ(Item3, other.Item3, out order) ? order : 0;
    int IComparable.CompareTo(object other) => Check.Compare(this, other);
    public override bool Equals(object obj) => obj is ValueTuple<T1, T2, T3> other && Equals(other);
    public override int GetHashCode() => HashCode.Combine(Item1, Item2, Item3);
    public override string ToString() => "(" + ((ITupleText)this).Items() + ")";
    string ITupleText.Items() => $"{Item1}, {Item2}, {Item3}";
}

public struct ValueTuple<T1, T2, T3, T4>(T1 item1, T2 item2, T3 item3, T4 item4)
    : IEquatable<ValueTuple<T1, T2, T3, T4>>, IComparable<ValueTuple<T1, T2, T3, T4>>, IComparable, ITupleText
{
    public T1 Item1 = item1;
    public T2 Item2 = item2;
    public T3 Item3 = item3;
    public T4 Item4 = item4;

    public bool Equals(ValueTuple<T1, T2, T3, T4> other) => Same(Item1, other.Item1) && Same(Item2, other.Item2) &&
        Same(Item3, other.Item3) && Same(Item4, other.Item4);
    public int CompareTo(ValueTuple<T1, T2, T3, T4> other) => Differ(Item1, other.Item1, out int order) ||
        Differ(Item2, other.Item2, out order) || Differ(Item3, other.Item3, out order) ||
        Differ(Item4, other.Item4, out order) ? order : 0;
    int IComparable.CompareTo(object other) => Check.Compare(this, other);
    public override bool Equals(object obj) => obj is ValueTuple<T1, T2, T3, T4> other && Equals(other);
    public override int GetHashCode() => HashCode.Combine(Item1, Item2, Item3, Item4);
    public override string ToString() => "(" + ((ITupleText)this).Items() + ")";
    string ITupleText.Items() => $"{Item1}, {Item2}, {Item3}, {Item4}";
}

public struct ValueTuple<T1, T2, T3, T4, T5>(T1 item1, T2 item2, T3 item3, T4 item4, T5 item5)
    : IEquatable<ValueTuple<T1, T2, T3, T4, T5>>,
    IComparable<ValueTuple<T1, T2, T3, T4, T5>>, IComparable, ITupleText
{
    public T1 Item1 = item1;
    public T2 Item2 = item2;
    public T3 Item3 = item3;
    public T4 Item4 = item4;
    public T5 Item5 = item5;

    public bool Equals(ValueTuple<T1, T2, T3, T4, T5> other) => Same(Item1, other.Item1) && Same(Item2, other.Item2) &&
        Same(Item3, other.Item3) && Same(Item4, other.Item4) && Same(Item5, other.Item5);
    public int CompareTo(ValueTuple<T1, T2, T3, T4, T5> other) => Differ(Item1, other.Item1, out int order) ||
        Differ(Item2, other.Item2, out order) || Differ(Item3, other.Item3, out order) ||
        Differ(Item4, other.Item4, out order) || Differ(Item5, other.Item5, out order) ? order : 0;
    int IComparable.CompareTo(object other) => Check.Compare(this, other);
    public override bool Equals(object obj) => obj is ValueTuple<T1, T2, T3, T4, T5> other && Equals(other);
    public override int GetHashCode() => HashCode.Combine(Item1, Item2, Item3, Item4, Item5);
    public override string ToString() => "(" + ((ITupleText)this).Items() + ")";
    string ITupleText.Items() => $"{Item1}, {Item2}, {Item3}, {Item4}, {Item5}";
}

public struct ValueTuple<T1, T2, T3, T4, T5, T6>(
    T1 item1, T2 item2, T3 item3, T4 item4, T5 item5, T6 item6)
    : IEquatable<ValueTuple<T1, T2, T3, T4, T5, T6>>,
    IComparable<ValueTuple<T1, T2, T3, T4, T5, T6>>, IComparable, ITupleText
{
    public T1 Item1 = item1;
    public T2 Item2 = item2;
    public T3 Item3 = item3;
    public T4 Item4 = item4;
    public T5 Item5 = item5;
    public T6 Item6 = item6;

    public bool Equals(ValueTuple<T1, T2, T3, T4, T5, T6> other) => Same(Item1, other.Item1) &&
        Same(Item2, other.Item2) && Same(Item3, other.Item3) && Same(Item4, other.Item4) && Same(Item5, other.Item5) &&
        Same(Item6, other.Item6);
    public int CompareTo(ValueTuple<T1, T2, T3, T4, T5, T6> other) => Differ(Item1, other.Item1, out int order) ||
        Differ(Item2, other.Item2, out order) || Differ(Item3, other.Item3, out order) ||
        Differ(Item4, other.Item4, out order) || Differ(Item5, other.Item5, out order) ||
        Differ(Item6, other.Item6, out order) ? order : 0;
    int IComparable.CompareTo(object other) => Check.Compare(this, other);
    public override bool Equals(object obj) => obj is ValueTuple<T1, T2, T3, T4, T5, T6> other && Equals(other);
    public override int GetHashCode() => HashCode.Combine(Item1, Item2, Item3, Item4, Item5, Item6);
    public override string ToString() => "(" + ((ITupleText)this).Items() + ")";
    string ITupleText.Items() => $"{Item1}, {Item2}, {Item3}, {Item4}, {Item5}, {Item6}";
}

public struct ValueTuple<T1, T2, T3, T4, T5, T6, T7>(
    T1 item1, T2 item2, T3 item3, T4 item4, T5 item5, T6 item6, T7 item7)
    : IEquatable<ValueTuple<T1, T2, T3, T4, T5, T6, T7>>,
    IComparable<ValueTuple<T1, T2, T3, T4, T5, T6, T7>>, IComparable, ITupleText
{
    public T1 Item1 = item1;
    public T2 Item2 = item2;
    public T3 Item3 = item3;
    public T4 Item4 = item4;
    public T5 Item5 = item5;
    public T6 Item6 = item6;
    public T7 Item7 = item7;

    public bool Equals(ValueTuple<T1, T2, T3, T4, T5, T6, T7> other) => Same(Item1, other.Item1) &&
        Same(Item2, other.Item2) && Same(Item3, other.Item3) && Same(Item4, other.Item4) && Same(Item5, other.Item5) &&
        Same(Item6, other.Item6) && Same(Item7, other.Item7);
    public int CompareTo(ValueTuple<T1, T2, T3, T4, T5, T6, T7> other) => Differ(Item1, other.Item1, out int order) ||
        Differ(Item2, other.Item2, out order) || Differ(Item3, other.Item3, out order) ||
        Differ(Item4, other.Item4, out order) || Differ(Item5, other.Item5, out order) ||
        Differ(Item6, other.Item6, out order) || Differ(Item7, other.Item7, out order) ? order : 0;
    int IComparable.CompareTo(object other) => Check.Compare(this, other);
    public override bool Equals(object obj) => obj is ValueTuple<T1, T2, T3, T4, T5, T6, T7> other && Equals(other);
    public override int GetHashCode() => HashCode.Combine(Item1, Item2, Item3, Item4, Item5, Item6, Item7);
    public override string ToString() => "(" + ((ITupleText)this).Items() + ")";
    string ITupleText.Items() =>
        $"{Item1}, {Item2}, {Item3}, {Item4}, {Item5}, {Item6}, {Item7}";
}

public struct ValueTuple<T1, T2, T3, T4, T5, T6, T7, TRest>(
    T1 item1, T2 item2, T3 item3, T4 item4, T5 item5, T6 item6, T7 item7, TRest rest)
    : IEquatable<ValueTuple<T1, T2, T3, T4, T5, T6, T7, TRest>>,
    IComparable<ValueTuple<T1, T2, T3, T4, T5, T6, T7, TRest>>, IComparable, ITupleText
    where TRest : struct
{
    public T1 Item1 = item1;
    public T2 Item2 = item2;
    public T3 Item3 = item3;
    public T4 Item4 = item4;
    public T5 Item5 = item5;
    public T6 Item6 = item6;
    public T7 Item7 = item7;
    public TRest Rest = rest;

    public bool Equals(ValueTuple<T1, T2, T3, T4, T5, T6, T7, TRest> other) => Same(Item1, other.Item1) &&
        Same(Item2, other.Item2) && Same(Item3, other.Item3) && Same(Item4, other.Item4) && Same(Item5, other.Item5) &&
        Same(Item6, other.Item6) && Same(Item7, other.Item7) && Same(Rest, other.Rest);
    public int CompareTo(ValueTuple<T1, T2, T3, T4, T5, T6, T7, TRest> other) =>
        Differ(Item1, other.Item1, out int order) || Differ(Item2, other.Item2, out order) ||
        Differ(Item3, other.Item3, out order) || Differ(Item4, other.Item4, out order) ||
        Differ(Item5, other.Item5, out order) || Differ(Item6, other.Item6, out order) ||
        Differ(Item7, other.Item7, out order) || Differ(Rest, other.Rest, out order) ? order : 0;
    int IComparable.CompareTo(object other) => Check.Compare(this, other);
    public override bool Equals(object obj) =>
        obj is ValueTuple<T1, T2, T3, T4, T5, T6, T7, TRest> other && Equals(other);
    public override int GetHashCode() => HashCode.Combine(Item1, Item2, Item3, Item4, Item5, Item6, Item7, Rest);
    public override string ToString() => "(" + ((ITupleText)this).Items() + ")";
    string ITupleText.Items() =>
        $"{Item1}, {Item2}, {Item3}, {Item4}, {Item5}, {Item6}, {Item7}, {((ITupleText)Rest).Items()}";
}

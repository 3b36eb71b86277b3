namespace System;

public static class Tuple
{
    public static Tuple<T1, T2> Create<T1, T2>(T1 item1, T2 item2) => new(item1, item2);
    public static Tuple<T1, T2, T3> Create<T1, T2, T3>(T1 item1, T2 item2, T3 item3) => new(item1, item2, item3);
}

public class Tuple<T1, T2>(T1 item1, T2 item2) : IComparable
{
    public T1 Item1 => item1;
    public T2 Item2 => item2;
    (T1, T2) Items => (item1, item2);

    public override bool Equals(object obj) => obj is Tuple<T1, T2> other && Items.Equals(other.Items);
    public override int GetHashCode() => Items.GetHashCode();
    public override string ToString() => Items.ToString();
    int IComparable.CompareTo(object obj) => Check.Compare(Items, obj is Tuple<T1, T2> other ? other.Items : obj);
}

public class Tuple<T1, T2, T3>(T1 item1, T2 item2, T3 item3) : IComparable
{
    public T1 Item1 => item1;
    public T2 Item2 => item2;
    public T3 Item3 => item3;
    (T1, T2, T3) Items => (item1, item2, item3);

    public override bool Equals(object obj) => obj is Tuple<T1, T2, T3> other && Items.Equals(other.Items);
    public override int GetHashCode() => Items.GetHashCode();
    public override string ToString() => Items.ToString();
    int IComparable.CompareTo(object obj) => Check.Compare(Items, obj is Tuple<T1, T2, T3> other ? other.Items : obj);
}

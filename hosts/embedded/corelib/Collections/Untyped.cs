namespace System.Collections;

/// <summary>Gives a generic collection the old, untyped interface.</summary>
interface IUntypedCollection : ICollection
{
    bool ICollection.IsSynchronized => false;
    object ICollection.SyncRoot => this;

    void ICollection.CopyTo(Array array, int index)
    {
        Check.Segment(index, Count, Check.NotNull(array).Length);
        foreach (object item in this) array.SetValue(item, index++);
    }
}

interface IUntypedList<T> : IList, IUntypedCollection
{
    private IList<T> Typed => (IList<T>)this;

    bool IList.IsFixedSize => Typed.IsReadOnly;
    bool IList.IsReadOnly => Typed.IsReadOnly;
    object IList.this[int index] { get => Typed[index]; set => Typed[index] = Item(value); }

    void IList.Clear() => Typed.Clear();
    bool IList.Contains(object value) => IndexOf(value) >= 0;
    int IList.IndexOf(object value) => Fits(value) ? Typed.IndexOf((T)value) : -1;
    void IList.Insert(int index, object value) => Typed.Insert(index, Item(value));
    void IList.Remove(object value) => _ = Fits(value) && Typed.Remove((T)value);
    void IList.RemoveAt(int index) => Typed.RemoveAt(index);

    int IList.Add(object value)
    {
        Typed.Add(Item(value));
        return Count - 1;
    }

    private static bool Fits(object value) => value is T || value == null && default(T) == null;

    private static T Item(object value) => Fits(value) ? (T)value : throw new ArgumentException(
        $"The value \"{Check.NotNull(value)}\" is not of type \"{typeof(T)}\" " +
        "and cannot be used in this generic collection.", nameof(value));
}

namespace System.Collections.ObjectModel;

public class ReadOnlyCollection<T>(IList<T> list) : IList<T>, IReadOnlyList<T>, IUntypedList<T>
{
    protected IList<T> Items { get; } = Check.NotNull(list);
    public int Count => Items.Count;
    public T this[int index] => Items[index];

    public bool Contains(T value) => Items.Contains(value);
    public int IndexOf(T value) => Items.IndexOf(value);
    public void CopyTo(T[] array, int index) => Items.CopyTo(array, index);
    public IEnumerator<T> GetEnumerator() => Items.GetEnumerator();
    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

    bool ICollection<T>.IsReadOnly => true;
    T IList<T>.this[int index] { get => Items[index]; set => throw ReadOnly(); }
    void ICollection<T>.Add(T item) => throw ReadOnly();
    void ICollection<T>.Clear() => throw ReadOnly();
    bool ICollection<T>.Remove(T item) => throw ReadOnly();
    void IList<T>.Insert(int index, T item) => throw ReadOnly();
    void IList<T>.RemoveAt(int index) => throw ReadOnly();

    static NotSupportedException ReadOnly() => new("Collection is read-only.");
}

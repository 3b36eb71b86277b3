using System.Linq;

namespace System.Collections.Generic;

public class HashSet<T> : ISet<T>, IReadOnlySet<T>
{
    HashTable<T, ValueTuple> _table;

    public HashSet() { }
    public HashSet(int capacity) => _table = new(capacity, null);
    public HashSet(IEqualityComparer<T> comparer) => _table = new(0, comparer);
    public HashSet(IEnumerable<T> collection) : this(collection, null) { }
    public HashSet(IEnumerable<T> collection, IEqualityComparer<T> comparer) : this(comparer) => UnionWith(collection);

    public int Count => _table.Count;
    public IEqualityComparer<T> Comparer => _table.Comparer;

    public bool Add(T item)
    {
        _table.FindOrAdd(item, out bool exists);
        return !exists;
    }

    public bool TryGetValue(T equalValue, out T actualValue)
    {
        int index = _table.Find(equalValue);
        actualValue = index < 0 ? default : _table.Entries[index].Key;
        return index >= 0;
    }

    public bool Contains(T item) => _table.Find(item) >= 0;
    public bool Remove(T item) => _table.Remove(item, out _);
    public int RemoveWhere(Predicate<T> match) => this.Count(item => match(item) && Remove(item));
    public void Clear() => _table.Clear();
    public void CopyTo(T[] array) => CopyTo(array, 0);
    public void CopyTo(T[] array, int arrayIndex) => Copying.Into(array, arrayIndex, this);

    public void UnionWith(IEnumerable<T> other)
    {
        foreach (T item in Check.NotNull(other)) Add(item);
    }

    public void ExceptWith(IEnumerable<T> other)
    {
        foreach (T item in Check.NotNull(other)) Remove(item);
    }

    public void SymmetricExceptWith(IEnumerable<T> other) =>
        ExceptWith(Alike(other).Where(item => !Add(item)).ToList());
    public void IntersectWith(IEnumerable<T> other) => ExceptWith(this.Except(other, Comparer));
    public bool IsSubsetOf(IEnumerable<T> other) => Alike(other).IsSupersetOf(this);
    public bool IsSupersetOf(IEnumerable<T> other) => other.All(Contains);
    public bool Overlaps(IEnumerable<T> other) => other.Any(Contains);
    public bool SetEquals(IEnumerable<T> other) => Alike(other) is var set && set.Count == Count && IsSupersetOf(set);

    public Enumerator GetEnumerator() => new(this);
    IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();
    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
    bool ICollection<T>.IsReadOnly => false;
    void ICollection<T>.Add(T item) => Add(item);

    HashSet<T> Alike(IEnumerable<T> other) => new(other, Comparer);

    public struct Enumerator : IEnumerator<T>
    {
        readonly HashSet<T> _set;
        readonly int _version;
        int _position;

        internal Enumerator(HashSet<T> set) => (_set, _version) = (set, set._table.Version);

        public T Current { get; private set; }
        object IEnumerator.Current => Current;

        public bool MoveNext()
        {
            bool hasNext = _set._table.Advance(ref _position, _version);
            Current = hasNext ? _set._table.Entries[_position - 1].Key : default;
            return hasNext;
        }

        void IEnumerator.Reset() => _position = 0;
        public void Dispose() { }
    }
}

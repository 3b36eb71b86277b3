namespace System.Collections.Generic;

public readonly struct KeyValuePair<TKey, TValue>(TKey key, TValue value)
{
    public TKey Key => key;
    public TValue Value => value;

    public void Deconstruct(out TKey key, out TValue value) => (key, value) = (Key, Value);
    public override string ToString() => $"[{Key}, {Value}]";
}

public static class KeyValuePair
{
    public static KeyValuePair<TKey, TValue> Create<TKey, TValue>(TKey key, TValue value) => new(key, value);
}

public class Dictionary<TKey, TValue> : IDictionary<TKey, TValue>, IReadOnlyDictionary<TKey, TValue>, IUntypedCollection
{
    HashTable<TKey, TValue> _table;

    public Dictionary() { }
    public Dictionary(int capacity) : this(capacity, null) { }
    public Dictionary(IEqualityComparer<TKey> comparer) : this(0, comparer) { }
    public Dictionary(int capacity, IEqualityComparer<TKey> comparer) => _table = new(capacity, comparer);
    public Dictionary(IDictionary<TKey, TValue> dictionary) : this(dictionary, null) { }
    public Dictionary(IEnumerable<KeyValuePair<TKey, TValue>> collection) : this(collection, null) { }
    public Dictionary(IDictionary<TKey, TValue> dictionary, IEqualityComparer<TKey> comparer)
        : this((IEnumerable<KeyValuePair<TKey, TValue>>)dictionary, comparer) { }

    public Dictionary(IEnumerable<KeyValuePair<TKey, TValue>> collection, IEqualityComparer<TKey> comparer)
        : this(comparer)
    {
        foreach ((TKey key, TValue value) in Check.NotNull(collection)) Add(key, value);
    }

    public int Count => _table.Count;
    public IEqualityComparer<TKey> Comparer => _table.Comparer;
    public KeyCollection Keys => new(this);
    public ValueCollection Values => new(this);

    public TValue this[TKey key]
    {
        get => TryGetValue(key, out TValue value) ? value : throw Missing(key);
        set => FindOrAdd(key, out _) = value;
    }

    public void Add(TKey key, TValue value)
    {
        if (!TryAdd(key, value))
            throw new ArgumentException("An item with the same key has already been added. Key: " + key);
    }

    public bool TryAdd(TKey key, TValue value)
    {
        ref TValue slot = ref FindOrAdd(key, out bool exists);
        if (!exists) slot = value;
        return !exists;
    }

    public bool TryGetValue(TKey key, out TValue value)
    {
        int index = _table.Find(Check.NotNull(key));
        value = index < 0 ? default : _table.Entries[index].Value;
        return index >= 0;
    }

    public bool ContainsKey(TKey key) => _table.Find(Check.NotNull(key)) >= 0;
    public bool ContainsValue(TValue value) => Linq.Enumerable.Any(Values, held => ValueTuple.Same(held, value));
    public bool Remove(TKey key) => Remove(key, out _);
    public bool Remove(TKey key, out TValue value) => _table.Remove(Check.NotNull(key), out value);
    public void Clear() => _table.Clear();
    public int EnsureCapacity(int capacity) => _table.Reserve(capacity);
    public Enumerator GetEnumerator() => new(this);

    IEnumerator<KeyValuePair<TKey, TValue>> IEnumerable<KeyValuePair<TKey, TValue>>.GetEnumerator() => GetEnumerator();
    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
    ICollection<TKey> IDictionary<TKey, TValue>.Keys => Keys;
    ICollection<TValue> IDictionary<TKey, TValue>.Values => Values;
    IEnumerable<TKey> IReadOnlyDictionary<TKey, TValue>.Keys => Keys;
    IEnumerable<TValue> IReadOnlyDictionary<TKey, TValue>.Values => Values;
    bool ICollection<KeyValuePair<TKey, TValue>>.IsReadOnly => false;
    void ICollection<KeyValuePair<TKey, TValue>>.Add(KeyValuePair<TKey, TValue> item) => Add(item.Key, item.Value);
    bool ICollection<KeyValuePair<TKey, TValue>>.Contains(KeyValuePair<TKey, TValue> item) => Holds(item);
    bool ICollection<KeyValuePair<TKey, TValue>>.Remove(KeyValuePair<TKey, TValue> item) =>
        Holds(item) && Remove(item.Key);
    void ICollection<KeyValuePair<TKey, TValue>>.CopyTo(KeyValuePair<TKey, TValue>[] array, int index) =>
        Copying.Into(array, index, this);

    internal ref TValue Find(TKey key)
    {
        int index = _table.Find(Check.NotNull(key));
        return ref index < 0 ? ref Unsafe.NullRef<TValue>() : ref _table.Entries[index].Value;
    }

    internal ref TValue FindOrAdd(TKey key, out bool exists)
    {
        int index = _table.FindOrAdd(Check.NotNull(key), out exists);
        return ref _table.Entries[index].Value;
    }

    bool Holds(KeyValuePair<TKey, TValue> item) =>
        TryGetValue(item.Key, out TValue value) && ValueTuple.Same(value, item.Value);
    static KeyNotFoundException Missing(object key) =>
        new("The given key '" + key + "' was not present in the dictionary.");

    public struct Enumerator : IEnumerator<KeyValuePair<TKey, TValue>>
    {
        readonly Dictionary<TKey, TValue> _owner;
        readonly int _version;
        int _position;

        internal Enumerator(Dictionary<TKey, TValue> owner) => (_owner, _version) = (owner, owner._table.Version);

        public KeyValuePair<TKey, TValue> Current { get; private set; }
        object IEnumerator.Current => Current;

        public bool MoveNext()
        {
            if (!_owner._table.Advance(ref _position, _version)) return false;
            ref var entry = ref _owner._table.Entries[_position - 1];
            Current = new(entry.Key, entry.Value);
            return true;
        }

        void IEnumerator.Reset() => Rewind();
        internal void Rewind() => _position = 0;
        public void Dispose() { }
    }

    public sealed class KeyCollection(Dictionary<TKey, TValue> dictionary)
        : ICollection<TKey>, IReadOnlyCollection<TKey>, IUntypedCollection
    {
        public int Count => dictionary.Count;
        bool ICollection<TKey>.IsReadOnly => true;

        public bool Contains(TKey item) => dictionary.ContainsKey(item);
        public void CopyTo(TKey[] array, int index) => Copying.Into(array, index, this);
        public Enumerator GetEnumerator() => new() { Pairs = dictionary.GetEnumerator() };
        IEnumerator<TKey> IEnumerable<TKey>.GetEnumerator() => GetEnumerator();
        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
        void ICollection<TKey>.Add(TKey item) => throw new NotSupportedException();
        void ICollection<TKey>.Clear() => throw new NotSupportedException();
        bool ICollection<TKey>.Remove(TKey item) => throw new NotSupportedException();

        public struct Enumerator : IEnumerator<TKey>
        {
            internal Dictionary<TKey, TValue>.Enumerator Pairs;

            public TKey Current => Pairs.Current.Key;
            object IEnumerator.Current => Current;

            public bool MoveNext() => Pairs.MoveNext();
            void IEnumerator.Reset() => Pairs.Rewind();
            public void Dispose() { }
        }
    }

    public sealed class ValueCollection(Dictionary<TKey, TValue> dictionary)
        : ICollection<TValue>, IReadOnlyCollection<TValue>, IUntypedCollection
    {
        public int Count => dictionary.Count;
        bool ICollection<TValue>.IsReadOnly => true;

        public void CopyTo(TValue[] array, int index) => Copying.Into(array, index, this);
        public Enumerator GetEnumerator() => new() { Pairs = dictionary.GetEnumerator() };
        IEnumerator<TValue> IEnumerable<TValue>.GetEnumerator() => GetEnumerator();
        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
        bool ICollection<TValue>.Contains(TValue item) => dictionary.ContainsValue(item);
        void ICollection<TValue>.Add(TValue item) => throw new NotSupportedException();
        void ICollection<TValue>.Clear() => throw new NotSupportedException();
        bool ICollection<TValue>.Remove(TValue item) => throw new NotSupportedException();

        public struct Enumerator : IEnumerator<TValue>
        {
            internal Dictionary<TKey, TValue>.Enumerator Pairs;

            public TValue Current => Pairs.Current.Value;
            object IEnumerator.Current => Current;

            public bool MoveNext() => Pairs.MoveNext();
            void IEnumerator.Reset() => Pairs.Rewind();
            public void Dispose() { }
        }
    }
}

static class Copying
{
    public static void Into<T>(T[] array, int index, IReadOnlyCollection<T> items)
    {
        Check.Segment(index, items.Count, Check.NotNull(array).Length);
        foreach (T item in items) array[index++] = item;
    }
}

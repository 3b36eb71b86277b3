namespace System.Collections.Generic;

/// <summary>
/// The chained table under dictionaries and sets. Entries stay in the order of insertion, and a new one takes the slot
/// that was freed last. Programs come to rely on that order, which is .NET's.
/// </summary>
struct HashTable<TKey, TValue>
{
    public struct Entry
    {
        /// <summary>Negative in a free entry.</summary>
        public int Hash;
        /// <summary>A link is an index plus one.</summary>
        public int Next;
        public TKey Key;
        public TValue Value;
    }

    /// <summary>Null for the default.</summary>
    readonly IEqualityComparer<TKey> _comparer;
    int[] _buckets;
    int _used, _free;
    public Entry[] Entries;
    public int Count;
    /// <summary>Counts insertions. Removing is allowed during an enumeration.</summary>
    public int Version;

    public HashTable(int capacity, IEqualityComparer<TKey> comparer)
    {
        _comparer = comparer;
        Reserve(capacity);
    }

    public readonly IEqualityComparer<TKey> Comparer => _comparer ?? EqualityComparer<TKey>.Default;

    /// <summary>The index of the entry, or -1.</summary>
    public readonly int Find(TKey key) => Count == 0 ? -1 : LinkTo(key, HashOf(key)) - 1;

    public int FindOrAdd(TKey key, out bool exists)
    {
        int hash = HashOf(key), link = Count == 0 ? 0 : LinkTo(key, hash);
        exists = link != 0;
        if (exists) return link - 1;
        if (Count == (Entries?.Length ?? 0)) Reserve(Count + 1);
        if (_free == 0) link = ++_used;
        else (link, _free) = (_free, Entries[_free - 1].Next);
        ref int bucket = ref Bucket(hash);
        Entries[link - 1] = new Entry { Hash = hash, Next = bucket, Key = key };
        bucket = link;
        Count++;
        Version++;
        return link - 1;
    }

    public bool Remove(TKey key, out TValue value)
    {
        value = default;
        if (Count == 0) return false;
        ref int link = ref LinkTo(key, HashOf(key));
        if (link == 0) return false;
        ref Entry entry = ref Entries[link - 1];
        (value, link, entry, _free) = (entry.Value, entry.Next, new Entry { Hash = -1, Next = _free }, link);
        Count--;
        return true;
    }

    public void Clear()
    {
        if (_used == 0) return;
        Array.Clear(_buckets);
        Array.Clear(Entries, 0, _used);
        _used = _free = Count = 0;
    }

    public int Reserve(int capacity)
    {
        if (Check.NotNegative(capacity) <= (Entries?.Length ?? 0)) return Entries?.Length ?? 0;
        int size = checked((int)BitOperations.RoundUpToPowerOf2((uint)Math.Max(capacity, 4)));
        var buckets = new int[size];
        Array.Resize(ref Entries, size);
        _buckets = buckets;
        for (int i = 0; i < _used; i++)
        {
            ref Entry entry = ref Entries[i];
            if (entry.Hash >= 0) (entry.Next, Bucket(entry.Hash)) = (Bucket(entry.Hash), i + 1);
        }
        return size;
    }

    /// <summary>Steps an enumeration, whose position starts at zero, to just past the next entry.</summary>
    public readonly bool Advance(ref int position, int version)
    {
        Check.Version(version, Version);
        while (position < _used)
            if (Entries[position++].Hash >= 0) return true;
        return false;
    }

    /// <summary>The link that leads to the key's entry, or the zero that ends its chain.</summary>
    readonly ref int LinkTo(TKey key, int hash)
    {
        Entry[] entries = Entries;
        ref int link = ref Bucket(hash);
        for (int steps = 0; link != 0; steps++)
        {
            ref Entry entry = ref entries[link - 1];
            if (entry.Hash == hash && (_comparer == null ? EqualityComparer<TKey>.Default.Equals(entry.Key, key) :
                _comparer.Equals(entry.Key, key))) break;
            if (steps > entries.Length)
                Check.FailInvalid("Operations that change non-concurrent collections must have exclusive access.");
            link = ref entry.Next;
        }
        return ref link;
    }

    [MethodImpl(AggressiveInlining)]
    readonly int HashOf(TKey key) => key == null ? 0 : int.MaxValue &
        (_comparer != null ? _comparer.GetHashCode(key) :
            typeof(TKey).IsEnum ? EqualityComparer<TKey>.Default.GetHashCode(key) : key.GetHashCode());

    // The multiplication spreads the hash into the high bits, which choose the bucket.
    [MethodImpl(AggressiveInlining)]
    readonly ref int Bucket(int hash) =>
        ref _buckets[(int)((ulong)((uint)hash * 0x9E37_79B1) * (uint)_buckets.Length >> 32)];
}

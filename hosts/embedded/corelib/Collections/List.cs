using System.Collections.ObjectModel;

namespace System.Collections.Generic;

static class Growth
{
    public static int Next(int capacity, int least) =>
        Math.Max(least, capacity == 0 ? 4 : (int)Math.Min(2L * capacity, Array.MaxLength));
}

public class List<T> : IList<T>, IReadOnlyList<T>, IUntypedList<T>
{
    T[] _items;
    int _count, _version;

    public List() => _items = [];
    public List(int capacity) => _items = new T[Check.NotNegative(capacity)];
    public List(IEnumerable<T> collection) : this(collection is ICollection<T> known ? known.Count : 0) =>
        AddRange(collection);

    public int Count => _count;

    public int Capacity
    {
        get => _items.Length;
        set => Array.Resize(ref _items, value >= _count ? value :
            throw new ArgumentOutOfRangeException(nameof(value), "capacity was less than the current size."));
    }

    public T this[int index]
    {
        get
        {
            Check.Index(index, _count);
            return _items[index];
        }
        set
        {
            Check.Index(index, _count);
            _items[index] = value;
            _version++;
        }
    }

    [MethodImpl(AggressiveInlining)]
    public void Add(T item)
    {
        if (_count == _items.Length) EnsureCapacity(_count + 1);
        _items[_count++] = item;
        _version++;
    }

    public void AddRange(IEnumerable<T> collection) => InsertRange(_count, collection);

    public void Insert(int index, T item)
    {
        if ((uint)index > (uint)_count)
            throw new ArgumentOutOfRangeException(nameof(index), "Index must be within the bounds of the List.");
        OpenGap(index, 1);
        _items[index] = item;
    }

    public void InsertRange(int index, IEnumerable<T> collection)
    {
        Check.Position(index, _count);
        if (Check.NotNull(collection) is not ICollection<T> known)
        {
            foreach (T item in collection) Insert(index++, item);
            return;
        }
        int added = known.Count;
        if (added == 0) return;
        // The list changes only after the copy, since the collection may be a view of it, or may throw.
        EnsureCapacity(checked(_count + added));
        known.CopyTo(_items, _count);
        if (index == _count) SetCount(_count + added);
        else
        {
            T[] inserted = _items[_count..(_count + added)];
            OpenGap(index, added);
            inserted.CopyTo(Items[index..]);
        }
    }

    public void Clear() => SetCount(0);

    public bool Remove(T item)
    {
        int index = IndexOf(item);
        if (index >= 0) RemoveAt(index);
        return index >= 0;
    }

    public void RemoveAt(int index)
    {
        Check.Index(index, _count);
        RemoveRange(index, 1);
    }

    public void RemoveRange(int index, int count)
    {
        Check.Segment(index, count, _count);
        if (count == 0) return;
        if (index + count < _count) Items[(index + count)..].CopyTo(Items[index..]);
        SetCount(_count - count);
    }

    public int RemoveAll(Predicate<T> match)
    {
        Check.NotNull(match);
        int kept = 0, before = _count;
        for (int i = 0; i < _count; i++)
            if (!match(_items[i])) _items[kept++] = _items[i];
        if (kept < before) SetCount(kept);
        return before - kept;
    }

    public int EnsureCapacity(int capacity)
    {
        if (Check.NotNegative(capacity) > Capacity) Capacity = Growth.Next(Capacity, capacity);
        return Capacity;
    }

    public void TrimExcess() => Capacity = _count < Capacity * 0.9 ? _count : Capacity;

    public bool Contains(T item) => IndexOf(item) >= 0;
    public int IndexOf(T item) => MemoryExtensions.Find(Items, item);
    public int IndexOf(T item, int index) => Array.IndexOf(_items, item, index, _count - index);
    public int LastIndexOf(T item) => MemoryExtensions.FindLast(Items, item);
    public int BinarySearch(T item) => BinarySearch(item, null);
    public int BinarySearch(T item, IComparer<T> comparer) => Array.BinarySearch(_items, 0, _count, item, comparer);
    public bool Exists(Predicate<T> match) => FindIndex(match) >= 0;
    public bool TrueForAll(Predicate<T> match) => Matches.First(Items, match, false) < 0;
    public int FindIndex(Predicate<T> match) => Matches.First(Items, match);
    public int FindIndex(int startIndex, Predicate<T> match) =>
        MemoryExtensions.Offset(Matches.First(Items[startIndex..], match), startIndex);
    public int FindLastIndex(Predicate<T> match) => Matches.Last(Items, match);
    public T Find(Predicate<T> match) => FindIndex(match) is >= 0 and var at ? _items[at] : default;
    public T FindLast(Predicate<T> match) => FindLastIndex(match) is >= 0 and var at ? _items[at] : default;
    public List<T> FindAll(Predicate<T> match) => Matches.All(Items, match);

    public void Reverse() => Reverse(0, _count);
    public void Reverse(int index, int count) => Change(index, count).Reverse();
    public void Sort() => Change(0, _count).Sort();
    public void Sort(Comparison<T> comparison) => Change(0, _count).Sort(comparison);
    public void Sort(IComparer<T> comparer) => Sort(0, _count, comparer);
    public void Sort(int index, int count, IComparer<T> comparer) => Change(index, count).Sort(comparer);

    public T[] ToArray() => Items.ToArray();
    public void CopyTo(T[] array) => CopyTo(array, 0);
    public void CopyTo(T[] array, int arrayIndex) => Array.Copy(_items, 0, array, arrayIndex, _count);
    public ReadOnlyCollection<T> AsReadOnly() => new(this);
    public List<TOutput> ConvertAll<TOutput>(Converter<T, TOutput> converter) =>
        new(Array.ConvertAll(ToArray(), converter));
    public List<T> Slice(int start, int length) => GetRange(start, length);

    public List<T> GetRange(int index, int count)
    {
        Check.Segment(index, count, _count);
        return new List<T> { _items = Items.Slice(index, count).ToArray(), _count = count };
    }

    public void ForEach(Action<T> action)
    {
        Check.NotNull(action);
        foreach (T item in this) action(item);
    }

    public Enumerator GetEnumerator() => new(this);
    IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();
    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
    bool ICollection<T>.IsReadOnly => false;

    internal Span<T> Items
    {
        get
        {
            // Read once, so that a racing thread cannot pair one array with the length of another.
            T[] items = _items;
            return new Span<T>(ref MemoryMarshal.GetArrayDataReference(items), items.Length)[.._count];
        }
    }

    internal void SetCount(int count)
    {
        if (count > _count) EnsureCapacity(count);
        else if (RuntimeHelpers.IsReferenceOrContainsReferences<T>()) Items[count..].Clear();
        _count = count;
        _version++;
    }

    void OpenGap(int index, int count)
    {
        SetCount(checked(_count + count));
        if (index + count < _count) Items[index..^count].CopyTo(Items[(index + count)..]);
    }

    Span<T> Change(int index, int count)
    {
        Check.Segment(index, count, _count);
        _version++;
        return Items.Slice(index, count);
    }

    public struct Enumerator : IEnumerator<T>
    {
        readonly List<T> _list;
        readonly int _version;
        int _next;
        T _current;

        internal Enumerator(List<T> list) => (_list, _version) = (list, list._version);

        public T Current => _current;
        object IEnumerator.Current => _current;

        [MethodImpl(AggressiveInlining)]
        public bool MoveNext()
        {
            Check.Version(_version, _list._version);
            if (_next >= _list._count)
            {
                _current = default;
                return false;
            }
            _current = _list._items[_next++];
            return true;
        }

        void IEnumerator.Reset() => (_next, _current) = (0, default);
        public void Dispose() { }
    }
}

public static class CollectionExtensions
{
    public static void AddRange<T>(this List<T> list, params ReadOnlySpan<T> source)
    {
        foreach (T item in source) list.Add(item);
    }

    public static TValue GetValueOrDefault<TKey, TValue>(this IReadOnlyDictionary<TKey, TValue> dictionary, TKey key) =>
        dictionary.GetValueOrDefault(key, default);
    public static TValue GetValueOrDefault<TKey, TValue>(
        this IReadOnlyDictionary<TKey, TValue> dictionary, TKey key, TValue defaultValue) =>
        dictionary.TryGetValue(key, out TValue value) ? value : defaultValue;
}

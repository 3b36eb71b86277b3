namespace System;

/// <summary>Introsort: quicksort, with insertion for short ranges and a heap once it runs too deep.</summary>
readonly ref struct Sorter<TKey, TValue>
{
    const int ShortRange = 16;
    readonly Span<TKey> _keys;
    /// <summary>These move with the keys, if there are any.</summary>
    readonly Span<TValue> _items;
    readonly Comparison<TKey> _comparison;

    Sorter(Span<TKey> keys, Span<TValue> items, Comparison<TKey> comparison)
    {
        _keys = keys;
        _items = items;
        _comparison = comparison;
    }

    public static void Sort(Span<TKey> keys, Span<TValue> items, Comparison<TKey> comparison)
    {
        var sorter = new Sorter<TKey, TValue>(keys, items, comparison);
        try { sorter.Sort(0, keys.Length - 1, depth: 2 * int.Log2(keys.Length) + 2); }
        catch (IndexOutOfRangeException)
        {
            throw new ArgumentException(
                "Unable to sort because the IComparer.Compare() method returns inconsistent results.");
        }
        catch (Exception cause)
        {
            throw new InvalidOperationException("Failed to compare two elements in the array.", cause);
        }
    }

    void Sort(int low, int high, int depth)
    {
        for (; high - low >= ShortRange && depth > 0; depth--)
        {
            int pivot = Partition(low, high);
            Sort(pivot + 1, high, depth - 1);
            high = pivot - 1;
        }
        if (high - low >= ShortRange) SortByHeap(low, high - low + 1);
        else if (high - low == 1) Order(low, high);
        else if (high - low == 2) Order(low, low + 1, high);
        else SortByInsertion(low, high);
    }

    int Partition(int low, int high)
    {
        int middle = (low + high) >>> 1, parked = --high;
        Order(low, middle, parked + 1);
        TKey pivot = _keys[middle];
        Swap(middle, parked);
        while (true)
        {
            do low++; while (Compare(_keys[low], pivot) < 0);
            do high--; while (Compare(pivot, _keys[high]) < 0);
            if (low >= high) break;
            Swap(low, high);
        }
        Swap(low, parked);
        return low;
    }

    void SortByInsertion(int low, int high)
    {
        for (int next = low + 1; next <= high; next++)
            for (int at = next; at > low && Compare(_keys[at], _keys[at - 1]) < 0; at--) Swap(at, at - 1);
    }

    void SortByHeap(int start, int count)
    {
        for (int node = count / 2 - 1; node >= 0; node--) Sink(start, node, count);
        while (--count > 0)
        {
            Swap(start, start + count);
            Sink(start, 0, count);
        }
    }

    void Sink(int start, int node, int count)
    {
        while (node < count / 2)
        {
            int child = 2 * node + 1;
            if (child + 1 < count && Compare(_keys[start + child], _keys[start + child + 1]) < 0) child++;
            if (Compare(_keys[start + node], _keys[start + child]) >= 0) return;
            Swap(start + node, start + child);
            node = child;
        }
    }

    void Order(int first, int second, int third)
    {
        Order(first, second);
        Order(first, third);
        Order(second, third);
    }

    void Order(int first, int second)
    {
        if (Compare(_keys[first], _keys[second]) > 0) Swap(first, second);
    }

    [MethodImpl(AggressiveInlining)]
    int Compare(TKey x, TKey y) => _comparison == null ? Comparer<TKey>.Default.Compare(x, y) : _comparison(x, y);

    [MethodImpl(AggressiveInlining)]
    void Swap(int i, int j)
    {
        (_keys[i], _keys[j]) = (_keys[j], _keys[i]);
        if (!_items.IsEmpty) (_items[i], _items[j]) = (_items[j], _items[i]);
    }
}

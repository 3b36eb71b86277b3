namespace System.Collections.Generic;

/// <summary>A heap in which each node has four children.</summary>
public class PriorityQueue<TElement, TPriority>(IComparer<TPriority> comparer)
{
    const int Arity = 4;
    readonly List<(TElement Element, TPriority Priority)> _heap = new();

    public PriorityQueue() : this(null) { }

    public int Count => _heap.Count;
    public IComparer<TPriority> Comparer { get; } = comparer ?? Comparer<TPriority>.Default;

    public void Enqueue(TElement element, TPriority priority)
    {
        int at = Count;
        _heap.Add(default);
        for (int parent; at > 0 && Precedes(priority, _heap[parent = (at - 1) / Arity].Priority); at = parent)
            _heap[at] = _heap[parent];
        _heap[at] = (element, priority);
    }

    public bool TryPeek(out TElement element, out TPriority priority)
    {
        (element, priority) = Count == 0 ? default : _heap[0];
        return Count != 0;
    }

    public bool TryDequeue(out TElement element, out TPriority priority)
    {
        if (!TryPeek(out element, out priority)) return false;
        int at = 0, last = Count - 1;
        for (int first; (first = at * Arity + 1) < last;)
        {
            int least = first;
            for (int child = first + 1; child < Math.Min(first + Arity, last); child++)
                if (Precedes(_heap[child].Priority, _heap[least].Priority)) least = child;
            if (!Precedes(_heap[least].Priority, _heap[last].Priority)) break;
            (_heap[at], at) = (_heap[least], least);
        }
        _heap[at] = _heap[last];
        _heap.RemoveAt(last);
        return true;
    }

    public TElement Peek() =>
        TryPeek(out TElement element, out _) ? element : throw new InvalidOperationException("Queue empty.");
    public TElement Dequeue() => TryDequeue(out TElement element, out _) ? element : Peek();
    public void Clear() => _heap.Clear();

    bool Precedes(TPriority x, TPriority y) => Comparer.Compare(x, y) < 0;
}

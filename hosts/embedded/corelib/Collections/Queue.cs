namespace System.Collections.Generic;

public class Queue<T> : IReadOnlyCollection<T>, IUntypedCollection
{
    T[] _ring;
    int _head, _count, _version;

    public Queue() => _ring = [];
    public Queue(int capacity) => _ring = new T[Check.NotNegative(capacity)];
    public Queue(IEnumerable<T> collection) => _count = (_ring = Linq.Enumerable.ToArray(collection)).Length;

    public int Count => _count;

    public void Enqueue(T item)
    {
        if (_count == _ring.Length) (_ring, _head) = (Unroll(Growth.Next(_count, _count + 1)), 0);
        _ring[Slot(_count++)] = item;
        _version++;
    }

    public bool TryPeek(out T result)
    {
        result = _count == 0 ? default : _ring[_head];
        return _count != 0;
    }

    public bool TryDequeue(out T result)
    {
        if (!TryPeek(out result)) return false;
        _ring[_head] = default;
        _head = Slot(1);
        _count--;
        _version++;
        return true;
    }

    public T Peek() => TryPeek(out T item) ? item : throw Empty();
    public T Dequeue() => TryDequeue(out T item) ? item : throw Empty();
    public bool Contains(T item) => Linq.Enumerable.Contains(this, item);
    public void Clear() => (_ring, _head, _count, _version) = ([], 0, 0, _version + 1);
    public T[] ToArray() => Unroll(_count);
    public void CopyTo(T[] array, int arrayIndex) => Copying.Into(array, arrayIndex, this);
    public Enumerator GetEnumerator() => new(this);
    IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();
    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

    int Slot(int index) => index < _ring.Length - _head ? _head + index : index - (_ring.Length - _head);

    T[] Unroll(int length)
    {
        var items = new T[length];
        for (int i = 0; i < _count; i++) items[i] = _ring[Slot(i)];
        return items;
    }

    static InvalidOperationException Empty() => new("Queue empty.");

    public struct Enumerator : IEnumerator<T>
    {
        readonly Queue<T> _queue;
        readonly int _version;
        int _next;

        internal Enumerator(Queue<T> queue) => (_queue, _version) = (queue, queue._version);

        public T Current { get; private set; }
        object IEnumerator.Current => Current;

        public bool MoveNext()
        {
            Check.Version(_version, _queue._version);
            if (_next == _queue._count) return false;
            Current = _queue._ring[_queue.Slot(_next++)];
            return true;
        }

        void IEnumerator.Reset() => _next = 0;
        public void Dispose() { }
    }
}

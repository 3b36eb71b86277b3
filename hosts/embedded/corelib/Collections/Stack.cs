namespace System.Collections.Generic;

public class Stack<T> : IReadOnlyCollection<T>, IUntypedCollection
{
    T[] _items;
    int _count, _version;

    public Stack() => _items = [];
    public Stack(int capacity) => _items = new T[Check.NotNegative(capacity)];
    public Stack(IEnumerable<T> collection) => _count = (_items = Linq.Enumerable.ToArray(collection)).Length;

    public int Count => _count;

    public void Push(T item)
    {
        if (_count == _items.Length) Array.Resize(ref _items, Growth.Next(_count, _count + 1));
        _items[_count++] = item;
        _version++;
    }

    public bool TryPeek(out T result)
    {
        result = _count == 0 ? default : _items[_count - 1];
        return _count != 0;
    }

    public bool TryPop(out T result)
    {
        if (!TryPeek(out result)) return false;
        _items[--_count] = default;
        _version++;
        return true;
    }

    public T Peek() => TryPeek(out T item) ? item : throw Empty();
    public T Pop() => TryPop(out T item) ? item : throw Empty();
    public bool Contains(T item) => Array.IndexOf(_items, item, 0, _count) >= 0;
    public void Clear() => (_items, _count, _version) = ([], 0, _version + 1);
    public T[] ToArray() => Linq.Enumerable.ToArray(this);
    public void CopyTo(T[] array, int arrayIndex) => Copying.Into(array, arrayIndex, this);
    public Enumerator GetEnumerator() => new(this);
    IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();
    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

    static InvalidOperationException Empty() => new("Stack empty.");

    public struct Enumerator : IEnumerator<T>
    {
        readonly Stack<T> _stack;
        readonly int _version;
        int _left;

        internal Enumerator(Stack<T> stack) => (_stack, _version, _left) = (stack, stack._version, stack._count);

        public T Current { get; private set; }
        object IEnumerator.Current => Current;

        public bool MoveNext()
        {
            Check.Version(_version, _stack._version);
            if (_left == 0) return false;
            Current = _stack._items[--_left];
            return true;
        }

        void IEnumerator.Reset() => _left = _stack._count;
        public void Dispose() { }
    }
}

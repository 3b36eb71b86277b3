namespace System.Linq;

public interface IGrouping<out TKey, out TElement> : IEnumerable<TElement>
{
    TKey Key { get; }
}

public interface IOrderedEnumerable<out T> : IEnumerable<T>
{
    IOrderedEnumerable<T> CreateOrderedEnumerable<TKey>(
        Func<T, TKey> keySelector, IComparer<TKey> comparer, bool descending);
}

/// <summary>Sorting and grouping.</summary>
public static partial class Enumerable
{
    public static IOrderedEnumerable<T> Order<T>(this IEnumerable<T> source) => source.OrderBy(item => item);
    public static IOrderedEnumerable<T> OrderDescending<T>(this IEnumerable<T> source) =>
        source.OrderByDescending(item => item);
    public static IOrderedEnumerable<T> OrderBy<T, TKey>(this IEnumerable<T> source, Func<T, TKey> keySelector) =>
        source.OrderBy(keySelector, null);
    public static IOrderedEnumerable<T> OrderBy<T, TKey>(
        this IEnumerable<T> source, Func<T, TKey> keySelector, IComparer<TKey> comparer) =>
        new Ordered<T>(source, null).ThenBy(keySelector, comparer);
    public static IOrderedEnumerable<T> OrderByDescending<T, TKey>(
        this IEnumerable<T> source, Func<T, TKey> keySelector) =>
        new Ordered<T>(source, null).ThenByDescending(keySelector);
    public static IOrderedEnumerable<T> ThenBy<T, TKey>(this IOrderedEnumerable<T> source, Func<T, TKey> keySelector) =>
        source.ThenBy(keySelector, null);
    public static IOrderedEnumerable<T> ThenBy<T, TKey>(
        this IOrderedEnumerable<T> source, Func<T, TKey> keySelector, IComparer<TKey> comparer) =>
        source.CreateOrderedEnumerable(keySelector, comparer, descending: false);
    public static IOrderedEnumerable<T> ThenByDescending<T, TKey>(
        this IOrderedEnumerable<T> source, Func<T, TKey> keySelector) =>
        source.CreateOrderedEnumerable(keySelector, null, descending: true);

    public static IEnumerable<IGrouping<TKey, T>> GroupBy<T, TKey>(
        this IEnumerable<T> source, Func<T, TKey> keySelector) =>
        source.GroupBy(keySelector, item => item);

    public static IEnumerable<IGrouping<TKey, TElement>> GroupBy<T, TKey, TElement>(
        this IEnumerable<T> source, Func<T, TKey> keySelector, Func<T, TElement> elementSelector)
    {
        // Unlike a dictionary, the table takes a null key.
        var groups = new HashTable<TKey, Group<TKey, TElement>>();
        foreach (T item in Check.NotNull(source))
        {
            TKey key = keySelector(item);
            int index = groups.FindOrAdd(key, out _);
            (groups.Entries[index].Value ??= new(key)).Add(elementSelector(item));
        }
        for (int i = 0; i < groups.Count; i++) yield return groups.Entries[i].Value;
    }

    sealed class Group<TKey, TElement>(TKey key) : List<TElement>, IGrouping<TKey, TElement>
    {
        public TKey Key => key;
    }

    /// <summary>`orderOf` computes all the keys once, and gives a comparison of positions.</summary>
    sealed class Ordered<T>(IEnumerable<T> source, Func<T[], Comparison<int>> orderOf) : IOrderedEnumerable<T>
    {
        public IOrderedEnumerable<T> CreateOrderedEnumerable<TKey>(
            Func<T, TKey> keySelector, IComparer<TKey> comparer, bool descending) =>
            new Ordered<T>(source, items =>
            {
                Comparison<int> earlier = orderOf?.Invoke(items);
                TKey[] keys = items.Select(keySelector).ToArray();
                comparer ??= Comparer<TKey>.Default;
                return (x, y) => earlier?.Invoke(x, y) is { } order and not 0 ? order :
                    descending ? comparer.Compare(keys[y], keys[x]) : comparer.Compare(keys[x], keys[y]);
            });

        public IEnumerator<T> GetEnumerator()
        {
            T[] items = source.ToArray();
            Comparison<int> compare = orderOf(items);
            int[] positions = Range(0, items.Length).ToArray();
            Array.Sort(positions, (x, y) => x == y ? 0 : compare(x, y) is not 0 and var order ? order : x - y);
            foreach (int position in positions) yield return items[position];
        }

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
    }
}

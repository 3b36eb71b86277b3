namespace System.Linq;

/// <summary>The operators that give one value or a collection.</summary>
public static partial class Enumerable
{
    public static T[] ToArray<T>(this IEnumerable<T> source) => source.ToList().ToArray();
    public static List<T> ToList<T>(this IEnumerable<T> source) => new(Check.NotNull(source));
    public static HashSet<T> ToHashSet<T>(this IEnumerable<T> source) => new(Check.NotNull(source));
    public static Dictionary<TKey, T> ToDictionary<T, TKey>(this IEnumerable<T> source, Func<T, TKey> keySelector) =>
        source.ToDictionary(keySelector, item => item);
    public static Dictionary<TKey, TValue> ToDictionary<T, TKey, TValue>(
        this IEnumerable<T> source, Func<T, TKey> keySelector, Func<T, TValue> elementSelector) =>
        new(source.Select(item => KeyValuePair.Create(keySelector(item), elementSelector(item))));

    public static bool Any<T>(this IEnumerable<T> source) => source.TryFirst(out _);
    public static bool Any<T>(this IEnumerable<T> source, Func<T, bool> predicate) => source.Where(predicate).Any();
    public static bool All<T>(this IEnumerable<T> source, Func<T, bool> predicate) =>
        !source.Any(item => !predicate(item));
    public static bool Contains<T>(this IEnumerable<T> source, T value) =>
        source is ICollection<T> collection
            ? collection.Contains(value)
            : source.Any(item => ValueTuple.Same(item, value));
    public static int Count<T>(this IEnumerable<T> source) =>
        source is ICollection<T> known ? known.Count : source.Sum(_ => 1);
    public static int Count<T>(this IEnumerable<T> source, Func<T, bool> predicate) => source.Where(predicate).Count();
    public static bool SequenceEqual<T>(this IEnumerable<T> first, IEnumerable<T> second) =>
        first.SequenceEqual(second, null);

    public static bool SequenceEqual<T>(this IEnumerable<T> first, IEnumerable<T> second, IEqualityComparer<T> comparer)
    {
        comparer ??= EqualityComparer<T>.Default;
        using IEnumerator<T> left = Check.NotNull(first).GetEnumerator(), right = Check.NotNull(second).GetEnumerator();
        while (left.MoveNext())
            if (!right.MoveNext() || !comparer.Equals(left.Current, right.Current)) return false;
        return !right.MoveNext();
    }

    public static T First<T>(this IEnumerable<T> source) => source.TryFirst(out T item) ? item : throw NoElements();
    public static T First<T>(this IEnumerable<T> source, Func<T, bool> predicate) =>
        source.Where(predicate).TryFirst(out T item) ? item : throw NoMatch();
    public static T FirstOrDefault<T>(this IEnumerable<T> source) => source.TryFirst(out T item) ? item : default;
    public static T FirstOrDefault<T>(this IEnumerable<T> source, Func<T, bool> predicate) =>
        source.Where(predicate).FirstOrDefault();
    public static T Last<T>(this IEnumerable<T> source) =>
        source is IList<T> { Count: > 0 } list ? list[^1] : source.Aggregate((_, item) => item);
    public static T Last<T>(this IEnumerable<T> source, Func<T, bool> predicate) => source.Reverse().First(predicate);
    public static T LastOrDefault<T>(this IEnumerable<T> source) => source.Aggregate(default(T), (_, item) => item);
    public static T Single<T>(this IEnumerable<T> source) =>
        source.Aggregate((_, _) => throw new InvalidOperationException("Sequence contains more than one element"));
    public static T Single<T>(this IEnumerable<T> source, Func<T, bool> predicate) =>
        source.Where(predicate).Take(2).ToArray() switch
    {
        [] => throw NoMatch(),
        [T only] => only,
        _ => throw new InvalidOperationException("Sequence contains more than one matching element"),
    };
    public static T ElementAt<T>(this IEnumerable<T> source, int index) =>
        source is IList<T> list ? list[index] :
        index >= 0 && source.Skip(index).TryFirst(out T item)
            ? item
            : throw new ArgumentOutOfRangeException(nameof(index));

    public static T Aggregate<T>(this IEnumerable<T> source, Func<T, T, T> func) =>
        source.TryFold(func, out T total) ? total : throw NoElements();

    public static TTotal Aggregate<T, TTotal>(this IEnumerable<T> source, TTotal seed, Func<TTotal, T, TTotal> func)
    {
        foreach (T item in Check.NotNull(source)) seed = func(seed, item);
        return seed;
    }

    public static int Sum(this IEnumerable<int> source) => source.Aggregate(0, (sum, item) => checked(sum + item));
    public static long Sum(this IEnumerable<long> source) => source.Aggregate(0L, (sum, item) => checked(sum + item));
    public static double Sum(this IEnumerable<double> source) => source.Aggregate(0.0, (sum, item) => sum + item);
    public static decimal Sum(this IEnumerable<decimal> source) =>
        source.Aggregate(default(decimal), (sum, item) => sum + item);
    public static int Sum<T>(this IEnumerable<T> source, Func<T, int> selector) => source.Select(selector).Sum();
    public static long Sum<T>(this IEnumerable<T> source, Func<T, long> selector) => source.Select(selector).Sum();
    public static double Sum<T>(this IEnumerable<T> source, Func<T, double> selector) => source.Select(selector).Sum();
    public static decimal Sum<T>(this IEnumerable<T> source, Func<T, decimal> selector) =>
        source.Select(selector).Sum();

    public static double Average(this IEnumerable<int> source) => source.Select(item => (long)item).Average();
    public static double Average(this IEnumerable<long> source) =>
        source.ToList() is { Count: > 0 } all ? (double)all.Sum() / all.Count : throw NoElements();
    public static double Average(this IEnumerable<double> source) =>
        source.ToList() is { Count: > 0 } all ? all.Sum() / all.Count : throw NoElements();
    public static double Average<T>(this IEnumerable<T> source, Func<T, int> selector) =>
        source.Select(selector).Average();
    public static double Average<T>(this IEnumerable<T> source, Func<T, double> selector) =>
        source.Select(selector).Average();

    public static int Min(this IEnumerable<int> source) => Min<int>(source);
    public static long Min(this IEnumerable<long> source) => Min<long>(source);
    public static double Min(this IEnumerable<double> source) => Min<double>(source);
    public static T Min<T>(this IEnumerable<T> source) => source.MinBy(item => item);
    public static int Min<T>(this IEnumerable<T> source, Func<T, int> selector) => source.Select(selector).Min();
    public static long Min<T>(this IEnumerable<T> source, Func<T, long> selector) => source.Select(selector).Min();
    public static double Min<T>(this IEnumerable<T> source, Func<T, double> selector) => source.Select(selector).Min();
    public static TResult Min<T, TResult>(this IEnumerable<T> source, Func<T, TResult> selector) =>
        source.Select(selector).Min();
    public static T MinBy<T, TKey>(this IEnumerable<T> source, Func<T, TKey> keySelector) =>
        source.Best(keySelector, -1);

    public static int Max(this IEnumerable<int> source) => Max<int>(source);
    public static long Max(this IEnumerable<long> source) => Max<long>(source);
    public static double Max(this IEnumerable<double> source) => Max<double>(source);
    public static T Max<T>(this IEnumerable<T> source) => source.MaxBy(item => item);
    public static int Max<T>(this IEnumerable<T> source, Func<T, int> selector) => source.Select(selector).Max();
    public static long Max<T>(this IEnumerable<T> source, Func<T, long> selector) => source.Select(selector).Max();
    public static double Max<T>(this IEnumerable<T> source, Func<T, double> selector) => source.Select(selector).Max();
    public static TResult Max<T, TResult>(this IEnumerable<T> source, Func<T, TResult> selector) =>
        source.Select(selector).Max();
    public static T MaxBy<T, TKey>(this IEnumerable<T> source, Func<T, TKey> keySelector) =>
        source.Best(keySelector, 1);

    /// <summary>The first item whose key goes furthest in a direction. A null key loses to any other.</summary>
    static T Best<T, TKey>(this IEnumerable<T> source, Func<T, TKey> keyOf, int direction)
    {
        (T Item, TKey Key) Better((T, TKey Key) best, (T, TKey Key) next) =>
            next.Key != null && (best.Key == null
                || Math.Sign(Comparer<TKey>.Default.Compare(next.Key, best.Key)) == direction) ? next : best;
        return source.Select(item => (Item: item, Key: keyOf(item))).TryFold(Better, out var winner)
            || default(T) == null ? winner.Item : throw NoElements();
    }

    static bool TryFirst<T>(this IEnumerable<T> source, out T first)
    {
        using IEnumerator<T> items = Check.NotNull(source).GetEnumerator();
        bool exists = items.MoveNext();
        first = exists ? items.Current : default;
        return exists;
    }

    static bool TryFold<T>(this IEnumerable<T> source, Func<T, T, T> combine, out T total)
    {
        bool exists = false;
        total = default;
        foreach (T item in Check.NotNull(source)) (total, exists) = (exists ? combine(total, item) : item, true);
        return exists;
    }

    static InvalidOperationException NoElements() => new("Sequence contains no elements");
    static InvalidOperationException NoMatch() => new("Sequence contains no matching element");
}

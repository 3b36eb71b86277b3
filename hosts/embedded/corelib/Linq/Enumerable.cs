namespace System.Linq;

/// <summary>The operators that give a sequence. Each checks its arguments only once it is enumerated.</summary>
public static partial class Enumerable
{
    public static IEnumerable<T> Empty<T>() => Array.Empty<T>();
    public static IEnumerable<T> AsEnumerable<T>(this IEnumerable<T> source) => source;
    public static IEnumerable<T> Repeat<T>(T element, int count) => Range(0, count).Select(_ => element);

    public static IEnumerable<int> Range(int start, int count)
    {
        if (count < 0 || (long)start + count - 1 > int.MaxValue) Check.FailRange(nameof(count));
        return Numbers();

        IEnumerable<int> Numbers()
        {
            for (int i = 0; i < count; i++) yield return start + i;
        }
    }

    public static IEnumerable<TResult> Select<T, TResult>(this IEnumerable<T> source, Func<T, TResult> selector)
    {
        foreach (T item in Check.NotNull(source)) yield return selector(item);
    }

    public static IEnumerable<TResult> Select<T, TResult>(this IEnumerable<T> source, Func<T, int, TResult> selector)
    {
        int index = 0;
        foreach (T item in Check.NotNull(source)) yield return selector(item, index++);
    }

    public static IEnumerable<TResult> SelectMany<T, TResult>(
        this IEnumerable<T> source, Func<T, IEnumerable<TResult>> selector)
    {
        foreach (T item in Check.NotNull(source))
            foreach (TResult result in selector(item)) yield return result;
    }

    public static IEnumerable<TResult> SelectMany<T, TInner, TResult>(
        this IEnumerable<T> source, Func<T, IEnumerable<TInner>> collectionSelector,
            Func<T, TInner, TResult> resultSelector) =>
        source.SelectMany(item => collectionSelector(item).Select(inner => resultSelector(item, inner)));

    public static IEnumerable<T> Where<T>(this IEnumerable<T> source, Func<T, bool> predicate)
    {
        foreach (T item in Check.NotNull(source))
            if (predicate(item)) yield return item;
    }

    public static IEnumerable<T> Where<T>(this IEnumerable<T> source, Func<T, int, bool> predicate)
    {
        int index = 0;
        foreach (T item in Check.NotNull(source))
            if (predicate(item, index++)) yield return item;
    }

    public static IEnumerable<T> Take<T>(this IEnumerable<T> source, int count)
    {
        if (count <= 0) yield break;
        foreach (T item in Check.NotNull(source))
        {
            yield return item;
            if (--count == 0) break;
        }
    }

    public static IEnumerable<T> TakeWhile<T>(this IEnumerable<T> source, Func<T, bool> predicate)
    {
        foreach (T item in Check.NotNull(source))
        {
            if (!predicate(item)) break;
            yield return item;
        }
    }

    public static IEnumerable<T> Skip<T>(this IEnumerable<T> source, int count) =>
        source.Where((_, index) => index >= count);

    public static IEnumerable<T> SkipWhile<T>(this IEnumerable<T> source, Func<T, bool> predicate)
    {
        bool skips = true;
        foreach (T item in Check.NotNull(source))
            if (!(skips = skips && predicate(item))) yield return item;
    }

    public static IEnumerable<T> Concat<T>(this IEnumerable<T> first, IEnumerable<T> second) =>
        new Concatenation<T>(first, second);
    public static IEnumerable<T> Append<T>(this IEnumerable<T> source, T element) => source.Concat(new[] { element });
    public static IEnumerable<T> Prepend<T>(this IEnumerable<T> source, T element) => new[] { element }.Concat(source);
    public static IEnumerable<T> Reverse<T>(this T[] source) => source.AsEnumerable().Reverse();

    public static IEnumerable<T> Reverse<T>(this IEnumerable<T> source)
    {
        foreach (T item in new Stack<T>(source)) yield return item;
    }

    public static IEnumerable<(T1 First, T2 Second)> Zip<T1, T2>(this IEnumerable<T1> first, IEnumerable<T2> second) =>
        first.Zip(second, ValueTuple.Create);

    public static IEnumerable<TResult> Zip<T1, T2, TResult>(
        this IEnumerable<T1> first, IEnumerable<T2> second, Func<T1, T2, TResult> resultSelector)
    {
        using IEnumerator<T1> left = Check.NotNull(first).GetEnumerator();
        using IEnumerator<T2> right = Check.NotNull(second).GetEnumerator();
        while (left.MoveNext() && right.MoveNext()) yield return resultSelector(left.Current, right.Current);
    }

    public static IEnumerable<T> OfType<T>(this IEnumerable source) =>
        source.Cast<object>().Where(item => item is T).Cast<T>();

    public static IEnumerable<T> Cast<T>(this IEnumerable source)
    {
        foreach (object item in Check.NotNull(source)) yield return (T)item;
    }

    public static IEnumerable<T> Distinct<T>(this IEnumerable<T> source) => source.Except(Empty<T>());
    public static IEnumerable<T> Union<T>(this IEnumerable<T> first, IEnumerable<T> second) =>
        first.Concat(second).Distinct();
    public static IEnumerable<T> Except<T>(this IEnumerable<T> first, IEnumerable<T> second) =>
        first.Except(second, null);

    public static IEnumerable<T> Except<T>(
        this IEnumerable<T> first, IEnumerable<T> second, IEqualityComparer<T> comparer)
    {
        foreach (T item in first.Where(new HashSet<T>(second, comparer).Add)) yield return item;
    }

    public static IEnumerable<T> Intersect<T>(this IEnumerable<T> first, IEnumerable<T> second)
    {
        foreach (T item in first.Where(new HashSet<T>(second).Remove)) yield return item;
    }

    /// <summary>A loop that appends nests these deeply, so they are walked without recursion.</summary>
    sealed class Concatenation<T>(IEnumerable<T> first, IEnumerable<T> second) : IEnumerable<T>
    {
        readonly IEnumerable<T> _first = first, _second = second;

        public IEnumerator<T> GetEnumerator()
        {
            var pending = new Stack<IEnumerable<T>>();
            pending.Push(this);
            while (pending.TryPop(out IEnumerable<T> source))
            {
                for (; source is Concatenation<T> pair; source = pair._first) pending.Push(pair._second);
                foreach (T item in Check.NotNull(source)) yield return item;
            }
        }

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
    }
}

using System.Collections.ObjectModel;

namespace System;

public abstract partial class Array
{
    public static T[] Empty<T>() => EmptyArray<T>.Value;
    public static ReadOnlyCollection<T> AsReadOnly<T>(T[] array) => new(Check.NotNull(array));

    public static void Resize<T>(ref T[] array, int newSize)
    {
        // Read once, so that a racing thread cannot pair one array with the length of another.
        T[] old = array;
        if (old?.Length == Check.NotNegative(newSize)) return;
        var resized = new T[newSize];
        if (old != null) Buffer.Move(ref First(resized), ref First(old), Math.Min(old.Length, newSize));
        array = resized;
    }

    public static void Fill<T>(T[] array, T value) => Fill(array, value, 0, Check.NotNull(array).Length);

    public static void Fill<T>(T[] array, T value, int startIndex, int count)
    {
        Check.Slice(startIndex, count, Check.NotNull(array).Length);
        for (int i = 0; i < count; i++) array[startIndex + i] = value;
    }

    public static void Reverse<T>(T[] array) => View(array).Reverse();
    public static void Reverse<T>(T[] array, int index, int length) => View(array, index, length).Reverse();

    public static void Sort<T>(T[] array) => View(array).Sort();
    public static void Sort<T>(T[] array, IComparer<T> comparer) => View(array).Sort(comparer);
    public static void Sort<T>(T[] array, Comparison<T> comparison) => View(array).Sort(comparison);
    public static void Sort<T>(T[] array, int index, int length) => View(array, index, length).Sort();
    public static void Sort<T>(T[] array, int index, int length, IComparer<T> comparer) =>
        View(array, index, length).Sort(comparer);
    public static void Sort<TKey, TValue>(TKey[] keys, TValue[] items) => Sort(keys, items, null);

    public static void Sort<TKey, TValue>(TKey[] keys, TValue[] items, IComparer<TKey> comparer)
    {
        if (items == null) Sort(keys, comparer);
        else View(keys).Sort(View(items, 0, keys.Length), comparer);
    }

    public static int BinarySearch<T>(T[] array, T value) => BinarySearch(array, value, null);
    public static int BinarySearch<T>(T[] array, T value, IComparer<T> comparer) =>
        BinarySearch(array, 0, Check.NotNull(array).Length, value, comparer);
    public static int BinarySearch<T>(T[] array, int index, int length, T value) =>
        BinarySearch(array, index, length, value, null);

    public static int BinarySearch<T>(T[] array, int index, int length, T value, IComparer<T> comparer)
    {
        int found = MemoryExtensions.BinarySearch<T, IComparer<T>>(
            View(array, index, length), value, comparer ?? Comparer<T>.Default);
        return found >= 0 ? found + index : found - index;
    }

    public static int IndexOf<T>(T[] array, T value) => MemoryExtensions.Find<T>(View(array), value);
    public static int IndexOf<T>(T[] array, T value, int startIndex) =>
        IndexOf(array, value, startIndex, Check.NotNull(array).Length - startIndex);
    public static int IndexOf<T>(T[] array, T value, int startIndex, int count) =>
        MemoryExtensions.Offset(MemoryExtensions.Find<T>(View(array).Slice(startIndex, count), value), startIndex);
    public static int LastIndexOf<T>(T[] array, T value) => MemoryExtensions.FindLast<T>(View(array), value);

    public static int FindIndex<T>(T[] array, Predicate<T> match) => Matches.First<T>(View(array), match);
    public static int FindLastIndex<T>(T[] array, Predicate<T> match) => Matches.Last<T>(View(array), match);
    public static bool Exists<T>(T[] array, Predicate<T> match) => FindIndex(array, match) >= 0;
    public static bool TrueForAll<T>(T[] array, Predicate<T> match) => Matches.First<T>(View(array), match, false) < 0;
    public static T Find<T>(T[] array, Predicate<T> match) =>
        FindIndex(array, match) is >= 0 and var at ? array[at] : default;
    public static T FindLast<T>(T[] array, Predicate<T> match) =>
        FindLastIndex(array, match) is >= 0 and var at ? array[at] : default;
    public static T[] FindAll<T>(T[] array, Predicate<T> match) => Matches.All<T>(View(array), match).ToArray();

    public static void ForEach<T>(T[] array, Action<T> action)
    {
        Check.NotNull(action);
        foreach (T item in Check.NotNull(array)) action(item);
    }

    public static TOutput[] ConvertAll<TInput, TOutput>(TInput[] array, Converter<TInput, TOutput> converter)
    {
        Check.NotNull(converter);
        var results = new TOutput[Check.NotNull(array).Length];
        for (int i = 0; i < results.Length; i++) results[i] = converter(array[i]);
        return results;
    }

    static ref T First<T>(T[] array) => ref MemoryMarshal.GetArrayDataReference(array);

    // Reading and permuting are safe in an array of a more derived type too.
    static Span<T> View<T>(T[] array) => new(ref First(Check.NotNull(array)), array.Length);

    static Span<T> View<T>(T[] array, int index, int length)
    {
        Check.Segment(index, length, Check.NotNull(array).Length);
        return View(array).Slice(index, length);
    }

    static class EmptyArray<T>
    {
        public static readonly T[] Value = new T[0];
    }
}

/// <summary>The searches by predicate that arrays and lists share.</summary>
static class Matches
{
    public static int First<T>(ReadOnlySpan<T> items, Predicate<T> match, bool wanted = true)
    {
        Check.NotNull(match);
        for (int i = 0; i < items.Length; i++)
            if (match(items[i]) == wanted) return i;
        return -1;
    }

    public static int Last<T>(ReadOnlySpan<T> items, Predicate<T> match)
    {
        Check.NotNull(match);
        int i = items.Length - 1;
        while (i >= 0 && !match(items[i])) i--;
        return i;
    }

    public static List<T> All<T>(ReadOnlySpan<T> items, Predicate<T> match)
    {
        Check.NotNull(match);
        var found = new List<T>();
        foreach (T item in items)
            if (match(item)) found.Add(item);
        return found;
    }
}

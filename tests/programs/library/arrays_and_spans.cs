// Array, Span, Memory, and what the compiler makes of ranges, collection expressions and params spans.
using System;
using System.Buffers;
using System.Collections;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static class Program
{
    [InlineArray(3)] struct Three { string _first; }

    static void Show<T>(IEnumerable<T> items) => Console.WriteLine(string.Join(" ", items));
    static void Line(params ReadOnlySpan<object> values) => Console.WriteLine(string.Join(" ", values));
    static ReadOnlySpan<int> Primes => [2, 3, 5, 7];

    static void Fails(Action action)
    {
        try { action(); Line("fine"); }
        catch (Exception e) { Line(e.GetType().Name, e.InnerException?.GetType().Name); }
    }

    static void Main()
    {
        var random = new Random(1);
        foreach (int length in new[] { 0, 2, 3, 16, 17, 60 })
        {
            int[] keys = new int[length], order = new int[length];
            for (int i = 0; i < length; i++) (keys[i], order[i]) = (random.Next(9), i);
            Array.Sort(keys, order);
            Show(order);
        }
        string[] words = ["pear", "Fig", null, "apple"];
        Array.Sort(words, StringComparer.OrdinalIgnoreCase);
        Show(words);
        int[] numbers = [9, .. Primes, 1];
        Array.Sort(numbers, (x, y) => y - x);
        Array.Reverse(numbers);
        Array.Copy(numbers, 0, numbers, 1, 3);
        Array.Resize(ref numbers, 8);
        Array.Fill(numbers, 11, 6, 2);
        Show(numbers);
        Line(Array.BinarySearch(numbers, 7), Array.BinarySearch(numbers, 8), Array.IndexOf(numbers, 11), Array.LastIndexOf(numbers, 11), Array.FindIndex(numbers, n => n > 2), Array.TrueForAll(numbers, n => n > 1), numbers.Contains(9), numbers is [1, .., 11]);
        Fails(() => Array.Sort(numbers, (x, y) => 1 / (x - x)));
        Fails(() => Array.Sort(new object[] { new(), new() }));
        Fails(() => Array.Copy(numbers, new int[2], 3));
        Fails(() => Array.Copy(numbers, words, 1));
        Fails(() => Array.Copy(new object[] { 1 }, words, 1));
        Fails(() => Array.Clear(numbers, 5, 9));
        Fails(() => _ = new Span<object>(words));
        Fails(() => _ = numbers[5..2]);
        Fails(() => numbers.AsSpan().CopyTo(new int[1]));
        Fails(() => ((IList<int>)numbers).Add(1));
        Fails(() => _ = ((IReadOnlyList<int>)numbers)[8]);

        int[,] grid = { { 1, 2, 3 }, { 4, 5, 6 } };
        var copy = (int[,])grid.Clone();
        copy.SetValue(9, 1, 0);
        Array.Clear(grid);
        var boxes = new object[2];
        Array.Copy(numbers, 4, boxes, 0, 2);
        Line(copy.Rank, copy.Length, copy.GetUpperBound(1), copy.GetValue(1, 0), grid[1, 2], boxes[1], ((IList)boxes).IndexOf(9), Array.CreateInstance(typeof(string), 1));
        foreach (object cell in (IEnumerable)copy) Console.Write(cell);

        Span<int> span = stackalloc int[] { 4, 1, 3, 2 };
        span[1..].Sort();
        span.Reverse();
        Line(span.IndexOf(1), span.SequenceEqual([3, 2, 1, 4]), span.StartsWith([3]), span.ToString(), MemoryMarshal.AsBytes(span).Length, span[^1], Primes.BinarySearch(6), " a b ".AsSpan().Trim().ToString());
        Memory<int> memory = numbers.AsMemory(2)[1..3];
        memory.Span.Clear();
        Line(memory.Length, numbers[3], "memory".AsMemory(1, 3), new ArraySegment<int>(numbers, 5, 2)[0], ^2, 1..^1);
        Three three = default;
        three[1] = "mid";
        foreach (string part in three) Console.Write(part ?? "-");
        IReadOnlyList<string> frozen = ["a", .. words[2..]];
        IEnumerable<int> single = [1];
        List<int> list = [0, .. numbers.AsSpan(5), .. single];
        Show(frozen);
        Show(list);
        byte[] rented = ArrayPool<byte>.Shared.Rent(100);
        ArrayPool<byte>.Shared.Return(rented);
        Line(rented.Length, ArrayPool<byte>.Shared.Rent(65) == rented);
    }
}

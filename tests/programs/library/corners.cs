// Corners of ordinary members, where the obvious implementation differs from .NET.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Text;
using System.Threading;

class Bracketing : TextWriter
{
    public readonly StringBuilder Text = new();
    public override Encoding Encoding => Encoding.UTF8;
    public override void Write(char[] buffer, int index, int count) => Text.Append('[').Append(buffer, index, count).Append(']');
}

class Exclusive : TextWriter
{
    int writers;
    public bool WasShared;
    public override Encoding Encoding => Encoding.UTF8;

    public override void Write(char value)
    {
        if (Interlocked.Increment(ref writers) > 1) WasShared = true;
        Thread.Sleep(5);
        Interlocked.Decrement(ref writers);
    }
}

static class Program
{
    static void Show(params object[] values) => Console.WriteLine(string.Join(" ", values));

    static string Try(Func<object> action)
    {
        try { return action().ToString(); }
        catch (Exception e) { return e.GetType().Name; }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static unsafe long StackPlace()
    {
        byte* place = stackalloc byte[1];
        return (long)place;
    }

    static void Lists()
    {
        List<int> list = [1, 2];
        list.AddRange(list.AsReadOnly());
        list.InsertRange(1, new List<int> { 7, 8 });
        foreach (int _ in list)
        {
            list.AddRange(new List<int>());
            list.RemoveRange(1, 0);
        }
        Show(string.Concat(list), new[] { 1L << 53, 1, 1, 1, 1, 1 }.Average());

        IEnumerable<long> places = Enumerable.Range(0, 1).Select(_ => StackPlace());
        for (int i = 0; i < 2000; i++) places = places.Append(i);
        long[] appended = [.. places];
        Show(appended.Length, appended[^1], Math.Abs(StackPlace() - appended[0]) < 32768);
    }

    static void Widening()
    {
        Array[] arrays = [new[] { true }, new[] { 'A' }, new sbyte[] { -1 }, new byte[] { 200 }, new ushort[] { 66 }, new[] { -3 }, new[] { 1UL << 63 }, new[] { 0.5f }, new[] { 2.5 }];
        foreach (Array from in arrays)
            Show([.. arrays.Select(like => Try(() =>
            {
                var to = (Array)like.Clone();
                Array.Copy(from, to, 1);
                return to is char[] letters ? (int)letters[0] : to.GetValue(0);
            }).Replace("ArrayTypeMismatchException", "-"))]);
        var longs = new long[1];
        longs.SetValue(-5, 0);
        Show(longs[0]);
    }

    static void Instances()
    {
        foreach (Type type in new[] { typeof(Span<int>), typeof(List<>) })
            Show(Try(() => Activator.CreateInstance(type)), Try(() => RuntimeHelpers.GetUninitializedObject(type)).EndsWith("Exception"));
        Show(Try(() => Activator.CreateInstance(typeof(void))), RuntimeHelpers.GetUninitializedObject(typeof(int?)).GetType());
    }

    static void Numbers()
    {
        Show(Convert.ToInt32((object)16777216f), Convert.ToInt64((object)1234567890123456789.0), Convert.ToInt32((object)2.5000000000000004), Convert.ToDecimal((object)0.1f));
        decimal three = 3;
        Show((double)(10 / three), (double)(2 / three), (double)(-1 / three / 7), decimal.TryParse("79228162514264337593543950335.5", out _));
        Show(3533997.25f, 3533997.75f, -131072.125f, 1125899906842624.25, 1125899906842624.75, 1.50m.ToString("R"));
        Show(MathF.Round(3.455f, 2), MathF.Round(2.675f, 2), MathF.Round(0.45f, 1), Math.Log(2, 0), Math.Log(2, double.PositiveInfinity));
    }

    static void Times()
    {
        TimeSpan[] times = [TimeSpan.Zero, new(0, 1, 2, 3, 450), new(-987654321012), TimeSpan.MinValue];
        foreach (string format in new[] { "c", "g", "G", @"mm\:ss\.ff", "%h", "ddd' days 'h", @"s\.FFF", "h", "hh:mm", "hhh", "'open" })
            Show([format, .. times.Select(time => Try(() => time.ToString(format)))]);
        Show($@"{times[1]:hh\:mm} {times[1],20}");
    }

    static void Text()
    {
        foreach (char half in "😀") Console.Write(half);
        Console.WriteLine("[{0}]", null);
        Show("ıſé".ToUpperInvariant(), "ı".Equals("I", StringComparison.OrdinalIgnoreCase));
        Show(char.IsLower('ª'), char.GetNumericValue('½'), Try(() => "ab".LastIndexOf('a', 2)), "ab".LastIndexOf('a', 1));
        Show(Try(new BinaryReader(new MemoryStream([255, 255, 255, 255, 15])).ReadString));
        var bracketing = new Bracketing();
        bracketing.Write("a");
        bracketing.Write(12);
        Show(bracketing.Text);

        TextWriter standard = Console.Out;
        var exclusive = new Exclusive();
        Console.SetOut(exclusive);
        var other = new Thread(() => Console.WriteLine("other"));
        other.Start();
        Console.WriteLine("this one");
        other.Join();
        Console.SetOut(standard);
        Show(exclusive.WasShared);
    }

    static void Main()
    {
        Lists();
        Widening();
        Instances();
        Numbers();
        Times();
        Text();
    }
}

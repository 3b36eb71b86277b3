// The edges of each optimisation: where it is nearly, but not quite, allowed.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

static class Program
{
    static readonly long[] Samples = MakeSamples();

    static long[] MakeSamples()
    {
        var samples = new System.Collections.Generic.List<long>();
        for (int bit = 0; bit < 64; bit++)
            for (int near = -2; near <= 2; near++) { samples.Add((1L << bit) + near); samples.Add(-(1L << bit) + near); }
        for (ulong state = 1; samples.Count < 4000;) samples.Add((long)(state = state * 6364136223846793005 + 1442695040888963407) >> samples.Count % 50);
        return samples.ToArray();
    }

    interface IDivisor { static abstract long Value { get; } }
    struct D2 : IDivisor { public static long Value => 2; }
    struct D3 : IDivisor { public static long Value => 3; }
    struct D7 : IDivisor { public static long Value => 7; }
    struct D10 : IDivisor { public static long Value => 10; }
    struct D15 : IDivisor { public static long Value => 15; }
    struct D641 : IDivisor { public static long Value => 641; }
    struct D4096 : IDivisor { public static long Value => 4096; }
    struct DPrime : IDivisor { public static long Value => 1_000_000_007; }
    struct DMax : IDivisor { public static long Value => int.MaxValue; }
    struct DHuge : IDivisor { public static long Value => long.MaxValue - 4; }
    struct DMinus : IDivisor { public static long Value => -6; }

    [MethodImpl(NoInlining)] static T Opaque<T>(T value) => value;

    [MethodImpl(NoInlining)]
    static int WrongDivisions<D>() where D : IDivisor
    {
        int wrong = 0;
        long d = Opaque(D.Value);
        foreach (long x in Samples)
        {
            if (x / D.Value != x / d || x % D.Value != x % d) wrong++;
            if ((ulong)x / (ulong)D.Value != (ulong)x / (ulong)d || (ulong)x % (ulong)D.Value != (ulong)x % (ulong)d) wrong++;
            if ((int)x / (int)D.Value != (int)x / (int)d || (int)x % (int)D.Value != (int)x % (int)d) wrong++;
            if ((uint)x / (uint)D.Value != (uint)x / (uint)d || (uint)x % (uint)D.Value != (uint)x % (uint)d) wrong++;
        }
        return wrong;
    }

    static void Show(string name, Func<long> run)
    {
        try { Console.WriteLine(name + " " + run()); }
        catch (Exception error) { Console.WriteLine(name + " " + error.GetType().Name); }
    }

    static long UpToAndIncluding(int[] a) { long s = 0; for (int i = 0; i <= a.Length; i++) s += a[i]; return s; }
    static long From(int[] a, int i) { long s = 0; for (; i < a.Length; i++) s += a[i]; return s; }
    static long Wrapping(int[] a) { long s = 0; for (int i = 1; i < a.Length; i += int.MaxValue) s += a[i]; return s; }
    static long Down(int[] a) { long s = 0; for (int i = a.Length - 1; i >= 0; i--) s = s * 3 + a[i]; return s; }
    static long DownFromLength(int[] a) { long s = 0; for (int i = a.Length; i >= 0; i--) s += a[i]; return s; }
    static long DownTooFar(int[] a) { long s = 0; for (int i = a.Length - 1; i >= -1; i--) s += a[i]; return s; }
    static long Ahead(int[] a) { long s = 0; for (int i = 0; i < a.Length; i++) s += a[i + 1]; return s; }
    static long Behind(int[] a) { long s = 0; for (int i = 0; i < a.Length; i++) s += a[i - 1]; return s; }
    static long Skipping(int[] a) { long s = 0; for (int i = 0; i < a.Length; i++) { if (a[i] > 3) i++; s += a[i]; } return s; }
    static long Swapped(int[] a, int[] b) { long s = 0; for (int i = 0; i < a.Length; i++) { if (i == 2) a = b; s += a[i]; } return s; }
    static long Modulo(int[] a, int x) => a[x % a.Length];
    static long Masked(int[] a, int x) => a.Length >= 4 ? a[x & 4] : 0;
    static long SignedGuard(int[] a, int x) => x < a.Length ? a[x] : 0;
    static long UnsignedLimit(int[] a, int x, int n) => n <= a.Length && (uint)x < (uint)n ? a[x] : 0;
    static long Widened(int i) { long s = 0; for (int n = 0; n < 4; n++, i++) s += i; return s; }
    static long WrapsToNegative() { long s = 0; for (int i = int.MaxValue - 1; i != int.MinValue + 2; i++) s += i / 4 + (long)i; return s; }
    static long CheckedBytes(byte x, int y) => checked(x * 8421505) + (long)checked((y & 0x7FFFFFFF) + x);

    class Cell { public int Value; public long Other; }
    [StructLayout(LayoutKind.Explicit)] class Overlay { [FieldOffset(0)] public long Whole; [FieldOffset(4)] public int High; }
    [StructLayout(LayoutKind.Explicit)] struct Union { [FieldOffset(0)] public float Single; [FieldOffset(0)] public int Bits; }
    struct Small { public sbyte Signed; public ushort Unsigned; public string Text; }
    static int s_shared;

    static long TwoNames(Cell a, Cell b) { long s = 0; for (int i = 0; i < 4; i++) { s += a.Value; b.Value++; } return s; }
    static long ThroughRef(Cell a, ref int r) { long s = 0; for (int i = 0; i < 4; i++) { s += a.Value + s_shared; r++; } return s; }
    static long Overlapping(Overlay o) { long before = o.Whole; o.High = 5; return o.Whole - before; }
    static long Reinterpreted(float x) { var u = new Union { Single = x }; u.Bits++; return (long)u.Single + Unsafe.As<float, int>(ref x); }
    static long Narrowed(int x) { var a = new Small { Signed = (sbyte)x, Text = "ab" }; a.Unsigned += (ushort)x; var b = a; b.Signed--; return b.Signed + b.Unsigned + b.Text.Length + Unsafe.As<sbyte, byte>(ref a.Signed); }

    static long ChangedByCatch(Cell c)
    {
        long s = 0;
        for (int i = 0; i < 4; i++)
        {
            s += c.Value;
            try { if (i == 1) { c.Other = 9; throw new InvalidOperationException(); } }
            catch (InvalidOperationException) { c.Value += 100; }
            s += c.Other;
        }
        return s;
    }

    static long FaultKeepsItsPlace(Cell c, int[] a, int n)
    {
        int step = 0;
        try { for (int i = 0; i < n; i++) { step++; s_shared += a[i]; step += 10; s_shared += c.Value; step += 100; } }
        catch (NullReferenceException) { return -step; }
        catch (IndexOutOfRangeException) { return step + 10_000; }
        return step;
    }

    static long SharedFinally(int way)
    {
        long trail = 0;
        for (int i = 0; i < 3; i++)
        {
            try
            {
                if (way == 0) continue;
                if (way == 1) break;
                if (way == 2) return trail - 1;
                if (way == 3) goto after;
                trail += 100 / (way - 4);
            }
            finally
            {
                try { trail = trail * 7 + Opaque(i) + Opaque(way) * Opaque(3); if (i == 1) throw new ArgumentException(); }
                catch (ArgumentException) when (Opaque(way) != 5) { trail += 1000; }
                finally { trail ^= Opaque(5); }
            }
            trail++;
        }
        trail += 50;
    after:
        return trail;
    }

    static long Chosen(double a, double b, int x) => (a < b ? x : 1) + (a >= b ? 10 : x) + (a == b ? 100 : 0) + (a != b ? x : 1000) + (!(a > b) ? 1 : 0);

    static void Main()
    {
        Console.WriteLine(WrongDivisions<D2>() + WrongDivisions<D3>() + WrongDivisions<D7>() + WrongDivisions<D10>() + WrongDivisions<D15>() + WrongDivisions<D641>()
            + WrongDivisions<D4096>() + WrongDivisions<DPrime>() + WrongDivisions<DMax>() + WrongDivisions<DHuge>() + WrongDivisions<DMinus>());
        int[] a = Opaque(new[] { 1, 2, 3, 4 }), none = Opaque(new int[0]);
        (string, Func<int[], long>)[] walks =
        {
            (nameof(UpToAndIncluding), UpToAndIncluding), (nameof(Wrapping), Wrapping), (nameof(Down), Down), (nameof(DownFromLength), DownFromLength),
            (nameof(DownTooFar), DownTooFar), (nameof(Ahead), Ahead), (nameof(Behind), Behind), (nameof(Skipping), Skipping),
        };
        (string, Func<int[], int, long>)[] picks = { (nameof(From), From), (nameof(Modulo), Modulo), (nameof(Masked), Masked), (nameof(SignedGuard), SignedGuard) };
        foreach (var (name, walk) in walks)
            foreach (int[] input in new[] { a, none, null }) Show(name, () => walk(input));
        foreach (int x in new[] { int.MinValue, -5, -1, 0, 3, 4, 200, int.MaxValue })
        {
            foreach (var (name, pick) in picks) Show(name, () => pick(a, x));
            Show("limit", () => UnsignedLimit(a, x, -2));
            Show("widened", () => Widened(x));
            Show("checked", () => CheckedBytes((byte)x, x));
            Show("narrowed", () => Narrowed(x));
        }
        Show("swapped", () => Swapped(a, none));
        Show("wraps", WrapsToNegative);
        var cell = new Cell { Value = 1 };
        Show("names", () => TwoNames(cell, cell));
        Show("field", () => ThroughRef(cell, ref cell.Value));
        Show("static", () => ThroughRef(cell, ref s_shared));
        Show("overlay", () => Overlapping(new Overlay()));
        Show("union", () => Reinterpreted(16777216));
        Show("catch", () => ChangedByCatch(cell));
        foreach (int n in new[] { 0, 2, 5 })
            foreach (var (c, input) in new[] { (cell, a), (null, a), (null, none), (cell, null) }) Show("fault", () => FaultKeepsItsPlace(c, input, n));
        for (int way = 0; way < 7; way++) Show("finally", () => SharedFinally(way));
        foreach (double x in new[] { 1, 2, 3, double.NaN }) Show("chosen", () => Chosen(x, 2, 20_000));
    }
}

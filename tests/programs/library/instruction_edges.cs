// What a target has several forms for: struct arguments, far parts of a frame, block moves, ordered accesses,
// overflow checks and constants.
using System;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Threading;

struct Floats3 { public float A, B, C; }
struct Doubles4 { public double A, B, C, D; }
struct Doubles5 { public double A, B, C, D, E; }
struct Mixed { public float A; public double B; }
struct Bytes3 { public byte A, B, C; }
struct Named { public string Name; public long Number; }
struct Wide { public string First; public long A, B; public string Last; }
unsafe struct Bytes45 { public fixed byte Data[45]; }
unsafe struct Bytes300 { public fixed byte Data[300]; }
unsafe struct Bytes70000 { public fixed byte Data[70000]; }
[InlineArray(41)] struct Strings41 { string element; }

class Shared
{
    public volatile sbyte Small;
    public volatile ushort Medium;
    public volatile float Fraction;
    public volatile string Text;
    public int Count;
    public long Total;
}

static unsafe class InstructionEdges
{
    const MethodImplOptions Apart = MethodImplOptions.NoInlining;
    static volatile short flag;

    [MethodImpl(Apart)] static T Id<T>(T value) => value;

    // Each struct that does not fit goes to the stack, and a later scalar must be found wherever that leaves it.
    [MethodImpl(Apart)]
    static Doubles4 Floats(Floats3 a, Doubles4 b, Floats3 c, float d, Doubles5 e, Mixed f) =>
        new Doubles4 { A = a.A + 2 * a.B + 3 * a.C, B = b.A + 2 * b.D + 3 * c.A + 4 * c.C, C = d + e.A * e.E, D = f.A - f.B };

    [MethodImpl(Apart)]
    static Wide Integers(long a, long b, long c, long d, long e, long f, Bytes3 g, Named h, int i, Wide j, Wide k)
    {
        GC.Collect();
        j.A += a + b + c + d + e + f + g.A + g.C + h.Number + i;
        j.Last = h.Name + k.Last;
        k.First = null;
        return j;
    }

    [MethodImpl(Apart)]
    static long Failing(Wide wide)
    {
        try { if (wide.A == 1) throw new InvalidOperationException(); }
        finally { Console.WriteLine(wide.First + wide.B); }
        return wide.A;
    }

    static void Arguments()
    {
        var three = new Floats3 { A = 1, B = 2, C = 3 };
        Doubles4 four = Floats(Id(three), Id(new Doubles4 { A = 5, D = 7 }), three, 11, Id(new Doubles5 { A = 13, E = 17 }), Id(new Mixed { A = 19, B = 23 }));
        Console.WriteLine($"{four.A} {four.B} {four.C} {four.D}");
        var wide = new Wide { First = Id(1).ToString() + "st", A = 1, B = 2, Last = Id(9).ToString() + "th" };
        Wide result = Integers(1, 2, 3, 4, 5, 6, Id(new Bytes3 { A = 7, C = 8 }), new Named { Name = Id(77).ToString(), Number = 9 }, 10, wide, wide);
        Console.WriteLine($"{result.First} {result.A} {result.Last} {wide.First} {wide.A} {wide.Last}");
        try { Failing(wide); }
        catch (InvalidOperationException) when (Failing(result) == 56) { Console.WriteLine("filtered"); }
    }

    [MethodImpl(Apart)]
    static void Fill(byte* bytes, int count) { for (int i = 0; i < count; i++) bytes[i] = (byte)(i * 7 + 1); }

    [MethodImpl(Apart)]
    static int Sum(byte* bytes, int count) { int sum = 0; for (int i = 0; i < count; i++) sum = sum * 3 + bytes[i]; return sum; }

    [MethodImpl(Apart)]
    static void Frames(int index)
    {
        Bytes70000 first, second;
        Bytes45 small, smallCopy;
        Bytes300 medium, mediumCopy;
        Strings41 strings = default;
        strings[40] = index.ToString();
        Fill(first.Data, 70000); Fill(second.Data, 70000); Fill(small.Data, 45); Fill(medium.Data, 300);
        second.Data[69999] = first.Data[index];
        smallCopy = small; mediumCopy = medium;
        small = default; medium = default;
        byte* more = stackalloc byte[index];
        GC.Collect();
        Console.WriteLine($"{Sum(second.Data, 70000)} {Sum(smallCopy.Data, 45)} {Sum(mediumCopy.Data, 300)}");
        Console.WriteLine($"{Sum(small.Data, 45)} {Sum(medium.Data, 300)} {Sum(more, index)} {strings[40]} {strings[index % 40] == null}");
    }

    [MethodImpl(Apart), SkipLocalsInit]
    static int Uncleared(int count) { byte* bytes = stackalloc byte[count]; Fill(bytes, count); return Sum(bytes, count); }

    static void Ordered(Shared shared)
    {
        (shared.Small, shared.Medium, shared.Fraction, shared.Text, flag) = (-3, 65535, 1.5f, "text", -2);
        Volatile.Write(ref shared.Total, 1L << 40);
        Console.WriteLine($"{shared.Small} {shared.Medium} {shared.Fraction} {shared.Text} {flag} {Volatile.Read(ref shared.Total)}");
        Console.WriteLine($"{Interlocked.Add(ref shared.Count, -5)} {Interlocked.Exchange(ref shared.Total, -1)}");
        Console.WriteLine($"{Interlocked.CompareExchange(ref shared.Count, 1, 5)} {Interlocked.CompareExchange(ref shared.Count, 2, -5)} {shared.Count}");
        int steps = 0;
        try { steps = 1; steps += Id<Shared>(null).Medium; steps = 3; }
        catch (NullReferenceException) { Console.WriteLine(steps); }
    }

    static string Try<T>(Func<T> compute) { try { return compute().ToString(); } catch (ArithmeticException) { return "!"; } }

    [MethodImpl(Apart)]
    static void Numbers(long a, long b)
    {
        (int x, int y, uint u, uint v) = ((int)a, (int)b, (uint)a, (uint)b);
        Console.WriteLine(string.Join(" ", new[] {
            Try(() => checked(x * y)), Try(() => checked(u * v)), Try(() => checked(a * b)), Try(() => checked((ulong)a * (ulong)b)),
            Try(() => checked(x + -1)), Try(() => checked(u + 0xFFFFFFFF)), Try(() => checked(u - 4096)), Try(() => checked(0 - a)),
            Try(() => x / y), Try(() => u % v), Try(() => a % b), Try(() => x - y * 5), Try(() => a ^ (b >> 63)), Try(() => u + (v << 31)),
            Try(() => (a & 1L << 63) != 0), Try(() => (x & 0x55555555) == 0), Try(() => a > -4095 ? 0 : b), Try(() => u < 0xFFFFF000),
            Try(() => BitOperations.PopCount((ulong)a) + 100 * BitOperations.TrailingZeroCount(v)), Try(() => BitOperations.RotateLeft(u, y)) }));
    }

    [MethodImpl(Apart)]
    static void Fractions(double d, float f) =>
        Console.WriteLine($"{(int)d} {(uint)d} {(long)f} {(ulong)f} {d < 0} {!(d >= 31.0)} {f <= 1000f} {!(f > 0.125f)} {d == f} {(float)(ulong)d}");

    static void Main()
    {
        Arguments();
        Frames(40001);
        Console.WriteLine($"{Uncleared(0)} {Uncleared(17)} {Uncleared(2048)} {Uncleared(20001)}");
        Ordered(new Shared());
        foreach (long a in new[] { 0, 65536, int.MinValue, uint.MaxValue, long.MinValue })
            foreach (long b in new[] { 0, -1, 32768, 1L << 31 })
                Numbers(a, b);
        foreach (double d in new[] { double.NaN, -0.5, -3e10, 31, 4e9, 1e19, double.PositiveInfinity })
            Fractions(d, (float)d);
    }
}

// Every way to pass a value, between the two sides in each direction, with a collection in the callee.
// Where the tiers are mixed, the left side is compiled and the right side is interpreted.
using System;
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

struct Left { }
struct Right { }

class Cell { public int Value; public Cell(int value) { Value = value; } }
struct Odd { public byte A; public sbyte B; public byte C; }
struct Singles { public float X, Y, Z; }
struct Blend { public double Weight; public Cell Cell; }
struct Wide { public Cell First; public long Middle; public Cell Last; public short Tail; }

interface IWidener { Wide Widen(Blend blend, int a, int b, int c, int d, Cell onStack); }

class Callee<TSide> : IWidener where TSide : struct
{
    readonly Cell own = new Cell(1000);

    [MethodImpl(NoInlining)]
    public static long Integers(sbyte a, ushort b, int c, long d, bool e, char f, short g, uint h, byte i, long j) =>
        a + 3 * b + 5L * c + 7 * d + (e ? 11 : 0) + 13 * f + 17 * g + 19L * h + 23 * i + 29 * j;

    [MethodImpl(NoInlining)]
    public static float Floats(float a, double b, int c, float d, double e, float f, double g, float h, double i, float j, double k) =>
        (float)(a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j + 11 * k);

    [MethodImpl(NoInlining)]
    public static sbyte Narrow(int value) => (sbyte)value;

    [MethodImpl(NoInlining)]
    public static Odd Turn(Odd odd) => new Odd { A = odd.C, B = (sbyte)-odd.B, C = odd.A };

    [MethodImpl(NoInlining)]
    public static Singles Scale(Singles v, float by) => new Singles { X = v.Z * by, Y = v.X * by, Z = v.Y * by };

    [MethodImpl(NoInlining)]
    public static Blend Narrow(Wide wide, ref int inside, Span<int> span)
    {
        GC.Collect();
        span[1] = ++inside;
        return new Blend { Weight = wide.Middle + wide.Tail + wide.First.Value, Cell = wide.Last };
    }

    [MethodImpl(NoInlining)]
    public virtual Wide Widen(Blend blend, int a, int b, int c, int d, Cell onStack)
    {
        GC.Collect();
        return new Wide { First = blend.Cell, Middle = (long)blend.Weight + own.Value, Last = onStack, Tail = (short)(a - b * c - d) };
    }

    [MethodImpl(NoInlining)]
    public static ref int Pick<T>(T[] items, int[] numbers) where T : class
    {
        GC.Collect();
        return ref numbers[new T[items.Length].Length];
    }
}

static class Caller<TSide> where TSide : struct
{
    delegate Wide Widener(Blend blend, int a, int b, int c, int d, Cell onStack);

    static string Show(Wide wide) => wide.First.Value + " " + wide.Middle + " " + wide.Last.Value + " " + wide.Tail;

    [MethodImpl(NoInlining)]
    public static void Run<TOther>(int seed) where TOther : struct
    {
        Console.WriteLine(Callee<TOther>.Integers(-1, 65535, -seed, 1L << 40, true, 'x', -300, uint.MaxValue, 255, -7));
        Console.WriteLine((int)(4 * Callee<TOther>.Floats(0.5f, 1.25, seed, 2, 3, 4, 5, 6, 7, 8.5f, 9.75)));
        Odd odd = Callee<TOther>.Turn(new Odd { A = 200, B = Callee<TOther>.Narrow(250 + seed), C = 3 });
        Singles singles = Callee<TOther>.Scale(new Singles { X = 1, Y = 2, Z = seed }, -2);
        Console.WriteLine(odd.A + " " + odd.B + " " + odd.C + " " + (int)singles.X + " " + (int)singles.Y + " " + (int)singles.Z);

        var callee = new Callee<TOther>();
        var numbers = new int[4];
        Wide wide = callee.Widen(new Blend { Weight = 2.5, Cell = new Cell(seed) }, 1, 2, 3, 4, new Cell(20));
        Blend blend = Callee<TOther>.Narrow(wide, ref wide.Last.Value, numbers.AsSpan(1));
        Console.WriteLine(Show(wide) + "; " + (int)blend.Weight + " " + blend.Cell.Value + " " + numbers[2]);
        Console.WriteLine(Show(AsInterface(callee).Widen(blend, 5, 6, 7, 8, new Cell(30))));
        Console.WriteLine(Show(new Widener(callee.Widen)(blend, 9, 8, 7, 6, new Cell(40))));
        ref int picked = ref Callee<TOther>.Pick(new string[3], numbers);
        GC.Collect();
        picked = seed;
        Console.WriteLine(numbers[3]);
    }

    [MethodImpl(NoInlining)]
    static IWidener AsInterface(IWidener widener) => widener;
}

static class Program
{
    static void Main()
    {
        Caller<Left>.Run<Right>(1);
        Caller<Right>.Run<Left>(2);
        Caller<Right>.Run<Right>(3);
        Caller<Left>.Run<Left>(4);
    }
}

// What generated methods call, and what calls them. Each prints one checksum of all that it and its handlers saw.
using System;
using System.Runtime.CompilerServices;

public class First : Exception { }
public class Second : Exception { }

public class Node(int value, Node next)
{
    public int Value = value;
    public Node Next = next;
}

public struct Small { public int A; public short B; public Node Link; }
public struct Floats { public float X; public double Y; }
public struct Large { public long A, B; public Node Link; public byte C; public double D; public long E, F, G, H, I; }

public struct Counter(int count) : IDisposable
{
    public int Count = count;
    public void Dispose() => Support.See(Count);
}

public static unsafe class Support
{
    const int Rounds = 5;
    static long checksum;
    static int toSkip;
    public static int Cell;

    // The argument is the number of methods to leave out, so that a run can go on behind one that crashed.
    public static void Start(string[] arguments) => toSkip = int.Parse(arguments[0]);

    public static void Run(int salt, nint method)
    {
        if (toSkip-- > 0) return;
        checksum = 0;
        for (int round = 0; round < Rounds; round++)
        {
            int[] a = new int[round == 3 ? 5 : 16 + round], b = round == 4 ? null : new int[8 + 3 * round];
            for (int i = 0; i < a.Length; i++) a[i] = (i * (round + 1) + salt) % (9 + round);
            for (int i = 0; i < b?.Length; i++) b[i] = i * 77777777 + round;
            var list = new Node(round, new Node(salt, round == 1 ? null : new Node(2, null)));
            Cell = round;
            var call = (delegate*<int[], int[], Node, int, int, long>)method;
            try { See(call(a, b, list, round * 5 + salt % 7, round == 2 ? 1 << 29 : 11 - round)); }
            catch (Exception error) when (Ask(Cell, Cell) && IsExpected(error)) { See(error); }
            foreach (int element in a) See(element);
            See(Cell);
        }
        Console.WriteLine(checksum);
    }

    // Any other shows that the generator has made an invalid method, on which all would agree.
    static bool IsExpected(Exception error) =>
        error is First or Second or ArithmeticException or IndexOutOfRangeException or NullReferenceException or RuntimeWrappedException;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void See(long value) => checksum = (checksum ^ (checksum >>> 31)) * 1000003 + value;
    // A NaN's bits depend on the order of the operands and on the target.
    public static void See(double value) => See(double.IsNaN(value) ? 1 : BitConverter.DoubleToInt64Bits(value));
    public static void See(Node node) => See(node == null ? -1 : node.Value);
    public static void See(Exception error) => See(error.GetType().Name.Length);
    public static void See(Small small) { See(small.A); See(small.B); See(small.Link); }
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void See(Large large) { See(large.A + large.I); See(large.Link); See(large.C); See(large.D); }

    public static int Same(int value) => value;
    public static bool Ask(int seen, int other) { See(seen); return ((seen ^ other) & 1) == 0; }
    public static int Inlined(int value) => (value & 15) == 3 ? throw new Second() : value ^ 9;
    public static int Guarded(int value, ref int count) { try { return 100 / (value & 7); } finally { count++; } }
    public static void Bump(ref int target, int by) => target = checked(target + by);

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Called(int value) => (value & 7) == 5 ? throw new First() : new Node(value, null).Value + 1;

    // Its caller's filters run before its finally does.
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Unwinding(int value) { try { return Called(value); } finally { See(Cell++); } }

    // Its caller's filters run, and then it returns as if nothing had been thrown.
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Recovering(int value)
    {
        try
        {
            try { return Called((value & 1) * 5); }
            finally { Inlined((value & 2) + 3); }
        }
        catch (Second) { return 1; }
    }

    // Each has written part of its result when it throws.
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static Small MakeSmall(int value, Node link) { var made = new Small { A = value, Link = link }; made.B = (short)Called(value); return made; }
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static Large MakeLarge(int value, Node link) { var made = new Large { A = value, Link = link }; made.C = (byte)Called(value); return made; }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Many(int a, double b, Node c, int d, long e, int f, int g, Small h, int i) => Called(a + d + f + g + i + (int)e + h.A + (c == null ? 0 : 1) + (b > 3 ? 1 : 0));
}

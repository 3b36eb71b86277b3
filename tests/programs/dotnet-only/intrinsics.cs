// The library methods and IL patterns that are expanded in line, with the cases in which they must still throw.
using System;
using System.Buffers.Binary;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

[Flags] enum Colour : sbyte { Red = 1, Green = 2, Sign = -128 }
record struct Triple(int A, int B, int C);
record struct Named(string Name, long Id);
struct Wrapper<T> { public T Value; }

static class Program
{
    static Triple shared = new(1, 2, 3);

    static void Show(string name, Func<object> run)
    {
        try { Console.WriteLine($"{name}: {run() ?? "null"}"); }
        catch (Exception error) { Console.WriteLine($"{name}: {error.GetType().Name}"); }
    }

    static string Traits<T>(T value) =>
        $"{typeof(T) == typeof(int)} {typeof(T) != typeof(string)} {typeof(T).IsValueType} {typeof(T).IsEnum} {typeof(T).IsPrimitive} " +
        $"{typeof(IComparable).IsAssignableFrom(typeof(T))} {RuntimeHelpers.IsReferenceOrContainsReferences<T>()} {Unsafe.SizeOf<T>()} " +
        $"{value == null} {value is int} {value is IComparable} {(value is int number ? number : -1)} {value?.GetType() == typeof(T)}";

    static int AsInt<T>(T value) => (int)(object)value;
    static U Recast<T, U>(T value) => (U)(object)value;
    static bool BoxesAreOne<T>(T value) { object first, second; first = second = value; return first == second; }

    static int Change() { shared = new(7, 8, 9); return 0; }
    static string Pair(Triple first, int between, Triple second) => $"{first} {second}";

    static string LoadedBeforeChanged()
    {
        Triple local = new(4, 5, 6);
        Triple[] array = [local];
        return Pair(shared, Change(), shared) + Pair(local, local.A = 0, local) + Pair(array[0], array[0].B = 0, array[0]);
    }

    static int EitherPlace(bool first, int[] array)
    {
        int local = 5;
        (first ? ref local : ref array[0]) += Collect();
        return local * 100 + array[0];
    }

    static int Collect() { GC.Collect(); return 1; }

    static string TypedReferences()
    {
        int number = 3;
        TypedReference reference = __makeref(number);
        __refvalue(reference, int) += 4;
        try { __refvalue(reference, long) = 0; }
        catch (InvalidCastException) { number *= 2; }
        return $"{number} {__reftype(reference)} {__reftype(default(TypedReference)) is null}";
    }

    static string Atomics()
    {
        int narrow = 1;
        long wide = 1L << 40;
        string text = "old";
        short small = -2;
        Volatile.Write(ref small, (short)(Volatile.Read(ref small) * 2));
        Interlocked.MemoryBarrier();
        return $"{Interlocked.Increment(ref narrow)} {Interlocked.CompareExchange(ref narrow, 9, 2)} {Interlocked.CompareExchange(ref narrow, 0, 2)} " +
            $"{Interlocked.Exchange(ref wide, -1)} {Interlocked.Add(ref wide, 5)} {Interlocked.Exchange(ref text, "new")} {Volatile.Read(ref text)} {small}";
    }

    static string Pointers()
    {
        Triple[] array = [new(1, 2, 3), new(4, 5, 6), new(7, 8, 9)];
        ref Triple first = ref MemoryMarshal.GetArrayDataReference(array);
        ref Triple last = ref Unsafe.Add(ref first, 2);
        ref byte bytes = ref Unsafe.As<Triple, byte>(ref first);
        Unsafe.WriteUnaligned(ref Unsafe.Add(ref bytes, 1), (short)1);
        Unsafe.CopyBlock(ref Unsafe.AddByteOffset(ref bytes, 12), ref bytes, 8);
        Unsafe.InitBlock(ref Unsafe.As<Triple, byte>(ref last), 1, 2);
        return $"{Unsafe.Subtract(ref last, 1)} {Unsafe.Add(ref last, -2)} {last} {Unsafe.ByteOffset(ref last, ref first)} " +
            $"{Unsafe.IsAddressLessThan(ref first, ref last)} {Unsafe.AreSame(ref first, ref array[0])} {Unsafe.IsNullRef(ref Unsafe.NullRef<int>())}";
    }

    static string Bits(uint narrow, ulong wide) =>
        $"{BitOperations.PopCount(narrow)} {BitOperations.LeadingZeroCount(wide)} {BitOperations.TrailingZeroCount(narrow)} {BitOperations.Log2(narrow)} " +
        $"{BitOperations.Log2(wide)} {BitOperations.RotateLeft(narrow, 37)} {BitOperations.RotateRight(wide, 3)} {BinaryPrimitives.ReverseEndianness(wide)} " +
        $"{BinaryPrimitives.ReverseEndianness((short)narrow)} {Math.Max(narrow, 7u)} {Math.Min((int)narrow, 7)} {Unsafe.BitCast<byte, sbyte>((byte)narrow)} " +
        $"{BitConverter.UInt32BitsToSingle(narrow)} {BitConverter.DoubleToInt64Bits(Math.Sqrt(Math.Abs(-(double)wide)))}";

    static int Prime(int index) => ((ReadOnlySpan<int>)[2, 3, 5, 7])[index];
    static char Letter(string text, int index) => text[index];
    static Triple Element(Triple[] array, long index) => array[index];

    static int Bounded(int row)
    {
        var grid = (int[,])Array.CreateInstance(typeof(int), [2, 3], [-1, 10]);
        grid[0, 12] = 4;
        grid[0, 12] += 3;
        return grid[row, 12];
    }

    static void Main()
    {
        Show("int", () => Traits(3));
        Show("int?", () => Traits<int?>(4) + " / " + Traits<int?>(null));
        Show("enum", () => Traits(Colour.Sign));
        Show("string", () => Traits("") + " / " + Traits<object>(5));
        Show("structs", () => Traits(new Named()) + " / " + Traits(new Triple()) + " / " + Traits(new Wrapper<string>()));
        Show("unbox", () => (AsInt(6), AsInt<int?>(7), AsInt(DayOfWeek.Friday), Recast<int, int?>(8)));
        Show("unbox of another type", () => AsInt(6L));
        Show("unbox of null", () => AsInt<int?>(null));
        Show("unbox of another instantiation", () => Recast<Wrapper<string>, Wrapper<object>>(default));
        Show("identity", () => BoxesAreOne(1));
        Show("flags", () => ((Colour.Red | Colour.Sign).HasFlag(Colour.Sign), Colour.Red.HasFlag(Colour.Red | Colour.Green)));
        Show("flags of another type", () => Colour.Red.HasFlag(DayOfWeek.Monday));
        Show("order", LoadedBeforeChanged);
        Show("either", () => (EitherPlace(true, [1]), EitherPlace(false, [1])));
        Show("typed references", TypedReferences);
        Show("atomics", Atomics);
        Show("atomic on null", () => Interlocked.Exchange(ref Unsafe.NullRef<int>(), 1));
        Show("pointers", Pointers);
        Show("data of null", () => MemoryMarshal.GetArrayDataReference((int[])null));
        Show("bits", () => Bits(0, 0) + " / " + Bits(0xC00000F0, 0x0102030405060708));
        Show("span", () => Prime(3));
        Show("past a span", () => Prime(4));
        Show("before a string", () => Letter("ab", -1));
        Show("null string", () => Letter(null, 0));
        Show("wide index", () => Element([default], 1L << 32));
        Show("lower bounds", () => (Bounded(0), Bounded(-1)));
        Show("below a lower bound", () => Bounded(-2));
    }
}

// Code that reference types share, and that enums share with their integer, must still see its exact instantiation:
// in statics, casts, boxes, constrained calls, delegates, arrays and catch clauses.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

enum Color { Red, Green }
enum Shape { Round, Flat }
enum Tiny : byte { Least, Most = 255 }

static class Counter<T>
{
    public static readonly string Label;
    public static int Uses;
    [ThreadStatic] public static T Last;
    static Counter() { Label = typeof(T).Name; Console.WriteLine("init " + Label); }
    [MethodImpl(NoInlining)] public static string Next() => Label + ++Uses;
    [MethodImpl(Synchronized)] public static string Locked<U>() => Next() + typeof(U).Name;
}

interface IZero<T> where T : IZero<T> { static abstract T Zero { get; } static virtual string Kind<U>() => "plain " + typeof(T).Name + typeof(U).Name; }
class Text : IZero<Text> { public static Text Zero => new(); public static string Kind<U>() => "text " + typeof(U).Name; }
struct Cell<T> : IZero<Cell<T>> { public T Item; public static Cell<T> Zero => default; public override string ToString() => "cell " + typeof(T).Name; }

interface ISay<T> { string Say(T value); string Twice<U>(T value) => Say(value) + typeof(U).Name + typeof(T).Name; }

// Which method `ISay<T>` names depends on the instantiation.
struct Both<T> : ISay<T[]>, ISay<string>
{
    public int Calls;
    string ISay<T[]>.Say(T[] value) => "array " + typeof(T).Name + ++Calls;
    string ISay<string>.Say(string value) => "string " + typeof(T).Name + ++Calls;
}

class Upper<T> { [MethodImpl(NoInlining)] public virtual string Who<U>() => $"upper {typeof(T)} {typeof(U)}"; [MethodImpl(NoInlining)] public T[] Make() => new T[1]; }
class Middle<A, B> : Upper<List<B>> { public override string Who<U>() => $"middle {typeof(A).Name} {base.Who<U[]>()}"; [MethodImpl(NoInlining)] public object Own() => new Cell<A>(); }
class Lower : Middle<Color, string> { }

class Failure<T> : Exception { }
struct Wide { public long A, B, C; public string D; }

static class Program
{
    [MethodImpl(NoInlining)]
    static string Describe<T>(T value) =>
        $"{value.ToString()} {value.GetType().Name} {typeof(T).IsEnum} {typeof(T).IsPrimitive} {typeof(T) == typeof(int)} " +
        $"{value is Color} {value is int} {(object)1 is T} {value.Equals(Color.Green)} {new T[0].GetType().Name}";

    [MethodImpl(NoInlining)] static int Hash<T>(T value) => value.GetHashCode();
    [MethodImpl(NoInlining)] static int Order<T>(T a, T b) where T : IComparable => a.CompareTo(b);
    [MethodImpl(NoInlining)] static string Lift<T>(object boxed) where T : struct { T? lifted = boxed as T?; return lifted.HasValue + ":" + (object)lifted; }
    [MethodImpl(NoInlining)] static string Statics<T>(T value) { Counter<T>.Last = value; return Counter<T>.Next() + Counter<T[]>.Uses++ + Counter<T>.Locked<T>() + Counter<T>.Last; }
    [MethodImpl(NoInlining)] static string Zero<T, U>() where T : IZero<T> { Func<string> kind = T.Kind<U>; return T.Zero + " " + T.Kind<T>() + " " + kind(); }
    [MethodImpl(NoInlining)] static string Say<S, T>(ref S speaker, T value) where S : ISay<T> => speaker.Say(value) + " " + speaker.Twice<S>(value);
    [MethodImpl(NoInlining)] static T Create<T>() where T : new() => new T();
    [MethodImpl(NoInlining)] static string Deep<T>(int left) => left == 0 ? typeof(T).ToString() : Deep<Cell<T>>(left - 1);
    static Wide Widen<T>(this string text, long number) => new() { C = number, D = text + typeof(T).Name };

    [MethodImpl(NoInlining)]
    static string Catch<T>(Exception thrown)
    {
        try { throw thrown; }
        catch (Failure<T>) { return "own"; }
        catch (Failure<T[]>) { return "array"; }
        catch (Exception) { return "other"; }
    }

    [MethodImpl(NoInlining)]
    static string Grid<T>(T[,] grid, T value)
    {
        try
        {
            grid[1, 0] = value;
            string read = grid[1, 0].ToString();
            ref T cell = ref grid[0, 1];
            cell = value;
            return read + grid[0, 1] + new T[2, 3].GetType().Name;
        }
        catch (ArrayTypeMismatchException) { return "mismatch " + (grid[1, 0] != null); }
    }

    [MethodImpl(NoInlining)]
    static string Delegates<T>(Upper<T> upper)
    {
        Func<string> chain = Counter<T>.Next;
        chain += upper.Who<T>;
        Func<string> boxed = new Cell<T>().ToString;
        Func<long, Wide> extension = "wide ".Widen<T>;
        Func<long, Wide> rewrapped = new(extension);
        return $"{chain()} {boxed()} {rewrapped(7).D}{extension(8).C} {(Func<string>)Counter<T>.Next == Counter<T>.Next}";
    }

    static void Main()
    {
        Console.WriteLine(Describe(1));
        Console.WriteLine(Describe(Color.Green));
        Console.WriteLine(Describe(Shape.Flat));
        Console.WriteLine(Describe(Tiny.Most));
        Console.WriteLine(Describe("one"));
        Console.WriteLine(Describe(new Cell<Shape>()));
        Console.WriteLine($"{Hash(7)} {Hash(Shape.Flat)} {Hash(Tiny.Most)} {Order(2, 1)} {Order(Color.Red, Color.Green)}");
        Console.WriteLine($"{Lift<int>(1)} {Lift<Color>(1)} {Lift<Color>(Color.Green)} {Lift<int>(Color.Green)}");

        Console.WriteLine(Statics(5));
        Console.WriteLine(Statics(Color.Red));
        Console.WriteLine(Statics("five"));
        Console.WriteLine(Statics<object>("six"));
        Console.WriteLine(Statics(6) + Counter<Color>.Uses);

        Console.WriteLine(Zero<Text, Color>());
        Console.WriteLine(Zero<Cell<string>, int>());
        Console.WriteLine(Zero<Cell<Shape>, Text>());
        var both = new Both<object>();
        Console.WriteLine(Say(ref both, "s"));
        Console.WriteLine(Say(ref both, new object[0]));
        ISay<string> speaker = new Both<Color>();
        Console.WriteLine(Say(ref speaker, "s") + both.Calls);

        var lower = new Lower();
        Console.WriteLine($"{lower.Who<Shape>()} {lower.Make()} {lower.Own()}");
        Console.WriteLine($"{Create<Lower>()} {Create<Cell<Text>>()} {Create<Color>()} {Deep<Tiny>(3)}");
        Console.WriteLine($"{Catch<int>(new Failure<Color>())} {Catch<Color>(new Failure<Color>())} {Catch<Text>(new Failure<Text[]>())}");

        Console.WriteLine(Grid(new Color[2, 2], Color.Green));
        Console.WriteLine(Grid(new string[2, 2], "g"));
        Console.WriteLine(Grid<object>(new string[2, 2], "g"));
        Console.WriteLine(Grid<object>(new string[2, 2], 1));
        Console.WriteLine(Delegates(lower));
        Console.WriteLine(Delegates(new Upper<Tiny>()));
    }
}

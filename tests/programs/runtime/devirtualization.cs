// What the compiler concludes from an object's class. tests/commands/inlining.rs checks the listings of Sites.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

interface IShape { int Sides(); }
interface IMaker<out T> { T Make(); }

class Shape : IShape
{
    public virtual int Corners() => 0;
    public int Sides() => 1;
}

class Triangle : Shape { public sealed override int Corners() => 3; }
class Reimplemented : Triangle, IShape { int IShape.Sides() => 33; }
sealed class Square : Shape, IShape { public override int Corners() => 4; int IShape.Sides() => 44; }
sealed class Maker<T> : IMaker<T> where T : new() { public T Make() => new T(); }

struct Counter : IShape
{
    public int Count;
    public int Sides() => ++Count;
}

struct Named<T> : IShape { public int Sides() => typeof(T).Name.Length; }

static class Statics
{
    public static readonly Shape Fixed = new Triangle();
    public static readonly int Seed = Environment.ProcessorCount > 0 ? 12345 : 0;
    public static readonly int[] Table = [10, 20, 30, 40];
    public static Shape Changing = new Triangle();
}

static class Late
{
    public static int A, B;
    static Late() { A = 1; B = 2; }
}

static class Sites
{
    [MethodImpl(NoInlining)] public static int NewObject() { Shape shape = new Triangle(); return shape.Corners() + ((IShape)shape).Sides(); }
    [MethodImpl(NoInlining)] public static int Sealed(Square square) => square.Corners() + ((IShape)square).Sides();
    [MethodImpl(NoInlining)] public static int SealedMethod(Triangle triangle) => triangle.Corners();
    [MethodImpl(NoInlining)] public static int OpenInterface(Triangle triangle) => ((IShape)triangle).Sides();
    [MethodImpl(NoInlining)] public static int Reassigned(bool other) { Shape shape = new Triangle(); if (other) shape = new Square(); return shape.Corners(); }
    [MethodImpl(NoInlining)] public static int UnmadeBox(Counter counter) => ((IShape)counter).Sides() * 10 + counter.Count;
    [MethodImpl(NoInlining)] public static int SharedBox(Counter counter) { IShape box = counter; box.Sides(); return box.Sides(); }
    [MethodImpl(NoInlining)] public static int GenericBox() => ((IShape)new Named<Triangle>()).Sides();
    [MethodImpl(NoInlining)] public static object Variant(Maker<Square> maker) => ((IMaker<Shape>)maker).Make();
    [MethodImpl(NoInlining)] public static int ReadOnlyStatic() => Statics.Fixed.Corners() + Statics.Seed;
    [MethodImpl(NoInlining)] public static int MutableStatic() => Statics.Changing.Corners();
    [MethodImpl(NoInlining)] public static bool DefaultComparer(long a, long b) => EqualityComparer<long>.Default.Equals(a, b);
    [MethodImpl(NoInlining)] public static int OneInitCheck(int n) { int sum = Late.A; for (int i = 0; i < n; i++) sum += Late.B; return sum; }
    [MethodImpl(NoInlining)] public static object[] ExactStores(string[] names, string name) { names[0] = name; return [name, new Square(), null]; }
    [MethodImpl(NoInlining)] public static void CovariantStore(Shape[] shapes) => shapes[0] = new Square();
    [MethodImpl(NoInlining)] public static int Table() => Statics.Table[3] + Statics.Table.Length + "abc".Length;
    [MethodImpl(NoInlining)] public static int PastTable() => Statics.Table[4];
    [MethodImpl(NoInlining)] public static short[] Initializer() => new short[] { 1, -2, 3, -4, 5 };
    [MethodImpl(NoInlining)] public static ref string ExactAddress(string[] names) => ref names[0];
    [MethodImpl(NoInlining)] public static ref Shape CovariantAddress(Shape[] shapes) => ref shapes[0];
    [MethodImpl(NoInlining)] public static bool KnownCasts() { object shape = new Triangle(); return shape is IShape && shape is not IDisposable; }
}

static class Program
{
    static string Outcome(Action action)
    {
        try { action(); return "returned"; } catch (Exception error) { return error.GetType().Name; }
    }

    [MethodImpl(NoInlining)] static void InitializeStatics() => RuntimeHelpers.RunClassConstructor(typeof(Statics).TypeHandle);

    static void Main()
    {
        Console.WriteLine(Sites.NewObject() + " " + Sites.Sealed(new Square()) + " " + Outcome(() => Sites.Sealed(null)));
        Console.WriteLine(Sites.SealedMethod(new Reimplemented()) + " " + Sites.OpenInterface(new Reimplemented()));
        Console.WriteLine(Sites.Reassigned(false) + " " + Sites.Reassigned(true));
        Console.WriteLine(Sites.UnmadeBox(new Counter { Count = 1 }) + " " + Sites.SharedBox(default) + " " + Sites.GenericBox());
        Console.WriteLine(Sites.Variant(new Maker<Square>()));
        InitializeStatics();
        int before = Sites.MutableStatic();
        Statics.Changing = new Square();
        Console.WriteLine(Sites.ReadOnlyStatic() + " " + before + " " + Sites.MutableStatic());
        Console.WriteLine(Sites.DefaultComparer(1, 1) + " " + Sites.DefaultComparer(1, 2) + " " + Sites.OneInitCheck(3));
        Console.WriteLine(Sites.ExactStores(new string[1], "a").Length + " " + Outcome(() => Sites.ExactStores([], "a")));
        Console.WriteLine(Outcome(() => Sites.CovariantStore(new Shape[1])) + " " + Outcome(() => Sites.CovariantStore(new Triangle[1])));
        Console.WriteLine(Sites.Table() + " " + Outcome(() => Sites.PastTable()) + " " + string.Join(",", Sites.Initializer()));
        Console.WriteLine(Sites.ExactAddress(["a"]) + " " + Outcome(() => Sites.CovariantAddress(new Triangle[1])));
        Console.WriteLine(Sites.KnownCasts());
    }
}

// Which method a call reaches, with hiding, covariant results, reimplemented and variant interfaces and default
// methods; when static constructors run; and the sizes of structs.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

interface IName { string Name(); }
class Plain { public virtual string Name() => "plain"; }
class Adopter : Plain, IName { }
class Overrider : Adopter { public override string Name() => "overrider"; }
class Hider : Overrider { public new virtual string Name() => "hider"; }
class Again : Hider, IName { }
class Explicit : Again, IName { string IName.Name() => "explicit"; public override string Name() => "public"; }
class Last : Explicit { public sealed override string Name() => "last"; }

class Animal { public virtual Animal Clone() => new Animal(); }
class Dog : Animal { public override Dog Clone() => new Dog(); }
class Hound : Dog { }
class Puppy : Hound { public override Puppy Clone() => new Puppy(); }

class Overloads<T> { public virtual string Take(T value) => "open"; public virtual string Take(int[] value) => "array"; public string Via(T value) => Take(value); }
class Narrow<U> : Overloads<U> { public override string Take(U value) => "narrow"; }

interface IMake<out T> { string Make(); }
class Maker : IMake<Dog>, IMake<string> { string IMake<Dog>.Make() => "dog"; string IMake<string>.Make() => "string"; }
class ExactMaker : Maker, IMake<Animal> { public string Make() => "animal"; }

interface ITop { string Greet() => "top " + Secret(); private string Secret() => GetType().Name; }
interface ILeft : ITop { string ITop.Greet() => "left"; }
interface IBottom<T> : ILeft { string ITop.Greet() => "bottom " + typeof(T).Name; }
struct Shallow : ITop { }
class Leaning : ILeft, ITop { }
class Deep<T> : Leaning, IBottom<T[]> { }
class Own : Deep<int>, ITop { public string Greet() => "own"; }

class Precise { static Precise() { Console.WriteLine("precise"); } public static void Touch() { } }
class Heir : Precise { static Heir() { Console.WriteLine("heir"); } public static new void Touch() { } }
struct Eager { static Eager() { Console.WriteLine("eager"); } public int Get() => 1; }
class Ping { public static readonly int Value; static Ping() { Value = Pong.Value + 1; } }
class Pong { public static readonly int Value; static Pong() { Value = Ping.Value + 10; } }

struct Loose { public byte A; public long B; public short C; }
[StructLayout(LayoutKind.Sequential, Pack = 1)] struct Tight { public byte A; public long B; }
[StructLayout(LayoutKind.Explicit)] struct Bits { [FieldOffset(0)] public float Real; [FieldOffset(0)] public int Whole; [FieldOffset(3)] public byte High; }
[InlineArray(3)] struct Trio<T> { T first; }
unsafe struct Buffer { public fixed short Data[5]; public byte Tail; }
ref struct Cursor { public byte Step; public ref int At; }

static unsafe class Program
{
    [MethodImpl(NoInlining)] static string Names(Adopter it) => $"{((IName)it).Name()} {it.Name()} {(it as Hider)?.Name()}";
    [MethodImpl(NoInlining)] static string Clones(Animal it) => $"{it.Clone()} {(it as Dog)?.Clone()}";
    [MethodImpl(NoInlining)] static string Make<T>(object it) => it is IMake<T> maker ? maker.Make() : "none";
    [MethodImpl(NoInlining)] static string Greet<T>(T it) where T : ITop => it.Greet();
    [MethodImpl(NoInlining)] static Tight Twice(Tight it) => new() { A = (byte)(it.A * 2), B = it.B * 2 };
    [MethodImpl(NoInlining)] static Trio<string> Rotate(Trio<string> it) { (it[0], it[1], it[2]) = (it[1], it[2], it[0]); GC.Collect(); return it; }
    [MethodImpl(NoInlining)] static void Touch() { Heir.Touch(); Console.WriteLine("touched"); new Heir(); Console.WriteLine(default(Eager).Get()); }

    [MethodImpl(NoInlining)]
    static string List(object array)
    {
        if (array is not IList<Animal> list) return (array is IList<uint>).ToString();
        string all = "";
        foreach (Animal animal in list) all += animal;
        return all + list.Count + list[0] + (array is IReadOnlyList<object>);
    }

    static void Main()
    {
        foreach (Adopter it in new Adopter[] { new(), new Overrider(), new Hider(), new Again(), new Explicit(), new Last() })
            Console.WriteLine(Names(it));
        foreach (Animal it in new Animal[] { new(), new Dog(), new Hound(), new Puppy() })
            Console.WriteLine(Clones(it));
        Overloads<int[]> overloads = new Narrow<int[]>();
        Console.WriteLine(overloads.Via(null) + " " + overloads.Take(null));

        foreach (object it in new object[] { new Maker(), new ExactMaker() })
            Console.WriteLine($"{Make<Animal>(it)} {Make<Dog>(it)} {Make<object>(it)} {Make<IComparable>(it)} {Make<Puppy>(it)}");
        Console.WriteLine($"{Greet(new Shallow())}, {Greet(new Leaning())}, {Greet(new Deep<Dog>())}, {Greet(new Own())}");
        Console.WriteLine($"{List(new Dog[] { new Puppy(), new() })} {List(new int[1])} {List(new long[1])}");

        Touch();
        Console.WriteLine($"{Ping.Value} {Pong.Value}");

        Console.WriteLine($"{sizeof(Loose)} {sizeof(Tight)} {sizeof(Bits)} {Unsafe.SizeOf<Trio<Loose>>()} {sizeof(Buffer)} {Unsafe.SizeOf<Tight?>()}");
        Tight tight = Twice(new Tight { A = 3, B = 1L << 40 });
        var bits = new Bits { Real = -2f };
        Console.WriteLine($"{tight.A} {tight.B} {bits.Whole} {bits.High} {(Tight?)(object)tight is { A: 6 }}");
        Trio<string> trio = default;
        for (int i = 0; i < 3; i++) trio[i] = i.ToString();
        trio = Rotate(trio);
        int[] numbers = { 1, 2 };
        var cursor = new Cursor { Step = 5, At = ref numbers[1] };
        GC.Collect();
        cursor.At += cursor.Step;
        Console.WriteLine(trio[0] + trio[1] + trio[2] + numbers[1]);
    }
}

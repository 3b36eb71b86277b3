// Each way in which .NET has compiled code find a class, a static, a method or a lock.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using System.Threading;

struct Pair { public object Name; public long Count; }
class Failure<T> : Exception { }

class Shared<T>
{
    public static int Count = 5;
    public static Pair Boxed;
    [ThreadStatic] public static int PerThread;
    [ThreadStatic] public static T PerThreadItem;

    public static string Touch(T item)
    {
        Boxed.Count += ++Count;
        PerThreadItem = item;
        return $"{Count} {Boxed.Count} {++PerThread} {PerThreadItem}";
    }

    [MethodImpl(MethodImplOptions.Synchronized)] public static bool LocksType() => Monitor.IsEntered(typeof(Shared<T>));
    [MethodImpl(MethodImplOptions.Synchronized)] public static bool LocksType<U>() => Monitor.IsEntered(typeof(Shared<T>));
    [MethodImpl(MethodImplOptions.Synchronized)] public bool LocksThis() => Monitor.IsEntered(this);

    // More entries than a dictionary starts with, so that it has to grow.
    public static int ManyLookups() => new object[]
    {
        new List<T>(), new Stack<T>(), new Queue<T>(), new HashSet<T>(), new T[1], new T[1][], new T[1, 1],
        new LinkedList<T>(), new Failure<T>(), new Shared<T[]>(), typeof(Func<T>), new List<T[]>(),
    }.Length;
}

// A static constructor makes initialisation precise: it runs on entry to each of these methods.
class Precise<T>
{
    static Precise() => Console.WriteLine("init " + typeof(T).Name);
    public static void FromClass() { }
    public static void FromMethod<U>() { }
}

interface IMake<T> { static abstract T Make(); string Describe() => "default " + typeof(T).Name; }
class Made : IMake<Made> { public static Made Make() => new(); }
struct MadeValue<T> : IMake<MadeValue<T>> { public static MadeValue<T> Make() => new(); }

class Base
{
    public virtual string Name<T>() => "base " + typeof(T).Name;
    public virtual string Plain() => "base";
}

sealed class Derived : Base
{
    public override string Name<T>() => "derived " + typeof(T).Name;
    public override string Plain() => "derived";
}

public static unsafe class RuntimeServices
{
    [ThreadStatic] static int number;
    [ThreadStatic] static string text;
    [ThreadStatic] static Pair pair;
    static readonly short ReadOnlyNumber = short.Parse("-3");
    static readonly string ReadOnlyText = "frozen";
    static readonly object ReadOnlyNull = null;
    static Pair boxed;
    static int counter = int.Parse("40");

    [DllImport("libc")] static extern int abs(int value);

    public static string Statics()
    {
        number += 2;
        text += "t";
        pair.Count += 3;
        boxed.Name = text;
        return $"{number} {text} {pair.Count} {boxed.Name} {++counter} {ReadOnlyNumber} {ReadOnlyText} {ReadOnlyNull == null}";
    }

    static string Describe<T>() where T : IMake<T>
    {
        Func<T> make = T.Make;
        return T.Make().Describe() + ", " + make().GetType().Name;
    }

    static string Catch<T>(Exception thrown)
    {
        try { throw thrown; }
        catch (Failure<T>) { return "mine"; }
        catch { return "other"; }
    }

    static string Bound<T>(Base target)
    {
        Func<string> generic = target.Name<T>, plain = target.Plain;
        return target.Name<T>() + ", " + generic() + ", " + plain();
    }

    static int Twice(int value) => 2 * value;
    static string Shout(this string value) => value + "!";
    static int Fail() => throw new InvalidOperationException();

    struct Large { public fixed long Words[1000]; }

    // The unwinder has to start from the frame register, far above the stack pointer.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static long UnwindsLargeFrame(int count)
    {
        Large large = default;
        int* extra = stackalloc int[count];
        large.Words[count] = extra[count - 1] = count;
        GC.Collect();
        return large.Words[count] + Fail();
    }

    static int Emitted(int value)
    {
        var method = new DynamicMethod("Divide", typeof(int), [typeof(int)]);
        ILGenerator il = method.GetILGenerator();
        il.DeclareLocal(typeof(int));
        il.BeginExceptionBlock();
        il.Emit(OpCodes.Ldstr, "twelve chars");
        il.Emit(OpCodes.Callvirt, typeof(string).GetMethod("get_Length"));
        il.Emit(OpCodes.Ldarg_0);
        il.Emit(OpCodes.Div);
        il.Emit(OpCodes.Stloc_0);
        il.BeginCatchBlock(typeof(DivideByZeroException));
        il.Emit(OpCodes.Pop);
        il.Emit(OpCodes.Ldc_I4_M1);
        il.Emit(OpCodes.Stloc_0);
        il.EndExceptionBlock();
        il.Emit(OpCodes.Ldloc_0);
        il.Emit(OpCodes.Ret);
        return method.CreateDelegate<Func<int, int>>()(value);
    }

    static void Main()
    {
        Console.WriteLine(Statics());
        Console.WriteLine(Shared<string>.Touch("a") + "; " + Shared<object>.Touch("b") + "; " + Shared<int>.Touch(1));
        var thread = new Thread(() => Console.WriteLine(Statics() + "; " + Shared<string>.Touch("c")));
        thread.Start();
        thread.Join();
        Console.WriteLine(Statics());

        // The statics of an assembly that can be unloaded have no fixed address.
        Assembly copy = new AssemblyLoadContext("copy", isCollectible: true).LoadFromAssemblyPath(typeof(Base).Assembly.Location);
        Console.WriteLine(copy.GetType(nameof(RuntimeServices)).GetMethod(nameof(Statics)).Invoke(null, null));

        Console.WriteLine($"{Shared<string>.LocksType()} {Shared<Uri>.LocksType<string>()} {Shared<int>.LocksType()} {new Shared<string>().LocksThis()}");
        Console.WriteLine(Shared<string>.ManyLookups() + Shared<Uri>.ManyLookups());
        Precise<string>.FromClass();
        Precise<object>.FromMethod<string>();
        Precise<int>.FromClass();
        _ = new Precise<Uri>();

        Console.WriteLine(Describe<Made>() + "; " + Describe<MadeValue<string>>());
        Console.WriteLine(Catch<string>(new Failure<string>()) + " " + Catch<object>(new Failure<string>()));
        Console.WriteLine(Bound<string>(new Derived()) + "; " + Bound<int>(new Base()));
        Func<int, int> open = Twice;
        Func<string> closed = "hey".Shout;
        delegate*<int, int> pointer = &Twice;
        Console.WriteLine($"{open(4)} {closed()} {pointer(5)} {abs(-6)} {new string('x', 3)}");

        int[] table = [11, 22, 33, 44, 55];
        TypedReference reference = __makeref(table[2]);
        __refvalue(reference, int) += 1;
        Console.WriteLine($"{table[2]} {__reftype(reference).Name} {typeof(int*).IsValueType} {typeof(DayOfWeek).IsPrimitive} {typeof(nint).IsPrimitive}");

        try { UnwindsLargeFrame(700); }
        catch (InvalidOperationException) { Console.WriteLine("unwound"); }
        Console.WriteLine(Emitted(4) + " " + Emitted(0));
    }
}

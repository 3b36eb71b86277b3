// Inlined code must behave as the call did. Each method of Sites is a root, and tests/commands/inlining.rs checks
// in its listing that no call to a method named Gone… is left, and which of those named Kept… are.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;
using static System.Runtime.CompilerServices.MethodImplOptions;

struct Pair
{
    public int A, B;
    public int GoneSum() => A + B;
    [MethodImpl(AggressiveInlining)] public void GoneBump() { A++; B += A; }
}

struct Guard : IDisposable
{
    readonly int[] log;
    public Guard(int[] log) { this.log = log; log[0]++; }
    public void Dispose() { log[1]++; }
}

class Node
{
    public int Value = 7;
    public int GoneConstant() => 3;
    public int GoneAfterEffect(ref int effects) { effects++; return Value; }
}

class Precise
{
    static Precise() { Callees.Log += "cctor "; }
    public static int GoneOne() => 1;
}

class Shared<T>
{
    [MethodImpl(AggressiveInlining)] public T[] GoneArray() => new T[1];
    [MethodImpl(AggressiveInlining)] public static Type GoneType() => typeof(List<T>);
}

class Failure<T> : Exception { }

static class Callees
{
    public static string Log = "";
    public static Pair Current;

    public static int GoneTruncate(sbyte small) => small;
    public static byte GoneNarrow(int wide) => (byte)wide;
    public static int GoneAssign(int x) { x += 5; return x; }
    [MethodImpl(AggressiveInlining)] public static int GoneAddress(int x) { GoneIncrement(ref x); return x; }
    public static void GoneIncrement(ref int x) => x++;
    [MethodImpl(AggressiveInlining)] public static int GoneByValue(Pair pair) { Current.A = 100; return pair.A; }
    [MethodImpl(AggressiveInlining)] public static Pair GoneSwap(Pair pair) => new Pair { A = pair.B, B = pair.A };
    [MethodImpl(AggressiveInlining)] public static Pair GoneChoose(bool first, Pair a, Pair b) { if (first) return a; b.GoneBump(); return b; }
    [MethodImpl(AggressiveInlining)] public static bool GoneSame(object x) { object y = x; return ReferenceEquals(x, y); }
    [MethodImpl(AggressiveInlining)] public static object GoneBox<T>(T x) => new KeyValuePair<T, int>(x, 1);

    [MethodImpl(AggressiveInlining)]
    public static int GoneFresh(int step)
    {
        Unsafe.SkipInit(out Pair pair);
        Unsafe.SkipInit(out string text);
        pair.A += step;
        int seen = pair.A + (text == null ? 0 : 1000);
        text = "stale";
        return seen;
    }

    [MethodImpl(AggressiveInlining)]
    public static int GoneFinally(int divisor)
    {
        try { return 100 / divisor; }
        finally { Log += "finally" + divisor + " "; }
    }

    [MethodImpl(AggressiveInlining)]
    public static int GoneCatch(int divisor)
    {
        try { return 100 / divisor; }
        catch (DivideByZeroException) { return -1; }
    }

    [MethodImpl(AggressiveInlining)]
    public static bool KeptInFilter(int divisor)
    {
        try { return 100 / divisor > 0; }
        catch (DivideByZeroException) { return true; }
    }

    [MethodImpl(AggressiveInlining)]
    public static int KeptGenericCatch<T>(Exception thrown)
    {
        try { throw thrown; }
        catch (Failure<T>) { return 1; }
        catch (Exception) { return 2; }
    }

    [MethodImpl(AggressiveInlining)] public static unsafe int GonePinned(int[] items) { fixed (int* first = items) return first[1]; }
    [MethodImpl(AggressiveInlining)] public static unsafe int KeptPinned(int[] items) { fixed (int* first = items) return first[1]; }
    [MethodImpl(AggressiveInlining)] public static unsafe int KeptStackAlloc(int n) { int* items = stackalloc int[n]; return items[0] + n; }
    [MethodImpl(AggressiveInlining)] public static int KeptRecursive(int n) => n < 2 ? 1 : n * KeptRecursive(n - 1);
    [MethodImpl(NoInlining)] public static int KeptByAttribute() => 1;
    [MethodImpl(Synchronized)] public static bool KeptSynchronized() => Monitor.IsEntered(typeof(Callees));
    [MethodImpl(AggressiveInlining)] public static string KeptForStackCrawl() => MethodBase.GetCurrentMethod().Name;
    public static void KeptThrow() => throw new InvalidOperationException();

    // The compiler gives up at the hardware intrinsic, after it has read the effects. They must happen once.
    [MethodImpl(AggressiveInlining)]
    public static int KeptAfterRollback(Node node, ref int effects)
    {
        try { effects += node.Value; }
        finally { effects++; }
        return System.Runtime.Intrinsics.X86.X86Base.IsSupported ? 1 : 0;
    }
}

static class Sites
{
    [MethodImpl(NoInlining)]
    public static string Arguments(int x)
    {
        int assigned = Callees.GoneAssign(x), addressed = Callees.GoneAddress(x);
        return Join(Callees.GoneTruncate((sbyte)(x + 200)), Callees.GoneNarrow(x + 300), assigned, addressed, x);
    }

    [MethodImpl(NoInlining)]
    public static string Structs(bool first)
    {
        Callees.Current.A = 1;
        int before = Callees.GoneByValue(Callees.Current);
        var pair = new Pair { A = 2, B = 3 };
        pair = Callees.GoneSwap(pair);
        Pair chosen = Callees.GoneChoose(first, pair, pair);
        return Join(before, pair.A, pair.B, chosen.GoneSum(), Callees.GoneSame(pair) ? 1 : 0);
    }

    [MethodImpl(NoInlining)]
    public static int FreshLocals(int count)
    {
        int total = 0;
        for (int i = 0; i < count; i++) total += Callees.GoneFresh(i);
        return total;
    }

    [MethodImpl(NoInlining)]
    public static string NullThis(Node node)
    {
        int effects = 0, faults = 0;
        try { effects += node.GoneConstant(); } catch (NullReferenceException) { faults++; }
        try { node.GoneAfterEffect(ref effects); } catch (NullReferenceException) { faults++; }
        return Join(effects, faults);
    }

    [MethodImpl(NoInlining)]
    public static int Handlers(int divisor)
    {
        int result = Callees.GoneCatch(divisor);
        try { result += Callees.GoneFinally(divisor); }
        catch (DivideByZeroException) when ((divisor = 9) > 0) { result -= divisor; }
        return result;
    }

    [MethodImpl(NoInlining)]
    public static int Filter(int divisor)
    {
        try { return 1 / divisor; }
        catch (Exception) when (Callees.KeptInFilter(divisor)) { return Callees.KeptGenericCatch<int>(new Failure<int>()); }
    }

    [MethodImpl(NoInlining)]
    public static int GenericCatch(Exception thrown) => Callees.KeptGenericCatch<int>(thrown);

    [MethodImpl(NoInlining)]
    public static int ClassInit(bool touch)
    {
        Callees.Log += "before ";
        int result = 0;
        if (touch) result += Precise.GoneOne();
        Callees.Log += "between ";
        return result + Precise.GoneOne();
    }

    [MethodImpl(NoInlining)]
    public static string SharedCode<T, U>(Shared<U> shared, U item) =>
        shared.GoneArray().GetType() + " " + Shared<T>.GoneType() + " " + Callees.GoneBox(item).GetType();

    [MethodImpl(NoInlining)]
    public static int Pins(int[] items)
    {
        int result = Callees.GonePinned(items);
        try { return result + Callees.KeptPinned(items); } catch (NullReferenceException) { return -1; }
    }

    [MethodImpl(NoInlining)]
    public static string Forbidden(int n) => Callees.KeptForStackCrawl() + " " +
        Join(Callees.KeptStackAlloc(n), Callees.KeptRecursive(n), Callees.KeptByAttribute(), Callees.KeptSynchronized() ? 1 : 0);

    [MethodImpl(NoInlining)]
    public static int NeverReturns(int x)
    {
        if (x < 0) { Callees.KeptThrow(); Callees.KeptByAttribute(); }
        return x;
    }

    [MethodImpl(NoInlining)]
    public static int Rollback(Node node)
    {
        int effects = 0;
        try { Callees.KeptAfterRollback(node, ref effects); } catch (NullReferenceException) { effects += 100; }
        return effects;
    }

    [MethodImpl(NoInlining)]
    public static int ListLoop(List<int> list) { int sum = 0; foreach (int item in list) sum += item; return sum; }

    [MethodImpl(NoInlining)]
    public static int DictionaryLoop(Dictionary<int, int> map) { int sum = 0; foreach (var (key, value) in map) sum += key * value; return sum; }

    [MethodImpl(NoInlining)]
    public static int SpanLoop(int[] items)
    {
        Span<int> span = items.AsSpan(1);
        int sum = 0;
        for (int i = 0; i < span.Length; i++) sum += span.Slice(i)[0];
        foreach (int item in span) sum += item;
        return sum;
    }

    [MethodImpl(NoInlining)]
    public static int UsingLoop(int[] log) { for (int i = 0; i < 3; i++) using (new Guard(log)) log[2] += i; return log[0] + log[1] + log[2]; }

    [MethodImpl(NoInlining)]
    public static async ValueTask<int> AwaitLoop(int count)
    {
        int sum = 0;
        for (int i = 0; i < count; i++) sum += await new ValueTask<int>(i);
        return sum;
    }

    [MethodImpl(NoInlining)] static string Join(params int[] numbers) => string.Join(",", numbers);
}

static class Program
{
    static void Main()
    {
        Console.WriteLine(Sites.Arguments(1));
        Console.WriteLine(Sites.Structs(true) + " " + Sites.Structs(false));
        Console.WriteLine(Sites.FreshLocals(5));
        Console.WriteLine(Sites.NullThis(null) + " " + Sites.NullThis(new Node()));
        Console.WriteLine(Sites.Handlers(5) + " " + Sites.Handlers(0) + " " + Sites.Filter(0));
        Console.WriteLine(Sites.GenericCatch(new Failure<int>()) + " " + Sites.GenericCatch(new Failure<long>()));
        Console.WriteLine(Sites.ClassInit(false) + " " + Callees.Log.Trim());
        Console.WriteLine(Sites.SharedCode<string, Node>(new Shared<Node>(), null));
        Console.WriteLine(Sites.SharedCode<Node, string>(new Shared<string>(), null));
        Console.WriteLine(Sites.Pins([1, 2]) + " " + Sites.Forbidden(4));
        try { Sites.NeverReturns(-1); } catch (InvalidOperationException) { Console.WriteLine(Sites.NeverReturns(2)); }
        Console.WriteLine(Sites.Rollback(new Node()) + " " + Sites.Rollback(null));
        Console.WriteLine(Sites.ListLoop([1, 2, 3]) + " " + Sites.DictionaryLoop(new() { [2] = 3, [4] = 5 }));
        Console.WriteLine(Sites.SpanLoop([1, 2, 3]) + " " + Sites.UsingLoop(new int[3]) + " " + Sites.AwaitLoop(5).Result);
    }
}

// Stacks of frames with every kind of handler, on either side, with collections in each filter and handler.
// Where the tiers are mixed, the left side is compiled and the right side is interpreted.
// The expected output is from .NET 10.0.12 with DOTNET_JITMinOpts=1. Optimised, RyuJIT loses some of
// what a filter writes, and 10.0.0 skips a catch when a finally that was called directly throws.
using System;
using System.Runtime.CompilerServices;
using System.Text;
using static System.Runtime.CompilerServices.MethodImplOptions;

struct Left { }
struct Right { }

class Cell { public int Value; }
class First : Exception { public Cell Load; }
class Second : Exception { public Cell Load; }

static class Frames<TSide> where TSide : struct
{
    [MethodImpl(NoInlining)]
    public static int Catches(int plan, Cell cell)
    {
        int steps = 1;
        var own = new Cell { Value = 11 };
        try { steps += 2; steps += Program.Next(plan, own); }
        catch (First e) { Program.Note('c', steps + e.Load.Value); own = e.Load; }
        return steps + own.Value + cell.Value;
    }

    [MethodImpl(NoInlining)]
    public static int Filters(int plan, Cell cell)
    {
        long steps = 3;
        ref int inside = ref cell.Value;
        try { steps *= 5; steps = Program.Next(plan, cell) + steps; }
        catch (First) when (Program.Note('f', (int)++steps + inside++) && steps < 0) { return -1; }
        catch (Second e) when (Program.Note('g', (int)(steps += 7) + e.Load.Value)) { Program.Note('h', inside); }
        return (int)steps + inside;
    }

    [MethodImpl(NoInlining)]
    public static int ThrowsInFilter(int plan, Cell cell)
    {
        double steps = 0.5;
        try { steps = Program.Next(plan, cell) + steps; }
        catch (Exception) when (Program.Note('x', (int)(steps += 2)) && Throws(cell) > 0) { return -2; }
        return (int)steps;
    }

    [MethodImpl(NoInlining)]
    public static int CleansUp(int plan, Cell cell)
    {
        var pair = (Count: 1, Own: new Cell { Value = 13 });
        try { pair.Count++; return pair.Count += Program.Next(plan, pair.Own); }
        finally { Program.Note('y', pair.Count); cell.Value += pair.Own.Value; }
    }

    [MethodImpl(NoInlining)]
    public static int Rethrows(int plan, Cell cell)
    {
        try { return Program.Next(plan, cell); }
        catch (Exception)
        {
            try { Throws(new Cell { Value = 17 }); }
            catch (First inner) { Program.Note('r', inner.Load.Value + cell.Value); }
            throw;
        }
    }

    [MethodImpl(NoInlining)]
    public static int Replaces(int plan, Cell cell)
    {
        bool finished = false;
        try { int result = Program.Next(plan, cell); finished = true; return result; }
        finally { if (Program.Note('p', cell.Value) && !finished) throw new Second { Load = cell }; }
    }

    [MethodImpl(NoInlining)]
    public static int GoesOnInCatch(int plan, Cell cell)
    {
        int steps = 0;
        try { steps++; Throws(cell); }
        catch (First e) { steps += 10; steps += Program.Next(plan, e.Load); }
        catch (Second) { return -3; }
        return steps + cell.Value;
    }

    [MethodImpl(NoInlining)]
    public static int GoesOnInFinally(int plan, Cell cell)
    {
        int steps = 0;
        try
        {
            try { if (plan % 2 == 0) Throws(cell); }
            finally
            {
                try { steps = Program.Next(plan, cell); }
                catch (Second e) { steps = 100 + e.Load.Value; }
                Program.Note('n', steps);
            }
        }
        catch (First e) when (Program.Note('o', steps)) { steps += e.Load.Value; }
        return steps;
    }

    [MethodImpl(NoInlining)]
    public static int Throws(Cell cell) => throw new First { Load = cell };

    [MethodImpl(NoInlining)]
    public static int Call(int kind, int plan, Cell cell) => kind switch
    {
        0 => Catches(plan, cell),
        1 => Filters(plan, cell),
        2 => ThrowsInFilter(plan, cell),
        3 => CleansUp(plan, cell),
        4 => Rethrows(plan, cell),
        5 => Replaces(plan, cell),
        6 => GoesOnInCatch(plan, cell),
        _ => GoesOnInFinally(plan, cell),
    };
}

static class Program
{
    // A plan has a hexadecimal digit for each frame, the outermost last, and starts with what the innermost call does.
    const int Return = 1, ThrowLeft = 2, ThrowRight = 3;

    static StringBuilder trace;
    static uint checksum;

    [MethodImpl(NoInlining)]
    public static int Next(int plan, Cell cell) => plan switch
    {
        Return => cell.Value,
        ThrowLeft => Frames<Left>.Throws(cell),
        ThrowRight => Frames<Right>.Throws(cell),
        _ when (plan & 8) == 0 => Frames<Left>.Call(plan & 7, plan >> 4, cell),
        _ => Frames<Right>.Call(plan & 7, plan >> 4, cell),
    };

    [MethodImpl(NoInlining)]
    public static bool Note(char what, int value)
    {
        GC.Collect(0);
        checksum = (checksum * 31 + what) * 31 + (uint)value;
        trace?.Append(' ').Append(what).Append(value);
        return true;
    }

    static void Run(int plan)
    {
        var cell = new Cell { Value = 5 };
        try { Note('=', Next(plan, cell)); }
        catch (First e) { Note('1', e.Load.Value); }
        catch (Second e) { Note('2', e.Load.Value); }
        Note('/', cell.Value);
    }

    static void Main()
    {
        for (int outer = 0; outer < 16; outer++)
        {
            checksum = 0;
            for (int inner = 0; inner < 16; inner++)
                Run((Return + (outer + inner) % 3) << 8 | inner << 4 | outer);
            Console.WriteLine("pairs under " + outer + ": " + checksum);
        }
        uint random = 1;
        for (int round = 0; round < 30; round++)
        {
            random = random * 1664525 + 1013904223;
            // The sides alternate.
            int plan = (Return + round % 3) << 24 | (int)(random >> 8) & 0x777777 | (round % 2 == 0 ? 0x080808 : 0x808080);
            trace = new StringBuilder();
            Run(plan);
            Console.WriteLine(plan.ToString("x") + ":" + trace);
        }
    }
}

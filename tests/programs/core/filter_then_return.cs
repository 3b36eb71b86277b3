// A filter writes locals, and then the call that threw returns after all: a finally in the callee replaces the
// exception with one that the callee catches.
// RyuJIT gives the first result only when it does not optimise. For the last it gives 111, as it lets the filter change
// a value that is already on the evaluation stack; the expected 101 follows ECMA-335.
using System;
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

static class Program
{
    [MethodImpl(NoInlining)]
    static void Raise(Exception e) => throw e;

    [MethodImpl(NoInlining)]
    static int Recover(bool throws)
    {
        try
        {
            try { if (throws) Raise(new FormatException()); }
            finally { if (throws) Raise(new OverflowException()); }
        }
        catch (OverflowException) { return 100; }
        return 200;
    }

    [MethodImpl(NoInlining)]
    static string ReadAfterTheCall(bool throws)
    {
        int count = 1;
        double weight = 0.5;
        string name = "untouched";
        try
        {
            for (int round = 0; round < 3; round++) count = Recover(throws) + count * 2;
        }
        catch (FormatException) when ((count += 10) + (weight *= 4) + (name = "seen" + count).Length > 0) { return "caught"; }
        return count + " " + (int)weight + " " + name;
    }

    [MethodImpl(NoInlining)]
    static int ReadBeforeTheCall(bool throws, int count)
    {
        try { return count + Recover(throws); }
        catch (FormatException) when ((count += 10) > 0) { return -count; }
    }

    [MethodImpl(NoInlining)]
    static int CopiedBeforeTheCall(bool throws, int original)
    {
        int copy = 0;
        try { copy = original; return Recover(throws) + original; }
        catch (FormatException) when ((copy += 10) > 0) { return -copy; }
    }

    [MethodImpl(NoInlining)]
    static int Fail() => throw new FormatException();

    // RyuJIT prints 7, as it makes the filter's store before its call.
    [MethodImpl(NoInlining)]
    static void StoreAfterAThrow(int value)
    {
        int seen = 0;
        try
        {
            try { Fail(); }
            finally { Console.WriteLine(seen); }
        }
        catch (FormatException) when (Fail() + (seen = value) > 0) { }
    }

    static void Main()
    {
        try { StoreAfterAThrow(7); }
        catch (FormatException) { }
        foreach (bool throws in new[] { false, true })
            Console.WriteLine(ReadAfterTheCall(throws) + ", " + CopiedBeforeTheCall(throws, 2) + ", " + ReadBeforeTheCall(throws, 1));
    }
}

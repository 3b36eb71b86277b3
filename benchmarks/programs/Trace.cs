// Throws as throw_depth_10 does, until the code is hot, and prints the last stack trace.
using System;
using System.Runtime.CompilerServices;

static class Trace
{
    static long s_progress;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Descend(int depth)
    {
        try { return depth > 0 ? Descend(depth - 1) + 1 : throw new InvalidOperationException(); }
        finally { s_progress++; }
    }

    static void Main()
    {
        Exception last = null;
        for (int i = 0; i < 2000; i++)
        {
            try { Descend(9); }
            catch (InvalidOperationException error) { last = error; }
        }
        Console.WriteLine(last.StackTrace);
    }
}

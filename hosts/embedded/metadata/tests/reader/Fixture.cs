// One of each thing that the reader can look up. A test counts on the line numbers in `Guarded`.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

[assembly: TypeForwardedTo(typeof(Version))]

namespace Zoo;

static class Program
{
    static int Guarded(int[] values)
    {
        int total = 0;
        try
        {
            foreach (int value in values) total += value;
        }
        catch (InvalidOperationException) { total = -1; }
        catch (Exception) when (total > 3) { total = -2; }
        finally { Console.WriteLine("héllo"); }
#line 700 "Other.cs"
        return total;
#line default
    }

    const long Big = -5_000_000_000;
    const string Word = "wörd";
    static volatile int Flag;
    static ReadOnlySpan<byte> Bytes => [3, 1, 4, 1, 5];

    [DllImport("libc", EntryPoint = "getpid")]
    static extern int Pid();

    [Note(Size.Large, "text", new[] { 1, -2 }, 2.5, Weight = Size.Large)]
    static unsafe void Shapes<T>(ref List<T[]> list, int[,] grid, delegate* unmanaged[Cdecl]<byte*, void> call) { }

    static int Main() => Guarded([Flag, Pid(), Bytes[0]]);
}

enum Size : byte { Large = 200 }

class NoteAttribute(Size size, string text, int[] numbers, object boxed) : Attribute
{
    public Size Weight;
}

class Cage<T> : IDisposable where T : class, IComparable<T>
{
    void IDisposable.Dispose() { }

    [StructLayout(LayoutKind.Explicit, Pack = 2, Size = 24)]
    struct Door { [FieldOffset(6)] public short Hinge; }
}

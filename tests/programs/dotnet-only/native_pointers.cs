// Calls of native code through function pointers.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static unsafe class Program
{
    record struct Division(long Quotient, long Remainder);

    static readonly nint LibC = NativeLibrary.Load("libc.so.6");

    static void* Export(string name) => (void*)NativeLibrary.GetExport(LibC, name);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static T Apply<T>(void* code, T argument) where T : unmanaged => ((delegate* unmanaged<T, T>)code)(argument);

    // The last three arguments go on the stack.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static string Format()
    {
        var print = (delegate* unmanaged[Cdecl]<sbyte*, nuint, byte*, int, int, int, int, int, long, int>)Export("snprintf");
        sbyte* text = stackalloc sbyte[64];
        fixed (byte* format = "%d %d %d %d %d %ld"u8)
            return new string(text, 0, print(text, 64, format, 1, -2, 3, -4, 5, 1L << 40));
    }

    static void Main()
    {
        Console.WriteLine(Apply(Export("abs"), -7));
        Console.WriteLine(Apply(Export("labs"), -(1L << 40)));
        Console.WriteLine(((delegate* unmanaged<long, long, Division>)Export("ldiv"))(47, 5));
        Console.WriteLine(((delegate* unmanaged[SuppressGCTransition]<double, int, double>)Export("ldexp"))(1.25, 3));
        Console.WriteLine(Format());

        // Collections do not wait for native code, so they move what the frame holds.
        var sleep = (delegate* unmanaged<uint, int>)Export("usleep");
        string kept = new('x', 2);
        try
        {
            kept += sleep(5000);
            throw new InvalidOperationException();
        }
        catch (InvalidOperationException) when (sleep(5000) == 0)
        {
            kept += sleep(5000);
        }
        Console.WriteLine(kept);
    }
}

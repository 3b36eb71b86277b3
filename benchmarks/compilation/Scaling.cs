// Has the runtime compile the named methods of the class `Generated`. All but the last only warm the compiler up.
// Prints the last one's nanoseconds, and how many bytes the peak resident size rose by.
using System;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static class Scaling
{
    [DllImport("libc")]
    static extern int malloc_trim(nuint keep);

    static void Main(string[] args) => Console.WriteLine(args.Select(Compile).ToArray()[^1]);

    static string Compile(string name)
    {
        RuntimeMethodHandle method = typeof(Generated).GetMethod(name).MethodHandle;
        // Free memory that is still resident would hide the compiler's needs, and so would an earlier peak.
        malloc_trim(0);
        File.WriteAllText("/proc/self/clear_refs", "5");
        long before = PeakBytes(), start = Stopwatch.GetTimestamp();
        RuntimeHelpers.PrepareMethod(method);
        long ticks = Stopwatch.GetTimestamp() - start, rise = PeakBytes() - before;
        return $"{(long)(ticks * 1e9 / Stopwatch.Frequency)} {rise}";
    }

    static long PeakBytes() =>
        1024 * long.Parse(File.ReadLines("/proc/self/status").First(line => line.StartsWith("VmHWM:"))["VmHWM:".Length..^"kB".Length]);
}

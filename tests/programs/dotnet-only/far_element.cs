// An element at a constant index that starts less than 2 GiB into its array, and ends past that. Only its page is touched.
using System;
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

static class Program
{
    const int Last = (1 << 25) - 1;

    struct Wide { public long A, B, C, D, E, F, G, H; }

    [MethodImpl(NoInlining)] static void Set(Wide[] all, int index) => all[index] = new Wide { A = 1, B = 2, C = 3, D = 4, E = 5, F = 6, G = 7, H = 8 };
    [MethodImpl(NoInlining)] static Wide Copy(Wide[] all) => all[Last];

    [MethodImpl(NoInlining)]
    static long Ends(Wide[] all)
    {
        Wide last = all[Last];
        return 10 * last.A + last.H;
    }

    static void Main()
    {
        var all = new Wide[Last + 1];
        Set(all, Last);
        Console.WriteLine(Ends(all) + " " + Copy(all).H);
    }
}

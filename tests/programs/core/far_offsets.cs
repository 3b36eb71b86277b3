// Structs that start less than 2 GiB from their base and end more than 2 GiB from it, which no displacement can say.
using System;
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

static unsafe class Program
{
    const int Far = int.MaxValue - 7;

    struct Small { public int A, B, C; }
    struct Wide { public long A, B, C, D, E, F, G, H, I, J, K, L, M; }

    [MethodImpl(NoInlining)] static void Copy(byte* origin, Small* from) => *(Small*)(origin + Far) = *from;
    [MethodImpl(NoInlining)] static void Copy(byte* origin, Wide* from) => *(Wide*)(origin + Far) = *from;
    [MethodImpl(NoInlining)] static void Fetch(Wide* to, byte* origin) => *to = *(Wide*)(origin + Far);
    [MethodImpl(NoInlining)] static void ClearSmall(byte* origin) => *(Small*)(origin + Far) = default;
    [MethodImpl(NoInlining)] static void ClearWide(byte* origin) => *(Wide*)(origin + Far) = default;
    [MethodImpl(NoInlining)] static byte* Origin(void* place) => (byte*)place - Far;

    static void Main()
    {
        Small small = new Small { A = 1, C = 2 }, smallCopy = default;
        Copy(Origin(&smallCopy), &small);
        ClearSmall(Origin(&small));
        Console.WriteLine(smallCopy.A + " " + smallCopy.C + " " + small.A + " " + small.C);

        Wide wide = new Wide { A = 3, M = 4 }, wideCopy = default, fetched = default;
        Copy(Origin(&wideCopy), &wide);
        Fetch(&fetched, Origin(&wide));
        ClearWide(Origin(&wide));
        Console.WriteLine(wideCopy.A + " " + wideCopy.M + " " + fetched.A + " " + fetched.M + " " + wide.A + " " + wide.M);
    }
}

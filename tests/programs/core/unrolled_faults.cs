// A fault at each position of an unrolled group, and what the handler then sees.
using System;
using System.Runtime.CompilerServices;

static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Reads(int[] links)
    {
        long sum = 0;
        int i = 0, hash = 7, last = -1;
        try { for (; i < links.Length; i++) { hash = hash * 31 + i; sum += links[links[i]]; last = links[i]; } }
        catch (IndexOutOfRangeException) { return -(sum * 1000003 + hash * 101L + i * 13 + last); }
        return sum + hash;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Writes(int[] links, int[] counts)
    {
        int i = 0;
        try { for (; i < links.Length; i++) counts[links[i]]++; }
        catch (IndexOutOfRangeException) { }
        long hash = i;
        foreach (int count in counts) hash = hash * 3 + count;
        return hash;
    }

    static void Main()
    {
        for (int bad = 0; bad <= 14; bad++)
        {
            int[] links = new int[14];
            for (int i = 0; i < links.Length; i++) links[i] = i == bad ? 99 : i * 5 % 14;
            Console.WriteLine(Reads(links));
            Console.WriteLine(Writes(links, new int[14]));
        }
    }
}

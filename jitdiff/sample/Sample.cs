// Loops whose locals a handler reads. `jitdiff` compiles them when it is given no input, and `thru demo` also runs them.
using System;
using System.Diagnostics;

public static class Sample
{
    public static long Progress;

    public static long Sum(int[] values, int count)
    {
        long sum = 0;
        int i = 0;
        try
        {
            for (; i < count; i++) sum += values[i];
        }
        catch (IndexOutOfRangeException) { sum -= i; }
        return sum;
    }

    public static uint Hash(byte[] bytes)
    {
        uint hash = 2166136261;
        int done = 0;
        try
        {
            for (; done < bytes.Length; done++) hash = (hash ^ bytes[done]) * 16777619;
        }
        finally { Progress += done; }
        return hash;
    }

    public static int Parse(char[] digits)
    {
        int value = 0, position = 0;
        try
        {
            for (; position < digits.Length; position++) value = checked(value * 10 + (digits[position] - '0'));
        }
        catch (OverflowException) when (position > 0) { return value; }
        return value;
    }

    // Each `Sum` and `Parse` goes one step too far, so that its handler runs.
    public static void Main()
    {
        var values = new int[100_000];
        var bytes = new byte[values.Length];
        var digits = new char[values.Length];
        for (int i = 0; i < values.Length; i++)
        {
            values[i] = i;
            bytes[i] = (byte)i;
            digits[i] = i < digits.Length - 10 ? '0' : '9';
        }

        Time("Sum", () => Sum(values, values.Length + 1));
        Time("Hash", () => Hash(bytes));
        Time("Parse", () => Parse(digits));
    }

    static void Time(string name, Func<long> work)
    {
        long result = 0, best = long.MaxValue;
        for (int round = 0; round < 200; round++)
        {
            long start = Stopwatch.GetTimestamp();
            result = work();
            best = Math.Min(best, Stopwatch.GetTimestamp() - start);
        }
        Console.WriteLine($"  {name,-5} = {result,10} in {best * 1_000_000 / Stopwatch.Frequency,4} µs");
    }
}

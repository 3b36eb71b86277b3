// What jitdiff compiles when it is given no input: loops whose locals a handler reads.
using System;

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
}

// Every conversion between numbers, checked and not, and the arithmetic that can fail, at the edges of each type.
using System;
using System.Numerics;
using System.Text;

static class Program
{
    static readonly StringBuilder Line = new();

    static void Row<T>(string name, T[] values, Func<T, object> operation)
    {
        Line.Clear().Append(name).Append(':');
        foreach (T value in values)
        {
            try { Line.Append(' ').Append(operation(value)); }
            catch (OverflowException) { Line.Append("overflow"); }
            catch (DivideByZeroException) { Line.Append("zero"); }
        }
        Console.WriteLine(Line);
    }

    // The library's generic conversions are one `conv` each.
    static void Checked<T>(T[] values) where T : INumberBase<T>
    {
        string from = typeof(T).Name;
        Row(from + " to sbyte", values, x => sbyte.CreateChecked(x));
        Row(from + " to byte", values, x => byte.CreateChecked(x));
        Row(from + " to short", values, x => short.CreateChecked(x));
        Row(from + " to ushort", values, x => ushort.CreateChecked(x));
        Row(from + " to int", values, x => int.CreateChecked(x));
        Row(from + " to uint", values, x => uint.CreateChecked(x));
        Row(from + " to long", values, x => long.CreateChecked(x));
        Row(from + " to ulong", values, x => ulong.CreateChecked(x));
    }

    static void Main()
    {
        int[] ints = [int.MinValue, -32769, -32768, -129, -128, -1, 0, 127, 128, 255, 256, 32767, 32768, 65535, 65536, int.MaxValue];
        uint[] uints = [0, 127, 128, 255, 256, 65535, 65536, int.MaxValue, 1u << 31, uint.MaxValue];
        long[] longs = [long.MinValue, -2147483649, -2147483648, -129, -1, 0, 255, int.MaxValue, 1L << 31, uint.MaxValue, 1L << 32, long.MaxValue];
        ulong[] ulongs = [0, 128, 65536, 1ul << 31, 1ul << 32, long.MaxValue, 1ul << 63, 0x8000008000000001, ulong.MaxValue];
        double[] doubles =
        [
            double.NaN, double.NegativeInfinity, -9223372036854777856.0, -9223372036854775808.0, -2147483649, -2147483648.9, -129, -128.9, -1,
            -0.9, 255.9, 256, 2147483647.9, 2147483648, 4294967295.9, 4294967296, 9223372036854775808.0, 18446744073709549568.0,
            18446744073709551616.0,
        ];
        float[] floats = Array.ConvertAll(doubles, x => (float)x);

        Checked(ints);
        Checked(uints);
        Checked(longs);
        Checked(ulongs);
        Row("checked double to sbyte", doubles, x => checked((sbyte)x));
        Row("checked double to byte", doubles, x => checked((byte)x));
        Row("checked double to int", doubles, x => checked((int)x));
        Row("checked double to uint", doubles, x => checked((uint)x));
        Row("checked double to long", doubles, x => checked((long)x));
        Row("checked double to ulong", doubles, x => checked((ulong)x));
        Row("checked float to int", floats, x => checked((int)x));
        Row("checked float to ulong", floats, x => checked((ulong)x));

        Row("int", ints, x => ((sbyte)x, (byte)x, (short)x, (ushort)x, (ulong)x, (nuint)x, (float)x));
        Row("uint", uints, x => ((long)x, (float)x, (double)x));
        Row("long", longs, x => ((short)x, (int)x, (uint)x, (float)x, (double)x));
        Row("ulong", ulongs, x => ((float)x, (double)x));
        Row("double", doubles, x => ((byte)x, (short)x, (int)x, (uint)x, (long)x, (ulong)x));
        Row("float", floats, x => ((int)x, (uint)x, (long)x, (ulong)x));

        Row("int minimum over", ints, x => int.MinValue / x);
        Row("int minimum modulo", ints, x => ints[0] % x);
        Row("int over -1", ints, x => x / -1);
        Row("long minimum over", longs, x => longs[0] / x);
        Row("uint maximum modulo", uints, x => uint.MaxValue % x);
        Row("checked int", ints, x => checked(x * x - x));
        Row("checked uint", uints, x => checked(x * 2 - 1));
        Row("checked long", longs, x => checked(-x + x * 2));
        Row("checked ulong", ulongs, x => checked(x * x + x));
        Row("shifts", ints, x => (x << x, x >> x, x >>> x, 1L << x, -1L >>> x));
        Row("remainder", doubles, x => (x % 7.5, (float)x % 3f));
        Row("order", doubles, x => $"{(x < 0 ? 1 : 0)}{(!(x >= 0) ? 1 : 0)}{(x == 256 ? 1 : 0)}{(!(x > -1) ? 1 : 0)}{(x <= -1 ? 1 : 0)}");
    }
}

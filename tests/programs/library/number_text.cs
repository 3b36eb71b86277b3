// Formatting and parsing of integers and floats.
using System;
using System.Globalization;

static class Program
{
    static string Try(Func<object> action)
    {
        try { return action().ToString(); }
        catch (Exception e) { return e.GetType().Name + ": " + e.Message; }
    }

    static void Table(string[] formats, params IFormattable[] values)
    {
        foreach (string format in formats)
            Console.WriteLine(format + " | " + string.Join(" | ", Array.ConvertAll(values, value => Try(() => value.ToString(format, null)))));
    }

    static void Main()
    {
        string[] shared = ["", "G3", "F0", "F", "F3", "N0", "N", "E", "e2", "P1", "C", "0.00", "#,##0.#", "000", "#.##", "0.0%", "0.0E+00", "0,,.0'M'", "0;(0);zero", "\\#0-00"];
        Table([.. shared, "D5", "X", "x4", "B"], 0, -1, 1250, int.MinValue, (sbyte)-128, (ushort)65535, long.MinValue, ulong.MaxValue);
        Table([.. shared, "R", "G17"], 0.0, -0.0, 0.125, 2.5, 3.5, -0.001, 1.0 / 3, 999.9996, 1234567.891, 1.5f, 0.1f, double.NaN);
        Table(["", "E3"], 1e14, 1e15, 1e16, 1e17, 123456789012345678.0, 1e-4, 1e-5, 1e6f, 1e7f, 1e8f, 1e9f, 16777216f, double.MaxValue, double.Epsilon, float.MinValue, double.NegativeInfinity);
        Table(["Q", "D"], 1, 1.0);

        foreach (string text in new[] { "12", " -7 ", "+0", "-0", "", "-", "1.5", "1,000", "2147483648", "-2147483648", "18446744073709551615", "18446744073709551616", "1e3", ".5", "x", "NaN", "-Infinity", "1e999" })
            Console.WriteLine($"[{text}] {Try(() => int.Parse(text))} | {Try(() => byte.Parse(text))} | {ulong.TryParse(text, out ulong u)} {u} | {double.TryParse(text, out double d)} {d}");
        Console.WriteLine(int.Parse("FFFFFFFF", NumberStyles.HexNumber) + " " + long.Parse("(1,200)", NumberStyles.Any) + " " + float.Parse("0.1", CultureInfo.InvariantCulture));
        Console.WriteLine(Try(() => int.Parse(null)) + " " + bool.Parse(" TRUE") + " " + Try(() => bool.Parse("yes")));
        Console.WriteLine(Convert.ToString(-2, 2) + " " + Convert.ToString(255L, 16) + " " + Convert.ToString((short)-1, 8) + " " + Convert.ToInt32("-11", 10) + " " + Convert.ToInt32("0xff", 16));
        Console.WriteLine(Convert.ToInt32(2.5) + " " + Convert.ToInt32((object)7L) + " " + Convert.ToInt64(DayOfTest.Second) + " " + Try(() => Convert.ToByte(256)) + " " + Try(() => Convert.ToInt32(1e10)));
        Span<char> room = stackalloc char[3];
        Console.WriteLine(123.TryFormat(room, out int written) + " " + written + " " + 1234.TryFormat(room, out written) + " " + written);
        Console.WriteLine(string.Format("{0,5}|{1,-6:F1}|{{{2:X2}}}|{0}", 1, 2.25, 10) + " " + $"{3,3}|{4.5,-5}|{"s",2}|{null}|{(int?)255:x}");
        Console.WriteLine(Try(() => string.Format("{1}", 0)));
    }

    enum DayOfTest { First, Second }
}

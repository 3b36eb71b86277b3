// Math, bits, decimal, Random and TimeSpan.
using System;
using System.Buffers.Binary;
using System.Numerics;

static class Program
{
    static void Show(params object[] values) => Console.WriteLine(string.Join(" ", values));

    static void Fails(Func<object> action)
    {
        try { Show(action()); }
        catch (Exception e) { Show(e.GetType(), e.Message); }
    }

    static void Main()
    {
        Show(Math.Sqrt(2), Math.Pow(2, 10), Math.Floor(-1.5), Math.Ceiling(-0.5), Math.Truncate(9.9), Math.Sin(1).ToString("F12"), Math.Log(8, 2).ToString("F12"), MathF.Sqrt(2));
        Show(Math.Round(2.5), Math.Round(2.5, MidpointRounding.AwayFromZero), Math.Round(1.2345, 2), Math.Max(0.0, -0.0), Math.Min(0.0, -0.0), Math.Max(double.NaN, 1), Math.Abs(-0f));
        Show(Math.Clamp(7, 1, 5), Math.Sign(-3L), Math.DivRem(-7, 2), Math.DivRem(7, -2, out int rest), rest, Math.BigMul(ulong.MaxValue, 12345678901234567, out ulong low), low, Math.Max(1u, uint.MaxValue));
        Fails(() => Math.Abs(int.MinValue));
        Fails(() => Math.Clamp(1, 3, 2));
        Show(double.NaN.CompareTo(1), 1.0.CompareTo(double.NaN), double.NaN.Equals(double.NaN), 5L.GetHashCode(), 1.5.GetHashCode(), 'a'.GetHashCode(), ((short)1).CompareTo((short)9), true.CompareTo(false));
        Fails(() => 1.CompareTo("1"));
        Show(BitOperations.PopCount(0xF0F0u), BitOperations.LeadingZeroCount(1UL), BitOperations.TrailingZeroCount(0), BitOperations.Log2(1024u), BitOperations.RotateLeft(0x80000001u, 1), BitOperations.RoundUpToPowerOf2(17u));
        byte[] bytes = BitConverter.GetBytes(1.5);
        BinaryPrimitives.WriteInt16BigEndian(bytes, 0x1234);
        Show(BitConverter.ToString(bytes), BitConverter.ToInt32(bytes, 4), BinaryPrimitives.ReadUInt32BigEndian(bytes), BitConverter.SingleToInt32Bits(1));

        decimal[] numbers = [0m, 1.50m, -3m, 0.0000000000000000000000000007m, 12345678901234.56789m, decimal.MaxValue];
        foreach (decimal x in numbers)
            foreach (decimal y in numbers[1..5])
                Fails(() => $"{x - y} {x % y} {x.CompareTo(y)} {x * y} {x / y}");
        Fails(() => numbers[1] / numbers[0]);
        Fails(() => (int)numbers[4]);
        Show(Math.Round(2.345m, 2), Math.Round(-2.5m, MidpointRounding.AwayFromZero), Math.Floor(-1.1m), (decimal)(numbers.Length / 7.0), (double)numbers[4], decimal.Parse("-1,000.250"), numbers[4].ToString("N2"), numbers[1].GetHashCode() == 1.5m.GetHashCode());

        var random = new Random(42);
        int[] deck = [1, 2, 3, 4, 5, 6];
        random.Shuffle(deck);
        random.NextBytes(bytes);
        Show(string.Concat(deck), Convert.ToHexString(bytes), random.Next(), random.Next(100), random.Next(-5, 5), random.Next(int.MinValue, int.MaxValue), random.NextDouble(), random.NextInt64(1000), new Random(-7).Next());
        TimeSpan span = TimeSpan.FromHours(25) + TimeSpan.FromMilliseconds(1500);
        Show(span, -span, span.TotalSeconds, span.Hours, span > TimeSpan.Zero, new TimeSpan(1, 2, 3) * 2);
    }
}

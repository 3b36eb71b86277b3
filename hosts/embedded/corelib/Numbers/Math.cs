namespace System;

public enum MidpointRounding { ToEven, AwayFromZero, ToZero, ToNegativeInfinity, ToPositiveInfinity }

public static class Math
{
    public const double E = 2.718281828459045, PI = 3.141592653589793, Tau = 2 * PI;

    [Intrinsic] public static double Sqrt(double x) => Native.Sqrt(x);
    public static double Cbrt(double x) => Native.Cbrt(x);
    public static double Floor(double x) => Native.Floor(x);
    public static double Ceiling(double x) => Native.Ceiling(x);
    public static double Truncate(double x) => Native.Truncate(x);
    public static double Sin(double x) => Native.Sin(x);
    public static double Cos(double x) => Native.Cos(x);
    public static double Tan(double x) => Native.Tan(x);
    public static double Asin(double x) => Native.Asin(x);
    public static double Acos(double x) => Native.Acos(x);
    public static double Atan(double x) => Native.Atan(x);
    public static double Sinh(double x) => Native.Sinh(x);
    public static double Cosh(double x) => Native.Cosh(x);
    public static double Tanh(double x) => Native.Tanh(x);
    public static double Exp(double x) => Native.Exp(x);
    public static double Log(double x) => Native.Log(x);
    public static double Log2(double x) => Native.Log2(x);
    public static double Log10(double x) => Native.Log10(x);
    public static double Log(double a, double newBase) =>
        newBase == 1 || a != 1 && newBase is 0 or double.PositiveInfinity ? double.NaN : Log(a) / Log(newBase);
    public static double Atan2(double y, double x) => Native.Atan2(y, x);
    public static double Pow(double x, double y) => Native.Pow(x, y);
    public static double FusedMultiplyAdd(double x, double y, double z) => Native.FusedMultiplyAdd(x, y, z);
    public static double CopySign(double x, double y) => double.IsNegative(x) == double.IsNegative(y) ? x : -x;

    public static double Round(double a) => Native.RoundToEven(a);
    public static double Round(double value, int digits) => Round(value, digits, MidpointRounding.ToEven);

    public static double Round(double value, MidpointRounding mode) => mode switch
    {
        MidpointRounding.ToEven => Round(value),
        MidpointRounding.AwayFromZero => Truncate(value + CopySign(0.49999999999999994, value)),
        MidpointRounding.ToZero => Truncate(value),
        MidpointRounding.ToNegativeInfinity => Floor(value),
        MidpointRounding.ToPositiveInfinity => Ceiling(value),
        _ => throw new ArgumentException("The value is not a valid MidpointRounding.", nameof(mode)),
    };

    public static double Round(double value, int digits, MidpointRounding mode)
    {
        Check.Position(digits, 15);
        double scale = Pow(10, digits);
        return Abs(value) < 1e16 ? Round(value * scale, mode) / scale : value;
    }

    public static decimal Round(decimal d) => decimal.Round(d);
    public static decimal Round(decimal d, int decimals) => decimal.Round(d, decimals);
    public static decimal Round(decimal d, MidpointRounding mode) => decimal.Round(d, 0, mode);
    public static decimal Round(decimal d, int decimals, MidpointRounding mode) => decimal.Round(d, decimals, mode);
    public static decimal Floor(decimal d) => decimal.Floor(d);
    public static decimal Ceiling(decimal d) => decimal.Ceiling(d);
    public static decimal Truncate(decimal d) => decimal.Truncate(d);

    [Intrinsic] public static double Abs(double value) => Abs(value);
    [Intrinsic] public static float Abs(float value) => Abs(value);
    public static decimal Abs(decimal value) => value < 0 ? -value : value;
    public static sbyte Abs(sbyte value) => value >= 0 ? value : (sbyte)-Negatable(value, sbyte.MinValue);
    public static short Abs(short value) => value >= 0 ? value : (short)-Negatable(value, short.MinValue);
    public static int Abs(int value) => value >= 0 ? value : -Negatable(value, int.MinValue);
    public static long Abs(long value) => value >= 0 ? value : -Negatable(value, long.MinValue);
    public static nint Abs(nint value) => value >= 0 ? value : -Negatable(value, nint.MinValue);

    public static int Sign(sbyte value) => value < 0 ? -1 : value > 0 ? 1 : 0;
    public static int Sign(short value) => value < 0 ? -1 : value > 0 ? 1 : 0;
    public static int Sign(int value) => value < 0 ? -1 : value > 0 ? 1 : 0;
    public static int Sign(long value) => value < 0 ? -1 : value > 0 ? 1 : 0;
    public static int Sign(nint value) => value < 0 ? -1 : value > 0 ? 1 : 0;
    public static int Sign(decimal value) => value < 0 ? -1 : value > 0 ? 1 : 0;
    public static int Sign(float value) => Sign((double)value);
    public static int Sign(double value) => value < 0 ? -1 : value > 0 ? 1 : value == 0 ? 0 :
        throw new ArithmeticException("Function does not accept floating point Not-a-Number values.");

    public static sbyte Min(sbyte x, sbyte y) => x < y ? x : y;
    public static sbyte Max(sbyte x, sbyte y) => x < y ? y : x;
    public static byte Min(byte x, byte y) => x < y ? x : y;
    public static byte Max(byte x, byte y) => x < y ? y : x;
    public static short Min(short x, short y) => x < y ? x : y;
    public static short Max(short x, short y) => x < y ? y : x;
    public static ushort Min(ushort x, ushort y) => x < y ? x : y;
    public static ushort Max(ushort x, ushort y) => x < y ? y : x;
    [Intrinsic] public static int Min(int x, int y) => x < y ? x : y;
    [Intrinsic] public static int Max(int x, int y) => x < y ? y : x;
    [Intrinsic] public static uint Min(uint x, uint y) => x < y ? x : y;
    [Intrinsic] public static uint Max(uint x, uint y) => x < y ? y : x;
    [Intrinsic] public static long Min(long x, long y) => x < y ? x : y;
    [Intrinsic] public static long Max(long x, long y) => x < y ? y : x;
    [Intrinsic] public static ulong Min(ulong x, ulong y) => x < y ? x : y;
    [Intrinsic] public static ulong Max(ulong x, ulong y) => x < y ? y : x;
    [Intrinsic] public static nint Min(nint x, nint y) => x < y ? x : y;
    [Intrinsic] public static nint Max(nint x, nint y) => x < y ? y : x;
    [Intrinsic] public static nuint Min(nuint x, nuint y) => x < y ? x : y;
    [Intrinsic] public static nuint Max(nuint x, nuint y) => x < y ? y : x;
    public static decimal Min(decimal x, decimal y) => x < y ? x : y;
    public static decimal Max(decimal x, decimal y) => x < y ? y : x;

    // NaN wins, and negative zero is less than zero.
    public static float Min(float x, float y) => x < y || x != x || x == y && float.IsNegative(x) ? x : y;
    public static float Max(float x, float y) => x > y || x != x || x == y && float.IsNegative(y) ? x : y;
    public static double Min(double x, double y) => x < y || x != x || x == y && double.IsNegative(x) ? x : y;
    public static double Max(double x, double y) => x > y || x != x || x == y && double.IsNegative(y) ? x : y;

    public static sbyte Clamp(sbyte value, sbyte min, sbyte max) =>
        min > max ? throw Crossed(min, max) : value < min ? min : value > max ? max : value;
    public static byte Clamp(byte value, byte min, byte max) =>
        min > max ? throw Crossed(min, max) : value < min ? min : value > max ? max : value;
    public static short Clamp(short value, short min, short max) =>
        min > max ? throw Crossed(min, max) : value < min ? min : value > max ? max : value;
    public static ushort Clamp(ushort value, ushort min, ushort max) =>
        min > max ? throw Crossed(min, max) : value < min ? min : value > max ? max : value;
    public static int Clamp(int value, int min, int max) =>
        min > max ? throw Crossed(min, max) : value < min ? min : value > max ? max : value;
    public static uint Clamp(uint value, uint min, uint max) =>
        min > max ? throw Crossed(min, max) : value < min ? min : value > max ? max : value;
    public static long Clamp(long value, long min, long max) =>
        min > max ? throw Crossed(min, max) : value < min ? min : value > max ? max : value;
    public static ulong Clamp(ulong value, ulong min, ulong max) =>
        min > max ? throw Crossed(min, max) : value < min ? min : value > max ? max : value;
    public static nint Clamp(nint value, nint min, nint max) =>
        min > max ? throw Crossed(min, max) : value < min ? min : value > max ? max : value;
    public static nuint Clamp(nuint value, nuint min, nuint max) =>
        min > max ? throw Crossed(min, max) : value < min ? min : value > max ? max : value;
    public static float Clamp(float value, float min, float max) =>
        min > max ? throw Crossed(min, max) : value < min ? min : value > max ? max : value;
    public static double Clamp(double value, double min, double max) =>
        min > max ? throw Crossed(min, max) : value < min ? min : value > max ? max : value;
    public static decimal Clamp(decimal value, decimal min, decimal max) =>
        min > max ? throw Crossed(min, max) : value < min ? min : value > max ? max : value;

    public static long BigMul(int a, int b) => (long)a * b;
    public static (int Quotient, int Remainder) DivRem(int left, int right) => (left / right, left % right);
    public static (long Quotient, long Remainder) DivRem(long left, long right) => (left / right, left % right);
    public static int DivRem(int a, int b, out int result) => (a - (result = a % b)) / b;
    public static long DivRem(long a, long b, out long result) => (a - (result = a % b)) / b;

    public static ulong BigMul(ulong a, ulong b, out ulong low)
    {
        ulong inner = (a >> 32) * (uint)b + ((ulong)(uint)a * (uint)b >> 32), outer = (b >> 32) * (uint)a + (uint)inner;
        low = a * b;
        return (a >> 32) * (b >> 32) + (inner >> 32) + (outer >> 32);
    }

    static ArgumentException Crossed(object min, object max) => new($"'{min}' cannot be greater than {max}.");
    static void FailNegation() =>
        throw new OverflowException("Negating the minimum value of a twos complement number is invalid.");

    static int Negatable(int value, int least) => (int)Negatable((long)value, least);
    static nint Negatable(nint value, nint least) => (nint)Negatable((long)value, least);

    static long Negatable(long value, long least)
    {
        if (value == least) FailNegation();
        return value;
    }
}

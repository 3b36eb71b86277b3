namespace System;

/// <summary>Knuth's subtractive generator. A seed gives the numbers that it gives in .NET.</summary>
public class Random
{
    const int Lag = 55, Modulus = int.MaxValue;
    readonly int[] _state = new int[Lag + 1];
    int _next, _other = 21;

    public Random() : this(HashCode.Combine(Native.NanosecondsSince1970(), Native.ThreadNumber())) { }

    public Random(int Seed)
    {
        const int GoldenRatio = 161803398;
        int previous = _state[Lag] = GoldenRatio - (Seed == int.MinValue ? Modulus : Math.Abs(Seed)), current = 1;
        for (int i = 1; i < Lag; i++)
            (previous, current) = (_state[21 * i % Lag] = current, Reduce(previous - current));
        for (int round = 0; round < 4; round++)
            for (int i = 1; i <= Lag; i++) _state[i] = Reduce(_state[i] - _state[1 + (i + 30) % Lag]);
    }

    public static Random Shared { get; } = new Locked();

    public virtual int Next() => Step();
    public virtual int Next(int maxValue) => (int)(Check.NotNegative(maxValue) * Sample());
    public virtual double NextDouble() => Sample();
    public virtual float NextSingle() => Math.Min((float)Sample(), 0.99999994f);
    public virtual long NextInt64() => NextInt64(long.MaxValue);
    public virtual long NextInt64(long maxValue) => NextInt64(0, Check.NotNegative(maxValue));
    public virtual void NextBytes(byte[] buffer) => NextBytes(Check.NotNull(buffer).AsSpan());
    public void Shuffle<T>(T[] values) =>
        Shuffle(new Span<T>(ref MemoryMarshal.GetArrayDataReference(values), values.Length));

    public virtual int Next(int minValue, int maxValue)
    {
        long range = (long)Range(minValue, maxValue);
        if (range <= Modulus) return minValue + (int)(Sample() * range);
        double signed = Step() * (Step() % 2 == 0 ? -1.0 : 1.0);
        return (int)(minValue + (long)((signed + (Modulus - 1)) / (2.0 * Modulus - 1) * range));
    }

    public virtual long NextInt64(long minValue, long maxValue)
    {
        ulong range = Range(minValue, maxValue), value;
        if (range < 2) return minValue;
        do value = ((uint)Next(1 << 22) | (ulong)Next(1 << 22) << 22
            | (ulong)Next(1 << 20) << 44) >> BitOperations.LeadingZeroCount(range - 1);
        while (value >= range);
        return minValue + (long)value;
    }

    public virtual void NextBytes(Span<byte> buffer)
    {
        foreach (ref byte next in buffer) next = (byte)Step();
    }

    public void Shuffle<T>(Span<T> values)
    {
        for (int i = 0; i < values.Length - 1; i++)
        {
            int other = Next(i, values.Length);
            (values[i], values[other]) = (values[other], values[i]);
        }
    }

    protected virtual double Sample() => Step() * (1.0 / Modulus);

    private protected virtual int Step()
    {
        (_next, _other) = (_next % Lag + 1, _other % Lag + 1);
        int difference = _state[_next] - _state[_other];
        return _state[_next] = Reduce(difference == Modulus ? difference - 1 : difference);
    }

    static int Reduce(int value) => value < 0 ? value + Modulus : value;

    static ulong Range(long minValue, long maxValue) => minValue <= maxValue
        ? (ulong)(maxValue - minValue)
        : throw new ArgumentOutOfRangeException(nameof(minValue), "'minValue' cannot be greater than maxValue.");

    sealed class Locked : Random
    {
        private protected override int Step()
        {
            lock (_state) return base.Step();
        }
    }
}

namespace System.Diagnostics;

public class Stopwatch
{
    const long NanosecondsPerTick = 100;
    public static readonly long Frequency = 1_000_000_000;
    public static readonly bool IsHighResolution = true;
    long _banked, _start;

    public bool IsRunning { get; private set; }
    public long ElapsedTicks => _banked + (IsRunning ? GetTimestamp() - _start : 0);
    public long ElapsedMilliseconds => ElapsedTicks / 1_000_000;
    public TimeSpan Elapsed => GetElapsedTime(0, ElapsedTicks);

    public static long GetTimestamp() => Native.Nanoseconds();
    public static TimeSpan GetElapsedTime(long startingTimestamp) =>
        GetElapsedTime(startingTimestamp, GetTimestamp());
    public static TimeSpan GetElapsedTime(long startingTimestamp, long endingTimestamp) =>
        new((endingTimestamp - startingTimestamp) / NanosecondsPerTick);
    public static Stopwatch StartNew() => new() { IsRunning = true, _start = GetTimestamp() };

    public void Start() => (_banked, _start, IsRunning) = (ElapsedTicks, GetTimestamp(), true);
    public void Stop() => (_banked, IsRunning) = (ElapsedTicks, false);
    public void Reset() => (_banked, IsRunning) = (0, false);
    public void Restart() => (_banked, _start, IsRunning) = (0, GetTimestamp(), true);
    public override string ToString() => Elapsed.ToString();
}

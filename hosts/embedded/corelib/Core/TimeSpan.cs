namespace System;

public readonly struct TimeSpan(long ticks) : IComparable, IComparable<TimeSpan>, IEquatable<TimeSpan>, ISpanFormattable
{
    public const long TicksPerMicrosecond = 10, TicksPerMillisecond = 10_000, TicksPerSecond = 10_000_000;
    public const long TicksPerMinute = 60 * TicksPerSecond, TicksPerHour = 60 * TicksPerMinute,
        TicksPerDay = 24 * TicksPerHour;
    public static readonly TimeSpan Zero, MinValue = new(long.MinValue), MaxValue = new(long.MaxValue);

    public TimeSpan(int hours, int minutes, int seconds) : this(0, hours, minutes, seconds) { }
    public TimeSpan(int days, int hours, int minutes, int seconds) : this(days, hours, minutes, seconds, 0) { }
    public TimeSpan(int days, int hours, int minutes, int seconds, int milliseconds)
        : this(checked((((days * 24L + hours) * 60 + minutes) * 60 + seconds) * TicksPerSecond
            + milliseconds * TicksPerMillisecond)) { }

    public long Ticks => ticks;
    public int Days => (int)(ticks / TicksPerDay);
    public int Hours => (int)(ticks / TicksPerHour % 24);
    public int Minutes => (int)(ticks / TicksPerMinute % 60);
    public int Seconds => (int)(ticks / TicksPerSecond % 60);
    public int Milliseconds => (int)(ticks / TicksPerMillisecond % 1000);
    public double TotalDays => (double)ticks / TicksPerDay;
    public double TotalHours => (double)ticks / TicksPerHour;
    public double TotalMinutes => (double)ticks / TicksPerMinute;
    public double TotalSeconds => (double)ticks / TicksPerSecond;
    public double TotalMilliseconds => (double)ticks / TicksPerMillisecond;
    public double TotalMicroseconds => (double)ticks / TicksPerMicrosecond;
    public double TotalNanoseconds => ticks * 100.0;

    public static TimeSpan FromTicks(long value) => new(value);
    public static TimeSpan FromDays(int days) => new(checked(days * TicksPerDay));
    public static TimeSpan FromHours(int hours) => new(checked(hours * TicksPerHour));
    public static TimeSpan FromMinutes(long minutes) => new(checked(minutes * TicksPerMinute));
    public static TimeSpan FromSeconds(long seconds) => new(checked(seconds * TicksPerSecond));
    public static TimeSpan FromMilliseconds(long milliseconds) => new(checked(milliseconds * TicksPerMillisecond));
    public static TimeSpan FromDays(double value) => new(checked((long)(value * TicksPerDay)));
    public static TimeSpan FromHours(double value) => new(checked((long)(value * TicksPerHour)));
    public static TimeSpan FromMinutes(double value) => new(checked((long)(value * TicksPerMinute)));
    public static TimeSpan FromSeconds(double value) => new(checked((long)(value * TicksPerSecond)));
    public static TimeSpan FromMilliseconds(double value) => new(checked((long)(value * TicksPerMillisecond)));

    public TimeSpan Add(TimeSpan ts) => this + ts;
    public TimeSpan Subtract(TimeSpan ts) => this - ts;
    public TimeSpan Duration() => new(Math.Abs(ticks));
    public static TimeSpan operator -(TimeSpan t) => new(checked(-t.Ticks));
    public static TimeSpan operator +(TimeSpan t1, TimeSpan t2) => new(checked(t1.Ticks + t2.Ticks));
    public static TimeSpan operator -(TimeSpan t1, TimeSpan t2) => new(checked(t1.Ticks - t2.Ticks));
    public static TimeSpan operator *(TimeSpan timeSpan, double factor) =>
        new(checked((long)Math.Round(timeSpan.Ticks * factor)));
    public static TimeSpan operator /(TimeSpan timeSpan, double divisor) =>
        new(checked((long)Math.Round(timeSpan.Ticks / divisor)));
    public static double operator /(TimeSpan t1, TimeSpan t2) => (double)t1.Ticks / t2.Ticks;
    public static bool operator ==(TimeSpan t1, TimeSpan t2) => t1.Ticks == t2.Ticks;
    public static bool operator !=(TimeSpan t1, TimeSpan t2) => t1.Ticks != t2.Ticks;
    public static bool operator <(TimeSpan t1, TimeSpan t2) => t1.Ticks < t2.Ticks;
    public static bool operator >(TimeSpan t1, TimeSpan t2) => t1.Ticks > t2.Ticks;
    public static bool operator <=(TimeSpan t1, TimeSpan t2) => t1.Ticks <= t2.Ticks;
    public static bool operator >=(TimeSpan t1, TimeSpan t2) => t1.Ticks >= t2.Ticks;
    public int CompareTo(TimeSpan value) => ticks.CompareTo(value.Ticks);
    public int CompareTo(object value) => Check.Compare(this, value);
    public bool Equals(TimeSpan obj) => this == obj;
    public override bool Equals(object value) => value is TimeSpan other && this == other;
    public override int GetHashCode() => ticks.GetHashCode();

    public override string ToString() => ToString(null);
    public string ToString(string format) => TimeSpanText.Format(this, format);
    public string ToString(string format, IFormatProvider formatProvider) => ToString(format);
    bool ISpanFormattable.TryFormat(Span<char> destination, out int written, Chars format, IFormatProvider provider) =>
        ToString(format.ToString()).TryWrite(destination, out written);

    internal int AsTimeout => checked((int)(ticks / TicksPerMillisecond));
}

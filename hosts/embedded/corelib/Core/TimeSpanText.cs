namespace System;

static class TimeSpanText
{
    const int FractionDigits = 7;

    public static string Format(TimeSpan time, string format)
    {
        if (format?.Length > 1) return Custom(time, format);
        bool hasDays = time.Days != 0, hasFraction = time.Ticks % TimeSpan.TicksPerSecond != 0;
        return (time.Ticks < 0 ? "-" : "") + Custom(time, format switch
        {
            null or "" or "c" or "t" or "T" =>
                (hasDays ? @"d\." : "") + @"hh\:mm\:ss" + (hasFraction ? @"\.fffffff" : ""),
            "g" => (hasDays ? @"d\:" : "") + @"h\:mm\:ss" + (hasFraction ? @"\.FFFFFFF" : ""),
            "G" => @"d\:hh\:mm\:ss\.fffffff",
            _ => throw Malformed(),
        });
    }

    /// <summary>A custom format shows no sign.</summary>
    static string Custom(TimeSpan time, string format)
    {
        var text = new StringBuilder();
        for (int at = 0; at < format.Length;)
        {
            char letter = format[at++];
            if (letter == '\\') text.Append(Take(format, ref at));
            else if (letter == '%') text.Append(Field(time, Take(format, ref at), 1));
            else if (letter is '\'' or '"')
            {
                for (char next; (next = Take(format, ref at)) != letter;)
                    text.Append(next == '\\' ? Take(format, ref at) : next);
            }
            else
            {
                int width = 1;
                for (; at < format.Length && format[at] == letter; at++) width++;
                text.Append(Field(time, letter, width));
            }
        }
        return text.ToString();
    }

    static string Field(TimeSpan time, char letter, int width) => letter switch
    {
        'd' when width <= 8 => Padded(time.Days, width),
        'h' when width <= 2 => Padded(time.Hours, width),
        'm' when width <= 2 => Padded(time.Minutes, width),
        's' when width <= 2 => Padded(time.Seconds, width),
        'f' when width <= FractionDigits => Padded(time.Ticks % TimeSpan.TicksPerSecond, FractionDigits)[..width],
        'F' => Field(time, 'f', width).TrimEnd('0'),
        _ => throw Malformed(),
    };

    static string Padded(long value, int width) => Math.Abs(value).ToString().PadLeft(width, '0');
    static char Take(string format, ref int at) => at < format.Length ? format[at++] : throw Malformed();
    static FormatException Malformed() => new("Input string was not in a correct format.");
}

namespace System.Text;

/// <summary>Formats with holes of the form {index,width:format}.</summary>
static class CompositeFormat
{
    public static string Text<T>(T value, string format) =>
        value is IFormattable ? ((IFormattable)value).ToString(format, null) : value?.ToString();

    public static StringBuilder Append(StringBuilder text, Chars format, ReadOnlySpan<object> arguments)
    {
        for (int at; (at = format.IndexOfAny('{', '}')) >= 0;)
        {
            char brace = format[at];
            text.Append(format[..at]);
            format = format[(at + 1)..];
            int end = format.IndexOf(format.StartsWith(brace) ? brace : '}');
            if (format.StartsWith(brace)) text.Append(brace);
            else if (brace == '{' && end >= 0) AppendHole(text, format[..end], arguments);
            else throw Malformed();
            format = format[(end + 1)..];
        }
        return text.Append(format);
    }

    static void AppendHole(StringBuilder text, Chars hole, ReadOnlySpan<object> arguments)
    {
        Chars format = Cut(ref hole, ':'), alignment = Cut(ref hole, ',');
        int width = 0;
        if (!int.TryParse(hole, NumberStyles.AllowTrailingWhite, null, out int index)) throw Malformed();
        if (!alignment.IsEmpty && !int.TryParse(alignment, out width)) throw Malformed();
        if (index >= arguments.Length)
            throw new FormatException(
                "Index (zero based) must be greater than or equal to zero " +
                "and less than the size of the argument list.");
        text.AppendAligned(Text(arguments[index], format.IsEmpty ? null : string.From(format)), width);
    }

    /// <summary>Removes and returns what follows the mark.</summary>
    static Chars Cut(scoped ref Chars text, char mark)
    {
        int at = text.IndexOf(mark);
        if (at < 0) return default;
        Chars rest = text[(at + 1)..];
        text = text[..at];
        return rest;
    }

    static FormatException Malformed() => new("Input string was not in a correct format.");
}

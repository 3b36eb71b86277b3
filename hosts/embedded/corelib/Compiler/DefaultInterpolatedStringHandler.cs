namespace System.Runtime.CompilerServices;

[InterpolatedStringHandler]
public ref struct DefaultInterpolatedStringHandler
{
    const int CharsPerHole = 12;
    readonly StringBuilder _text;

    public DefaultInterpolatedStringHandler(int literalLength, int formattedCount) =>
        _text = new StringBuilder(literalLength + formattedCount * CharsPerHole);
    public DefaultInterpolatedStringHandler(int literalLength, int formattedCount, IFormatProvider provider)
        : this(literalLength, formattedCount) { }

    public void AppendLiteral(string value) => _text.Append(value);
    public void AppendFormatted(string value) => _text.Append(value);
    public void AppendFormatted(scoped Chars value) => _text.Append(value);
    public void AppendFormatted<T>(T value) => _text.Append(CompositeFormat.Text(value, null));
    public void AppendFormatted<T>(T value, string format) => _text.Append(CompositeFormat.Text(value, format));
    public void AppendFormatted<T>(T value, int alignment) => AppendFormatted(value, alignment, null);
    public void AppendFormatted<T>(T value, int alignment, string format) =>
        _text.AppendAligned(CompositeFormat.Text(value, format), alignment);
    public void AppendFormatted(scoped Chars value, int alignment = 0, string format = null) =>
        _text.AppendAligned(value, alignment);
    public void AppendFormatted(string value, int alignment = 0, string format = null) =>
        _text.AppendAligned(value, alignment);
    public void AppendFormatted(object value, int alignment = 0, string format = null) =>
        AppendFormatted<object>(value, alignment, format);

    public override string ToString() => _text.ToString();

    public string ToStringAndClear()
    {
        string text = _text.ToString();
        _text.Clear();
        return text;
    }
}

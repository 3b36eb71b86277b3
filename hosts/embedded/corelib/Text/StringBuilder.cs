namespace System.Text;

public sealed class StringBuilder
{
    const int DefaultCapacity = 16;
    char[] _buffer;
    int _length;

    public StringBuilder() : this(DefaultCapacity) { }
    public StringBuilder(int capacity) => _buffer = new char[Check.NotNegative(capacity)];
    public StringBuilder(string value) : this(value, DefaultCapacity) { }
    public StringBuilder(string value, int capacity) : this(capacity) => Append(value);

    public int Capacity => _buffer.Length;

    public int Length
    {
        get => _length;
        set
        {
            if (Check.NotNegative(value) > _length) Append('\0', value - _length);
            _length = value;
        }
    }

    [IndexerName("Chars")]
    public char this[int index]
    {
        get => Text[index];
        set
        {
            Check.Index(index, _length);
            _buffer[index] = value;
        }
    }

    public override string ToString() => string.From(Text);
    public string ToString(int startIndex, int length) => string.From(Text.Slice(startIndex, length));
    public bool Equals(StringBuilder sb) => sb != null && Equals(sb.Text);
    public bool Equals(ReadOnlySpan<char> span) => span.SequenceEqual(Text);

    public StringBuilder Clear()
    {
        _length = 0;
        return this;
    }

    public int EnsureCapacity(int capacity)
    {
        if (Check.NotNegative(capacity) > Capacity) Grow(capacity);
        return Capacity;
    }

    public StringBuilder Append(ReadOnlySpan<char> value)
    {
        Buffer.Move(ref Extend(value.Length), ref value._reference, value.Length);
        return this;
    }

    public StringBuilder Append(char value)
    {
        if (_length == _buffer.Length) Grow(_length + 1);
        _buffer[_length++] = value;
        return this;
    }

    public StringBuilder Append(char value, int repeatCount)
    {
        new Span<char>(ref Extend(Check.NotNegative(repeatCount)), repeatCount).Fill(value);
        return this;
    }

    public StringBuilder Append(string value) => Append(value.AsSpan());
    public StringBuilder Append(string value, int startIndex, int count) => Append(value.AsSpan(startIndex, count));
    public StringBuilder Append(char[] value) => Append(value.AsSpan());
    public StringBuilder Append(char[] value, int startIndex, int charCount) =>
        Append(value.AsSpan(startIndex, charCount));
    public StringBuilder Append(StringBuilder value) => value == null ? this : Append(value.Text);
    public StringBuilder Append(object value) => Append(value?.ToString());
    public StringBuilder Append(bool value) => Append(value.ToString());
    public StringBuilder Append(sbyte value) => Append(value.ToString());
    public StringBuilder Append(byte value) => Append(value.ToString());
    public StringBuilder Append(short value) => Append(value.ToString());
    public StringBuilder Append(ushort value) => Append(value.ToString());
    public StringBuilder Append(int value) => Append(value.ToString());
    public StringBuilder Append(uint value) => Append(value.ToString());
    public StringBuilder Append(long value) => Append(value.ToString());
    public StringBuilder Append(ulong value) => Append(value.ToString());
    public StringBuilder Append(float value) => Append(value.ToString());
    public StringBuilder Append(double value) => Append(value.ToString());
    public StringBuilder Append(decimal value) => Append(value.ToString());
    public StringBuilder AppendLine() => Append('\n');
    public StringBuilder AppendLine(string value) => Append(value).AppendLine();

    // The handler has appended everything by the time that these are called.
    public StringBuilder Append(ref AppendInterpolatedStringHandler handler) => this;
    public StringBuilder Append(IFormatProvider provider, ref AppendInterpolatedStringHandler handler) => this;
    public StringBuilder AppendLine(ref AppendInterpolatedStringHandler handler) => AppendLine();
    public StringBuilder AppendLine(IFormatProvider provider, ref AppendInterpolatedStringHandler handler) =>
        AppendLine();

    public StringBuilder AppendFormat(string format, params ReadOnlySpan<object> args) =>
        CompositeFormat.Append(this, Check.NotNull(format), args);
    public StringBuilder AppendFormat(string format, params object[] args) =>
        AppendFormat(format, new ReadOnlySpan<object>(args));
    public StringBuilder AppendFormat(string format, object arg0) => AppendFormat(format, [arg0]);
    public StringBuilder AppendFormat(string format, object arg0, object arg1) => AppendFormat(format, [arg0, arg1]);
    public StringBuilder AppendFormat(string format, object arg0, object arg1, object arg2) =>
        AppendFormat(format, [arg0, arg1, arg2]);

    public StringBuilder AppendJoin<T>(char separator, IEnumerable<T> values) =>
        AppendJoin(separator.ToString(), values);
    public StringBuilder AppendJoin(char separator, params string[] values) => AppendJoin<string>(separator, values);
    public StringBuilder AppendJoin(string separator, params string[] values) => AppendJoin<string>(separator, values);
    public StringBuilder AppendJoin(string separator, params ReadOnlySpan<string> values) =>
        AppendJoin(separator, values.ToArray());
    public StringBuilder AppendJoin(string separator, params ReadOnlySpan<object> values) =>
        AppendJoin<object>(separator, values.ToArray());

    public StringBuilder AppendJoin<T>(string separator, IEnumerable<T> values)
    {
        string before = null;
        foreach (T value in Check.NotNull(values))
        {
            Append(before).Append(value?.ToString());
            before = separator;
        }
        return this;
    }

    public StringBuilder Insert(int index, ReadOnlySpan<char> value)
    {
        Check.Position(index, _length);
        Extend(value.Length);
        Text[index..^value.Length].CopyTo(Text[(index + value.Length)..]);
        value.CopyTo(Text[index..]);
        return this;
    }

    public StringBuilder Insert(int index, string value) => Insert(index, value.AsSpan());
    public StringBuilder Insert(int index, char value) => Insert(index, new ReadOnlySpan<char>(in value));
    public StringBuilder Insert(int index, int value) => Insert(index, value.ToString());
    public StringBuilder Insert(int index, long value) => Insert(index, value.ToString());
    public StringBuilder Insert(int index, object value) => Insert(index, value?.ToString());

    public StringBuilder Remove(int startIndex, int length)
    {
        Check.Slice(startIndex, length, _length);
        Text[(startIndex + length)..].CopyTo(Text[startIndex..]);
        _length -= length;
        return this;
    }

    public StringBuilder Replace(char oldChar, char newChar)
    {
        Text.Replace(oldChar, newChar);
        return this;
    }

    public StringBuilder Replace(string oldValue, string newValue)
    {
        string replaced = ToString().Replace(oldValue, newValue);
        return Clear().Append(replaced);
    }

    /// <summary>A negative width pads on the right.</summary>
    internal void AppendAligned(scoped ReadOnlySpan<char> value, int width) =>
        Append(' ', Math.Max(width - value.Length, 0)).Append(value).Append(' ', Math.Max(-width - value.Length, 0));

    Span<char> Text => new(_buffer, 0, _length);

    ref char Extend(int count)
    {
        if (count > _buffer.Length - _length) Grow(checked(_length + count));
        // The copies keep a racing thread from moving the range outside the buffer.
        (char[] buffer, int start) = (_buffer, _length);
        Check.Slice(start, count, buffer.Length);
        _length = start + count;
        return ref Unsafe.Add(ref MemoryMarshal.GetArrayDataReference(buffer), start);
    }

    void Grow(int least) => Array.Resize(ref _buffer, Growth.Next(_buffer.Length, least));

    [InterpolatedStringHandler]
    public struct AppendInterpolatedStringHandler(int literalLength, int formattedCount, StringBuilder stringBuilder)
    {
        public AppendInterpolatedStringHandler(
            int literalLength, int formattedCount, StringBuilder stringBuilder, IFormatProvider provider)
            : this(literalLength, formattedCount, stringBuilder) { }

        public void AppendLiteral(string value) => stringBuilder.Append(value);
        public void AppendFormatted(string value) => stringBuilder.Append(value);
        public void AppendFormatted(ReadOnlySpan<char> value) => stringBuilder.Append(value);
        public void AppendFormatted<T>(T value) => AppendFormatted(value, 0, null);
        public void AppendFormatted<T>(T value, string format) => AppendFormatted(value, 0, format);
        public void AppendFormatted<T>(T value, int alignment) => AppendFormatted(value, alignment, null);
        public void AppendFormatted<T>(T value, int alignment, string format) =>
            stringBuilder.AppendAligned(CompositeFormat.Text(value, format), alignment);
        public void AppendFormatted(string value, int alignment = 0, string format = null) =>
            stringBuilder.AppendAligned(value, alignment);
        public void AppendFormatted(object value, int alignment = 0, string format = null) =>
            AppendFormatted<object>(value, alignment, format);
    }
}

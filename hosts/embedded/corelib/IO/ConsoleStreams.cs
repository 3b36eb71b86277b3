namespace System.IO;

/// <summary>Every line ends in a line feed, even if the input's last does not.</summary>
sealed class StandardReader() : StringReader("")
{
    public override int Peek()
    {
        if (Position == Text.Length && Native.ReadLine() is { } line) (Text, Position) = (line + "\n", 0);
        return base.Peek();
    }
}

sealed class StandardWriter(int stream) : TextWriter
{
    public const int Output = 1, Error = 2;
    /// <summary>A high surrogate that ended the last write, and waits for its other half.</summary>
    string _held;

    public override Encoding Encoding => Encoding.UTF8;

    public override void Write(char value) => Write(value.ToString());
    public override void Write(char[] buffer, int index, int count) => Write(new string(buffer, index, count));
    // One write, so that the lines of two threads do not mix.
    public override void WriteLine(string value) => Write(value + NewLine);

    public override void Write(string value)
    {
        string text = Interlocked.Exchange(ref _held, null) + value;
        if (text.Length > 0 && char.IsHighSurrogate(text[^1])) (text, _held) = (text[..^1], text[^1..]);
        Native.Write(stream, in text.GetPinnableReference(), text.Length);
    }
}

/// <summary>Any thread may write to the console, whatever writer the program has put there.</summary>
sealed class LockedWriter(TextWriter inner) : TextWriter
{
    public static TextWriter Around(TextWriter writer) =>
        writer is LockedWriter or StandardWriter ? writer : new LockedWriter(writer);

    public override Encoding Encoding => inner.Encoding;
    public override string NewLine { get => inner.NewLine; set => inner.NewLine = value; }

    public override void Write(char value) { lock (this) inner.Write(value); }
    public override void Write(string value) { lock (this) inner.Write(value); }
    public override void Write(char[] buffer, int index, int count) { lock (this) inner.Write(buffer, index, count); }
    public override void WriteLine() { lock (this) inner.WriteLine(); }
    public override void WriteLine(string value) { lock (this) inner.WriteLine(value); }
    public override void Flush() { lock (this) inner.Flush(); }
    protected override void Dispose(bool disposing) { lock (this) inner.Dispose(); }
}

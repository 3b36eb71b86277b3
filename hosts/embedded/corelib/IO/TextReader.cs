namespace System.IO;

public abstract class TextReader : MarshalByRefObject, IDisposable
{
    public virtual int Peek() => -1;
    public virtual int Read() => -1;
    public virtual void Close() => Dispose();
    public void Dispose() => Dispose(true);
    protected virtual void Dispose(bool disposing) { }

    public virtual string ReadLine()
    {
        var line = new StringBuilder();
        int next;
        while ((next = Read()) is not (-1 or '\n' or '\r')) line.Append((char)next);
        if (next == '\r' && Peek() == '\n') Read();
        return next < 0 && line.Length == 0 ? null : line.ToString();
    }

    public virtual string ReadToEnd()
    {
        var text = new StringBuilder();
        for (int next; (next = Read()) >= 0;) text.Append((char)next);
        return text.ToString();
    }
}

public class StringReader(string s) : TextReader
{
    private protected string Text = Check.NotNull(s);
    private protected int Position;

    public override int Peek() => Position < Text.Length ? Text[Position] : -1;
    public override int Read() => Peek() < 0 ? -1 : Text[Position++];
}

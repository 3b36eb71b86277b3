namespace System.IO;

public abstract class TextWriter : MarshalByRefObject, IDisposable, IAsyncDisposable
{
    public abstract Encoding Encoding { get; }
    public virtual string NewLine { get; set; } = "\n";

    public virtual void Flush() { }
    public virtual void Close() => Dispose();
    public void Dispose() => Dispose(true);
    protected virtual void Dispose(bool disposing) { }

    public virtual ValueTask DisposeAsync()
    {
        Dispose();
        return default;
    }

    public virtual void Write(char value) { }
    public virtual void WriteLine() => Write(NewLine);
    public virtual void Write(string value) => Write(value?.ToCharArray());
    public virtual void Write(Chars value) => Write(value.ToArray(), 0, value.Length);

    public virtual void Write(char[] buffer)
    {
        if (buffer != null) Write(buffer, 0, buffer.Length);
    }

    // A subclass may override just this, or just `Write(char)`.
    public virtual void Write(char[] buffer, int index, int count)
    {
        Check.Segment(index, count, Check.NotNull(buffer).Length);
        for (int i = 0; i < count; i++) Write(buffer[index + i]);
    }

    public virtual void WriteLine(string value)
    {
        if (value != null) Write(value);
        Write(NewLine);
    }

    public virtual void Write(bool value) => Write(value.ToString());
    public virtual void Write(int value) => Write(value.ToString());
    public virtual void Write(uint value) => Write(value.ToString());
    public virtual void Write(long value) => Write(value.ToString());
    public virtual void Write(ulong value) => Write(value.ToString());
    public virtual void Write(float value) => Write(value.ToString());
    public virtual void Write(double value) => Write(value.ToString());
    public virtual void Write(decimal value) => Write(value.ToString());
    public virtual void Write(object value) => Write(value?.ToString());
    public virtual void Write(string format, object arg0) => Write(string.Format(format, arg0));
    public virtual void Write(string format, object arg0, object arg1) =>
        Write(string.Format(format, arg0, arg1));
    public virtual void Write(string format, object arg0, object arg1, object arg2) =>
        Write(string.Format(format, arg0, arg1, arg2));
    public virtual void Write(string format, params object[] arg) => Write(string.Format(format, arg));
    public virtual void Write(string format, params ReadOnlySpan<object> arg) =>
        Write(string.Format(format, arg));

    public virtual void WriteLine(bool value) => WriteLine(value.ToString());
    public virtual void WriteLine(char value) => WriteLine(value.ToString());
    public virtual void WriteLine(int value) => WriteLine(value.ToString());
    public virtual void WriteLine(uint value) => WriteLine(value.ToString());
    public virtual void WriteLine(long value) => WriteLine(value.ToString());
    public virtual void WriteLine(ulong value) => WriteLine(value.ToString());
    public virtual void WriteLine(float value) => WriteLine(value.ToString());
    public virtual void WriteLine(double value) => WriteLine(value.ToString());
    public virtual void WriteLine(decimal value) => WriteLine(value.ToString());
    public virtual void WriteLine(object value) => WriteLine(value?.ToString());
    public virtual void WriteLine(char[] buffer) => WriteLine(string.From(buffer));
    public virtual void WriteLine(Chars value) => WriteLine(string.From(value));
    public virtual void WriteLine(string format, object arg0) => WriteLine(string.Format(format, arg0));
    public virtual void WriteLine(string format, object arg0, object arg1) =>
        WriteLine(string.Format(format, arg0, arg1));
    public virtual void WriteLine(string format, object arg0, object arg1, object arg2) =>
        WriteLine(string.Format(format, arg0, arg1, arg2));
    public virtual void WriteLine(string format, params object[] arg) => WriteLine(string.Format(format, arg));
    public virtual void WriteLine(string format, params ReadOnlySpan<object> arg) =>
        WriteLine(string.Format(format, arg));
}

public class StringWriter(StringBuilder sb) : TextWriter
{
    public StringWriter() : this(new StringBuilder()) { }

    public override Encoding Encoding => Encoding.UTF8;

    public virtual StringBuilder GetStringBuilder() => sb;
    public override void Write(char value) => sb.Append(value);
    public override void Write(string value) => sb.Append(value);
    public override string ToString() => sb.ToString();
}

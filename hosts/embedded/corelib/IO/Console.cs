using System.IO;

namespace System;

public static class Console
{
    // Made on demand, so that a program that only writes lines needs no static constructor and no writer.
    static TextWriter s_out, s_error;
    static TextReader s_in;

    public static TextWriter Out => s_out ?? Open(ref s_out, new StandardWriter(StandardWriter.Output));
    public static TextWriter Error => s_error ?? Open(ref s_error, new StandardWriter(StandardWriter.Error));
    public static TextReader In => s_in ?? Open(ref s_in, new StandardReader());
    public static Encoding OutputEncoding { get => Encoding.UTF8; set => _ = (UTF8Encoding)value; }

    public static void SetOut(TextWriter newOut) => s_out = LockedWriter.Around(Check.NotNull(newOut));
    public static void SetError(TextWriter newError) => s_error = LockedWriter.Around(Check.NotNull(newError));
    public static void SetIn(TextReader newIn) => s_in = Check.NotNull(newIn);
    public static string ReadLine() => In.ReadLine();
    public static int Read() => In.Read();

    public static void Write(string value)
    {
        if (s_out != null) s_out.Write(value);
        else if (value is not null) Native.Write(StandardWriter.Output, in value.GetPinnableReference(), value.Length);
    }

    public static void WriteLine(string value)
    {
        if (s_out != null) s_out.WriteLine(value);
        else Write(value + "\n");
    }

    public static void Write(char value)
    {
        // Only a writer can hold half of a surrogate pair until the other comes.
        if (s_out != null || char.IsSurrogate(value)) Out.Write(value);
        else Write(value.ToString());
    }

    public static void WriteLine() => WriteLine("");

    public static void Write(bool value) => Write(value.ToString());
    public static void Write(int value) => Write(value.ToString());
    public static void Write(uint value) => Write(value.ToString());
    public static void Write(long value) => Write(value.ToString());
    public static void Write(ulong value) => Write(value.ToString());
    public static void Write(float value) => Write(value.ToString());
    public static void Write(double value) => Write(value.ToString());
    public static void Write(decimal value) => Write(value.ToString());
    public static void Write(object value) => Write(value?.ToString());
    public static void Write(char[] buffer) => Write(string.From(buffer));
    public static void Write(Chars value) => Write(string.From(value));
    public static void Write(string format, object arg0) => Write(string.Format(format, arg0));
    public static void Write(string format, object arg0, object arg1) =>
        Write(string.Format(format, arg0, arg1));
    public static void Write(string format, object arg0, object arg1, object arg2) =>
        Write(string.Format(format, arg0, arg1, arg2));
    public static void Write(string format, params object[] arg) => Write(Format(format, arg));
    public static void Write(string format, params ReadOnlySpan<object> arg) =>
        Write(string.Format(format, arg));

    public static void WriteLine(bool value) => WriteLine(value.ToString());
    public static void WriteLine(char value) => WriteLine(value.ToString());
    public static void WriteLine(int value) => WriteLine(value.ToString());
    public static void WriteLine(uint value) => WriteLine(value.ToString());
    public static void WriteLine(long value) => WriteLine(value.ToString());
    public static void WriteLine(ulong value) => WriteLine(value.ToString());
    public static void WriteLine(float value) => WriteLine(value.ToString());
    public static void WriteLine(double value) => WriteLine(value.ToString());
    public static void WriteLine(decimal value) => WriteLine(value.ToString());
    public static void WriteLine(object value) => WriteLine(value?.ToString());
    public static void WriteLine(char[] buffer) => WriteLine(string.From(buffer));
    public static void WriteLine(Chars value) => WriteLine(string.From(value));
    public static void WriteLine(string format, object arg0) => WriteLine(string.Format(format, arg0));
    public static void WriteLine(string format, object arg0, object arg1) =>
        WriteLine(string.Format(format, arg0, arg1));
    public static void WriteLine(string format, object arg0, object arg1, object arg2) =>
        WriteLine(string.Format(format, arg0, arg1, arg2));
    public static void WriteLine(string format, params object[] arg) => WriteLine(Format(format, arg));
    public static void WriteLine(string format, params ReadOnlySpan<object> arg) =>
        WriteLine(string.Format(format, arg));

    // A lone `null` argument arrives as a null array.
    static string Format(string format, object[] arguments) => string.Format(format, arguments ?? new object[2]);

    static T Open<T>(ref T slot, T opened) where T : class =>
        Interlocked.CompareExchange(ref slot, opened, null) ?? opened;
}

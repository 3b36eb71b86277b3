namespace System;

public sealed partial class String
{
    public static string Concat(string str0, string str1)
    {
        if (IsNullOrEmpty(str0)) return str1 ?? "";
        if (IsNullOrEmpty(str1)) return str0;
        string text = Allocate(checked(str0.Length + str1.Length));
        text.Put(text.Put(0, ref str0._firstChar, str0.Length), ref str1._firstChar, str1.Length);
        return text;
    }

    public static string Concat(string str0, string str1, string str2) => Concat(str0, str1, str2, null);

    public static string Concat(string str0, string str1, string str2, string str3)
    {
        string text = Allocate(checked(LengthOf(str0) + LengthOf(str1) + LengthOf(str2) + LengthOf(str3)));
        text.Put(text.Put(text.Put(text.Put(0, str0), str1), str2), str3);
        return text;
    }

    public static string Concat(params string[] values) => Concat(new ReadOnlySpan<string>(Check.NotNull(values)));

    public static string Concat(params ReadOnlySpan<string> values)
    {
        int length = 0, at = 0;
        foreach (string value in values) length = checked(length + LengthOf(value));
        string text = Allocate(length);
        foreach (string value in values) at = text.Put(at, value);
        return text;
    }

    public static string Concat(ReadOnlySpan<char> str0, ReadOnlySpan<char> str1) =>
        Concat(str0, str1, default, default);
    public static string Concat(ReadOnlySpan<char> str0, ReadOnlySpan<char> str1, ReadOnlySpan<char> str2) =>
        Concat(str0, str1, str2, default);

    public static string Concat(
        ReadOnlySpan<char> str0, ReadOnlySpan<char> str1, ReadOnlySpan<char> str2, ReadOnlySpan<char> str3)
    {
        string text = Allocate(checked(str0.Length + str1.Length + str2.Length + str3.Length));
        text.Put(text.Put(text.Put(text.Put(0, str0), str1), str2), str3);
        return text;
    }

    public static string Concat(object arg0) => arg0?.ToString() ?? "";
    public static string Concat(object arg0, object arg1) => Concat(arg0?.ToString(), arg1?.ToString());
    public static string Concat(object arg0, object arg1, object arg2) =>
        Concat(arg0?.ToString(), arg1?.ToString(), arg2?.ToString());
    public static string Concat(params object[] args) => Join("", args);
    public static string Concat(params ReadOnlySpan<object> args) => Join("", args);
    public static string Concat(IEnumerable<string> values) => Join("", values);
    public static string Concat<T>(IEnumerable<T> values) => Join("", values);

    public static string Join<T>(string separator, IEnumerable<T> values) =>
        new StringBuilder().AppendJoin(separator, values).ToString();
    public static string Join(string separator, IEnumerable<string> values) => Join<string>(separator, values);
    public static string Join(string separator, params string[] value) => Join<string>(separator, value);
    public static string Join(string separator, params object[] values) => Join<object>(separator, values);
    public static string Join(string separator, params ReadOnlySpan<string> value) => Join(separator, value.ToArray());
    public static string Join(string separator, params ReadOnlySpan<object> values) =>
        Join(separator, values.ToArray());
    public static string Join(string separator, string[] value, int startIndex, int count) =>
        Join(separator, new ReadOnlySpan<string>(value, startIndex, count));
    public static string Join<T>(char separator, IEnumerable<T> values) => Join(separator.ToString(), values);
    public static string Join(char separator, params string[] value) => Join(separator.ToString(), value);
    public static string Join(char separator, params object[] values) => Join(separator.ToString(), values);
    public static string Join(char separator, params ReadOnlySpan<string> value) => Join(separator.ToString(), value);
    public static string Join(char separator, params ReadOnlySpan<object> values) => Join(separator.ToString(), values);

    public static string Format(string format, params ReadOnlySpan<object> args) =>
        new StringBuilder().AppendFormat(format, args).ToString();
    public static string Format(string format, params object[] args) =>
        Format(format, new ReadOnlySpan<object>(Check.NotNull(args)));
    public static string Format(string format, object arg0) => Format(format, [arg0]);
    public static string Format(string format, object arg0, object arg1) => Format(format, [arg0, arg1]);
    public static string Format(string format, object arg0, object arg1, object arg2) =>
        Format(format, [arg0, arg1, arg2]);
    public static string Format(IFormatProvider provider, string format, params ReadOnlySpan<object> args) =>
        Format(format, args);
    public static string Format(IFormatProvider provider, string format, params object[] args) => Format(format, args);
    public static string Format(IFormatProvider provider, string format, object arg0) => Format(format, arg0);
    public static string Format(IFormatProvider provider, string format, object arg0, object arg1) =>
        Format(format, arg0, arg1);
    public static string Format(IFormatProvider provider, string format, object arg0, object arg1, object arg2) =>
        Format(format, arg0, arg1, arg2);

    static int LengthOf(string value) => value is null ? 0 : value.Length;
    int Put(int at, string part) => part is null ? at : Put(at, ref part._firstChar, part.Length);
    int Put(int at, ReadOnlySpan<char> part) => Put(at, ref part._reference, part.Length);

    // The check stands even though the caller has counted, since another thread may change an array of parts.
    int Put(int at, ref char first, int count)
    {
        if (count > Length - at) Check.FailTooShort();
        Native.Move(ref Unsafe.As<char, byte>(ref Unsafe.Add(ref _firstChar, at)), in Unsafe.As<char, byte>(ref first),
            (uint)count * (nuint)2);
        return at + count;
    }
}

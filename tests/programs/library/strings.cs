// String, StringBuilder, char and Encoding.
using System;
using System.IO;
using System.Text;

static class Program
{
    static void Show(params object[] values) => Console.WriteLine(string.Join("|", values));

    static void Fails(Func<object> action)
    {
        try { Show(action()); }
        catch (ArgumentException e) { Show(e.GetType().Name, e.ParamName); }
        catch (Exception e) { Show(e.GetType().Name); }
    }

    static int Rank(string word) => word switch { "one" => 1, "two" => 2, "three" => 3, "four" => 4, "five" => 5, "six" => 6, "seven" => 7, null => -1, _ => 0 };
    static bool IsYes(ReadOnlySpan<char> word) => word is "y" or "yes";

    static void Main()
    {
        string text = "  The quick, brown fox; the END ";
        char mark = text[11];
        Show(text.Trim(), text.TrimStart(' ', 'T'), text.TrimEnd(), text.ToUpper(), "Éß".ToLower(), text[6..11], text + mark, mark + text[^3..] + mark);
        Show(text.IndexOf('q'), text.IndexOf("the"), text.IndexOf("THE", 3, StringComparison.OrdinalIgnoreCase), text.LastIndexOf('e'), text.LastIndexOf("he"), text.IndexOfAny([';', ',']), text.IndexOf(""), text.LastIndexOf(""));
        Show(text.Contains("fox"), text.StartsWith("  T"), text.EndsWith("end ", StringComparison.OrdinalIgnoreCase), text.Replace("he", "HIS"), text.Replace(' ', '_'), text.Remove(2, 4), text.Insert(2, ">"), "7".PadLeft(3, '0'), "7".PadRight(3));
        foreach (StringSplitOptions options in new[] { StringSplitOptions.None, StringSplitOptions.RemoveEmptyEntries, (StringSplitOptions)3 })
        {
            Show(",a, b,, ,c,".Split(',', options));
            Show(",a,, b,,c,".Split(',', 2, options));
            Show("a--b----c".Split("--", options));
        }
        Show(text.Split());
        Show(text.Split(',', ';'));
        Show(string.CompareOrdinal("a", "c"), Math.Sign("b".CompareTo("ab")), string.Compare("a", "A", true), string.Equals(null, ""), string.IsNullOrWhiteSpace("\t\u00A0"), string.Empty.Length);
        Show(new string('x', 3), new string(['a', 'b']), new string("hello".ToCharArray(), 1, 3), string.Concat("a", null, 1), string.Join(",", 1, null, "c"), string.Join('-', new[] { 1.5, 2 }), string.Create(2, 'z', (span, c) => span.Fill(c)));
        Show(Rank("three"), Rank(new string("seven")), Rank(null), Rank("ten"), IsYes("yes!".AsSpan(0, 3)), ReferenceEquals(string.Intern(new string("one")), "one"));
        Fails(() => text.Substring(99));
        Fails(() => text.Substring(1, 99));
        Fails(() => text[-1]);
        Fails(() => text.Replace("", "x"));
        Fails(() => text.IndexOf(null));

        var builder = new StringBuilder("ab").Append(1).Append(' ', 2).Append(2.5).Append(true).AppendLine().AppendFormat("{0:D2}", 3).Append($"[{4,3}]");
        builder.Insert(0, "<<").Remove(2, 1).Replace("True", "T").AppendJoin(",", new[] { 7, 8 })[0] = '(';
        builder.Length -= 1;
        Show(builder, builder.Length, builder.ToString(1, 2), builder.Clear().Length);
        Fails(() => builder[0]);
        Fails(() => builder.Insert(1, "x"));
        foreach (char c in "aZ5 _+é\n") Show((int)c, char.IsLetter(c), char.IsDigit(c), char.IsUpper(c), char.IsWhiteSpace(c), char.IsPunctuation(c), char.IsSymbol(c), (int)char.ToUpper(c));

        byte[] utf8 = Encoding.UTF8.GetBytes("aé日😀\uD800");
        Show(Convert.ToHexString(utf8), Encoding.UTF8.GetString(utf8), Encoding.UTF8.GetString([0xE6, 0x97, 0x41, 0xC0, 0xED, 0xA0]), Encoding.ASCII.GetString("u8"u8));
        var stream = new MemoryStream();
        var writer = new BinaryWriter(stream);
        writer.Write("né");
        writer.Write7BitEncodedInt(-300);
        stream.Position = 0;
        var reader = new BinaryReader(stream);
        Show(reader.ReadString(), reader.Read7BitEncodedInt(), stream.Length);
        Fails(() => reader.ReadInt32());

        TextWriter standard = Console.Out, captured = new StringWriter();
        Console.SetOut(captured);
        Console.SetIn(new StringReader("first\r\nsecond"));
        while (Console.ReadLine() is { } line) Console.Write("<{0}>", line);
        Console.SetOut(standard);
        Console.WriteLine(captured);
        foreach (char c in "end\n") Console.Out.Write(c);
    }
}

namespace System.Text;

public abstract class Encoding
{
    private protected Encoding() { }

    public static Encoding UTF8 { get; } = new UTF8Encoding();
    public static Encoding ASCII { get; } = new ASCIIEncoding();

    public int GetByteCount(string s) => GetByteCount(Check.NotNull(s).AsSpan());
    public int GetByteCount(Chars chars) => Encode(chars, default);
    public byte[] GetBytes(string s) => ToArray(Check.NotNull(s));
    public byte[] GetBytes(char[] chars) => ToArray(Check.NotNull(chars));
    public int GetBytes(string s, int charIndex, int charCount, byte[] bytes, int byteIndex) =>
        GetBytes(s.AsSpan(charIndex, charCount), bytes.AsSpan(byteIndex));
    public int GetBytes(Chars chars, Span<byte> bytes) => Encode(chars, bytes) is var count && count <= bytes.Length
        ? count
        : throw new ArgumentException(
            "The output byte buffer is too small to contain the encoded data.", nameof(bytes));

    public string GetString(byte[] bytes) => GetString(Check.NotNull(bytes).AsSpan());
    public string GetString(byte[] bytes, int index, int count) => GetString(Check.NotNull(bytes).AsSpan(index, count));
    public char[] GetChars(byte[] bytes) => GetString(bytes).ToCharArray();

    public string GetString(Bytes bytes)
    {
        var text = new StringBuilder(bytes.Length);
        for (int at = 0; at < bytes.Length;)
        {
            if (bytes[at] < 0x80) text.Append((char)bytes[at++]);
            else text.Append(char.ConvertFromUtf32(Decode(bytes, ref at)));
        }
        return text.ToString();
    }

    /// <summary>Writes as much as fits, and gives the whole length.</summary>
    private protected abstract int Encode(Chars chars, Span<byte> bytes);

    /// <summary>Reads a character that is not ASCII.</summary>
    private protected abstract int Decode(Bytes bytes, ref int at);

    private protected static void Put(Span<byte> bytes, int at, int value)
    {
        if ((uint)at < (uint)bytes.Length) bytes[at] = (byte)value;
    }

    byte[] ToArray(Chars chars)
    {
        var bytes = new byte[GetByteCount(chars)];
        Encode(chars, bytes);
        return bytes;
    }
}

public class ASCIIEncoding : Encoding
{
    private protected override int Encode(Chars chars, Span<byte> bytes)
    {
        for (int i = 0; i < chars.Length; i++) Put(bytes, i, char.IsAscii(chars[i]) ? chars[i] : '?');
        return chars.Length;
    }

    private protected override int Decode(Bytes bytes, ref int at)
    {
        at++;
        return '?';
    }
}

public class UTF8Encoding : Encoding
{
    const int Replacement = 0xFFFD;

    private protected override int Encode(Chars chars, Span<byte> bytes)
    {
        int count = 0;
        for (int i = 0; i < chars.Length; i++)
        {
            int code = chars[i];
            if (code < 0x80)
            {
                Put(bytes, count++, code);
                continue;
            }
            if (i + 1 < chars.Length && char.IsSurrogatePair(chars[i], chars[i + 1]))
                code = char.ConvertToUtf32(chars[i], chars[++i]);
            else if (char.IsSurrogate(chars[i])) code = Replacement;
            int rest = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
            Put(bytes, count++, 0xFF80 >> rest | code >> 6 * rest);
            while (--rest >= 0) Put(bytes, count++, 0x80 | code >> 6 * rest & 0x3F);
        }
        return count;
    }

    private protected override int Decode(Bytes bytes, ref int at)
    {
        int lead = bytes[at++];
        if (lead is < 0xC2 or > 0xF4) return Replacement;
        int rest = lead < 0xE0 ? 1 : lead < 0xF0 ? 2 : 3, code = lead & 0x3F >> rest;
        // The second byte's range rules out long forms, surrogates, and codes past the last.
        int low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80, high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F :
            0xBF;
        for (; rest > 0; rest--, low = 0x80, high = 0xBF)
        {
            if (at == bytes.Length || bytes[at] < low || bytes[at] > high) return Replacement;
            code = code << 6 | bytes[at++] & 0x3F;
        }
        return code;
    }
}

namespace System;

[Flags]
public enum StringSplitOptions { None, RemoveEmptyEntries, TrimEntries }

public sealed partial class String
{
    public string Substring(int startIndex) => Substring(startIndex, Length - startIndex);
    public string Substring(int startIndex, int length) => Keep(Part(startIndex, length));
    public string Remove(int startIndex) => Substring(0, startIndex);
    public string Remove(int startIndex, int count) =>
        Concat(Part(0, startIndex), this.AsSpan(startIndex + Part(startIndex, count).Length));
    public string Insert(int startIndex, string value) =>
        Concat(Part(0, startIndex), Sought(value), this.AsSpan(startIndex));

    public string PadLeft(int totalWidth) => PadLeft(totalWidth, ' ');
    public string PadLeft(int totalWidth, char paddingChar) => Padding(totalWidth, paddingChar) + this;
    public string PadRight(int totalWidth) => PadRight(totalWidth, ' ');
    public string PadRight(int totalWidth, char paddingChar) => this + Padding(totalWidth, paddingChar);

    public string Trim() => Keep(this.AsSpan().Trim());
    public string Trim(char trimChar) => Keep(this.AsSpan().Trim(trimChar));
    public string Trim(params char[] trimChars) => Keep(this.AsSpan().Trim(trimChars));
    public string TrimStart() => Keep(this.AsSpan().TrimStart());
    public string TrimStart(char trimChar) => Keep(this.AsSpan().TrimStart(trimChar));
    public string TrimStart(params char[] trimChars) => Keep(this.AsSpan().TrimStart(trimChars));
    public string TrimEnd() => Keep(this.AsSpan().TrimEnd());
    public string TrimEnd(char trimChar) => Keep(this.AsSpan().TrimEnd(trimChar));
    public string TrimEnd(params char[] trimChars) => Keep(this.AsSpan().TrimEnd(trimChars));

    public string ToUpper() => ChangeCase(upper: true);
    public string ToUpper(CultureInfo culture) => ToUpper();
    public string ToUpperInvariant() => ToUpper();
    public string ToLower() => ChangeCase(upper: false);
    public string ToLower(CultureInfo culture) => ToLower();
    public string ToLowerInvariant() => ToLower();

    public string Replace(char oldChar, char newChar)
    {
        string copy = From(this);
        copy.Characters.Replace(oldChar, newChar);
        return copy;
    }

    public string Replace(string oldValue, string newValue) => Replace(oldValue, newValue, StringComparison.Ordinal);

    public string Replace(string oldValue, string newValue, StringComparison comparisonType)
    {
        ArgumentException.ThrowIfNullOrEmpty(oldValue, nameof(oldValue));
        ReadOnlySpan<char> text = MemoryExtensions.Fold(this, comparisonType),
            old = MemoryExtensions.Fold(oldValue, comparisonType);
        var result = new StringBuilder(Length);
        int done = 0;
        for (int gap; (gap = text[done..].IndexOf(old)) >= 0; done += gap + old.Length)
            result.Append(Part(done, gap)).Append(newValue);
        return done == 0 ? this : result.Append(this.AsSpan(done)).ToString();
    }

    public string[] Split(params char[] separator) => Split(separator, int.MaxValue);
    public string[] Split(params ReadOnlySpan<char> separator) => Split(separator, null, int.MaxValue, 0);
    public string[] Split(char[] separator, int count) => Split(separator, count, 0);
    public string[] Split(char[] separator, StringSplitOptions options) => Split(separator, int.MaxValue, options);
    public string[] Split(char[] separator, int count, StringSplitOptions options) =>
        Split(separator, null, count, options);
    public string[] Split(char separator, StringSplitOptions options = 0) => Split(separator, int.MaxValue, options);
    public string[] Split(char separator, int count, StringSplitOptions options = 0) =>
        Split([separator], null, count, options);
    public string[] Split(string separator, StringSplitOptions options = 0) => Split(separator, int.MaxValue, options);
    public string[] Split(string separator, int count, StringSplitOptions options = 0) =>
        Split(default, [separator], count, options);
    public string[] Split(string[] separator, StringSplitOptions options) => Split(separator, int.MaxValue, options);
    public string[] Split(string[] separator, int count, StringSplitOptions options) =>
        Split(default, separator?.Length > 0 ? separator : null, count, options);

    /// <summary>Splits at the words if there are any, and else at the letters.</summary>
    string[] Split(ReadOnlySpan<char> letters, string[] words, int count, StringSplitOptions options)
    {
        var parts = new List<string>();
        int start = 0;
        for (int at = 0; at < Length && Check.NotNegative(count) > 1;)
        {
            int width = words != null ? WordAt(at, words) : MemoryExtensions.IsAmong(this[at], letters) ? 1 : 0;
            if (width > 0)
            {
                string part = Entry(start, at, options);
                // The last entry takes the rest, but not the empty entries that it would start with.
                if (part != null && parts.Count == count - 1) break;
                if (part != null) parts.Add(part);
                start = at + width;
            }
            at += Math.Max(width, 1);
        }
        if (count > 0 && Entry(start, Length, options) is { } last) parts.Add(last);
        return parts.ToArray();
    }

    int WordAt(int at, string[] words)
    {
        foreach (string word in words)
            if (!IsNullOrEmpty(word) && this.AsSpan(at).StartsWith(word.AsSpan())) return word.Length;
        return 0;
    }

    string Entry(int start, int end, StringSplitOptions options)
    {
        ReadOnlySpan<char> entry = Part(start, end - start);
        if ((options & StringSplitOptions.TrimEntries) != 0) entry = entry.Trim();
        return entry.IsEmpty && (options & StringSplitOptions.RemoveEmptyEntries) != 0 ? null : Keep(entry);
    }

    string ChangeCase(bool upper)
    {
        string copy = From(this);
        foreach (ref char letter in copy.Characters) letter = upper ? char.ToUpper(letter) : char.ToLower(letter);
        return copy;
    }

    string Keep(ReadOnlySpan<char> part) => part.Length == Length ? this : From(part);
    string Padding(int totalWidth, char letter) => Ctor(letter, Math.Max(Check.NotNegative(totalWidth) - Length, 0));
}

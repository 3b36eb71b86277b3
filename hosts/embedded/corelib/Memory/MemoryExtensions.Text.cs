namespace System;

public static partial class MemoryExtensions
{
    public static Chars AsSpan(this string text) => text is null ? default : text.Characters;
    public static Chars AsSpan(this string text, int start) => text.AsSpan().Slice(start);
    public static Chars AsSpan(this string text, int start, int length) => text.AsSpan().Slice(start, length);
    public static Chars AsSpan(this string text, Range range) => text.AsSpan()[range];
    public static ReadOnlyMemory<char> AsMemory(this string text) => new(text, 0, text?.Length ?? 0);
    public static ReadOnlyMemory<char> AsMemory(this string text, int start) => text.AsMemory().Slice(start);
    public static ReadOnlyMemory<char> AsMemory(this string text, int start, int length) =>
        text.AsMemory().Slice(start, length);

    public static bool IsWhiteSpace(this Chars span) => span.TrimStart().IsEmpty;
    public static Chars Trim(this Chars span) => span.TrimStart().TrimEnd();
    public static Chars TrimStart(this Chars span) => span.TrimStart(Chars.Empty);
    public static Chars TrimEnd(this Chars span) => span.TrimEnd(Chars.Empty);
    public static Chars Trim(this Chars span, char trimChar) => span.Trim([trimChar]);
    public static Chars TrimStart(this Chars span, char trimChar) => span.TrimStart([trimChar]);
    public static Chars TrimEnd(this Chars span, char trimChar) => span.TrimEnd([trimChar]);
    public static Chars Trim(this Chars span, scoped Chars trimChars) => span.TrimStart(trimChars).TrimEnd(trimChars);

    public static Chars TrimStart(this Chars span, scoped Chars trimChars)
    {
        while (!span.IsEmpty && IsAmong(span[0], trimChars)) span = span[1..];
        return span;
    }

    public static Chars TrimEnd(this Chars span, scoped Chars trimChars)
    {
        while (!span.IsEmpty && IsAmong(span[^1], trimChars)) span = span[..^1];
        return span;
    }

    public static bool Equals(this Chars span, Chars other, StringComparison comparisonType) =>
        span.Length == other.Length && span.CompareTo(other, comparisonType) == 0;
    public static bool Contains(this Chars span, Chars value, StringComparison comparisonType) =>
        span.IndexOf(value, comparisonType) >= 0;
    public static int IndexOf(this Chars span, Chars value, StringComparison comparisonType) =>
        Fold(span, comparisonType).IndexOf(Fold(value, comparisonType));
    public static int LastIndexOf(this Chars span, Chars value, StringComparison comparisonType) =>
        Fold(span, comparisonType).LastIndexOf(Fold(value, comparisonType));
    public static bool StartsWith(this Chars span, Chars value, StringComparison comparisonType) =>
        value.Length <= span.Length && span[..value.Length].Equals(value, comparisonType);
    public static bool EndsWith(this Chars span, Chars value, StringComparison comparisonType) =>
        value.Length <= span.Length && span[^value.Length..].Equals(value, comparisonType);

    public static int CompareTo(this Chars span, Chars other, StringComparison comparisonType)
    {
        Chars left = Fold(span, comparisonType), right = Fold(other, comparisonType);
        int same = left.CommonPrefixLength(right);
        return same < left.Length && same < right.Length ? left[same] - right[same] : left.Length - right.Length;
    }

    /// <summary>No characters stand for white space.</summary>
    internal static bool IsAmong(char letter, Chars set) =>
        set.IsEmpty ? char.IsWhiteSpace(letter) : set.Contains(letter);

    // The invariant culture compares as ordinals do. The odd comparisons ignore case.
    internal static Chars Fold(Chars text, StringComparison comparisonType) =>
        ((int)comparisonType & 1) == 0 ? text : string.From(text).ToUpper();
}

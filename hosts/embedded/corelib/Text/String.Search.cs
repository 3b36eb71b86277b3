using static System.MemoryExtensions;

namespace System;

public enum StringComparison
{
    CurrentCulture, CurrentCultureIgnoreCase, InvariantCulture, InvariantCultureIgnoreCase, Ordinal, OrdinalIgnoreCase,
}

public sealed partial class String
{
    public bool Contains(char value) => IndexOf(value) >= 0;
    public bool Contains(string value) => IndexOf(value) >= 0;
    public bool Contains(char value, StringComparison comparisonType) => IndexOf(value, comparisonType) >= 0;
    public bool Contains(string value, StringComparison comparisonType) => IndexOf(value, comparisonType) >= 0;

    public bool StartsWith(char value) => Length > 0 && this[0] == value;
    public bool StartsWith(string value) => this.AsSpan().StartsWith(Sought(value));
    public bool StartsWith(string value, StringComparison comparisonType) =>
        this.AsSpan().StartsWith(Sought(value), comparisonType);
    public bool EndsWith(char value) => Length > 0 && this[Length - 1] == value;
    public bool EndsWith(string value) => this.AsSpan().EndsWith(Sought(value));
    public bool EndsWith(string value, StringComparison comparisonType) =>
        this.AsSpan().EndsWith(Sought(value), comparisonType);

    public int IndexOf(char value) => Find(this.AsSpan(), value);
    public int IndexOf(char value, int startIndex) => IndexOf(value, startIndex, Length - startIndex);
    public int IndexOf(char value, int startIndex, int count) =>
        Offset(Find(Part(startIndex, count), value), startIndex);
    public int IndexOf(char value, StringComparison comparisonType) => this.AsSpan().IndexOf([value], comparisonType);
    public int IndexOf(string value) => this.AsSpan().IndexOf(Sought(value));
    public int IndexOf(string value, int startIndex) => IndexOf(value, startIndex, StringComparison.Ordinal);
    public int IndexOf(string value, int startIndex, int count) =>
        IndexOf(value, startIndex, count, StringComparison.Ordinal);
    public int IndexOf(string value, StringComparison comparisonType) => IndexOf(value, 0, comparisonType);
    public int IndexOf(string value, int startIndex, StringComparison comparisonType) =>
        IndexOf(value, startIndex, Length - startIndex, comparisonType);
    public int IndexOf(string value, int startIndex, int count, StringComparison comparisonType) =>
        Offset(Part(startIndex, count).IndexOf(Sought(value), comparisonType), startIndex);
    public int IndexOfAny(char[] anyOf) => IndexOfAny(anyOf, 0);
    public int IndexOfAny(char[] anyOf, int startIndex) =>
        Offset(Part(startIndex, Length - startIndex).IndexOfAny(Check.NotNull(anyOf)), startIndex);

    public int LastIndexOf(char value) => FindLast(this.AsSpan(), value);
    public int LastIndexOf(char value, int startIndex) =>
        Length == 0 ? -1 : FindLast(Part(0, Check.NotNegative(startIndex) + 1), value);
    public int LastIndexOf(string value) => this.AsSpan().LastIndexOf(Sought(value));
    public int LastIndexOf(string value, int startIndex) => UpTo(startIndex).LastIndexOf(Sought(value));
    public int LastIndexOf(string value, StringComparison comparisonType) =>
        this.AsSpan().LastIndexOf(Sought(value), comparisonType);
    public int LastIndexOfAny(char[] anyOf) => Matches.Last(this.AsSpan(), letter => Array.IndexOf(anyOf, letter) >= 0);

    ReadOnlySpan<char> UpTo(int last) => Length == 0 || last == Length ? this : Part(0, Check.NotNegative(last) + 1);
    static ReadOnlySpan<char> Sought(string value) => Check.NotNull(value);
}

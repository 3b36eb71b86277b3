using System.Buffers;

namespace System;

/// <summary>Making, comparing and copying. `new string(...)` calls the `Ctor` with the same parameters.</summary>
public sealed unsafe partial class String
    : IComparable, IComparable<string>, IEquatable<string>, IEnumerable<char>, ICloneable
{
    public static readonly string Empty = "";
    readonly int _stringLength;
    char _firstChar;

    [MethodImpl(InternalCall)] public extern String(char c, int count);
    [MethodImpl(InternalCall)] public extern String(char[] value);
    [MethodImpl(InternalCall)] public extern String(char[] value, int startIndex, int length);
    [MethodImpl(InternalCall)] public extern String(Chars value);
    [MethodImpl(InternalCall)] public extern String(char* value);
    [MethodImpl(InternalCall)] public extern String(char* value, int startIndex, int length);

    static string Ctor(char[] value) => From(value);
    static string Ctor(char[] value, int startIndex, int length) =>
        From(new Chars(Check.NotNull(value), startIndex, length));
    static string Ctor(Chars value) => From(value);
    static string Ctor(char* value, int startIndex, int length) =>
        From(new Chars(value + Check.NotNegative(startIndex), length));

    static string Ctor(char* value)
    {
        int length = 0;
        while (value != null && value[length] != 0) length++;
        return Ctor(value, 0, length);
    }

    static string Ctor(char c, int count)
    {
        string text = Allocate(Check.NotNegative(count));
        text.Characters.Fill(c);
        return text;
    }

    public static string Create<TState>(int length, TState state, SpanAction<char, TState> action)
    {
        string text = Allocate(Check.NotNegative(length));
        if (length > 0) action(text.Characters, state);
        return text;
    }

    public static string Create(IFormatProvider provider, ref DefaultInterpolatedStringHandler handler) =>
        handler.ToStringAndClear();

    public int Length { [Intrinsic] get => _stringLength; }
    [IndexerName("Chars")] public char this[int index] { [Intrinsic] get => this[index]; }

    public static bool IsNullOrEmpty(string value) => value is null || value.Length == 0;
    public static bool IsNullOrWhiteSpace(string value) => value.AsSpan().IsWhiteSpace();
    public static string Intern(string str) => Native.Intern(Check.NotNull(str));
    public static implicit operator ReadOnlySpan<char>(string value) => value.AsSpan();
    public ref readonly char GetPinnableReference() => ref _firstChar;
    public override string ToString() => this;
    public string ToString(IFormatProvider provider) => this;
    public object Clone() => this;
    public char[] ToCharArray() => Characters.ToArray();
    public char[] ToCharArray(int startIndex, int length) => Part(startIndex, length).ToArray();
    public void CopyTo(Span<char> destination) => Characters.CopyTo(destination);
    public bool TryCopyTo(Span<char> destination) => Characters.TryCopyTo(destination);
    public void CopyTo(int sourceIndex, char[] destination, int destinationIndex, int count) =>
        Part(sourceIndex, count).CopyTo(Check.NotNull(destination).AsSpan(destinationIndex, count));
    public CharEnumerator GetEnumerator() => new(this);
    IEnumerator<char> IEnumerable<char>.GetEnumerator() => GetEnumerator();
    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

    public static bool Equals(string a, string b)
    {
        if ((object)a == b) return true;
        if (a is null || b is null || a.Length != b.Length) return false;
        for (int i = 0; i < a.Length; i++)
            if (a[i] != b[i]) return false;
        return true;
    }

    public static bool Equals(string a, string b, StringComparison comparisonType) =>
        Compare(a, b, comparisonType) == 0;
    public static bool operator ==(string a, string b) => Equals(a, b);
    public static bool operator !=(string a, string b) => !Equals(a, b);
    public bool Equals(string value) => Equals(this, value);
    public bool Equals(string value, StringComparison comparisonType) => Equals(this, value, comparisonType);
    public override bool Equals(object obj) => Equals(this, obj as string);
    public override int GetHashCode() => GetHashCode(Characters);
    public int GetHashCode(StringComparison comparisonType) => GetHashCode(MemoryExtensions.Fold(this, comparisonType));

    /// <summary>FNV-1a. Unlike .NET's, it is the same in every run.</summary>
    public static int GetHashCode(ReadOnlySpan<char> value)
    {
        uint hash = 2166136261;
        foreach (char letter in value) hash = (hash ^ letter) * 16777619;
        return (int)hash;
    }

    public int CompareTo(string strB) => Compare(this, strB);
    public int CompareTo(object value) => Check.Compare(this, value);
    public static int CompareOrdinal(string strA, string strB) => Compare(strA, strB, StringComparison.Ordinal);
    public static int Compare(string strA, string strB) => Compare(strA, strB, StringComparison.CurrentCulture);
    public static int Compare(string strA, string strB, bool ignoreCase) =>
        Compare(strA, strB, ignoreCase ? StringComparison.CurrentCultureIgnoreCase : StringComparison.CurrentCulture);
    public static int Compare(string strA, string strB, StringComparison comparisonType) =>
        (object)strA == strB ? 0 : strA is null ? -1 : strB is null ? 1 : strA.AsSpan().CompareTo(strB, comparisonType);

    /// <summary>Only a string that nothing else has seen may be written.</summary>
    internal Span<char> Characters => new(ref _firstChar, Length);

    internal static string Allocate(int length) =>
        length == 0 ? "" : Unsafe.As<string>(Native.NewArray(ClassInfo.Of(""), length));

    internal static string From(ReadOnlySpan<char> value)
    {
        string text = Allocate(value.Length);
        Buffer.Move(ref text._firstChar, ref value._reference, value.Length);
        return text;
    }

    /// <summary>Ends a `TryFormat`.</summary>
    internal bool TryWrite(Span<char> destination, out int written)
    {
        written = Length <= destination.Length ? Length : 0;
        return TryCopyTo(destination);
    }

    ReadOnlySpan<char> Part(int startIndex, int length)
    {
        if ((ulong)(uint)startIndex + (uint)length > (uint)Length) FailPart(startIndex, length);
        return new(ref Unsafe.Add(ref _firstChar, startIndex), length);
    }

    void FailPart(int startIndex, int length)
    {
        if (Check.NotNegative(startIndex) > Length)
            throw new ArgumentOutOfRangeException(
                nameof(startIndex), "startIndex cannot be larger than length of string.");
        Check.NotNegative(length);
        throw new ArgumentOutOfRangeException(
            nameof(length), "Index and length must refer to a location within the string.");
    }
}

public sealed class CharEnumerator : IEnumerator<char>
{
    readonly string _text;
    int _index = -1;

    internal CharEnumerator(string text) => _text = text;

    public char Current => (uint)_index < (uint)_text.Length ? _text[_index] : throw new InvalidOperationException();
    object IEnumerator.Current => Current;

    public bool MoveNext() => _index < _text.Length && ++_index < _text.Length;
    public void Reset() => _index = -1;
    public void Dispose() { }
}

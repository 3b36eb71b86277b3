namespace System;

public abstract class StringComparer : IComparer<string>, IEqualityComparer<string>
{
    public static StringComparer Ordinal { get; } = new ByComparison(StringComparison.Ordinal);
    public static StringComparer OrdinalIgnoreCase { get; } = new ByComparison(StringComparison.OrdinalIgnoreCase);
    public static StringComparer InvariantCulture => Ordinal;
    public static StringComparer InvariantCultureIgnoreCase => OrdinalIgnoreCase;
    public static StringComparer CurrentCulture => Ordinal;
    public static StringComparer CurrentCultureIgnoreCase => OrdinalIgnoreCase;

    public abstract int Compare(string x, string y);
    public abstract bool Equals(string x, string y);
    public abstract int GetHashCode(string obj);

    sealed class ByComparison(StringComparison comparison) : StringComparer
    {
        public override int Compare(string x, string y) => string.Compare(x, y, comparison);
        public override bool Equals(string x, string y) => string.Equals(x, y, comparison);
        public override int GetHashCode(string obj) => Check.NotNull(obj).GetHashCode(comparison);
    }
}

namespace System
{
    public abstract class FormattableString : IFormattable
    {
        public abstract string Format { get; }
        public abstract int ArgumentCount { get; }

        public abstract object[] GetArguments();
        public abstract object GetArgument(int index);
        public abstract string ToString(IFormatProvider formatProvider);
        public override string ToString() => ToString(CultureInfo.InvariantCulture);
        string IFormattable.ToString(string ignored, IFormatProvider formatProvider) => ToString(formatProvider);
        public static string Invariant(FormattableString formattable) => Check.NotNull(formattable).ToString();
    }
}

namespace System.Runtime.CompilerServices
{
    public static class FormattableStringFactory
    {
        public static FormattableString Create(string format, params object[] arguments) =>
            new Captured(Check.NotNull(format), Check.NotNull(arguments));

        sealed class Captured(string format, object[] arguments) : FormattableString
        {
            public override string Format => format;
            public override int ArgumentCount => arguments.Length;

            public override object[] GetArguments() => arguments;
            public override object GetArgument(int index) => arguments[index];
            public override string ToString(IFormatProvider formatProvider) => string.Format(format, arguments);
        }
    }
}

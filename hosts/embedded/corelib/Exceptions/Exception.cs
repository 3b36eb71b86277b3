namespace System
{
    public class Exception
    {
        readonly string _message;
        /// <summary>The runtime writes this at each throw.</summary>
        internal nint[] _trace;
        private protected uint Code = 0x80131500;

        public Exception() { }
        public Exception(string message) => _message = message;

        public Exception(string message, Exception innerException)
        {
            _message = message;
            InnerException = innerException;
        }

        public virtual string Message => _message ?? "Exception of type '" + GetType().ToString() + "' was thrown.";
        public Exception InnerException { get; }
        public virtual string StackTrace => _trace == null ? null : Native.DescribeTrace(_trace);
        public virtual IDictionary Data => Extras.Data ??= new ObjectDictionary();
        public virtual string HelpLink { get => Extras.HelpLink; set => Extras.HelpLink = value; }
        public virtual string Source { get => Extras.Source; set => Extras.Source = value; }
        public int HResult { get => (int)Code; set => Code = (uint)value; }

        public new Type GetType() => base.GetType();

        public virtual Exception GetBaseException()
        {
            Exception cause = this;
            while (cause.InnerException != null) cause = cause.InnerException;
            return cause;
        }

        public override string ToString()
        {
            string text = GetType().ToString();
            if (Message is { Length: > 0 } message) text += ": " + message;
            if (InnerException != null)
                text += "\n ---> " + InnerException.ToString() + "\n   --- End of inner exception stack trace ---";
            return StackTrace is { } trace ? text + "\n" + trace : text;
        }

        Rarities Extras => field ??= new();

        /// <summary>Kept apart, so that an exception is small.</summary>
        sealed class Rarities
        {
            public IDictionary Data;
            public string HelpLink, Source;
        }
    }
}

namespace System.Runtime.ExceptionServices
{
    [StackTraceHidden]
    public sealed class ExceptionDispatchInfo
    {
        readonly nint[] _trace;

        ExceptionDispatchInfo(Exception source) => (SourceException, _trace) = (source, source._trace);

        public Exception SourceException { get; }

        public static ExceptionDispatchInfo Capture(Exception source) => new(Check.NotNull(source));
        public static void Throw(Exception source) => Native.ThrowKeepingTrace(Check.NotNull(source));

        public void Throw()
        {
            SourceException._trace = _trace;
            Native.ThrowKeepingTrace(SourceException);
        }
    }
}

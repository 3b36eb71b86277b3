using System.Collections.ObjectModel;

namespace System;

public class AggregateException : Exception
{
    readonly Exception[] _inner;

    public AggregateException() : this(null, Array.Empty<Exception>()) { }
    public AggregateException(string message) : this(message, Array.Empty<Exception>()) { }
    public AggregateException(params Exception[] innerExceptions) : this(null, innerExceptions) { }
    public AggregateException(IEnumerable<Exception> innerExceptions) : this(null, innerExceptions) { }
    public AggregateException(string message, Exception innerException) : this(message, new[] { innerException }) { }
    public AggregateException(string message, IEnumerable<Exception> innerExceptions)
        : this(message, new List<Exception>(innerExceptions).ToArray()) { }

    public AggregateException(string message, params Exception[] innerExceptions)
        : base(message ?? "One or more errors occurred.",
            Check.NotNull(innerExceptions).Length > 0 ? innerExceptions[0] : null)
    {
        _inner = (Exception[])innerExceptions.Clone();
        foreach (Exception inner in _inner)
            if (inner == null) throw new ArgumentException("An element of innerExceptions was null.");
    }

    public ReadOnlyCollection<Exception> InnerExceptions => field ??= new(_inner);

    public override string Message
    {
        get
        {
            var text = new StringBuilder(base.Message);
            foreach (Exception inner in _inner) text.Append(" (").Append(inner.Message).Append(')');
            return text.ToString();
        }
    }

    public override Exception GetBaseException()
    {
        Exception cause = this;
        while (cause is AggregateException { _inner.Length: 1 }) cause = cause.InnerException;
        return cause;
    }

    public AggregateException Flatten()
    {
        List<Exception> leaves = new();
        List<AggregateException> branches = new() { this };
        for (int i = 0; i < branches.Count; i++)
            foreach (Exception inner in branches[i]._inner)
            {
                if (inner is AggregateException branch) branches.Add(branch);
                else leaves.Add(inner);
            }
        return new AggregateException(base.Message, leaves);
    }

    public void Handle(Func<Exception, bool> predicate)
    {
        Check.NotNull(predicate);
        Exception[] unhandled = Array.FindAll(_inner, inner => !predicate(inner));
        if (unhandled.Length > 0) throw new AggregateException(Message, unhandled);
    }

    public override string ToString()
    {
        string text = base.ToString();
        for (int i = 1; i < _inner.Length; i++) text += $"\n ---> (Inner Exception #{i}) {_inner[i]}<---\n";
        return text;
    }
}

// Exceptions that carry more than a message.
namespace System
{
    public sealed class TypeInitializationException : SystemException
    {
        public TypeInitializationException(string fullTypeName, Exception innerException)
            : base("The type initializer for '" + fullTypeName + "' threw an exception.", innerException)
        {
            TypeName = fullTypeName ?? "";
            Code = 0x80131534;
        }

        public string TypeName { get; }
    }

    public class ObjectDisposedException : InvalidOperationException
    {
        const string Default = "Cannot access a disposed object.";
        public ObjectDisposedException(string objectName) : this(objectName, Default) { }
        public ObjectDisposedException(string message, Exception innerException)
            : base(message ?? Default, innerException) => Code = 0x80131622;
        public ObjectDisposedException(string objectName, string message)
            : this(message, (Exception)null) => ObjectName = objectName ?? "";

        public string ObjectName { get; } = "";
        public override string Message =>
            ObjectName == "" ? base.Message : base.Message + "\nObject name: '" + ObjectName + "'.";

        public static void ThrowIf(bool condition, object instance) => ThrowIf(condition, instance?.GetType());

        public static void ThrowIf(bool condition, Type type)
        {
            if (condition) throw new ObjectDisposedException(type?.FullName);
        }
    }

    public class OperationCanceledException : SystemException
    {
        public OperationCanceledException() : this(null, null, default) { }
        public OperationCanceledException(string message) : this(message, null, default) { }
        public OperationCanceledException(CancellationToken token) : this(null, null, token) { }
        public OperationCanceledException(string message, CancellationToken token) : this(message, null, token) { }
        public OperationCanceledException(string message, Exception innerException)
            : this(message, innerException, default) { }

        public OperationCanceledException(string message, Exception innerException, CancellationToken token)
            : base(message ?? "The operation was canceled.", innerException)
        {
            CancellationToken = token;
            Code = 0x8013153B;
        }

        public CancellationToken CancellationToken { get; }
    }

    public class NotFiniteNumberException : ArithmeticException
    {
        public NotFiniteNumberException() : this("Number encountered was not a finite quantity.") { }
        public NotFiniteNumberException(string message) : base(message) => Code = 0x80131528;
    }
}

namespace System.Threading.Tasks
{
    public class TaskCanceledException(string message, Exception innerException, CancellationToken token)
        : OperationCanceledException(message ?? "A task was canceled.", innerException, token)
    {
        public TaskCanceledException() : this(null, null, default) { }
        public TaskCanceledException(string message) : this(message, null, default) { }
        public TaskCanceledException(string message, Exception innerException)
            : this(message, innerException, default) { }
        public TaskCanceledException(Task task) : this(null, null, task?.Token ?? default) => Task = task;

        public Task Task { get; }
    }
}

namespace System.Reflection
{
    public sealed class TargetInvocationException(string message, Exception inner)
        : ApplicationException(message, inner)
    {
        public TargetInvocationException(Exception inner)
            : this("Exception has been thrown by the target of an invocation.", inner) { }
    }
}

namespace System.Runtime.CompilerServices
{
    public sealed class RuntimeWrappedException(object thrownObject)
        : Exception(
            "An object that does not derive from System.Exception has been wrapped in a RuntimeWrappedException.")
    {
        public object WrappedException => thrownObject;
    }

    public sealed class SwitchExpressionException(object unmatchedValue)
        : InvalidOperationException("Non-exhaustive switch expression failed to match its input.")
    {
        public SwitchExpressionException() : this(null) { }

        public object UnmatchedValue => unmatchedValue;
        public override string Message =>
            unmatchedValue == null ? base.Message : base.Message + "\nUnmatched value was " + unmatchedValue + ".";
    }
}

namespace System.Collections.Generic
{
    public class KeyNotFoundException : SystemException
    {
        const string Default = "The given key was not present in the dictionary.";
        public KeyNotFoundException() : this(null, null) { }
        public KeyNotFoundException(string message) : this(message, null) { }
        public KeyNotFoundException(string message, Exception innerException)
            : base(message ?? Default, innerException) => Code = 0x80131577;
    }
}

namespace System.IO
{
    public class IOException : SystemException
    {
        const string Default = "I/O error occurred.";
        public IOException() : this(null, null) { }
        public IOException(string message) : this(message, null) { }
        public IOException(string message, Exception innerException)
            : base(message ?? Default, innerException) => Code = 0x80131620;
    }

    public class EndOfStreamException : IOException
    {
        const string Default = "Attempted to read past the end of the stream.";
        public EndOfStreamException() : this(null, null) { }
        public EndOfStreamException(string message) : this(message, null) { }
        public EndOfStreamException(string message, Exception innerException)
            : base(message ?? Default, innerException) => Code = 0x80070026;
    }

    public class FileNotFoundException : IOException
    {
        const string Default = "Unable to find the specified file.";
        public FileNotFoundException() : this(null, null) { }
        public FileNotFoundException(string message) : this(message, null) { }
        public FileNotFoundException(string message, Exception innerException)
            : base(message ?? Default, innerException) => Code = 0x80070002;
    }

    public sealed class InvalidDataException : SystemException
    {
        const string Default = "Found invalid data while decoding.";
        public InvalidDataException() : this(null, null) { }
        public InvalidDataException(string message) : this(message, null) { }
        public InvalidDataException(string message, Exception innerException)
            : base(message ?? Default, innerException) => Code = 0x80131501;
    }
}

namespace System.Threading
{
    public class SynchronizationLockException : SystemException
    {
        const string Default = "Object synchronization method was called from an unsynchronized block of code.";
        public SynchronizationLockException() : this(null, null) { }
        public SynchronizationLockException(string message) : this(message, null) { }
        public SynchronizationLockException(string message, Exception innerException)
            : base(message ?? Default, innerException) => Code = 0x80131518;
    }

    public class ThreadStateException : SystemException
    {
        const string Default = "Thread was in an invalid state for the operation being executed.";
        public ThreadStateException() : this(null, null) { }
        public ThreadStateException(string message) : this(message, null) { }
        public ThreadStateException(string message, Exception innerException)
            : base(message ?? Default, innerException) => Code = 0x80131520;
    }

    public class SemaphoreFullException : SystemException
    {
        const string Default =
            "Adding the specified count to the semaphore would cause it to exceed its maximum count.";
        public SemaphoreFullException() : this(null, null) { }
        public SemaphoreFullException(string message) : this(message, null) { }
        public SemaphoreFullException(string message, Exception innerException)
            : base(message ?? Default, innerException) => Code = 0x80131501;
    }
}

namespace System.Diagnostics
{
    public sealed class UnreachableException : Exception
    {
        const string Default = "The program executed an instruction that was thought to be unreachable.";
        public UnreachableException() : this(null, null) { }
        public UnreachableException(string message) : this(message, null) { }
        public UnreachableException(string message, Exception innerException)
            : base(message ?? Default, innerException) => Code = 0x80131500;
    }
}

namespace System.Runtime
{
    public sealed class AmbiguousImplementationException : Exception
    {
        const string Default = "Ambiguous implementation found.";
        public AmbiguousImplementationException() : this(null, null) { }
        public AmbiguousImplementationException(string message) : this(message, null) { }
        public AmbiguousImplementationException(string message, Exception innerException)
            : base(message ?? Default, innerException) => Code = 0x8013106A;
    }
}

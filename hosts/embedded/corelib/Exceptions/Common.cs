namespace System;

public class SystemException : Exception
{
    const string Default = "System error.";
    public SystemException() : this(null, null) { }
    public SystemException(string message) : this(message, null) { }
    [MethodImpl(AggressiveInlining)]
    public SystemException(string message, Exception innerException)
        : base(message ?? Default, innerException) => Code = 0x80131501;
}

public class ApplicationException : Exception
{
    const string Default = "Error in the application.";
    public ApplicationException() : this(null, null) { }
    public ApplicationException(string message) : this(message, null) { }
    public ApplicationException(string message, Exception innerException)
        : base(message ?? Default, innerException) => Code = 0x80131600;
}

public class ArithmeticException : SystemException
{
    const string Default = "Overflow or underflow in the arithmetic operation.";
    public ArithmeticException() : this(null, null) { }
    public ArithmeticException(string message) : this(message, null) { }
    public ArithmeticException(string message, Exception innerException)
        : base(message ?? Default, innerException) => Code = 0x80070216;
}

public class DivideByZeroException : ArithmeticException
{
    const string Default = "Attempted to divide by zero.";
    public DivideByZeroException() : this(null, null) { }
    public DivideByZeroException(string message) : this(message, null) { }
    public DivideByZeroException(string message, Exception innerException)
        : base(message ?? Default, innerException) => Code = 0x80020012;
}

public class OverflowException : ArithmeticException
{
    const string Default = "Arithmetic operation resulted in an overflow.";
    public OverflowException() : this(null, null) { }
    public OverflowException(string message) : this(message, null) { }
    public OverflowException(string message, Exception innerException)
        : base(message ?? Default, innerException) => Code = 0x80131516;
}

public class NullReferenceException : SystemException
{
    const string Default = "Object reference not set to an instance of an object.";
    public NullReferenceException() : this(null, null) { }
    public NullReferenceException(string message) : this(message, null) { }
    public NullReferenceException(string message, Exception innerException)
        : base(message ?? Default, innerException) => Code = 0x80004003;
}

public sealed class IndexOutOfRangeException : SystemException
{
    const string Default = "Index was outside the bounds of the array.";
    public IndexOutOfRangeException() : this(null, null) { }
    public IndexOutOfRangeException(string message) : this(message, null) { }
    public IndexOutOfRangeException(string message, Exception innerException)
        : base(message ?? Default, innerException) => Code = 0x80131508;
}

public class InvalidCastException : SystemException
{
    const string Default = "Specified cast is not valid.";
    public InvalidCastException() : this(null, null) { }
    public InvalidCastException(string message) : this(message, null) { }
    public InvalidCastException(string message, Exception innerException)
        : base(message ?? Default, innerException) => Code = 0x80004002;
}

public class ArrayTypeMismatchException : SystemException
{
    const string Default = "Attempted to access an element as a type incompatible with the array.";
    public ArrayTypeMismatchException() : this(null, null) { }
    public ArrayTypeMismatchException(string message) : this(message, null) { }
    public ArrayTypeMismatchException(string message, Exception innerException)
        : base(message ?? Default, innerException) => Code = 0x80131503;
}

public class RankException : SystemException
{
    const string Default = "Attempted to operate on an array with the incorrect number of dimensions.";
    public RankException() : this(null, null) { }
    public RankException(string message) : this(message, null) { }
    public RankException(string message, Exception innerException)
        : base(message ?? Default, innerException) => Code = 0x80131517;
}

public class InvalidOperationException : SystemException
{
    const string Default = "Operation is not valid due to the current state of the object.";
    public InvalidOperationException() : this(null, null) { }
    public InvalidOperationException(string message) : this(message, null) { }
    public InvalidOperationException(string message, Exception innerException)
        : base(message ?? Default, innerException) => Code = 0x80131509;
}

public class FormatException : SystemException
{
    const string Default = "One of the identified items was in an invalid format.";
    public FormatException() : this(null, null) { }
    public FormatException(string message) : this(message, null) { }
    public FormatException(string message, Exception innerException)
        : base(message ?? Default, innerException) => Code = 0x80131537;
}

public class NotSupportedException : SystemException
{
    const string Default = "Specified method is not supported.";
    public NotSupportedException() : this(null, null) { }
    public NotSupportedException(string message) : this(message, null) { }
    public NotSupportedException(string message, Exception innerException)
        : base(message ?? Default, innerException) => Code = 0x80131515;
}

public class PlatformNotSupportedException : NotSupportedException
{
    const string Default = "Operation is not supported on this platform.";
    public PlatformNotSupportedException() : this(null, null) { }
    public PlatformNotSupportedException(string message) : this(message, null) { }
    public PlatformNotSupportedException(string message, Exception innerException)
        : base(message ?? Default, innerException) => Code = 0x80131539;
}

public class NotImplementedException : SystemException
{
    const string Default = "The method or operation is not implemented.";
    public NotImplementedException() : this(null, null) { }
    public NotImplementedException(string message) : this(message, null) { }
    public NotImplementedException(string message, Exception innerException)
        : base(message ?? Default, innerException) => Code = 0x80004001;
}

public class TimeoutException : SystemException
{
    const string Default = "The operation has timed out.";
    public TimeoutException() : this(null, null) { }
    public TimeoutException(string message) : this(message, null) { }
    public TimeoutException(string message, Exception innerException)
        : base(message ?? Default, innerException) => Code = 0x80131505;
}

public class UnauthorizedAccessException : SystemException
{
    const string Default = "Attempted to perform an unauthorized operation.";
    public UnauthorizedAccessException() : this(null, null) { }
    public UnauthorizedAccessException(string message) : this(message, null) { }
    public UnauthorizedAccessException(string message, Exception innerException)
        : base(message ?? Default, innerException) => Code = 0x80070005;
}

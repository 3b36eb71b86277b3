// What the runtime throws when it cannot load or run a program.
namespace System;

public class OutOfMemoryException : SystemException
{
    const string Default = "Insufficient memory to continue the execution of the program.";
    public OutOfMemoryException() : this(null, null) { }
    public OutOfMemoryException(string message) : this(message, null) { }
    public OutOfMemoryException(string message, Exception innerException)
        : base(message ?? Default, innerException) => Code = 0x8007000E;
}

public sealed class StackOverflowException : SystemException
{
    const string Default = "Operation caused a stack overflow.";
    public StackOverflowException() : this(null, null) { }
    public StackOverflowException(string message) : this(message, null) { }
    public StackOverflowException(string message, Exception innerException)
        : base(message ?? Default, innerException) => Code = 0x800703E9;
}

public sealed class InsufficientExecutionStackException : SystemException
{
    const string Default = "Insufficient stack to continue executing the program safely.";
    public InsufficientExecutionStackException() : this(null, null) { }
    public InsufficientExecutionStackException(string message) : this(message, null) { }
    public InsufficientExecutionStackException(string message, Exception innerException)
        : base(message ?? Default, innerException) => Code = 0x80131578;
}

public sealed class AccessViolationException : SystemException
{
    const string Default = "Attempted to read or write protected memory.";
    public AccessViolationException() : this(null, null) { }
    public AccessViolationException(string message) : this(message, null) { }
    public AccessViolationException(string message, Exception innerException)
        : base(message ?? Default, innerException) => Code = 0x80004003;
}

public sealed class InvalidProgramException : SystemException
{
    const string Default = "Common Language Runtime detected an invalid program.";
    public InvalidProgramException() : this(null, null) { }
    public InvalidProgramException(string message) : this(message, null) { }
    public InvalidProgramException(string message, Exception innerException)
        : base(message ?? Default, innerException) => Code = 0x8013153A;
}

public class BadImageFormatException : SystemException
{
    const string Default = "Format of the executable (.exe) or library (.dll) is invalid.";
    public BadImageFormatException() : this(null, null) { }
    public BadImageFormatException(string message) : this(message, null) { }
    public BadImageFormatException(string message, Exception innerException)
        : base(message ?? Default, innerException) => Code = 0x8007000B;
}

public class TypeLoadException : SystemException
{
    const string Default = "Failure has occurred while loading a type.";
    public TypeLoadException() : this(null, null) { }
    public TypeLoadException(string message) : this(message, null) { }
    public TypeLoadException(string message, Exception innerException)
        : base(message ?? Default, innerException) => Code = 0x80131522;
}

public class EntryPointNotFoundException : TypeLoadException
{
    const string Default = "Entry point was not found.";
    public EntryPointNotFoundException() : this(null, null) { }
    public EntryPointNotFoundException(string message) : this(message, null) { }
    public EntryPointNotFoundException(string message, Exception innerException)
        : base(message ?? Default, innerException) => Code = 0x80131523;
}

public class MemberAccessException : SystemException
{
    const string Default = "Cannot access member.";
    public MemberAccessException() : this(null, null) { }
    public MemberAccessException(string message) : this(message, null) { }
    public MemberAccessException(string message, Exception innerException)
        : base(message ?? Default, innerException) => Code = 0x8013151A;
}

public class MissingMemberException : MemberAccessException
{
    const string Default = "Attempted to access a missing member.";
    public MissingMemberException() : this(null, null) { }
    public MissingMemberException(string message) : this(message, null) { }
    public MissingMemberException(string message, Exception innerException)
        : base(message ?? Default, innerException) => Code = 0x80131512;
}

public class MissingMethodException : MissingMemberException
{
    const string Default = "Attempted to access a missing method.";
    public MissingMethodException() : this(null, null) { }
    public MissingMethodException(string message) : this(message, null) { }
    public MissingMethodException(string message, Exception innerException)
        : base(message ?? Default, innerException) => Code = 0x80131513;
}

public class MissingFieldException : MissingMemberException
{
    const string Default = "Attempted to access a non-existing field.";
    public MissingFieldException() : this(null, null) { }
    public MissingFieldException(string message) : this(message, null) { }
    public MissingFieldException(string message, Exception innerException)
        : base(message ?? Default, innerException) => Code = 0x80131511;
}

namespace System.Runtime;

/// <summary>The exceptions that compiled code and the runtime raise.</summary>
[StackTraceHidden]
internal static class Faults
{
    public static void ThrowRange() => throw new IndexOutOfRangeException();

    public static void ThrowOverflow() => throw new OverflowException();

    public static void ThrowDivideByZero() => throw new DivideByZeroException();

    public static void ThrowNullReference() => throw new NullReferenceException();

    public static void ThrowPlatformNotSupported() => throw new PlatformNotSupportedException();

    public static void ThrowArrayTypeMismatch() => throw new ArrayTypeMismatchException();

    public static void ThrowNullDelegateTarget() =>
        throw new ArgumentException("Delegate to an instance method cannot have null 'this'.");

    public static Exception Wrap(object thrown) => new RuntimeWrappedException(thrown);

    /// <summary>The runtime throws it. The numbers are those of `Fault` in the runtime.</summary>
    public static Exception Create(int fault, string message) => fault switch
    {
        0 => new NullReferenceException(),
        1 => new OverflowException(),
        2 => new OutOfMemoryException(message),
        3 => new SynchronizationLockException(message),
        4 => new TypeLoadException(message),
        5 => new MissingMethodException(message),
        6 => new MissingFieldException(message),
        7 => new IO.FileNotFoundException(message),
        8 => new BadImageFormatException(message),
        9 => new InvalidProgramException(message),
        10 => new EntryPointNotFoundException(message),
        _ => new NotSupportedException(message),
    };

    public static void ReportUnhandled(object thrown)
    {
        string text;
        try { text = thrown.ToString(); }
        catch (Exception) { text = thrown.GetType().ToString(); }
        text = "Unhandled exception. " + text + "\n";
        Native.Write(2, in text.GetPinnableReference(), text.Length);
    }
}

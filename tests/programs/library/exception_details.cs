// The messages, codes and hierarchy of the common exceptions.
using System;
using System.Collections.Generic;
using System.IO;
using System.Threading;
using System.Threading.Tasks;

class Custom : Exception;

static class Program
{
    static void Describe(Exception e) => Console.WriteLine($"{e.GetType()} : {e.GetType().BaseType.Name} {e.HResult:X8} {e.Message}");

    static void Fails(Action action)
    {
        try { action(); }
        catch (Exception e) { Describe(e); }
    }

    static void Main()
    {
        Exception[] all =
        [
            new(), new Custom(), new SystemException(), new ApplicationException(), new ArithmeticException(), new DivideByZeroException(),
            new OverflowException(), new NullReferenceException(), new IndexOutOfRangeException(), new InvalidCastException(),
            new ArrayTypeMismatchException(), new RankException(), new InvalidOperationException(), new FormatException(),
            new NotSupportedException(), new PlatformNotSupportedException(), new NotImplementedException(), new TimeoutException(),
            new UnauthorizedAccessException(), new OutOfMemoryException(), new StackOverflowException(), new InvalidProgramException(),
            new TypeLoadException(), new MissingMethodException(), new KeyNotFoundException(), new IOException(), new EndOfStreamException(),
            new InvalidDataException(), new SynchronizationLockException(), new SemaphoreFullException(), new OperationCanceledException(),
            new TaskCanceledException(), new ArgumentException(), new ArgumentException("bad", "p"), new ArgumentNullException("p"),
            new ArgumentOutOfRangeException("p"), new ArgumentOutOfRangeException("p", 3, "far"), new ObjectDisposedException("door"),
            new TypeInitializationException("T", null), new AggregateException(), new System.Diagnostics.UnreachableException(),
        ];
        Array.ForEach(all, Describe);

        int count = -2;
        string name = null;
        Fails(() => ArgumentNullException.ThrowIfNull(name));
        Fails(() => ArgumentException.ThrowIfNullOrEmpty(name + ""));
        Fails(() => ArgumentOutOfRangeException.ThrowIfNegative(count));
        Fails(() => ArgumentOutOfRangeException.ThrowIfLessThan(count, 5));
        Fails(() => ObjectDisposedException.ThrowIf(true, all));
        Fails(() => _ = (string)(object)count);
        Fails(() => _ = (long)(object)count);
        Fails(() => _ = new int[count]);

        var wrapped = new InvalidOperationException("outer", new FormatException("inner"));
        wrapped.Data["key"] = 1;
        Console.WriteLine($"{wrapped}\n{wrapped.GetBaseException().Message} {wrapped.Data.Count} {wrapped.Data["key"]} {wrapped.Data.Contains("other")}");
        var many = new AggregateException(new AggregateException("deep", new Custom()), new FormatException("f"));
        Console.WriteLine(many);
        Console.WriteLine(many.Flatten().Message + " " + many.Flatten().InnerExceptions[0].Message);
        Fails(() => many.Handle(inner => inner is AggregateException));
    }
}

namespace System;

public static class Environment
{
    public static string NewLine => "\n";
    public static bool Is64BitProcess => true;
    public static int ProcessorCount => Native.ProcessorCount();
    public static int CurrentManagedThreadId => Native.ThreadNumber();
    public static int TickCount => (int)TickCount64;
    public static long TickCount64 => Native.Nanoseconds() / 1_000_000;
    public static string StackTrace => Native.DescribeTrace(Native.CurrentTrace());

    public static string GetEnvironmentVariable(string variable) => Native.EnvironmentVariable(Check.NotNull(variable));
    public static void Exit(int exitCode) => Native.Exit(exitCode);

    public static string[] GetCommandLineArgs()
    {
        var arguments = new List<string>();
        while (Native.Argument(arguments.Count) is { } next) arguments.Add(next);
        return arguments.ToArray();
    }

    public static void FailFast(string message) => FailFast(message, null);

    public static void FailFast(string message, Exception exception)
    {
        const int Aborted = 134;
        Console.Error.WriteLine("Process terminated. " + message + "\n" + (exception?.ToString() ?? StackTrace));
        Exit(Aborted);
    }
}

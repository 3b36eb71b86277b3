namespace System.Diagnostics
{
    public static class Debug
    {
        public static void Assert(bool condition) => Assert(condition, "");
        public static void Fail(string message) => Environment.FailFast("Assertion failed.\n" + message);

        public static void Assert(bool condition, string message)
        {
            if (!condition) Fail(message);
        }
    }
}

namespace System.Runtime
{
    public static class JitInfo
    {
        public static long GetCompiledMethodCount(bool currentThread = false) =>
            currentThread
                ? throw new NotSupportedException("Compiled methods are not counted by thread.")
                : Native.CompiledMethodCount();
    }
}

namespace System.Runtime;

/// <summary>What the runtime implements, in Rust. None of these checks for null unless it says so.</summary>
internal static unsafe class Native
{
    // The process.

    /// <summary>Writes UTF-8 to stream 1 or 2 at once, whole. An unpaired surrogate becomes U+FFFD.</summary>
    [MethodImpl(InternalCall)] public static extern void Write(int stream, ref readonly char text, int length);
    /// <summary>Null at the end of the input.</summary>
    [MethodImpl(InternalCall)] public static extern string ReadLine();
    [MethodImpl(InternalCall)] public static extern string EnvironmentVariable(string name);
    /// <summary>Argument 0 is the program's path. Null past the last.</summary>
    [MethodImpl(InternalCall)] public static extern string Argument(int index);
    [MethodImpl(InternalCall)] public static extern void Exit(int code);
    /// <summary>A monotonic clock.</summary>
    [MethodImpl(InternalCall)] public static extern long Nanoseconds();
    [MethodImpl(InternalCall)] public static extern long NanosecondsSince1970();
    [MethodImpl(InternalCall)] public static extern int ProcessorCount();
    [MethodImpl(InternalCall)] public static extern long CompiledMethodCount();

    // Numbers.

    /// <summary>
    /// The decimal digits of a finite, positive value, in ASCII, and their count. The value is d.ddd times ten to the
    /// exponent. Digits past the capacity are left out.
    /// </summary>
    [MethodImpl(InternalCall)]
    public static extern int Digits(
        double value, Rounding rounding, int precision, byte* digits, int capacity, int* exponent);
    /// <summary>Takes a sign, digits, a point and an exponent, and no spaces.</summary>
    [MethodImpl(InternalCall)] public static extern bool ParseDouble(ref readonly char text, int length, double* value);
    [MethodImpl(InternalCall)] public static extern bool ParseSingle(ref readonly char text, int length, float* value);
    /// <summary>The simple case mappings of Unicode.</summary>
    [MethodImpl(InternalCall)] public static extern int ToUpper(int character);
    [MethodImpl(InternalCall)] public static extern int ToLower(int character);
    [MethodImpl(InternalCall)] public static extern CharacterTraits TraitsOf(int character);

    [MethodImpl(InternalCall)] public static extern double Sqrt(double x);
    [MethodImpl(InternalCall)] public static extern double Cbrt(double x);
    [MethodImpl(InternalCall)] public static extern double Floor(double x);
    [MethodImpl(InternalCall)] public static extern double Ceiling(double x);
    [MethodImpl(InternalCall)] public static extern double Truncate(double x);
    [MethodImpl(InternalCall)] public static extern double RoundToEven(double x);
    [MethodImpl(InternalCall)] public static extern double Sin(double x);
    [MethodImpl(InternalCall)] public static extern double Cos(double x);
    [MethodImpl(InternalCall)] public static extern double Tan(double x);
    [MethodImpl(InternalCall)] public static extern double Asin(double x);
    [MethodImpl(InternalCall)] public static extern double Acos(double x);
    [MethodImpl(InternalCall)] public static extern double Atan(double x);
    [MethodImpl(InternalCall)] public static extern double Sinh(double x);
    [MethodImpl(InternalCall)] public static extern double Cosh(double x);
    [MethodImpl(InternalCall)] public static extern double Tanh(double x);
    [MethodImpl(InternalCall)] public static extern double Exp(double x);
    [MethodImpl(InternalCall)] public static extern double Log(double x);
    [MethodImpl(InternalCall)] public static extern double Log2(double x);
    [MethodImpl(InternalCall)] public static extern double Log10(double x);
    [MethodImpl(InternalCall)] public static extern double Atan2(double y, double x);
    [MethodImpl(InternalCall)] public static extern double Pow(double x, double y);
    [MethodImpl(InternalCall)] public static extern double FusedMultiplyAdd(double x, double y, double z);

    // Memory.

    [MethodImpl(InternalCall)] public static extern object NewObject(ClassInfo* type);
    /// <summary>Makes a string too. A negative length throws OverflowException.</summary>
    [MethodImpl(InternalCall)] public static extern object NewArray(ClassInfo* arrayType, nint length);
    /// <summary>The two may overlap. The memory holds no references.</summary>
    [MethodImpl(InternalCall)] public static extern void Move(ref byte to, ref readonly byte from, nuint bytes);
    /// <summary>The same, with the write barrier.</summary>
    [MethodImpl(InternalCall)]
    public static extern void MoveReferences(ref byte to, ref readonly byte from, nuint bytes);
    /// <summary>The memory may hold references.</summary>
    [MethodImpl(InternalCall)] public static extern void Zero(ref byte to, nuint bytes);
    /// <summary>Interlocked operations on a reference, with the write barrier.</summary>
    [MethodImpl(InternalCall)] public static extern object Exchange(ref object location, object value);
    [MethodImpl(InternalCall)]
    public static extern object CompareExchange(ref object location, object value, object expected);
    [MethodImpl(InternalCall)] public static extern int IdentityHash(object value);
    [MethodImpl(InternalCall)] public static extern void Collect(int generation);
    [MethodImpl(InternalCall)] public static extern long HeapStatistic(HeapStatistic which);
    [MethodImpl(InternalCall)] public static extern int Generation(object value);

    // Types.

    [MethodImpl(InternalCall)] public static extern Type TypeObject(ClassInfo* type);
    [MethodImpl(InternalCall)] public static extern string TypeName(ClassInfo* type, TypeNameForm form);
    /// <summary>Whether an object of the first type is an instance of the second.</summary>
    [MethodImpl(InternalCall)] public static extern bool CanCast(ClassInfo* from, ClassInfo* to);
    /// <summary>Rank 0 gives the vector type.</summary>
    [MethodImpl(InternalCall)] public static extern ClassInfo* ArrayOf(ClassInfo* element, int rank);
    /// <summary>The definition of a generic instance.</summary>
    [MethodImpl(InternalCall)] public static extern ClassInfo* Definition(ClassInfo* type);
    /// <summary>Null past the last.</summary>
    [MethodImpl(InternalCall)] public static extern ClassInfo* TypeArgument(ClassInfo* type, int index);
    /// <summary>It does not check constraints.</summary>
    [MethodImpl(InternalCall)]
    public static extern ClassInfo* Instantiate(ClassInfo* definition, ClassInfo** arguments, int count);
    /// <summary>The code of the constructor with no parameters, or null. That of a value type takes a byref.</summary>
    [MethodImpl(InternalCall)] public static extern void* DefaultConstructor(ClassInfo* type);
    [MethodImpl(InternalCall)] public static extern delegate*<void> StaticConstructor(ClassInfo* type);
    /// <summary>The name of an enum's member in the order of declaration, or null past the last.</summary>
    [MethodImpl(InternalCall)] public static extern string EnumMember(ClassInfo* type, int index, long* value);
    [MethodImpl(InternalCall)] public static extern bool IsFlagsEnum(ClassInfo* type);
    /// <summary>The type of an instance field, or null past the last. The offset is from the value's start.</summary>
    [MethodImpl(InternalCall)] public static extern ClassInfo* Field(ClassInfo* type, int index, int* offset);
    /// <summary>The code of a combined delegate, whose target is the delegate itself.</summary>
    [MethodImpl(InternalCall)] public static extern nint MulticastThunk(ClassInfo* delegateType);
    [MethodImpl(InternalCall)] public static extern string Intern(string text);

    // Exceptions. The runtime writes each exception's `nint[] _trace`, and never changes such an array afterwards.

    /// <summary>Throws, and adds to the trace that the exception has, after a line that marks the seam.</summary>
    [MethodImpl(InternalCall)] public static extern void ThrowKeepingTrace(Exception exception);
    /// <summary>As Exception.StackTrace gives it.</summary>
    [MethodImpl(InternalCall)] public static extern string DescribeTrace(nint[] trace);
    [MethodImpl(InternalCall)] public static extern nint[] CurrentTrace();

    // Threads. A timeout is in milliseconds, and -1 means none.

    /// <summary>Runs `entry(state)` on a new thread. The process waits for a foreground thread.</summary>
    [MethodImpl(InternalCall)]
    public static extern void StartThread(
        delegate*<object, void> entry, object state, int stackBytes, bool isBackground);
    /// <summary>Zero only yields.</summary>
    [MethodImpl(InternalCall)] public static extern void Sleep(int timeout);
    [MethodImpl(InternalCall)] public static extern bool MonitorEnter(object gate, int timeout);
    /// <summary>This and the next two throw SynchronizationLockException unless the thread holds the lock.</summary>
    [MethodImpl(InternalCall)] public static extern void MonitorExit(object gate);
    [MethodImpl(InternalCall)] public static extern bool MonitorWait(object gate, int timeout);
    [MethodImpl(InternalCall)] public static extern void MonitorPulse(object gate, bool all);
    [MethodImpl(InternalCall)] public static extern bool MonitorIsEntered(object gate);
    /// <summary>A small number that no other living thread has.</summary>
    [MethodImpl(InternalCall)] public static extern int ThreadNumber();
    /// <summary>The bytes that are left on this thread's stack.</summary>
    [MethodImpl(InternalCall)] public static extern nint StackRoom();
}

internal enum Rounding
{
    /// <summary>The fewest digits that read back as the same value.</summary>
    ShortestDouble,
    ShortestSingle,
    /// <summary>To `precision` digits in all.</summary>
    Significant,
    /// <summary>To `precision` digits after the point. A value that rounds to zero has no digits.</summary>
    Fixed,
}

[Flags]
internal enum CharacterTraits { Letter = 1, Upper = 2, Lower = 4, Number = 8, WhiteSpace = 16 }

internal enum HeapStatistic { YoungCollections, MiddleCollections, FullCollections, AllocatedBytes, UsedBytes }

internal enum TypeNameForm { Name, Namespace, FullName, ToString }

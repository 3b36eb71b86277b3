namespace System;

public class ArgumentException : SystemException
{
    public ArgumentException() : this(null, null, null) { }
    public ArgumentException(string message) : this(message, null, null) { }
    public ArgumentException(string message, Exception innerException) : this(message, null, innerException) { }
    public ArgumentException(string message, string paramName) : this(message, paramName, null) { }

    public ArgumentException(string message, string paramName, Exception innerException)
        : base(message ?? "Value does not fall within the expected range.", innerException)
    {
        ParamName = paramName;
        Code = 0x80070057;
    }

    public virtual string ParamName { get; }
    public override string Message =>
        string.IsNullOrEmpty(ParamName) ? base.Message : base.Message + " (Parameter '" + ParamName + "')";

    public static void ThrowIfNullOrEmpty(string argument, string paramName = null)
    {
        if (Check.NotNull(argument, paramName).Length == 0)
            throw new ArgumentException("The value cannot be an empty string.", paramName);
    }

    public static void ThrowIfNullOrWhiteSpace(string argument, string paramName = null)
    {
        if (string.IsNullOrWhiteSpace(Check.NotNull(argument, paramName)))
            throw new ArgumentException(
                "The value cannot be an empty string or composed entirely of whitespace.", paramName);
    }
}

public class ArgumentNullException : ArgumentException
{
    const string Default = "Value cannot be null.";
    public ArgumentNullException() : this(null, Default) { }
    public ArgumentNullException(string paramName) : this(paramName, Default) { }
    public ArgumentNullException(string paramName, string message)
        : base(message ?? Default, paramName) => Code = 0x80004003;
    public ArgumentNullException(string message, Exception innerException)
        : base(message ?? Default, innerException) => Code = 0x80004003;

    public static void ThrowIfNull(object argument, string paramName = null) => Check.NotNull(argument, paramName);
}

public class ArgumentOutOfRangeException : ArgumentException
{
    const string Default = "Specified argument was out of the range of valid values.";
    public ArgumentOutOfRangeException() : this(null, null, null) { }
    public ArgumentOutOfRangeException(string paramName) : this(paramName, null, null) { }
    public ArgumentOutOfRangeException(string paramName, string message) : this(paramName, null, message) { }
    public ArgumentOutOfRangeException(string message, Exception innerException)
        : base(message ?? Default, innerException) => Code = 0x80131502;

    public ArgumentOutOfRangeException(string paramName, object actualValue, string message)
        : base(message ?? Default, paramName)
    {
        ActualValue = actualValue;
        Code = 0x80131502;
    }

    public virtual object ActualValue { get; }
    public override string Message =>
        ActualValue == null ? base.Message : base.Message + "\nActual value was " + ActualValue + ".";

    // Zero is the default of every number.
    public static void ThrowIfZero<T>(T value, string paramName = null) =>
        Require(Order(value, default) != 0, value, paramName, "be a non-zero value");
    public static void ThrowIfNegative<T>(T value, string paramName = null) =>
        Require(Order(value, default) >= 0, value, paramName, "be a non-negative value");
    public static void ThrowIfNegativeOrZero<T>(T value, string paramName = null) =>
        Require(Order(value, default) > 0, value, paramName, "be a non-negative and non-zero value");
    public static void ThrowIfEqual<T>(T value, T other, string paramName = null) =>
        Require(!ValueTuple.Same(value, other), value, paramName, "not be equal to", other);
    public static void ThrowIfNotEqual<T>(T value, T other, string paramName = null) =>
        Require(ValueTuple.Same(value, other), value, paramName, "be equal to", other);
    public static void ThrowIfGreaterThan<T>(T value, T other, string paramName = null) =>
        Require(Order(value, other) <= 0, value, paramName, "be less than or equal to", other);
    public static void ThrowIfGreaterThanOrEqual<T>(T value, T other, string paramName = null) =>
        Require(Order(value, other) < 0, value, paramName, "be less than", other);
    public static void ThrowIfLessThan<T>(T value, T other, string paramName = null) =>
        Require(Order(value, other) >= 0, value, paramName, "be greater than or equal to", other);
    public static void ThrowIfLessThanOrEqual<T>(T value, T other, string paramName = null) =>
        Require(Order(value, other) > 0, value, paramName, "be greater than", other);

    static int Order<T>(T x, T y) => Comparer<T>.Default.Compare(x, y);

    static void Require<T>(bool holds, T value, string name, string rule, T other)
    {
        if (!holds) Fail(value, name, $"{rule} '{other}'");
    }

    static void Require<T>(bool holds, T value, string name, string rule)
    {
        if (!holds) Fail(value, name, rule);
    }

    static void Fail(object value, string name, string rule) =>
        throw new ArgumentOutOfRangeException(name, value, $"{name} ('{value}') must {rule}.");
}

namespace System;

/// <summary>The conversions between primitives that an array makes of its own accord.</summary>
static unsafe class Widening
{
    public static bool Exists(ElementKind from, ElementKind to)
    {
        if (from == to || from is < ElementKind.Char or > ElementKind.Single) return false;
        if (to is ElementKind.Single or ElementKind.Double) return true;
        if (from == ElementKind.Single || to is < ElementKind.Char or > ElementKind.UInt64) return false;
        IntegerKind source = IntegerKinds.Of(from), target = IntegerKinds.Of(to);
        return source == target || source.Width < target.Width && (target.IsSigned || !source.IsSigned);
    }

    /// <summary>The value as it is, if it does not widen to that type.</summary>
    public static object Apply(object value, ClassInfo* to)
    {
        ElementKind from = ClassInfo.Of(value)->Kind;
        if (!Exists(from, to->Kind)) return value;
        if (value is float single) return (double)single;
        long bits = IntegerKinds.Read(from, ref RawObject.DataOf(value));
        if (to->Kind == ElementKind.Single) return from == ElementKind.UInt64 ? (float)(ulong)bits : (float)bits;
        if (to->Kind == ElementKind.Double) return from == ElementKind.UInt64 ? (double)(ulong)bits : (double)bits;
        return Casts.Box(to, ref *(byte*)&bits);
    }
}

namespace System;

/// <summary>The loader writes the constructor and `Invoke`, which calls `_methodPtr` on `_target`.</summary>
public abstract class Delegate : ICloneable
{
    // For a static method or a list, the target is the delegate itself and the method is a thunk.
    internal object _target;
    internal nint _methodPtr, _methodPtrAux;

    private protected Delegate() { }

    public object Target => Parts[^1] is var last && last._methodPtrAux == 0 ? last._target : null;
    public bool HasSingleTarget => List == null;
    public object Clone() => MemberwiseClone();
    public Delegate[] GetInvocationList() => Parts.ToArray();

    public static Delegate Combine(Delegate a, Delegate b) =>
        a is null ? b : b is null ? a : a.Alike(b).With(a.Parts, b.Parts);

    public static Delegate Combine(params Delegate[] delegates) => Combine(new ReadOnlySpan<Delegate>(delegates));

    public static Delegate Combine(params ReadOnlySpan<Delegate> delegates)
    {
        Delegate all = null;
        foreach (Delegate next in delegates) all = Combine(all, next);
        return all;
    }

    public static Delegate Remove(Delegate source, Delegate value)
    {
        if (source is null || value is null) return source;
        ReadOnlySpan<Delegate> parts = source.Alike(value).Parts, run = value.Parts;
        for (int at = parts.Length - run.Length; at >= 0; at--)
            if (AreSame(parts.Slice(at, run.Length), run)) return source.With(parts[..at], parts[(at + run.Length)..]);
        return source;
    }

    public static Delegate RemoveAll(Delegate source, Delegate value)
    {
        for (Delegate rest; (object)(rest = Remove(source, value)) != source;) source = rest;
        return source;
    }

    public override bool Equals(object obj) =>
        obj is Delegate other && other.GetType() == GetType() && AreSame(Parts, other.Parts);
    public override int GetHashCode() => HashCode.Combine(GetType(), RuntimeHelpers.GetHashCode(Target));
    public static bool operator ==(Delegate d1, Delegate d2) => Equals(d1, d2);
    public static bool operator !=(Delegate d1, Delegate d2) => !Equals(d1, d2);

    Delegate[] List => Unsafe.As<Delegate[]>(Unsafe.As<MulticastDelegate>(this)._invocationList);
    ReadOnlySpan<Delegate> Parts => List ?? new[] { this };

    Delegate Alike(Delegate other) =>
        other.GetType() == GetType() ? this : throw new ArgumentException("Delegates must be of the same type.");

    unsafe Delegate With(ReadOnlySpan<Delegate> first, ReadOnlySpan<Delegate> second)
    {
        var parts = new Delegate[first.Length + second.Length];
        first.CopyTo(parts);
        second.CopyTo(parts.AsSpan(first.Length));
        if (parts.Length < 2) return parts.Length == 0 ? null : parts[0];
        var list = Unsafe.As<MulticastDelegate>(Native.NewObject(ClassInfo.Of(this)));
        list._target = list;
        list._methodPtr = Native.MulticastThunk(ClassInfo.Of(this));
        list._invocationList = parts;
        list._invocationCount = parts.Length;
        return list;
    }

    static bool AreSame(ReadOnlySpan<Delegate> left, ReadOnlySpan<Delegate> right)
    {
        if (left.Length != right.Length) return false;
        for (int i = 0; i < left.Length; i++)
        {
            Delegate x = left[i], y = right[i];
            if (x._methodPtrAux != y._methodPtrAux) return false;
            if (x._methodPtrAux == 0 && (x._methodPtr != y._methodPtr || x._target != y._target)) return false;
        }
        return true;
    }
}

public abstract class MulticastDelegate : Delegate
{
    internal object _invocationList;
    internal nint _invocationCount;

    private protected MulticastDelegate() { }

    public static bool operator ==(MulticastDelegate d1, MulticastDelegate d2) => Equals(d1, d2);
    public static bool operator !=(MulticastDelegate d1, MulticastDelegate d2) => !Equals(d1, d2);
}

namespace System;

/// <summary>The names of an enum, in the order of their unsigned values.</summary>
sealed unsafe class EnumMembers
{
    // If two threads race, one entry is lost, and is made again.
    static volatile EnumMembers s_known;

    readonly EnumMembers _next = s_known;
    readonly Type _type;
    readonly bool _isFlags;
    public readonly string[] Names;
    public readonly long[] Values;

    EnumMembers(Type type)
    {
        (_type, _isFlags) = (type, Native.IsFlagsEnum(type.Info));
        int count = 0;
        long value;
        while (Native.EnumMember(type.Info, count, &value) != null) count++;
        (Names, Values) = (new string[count], new long[count]);
        for (int i = 0; i < count; i++)
        {
            string name = Native.EnumMember(type.Info, i, &value);
            long bits = IntegerKinds.Read(type.Info->Kind, ref *(byte*)&value);
            int at = i;
            for (; at > 0 && (ulong)Values[at - 1] > (ulong)bits; at--)
                (Names[at], Values[at]) = (Names[at - 1], Values[at - 1]);
            (Names[at], Values[at]) = (name, bits);
        }
    }

    public static EnumMembers Of(Type type)
    {
        for (EnumMembers known = s_known; known != null; known = known._next)
            if (known._type == type) return known;
        return s_known = new EnumMembers(type);
    }

    public string NameOf(long value)
    {
        for (int i = 0; i < Values.Length; i++)
            if (Values[i] == value) return Names[i];
        return null;
    }

    /// <summary>Null if no names make up the value.</summary>
    public string Describe(long value, bool asFlags)
    {
        string text = NameOf(value);
        if (text != null || !asFlags && !_isFlags) return text;
        for (int i = Values.Length - 1; i >= 0; i--)
        {
            if (Values[i] == 0 || (value & Values[i]) != Values[i]) continue;
            value &= ~Values[i];
            text = text == null ? Names[i] : Names[i] + ", " + text;
        }
        return value == 0 ? text : null;
    }

    public bool TryCombine(string[] names, bool ignoreCase, out long value)
    {
        value = 0;
        foreach (string name in names)
        {
            int index = Array.FindIndex(Names, known => string.Compare(known, name.Trim(), ignoreCase) == 0);
            if (index < 0) return false;
            value |= Values[index];
        }
        return true;
    }
}

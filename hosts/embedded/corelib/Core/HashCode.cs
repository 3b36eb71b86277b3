namespace System;

public struct HashCode
{
    int _hash;

    public void Add<T>(T value) => _hash = Mix(_hash, value);
    public int ToHashCode() => _hash;

    static int Mix<T>(int hash, T value) =>
        (int)(BitOperations.RotateLeft((uint)(hash + (value?.GetHashCode() ?? 0)) * 0x9E37_79B1, 15) + 1);

    public static int Combine<T1>(T1 v1) => Mix(0, v1);
    public static int Combine<T1, T2>(T1 v1, T2 v2) =>
        Mix(Combine(v1), v2);
    public static int Combine<T1, T2, T3>(T1 v1, T2 v2, T3 v3) =>
        Mix(Combine(v1, v2), v3);
    public static int Combine<T1, T2, T3, T4>(T1 v1, T2 v2, T3 v3, T4 v4) =>
        Mix(Combine(v1, v2, v3), v4);
    public static int Combine<T1, T2, T3, T4, T5>(T1 v1, T2 v2, T3 v3, T4 v4, T5 v5) =>
        Mix(Combine(v1, v2, v3, v4), v5);
    public static int Combine<T1, T2, T3, T4, T5, T6>(T1 v1, T2 v2, T3 v3, T4 v4, T5 v5, T6 v6) =>
        Mix(Combine(v1, v2, v3, v4, v5), v6);
    public static int Combine<T1, T2, T3, T4, T5, T6, T7>(T1 v1, T2 v2, T3 v3, T4 v4, T5 v5, T6 v6, T7 v7) =>
        Mix(Combine(v1, v2, v3, v4, v5, v6), v7);
    public static int Combine<T1, T2, T3, T4, T5, T6, T7, T8>(
        T1 v1, T2 v2, T3 v3, T4 v4, T5 v5, T6 v6, T7 v7, T8 v8) =>
        Mix(Combine(v1, v2, v3, v4, v5, v6, v7), v8);
}

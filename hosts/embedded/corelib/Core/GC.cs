namespace System;

public enum GCCollectionMode { Default, Forced, Optimized, Aggressive }

/// <summary>Finalizers never run.</summary>
public static class GC
{
    public static int MaxGeneration => 2;

    public static void Collect() => Collect(MaxGeneration);
    public static void Collect(int generation) =>
        Native.Collect(Math.Min(Check.NotNegative(generation), MaxGeneration));
    public static void Collect(int generation, GCCollectionMode mode) => Collect(generation);
    public static void Collect(int generation, GCCollectionMode mode, bool blocking) => Collect(generation);
    public static void Collect(int generation, GCCollectionMode mode, bool blocking, bool compacting) =>
        Collect(generation);

    public static int CollectionCount(int generation) => Check.NotNegative(generation) > MaxGeneration ? 0 :
        (int)Native.HeapStatistic(HeapStatistic.YoungCollections + generation) + CollectionCount(generation + 1);
    public static int GetGeneration(object obj) => Native.Generation(Check.NotNull(obj));
    public static long GetTotalAllocatedBytes(bool precise = false) =>
        Native.HeapStatistic(HeapStatistic.AllocatedBytes);

    public static long GetTotalMemory(bool forceFullCollection)
    {
        if (forceFullCollection) Collect();
        return Native.HeapStatistic(HeapStatistic.UsedBytes);
    }

    public static T[] AllocateUninitializedArray<T>(int length, bool pinned = false) =>
        pinned ? throw new NotSupportedException("Only `fixed` can pin an array.") : new T[length];
    [Intrinsic, MethodImpl(NoInlining)] public static void KeepAlive(object obj) { }
    public static void SuppressFinalize(object obj) => Check.NotNull(obj);
    public static void WaitForPendingFinalizers() { }
}

namespace System.Runtime.InteropServices;

public static unsafe class MemoryMarshal
{
    [Intrinsic] public static ref T GetArrayDataReference<T>(T[] array) => ref GetArrayDataReference(array);
    public static ref byte GetArrayDataReference(Array array) => ref array.Data;
    public static ref T GetReference<T>(Span<T> span) => ref span._reference;
    public static ref T GetReference<T>(ReadOnlySpan<T> span) => ref span._reference;
    public static Span<T> CreateSpan<T>(scoped ref T reference, int length) =>
        new(ref Unsafe.AsRef(in reference), length);
    public static ReadOnlySpan<T> CreateReadOnlySpan<T>(scoped ref readonly T reference, int length) =>
        new(ref Unsafe.AsRef(in reference), length);

    public static Span<byte> AsBytes<T>(Span<T> span) where T : struct => Cast<T, byte>(span);
    public static Bytes AsBytes<T>(ReadOnlySpan<T> span) where T : struct => Cast<T, byte>(span);
    public static ReadOnlySpan<TTo> Cast<TFrom, TTo>(ReadOnlySpan<TFrom> span)
        where TFrom : struct where TTo : struct =>
        Cast<TFrom, TTo>(new Span<TFrom>(ref span._reference, span.Length));
    public static Span<TTo> Cast<TFrom, TTo>(Span<TFrom> span) where TFrom : struct where TTo : struct => new(
        ref Unsafe.As<TFrom, TTo>(ref span._reference),
            checked((int)((long)span.Length * PlainSize<TFrom>() / PlainSize<TTo>())));

    public static T Read<T>(Bytes source) where T : struct =>
        Unsafe.ReadUnaligned<T>(in source.Slice(0, PlainSize<T>())._reference);
    public static void Write<T>(Span<byte> destination, in T value) where T : struct =>
        Unsafe.WriteUnaligned(ref destination.Slice(0, PlainSize<T>())._reference, value);

    static int PlainSize<T>() => RuntimeHelpers.IsReferenceOrContainsReferences<T>()
        ? throw new ArgumentException(
            "Only value types without references are supported, unlike " + typeof(T).ToString())
        : sizeof(T);
}

public static class CollectionsMarshal
{
    public static Span<T> AsSpan<T>(List<T> list) => list == null ? default : list.Items;
    public static void SetCount<T>(List<T> list, int count) => list.SetCount(Check.NotNegative(count));
    public static ref TValue GetValueRefOrNullRef<TKey, TValue>(Dictionary<TKey, TValue> dictionary, TKey key) =>
        ref dictionary.Find(key);
    public static ref TValue GetValueRefOrAddDefault<TKey, TValue>(
        Dictionary<TKey, TValue> dictionary, TKey key, out bool exists) => ref dictionary.FindOrAdd(key, out exists);
}

// The runtime and the compiler must agree on how each struct is passed and returned. The first reflection call of a
// method goes through the runtime's own argument placement, so a disagreement shows as changed bytes.
using System;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;

struct Empty { }
struct EmptyThenDouble { public Empty A; public double B; }
struct FloatThenEmpty { public float A; public Empty B; }
struct ThreeBytes { public byte A, B, C; }
struct ThreeFloats { public float A, B, C; }
struct FloatInt { public float A; public int B; }
struct IntDouble { public int A; public double B; }
struct DoubleShort { public double A; public short B; }
struct Nested { public FloatInt A; public Vector2 B; }
struct HoldsVector3 { public Vector3 A; public float B; }
struct HoldsVector64 { public Vector64<float> A; }
struct ThreeLongs { public long A, B, C; }
[StructLayout(LayoutKind.Sequential, Pack = 1)] struct Packed { public byte A; public long B; }
[StructLayout(LayoutKind.Sequential, Size = 16)] struct PaddedFloat { public float A; }
[StructLayout(LayoutKind.Sequential, Size = 12)] struct PaddedEmpty { }
[StructLayout(LayoutKind.Explicit)] struct Union { [FieldOffset(0)] public double A; [FieldOffset(0)] public long B; }
[StructLayout(LayoutKind.Explicit)] struct LateDouble { [FieldOffset(8)] public double A; }
[StructLayout(LayoutKind.Explicit)] struct LateFloat { [FieldOffset(4)] public float A; }
[InlineArray(4)] struct InlineFloats { float element; }
[InlineArray(13)] struct InlineBytes { byte element; }
unsafe struct FixedFloats { public fixed float A[3]; }
unsafe struct FixedDoubles { public fixed double A[2]; }
unsafe struct FloatThenFixedBytes { public float A; public fixed byte B[9]; }

static class StructPassing
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static T Second<T>(int before, T first, double middle, T second, long after, float last) =>
        before == 1 && middle == 2.5 && after == 3 && last == 4.5f ? second : first;

    // Five integers leave one register, so a struct that needs two goes to the stack and `after` takes that one.
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static T Crowded<T>(long a, long b, long c, long d, long e, T value, long after) =>
        a + b + c + d + e == 15 && after == 6 ? value : default;

    static T Invoke<T>(string name, params object[] arguments) =>
        (T)typeof(StructPassing).GetMethod(name).MakeGenericMethod(typeof(T)).Invoke(null, arguments);

    static void Check<T>(T value, Func<T, T, bool> same)
    {
        Console.WriteLine("{0}: {1} {2} {3} {4}", typeof(T).Name,
            same(value, Invoke<T>("Second", 1, default(T), 2.5, value, 3L, 4.5f)),
            same(value, Invoke<T>("Crowded", 1L, 2L, 3L, 4L, 5L, value, 6L)),
            same(value, Second(1, default, 2.5, value, 3, 4.5f)),
            same(value, Crowded(1, 2, 3, 4, 5, value, 6)));
    }

    static Span<byte> Bytes<T>(ref T value) => MemoryMarshal.CreateSpan(ref Unsafe.As<T, byte>(ref value), Unsafe.SizeOf<T>());

    // Only the bytes from `start` to `end` are compared, as padding need not survive.
    static void CheckBytes<T>(int start = 0, int end = int.MaxValue)
    {
        T value = default;
        Span<byte> bytes = Bytes(ref value);
        for (int i = 0; i < bytes.Length; i++) bytes[i] = (byte)(i + 1);
        end = Math.Min(end, bytes.Length);
        Check(value, (a, b) => Bytes(ref a)[start..end].SequenceEqual(Bytes(ref b)[start..end]));
    }

    static void CheckFields<T>(T value) => Check(value, (a, b) => a.Equals(b));

    static void Main()
    {
        CheckFields(new Empty());
        CheckBytes<EmptyThenDouble>(start: 8);
        CheckBytes<FloatThenEmpty>(end: 4);
        CheckBytes<ThreeBytes>();
        CheckBytes<ThreeFloats>();
        CheckBytes<FloatInt>();
        CheckFields(new IntDouble { A = 7, B = 8.5 });
        CheckBytes<DoubleShort>(end: 10);
        CheckBytes<Nested>();
        CheckBytes<HoldsVector3>();
        CheckBytes<HoldsVector64>();
        CheckBytes<ThreeLongs>();
        CheckBytes<Packed>();
        CheckBytes<PaddedFloat>();
        CheckBytes<PaddedEmpty>();
        CheckBytes<Union>();
        CheckBytes<LateDouble>();
        CheckBytes<LateFloat>();
        CheckBytes<InlineFloats>();
        CheckBytes<InlineBytes>();
        CheckBytes<FixedFloats>();
        CheckBytes<FixedDoubles>();
        CheckBytes<FloatThenFixedBytes>(end: 13);
        CheckBytes<Vector3>();
        CheckBytes<Plane>();
        CheckBytes<Int128>();
        CheckBytes<decimal>();
        CheckBytes<Guid>();
        CheckFields(("text", 1.5));
        CheckFields((2.5f, (object)"text"));
        CheckFields<double?>(6.5);
    }
}

namespace System;

/// <summary>The members that work on an array of any type and rank.</summary>
public abstract unsafe partial class Array : ICloneable, IList
{
    private protected Array() { }

    public static int MaxLength => 0x7FFF_FFC7;
    public int Length => Unsafe.As<byte, int>(ref RawObject.DataOf(this));
    public long LongLength => Length;
    public int Rank => ClassInfo.Of(this)->Rank;

    public int GetLength(int dimension) => IsVector(dimension) ? Length : Bound(dimension);
    public long GetLongLength(int dimension) => GetLength(dimension);
    public int GetLowerBound(int dimension) => IsVector(dimension) ? 0 : Bound(Rank + dimension);
    public int GetUpperBound(int dimension) => GetLowerBound(dimension) + GetLength(dimension) - 1;

    public object GetValue(int index) => Load(Flatten(index));
    public object GetValue(int index1, int index2) => Load(Flatten(index1, index2));
    public object GetValue(int index1, int index2, int index3) => Load(Flatten(index1, index2, index3));
    public object GetValue(params int[] indices) => Load(Flatten(Check.NotNull(indices)));
    public void SetValue(object value, int index) => Store(Flatten(index), value);
    public void SetValue(object value, int index1, int index2) => Store(Flatten(index1, index2), value);
    public void SetValue(object value, int index1, int index2, int index3) =>
        Store(Flatten(index1, index2, index3), value);
    public void SetValue(object value, params int[] indices) => Store(Flatten(Check.NotNull(indices)), value);

    public object Clone() => MemberwiseClone();
    public void CopyTo(Array array, int index) => Copy(this, 0, array, index, Length);

    public IEnumerator GetEnumerator()
    {
        for (int i = 0; i < Length; i++) yield return Load(i);
    }

    public static Array CreateInstance(Type elementType, int length) =>
        (Array)Native.NewArray(Native.ArrayOf(Check.NotNull(elementType).Info, 0), Check.NotNegative(length));

    public static void Clear(Array array) => Native.Zero(ref Check.NotNull(array).Data, array.ByteLength);

    public static void Clear(Array array, int index, int length)
    {
        if (index < 0 || length < 0 || length > Check.NotNull(array).Length - index) Check.FailBounds();
        Native.Zero(ref array.At(index), (nuint)length * array.ElementBytes);
    }

    public static void Copy(Array sourceArray, Array destinationArray, int length) =>
        Copy(sourceArray, 0, destinationArray, 0, length);
    public static void Copy(Array sourceArray, Array destinationArray, long length) =>
        Copy(sourceArray, 0, destinationArray, 0, checked((int)length));

    public static void Copy(
        Array sourceArray, int sourceIndex, Array destinationArray, int destinationIndex, int length)
    {
        Array from = Check.NotNull(sourceArray), to = Check.NotNull(destinationArray);
        if (Check.NotNegative(length) > from.Length - Check.NotNegative(sourceIndex))
            FailShort("Source", nameof(sourceArray));
        if (length > to.Length - Check.NotNegative(destinationIndex))
            FailShort("Destination", nameof(destinationArray));
        if (ClassInfo.Of(from) == ClassInfo.Of(to) || Casts.CanCast(ClassInfo.Of(from), ClassInfo.Of(to)))
            Buffer.Move(ref to.At(destinationIndex), in from.At(sourceIndex), (nuint)length * to.ElementBytes,
                to.HasReferences);
        else
            from.CopyByCasting(sourceIndex, to, destinationIndex, length);
    }

    public static int IndexOf(Array array, object value)
    {
        for (int i = 0; i < Check.NotNull(array).Length; i++)
            if (Equals(array.Load(i), value)) return i;
        return -1;
    }

    public bool IsFixedSize => true;
    public bool IsReadOnly => false;
    public bool IsSynchronized => false;
    public object SyncRoot => this;
    int ICollection.Count => Length;
    object IList.this[int index] { get => GetValue(index); set => SetValue(value, index); }
    bool IList.Contains(object value) => IndexOf(this, value) >= 0;
    int IList.IndexOf(object value) => IndexOf(this, value);
    void IList.Clear() => Clear(this);
    int IList.Add(object value) => throw FixedSize();
    void IList.Insert(int index, object value) => throw FixedSize();
    void IList.Remove(object value) => throw FixedSize();
    void IList.RemoveAt(int index) => throw FixedSize();

    internal static NotSupportedException FixedSize() => new("Collection was of a fixed size.");

    internal ref byte Data => ref Unsafe.Add(ref RawObject.DataOf(this), (nuint)ClassInfo.Of(this)->ValueBytes);
    internal nuint ByteLength => (nuint)Length * ElementBytes;
    internal bool HasReferences => ClassInfo.Of(this)->ReferenceCount != 0;
    nuint ElementBytes => ClassInfo.Of(this)->ElementBytes;
    ClassInfo* Element => ClassInfo.Of(this)->Related;

    ref byte At(int index) => ref Unsafe.Add(ref Data, (nuint)index * ElementBytes);
    object Load(int index) => RuntimeHelpers.Load(Element, ref At(index));

    // The lengths, and then the lower bounds, follow the count and its padding.
    int Bound(int index) => Unsafe.Add(ref Unsafe.As<byte, int>(ref RawObject.DataOf(this)), 2 + index);

    bool IsVector(int dimension)
    {
        if ((uint)dimension >= (uint)Rank)
            throw new IndexOutOfRangeException("Array does not have that many dimensions.");
        return ClassInfo.Of(this)->Kind == ElementKind.Vector;
    }

    int Flatten(params ReadOnlySpan<int> indices)
    {
        if (indices.Length != Rank) throw new ArgumentException("Indices length does not match the array rank.");
        int flat = 0;
        for (int dimension = 0; dimension < indices.Length; dimension++)
        {
            int index = indices[dimension] - GetLowerBound(dimension), length = GetLength(dimension);
            if ((uint)index >= (uint)length) Check.FailBounds();
            flat = flat * length + index;
        }
        return flat;
    }

    void Store(int index, object value)
    {
        ref byte element = ref At(index);
        if (value == null) Native.Zero(ref element, ElementBytes);
        else if (Element->Is(ClassFlags.Nullable)) Casts.UnboxNullable(ref element, Element, value);
        else if (Element->Is(ClassFlags.ValueType))
            Buffer.Move(ref element, in Casts.Unbox(Element, Widening.Apply(value, Element)), ElementBytes,
                HasReferences);
        else if (Casts.IsInstance(Element, value)) Unsafe.As<byte, object>(ref element) = value;
        else throw new InvalidCastException("Object cannot be stored in an array of this type.");
    }

    void CopyByCasting(int start, Array to, int destination, int length)
    {
        if (Rank != to.Rank) throw new RankException("The specified arrays must have the same number of dimensions.");
        ClassFlags either = (Element->Flags | to.Element->Flags) & (ClassFlags.Interface | ClassFlags.ValueType);
        bool mayFit = Casts.CanCast(Element, to.Element) || Casts.CanCast(to.Element, Element)
            || either == ClassFlags.Interface || Widening.Exists(Element->Kind, to.Element->Kind);
        if (!mayFit)
            throw new ArrayTypeMismatchException("Source array type cannot be assigned to destination array type.");
        for (int i = 0; i < length; i++) to.Store(destination + i, Load(start + i));
    }

    static void FailShort(string side, string name) => throw new ArgumentException(
        $"{side} array was not long enough. Check the {side.ToLower()} index, length, and the array's lower bounds.",
            name);
}

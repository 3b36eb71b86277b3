namespace System.IO;

public class BinaryWriter(Stream output) : IDisposable
{
    public virtual Stream BaseStream { get; } = Check.NotNull(output);

    public virtual void Write(bool value) => Put(value);
    public virtual void Write(byte value) => Put(value);
    public virtual void Write(short value) => Put(value);
    public virtual void Write(ushort value) => Put(value);
    public virtual void Write(int value) => Put(value);
    public virtual void Write(uint value) => Put(value);
    public virtual void Write(long value) => Put(value);
    public virtual void Write(ulong value) => Put(value);
    public virtual void Write(float value) => Put(value);
    public virtual void Write(double value) => Put(value);
    public virtual void Write(byte[] buffer) => BaseStream.Write(Check.NotNull(buffer));
    public virtual void Flush() => BaseStream.Flush();
    public void Dispose() => BaseStream.Close();

    public virtual void Write(string value)
    {
        Write7BitEncodedInt(Encoding.UTF8.GetByteCount(value));
        Write(Encoding.UTF8.GetBytes(value));
    }

    public void Write7BitEncodedInt(int value)
    {
        for (; (uint)value >= 0x80; value >>>= 7) Write((byte)(value | 0x80));
        Write((byte)value);
    }

    void Put<T>(T value) where T : struct => BaseStream.Write(MemoryMarshal.AsBytes(new Span<T>(ref value)));
}

public class BinaryReader(Stream input) : IDisposable
{
    public virtual Stream BaseStream { get; } = Check.NotNull(input);

    public virtual bool ReadBoolean() => ReadByte() != 0;
    public virtual byte ReadByte() => Take<byte>();
    public virtual short ReadInt16() => Take<short>();
    public virtual ushort ReadUInt16() => Take<ushort>();
    public virtual int ReadInt32() => Take<int>();
    public virtual uint ReadUInt32() => Take<uint>();
    public virtual long ReadInt64() => Take<long>();
    public virtual ulong ReadUInt64() => Take<ulong>();
    public virtual float ReadSingle() => Take<float>();
    public virtual double ReadDouble() => Take<double>();
    public void Dispose() => BaseStream.Close();

    // The length comes from the input, so it does not size a buffer.
    public virtual string ReadString()
    {
        int length = Read7BitEncodedInt();
        if (length < 0)
            throw new IOException($"BinaryReader encountered an invalid string length of {length} characters.");
        var bytes = new List<byte>();
        while (bytes.Count < length) bytes.Add(ReadByte());
        return Encoding.UTF8.GetString(bytes.Items);
    }

    public int Read7BitEncodedInt()
    {
        for (int value = 0, shift = 0; ; shift += 7)
        {
            byte next = ReadByte();
            if (shift == 28 && next > 15)
                throw new FormatException("Too many bytes in what should have been a 7-bit encoded integer.");
            value |= (next & 0x7F) << shift;
            if (next < 0x80) return value;
        }
    }

    T Take<T>() where T : struct
    {
        T value = default;
        BaseStream.ReadExactly(MemoryMarshal.AsBytes(new Span<T>(ref value)));
        return value;
    }
}

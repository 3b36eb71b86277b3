namespace System.IO;

public enum SeekOrigin { Begin, Current, End }

public abstract class Stream : MarshalByRefObject, IDisposable, IAsyncDisposable
{
    public abstract bool CanRead { get; }
    public abstract bool CanSeek { get; }
    public abstract bool CanWrite { get; }
    public abstract long Length { get; }
    public abstract long Position { get; set; }

    public abstract void Flush();
    public abstract long Seek(long offset, SeekOrigin origin);
    public abstract void SetLength(long value);
    public abstract int Read(byte[] buffer, int offset, int count);
    public abstract void Write(byte[] buffer, int offset, int count);
    public virtual void Write(Bytes buffer) => Write(buffer.ToArray(), 0, buffer.Length);
    public virtual void WriteByte(byte value) => Write(new Bytes(in value));
    public void Dispose() => Close();
    public virtual void Close() => Dispose(true);
    protected virtual void Dispose(bool disposing) { }

    public virtual ValueTask DisposeAsync()
    {
        Dispose();
        return default;
    }

    public virtual int Read(Span<byte> buffer)
    {
        var bytes = new byte[buffer.Length];
        int count = Read(bytes, 0, bytes.Length);
        bytes.AsSpan(0, count).CopyTo(buffer);
        return count;
    }

    public virtual int ReadByte()
    {
        byte value = 0;
        return Read(new Span<byte>(ref value)) == 0 ? -1 : value;
    }

    public void ReadExactly(Span<byte> buffer)
    {
        for (int count; !buffer.IsEmpty; buffer = buffer[count..])
            if ((count = Read(buffer)) == 0)
                throw new EndOfStreamException("Unable to read beyond the end of the stream.");
    }

    public void CopyTo(Stream destination)
    {
        var chunk = new byte[4096];
        for (int count; (count = Read(chunk, 0, chunk.Length)) > 0;) destination.Write(chunk, 0, count);
    }
}

public class MemoryStream : Stream
{
    readonly bool _canGrow;
    byte[] _buffer;
    int _length, _position;
    bool _isClosed;

    public MemoryStream() : this(0) { }
    public MemoryStream(int capacity) => (_buffer, _canGrow) = (new byte[Check.NotNegative(capacity)], true);
    public MemoryStream(byte[] buffer) => (_buffer, _length) = (Check.NotNull(buffer), buffer.Length);

    public override bool CanRead => !_isClosed;
    public override bool CanSeek => !_isClosed;
    public override bool CanWrite => !_isClosed;
    public override long Length => Open._length;
    public override long Position
    {
        get => Open._position;
        set => Open._position = checked((int)Check.NotNegative(value));
    }

    public virtual byte[] ToArray() => _buffer[.._length];
    public override void Flush() { }
    public override int Read(byte[] buffer, int offset, int count) => Take(Check.NotNull(buffer).AsSpan(offset, count));
    public override void Write(byte[] buffer, int offset, int count) =>
        Put(Check.NotNull(buffer).AsSpan(offset, count));

    // A subclass expects all traffic to pass through the two methods above.
    public override int Read(Span<byte> buffer) => GetType() == typeof(MemoryStream) ? Take(buffer) : base.Read(buffer);

    public override void Write(Bytes buffer)
    {
        if (GetType() == typeof(MemoryStream)) Put(buffer);
        else base.Write(buffer);
    }

    public override long Seek(long offset, SeekOrigin loc)
    {
        long target = offset + (loc == SeekOrigin.Begin ? 0 : loc == SeekOrigin.Current ? _position : _length);
        return Position = target >= 0
            ? target
            : throw new IOException("An attempt was made to move the position before the beginning of the stream.");
    }

    public override void SetLength(long value)
    {
        int length = checked((int)Check.NotNegative(value));
        if (length > Open._buffer.Length)
            Array.Resize(ref _buffer, _canGrow ? Growth.Next(_buffer.Length, length) :
                throw new NotSupportedException("Memory stream is not expandable."));
        if (length > _length) _buffer.AsSpan(_length..length).Clear();
        (_length, _position) = (length, Math.Min(_position, length));
    }

    protected override void Dispose(bool disposing) => _isClosed = true;

    MemoryStream Open => _isClosed ? throw new ObjectDisposedException(null, "Cannot access a closed Stream.") : this;

    int Take(Span<byte> buffer)
    {
        int count = Math.Clamp(Open._length - _position, 0, buffer.Length);
        if (count > 0) _buffer.AsSpan(_position, count).CopyTo(buffer);
        _position += count;
        return count;
    }

    void Put(Bytes bytes)
    {
        if (bytes.Length > Open._length - _position) SetLength((long)_position + bytes.Length);
        bytes.CopyTo(_buffer.AsSpan(_position));
        _position += bytes.Length;
    }
}

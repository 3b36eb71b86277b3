// real_*: parsers, codecs, serialisers and services, with the handlers that such code usually has.
// Deleting the lines that end in "//eh" gives the handler-free twin of those that have any.
using System;
using System.Buffers;
using System.Buffers.Binary;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Text;
using System.Threading;
using System.Threading.Tasks;
using static System.Runtime.CompilerServices.MethodImplOptions;

static class Real
{
    const int N = 1000;

    sealed record Order(int Id, string Customer, int Quantity, double Price);

    public static void Register()
    {
        int[] numbers = Harness.Numbers(N, 1_000_000);
        Order[] orders = numbers.Take(100).Select((n, id) => new Order(id, "customer-" + n % 37, n % 20, n % 9000 / 4.0)).ToArray();
        var list = new List<Order>(orders);
        string csv = string.Concat(orders.Select(o => $"{o.Id},\"{o.Customer}, Ltd\",{o.Quantity}\n"));
        string[] fields = numbers.Select(n => n.ToString()).ToArray();
        byte[] json = Encoding.UTF8.GetBytes("[" + string.Join(", ", orders.Select(o =>
            $"{{\"id\": {o.Id}, \"name\": \"{o.Customer}\\n\", \"tags\": [{o.Quantity}, 7]}}")) + "]");
        byte[] prose = Encoding.UTF8.GetBytes(string.Concat(numbers.Take(200).Select(n => (n % 8) switch { 0 => "café ", 1 => "日本 ", _ => "word " })));
        var stream = new MemoryStream();
        Array.ForEach(numbers, new BinaryWriter(stream).Write7BitEncodedInt);
        byte[] varints = stream.ToArray();
        byte[] packed = numbers.Take(100).SelectMany(n => new byte[] { (byte)(0x30 | n % 13), 1, 2, (byte)n, (byte)(1 + n % 3) }).ToArray();
        var output = new byte[8 * N];
        var cache = new Cache();

        Harness.Time("real_csv", csv.Length, () => Csv(csv));
        Harness.Time("real_json_tokens", json.Length, () => JsonTokens(json));
        Harness.Time("real_int_parse", N, () => ParseFields(fields));
        Harness.Time("real_varint", N, () => Varints(varints));
        Harness.Time("real_hex", prose.Length, () => Hex(prose));
        Harness.Time("real_utf8", prose.Length, () => CountRunes(prose));
        Harness.Time("real_crc", prose.Length, () => Crc(new MemoryStream(prose)));
        Harness.Time("real_lz", packed.Length, () => Unpack(packed, output));
        Harness.Time("real_serialise", orders.Length, () => Serialise(orders, output));
        Harness.Time("real_pipeline", orders.Length, () => Pipeline(list));
        Harness.Time("real_lock", N, () => Lookups(cache, numbers));
        Harness.Time("real_await", orders.Length, () => Process(orders).Pump());
    }

    [MethodImpl(NoInlining)]
    static long Csv(string text)
    {
        int line = 1, column = 0, start = 0;
        long width = 0;
        try { //eh
            for (int i = 0; i < text.Length; i++)
            {
                char letter = text[i];
                if (letter == '"')
                {
                    do i++; while (text[i] != '"');
                }
                else if (letter == ',' || letter == '\n')
                {
                    width += i - start;
                    start = i + 1;
                    column++;
                    if (letter == '\n') { line++; column = 0; }
                }
            }
        } catch (IndexOutOfRangeException) { throw new FormatException($"Open quote in line {line}, column {column}"); } //eh
        return width * line;
    }

    [MethodImpl(NoInlining)]
    static long JsonTokens(ReadOnlySpan<byte> json)
    {
        int position = 0, depth = 0, tokens = 0;
        long sum = 0;
        try { //eh
            while (position < json.Length)
            {
                byte next = json[position++];
                switch ((char)next)
                {
                    case ' ' or '\n' or ',' or ':': continue;
                    case '{' or '[': depth++; break;
                    case '}' or ']': depth--; break;
                    case '"':
                        while ((next = json[position++]) != '"')
                            if (next == '\\') position++;
                        break;
                    case >= '0' and <= '9':
                        long value = next - '0';
                        while (char.IsAsciiDigit((char)json[position])) value = checked(value * 10 + (json[position++] - '0'));
                        sum += value * depth;
                        break;
                    default: throw new FormatException("Unexpected character");
                }
                tokens++;
            }
        } catch (Exception error) { throw new InvalidDataException($"Bad JSON at byte {position}, depth {depth}", error); } //eh
        return sum + tokens;
    }

    [MethodImpl(NoInlining)]
    static long ParseFields(string[] fields)
    {
        long total = 0;
        int rejected = 0;
        foreach (string field in fields)
        {
            try { //eh
                total += int.Parse(field);
            } catch (FormatException) { rejected++; } //eh
        }
        return total - rejected;
    }

    static uint ReadVarint(byte[] buffer, ref int offset)
    {
        uint value = 0;
        for (int shift = 0; shift < 35; shift += 7)
        {
            byte next = buffer[offset++];
            value |= (uint)(next & 0x7F) << shift;
            if (next < 0x80) return value;
        }
        throw new InvalidDataException("The varint is too long");
    }

    [MethodImpl(NoInlining)]
    static long Varints(byte[] buffer)
    {
        long sum = 0;
        int offset = 0, count = 0;
        try { //eh
            for (; offset < buffer.Length; count++) sum += ReadVarint(buffer, ref offset);
        } catch (IndexOutOfRangeException) { throw new EndOfStreamException($"Truncated after {count} values"); } //eh
        return sum + count;
    }

    [MethodImpl(NoInlining)]
    static long Hex(byte[] bytes)
    {
        const string Digits = "0123456789abcdef";
        char[] buffer = ArrayPool<char>.Shared.Rent(bytes.Length * 2);
        string text;
        try { //eh
            int length = 0;
            foreach (byte value in bytes)
            {
                buffer[length++] = Digits[value >> 4];
                buffer[length++] = Digits[value & 15];
            }
            text = new string(buffer, 0, length);
        } finally { //eh
            ArrayPool<char>.Shared.Return(buffer);
        } //eh
        return text.Length + text[^2];
    }

    [MethodImpl(NoInlining)]
    static long CountRunes(byte[] bytes)
    {
        int i = 0, runes = 0;
        try { //eh
            for (; i < bytes.Length; runes++)
            {
                int lead = bytes[i++];
                if (lead < 0x80) continue;
                if (lead < 0xC2 || lead > 0xF4) return -i;
                for (int rest = lead < 0xE0 ? 1 : lead < 0xF0 ? 2 : 3; rest > 0; rest--)
                    if ((bytes[i++] & 0xC0) != 0x80) return -i;
            }
        } catch (IndexOutOfRangeException) { return -i; } //eh
        return runes;
    }

    static readonly uint[] s_crcTable = Enumerable.Range(0, 256).Select(index =>
        Enumerable.Range(0, 8).Aggregate((uint)index, (crc, _) => crc >> 1 ^ (crc & 1) * 0xEDB88320)).ToArray();

    [MethodImpl(NoInlining)]
    static long Crc(Stream source)
    {
        using Stream stream = source;
        Span<byte> buffer = stackalloc byte[256];
        uint crc = uint.MaxValue;
        for (int read; (read = stream.Read(buffer)) > 0;)
            foreach (byte value in buffer[..read]) crc = s_crcTable[(byte)(crc ^ value)] ^ crc >> 8;
        return ~crc;
    }

    // Each token has a count of literals and the length of a match. The literals and the match's distance follow it.
    [MethodImpl(NoInlining)]
    static long Unpack(byte[] input, byte[] output)
    {
        int read = 0, written = 0;
        try { //eh
            while (read < input.Length)
            {
                int token = input[read++];
                for (int literals = token >> 4; literals > 0; literals--) output[written++] = input[read++];
                int from = written - input[read++];
                for (int length = (token & 15) + 4; length > 0; length--) output[written++] = output[from++];
            }
        } catch (IndexOutOfRangeException) { throw new InvalidDataException($"Corrupt at {read}, after {written} bytes"); } //eh
        return written << 8 | output[written - 1];
    }

    // Disposing it puts the length before what was written.
    ref struct FrameWriter(Span<byte> buffer)
    {
        readonly Span<byte> _buffer = buffer;
        int _position = 4;

        public void Write(int value) { BinaryPrimitives.WriteInt32LittleEndian(_buffer[_position..], value); _position += 4; }
        public void Write(double value) { BinaryPrimitives.WriteDoubleLittleEndian(_buffer[_position..], value); _position += 8; }
        public void Write(string value) { Write(value.Length); _position += Encoding.UTF8.GetBytes(value, _buffer[_position..]); }
        public void Dispose() => BinaryPrimitives.WriteInt32LittleEndian(_buffer, _position);
    }

    [MethodImpl(NoInlining)]
    static long Serialise(Order[] orders, byte[] output)
    {
        using (var writer = new FrameWriter(output))
            foreach (Order order in orders)
            {
                writer.Write(order.Id);
                writer.Write(order.Customer);
                writer.Write(order.Quantity);
                writer.Write(order.Price);
            }
        int length = BitConverter.ToInt32(output);
        return length + BitConverter.ToInt64(output, length - 8);
    }

    struct Filtered<T>(List<T> list, Func<T, bool> keep) : IDisposable
    {
        List<T>.Enumerator _source = list.GetEnumerator();

        public Filtered<T> GetEnumerator() => this;
        public T Current => _source.Current;
        public void Dispose() => _source.Dispose();

        public bool MoveNext()
        {
            while (_source.MoveNext())
                if (keep(_source.Current)) return true;
            return false;
        }
    }

    [MethodImpl(NoInlining)]
    static long Pipeline(List<Order> orders)
    {
        double revenue = 0;
        int largest = 0;
        foreach (Order order in new Filtered<Order>(orders, order => order.Quantity > 3))
        {
            revenue += order.Quantity * order.Price;
            largest = Math.Max(largest, order.Quantity);
        }
        return (long)revenue + largest;
    }

    sealed class Cache
    {
        public readonly Lock Gate = new();
        public readonly Dictionary<int, int> Entries = Enumerable.Range(0, 200).ToDictionary(key => key);
        public long Hits, Misses;
    }

    [MethodImpl(NoInlining)]
    static long Lookups(Cache cache, int[] keys)
    {
        long sum = 0;
        foreach (int key in keys)
            lock (cache.Gate)
            {
                if (cache.Entries.TryGetValue(key & 255, out int value)) { cache.Hits++; sum += value; }
                else cache.Misses++;
            }
        return sum;
    }

    // Stands for I/O: each await of it suspends, and the event loop resumes it. Threads would only add their own noise.
    sealed class EventLoop : INotifyCompletion
    {
        public readonly Queue<Action> Ready = new();

        public EventLoop GetAwaiter() => this;
        public bool IsCompleted => false;
        public void OnCompleted(Action resume) => Ready.Enqueue(resume);
        public void GetResult() { }
    }

    static readonly EventLoop s_io = new();

    static long Pump(this Task<long> task)
    {
        while (s_io.Ready.TryDequeue(out Action resume)) resume();
        return task.Result;
    }

    static async Task<int> Reserve(Order order)
    {
        await s_io;
        return order.Quantity >= 0 ? order.Quantity : throw new InvalidOperationException();
    }

    static async Task<long> Process(Order[] orders)
    {
        long reserved = 0;
        int failed = 0;
        foreach (Order order in orders)
        {
            try { reserved += await Reserve(order); }
            catch (InvalidOperationException) { failed++; }
        }
        return reserved - failed;
    }
}

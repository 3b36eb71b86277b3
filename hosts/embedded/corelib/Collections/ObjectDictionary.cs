namespace System.Collections;

public struct DictionaryEntry(object key, object value)
{
    public object Key { get; set; } = key;
    public object Value { get; set; } = value;
}

/// <summary>The `Data` of an exception.</summary>
sealed class ObjectDictionary : IDictionary, IUntypedCollection
{
    readonly Dictionary<object, object> _entries = new();

    public int Count => _entries.Count;
    public object this[object key] { get => _entries.GetValueOrDefault(key); set => _entries[key] = value; }

    public void Add(object key, object value) => _entries.Add(key, value);
    public bool Contains(object key) => _entries.ContainsKey(key);
    public void Remove(object key) => _entries.Remove(key);

    public IEnumerator GetEnumerator()
    {
        foreach ((object key, object value) in _entries) yield return new DictionaryEntry(key, value);
    }
}

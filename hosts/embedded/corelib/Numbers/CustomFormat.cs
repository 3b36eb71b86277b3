namespace System;

/// <summary>One section of a format such as "#,##0.00;(0.0);zero".</summary>
sealed class CustomFormat
{
    // Each digit place, point and exponent stands in the pattern as one private character.
    const char Place = '\uF8F0', Point = '\uF8F1', Exponent = '\uF8F2';

    readonly StringBuilder _pattern = new();
    int _places, _wholePlaces = -1, _firstZero = int.MaxValue, _lastZero, _shift, _commas, _exponentDigits;
    bool _isGrouped;
    string _exponentStart;

    public static string Apply(Digits number, string format)
    {
        List<CustomFormat> sections = Parse(format);
        CustomFormat first = sections[0];
        CustomFormat Section(int index) =>
            index < sections.Count && sections[index]._pattern.Length > 0 ? sections[index] : first;

        CustomFormat section = Section(number.IsNegative ? 1 : 0);
        int exponent = section.Round(number);
        if (number.Count == 0) section = Section(2);
        string text = section.Write(number, exponent);
        return number.IsNegative && section == first && text != "" ? "-" + text : text;
    }

    static List<CustomFormat> Parse(string format)
    {
        var sections = new List<CustomFormat> { new() };
        for (int at = 0; at < format.Length;)
        {
            if (format[at] == ';') sections.Add(new CustomFormat());
            at = format[at] == ';' ? at + 1 : sections[^1].Read(format, at);
        }
        return sections;
    }

    int WholePlaces => _wholePlaces < 0 ? _places : _wholePlaces;

    /// <summary>Takes one element, and gives the start of the next.</summary>
    int Read(string format, int at)
    {
        char letter = format[at++];
        switch (letter)
        {
            case '0' or '#':
                if (letter == '0') (_firstZero, _lastZero) = (Math.Min(_firstZero, _places), _places + 1);
                // Commas between places group the digits. Those after the last whole place divide by a thousand.
                if (_wholePlaces < 0 && _commas > 0) (_isGrouped, _commas) = (true, 0);
                _places++;
                _pattern.Append(Place);
                return at;
            case '.':
                if (_wholePlaces < 0) _pattern.Append(Point);
                _wholePlaces = WholePlaces;
                return at;
            case ',':
                if (_places > 0 && _wholePlaces < 0) _commas++;
                return at;
            case '\\':
                if (at < format.Length) _pattern.Append(format[at]);
                return at + 1;
            case '\'' or '"':
                int close = format.IndexOf(letter, at) is >= 0 and var found ? found : format.Length;
                _pattern.Append(format, at, close - at);
                return close + 1;
            case 'E' or 'e':
                int zeros = at < format.Length && format[at] is '+' or '-' ? at + 1 : at, end = zeros;
                while (end < format.Length && format[end] == '0') end++;
                if (end == zeros) break;
                (_exponentDigits, _exponentStart) = (end - zeros, letter + (format[at] == '+' ? "+" : ""));
                _pattern.Append(Exponent);
                return end;
        }
        _shift += letter == '%' ? 2 : letter == '‰' ? 3 : 0;
        _pattern.Append(letter);
        return at;
    }

    /// <summary>Scales and rounds the number, and gives the exponent that is to be shown.</summary>
    int Round(Digits number)
    {
        number.Shift(_shift - 3 * _commas);
        number.Round(_exponentDigits > 0 ? _places : number.Point + _places - WholePlaces);
        int exponent = _exponentDigits > 0 && number.Count > 0 ? number.Point - WholePlaces : 0;
        number.Shift(-exponent);
        return exponent;
    }

    string Write(Digits number, int exponent)
    {
        int whole = Math.Max(number.Point, WholePlaces - Math.Min(_firstZero, WholePlaces));
        int decimals = Math.Max(number.Count - number.Point, _lastZero - WholePlaces);
        var text = new StringBuilder();
        // Both count the digits that are left before the point.
        int next = whole, place = WholePlaces;
        void WriteDownTo(int last)
        {
            for (; next > last && next > -Math.Max(decimals, 0); next--)
                text.Append(number[number.Point - next]).Append(_isGrouped && next > 1 && next % 3 == 1 ? "," : "");
        }

        foreach (char element in _pattern.ToString().AsSpan())
        {
            if (element is Place or Point) WriteDownTo(element == Place ? --place : 0);
            if (element == Point) text.Append(decimals > 0 ? "." : "");
            else if (element == Exponent)
                text.Append(exponent < 0 ? _exponentStart[..1] : _exponentStart).Append(
                    exponent.ToString("D" + _exponentDigits));
            else if (element != Place) text.Append(element);
        }
        return text.ToString();
    }
}

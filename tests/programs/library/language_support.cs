// What the compiler calls for records, tuples, enums, delegates, events and `new T()`, and what Type knows.
using System;
using System.Collections.Generic;

[Flags] enum Access : byte { None = 0, Write = 2, Read = 1, Both = 3, Run = 128 }
enum Level : long { Below = -1, Ground, Roof = 1L << 40 }
record Point(int X, double Y) { public required string Tag { get; init; } }
record struct Pair<T>(T Left, T Right);
struct Seven { public int Value; public Seven() { Value = 7; } }
class Grumpy { public Grumpy() { throw new FormatException(); } }

class Button
{
    public event EventHandler<int> Clicked;
    public void Click(int times) => Clicked?.Invoke(this, times);
}

static class Program
{
    static void Show(params object[] values) => Console.WriteLine(string.Join(" ", values));
    static T Make<T>() where T : new() => new T();
    static void First(object sender, int times) => Console.Write("first" + times + " ");

    static void Fails(Func<object> action)
    {
        try { Show(action()); }
        catch (Exception e) { Show(e.GetType().Name, e.Message, e.InnerException?.GetType().Name); }
    }

    static void Main()
    {
        var point = new Point(1, 2.5) { Tag = "t" };
        Show(point, point with { X = 3 } == point, point with { } == point, new Pair<string>("a", null), new { Name = "n", Size = 2 }, new { A = 1 }.Equals(new { A = 1 }));
        var nine = (1, "b", 3.0, 'd', 5L, (string)null, 7, 8, (9, 10));
        Show(nine, nine.Item9, nine.Equals(nine), (1, "b").CompareTo((1, "c")) < 0, Tuple.Create(1, "x"), KeyValuePair.Create(1, 2), HashCode.Combine(1, "a") == HashCode.Combine(1, new string("a")));
        Show(Access.None, (Access)131, (Access)4, Access.Run.ToString("D"), Access.Write.ToString("X"), Level.Below, (Level)5, $"{Level.Roof:D}", Access.Both.HasFlag(Access.Read), Level.Below.CompareTo(Level.Roof));
        Show(string.Join(",", Enum.GetNames<Level>()), string.Join(",", Enum.GetValues<Access>()), Enum.Parse<Access>("Read, Run"), Enum.TryParse("roof", true, out Level level), level, Enum.Parse<Level>("-1"), Enum.IsDefined((Level)2), Enum.GetUnderlyingType(typeof(Access)));
        Fails(() => Enum.Parse<Level>("Cellar"));
        Fails(() => level switch { Level.Ground => 0, Level.Below => 1 });
        Fails(() => ((int?)null).Value);
        Show(Make<Seven>().Value, Make<List<int>>().Count, Make<int?>() == null, Activator.CreateInstance(typeof(Seven)), new Seven().Equals(new Seven()), new Seven().Equals(default(Seven)));
        Fails(Make<Grumpy>);

        var button = new Button();
        EventHandler<int> second = (_, times) => Console.Write("second" + times + " ");
        button.Clicked += First;
        button.Clicked += second;
        button.Clicked += First;
        button.Click(1);
        button.Clicked -= new EventHandler<int>(First);
        button.Click(2);
        button.Clicked -= First + second;
        button.Click(3);
        Action<int> bound = button.Click;
        Show(bound == new Action<int>(button.Click), bound == new Button().Click, bound.Target == button, (bound + bound + bound - bound).GetInvocationList().Length, new EventHandler<int>(First).Target == null);

        foreach (Type type in new[] { typeof(int), typeof(string[]), typeof(int[,]), typeof(Access), typeof(Pair<>), typeof(List<int?>), typeof(IDisposable), typeof(Dictionary<int, string>.Enumerator), bound.GetType() })
            Show(type, type.Name, type.Namespace, type.BaseType, type.IsValueType, type.IsClass, type.IsPrimitive, type.IsGenericType, type.GetElementType());
        Show(typeof(IEnumerable<object>).IsAssignableFrom(typeof(string[])), typeof(Grumpy).IsSubclassOf(typeof(object)), Nullable.GetUnderlyingType(typeof(int?)), typeof(List<int>).GetGenericTypeDefinition() == typeof(List<>), typeof(Pair<Level>).GetGenericArguments()[0].FullName);
        var lazy = new Lazy<int>(() => 6 * 7);
        FormattableString captured = $"{lazy.IsValueCreated} {lazy.Value,4}";
        Show(captured.Format, captured);
    }
}

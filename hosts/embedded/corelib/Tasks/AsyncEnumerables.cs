namespace System.Threading.Tasks
{
    public static class TaskAsyncEnumerableExtensions
    {
        public static ConfiguredCancelableAsyncEnumerable<T> WithCancellation<T>(
            this IAsyncEnumerable<T> source, CancellationToken cancellationToken) => new(source, true,
                cancellationToken);
        public static ConfiguredCancelableAsyncEnumerable<T> ConfigureAwait<T>(
            this IAsyncEnumerable<T> source, bool continueOnCapturedContext) => new(source, continueOnCapturedContext,
                default);
    }
}

namespace System.Runtime.CompilerServices
{
    public readonly struct ConfiguredCancelableAsyncEnumerable<T>
    {
        readonly IAsyncEnumerable<T> _source;
        readonly bool _keepsContext;
        readonly CancellationToken _token;

        internal ConfiguredCancelableAsyncEnumerable(
            IAsyncEnumerable<T> source, bool keepsContext, CancellationToken token) =>
            (_source, _keepsContext, _token) = (source, keepsContext, token);

        public ConfiguredCancelableAsyncEnumerable<T> ConfigureAwait(bool continueOnCapturedContext) =>
            new(_source, continueOnCapturedContext, _token);
        public ConfiguredCancelableAsyncEnumerable<T> WithCancellation(CancellationToken cancellationToken) =>
            new(_source, _keepsContext, cancellationToken);
        public Enumerator GetAsyncEnumerator() =>
            new() { Inner = _source.GetAsyncEnumerator(_token), KeepsContext = _keepsContext };

        public readonly struct Enumerator
        {
            internal IAsyncEnumerator<T> Inner { get; init; }
            internal bool KeepsContext { get; init; }

            public T Current => Inner.Current;
            public ConfiguredValueTaskAwaitable<bool> MoveNextAsync() =>
                Inner.MoveNextAsync().ConfigureAwait(KeepsContext);
            public ConfiguredValueTaskAwaitable DisposeAsync() => Inner.DisposeAsync().ConfigureAwait(KeepsContext);
        }
    }
}

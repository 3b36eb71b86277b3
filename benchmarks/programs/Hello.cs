// With an argument it stays alive after its work, so that its peak memory can be read.
using System;
using System.Threading;

static class Hello
{
    static void Main(string[] args)
    {
        Console.WriteLine("Hello, world!");
        if (args.Length > 0) Stay();
    }

    // Apart, so that a timed run loads no assembly for it.
    static void Stay() => Thread.Sleep(Timeout.Infinite);
}

// Faults and collections in methods that need no frame, under callers that keep their values in callee-saved registers.
using System;
using System.Runtime.CompilerServices;
using System.Threading;
using static System.Runtime.CompilerServices.MethodImplOptions;

interface IValued { int Get(); }

class Node : IValued
{
    public int Value;
    public volatile bool IsStarted, IsStopped;
    public Node Next;
    public int Get() => Value;
}

struct Quad { public double A, B, C, D; }

static class Program
{
    [MethodImpl(NoInlining)] static int Load(Node node) => node.Next.Value;
    [MethodImpl(NoInlining)] static void Link(Node node, Node next) => node.Next = next;
    [MethodImpl(NoInlining)] static int Ask(IValued valued) => valued.Get();
    [MethodImpl(NoInlining)] static double Same(double value) => value;

    // It fills the callee-saved registers with values of its own, and is then unwound.
    [MethodImpl(NoInlining)]
    static double Clobber(int fault, Node node, double x)
    {
        double a = Same(x), b = Same(a + 1), c = Same(b + 1), d = Same(c + 1), e = Same(d + 1), f = Same(e + 1), g = Same(f + 1), h = Same(g + 1);
        long i = (long)a, j = (long)b, k = (long)c, l = (long)d, m = (long)e, n = (long)f, o = (long)g, p = (long)h;
        if (fault == 0) Load(node);
        else if (fault == 1) Link(node.Next, node);
        else if (fault == 2) Ask(node.Next);
        return a * b - c * d + e * f - g * h + (i ^ j) + (k ^ l) + (m ^ n) + (o ^ p);
    }

    // It saves few registers, so the unwinder must restore the others for its caller.
    [MethodImpl(NoInlining)]
    static int Catch(int fault, Node node)
    {
        try { return (int)Clobber(fault, node, -1000); }
        catch (NullReferenceException) { GC.Collect(); return -1; }
    }

    [MethodImpl(NoInlining)]
    static void Keep(int fault, double x)
    {
        double a = Same(x), b = Same(a * 2), c = Same(b * 2), d = Same(c * 2), e = Same(d * 2), f = Same(e * 2), g = Same(f * 2), h = Same(g * 2);
        Node first = new Node { Value = 3 }, second = new Node { Value = 40 }, third = new Node { Value = 500 };
        int result = Catch(fault, first);
        Console.WriteLine(result + " " + (long)(a + 3 * b + 5 * c + 7 * d + 11 * e + 13 * f + 17 * g + 19 * h) + " " + (first.Value + second.Value + third.Value));
    }

    [MethodImpl(NoInlining)]
    static int Spin(Node node)
    {
        node.IsStarted = true;
        while (!node.IsStopped) { }
        return node.Value;
    }

    // The second quad does not fit in the registers that are left, so it and the last float go on the stack.
    [MethodImpl(NoInlining)]
    static Quad Mix(Quad left, float scale, Quad right, float offset) =>
        new Quad { A = left.D * scale, B = right.C + offset, C = left.B - right.A, D = left.A * right.D + left.C * right.B };

    static void Main()
    {
        for (int fault = 0; fault < 4; fault++) Keep(fault, fault + 1);

        var shared = new Node();
        var spinner = new Thread(() =>
        {
            var kept = new Node { Value = 60 };
            Console.WriteLine(Spin(shared) + kept.Value);
        });
        spinner.Start();
        while (!shared.IsStarted) Thread.Sleep(1);
        for (int turn = 0; turn < 3; turn++) GC.Collect();
        shared.Value = 7;
        shared.IsStopped = true;
        spinner.Join();

        Quad mixed = Mix(new Quad { A = 1, B = 2, C = 3, D = 4 }, 5, new Quad { A = 60, B = 70, C = 80, D = 90 }, 1000);
        Console.WriteLine((int)mixed.A + " " + (int)mixed.B + " " + (int)mixed.C + " " + (int)mixed.D);
    }
}

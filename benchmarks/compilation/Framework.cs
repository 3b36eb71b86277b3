// Has the runtime compile each method with a handler in some assemblies, and times that. The arguments are `cold` or
// `loaded`, and then the files. Prints a line for each method: a key, nanoseconds, and the bytes of THRU_LOG that it added.
// The last line is the peak resident size in bytes.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using System.Runtime;
using System.Runtime.CompilerServices;

static class Framework
{
    static readonly Dictionary<short, OperandType> Operands = typeof(OpCodes).GetFields()
        .Select(field => (OpCode)field.GetValue(null)).ToDictionary(code => code.Value, code => code.OperandType);

    static void Main(string[] args)
    {
        using var output = new StreamWriter(Console.OpenStandardOutput());
        string log = Environment.GetEnvironmentVariable("THRU_LOG");
        long LogLength() => log == null ? 0 : new FileInfo(log).Length;

        foreach (var (key, method, arguments) in args.Skip(1).SelectMany(MethodsWithHandlers))
        {
            if (args[0] == "loaded") LoadTypes(method);
            long logStart = LogLength(), compiled = JitInfo.GetCompiledMethodCount(currentThread: true);
            long start = Stopwatch.GetTimestamp();
            // Without an entry point, many virtual methods are silently skipped.
            method.MethodHandle.GetFunctionPointer();
            RuntimeHelpers.PrepareMethod(method.MethodHandle, arguments);
            long ticks = Stopwatch.GetTimestamp() - start;
            // With none, this program had run the method already. With more, the time is not the method's alone.
            if (JitInfo.GetCompiledMethodCount(currentThread: true) == compiled + 1)
                output.WriteLine($"{key} {(long)(ticks * 1e9 / Stopwatch.Frequency)} {logStart} {LogLength()}");
        }
        output.WriteLine(Process.GetCurrentProcess().PeakWorkingSet64);
    }

    static IEnumerable<(string, MethodBase, RuntimeTypeHandle[])> MethodsWithHandlers(string path)
    {
        using var image = new PEReader(File.OpenRead(path));
        if (!image.HasMetadata) yield break;
        MetadataReader metadata = image.GetMetadataReader();
        string name = metadata.GetString(metadata.GetAssemblyDefinition().Name);
        Module module = null;
        foreach (MethodDefinitionHandle handle in metadata.MethodDefinitions)
        {
            int body = metadata.GetMethodDefinition(handle).RelativeVirtualAddress, token = MetadataTokens.GetToken(handle), index = 0;
            if (body == 0 || image.GetMethodBody(body).ExceptionRegions.IsEmpty) continue;
            module ??= Assembly.Load(name).ManifestModule;
            foreach (var (method, arguments) in Instantiations.Of(module.ResolveMethod(token)))
                yield return ($"{name}:{token}:{index++}", method, arguments);
        }
    }

    // Loads what the method's own IL names. What only an inlined callee names is left to the compiler that inlines it.
    static void LoadTypes(MethodBase method)
    {
        MethodBody body = method.GetMethodBody();
        _ = method.GetParameters();
        Type[] ofType = method.DeclaringType?.GetGenericArguments(), ofMethod = method.IsGenericMethod ? method.GetGenericArguments() : null;
        byte[] il = body.GetILAsByteArray();
        for (int at = 0; at < il.Length;)
        {
            OperandType operand = Operands[il[at++] == 0xFE ? (short)(0xFE00 | il[at++]) : il[at - 1]];
            if (operand is OperandType.InlineField or OperandType.InlineMethod or OperandType.InlineTok or OperandType.InlineType)
            {
                MemberInfo member = method.Module.ResolveMember(BitConverter.ToInt32(il, at), ofType, ofMethod);
                _ = ((member as FieldInfo)?.FieldType, (member as MethodBase)?.GetParameters());
            }
            at += operand switch
            {
                OperandType.InlineNone => 0,
                OperandType.ShortInlineBrTarget or OperandType.ShortInlineI or OperandType.ShortInlineVar => 1,
                OperandType.InlineVar => 2,
                OperandType.InlineI8 or OperandType.InlineR => 8,
                OperandType.InlineSwitch => 4 + 4 * BitConverter.ToInt32(il, at),
                _ => 4,
            };
        }
    }
}

// Has the runtime offer an assembly's methods to the plug-in, and runs none of them. The launcher sends one command a
// line, and each answer is JSON lines followed by an empty line:
//   load PATH              the assembly's name, or why it has no code
//   list                   each method body
//   compile TOKEN SOURCE   how many instantiations were tried, the failures among them, and then the plug-in's
//                          records. SOURCE is JSON for the plug-in's listings
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using System.Text;

static unsafe class Driver
{
    static readonly StreamWriter Output = new(Console.OpenStandardOutput());
    static readonly Dictionary<string, InputContext> Contexts = new();
    static delegate* unmanaged<byte*, void> s_describe;
    static delegate* unmanaged<nint, int, void> s_request;
    static delegate* unmanaged<int> s_withdraw;
    static delegate* unmanaged<nint, int, void> s_printRecords;
    static PEReader s_image;
    static Module s_module;
    static nint s_name;

    // The arguments are the folders that hold dependencies.
    static void Main(string[] args)
    {
        nint plugin = NativeLibrary.Load(Path.Join(AppContext.BaseDirectory, "thrujit-plugin.so"));
        s_describe = (delegate* unmanaged<byte*, void>)NativeLibrary.GetExport(plugin, "thru_describe");
        s_request = (delegate* unmanaged<nint, int, void>)NativeLibrary.GetExport(plugin, "thru_request");
        s_withdraw = (delegate* unmanaged<int>)NativeLibrary.GetExport(plugin, "thru_withdraw");
        s_printRecords = (delegate* unmanaged<nint, int, void>)NativeLibrary.GetExport(plugin, "thru_print_records");

        var input = new StreamReader(Console.OpenStandardInput());
        for (string line; (line = input.ReadLine()) != null;)
        {
            string[] words = line.Split(' ', 3);
            if (words[0] == "load") Load(Encoding.UTF8.GetString(Convert.FromHexString(words[1])), args);
            else if (words[0] == "list") List();
            else Compile(int.Parse(words[1]), words[2]);
            Output.WriteLine();
            Output.Flush();
        }
    }

    static void Load(string path, string[] folders)
    {
        try
        {
            s_image?.Dispose();
            s_image = new PEReader(File.OpenRead(path));
            if (!s_image.HasMetadata) throw new BadImageFormatException("it is native code");
            MetadataReader metadata = s_image.GetMetadataReader();
            if (!metadata.IsAssembly) throw new BadImageFormatException("it is a module with no manifest");
            s_module = LoadModule(path, metadata, folders);
            string name = metadata.GetString(metadata.GetAssemblyDefinition().Name);
            Marshal.FreeCoTaskMem(s_name);
            s_name = Marshal.StringToCoTaskMemUTF8(name);
            Output.WriteLine($"{{\"Ok\":{Quote(name)}}}");
        }
        catch (Exception error)
        {
            Output.WriteLine($"{{\"Err\":{Quote(error.Message)}}}");
        }
    }

    static Module LoadModule(string path, MetadataReader metadata, string[] folders)
    {
        string name = metadata.GetString(metadata.GetAssemblyDefinition().Name);
        Guid version = metadata.GetGuid(metadata.GetModuleDefinition().Mvid);
        Module core = typeof(object).Module;
        if (name == core.Assembly.GetName().Name)
            return version == core.ModuleVersionId ? core : throw new FileLoadException(
                "it is the core library of another runtime: put that runtime's install in DOTNET_ROOT");

        string folder = Path.GetDirectoryName(path);
        if (!Contexts.TryGetValue(folder, out InputContext context))
            Contexts[folder] = context = new InputContext([folder, .. folders]);
        // A context holds one assembly of each name, and a folder can hold several.
        Assembly namesake = context.Assemblies.FirstOrDefault(loaded => loaded.GetName().Name == name);
        if (namesake != null && namesake.ManifestModule.ModuleVersionId != version)
            context = new InputContext([folder, .. folders]);
        return context.LoadFromAssemblyPath(path).ManifestModule;
    }

    static void List()
    {
        MetadataReader metadata = s_image.GetMetadataReader();
        foreach (MethodDefinitionHandle handle in metadata.MethodDefinitions)
        {
            MethodDefinition method = metadata.GetMethodDefinition(handle);
            bool isIl = (method.ImplAttributes & MethodImplAttributes.CodeTypeMask) == MethodImplAttributes.IL;
            if (method.RelativeVirtualAddress == 0 || !isIl) continue;
            int token = MetadataTokens.GetToken(handle), clauses = 0;
            string name = $"<method 0x{token:X8}>";
            try
            {
                name = new Names(metadata, method).Method();
                clauses = s_image.GetMethodBody(method.RelativeVirtualAddress).ExceptionRegions.Length;
            }
            // The body is still listed. Compiling it gives the runtime's own account of the damage.
            catch (Exception error) when (error is BadImageFormatException or ArgumentException) { }
            Output.WriteLine($"{{\"token\":{token},\"method\":{Quote(name)},\"eh_clauses\":{clauses}}}");
        }
    }

    static void Compile(int token, string source)
    {
        fixed (byte* text = Encoding.UTF8.GetBytes(source + "\0")) s_describe(text);
        var failures = new List<string>();
        int prepared = 0;
        try
        {
            foreach (var (method, arguments) in Instantiations.Of(s_module.ResolveMethod(token)))
            {
                string failure = Offer(token, method, arguments);
                if (failure == null) prepared++;
                else failures.Add(failure);
            }
            if (prepared + failures.Count == 0) failures.Add("not instantiated: no type fits the constraints");
        }
        catch (Exception error)
        {
            failures.Add(Describe(error));
        }
        Output.WriteLine($"{{\"prepared\":{prepared},\"failures\":[{string.Join(",", failures.Select(Quote))}]}}");
        Output.Flush();
        s_printRecords(s_name, token);
    }

    // The plug-in fails each request that it has recorded, so that no code for it ever exists.
    static string Offer(int token, MethodBase method, RuntimeTypeHandle[] arguments)
    {
        s_request(s_name, token);
        try
        {
            // Without an entry point, many virtual methods are silently skipped.
            method.MethodHandle.GetFunctionPointer();
            RuntimeHelpers.PrepareMethod(method.MethodHandle, arguments);
            s_withdraw();
            return null;
        }
        catch (Exception error)
        {
            return s_withdraw() != 0 ? null : Describe(error);
        }
    }

    static string Describe(Exception error) => error.GetBaseException() switch
    {
        FileNotFoundException missing =>
            $"missing dependency: {missing.FileName?.Split(',')[0]} (give its folder with --reference)",
        Exception other => $"not loaded: {other.GetType().Name}: {other.Message}",
    };

    static string Quote(string text)
    {
        var json = new StringBuilder("\"");
        foreach (char letter in text.Trim())
            if (letter < ' ' || letter is '"' or '\\') json.Append($"\\u{(int)letter:x4}");
            else json.Append(letter);
        return json.Append('"').ToString();
    }
}

// Holds its own copy of every assembly but the core library, so that no method of the input has been compiled before.
sealed class InputContext(string[] folders) : AssemblyLoadContext
{
    protected override Assembly Load(AssemblyName name)
    {
        if (name.Name == typeof(object).Assembly.GetName().Name) return null;
        foreach (string folder in folders)
            foreach (string extension in new[] { ".dll", ".exe" })
            {
                string path = Path.Join(folder, name.Name + extension);
                if (File.Exists(path)) return LoadFromAssemblyPath(path);
            }
        return null;
    }
}

// Usage: Surface LIBRARY standard REFERENCE...   Lists where the library's public surface is not the standard one.
//        Surface LIBRARY covers PROGRAM...       Lists what the programs refer to and the library lacks.
using System;
using System.Collections.Generic;
using System.Collections.Immutable;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.PortableExecutable;
using System.Text.RegularExpressions;

var library = Shape.ReadAll([args[0]]);
var findings = args[1] == "standard" ? Compare(Shape.ReadAll(args[2..])) : args[2..].SelectMany(Missing);
foreach (string finding in findings.Distinct()) Console.WriteLine(finding);

IEnumerable<string> Compare(Dictionary<string, Shape> standard) => library.SelectMany(type =>
    (standard.TryGetValue(type.Key, out Shape theirs) ? Differences(type.Value, theirs) : ["is not standard"])
    .Select(difference => $"{type.Key} {difference}"));

IEnumerable<string> Differences(Shape ours, Shape theirs)
{
    if (ours.Head != theirs.Head) yield return $"is `{ours.Head}`, not `{theirs.Head}`";
    foreach (string extra in ours.Interfaces.Except(
        theirs.Interfaces).Where(name => library.ContainsKey(name.Split('<')[0])))
        yield return $"implements {extra}";
    // `using` and `foreach` call these, and no member reference shows it.
    foreach (string absent in theirs.Interfaces.Except(ours.Interfaces))
        if (Regex.IsMatch(absent, @"\.(IDisposable|IEnumerable|IEnumerator)\b")) yield return $"lacks {absent}";
    bool isOpen = !ours.IsSealed && (ours.IsInterface || ours.Members.Keys.Any(name => name.Contains(" .ctor")));
    foreach (var (name, member) in ours.Members)
    {
        if (!theirs.Members.TryGetValue(name, out Member standard))
        {
            if (!member.IsOverride) yield return $"has {name}";
        }
        else if (member.Constant != standard.Constant) yield return $"has another value for {name}";
        else if (isOpen && standard.CanOverride && !member.CanOverride) yield return $"cannot override {name}";
    }
    // A program may implement every member of an interface by name.
    if (ours.IsInterface && theirs.Members.Keys.Except(ours.Members.Keys).Any()) yield return "is a partial interface";
}

IEnumerable<string> Missing(string program)
{
    MetadataReader reader = Shape.Open(program);
    var names = new Names(reader);
    // The runtime never loads an attribute, nor the types that only attributes mention.
    var attributes =
        reader.CustomAttributes.Select(handle => reader.GetCustomAttribute(handle).Constructor).ToHashSet();
    foreach (string type in reader.TypeReferences.Select(handle => names.Of(handle)))
        if (!library.ContainsKey(type) && !Regex.IsMatch(type, "Attribute|BrowsableState$|SecurityAction$"))
            yield return type;
    foreach (MemberReferenceHandle handle in reader.MemberReferences.Where(handle => !attributes.Contains(handle)))
    {
        MemberReference member = reader.GetMemberReference(handle);
        string name = reader.GetString(member.Name), parent = names.Of(member.Parent), owner = parent.Split('<')[0];
        string key = member.GetKind() == MemberReferenceKind.Field
            ? $"{member.DecodeFieldSignature(names, 0)} {name}"
            : Names.Method(name, member.DecodeMethodSignature(names, 0));
        if (!parent.EndsWith(']') && library.TryGetValue(owner, out Shape shape) && !shape.Members.ContainsKey(key))
            yield return $"{owner}: {key}";
    }
}

record Member(string Constant = "", bool CanOverride = false, bool IsOverride = false);

/// <summary>What a program can see of a type.</summary>
record Shape(string Head, bool IsSealed, bool IsInterface, string[] Interfaces, Dictionary<string, Member> Members)
{
    public static MetadataReader Open(string path) =>
        new PEReader(ImmutableArray.Create(File.ReadAllBytes(path))) is var image && s_images.Add(image)
            ? image.GetMetadataReader()
            : null;

    // A reader does not keep its image alive.
    static readonly HashSet<PEReader> s_images = [];

    public static Dictionary<string, Shape> ReadAll(string[] paths)
    {
        var shapes = new Dictionary<string, Shape>();
        foreach (MetadataReader reader in paths.Select(Open))
            foreach (TypeDefinitionHandle handle in reader.TypeDefinitions.Where(handle => IsPublic(reader, handle)))
                shapes[new Names(reader).Of(handle)] = Read(reader, reader.GetTypeDefinition(handle));
        return shapes;
    }

    static bool IsPublic(MetadataReader reader, TypeDefinitionHandle handle)
    {
        TypeDefinition type = reader.GetTypeDefinition(handle);
        TypeAttributes visibility = type.Attributes & TypeAttributes.VisibilityMask;
        return visibility == TypeAttributes.Public
            || visibility == TypeAttributes.NestedPublic && IsPublic(reader, type.GetDeclaringType());
    }

    static Shape Read(MetadataReader reader, TypeDefinition type)
    {
        const int AccessMask = 7, FirstVisibleOutside = (int)MethodAttributes.Family;
        var names = new Names(reader);
        var members = new Dictionary<string, Member>();
        foreach (FieldDefinition field in type.GetFields().Select(reader.GetFieldDefinition))
        {
            if (((int)field.Attributes & AccessMask) < FirstVisibleOutside) continue;
            byte[] constant = field.GetDefaultValue().IsNil
                ? []
                : reader.GetBlobBytes(reader.GetConstant(field.GetDefaultValue()).Value);
            members[$"{field.DecodeSignature(names, 0)} {reader.GetString(field.Name)}"] =
                new(Convert.ToHexString(constant));
        }
        foreach (MethodDefinition method in type.GetMethods().Select(reader.GetMethodDefinition))
        {
            if (((int)method.Attributes & AccessMask) < FirstVisibleOutside) continue;
            bool isVirtual = method.Attributes.HasFlag(MethodAttributes.Virtual);
            members[Names.Method(reader.GetString(method.Name), method.DecodeSignature(names, 0))] = new(
                CanOverride: isVirtual && !method.Attributes.HasFlag(MethodAttributes.Final),
                IsOverride: isVirtual && !method.Attributes.HasFlag(MethodAttributes.NewSlot));
        }
        var variance = type.GetGenericParameters().Select(handle =>
            reader.GetGenericParameter(handle).Attributes & GenericParameterAttributes.VarianceMask);
        return new Shape(
            $"<{string.Join(", ", variance)}> : {(type.BaseType.IsNil ? "" : names.Of(type.BaseType))}",
            type.Attributes.HasFlag(TypeAttributes.Sealed),
            type.Attributes.HasFlag(TypeAttributes.Interface),
            [.. type.GetInterfaceImplementations().Select(
                handle => names.Of(reader.GetInterfaceImplementation(handle).Interface))],
            members);
    }
}

/// <summary>Signatures as text, without their assemblies and modifiers, which binding ignores.</summary>
class Names(MetadataReader reader) : ISignatureTypeProvider<string, int>
{
    public static string Method(string name, MethodSignature<string> signature) =>
        $"{(signature.Header.IsInstance ? "" : "static ")}{signature.ReturnType} {name}`{signature.GenericParameterCount}"
        + $"({string.Join(", ", signature.ParameterTypes)})";

    public string Of(EntityHandle handle)
    {
        if (handle.Kind == HandleKind.TypeSpecification)
            return reader.GetTypeSpecification((TypeSpecificationHandle)handle).DecodeSignature(this, 0);
        if (handle.Kind == HandleKind.TypeDefinition)
        {
            TypeDefinition type = reader.GetTypeDefinition((TypeDefinitionHandle)handle);
            return Qualify(type.IsNested ? type.GetDeclaringType() : default(EntityHandle), type.Namespace, type.Name);
        }
        TypeReference reference = reader.GetTypeReference((TypeReferenceHandle)handle);
        bool isNested = reference.ResolutionScope.Kind == HandleKind.TypeReference;
        return Qualify(isNested ? reference.ResolutionScope : default, reference.Namespace, reference.Name);
    }

    string Qualify(EntityHandle outer, StringHandle space, StringHandle name) =>
        (outer.IsNil ? reader.GetString(space) + "." : Of(outer) + "+") + reader.GetString(name);

    public string GetPrimitiveType(PrimitiveTypeCode code) => "System." + code;
    public string GetTypeFromDefinition(MetadataReader _, TypeDefinitionHandle handle, byte kind) => Of(handle);
    public string GetTypeFromReference(MetadataReader _, TypeReferenceHandle handle, byte kind) => Of(handle);
    public string GetTypeFromSpecification(MetadataReader _, int context, TypeSpecificationHandle handle, byte kind) =>
        Of(handle);
    public string GetSZArrayType(string element) => element + "[]";
    public string GetArrayType(string element, ArrayShape shape) => $"{element}[{shape.Rank}]";
    public string GetByReferenceType(string element) => element + "&";
    public string GetPointerType(string element) => element + "*";
    public string GetPinnedType(string element) => element;
    public string GetModifiedType(string modifier, string type, bool isRequired) => type;
    public string GetGenericInstantiation(string type, ImmutableArray<string> arguments) =>
        $"{type}<{string.Join(", ", arguments)}>";
    public string GetGenericTypeParameter(int context, int index) => "!" + index;
    public string GetGenericMethodParameter(int context, int index) => "!!" + index;
    public string GetFunctionPointerType(MethodSignature<string> signature) => Method("*", signature);
}

// Spells a method as listings do, from the metadata alone, so that one which does not load has a name too.
using System;
using System.Collections.Immutable;
using System.Linq;
using System.Reflection.Metadata;

sealed class Names(MetadataReader metadata, MethodDefinition method) : ISignatureTypeProvider<string, object>
{
    // Damaged metadata can nest without end.
    const int DeepestNesting = 64, LongestSignature = 4096;

    readonly GenericParameterHandleCollection _ofClass =
        metadata.GetTypeDefinition(method.GetDeclaringType()).GetGenericParameters();
    readonly GenericParameterHandleCollection _ofMethod = method.GetGenericParameters();

    public string Method()
    {
        string owner = GetTypeFromDefinition(metadata, method.GetDeclaringType(), 0) + Parameters(_ofClass);
        string name = $"{owner}:{metadata.GetString(method.Name)}{Parameters(_ofMethod)}";
        if (metadata.GetBlobReader(method.Signature).Length > LongestSignature) return name + "(...)";
        MethodSignature<string> signature = method.DecodeSignature(this, null);
        string result = signature.ReturnType == "void" ? "" : ":" + signature.ReturnType;
        return $"{name}({string.Join(",", signature.ParameterTypes)}){result}{(signature.Header.IsInstance ? ":this" : "")}";
    }

    string Parameters(GenericParameterHandleCollection parameters) =>
        parameters.Count == 0 ? "" : $"[{string.Join(",", parameters.Select(Parameter))}]";

    string Parameter(GenericParameterHandle handle) => metadata.GetString(metadata.GetGenericParameter(handle).Name);

    string Qualified(StringHandle space, StringHandle name) =>
        (metadata.GetString(space) is { Length: > 0 } prefix ? prefix + "." : "") + metadata.GetString(name);

    public string GetTypeFromDefinition(MetadataReader reader, TypeDefinitionHandle handle, byte kind)
    {
        TypeDefinition type = reader.GetTypeDefinition(handle);
        string name = Qualified(type.Namespace, type.Name);
        for (int depth = 0; depth < DeepestNesting && !type.GetDeclaringType().IsNil; depth++)
        {
            type = reader.GetTypeDefinition(type.GetDeclaringType());
            name = Qualified(type.Namespace, type.Name) + "+" + name;
        }
        return name;
    }

    public string GetTypeFromReference(MetadataReader reader, TypeReferenceHandle handle, byte kind)
    {
        TypeReference type = reader.GetTypeReference(handle);
        string name = Qualified(type.Namespace, type.Name);
        for (int depth = 0; depth < DeepestNesting && type.ResolutionScope.Kind == HandleKind.TypeReference; depth++)
        {
            type = reader.GetTypeReference((TypeReferenceHandle)type.ResolutionScope);
            name = Qualified(type.Namespace, type.Name) + "+" + name;
        }
        return name;
    }

    public string GetPrimitiveType(PrimitiveTypeCode code) => code switch
    {
        PrimitiveTypeCode.Void => "void",
        PrimitiveTypeCode.Boolean => "bool",
        PrimitiveTypeCode.Char => "char",
        PrimitiveTypeCode.SByte => "sbyte",
        PrimitiveTypeCode.Byte => "byte",
        PrimitiveTypeCode.Int16 => "short",
        PrimitiveTypeCode.UInt16 => "ushort",
        PrimitiveTypeCode.Int32 => "int",
        PrimitiveTypeCode.UInt32 => "uint",
        PrimitiveTypeCode.Int64 => "long",
        PrimitiveTypeCode.UInt64 => "ulong",
        PrimitiveTypeCode.IntPtr => "nint",
        PrimitiveTypeCode.UIntPtr => "nuint",
        PrimitiveTypeCode.Single => "float",
        PrimitiveTypeCode.Double => "double",
        _ => "System." + code,
    };

    public string GetGenericInstantiation(string type, ImmutableArray<string> arguments) =>
        $"{type}[{string.Join(",", arguments)}]";
    public string GetGenericTypeParameter(object context, int index) => Parameter(_ofClass[index]);
    public string GetGenericMethodParameter(object context, int index) => Parameter(_ofMethod[index]);
    public string GetSZArrayType(string element) => element + "[]";
    public string GetArrayType(string element, ArrayShape shape) =>
        $"{element}[{new string(',', Math.Clamp(shape.Rank - 1, 0, DeepestNesting))}]";
    public string GetByReferenceType(string element) => "byref";
    public string GetPointerType(string element) => "ptr";
    public string GetFunctionPointerType(MethodSignature<string> signature) => "ptr";
    public string GetPinnedType(string element) => element;
    public string GetModifiedType(string modifier, string type, bool isRequired) => type;
    // In a signature, only a modifier can be one.
    public string GetTypeFromSpecification(MetadataReader reader, object context, TypeSpecificationHandle handle, byte kind) => "";
}

// Chooses type arguments for generic code: reference types once and value types once, where the constraints allow.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;

sealed class Instantiations
{
    // Bounds the search for one instantiation. The runtime has the last word on each candidate that it finds.
    const int MostSteps = 20000, MostAttempts = 32;

    static readonly Type[] Common =
    [
        typeof(object), typeof(string), typeof(int), typeof(double), typeof(uint), typeof(byte), typeof(char),
        typeof(long), typeof(ulong), typeof(float), typeof(DayOfWeek), typeof(Action), typeof(Exception),
        typeof(Version), typeof(int[]), typeof(List<int>), typeof(List<object>), typeof(TaskAwaiter),
    ];
    static readonly Dictionary<Assembly, ILookup<Type, Type>> Subtypes = new();

    readonly MethodBase _method;
    readonly int _classCount;
    readonly Type[] _parameters, _chosen;
    readonly Type[][] _constraints;
    readonly int[] _order;
    readonly bool _preferValues;
    int _steps, _attempts;

    public static IEnumerable<(MethodBase, RuntimeTypeHandle[])> Of(MethodBase method)
    {
        if (!method.ContainsGenericParameters && method.DeclaringType?.ContainsGenericParameters != true)
        {
            yield return (method, null);
            yield break;
        }
        Type[] earlier = null;
        foreach (bool preferValues in new[] { false, true })
        {
            var search = new Instantiations(method, preferValues);
            MethodBase found = search.Search(0);
            // Where the constraints leave no choice, the second search would only repeat the first.
            if (found == null || earlier?.Select(IsValue).SequenceEqual(search._chosen.Select(IsValue)) == true) continue;
            earlier = search._chosen;
            yield return (found, Array.ConvertAll(earlier, type => type.TypeHandle));
        }
    }

    static bool IsValue(Type type) => type.IsValueType;

    Instantiations(MethodBase method, bool preferValues)
    {
        Type[] ofClass = method.DeclaringType?.GetGenericArguments() ?? [];
        (_method, _classCount, _preferValues) = (method, ofClass.Length, preferValues);
        _parameters = [.. ofClass, .. method.IsGenericMethod ? method.GetGenericArguments() : []];
        _constraints = Array.ConvertAll(_parameters, parameter => parameter.GetGenericParameterConstraints());
        _chosen = new Type[_parameters.Length];
        // `TOperator : IOperator<T>` can only be met once T is known.
        _order = [.. Enumerable.Range(0, _parameters.Length).OrderBy(index =>
            _constraints[index].SelectMany(Mentioned).Distinct().Count(other => other != index))];
    }

    int IndexOf(Type parameter) => parameter.GenericParameterPosition + (parameter.IsGenericMethodParameter ? _classCount : 0);

    IEnumerable<int> Mentioned(Type type) =>
        type.IsGenericParameter ? [IndexOf(type)]
        : type.HasElementType ? Mentioned(type.GetElementType())
        : type.GetGenericArguments().SelectMany(Mentioned);

    MethodBase Search(int depth)
    {
        if (depth == _order.Length) return Close();
        int index = _order[depth];
        foreach (Type candidate in Candidates(index))
        {
            if (++_steps > MostSteps || _attempts > MostAttempts) break;
            _chosen[index] = candidate;
            if (HasKind(candidate, _parameters[index]) && ConstraintsHold() && Search(depth + 1) is { } found) return found;
        }
        _chosen[index] = null;
        return null;
    }

    IEnumerable<Type> Candidates(int index)
    {
        IEnumerable<Type> candidates = Common.Concat(Related(index));
        return candidates.Where(type => type.IsValueType == _preferValues)
            .Concat(candidates.Where(type => type.IsValueType != _preferValues));
    }

    // The constraints themselves, and the types that derive from them in the assemblies concerned.
    IEnumerable<Type> Related(int index)
    {
        foreach (Type constraint in _constraints[index])
        {
            _chosen[index] = null;
            Type closed = Substitute(constraint);
            // An interface with abstract static members is no valid argument, and slow to be refused.
            if (closed != null && !(closed.IsInterface && closed.GetMethods().Any(m => m.IsStatic && m.IsAbstract)))
                yield return closed;
            if (constraint.IsGenericParameter || constraint == typeof(ValueType)) continue;

            Type[] known = [.. constraint.GetGenericArguments().Select(Substitute).Where(type => type != null)];
            foreach (Assembly assembly in new[] { _method.Module.Assembly, constraint.Assembly }.Distinct())
                foreach (Type subtype in SubtypesIn(assembly)[Definition(constraint)])
                {
                    int arity = subtype.GetGenericArguments().Length;
                    if (arity == 0) yield return subtype;
                    else
                        foreach (Type[] arguments in ArgumentGuesses(known, arity))
                            if (TryMake(subtype, arguments) is { } made) yield return made;
                }
        }
    }

    IEnumerable<Type[]> ArgumentGuesses(Type[] known, int arity)
    {
        if (known.Length == arity) yield return known;
        foreach (Type type in known.Concat([typeof(int), typeof(object)]).Distinct())
            yield return [.. Enumerable.Repeat(type, arity)];
    }

    static bool HasKind(Type type, Type parameter)
    {
        bool Needs(GenericParameterAttributes flag) => parameter.GenericParameterAttributes.HasFlag(flag);
        if (type.IsByRefLike && !Needs(GenericParameterAttributes.AllowByRefLike)) return false;
        if (Needs(GenericParameterAttributes.ReferenceTypeConstraint) && type.IsValueType) return false;
        if (Needs(GenericParameterAttributes.NotNullableValueTypeConstraint) && !type.IsValueType) return false;
        return !Needs(GenericParameterAttributes.DefaultConstructorConstraint) || type.IsValueType
            || (!type.IsAbstract && type.GetConstructor(Type.EmptyTypes) != null);
    }

    // Checks each constraint whose parameters have all been chosen.
    bool ConstraintsHold()
    {
        for (int index = 0; index < _chosen.Length; index++)
            foreach (Type constraint in _chosen[index] == null ? [] : _constraints[index])
            {
                if (Mentioned(constraint).Any(other => _chosen[other] == null)) continue;
                // The cheap test first: a refused substitution costs an exception.
                if (constraint.IsInterface && !constraint.IsGenericParameter
                    && !Supertypes(_chosen[index]).Contains(Definition(constraint))) return false;
                if (Substitute(constraint)?.IsAssignableFrom(_chosen[index]) != true) return false;
            }
        return true;
    }

    // Null if a parameter has no argument yet, or if the result would break a constraint.
    Type Substitute(Type type)
    {
        if (!type.ContainsGenericParameters) return type;
        if (type.IsGenericParameter) return _chosen[IndexOf(type)];
        if (type.IsArray)
        {
            Type element = Substitute(type.GetElementType());
            return type.IsSZArray ? element?.MakeArrayType() : element?.MakeArrayType(type.GetArrayRank());
        }
        Type[] arguments = Array.ConvertAll(type.GetGenericArguments(), Substitute);
        return !type.IsGenericType || arguments.Contains(null) ? null : TryMake(type.GetGenericTypeDefinition(), arguments);
    }

    static Type TryMake(Type definition, Type[] arguments)
    {
        try { return definition.MakeGenericType(arguments); }
        catch (Exception error) when (error is ArgumentException or TypeLoadException) { return null; }
    }

    MethodBase Close()
    {
        _attempts++;
        try
        {
            MethodBase method = _method;
            if (_classCount > 0)
                method = MethodBase.GetMethodFromHandle(
                    method.MethodHandle, method.DeclaringType.MakeGenericType(_chosen[.._classCount]).TypeHandle);
            return _chosen.Length > _classCount
                ? ((MethodInfo)method).GetGenericMethodDefinition().MakeGenericMethod(_chosen[_classCount..])
                : method;
        }
        catch (Exception error) when (error is ArgumentException or TypeLoadException) { return null; }
    }

    static Type Definition(Type type) => type.IsGenericType ? type.GetGenericTypeDefinition() : type;

    static IEnumerable<Type> Supertypes(Type type)
    {
        for (Type ancestor = type; ancestor != null; ancestor = ancestor.BaseType) yield return Definition(ancestor);
        foreach (Type contract in type.GetInterfaces()) yield return Definition(contract);
    }

    static ILookup<Type, Type> SubtypesIn(Assembly assembly)
    {
        if (Subtypes.TryGetValue(assembly, out var subtypes)) return subtypes;
        Type[] types;
        try { types = assembly.GetTypes(); }
        catch (ReflectionTypeLoadException partly) { types = partly.Types; }
        return Subtypes[assembly] = types
            .Where(type => type != null && !type.IsInterface)
            .SelectMany(Supertypes, (type, supertype) => (type, supertype))
            .ToLookup(pair => pair.supertype, pair => pair.type);
    }
}

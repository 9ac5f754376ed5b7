using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.InteropServices;

namespace Ilc.Emit;

/// <summary>
/// Gathers the rows and heaps of one module, which ilc/front/metadata/writer.c lays out. Its references are bound: each
/// TypeRef and MemberRef comes with what it means, so none is looked up by name (ilc/front/types/bound.h).
/// </summary>
unsafe class ModuleWriter : SignatureEncoder
{
    /// <summary>Draft, of ilc/engine/emit/modules.c.</summary>
    internal struct Draft
    {
        internal Part Rows, Texts, Blobs, UserStrings, Data, Types, Members, Literals;
    }

    internal readonly struct Part(void* start, Bytes bytes)
    {
        internal readonly void* Start = start;
        internal readonly nint Size = bytes.Length;
    }

    internal Dictionary<int, Annotations> Annotated => field ??= [];

    protected readonly TokenScope Scope;

    /// <summary>The addresses of strings that managed code keeps alive, for which `ldstr` makes no literal.</summary>
    protected readonly Bytes Literals = new(0);

    readonly Bytes rows = new(256), texts = new(64), blobs = new(64), userStrings = new(1), data = new(128), types = new(), members = new();
    readonly int[] counts = new int[(int)Table.Constraint + 1];
    readonly Dictionary<object, int> names = new(ReferenceEqualityComparer.Instance), uses = new(ReferenceEqualityComparer.Instance);

    internal ModuleWriter(TokenScope scope, AssemblyName? assembly = null)
    {
        Scope = scope;
        // An offset of zero means none.
        texts.Add8(0);
        blobs.Add8(0);
        userStrings.Add8(0);
        data.Add64(0);
        Add(Table.Module, 0, 0, 0, 0, 0);
        Version? version = assembly?.Version;
        Add(Table.Assembly, 0, version?.Major ?? 0, version?.Minor ?? 0, version?.Build ?? 0, version?.Revision ?? 0, 0,
            Blob(assembly?.GetPublicKey()), Text(assembly?.Name), Text(assembly?.CultureName));
        Add(Table.TypeDef, 0, Text("<Module>"), 0, 0, First(Table.Field), First(Table.Method));
    }

    /// <summary>Gives the module to the engine, as the definition of a type that it has declared.</summary>
    internal void Define(void* type)
    {
        fixed (byte* r = rows.Span, t = texts.Span, b = blobs.Span, u = userStrings.Span, d = data.Span, y = types.Span,
                     m = members.Span, l = Literals.Span)
        {
            var draft = new Draft
            {
                Rows = new(r, rows), Texts = new(t, texts), Blobs = new(b, blobs), UserStrings = new(u, userStrings),
                Data = new(d, data), Types = new(y, types), Members = new(m, members), Literals = new(l, Literals)
            };
            Natives.Define(type, &draft);
        }
    }

    internal void AddMentioned(HashSet<object> members)
    {
        members.UnionWith(names.Keys);
        foreach (object used in uses.Keys)
        {
            if (used is MemberInfo)
                members.Add(used);
        }
    }

    // ---- Rows and heaps

    /// <summary>A cell that refers to a row is a token, and one that refers to a heap is an offset.</summary>
    internal int Add(Table table, params ReadOnlySpan<int> cells)
    {
        rows.Add32((int)table);
        rows.Add(MemoryMarshal.AsBytes(cells));
        return Tokens.Make(table, ++counts[(int)table]);
    }

    internal static int First(Table table) => Tokens.Make(table, 1);

    internal int Next(Table table) => Tokens.Make(table, counts[(int)table] + 1);

    internal int Text(string? text)
    {
        if (string.IsNullOrEmpty(text))
            return 0;
        int offset = texts.Length;
        texts.AddUtf8(text);
        texts.Add8(0);
        return offset;
    }

    internal int Blob(ReadOnlySpan<byte> bytes)
    {
        int offset = blobs.Length;
        blobs.AddCompressed(bytes.Length);
        blobs.Add(bytes);
        return offset;
    }

    internal int Blob(CallSignature signature)
    {
        var bytes = new Bytes();
        Add(bytes, signature);
        return Blob(bytes.Span);
    }

    /// <summary>Gives its RVA.</summary>
    internal int Data(ReadOnlySpan<byte> bytes)
    {
        data.Align(8);
        data.Add(bytes);
        return data.Length - bytes.Length;
    }

    /// <summary>Gives its RVA.</summary>
    internal int Data(Body body, bool zeroesLocals)
    {
        data.Align(4);
        int start = data.Length;
        body.Write(data, this, zeroesLocals);
        return start;
    }

    // ---- Tokens

    /// <summary>
    /// This module's token for one of the scope's. A generic definition means its instantiation over its own parameters,
    /// unless `ldtoken` loads it. A token that means nothing becomes one that the importer refuses.
    /// </summary>
    internal int Exchange(int token, bool isLoaded) => Scope.Find(token) switch
    {
        Type type => isLoaded && type.IsGenericTypeDefinition ? NameOf(type) : TypeToken(type),
        string text => StringToken(text),
        MethodBase method => MethodToken(method, isLoaded),
        FieldInfo field => FieldToken(field),
        CallSignature or byte[] => SignatureToken(Scope.Find(token)!),
        _ => -1
    };

    /// <summary>A method that gives what `ldtoken` would for this token of the scope, if that cannot. Otherwise zero.</summary>
    internal virtual int CallInsteadOfLoading(int token) => 0;

    protected virtual int StringToken(string text)
    {
        if (uses.TryGetValue(text, out int token))
            return token;
        if (userStrings.Length != Tokens.RowOf(userStrings.Length))
            throw new NotSupportedException("The string literals of one emitted type take more than 16 MB.");
        uses.Add(text, token = Tokens.Make(TokenScope.Strings, userStrings.Length));
        userStrings.AddCompressed(text.Length * 2 + 1);
        userStrings.Add(MemoryMarshal.AsBytes(text.AsSpan()));
        userStrings.Add8(0);
        return token;
    }

    /// <summary>For a CallSignature, a list of locals, or the bytes of either.</summary>
    internal int SignatureToken(object signature)
    {
        if (signature is CallSignature call)
            return Add(Table.Signature, Blob(call));
        if (signature is byte[] given)
            return Add(Table.Signature, Blob(new SignatureCopier(given, Scope, this).Copy().Span));
        var locals = (List<EmittedLocal>)signature;
        var bytes = new Bytes();
        bytes.Add8(Convention.Locals);
        bytes.AddCompressed(locals.Count);
        foreach (EmittedLocal local in locals)
        {
            if (local.IsPinned)
                bytes.Add8((int)Element.Pinned);
            Add(bytes, local.LocalType);
        }
        return Add(Table.Signature, Blob(bytes.Span));
    }

    protected override bool NamesWhole(Type type) => type is RuntimeType && !type.ContainsGenericParameters;

    // The engine writes these rows itself.
    internal override int NameOf(Type type)
    {
        type = Unwrapped(type);
        if (names.TryGetValue(type, out int token))
            return token;
        types.Add64((nint)Natives.Of(type));
        names.Add(type, token = Tokens.Make(Table.TypeRef, types.Length / sizeof(long)));
        return token;
    }

    internal int TypeToken(Type type)
    {
        type = Unwrapped(type);
        if (NamesWhole(type) || (type is TypeBuilder or EnumBuilder && !type.IsGenericType))
            return NameOf(type);
        if (uses.TryGetValue(type, out int token))
            return token;
        var bytes = new Bytes();
        Add(bytes, type);
        uses.Add(type, token = Add(Table.TypeSpec, Blob(bytes.Span)));
        return token;
    }

    /// <summary><paramref name="binding"/> is the member itself, its row in the parent's definition, or zero.</summary>
    int AddReference(int parent, string? name, int signature, nint binding)
    {
        members.Add64(binding);
        return Add(Table.MemberRef, parent, Text(name), signature);
    }

    // A bound reference's signature only tells a field from a method.
    int MethodMark => methodMark != 0 ? methodMark : methodMark = Blob([0, 0, (byte)Element.Void]);
    int FieldMark => fieldMark != 0 ? fieldMark : fieldMark = Blob([Convention.Field, (byte)Element.Object]);
    int methodMark, fieldMark;

    int FieldToken(FieldInfo field)
    {
        if (uses.TryGetValue(field, out int token))
            return token;
        token = Natives.IsRuntime(field) && field.DeclaringType is not { ContainsGenericParameters: true }
            ? AddReference(0, null, FieldMark, (nint)Natives.Of(field))
            : AddReference(TypeToken(OwnerOf(field)), null, FieldMark, Natives.RowOf(field));
        uses.Add(field, token);
        return token;
    }

    protected virtual int MethodToken(MethodBase method, bool isLoaded)
    {
        if (isLoaded && (method.IsGenericMethodDefinition || method.DeclaringType is { IsGenericTypeDefinition: true }))
            return DefinitionToken(method, true);
        if (uses.TryGetValue(method, out int token))
            return token;
        token = Natives.IsRuntime(method) && !method.ContainsGenericParameters && method.DeclaringType is not { IsArray: true }
            ? AddReference(0, null, MethodMark, (nint)Natives.Of(method))
            : DefinitionToken(method, false);
        if (method.IsGenericMethod && !(Natives.IsRuntime(method) && !method.ContainsGenericParameters))
        {
            var bytes = new Bytes();
            bytes.Add8(Convention.Arguments);
            AddList(bytes, method.GetGenericArguments());
            token = Add(Table.MethodSpec, token, Blob(bytes.Span));
        }
        uses.Add(method, token);
        return token;
    }

    /// <summary>The method on its owner, without its own generic arguments, and with its name.</summary>
    internal int DefinitionToken(MethodBase method, bool keepsOwnerOpen)
    {
        Type owner = OwnerOf(method);
        int parent = keepsOwnerOpen && owner.IsGenericTypeDefinition ? NameOf(owner) : TypeToken(owner);
        if (!owner.IsArray)
            return AddReference(parent, method.Name, MethodMark, Natives.RowOf(method));
        // An array's methods have no rows. They are known by name and by the number of their parameters.
        var signature = new CallSignature(Convention.HasThis, new(null), Modified.List(method.GetParameterTypes()));
        return AddReference(parent, method.Name, Blob(signature), 0);
    }

    static Type OwnerOf(MemberInfo member) => member switch
    {
        EmittedMethod method => method.Owner,
        EmittedField field => field.Owner,
        MethodBuilderInstantiation instantiation => OwnerOf(instantiation._method),
        _ => member.DeclaringType ?? Natives.GlobalTypeOf(member)
    };
}

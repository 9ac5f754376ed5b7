// Reads signatures (ECMA-335 II.23.2).
using System;
using System.Collections.Generic;
using System.Reflection;

namespace Ilc;

/// <summary>What !n and !!n stand for.</summary>
readonly struct GenericContext(LoadedType[] typeArguments, LoadedType[] methodArguments)
{
    internal LoadedType Argument(bool isOfMethod, int index)
    {
        LoadedType[]? arguments = isOfMethod ? methodArguments : typeArguments;
        return index < arguments?.Length ? arguments[index] : throw BlobReader.Damaged();
    }
}

/// <summary>A place in a signature. Reading moves it on, so a copy keeps the place.</summary>
struct SignatureReader(LoadedModule module, BlobReader blob, GenericContext context, int depth = 0)
{
    internal const byte ConventionMask = 0x0F, VarArgs = 5, Generic = 0x10, HasThis = 0x20, ExplicitThis = 0x40;

    const byte Sentinel = 0x41, Pinned = 0x45;

    /// <summary>Only a damaged signature, such as one that contains itself, nests deeper.</summary>
    const int MaxDepth = 256;

    BlobReader blob = blob;

    internal byte ReadByte() => blob.ReadByte();

    internal int ReadCount()
    {
        int count = blob.ReadCompressed();
        return count <= blob.Length ? count : throw BlobReader.Damaged();
    }

    /// <summary>Reads what precedes the result of a method or a property, and gives the number of parameters.</summary>
    internal int ReadHeader()
    {
        if ((blob.ReadByte() & Generic) != 0)
            blob.ReadCompressed();
        return ReadCount();
    }

    /// <summary>The result, and then the parameters.</summary>
    internal LoadedType[] ReadMethod() => ReadTypes(1 + ReadHeader());

    internal LoadedType[] ReadTypes(int count)
    {
        var types = new LoadedType[count];
        for (int i = 0; i < count; i++)
            types[i] = ReadType();
        return types;
    }

    /// <summary>Reads what may precede a type, and says whether it pins a local.</summary>
    internal bool ReadPrefixes()
    {
        bool isPinned = false;
        while (blob.Peek() is Sentinel or Pinned || IsAtModifier)
        {
            byte prefix = blob.ReadByte();
            isPinned |= prefix == Pinned;
            if (prefix < Sentinel)
                blob.ReadTypeToken();
        }
        return isPinned;
    }

    readonly bool IsAtModifier => (CorElementType)blob.Peek() is CorElementType.ELEMENT_TYPE_CMOD_REQD or CorElementType.ELEMENT_TYPE_CMOD_OPT;

    internal LoadedType ReadType()
    {
        if (++depth > MaxDepth)
            throw BlobReader.Damaged();
        ReadPrefixes();
        LoadedType type = ReadElement((CorElementType)blob.ReadByte());
        depth--;
        return type;
    }

    LoadedType ReadElement(CorElementType element)
    {
        switch (element)
        {
        case CorElementType.ELEMENT_TYPE_CLASS or CorElementType.ELEMENT_TYPE_VALUETYPE:
            return Resolver.Load(module, blob.ReadTypeToken(), context, depth);
        case CorElementType.ELEMENT_TYPE_VAR or CorElementType.ELEMENT_TYPE_MVAR:
            return context.Argument(element == CorElementType.ELEMENT_TYPE_MVAR, blob.ReadCompressed());
        case CorElementType.ELEMENT_TYPE_GENERICINST:
            return (ReadType().Definition ?? throw BlobReader.Damaged()).Instantiate(ReadTypes(ReadCount()));
        case CorElementType.ELEMENT_TYPE_SZARRAY:
            return ReadType().ArrayOf;
        case CorElementType.ELEMENT_TYPE_ARRAY:
            return ReadType().RectangularArrayOf(ReadShape(ref blob));
        case CorElementType.ELEMENT_TYPE_PTR:
            return ReadType().PointerTo;
        case CorElementType.ELEMENT_TYPE_BYREF:
            return ReadType().ByRefTo;
        case CorElementType.ELEMENT_TYPE_FNPTR:
            bool isUnmanaged = (blob.Peek() & ConventionMask) is not (0 or VarArgs);
            return FunctionPointerType.With(ReadMethod(), isUnmanaged);
        default:
            return LoadedType.Of((RuntimeType)Primitive(element));
        }
    }

    /// <summary>Gives an array's rank. Its sizes and lower bounds are no part of the type.</summary>
    internal static int ReadShape(ref BlobReader blob)
    {
        int rank = blob.ReadCompressed();
        for (int list = 0; list < 2; list++)
        {
            for (int left = blob.ReadCompressed(); left > 0; left--)
                blob.ReadCompressed();
        }
        return rank;
    }

    internal static Type Primitive(CorElementType element) => element switch
    {
        CorElementType.ELEMENT_TYPE_VOID => typeof(void),
        CorElementType.ELEMENT_TYPE_BOOLEAN => typeof(bool),
        CorElementType.ELEMENT_TYPE_CHAR => typeof(char),
        CorElementType.ELEMENT_TYPE_I1 => typeof(sbyte),
        CorElementType.ELEMENT_TYPE_U1 => typeof(byte),
        CorElementType.ELEMENT_TYPE_I2 => typeof(short),
        CorElementType.ELEMENT_TYPE_U2 => typeof(ushort),
        CorElementType.ELEMENT_TYPE_I4 => typeof(int),
        CorElementType.ELEMENT_TYPE_U4 => typeof(uint),
        CorElementType.ELEMENT_TYPE_I8 => typeof(long),
        CorElementType.ELEMENT_TYPE_U8 => typeof(ulong),
        CorElementType.ELEMENT_TYPE_R4 => typeof(float),
        CorElementType.ELEMENT_TYPE_R8 => typeof(double),
        CorElementType.ELEMENT_TYPE_STRING => typeof(string),
        CorElementType.ELEMENT_TYPE_TYPEDBYREF => typeof(TypedReference),
        CorElementType.ELEMENT_TYPE_I => typeof(nint),
        CorElementType.ELEMENT_TYPE_U => typeof(nuint),
        CorElementType.ELEMENT_TYPE_OBJECT => typeof(object),
        _ => throw BlobReader.Damaged()
    };

    // ---- Custom modifiers

    /// <summary>At the start of a method's or a property's signature: the place of its result, which is 0, or of a parameter.</summary>
    internal readonly SignatureReader At(int index)
    {
        SignatureReader place = this;
        place.ReadHeader();
        place.ReadTypes(index);
        return place;
    }

    /// <summary>At a type: the place of its element, of an argument, or of a part of a function pointer.</summary>
    internal readonly SignatureReader Inside(int index)
    {
        SignatureReader place = this;
        place.ReadPrefixes();
        var element = (CorElementType)place.blob.ReadByte();
        if (element == CorElementType.ELEMENT_TYPE_FNPTR)
            return place.At(index);
        if (element == CorElementType.ELEMENT_TYPE_GENERICINST)
        {
            place.ReadType();
            place.ReadCount();
            place.ReadTypes(index);
        }
        else if (element is not (CorElementType.ELEMENT_TYPE_PTR or CorElementType.ELEMENT_TYPE_BYREF or
                                 CorElementType.ELEMENT_TYPE_ARRAY or CorElementType.ELEMENT_TYPE_SZARRAY))
        {
            return this; // an argument of the context, whose parts the signature does not spell
        }
        return place;
    }

    /// <summary>Those of the type here. The JIT gives the last first.</summary>
    internal readonly Type[] Modifiers(bool areRequired)
    {
        var found = new List<Type>();
        for (SignatureReader place = this; place.IsAtModifier;)
        {
            bool isRequired = (CorElementType)place.blob.ReadByte() == CorElementType.ELEMENT_TYPE_CMOD_REQD;
            int token = place.blob.ReadTypeToken();
            if (isRequired == areRequired)
                found.Insert(0, Resolver.Load(module, token, context).Type);
        }
        return found.ToArray();
    }
}

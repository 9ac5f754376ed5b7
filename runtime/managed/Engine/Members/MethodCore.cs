using System;
using System.Reflection;
using System.Text;

namespace Ilc;

/// <summary>What all instantiations of a method share: its MethodDef row, or the description of an array's accessor.</summary>
sealed unsafe class MethodRow
{
    /// <summary>Of an accessor: the result, and then the parameters.</summary>
    internal readonly LoadedType[]? AccessorTypes;

    /// <summary>A definition, an array type, or a class of Additions.cs.</summary>
    internal readonly LoadedType Owner;

    internal readonly string Name;
    internal readonly MethodAttributes Attributes;

    /// <summary>The row is zero for an accessor. The index is its place among the owner's methods.</summary>
    internal readonly int Row, Index;

    LoadedType[]? genericParameters;

    internal MethodRow(NamedType owner, int row, int index)
    {
        (Owner, Row, Index) = (owner, row, index);
        Name = owner.Home.Text(Column.MethodName, row);
        Attributes = (MethodAttributes)owner.Home.Cell(Column.MethodFlags, row);
    }

    internal MethodRow(ElementType array, string name, LoadedType[] types, int index)
    {
        (Owner, Name, AccessorTypes, Index, genericParameters) = (array, name, types, index, []);
        Attributes = MethodAttributes.Public | (name == ConstructorInfo.ConstructorName ? MethodAttributes.RTSpecialName : 0);
    }

    internal int Token => Tokens.Make(Table.Method, Row);

    internal bool IsConstructor => (Attributes & MethodAttributes.RTSpecialName) != 0;

    internal bool IsStatic => (Attributes & MethodAttributes.Static) != 0;

    internal bool IsVirtual => (Attributes & MethodAttributes.Virtual) != 0;

    internal bool IsPublic => (Attributes & MethodAttributes.MemberAccessMask) == MethodAttributes.Public;

    internal bool IsPrivate => (Attributes & MethodAttributes.MemberAccessMask) == MethodAttributes.Private;

    BlobReader Blob => Owner.Home.Blob(Column.MethodSignature, Row);

    internal SignatureReader Signature(GenericContext context) => new(Owner.Home, Blob, context);

    internal int ParameterCount => AccessorTypes is { } types ? types.Length - 1 : Signature(default).ReadHeader();

    internal LoadedType[] GenericParameters => genericParameters ?? Once.Publish(ref genericParameters,
        (Signature(default).ReadByte() & SignatureReader.Generic) == 0 ? [] : ParameterType.AllOf((NamedType)Owner, this));

    /// <summary>The virtual method that first declared the slot which this one overrides by name; or itself.</summary>
    internal MethodRow Slot => field ??= FindSlot();

    MethodRow FindSlot()
    {
        if (!IsVirtual || IsStatic || (Attributes & MethodAttributes.NewSlot) != 0)
            return this;
        void* slot = Questions.Ask(Question.Slot, Owner.Home.Handle, Token);
        if (slot == null)
            return FindNamesake()?.Slot ?? this;
        Questions.OfMethod(slot, out MemberFacts facts);
        return LoadedType.Of(facts.Owner).Definition!.MethodInRow(facts.Row);
    }

    // A method whose signature names a missing type is still listed. It is matched without loading the signature: by its
    // bytes within a module, and across modules by the number of its parameters.
    MethodRow? FindNamesake()
    {
        for (LoadedType? level = Owner.Base; level is not null; level = level.Base)
        {
            foreach (MethodRow other in level.Definition!.Methods)
            {
                if (other.IsVirtual && other.Name == Name &&
                    (level.Home == Owner.Home ? other.Blob.Span.SequenceEqual(Blob.Span) : other.ParameterCount == ParameterCount))
                    return other;
            }
        }
        return null;
    }
}

/// <summary>A method or a constructor of one type, with its own arguments if it has any, from whatever type it is reflected.</summary>
sealed unsafe class MethodCore(LoadedType owner, MethodRow row, LoadedType[] instantiation)
{
    internal readonly LoadedType Owner = owner;
    internal readonly MethodRow Row = row;

    /// <summary>Empty for a generic method's definition.</summary>
    internal readonly LoadedType[] Instantiation = instantiation;

    void* native;

    /// <summary>Kept here for the code that calls it.</summary>
    internal Caller? Caller;

    internal LoadedType[] Arguments => Instantiation.Length > 0 ? Instantiation : Row.GenericParameters;

    internal bool IsOpen => Owner.ContainsGenericParameters || LoadedType.AnyIsOpen(Arguments);

    internal GenericContext Context => new(Owner.Arguments, Arguments);

    /// <summary>The result, and then the parameters.</summary>
    internal LoadedType[] Types => field ??= Row.AccessorTypes ?? Row.Signature(Context).ReadMethod();

    internal (LoadedModule, int) Declaration => (Row.Owner.Home, Row.Token);

    internal Type? DeclaringType => Owner is NamedType { IsGlobal: true } ? null : Owner.Type;

    /// <summary>The engine has only the definition of whatever part is open.</summary>
    internal void* Native
    {
        get
        {
            if (native == null && Row.Row == 0)
            {
                LoadedType array = Owner.ContainsGenericParameters ? OfObjects(Owner) : Owner;
                fixed (byte* name = Encoding.UTF8.GetBytes(Row.Name + "\0"))
                    native = Questions.Ask(Question.Accessor, array.Native, Row.ParameterCount, name);
            }
            else if (native == null)
            {
                LoadedType type = Owner.IsGenericType && !Owner.ContainsGenericParameters ? Owner : Row.Owner;
                native = Questions.Ask(Question.MethodOfRow, type.Native, Row.Row, LoadedType.AnyIsOpen(Instantiation) ? [] : Instantiation);
            }
            return native;
        }
    }

    /// <summary>An array of the same shape, which stands in for an open one.</summary>
    static LoadedType OfObjects(LoadedType type) =>
        !type.IsArray ? LoadedType.Of((RuntimeType)typeof(object)) :
        type.IsSZArray ? OfObjects(type.Element!).ArrayOf : OfObjects(type.Element!).RectangularArrayOf(type.GetArrayRank());

    internal RuntimeMethodHandle Handle => RuntimeMethodHandle.FromIntPtr((nint)Questions.Ask(Question.MethodHandle, Native));

    internal MethodImplAttributes Implementation =>
        Row.Row == 0 ? 0 : (MethodImplAttributes)Row.Owner.Home.Cell(Column.MethodImplFlags, Row.Row);

    internal CallingConventions CallingConvention
    {
        get
        {
            int first = Row.Row == 0 ? SignatureReader.HasThis : Row.Signature(default).ReadByte();
            bool hasVarArgs = (first & SignatureReader.ConventionMask) == SignatureReader.VarArgs;
            return (hasVarArgs ? CallingConventions.VarArgs : CallingConventions.Standard) |
                   (CallingConventions)(first & (SignatureReader.HasThis | SignatureReader.ExplicitThis));
        }
    }

    /// <summary>The result, and then the parameters.</summary>
    internal ParameterInfo[] Describe(MemberInfo member)
    {
        var all = new ParameterInfo[Types.Length];
        foreach (int row in Row.Row == 0 ? default : Row.Owner.Home.Run(Column.MethodParams, Row.Row))
        {
            int sequence = Row.Owner.Home.Cell(Column.ParamSequence, row);
            if (sequence >= all.Length)
                throw new BadImageFormatException(SR.BadImageFormat_ParameterSignatureMismatch);
            all[sequence] = new RuntimeParameterInfo(member, this, sequence, row);
        }
        for (int i = 0; i < all.Length; i++)
            all[i] ??= new RuntimeParameterInfo(member, this, i, 0);
        return all;
    }

    public override string ToString()
    {
        var text = new ValueStringBuilder(MethodBase.MethodNameBufferSize);
        text.Append(Types[0].Type.FormatTypeName() + " " + Row.Name);
        for (int i = 0; i < Arguments.Length; i++)
            text.Append((i == 0 ? "[" : ",") + Arguments[i].Type.Name + (i == Arguments.Length - 1 ? "]" : ""));
        text.Append('(');
        MethodBase.AppendParameters(ref text, LoadedType.ToTypes(Types.AsSpan(1)), CallingConvention);
        text.Append(')');
        return text.ToString();
    }
}

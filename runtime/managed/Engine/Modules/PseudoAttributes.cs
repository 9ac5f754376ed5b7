// The attributes that a compiler turns into flags and rows of other tables, and that reflection makes up again.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Runtime.InteropServices;

namespace Ilc;

#pragma warning disable SYSLIB0050 // the flags for serialisation are obsolete, but files have them

static class PseudoAttributes
{
    internal static void Add(ref List<object>? found, LoadedModule? module, int token, Type filter)
    {
        if (module == null || Tokens.RowOf(token) == 0 || !MayPass(filter))
            return;
        List<Attribute>? all = null;
        List(ref all, module, token);
        for (int i = 0; i < all?.Count; i++)
        {
            if (filter.IsInstanceOfType(all[i]))
                (found ??= []).Add(all[i]);
        }
    }

    internal static bool Has(LoadedModule? module, int token, Type filter)
    {
        List<object>? found = null;
        Add(ref found, module, token, filter);
        return found != null;
    }

    internal static void AddData(List<CustomAttributeData> data, LoadedModule module, int token)
    {
        List<Attribute>? all = null;
        List(ref all, module, token);
        for (int i = 0; i < all?.Count; i++)
            data.Add(new PseudoAttributeData(all[i]));
    }

    static bool MayPass(Type filter) =>
        filter == typeof(object) || filter == typeof(Attribute) || filter == typeof(SerializableAttribute) ||
        filter == typeof(ComImportAttribute) || filter == typeof(DllImportAttribute) || filter == typeof(PreserveSigAttribute) ||
        filter == typeof(InAttribute) || filter == typeof(OutAttribute) || filter == typeof(OptionalAttribute) ||
        filter == typeof(MarshalAsAttribute) || filter == typeof(FieldOffsetAttribute) || filter == typeof(NonSerializedAttribute);

    static void List(ref List<Attribute>? all, LoadedModule module, int token)
    {
        int row = Tokens.RowOf(token);
        switch (Tokens.TableOf(token))
        {
            case Table.TypeDef:
                var type = (TypeAttributes)module.Cell(Column.TypeDefFlags, row);
                Keep(ref all, (type & TypeAttributes.Serializable) != 0 ? new SerializableAttribute() : null);
                Keep(ref all, (type & TypeAttributes.Import) != 0 ? new ComImportAttribute() : null);
                break;
            case Table.Method:
                bool preserves = (module.Cell(Column.MethodImplFlags, row) & (int)MethodImplAttributes.PreserveSig) != 0;
                bool imports = (module.Cell(Column.MethodFlags, row) & (int)MethodAttributes.PinvokeImpl) != 0;
                Keep(ref all, imports ? DllImport(module, token, preserves) : null);
                Keep(ref all, preserves ? new PreserveSigAttribute() : null);
                break;
            case Table.Param:
                var parameter = (ParameterAttributes)module.Cell(Column.ParamFlags, row);
                Keep(ref all, (parameter & ParameterAttributes.In) != 0 ? new InAttribute() : null);
                Keep(ref all, (parameter & ParameterAttributes.Out) != 0 ? new OutAttribute() : null);
                Keep(ref all, (parameter & ParameterAttributes.Optional) != 0 ? new OptionalAttribute() : null);
                Keep(ref all, MarshalAs(module, token));
                break;
            case Table.Field:
                int layout = module.SearchOne(Column.FieldLayoutField, token);
                bool isSkipped = (module.Cell(Column.FieldFlags, row) & (int)FieldAttributes.NotSerialized) != 0;
                Keep(ref all, MarshalAs(module, token));
                Keep(ref all, layout != 0 ? new FieldOffsetAttribute(module.Cell(Column.FieldLayoutOffset, layout)) : null);
                Keep(ref all, isSkipped ? new NonSerializedAttribute() : null);
                break;
        }
    }

    static void Keep(ref List<Attribute>? all, Attribute? attribute)
    {
        if (attribute != null)
            (all ??= []).Add(attribute);
    }

    static DllImportAttribute? DllImport(LoadedModule module, int token, bool preservesSignature)
    {
        // ECMA-335 II.23.1.8
        const int NoMangle = 1, CharSetMask = 6, BestFitMask = 0x30, BestFit = 0x10, SetsLastError = 0x40, ConventionMask = 0x700;
        const int ThrowsMask = 0x3000, Throws = 0x1000;
        int row = module.SearchOne(Column.ImplMapMember, token);
        if (row == 0)
            return null;
        int flags = module.Cell(Column.ImplMapFlags, row);
        return new DllImportAttribute(module.Text(Column.ModuleRefName, module.Cell(Column.ImplMapScope, row)))
        {
            EntryPoint = module.Text(Column.ImplMapName, row),
            CharSet = CharSet.None + ((flags & CharSetMask) >> 1),
            ExactSpelling = (flags & NoMangle) != 0,
            SetLastError = (flags & SetsLastError) != 0,
            PreserveSig = preservesSignature,
            CallingConvention = (flags & ConventionMask) >> 8 is var convention and >= 1 and <= 5 ? (CallingConvention)convention : CallingConvention.Cdecl,
            BestFitMapping = (flags & BestFitMask) == BestFit,
            ThrowOnUnmappableChar = (flags & ThrowsMask) == Throws
        };
    }

    /// <summary>ECMA-335 II.23.4. Everything after the first byte may be left out.</summary>
    static MarshalAsAttribute? MarshalAs(LoadedModule module, int token)
    {
        int row = module.SearchOne(Column.FieldMarshalParent, token);
        BlobReader blob = row == 0 ? default : module.Blob(Column.FieldMarshalDescriptor, row);
        if (blob.Length == 0)
            return null;
        var result = new MarshalAsAttribute((UnmanagedType)blob.ReadByte());
        switch (result.Value)
        {
            case UnmanagedType.ByValTStr:
                result.SizeConst = Number();
                break;
            case UnmanagedType.ByValArray:
                result.SizeConst = Number();
                result.ArraySubType = (UnmanagedType)Number();
                break;
            case UnmanagedType.LPArray:
                result.ArraySubType = (UnmanagedType)Number();
                result.SizeParamIndex = (short)Number();
                result.SizeConst = Number();
                break;
            case UnmanagedType.CustomMarshaler:
                blob.ReadString(); // a GUID and a native type's name, which nothing uses
                blob.ReadString();
                result.MarshalType = blob.ReadString();
                result.MarshalCookie = blob.ReadString();
                result.MarshalTypeRef = result.MarshalType is { Length: > 0 } name ? TypeLookup.InAttribute(name, module.Assembly, throws: false) : null;
                break;
        }
        return result;

        int Number() => blob.Length > 0 ? blob.ReadCompressed() : 0;
    }
}

sealed class PseudoAttributeData(Attribute attribute) : CustomAttributeData
{
    public override Type AttributeType => attribute.GetType();

    public override ConstructorInfo Constructor => AttributeType.GetConstructors()[0];

    public override IList<CustomAttributeTypedArgument> ConstructorArguments => Array.AsReadOnly<CustomAttributeTypedArgument>(attribute switch
    {
        DllImportAttribute import => [new(import.Value)],
        FieldOffsetAttribute offset => [new(offset.Value)],
        MarshalAsAttribute marshal => [new(marshal.Value)],
        _ => []
    });

    public override IList<CustomAttributeNamedArgument> NamedArguments
    {
        get
        {
            string names = attribute switch
            {
                DllImportAttribute => "EntryPoint CharSet ExactSpelling SetLastError PreserveSig CallingConvention BestFitMapping ThrowOnUnmappableChar",
                MarshalAsAttribute => "ArraySubType SizeParamIndex SizeConst IidParameterIndex SafeArraySubType MarshalType MarshalTypeRef MarshalCookie",
                _ => ""
            };
            var named = new List<CustomAttributeNamedArgument>();
            foreach (string name in names.Split(' ', StringSplitOptions.RemoveEmptyEntries))
            {
                FieldInfo member = AttributeType.GetField(name)!;
                if (member.GetValue(attribute) is { } value)
                    named.Add(new CustomAttributeNamedArgument(member, value));
            }
            return named.AsReadOnly();
        }
    }
}

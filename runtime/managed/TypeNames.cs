using System.Text;
using Internal.Runtime;

namespace Ilc;

/// <summary>Spells types as the JIT's runtime does.</summary>
static unsafe class TypeNames
{
    internal enum Style
    {
        Simple,  // Type.Name: "Inner`1[]"
        Display, // Type.ToString: "Space.Outer+Inner`1[System.Int32][]"
        Full,    // Type.FullName: the same, with the assembly of each argument
        Message, // in InvalidCastException: like Display, but a nested type stands without its outer types
        Bare     // in TypeInitializationException: like Message, without arguments
    }

    internal static string Spell(MethodTable* type, Style style)
    {
        var builder = new StringBuilder();
        Append(builder, type, style);
        return builder.ToString();
    }

    internal static string AssemblyQualified(MethodTable* type)
    {
        var builder = new StringBuilder();
        AppendAssemblyQualified(builder, type);
        return builder.ToString();
    }

    /// <summary>Function pointers, and arrays of definitions and the like, have none.</summary>
    internal static bool HasFullName(MethodTable* type)
    {
        MethodTable* root = RootElement(type);
        return !root->IsFunctionPointer && (root == type || !root->IsGenericTypeDefinition);
    }

    internal static string? Namespace(MethodTable* type)
    {
        type = RootElement(type);
        if (type->IsFunctionPointer)
            return null;
        var record = new NameRecord(type);
        while (record.Enclosing != null)
            record = new NameRecord(record.Enclosing);
        return *record.Namespace == 0 ? null : Texts.FromUtf8(record.Namespace);
    }

    static MethodTable* RootElement(MethodTable* type)
    {
        while (type->IsParameterizedType)
            type = type->RelatedParameterType;
        return type;
    }

    static void Append(StringBuilder builder, MethodTable* type, Style style)
    {
        if (type->IsParameterizedType)
        {
            Append(builder, type->RelatedParameterType, style);
            AppendSuffix(builder, type);
        }
        else if (!type->IsFunctionPointer)
        {
            AppendDefinition(builder, type, style);
            if (type->IsGeneric && style is not (Style.Simple or Style.Bare))
                AppendArguments(builder, type, style);
            else if (type->IsGenericTypeDefinition && style == Style.Display)
                AppendParameters(builder, type);
        }
        else if (style != Style.Simple)
        {
            AppendSignature(builder, type);
        }
    }

    static void AppendSuffix(StringBuilder builder, MethodTable* type)
    {
        if (!type->IsArray)
        {
            builder.Append(type->IsPointer ? '*' : '&');
            return;
        }
        builder.Append('[');
        if (!type->IsSzArray && type->ArrayRank == 1)
            builder.Append('*');
        for (int i = 1; i < type->ArrayRank; i++)
            builder.Append(',');
        builder.Append(']');
    }

    static void AppendDefinition(StringBuilder builder, MethodTable* type, Style style)
    {
        var record = new NameRecord(type);
        if (record.Enclosing != null && style is Style.Display or Style.Full)
        {
            AppendDefinition(builder, record.Enclosing, style);
            builder.Append('+');
        }
        if (*record.Namespace != 0 && style != Style.Simple)
        {
            AppendEscaped(builder, record.Namespace);
            builder.Append('.');
        }
        AppendEscaped(builder, record.Name);
    }

    static void AppendEscaped(StringBuilder builder, byte* name)
    {
        foreach (char letter in Texts.FromUtf8(name))
        {
            if (letter is ',' or '+' or '&' or '*' or '[' or ']' or '\\')
                builder.Append('\\');
            builder.Append(letter);
        }
    }

    static void AppendArguments(StringBuilder builder, MethodTable* type, Style style)
    {
        for (int i = 0; i < type->GenericArity; i++)
        {
            builder.Append(i == 0 ? '[' : ',');
            MethodTable* argument = type->GenericArguments[i];
            if (style == Style.Full)
            {
                AppendAssemblyQualified(builder.Append('['), argument);
                builder.Append(']');
            }
            else
            {
                Append(builder, argument, Style.Display);
            }
        }
        builder.Append(']');
    }

    static void AppendParameters(StringBuilder builder, MethodTable* definition)
    {
        byte* name = Texts.Skip(new NameRecord(definition).Name);
        for (int i = 0; i < definition->GenericParameterCount; i++)
            name = builder.Append(i == 0 ? '[' : ',').AppendUtf8(name);
        builder.Append(']');
    }

    static void AppendSignature(StringBuilder builder, MethodTable* type)
    {
        Append(builder, type->FunctionPointerReturnType, Style.Display);
        builder.Append('(');
        for (int i = 0; i < type->NumFunctionPointerParameters; i++)
            Append(builder.Append(i == 0 ? "" : ", "), type->FunctionPointerParameters[i], Style.Display);
        builder.Append(')');
    }

    static void AppendAssemblyQualified(StringBuilder builder, MethodTable* type)
    {
        Append(builder, type, Style.Full);
        MethodTable* root = RootElement(type);
        builder.Append(", ").AppendUtf8(new NameRecord(root->IsFunctionPointer ? MethodTable.Of<object>() : root).Assembly);
    }
}

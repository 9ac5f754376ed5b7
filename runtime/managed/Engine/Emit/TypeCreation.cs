// CreateType: writes a builder as a module of its own, and has the engine check the type.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;
using System.Text;

namespace Ilc.Emit;

sealed unsafe partial class EmittedType
{
    void* native;
    bool isClosed;
    Dictionary<int, Annotations>? annotated; // by the tokens of its own module

    /// <summary>Whether <see cref="NameBearer"/> has had to make any.</summary>
    internal static bool HasNameBearers { get; private set; }

    /// <summary>Null until CreateType has succeeded.</summary>
    internal Type? Created { get; private set; }

    /// <summary>The module that was written for it, once CreateType has succeeded.</summary>
    internal LoadedModule? Loaded { get; private set; }

    /// <summary>The engine's Type. It exists from the first mention, so that types can refer to each other.</summary>
    internal void* Native
    {
        get
        {
            if (native != null)
                return native;
            void* enclosing = Enclosing is null ? null : Enclosing.Native;
            void* underlying = IsEnum && EnumUnderlyingType is RuntimeType type ? Natives.Of(type) : null;
            lock (Home.Scope)
                return native != null ? native : native = Declare(enclosing, underlying);
        }
    }

    internal void* Declare(void* enclosing, void* underlying)
    {
        fixed (byte* assemblyText = Utf8(Home.Assembly.FullName!), spaceText = Utf8(space), nameText = Utf8(name))
        {
            var outline = new Natives.Outline
            {
                Assembly = assemblyText, Namespace = spaceText, Name = nameText, Enclosing = enclosing, Underlying = underlying,
                Attributes = notes.Flags, ParameterCount = parameters.Length, IsGlobal = IsGlobal, IsValue = IsValueType
            };
            return Natives.Declare(&outline);
        }
    }

    static byte[] Utf8(string text) => Encoding.UTF8.GetBytes(text + '\0');

    public override TypeInfo CreateTypeInfoCore()
    {
        lock (Home)
        {
            if (!isClosed)
                Create();
            return (TypeInfo)Created!;
        }
    }

    void Create()
    {
        if (!hasConstructor && !IsGlobal && !IsInterface && !IsValueType && !(IsAbstract && IsSealed))
            DefineDefaultConstructor(MethodAttributes.Public);
        var writer = Home.NewWriter();
        Write(writer);
        (isClosed, annotated) = (true, writer.Annotated);
        LoadedModule loaded = Home.Define(Native, writer);
        loaded.Builder = this;

        Require(parent);
        interfaces.ForEach(Require);
        foreach (EmittedField field in fields)
            Require(field.FieldType.IsValueType && !field.IsLiteral ? field.FieldType : null);
        Natives.Check(native);
        if (Enclosing is not null)
            Natives.Nest(native, Enclosing.NameBearer());
        Created = Resolver.TypeOf(native);
        if (Enclosing is not null)
            Natives.Nest(native, Enclosing.Native);
        Loaded = loaded;
        Home.Export(this);
    }

    /// <summary>
    /// A MethodTable leads to that of the type around it, for the sake of its name. If that type is not created yet, an
    /// empty one of the same name serves.
    /// </summary>
    void* NameBearer()
    {
        if (Created is not null)
            return native;
        HasNameBearers = true;
        void* bearer = Declare(Enclosing is null ? null : Enclosing.NameBearer(), null);
        ModuleWriter writer = Home.NewWriter();
        WriteRow(writer, Attributes & TypeAttributes.VisibilityMask | TypeAttributes.Abstract, typeof(object));
        Home.Define(bearer, writer);
        return bearer;
    }

    /// <summary>Gives the program's handlers of TypeResolve a chance to create what this type cannot load without.</summary>
    void Require(Type? type)
    {
        type = (type as EmittedEnum)?.Builder ?? type;
        if (type is TypeBuilderInstantiation)
        {
            Require(type.GetGenericTypeDefinition());
            Array.ForEach(type.GetGenericArguments(), Require);
        }
        if (type is not EmittedType builder)
            return;
        if (!builder.isClosed)
            AssemblyBinding.AskTypeHandlers(builder.DottedName, Home.Shown.Assembly);
        if (!builder.isClosed)
            throw builder.NotCreated();
    }

    string DottedName => space.Length > 0 ? space + "." + name : name;

    /// <summary>The dotted names from the outermost type inward, unescaped, and joined by plus signs.</summary>
    internal string NestedName => Enclosing is null ? DottedName : Enclosing.NestedName + "+" + DottedName;

    internal TypeLoadException NotCreated() => new($"Could not load type '{DottedName}' from assembly '{Home.Assembly.FullName}'.");

    internal List<Type> CreatedNestedTypes()
    {
        lock (Home)
            return Nested.FindAll(type => type.Created is not null).ConvertAll(type => type.Created!);
    }

    /// <summary>As Annotations.Holder, if the row has been given attributes since the type was created. Otherwise null.</summary>
    internal LoadedModule? AmendedAttributes(int token) =>
        annotated!.TryGetValue(token, out Annotations? found) && found.IsAmended ? found.Holder(Home) : null;

    /// <summary>The method's IL with the tokens of the ModuleBuilder, which is where Module.ResolveMethod looks.</summary>
    internal byte[]? CodeOf(int row) => methods[row - 1].Code;

    /// <summary>The token in the ModuleBuilder of a row in this type's own module.</summary>
    internal int ShownToken(int token) => (Tokens.TableOf(token), Tokens.RowOf(token) - 1) switch
    {
        (Table.TypeDef, _) => MetadataToken,
        (Table.Field, >= 0 and var index) => fields[index].MetadataToken,
        (Table.Method, >= 0 and var index) => methods[index].MetadataToken,
        (Table.Property, >= 0 and var index) => properties[index].MetadataToken,
        (Table.Event, >= 0 and var index) => events[index].Token,
        _ => token
    };

    // ---- Writing

    int WriteRow(ModuleWriter writer, TypeAttributes attributes, Type? extended) =>
        writer.Add(Table.TypeDef, (int)attributes, writer.Text(name), writer.Text(space), extended is null ? 0 : writer.TypeToken(extended),
                   ModuleWriter.First(Table.Field), ModuleWriter.First(Table.Method));

    void Write(ModuleWriter writer)
    {
        int token = IsGlobal ? ModuleWriter.First(Table.TypeDef) : WriteRow(writer, Attributes, parent);
        notes.Write(writer, token);
        if (packing != PackingSize.Unspecified || size != 0)
            writer.Add(Table.ClassLayout, (int)packing, size, token);
        foreach (Type implemented in interfaces)
            writer.Add(Table.InterfaceImpl, token, writer.TypeToken(implemented));
        fields.ForEach(field => field.Write(writer));
        methods.ForEach(method => method.Write(writer));
        foreach ((EmittedMethod body, MethodInfo declaration) in overrides)
            writer.Add(Table.MethodImpl, token, Tokens.Make(Table.Method, body.Row), writer.DefinitionToken(declaration, false));
        if (properties.Count > 0)
            writer.Add(Table.PropertyMap, token, ModuleWriter.First(Table.Property));
        properties.ForEach(property => property.Write(writer));
        if (events.Count > 0)
            writer.Add(Table.EventMap, token, ModuleWriter.First(Table.Event));
        events.ForEach(defined => defined.Write(writer));

        // Other rows refer to these, so they must be written in the table's order. That is by the owner's row, and the type's is 2.
        for (int i = 0; i < Math.Max(methods.Count, 2); i++)
        {
            if (i == 1)
                Array.ForEach(parameters, parameter => parameter.Write(writer, token));
            foreach (EmittedGenericParameter parameter in i < methods.Count ? methods[i].GenericParameters : [])
                parameter.Write(writer, Tokens.Make(Table.Method, i + 1));
        }
    }
}

using System;
using System.Reflection;
using System.Reflection.Emit;

namespace Ilc.Emit;

/// <summary>The state of a SignatureHelper. Without a module it names types by their handles, as on the JIT.</summary>
sealed class OpenSignature(ModuleBuilder? module, int convention) : SignatureEncoder
{
    readonly Bytes types = new();
    int count;

    internal bool IsFinished { get; private set; }

    internal ModuleBuilder? Module => module;

    internal override int NameOf(Type type) => module!.GetTypeMetadataToken(type);

    protected override void AddNamed(Bytes bytes, Type type)
    {
        if (module is not null)
        {
            base.AddNamed(bytes, type);
            return;
        }
        bytes.Add8((int)Element.Handle);
        bytes.Add64(type.TypeHandle.Value);
    }

    // Nothing that can take such a signature depends on its modifiers.
    protected override void AddModifier(Bytes bytes, Element kind, Type modifier)
    {
        if (module is not null)
            base.AddModifier(bytes, kind, modifier);
    }

    internal void AddResult(in Modified result) => Add(types, result);

    internal void AddMarker(Element marker) => types.Add8((int)marker);

    internal void AddArgument(in Modified argument)
    {
        count++;
        Add(types, argument);
    }

    internal byte[] ToArray()
    {
        var bytes = new Bytes();
        bytes.Add8(convention);
        if (convention != Convention.Field)
            bytes.AddCompressed(count);
        bytes.Add(types.Span);
        return bytes.Span.ToArray();
    }

    internal static string Describe(byte[] bytes)
    {
        var text = new System.Text.StringBuilder().Append("Length: ").Append(bytes.Length).AppendLine();
        text.AppendLine(bytes[0] == Convention.Field ? "Field Signature" : "Arguments: " + bytes[(bytes[0] & Convention.Generic) != 0 ? 2 : 1]);
        text.AppendLine("Signature: ");
        foreach (byte item in bytes)
            text.Append(item).Append("  ");
        return text.Append("0  ").AppendLine().ToString();
    }

    internal byte[] Finish()
    {
        IsFinished = true;
        return ToArray();
    }
}

[WithEngine, Replaces("System.Reflection.Emit.SignatureHelper")]
static class SignatureHelperBodies
{
    internal static OpenSignature StateOf(SignatureHelper helper) => (OpenSignature)Hidden.StateOf(helper);

    static SignatureHelper Start(Module? module, int convention, Modified? result = null, Modified[]? parameters = null)
    {
        AssemblyBuilder.EnsureDynamicCodeSupported();
        if (module is not (null or ModuleBuilder))
            throw new ArgumentException(SR.NotSupported_MustBeModuleBuilder);
        var state = new OpenSignature((ModuleBuilder?)module, convention);
        if (result is { } given)
            state.AddResult(given);
        foreach (Modified parameter in parameters ?? [])
            state.AddArgument(parameter);
        var helper = new SignatureHelper();
        Hidden.Attach(helper, state);
        return helper;
    }

    public static SignatureHelper GetFieldSigHelper(Module? mod) => Start(mod, Convention.Field);

    public static SignatureHelper GetLocalVarSigHelper() => Start(null, Convention.Locals);

    public static SignatureHelper GetLocalVarSigHelper(Module? mod) => Start(mod, Convention.Locals);

    public static SignatureHelper GetMethodSigHelper(CallingConventions conventions, Type? result) =>
        Start(null, Convention.Of(conventions), new(result));

    public static SignatureHelper GetMethodSigHelper(Module? mod, CallingConventions conventions, Type? result) =>
        Start(mod, Convention.Of(conventions), new(result));

    public static SignatureHelper GetMethodSigHelper(Module? mod, Type? result, Type[]? parameters) =>
        Start(mod, 0, new(result), Modified.List(parameters));

    public static SignatureHelper GetPropertySigHelper(Module? mod, Type? result, Type[]? parameters) =>
        Start(mod, Convention.Property, new(result), Modified.List(parameters));

    public static SignatureHelper GetPropertySigHelper(
        Module? mod, Type? result, Type[]? resultRequired, Type[]? resultOptional, Type[]? parameters, Type[][]? required,
        Type[][]? optional) =>
        GetPropertySigHelper(mod, 0, result, resultRequired, resultOptional, parameters, required, optional);

    public static SignatureHelper GetPropertySigHelper(
        Module? mod, CallingConventions conventions, Type? result, Type[]? resultRequired, Type[]? resultOptional,
        Type[]? parameters, Type[][]? required, Type[][]? optional) =>
        Start(mod, Convention.Property | ((int)conventions & Convention.HasThis), new(result, resultRequired, resultOptional),
              Modified.List(parameters, required, optional));

    public static void AddArgument(SignatureHelper self, Type argument) => AddArgument(self, argument, null, null);

    public static void AddArgument(SignatureHelper self, Type argument, bool pinned)
    {
        ArgumentNullException.ThrowIfNull(argument);
        if (pinned)
            StateOf(self).AddMarker(Element.Pinned);
        StateOf(self).AddArgument(new(argument));
    }

    public static void AddArgument(SignatureHelper self, Type argument, Type[]? required, Type[]? optional)
    {
        if (StateOf(self).IsFinished)
            throw new ArgumentException(SR.Argument_SigIsFinalized);
        ArgumentNullException.ThrowIfNull(argument);
        StateOf(self).AddArgument(new(argument, required, optional));
    }

    public static void AddArguments(SignatureHelper self, Type[]? arguments, Type[][]? required, Type[][]? optional)
    {
        foreach (Modified argument in Modified.List(arguments, required, optional))
            AddArgument(self, argument.Type, argument.Required, argument.Optional);
    }

    public static void AddSentinel(SignatureHelper self) => StateOf(self).AddMarker(Element.Sentinel);

    public static byte[] GetSignature(SignatureHelper self) => StateOf(self).Finish();

    public static bool Equals(SignatureHelper self, object? obj) =>
        obj is SignatureHelper other && StateOf(self).Module == StateOf(other).Module &&
        StateOf(self).IsFinished == StateOf(other).IsFinished &&
        StateOf(self).ToArray().AsSpan().SequenceEqual(StateOf(other).ToArray());

    public static int GetHashCode(SignatureHelper self)
    {
        var hash = new HashCode();
        hash.AddBytes(StateOf(self).ToArray());
        return hash.ToHashCode();
    }

    public static string ToString(SignatureHelper self) => OpenSignature.Describe(StateOf(self).ToArray());
}

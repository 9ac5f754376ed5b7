using System;
using System.Buffers.Binary;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.InteropServices;

namespace Ilc.Emit;

sealed class EmittedLocal(Generator owner, Type type, int index, bool isPinned) : LocalBuilder
{
    internal Generator Owner => owner;

    public override Type LocalType => type;

    public override int LocalIndex => index;

    public override bool IsPinned => isPinned;
}

/// <summary>
/// The ILGenerator of a MethodBuilder or a DynamicMethod. It writes the very instructions that the JIT's does, since
/// programs choose short branches by their sizes.
/// </summary>
sealed class Generator(MethodInfo method, TokenScope scope, int capacity) : ILGenerator
{
    /// <summary>The operand of a branch, which counts from <c>Origin</c>.</summary>
    readonly struct Jump(Label label, int place, int size, int origin)
    {
        internal readonly int Label = label.Id, Place = place, Size = size, Origin = origin;
    }

    sealed class Handler(Body.Handler kind, int tryEnd, int start, int typeOrFilter)
    {
        internal readonly Body.Handler Kind = kind;
        internal readonly int TryEnd = tryEnd, TypeOrFilter = typeOrFilter;
        internal int Start = start, End;
    }

    sealed class Block(Block? outer, int start, Label exit)
    {
        internal readonly Block? Outer = outer;
        internal readonly int Start = start;
        internal readonly List<Handler> Handlers = [];
        internal Label Exit = exit;

        internal Handler? Last => Handlers.Count > 0 ? Handlers[^1] : null;

        internal bool IsInFilter => Last is { Start: Unmarked };
    }

    const int Unmarked = -1;

    readonly Bytes code = new(Math.Max(capacity, 16));
    readonly Body body = new();
    readonly List<int> labels = [];
    readonly List<Jump> jumps = [];
    readonly List<EmittedLocal> locals = [];
    Block? block;
    int openScopes, depth;

    public override int ILOffset => code.Length;

    internal Body Finish()
    {
        if (block is not null)
        {
            throw method is DynamicMethod ? new NotSupportedException(SR.Argument_UnclosedExceptionBlock) :
                                            new ArgumentException(SR.Argument_UnclosedExceptionBlock);
        }
        if (openScopes > 0 && method is MethodBuilder)
            throw new InvalidOperationException(SR.InvalidOperation_OpenLocalVariableScope);
        foreach (Jump jump in jumps)
            Settle(jump);
        body.Code = code.Span.ToArray();
        body.Locals = locals.Count > 0 ? locals : null;
        return body;
    }

    void Settle(Jump jump)
    {
        if ((uint)jump.Label >= (uint)labels.Count)
            throw new ArgumentException(SR.Argument_BadLabel);
        if (labels[jump.Label] == Unmarked)
            throw new ArgumentException(SR.Format(SR.Argument_LabelUnmarked, jump.Label, method.Name));
        int distance = labels[jump.Label] - jump.Origin;
        if (jump.Size == 4)
            BinaryPrimitives.WriteInt32LittleEndian(code.Span[jump.Place..], distance);
        else if (distance == (sbyte)distance)
            code.Span[jump.Place] = (byte)distance;
        else
            throw new NotSupportedException(SR.Format(SR.NotSupported_IllegalOneByteBranch, jump.Place, distance));
    }

    // ---- Plain operands

    // The depth is only an upper bound: a call is taken to add one value, and to remove none.
    public override void Emit(OpCode opcode)
    {
        if (opcode.Size != 1)
            code.Add8(opcode.Value >> 8);
        code.Add8(opcode.Value);
        depth += opcode.StackBehaviourPush == StackBehaviour.Varpush ? 1 : opcode.EvaluationStackDelta;
        body.MaxStack = Math.Max(body.MaxStack, depth);
    }

    public override void Emit(OpCode opcode, byte arg)
    {
        Emit(opcode);
        code.Add8(arg);
    }

    public override void Emit(OpCode opcode, short arg)
    {
        Emit(opcode);
        code.Add16(arg);
    }

    public override void Emit(OpCode opcode, long arg)
    {
        Emit(opcode);
        code.Add64(arg);
    }

    public override void Emit(OpCode opcode, float arg) => EmitWord(opcode, BitConverter.SingleToInt32Bits(arg));

    public override void Emit(OpCode opcode, double arg) => Emit(opcode, BitConverter.DoubleToInt64Bits(arg));

    public override void Emit(OpCode opcode, int arg)
    {
        if (opcode == OpCodes.Ldc_I4 && arg is >= -1 and <= 8)
            Emit(Following(OpCodes.Ldc_I4_0, arg));
        else if (opcode == OpCodes.Ldc_I4 && arg == (sbyte)arg)
            Emit(OpCodes.Ldc_I4_S, (byte)arg);
        else if (arg == (ushort)arg && (opcode == OpCodes.Ldarg || opcode == OpCodes.Ldarga || opcode == OpCodes.Starg))
            EmitVariable(opcode, arg);
        else
            EmitWord(opcode, arg);
    }

    void EmitWord(OpCode opcode, int word)
    {
        Emit(opcode);
        code.Add32(word);
    }

    static OpCode Following(OpCode first, int distance) => new((OpCodeValues)(first.Value + distance), first.m_flags);

    /// <summary>Takes one of the six long forms, from ldarg to stloc, and writes the shortest that will do.</summary>
    void EmitVariable(OpCode opcode, int index)
    {
        if (index < 4 && (opcode == OpCodes.Ldarg || opcode == OpCodes.Ldloc || opcode == OpCodes.Stloc))
        {
            Emit(Following(opcode == OpCodes.Ldarg ? OpCodes.Ldarg_0 : opcode == OpCodes.Ldloc ? OpCodes.Ldloc_0 : OpCodes.Stloc_0, index));
        }
        else if (index <= byte.MaxValue)
        {
            Emit(Following(OpCodes.Ldarg_S, opcode.Value - OpCodes.Ldarg.Value), (byte)index);
        }
        else
        {
            Emit(opcode, (short)index);
        }
    }

    // ---- Locals

    public override LocalBuilder DeclareLocal(Type localType, bool pinned)
    {
        ArgumentNullException.ThrowIfNull(localType);
        if (method is EmittedMethod builder)
            builder.Owner.CheckOpen();
        CheckRuntime(localType is RuntimeType, SR.Argument_MustBeRuntimeType, null);
        locals.Add(new EmittedLocal(this, localType, locals.Count, pinned));
        return locals[^1];
    }

    public override void Emit(OpCode opcode, LocalBuilder local)
    {
        ArgumentNullException.ThrowIfNull(local);
        if (local is not EmittedLocal own || own.Owner != this)
            throw new ArgumentException(SR.Argument_UnmatchedMethodForLocal, nameof(local));
        int index = local.LocalIndex;
        if (opcode == OpCodes.Ldloc || opcode == OpCodes.Stloc || opcode == OpCodes.Ldloca)
            EmitVariable(opcode, index);
        else if (opcode.OperandType == OperandType.InlineNone)
            Emit(opcode);
        else if (!OpCodes.TakesSingleByteArgument(opcode))
            Emit(opcode, (short)index);
        else if (index <= byte.MaxValue)
            Emit(opcode, (byte)index);
        else
            throw new InvalidOperationException(SR.InvalidOperation_BadInstructionOrIndexOutOfBound);
    }

    public override void BeginScope() => ChangeScope(1);

    public override void EndScope() => ChangeScope(-1);

    public override void UsingNamespace(string usingNamespace)
    {
        ChangeScope(0);
        ArgumentException.ThrowIfNullOrEmpty(usingNamespace);
    }

    void ChangeScope(int change)
    {
        if (method is DynamicMethod)
            throw new NotSupportedException(SR.InvalidOperation_NotAllowedInDynamicMethod);
        if (openScopes + change < 0)
            throw new ArgumentException(SR.Argument_UnmatchingSymScope);
        openScopes += change;
    }

    // ---- Tokens

    void CheckRuntime(bool isRuntime, string message, string? name)
    {
        if (!isRuntime && method is DynamicMethod)
            throw new ArgumentException(message, name);
    }

    int TokenOf(Type type, string name)
    {
        ArgumentNullException.ThrowIfNull(type, name);
        CheckRuntime(type is RuntimeType, SR.Argument_MustBeRuntimeType, null);
        return scope.Add(Table.TypeRef, type);
    }

    public override void Emit(OpCode opcode, Type cls) => EmitWord(opcode, TokenOf(cls, nameof(cls)));

    public override void Emit(OpCode opcode, string str)
    {
        ArgumentNullException.ThrowIfNull(str);
        EmitWord(opcode, scope.Add(TokenScope.Strings, str));
    }

    public override void Emit(OpCode opcode, FieldInfo field)
    {
        ArgumentNullException.ThrowIfNull(field);
        CheckRuntime(Natives.IsRuntime(field), SR.Argument_MustBeRuntimeFieldInfo, nameof(field));
        EmitWord(opcode, scope.Add(Table.MemberRef, field));
    }

    public override void Emit(OpCode opcode, ConstructorInfo con)
    {
        ArgumentNullException.ThrowIfNull(con);
        CheckRuntime(Natives.IsRuntime(con), SR.Argument_MustBeRuntimeMethodInfo, nameof(con));
        EmitWord(opcode, scope.Add(Table.MemberRef, con is EmittedConstructor builder ? builder.Method : con));
    }

    public override void Emit(OpCode opcode, MethodInfo meth)
    {
        ArgumentNullException.ThrowIfNull(meth);
        CheckRuntime(Natives.IsRuntime(meth) || meth is DynamicMethod, SR.Argument_MustBeRuntimeMethodInfo, nameof(meth));
        if (meth is DynamicMethod && (opcode == OpCodes.Ldtoken || opcode == OpCodes.Ldftn || opcode == OpCodes.Ldvirtftn))
            throw new ArgumentException(SR.Argument_InvalidOpCodeOnDynamicMethod);
        if (meth is DynamicMethod && method is not DynamicMethod)
            throw new InvalidOperationException(SR.InvalidOperation_CannotImportGlobalFromDifferentModule);
        EmitWord(opcode, scope.Add(Table.MemberRef, meth));
    }

    public override void EmitCall(OpCode opcode, MethodInfo methodInfo, Type[]? optionalParameterTypes)
    {
        ArgumentNullException.ThrowIfNull(methodInfo);
        if (opcode != OpCodes.Call && opcode != OpCodes.Callvirt && opcode != OpCodes.Newobj)
            throw new ArgumentException(SR.Argument_NotMethodCallOpcode, nameof(opcode));
        if (method is DynamicMethod && methodInfo.ContainsGenericParameters)
            throw new ArgumentException(SR.Argument_GenericsInvalid, nameof(methodInfo));
        if (optionalParameterTypes is { Length: > 0 })
            CheckVariadic(methodInfo.CallingConvention);
        Emit(opcode, methodInfo);
    }

    // No variadic call can run on Linux, so the optional parameters need no place in a signature.
    static void CheckVariadic(CallingConventions conventions)
    {
        if ((conventions & CallingConventions.VarArgs) == 0)
            throw new InvalidOperationException(SR.InvalidOperation_NotAVarArgCallingConvention);
    }

    public override void EmitCalli(OpCode opcode, CallingConventions callingConvention, Type? returnType, Type[]? parameterTypes,
                                   Type[]? optionalParameterTypes)
    {
        if (optionalParameterTypes is not null)
            CheckVariadic(callingConvention);
        EmitIndirectCall(Convention.Of(callingConvention), returnType, parameterTypes);
    }

    public override void EmitCalli(OpCode opcode, CallingConvention unmanagedCallConv, Type? returnType, Type[]? parameterTypes) =>
        EmitIndirectCall(Convention.Of(unmanagedCallConv), returnType, parameterTypes);

    void EmitIndirectCall(int convention, Type? result, Type[]? parameters) =>
        EmitWord(OpCodes.Calli, scope.Add(Table.Signature, new CallSignature(convention, new(result), Modified.List(parameters))));

    public override void Emit(OpCode opcode, SignatureHelper signature)
    {
        ArgumentNullException.ThrowIfNull(signature);
        EmitWord(opcode, scope.Add(Table.Signature, signature.GetSignature()));
    }

    // ---- Branches

    public override Label DefineLabel()
    {
        labels.Add(Unmarked);
        return CreateLabel(labels.Count - 1);
    }

    public override void MarkLabel(Label loc)
    {
        if ((uint)loc.Id >= (uint)labels.Count)
            throw new ArgumentException(SR.Argument_InvalidLabel);
        if (labels[loc.Id] != Unmarked)
            throw new ArgumentException(SR.Argument_RedefinedLabel);
        labels[loc.Id] = code.Length;
    }

    public override void Emit(OpCode opcode, Label label)
    {
        int size = OpCodes.TakesSingleByteArgument(opcode) ? 1 : 4;
        if (size == 1)
            Emit(opcode, (byte)0);
        else
            EmitWord(opcode, 0);
        jumps.Add(new Jump(label, code.Length - size, size, code.Length));
    }

    public override void Emit(OpCode opcode, Label[] labels)
    {
        ArgumentNullException.ThrowIfNull(labels);
        EmitWord(opcode, labels.Length);
        int origin = code.Length + 4 * labels.Length;
        foreach (Label label in labels)
        {
            jumps.Add(new Jump(label, code.Length, 4, origin));
            code.Add32(0);
        }
    }

    // ---- Exception blocks. An inner one ends first, so its clauses come first, as they must.

    Block Current => block ?? throw new NotSupportedException(SR.Argument_NotInExceptionBlock);

    public override Label BeginExceptionBlock()
    {
        block = new Block(block, code.Length, DefineLabel());
        return block.Exit;
    }

    /// <summary>Ends the protected code or the last handler.</summary>
    void EndPart(Block current)
    {
        if (current.Last is { Kind: Body.Handler.Finally or Body.Handler.Fault })
            Emit(OpCodes.Endfinally);
        else
            Emit(OpCodes.Leave, current.Exit);
        if (current.Last is { } last)
            last.End = code.Length;
    }

    void BeginHandler(Body.Handler kind, int typeToken)
    {
        Block current = Current;
        EndPart(current);
        int tryEnd = current.Handlers.Count > 0 ? current.Handlers[0].TryEnd : code.Length;
        bool isFilter = kind == Body.Handler.Filter;
        current.Handlers.Add(new Handler(kind, tryEnd, isFilter ? Unmarked : code.Length, isFilter ? code.Length : typeToken));
        depth++;
    }

    public override void BeginExceptFilterBlock() => BeginHandler(Body.Handler.Filter, 0);

    public override void BeginFaultBlock() => BeginHandler(Body.Handler.Fault, 0);

    public override void BeginCatchBlock(Type? exceptionType)
    {
        if (!Current.IsInFilter)
        {
            BeginHandler(Body.Handler.Catch, TokenOf(exceptionType!, nameof(exceptionType)));
            return;
        }
        if (exceptionType is not null)
            throw new ArgumentException(SR.Argument_ShouldNotSpecifyExceptionType);
        Emit(OpCodes.Endfilter);
        Current.Last!.Start = code.Length;
        depth++;
    }

    // A finally also protects the handlers before it. They leave to a last instruction inside its range, which leaves that.
    public override void BeginFinallyBlock()
    {
        Block current = Current;
        if (current.Last is not null)
            EndPart(current);
        MarkLabel(current.Exit);
        current.Exit = DefineLabel();
        Emit(OpCodes.Leave, current.Exit);
        current.Handlers.Add(new Handler(Body.Handler.Finally, code.Length, code.Length, 0));
    }

    public override void EndExceptionBlock()
    {
        Block current = Current;
        if (current.Last is null || current.IsInFilter)
            throw new InvalidOperationException(SR.Argument_BadExceptionCodeGen);
        EndPart(current);
        MarkLabel(current.Exit);
        foreach (Handler handler in current.Handlers)
            body.AddClause(handler.Kind, current.Start, handler.TryEnd, handler.Start, handler.End, handler.TypeOrFilter);
        block = current.Outer;
    }
}

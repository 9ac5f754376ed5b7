// What MethodBase.GetMethodBody gives.
using System;
using System.Collections.Generic;
using System.Reflection;

namespace Ilc;

sealed unsafe class LoadedBody(MethodCore method, BodyFacts facts, ClauseFacts[] clauses) : MethodBody
{
    internal static LoadedBody? Of(MethodCore method)
    {
        if (method.Row.Row == 0 || (method.Implementation & MethodImplAttributes.CodeTypeMask) != MethodImplAttributes.IL)
            return null;
        // If there are clauses, the first answer counts them.
        for (var facts = new BodyFacts(); ;)
        {
            var clauses = new ClauseFacts[facts.ClauseCount];
            fixed (ClauseFacts* room = clauses)
            {
                facts.Clauses = room;
                if (Questions.Ask(Question.Body, method.Row.Owner.Home.Handle, method.Row.Row, &facts) == null)
                    return null;
            }
            if (facts.ClauseCount == clauses.Length)
                return new LoadedBody(method, facts, clauses);
        }
    }

    public override int LocalSignatureMetadataToken => facts.LocalsToken;

    public override int MaxStackSize => facts.MaxStack;

    public override bool InitLocals => facts.ZeroesLocals;

    public override byte[] GetILAsByteArray() =>
        method.Owner.Home.Builder?.CodeOf(method.Row.Row) is { } emitted ? [.. emitted] : new ReadOnlySpan<byte>(facts.Code, facts.CodeSize).ToArray();

    public override IList<LocalVariableInfo> LocalVariables => field ??= Array.AsReadOnly(facts.LocalsToken == 0 ? [] : ReadLocals());

    LocalVariableInfo[] ReadLocals()
    {
        LoadedModule home = method.Row.Owner.Home;
        var reader = new SignatureReader(home, home.Blob(Column.SignatureBlob, Tokens.RowOf(facts.LocalsToken)), method.Context);
        var locals = new LocalVariableInfo[reader.ReadHeader()];
        for (int i = 0; i < locals.Length; i++)
            locals[i] = new Local(i, reader.ReadPrefixes(), reader.ReadType().Type);
        return locals;
    }

    public override IList<ExceptionHandlingClause> ExceptionHandlingClauses => field ??= Array.AsReadOnly(ReadClauses());

    ExceptionHandlingClause[] ReadClauses()
    {
        var all = new ExceptionHandlingClause[clauses.Length];
        for (int i = 0; i < all.Length; i++)
            all[i] = new Clause(method, clauses[i]);
        return all;
    }

    sealed class Local(int index, bool isPinned, Type type) : LocalVariableInfo
    {
        public override int LocalIndex => index;

        public override bool IsPinned => isPinned;

        public override Type LocalType => type;
    }

    sealed class Clause(MethodCore method, ClauseFacts facts) : ExceptionHandlingClause
    {
        public override ExceptionHandlingClauseOptions Flags => facts.Kind;

        public override int TryOffset => facts.TryStart;

        public override int TryLength => facts.TryEnd - facts.TryStart;

        public override int HandlerOffset => facts.HandlerStart;

        public override int HandlerLength => facts.HandlerEnd - facts.HandlerStart;

        public override int FilterOffset => Flags == ExceptionHandlingClauseOptions.Filter ? facts.TokenOrFilter : base.FilterOffset;

        public override Type CatchType => Flags == ExceptionHandlingClauseOptions.Clause
            ? Resolver.Load(method.Row.Owner.Home, facts.TokenOrFilter, method.Context).Type
            : throw new InvalidOperationException(SR.Arg_EHClauseNotClause);

        public override string ToString() =>
            $"Flags={Flags}, TryOffset={TryOffset}, TryLength={TryLength}, HandlerOffset={HandlerOffset}, HandlerLength={HandlerLength}" +
            (Flags == ExceptionHandlingClauseOptions.Clause ? $", CatchType={CatchType}" :
             Flags == ExceptionHandlingClauseOptions.Filter ? $", FilterOffset={FilterOffset}" : "");
    }
}

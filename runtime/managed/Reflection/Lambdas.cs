// Expression.Lambda without a type argument makes an Expression<TDelegate> by reflection. If no compiled code mentions
// that instantiation, none can ask for it either, and one class stands in for them all.
extern alias expressions;

using System;
using System.Collections.Generic;
using System.Collections.ObjectModel;
using System.Reflection;
using expressions::System.Linq.Expressions;

namespace Ilc;

sealed class UntypedLambda(Type delegateType, Expression body, string? name, bool isTailCall, IReadOnlyList<ParameterExpression> parameters)
    : ExpressionN<MadeDelegate>(body, parameters)
{
    internal Type DelegateType => delegateType;

    public override Type PublicType => typeof(Expression<>).MakeGenericType(delegateType);

    public override string NameCore => name!;

    public override bool TailCallCore => isTailCall;

    public override Expression<MadeDelegate> Rewrite(Expression body, ParameterExpression[]? parameters)
    {
        ReadOnlyCollection<ParameterExpression> list = parameters == null ? Parameters : new(parameters);
        ValidateLambdaArgs(delegateType, ref body, list, nameof(delegateType));
        return new UntypedLambda(delegateType, body, name, isTailCall, list);
    }

    internal static unsafe LambdaExpression Create(Type delegateType, Expression body, string? name, bool isTailCall, ReadOnlyCollection<ParameterExpression> parameters)
    {
        const BindingFlags Flags = BindingFlags.NonPublic | BindingFlags.Static | BindingFlags.DoNotWrapExceptions;
        var typed = (RuntimeType)typeof(Expression<>).MakeGenericType(delegateType);
        if (typed._pUnderlyingEEType == null)
            return new UntypedLambda(delegateType, body, name, isTailCall, parameters);
        return (LambdaExpression)typed.GetMethod("Create", Flags)!.Invoke(null, Flags, null, [body, name, isTailCall, parameters], null)!;
    }
}

[WithMetadata, Replaces("System.Linq.Expressions.Expression", "System.Linq.Expressions")]
static class LambdaFactoryBodies
{
    public static LambdaExpression CreateLambda(Type delegateType, Expression body, string? name, bool isTailCall, ReadOnlyCollection<ParameterExpression> parameters) =>
        UntypedLambda.Create(delegateType, body, name, isTailCall, parameters);
}

[WithMetadata, Replaces("System.Linq.Expressions.Expression`1", "System.Linq.Expressions")]
static class TypedLambdaBodies
{
    public static Type get_TypeCore<T>(Expression<T> self) =>
        typeof(T) == typeof(MadeDelegate) ? ((UntypedLambda)(object)self).DelegateType : typeof(T);

    public static Expression<T> Update<T>(Expression<T> self, Expression body, IEnumerable<ParameterExpression>? parameters)
    {
        if (typeof(T) != typeof(MadeDelegate))
            return self.Update(body, parameters);
        ParameterExpression[] list = [.. parameters ?? []];
        return body == self.Body && self.SameParameters(list) ? self : self.Rewrite(body, list);
    }
}

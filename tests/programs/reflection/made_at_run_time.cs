// Checks lambdas and delegates whose types no compiled code mentions, queries, dynamic, and the methods of stack frames.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Linq.Expressions;
using System.Reflection;
using System.Runtime.CompilerServices;

public record Line(string Sku, int Count);

class Doubler : ExpressionVisitor
{
    protected override Expression VisitConstant(ConstantExpression node) => Expression.Constant(2 * (long)node.Value);
}

public static class Program
{
    public static string Join(Line line, long a, Guid b, short c, byte d) => $"{line.Sku} {a} {c} {d}";

    static void MadeDelegates()
    {
        MethodInfo join = typeof(Program).GetMethod(nameof(Join));
        ParameterExpression[] all = [.. join.GetParameters().Select(each => Expression.Parameter(each.ParameterType))];
        LambdaExpression lambda = Expression.Lambda(
            Expression.Call(join, [all[0], Expression.Add(all[1], Expression.Constant(10L)), .. all[2..]]), all);
        object[] values = [new Line("a", 1), 2, Guid.Empty, (short)3, (byte)4];
        Delegate made = ((LambdaExpression)new Doubler().Visit(lambda)).Compile();
        GC.Collect();
        Console.WriteLine($"{made.GetType() == lambda.Type} {made.GetType()} {made.DynamicInvoke(values)}");
        Console.WriteLine($"{made is Func<object>} {(object)made is IEnumerable<Line>} {Expression.Quote(lambda).Type.Name}");
        Console.WriteLine(Delegate.Combine(made, join.CreateDelegate(lambda.Type)).DynamicInvoke(values));

        values[1] = 5L;
        Expression inner = Expression.Invoke(lambda, values.Select(value => Expression.Constant(value)));
        Console.WriteLine(Expression.Lambda<Func<string>>(inner).Compile()());
        try { made.DynamicInvoke(1); }
        catch (TargetParameterCountException) { Console.WriteLine("too few"); }
    }

    static void Queries(string property)
    {
        IQueryable<Line> lines = new List<Line> { new("b", 2), new("a", 5), new("c", 0) }.AsQueryable().Where(line => line.Count > 0);
        ParameterExpression each = Expression.Parameter(typeof(Line));
        Expression key = Expression.Property(each, property);
        Expression sorted = Expression.Call(typeof(Queryable), "OrderBy", [typeof(Line), key.Type], lines.Expression,
                                            Expression.Quote(Expression.Lambda(key, each)));
        dynamic first = lines.Provider.CreateQuery<Line>(sorted).First();
        Console.WriteLine($"{first.Sku.ToUpper()} {first.Count * 2}");
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Frames(int overload) => throw new IOException();

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Frames(string overload)
    {
        Console.WriteLine($"{new StackFrame(0).GetMethod()} {Assembly.GetCallingAssembly().GetName().Name}");
        try { Frames(1); }
        catch (IOException failure) { Console.WriteLine($"{failure.TargetSite} {failure.Source}"); }
        Console.WriteLine(typeof(Line).Assembly.GetReferencedAssemblies().Single(name => name.Name == "System.Runtime"));
    }

    static void Main()
    {
        MadeDelegates();
        Queries("Sku");
        Frames("");
        new int[3].Initialize();
    }
}

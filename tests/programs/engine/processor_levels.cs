// Code that is made at run time gets the same answers about the processor as the executable's, and passes wide vectors
// to it and back. The output is the same on every processor.
using System;
using System.Linq.Expressions;
using System.Numerics;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.Intrinsics;
using System.Runtime.Intrinsics.X86;

public static class Program
{
    static T Emitted<T>(Type type, string property)
    {
        var method = new DynamicMethod("Ask", typeof(T), null);
        ILGenerator code = method.GetILGenerator();
        code.Emit(OpCodes.Call, type.GetProperty(property).GetMethod);
        code.Emit(OpCodes.Ret);
        return method.CreateDelegate<Func<T>>()();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static Vector256<int> Subtract(Vector256<int> left, Vector256<int> right) =>
        Avx2.IsSupported ? Avx2.Subtract(left, right) : left - right;

    static void Main()
    {
        foreach ((Type type, bool answer) in new[] {
                     (typeof(Avx), Avx.IsSupported), (typeof(Avx2), Avx2.IsSupported), (typeof(Fma), Fma.IsSupported),
                     (typeof(Bmi2.X64), Bmi2.X64.IsSupported), (typeof(Lzcnt), Lzcnt.IsSupported), (typeof(Aes), Aes.IsSupported),
                     (typeof(Pclmulqdq), Pclmulqdq.IsSupported), (typeof(Sse42), Sse42.IsSupported) })
            Console.WriteLine($"{type.FullName}: {Emitted<bool>(type, "IsSupported") == answer}");
        Console.WriteLine(Emitted<bool>(typeof(Vector256), "IsHardwareAccelerated") == Vector256.IsHardwareAccelerated);
        Console.WriteLine(Emitted<int>(typeof(Vector<short>), "Count") == Vector<short>.Count);

        // The test is here, and the use in the new code.
        ParameterExpression x = Expression.Parameter(typeof(Vector256<int>)), y = Expression.Parameter(typeof(Vector256<int>));
        Expression sum = Avx2.IsSupported ? Expression.Call(typeof(Avx2).GetMethod("Add", [x.Type, y.Type]), x, y) : Expression.Add(x, y);
        var twice = Expression.Lambda<Func<Vector256<int>, Vector256<int>, Vector256<int>>>(
            Expression.Call(typeof(Program).GetMethod("Subtract"), sum, Expression.Negate(y)), x, y).Compile();
        Vector256<int> total = Vector256<int>.Zero;
        for (int i = 0; i < 20000; i++)
            total = twice(total, Vector256<int>.Indices);
        Console.WriteLine(total);

        ParameterExpression block = Expression.Parameter(typeof(Vector128<byte>));
        Console.WriteLine(!Aes.IsSupported || Aes.InverseMixColumns(Vector128<byte>.Indices) ==
            Expression.Lambda<Func<Vector128<byte>, Vector128<byte>>>(Expression.Call(typeof(Aes).GetMethod("InverseMixColumns"), block), block)
                .Compile()(Vector128<byte>.Indices));
    }
}

// A DynamicMethod takes over the place of a collected one, which called more or fewer others than it does.
using System;
using System.Reflection.Emit;

static DynamicMethod Sum(int value, int calls)
{
    var method = new DynamicMethod("Sum", typeof(int), Type.EmptyTypes, restrictedSkipVisibility: true);
    ILGenerator il = method.GetILGenerator();
    il.Emit(OpCodes.Ldc_I4, value);
    for (int i = 0; i < calls; i++)
    {
        il.Emit(OpCodes.Call, Sum(value + i, 0));
        il.Emit(OpCodes.Add);
    }
    il.Emit(OpCodes.Ret);
    return method;
}

foreach (int calls in new[] { 3, 0, 1, 4, 2, 0 })
{
    int total = 0;
    for (int i = 0; i < 40; i++)
        total += Sum(i, calls).CreateDelegate<Func<int>>()();
    Console.WriteLine($"{calls} calls: {total}");
    GC.Collect();
    GC.WaitForPendingFinalizers();
    GC.Collect();
}

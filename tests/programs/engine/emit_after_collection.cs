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

// The code holds the addresses of its strings and callees, which lie among garbage, so a collection would like to move them.
var texts = new Func<string>[100];
for (int i = 0; i < texts.Length; i++)
{
    var method = new DynamicMethod("Text", typeof(string), Type.EmptyTypes);
    ILGenerator il = method.GetILGenerator();
    il.Emit(OpCodes.Call, Sum(i, 0));
    il.Emit(OpCodes.Pop);
    il.Emit(OpCodes.Ldstr, "text " + i);
    il.Emit(OpCodes.Ret);
    (texts[i] = method.CreateDelegate<Func<string>>())();
}
GC.Collect(2, GCCollectionMode.Aggressive);
int right = 0;
for (int i = 0; i < texts.Length; i++)
    right += texts[i]() == "text " + i ? 1 : 0;
Console.WriteLine($"{right} texts");

// Computes with long decimals.
#:package PeterO.Numbers@1.8.2
using PeterO.Numbers;

var context = EContext.ForPrecision(60);
var total = EDecimal.Zero;
for (int i = 1; i < 600; i++)
    total = total.Add(EDecimal.FromString($"{i}.125").Sqrt(context).Divide(EDecimal.FromInt32(i + 2), context).Pow(3, context), context);
Console.WriteLine(total);

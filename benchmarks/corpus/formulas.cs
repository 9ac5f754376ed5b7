// Parses and evaluates formulas, by visitors.
#:package NCalcSync@7.4.0
using NCalc;

double total = 0;
for (int round = 0; round < 200; round++)
{
    var formula = new Expression($"if(x > {round} and x % 3 = 0, Sqrt(x * 2.5) + Max(x, 7), (x - 1) * (x + {round}) / 4.0)");
    for (int x = 0; x < 200; x++)
    {
        formula.Parameters["x"] = x;
        total += Convert.ToDouble(formula.Evaluate());
    }
}
Console.WriteLine(Math.Round(total));

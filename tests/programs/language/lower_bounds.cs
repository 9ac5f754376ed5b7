// Checks rectangular arrays whose indices do not start at zero.
using System;
using System.Linq;

var grid = (int[,])Array.CreateInstance(typeof(int), [2, 3], [-1, 10]);
for (int row = grid.GetLowerBound(0); row <= grid.GetUpperBound(0); row++)
    for (int column = grid.GetLowerBound(1); column <= grid.GetUpperBound(1); column++)
        grid[row, column] = row * 100 + column;
foreach (int cell in grid)
    Console.Write($"{cell} ");
Console.WriteLine(string.Join(",", grid.Cast<int>()));

var copy = (int[,])grid.Clone();
copy[0, 12]++;
Console.WriteLine($"{copy.GetValue(0, 12)} {grid[0, 12]} {copy.GetLowerBound(1)}");
Array.Clear(copy, -1, 2);
Console.WriteLine(string.Join(",", copy.Cast<int>()));

var names = (string[,])Array.CreateInstanceFromArrayType(typeof(string[,]), [1, 1], [int.MaxValue, int.MinValue]);
names[int.MaxValue, int.MinValue] = "corner";
Console.WriteLine(names.GetValue(int.MaxValue, int.MinValue));

Try(() => grid[0, 0]);
Try(() => grid[1, 10]);
Try(() => Array.CreateInstance(typeof(int), [2, 2], [0, int.MaxValue]));
Try(() => Array.CreateInstance(typeof(int), [2], [0]));

static void Try(Func<object> action)
{
    try { Console.WriteLine(action()); }
    catch (Exception e) { Console.WriteLine(e.GetType().Name); }
}

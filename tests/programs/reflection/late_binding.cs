// Checks `dynamic` in a program that has no other reflection to keep what the binder looks at.
using System;
using System.Collections.Generic;
using System.Text;

dynamic shelf = new Shelf { Boxes = { new Box { Weight = 1.5m }, new Box { Weight = 4 } } };
shelf.Number += 4;
Console.WriteLine(shelf.Boxes[0].Weight * shelf.Number);
Console.WriteLine(shelf.Boxes.Count);
Console.WriteLine(shelf.Built.AddDays(1).Day);
Console.WriteLine(Shelf.Kind(shelf.Number));
Console.WriteLine(Math.Max(shelf.Number, 2));
foreach (var box in shelf.Boxes)
    Console.WriteLine(box.Weight);

dynamic text = new StringBuilder("a");
Console.WriteLine(text.Append(2).Length);

public class Box
{
    public decimal Weight { get; set; }
}

public class Shelf
{
    public int Number { get; set; }
    public DateTime Built { get; } = new(2020, 2, 28);
    public List<Box> Boxes { get; } = [];

    public static string Kind<T>(T value) => typeof(T).Name;
}

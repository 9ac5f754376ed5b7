// Keeps versions of immutable collections of records.
#:property ImplicitUsings=enable
using System.Collections.Immutable;

var random = new Random(1);
var history = new Stack<State>([new State([], [])]);
for (int i = 0; i < 100_000; i++)
{
    var (cells, log) = history.Peek();
    var cell = new Cell(random.Next(60), random.Next(60));
    if (i % 3 == 2)
        history.Pop();
    else
        history.Push(new State(cells.SetItem(cell, cells.GetValueOrDefault(cell) + 1), log.Insert(log.Count / 2, cell)));
}
Console.WriteLine(history.Peek().Cells.Count);

record Cell(int Row, int Column);

record State(ImmutableDictionary<Cell, int> Cells, ImmutableList<Cell> Log);

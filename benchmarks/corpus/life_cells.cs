// Steps a set of cells.
#:property ImplicitUsings=enable
var random = new Random(1);
HashSet<(int X, int Y)> alive = [.. Enumerable.Range(0, 3000).Select(_ => (random.Next(90), random.Next(90)))];
for (int step = 0; step < 150; step++)
{
    var neighbours = new Dictionary<(int, int), int>();
    foreach (var cell in alive)
        foreach (var next in Around(cell))
            neighbours[next] = neighbours.GetValueOrDefault(next) + 1;
    alive = [.. neighbours.Where(pair => pair.Value == 3 || (pair.Value == 2 && alive.Contains(pair.Key))).Select(pair => pair.Key)];
}
Console.WriteLine(alive.Count);

static IEnumerable<(int, int)> Around((int X, int Y) cell)
{
    for (int i = 0; i < 9; i++)
        if (i != 4)
            yield return (cell.X + i % 3 - 1, cell.Y + i / 3 - 1);
}

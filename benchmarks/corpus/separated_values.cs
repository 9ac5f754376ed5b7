// Reads and writes separated values, with vector instructions.
#:package Sep@0.18.0
using nietras.SeparatedValues;

string text = "id;name;price\n" + string.Concat(Enumerable.Range(0, 20_000).Select(i => $"{i};item number {i % 300};{i % 97}.25\n"));
double total = 0;
for (int round = 0; round < 10; round++)
{
    using var reader = Sep.Reader().FromText(text);
    using var writer = Sep.Writer().ToText();
    foreach (var row in reader)
    {
        total += row["price"].Parse<double>();
        using var copy = writer.NewRow();
        copy["name"].Set(row["name"].Span);
    }
}
Console.WriteLine(total);

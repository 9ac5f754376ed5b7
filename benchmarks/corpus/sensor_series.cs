// Writes, reads and sorts floats.
#:property ImplicitUsings=enable
var random = new Random(1);
double total = 0;
for (int round = 0; round < 20; round++)
{
    var text = new StringWriter();
    for (int i = 0; i < 5000; i++)
        text.WriteLine(Math.Round(random.NextDouble() * 100, 5));
    List<double> values = [];
    var reader = new StringReader(text.ToString());
    while (reader.ReadLine() is { } line)
        values.Add(double.Parse(line));
    values.Sort();
    total += values[values.Count / 2];
}
Console.WriteLine(total);

// Parses, groups and formats money and dates.
#:property ImplicitUsings=enable
using System.Globalization;
using System.Text;

string[] lines = [.. Enumerable.Range(0, 20_000).Select(i => $"2024-{1 + i % 12:D2}-{1 + i % 28:D2},acct{i % 90},{i % 977}.{i % 100:D2}")];
long total = 0;
for (int round = 0; round < 10; round++)
{
    var sums = new SortedDictionary<string, decimal>(StringComparer.Ordinal);
    foreach (string[] fields in lines.Select(line => line.Split(',')))
    {
        string key = fields[1] + DateOnly.Parse(fields[0], CultureInfo.InvariantCulture).Month;
        sums[key] = sums.GetValueOrDefault(key) + decimal.Parse(fields[2], CultureInfo.InvariantCulture);
    }
    var report = new StringBuilder();
    foreach (var (key, sum) in sums)
        report.AppendLine($"{key,-12} {sum:N2}");
    total += report.Length;
}
Console.WriteLine(total);

// Compares texts.
#:package DiffPlex@1.9.0
using DiffPlex.DiffBuilder;

var random = new Random(1);
string Text() => string.Join('\n', Enumerable.Range(0, 1500).Select(i => $"line {i} holds value {random.Next(8) / 7} and more words"));
long total = 0;
for (int round = 0; round < 20; round++)
    total += SideBySideDiffBuilder.Diff(Text(), Text()).NewText.Lines.Count;
Console.WriteLine(total);

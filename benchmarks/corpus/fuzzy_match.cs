// Finds the closest of many texts.
#:package FuzzySharp@2.0.2
using FuzzySharp;

string[] names = [.. Enumerable.Range(0, 300).Select(i => $"north {i * 7919 % 1000} harbour street number {i}")];
long total = 0;
for (int round = 0; round < 25; round++)
    total += Process.ExtractOne($"harbor st {round * 11} north", names).Score;
Console.WriteLine(total);

// Parses and writes TOML.
#:package Tomlyn@0.19.0
using Tomlyn;

string text = string.Concat(Enumerable.Range(0, 300).Select(i =>
    $"[server.s{i}]\nname = \"host {i}\" # a note\nports = [{i}, 8080]\nload = {i}.25\nup = true\n"));
long total = 0;
for (int round = 0; round < 15; round++)
    total += Toml.FromModel(Toml.ToModel(text)).Length;
Console.WriteLine(total);

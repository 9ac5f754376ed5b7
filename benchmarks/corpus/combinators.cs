// Parses with combinators.
#:package Pidgin@3.5.1
using Pidgin;
using static Pidgin.Parser;

Parser<char, int> sum = null!;
var atom = Num.Or(Rec(() => sum).Between(Char('('), Char(')'))).Or(Letter.AtLeastOnceString().Select(name => name.Length));
var product = atom.Between(SkipWhitespaces).SeparatedAtLeastOnce(Char('*')).Select(items => items.Aggregate((a, b) => a * b % 1000));
sum = product.SeparatedAtLeastOnce(Char('+')).Select(items => items.Sum());
string text = string.Join(" + ", Enumerable.Range(0, 2000).Select(i => $"({i} + width * (3 + {i % 9})) * 2"));
long total = 0;
for (int round = 0; round < 30; round++)
    total += sum.ParseOrThrow(text);
Console.WriteLine(total);

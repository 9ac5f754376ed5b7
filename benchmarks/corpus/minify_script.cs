// Minifies JavaScript, by visitors over a tree.
#:package NUglify@1.24.0
using NUglify;

string script = string.Concat(Enumerable.Range(0, 200).Select(i => $$"""
    function total{{i}}(items, rate) { var sum = 0;
        for (var at = 0; at < items.length; at++) { if (items[at].kind === 'sale' && rate > {{i}}) sum += items[at].price * rate; else sum -= 1; }
        return { name: "total" + {{i}}, value: sum }; }

    """));
long total = 0;
for (int round = 0; round < 6; round++)
    total += Uglify.Js(script).Code.Length;
Console.WriteLine(total);

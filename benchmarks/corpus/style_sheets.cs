// Parses and prints style sheets.
#:package ExCSS@4.3.2
using ExCSS;

string css = string.Concat(Enumerable.Range(0, 300).Select(i =>
    $".row{i} > a:hover, #id{i} {{ color: #{i:x3}; margin: {i}px 2em; font-weight: bold; background: url(a{i}.png) }}\n"));
long total = 0;
for (int round = 0; round < 6; round++)
    total += new StylesheetParser().Parse(css).ToCss().Length;
Console.WriteLine(total);

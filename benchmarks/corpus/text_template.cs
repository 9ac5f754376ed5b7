// Renders a template.
#:package Scriban@5.5.1
using Scriban;

var template = Template.Parse("""
    {{ func price(n); ret n * 3 + n % 7; end }}
    {{ for i in 1..400 }}<li>{{ 'item ' + i | string.upcase }} {{ if i % 3 == 0 }}{{ price i }}{{ else }}{{ [i, 2] | array.join '-' }}{{ end }}</li>
    {{ end }}
    """);
long total = 0;
for (int round = 0; round < 60; round++)
    total += template.Render(new TemplateContext()).Length;
Console.WriteLine(total);

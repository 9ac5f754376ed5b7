// Renders a template, by walking its tree asynchronously.
#:package Fluid.Core@3.0.0
using Fluid;

var template = new FluidParser().Parse("""
    {% for i in (1..400) %}{% assign price = i | times: 3 | modulo: 17 %}
    <li>{{ name | append: i | upcase }} {% if price > 8 and i != 5 %}{{ price | plus: 1.5 }}{% else %}none{% endif %}</li>
    {% endfor %}
    """);
long total = 0;
for (int round = 0; round < 200; round++)
    total += template.Render(new TemplateContext().SetValue("name", "item")).Length;
Console.WriteLine(total);

// Builds, prints, parses and queries XML.
#:property ImplicitUsings=enable
using System.Xml.Linq;

long total = 0;
for (int round = 0; round < 30; round++)
{
    var catalog = new XElement("catalog", Enumerable.Range(0, 1000).Select(i =>
        new XElement("book", new XAttribute("id", i), new XElement("title", $"Title & {i}"), new XElement("pages", i % 400))));
    total += XElement.Parse(catalog.ToString()).Elements("book").Count(book => (int)book.Element("pages")! > round);
}
Console.WriteLine(total);

// Parses HTML, and queries it with XPath.
#:package HtmlAgilityPack@1.13.1
using HtmlAgilityPack;

string page = "<html><body>" + string.Concat(Enumerable.Range(0, 200).Select(i =>
    $"<div class='row r{i % 7}' id=d{i}><h2>Part {i}</h2><p>Some <b>bold</b> &amp; <a href='/p/{i}'>linked</a> text<ul><li>a<li>b</ul></div>"));
long total = 0;
for (int round = 0; round < 30; round++)
{
    var document = new HtmlDocument();
    document.LoadHtml(page);
    total += document.DocumentNode.SelectNodes("//div[@class]/p/a")!.Count + document.DocumentNode.InnerText.Length;
}
Console.WriteLine(total);

// Parses HTML, and queries it with CSS selectors.
#:package AngleSharp@1.10.5
using AngleSharp.Html.Parser;

string page = "<html><body>" + string.Concat(Enumerable.Range(0, 200).Select(i =>
    $"<div class='row r{i % 7}' id=d{i}><h2>Part {i}</h2><p>Some <b>bold</b> &amp; <a href='/p/{i}'>linked</a> text<ul><li>a<li>b</ul></div>"));
long total = 0;
for (int round = 0; round < 30; round++)
{
    var document = new HtmlParser().ParseDocument(page);
    total += document.QuerySelectorAll("div.r3 > p a[href]").Length + document.DocumentElement.OuterHtml.Length;
}
Console.WriteLine(total);

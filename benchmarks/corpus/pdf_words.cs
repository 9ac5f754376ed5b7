// Writes a PDF, and extracts its words.
#:package PdfPig@0.1.16
using UglyToad.PdfPig;
using UglyToad.PdfPig.Content;
using UglyToad.PdfPig.Core;
using UglyToad.PdfPig.Fonts.Standard14Fonts;
using UglyToad.PdfPig.Writer;

var builder = new PdfDocumentBuilder();
var font = builder.AddStandard14Font(Standard14Font.Helvetica);
for (int number = 0; number < 30; number++)
{
    var page = builder.AddPage(PageSize.A4);
    for (int line = 0; line < 50; line++)
        page.AddText($"Line {line} of page {number} has a few ordinary words", 10, new PdfPoint(40, 780 - line * 14), font);
}
using var document = PdfDocument.Open(builder.Build());
Console.WriteLine(document.GetPages().Sum(page => page.GetWords().Count()));

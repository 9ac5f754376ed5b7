// Writes and reads pictures, with a port of C code.
#:package StbImageSharp@2.30.16
#:package StbImageWriteSharp@1.16.7
using StbImageSharp;
using StbImageWriteSharp;

byte[] pixels = [.. Enumerable.Range(0, 400 * 300 * 3).Select(i => (byte)(i % 1200 / 5 + i / 4800 * (i % 3)))];
long total = 0;
for (int round = 0; round < 8; round++)
{
    var file = new MemoryStream();
    if (round % 4 == 0)
        new ImageWriter().WritePng(pixels, 400, 300, StbImageWriteSharp.ColorComponents.RedGreenBlue, file);
    else
        new ImageWriter().WriteJpg(pixels, 400, 300, StbImageWriteSharp.ColorComponents.RedGreenBlue, file, 80);
    total += ImageResult.FromMemory(file.ToArray()).Data.Length;
}
Console.WriteLine(total);

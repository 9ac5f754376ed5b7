// Packs and unpacks with Deflate and BZip2.
#:package SharpZipLib@1.4.2
using System.Text;
using ICSharpCode.SharpZipLib.BZip2;
using ICSharpCode.SharpZipLib.GZip;

var random = new Random(1);
byte[] plain = Encoding.ASCII.GetBytes(string.Join(' ', Enumerable.Range(0, 100_000).Select(_ => "w" + random.Next(random.Next(1, 3000)))));
for (int round = 0; round < 2; round++)
{
    MemoryStream gzip = new(), bzip = new(), back = new();
    GZip.Compress(new MemoryStream(plain), gzip, false);
    GZip.Decompress(new MemoryStream(gzip.ToArray()), back, false);
    BZip2.Compress(new MemoryStream(plain), bzip, false, 5);
    BZip2.Decompress(new MemoryStream(bzip.ToArray()), back, false);
    Console.WriteLine(back.Length);
}

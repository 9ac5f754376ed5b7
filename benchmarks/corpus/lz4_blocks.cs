// Packs and unpacks with unsafe code.
#:package K4os.Compression.LZ4@1.3.8
using System.Text;
using K4os.Compression.LZ4;

var random = new Random(1);
byte[] plain = Encoding.ASCII.GetBytes(string.Join(' ', Enumerable.Range(0, 100_000).Select(_ => "w" + random.Next(random.Next(1, 3000)))));
long total = 0;
for (int round = 0; round < 20; round++)
    total += LZ4Pickler.Unpickle(LZ4Pickler.Pickle(plain, round % 5 == 0 ? LZ4Level.L06_HC : LZ4Level.L00_FAST)).Length;
Console.WriteLine(total);

// Packs, unpacks and sums blocks, with vector instructions.
#:package Snappier@1.3.2
#:package System.IO.Hashing@10.0.0
using System.IO.Hashing;
using System.Text;
using Snappier;

var random = new Random(1);
byte[] plain = Encoding.ASCII.GetBytes(string.Join(' ', Enumerable.Range(0, 100_000).Select(_ => "w" + random.Next(random.Next(1, 3000)))));
ulong total = 0;
for (int round = 0; round < 30; round++)
{
    byte[] back = Snappy.DecompressToArray(Snappy.CompressToArray(plain));
    total += XxHash3.HashToUInt64(back) + XxHash32.HashToUInt32(back) + Crc32.HashToUInt32(back);
}
Console.WriteLine(total);

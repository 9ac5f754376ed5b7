// Writes and reads records in binary and Base64.
#:property ImplicitUsings=enable
using System.Text;

long total = 0;
for (int round = 0; round < 60; round++)
{
    var file = new MemoryStream();
    var writer = new BinaryWriter(file, Encoding.UTF8);
    for (int i = 0; i < 3000; i++)
    {
        writer.Write(i);
        writer.Write(Uri.EscapeDataString("naïve name " + i));
        writer.Write(TimeSpan.FromSeconds(i).ToString());
    }
    var reader = new BinaryReader(new MemoryStream(Convert.FromBase64String(Convert.ToBase64String(file.ToArray()))));
    for (int i = 0; i < 3000; i++)
        total += reader.ReadInt32() + reader.ReadString().Replace("%20", " ").Length + TimeSpan.Parse(reader.ReadString()).Minutes;
}
Console.WriteLine(total);

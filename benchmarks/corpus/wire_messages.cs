// Writes and reads messages, in binary and as JSON.
#:package Google.Protobuf@3.36.2
using Google.Protobuf;
using Google.Protobuf.WellKnownTypes;

var message = new Struct();
for (int i = 0; i < 100; i++)
    message.Fields["key" + i] = Value.ForList(Value.ForNumber(i * 1.5), Value.ForString("text " + i), Value.ForBool(i % 2 == 0));
long total = 0;
for (int round = 0; round < 1000; round++)
{
    var copy = Struct.Parser.ParseFrom(message.ToByteArray());
    total += round % 10 == 0 ? Struct.Parser.ParseJson(copy.ToString()).Fields.Count : copy.Clone().CalculateSize();
}
Console.WriteLine(total);

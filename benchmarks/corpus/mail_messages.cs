// Writes and parses mail.
#:package MimeKit@4.18.2
using MimeKit;

var body = new BodyBuilder { TextBody = string.Concat(Enumerable.Repeat("Grüße, and a line of ordinary words.\n", 100)) };
body.Attachments.Add("data.bin", new byte[20_000]);
var message = new MimeMessage { Subject = "Monthly répört", Body = body.ToMessageBody(), MessageId = "1@example.com" };
message.To.AddRange(Enumerable.Range(0, 20).Select(i => new MailboxAddress($"Reader {i}", $"reader{i}@example.com")));
long total = 0;
for (int round = 0; round < 400; round++)
{
    var file = new MemoryStream();
    message.WriteTo(file);
    file.Position = 0;
    var copy = MimeMessage.Load(file);
    total += copy.To.Count + copy.TextBody!.Length;
}
Console.WriteLine(total);

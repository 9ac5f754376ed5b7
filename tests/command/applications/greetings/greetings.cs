// Reads a string from its own resources, and from a satellite assembly's.
using System.Globalization;
using System.Resources;

var texts = new ResourceManager("greetings.Texts", typeof(Program).Assembly);
foreach (string culture in new[] { "", "fr", "fr-CA", "de" })
    Console.WriteLine($"{culture}: {texts.GetString("Greeting", new CultureInfo(culture))}");

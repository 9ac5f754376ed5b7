// Converts, formats and parses times.
#:package NodaTime@3.3.7
using NodaTime;
using NodaTime.Text;

var zone = DateTimeZoneProviders.Tzdb["Europe/Paris"];
long total = 0;
for (int i = 0; i < 100_000; i++)
{
    var local = Instant.FromUnixTimeSeconds(i * 20_011L).InZone(zone).LocalDateTime.PlusMonths(i % 30);
    var parsed = LocalDateTimePattern.ExtendedIso.Parse(LocalDateTimePattern.ExtendedIso.Format(local)).Value;
    total += Period.Between(new LocalDate(1990, 5, 4), parsed.Date).Days + parsed.InZoneLeniently(zone).Offset.Seconds;
}
Console.WriteLine(total);

// Usage: churn LIVE_MEGABYTES SECONDS
// Holds that much alive while it replaces records at random with others of mixed sizes, amid short-lived garbage. Reports
// the collector's pauses and the memory that the process holds. It runs on the JIT and under NativeAOT too.
using System;
using System.Diagnostics;

if (args.Length != 2 || !int.TryParse(args[0], out int megabytes) || !int.TryParse(args[1], out int seconds) ||
    megabytes < 1 || seconds < 1)
{
    Console.Error.WriteLine("usage: churn LIVE_MEGABYTES SECONDS");
    return 2;
}

const int Reports = 10, GarbagePerRecord = 8, RecordsBetweenLooks = 16;
var random = new Random(1);
var records = new Record[(long)megabytes * Record.Megabyte / Record.MeanSize];
for (int i = 0; i < records.Length; i++)
    records[i] = Record.Make(random);
Console.WriteLine($"live {GC.GetTotalMemory(true) / Record.Megabyte} MB in {records.Length} records");
Console.WriteLine("seconds  held MB  longest pause ms");

TimeSpan pausedBefore = GC.GetTotalPauseDuration(), paused = pausedBefore;
double longestOfAll = 0;
long replaced = 0, mostHeld = 0;
var clock = Stopwatch.StartNew();
for (int report = 1; report <= Reports; report++)
{
    double longest = 0;
    while (clock.Elapsed.TotalSeconds * Reports < (double)seconds * report)
    {
        for (int i = 0; i < RecordsBetweenLooks; i++, replaced++)
        {
            for (int j = 0; j < GarbagePerRecord; j++)
                Record.Garbage = Record.Make(random);
            records[random.Next(records.Length)] = Record.Make(random);
        }
        TimeSpan total = GC.GetTotalPauseDuration();
        longest = Math.Max(longest, (total - paused).TotalMilliseconds);
        paused = total;
    }
    long held = Environment.WorkingSet / Record.Megabyte;
    Console.WriteLine($"{clock.Elapsed.TotalSeconds,7:F0}  {held,7}  {longest,16:F1}");
    longestOfAll = Math.Max(longestOfAll, longest);
    mostHeld = Math.Max(mostHeld, held);
}
Console.WriteLine($"longest pause {longestOfAll:F1} ms, most held {mostHeld} MB, " +
                  $"paused {(paused - pausedBefore) / clock.Elapsed:P0} of the time, {replaced / seconds} records a second");
GC.KeepAlive(records);
return 0;

/// <summary>A short list, each of whose links holds an array.</summary>
sealed record Record(byte[] Bytes, Record? Next)
{
    public const int Megabyte = 1 << 20;
    public const int MeanSize = 772; // of what Make gives, with headers

    public static Record? Garbage;

    public static Record Make(Random random)
    {
        Record? record = null;
        for (int links = random.Next(1, 4); links > 0; links--)
            record = new Record(new byte[Size(random)], record);
        return record!;
    }

    // Each class of sizes has a like share of the bytes.
    static int Size(Random random) => random.Next(10_000) switch
    {
        < 4 => random.Next(32_768, 262_144),
        < 104 => random.Next(2_048, 16_384),
        < 1_104 => random.Next(256, 2_048),
        _ => random.Next(128),
    };
}

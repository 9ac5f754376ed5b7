// With default settings a listener hears the program's own events, also self-describing ones, and the runtime's counters.
using System;
using System.Collections.Generic;
using System.Diagnostics.Tracing;
using System.Linq;
using System.Threading;

[EventSource(Name = "Shop-Audit")]
sealed class Audit : EventSource
{
    public static readonly Audit Log = new();
    [Event(1)] public void Refunded(int order) => WriteEvent(1, order);
}

[EventData]
sealed class Parcel
{
    public int Grams => 250;
    public int[] Sides => [1, 2];
}

sealed class Recorder : EventListener
{
    public static readonly ManualResetEventSlim HasCounted = new();

    protected override void OnEventSourceCreated(EventSource source)
    {
        if (source.Name == "System.Runtime")
            EnableEvents(source, EventLevel.Verbose, EventKeywords.All, new Dictionary<string, string> { ["EventCounterIntervalSec"] = "0.05" });
    }

    static string Show(object value) => value switch
    {
        IDictionary<string, object> fields => "{" + string.Join(" ", fields.Select(field => field.Key + "=" + Show(field.Value))) + "}",
        Array items => "[" + string.Join(" ", items.Cast<object>().Select(Show)) + "]",
        _ => value.ToString(),
    };

    protected override void OnEventWritten(EventWrittenEventArgs written)
    {
        if (written.EventSource is Audit)
            Console.WriteLine(written.EventName + " " + string.Join(" ", written.Payload.Select(Show)));
        else if (written.Payload is [IDictionary<string, object> counter] && (string)counter["Name"] == "time-in-jit")
            HasCounted.Set(); // the last of them
    }
}

static class Program
{
    static void Main()
    {
        Console.WriteLine("enabled: " + Audit.Log.IsEnabled());
        using var recorder = new Recorder();
        recorder.EnableEvents(Audit.Log, EventLevel.Verbose);
        Audit.Log.Refunded(17);
        Audit.Log.Write("Sent", new { To = new { Town = "Ely" }, Parcels = new List<Parcel> { new() } });
        Console.WriteLine("enabled: " + Audit.Log.IsEnabled());
        Console.WriteLine("counted: " + Recorder.HasCounted.Wait(60_000));
    }
}

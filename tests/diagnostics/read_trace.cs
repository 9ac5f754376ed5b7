// Usage: read_trace FILE
// Prints what the tools' own library makes of a trace: a line for each event but samples, and then the totals.
using System;
using System.Collections.Generic;
using System.Linq;
using Microsoft.Diagnostics.Tracing;
using Microsoft.Diagnostics.Tracing.Analysis;
using Microsoft.Diagnostics.Tracing.Etlx;
using TraceLog = Microsoft.Diagnostics.Tracing.Etlx.TraceLog;

using var log = new TraceLog(TraceLog.CreateFromEventPipeDataFile(args[0]));
using TraceLogEventSource source = log.Events.GetSource();
source.NeedLoadedDotNetRuntimes();
source.Dynamic.All += Print;
source.Clr.All += Print;
source.Process();
foreach (var collection in source.Processes().SelectMany(process => process.LoadedDotNetRuntime()?.GC.GCs ?? []))
    Console.WriteLine($"collection {collection.Generation} {collection.Reason} {collection.IsComplete} {collection.PauseDurationMSec > 0}");
Console.WriteLine($"lost {log.EventsLost}");

static void Print(TraceEvent data)
{
    if (data.ProviderName.EndsWith("SampleProfiler"))
        return;
    var methods = new List<string>();
    for (TraceCallStack stack = data.CallStack(); stack != null; stack = stack.Caller)
        methods.Add(stack.CodeAddress.FullMethodName);
    var fields = data.PayloadNames.Select(name => $"{name}={data.PayloadStringByName(name)}");
    Console.WriteLine($"{data.ProviderName}/{data.EventName} {string.Join(' ', fields)} in {data.ActivityID} at {string.Join(" < ", methods)}");
}

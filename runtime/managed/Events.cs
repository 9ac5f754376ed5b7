extern alias meters;

using System;
using System.Diagnostics.Tracing;
using System.Reflection;
using System.Threading;
using meters::System.Diagnostics.Metrics;

namespace Ilc;

// The JIT's runtime makes its own event sources before Main. Here Tools does, or else the first listener.
[Replaces("System.Diagnostics.Tracing.EventListener")]
static unsafe class ListenerBodies
{
    public static void CallBackForExistingEventSources(EventListener self, bool addsListener,
                                                       EventHandler<EventSourceCreatedEventArgs> callback)
    {
        if (EventSource.IsSupported)
        {
            GC.KeepAlive(NativeRuntimeEventSource.Log);
            GC.KeepAlive(RuntimeEventSource.Log);
            Exceptions.TellListeners = &TellOfException;
        }
        self.CallBackForExistingEventSources(addsListener, callback);
    }

    internal static void TellOfException(Exception thrown)
    {
        const ushort IsManaged = 0x10, HasInner = 1;
        Interlocked.Increment(ref Exception.s_exceptionCount);
        if (NativeRuntimeEventSource.Log.IsEnabled())
        {
            NativeRuntimeEventSource.Log.ExceptionThrown_V1(thrown.GetType().ToString(), thrown._message ?? "", 0, (uint)thrown.HResult,
                                                            (ushort)(IsManaged | (thrown.InnerException is null ? 0 : HasInner)));
        }
    }
}

// For the properties of a class, the library would make a generic helper at run time.
[Replaces("System.Diagnostics.Tracing.PropertyValue")]
static class EventPropertyBodies
{
    public static Func<PropertyValue, PropertyValue> GetReferenceTypePropertyGetter(PropertyInfo property) =>
        PropertyValue.GetBoxedValueTypePropertyGetter(property);
}

// The library takes the type argument from the delegate, where it is always this one, and would so need the engine.
[Replaces("System.Diagnostics.Metrics.AggregationManager", "System.Diagnostics.DiagnosticSource")]
static class MeterBodies
{
    public static InstrumentState? BuildInstrumentState(AggregationManager self, Instrument instrument) =>
        self.GetAggregatorFactory(instrument) is { } factory ? new InstrumentState<Aggregator>(factory) : null;
}

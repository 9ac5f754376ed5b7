using System;
using System.Diagnostics.Tracing;
using System.Reflection;

namespace Ilc;

// The JIT's runtime makes its own event sources before Main. Only a listener can tell, so here the first one does.
[Replaces("System.Diagnostics.Tracing.EventListener")]
static class ListenerBodies
{
    public static void CallBackForExistingEventSources(EventListener self, bool addsListener,
                                                       EventHandler<EventSourceCreatedEventArgs> callback)
    {
        if (EventSource.IsSupported)
        {
            GC.KeepAlive(NativeRuntimeEventSource.Log);
            GC.KeepAlive(RuntimeEventSource.Log);
        }
        self.CallBackForExistingEventSources(addsListener, callback);
    }
}

// For the properties of a class, the library would make a generic helper at run time.
[Replaces("System.Diagnostics.Tracing.PropertyValue")]
static class EventPropertyBodies
{
    public static Func<PropertyValue, PropertyValue> GetReferenceTypePropertyGetter(PropertyInfo property) =>
        PropertyValue.GetBoxedValueTypePropertyGetter(property);
}

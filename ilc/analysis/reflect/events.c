// What EventSource.Write<T> reflects on, for the program and for the class library's counters: the properties of T, and
// of each type in them that is anonymous, a KeyValuePair or marked as event data.
#include "ilc/analysis/reflect/internal.h"

static bool has_event_fields(Type *type) {
    return type_has_attribute(type, "System.Diagnostics.Tracing.EventDataAttribute") ||
           type_has_attribute(type, "System.Runtime.CompilerServices.CompilerGeneratedAttribute") ||
           type_is_named(type, "System.Collections.Generic", "KeyValuePair`2");
}

static void keep_event_data(Reflection *reflection, Type *type) {
    if (type->is_open || type->depth > MAX_KEPT_DEPTH || !is_first(reflection, type, SEEN_EVENT_DATA))
        return;
    if (type_is_array(type))
        keep_event_data(reflection, type->element);
    if (!type->module)
        return;
    for (uint32_t i = 0; i < type->arguments.count; i++)
        keep_event_data(reflection, type->arguments.items[i]);
    TypeList interfaces = type_interfaces(type);
    for (uint32_t i = 0; i < interfaces.count; i++) {
        if (type_is_named(interfaces.items[i], "System.Collections.Generic", "IEnumerable`1")) {
            keep_members(reflection, type, ALL_INTERFACES);
            keep_event_data(reflection, interfaces.items[i]);
        }
    }
    if (!has_event_fields(type))
        return;
    keep_members(reflection, type, PUBLIC_PROPERTIES);
    for (Type *owner = type; owner; owner = type_base(owner)) {
        MethodList methods = type_methods(owner);
        for (uint32_t i = 0; i < methods.count; i++)
            if (starts_with(methods.items[i]->name, "get_"))
                keep_event_data(reflection, method_signature(methods.items[i])->result);
    }
}

void note_event_writer(Reflection *reflection, Method *method) {
    if (type_is_named(method->owner, "System.Diagnostics.Tracing", "SimpleEventTypes`1"))
        try_on_type(reflection, keep_event_data, method->owner->arguments.items[0]);
}

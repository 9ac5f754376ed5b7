#include "ilc/front/import/traces.h"

#include "ilc/front/types/names.h"

struct Frames {
    Imports *imports;
    bool is_for_debugger, has_engine;
    pthread_mutex_t lock;
    Arena arena;
    Map known; // FrameSource, by definition
};

Frames *frames_new(Imports *imports, bool is_for_debugger, bool has_engine) {
    Frames *frames = allocate(1, sizeof *frames);
    frames->imports = imports;
    frames->is_for_debugger = is_for_debugger;
    frames->has_engine = has_engine;
    pthread_mutex_init(&frames->lock, NULL);
    return frames;
}

void frames_free_all(Frames *frames) {
    arena_free(&frames->arena);
    map_free(&frames->known);
    free(frames);
}

static bool is_marked_hidden(Method *method) {
    static const char attribute[] = "System.Diagnostics.StackTraceHiddenAttribute";
    return method_has_attribute(method, attribute) || type_has_attribute(method->owner, attribute);
}

// The JIT's traces also leave out AggressiveInlining methods, whether or not they were inlined.
static bool is_hidden(const Frames *frames, Method *method) {
    if (method->kind != METHOD_DECLARED)
        return true;
    Method *source = imports_source(frames->imports, method);
    return method->implementation & IMPL_AGGRESSIVE_INLINING || is_marked_hidden(method) || is_marked_hidden(source);
}

static const char *spell(Frames *frames, void (*part)(Text *text, Method *method), Method *method) {
    Text text = {0};
    part(&text, method);
    return text_finish(&text, &frames->arena);
}

// ---- State machines, whose frames the JIT shows under the name of the method that they were made from

typedef struct {
    const char *attribute;
    bool is_async, is_iterator;
} MachineKind;

static const MachineKind machine_kinds[] = {
    {"System.Runtime.CompilerServices.AsyncStateMachineAttribute", true, false},
    {"System.Runtime.CompilerServices.IteratorStateMachineAttribute", false, true},
    {"System.Runtime.CompilerServices.AsyncIteratorStateMachineAttribute", true, true},
};

// `spelled` is the full name of a nested type, in which a backslash escapes the next character.
static bool names_nested_type(Blob spelled, const char *name) {
    uint32_t end = spelled.size;
    for (size_t left = strlen(name); left > 0; left--) {
        if (end == 0 || spelled.bytes[end - 1] != (uint8_t)name[left - 1])
            return false;
        end--;
        end -= end > 0 && spelled.bytes[end - 1] == '\\';
    }
    return end > 0 && spelled.bytes[end - 1] == '+';
}

// NULL unless the type is that method's state machine.
static const MachineKind *machine_kind(Type *type, Method *origin) {
    for (const MachineKind *kind = machine_kinds; kind < machine_kinds + COUNT_OF(machine_kinds); kind++) {
        Blob arguments = {0};
        if (module_find_attribute(type->module, make_token(TOKEN_METHOD, origin->row), kind->attribute, &arguments))
            return names_nested_type(blob_string(&arguments), type->name) ? kind : NULL;
    }
    return NULL;
}

static void name_after_origin(Frames *frames, Method *method, FrameSource *frame) {
    Type *machine = method->owner, *outer = type_enclosing(machine);
    if (!outer || !type_has_attribute(machine, "System.Runtime.CompilerServices.CompilerGeneratedAttribute"))
        return;
    MethodList methods = type_methods(outer);
    for (uint32_t i = 0; i < methods.count && !frame->alias; i++) {
        Method *origin = methods.items[i];
        const MachineKind *kind = machine_kind(machine, origin);
        if (!kind)
            continue;
        frame->is_async = kind->is_async;
        frame->alias = arena_format(&frames->arena, "%s.%s%s%s", spell(frames, trace_owner, origin),
                                    spell(frames, trace_name, origin), spell(frames, trace_parameters, origin),
                                    kind->is_iterator ? arena_format(&frames->arena, "+%s()", method->name) : "");
    }
}

// ---- Frames

// On the JIT the processor finds a null or a zero divisor, and a helper of the class library reports a failed cast.
static Method *reflected_method(const Frames *frames, Method *method) {
    Type *owner = method->owner;
    if (method->kind != METHOD_DECLARED)
        return NULL;
    if (type_is_named(owner, "Internal.Runtime.CompilerHelpers", "ThrowHelpers"))
        return starts_with(method->name, "ThrowNullReference") || starts_with(method->name, "ThrowDivideByZero")
                   ? NULL
                   : method;
    if (owner->module != library_module(owner->universe, "Ilc.Traces") || !is_hidden(frames, method))
        return method;
    bool reports_cast = type_is_named(owner, "Ilc", "Casts") && same_text(method->name, "ThrowInvalidCast");
    return reports_cast ? library_method(owner->universe, "System.Runtime.TypeCast", "ThrowInvalidCastException", 1)
                        : NULL;
}

static FrameSource names_of(Frames *frames, Method *method) {
    // Hidden frames are never shown, so they all share one empty name.
    FrameSource frame = {.owner = "", .name = "", .parameters = "", .is_hidden = is_hidden(frames, method)};
    if (!frame.is_hidden) {
        frame.owner = method->owner->row == 1 ? "" : spell(frames, trace_owner, method); // a global method has none
        frame.name = spell(frames, trace_name, method);
        frame.parameters = spell(frames, trace_parameters, method);
        name_after_origin(frames, method, &frame);
    }
    Method *reflected = frames->has_engine ? reflected_method(frames, method) : NULL;
    if (reflected) {
        frame.assembly = reflected->owner->module->name;
        frame.row = reflected->row;
    }
    return frame;
}

// An exception filter, and the body that a synchronized method runs under its lock, are compiled as methods of their
// own. A trace shows the method that they were taken from.
Method *frames_shown_method(Method *method) {
    if (method->kind == METHOD_FILTER ||
        (method->kind == METHOD_ORIGINAL && method->target->implementation & IMPL_SYNCHRONIZED))
        return method->target->kind == METHOD_ORIGINAL ? method->target->target : method->target;
    return method;
}

bool frames_may_show_inlined(Method *method) {
    method = frames_shown_method(method);
    return method->kind == METHOD_DECLARED && !method->owner->module->is_framework;
}

bool frames_describe(Frames *frames, Method *method, uint32_t il_offset, bool is_inlined, FrameSource *frame) {
    bool is_lock_holder = method->implementation & IMPL_SYNCHRONIZED;
    if (is_inlined && !frames_may_show_inlined(method))
        return false;
    method = frames_shown_method(method);
    Module *module = method->owner->module;
    method = method->kind == METHOD_DECLARED ? method->definition : method;
    failure_lock(&frames->lock);
    MapValue *known = map_at(&frames->known, key_of(method, 0));
    if (!known->pointer) {
        FrameSource names = names_of(frames, method);
        known->pointer = arena_copy(&frames->arena, &names, sizeof names);
    }
    *frame = *(const FrameSource *)known->pointer;
    failure_unlock(&frames->lock);
    if (is_lock_holder) {
        frame->is_hidden = true;
        frame->assembly = NULL;
        frame->row = 0;
    }
    if ((!frame->is_hidden || frame->assembly) && !module->is_framework)
        metadata_source_line(module->metadata, method->row, il_offset, &frame->file, &frame->line);
    if (frame->file && frames->is_for_debugger)
        frame->is_between_lines = metadata_is_between_lines(module->metadata, method->row, il_offset);
    // A frame for each call would make the table much larger, and code with lines has nearly that already.
    if (frame->file && frame->assembly)
        frame->il_end = il_offset + 1;
    return !(is_inlined && frame->is_hidden && !frame->assembly);
}

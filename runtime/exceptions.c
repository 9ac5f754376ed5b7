// Throwing, in two passes. The first runs filters and records the trace until it finds a handler. The second goes from
// landing pad to landing pad, each of which calls ilc_catch or ilc_resume, until it stands in that handler.
#include "runtime/fatal.h"
#include "runtime/threads.h"
#include "runtime/unwind.h"

// From context.S.
int32_t ilc_call_filter(void *shared, IlcObject *exception, const void *filter);
extern const char ilc_after_filter[], ilc_after_fault[];

// A heap object, which the frame that runs a finally block keeps alive. So a throw that another supersedes needs no
// cleaning up, and throws nest to any depth.
struct IlcThrow {
    IlcObject object;
    IlcObject *exception;
    uintptr_t frame;         // the stack pointer of the chosen frame's caller
    const IlcRegion *region; // NULL if the exception leaves a filter
    bool has_arrived;
};

static struct {
    IlcTypePrefix prefix;
    IlcMethodTable type;
} record_type = {{.references = 1 << 1 | 1},
                 {ILC_TYPE_HAS_REFERENCES, .base_size = ILC_HEADER_SIZE + sizeof(IlcThrow)}};

// For when the heap is full. There are several, since a finally block may then run out of memory again.
enum { SPARE_RECORDS = 4 };
static _Thread_local IlcThrow spare_records[SPARE_RECORDS];
static _Thread_local uint32_t spares_used;

// The flags of ilc_managed_add_frames.
enum { FIRST_FRAME = 1, FIRST_RETHROWN_FRAME = 2 };

// Frames go to the exception in batches, since each call grows an array. Most traces fit in one.
enum { TRACE_BATCH = 32 };
typedef struct {
    IlcObject *exception;
    int32_t count, flags;
    uintptr_t frames[TRACE_BATCH];
} Trace;

static void flush_trace(Trace *trace) {
    if (!trace->count)
        return;
    ilc_managed_add_frames(trace->exception, trace->frames, trace->count, trace->flags);
    trace->count = trace->flags = 0;
}

static void add_to_trace(Trace *trace, uintptr_t address, uint32_t frame_count) {
    for (uintptr_t depth = 0; depth < frame_count; depth++) {
        if (trace->count == TRACE_BATCH)
            flush_trace(trace);
        trace->frames[trace->count++] = address | depth << ILC_FRAME_DEPTH_SHIFT;
    }
}

static const void *follow(const int32_t *distance) {
    return *distance ? (const char *)distance + *distance : NULL;
}

// A frame that has faulted is in no region, since accesses inside one have explicit null checks. The table of call
// sites may still cover the faulting instruction, if it lies between two calls of one region.
static const IlcRegion *innermost_region(const IlcContext *context, const IlcSite *site, uintptr_t callee_address) {
    if (!site->region || callee_address == (uintptr_t)ilc_after_fault)
        return NULL;
    return (const IlcRegion *)(context->address + site->region);
}

static bool derives_from(const IlcMethodTable *type, const IlcMethodTable *base) {
    while (type && type != base)
        type = type->flags & ILC_TYPE_HAS_COMPONENTS ? NULL : type->related; // an array's is its element
    return type != NULL;
}

static _Noreturn void report_unhandled(Trace *trace) {
    flush_trace(trace);
    ilc_managed_unhandled(trace->exception);
}

static bool handles(const IlcRegion *region, const IlcContext *context, Trace *trace) {
    const void *subject = follow(&region->subject);
    switch (region->kind) {
    case ILC_REGION_CATCH: return !subject || derives_from(trace->exception->type, subject);
    case ILC_REGION_FILTER: {
        flush_trace(trace);
        void *(*locate)(uintptr_t frame_pointer) = follow(&region->locator);
        void *shared = locate(context->registers[ILC_FRAME_POINTER]);
        return ilc_call_filter(shared, trace->exception, subject) != 0;
    }
    case ILC_REGION_BOUNDARY: report_unhandled(trace);
    default: return false;
    }
}

// The first pass. Leaves the context at the chosen frame, and gives the chosen region.
static const IlcRegion *search(IlcContext *context, IlcSite *site, Trace *trace) {
    for (uintptr_t callee_address = 0;; callee_address = context->address, ilc_step_out(context, site)) {
        if (!ilc_find_site(context->address, site))
            report_unhandled(trace);
        if (context->address == (uintptr_t)ilc_after_filter)
            return NULL;
        add_to_trace(trace, context->address, site->frame_count);
        const IlcRegion *region = innermost_region(context, site, callee_address);
        for (; region; region = follow(&region->parent))
            if (handles(region, context, trace))
                return region;
    }
}

static bool has_cleanup(const IlcRegion *region) {
    while (region && region->kind != ILC_REGION_CLEANUP)
        region = follow(&region->parent);
    return region != NULL;
}

// gdb knows this name, and breaks here to follow `next` into the handler of an exception.
__attribute__((noinline)) void _Unwind_DebugHook(uintptr_t stack, uintptr_t handler) {
    __asm__ volatile("" : : "r"(stack), "r"(handler));
}

// The second pass, as far as the next landing pad that has work to do.
_Noreturn void ilc_resume_from(IlcThrow *record, IlcContext *context) {
    IlcSite site;
    for (uintptr_t callee_address = 0; ilc_find_site(context->address, &site);) {
        bool is_chosen = ilc_caller_stack(context, &site) == record->frame;
        if (is_chosen && !record->region)
            ilc_enter_context(context, NULL); // the filter gives false
        const IlcRegion *region = innermost_region(context, &site, callee_address);
        if (region && (is_chosen || has_cleanup(region))) {
            context->address += site.landing;
            context->stack += site.argument_size;
            record->has_arrived = is_chosen && region == record->region;
            _Unwind_DebugHook(context->stack, context->address);
            ilc_enter_context(context, record);
        }
        callee_address = context->address;
        ilc_step_out(context, &site);
    }
    ilc_fatal("Fatal error. An exception passed the handler that was chosen for it.");
}

static _Noreturn void dispatch(IlcObject *exception, IlcContext *context, int32_t flags) {
    if (!exception)
        ilc_managed_throw_fault(ILC_FAULT_NULL_REFERENCE);
    ilc_managed_first_chance(exception);

    Trace trace;
    trace.exception = exception;
    trace.count = 0;
    trace.flags = flags;
    IlcContext chosen = *context;
    IlcSite site;
    const IlcRegion *region = search(&chosen, &site, &trace);
    flush_trace(&trace);

    IlcThrow *record = (IlcThrow *)ilc_try_new(&record_type.type);
    if (!record)
        record = &spare_records[spares_used++ % SPARE_RECORDS];
    *record = (IlcThrow){{&record_type.type}, exception, ilc_caller_stack(&chosen, &site), region, false};
    ilc_resume_from(record, context);
}

_Noreturn void ilc_throw_from(IlcObject *exception, IlcContext *context) {
    dispatch(exception, context, FIRST_FRAME);
}

_Noreturn void ilc_rethrow_from(IlcObject *exception, IlcContext *context) {
    dispatch(exception, context, FIRST_RETHROWN_FRAME);
}

IlcObject *ilc_catch_from(IlcThrow *record, IlcContext *context) {
    if (!record->has_arrived)
        ilc_resume_from(record, context);
    IlcObject *exception = record->exception;
    record->exception = NULL; // a stale pointer to the record must not keep it alive
    return exception;
}

// Only the system's unwinder calls this, when a C++ exception or pthread_exit reaches a managed handler.
_Noreturn void ilc_personality(void) {
    ilc_fatal("Fatal error. Native code unwound the stack through managed code.");
}

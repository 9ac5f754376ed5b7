// Stands in for the runtime, and prints what generated code tells it. Each item of output ends in a space.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unwind.h>

#include "runtime/format/abi.h"
#include "support/leb128.h"

void test_main(void);

int main(void) {
    test_main();
    return 0;
}

// Generated code calls these by name.
void host_print(int64_t number) {
    printf("%ld ", number);
}

void host_print_real(double number) {
    printf("%g ", number);
}

void host_print_text(const char *text) {
    printf("%s ", text);
}

int host_compare(const void *first, const void *second, size_t size) {
    return memcmp(first, second, size);
}

void host_on_thread(void *(*code)(void *)) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, code, NULL) || pthread_join(thread, NULL))
        abort();
}

const void *host_selector, *host_code;

// Prints each frame from the caller of `frame` outwards.
static void print_trace(void **frame) {
    for (; ilc_frame_count((uintptr_t)frame[1]); frame = (void **)frame[0]) {
        IlcFrameInfo info;
        for (uintptr_t depth = 0; ilc_describe_frame((uintptr_t)frame[1] | depth << ILC_FRAME_DEPTH_SHIFT, &info);
             depth++)
            printf("%s.%s%s:%s:%u ", info.owner, info.name, info.parameters, info.file ? info.file : "", info.line);
    }
}

__attribute__((disable_tail_calls)) void host_trace(void) {
    print_trace((void **)__builtin_frame_address(0));
}

_Noreturn void host_fail(void) {
    print_trace((void **)__builtin_frame_address(0));
    exit(0);
}

// ---- Polls

_Atomic uint8_t ilc_stop_requested;

// ---- Exceptions. What is thrown is the address of a class, and a catch takes only that class.

struct IlcThrow {
    struct _Unwind_Exception header;
    IlcObject *exception;
    uintptr_t frame; // the frame pointer of the handler, and its region
    const IlcRegion *chosen;
    const IlcRegion *landed;
};

static void *follow(const int32_t *distance) {
    return *distance ? (char *)distance + *distance : NULL;
}

// The region that the frame's current call lies in, or NULL.
static const IlcRegion *find_region(struct _Unwind_Context *context, uintptr_t *pad) {
    const uint8_t *cursor = (const uint8_t *)_Unwind_GetLanguageSpecificData(context) + 2;
    uintptr_t types_offset = read_number(&cursor);
    const int32_t *types = (const int32_t *)(cursor++ + types_offset);
    uintptr_t size = read_number(&cursor);
    uintptr_t function = _Unwind_GetRegionStart(context), offset = _Unwind_GetIP(context) - 1 - function;
    for (const uint8_t *actions = cursor + size; cursor < actions;) {
        uintptr_t start = read_number(&cursor), length = read_number(&cursor);
        *pad = function + read_number(&cursor);
        uintptr_t action = read_number(&cursor);
        if (offset - start < length && *pad != function)
            return follow(types - actions[action - 1]);
    }
    return NULL;
}

static bool takes(const IlcRegion *region, IlcObject *exception, uintptr_t frame) {
    void *subject = follow(&region->subject);
    if (region->kind != ILC_REGION_FILTER)
        return region->kind == ILC_REGION_CATCH && (!subject || subject == exception);
    void *shared = ((void *(*)(uintptr_t))follow(&region->locator))(frame);
    return ((int32_t (*)(void *, IlcObject *))subject)(shared, exception);
}

_Unwind_Reason_Code ilc_personality(int version, _Unwind_Action actions, uint64_t class,
                                    struct _Unwind_Exception *header, struct _Unwind_Context *context) {
    extern const int host_frame_pointer;
    (void)version, (void)class;
    IlcThrow *record = (IlcThrow *)header;
    uintptr_t pad = 0, frame = _Unwind_GetGR(context, host_frame_pointer);
    const IlcRegion *region = find_region(context, &pad);
    if (actions & _UA_SEARCH_PHASE) {
        while (region && !takes(region, record->exception, frame))
            region = follow(&region->parent);
        record->chosen = region;
        record->frame = frame;
        return region ? _URC_HANDLER_FOUND : _URC_CONTINUE_UNWIND;
    }
    if (!region)
        return _URC_CONTINUE_UNWIND;
    record->landed = frame == record->frame ? region : NULL;
    _Unwind_SetGR(context, 0, (uintptr_t)record);
    _Unwind_SetIP(context, pad);
    return _URC_INSTALL_CONTEXT;
}

void ilc_throw(IlcObject *exception) {
    static IlcThrow record;
    record = (IlcThrow){.exception = exception};
    _Unwind_RaiseException(&record.header);
    abort();
}

void ilc_resume(IlcThrow *record) {
    _Unwind_Resume(&record->header);
    abort();
}

IlcObject *ilc_catch(IlcThrow *record) {
    if (record->landed != record->chosen)
        ilc_resume(record);
    return record->exception;
}

// The linker sends the calls of the allocator here (ilc/driver/phases/linking.c), so the allocator itself needs no test
// that every program would pay for. Inline allocation calls it whenever its room runs out, and so the more often for a
// type, the more bytes that takes.
#include "runtime/diagnostics/allocations.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/diagnostics/process.h"
#include "runtime/diagnostics/sessions.h"
#include "runtime/diagnostics/stacks.h"
#include "runtime/gc/gc.h"

enum { SAMPLE_BYTES = 100 << 10 };

typedef struct {
    const IlcMethodTable *type;
    uint64_t size;
    uint64_t amount; // the bytes that the thread has allocated since its last sample
} Allocation;

static _Thread_local uint64_t sampled_bytes, sampled_session;

static void report(const Allocation *allocation) {
    int error = errno; // the class library may read it after allocating
    DiagKind kind = diag_built_in_kind(DIAG_ALLOCATION);
    pthread_mutex_lock(&diag_lock);
    bool is_wanted = diag_is_wanted(&kind);
    pthread_mutex_unlock(&diag_lock);
    if (is_wanted)
        diag_write_runtime_event(kind.id, 0, (DiagPart){allocation, sizeof *allocation, 0}, &(DiagGuid){0});
    errno = error;
}

// What a thread allocated before the session does not count. A length that no array can have is about to be refused.
__attribute__((noinline)) static void count(const IlcMethodTable *type, int64_t length) {
    if ((uint64_t)length > INT32_MAX)
        return;
    uint64_t before = (uint64_t)RhGetAllocatedBytesForCurrentThread(), session = diag_newest_session;
    uint64_t size = type->base_size + (uint64_t)length * (uint16_t)type->flags;
    if (sampled_session != session) {
        sampled_session = session;
        sampled_bytes = before;
    }
    if (before + size >= sampled_bytes + SAMPLE_BYTES) {
        report(&(Allocation){type, size, before + size - sampled_bytes});
        sampled_bytes = before + size;
    }
}

// One allocator may call another, which then finds the object counted.
#define WATCH(name, parameters, length, ...)                                  \
    IlcObject *__real_##name parameters;                                      \
    IlcObject *__wrap_##name parameters {                                     \
        if (atomic_load_explicit(&diag_newest_session, memory_order_relaxed)) \
            count(type, length);                                              \
        return __real_##name(__VA_ARGS__);                                    \
    }

WATCH(ilc_new, (IlcMethodTable * type), 0, type)
WATCH(ilc_new_finalizable, (IlcMethodTable * type), 0, type)
WATCH(ilc_new_array, (IlcMethodTable * type, int64_t length), length, type, length)
WATCH(RhpNewFast, (IlcMethodTable * type), 0, type)
WATCH(RhpNewArrayFast, (IlcMethodTable * type, int32_t length), length, type, length)
WATCH(RhNewString, (IlcMethodTable * type, intptr_t length), length, type, length)

// The object was not yet made, so it has no address.
void diag_put_allocation(DiagBytes *payload, const DiagPart *queued) {
    enum { LARGE_SIZE = 85000 }; // from here on, the tools expect an object to count as large
    Allocation allocation;
    memcpy(&allocation, queued->bytes, sizeof allocation);
    DIAG_PUT(payload, "44288", allocation.amount, allocation.size >= LARGE_SIZE, 0, allocation.amount,
             (uintptr_t)allocation.type);
    char *name = diag_process.program.name_type(allocation.type);
    diag_put_utf16(payload, name ? name : "");
    free(name);
    DIAG_PUT(payload, "488", 0, 0, allocation.size);
}

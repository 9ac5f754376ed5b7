#include "ilc/engine/natives.h"

#include "ilc/emit/image/natives.h"
#include "runtime/format/abi.h"

extern const NativeTable ilc_natives;

static const char *text_at(uint32_t distance) {
    return (const char *)&ilc_natives + distance;
}

static int compare_with_entry(const void *name, const void *entry) {
    return strcmp(name, text_at(((const NativeEntry *)entry)->name));
}

void *native_address(const char *name) {
    if (same_text(name, "ilc_allocator"))
        return &ilc_allocator;
    if (same_text(name, "ilc_literals"))
        return (void *)&ilc_literals;
    const NativeEntry *entry = bsearch(name, ilc_natives.entries, ilc_natives.count, sizeof *entry, compare_with_entry);
    if (!entry)
        return NULL;
    void *place = (char *)&entry->place + entry->place;
    return entry->is_indirect ? *(void **)place : place;
}

bool native_is_direct(NativeImport import) {
    for (const char *pattern = text_at(ilc_natives.direct_patterns); *pattern; pattern += strlen(pattern) + 1)
        if (direct_pattern_matches(pattern, import))
            return true;
    return false;
}

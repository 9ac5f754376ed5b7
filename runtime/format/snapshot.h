// What a program that writes heap snapshots holds for that, and what it writes. docs/formats.md describes the file.
#ifndef RUNTIME_FORMAT_SNAPSHOT_H
#define RUNTIME_FORMAT_SNAPSHOT_H

#include <stdint.h>

#define ILC_SNAPSHOT_START "ilc-heap"
#define ILC_SNAPSHOT_END "heap-end"
enum { ILC_SNAPSHOT_MARK_SIZE = 8, ILC_SNAPSHOT_VERSION = 1 };

// What holds a root. Roots are written in this order.
typedef enum {
    ILC_ROOT_STATIC, // followed by its number among the statics that the snapshot names
    ILC_ROOT_HANDLE,
    ILC_ROOT_PINNED_HANDLE,
    ILC_ROOT_FINALIZER_QUEUE,
    // From here on, any word that looks like a reference counts.
    ILC_ROOT_STATIC_DATA,
    ILC_ROOT_THREAD_STATIC,
    ILC_ROOT_STACK,
    ILC_ROOT_KIND_COUNT
} IlcRootKind;

// A reference's slot is this, or one more than the word that holds it, as IlcTypePrefix counts words.
enum { ILC_SLOT_DEPENDENT_HANDLE = 0 };

typedef struct {
    void (*start)(void); // ilc_watch_for_snapshots, which is linked only for this mention
    uint32_t type_count, method_count, static_count;
    uint32_t delegate_count;  // the first of the types
    uint32_t code_offsets[2]; // of the fields that may hold a delegate's method, in the order to try them
    uint64_t text_size;
    uintptr_t addresses[]; // MethodTables, then methods, then words of statics; their names follow, as JSON text
} IlcSnapshotNames;

extern const IlcSnapshotNames ilc_snapshot_names;
void ilc_watch_for_snapshots(void);

// Only an engine defines this. It gives the type's entry for the names, as text to free, or NULL.
__attribute__((weak)) char *ilc_snapshot_type_text(const void *table);

#endif

// Each layout, constant and entry point that generated code and the runtime share.
//
// Managed code takes and gives scalars as C does. It keeps frame pointers and makes no implicit tail calls. Integers
// narrower than 32 bits reach C extended, and come back unextended.
#ifndef RUNTIME_FORMAT_ABI_H
#define RUNTIME_FORMAT_ABI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { WORD = 8 }; // the bytes of a pointer or a reference

// ---- Types and objects. The class library's IL fixes all of this but IlcTypePrefix and `number`.

typedef struct IlcMethodTable {
    uint32_t flags;
    uint32_t base_size; // counts the header
    struct IlcMethodTable *related;
    uint16_t slot_count, interface_count;
    uint32_t number; // the library's hash code; a class and its subclasses have a range of numbers
    void *slots[];   // then the interfaces, then a tail of optional fields
} IlcMethodTable;

#define ILC_TYPE_HAS_COMPONENTS 0x80000000U // the low 16 bits are then the size of an element
enum {
    ILC_TYPE_ELEMENT_SHIFT = 26,
    ILC_TYPE_GENERIC = 1 << 25,
    ILC_TYPE_HAS_REFERENCES = 1 << 24,
    ILC_TYPE_VARIANT = 1 << 23,
    ILC_TYPE_HAS_FINALIZER = 1 << 20,
    ILC_TYPE_DYNAMIC = 1 << 19,
    ILC_TYPE_KIND_SHIFT = 16,
    // Only without components:
    ILC_TYPE_NULLABLE_OFFSET_SHIFT = 8,
    ILC_TYPE_PADDING_SHIFT = 5,
    ILC_TYPE_BYREF_LIKE = 1 << 4,
    ILC_TYPE_DYNAMIC_CASTABLE = 1 << 3,
    ILC_TYPE_CRITICAL_FINALIZER = 1 << 1,
    ILC_TYPE_EAGER_FINALIZER = 1 << 0
};

// Lies just before the MethodTable of a constructed type. Before it lie the bytes that type tests read.
typedef struct {
    // Which words hold references, counting from an object's first field, or through one element of an array. If bit 0
    // is set, bit n + 1 stands for word n. Otherwise this is the signed distance in bytes from the MethodTable to a
    // bitmap of uint64_t, in which bit n stands for word n.
    uint64_t references;
} IlcTypePrefix;

typedef struct {
    IlcMethodTable *type; // an 8-byte header lies before this
} IlcObject;

enum {
    ILC_HEADER_SIZE = 8,
    ILC_FIELDS_OFFSET = 8,
    ILC_LENGTH_OFFSET = 8,
    ILC_CHARS_OFFSET = 12,
    ILC_ELEMENTS_OFFSET = 16, // of T[]; in any array, base_size - ILC_HEADER_SIZE
    ILC_MIN_OBJECT_SIZE = 24
};

// ---- Allocation. An object takes base_size + length * element size bytes, rounded up to 8.

// Generated code allocates inline when cursor + size <= limit: the object is at the old cursor, in zeroed memory, and
// only its type and length need storing. Both are zero until the thread first allocates.
typedef struct {
    uintptr_t cursor, limit;
} IlcAllocator;
extern _Thread_local IlcAllocator ilc_allocator;

enum { ILC_MAX_INLINE_SIZE = 2048 }; // larger objects, and those with finalizers, are never allocated inline

// These are safepoints and may throw. Each tries the cursor first. The result is young until the next safepoint.
IlcObject *ilc_new(IlcMethodTable *type);
IlcObject *ilc_new_finalizable(IlcMethodTable *type);
IlcObject *ilc_new_array(IlcMethodTable *type, int64_t length); // strings too
IlcObject *ilc_try_new(IlcMethodTable *type);                   // gives NULL where ilc_new throws

// ---- The write barrier. After storing a reference at any address, and before the next safepoint, set
// ilc_cards[(address >> ILC_CARD_SHIFT) % ILC_CARD_COUNT] to ILC_CARD_DIRTY. Roots need no barrier.

enum { ILC_CARD_SHIFT = 9, ILC_CARD_COUNT = 1 << 27, ILC_CARD_DIRTY = 1 };
extern uint8_t ilc_cards[ILC_CARD_COUNT];

// Moves whole words, which may overlap, and marks their cards. Not a safepoint.
void ilc_copy_references(void *target, const void *source, size_t size);

// Statics that hold references lie in this section, or in the executable's thread-local block. Both are scanned
// conservatively, like stacks.
#define ILC_ROOTS_SECTION "ilc_roots"
// The frozen objects that the program can drop lie side by side in this one. See gc/mortals.h.
#define ILC_MORTALS_SECTION "ilc_mortals"

// ---- Safepoints and native code.

extern _Atomic uint8_t ilc_stop_requested;
// Called by a poll when that is set. As LLVM's preserve_all convention asks, it keeps every register, vector registers
// included, but the flags and the scratch registers: r11 on x64, and x16, x17 and x30 on Arm64.
void ilc_poll(void);

// Zeroes the stack where the caller's next callee will have its frame. Not a safepoint.
void ilc_clear_dead_stack(void);

// Lies in the frame of the stub that crosses between managed and native code. Only the runtime looks inside.
typedef struct IlcTransition IlcTransition;
enum { ILC_X64_TRANSITION_SIZE = 6 * WORD, ILC_ARM64_TRANSITION_SIZE = 18 * WORD }; // aligned as a word

// Around a call to native code. All four preserve errno.
void ilc_enter_native(IlcTransition *transition);
void ilc_leave_native(IlcTransition *transition);
// Around a call from native code, on a thread that may be new to the runtime.
void ilc_enter_managed(IlcTransition *transition);
void ilc_leave_managed(IlcTransition *transition);
// In place of ilc_enter_managed at the entry points of a shared library, whose first call starts the runtime.
void ilc_enter_library(IlcTransition *transition);

// ---- Exceptions. Each landing pad has one clause, whose type information is the address of its IlcRegion.

typedef enum { ILC_REGION_CATCH, ILC_REGION_FILTER, ILC_REGION_CLEANUP, ILC_REGION_BOUNDARY } IlcRegionKind;

// The last three fields are distances from themselves, or zero for none.
typedef struct {
    uint32_t kind;
    int32_t parent;  // the enclosing IlcRegion of the same function
    int32_t subject; // the class caught (none: every exception), or int32_t filter(void *shared, IlcObject *exception)
    int32_t locator; // for a filter, void *locator(void *frame_pointer), which gives `shared`
} IlcRegion;

// An access below this address counts as one through null, as it does on the JIT.
enum { ILC_NULL_PAGES_SIZE = 64 * 1024 };

typedef struct IlcThrow IlcThrow; // one exception in flight; a landing pad receives it as its exception pointer

#define ILC_PERSONALITY "ilc_personality"
_Noreturn void ilc_throw(IlcObject *exception);
_Noreturn void ilc_rethrow(IlcObject *exception); // keeps the stack trace so far
// The first call of a catch or filter handler: gives the exception if that region was chosen, else unwinds further.
IlcObject *ilc_catch(IlcThrow *record);
_Noreturn void ilc_resume(IlcThrow *record);

// Called where inference said that the program would never get. `method` may be NULL.
_Noreturn void ilc_wrong_inference(const char *method);

// ---- Stack traces. A frame is a return address, with the depth of inlining in its top byte; depth 0 is the innermost.

enum { ILC_FRAME_DEPTH_SHIFT = 56 };

typedef struct {
    const char *owner, *name, *parameters, *file; // UTF-8; `file` may be NULL
    const char *alias;                            // unless it is empty, traces show it in place of the first three
    uintptr_t start;                              // of the function that holds the frame
    uint32_t line;
    bool is_hidden, is_async;
} IlcFrameInfo;

// Reads the table that code generation writes. False if the address is not in managed code, or has no such depth.
bool ilc_describe_frame(uintptr_t frame, IlcFrameInfo *info);
// How many frames stand at this return address: zero outside managed code. Fast, since each throw asks.
uint32_t ilc_frame_count(uintptr_t return_address);

// ---- What every program defines, mostly in runtime/managed. All are called in managed mode.

typedef enum {
    ILC_FAULT_NULL_REFERENCE,
    ILC_FAULT_OVERFLOW,
    ILC_FAULT_OUT_OF_MEMORY,
    ILC_FAULT_ARRAY_TOO_LONG,
    ILC_FAULT_STRING_TOO_LONG,
    ILC_FAULT_ACCESS_VIOLATION,
    ILC_FAULT_MISALIGNED // an atomic access, on Arm64
} IlcFault;

int32_t ilc_managed_main(int32_t argc, char **argv); // <Module>.StartupCodeMain
_Noreturn void ilc_managed_throw_fault(int32_t fault);
void ilc_managed_first_chance(IlcObject *exception);
// Adds frames to the exception's trace. `flags` are those of Exception.AppendExceptionStackFrame, for the first one.
void ilc_managed_add_frames(IlcObject *exception, const uintptr_t *frames, int32_t count, int32_t flags);
_Noreturn void ilc_managed_unhandled(IlcObject *exception);
void ilc_managed_run_finalizers(void); // the class library's loop, which never returns

// runtimeconfig.json's properties, as RhGetKnobValues gives them.
typedef struct {
    uint64_t count;
    const char *texts[]; // the keys, then the values
} IlcKnobs;
extern const IlcKnobs ilc_knobs;

// The string literals, ordered by length and then by their bytes. Only a program that interns strings has this.
typedef struct {
    uint64_t count;
    IlcObject *strings[];
} IlcLiterals;
extern const IlcLiterals ilc_literals;

// What the processor must have: LLVM's feature names, separated by commas. Code generation writes it.
extern const char ilc_cpu_features[];

#endif

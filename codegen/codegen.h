// Turns lowered functions and data into an executable. Knows nothing of .NET's metadata.
#ifndef CODEGEN_CODEGEN_H
#define CODEGEN_CODEGEN_H

#include "codegen/debug.h"
#include "codegen/ir/frame_source.h"
#include "codegen/ir/ir.h"

enum { CODEGEN_HASH_SIZE = 32 };

// What became of a function or of data: filled in by codegen_build.
typedef struct {
    uint64_t size;   // in memory; for a function, of the code that does its work
    uint64_t stored; // what it adds to the file, which is less if it is merged, shared, packed or all zeros
    uint8_t hash[CODEGEN_HASH_SIZE]; // SHA-256 of its bytes before relocation
} Emitted;

typedef struct CodeItem {
    IrSymbol *symbol;
    uint8_t tier;               // 0: no passes; 1: the light pipeline, small code; 2: the full pipeline
    bool is_warm;               // it runs too often to be made small, or to pay for sharing its code
    bool was_lowered;           // `lower` has been called for it before
    bool is_quick;              // codegen_build has given it to codegen/quick
    uint32_t rank;              // functions lie in the order of falling rank, and then of falling tier
    void *source;               // for `lower`
    const DebugFunction *debug; // NULL unless a debugger is to see its variables
    // If set, it is a stub and is never lowered. It puts the address of this data in the selector's register, and jumps
    // to the code whose address lies there.
    IrSymbol *cell;
    // If set, `source` is for the job's upper processor, and this one, at tier 1 at most, for any other.
    void *base_source;
    // Such an item becomes a guard, which is never lowered either, and passes each call on to one of two new items.
    struct CodeItem *upper, *base;
    bool is_upper; // it is the first of those
    Emitted emitted;
} CodeItem;

static inline bool item_has_ir(const CodeItem *item) {
    return !item->cell && !item->upper;
}

typedef enum {
    SECTION_CONSTANT, // read-only once relocated
    SECTION_WRITABLE,
    SECTION_ROOTS,   // writable, and scanned for references at every collection
    SECTION_MORTALS, // writable objects, side by side, which the collector traces
    SECTION_THREAD   // zeroed for each thread, and scanned too
} DataSection;

// A thread-local has no one address. A relative relocation to an item of SECTION_THREAD holds its offset in that
// section.
typedef struct {
    uint32_t offset;
    bool is_relative; // 32 bits that hold the distance from themselves; else a 64-bit address
    IrSymbol *target;
    int32_t addend;
    bool is_optional; // the address of a native symbol, or zero if nothing that is linked defines it
} Relocation;

typedef struct {
    IrSymbol *symbol;
    DataSection section;
    uint32_t size, alignment;
    uint32_t prefix;             // the symbol lies this far into the bytes, as an object lies after its header
    const uint8_t *bytes;        // NULL for zeros
    VEC(Relocation) relocations; // in any order
    bool holds_slots;            // its functions are virtual targets, whose addresses are compared only for one object
    bool may_merge;              // its address means nothing, so equal constants may be one
    const DebugVariable *debug;  // NULL unless a debugger is to see it
    Emitted emitted;
} DataItem;

// Functions that differ only in the symbols they mention have one shape, which is compiled once.
typedef struct {
    uint32_t shapes;
    uint32_t compiled; // the shapes that were not in the cache
    uint32_t merged;   // functions that share the code of an equal one in the executable
    uint32_t shared;   // functions that are a thunk to a body that serves several
    uint64_t quick_shapes, quick_operations, quick_nanoseconds; // of the compiled shapes, those of codegen/quick
} CodegenCounts;

// Which functions codegen/quick compiles in place of LLVM. Half are chosen by a hash of their names.
typedef enum { QUICK_FOR_NONE, QUICK_FOR_HALF, QUICK_FOR_ALL } QuickShare;

typedef enum { OUTPUT_EXECUTABLE, OUTPUT_STATIC, OUTPUT_SHARED } OutputKind;

// The linker, and where it finds the C library, its start files, libilc_glibc.a and GCC's support library.
typedef struct {
    const char *linker;
    const char *const *folders; // ends with NULL
    const char *sysroot;        // what the absolute paths in their scripts count from, or NULL
    // Loaders before glibc 2.36 refuse packed relocations, so only an executable that relocates itself can have them.
    bool packs_relocations;
} Toolchain;

typedef struct {
    OutputKind kind;
    Toolchain toolchain;
    const char *name;             // by which programs ask for a shared library
    const char *const *arguments; // for the linker, as they are
    uint32_t argument_count;
    bool strips;            // leaves out the symbol table
    const char *debug_file; // if set, the debug data moves there, and so does what is stripped
    const char *debug_name; // what that file will be called
} LinkSetup;

typedef struct {
    CodeItem *code; // in a stable order
    uint32_t code_count;
    DataItem *data;
    uint32_t data_count;
    const char *const *archives; // the runtime, then the class library's native archives
    uint32_t archive_count;
    LinkSetup link;

    const char *cpu;       // an LLVM processor name, or "native"
    const char *upper_cpu; // a better one, for the items that have two bodies; may be NULL if none does
    QuickShare quick;
    bool prefer_size;
    bool want_hashes;
    bool debug_lines;       // for debuggers: the source line of each instruction, and exact unwind tables
    bool omits_trace_lines; // stack traces get no files and lines
    uint32_t threads;
    const char *llvm_dump_folder; // if set, each module is written there before and after LLVM's passes
    const char *cache_folder;     // NULL for no cache
    uint64_t cache_limit;         // in bytes; zero for the default
    CodegenCounts counts;         // filled in by codegen_build

    // The callbacks may run on any thread, several at once.
    void *context;
    // Gives the item's lowered function, which the caller frees. It may be asked twice, and must answer the same.
    IrFunction *(*lower)(void *context, const CodeItem *item);
    // Describes one level of a position. For an inlined method it may answer false, which leaves the frame out.
    bool (*describe)(void *context, void *method, uint32_t il_offset, bool is_inlined, FrameSource *frame);
    void (*progress)(void *context, uint32_t done, uint32_t total); // may be NULL
} CodegenJob;

// Compiles and links to `output`, which the caller treats as temporary. With a NULL output it only fills in each
// Emitted. The same job gives the same bytes with any number of threads, whatever the cache holds.
// Returns an error as text to free, or NULL.
char *codegen_build(CodegenJob *job, const char *output);

typedef struct Processor Processor;
extern const Processor x64_processor, arm64_processor;
// The choice holds for the whole process, as LLVM's options do. It comes before any other call, or else is x64.
void codegen_choose_processor(const Processor *chosen);

bool codegen_knows_cpu(const char *cpu);
// Whether code for `cpu` may use an LLVM feature, such as "avx2".
bool codegen_cpu_has(const char *cpu, const char *feature);
// The version of LLVM, the target, the processor and its features, as text to free.
char *codegen_cpu_identity(const char *cpu);
const char *codegen_llvm_version(void);

#endif

// A build finds the shape of each function, merges equal functions, shares bodies among similar ones, compiles what the
// cache lacks, lays everything out in one object, and links. Neither threads nor the cache change a byte of the result.
#include <errno.h>
#include <sha2.h>
#include <unistd.h>

#include "codegen/dwarf/debug_info.h"
#include "codegen/error.h"
#include "codegen/levels.h"
#include "codegen/llvm/compile.h"
#include "codegen/llvm/target.h"
#include "codegen/object/frame_table.h"
#include "codegen/object/layout.h"
#include "codegen/object/link.h"
#include "codegen/object/unwind_table.h"
#include "codegen/processor.h"
#include "codegen/quick_code.h"
#include "codegen/reuse/merge.h"
#include "codegen/reuse/offsets.h"
#include "codegen/reuse/schedule.h"
#include "codegen/reuse/share.h"
#include "runtime/format/levels.h"
#include "support/parallel.h"
#include "support/process.h"

enum { MAX_DATA_SIZE = 1 << 30 }; // code reaches data by 32-bit distances

typedef struct {
    CodegenJob *job;
    Function *functions; // parallel to the job's code
    Functions all;       // those, and then the shared bodies
    Map by_symbol;
    Arena arena;
    Cache *cache;
    const MachineCode *stub, *guard;
} Build;

// ---- Shapes

static const MachineCode *code_of_snippet(Arena *arena, const Snippet *snippet) {
    MachineCode header = {
        .piece_count = 1, .fixup_count = snippet->fixup_count, .byte_count = snippet->size, .is_uniform = true};
    MachineCode *code =
        arena_allocate(arena, sizeof header + sizeof(Piece) + snippet->fixup_count * sizeof(Fixup) + snippet->size);
    *code = header;
    *(Piece *)code_pieces(code) = (Piece){0, snippet->size, processor->instruction_alignment, .kind = PIECE_CODE};
    memcpy((Fixup *)code_fixups(code), snippet->fixups, snippet->fixup_count * sizeof(Fixup));
    memcpy((uint8_t *)code_bytes(code), snippet->bytes, snippet->size);
    return code;
}

static Function *function_of_item(const Build *build, const CodeItem *item) {
    return &build->functions[item - build->job->code];
}

static void shape_guard(const Build *build, Function *function) {
    static IrSymbol level = {ILC_HAS_UPPER_LEVEL, .is_native = true};
    const CodeItem *item = function->item;
    vec_push(&function->shape.mentions, (Mention){item->upper->symbol, .is_only_called = true});
    vec_push(&function->shape.mentions, (Mention){item->base->symbol, .is_only_called = true});
    vec_push(&function->shape.mentions, (Mention){.symbol = &level});
    function->code = build->guard;
    function->upper = function_of_item(build, item->upper);
}

// A body for the upper level runs only where every guard would choose that level.
static void skip_guards(const Build *build, Function *function) {
    vec_each (mention, &function->shape.mentions) {
        const Function *callee = map_get(&build->by_symbol, key_of(mention->symbol, 0)).pointer;
        if (callee && callee->upper && mention->is_only_called)
            mention->symbol = callee->upper->item->symbol;
    }
}

// A guard that lies just before its upper body need not jump there.
static void pair_guards(Build *build) {
    const MachineCode *leading = code_of_snippet(&build->arena, &processor->leading_guard);
    vec_each (function, &build->all) {
        Function *guard = *function, *upper = guard->upper;
        if (upper && !guard->merged_into && !upper->merged_into) {
            upper->guard = guard;
            guard->code = leading;
        }
    }
}

static void find_shape(void *context, uint32_t index) {
    Build *build = context;
    Function *function = &build->functions[index];
    function->item = &build->job->code[index];
    function->order = index;
    if (function->item->cell) {
        vec_push(&function->shape.mentions, (Mention){.symbol = function->item->cell});
        function->code = build->stub;
        return;
    }
    if (function->item->upper) {
        shape_guard(build, function);
        return;
    }
    if (function->item->tier >= TIER_COUNT)
        internal_error("%s has tier %u", function->item->symbol->name, function->item->tier);
    function->item->is_quick = is_for_quick(build->job->quick, function->item->symbol->name);
    ir_free_function(shape_lower(build->job, function->item, &function->shape));
    function->code_key = function->shape.key;
    function->item->was_lowered = true;
    map_free(&function->shape.mention_numbers);
}

static void find_shapes(Build *build) {
    build->stub = code_of_snippet(&build->arena, &processor->stub);
    build->guard = code_of_snippet(&build->arena, &processor->guard);
    parallel_for(build->job->threads, build->job->code_count, find_shape, build);
    for (Function *function = build->functions; function < build->functions + build->job->code_count; function++) {
        map_at(&build->by_symbol, key_of(function->item->symbol, 0))->pointer = function;
        vec_push(&build->all, function);
    }
    vec_each (function, &build->all)
        if ((*function)->item->is_upper)
            skip_guards(build, *function);
}

static char *check_target(const Build *build, const Map *data, const IrSymbol *source, const IrSymbol *target) {
    if (target->is_native || offset_of_symbol(target) ||
        map_get(target->is_function ? &build->by_symbol : data, key_of(target, 0)).pointer)
        return NULL;
    return codegen_error("%s mentions %s that is not in the program", source->name,
                         target->name          ? target->name
                         : target->is_function ? "a function"
                                               : "data");
}

static char *check_program(const Build *build) {
    const CodegenJob *job = build->job;
    Map data = {0};
    uint64_t size = 0;
    for (DataItem *item = job->data; item < job->data + job->data_count; item++) {
        map_at(&data, key_of(item->symbol, 0))->pointer = item;
        size += (uint64_t)item->size + item->alignment;
    }
    char *error = size > MAX_DATA_SIZE ? codegen_error("the program has over %d bytes of data", MAX_DATA_SIZE) : NULL;
    for (uint32_t i = 0; i < job->code_count; i++)
        vec_each (mention, &build->functions[i].shape.mentions)
            error = error ? error : check_target(build, &data, job->code[i].symbol, mention->symbol);
    for (uint32_t i = 0; i < job->data_count; i++)
        vec_each (relocation, &job->data[i].relocations)
            error = error ? error : check_target(build, &data, job->data[i].symbol, relocation->target);
    map_free(&data);
    return error;
}

// ---- Output

// NULL bytes stand for zeros.
static void describe_bytes(const CodegenJob *job, Emitted *emitted, const uint8_t *bytes, uint64_t size) {
    static const uint8_t zeros[4096];
    *emitted = (Emitted){.size = size};
    if (!job->want_hashes)
        return;
    SHA2_CTX hash;
    SHA256Init(&hash);
    if (bytes)
        SHA256Update(&hash, bytes, size);
    for (uint64_t done = 0; !bytes && done < size; done += sizeof zeros)
        SHA256Update(&hash, zeros, size - done < sizeof zeros ? size - done : sizeof zeros);
    SHA256Final(emitted->hash, &hash);
}

static void describe_item(void *context, uint32_t index) {
    const Build *build = context;
    CodegenJob *job = build->job;
    if (index >= job->code_count) {
        DataItem *item = &job->data[index - job->code_count];
        describe_bytes(job, &item->emitted, item->bytes, item->size);
        return;
    }
    const Function *holder = &build->functions[index];
    holder = holder->merged_into ? holder->merged_into : holder;
    const MachineCode *code = (holder->body ? holder->body : holder)->code;
    describe_bytes(job, &job->code[index].emitted, code_bytes(code), code_pieces(code)->size);
}

// `cpu` may be NULL, for an empty list.
static void add_features(ObjectFile *object, const IrSymbol *symbol, const char *cpu) {
    char *features = cpu ? target_features(cpu) : allocate(1, 1);
    uint32_t size = (uint32_t)strlen(features) + 1;
    object_define(object, symbol, object_append(object, AREA_READ_ONLY, features, size, 1), size);
    free(features);
}

// Adds what code generation itself owes the runtime.
static void add_tables(const CodegenJob *job, ObjectFile *object, const Functions *placed) {
    static const IrSymbol features = {.name = "ilc_cpu_features"}, upper_features = {.name = ILC_UPPER_FEATURES};
    add_features(object, &features, job->cpu);
    add_features(object, &upper_features, job->upper_cpu);
    write_frame_table(object, placed, job->omits_trace_lines);
    write_unwind_table(object, placed);
}

static void lay_out(Build *build, ObjectFile *object) {
    CodegenJob *job = build->job;
    parallel_for(job->threads, job->code_count + job->data_count, describe_item, build);
    lay_out_data(object, job->data, job->data_count);
    Functions placed = lay_out_code(object, &build->all);
    job->counts.merged = build->all.count - placed.count;
    vec_each (function, &placed) {
        job->counts.shared += (*function)->body != NULL;
        if ((*function)->shape.entry_count) // a shared body counts towards the first of its users
            job->code[(*function)->order].emitted.stored += (*function)->item->emitted.stored;
    }
    add_tables(job, object, &placed);
    if (job->debug_lines)
        write_debug_info(job, object, &placed);
    vec_free(&placed);
}

static char *write_executable(const Build *build, ObjectFile *object, const char *output) {
    const char *folder = temporary_folder();
    Text path = {0};
    text_format(&path, "%s/ilc-XXXXXX.o", folder);
    int file = mkstemps(path.items, strlen(".o"));
    char *error = file < 0 ? codegen_error("%s: cannot make a temporary file: %s", folder, strerror(errno)) : NULL;
    if (file >= 0) {
        close(file);
        error = object_write(object, path.items);
        error = error ? error : link_output(build->job, path.items, output);
        unlink(path.items);
    }
    vec_free(&path);
    return error;
}

static void clean_up(Build *build) {
    vec_each (function, &build->all) {
        shape_free(&(*function)->shape);
        if ((*function)->is_compiled)
            free((void *)(*function)->code);
    }
    vec_free(&build->all);
    arena_free(&build->arena);
    cache_close(build->cache);
    map_free(&build->by_symbol);
    free(build->functions);
}

char *codegen_build(CodegenJob *job, const char *output) {
    if (!codegen_knows_cpu(job->cpu))
        return codegen_error("%s is not an %s processor that LLVM knows", job->cpu, processor->name);
    Build build = {.cache = cache_open(job)};
    CodegenJob split = levels_split(job, &build.arena);
    build.job = &split;
    build.functions = allocate(split.code_count + 1, sizeof(Function));
    find_shapes(&build);
    char *error = check_program(&build);
    if (!error) {
        merge_functions(&split, build.functions, &build.by_symbol);
        share_functions(&split, &build.all, &build.by_symbol, &build.arena);
        pair_guards(&build);
        error = compile_functions(&split, &build.all, build.cache);
    }
    if (!error) {
        ObjectFile object = {0};
        lay_out(&build, &object);
        error = output ? write_executable(&build, &object, output) : NULL;
        object_free(&object);
    }
    levels_report(&split, job);
    clean_up(&build);
    return error;
}

#include "tests/codegen/program.h"

#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "codegen/ir/rewrite.h"

CodegenJob job;

static struct {
    Arena arena;
    Map symbols;
    VEC(CodeItem) code;
    VEC(DataItem) data;
    char *folder;
} program;

static IrFunction *lower(void *context, const CodeItem *item) {
    (void)context;
    const IrFunction *function = ((IrBuilder *)item->source)->function;
    char *fault = ir_verify(function);
    if (fault)
        internal_error("%s: %s", item->symbol->name, fault);
    return ir_rewrite(function, NULL);
}

static bool describe(void *context, void *method, uint32_t il_offset, bool is_inlined, FrameSource *frame) {
    (void)context;
    *frame = (FrameSource){"T", method, "()", .file = "t.cs", .line = il_offset};
    return !is_inlined || !same_text(method, "unseen");
}

typedef struct {
    const Processor *processor;
    const char *cpu, *archive;
    const char *folders[3];
    char *command[5];
} Target;

static const Target targets[] = {
    {&x64_processor, "x86-64-v2", HOST_ARCHIVE, {LIBRARY_FOLDER, LIBRARY_FOLDER "/glibc"}, {"./program"}},
    {&arm64_processor,
     "armv8-a",
     ARM64_HOST_ARCHIVE,
     {LIBRARY_FOLDER "/../linux-arm64", LIBRARY_FOLDER "/../linux-arm64/glibc"},
     {"qemu-aarch64", "-L", ARM64_ROOT, "./program"}}};

bool program_is_for_arm64(void) {
    return getenv("FOR_ARM64");
}

int program_start(void **state) {
    (void)state;
    const Target *target = &targets[program_is_for_arm64()];
    codegen_choose_processor(target->processor);
    memset(&program, 0, sizeof program);
    job = (CodegenJob){.archives = &target->archive,
                       .archive_count = 1,
                       .link.toolchain = {.linker = LLD, .folders = target->folders},
                       .cpu = target->cpu,
                       .threads = 2,
                       .llvm_dump_folder = ".", // which also verifies each module
                       .lower = lower,
                       .describe = describe};
    program.folder = mkdtemp(arena_format(&program.arena, "%s/ilc-test-XXXXXX", P_tmpdir));
    return program.folder ? chdir(program.folder) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

int program_end(void **state) {
    (void)state;
    int failure = chdir("/") || nftw(program.folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    arena_free(&program.arena);
    return failure;
}

static IrSymbol *symbol_named(const char *name, bool is_function) {
    MapValue *known = map_at(&program.symbols, key_of_text(name, 0));
    if (!known->pointer) {
        IrSymbol symbol = {arena_format(&program.arena, "%s", name), is_function,
                           .is_native = starts_with(name, "host_") || starts_with(name, "ilc_")};
        known->pointer = arena_copy(&program.arena, &symbol, sizeof symbol);
    }
    return known->pointer;
}

IrSymbol *function_named(const char *name) {
    return symbol_named(name, true);
}

IrSymbol *data_named(const char *name) {
    return symbol_named(name, false);
}

void move_to_line(IrBuilder *builder, const char *method, uint32_t line, IrPositionId inlined_at) {
    builder->position = ir_add_position(builder->function, (IrPosition){(void *)method, line, inlined_at});
}

IrBuilder *add_function(const char *name, IrResults results) {
    IrSymbol *symbol = function_named(name);
    IrBuilder *builder = arena_new(&program.arena, IrBuilder, 1);
    builder->function = ir_new_function(symbol);
    builder->function->results = results;
    move_to_line(builder, symbol->name, 1, 0);
    ir_begin(builder, IR_ENTRY);
    vec_push(&program.code, (CodeItem){symbol, .tier = 1, .source = builder});
    return builder;
}

void add_stub(const char *name, const char *cell) {
    vec_push(&program.code, (CodeItem){function_named(name), .cell = data_named(cell)});
}

DataItem *add_data(const char *name, DataSection section, const void *bytes, uint32_t size) {
    IrSymbol *symbol = data_named(name);
    symbol->is_thread_local = section == SECTION_THREAD;
    symbol->is_constant = section == SECTION_CONSTANT;
    vec_push(&program.data, (DataItem){symbol, section, size, .alignment = 8,
                                       .bytes = bytes ? arena_copy(&program.arena, bytes, size) : NULL});
    return &vec_last(&program.data);
}

IrValue call_with(IrBuilder *builder, const char *name, IrResults results, const IrValue *arguments, uint32_t count) {
    return ir_call(builder, ir_symbol(builder, function_named(name)), arguments, count, results, 0);
}

void print(IrBuilder *builder, IrValue value) {
    IrType type = ir_type_of(builder->function, value);
    if (ir_is_float(type))
        CALL(builder, "host_print_real", NO_RESULTS, ir_unary(builder, IR_FLOAT_RESIZE, IR_F64, value));
    else
        CALL(builder, "host_print", NO_RESULTS,
             ir_unary(builder, type == IR_BOOL ? IR_ZERO_EXTEND : IR_SIGN_EXTEND, IR_I64, value));
}

IrValue address_of(IrBuilder *builder, const char *data) {
    return ir_symbol(builder, data_named(data));
}

IrValue opaque(IrBuilder *builder, IrType type, int64_t number) {
    const char *name = arena_format(&program.arena, "opaque%u", program.data.count);
    add_data(name, SECTION_WRITABLE, &number, sizeof number);
    return ir_load(builder, type, address_of(builder, name), IR_ALIAS_ANY, 0);
}

void return_value(IrBuilder *builder, IrValue value) {
    ir_return(builder, &value, value != 0);
}

void set_tier(uint8_t tier) {
    vec_each (item, &program.code)
        item->tier = tier;
}

char *try_build(void) {
    job.code = program.code.items;
    job.code_count = program.code.count;
    job.data = program.data.items;
    job.data_count = program.data.count;
    return codegen_build(&job, "program");
}

static Text read_whole(const char *path) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        internal_error("%s is missing", path);
    Text text = {0};
    text_add(&text, "");
    char buffer[4096];
    while (!feof(file) && !ferror(file))
        text_add_bytes(&text, buffer, fread(buffer, 1, sizeof buffer, file));
    fclose(file);
    return text;
}

Text build_bytes(void) {
    char *error = try_build();
    if (error)
        internal_error("%s", error);
    return read_whole("program");
}

void assert_same_bytes(Text first, Text second) {
    assert_int_equal(first.count, second.count);
    assert_true(memcmp(first.items, second.items, first.count) == 0);
}

Text output_of(char *const *command) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "output", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    pid_t child = 0;
    int status = 0;
    assert_int_equal(posix_spawnp(&child, command[0], &actions, NULL, command, environ), 0);
    posix_spawn_file_actions_destroy(&actions);
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    return read_whole("output");
}

void expect_output_as_built(const char *expected) {
    Text output = output_of(targets[program_is_for_arm64()].command);
    assert_string_equal(output.items, expected);
    vec_free(&output);
}

void expect_output_at_each_tier(const char *expected) {
    for (uint8_t round = 0; round <= 3; round++) { // the first is the quick generator's
        job.quick = round ? QUICK_FOR_NONE : QUICK_FOR_ALL;
        set_tier(round ? round - 1 : 0);
        Text bytes = build_bytes();
        vec_free(&bytes);
        expect_output_as_built(expected);
    }
}

// A program under construction in a scratch folder. It starts at the function "test_main".
#ifndef TESTS_CODEGEN_PROGRAM_H
#define TESTS_CODEGEN_PROGRAM_H

#include "codegen/codegen.h"
#include "codegen/ir/builder.h"
#include "support/text.h"
#include "tests/unit.h"

int program_start(void **state);
int program_end(void **state);
#define program_test(name) cmocka_unit_test_setup_teardown(name, program_start, program_end)

// Whether the environment has FOR_ARM64. Programs are then compiled for that, and run under the emulator.
bool program_is_for_arm64(void);

extern CodegenJob job;

// Each name has one symbol. Those that start with "host_" or "ilc_" are native.
IrSymbol *function_named(const char *name);
IrSymbol *data_named(const char *name);

// Gives a builder in the entry block, at line 1. In positions, a method is its name and an IL offset is a line.
IrBuilder *add_function(const char *name, IrResults results);
void add_stub(const char *name, const char *cell);
// The item stays valid until the next is added.
DataItem *add_data(const char *name, DataSection section, const void *bytes, uint32_t size);
void move_to_line(IrBuilder *builder, const char *method, uint32_t line, IrPositionId inlined_at);

IrValue call_with(IrBuilder *builder, const char *name, IrResults results, const IrValue *arguments, uint32_t count);
#define CALL(builder, name, results, ...) \
    call_with(builder, name, results, (const IrValue[]){__VA_ARGS__}, COUNT_OF(((const IrValue[]){__VA_ARGS__})))
#define NO_RESULTS ((IrResults){0})
#define RESULTS(...) ((IrResults){{__VA_ARGS__}})

// Prints an integer, as signed, or a float.
void print(IrBuilder *builder, IrValue value);
// A constant that no folder can see through.
IrValue opaque(IrBuilder *builder, IrType type, int64_t number);
IrValue address_of(IrBuilder *builder, const char *data);
void return_value(IrBuilder *builder, IrValue value);

void set_tier(uint8_t tier);
// Links to "program", and gives the error or NULL.
char *try_build(void);
// Builds, and gives the executable's bytes.
Text build_bytes(void);
void assert_same_bytes(Text first, Text second);
// Runs a command, which must succeed.
Text output_of(char *const *command);
void expect_output_as_built(const char *expected);
void expect_output_at_each_tier(const char *expected);

#endif

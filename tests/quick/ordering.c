// The emulator orders memory as the host does, so these read the disassembly of the generator's code for Arm64.
#include "codegen/ir/edit.h"
#include "codegen/quick/quick.h"
#include "tests/codegen/program.h"

// The instructions that access memory or order it, but for the frame record's. Each is followed by a space.
static Text accesses_in(const QuickCode *code) {
    FILE *file = fopen("bytes", "we");
    assert_non_null(file);
    for (uint32_t i = 0; i < code->instructions_size; i++)
        fprintf(file, "%u ", code->bytes.items[i]);
    fclose(file);
    Text listing = output_of((char *[]){LLVM_MC, "--disassemble", "--triple=aarch64", "bytes", NULL}), found = {0};
    text_add(&found, "");
    char *rest = listing.items;
    for (char *line; (line = strsep(&rest, "\n"));) {
        char name[16] = "", operand[16] = "";
        sscanf(line, "%15s %15s", name, operand);
        if (same_text(name, "dmb"))
            text_format(&found, "dmb.%s ", operand);
        else if ((starts_with(name, "ld") || starts_with(name, "st")) && !same_text(operand, "x29,"))
            text_format(&found, "%s ", name);
    }
    vec_free(&listing);
    return found;
}

TEST(each_access_has_its_order) {
    const IrType vector = ir_vector_type(IR_I64, 2);
    const struct {
        IrOp op;
        IrType type;
        uint16_t flags;
        uint32_t value_count;
        const char *expected;
    } cases[] = {{IR_LOAD, IR_PTR, 0, 1, "ldr "},
                 {IR_LOAD, IR_PTR, IR_VOLATILE, 1, "ldar "},
                 {IR_LOAD, IR_BOOL, IR_VOLATILE, 1, "ldarb "},
                 {IR_LOAD, IR_I16, IR_VOLATILE, 1, "ldarh "},
                 {IR_LOAD, IR_F32, IR_VOLATILE, 1, "ldar "},
                 {IR_LOAD, vector, IR_VOLATILE, 1, "ldr dmb.ishld "},
                 {IR_STORE, IR_PTR, 0, 2, "str "},
                 {IR_STORE, IR_PTR, IR_VOLATILE, 2, "stlr "},
                 {IR_STORE, IR_I8, IR_VOLATILE, 2, "stlrb "},
                 {IR_STORE, IR_F64, IR_VOLATILE, 2, "stlr "},
                 {IR_STORE, vector, IR_VOLATILE, 2, "dmb.ish str "},
                 {IR_FENCE, IR_PTR, 0, 0, "dmb.ish "},
                 {IR_FENCE, IR_PTR, IR_VOLATILE, 0, "dmb.ish "},
                 {IR_EXCHANGE, IR_I8, 0, 2, "ldaxrb stlxrb dmb.ish "},
                 {IR_FETCH_ADD, IR_I32, 0, 2, "ldaxr stlxr dmb.ish "},
                 {IR_FETCH_AND, IR_I64, 0, 2, "ldaxr stlxr dmb.ish "},
                 {IR_FETCH_OR, IR_I16, 0, 2, "ldaxrh stlxrh dmb.ish "},
                 {IR_COMPARE_EXCHANGE, IR_PTR, 0, 3, "ldaxr stlxr dmb.ish "}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        bool has_result = cases[i].op != IR_STORE && cases[i].op != IR_FENCE;
        IrBuilder builder = {.function = ir_new_function(NULL)};
        IrValue address = ir_add_param(&builder, IR_PTR, 0), value = ir_add_param(&builder, cases[i].type, 0);
        ir_begin(&builder, IR_ENTRY);
        IrInstr shape = {cases[i].op, has_result ? cases[i].type : IR_VOID, cases[i].flags,
                         .value_count = cases[i].value_count};
        IrValue result = ir_emit(&builder, shape, (IrValue[]){ir_offset(&builder, address, 16), value, value});
        builder.function->results = RESULTS(shape.type);
        ir_return(&builder, &result, has_result);
        QuickCode code;
        assert_null(quick_compile(builder.function, &(QuickOptions){.isa = &quick_arm64}, &code));
        Text found = accesses_in(&code);
        assert_string_equal(found.items, cases[i].expected);
        vec_free(&found);
        quick_free(&code);
        ir_free_function(builder.function);
        ir_builder_free(&builder);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {program_test(each_access_has_its_order)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

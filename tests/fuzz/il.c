// Fuzzes the importer. Whatever IL it takes must give well-formed IR.
#include "ilc/front/metadata/tables.h"
#include "tests/fuzz/fuzz.h"

typedef struct {
    Imports *imports;
    Module *module;
    uint32_t row;
} Cursor;

static void import_row(void *context) {
    const Cursor *at = context;
    Method *method = module_method(at->module, make_token(TABLE_METHOD, at->row), (GenericContext){0});
    if (method->owner->is_open || method->parameter_count || method->attributes & METHOD_ABSTRACT ||
        (method->implementation & IMPL_CODE_MASK) == IMPL_RUNTIME)
        return;
    Failure failure;
    IrFunction *imported = import_method(at->imports, method, &failure);
    IrFunction *function = imported ? imported : import_failure(at->imports, method, &failure);
    char *fault = ir_verify(function);
    if (fault) {
        ir_print(stderr, function, NULL);
        internal_error("the IR of %s is wrong: %s", method->name, fault);
    }
    ir_free_function(function);
    if (!imported)
        failure_raise_again(&failure);
}

bool fuzz_one(const uint8_t *bytes, size_t size) {
    static ImportSetup setup;
    static Imports *imports;
    static uint32_t count;
    if (count++ % INPUTS_PER_UNIVERSE == 0) {
        if (imports) {
            imports_free(imports);
            universe_free(setup.universe);
        }
        setup = fuzz_sample();
        imports = imports_new(setup);
    }
    Cursor at = {.imports = imports, .module = fuzz_module(setup.universe, bytes, size)};
    bool is_taken = at.module != NULL;
    for (at.row = 1; at.module && at.row <= metadata_row_count(at.module->metadata, TABLE_METHOD); at.row++)
        is_taken &= failure_try(import_row, &at, NULL);
    return is_taken;
}

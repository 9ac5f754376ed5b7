// Finds the expansion of a call, if it has one. The tables are in the other files of this folder, and in ../vectors.
#include "ilc/front/import/intrinsics/intrinsics.h"

#include "ilc/front/import/calls.h"
#include "ilc/front/import/intrinsics/expansion.h"
#include "ilc/front/import/stubs/delegates.h"
#include "ilc/front/import/values.h"
#include "ilc/front/import/vectors/vectors.h"

static Key row_key(const char *type_name, const char *method_name) {
    return key_of_text(method_name, key_of_text(type_name, 0).first);
}

static Type *type_of_row(Universe *universe, const Intrinsic *row) {
    return module_find_type(library_module(universe, row->type), row->type);
}

static void check_row(Universe *universe, const Intrinsic *row, const Intrinsic *rival) {
    Type *type = type_of_row(universe, row);
    if (!type || !type_find_method(type, row->method, -1))
        failure_raise(FAILURE_BAD_FILE, "%s: has no method %s.%s, which ilc expands",
                      library_module(universe, row->type)->path, row->type, row->method);
    if (rival && !same_text(rival->type, row->type))
        internal_error("%s and %s have one name, and both have the intrinsic %s", rival->type, row->type, row->method);
}

// Rows are filed by their type's own name, which a method tells without any search.
void add_intrinsics(Imports *imports, const Intrinsic *rows, size_t count) {
    for (const Intrinsic *row = rows; row < rows + count; row++) {
        const char *name = strrchr(row->type, strchr(row->type, '+') ? '+' : '.') + 1;
        MapValue *entry = map_at(&imports->intrinsics, row_key(name, row->method));
        if (!imports->setup.facts.count)
            check_row(imports->setup.universe, row, entry->pointer);
        entry->pointer = (void *)row;
    }
}

void load_intrinsics(Imports *imports) {
    load_memory_intrinsics(imports);
    load_number_intrinsics(imports);
    load_object_intrinsics(imports);
    load_reflection_intrinsics(imports);
    load_type_intrinsics(imports);
    load_vector_intrinsics(imports);
}

static const Intrinsic *row_of(const Imports *imports, Method *method) {
    Type *owner = method->owner;
    if (method->kind != METHOD_DECLARED || !owner->module->is_framework)
        return NULL;
    const Intrinsic *row = map_get(&imports->intrinsics, row_key(owner->name, method->name)).pointer;
    return row && type_of_row(owner->universe, row) == owner->definition ? row : NULL;
}

bool may_be_intrinsic(const Imports *imports, Method *method) {
    return row_of(imports, method) || is_vector_method(method);
}

bool expand_intrinsic(Importer *im, Call *call) {
    Method *method = call->method;
    const Intrinsic *row = row_of(im->imports, method);
    if (row) {
        call->detail = row->detail;
        if (row->expand(im, call))
            return true;
    }
    if (is_vector_method(method) && expand_vector_method(im, call))
        return true;
    return (type_is_delegate(method->owner) || type_is(method->owner, KNOWN_DELEGATE)) &&
           expand_delegate_method(im, call);
}

Type *call_parameter_type(const Call *call, uint32_t index) {
    const Signature *signature = method_signature(call->method);
    if (signature->has_this && index == 0)
        return this_type(call->method);
    return signature->params.items[index - signature->has_this];
}

Type *call_result_type(const Call *call) {
    return method_signature(call->method)->result;
}

Type *call_generic_argument(const Call *call, uint32_t index) {
    const Method *method = call->method;
    return (method->arguments.count ? method->arguments : method->owner->arguments).items[index];
}

IrValue call_argument(Importer *im, const Call *call, uint32_t index) {
    IrValue parts[MAX_PARTS] = {0};
    operand_to_parts(im, call->args[index], call_parameter_type(call, index), parts);
    return parts[0];
}

bool give_operand(Call *call, Operand result) {
    call->result = result;
    return true;
}

bool give_value(Importer *im, Call *call, IrValue value) {
    Type *type = call_result_type(call);
    if (type_of_value(im, value) == IR_BOOL)
        return give_operand(call, truth_value(im, value));
    value = coerce_value(im, value, scalar_type(type));
    return give_operand(call, operand_from_parts(im, type, &value));
}

bool give_truth(Importer *im, Call *call, bool truth) {
    return give_operand(call, scalar_operand(const_i32(im, truth)));
}

IrValue emit_intrinsic(Importer *im, const char *name, IrType result, const IrValue *values, uint32_t count) {
    const Symbol *kept = symbol_for_bytes(im->universe, SYMBOL_BYTES, name, (uint32_t)strlen(name) + 1);
    IrInstr call = {.op = IR_INTRINSIC, .type = result, .value_count = count, .text = (const char *)kept->bytes};
    if (result == IR_VOID)
        call.flags = IR_VOLATILE;
    return ir_emit(im->builder, call, values);
}

const char *overloaded_name(Importer *im, const char *name, IrType type) {
    char letter = ir_is_float(type) ? 'f' : 'i';
    uint32_t lanes = ir_lane_count(type), bits = 8 * ir_type_size(ir_lane_type(type));
    if (lanes == 1)
        return arena_format(&im->arena, "llvm.%s.%c%u", name, letter, bits);
    return arena_format(&im->arena, "llvm.%s.v%u%c%u", name, lanes, letter, bits);
}

IrValue emit_overloaded(Importer *im, const char *name, const IrValue *values, uint32_t count) {
    IrType type = type_of_value(im, values[0]);
    return emit_intrinsic(im, overloaded_name(im, name, type), type, values, count);
}

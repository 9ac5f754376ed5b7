#include "ilc/optimize/profile/portable.h"

#include "codegen/ir/edit.h"
#include "ilc/front/metadata/tables.h"

void name_definition(Text *text, const Type *type) {
    Type *definition = type->definition, *enclosing = type_enclosing(definition);
    if (enclosing)
        name_definition(text, enclosing);
    text_format(text, "%s%s%s%s", enclosing ? "+" : "", definition->namespace_name,
                *definition->namespace_name ? "." : "", definition->name);
}

// Reading the count alone loads none of the parameters' types.
void name_overload(Text *text, const Method *method) {
    Blob signature = metadata_blob(method->owner->module->metadata, COL_METHOD_SIGNATURE, method->row);
    blob_integer(&signature, 1);
    if (method->parameter_count)
        blob_compressed(&signature);
    text_format(text, "%s/%u", method->name, blob_compressed(&signature));
}

void name_row(Text *text, const Method *method) {
    const Metadata *metadata = method->owner->module->metadata;
    MethodBody body = {0};
    if (metadata_has_body(metadata, method->row))
        metadata_body(metadata, method->row, &body);
    vec_free(&body.clauses);
    name_overload(text, method);
    text_format(text, "/%u", (uint32_t)body.code.size);
}

// ---- Patterns

enum { PATTERN_MASK = 0xFFFFFF }; // keeps the table short; a collision only misleads a guess

static uint64_t hash_type(const Type *type, uint64_t seed);

static uint64_t hash_types(TypeList types, uint64_t seed) {
    for (uint32_t i = 0; i < types.count; i++)
        seed = hash_type(types.items[i], seed);
    return seed;
}

static uint64_t hash_type(const Type *type, uint64_t seed) {
    if (type->element)
        return hash_type(type->element, key_of_text("element", seed + type->kind).first);
    if (!type->module || !type->module->is_framework)
        return key_of_text(type->is_enum ? "enum" : type_is_value(type) ? "struct" : "class", seed).first;
    for (Type *level = type->definition; level; level = type_enclosing(level))
        seed = key_of_text(level->name, key_of_text(level->namespace_name, seed).first).first;
    return hash_types(type->arguments, seed);
}

uint32_t arguments_pattern(const Method *method) {
    return hash_types(method->arguments, hash_types(method->owner->arguments, 0)) & PATTERN_MASK;
}

uint32_t target_pattern(const Symbol *symbol) {
    const Method *method = symbol->kind == SYMBOL_CODE ? symbol->method : NULL;
    const Type *type = method ? method->owner : symbol->type;
    if (type->module && !type->module->is_framework)
        return 0;
    uint64_t hash = hash_type(type, 0);
    if (method)
        hash = hash_types(method->arguments, key_of_text(method->name, hash + method->kind).first);
    return hash & PATTERN_MASK;
}

// ---- Blocks

uint32_t il_offset_of(const IrFunction *body, const IrInstr *instr) {
    const IrPosition *position = &body->positions.items[instr->position];
    while (position->inlined_at)
        position = &body->positions.items[position->inlined_at];
    return position->il_offset;
}

static uint32_t start_of(const IrFunction *body, IrBlockId block) {
    ir_each_instr (value, body, block)
        if (ir_instr(body, value)->position && !ir_has_trait(ir_instr(body, value), IR_FLOATS))
            return il_offset_of(body, ir_instr(body, value));
    return 0;
}

// The distance to an earlier offset wraps around, and so is the greater.
int nearer_side(const IrFunction *body, const IrInstr *end) {
    if (end->op != IR_BRANCH)
        return -1;
    uint32_t after = il_offset_of(body, end) + 1;
    uint32_t first = start_of(body, ir_blocks(body, end)[0]) - after;
    uint32_t second = start_of(body, ir_blocks(body, end)[1]) - after;
    return first == second ? -1 : second < first;
}

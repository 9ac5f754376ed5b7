// Finds the reflection in a method's IR, and the types, names and methods that it may hand to reflection elsewhere.
#include "ilc/analysis/reflect/scan.h"

enum { MAX_TYPE_NAME_LENGTH = 512 };

static void note_type_object(Scan *scan, Type *type) {
    Reflection *reflection = scan->reflection;
    note_named(reflection, type);
    if (type->is_open)
        return;
    if (type->module && type_is_delegate(type))
        add_to_list(reflection, LIST_DELEGATES, type);
    if (scan->is_corelib)
        return;
    keep_members(reflection, type, generic_annotation(scan->method, type));
    demand_type(reflection, type);
    if (!scan->is_framework || (type->module && !type->module->is_framework))
        add_to_list(reflection, LIST_NAMED, type);
}

static void note_cast(Scan *scan, Type *type) {
    note_named(scan->reflection, type);
    if (type->module && type_is_delegate(type))
        add_to_list(scan->reflection, LIST_DELEGATES, type);
}

// A string that is the name of a type may reach Type.GetType through any number of calls.
static void note_literal(Scan *scan, IrValue value) {
    const Symbol *literal = symbol_at(scan, value, SYMBOL_STRING);
    if (scan->is_corelib || literal->size > 2 * MAX_TYPE_NAME_LENGTH)
        return;
    if (map_at(&scan->reflection->seen, key_of_pair(literal, scan->module->module))->number++ ||
        !memchr(literal->bytes, '.', literal->size))
        return;
    const char *text = text_in(scan, value);
    if (strcspn(text, " ") >= strcspn(text, ","))
        vec_push(&scan->reflection->literals, (Literal){scan->module, text, .origin = scan->reflection->origin});
}

// A value that is used in any way but being called or compared.
static void note_operand(Scan *scan, IrValue value) {
    const IrInstr *instr = ir_instr(scan->body, value);
    Symbol *symbol = instr->op == IR_SYMBOL ? symbol_from_ir(instr->symbol) : NULL;
    if (symbol && symbol->kind == SYMBOL_TYPE_OBJECT && is_generic_definition(symbol->type) && !scan->is_corelib)
        vec_push(&scan->open_types, symbol->type);
    else if (symbol && symbol->kind == SYMBOL_STRING)
        note_literal(scan, value);
    else if (symbol && symbol->kind == SYMBOL_METHOD_HANDLE)
        vec_push(&scan->held, symbol->method);
    Method *method = instr->op == IR_VIRTUAL ? instr->handle : NULL;
    if (symbol && symbol->kind == SYMBOL_CODE)
        method = symbol->method->kind == METHOD_UNBOXING_STUB ? symbol->method->target : symbol->method;
    if (method && !scan->is_corelib && method->kind == METHOD_DECLARED)
        vec_push(&scan->addressed, method);
    if (instr->op == IR_VIRTUAL && !scan->is_framework && is_first(scan->reflection, method, SEEN_SELECTOR))
        vec_push(&scan->reflection->addressed_selectors, method);
}

static void note_allocation(Scan *scan, const IrInstr *instr) {
    const Symbol *symbol = symbol_at(scan, ir_values(scan->body, instr)[0], SYMBOL_TYPE);
    if (symbol && !scan->is_framework && symbol->type->module && type_is_delegate(symbol->type))
        add_to_list(scan->reflection, LIST_DELEGATES, symbol->type);
}

static void note_store(Scan *scan, Field *field, IrValue value) {
    if (field && ir_type_of(scan->body, value) == IR_PTR)
        trace(scan, value, (Request){.members = field_annotation(field)});
}

static void scan_instr(Scan *scan, IrValue value) {
    const IrInstr *instr = ir_instr(scan->body, value);
    const IrValue *values = ir_values(scan->body, instr);
    uint32_t first_use = 0;
    switch (instr->op) {
    case IR_SYMBOL:
        if (symbol_at(scan, value, SYMBOL_TYPE_OBJECT))
            note_type_object(scan, symbol_from_ir(instr->symbol)->type);
        break;
    case IR_IS_INSTANCE: note_cast(scan, instr->handle); break;
    case IR_NEW: note_allocation(scan, instr); break;
    case IR_CALL: first_use = scan_call(scan, instr) == COMPARES ? instr->value_count : 1; break;
    case IR_STORE: note_store(scan, instr->handle, values[1]); break;
    case IR_RETURN:
        if (instr->value_count == 1)
            trace(scan, values[0], (Request){.members = result_annotation(scan->reflection, scan->method)});
        break;
    case IR_EQ:
    case IR_NE:
    case IR_CHECK:
    case IR_INITIALIZE:
    case IR_STORE_CHECK: first_use = instr->value_count; break;
    default: break;
    }
    for (uint32_t i = first_use; i < instr->value_count; i++)
        note_operand(scan, values[i]);
}

typedef struct {
    Scan *scan;
    IrValue next;
} Cursor;

static void scan_rest(void *context) {
    Cursor *cursor = context;
    const IrFunction *body = cursor->scan->body;
    Origin *origin = &cursor->scan->reflection->origin;
    while (cursor->next < body->instrs.count) {
        uint32_t position = ir_instr(body, cursor->next)->position;
        origin->place = position ? body->positions.items[position].il_offset + 1 : 0;
        scan_instr(cursor->scan, cursor->next++);
    }
    origin->place = 0;
}

// The class library's generic code makes many delegates, and only for itself.
static void note_addressed(const Scan *scan, Method *method) {
    Reflection *reflection = scan->reflection;
    if (scan->finds_delegate_methods)
        keep_method_object(reflection, method);
    if (scan->is_own && is_first(reflection, method, SEEN_OWN_ADDRESS))
        vec_push(&reflection->own_addressed, method);
    else if (!(scan->is_framework && method_depth(method)) && is_first(reflection, method, SEEN_ADDRESS))
        vec_push(&reflection->addressed, method);
}

void scan_body(Reflection *reflection, Method *method, const IrFunction *body) {
    Module *module = method->owner->module;
    if (!module)
        return;
    Scan scan = {.reflection = reflection,
                 .method = method,
                 .body = body,
                 .module = module_facts(reflection, module),
                 .is_corelib = is_corelib_or_support(module),
                 .is_framework = module->is_framework,
                 .is_own = is_own(reflection, module)};
    // An instruction that mentions an absent assembly is passed over.
    Cursor cursor = {&scan, 1};
    while (!failure_try(scan_rest, &cursor, NULL)) {
    }
    vec_each (type, &scan.open_types)
        note_generic_type(reflection, *type);
    vec_each (addressed, &scan.addressed)
        note_addressed(&scan, *addressed);
    vec_each (held, &scan.held)
        keep_method_object(reflection, *held);
    vec_free(&scan.held);
    vec_free(&scan.open_types);
    vec_free(&scan.addressed);
}

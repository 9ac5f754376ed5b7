// Traces a Type back from where it is reflected on: to `typeof` or a constant name, whose members are then kept; to
// something else that is annotated, whose callers answer for it; or to nothing known, which asks for those members on
// every type that may get there (own_types.c).
#include "codegen/ir/builder.h"
#include "ilc/analysis/reflect/scan.h"

enum { MAX_TRACE_DEPTH = 6 };

Method *callee_of(const IrFunction *body, const IrInstr *call) {
    const IrInstr *code = ir_instr(body, ir_values(body, call)[0]);
    if (code->op == IR_VIRTUAL)
        return code->handle;
    Symbol *symbol = code->op == IR_SYMBOL ? symbol_from_ir(code->symbol) : NULL;
    return symbol && symbol->kind == SYMBOL_CODE ? symbol->method : NULL;
}

Symbol *symbol_at(const Scan *scan, IrValue value, SymbolKind kind) {
    return value ? symbol_of_kind(scan->body, value, kind) : NULL;
}

const char *text_in(const Scan *scan, IrValue value) {
    const Symbol *literal = symbol_at(scan, value, SYMBOL_STRING);
    if (!literal)
        return NULL;
    Text text = {0};
    text_add_utf16(&text, literal->bytes, literal->size);
    const char *result = text_finish(&text, &scan->reflection->arena);
    vec_free(&text);
    return result;
}

IrValue argument_of(const Scan *scan, const IrInstr *call, uint32_t index) {
    Method *callee = callee_of(scan->body, call);
    const Signature *signature = method_signature(callee);
    if (index >= signature->has_this + signature->params.count)
        return 0;
    uint32_t position = 1 + scalar_position(callee, index);
    return position < call->value_count ? ir_values(scan->body, call)[position] : 0;
}

// The array must be made right before the call, and each of its elements get a `typeof`.
uint32_t constant_arguments(const Scan *scan, const IrInstr *call, Binding *arguments) {
    const IrInstr *made = ir_instr(scan->body, argument_of(scan, call, 1));
    int64_t length = 0;
    if (made->op != IR_NEW_ARRAY || !ir_is_const(scan->body, ir_values(scan->body, made)[1], &length))
        return 0;
    uint32_t count = 0;
    for (const IrInstr *instr = made + 1; instr < call; instr++) {
        if (instr->op == IR_CALL || ir_op_traits[instr->op] & IR_ENDS)
            return 0;
        if (instr->op != IR_STORE)
            continue;
        const Symbol *named = symbol_at(scan, ir_values(scan->body, instr)[1], SYMBOL_TYPE_OBJECT);
        if (!named || named->type->is_open || named->type->depth >= MAX_KEPT_DEPTH || count == MAX_PARAMETERS)
            return 0;
        arguments->items[count++] = named->type;
    }
    return count == length ? count : 0;
}

IrValue constant_method_name(const Scan *scan, IrValue value) {
    const IrInstr *search = ir_instr(scan->body, value);
    Method *callee = search->op == IR_CALL ? callee_of(scan->body, search) : NULL;
    if (!callee || role_of(callee, &(uint32_t){0}) != FINDS_MEMBER)
        return 0;
    const Symbol *owner = symbol_at(scan, argument_of(scan, search, 0), SYMBOL_TYPE_OBJECT);
    IrValue name = argument_of(scan, search, 1);
    return owner && !owner->type->is_open && symbol_at(scan, name, SYMBOL_STRING) ? name : 0;
}

static void ask(Scan *scan, Type *type, Request request) {
    Reflection *reflection = scan->reflection;
    if (!request.name) {
        keep_members(reflection, type, request.members);
        return;
    }
    keep_named_members(reflection, type, request.members, request.name);
    if (is_generic_definition(type) && !scan->is_corelib)
        request_members(reflection, request.members, request.name);
}

// CoreLib reflects on unknown types only for its callers.
void ask_unknown(Scan *scan, Request request) {
    Reflection *reflection = scan->reflection;
    if (scan->is_corelib)
        return;
    if (reflection->setup.trusts_annotations) {
        if (!scan->is_framework)
            reflection->setup.warn_of_method(reflection->setup.context, scan->method,
                                             "reflects on a type that no annotation describes");
        return;
    }
    request_members(reflection, request.members, request.name);
    doors_note_unknown_type(reflection->setup.doors, reflection->world, scan->method, request.members & PUBLIC_METHODS);
}

static Members parameter_annotation(const Scan *scan, uint32_t position) {
    const Signature *signature = method_signature(scan->method);
    for (uint32_t i = 0; i < signature->has_this + signature->params.count; i++) {
        Members members = argument_annotation(scan->reflection, scan->method, i);
        if (members && scalar_position(scan->method, i) == position)
            return members;
    }
    return 0;
}

static void trace_value(Scan *scan, IrValue value, Request request, uint32_t depth);

// What the annotations of the method's class promise for any object of that class.
static Members own_type_annotation(const Scan *scan) {
    Members members = 0;
    for (Type *base = scan->method->owner; base; base = type_base(base)) {
        if (class_annotation(base))
            add_to_list(scan->reflection, LIST_ANNOTATED, base);
        members |= class_annotation(base);
    }
    return members;
}

static bool is_type_of_this(const Scan *scan, const IrInstr *call, const Method *callee) {
    if (!same_text(callee->name, "GetTypeFromMethodTable") || !method_signature(scan->method)->has_this)
        return false;
    const IrInstr *table = ir_instr(scan->body, argument_of(scan, call, 0));
    const IrInstr *object = table->op == IR_TYPE_OF ? ir_instr(scan->body, ir_values(scan->body, table)[0]) : table;
    return object->op == IR_PARAM && (uint32_t)object->number == scalar_position(scan->method, 0);
}

static bool trace_call(Scan *scan, const IrInstr *call, Request request, uint32_t depth) {
    Method *callee = callee_of(scan->body, call);
    uint32_t uses = 0;
    Role role = callee ? role_of(callee, &uses) : PLAIN;
    if (role == PASSES_TYPE || role == MAKES_TYPE || role == FINDS_TYPE) {
        trace_value(scan, argument_of(scan, call, 0), request, depth + 1);
        return true;
    }
    if (callee && is_type_of_this(scan, call, callee))
        return !(request.members & ~own_type_annotation(scan));
    return callee && !(request.members & ~result_annotation(scan->reflection, callee));
}

// Whether whatever the instruction gives is provided for.
static bool trace_instr(Scan *scan, IrValue value, Request request, uint32_t depth) {
    const IrInstr *instr = ir_instr(scan->body, value);
    const Symbol *object = symbol_at(scan, value, SYMBOL_TYPE_OBJECT);
    const char *name = text_in(scan, value);
    Type *type = name ? keep_type_by_name(scan->reflection, scan->method->owner->module, name) : NULL;
    if (object || type)
        ask(scan, object ? object->type : type, request);
    switch (instr->op) {
    case IR_CONST:
    case IR_SYMBOL: return true;
    case IR_PHI:
    case IR_SELECT:
    case IR_SAME:
        for (uint32_t i = instr->op == IR_SELECT; i < instr->value_count; i++)
            trace_value(scan, ir_values(scan->body, instr)[i], request, depth + (instr->value_count > 4 ? 3 : 1));
        return true;
    case IR_PARAM: return !(request.members & ~parameter_annotation(scan, (uint32_t)instr->number));
    case IR_LOAD: return instr->handle && !(request.members & ~field_annotation(instr->handle));
    case IR_CALL: return trace_call(scan, instr, request, depth);
    default: return false;
    }
}

static void trace_value(Scan *scan, IrValue value, Request request, uint32_t depth) {
    if (request.members && (!value || depth > MAX_TRACE_DEPTH || !trace_instr(scan, value, request, depth)))
        ask_unknown(scan, request);
}

void trace(Scan *scan, IrValue value, Request request) {
    trace_value(scan, value, request, 0);
}

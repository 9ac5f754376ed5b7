#include "ilc/front/import/awaits.h"

#include "ilc/front/import/opcodes.h"

typedef struct {
    Method *method;
    Blob code;
    uint32_t offset;
    Instruction last; // that was accepted
    Method *callee;   // likewise
    void *found;
} Reader;

static bool accept(Reader *reader, Translate *kind) {
    if (reader->offset >= reader->code.size)
        return false;
    Instruction next = decode_instruction(reader->code, reader->offset);
    if (next.translate != kind)
        return false;
    reader->last = next;
    reader->offset = next.next;
    return true;
}

static void skip(Reader *reader) {
    reader->offset = decode_instruction(reader->code, reader->offset).next;
}

static bool accept_any_call(Reader *reader) {
    if (!accept(reader, op_call) && !accept(reader, op_call_virtual))
        return false;
    reader->callee = module_method(reader->method->owner->module, reader->last.token, method_context(reader->method));
    return true;
}

// Of CoreLib, so that no extension method will do.
static bool accept_call(Reader *reader, const char *name) {
    return accept_any_call(reader) && same_text(reader->callee->name, name) &&
           reader->callee->owner->module == universe_corelib(reader->method->owner->universe);
}

// A struct is put in a local to be called.
static bool accept_spill(Reader *reader) {
    if (!accept(reader, op_store_local))
        return false;
    int64_t local = reader->last.number;
    return accept(reader, op_local_address) && reader->last.number == local;
}

// No source can spell the name.
static bool is_state_machine(const Type *type) {
    return type->name && type->name[0] == '<';
}

// ---- Awaits

// `ldarg.0; ldc; dup; stloc; stfld`, by which a state machine notes where it stopped. No source can
// write that, so the awaiter is a local of the compiler's own, which gives its result and is not used again.
static bool accept_suspension(Reader *reader) {
    if (!accept(reader, op_load_argument) || !accept(reader, op_integer))
        return false;
    skip(reader);
    return accept(reader, op_store_local) && accept(reader, op_store_field) &&
           same_text(
               module_field(reader->method->owner->module, reader->last.token, method_context(reader->method))->name,
               "<>1__state");
}

static void read_await(void *context) {
    Reader *reader = context;
    if (!accept_any_call(reader))
        return;
    // A greater option may make a completed task suspend its caller.
    if (accept(reader, op_integer) &&
        !((uint64_t)reader->last.number <= 1 && accept_call(reader, "ConfigureAwait") && accept_spill(reader)))
        return;
    if (accept_call(reader, "GetAwaiter") && accept_spill(reader) && accept_call(reader, "get_IsCompleted") &&
        accept(reader, op_branch_on_value) && reader->last.detail && accept_suspension(reader))
        reader->found = reader;
}

bool is_awaited_call(Method *caller, uint32_t offset) {
    if (caller->kind != METHOD_DECLARED || !is_state_machine(caller->owner) || !same_text(caller->name, "MoveNext"))
        return false;
    Reader reader = {caller, method_il(caller), .offset = offset};
    return failure_try(read_await, &reader, NULL) && reader.found;
}

// ---- Async methods

// False if it meets a branch, or the end.
static bool reach_call(Reader *reader) {
    while (reader->offset < reader->code.size) {
        Instruction next = decode_instruction(reader->code, reader->offset);
        if (next.translate == op_call || next.translate == op_call_virtual || next.has_target || !next.falls_through)
            return !next.has_target && next.falls_through;
        skip(reader);
    }
    return false;
}

// A tool that rewrites IL might have added such a call.
static bool asks_for_task(Method *move_next, const Type *builder) {
    Reader reader = {move_next, .code = method_il(move_next)};
    while (reader.offset < reader.code.size) {
        if (!accept_any_call(&reader))
            skip(&reader);
        else if (reader.callee->owner == builder && same_text(reader.callee->name, "get_Task"))
            return true;
    }
    return false;
}

static void read_async_method(void *context) {
    Reader *reader = context;
    if (!reach_call(reader) || !accept_call(reader, "Create") || !reach_call(reader) || !accept_call(reader, "Start") ||
        !type_is_named(reader->callee->owner, "System.Runtime.CompilerServices", "AsyncTaskMethodBuilder`1"))
        return;
    Type *builder = reader->callee->owner, *machine = reader->callee->arguments.items[0];
    if (!reach_call(reader) || !accept_call(reader, "get_Task") || !accept(reader, op_return) ||
        machine->kind != TYPE_STRUCT || !is_state_machine(machine))
        return;
    Field *field = type_find_field(machine, "<>t__builder");
    Method *move_next = type_find_method(machine, "MoveNext", 0);
    if (field && field_type(field) == builder && move_next && !asks_for_task(move_next, builder))
        reader->found = field;
}

Field *task_builder_of(Method *method) {
    if (method->kind != METHOD_DECLARED)
        return NULL;
    Reader reader = {method, .code = method_il(method)};
    return failure_try(read_async_method, &reader, NULL) ? reader.found : NULL;
}

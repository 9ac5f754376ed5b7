// Runs a method's IR. Whatever would throw ends the whole run, so no handler is ever entered.
#include "codegen/ir/edit.h"
#include "ilc/analysis/preinit/internal.h"

// A constructor that passes one of these is left for run time.
enum {
    MAX_STEPS = 300000,  // enough to fill a table of thousands of entries, while an endless loop costs the build little
    MAX_CALL_DEPTH = 48, // guards the compiler's own stack
    MAX_OPERANDS = 48    // sizes a buffer in each frame; only a call can have so many
};

typedef struct {
    Machine *machine;
    const IrFunction *function;
    const Value *arguments;
    uint32_t base; // where its values start in the machine's stack. Its slots follow them
} Frame;

// Valid until the next call.
static Value *place_of(const Frame *frame, IrValue value) {
    return &frame->machine->stack.items[frame->base + value];
}

static Value address_of_slot(const Frame *frame, uint32_t slot) {
    Value *address = place_of(frame, frame->function->instrs.count + slot);
    if (!address->block)
        address->block = new_block_of(frame->machine, BLOCK_SLOT, frame->function->slots.items[slot].size);
    return *address;
}

static Value value_of(const Frame *frame, IrValue value) {
    const IrInstr *instr = ir_instr(frame->function, value);
    if (ir_is_vector(instr->type))
        refuse(frame->machine, "uses vectors");
    switch (instr->op) {
    case IR_CONST: return (Value){.bits = instr->number};
    case IR_SYMBOL: return address_of_symbol(frame->machine, symbol_from_ir(instr->symbol));
    case IR_SLOT: return address_of_slot(frame, (uint32_t)instr->number);
    case IR_PARAM: return frame->arguments[instr->number];
    default: return *place_of(frame, value);
    }
}

static Symbol *symbol_at(const Machine *machine, Value address, SymbolKind kind) {
    Symbol *symbol = address.block && !address.bits ? address.block->symbol : NULL;
    if (!symbol || symbol->kind != kind)
        refuse(machine, kind == SYMBOL_CODE ? "calls native code" : "uses what is not a type as one");
    return symbol;
}

static Value call(Machine *machine, const IrInstr *instr, const Value *operands) {
    Method *callee = symbol_at(machine, operands[0], SYMBOL_CODE)->method;
    Results results = {0};
    if (!run_builtin(machine, callee, operands + 1, &results))
        results = run_method(machine, callee, operands + 1, instr->value_count - 1);
    if (ir_result_count(instr->results) <= 1)
        return results.items[0];
    vec_push(&machine->results, results);
    return (Value){.bits = machine->results.count - 1};
}

static bool is_instance(const Machine *machine, Value object, Type *type) {
    if (!object.block && !object.bits)
        return false;
    Type *actual = class_of(machine, object);
    if (type_is_assignable(actual, type))
        return true;
    if (type->kind == TYPE_INTERFACE && type_casts_dynamically(actual))
        refuse(machine, "casts an object that decides its own interfaces");
    return false;
}

static Value look_up(Machine *machine, Value object, Method *selector) {
    Type *type = class_of(machine, object);
    if (!type_is_assignable(type, selector->owner))
        refuse(machine, "calls a method that the object lacks");
    return address_of_symbol(machine, symbol_for_method(SYMBOL_CODE, virtual_target(selector, type)));
}

static void check_store(const Machine *machine, Value array, Value object) {
    Type *type = class_of(machine, array);
    if (!type_is_array(type) || (object.block && !is_instance(machine, object, type->element)))
        refuse(machine, "throws");
}

// No other thread exists, so these are a load and a store.
static Value exchange(Machine *machine, const IrInstr *instr, const Value *operands) {
    Value old = load_value(machine, operands[0], instr->type, NULL), fresh = operands[1];
    if (instr->op == IR_FETCH_ADD)
        fresh.bits = (int64_t)((uint64_t)number_in(machine, old) + (uint64_t)number_in(machine, fresh));
    if (instr->op != IR_COMPARE_EXCHANGE || (old.block == operands[2].block && old.bits == operands[2].bits))
        store_value(machine, operands[0], instr->type, fresh);
    return old;
}

static void perform(const Frame *frame, const IrInstr *instr, const Value *operands) {
    Machine *machine = frame->machine;
    switch (instr->op) {
    case IR_STORE:
        store_value(machine, operands[0], ir_type_of(frame->function, ir_operand(frame->function, instr, 1)),
                    operands[1]);
        break;
    case IR_COPY: copy_bytes(machine, operands[0], operands[1], (uint64_t)number_in(machine, operands[2])); break;
    case IR_FILL:
        fill_bytes(machine, operands[0], (uint8_t)operands[1].bits, (uint64_t)number_in(machine, operands[2]));
        break;
    case IR_CHECK:
        if (!operands[0].bits)
            refuse(machine, "throws");
        break;
    case IR_INITIALIZE: require_initialized(machine, symbol_at(machine, operands[0], SYMBOL_INIT_STATE)->type); break;
    case IR_STORE_CHECK: check_store(machine, operands[0], operands[1]); break;
    case IR_NOP:
    case IR_NEED:
    case IR_FENCE:
    case IR_POLL:
    case IR_KEEP_ALIVE: break;
    default: refuse(machine, "needs the processor or the C library");
    }
}

static Value evaluate(const Frame *frame, const IrInstr *instr, const Value *operands) {
    Machine *machine = frame->machine;
    switch (instr->op) {
    case IR_LOAD: return load_value(machine, operands[0], instr->type, instr->handle);
    case IR_EXCHANGE:
    case IR_FETCH_ADD:
    case IR_COMPARE_EXCHANGE: return exchange(machine, instr, operands);
    case IR_STACK_ALLOCATE:
        return (Value){.block = new_block_of(machine, BLOCK_SLOT, (uint64_t)number_in(machine, operands[0]))};
    case IR_CALL: return call(machine, instr, operands);
    case IR_RESULT: return machine->results.items[operands[0].bits].items[instr->number];
    case IR_NEW:
    case IR_NEW_ARRAY:
        return new_object_of(machine, symbol_at(machine, operands[0], SYMBOL_TYPE)->type,
                             instr->op == IR_NEW ? 0 : number_in(machine, operands[1]));
    case IR_LENGTH: return (Value){.bits = length_in(machine, operands[0])};
    case IR_TYPE_OF: return address_of_symbol(machine, symbol_for_type(SYMBOL_TYPE, class_of(machine, operands[0])));
    case IR_IS_INSTANCE: return (Value){.bits = is_instance(machine, operands[0], instr->handle)};
    case IR_VIRTUAL: return look_up(machine, operands[0], instr->handle);
    default: break;
    }
    if (ir_has_trait(instr, IR_PURE))
        return compute(machine, frame->function, instr, operands);
    perform(frame, instr, operands);
    return (Value){0};
}

static void read_operands(const Frame *frame, const IrInstr *instr, Value operands[MAX_OPERANDS]) {
    if (++frame->machine->steps > MAX_STEPS)
        refuse(frame->machine, "takes too long");
    if (instr->value_count > MAX_OPERANDS || ir_is_vector(instr->type))
        refuse(frame->machine, ir_is_vector(instr->type) ? "uses vectors" : "passes too many arguments");
    for (uint32_t i = 0; i < instr->value_count; i++)
        operands[i] = value_of(frame, ir_operand(frame->function, instr, i));
}

// A block's phis take their values all at once, so these wait on the stack until each is read.
static void enter_block(const Frame *frame, IrBlockId from, IrBlockId block) {
    const IrFunction *function = frame->function;
    uint32_t first = frame->machine->stack.count, next = first;
    ir_each_phi (phi, function, block) {
        const IrInstr *instr = ir_instr(function, phi);
        uint32_t entry = 0;
        while (ir_blocks(function, instr)[entry] != from)
            entry++;
        vec_push(&frame->machine->stack, value_of(frame, ir_operand(function, instr, entry)));
    }
    ir_each_phi (phi, function, block)
        *place_of(frame, phi) = frame->machine->stack.items[next++];
    frame->machine->stack.count = first;
}

static IrBlockId successor(const Frame *frame, const IrInstr *end, const Value *operands) {
    const IrBlockId *targets = ir_blocks(frame->function, end);
    switch (end->op) {
    case IR_JUMP:
    case IR_TRY: return targets[0];
    case IR_BRANCH: return targets[!operands[0].bits];
    case IR_SWITCH:
        return targets[(uint32_t)operands[0].bits < end->block_count ? (uint32_t)operands[0].bits
                                                                     : end->block_count - 1];
    default: refuse(frame->machine, "throws");
    }
}

static Results run_frame(const Frame *frame) {
    const IrFunction *function = frame->function;
    Value operands[MAX_OPERANDS] = {0};
    for (IrBlockId block = IR_ENTRY;;) {
        ir_each_instr (value, function, block) {
            const IrInstr *instr = ir_instr(function, value);
            if (ir_has_trait(instr, IR_FLOATS))
                continue;
            if (instr->op == IR_CALL && instr->flags & IR_NO_RETURN)
                refuse(frame->machine, "throws");
            read_operands(frame, instr, operands);
            Value result = ir_has_trait(instr, IR_ENDS) ? (Value){0} : evaluate(frame, instr, operands);
            *place_of(frame, value) = result;
        }
        const IrInstr *end = ir_terminator(function, block);
        if (end->op == IR_RETURN)
            return (Results){{operands[0], operands[1], operands[2], operands[3]}};
        IrBlockId next = successor(frame, end, operands);
        enter_block(frame, block, next);
        block = next;
    }
}

Results run_method(Machine *machine, Method *method, const Value *arguments, uint32_t count) {
    enum { MAX_METHOD_DEPTH = 12 }; // of generic nesting, which each level of recursion may double in size
    if (++machine->depth > MAX_CALL_DEPTH || method_depth(method) > MAX_METHOD_DEPTH)
        refuse(machine, "recurses too deeply");
    Frame frame = {machine, body_to_run(machine, method), arguments, machine->stack.count};
    if (count != frame.function->params.count)
        refuse(machine, "calls a method with the wrong arguments");
    uint32_t size = frame.function->instrs.count + frame.function->slots.count;
    vec_reserve(&machine->stack, size);
    memset(machine->stack.items + frame.base, 0, size * sizeof(Value));
    machine->stack.count += size;

    Method *caller = machine->method;
    machine->method = method;
    Results results = run_frame(&frame);
    machine->method = caller;
    machine->stack.count = frame.base;
    machine->depth--;
    return results;
}

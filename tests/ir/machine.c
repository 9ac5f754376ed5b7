// Arithmetic is written out here rather than borrowed from the folder, so that each checks the other.
#include "tests/ir/machine.h"

#include <string.h>

#include "codegen/ir/edit.h"

typedef struct {
    uint64_t trace;
    Arena memory;

} Machine;

typedef struct {
    Machine *machine;
    const IrFunction *function;
    int64_t (*values)[IR_MAX_RESULTS];
} Frame;

TestState machine_state;

static bool call(Machine *machine, const IrFunction *function, const int64_t *arguments, int64_t *results);

static void record(Machine *machine, uint64_t number) {
    machine->trace = (machine->trace ^ number) * 0x100000001b3 + 1;
}

static uint32_t bits_of(IrType type) {
    return type == IR_BOOL ? 1 : ir_type_size(type) * 8;
}

static uint64_t unsigned_of(IrType type, int64_t number) {
    return (uint64_t)number << (64 - bits_of(type)) >> (64 - bits_of(type));
}

static int64_t signed_of(IrType type, int64_t number) {
    return (int64_t)((uint64_t)number << (64 - bits_of(type))) >> (64 - bits_of(type));
}

static int64_t input(const Frame *frame, const IrInstr *instr, uint32_t index) {
    return index < instr->value_count ? frame->values[ir_operand(frame->function, instr, index)][0] : 0;
}

static int64_t compute(const Frame *frame, const IrInstr *instr) {
    IrType type = ir_type_of(frame->function, ir_operand(frame->function, instr, 0));
    int64_t a = signed_of(type, input(frame, instr, 0)), b = signed_of(type, input(frame, instr, 1));
    uint64_t ua = unsigned_of(type, a), ub = unsigned_of(type, b);
    __int128 sum = (__int128)a + b;
    if (instr->op == IR_ADD && (instr->flags & IR_NO_WRAP) && sum != signed_of(type, (int64_t)sum))
        internal_error("an addition that cannot wrap did");
    switch (instr->op) {
    case IR_ADD:
    case IR_OFFSET: return (int64_t)(ua + ub);
    case IR_SUB: return (int64_t)(ua - ub);
    case IR_MUL: return (int64_t)(ua * ub);
    case IR_DIV: return a / b;
    case IR_REM: return a % b;
    case IR_UDIV: return (int64_t)(ua / ub);
    case IR_UREM: return (int64_t)(ua % ub);
    case IR_AND: return a & b;
    case IR_OR: return a | b;
    case IR_XOR: return a ^ b;
    case IR_SHL: return (int64_t)(ua << ub);
    case IR_SHR: return a >> ub;
    case IR_USHR: return (int64_t)(ua >> ub);
    case IR_NEG: return (int64_t)-ua;
    case IR_EQ: return a == b;
    case IR_NE: return a != b;
    case IR_LT: return a < b;
    case IR_LE: return a <= b;
    case IR_ULT: return ua < ub;
    case IR_ULE: return ua <= ub;
    case IR_ADD_FITS: return sum == signed_of(type, (int64_t)sum);
    case IR_ZERO_EXTEND: return (int64_t)ua;
    case IR_SAME:
    case IR_TRUNCATE:
    case IR_SIGN_EXTEND:
    case IR_BITCAST: return a;
    case IR_SELECT: return input(frame, instr, a ? 1 : 2);
    default: internal_error("the test machine lacks %s", ir_op_names[instr->op]);
    }
}

static bool run_call(Frame *frame, const IrInstr *instr, int64_t *results) {
    const TestSymbol *callee = (const TestSymbol *)input(frame, instr, 0);
    int64_t arguments[] = {input(frame, instr, 1), input(frame, instr, 2), input(frame, instr, 3)};
    if (callee->body)
        return call(frame->machine, callee->body, arguments, results);
    uint32_t number = (uint32_t)arguments[0];
    record(frame->machine, number);
    results[0] = number * 7 % 5;
    return number % 7 != 3 && !(instr->flags & IR_NO_RETURN);
}

// Returns false if the instruction throws.
static bool step(Frame *frame, IrValue value) {
    const IrFunction *function = frame->function;
    const IrInstr *instr = ir_instr(function, value);
    int64_t *result = frame->values[value], second = input(frame, instr, 1), third = input(frame, instr, 2);
    void *address = (void *)input(frame, instr, 0);
    bool accesses = instr->op == IR_LOAD || instr->op == IR_STORE || instr->op == IR_FILL || instr->op == IR_COPY ||
                    instr->op == IR_INITIALIZE;
    if ((accesses && !address) || (instr->op == IR_COPY && !second))
        internal_error("%s through a null pointer", ir_op_names[instr->op]);
    switch (instr->op) {
    case IR_NOP:
    case IR_LANDING:
    case IR_CATCH: break;
    case IR_LOAD: memcpy(result, address, ir_type_size(instr->type)); break;
    case IR_STORE: memcpy(address, &second, ir_type_size(ir_type_of(function, ir_operand(function, instr, 1)))); break;
    case IR_FILL: memset(address, (int)second, (size_t)third); break;
    case IR_COPY: memmove(address, (void *)second, (size_t)third); break;
    case IR_CHECK:
        if (!(input(frame, instr, 0) & 1) && instr->value_count > 2)
            record(frame->machine, (uint32_t)third);
        return input(frame, instr, 0) & 1;
    case IR_CALL: return run_call(frame, instr, result);
    case IR_RESULT: *result = frame->values[ir_operand(function, instr, 0)][instr->number]; break;
    case IR_INITIALIZE:
        if (*(int64_t *)address)
            record(frame->machine, 99);
        *(int64_t *)address = 0;
        break;
    default: *result = compute(frame, instr);
    }
    return true;
}

// Phis take their values all at once, so each is first put aside in the phi's second word.
static void take_edge(Frame *frame, IrBlockId from, IrBlockId to) {
    const IrFunction *function = frame->function;
    ir_each_phi (phi, function, to) {
        const IrInstr *instr = ir_instr(function, phi);
        for (uint32_t i = 0; i < instr->block_count; i++)
            if (ir_blocks(function, instr)[i] == from)
                frame->values[phi][1] = input(frame, instr, i);
    }
    ir_each_phi (phi, function, to)
        frame->values[phi][0] = frame->values[phi][1];
}

static IrBlockId successor(const Frame *frame, const IrInstr *end) {
    const IrBlockId *targets = ir_blocks(frame->function, end);
    uint32_t index = (uint32_t)input(frame, end, 0);
    if (end->op == IR_UNREACHABLE)
        internal_error("unreachable code was reached");
    if (end->op == IR_BRANCH)
        return targets[!(index & 1)];
    return targets[index < end->block_count ? index : end->block_count - 1];
}

static bool run_block(Frame *frame, IrBlockId block) {
    ir_each_instr (value, frame->function, block)
        if (!ir_has_trait(ir_instr(frame->function, value), IR_FLOATS | IR_ENDS) && !step(frame, value))
            return false;
    return ir_terminator(frame->function, block)->op != IR_RESUME;
}

static void set_floating_values(Frame *frame, const int64_t *arguments) {
    const IrFunction *function = frame->function;
    for (IrValue value = 1; value < function->instrs.count; value++) {
        const IrInstr *instr = ir_instr(function, value);
        if (instr->op == IR_CONST || instr->op == IR_SYMBOL)
            frame->values[value][0] = instr->number;
        if (instr->op == IR_PARAM)
            frame->values[value][0] = arguments[instr->number];
        if (instr->op == IR_SLOT)
            frame->values[value][0] =
                (int64_t)arena_allocate(&frame->machine->memory, function->slots.items[instr->number].size);
    }
}

static bool call(Machine *machine, const IrFunction *function, const int64_t *arguments, int64_t *results) {
    Frame frame = {machine, function, arena_allocate(&machine->memory, function->instrs.count * sizeof *frame.values)};
    set_floating_values(&frame, arguments);
    for (IrBlockId block = IR_ENTRY; block;) {
        const IrInstr *end = ir_terminator(function, block);
        if (!run_block(&frame, block)) {
            block = function->regions.items[function->blocks.items[block].region].handler;
        } else if (end->op == IR_RETURN) {
            for (uint32_t i = 0; i < end->value_count; i++)
                results[i] = signed_of(function->results.types[i], input(&frame, end, i));
            return true;
        } else {
            IrBlockId next = successor(&frame, end);
            take_edge(&frame, block, next);
            block = next;
        }
    }
    return false;
}

Outcome machine_run(const IrFunction *function, int32_t first, int32_t second) {
    Machine machine = {0};
    machine_state.pending = first != 1;
    Outcome outcome = {0};
    uint64_t memory[MACHINE_MEMORY_SIZE / 8] = {3, 1, 4, 0x500000009, 2, 6};
    outcome.threw = !call(&machine, function, (int64_t[]){first, second, (int64_t)memory}, outcome.results);
    for (size_t i = 0; i < COUNT_OF(memory); i++)
        record(&machine, memory[i]);
    outcome.trace = machine.trace;
    arena_free(&machine.memory);
    return outcome;
}

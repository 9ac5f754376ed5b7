// Addresses, loads, stores, copies, fills and atomics.
//
// Each load and store is one instruction of its own size, in the IR's order. So it is whole, and it faults where it
// stands. docs/memory-ordering.md says what each kind of access must order.
#include "codegen/quick/arm64/internal.h"

#define FULL_BARRIER 0xD5033BBFU // dmb ish
#define LOAD_BARRIER 0xD50339BFU // dmb ishld

// These take a size in their top two bits, and have no offset.
enum {
    LOAD_ACQUIRE = 0x08DFFC00,
    STORE_RELEASE = 0x089FFC00,
    LOAD_EXCLUSIVE = 0x085FFC00,
    STORE_EXCLUSIVE = 0x0800FC00
};

static Opcode sized(Opcode opcode, IrType type) {
    return opcode | (Opcode)__builtin_ctz(ir_type_size(type)) << 30;
}

// ---- Addresses

static Memory memory_of(Quick *q, Address address, Register scratch) {
    Memory memory = address.base.kind == PLACE_SLOT ? arm64_memory_at(q, address.base)
                                                    : (Memory){arm64_in_register(q, address.base, IR_PTR, scratch), 0};
    memory.offset += address.offset;
    if (address.index.kind == PLACE_NONE)
        return memory;
    Register index = arm64_in_register(q, address.index, IR_I64, X_MOVER);
    arm64_op(q, WIDE | ADD | EXTENDED | WHOLE_WORD | address.scale_shift << 10, scratch, memory.base, index);
    return (Memory){scratch, memory.offset};
}

// The memory that one of the instruction's operands points at.
static Memory memory_for(Quick *q, const IrInstr *instr, uint32_t index, Register scratch) {
    return memory_of(q, quick_address_of(q, input_of(q, instr, index)), scratch);
}

static Register without_offset(Quick *q, Memory memory) {
    if (!memory.offset)
        return memory.base;
    arm64_add_number(q, XA, memory.base, memory.offset);
    return XA;
}

void arm64_offset(Quick *q, IrValue value) {
    Register reg = result_register(q->values[value].place, XA);
    Memory memory = memory_of(q, quick_offset_of(q, value), XA);
    arm64_add_number(q, reg, memory.base, memory.offset);
    arm64_put(q, q->values[value].place, reg, IR_PTR);
}

// ---- Loads and stores. No access to a vector acquires or releases, so a volatile one has a barrier.

static void load_vector(Quick *q, Place to, IrType type, Memory memory) {
    uint32_t size = ir_type_size(type) < BLOCK_SIZE ? ir_type_size(type) : BLOCK_SIZE;
    Register reg = result_register(to, VA);
    for (uint32_t done = 0; done < ir_type_size(type); done += size, memory.offset += (int32_t)size) {
        arm64_read(q, reg, memory, size);
        arm64_put(q, quick_part(to, done, type), reg, bytes_type(size));
    }
}

static void load(Quick *q, Place to, const IrInstr *instr) {
    IrType type = instr->type;
    Memory memory = memory_for(q, instr, 0, XA);
    bool acquires = instr->flags & IR_VOLATILE;
    if (ir_is_vector(type)) {
        load_vector(q, to, type, memory);
        if (acquires)
            arm64_word(q, LOAD_BARRIER);
        return;
    }
    Register reg = result_register(to, ir_is_float(type) && !acquires ? VA : XB);
    if (acquires)
        arm64_op(q, sized(LOAD_ACQUIRE, type), reg, without_offset(q, memory), 0);
    else
        arm64_read(q, reg, memory, ir_type_size(type));
    if (type == IR_BOOL) {
        arm64_op(q, SUBTRACT | SETS_FLAGS, ZR, reg, ZR);
        arm64_set_if(q, to, IF_NOT_EQUAL);
    } else {
        arm64_put(q, to, reg, type);
    }
}

static void store(Quick *q, const IrInstr *instr) {
    IrType type = input_type(q, instr, 1);
    Place value = input_place(q, instr, 1);
    Memory memory = memory_for(q, instr, 0, XA);
    bool releases = instr->flags & IR_VOLATILE;
    if (releases && !ir_is_vector(type)) {
        Register address = without_offset(q, memory);
        arm64_op(q, sized(STORE_RELEASE, type), arm64_in_register(q, value, type, XB), address, 0);
        return;
    }
    if (releases)
        arm64_word(q, FULL_BARRIER);
    arm64_store(q, memory, value, ir_type_size(type));
}

// ---- Copies and fills. The two aligned words of a vector register are each accessed whole.

static void copy_inline(Quick *q, const IrInstr *instr, const Pieces *pieces) {
    Memory target = memory_for(q, instr, 0, XA), source = memory_for(q, instr, 1, XB);
    for (uint32_t i = 0; i < pieces->count; source.offset += pieces->sizes[i++])
        arm64_read(q, pieces->registers[i], source, pieces->sizes[i]);
    for (uint32_t i = 0; i < pieces->count; target.offset += pieces->sizes[i++])
        arm64_write(q, pieces->registers[i], target, pieces->sizes[i]);
}

static void fill_inline(Quick *q, const IrInstr *instr, const Pieces *pieces) {
    IrType type = bytes_type(BLOCK_SIZE);
    Memory target = memory_for(q, instr, 0, XA);
    arm64_move(q, in_register(VA), quick_constant(q, type, input_place(q, instr, 1).number), type);
    for (uint32_t i = 0; i < pieces->count; target.offset += pieces->sizes[i++])
        arm64_write(q, VA, target, pieces->sizes[i]);
}

static void copy_or_fill(Quick *q, const IrInstr *instr) {
    Pieces pieces = {0};
    if (quick_cut_into_pieces(q, instr, &pieces))
        (instr->op == IR_COPY ? copy_inline : fill_inline)(q, instr, &pieces);
    else
        arm64_call_native(q, quick_pass_to_libc(q, instr));
}

// ---- The rest

// The new memory lies above the outgoing arguments, which move down with the stack pointer.
static void allocate_on_stack(Quick *q, Place to, Place size) {
    arm64_move(q, in_register(X_MOVER), size, IR_I64);
    arm64_grow_stack(q);
    arm64_add_number(q, XA, SP, q->frame.outgoing_size);
    arm64_put(q, to, XA, IR_PTR);
}

// The operands are loaded first, since any access between the exclusive two may make the second fail for ever. The
// barrier at the end keeps a later access from passing the store.
static void atomic(Quick *q, const Step *step, Memory memory) {
    static const Opcode operations[] = {
        [IR_FETCH_ADD] = ADD, [IR_FETCH_AND] = AND, [IR_FETCH_OR] = OR, [IR_COMPARE_EXCHANGE] = 0};
    if (ir_type_size(step->type) > WORD) {
        quick_fail(q, "has an atomic operation on more than a word");
        return;
    }
    IrType type = IR_I8 + __builtin_ctz(ir_type_size(step->type));
    bool compares = step->operation == IR_COMPARE_EXCHANGE;
    Register address = without_offset(q, memory), stored = arm64_input(q, step, 1, XB);
    Register expected = compares ? arm64_extended(q, step->inputs[2], type, false, XC) : ZR;
    Label again = quick_new_label(q), done = quick_new_label(q);
    quick_bind(q, again);
    arm64_op(q, sized(LOAD_EXCLUSIVE, type), XD, address, 0);
    if (compares) {
        arm64_op(q, WIDE | SUBTRACT | SETS_FLAGS, ZR, XD, expected);
        arm64_branch(q, JUMP_IF | IF_NOT_EQUAL, done);
    } else if (operations[step->operation]) {
        arm64_op(q, WIDE | operations[step->operation], XC, XD, stored);
        stored = XC;
    }
    arm64_op(q, sized(STORE_EXCLUSIVE, type), stored, address, X_MOVER);
    arm64_branch(q, JUMP_UNLESS_ZERO | X_MOVER, again);
    quick_bind(q, done);
    arm64_word(q, FULL_BARRIER);
    arm64_put(q, step->to, XD, type);
}

void arm64_memory_access(Quick *q, IrValue value) {
    const IrInstr *instr = instr_of(q, value);
    Place to = q->values[value].place;
    switch (instr->op) {
    case IR_LOAD: load(q, to, instr); break;
    case IR_STORE: store(q, instr); break;
    case IR_COPY:
    case IR_FILL: copy_or_fill(q, instr); break;
    case IR_STACK_ALLOCATE: allocate_on_stack(q, to, input_place(q, instr, 0)); break;
    case IR_FENCE: arm64_word(q, FULL_BARRIER); break;
    case IR_KEEP_ALIVE: break; // its use has kept the value in its place
    default: {
        Step step = quick_step_of(q, value);
        atomic(q, &step, memory_for(q, instr, 0, XA));
    }
    }
}

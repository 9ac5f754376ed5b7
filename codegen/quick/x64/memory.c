// Addressing modes, loads, stores, copies, fills and atomics.
//
// Each load and store is one instruction of its own size, in the IR's order. So it is whole, it faults where it stands,
// and on x64 it acquires or releases without more ado.
#include "codegen/quick/x64/internal.h"

// ---- Addresses

static Operand operand_of(Quick *q, Address address, Register scratch) {
    bool is_known = address.base.kind == PLACE_SLOT || address.base.kind == PLACE_SYMBOL;
    Operand memory = is_known ? x64_memory_at_constant(q, address.base, scratch)
                              : memory_at(x64_in_register(q, address.base, scratch), 0);
    memory.offset += address.offset;
    if (address.index.kind == PLACE_NONE)
        return memory;
    if (memory.base == NO_REGISTER) {
        x64_op(q, LEA, WORD, scratch, memory);
        memory = memory_at(scratch, 0);
    }
    memory.index = x64_in_register(q, address.index, memory.base == scratch ? RAX : scratch);
    memory.scale_shift = address.scale_shift;
    if (memory.index != RAX)
        return memory;
    x64_op(q, LEA, WORD, scratch, memory);
    return memory_at(scratch, 0);
}

Operand x64_address(Quick *q, IrValue pointer, Register scratch) {
    return operand_of(q, quick_address_of(q, pointer), scratch);
}

void x64_offset(Quick *q, IrValue value) {
    Register reg = result_register(q->values[value].place, RAX);
    x64_op(q, LEA, WORD, reg, operand_of(q, quick_offset_of(q, value), R11));
    x64_put(q, q->values[value].place, reg);
}

static void load(Quick *q, Place to, IrType type, Operand memory) {
    if (type == IR_BOOL) {
        x64_alu_immediate(q, ALU_CMP, 1, memory, 0);
        x64_set_if(q, to, IF_NOT_EQUAL);
        return;
    }
    uint32_t size = bank_of(q, type) == BANK_FRAME ? q->register_size : ir_type_size(type);
    Register reg = to.kind == PLACE_REGISTER ? to.reg : size > WORD ? XMM15 : RAX;
    for (uint32_t done = 0; done < ir_type_size(type); done += size, memory.offset += (int32_t)size) {
        x64_read(q, reg, memory, size);
        x64_move(q, quick_part(to, done, type), in_register(reg), size > WORD ? bytes_type(size) : type);
    }
}

// ---- Copies and fills

static void copy_inline(Quick *q, const IrInstr *instr, const Pieces *pieces) {
    Operand target = x64_address(q, input_of(q, instr, 0), R11), source = x64_address(q, input_of(q, instr, 1), RDX);
    for (uint32_t i = 0; i < pieces->count; source.offset += pieces->sizes[i++])
        x64_read(q, pieces->registers[i], source, pieces->sizes[i]);
    for (uint32_t i = 0; i < pieces->count; target.offset += pieces->sizes[i++])
        x64_write(q, target, in_register(pieces->registers[i]), bytes_type(pieces->sizes[i]));
}

static void fill_inline(Quick *q, const IrInstr *instr, const Pieces *pieces) {
    uint8_t byte = (uint8_t)input_place(q, instr, 1).number;
    Operand target = x64_address(q, input_of(q, instr, 0), R11);
    Place word = number_place((int64_t)(byte * 0x0101010101010101U)), vector = {0};
    for (uint32_t i = 0; i < pieces->count; target.offset += pieces->sizes[i++]) {
        IrType type = bytes_type(pieces->sizes[i]);
        if (pieces->sizes[i] > WORD && vector.kind == PLACE_NONE)
            vector = in_register(x64_in_vector(q, quick_constant(q, type, byte), type, XMM15));
        x64_write(q, target, pieces->sizes[i] > WORD ? vector : word, type);
    }
}

static void copy_or_fill(Quick *q, const IrInstr *instr) {
    Pieces pieces = {0};
    if (quick_cut_into_pieces(q, instr, &pieces))
        (instr->op == IR_COPY ? copy_inline : fill_inline)(q, instr, &pieces);
    else
        x64_call_native(q, quick_pass_to_libc(q, instr));
}

// ---- The rest

// The new memory lies above the outgoing arguments, which move down with the stack pointer.
static void allocate_on_stack(Quick *q, Place to, Place size) {
    x64_load(q, R11, size);
    x64_grow_stack(q);
    x64_alu_immediate(q, ALU_AND, WORD, direct(RSP), -(int32_t)q->frame.outgoing_alignment);
    x64_op(q, TEST, 4, RAX, memory_at(RSP, 0));
    x64_op(q, LEA, WORD, RAX, memory_at(RSP, (int32_t)q->frame.outgoing_size));
    x64_put(q, to, RAX);
}

static void atomic(Quick *q, const Step *step, Operand memory) {
    enum { XCHG = 0x87, XADD = LOCKED | MAP_0F | 0xC1, CMPXCHG = LOCKED | MAP_0F | 0xB1 };
    uint32_t size = ir_type_size(step->type);
    if (size > WORD) {
        quick_fail(q, "has an atomic operation on more than a word");
    } else if (step->operation == IR_EXCHANGE || step->operation == IR_FETCH_ADD) {
        x64_load(q, RAX, step->inputs[1]);
        x64_op(q, step->operation == IR_EXCHANGE ? XCHG : XADD, size, RAX, memory);
    } else if (step->operation == IR_COMPARE_EXCHANGE) {
        x64_load(q, RAX, step->inputs[2]);
        x64_op(q, CMPXCHG, size, x64_in_register(q, step->inputs[1], RCX), memory);
    } else {
        Label again = quick_new_label(q);
        x64_read(q, RAX, memory, size);
        quick_bind(q, again);
        x64_load(q, RCX, step->inputs[1]);
        x64_alu(q, step->operation == IR_FETCH_AND ? ALU_AND : ALU_OR, WORD, RCX, direct(RAX));
        x64_op(q, CMPXCHG, size, RCX, memory);
        x64_jump(q, IF_NOT_EQUAL, again);
    }
    x64_put(q, step->to, RAX);
}

void x64_memory_access(Quick *q, IrValue value) {
    const IrInstr *instr = instr_of(q, value);
    Place to = q->values[value].place;
    switch (instr->op) {
    case IR_LOAD: load(q, to, instr->type, x64_address(q, input_of(q, instr, 0), R11)); break;
    case IR_STORE:
        x64_write(q, x64_address(q, input_of(q, instr, 0), R11), input_place(q, instr, 1), input_type(q, instr, 1));
        break;
    case IR_COPY:
    case IR_FILL: copy_or_fill(q, instr); break;
    case IR_STACK_ALLOCATE: allocate_on_stack(q, to, input_place(q, instr, 0)); break;
    case IR_FENCE:
        if (instr->flags & IR_VOLATILE)
            x64_op_immediate(q, LOCKED | 0x83, 4, ALU_OR, memory_at(RSP, 0), 0, 1);
        break;
    case IR_KEEP_ALIVE: break; // its use has kept the value in its place
    default: {
        Step step = quick_step_of(q, value);
        atomic(q, &step, x64_address(q, input_of(q, instr, 0), R11));
    }
    }
}

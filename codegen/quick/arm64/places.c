// Moves values between registers, the frame and constants.
#include "codegen/quick/arm64/internal.h"

// An offset from the frame pointer is negative, and an instruction holds only a small one of those.
Memory arm64_memory_at(const Quick *q, Place place) {
    enum { LEAST_SHORT_OFFSET = -256 };
    if (place.kind == PLACE_OUTGOING)
        return (Memory){SP, place.offset};
    int32_t offset = place.offset + (place.kind == PLACE_SLOT ? q->frame.slots[place.number] : 0);
    if (offset >= LEAST_SHORT_OFFSET || q->frame.grows)
        return (Memory){FP, offset};
    return (Memory){SP, offset + (int32_t)q->frame.size};
}

// ---- Symbols

enum { LOAD_WORD = 0x79400000 }; // with WIDE
#define READ_THREAD_POINTER 0xD53BD040U

static void relocated(Quick *q, QuickRelocationKind kind, Place address, Opcode opcode, Register to, Register from) {
    quick_relocate(q, kind, address.symbol, address.offset);
    arm64_op(q, opcode, to, from, 0);
}

// The descriptor's function takes and gives x0, and keeps all other registers. The link register is in the frame.
static void load_by_descriptor(Quick *q, Register reg, Place symbol) {
    arm64_put(q, in_register(X_OFFSET), X0, IR_PTR);
    relocated(q, QUICK_DESCRIPTOR_PAGE, symbol, PAGE_ADDRESS, X0, 0);
    relocated(q, QUICK_DESCRIPTOR_LOAD, symbol, WIDE | LOAD_WORD, LR, X0);
    relocated(q, QUICK_DESCRIPTOR_OFFSET, symbol, WIDE | ADD_NUMBER, X0, X0);
    relocated(q, QUICK_DESCRIPTOR_CALL, symbol, CALL_REGISTER, 0, LR);
    arm64_op(q, READ_THREAD_POINTER, LR, 0, 0);
    arm64_op(q, WIDE | ADD, reg, LR, X0);
    if (reg != X0)
        arm64_put(q, in_register(X0), X_OFFSET, IR_PTR);
}

static void load_thread_local(Quick *q, Register reg, Place symbol) {
    enum { SHIFTED = 1 << 22 };
    if (q->frame.keeps_thread_block)
        arm64_move(q, in_register(reg), in_frame(q->frame.thread_block), IR_PTR);
    else
        arm64_op(q, READ_THREAD_POINTER, reg, 0, 0);
    relocated(q, QUICK_THREAD_HIGH, symbol, WIDE | ADD_NUMBER | SHIFTED, reg, reg);
    relocated(q, QUICK_THREAD_LOW, symbol, WIDE | ADD_NUMBER, reg, reg);
}

static void load_address(Quick *q, Register reg, Place address) {
    Place symbol = {.kind = PLACE_SYMBOL, .symbol = address.symbol};
    if (address.symbol->is_thread_local) {
        (q->options.is_in_library && !q->frame.keeps_thread_block ? load_by_descriptor : load_thread_local)(q, reg,
                                                                                                            symbol);
    } else if (quick_is_foreign(address.symbol)) {
        relocated(q, QUICK_CELL_PAGE, symbol, PAGE_ADDRESS, reg, 0);
        relocated(q, QUICK_CELL_OFFSET, symbol, WIDE | LOAD_WORD, reg, reg);
    } else {
        relocated(q, QUICK_PAGE, address, PAGE_ADDRESS, reg, 0);
        relocated(q, QUICK_PAGE_OFFSET, address, WIDE | ADD_NUMBER, reg, reg);
        return;
    }
    arm64_add_number(q, reg, reg, address.offset);
}

// ---- Registers

static void load_integer(Quick *q, Register reg, Place from, uint32_t size) {
    enum { FROM_VECTOR = 0x1E660000 };
    if (from.kind == PLACE_REGISTER) {
        if (from.reg >= V0)
            arm64_op(q, WIDE | FROM_VECTOR, reg, from.reg, 0);
        else
            arm64_op(q, WIDE | OR, reg, ZR, from.reg);
    } else if (from.kind == PLACE_NUMBER || from.kind == PLACE_BYTES) {
        arm64_load_number(q, reg, quick_part(from, 0, IR_I8 + __builtin_ctz(size)).number);
    } else if (from.kind == PLACE_SYMBOL) {
        load_address(q, reg, from);
    } else if (from.kind == PLACE_SLOT) {
        Memory slot = arm64_memory_at(q, from);
        arm64_add_number(q, reg, slot.base, slot.offset);
    } else {
        arm64_read(q, reg, arm64_memory_at(q, from), WORD);
    }
}

static void load_constant(Quick *q, Register reg, Place constant, uint32_t size) {
    enum { FILL_BYTES = 0x4F00E400 }; // movi, with the byte in two fields
    uint8_t bytes[BLOCK_SIZE] = {0};
    memcpy(bytes, constant.kind == PLACE_BYTES ? (const void *)constant.bytes : &constant.number, size);
    if (memcmp(bytes, bytes + 1, size - 1) == 0)
        arm64_op(q, FILL_BYTES, reg, bytes[0], bytes[0] >> 5);
    else
        arm64_read_constant(q, reg, bytes, size > WORD ? BLOCK_SIZE : WORD);
}

static void load_vector(Quick *q, Register reg, Place from, uint32_t size) {
    enum { TO_VECTOR = 0x1E670000, VECTOR_OR = SAME(0, 3) | SECOND };
    if (is_vector_register(from))
        arm64_op(q, WHOLE | VECTOR_OR, reg, from.reg, from.reg);
    else if (from.kind == PLACE_NUMBER || from.kind == PLACE_BYTES)
        load_constant(q, reg, from, size);
    else if (from.kind == PLACE_FRAME)
        arm64_read(q, reg, arm64_memory_at(q, from), size > WORD ? BLOCK_SIZE : WORD);
    else
        arm64_op(q, WIDE | TO_VECTOR, reg, arm64_in_register(q, from, IR_I64, X_MOVER), 0);
}

Register arm64_in_register(Quick *q, Place place, IrType type, Register scratch) {
    Register reg = result_register(place, scratch);
    arm64_move(q, in_register(reg), place, type);
    return reg;
}

Register arm64_input(Quick *q, const Step *step, uint32_t index, Register scratch) {
    return arm64_in_register(q, step->inputs[index], step->types[index], scratch);
}

Register arm64_extended(Quick *q, Place place, IrType type, bool is_signed, Register scratch) {
    uint32_t unused = 64 - bits_of(type);
    if (!unused)
        return arm64_in_register(q, place, type, scratch);
    uint64_t top = (uint64_t)place.number << unused;
    if (place.kind == PLACE_NUMBER)
        arm64_load_number(q, scratch, is_signed ? (int64_t)top >> unused : (int64_t)(top >> unused));
    else
        arm64_extract(q, scratch, arm64_in_register(q, place, type, scratch), 0, bits_of(type), is_signed);
    return scratch;
}

// ---- Any place

void arm64_store(Quick *q, Memory memory, Place from, uint32_t size) {
    if (size >= BLOCK_SIZE) {
        IrType block = bytes_type(BLOCK_SIZE);
        for (uint32_t done = 0; done < size; done += BLOCK_SIZE, memory.offset += BLOCK_SIZE)
            arm64_write(q, arm64_in_register(q, quick_part(from, done, block), block, V_MOVER), memory, BLOCK_SIZE);
    } else if (same_place(from, number_place(0))) {
        arm64_write(q, ZR, memory, size);
    } else {
        arm64_write(q, from.kind == PLACE_REGISTER ? from.reg : arm64_in_register(q, from, bytes_type(size), X_MOVER),
                    memory, size);
    }
}

void arm64_move(Quick *q, Place to, Place from, IrType type) {
    uint32_t size = ir_type_size(type);
    if (to.kind == PLACE_NONE || same_place(to, from))
        return;
    if (to.kind == PLACE_REGISTER)
        (to.reg >= V0 ? load_vector : load_integer)(q, to.reg, from, size);
    else if (from.kind == PLACE_BYTES && size < WORD)
        arm64_store(q, arm64_memory_at(q, to), from, size);
    else
        arm64_store(q, arm64_memory_at(q, to), from, size < WORD ? WORD : size);
}

void arm64_put(Quick *q, Place to, Register reg, IrType type) {
    arm64_move(q, to, in_register(reg), type);
}

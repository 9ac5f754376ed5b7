// Moves values between registers, the frame and constants.
#include "codegen/quick/x64/internal.h"

Operand x64_operand_at(Place place) {
    return place.kind == PLACE_REGISTER ? direct(place.reg)
                                        : memory_at(place.kind == PLACE_FRAME ? RBP : RSP, place.offset);
}

static bool is_vector_register(Place place) {
    return place.kind == PLACE_REGISTER && place.reg >= XMM0;
}

// ---- Addresses

static void load_thread_base(Quick *q, Register reg) {
    if (q->options.is_in_library) {
        x64_op(q, MOV_LOAD, WORD, reg, memory_at(RBP, q->frame.thread_block));
        return;
    }
    // mov %fs:0, reg
    x64_bytes(q, 0x25048B4864ULL | (uint64_t)(reg >> 3) << 10 | (uint64_t)(reg & 7) << 27, 5);
    x64_bytes(q, 0, 4);
}

Operand x64_memory_at_constant(Quick *q, Place address, Register scratch) {
    if (address.kind == PLACE_SLOT)
        return memory_at(RBP, q->frame.slots[address.number] + address.offset);
    Operand memory = memory_at_symbol(address.symbol, QUICK_DISTANCE, address.offset);
    if (address.symbol->is_thread_local) {
        load_thread_base(q, scratch);
        memory.base = scratch;
        memory.relocation = QUICK_THREAD_OFFSET;
    } else if (quick_is_foreign(address.symbol)) {
        x64_op(q, MOV_LOAD, WORD, scratch, memory_at_symbol(address.symbol, QUICK_CELL, 0));
        memory = memory_at(scratch, address.offset);
    }
    return memory;
}

// ---- Integer registers

static void load_number(Quick *q, Register reg, int64_t number) {
    if (number < 0 && fits_32_bits(number)) {
        x64_op_immediate(q, 0xC7, WORD, 0, direct(reg), (int32_t)number, 4);
        return;
    }
    uint32_t size = (uint64_t)number <= UINT32_MAX ? 4 : WORD;
    x64_op_in_opcode(q, 0xB8, size, reg);
    x64_bytes(q, (uint64_t)number, size);
}

void x64_load(Quick *q, Register reg, Place from) {
    if (is_vector_register(from)) {
        x64_simd(q, MOVD_FROM_VECTOR | REX_W, SSE_SIZE, from.reg, NO_REGISTER, direct(reg), NO_IMMEDIATE);
    } else if (from.kind == PLACE_NUMBER || from.kind == PLACE_BYTES) {
        load_number(q, reg, quick_part(from, 0, IR_I64).number);
    } else if (is_constant(from)) {
        Operand memory = x64_memory_at_constant(q, from, reg);
        if (memory.base != reg || memory.offset || memory.symbol)
            x64_op(q, LEA, WORD, reg, memory);
    } else if (!is_register(from, reg)) {
        x64_op(q, MOV_LOAD, WORD, reg, x64_operand_at(from));
    }
}

Operand x64_operand(Quick *q, Place place, Register scratch) {
    if (!is_constant(place) && !is_vector_register(place))
        return x64_operand_at(place);
    x64_load(q, scratch, place);
    return direct(scratch);
}

Register x64_in_register(Quick *q, Place place, Register scratch) {
    Register reg = result_register(place, scratch);
    x64_load(q, reg, place);
    return reg;
}

static void extend_operand(Quick *q, Register reg, Operand operand, uint32_t size, bool is_signed) {
    static const Opcode with_zeros[] = {
        [1] = BYTE_OPERAND | MAP_0F | 0xB6, [2] = MAP_0F | 0xB7, [4] = MOV_LOAD, [WORD] = REX_W | MOV_LOAD};
    static const Opcode with_sign[] = {
        [1] = BYTE_OPERAND | MAP_0F | 0xBE, [2] = MAP_0F | 0xBF, [4] = 0x63, [WORD] = MOV_LOAD};
    if (size < WORD || operand.is_memory || operand.base != reg)
        x64_op(q, is_signed ? with_sign[size] : with_zeros[size], is_signed ? WORD : 4, reg, operand);
}

void x64_extend(Quick *q, Register reg, Place from, IrType type, bool is_signed) {
    uint32_t unused = 8 * (WORD - ir_type_size(type));
    if (from.kind != PLACE_NUMBER)
        extend_operand(q, reg, x64_operand(q, from, reg), ir_type_size(type), is_signed);
    else if (is_signed)
        load_number(q, reg, (int64_t)((uint64_t)from.number << unused) >> unused);
    else
        load_number(q, reg, (int64_t)((uint64_t)from.number << unused >> unused));
}

void x64_put(Quick *q, Place to, Register reg) {
    if (is_vector_register(to))
        x64_simd(q, MOVD_TO_VECTOR | REX_W, SSE_SIZE, to.reg, NO_REGISTER, direct(reg), NO_IMMEDIATE);
    else if (to.kind != PLACE_NONE && !is_register(to, reg))
        x64_op(q, MOV_STORE, WORD, reg, x64_operand_at(to));
}

// ---- Vector registers

// movss, movsd or movups, as a load. The next opcode is the store.
static Opcode vector_move(uint32_t size) {
    return (size <= 4 ? SS : size == WORD ? SD : PS) | 0x10;
}

// Vectors are padded, since an instruction on a small one reads 16 bytes.
static Operand constant_memory(Quick *q, Place constant, IrType type) {
    uint32_t size = ir_type_size(type);
    uint8_t bytes[AVX_SIZE] = {0};
    memcpy(bytes, constant.kind == PLACE_BYTES ? (const void *)constant.bytes : &constant.number, size);
    return memory_at_label(quick_add_constant(q, bytes,
                                              !ir_is_vector(type) ? WORD
                                              : size < SSE_SIZE   ? SSE_SIZE
                                                                  : size));
}

static bool is_filled_with(Place constant, uint32_t size, uint8_t byte) {
    const uint8_t *bytes = constant.kind == PLACE_BYTES ? constant.bytes : (const uint8_t *)&constant.number;
    return bytes[0] == byte && memcmp(bytes, bytes + 1, size - 1) == 0;
}

static void load_vector(Quick *q, Register reg, Place from, IrType type) {
    uint32_t size = ir_type_size(type);
    if (is_vector_register(from)) {
        if (from.reg != reg)
            x64_simd(q, PS | 0x28, size, reg, NO_REGISTER, direct(from.reg), NO_IMMEDIATE);
    } else if (from.kind == PLACE_FRAME) {
        x64_simd(q, vector_move(size), size, reg, NO_REGISTER, x64_operand_at(from), NO_IMMEDIATE);
    } else if (from.kind != PLACE_NUMBER && from.kind != PLACE_BYTES) {
        x64_put(q, in_register(reg), x64_in_register(q, from, R11));
    } else if (is_filled_with(from, size, 0)) {
        x64_simd(q, XORPS, SSE_SIZE, reg, reg, direct(reg), NO_IMMEDIATE);
    } else {
        x64_simd(q, vector_move(size), size, reg, NO_REGISTER, constant_memory(q, from, type), NO_IMMEDIATE);
    }
}

Register x64_in_vector(Quick *q, Place place, IrType type, Register scratch) {
    Register reg = result_register(place, scratch);
    load_vector(q, reg, place, type);
    return reg;
}

// SSE wants its memory operands aligned, which constants are.
Operand x64_vector_operand(Quick *q, Place place, IrType type, Register scratch) {
    if (place.kind == PLACE_BYTES || (place.kind == PLACE_NUMBER && !ir_is_vector(type)))
        return constant_memory(q, place, type);
    if (place.kind == PLACE_FRAME && !ir_is_vector(type))
        return x64_operand_at(place);
    return direct(x64_in_vector(q, place, type, scratch));
}

// ---- Any place

void x64_read(Quick *q, Register reg, Operand memory, uint32_t size) {
    if (reg < XMM0) {
        extend_operand(q, reg, memory, size, false);
    } else if (size < 4) {
        extend_operand(q, RAX, memory, size, false);
        x64_put(q, in_register(reg), RAX);
    } else {
        x64_simd(q, vector_move(size), size, reg, NO_REGISTER, memory, NO_IMMEDIATE);
    }
}

static void write_with(Quick *q, Operand memory, Place from, uint32_t size, Register scratch) {
    if (size > q->register_size) {
        for (uint32_t done = 0, step = q->register_size; done < size; done += step, memory.offset += (int32_t)step)
            write_with(q, memory, quick_part(from, done, bytes_type(step)), step, scratch);
    } else if (size > WORD || (is_vector_register(from) && size >= 4)) {
        Register reg = x64_in_vector(q, from, bytes_type(size), XMM15);
        x64_simd(q, vector_move(size) + 1, size, reg, NO_REGISTER, memory, NO_IMMEDIATE);
    } else if (is_immediate(from) || (from.kind == PLACE_NUMBER && size < WORD)) {
        x64_op_immediate(q, 0xC7, size, 0, memory, (int32_t)from.number, size < 4 ? size : 4);
    } else {
        x64_op(q, MOV_STORE, size, x64_in_register(q, from, scratch), memory);
    }
}

// The address may be in r11, so this spoils rax instead.
void x64_write(Quick *q, Operand memory, Place from, IrType type) {
    write_with(q, memory, from, ir_type_size(type), RAX);
}

// Unlike the others, this may change the flags.
void x64_move(Quick *q, Place to, Place from, IrType type) {
    if (to.kind == PLACE_NONE || same_place(to, from))
        return;
    if (is_vector_register(to))
        load_vector(q, to.reg, from, type);
    else if (to.kind != PLACE_REGISTER)
        write_with(q, x64_operand_at(to), from, ir_type_size(type) < WORD ? WORD : ir_type_size(type), R11);
    else if (from.kind == PLACE_NUMBER && from.number == 0)
        x64_alu(q, ALU_XOR, 4, to.reg, direct(to.reg));
    else
        x64_load(q, to.reg, from);
}

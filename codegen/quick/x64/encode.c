// Turns an opcode and its operands into bytes, as chapter 2 of volume 2 of Intel's manual describes.
#include "codegen/quick/x64/internal.h"

enum { FIELD_SIZE = 4, REX = 0x40, MOVAPS = PS | 0x28 };

void x64_bytes(Quick *q, uint64_t bytes, uint32_t count) {
    QuickCode *code = q->code;
    enum { LEAST_GROWTH = 256 };
    if (code->bytes.count + sizeof bytes > code->bytes.capacity)
        vec_reserve(&code->bytes, LEAST_GROWTH);
    memcpy(code->bytes.items + code->bytes.count, &bytes, sizeof bytes);
    code->bytes.count += count;
}

static void put_byte(Quick *q, uint32_t byte) {
    x64_bytes(q, byte, 1);
}

static bool fits_byte(int64_t number) {
    return number == (int8_t)number;
}

static uint32_t high_bit(Register reg) {
    return reg >> 3 & 1; // zero for NO_REGISTER
}

// The R, X and B bits of a REX prefix.
static uint32_t extension_bits(Register reg, Operand operand) {
    return high_bit(reg) << 2 | high_bit(operand.index) << 1 | high_bit(operand.base);
}

static uint32_t map_of(Opcode opcode) {
    return opcode >> 8 & 3;
}

static uint32_t prefix_of(Opcode opcode) {
    return opcode >> 16 & 3;
}

// A distance counts from the end of the instruction, which an immediate may follow. AVX-512 would multiply an offset of
// one byte, so it gets none.
static void put_operand(Quick *q, Register reg, Operand operand, uint32_t immediate_size, bool is_evex) {
    enum { WITH_BYTE = 0x40, WITH_FIELD = 0x80, IS_DIRECT = 0xC0, HAS_INDEX = 4, FROM_HERE = 5 };
    uint32_t middle = (reg & 7) << 3, base = operand.base & 7;
    if (!operand.is_memory) {
        put_byte(q, IS_DIRECT | middle | base);
        return;
    }
    if (operand.base == NO_REGISTER) {
        int32_t addend = operand.offset - FIELD_SIZE - (int32_t)immediate_size;
        put_byte(q, middle | FROM_HERE);
        if (operand.symbol)
            quick_relocate(q, operand.relocation, operand.symbol, addend);
        else
            quick_use_label(q, operand.label, addend);
        x64_bytes(q, 0, FIELD_SIZE);
        return;
    }
    uint32_t mode = operand.symbol || !fits_byte(operand.offset) || is_evex ? WITH_FIELD
                    : operand.offset || base == RBP                         ? WITH_BYTE
                                                                            : 0;
    if (operand.index != NO_REGISTER || base == RSP) {
        put_byte(q, mode | middle | HAS_INDEX);
        put_byte(q, operand.scale_shift << 6 | (operand.index == NO_REGISTER ? RSP : operand.index & 7) << 3 | base);
    } else {
        put_byte(q, mode | middle | base);
    }
    if (operand.symbol)
        quick_relocate(q, operand.relocation, operand.symbol, operand.offset);
    x64_bytes(q, operand.symbol ? 0 : (uint32_t)operand.offset, mode == WITH_FIELD ? FIELD_SIZE : mode == WITH_BYTE);
}

static void put_opcode(Quick *q, Opcode opcode, uint32_t size, uint32_t rex) {
    static const uint8_t prefixes[] = {0, 0x66, 0xF3, 0xF2}, map_sizes[] = {0, 1, 2, 2};
    static const uint16_t maps[] = {0, 0x0F, 0x380F, 0x3A0F};
    if (opcode & LOCKED)
        put_byte(q, 0xF0);
    if (size == 2)
        put_byte(q, 0x66);
    if (prefix_of(opcode))
        put_byte(q, prefixes[prefix_of(opcode)]);
    rex |= size == WORD || opcode & REX_W ? 8 : 0;
    if (rex)
        put_byte(q, REX | rex);
    uint32_t map_size = map_sizes[map_of(opcode)];
    x64_bytes(q, maps[map_of(opcode)] | (opcode & (size == 1 ? 0xFE : 0xFF)) << 8 * map_size, map_size + 1);
}

// Without a REX prefix, the numbers of sil and dil would mean dh and bh.
void x64_op_immediate(Quick *q, Opcode opcode, uint32_t size, Register reg, Operand operand, int32_t immediate,
                      uint32_t immediate_size) {
    bool names_byte = (size == 1 && reg >= RSP) ||
                      ((size == 1 || opcode & BYTE_OPERAND) && !operand.is_memory && operand.base >= RSP);
    put_opcode(q, opcode, size, extension_bits(reg, operand) | (names_byte ? REX : 0));
    put_operand(q, reg, operand, immediate_size, false);
    x64_bytes(q, (uint32_t)immediate, immediate_size);
}

void x64_op(Quick *q, Opcode opcode, uint32_t size, Register reg, Operand operand) {
    x64_op_immediate(q, opcode, size, reg, operand, 0, 0);
}

void x64_op_in_opcode(Quick *q, Opcode opcode, uint32_t size, Register reg) {
    put_opcode(q, opcode | (reg & 7), size, high_bit(reg));
}

void x64_alu(Quick *q, Alu alu, uint32_t size, Register reg, Operand operand) {
    x64_op(q, alu << 3 | 3, size, reg, operand);
}

void x64_alu_immediate(Quick *q, Alu alu, uint32_t size, Operand operand, int32_t immediate) {
    if (size == 1)
        x64_op_immediate(q, BYTE_OPERAND | 0x80, FIELD_SIZE, (Register)alu, operand, immediate, 1);
    else if (fits_byte(immediate))
        x64_op_immediate(q, 0x83, size, (Register)alu, operand, immediate, 1);
    else
        x64_op_immediate(q, 0x81, size, (Register)alu, operand, immediate, size < FIELD_SIZE ? size : FIELD_SIZE);
}

void x64_shift(Quick *q, Shift shift, uint32_t size, Register reg, uint32_t count) {
    if (count)
        x64_op_immediate(q, 0xC1, size, (Register)shift, direct(reg), (int32_t)count, 1);
}

static void put_after_prefix(Quick *q, Opcode opcode, Register reg, Operand operand, int immediate, bool is_evex) {
    put_byte(q, opcode & 0xFF);
    put_operand(q, reg, operand, immediate != NO_IMMEDIATE, is_evex);
    x64_bytes(q, (uint8_t)immediate, immediate != NO_IMMEDIATE);
}

void x64_vex(Quick *q, Opcode opcode, uint32_t size, Register reg, Register first, Operand second, int immediate) {
    uint32_t inverted = ~extension_bits(reg, second) & 7;
    uint32_t last = (~first & 15) << 3 | (size == AVX_SIZE) << 2 | prefix_of(opcode);
    if ((inverted & 3) == 3 && map_of(opcode) == 1 && !(opcode & REX_W))
        x64_bytes(q, 0xC5 | (inverted >> 2 << 7 | last) << 8, 2);
    else
        x64_bytes(q, 0xC4 | (inverted << 5 | map_of(opcode)) << 8 | ((opcode & REX_W ? 0x80 : 0) | last) << 16, 3);
    put_after_prefix(q, opcode, reg, second, immediate, false);
}

// A rounding mode takes the bits of the size, which is then 64.
void x64_evex(Quick *q, Opcode opcode, Evex form, Register reg, Register first, Operand second, int immediate) {
    put_byte(q, 0x62);
    put_byte(q, (~extension_bits(reg, second) & 7) << 5 | 0x10 | map_of(opcode));
    put_byte(q, (opcode & REX_W ? 0x80 : 0) | (~first & 15) << 3 | 4 | prefix_of(opcode));
    put_byte(q, (form.rounds ? form.rounding : form.size / AVX_SIZE) << 5 | form.rounds << 4 | 8 | form.is_masked);
    put_after_prefix(q, opcode, reg, second, immediate, true);
}

// With AVX everything is encoded its way, since mixing the two encodings is slow.
void x64_simd(Quick *q, Opcode opcode, uint32_t size, Register reg, Register first, Operand second, int immediate) {
    if (has(q, AVX)) {
        x64_vex(q, opcode, size, reg, first, second, immediate);
        return;
    }
    if (first != NO_REGISTER && first != reg)
        x64_op(q, MOVAPS, FIELD_SIZE, reg, direct(first));
    x64_op_immediate(q, opcode, FIELD_SIZE, reg, second, immediate, immediate != NO_IMMEDIATE);
}

// ---- Jumps. One that goes forwards to a label is always long, so that no byte moves once it is written.

static uint32_t short_jump(Condition condition) {
    return condition == ALWAYS ? 0xEB : 0x70 | condition;
}

void x64_jump(Quick *q, Condition condition, Label target) {
    int64_t distance = (int64_t)q->labels.items[target] - (q->code->bytes.count + 2);
    if (q->labels.items[target] != UNBOUND && fits_byte(distance)) {
        x64_bytes(q, short_jump(condition) | (uint8_t)distance << 8, 2);
        return;
    }
    put_opcode(q, condition == ALWAYS ? 0xE9 : MAP_0F | 0x80 | condition, FIELD_SIZE, 0);
    quick_use_label(q, target, -FIELD_SIZE);
    x64_bytes(q, 0, FIELD_SIZE);
}

uint32_t x64_skip(Quick *q, Condition condition) {
    x64_bytes(q, short_jump(condition), 2);
    return q->code->bytes.count;
}

void x64_land(Quick *q, uint32_t skip) {
    uint32_t distance = q->code->bytes.count - skip;
    if (!fits_byte(distance))
        quick_fail(q, "has a short jump over %u bytes", distance);
    q->code->bytes.items[skip - 1] = (uint8_t)distance;
}

// The operations on vectors that take one instruction, or a few. lanes.c and parts.c do the others.
#include "codegen/quick/x64/internal.h"

enum { PADD_BYTES = PD | 0xFC, PSHUFD = PD | 0x70, CMP = 0xC2 };

// Instructions by the type of their lanes, from IR_I8 to IR_F64.
typedef Opcode ByLane[IR_F64 - IR_I8 + 1];

#define FOR_FLOATS(opcode) [IR_F32 - IR_I8] = PS | (opcode), PD | (opcode)
#define FOR_ALL(integers, floats) {PD | (integers), PD | (integers), PD | (integers), PD | (integers), floats, floats}
#define ROUNDING {[IR_F32 - IR_I8] = SSE41 | P3A | 0x08, SSE41 | P3A | 0x09}
#define NEWER(opcode) (SSE41 | P38 | (opcode))

static const ByLane instructions[OP_FIRST_OF_PROCESSOR] = {
    [IR_ADD] = {PADD_BYTES, PD | 0xFD, PD | 0xFE, PD | 0xD4, FOR_FLOATS(0x58)},
    [IR_SUB] = {PD | 0xF8, PD | 0xF9, PD | 0xFA, PD | 0xFB, FOR_FLOATS(0x5C)},
    [IR_MUL] = {0, PD | 0xD5, NEWER(0x40), 0, FOR_FLOATS(0x59)},
    [IR_DIV] = {FOR_FLOATS(0x5E)},
    [IR_AND] = FOR_ALL(0xDB, ANDPS),
    [IR_OR] = FOR_ALL(0xEB, ORPS),
    [IR_XOR] = FOR_ALL(0xEF, XORPS),
    [IR_SHL] = {0, 0, AVX2 | P38 | 0x47, AVX2 | REX_W | P38 | 0x47},
    [IR_USHR] = {0, 0, AVX2 | P38 | 0x45, AVX2 | REX_W | P38 | 0x45},
    [IR_SHR] = {0, 0, AVX2 | P38 | 0x46},
    [IR_EQ] = {PD | 0x74, PD | 0x75, PD | 0x76, NEWER(0x29), FOR_FLOATS(CMP)},
    [IR_LT] = {PD | 0x64, PD | 0x65, PD | 0x66, SSE42 | P38 | 0x37, FOR_FLOATS(CMP)}, // for integers, "greater"
    [IR_UMUL_HIGH] = {0, PD | 0xE4},
    [IR_INT_TO_FLOAT] = {[IR_I32 - IR_I8] = PS | 0x5B},
    [IR_SPLAT] = {AVX2 | P38 | 0x78, AVX2 | P38 | 0x79, AVX2 | P38 | 0x58, AVX2 | P38 | 0x59, AVX2 | P38 | 0x58,
                  AVX2 | P38 | 0x59},
    [IR_INSERT] = {SSE41 | P3A | 0x20, PD | 0xC4, SSE41 | P3A | 0x22, SSE41 | REX_W | P3A | 0x22, SSE41 | P3A | 0x22,
                   SSE41 | REX_W | P3A | 0x22},
    [IR_SIGN_BITS] = {PD | 0xD7, 0, PS | 0x50, PD | 0x50, FOR_FLOATS(0x50)},
    [OP_SQRT] = {FOR_FLOATS(0x51)},
    [OP_FMA] = {[IR_F32 - IR_I8] = FMA | P38 | 0xA8, FMA | REX_W | P38 | 0xA8},
    [OP_ROUND] = ROUNDING,
    [OP_FLOOR] = ROUNDING,
    [OP_CEIL] = ROUNDING,
    [OP_TRUNC] = ROUNDING,
    [OP_ABS] = {SSSE3 | P38 | 0x1C, SSSE3 | P38 | 0x1D, SSSE3 | P38 | 0x1E},
    [OP_MIN] = {NEWER(0x38), PD | 0xEA, NEWER(0x39)},
    [OP_MAX] = {NEWER(0x3C), PD | 0xEE, NEWER(0x3D)},
    [OP_UMIN] = {PD | 0xDA, NEWER(0x3A), NEWER(0x3B)},
    [OP_UMAX] = {PD | 0xDE, NEWER(0x3E), NEWER(0x3F)},
    [OP_ADD_SATURATED] = {PD | 0xEC, PD | 0xED},
    [OP_SUB_SATURATED] = {PD | 0xE8, PD | 0xE9},
    [OP_UADD_SATURATED] = {PD | 0xDC, PD | 0xDD},
    [OP_USUB_SATURATED] = {PD | 0xD8, PD | 0xD9}};

// These shift all lanes by the low word of their second operand. Bytes are shifted in pairs, and then masked.
static const ByLane uniform_shifts[] = {[IR_SHL] = {PD | 0xF1, PD | 0xF1, PD | 0xF2, PD | 0xF3},
                                        [IR_USHR] = {PD | 0xD1, PD | 0xD1, PD | 0xD2, PD | 0xD3},
                                        [IR_SHR] = {0, PD | 0xE1, PD | 0xE2}};

// Zero if this processor has none.
static Opcode choose(const Quick *q, const ByLane row, IrType type) {
    IrType lane = ir_lane_type(type);
    Opcode opcode = lane >= IR_I8 && lane <= IR_F64 ? row[lane - IR_I8] : 0;
    bool is_wide_integer = ir_type_size(type) == AVX_SIZE && !ir_is_float(type);
    return has(q, opcode | (is_wide_integer ? AVX2 : 0)) ? opcode : 0;
}

static Opcode opcode_for(const Quick *q, Operation operation, IrType type) {
    return choose(q, instructions[operation], type);
}

// An instruction for a whole register reads 16 bytes, so it takes a scalar only from a register.
void x64_combine(Quick *q, Opcode opcode, IrType type, Place to, Place first, Place second, int immediate) {
    bool reads_scalar = (opcode & PREFIX_F2) >= PREFIX_F3;
    Operand source =
        ir_is_vector(type) || reads_scalar || second.kind == PLACE_BYTES
            ? x64_vector_operand(q, second,
                                 second.kind == PLACE_BYTES && !ir_is_vector(type) ? bytes_type(SSE_SIZE) : type, XMM14)
            : direct(x64_in_vector(q, second, type, XMM14));
    Register reg = result_register(to, XMM15);
    if (!source.is_memory && source.base == reg && !is_register(first, reg) && !has(q, AVX))
        reg = XMM15;
    Register scratch = !source.is_memory && source.base == reg ? XMM15 : reg;
    x64_simd(q, opcode, ir_type_size(type), reg, x64_in_vector(q, first, type, scratch), source, immediate);
    x64_move(q, to, in_register(reg), type);
}

static void combine(Quick *q, Opcode opcode, IrType type, Place to, Place first, Place second) {
    x64_combine(q, opcode, type, to, first, second, NO_IMMEDIATE);
}

// A whole vector, even for a scalar.
static Place in_each_lane(Quick *q, IrType type, int64_t number) {
    return quick_constant(q, ir_is_vector(type) ? type : ir_vector_type(type, SSE_SIZE / ir_type_size(type)), number);
}

static bool unary(Quick *q, const Step *step, Opcode opcode, int immediate) {
    if (!opcode)
        return false;
    Register source = x64_in_vector(q, step->inputs[0], step->types[0], XMM15), reg = result_register(step->to, XMM15);
    uint32_t from = ir_type_size(step->types[0]), to = ir_type_size(step->type);
    x64_simd(q, opcode, from > to ? from : to, reg, NO_REGISTER, direct(source), immediate);
    x64_move(q, step->to, in_register(reg), step->type);
    return true;
}

static bool binary(Quick *q, const Step *step, Operation operation, Place first, Place second) {
    Opcode opcode = opcode_for(q, operation, step->type);
    if (opcode)
        combine(q, opcode, step->type, step->to, first, second);
    return opcode != 0;
}

// Takes the bits of `chosen` where the mask in xmm13 is set, and else those of `other`.
static void blend(Quick *q, IrType type, Place to, Place chosen, Place other) {
    combine(q, ANDPS, type, in_register(XMM12), in_register(XMM13), chosen);
    combine(q, ANDNPS, type, in_register(XMM13), in_register(XMM13), other);
    combine(q, ORPS, type, to, in_register(XMM13), in_register(XMM12));
}

static bool select_lanes(Quick *q, const Step *step) {
    IrType masks = as_integers(step->type);
    Opcode greater = opcode_for(q, IR_LT, masks);
    if (!greater || ir_type_size(step->types[0]) != ir_type_size(step->type))
        return false;
    combine(q, greater, masks, in_register(XMM13), in_each_lane(q, masks, 0), step->inputs[0]);
    blend(q, step->type, step->to, step->inputs[1], step->inputs[2]);
    return true;
}

static bool compare(Quick *q, const Step *step) {
    static const struct {
        uint8_t predicate; // for floats
        bool swaps_floats, swaps_integers, inverts_integers;
    } ways[] = {[IR_EQ] = {0, false, false, false}, [IR_NE] = {4, false, false, true},
                [IR_LT] = {1, false, true, false},  [IR_LE] = {2, false, false, true},
                [IR_ULT] = {6, true, true, false},  [IR_ULE] = {5, true, false, true}};
    IrType type = step->types[0];
    Operation operation = step->operation;
    Opcode opcode = opcode_for(q, operation <= IR_NE ? IR_EQ : IR_LT, type);
    if (!opcode)
        return false;
    bool swaps = ir_is_float(type) ? ways[operation].swaps_floats : ways[operation].swaps_integers;
    Place first = step->inputs[swaps], second = step->inputs[!swaps];
    if (ir_is_float(type)) {
        x64_combine(q, opcode, type, step->to, first, second, ways[operation].predicate);
        return true;
    }
    if (operation >= IR_ULT) { // flipping the signs makes it a signed comparison
        Place signs = in_each_lane(q, type, sign_bit_of(type));
        combine(q, XORPS, type, in_register(XMM13), first, signs);
        combine(q, XORPS, type, in_register(XMM12), second, signs);
        first = in_register(XMM13);
        second = in_register(XMM12);
    }
    combine(q, opcode, type, ways[operation].inverts_integers ? in_register(XMM13) : step->to, first, second);
    if (ways[operation].inverts_integers)
        combine(q, XORPS, type, step->to, in_register(XMM13), in_each_lane(q, type, -1));
    return true;
}

static bool shift(Quick *q, const Step *step) {
    IrType type = step->type;
    Place counts = step->inputs[1];
    Opcode opcode = choose(q, uniform_shifts[step->operation], type);
    if (!opcode || counts.kind != PLACE_BYTES ||
        __builtin_memcmp(counts.bytes, counts.bytes + lane_size_of(type), ir_type_size(type) - lane_size_of(type)) != 0)
        return binary(q, step, step->operation, step->inputs[0], counts);
    uint32_t count = counts.bytes[0] % (8 * lane_size_of(type));
    bool has_bytes = lane_size_of(type) == 1;
    combine(q, opcode, type, has_bytes ? in_register(XMM13) : step->to, step->inputs[0],
            quick_constant(q, ir_vector_type(IR_I64, 2), count));
    if (has_bytes)
        combine(q, ANDPS, type, step->to, in_register(XMM13),
                in_each_lane(q, type, step->operation == IR_SHL ? 0xFF << count : 0xFF >> count));
    return true;
}

// pmovsx and pmovzx have an opcode for each pair of sizes.
static bool extend(Quick *q, const Step *step) {
    static const uint8_t firsts[] = {[IR_I8] = 0, [IR_I16] = 3, [IR_I32] = 5};
    IrType from = ir_lane_type(step->types[0]);
    Opcode opcode =
        NEWER((step->operation == IR_SIGN_EXTEND ? 0x20 : 0x30) + firsts[from] + ir_lane_type(step->type) - from - 1);
    return has(q, opcode | (ir_type_size(step->type) == AVX_SIZE ? AVX2 : 0)) && unary(q, step, opcode, NO_IMMEDIATE);
}

static bool splat(Quick *q, const Step *step) {
    uint32_t size = lane_size_of(step->type);
    if (unary(q, step, opcode_for(q, IR_SPLAT, step->type), NO_IMMEDIATE))
        return true;
    if (ir_type_size(step->type) > SSE_SIZE)
        return false;
    if (size >= 4)
        return unary(q, step, PSHUFD, size == 4 ? 0 : 0x44);
    if (has(q, PSHUFB))
        combine(q, PSHUFB, step->type, step->to, in_register(x64_in_vector(q, step->inputs[0], step->types[0], XMM13)),
                in_each_lane(q, step->type, 0x0100));
    return has(q, PSHUFB);
}

static bool insert(Quick *q, const Step *step) {
    Opcode opcode = opcode_for(q, IR_INSERT, step->type);
    if (!opcode || ir_type_size(step->type) > SSE_SIZE || step->inputs[2].kind != PLACE_NUMBER)
        return false;
    Register lane = x64_in_register(q, step->inputs[1], RAX), reg = result_register(step->to, XMM15);
    Register vector = x64_in_vector(q, step->inputs[0], step->type, reg);
    x64_simd(q, opcode, SSE_SIZE, reg, vector, direct(lane),
             (int)(step->inputs[2].number & (ir_lane_count(step->type) - 1)));
    x64_move(q, step->to, in_register(reg), step->type);
    return true;
}

static bool sign_bits(Quick *q, const Step *step) {
    enum { PACKSSWB = PD | 0x63 };
    IrType type = step->types[0];
    Place vector = step->inputs[0];
    if (ir_lane_type(type) == IR_I16 && ir_type_size(type) <= SSE_SIZE) {
        combine(q, PACKSSWB, type, in_register(XMM13), vector, vector);
        vector = in_register(XMM13);
        type = bytes_type(ir_lane_count(type));
    }
    Opcode opcode = opcode_for(q, IR_SIGN_BITS, type);
    if (!opcode)
        return false;
    Register reg = result_register(step->to, RAX);
    x64_simd(q, opcode, ir_type_size(type), reg, NO_REGISTER, direct(x64_in_vector(q, vector, type, XMM15)),
             NO_IMMEDIATE);
    if (ir_type_size(type) < SSE_SIZE)
        x64_alu_immediate(q, ALU_AND, 4, direct(reg), (1 << ir_lane_count(type)) - 1);
    x64_put(q, step->to, reg);
    return true;
}

static bool multiply_add(Quick *q, const Step *step) {
    Opcode opcode = opcode_for(q, OP_FMA, step->type);
    if (!opcode)
        return false;
    x64_move(q, in_register(XMM15), step->inputs[0], step->type);
    Register factor = x64_in_vector(q, step->inputs[1], step->type, XMM14);
    Operand addend = x64_vector_operand(q, step->inputs[2], step->type, XMM13);
    x64_vex(q, opcode + !ir_is_vector(step->type), ir_type_size(step->type), XMM15, factor, addend, NO_IMMEDIATE);
    x64_move(q, step->to, in_register(XMM15), step->type);
    return true;
}

bool x64_packed_step(Quick *q, const Step *step) {
    enum { WITHOUT_EXCEPTIONS = 8 }; // the rounding modes are in the order of their operations
    IrType type = step->type;
    Operation operation = step->operation;
    if (bank_of(q, type) == BANK_FRAME || bank_of(q, step->types[0]) == BANK_FRAME)
        return false;
    if (ir_is_comparison(operation))
        return compare(q, step);
    switch (operation) {
    case IR_SHL:
    case IR_SHR:
    case IR_USHR: return shift(q, step);
    case IR_NEG:
        return ir_is_float(type) ? binary(q, step, IR_XOR, step->inputs[0], in_each_lane(q, type, sign_bit_of(type)))
                                 : binary(q, step, IR_SUB, in_each_lane(q, type, 0), step->inputs[0]);
    case IR_ZERO_EXTEND:
    case IR_SIGN_EXTEND: return extend(q, step);
    case IR_INT_TO_FLOAT:
        return ir_lane_type(type) == IR_F32 && unary(q, step, opcode_for(q, operation, step->types[0]), NO_IMMEDIATE);
    case IR_FLOAT_RESIZE: return unary(q, step, (ir_lane_type(type) == IR_F64 ? PS : PD) | 0x5A, NO_IMMEDIATE);
    case IR_SELECT: return select_lanes(q, step);
    case IR_SPLAT: return splat(q, step);
    case IR_INSERT: return insert(q, step);
    case IR_SIGN_BITS: return sign_bits(q, step);
    case OP_FABS: return binary(q, step, IR_AND, step->inputs[0], in_each_lane(q, type, ~sign_bit_of(type)));
    case OP_COPYSIGN:
        x64_move(q, in_register(XMM13), in_each_lane(q, type, sign_bit_of(type)), type);
        blend(q, type, step->to, step->inputs[1], step->inputs[0]);
        return true;
    case OP_FMA: return multiply_add(q, step);
    case OP_SQRT:
    case OP_ABS: return unary(q, step, opcode_for(q, operation, type), NO_IMMEDIATE);
    case OP_ROUND:
    case OP_FLOOR:
    case OP_CEIL:
    case OP_TRUNC: return unary(q, step, opcode_for(q, operation, type), WITHOUT_EXCEPTIONS | (operation - OP_ROUND));
    default: return binary(q, step, operation, step->inputs[0], step->inputs[1]);
    }
}

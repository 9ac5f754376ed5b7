// The intrinsics of AVX-512 and of the extensions that came after it. No value lives in a register of 64 bytes or in a
// mask register, so each operand is loaded for the one instruction.
#include "codegen/quick/x64/internal.h"
#include "support/text.h"

typedef enum {
    EVEX,
    ALSO_OLDER, // under 64 bytes it has an encoding that needs no AVX-512
    BY_NUMBER   // its second operand is an integer that goes into a vector
} Kind;

// `operands` names an argument, or has a dash, for each of: the first contents of the result's register, the first
// source, the second source, the immediate and the mask. The source may be an address, and without a result the
// instruction stores to it. The opcodes go by the type of the lanes, and REX_W is added where those have 8 bytes.
typedef struct {
    const char *name, *operands;
    Opcode opcodes[IR_F64 - IR_I8 + 1];
    Kind kind;
} Row;

#define ANY(opcode) {opcode, opcode, opcode, opcode, opcode, opcode}
#define FLOATS(singles, doubles) {[IR_F32 - IR_I8] = (singles), doubles}
#define BY_SIZE(bytes, words, larger) {bytes, REX_W | (words), larger, larger}
#define BINARY(name, opcode) {name, "-01--", ANY(opcode), EVEX}
#define UNARY(name, opcode) {name, "--0--", ANY(opcode), EVEX}
#define ARITHMETIC(name, opcode) {name, "-01--", FLOATS(PS | (opcode), PD | (opcode)), EVEX}
#define SHIFTS(name, words, doublewords, quadwords, by_words, by_larger)                           \
    {name, "-01--", {0, PD | (words), PD | (doublewords), PD | (quadwords)}, EVEX},                \
        {name "i", "-01--", {0, PD | (words), PD | (doublewords), PD | (quadwords)}, BY_NUMBER}, { \
        name "v", "-01--", BY_SIZE(0, P38 | (by_words), P38 | (by_larger)), EVEX                   \
    }
#define TO_INTEGERS(name, rounding, truncating)                                                        \
    UNARY("cvtps2" name, rounding), UNARY("cvtpd2" name, rounding), UNARY("cvttps2" name, truncating), \
        UNARY("cvttpd2" name, truncating)
#define PRODUCTS(name, opcode)                           \
    {name, "012--", ANY(opcode), ALSO_OLDER}, {          \
        name "s", "012--", ANY((opcode) + 1), ALSO_OLDER \
    }

// A name is the first word of LLVM's that tells what it does.
// clang-format off
static const Row rows[] = {
    ARITHMETIC("add", 0x58), ARITHMETIC("sub", 0x5C), ARITHMETIC("mul", 0x59), ARITHMETIC("div", 0x5E),
    ARITHMETIC("min", 0x5D), ARITHMETIC("max", 0x5F), {"sqrt", "--0--", FLOATS(PS | 0x51, PD | 0x51), EVEX},
    {"vfmadd", "012--", ANY(P38 | 0xA8), EVEX}, {"fixupimm", "0123-", ANY(P3A | 0x54), EVEX},
    UNARY("rcp14", P38 | 0x4C), UNARY("rsqrt14", P38 | 0x4E), UNARY("getexp", P38 | 0x42), BINARY("scalef", P38 | 0x2C),
    {"getmant", "--01-", ANY(P3A | 0x26), EVEX}, {"rndscale", "--01-", FLOATS(P3A | 0x08, P3A | 0x09), EVEX},
    {"reduce", "--01-", ANY(P3A | 0x56), EVEX}, {"range", "-012-", ANY(P3A | 0x50), EVEX},

    {"pavg", "-01--", {PD | 0xE0, PD | 0xE3}, EVEX}, BINARY("pmul", P38 | 0x0B), BINARY("pmulhu", PD | 0xE4),
    BINARY("pmulh", PD | 0xE5), BINARY("pmaddw", PD | 0xF5), BINARY("pmaddubs", P38 | 0x04), BINARY("psad", PD | 0xF6),
    {"dbpsadbw", "-012-", ANY(P3A | 0x42), EVEX}, {"pternlog", "0123-", ANY(P3A | 0x25), EVEX},
    SHIFTS("psll", 0xF1, 0xF2, 0xF3, 0x12, 0x47), SHIFTS("psrl", 0xD1, 0xD2, 0xD3, 0x10, 0x45),
    SHIFTS("psra", 0xE1, 0xE2, 0xE2, 0x11, 0x46),
    BINARY("pmultishift", REX_W | P38 | 0x83), UNARY("conflict", P38 | 0xC4),
    PRODUCTS("vpdpbusd", P38 | 0x50), PRODUCTS("vpdpwssd", P38 | 0x52),
    PRODUCTS("vpdpbssd", PREFIX_F2 | MAP_38 | 0x50), PRODUCTS("vpdpbsud", PREFIX_F3 | MAP_38 | 0x50),
    PRODUCTS("vpdpbuud", MAP_38 | 0x50), PRODUCTS("vpdpwsud", PREFIX_F3 | MAP_38 | 0xD2),
    PRODUCTS("vpdpwusd", P38 | 0xD2), PRODUCTS("vpdpwuud", MAP_38 | 0xD2),
    {"vgf2p8mulb", "-01--", ANY(P38 | 0xCF), ALSO_OLDER},
    {"vgf2p8affineqb", "-012-", ANY(REX_W | P3A | 0xCE), ALSO_OLDER},
    {"vgf2p8affineinvqb", "-012-", ANY(REX_W | P3A | 0xCF), ALSO_OLDER},
    {"pclmulqdq", "-012-", ANY(P3A | 0x44), ALSO_OLDER},

    {"load", "2-0-1", BY_SIZE(SD | 0x6F, SD | 0x6F, SS | 0x6F), EVEX},
    {"store", "0-1-2", BY_SIZE(SD | 0x7F, SD | 0x7F, SS | 0x7F), EVEX},
    {"expand", "1-0-2", BY_SIZE(P38 | 0x62, P38 | 0x62, P38 | 0x89), EVEX},
    {"expandload", "2-0-1", BY_SIZE(P38 | 0x62, P38 | 0x62, P38 | 0x89), EVEX},
    {"compress", "0-1-2", BY_SIZE(P38 | 0x63, P38 | 0x63, P38 | 0x8B), EVEX},
    {"compressstore", "0-1-2", BY_SIZE(P38 | 0x63, P38 | 0x63, P38 | 0x8B), EVEX},

    BINARY("pshuf", P38 | 0x00), {"vpermilvar", "-01--", FLOATS(P38 | 0x0C, P38 | 0x0D), EVEX},
    {"permvar", "-10--", BY_SIZE(P38 | 0x8D, P38 | 0x8D, P38 | 0x36), EVEX},
    {"vpermi2var", "102--", BY_SIZE(P38 | 0x75, P38 | 0x75, P38 | 0x76), EVEX},

    BINARY("packsswb", PD | 0x63), BINARY("packssdw", PD | 0x6B),
    BINARY("packuswb", PD | 0x67), BINARY("packusdw", P38 | 0x2B),
    UNARY("cvtps2dq", PD | 0x5B), UNARY("cvttps2dq", SS | 0x5B),
    UNARY("cvtpd2dq", SD | 0xE6), UNARY("cvttpd2dq", PD | 0xE6),
    TO_INTEGERS("udq", PS | 0x79, PS | 0x78), TO_INTEGERS("qq", PD | 0x7B, PD | 0x7A),
    TO_INTEGERS("uqq", PD | 0x79, PD | 0x78), UNARY("cvtpd2ps", PD | 0x5A),
    {"sitofp", "--0--", FLOATS(PS | 0x5B, SS | 0xE6), EVEX}, {"uitofp", "--0--", FLOATS(SD | 0x7A, SS | 0x7A), EVEX},
};
// clang-format on

static const Row *find_row(const char *name) {
    static const char *const preambles[] = {"llvm.", "x86.", "avx2.", "avx512.", "mask.", "masked."};
    for (size_t i = 0; i < COUNT_OF(preambles); i++)
        name += starts_with(name, preambles[i]) ? strlen(preambles[i]) : 0;
    size_t length = strcspn(name, ".");
    for (const Row *row = rows; row < rows + COUNT_OF(rows); row++)
        if (strncmp(row->name, name, length) == 0 && !row->name[length])
            return row;
    return NULL;
}

bool x64_knows_newer_intrinsic(const char *name) {
    return find_row(name) != NULL;
}

static Register load_input(Quick *q, const IrInstr *instr, uint32_t index, Register scratch) {
    Place place = input_place(q, instr, index);
    IrType type = input_type(q, instr, index);
    if (ir_type_size(type) < AVX512_SIZE) {
        x64_move(q, in_register(scratch), place, type);
    } else {
        Operand memory = place.kind == PLACE_BYTES ? memory_at_label(quick_add_constant(q, place.bytes, AVX512_SIZE))
                                                   : x64_operand_at(place);
        x64_evex(q, PS | 0x10, (Evex){.size = AVX512_SIZE}, scratch, NO_REGISTER, memory, NO_IMMEDIATE);
    }
    return scratch;
}

// The sign bits go to k1.
static void load_mask(Quick *q, const IrInstr *instr, uint32_t index) {
    IrType type = input_type(q, instr, index);
    uint32_t size = lane_size_of(type);
    Opcode opcode = PREFIX_F3 | MAP_38 | (size < 4 ? 0x29 : 0x39) | (size == 2 || size == WORD ? REX_W : 0);
    Operand signs = direct(load_input(q, instr, index, XMM14));
    x64_evex(q, opcode, (Evex){.size = ir_type_size(type)}, 1, NO_REGISTER, signs, NO_IMMEDIATE);
}

static Operand load_source(Quick *q, const IrInstr *instr, uint32_t index, Kind kind) {
    Place place = input_place(q, instr, index);
    if (input_type(q, instr, index) == IR_PTR)
        return memory_at(x64_in_register(q, place, RAX), 0);
    if (kind != BY_NUMBER)
        return direct(load_input(q, instr, index, XMM14));
    x64_extend(q, RAX, place, IR_I32, false);
    x64_put(q, in_register(XMM14), RAX);
    return direct(XMM14);
}

// The lanes are those of the first vector that it takes, or of the floats that it gives.
static Opcode opcode_of(Quick *q, const IrInstr *instr, const Row *row) {
    IrType taken = input_type(q, instr, input_type(q, instr, 0) == IR_PTR);
    IrType lane = ir_lane_type(ir_is_float(instr->type) ? instr->type : taken);
    Opcode opcode = lane >= IR_I8 && lane <= IR_F64 ? row->opcodes[lane - IR_I8] : 0;
    return opcode && lane_size_of(taken) == WORD ? opcode | REX_W : opcode;
}

// A rounding mode is the last argument. One without the bit for 8 asks for no mode of its own.
static Evex form_of(Quick *q, const IrInstr *instr, const Row *row) {
    uint32_t last = instr->value_count - 1;
    Evex form = {.size = ir_type_size(instr->type), .is_masked = row->operands[4] != '-'};
    for (uint32_t i = 0; i <= last; i++)
        if (ir_type_size(input_type(q, instr, i)) > form.size)
            form.size = ir_type_size(input_type(q, instr, i));
    if (input_type(q, instr, last) == IR_I32 && !strchr(row->operands, (int)('0' + last))) {
        form.rounds = input_place(q, instr, last).number & 8;
        form.rounding = input_place(q, instr, last).number & 3;
    }
    return form;
}

void x64_newer_intrinsic(Quick *q, IrValue value) {
    const IrInstr *instr = instr_of(q, value);
    const Row *row = find_row(instr->text);
    enum { KEPT, FIRST, SECOND, IMMEDIATE, MASK, ROLES };
    int at[ROLES] = {0};
    bool is_whole = true;
    for (int role = 0; role < ROLES; role++) {
        at[role] = row->operands[role] - '0'; // a dash gives a negative number
        is_whole &= at[role] < (int)instr->value_count;
    }
    Opcode opcode = is_whole ? opcode_of(q, instr, row) : 0;
    if (!opcode || (at[IMMEDIATE] >= 0 && input_place(q, instr, at[IMMEDIATE]).kind != PLACE_NUMBER)) {
        quick_fail(q, "gives %s the wrong arguments", instr->text);
        return;
    }
    Evex form = form_of(q, instr, row);
    bool is_older = row->kind == ALSO_OLDER && form.size <= q->register_size;
    if (!is_older && !has(q, AVX512)) {
        quick_fail(q, "uses %s, which the processor lacks", instr->text);
        return;
    }

    if (at[MASK] >= 0)
        load_mask(q, instr, at[MASK]);
    if (at[KEPT] >= 0)
        load_input(q, instr, at[KEPT], XMM15);
    Register first = at[FIRST] >= 0 ? load_input(q, instr, at[FIRST], XMM13) : NO_REGISTER;
    Operand second = load_source(q, instr, at[SECOND], row->kind);
    int immediate = at[IMMEDIATE] >= 0 ? (uint8_t)input_place(q, instr, at[IMMEDIATE]).number : NO_IMMEDIATE;
    if (is_older)
        x64_simd(q, opcode, form.size, XMM15, first, second, immediate);
    else
        x64_evex(q, opcode, form, XMM15, first, second, immediate);

    // Like a store, a compression writes what other instructions read.
    Register result = same_text(row->name, "compress") ? XMM14 : XMM15;
    Place to = q->values[value].place;
    if (ir_type_size(instr->type) == AVX512_SIZE && to.kind != PLACE_NONE)
        x64_evex(q, PS | 0x11, (Evex){.size = AVX512_SIZE}, result, NO_REGISTER, x64_operand_at(to), NO_IMMEDIATE);
    else if (instr->type != IR_VOID)
        x64_move(q, to, in_register(result), instr->type);
}

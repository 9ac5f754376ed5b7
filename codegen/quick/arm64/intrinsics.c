// The intrinsics that stand for one instruction of Arm64. The importer uses those of an extension only where the
// processor has it.
#include "codegen/quick/arm64/internal.h"
#include "support/text.h"

// Which of an intrinsic's types gives the instruction its size and its lanes.
typedef enum {
    BY_RESULT,
    BY_OPERAND,
    FIXED,
    REDUCTION, // by its operand. The instruction works on pairs, and is repeated until one lane is left
    CHECKSUM,  // of integers
    REVERSAL,  // of an integer, or of each byte of a vector
    HINT
} Form;

typedef struct {
    const char *name;
    uint8_t operand_count;
    Form form;
    Opcode opcode;
    bool accumulates; // the instruction overwrites the first operand
} Row;

#define LONG(u, code) (0x0E200000 | (u) << 29 | (code) << 12)

// clang-format off
#define ROW(name, count, form, opcode) {name, count, form, opcode, false}
#define NEON(name, count, form, opcode) ROW("aarch64.neon." name, count, form, opcode)
#define ONE(name, opcode) NEON(name, 1, BY_RESULT, opcode)
#define TWO(name, opcode) NEON(name, 2, BY_RESULT, opcode)
#define INTO(name, count, opcode) {"aarch64.neon." name, count, BY_RESULT, opcode, true}
#define SIGNS(name, code) TWO("s" name, SAME(0, code)), TWO("u" name, SAME(1, code))
#define EXTREMES(name, u, code) TWO("fmax" name, SAME(u, code)), TWO("fmin" name, SAME(u, code) | SECOND)
#define CRYPTO(name, count, opcode) {"aarch64.crypto." name, count, FIXED, opcode, (count) > 1}
#define CRC(size, bits) ROW("aarch64.crc32" size, 2, CHECKSUM, 0x1AC04000 | (bits)), \
                        ROW("aarch64.crc32c" size, 2, CHECKSUM, 0x1AC05000 | (bits))
#define REDUCE(name, opcode) ROW("vector.reduce." name, 1, REDUCTION, opcode)

// A name is LLVM's without "llvm." and the types that follow it.
static const Row rows[] = {
    SIGNS("hadd", 0), SIGNS("rhadd", 2), SIGNS("hsub", 4), SIGNS("abd", 0xE), SIGNS("maxp", 0x14), SIGNS("minp", 0x15),
    SIGNS("shl", 8), SIGNS("qshl", 9), SIGNS("rshl", 0xA), SIGNS("qrshl", 0xB),
    TWO("addp", ADD_PAIRS), TWO("pmul", SAME(1, 0x13)), TWO("sqdmulh", SAME(0, 0x16)), TWO("sqrdmulh", SAME(1, 0x16)),
    ONE("sqabs", UNARY(0, 7)), ONE("sqneg", UNARY(1, 7)), ONE("cls", UNARY(0, 4)),
    ONE("urecpe", UNARY(0, 0x1C)), ONE("ursqrte", UNARY(1, 0x1C)),
    INTO("suqadd", 2, UNARY(0, 3)), INTO("usqadd", 2, UNARY(1, 3)),
    INTO("sqrdmlah", 3, 0x2E008400), INTO("sqrdmlsh", 3, 0x2E008C00),
    INTO("sdot", 3, 0x0E009400), INTO("udot", 3, 0x2E009400),
    TWO("tbl1", LOOK_UP), INTO("tbx1", 3, LOOK_UP | KEEPS_OTHERS),

    EXTREMES("p", 1, 0x1E), EXTREMES("nm", 0, 0x18), EXTREMES("nmp", 1, 0x18),
    TWO("faddp", SAME(1, 0x1A)), TWO("fabd", SAME(1, 0x1A) | SECOND), TWO("fmulx", SAME(0, 0x1B)),
    TWO("frecps", SAME(0, 0x1F)), TWO("frsqrts", SAME(0, 0x1F) | SECOND),
    ONE("frecpe", UNARY(0, 0x1D) | SECOND), ONE("frsqrte", UNARY(1, 0x1D) | SECOND), ONE("frecpx", 0x5EA1F800),
    ROW("round", 1, BY_RESULT, UNARY(1, 0x18)),

    ONE("sqxtn", UNARY(0, 0x14)), ONE("uqxtn", UNARY(1, 0x14)), ONE("sqxtun", UNARY(1, 0x12)),
    NEON("fcvtxn", 1, FIXED, UNARY(1, 0x16) | 1 << 22),
    NEON("saddlp", 1, BY_OPERAND, UNARY(0, 2)), NEON("uaddlp", 1, BY_OPERAND, UNARY(1, 2)),
    NEON("sqdmull", 2, BY_OPERAND, LONG(0, 0xD)),
    NEON("pmull", 2, BY_OPERAND, LONG(0, 0xE)), NEON("pmull64", 2, BY_OPERAND, LONG(0, 0xE)),

    REDUCE("smax", SAME(0, 0x14)), REDUCE("umax", SAME(1, 0x14)),
    REDUCE("smin", SAME(0, 0x15)), REDUCE("umin", SAME(1, 0x15)),

    CRYPTO("aese", 2, 0x4E284800), CRYPTO("aesd", 2, 0x4E285800),
    CRYPTO("aesmc", 1, 0x4E286800), CRYPTO("aesimc", 1, 0x4E287800),
    CRYPTO("sha1c", 3, 0x5E000000), CRYPTO("sha1p", 3, 0x5E001000), CRYPTO("sha1m", 3, 0x5E002000),
    CRYPTO("sha1su0", 3, 0x5E003000), CRYPTO("sha1su1", 2, 0x5E281800),
    CRYPTO("sha256h", 3, 0x5E004000), CRYPTO("sha256h2", 3, 0x5E005000),
    CRYPTO("sha256su0", 2, 0x5E282800), CRYPTO("sha256su1", 3, 0x5E006000),

    CRC("b", 0), CRC("h", 1 << 10), CRC("w", 2 << 10), CRC("x", WIDE | 3 << 10),
    ROW("bitreverse", 1, REVERSAL, UNARY(1, 5) | 1 << 22), ROW("aarch64.hint", 1, HINT, NOTHING)};
// clang-format on

Operation arm64_find_intrinsic(const char *name) {
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (quick_is_intrinsic(name, rows[i].name))
            return (Operation)(OP_FIRST_OF_PROCESSOR + i);
    return 0;
}

static uint32_t number_at(Quick *q, const IrInstr *instr, uint32_t index) {
    if (input_place(q, instr, index).kind != PLACE_NUMBER)
        quick_fail(q, "gives %s a variable where it takes a constant", instr->text);
    return (uint32_t)input_place(q, instr, index).number;
}

// The arguments are the address, whether it will be written, how near it should stay, and whether it is data.
static void prefetch(Quick *q, const IrInstr *instr, const Step *step) {
    static const uint8_t policies[] = {1, 4, 2, 0}; // to stream, and to keep in the third, second or first cache
    Register kind = (Register)((number_at(q, instr, 1) & 1) << 4 | policies[number_at(q, instr, 2) & 3]);
    arm64_op(q, 0xF9800000, kind, arm64_input(q, step, 0, XA), 0);
}

static void on_integers(Quick *q, const Step *step, Opcode opcode, uint32_t operand_count) {
    Register first = arm64_input(q, step, 0, XA), reg = result_register(step->to, XA);
    arm64_op(q, opcode, reg, first, operand_count > 1 ? arm64_input(q, step, 1, XB) : 0);
    arm64_put(q, step->to, reg, step->type);
}

static void reduce(Quick *q, const Step *step, Opcode opcode) {
    arm64_move(q, in_register(VA), step->inputs[0], step->types[0]);
    arm64_fold_neighbours(q, opcode, step->types[0], ir_lane_count(step->types[0]));
    arm64_put(q, step->to, VA, step->type);
}

static void on_vectors(Quick *q, const Step *step, const Row *row) {
    IrType type = row->form == BY_OPERAND ? step->types[0] : step->type;
    Opcode opcode = row->opcode;
    if (row->form != FIXED)
        opcode |= lanes_of(type) | (ir_type_size(type) == BLOCK_SIZE || !ir_is_vector(step->type) ? WHOLE : 0);
    if (!row->accumulates) {
        arm64_apply(q, step, opcode, row->operand_count);
        return;
    }
    arm64_move(q, in_register(VC), step->inputs[0], step->type);
    Register first = arm64_input(q, step, 1, VA);
    arm64_op(q, opcode, VC, first, row->operand_count > 2 ? arm64_input(q, step, 2, VB) : 0);
    arm64_put(q, step->to, VC, step->type);
}

static void emit_row(Quick *q, const IrInstr *instr, const Step *step, const Row *row) {
    if (row->form == HINT)
        arm64_word(q, row->opcode | (number_at(q, instr, 0) & 127) << 5);
    else if (row->form == REDUCTION)
        reduce(q, step, row->opcode);
    else if (row->form == CHECKSUM)
        on_integers(q, step, row->opcode, row->operand_count);
    else if (row->form == REVERSAL && !ir_is_vector(step->type))
        on_integers(q, step, width_of(step->type) | REVERSE_BITS, row->operand_count);
    else
        on_vectors(q, step, row);
}

// LLVM would expand the generic intrinsics for other types too.
static bool fits(const Step *step, const Row *row) {
    IrType type = step->types[0];
    if (ir_type_size(type) > BLOCK_SIZE || ir_type_size(step->type) > BLOCK_SIZE)
        return false;
    if (row->form == REVERSAL)
        return ir_is_vector(type) ? lane_size_of(type) == 1 : bits_of(type) >= 32;
    return row->form != REDUCTION || lane_size_of(type) < WORD;
}

void arm64_intrinsic(Quick *q, IrValue value) {
    const IrInstr *instr = instr_of(q, value);
    Step step = quick_step_of(q, value);
    const Row *row = step.operation >= OP_FIRST_OF_PROCESSOR ? &rows[step.operation - OP_FIRST_OF_PROCESSOR] : NULL;
    if (step.operation == OP_BREAK)
        arm64_word(q, 0xD43E0000); // brk
    else if (instr->value_count < (row ? row->operand_count : 3))
        quick_fail(q, "gives %s too few arguments", instr->text);
    else if (!row)
        prefetch(q, instr, &step);
    else if (!fits(&step, row))
        quick_fail(q, "uses %s, which the processor lacks", instr->text);
    else
        emit_row(q, instr, &step, row);
}

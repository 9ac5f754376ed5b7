// The intrinsics that stand for one instruction of x64. The importer uses them only where the processor has it.
#include "codegen/quick/x64/internal.h"
#include "support/text.h"

// How an intrinsic's arguments become the instruction's operands.
typedef enum {
    BINARY,          // two vectors, and perhaps an immediate
    UNARY,           // one vector, and perhaps an immediate
    SWAPPED,         // two vectors, in the other order
    SHIFT_BY_NUMBER, // a vector, and an integer that goes into one
    TO_INTEGER,
    TEST_ZERO,
    TEST_CARRY,
    TEST_MIXED,
    MASKED_LOAD,  // (address, mask)
    MASKED_STORE, // (address, mask, value)
    MASKED_BYTES, // (value, mask, address)
    GATHER,       // (fallback, base, indices, mask, scale)
    BITS,         // two integers
    BITS_SWAPPED,
    CHECKSUM,
    PLAIN // no operands; the opcode is its bytes
} Form;

typedef struct {
    const char *name;
    Form form;
    Opcode opcode;
} Row;

#define FLOATS(name, form, singles, doubles) \
    {name ".ps", form, singles}, {           \
        name ".pd", form, doubles            \
    }
#define TESTS(name, form) \
    {"p" name, form, SSE41 | P38 | 0x17}, FLOATS("v" name, form, AVX | P38 | 0x0E, AVX | P38 | 0x0F)
#define SHIFTS(name, size, opcode)                     \
    {name "." size, BINARY, PD | (opcode)}, {          \
        name "i." size, SHIFT_BY_NUMBER, PD | (opcode) \
    }
#define SIZES(name, form, opcode)          \
    {name ".32", form, opcode}, {          \
        name ".64", form, REX_W | (opcode) \
    }
#define ROUNDS(name, opcode)                    \
    {name, TO_INTEGER, opcode}, {               \
        name "64", TO_INTEGER, REX_W | (opcode) \
    }
#define GATHERS(indices, opcode)                                         \
    {"gather." indices ".d", GATHER, AVX2 | P38 | (opcode)},             \
        {"gather." indices ".q", GATHER, AVX2 | REX_W | P38 | (opcode)}, \
        FLOATS("gather." indices, GATHER, AVX2 | P38 | ((opcode) + 2), AVX2 | REX_W | P38 | ((opcode) + 2))

// A name is LLVM's without "llvm.x86.", the extension that follows it, and any ".128" or ".256".
// clang-format off
static const Row rows[] = {
    {"pshuf.b", BINARY, PSHUFB},
    {"packsswb", BINARY, PD | 0x63}, {"packssdw", BINARY, PD | 0x6B},
    {"packuswb", BINARY, PD | 0x67}, {"packusdw", BINARY, SSE41 | P38 | 0x2B},
    {"pmulhu.w", BINARY, PD | 0xE4}, {"pmulh.w", BINARY, PD | 0xE5}, {"pmul.hr.sw", BINARY, SSSE3 | P38 | 0x0B},
    {"pmadd.wd", BINARY, PD | 0xF5}, {"pmadd.ub.sw", BINARY, SSSE3 | P38 | 0x04},
    {"pavg.b", BINARY, PD | 0xE0}, {"pavg.w", BINARY, PD | 0xE3},
    {"psign.b", BINARY, SSSE3 | P38 | 0x08}, {"psign.w", BINARY, SSSE3 | P38 | 0x09},
    {"psign.d", BINARY, SSSE3 | P38 | 0x0A},
    {"phadd.w", BINARY, SSSE3 | P38 | 0x01}, {"phadd.d", BINARY, SSSE3 | P38 | 0x02},
    {"phadd.sw", BINARY, SSSE3 | P38 | 0x03}, {"phsub.w", BINARY, SSSE3 | P38 | 0x05},
    {"phsub.d", BINARY, SSSE3 | P38 | 0x06}, {"phsub.sw", BINARY, SSSE3 | P38 | 0x07},
    {"psad.bw", BINARY, PD | 0xF6}, {"mpsadbw", BINARY, SSE41 | P3A | 0x42}, {"phminposuw", UNARY, SSE41 | P38 | 0x41},
    SHIFTS("psll", "w", 0xF1), SHIFTS("psll", "d", 0xF2), SHIFTS("psll", "q", 0xF3),
    SHIFTS("psrl", "w", 0xD1), SHIFTS("psrl", "d", 0xD2), SHIFTS("psrl", "q", 0xD3),
    SHIFTS("psra", "w", 0xE1), SHIFTS("psra", "d", 0xE2),
    {"psllv.d", BINARY, AVX2 | P38 | 0x47}, {"psllv.q", BINARY, AVX2 | REX_W | P38 | 0x47},
    {"psrlv.d", BINARY, AVX2 | P38 | 0x45}, {"psrlv.q", BINARY, AVX2 | REX_W | P38 | 0x45},
    {"psrav.d", BINARY, AVX2 | P38 | 0x46},
    TESTS("testz", TEST_ZERO), TESTS("testc", TEST_CARRY), TESTS("testnzc", TEST_MIXED),

    FLOATS("min", BINARY, PS | 0x5D, PD | 0x5D), FLOATS("max", BINARY, PS | 0x5F, PD | 0x5F),
    FLOATS("cmp", BINARY, PS | 0xC2, PD | 0xC2), FLOATS("addsub", BINARY, SD | 0xD0, PD | 0xD0),
    FLOATS("hadd", BINARY, SD | 0x7C, PD | 0x7C), FLOATS("hsub", BINARY, SD | 0x7D, PD | 0x7D),
    {"dpps", BINARY, SSE41 | P3A | 0x40}, {"dp.ps", BINARY, AVX | P3A | 0x40}, {"dppd", BINARY, SSE41 | P3A | 0x41},
    {"rcp.ps", UNARY, PS | 0x53}, {"rsqrt.ps", UNARY, PS | 0x52}, {"insertps", BINARY, SSE41 | P3A | 0x21},
    FLOATS("vpermilvar", BINARY, AVX | P38 | 0x0C, AVX | P38 | 0x0D),
    {"permd", SWAPPED, AVX2 | P38 | 0x36}, {"permps", SWAPPED, AVX2 | P38 | 0x16},

    ROUNDS("cvtss2si", SS | 0x2D), ROUNDS("cvtsd2si", SD | 0x2D),
    ROUNDS("cvttss2si", SS | 0x2C), ROUNDS("cvttsd2si", SD | 0x2C),
    {"cvtps2dq", UNARY, PD | 0x5B}, {"cvt.ps2dq", UNARY, PD | 0x5B},
    {"cvttps2dq", UNARY, SS | 0x5B}, {"cvtt.ps2dq", UNARY, SS | 0x5B},
    {"cvtpd2dq", UNARY, SD | 0xE6}, {"cvt.pd2dq", UNARY, SD | 0xE6},
    {"cvttpd2dq", UNARY, PD | 0xE6}, {"cvtt.pd2dq", UNARY, PD | 0xE6},

    FLOATS("maskload", MASKED_LOAD, AVX | P38 | 0x2C, AVX | P38 | 0x2D),
    FLOATS("maskstore", MASKED_STORE, AVX | P38 | 0x2E, AVX | P38 | 0x2F),
    {"maskmov.dqu", MASKED_BYTES, PD | 0xF7}, GATHERS("d", 0x90), GATHERS("q", 0x91),
    {"lfence", PLAIN, 0xE8AE0F}, {"mfence", PLAIN, 0xF0AE0F}, {"sfence", PLAIN, 0xF8AE0F}, {"pause", PLAIN, 0x90F3},
    {"serialize", PLAIN, 0xE8010F},

    SIZES("bextr", BITS_SWAPPED, MAP_38 | 0xF7), SIZES("bzhi", BITS_SWAPPED, MAP_38 | 0xF5),
    SIZES("pdep", BITS, PREFIX_F2 | MAP_38 | 0xF5), SIZES("pext", BITS, PREFIX_F3 | MAP_38 | 0xF5),
    {"crc32.32.8", CHECKSUM, SSE42 | PREFIX_F2 | MAP_38 | 0xF1},
    {"crc32.32.16", CHECKSUM, SSE42 | PREFIX_F2 | MAP_38 | 0xF1},
    {"crc32.32.32", CHECKSUM, SSE42 | PREFIX_F2 | MAP_38 | 0xF1},
    {"crc32.64.64", CHECKSUM, SSE42 | PREFIX_F2 | MAP_38 | 0xF1},

    {"aesenc", BINARY, P38 | 0xDC}, {"aesenclast", BINARY, P38 | 0xDD},
    {"aesdec", BINARY, P38 | 0xDE}, {"aesdeclast", BINARY, P38 | 0xDF},
    {"aesimc", UNARY, P38 | 0xDB}, {"aeskeygenassist", UNARY, P3A | 0xDF}, {"pclmulqdq", BINARY, P3A | 0x44},
};
// clang-format on

enum { OP_NEWER = OP_FIRST_OF_PROCESSOR + COUNT_OF(rows) }; // for all of avx512.c

static Operation find_older_intrinsic(const char *name) {
    if (!starts_with(name, "x86.") || starts_with(name, "x86.avx512."))
        return 0;
    name += strlen("x86.");
    name = strchr(name, '.') ? strchr(name, '.') + 1 : name;
    const char *width = strrchr(name, '.');
    size_t length =
        width && (same_text(width, ".128") || same_text(width, ".256")) ? (size_t)(width - name) : strlen(name);
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (strncmp(rows[i].name, name, length) == 0 && !rows[i].name[length])
            return (Operation)(OP_FIRST_OF_PROCESSOR + i);
    return 0;
}

Operation x64_find_intrinsic(const char *name) {
    Operation older = find_older_intrinsic(name);
    return !older && x64_knows_newer_intrinsic(name) ? OP_NEWER : older;
}

typedef struct {
    Quick *q;
    const IrInstr *instr;
    Opcode opcode;
    Place to;
    uint32_t size; // of its widest vector
} Intrinsic;

static Register vector_at(const Intrinsic *call, uint32_t index, Register scratch) {
    return x64_in_vector(call->q, input_place(call->q, call->instr, index), input_type(call->q, call->instr, index),
                         scratch);
}

static Register integer_at(const Intrinsic *call, uint32_t index, Register scratch) {
    return x64_in_register(call->q, input_place(call->q, call->instr, index), scratch);
}

static int immediate_at(const Intrinsic *call, uint32_t index) {
    if (index >= call->instr->value_count)
        return NO_IMMEDIATE;
    Place place = input_place(call->q, call->instr, index);
    if (place.kind != PLACE_NUMBER)
        quick_fail(call->q, "gives %s a variable where it takes a constant", call->instr->text);
    return (uint8_t)place.number;
}

static void make_vector(const Intrinsic *call, Register first, Operand second, int immediate) {
    bool spoils_second = !second.is_memory && is_register(call->to, second.base) && first != second.base;
    Register reg = spoils_second ? XMM15 : result_register(call->to, XMM15);
    x64_simd(call->q, call->opcode, call->size, reg, first, second, immediate);
    x64_move(call->q, call->to, in_register(reg), call->instr->type);
}

static void test(const Intrinsic *call, Condition condition) {
    Register first = vector_at(call, 0, XMM15);
    x64_simd(call->q, call->opcode, call->size, first, NO_REGISTER, direct(vector_at(call, 1, XMM14)), NO_IMMEDIATE);
    x64_set_if(call->q, call->to, condition);
}

// The instruction takes its address in rdi.
static void store_masked_bytes(const Intrinsic *call) {
    Quick *q = call->q;
    Register value = vector_at(call, 0, XMM15), mask = vector_at(call, 1, XMM14);
    x64_load(q, RAX, in_register(RDI));
    x64_load(q, RDI, input_place(q, call->instr, 2));
    x64_simd(q, call->opcode, SSE_SIZE, value, NO_REGISTER, direct(mask), NO_IMMEDIATE);
    x64_load(q, RDI, in_register(RAX));
}

// The instruction overwrites its mask, and wants three different registers.
static void gather(const Intrinsic *call) {
    Quick *q = call->q;
    x64_move(q, in_register(XMM15), input_place(q, call->instr, 0), call->instr->type);
    x64_move(q, in_register(XMM14), input_place(q, call->instr, 3), call->instr->type);
    Operand memory = memory_at(integer_at(call, 1, RAX), 0);
    memory.index = vector_at(call, 2, XMM13);
    memory.scale_shift = (uint8_t)__builtin_ctz((uint32_t)immediate_at(call, 4) | 8);
    x64_vex(q, call->opcode, call->size, XMM15, XMM14, memory, NO_IMMEDIATE);
    x64_move(q, call->to, in_register(XMM15), call->instr->type);
}

static void make_integer(const Intrinsic *call, Form form) {
    Quick *q = call->q;
    if (form == TO_INTEGER) {
        x64_simd(q, call->opcode, SSE_SIZE, RAX, NO_REGISTER, direct(vector_at(call, 0, XMM15)), NO_IMMEDIATE);
    } else if (form == CHECKSUM) {
        x64_load(q, RAX, input_place(q, call->instr, 0));
        x64_op(q, call->opcode, ir_type_size(input_type(q, call->instr, 1)), RAX, direct(integer_at(call, 1, RCX)));
    } else {
        Register first = integer_at(call, form == BITS_SWAPPED, RAX);
        x64_vex(q, call->opcode, WORD, RAX, first, direct(integer_at(call, form == BITS, RCX)), NO_IMMEDIATE);
    }
    x64_put(q, call->to, RAX);
}

static void emit_row(const Intrinsic *call, Form form) {
    Quick *q = call->q;
    switch (form) {
    case BINARY:
    case SWAPPED: {
        Register first = vector_at(call, form == SWAPPED, XMM15);
        make_vector(call, first, direct(vector_at(call, form == BINARY, XMM14)), immediate_at(call, 2));
        break;
    }
    case UNARY: make_vector(call, NO_REGISTER, direct(vector_at(call, 0, XMM14)), immediate_at(call, 1)); break;
    case SHIFT_BY_NUMBER:
        x64_extend(q, RAX, input_place(q, call->instr, 1), IR_I32, false);
        x64_put(q, in_register(XMM14), RAX);
        make_vector(call, vector_at(call, 0, XMM15), direct(XMM14), NO_IMMEDIATE);
        break;
    case TEST_ZERO: test(call, IF_EQUAL); break;
    case TEST_CARRY: test(call, IF_BELOW); break;
    case TEST_MIXED: test(call, IF_ABOVE); break;
    case MASKED_LOAD:
    case MASKED_STORE: {
        Operand memory = memory_at(integer_at(call, 0, RAX), 0);
        Register mask = vector_at(call, 1, XMM14);
        if (form == MASKED_LOAD)
            make_vector(call, mask, memory, NO_IMMEDIATE);
        else
            x64_vex(q, call->opcode, call->size, vector_at(call, 2, XMM15), mask, memory, NO_IMMEDIATE);
        break;
    }
    case MASKED_BYTES: store_masked_bytes(call); break;
    case GATHER: gather(call); break;
    case PLAIN: x64_bytes(q, call->opcode, call->opcode > UINT16_MAX ? 3 : 2); break;
    default: make_integer(call, form);
    }
}

// The arguments are the address, whether it will be written, how near it should stay, and whether it is data.
static void prefetch(const Intrinsic *call) {
    x64_op(call->q, MAP_0F | 0x18, 4, -immediate_at(call, 2) & 3, memory_at(integer_at(call, 0, RAX), 0));
}

void x64_intrinsic(Quick *q, IrValue value) {
    static const uint8_t least_arguments[] = {
        [BINARY] = 2,      [UNARY] = 1,        [SWAPPED] = 2,      [SHIFT_BY_NUMBER] = 2,
        [TO_INTEGER] = 1,  [TEST_ZERO] = 2,    [TEST_CARRY] = 2,   [TEST_MIXED] = 2,
        [MASKED_LOAD] = 2, [MASKED_STORE] = 3, [MASKED_BYTES] = 3, [GATHER] = 5,
        [BITS] = 2,        [BITS_SWAPPED] = 2, [CHECKSUM] = 2,     [PLAIN] = 0};
    const IrInstr *instr = instr_of(q, value);
    Operation operation = q->values[value].operation;
    Intrinsic call = {q, instr, .to = q->values[value].place, .size = ir_type_size(instr->type)};
    if (operation == OP_BREAK) {
        x64_bytes(q, 0xCC, 1); // int3
        return;
    }
    if (operation == OP_NEWER) {
        x64_newer_intrinsic(q, value);
        return;
    }
    const Row *row = operation == OP_PREFETCH ? NULL : &rows[operation - OP_FIRST_OF_PROCESSOR];
    for (uint32_t i = 0; i < instr->value_count; i++)
        if (ir_type_size(input_type(q, instr, i)) > call.size)
            call.size = ir_type_size(input_type(q, instr, i));
    call.opcode = row ? row->opcode : 0;
    if (instr->value_count < (row ? least_arguments[row->form] : 3))
        quick_fail(q, "gives %s too few arguments", instr->text);
    else if (!row)
        prefetch(&call);
    else if (call.size > q->register_size || (row->form != PLAIN && !has(q, row->opcode)))
        quick_fail(q, "uses %s, which the processor lacks", instr->text);
    else
        emit_row(&call, row->form);
}

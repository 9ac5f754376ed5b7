// Puts registers, numbers and distances into instructions, as chapter C4 of Arm's manual describes.
#include "codegen/quick/arm64/internal.h"

void arm64_word(Quick *q, uint32_t instruction) {
    enum { LEAST_GROWTH = 256 };
    QuickCode *code = q->code;
    if (code->bytes.count + INSTRUCTION_SIZE > code->bytes.capacity)
        vec_reserve(&code->bytes, LEAST_GROWTH);
    memcpy(code->bytes.items + code->bytes.count, &instruction, INSTRUCTION_SIZE);
    code->bytes.count += INSTRUCTION_SIZE;
}

void arm64_op(Quick *q, Opcode opcode, Register to, Register first, Register second) {
    arm64_word(q, opcode | (second & 31) << 16 | (first & 31) << 5 | (to & 31));
}

// ---- Numbers

enum { MOVE_INVERTED = 0x12800000, MOVE_NUMBER = 0x52800000, MOVE_INTO = 0x72800000 };

static uint64_t rotated_right(uint64_t bits, uint32_t count) {
    return bits >> count | bits << (-count & 63);
}

// Such an operand is one run of ones, rotated within an element that is repeated.
bool arm64_try_logic(Quick *q, Opcode opcode, Register to, Register from, uint64_t bits) {
    enum { WITH_PATTERN = 0x18000000 };
    if (bits == 0 || bits == UINT64_MAX)
        return false;
    uint32_t size = 64;
    while (rotated_right(bits, size / 2) == bits)
        size /= 2;
    uint32_t start = (uint32_t)__builtin_ctzll(bits & ~rotated_right(bits, 63));
    uint64_t element = rotated_right(bits, start) & UINT64_MAX >> (64 - size);
    if (element & (element + 1))
        return false;
    uint32_t length = (-2 * size | (uint32_t)(__builtin_popcountll(element) - 1)) & 63;
    arm64_op(q, (WIDE | (opcode ^ WITH_PATTERN)) | size / 64 << 22 | (size - start) % size << 16 | length << 10, to,
             from, 0);
    return true;
}

static uint32_t count_quarters(uint64_t bits) {
    uint32_t count = 0;
    for (; bits; bits >>= 16)
        count += (uint16_t)bits != 0;
    return count;
}

// The first instruction fills the register with zeros or with ones, and each sets 16 bits.
void arm64_load_number(Quick *q, Register reg, int64_t number) {
    uint64_t bits = (uint64_t)number, filling = count_quarters(~bits) < count_quarters(bits) ? UINT64_MAX : 0;
    uint64_t differences = bits ^ filling;
    if (count_quarters(differences) > 1 && arm64_try_logic(q, OR, reg, ZR, bits))
        return;
    uint32_t first = differences ? (uint32_t)__builtin_ctzll(differences) / 16 : 0;
    arm64_op(q,
             WIDE | (filling ? MOVE_INVERTED : MOVE_NUMBER) | first << 21 | (uint16_t)(differences >> 16 * first) << 5,
             reg, 0, 0);
    for (uint32_t i = first + 1; i < 4; i++)
        if ((uint16_t)(differences >> 16 * i))
            arm64_op(q, WIDE | MOVE_INTO | i << 21 | (uint16_t)(bits >> 16 * i) << 5, reg, 0, 0);
}

// Adding a negative number sets the flags as subtracting its magnitude does.
bool arm64_try_arithmetic(Quick *q, Opcode opcode, Register to, Register from, int64_t number) {
    enum { LIMIT = 1 << 12, SHIFTED = 1 << 22 };
    uint64_t magnitude = number < 0 ? -(uint64_t)number : (uint64_t)number;
    opcode ^= (ADD ^ ADD_NUMBER) | (number < 0 ? ADD ^ SUBTRACT : 0);
    if (magnitude < LIMIT)
        arm64_op(q, opcode | (Opcode)magnitude << 10, to, from, 0);
    else if (magnitude % LIMIT == 0 && magnitude / LIMIT < LIMIT)
        arm64_op(q, opcode | SHIFTED | (Opcode)(magnitude / LIMIT) << 10, to, from, 0);
    else
        return false;
    return true;
}

void arm64_add_number(Quick *q, Register to, Register from, int64_t number) {
    if ((to == from && !number) || arm64_try_arithmetic(q, WIDE | ADD, to, from, number))
        return;
    arm64_load_number(q, X_OFFSET, number);
    arm64_op(q, WIDE | ADD | EXTENDED | WHOLE_WORD, to, from, X_OFFSET);
}

void arm64_extract(Quick *q, Register to, Register from, uint32_t lowest, uint32_t end, bool is_signed) {
    enum { SBFM = 0x13400000, UBFM = 0x53400000 };
    arm64_op(q, WIDE | (is_signed ? SBFM : UBFM) | lowest << 16 | (end - 1) << 10, to, from, 0);
}

// ---- Memory

static void access_memory(Quick *q, Opcode opcode, Register reg, Memory memory, uint32_t size) {
    enum { OF_VECTOR = 1 << 26, OF_BLOCK = 1 << 23, SCALED = 1 << 24, INDEXED = 1 << 21 | WHOLE_WORD | 2 << 10 };
    opcode |= (reg >= V0 ? OF_VECTOR : 0) | (size == BLOCK_SIZE ? OF_BLOCK : (Opcode)__builtin_ctz(size) << 30);
    uint32_t offset = (uint32_t)memory.offset;
    if (offset % size == 0 && offset / size < 1 << 12) {
        arm64_op(q, opcode | SCALED | offset / size << 10, reg, memory.base, 0);
    } else if (memory.offset >= -256 && memory.offset < 256) {
        arm64_op(q, opcode | offset % 512 << 12, reg, memory.base, 0);
    } else {
        arm64_load_number(q, X_OFFSET, memory.offset);
        arm64_op(q, opcode | INDEXED, reg, memory.base, X_OFFSET);
    }
}

void arm64_read(Quick *q, Register reg, Memory memory, uint32_t size) {
    access_memory(q, 0x38400000, reg, memory, size);
}

void arm64_write(Quick *q, Register reg, Memory memory, uint32_t size) {
    access_memory(q, 0x38000000, reg, memory, size);
}

// ---- Labels. All but a plain jump reach only 1 MiB, so a longer function is emitted again with longer forms.

enum { ADR = 0x10000000 };

void arm64_jump(Quick *q, Label target) {
    quick_use_label(q, target, 0);
    arm64_word(q, JUMP);
}

void arm64_branch(Quick *q, Opcode conditional_jump, Label target) {
    if (!q->is_far) {
        quick_use_label(q, target, 0);
        arm64_word(q, conditional_jump);
        return;
    }
    bool tests_flags = conditional_jump >> 24 == JUMP_IF >> 24;
    arm64_word(q, (conditional_jump ^ (tests_flags ? 1 : JUMP_IF_ZERO ^ JUMP_UNLESS_ZERO)) | 2 << 5); // over the next
    arm64_jump(q, target);
}

// The label lies ahead. In the long form, the second instruction holds the upper half of its distance.
void arm64_label_address(Quick *q, Register reg, Label label) {
    quick_use_label(q, label, 0);
    arm64_op(q, ADR, reg, 0, 0);
    if (q->is_far) {
        arm64_op(q, MOVE_NUMBER | 1 << 21, X_OFFSET, 0, 0);
        arm64_op(q, WIDE | ADD, reg, reg, X_OFFSET);
    }
}

// The size is a word or a block.
void arm64_read_constant(Quick *q, Register vector, const void *bytes, uint32_t size) {
    Label label = quick_add_constant(q, bytes, size);
    if (q->is_far) {
        arm64_label_address(q, X_MOVER, label);
        arm64_read(q, vector, (Memory){X_MOVER, 0}, size);
    } else {
        quick_use_label(q, label, 0);
        arm64_op(q, size == WORD ? 0x5C000000 : 0x9C000000, vector, 0, 0);
    }
}

// ---- Fields that are filled later. They start as zeros.

static uint32_t instruction_at(const uint8_t *place) {
    uint32_t instruction = 0;
    memcpy(&instruction, place, sizeof instruction);
    return instruction;
}

// Gives false unless the bits hold the number as a signed one.
static bool fill(uint8_t *place, int64_t number, uint32_t lowest, uint32_t bits) {
    uint32_t instruction = instruction_at(place) | ((uint32_t)number & ((1U << bits) - 1)) << lowest;
    memcpy(place, &instruction, sizeof instruction);
    return number >> (bits - 1) == 0 || number >> (bits - 1) == -1;
}

// For adr and adrp.
static bool fill_split(uint8_t *place, int64_t number) {
    fill(place, number, 29, 2);
    return fill(place, number >> 2, 5, 19);
}

bool arm64_fill_distance(const Quick *q, uint8_t *instruction, int32_t distance) {
    if (instruction_at(instruction) == JUMP)
        return fill(instruction, distance / INSTRUCTION_SIZE, 0, 26);
    if (instruction_at(instruction) >> 24 != ADR >> 24)
        return fill(instruction, distance / INSTRUCTION_SIZE, 5, 19);
    if (!q->is_far)
        return fill_split(instruction, distance);
    fill(instruction + INSTRUCTION_SIZE, distance >> 16, 5, 16);
    return fill_split(instruction, (uint16_t)distance);
}

// The call is at first two nops and a bl or a b, which stay if they reach.
static bool fill_far_call(uint8_t *field, uintptr_t address, uintptr_t target) {
    uint8_t *last = field + 2 * INSTRUCTION_SIZE;
    bool links = instruction_at(last) != JUMP;
    if (arm64_fill_field(QUICK_BRANCH, last, address + 2 * INSTRUCTION_SIZE, target))
        return true;
    const uint32_t instructions[] = {PAGE_ADDRESS | X_MOVER, WIDE | ADD_NUMBER | X_MOVER << 5 | X_MOVER,
                                     (links ? CALL_REGISTER : JUMP_TO_REGISTER) | X_MOVER << 5};
    memcpy(field, instructions, sizeof instructions);
    return arm64_fill_field(QUICK_PAGE, field, address, target) &&
           arm64_fill_field(QUICK_PAGE_OFFSET, field + INSTRUCTION_SIZE, 0, target);
}

bool arm64_fill_field(QuickRelocationKind kind, uint8_t *field, uintptr_t address, uintptr_t target) {
    enum { PAGE_BITS = 12 };
    int64_t low_bits = (int64_t)(target % (1 << PAGE_BITS)), page = (int64_t)(target >> PAGE_BITS);
    switch (kind) {
    case QUICK_BRANCH: return fill(field, (int64_t)(target - address) / INSTRUCTION_SIZE, 0, 26);
    case QUICK_FAR_CALL: return fill_far_call(field, address, target);
    case QUICK_PAGE:
    case QUICK_CELL_PAGE: return fill_split(field, page - (int64_t)(address >> PAGE_BITS));
    case QUICK_PAGE_OFFSET:
    case QUICK_THREAD_LOW: fill(field, low_bits, 10, PAGE_BITS); return true;
    case QUICK_CELL_OFFSET: fill(field, low_bits / WORD, 10, PAGE_BITS); return low_bits % WORD == 0;
    case QUICK_THREAD_HIGH: fill(field, page, 10, PAGE_BITS); return page < 1 << PAGE_BITS;
    default: return false; // only a linker makes descriptors
    }
}

// C's calling convention on Arm64, from the Procedure Call Standard (AAPCS64), "Parameter passing" and "Result return".
#include "ilc/front/import/arm64/internal.h"
#include "runtime/format/abi.h"

enum { REGISTERS = 8, MAX_MEMBERS = 4, MAX_REGISTER_STRUCT = 16 };

// How many vector registers hold a float or a homogeneous aggregate; zero for anything else. As on the JIT, bytes that
// no field covers count as members, since a declared size may stand for a C array.
static uint32_t member_count(NativeType type) {
    uint32_t size = type.member == MIXED_MEMBERS ? 0 : ir_type_size(type.member);
    return size && type.size % size == 0 && type.size <= MAX_MEMBERS * size ? type.size / size : 0;
}

static bool is_indirect(NativeType type) {
    return type.size > MAX_REGISTER_STRUCT && !member_count(type);
}

static Passing seat_words(Seating *seating, Area area, NativeType type) {
    if (type.alignment > WORD)
        seating->counts[area] = (uint32_t)align_up(seating->counts[area], 2);
    return take_seats(seating, area, IR_I64, word_count(type));
}

// A value that does not wholly fit goes on the stack, and closes the registers of its kind to those after it.
static Passing seat_value(Seating *seating, NativeType type, bool *is_closed) {
    uint32_t members = member_count(type);
    Area area = members ? AREA_VECTOR : AREA_INTEGER;
    uint32_t first = seating->counts[area], skipped = !members && type.alignment > WORD ? first % 2 : 0;
    is_closed[area] |= first + skipped + (members ? members : word_count(type)) > REGISTERS;
    if (is_closed[area])
        return seat_words(seating, AREA_STACK, type);
    return members ? take_seats(seating, area, type.member, members) : seat_words(seating, area, type);
}

void seat_for_aapcs64(Seating *seating, const NativeSignature *signature) {
    seating->integer_registers = REGISTERS;
    if (is_indirect(signature->result)) {
        seating->result = take_seats(seating, AREA_INDIRECT_RESULT, IR_I64, 1);
        seating->result.is_indirect = true;
    } else {
        seating->result = seat_value(&(Seating){.im = seating->im}, signature->result, (bool[AREA_COUNT]){0});
    }
    bool is_closed[AREA_COUNT] = {0};
    for (uint32_t i = 0; i < signature->count; i++) {
        NativeType type = signature->params[i];
        seating->params[i] = seat_value(seating, is_indirect(type) ? native_scalar(IR_PTR, false) : type, is_closed);
        seating->params[i].is_indirect = is_indirect(type);
    }
}

// C's calling convention on x64, from the System V ABI, section 3.2.3. Every piece is a word.
#include "ilc/front/import/x64/internal.h"
#include "runtime/format/abi.h"

enum { MAX_REGISTER_STRUCT = 16, INTEGER_REGISTERS = 6, VECTOR_REGISTERS = 8 };

static bool is_in_memory(NativeType type) {
    return type.size > MAX_REGISTER_STRUCT || type.is_misaligned ||
           (type.size && !(type.integer_bytes | type.float_bytes));
}

static bool is_vector_word(NativeType type, uint32_t word) {
    return type.float_bytes >> word * WORD & UINT8_MAX && !(type.integer_bytes >> word * WORD & UINT8_MAX);
}

static Passing seat_in_registers(Seating *seating, NativeType type) {
    Passing passing = {.seats = arena_new(&seating->im->arena, Seat, word_count(type)), .count = word_count(type)};
    for (uint32_t i = 0; i < passing.count; i++)
        passing.seats[i] = is_vector_word(type, i) ? (Seat){AREA_VECTOR, seating->counts[AREA_VECTOR]++, IR_F64}
                                                   : (Seat){AREA_INTEGER, seating->counts[AREA_INTEGER]++, IR_I64};
    return passing;
}

// A struct that does not wholly fit the remaining registers goes on the stack.
static Passing seat_parameter(Seating *seating, NativeType type) {
    uint32_t words = word_count(type), vectors = 0, *counts = seating->counts;
    for (uint32_t i = 0; i < words && !is_in_memory(type); i++)
        vectors += is_vector_word(type, i);
    bool on_stack = is_in_memory(type) || counts[AREA_VECTOR] + vectors > VECTOR_REGISTERS ||
                    counts[AREA_INTEGER] + words - vectors > INTEGER_REGISTERS;
    return on_stack ? take_seats(seating, AREA_STACK, IR_I64, words) : seat_in_registers(seating, type);
}

void seat_for_system_v(Seating *seating, const NativeSignature *signature) {
    seating->integer_registers = INTEGER_REGISTERS;
    if (is_in_memory(signature->result)) {
        seating->result = take_seats(seating, AREA_INTEGER, IR_I64, 1);
        seating->result.is_indirect = true;
    } else {
        seating->result = seat_in_registers(&(Seating){.im = seating->im}, signature->result);
    }
    for (uint32_t i = 0; i < signature->count; i++)
        seating->params[i] = seat_parameter(seating, signature->params[i]);
}

// Where arguments and results travel. This must agree with what LLVM does for the same types.
#include "codegen/quick/x64/internal.h"

// Without AVX, a vector of 32 bytes travels as two of 16, which need not both find a register.
static uint32_t cut(const Quick *q, uint32_t index, IrType type, Passed parts[2]) {
    bool is_cut = bank_of(q, type) == BANK_FRAME;
    for (uint32_t i = 0; i <= is_cut; i++)
        parts[i] = (Passed){index, i * SSE_SIZE, .type = is_cut ? bytes_type(SSE_SIZE) : type};
    return 1 + is_cut;
}

static Place pass_part(Passing *passing, IrType type) {
    static const Register integers[] = {RDI, RSI, RDX, RCX, R8, R9};
    enum { VECTOR_REGISTERS = 8 };
    bool is_wide = ir_type_size(type) == AVX_SIZE;
    passing->has_wide |= is_wide;
    if (is_scalar_integer(type) && passing->integers < COUNT_OF(integers))
        return in_register(integers[passing->integers++]);
    if (!is_scalar_integer(type) && passing->vectors < VECTOR_REGISTERS)
        return in_register(XMM0 + passing->vectors++);
    uint32_t size = is_wide ? AVX_SIZE : ir_is_vector(type) ? SSE_SIZE : WORD;
    passing->has_wide_on_stack |= is_wide;
    passing->stack_size = (uint32_t)align_up(passing->stack_size, size) + size;
    return (Place){.kind = PLACE_OUTGOING, .offset = (int32_t)(passing->stack_size - size)};
}

uint32_t x64_pass_argument(const Quick *q, Passing *passing, uint32_t index, IrType type, Passed parts[2]) {
    uint32_t count = cut(q, index, type, parts);
    for (uint32_t i = 0; i < count; i++)
        parts[i].place = pass_part(passing, parts[i].type);
    return count;
}

// As the fields of a struct.
static Returning return_in_memory(IrResults results) {
    Returning returning = {.count = ir_result_count(results), .is_in_memory = true};
    uint32_t offset = 0;
    for (uint32_t i = 0; i < returning.count; i++) {
        uint32_t size = ir_type_size(results.types[i]);
        offset = (uint32_t)align_up(offset, size);
        returning.parts[i] = (Passed){i, 0, results.types[i], {.offset = (int32_t)offset}};
        offset += size;
    }
    return returning;
}

// Only the halves of wide vectors can use up the registers. LLVM then puts up to two floats on the x87's stack, and if
// that is not enough, all the results in memory.
Returning x64_pass_results(const Quick *q, IrResults results) {
    static const Register integers[IR_MAX_RESULTS] = {RAX, RDX, RCX, R8};
    Returning returning = {0};
    uint32_t count = ir_result_count(results), next_integer = 0, next_vector = 0;
    for (uint32_t i = 0; i < count; i++)
        returning.count += cut(q, i, results.types[i], returning.parts + returning.count);
    for (Passed *part = returning.parts; part < returning.parts + returning.count; part++) {
        returning.has_wide |= ir_type_size(part->type) == AVX_SIZE;
        if (is_scalar_integer(part->type))
            part->place = in_register(integers[next_integer++]);
        else if (next_vector < (count <= 2 && !ir_is_vector(part->type) ? 2 : 4))
            part->place = in_register(XMM0 + next_vector++);
        else if (ir_is_vector(part->type))
            return return_in_memory(results);
        else
            returning.uses_x87 = true;
    }
    return returning;
}

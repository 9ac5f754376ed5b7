// Where results travel. This must agree with what LLVM does for the same types.
#include "codegen/quick/x64/internal.h"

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
    Returning returning = quick_cut_results(q, results);
    uint32_t count = ir_result_count(results), next_integer = 0, next_vector = 0;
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

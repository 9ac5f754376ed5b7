// Takes addresses apart, and cuts small copies and fills into pieces.
#include "codegen/quick/isa.h"
#include "support/text.h"

// ---- Addresses

// A pointer's folded offsets hold one index at most, which may be scaled by a folded product.
static Address add_offset(const Quick *q, Address address, IrValue offset) {
    const IrInstr *instr = instr_of(q, offset);
    IrValue bytes = input_of(q, instr, 1), base = input_of(q, instr, 0);
    Place place = q->values[bytes].place;
    if (is_small_offset(place)) {
        address.offset += (int32_t)place.number;
    } else if (q->values[bytes].is_folded) {
        const IrInstr *product = instr_of(q, bytes);
        int64_t factor = input_place(q, product, 1).number;
        address.index = input_place(q, product, 0);
        address.scale_shift = (uint8_t)(product->op == IR_SHL ? factor : __builtin_ctzll(factor));
    } else {
        address.index = place;
    }
    address.base = q->values[base].place;
    return q->values[base].is_folded ? add_offset(q, address, base) : address;
}

Address quick_offset_of(const Quick *q, IrValue offset) {
    return add_offset(q, (Address){0}, offset);
}

Address quick_address_of(const Quick *q, IrValue pointer) {
    return q->values[pointer].is_folded ? quick_offset_of(q, pointer) : (Address){.base = q->values[pointer].place};
}

// All else is sure to lie in the executable, the runtime included, and so within reach of a distance.
bool quick_is_foreign(const IrSymbol *symbol) {
    return symbol->is_native && !starts_with(symbol->name, "ilc_");
}

// ---- Copies and fills. Small ones are cut into pieces that never end inside an aligned word or part of one, so that
// another thread sees each field whole. Lowering has tested their pointers, since a fault in libc is no exception.

static uint32_t next_piece(uint64_t offset, uint64_t size) {
    uint32_t piece = BLOCK_SIZE;
    while (piece > size || offset % (piece < WORD ? piece : WORD))
        piece /= 2;
    return piece;
}

// The two sides of a copy may overlap, so all of it is loaded before any is stored, and must fit the scratch registers.
bool quick_cut_into_pieces(const Quick *q, const IrInstr *instr, Pieces *pieces) {
    Place size = input_place(q, instr, 2);
    if (size.kind != PLACE_NUMBER || (instr->op == IR_FILL && input_place(q, instr, 1).kind != PLACE_NUMBER))
        return false;
    int64_t offset = 0; // whatever holds a field of a word's size starts at a word
    ir_base_of(q->function, ir_operand(q->function, instr, 0), &offset);
    RegisterSet integers = q->isa->registers.for_copies[BANK_INTEGER],
                vectors = q->isa->registers.for_copies[BANK_VECTOR];
    for (uint64_t done = 0; done < (uint64_t)size.number; pieces->count++) {
        uint32_t piece = next_piece((uint64_t)offset + done, (uint64_t)size.number - done);
        RegisterSet *left = piece >= 4 && (piece > WORD || !integers) ? &vectors : &integers;
        if (pieces->count == MOST_PIECES || (instr->op == IR_COPY && !*left))
            return false;
        pieces->sizes[pieces->count] = (uint8_t)piece;
        pieces->registers[pieces->count] = *left ? (Register)__builtin_ctzll(*left) : 0;
        *left &= *left - 1;
        done += piece;
    }
    return true;
}

const IrSymbol *quick_pass_to_libc(Quick *q, const IrInstr *instr) {
    static const IrSymbol move = NATIVE_FUNCTION("memmove"), set = NATIVE_FUNCTION("memset");
    for (uint32_t i = 0; i < instr->value_count; i++)
        quick_add_move(q, in_register(q->isa->convention.integers[i]), input_place(q, instr, i), IR_I64);
    return instr->op == IR_COPY ? &move : &set;
}

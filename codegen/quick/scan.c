// Linear scan, after Poletto and Sarkar: intervals get registers in the order of their starts, and none is split.
// When registers run out, the interval that is used least for its length goes to the frame for its whole life.
//
// A value that lives across calls wants a register that callees preserve. It may also have another, which is then
// stored and loaded around each call. That suits a value in a loop that only seldom calls.
#include "codegen/quick/isa.h"

// Without this, a value that lives for two points would push out one that a whole loop uses.
enum { LEAST_LENGTH = 16 };

typedef struct {
    Quick *q;
    RegisterSet busy;
    Value *holders[MOST_REGISTERS];
} Scan;

static float density(const Value *value) {
    return value->weight / (float)(value->end - value->start + LEAST_LENGTH);
}

static RegisterSet register_in(Place place) {
    return place.kind == PLACE_REGISTER ? 1ULL << place.reg : 0;
}

static void release_ended(Scan *scan, Point point) {
    each_register (reg, scan->busy)
        if (scan->holders[reg]->end <= point)
            scan->busy &= ~(1ULL << reg);
}

// Most instructions overwrite their first operand, so its register saves a move too.
static RegisterSet best_of(const Quick *q, IrValue id, RegisterSet choices) {
    const Value *value = &q->values[id], *partner = &q->values[value->partner];
    const IrInstr *instr = id < q->function->instrs.count ? instr_of(q, id) : NULL;
    bool has_input = instr && instr->value_count && !value->calls;
    const RegisterSet preferences[] = {
        register_in(partner->place),  register_in(value->wish),
        register_in(partner->wish),   has_input ? register_in(input_place(q, instr, 0)) : 0,
        ~q->isa->registers.preserved, q->frame.saved};
    for (size_t i = 0; i < COUNT_OF(preferences); i++)
        if (choices & preferences[i])
            choices &= preferences[i];
    return choices;
}

// Frees the register of the holder that gains least from it, if that is less than the value would.
static RegisterSet evict(Scan *scan, const Value *value, RegisterSet choices) {
    RegisterSet freed = 0;
    float least = density(value);
    each_register (reg, choices) {
        if (density(scan->holders[reg]) < least) {
            least = density(scan->holders[reg]);
            freed = 1ULL << reg;
        }
    }
    if (freed)
        scan->holders[__builtin_ctzll(freed)]->place = (Place){0};
    return freed;
}

static void give_register(Scan *scan, IrValue id) {
    Quick *q = scan->q;
    Value *value = &q->values[id];
    const PointFacts *first = &q->points[value->start + 1], *last = &q->points[value->end];
    RegisterSet allowed = q->isa->registers.of_bank[bank_of(q, value->type)];
    if (ir_type_size(value->type) > WORD)
        allowed &= ~q->isa->registers.preserved;
    // A store and a load for each call. The unwinder restores only what callees preserve, so a handler has no others.
    double shelter_cost = 2 * (last->call_cost - first->call_cost);
    if (last->handlers != first->handlers || shelter_cost >= value->weight)
        allowed &= q->isa->registers.preserved;

    RegisterSet choices = allowed & ~scan->busy;
    if (shelter_cost >= 1 && choices & q->isa->registers.preserved)
        choices &= q->isa->registers.preserved;
    choices = choices ? best_of(q, id, choices) : evict(scan, value, allowed);
    if (!choices)
        return;
    Register reg = (Register)__builtin_ctzll(choices);
    value->place = in_register(reg);
    scan->holders[reg] = value;
    scan->busy |= 1ULL << reg;
    q->frame.saved |= 1ULL << reg & q->isa->registers.preserved;
    if (value->partner && q->values[value->partner].wish.kind == PLACE_NONE)
        q->values[value->partner].wish = value->place;
}

void quick_scan(Quick *q) {
    Scan scan = {.q = q};
    vec_each (id, &q->defined) {
        release_ended(&scan, q->values[*id].start);
        if (bank_of(q, q->values[*id].type) != BANK_FRAME)
            give_register(&scan, *id);
    }
}

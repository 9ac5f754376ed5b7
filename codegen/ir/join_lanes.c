// A struct such as Vector4 travels as its scalars, so code that works on it as a vector reads and writes memory lane by
// lane. This makes one access of each such run. LLVM would do so only in its full pipeline, and not past a null check.
#include "codegen/ir/builder.h"
#include "codegen/ir/contents.h"
#include "codegen/ir/passes.h"

enum { MOST_LANES = 4, MOST_DISTANCE = 64 }; // the second is in instructions, and bounds the search

typedef struct {
    IrValue accesses[MOST_LANES];
    uint32_t count;
    IrType type; // of the vector
} Run;

static bool is_lane(const IrFunction *function, const IrInstr *instr, IrOp op, uint32_t lane) {
    int64_t index = 0;
    return instr->op == op && ir_is_const(function, ir_operand(function, instr, instr->value_count - 1), &index) &&
           index == lane;
}

static IrValue address_of(const IrFunction *function, const Run *run, uint32_t lane) {
    return ir_operand(function, ir_instr(function, run->accesses[lane]), 0);
}

static bool is_contiguous(const IrFunction *function, const Run *run) {
    int64_t start = 0, offset = 0;
    IrValue base = ir_base_of(function, address_of(function, run, 0), &start);
    for (uint32_t lane = 0; lane < run->count; lane++)
        if (ir_instr(function, run->accesses[lane])->flags & (IR_VOLATILE | IR_BARRIER) ||
            ir_base_of(function, address_of(function, run, lane), &offset) != base ||
            offset != start + (int64_t)lane * ir_type_size(ir_lane_type(run->type)))
            return false;
    return true;
}

static IrInstr whole_access(const IrFunction *function, const Run *run) {
    IrInstr access = *ir_instr(function, run->accesses[0]);
    access.handle = NULL;
    for (uint32_t lane = 1; lane < run->count; lane++)
        if (ir_instr(function, run->accesses[lane])->alias != access.alias)
            access.alias = IR_ALIAS_ANY;
    return access;
}

// The vector is read where its last lane was inserted. A lane's load that tests for null stays, and the others die.
static bool join_loads(IrFunction *function, IrBlockId block, IrValue last, const uint32_t *uses) {
    Run run = {.type = ir_type_of(function, last), .count = ir_lane_count(ir_type_of(function, last))};
    IrValue insert = last, first = last;
    for (uint32_t lane = run.count; lane-- > 0; insert = ir_operand(function, ir_instr(function, insert), 0)) {
        if (run.count > MOST_LANES || !is_lane(function, ir_instr(function, insert), IR_INSERT, lane) ||
            (insert != last && uses[insert] > 1))
            return false;
        IrValue load = run.accesses[lane] = ir_operand(function, ir_instr(function, insert), 1);
        if (ir_instr(function, load)->op != IR_LOAD || uses[load] > 1 || load < function->blocks.items[block].first ||
            load > last)
            return false;
        first = load < first ? load : first;
    }
    if (last - first > MOST_DISTANCE || !is_contiguous(function, &run))
        return false;
    for (IrValue value = first; value < last; value++)
        if (!ir_leaves_memory_alone(ir_instr(function, value)))
            return false;
    IrInstr *instr = ir_instr(function, last), load = whole_access(function, &run);
    load.type = run.type;
    load.flags = load.flags & IR_MAY_FAULT ? IR_MAY_FAULT | IR_NULL_TESTED : 0;
    load.operands = instr->operands;
    ir_values(function, instr)[0] = address_of(function, &run, 0);
    *instr = load;
    return true;
}

// The vector is written where its first lane was, and nothing but arithmetic may lie before the last.
static bool join_stores(IrFunction *function, IrBlockId block, IrValue first) {
    const IrInstr *extract = ir_instr(function, ir_operand(function, ir_instr(function, first), 1));
    if (extract->op != IR_EXTRACT)
        return false;
    IrValue vector = ir_operand(function, extract, 0);
    Run run = {.type = ir_type_of(function, vector)};
    IrValue end = function->blocks.items[block].end;
    for (IrValue value = first; run.count < ir_lane_count(run.type); value++) {
        const IrInstr *instr = ir_instr(function, value);
        if (value == end || value - first > MOST_DISTANCE || run.count == MOST_LANES)
            return false;
        if (ir_has_trait(instr, IR_FLOATS | IR_PURE) && !(instr->flags & IR_VOLATILE))
            continue;
        extract = instr->op == IR_STORE ? ir_instr(function, ir_operand(function, instr, 1)) : instr;
        if (!is_lane(function, extract, IR_EXTRACT, run.count) || ir_operand(function, extract, 0) != vector)
            return false;
        run.accesses[run.count++] = value;
    }
    if (!is_contiguous(function, &run))
        return false;
    *ir_instr(function, first) = whole_access(function, &run);
    ir_values(function, ir_instr(function, first))[1] = vector;
    for (uint32_t lane = 1; lane < run.count; lane++)
        ir_remove(ir_instr(function, run.accesses[lane]));
    return true;
}

bool ir_join_lanes(IrFunction *function) {
    uint32_t *uses = NULL;
    bool changed = false;
    for (IrBlockId block = IR_ENTRY; block < function->blocks.count; block++) {
        ir_each_instr (value, function, block) {
            IrOp op = ir_instr(function, value)->op;
            if (op == IR_INSERT && !uses)
                uses = ir_count_uses(function);
            changed |= op == IR_INSERT ? join_loads(function, block, value, uses)
                                       : op == IR_STORE && join_stores(function, block, value);
        }
    }
    free(uses);
    return changed;
}

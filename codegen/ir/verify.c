// Checks a function in two steps: that every index is in range, and then, in reachable blocks, types, dominance and
// regions. Each check gives the fault as a phrase, or NULL.
#include "codegen/ir/edit.h"
#include "codegen/ir/fold.h"
#include "support/text.h"

typedef struct {
    const IrFunction *function;
    IrFlow flow;
    IrBlockId *owner; // by value
    IrValue *seen_by; // by block: the last phi that named it
    IrBlockId block;  // where the fault is
    IrValue value;
} Verifier;

// A letter for the result, and after the colon one for each operand; '*' allows any further operands.
// v: void, b: bool, 1 4 8: integers by size, p: pointer, i: any integer, f: any float, n: either, V: any vector,
// a: anything but void, ?: anything, =: the result's type, <: the previous operand's type.
static const char *const signatures[IR_OP_COUNT] = {
    [IR_SAME] = "a:=",
    [IR_ADD] = "n:==",
    [IR_SUB] = "n:==",
    [IR_MUL] = "n:==",
    [IR_DIV] = "n:==",
    [IR_UDIV] = "i:==",
    [IR_REM] = "n:==",
    [IR_UREM] = "i:==",
    [IR_AND] = "n:==",
    [IR_OR] = "n:==",
    [IR_XOR] = "n:==",
    [IR_SHL] = "i:==",
    [IR_SHR] = "i:==",
    [IR_USHR] = "i:==",
    [IR_NEG] = "n:=",
    [IR_EQ] = "i:a<",
    [IR_NE] = "i:a<",
    [IR_LT] = "i:a<",
    [IR_LE] = "i:a<",
    [IR_ULT] = "i:a<",
    [IR_ULE] = "i:a<",
    [IR_ADD_FITS] = "b:i<",
    [IR_UADD_FITS] = "b:i<",
    [IR_SUB_FITS] = "b:i<",
    [IR_USUB_FITS] = "b:i<",
    [IR_MUL_FITS] = "b:i<",
    [IR_UMUL_FITS] = "b:i<",
    [IR_UMUL_HIGH] = "i:==",
    [IR_TRUNCATE] = "i:i",
    [IR_ZERO_EXTEND] = "i:i",
    [IR_SIGN_EXTEND] = "i:i",
    [IR_BITCAST] = "a:a",
    [IR_INT_TO_FLOAT] = "f:i",
    [IR_UINT_TO_FLOAT] = "f:i",
    [IR_FLOAT_TO_INT] = "i:f",
    [IR_FLOAT_TO_UINT] = "i:f",
    [IR_FLOAT_RESIZE] = "f:f",
    [IR_SELECT] = "a:a==",
    [IR_SPLAT] = "a:a",
    [IR_EXTRACT] = "a:Vi",
    [IR_INSERT] = "V:=ai",
    [IR_SHUFFLE] = "a:a<*",
    [IR_SIGN_BITS] = "i:V",
    [IR_INTRINSIC] = "?:*",
    [IR_OFFSET] = "p:p8",
    [IR_LOAD] = "a:p",
    [IR_STORE] = "v:pa",
    [IR_COPY] = "v:pp8",
    [IR_FILL] = "v:p18",
    [IR_STACK_ALLOCATE] = "p:8",
    [IR_EXCHANGE] = "a:p=",
    [IR_FETCH_ADD] = "i:p=",
    [IR_FETCH_AND] = "i:p=",
    [IR_FETCH_OR] = "i:p=",
    [IR_COMPARE_EXCHANGE] = "a:p==",
    [IR_FENCE] = "v:",
    [IR_KEEP_ALIVE] = "v:a",
    [IR_POLL] = "v:",
    [IR_CALL] = "?:p*",
    [IR_RESULT] = "a:?",
    [IR_CHECK] = "v:bp*",
    [IR_LANDING] = "p:",
    [IR_CATCH] = "p:p",
    [IR_NEW] = "p:p",
    [IR_NEW_ARRAY] = "p:p8",
    [IR_LENGTH] = "4:p",
    [IR_TYPE_OF] = "p:p",
    [IR_IS_INSTANCE] = "b:p",
    [IR_VIRTUAL] = "p:p",
    [IR_INITIALIZE] = "v:pp",
    [IR_STORE_CHECK] = "v:ppp",
    [IR_NEED] = "v:",
    [IR_JUMP] = "v:",
    [IR_BRANCH] = "v:b",
    [IR_SWITCH] = "v:4",
    [IR_TRY] = "v:",
    [IR_RETURN] = "v:*",
    [IR_RESUME] = "v:p",
    [IR_UNREACHABLE] = "v:",
};

static bool matches(char letter, IrType type, IrType result, IrType previous) {
    switch (letter) {
    case 'v': return type == IR_VOID;
    case 'b': return type == IR_BOOL;
    case '1': return type == IR_I8;
    case '4': return type == IR_I32;
    case '8': return type == IR_I64;
    case 'p': return type == IR_PTR;
    case 'i': return ir_is_integer(type);
    case 'f': return ir_is_float(type);
    case 'n': return ir_is_integer(type) || ir_is_float(type);
    case 'V': return ir_is_vector(type);
    case '=': return type == result;
    case '<': return type == previous;
    case '?': return true;
    default: return type != IR_VOID;
    }
}

static const char *check_signature(const IrFunction *function, const IrInstr *instr) {
    const char *letter = signatures[instr->op];
    if (!matches(*letter, instr->type, IR_VOID, IR_VOID))
        return "its result has the wrong type";
    letter += 2;
    IrType previous = IR_VOID;
    for (uint32_t i = 0; i < instr->value_count; i++) {
        IrType type = ir_type_of(function, ir_operand(function, instr, i));
        if (!*letter)
            return "it has too many operands";
        if (!matches(*letter, type, instr->type, previous))
            return "an operand has the wrong type";
        previous = type;
        letter += *letter != '*';
    }
    return *letter && *letter != '*' ? "it has too few operands" : NULL;
}

static bool returns_results(const IrFunction *function, const IrInstr *instr) {
    if (instr->value_count != ir_result_count(function->results))
        return false;
    for (uint32_t i = 0; i < instr->value_count; i++)
        if (ir_type_of(function, ir_operand(function, instr, i)) != function->results.types[i])
            return false;
    return true;
}

static bool has_selector(const IrFunction *function, const IrInstr *call) {
    return call->value_count > 1 && ir_type_of(function, ir_operand(function, call, call->value_count - 1)) == IR_PTR;
}

// The rules that a signature cannot state.
static bool types_agree(const IrFunction *function, const IrInstr *instr) {
    const IrInstr *first = ir_instr(function, instr->value_count ? ir_operand(function, instr, 0) : 0);
    IrType to = instr->type, from = first->type;
    bool same_lanes = ir_lane_count(to) == ir_lane_count(from);
    if (ir_is_comparison(instr->op))
        return ir_is_vector(from) ? same_lanes && ir_type_size(to) == ir_type_size(from) : to == IR_BOOL;
    switch (instr->op) {
    case IR_TRUNCATE: return same_lanes && ir_lane_bits(to) < ir_lane_bits(from);
    case IR_ZERO_EXTEND:
    case IR_SIGN_EXTEND: return same_lanes && ir_lane_bits(to) > ir_lane_bits(from);
    case IR_BITCAST: return ir_lane_bits(to) * ir_lane_count(to) == ir_lane_bits(from) * ir_lane_count(from);
    case IR_SELECT: return from == IR_BOOL || (ir_is_vector(from) && same_lanes);
    case IR_SPLAT: return ir_lane_type(to) == from;
    case IR_EXTRACT: return to == ir_lane_type(from);
    case IR_INSERT: return ir_type_of(function, ir_operand(function, instr, 1)) == ir_lane_type(to);
    case IR_SHUFFLE: return ir_lane_type(to) == ir_lane_type(from) && instr->value_count == 2 + ir_lane_count(to);
    case IR_CALL:
        return to == (ir_result_count(instr->results) == 1 ? instr->results.types[0] : IR_VOID) &&
               (!(instr->flags & IR_SELECTS) || has_selector(function, instr));
    case IR_RESULT:
        return first->op == IR_CALL && (uint64_t)instr->number < IR_MAX_RESULTS &&
               to == first->results.types[instr->number];
    case IR_RETURN: return returns_results(function, instr);
    default: return true;
    }
}

static bool has_right_block_count(const IrInstr *instr) {
    switch (instr->op) {
    case IR_PHI: return instr->block_count == instr->value_count;
    case IR_JUMP: return instr->block_count == 1;
    case IR_BRANCH:
    case IR_TRY: return instr->block_count == 2;
    case IR_SWITCH: return instr->block_count > 0;
    default: return instr->block_count == 0;
    }
}

static const char *check_indices(const IrFunction *function, const IrInstr *instr) {
    uint64_t number = (uint64_t)instr->number;
    if (instr->op >= IR_OP_COUNT || instr->position >= function->positions.count)
        return "its operation or position does not exist";
    if ((uint64_t)instr->operands + instr->value_count + instr->block_count > function->operands.count)
        return "its operands are out of range";
    if (!has_right_block_count(instr))
        return "it names the wrong number of blocks";
    for (uint32_t i = 0; i < instr->value_count; i++)
        if (!ir_operand(function, instr, i) || ir_operand(function, instr, i) >= function->instrs.count)
            return "an operand does not exist";
    for (uint32_t i = 0; i < instr->block_count; i++) {
        IrBlockId block = ir_blocks(function, instr)[i];
        if (block >= function->blocks.count || !function->blocks.items[block].first)
            return "it names a block that was never begun";
    }
    if (instr->op == IR_SLOT && (number == 0 || number >= function->slots.count))
        return "its slot does not exist";
    if (instr->op == IR_PARAM && (number >= function->params.count || function->params.items[number] != instr->type))
        return "its parameter does not exist";
    if (instr->op == IR_TRY && (number == 0 || number >= function->regions.count))
        return "its region does not exist";
    return instr->op == IR_SYMBOL && !instr->symbol ? "it has no symbol" : NULL;
}

static const char *check_block_shape(Verifier *verifier, IrBlockId id) {
    const IrFunction *function = verifier->function;
    const IrBlock *block = &function->blocks.items[id];
    if (block->end <= block->first || block->end > function->instrs.count ||
        !ir_has_trait(ir_terminator(function, id), IR_ENDS))
        return "it does not end in a terminator";
    if (block->region >= function->regions.count)
        return "its region does not exist";
    ir_each_phi (phi, function, id) {
        if (phi >= function->instrs.count || ir_instr(function, phi)->op != IR_PHI || verifier->owner[phi])
            return "its list of phis is broken";
        verifier->owner[phi] = id;
    }
    ir_each_instr (value, function, id) {
        const IrInstr *instr = ir_instr(function, value);
        if (ir_has_trait(instr, IR_FLOATS))
            continue;
        if (verifier->owner[value] || (ir_has_trait(instr, IR_ENDS) && value != block->end - 1))
            return "it overlaps another block";
        verifier->owner[value] = id;
    }
    return NULL;
}

static const char *check_shape(Verifier *verifier) {
    const IrFunction *function = verifier->function;
    const char *fault = NULL;
    for (IrValue value = 1; value < function->instrs.count && !fault; value++) {
        fault = check_indices(function, ir_instr(function, value));
        verifier->value = fault ? value : 0;
    }
    for (IrBlockId block = IR_ENTRY; block < function->blocks.count && !fault; block++) {
        verifier->block = block;
        if (block == IR_ENTRY || function->blocks.items[block].first)
            fault = check_block_shape(verifier, block);
    }
    for (IrRegionId id = 1; id < function->regions.count && !fault; id++) {
        const IrRegion *region = &function->regions.items[id];
        if (region->parent >= function->regions.count || region->handler >= function->blocks.count)
            fault = "a region's parent or handler does not exist";
    }
    return fault;
}

static bool is_available(const Verifier *verifier, IrValue value, IrBlockId block, IrValue before) {
    const IrInstr *instr = ir_instr(verifier->function, value);
    IrBlockId owner = verifier->owner[value];
    if (ir_has_trait(instr, IR_FLOATS) && instr->op != IR_PHI)
        return true;
    if (owner == block)
        return instr->op == IR_PHI || value < before;
    return owner && verifier->flow.blocks[owner].rank && ir_dominates(&verifier->flow, owner, block);
}

static const char *check_phi(Verifier *verifier, IrValue phi) {
    const IrFunction *function = verifier->function;
    const IrInstr *instr = ir_instr(function, phi);
    const IrFlowBlock *block = &verifier->flow.blocks[verifier->block];
    uint32_t entries = 0;
    for (uint32_t i = 0; i < instr->value_count; i++) {
        IrBlockId from = ir_blocks(function, instr)[i];
        if (!verifier->flow.blocks[from].rank)
            continue;
        if (ir_type_of(function, ir_operand(function, instr, i)) != instr->type)
            return "an operand has the wrong type";
        if (!is_available(verifier, ir_operand(function, instr, i), from, UINT32_MAX))
            return "an operand does not dominate its edge";
        verifier->seen_by[from] = phi;
        entries++;
    }
    for (uint32_t i = 0; i < block->predecessor_count; i++)
        if (verifier->seen_by[block->predecessors[i]] != phi)
            return "it lacks a predecessor";
    return entries == block->predecessor_count ? NULL : "it has more entries than predecessors";
}

static bool lies_within(const IrFunction *function, IrRegionId inner, IrRegionId outer) {
    for (uint32_t steps = 0; inner && inner != outer && steps < function->regions.count; steps++)
        inner = function->regions.items[inner].parent;
    return inner == outer;
}

static IrValue first_instr(const IrFunction *function, IrBlockId block) {
    IrValue value = function->blocks.items[block].first;
    while (ir_has_trait(ir_instr(function, value), IR_FLOATS) || ir_instr(function, value)->op == IR_NOP)
        value++;
    return value;
}

static const char *check_edges(const Verifier *verifier, const IrInstr *instr) {
    const IrFunction *function = verifier->function;
    const IrBlockId *targets = ir_blocks(function, instr);
    IrRegionId region = function->blocks.items[verifier->block].region;
    uint32_t count = instr->block_count;
    if (instr->op == IR_TRY) {
        const IrRegion *entered = &function->regions.items[instr->number];
        if (entered->parent != region || function->blocks.items[targets[1]].region != region)
            return "it or its handler is not in the region's parent";
        if (entered->handler != targets[1] || verifier->flow.blocks[targets[1]].predecessor_count != 1 ||
            ir_instr(function, first_instr(function, targets[1]))->op != IR_LANDING)
            return "its handler is not the region's, has another predecessor or does not begin with a landing";
        region = (IrRegionId)instr->number;
        count = 1;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (targets[i] == IR_ENTRY || ir_instr(function, first_instr(function, targets[i]))->op == IR_LANDING)
            return "it jumps to the entry or to a handler";
        if (!lies_within(function, region, function->blocks.items[targets[i]].region))
            return "it enters a region without a try";
    }
    return NULL;
}

static const char *check_instr(const Verifier *verifier, IrValue value) {
    const IrFunction *function = verifier->function;
    const IrInstr *instr = ir_instr(function, value);
    if (instr->op == IR_NOP || ir_has_trait(instr, IR_FLOATS))
        return NULL;
    const char *fault = check_signature(function, instr);
    if (fault)
        return fault;
    if (!types_agree(function, instr))
        return "its types do not agree";
    for (uint32_t i = 0; i < instr->value_count; i++)
        if (!is_available(verifier, ir_operand(function, instr, i), verifier->block, value))
            return "an operand does not dominate it";
    if (instr->op == IR_LANDING && value != first_instr(function, verifier->block))
        return "it does not begin its block";
    return check_edges(verifier, instr);
}

static const char *check_blocks(Verifier *verifier) {
    const char *fault = NULL;
    for (uint32_t i = 0; i < verifier->flow.count; i++) {
        verifier->block = verifier->flow.order[i];
        ir_each_phi (phi, verifier->function, verifier->block) {
            verifier->value = phi;
            fault = check_phi(verifier, phi);
            if (fault)
                return fault;
        }
        ir_each_instr (value, verifier->function, verifier->block) {
            verifier->value = value;
            fault = check_instr(verifier, value);
            if (fault)
                return fault;
        }
    }
    return NULL;
}

char *ir_verify(const IrFunction *function) {
    Verifier verifier = {.function = function,
                         .owner = allocate(function->instrs.count, sizeof(IrBlockId)),
                         .seen_by = allocate(function->blocks.count, sizeof(IrValue))};
    const char *fault = check_shape(&verifier);
    if (!fault) {
        verifier.flow = ir_flow(function);
        ir_find_dominators(&verifier.flow);
        fault = check_blocks(&verifier);
        ir_flow_free(&verifier.flow);
    }
    free(verifier.owner);
    free(verifier.seen_by);
    Text text = {0};
    uint8_t op = ir_instr(function, verifier.value)->op;
    if (fault && verifier.block)
        text_format(&text, "b%u: ", verifier.block);
    if (fault && verifier.value)
        text_format(&text, "v%u (%s): ", verifier.value, op < IR_OP_COUNT ? ir_op_names[op] : "?");
    if (fault)
        text_add(&text, fault);
    return text.items;
}

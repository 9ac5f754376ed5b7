// Finds the values that need no code: constants, those that have the bits of another, and those that nothing uses.
#include "codegen/quick/isa.h"
#include "support/text.h"

// ---- Constants

// Constant addresses stay this near their symbol or slot, so that several such offsets add up within 32 bits.
enum { FARTHEST_OFFSET = 1 << 24 };

static Place bytes_place(const uint8_t *bytes) {
    return (Place){.kind = PLACE_BYTES, .bytes = bytes};
}

Place quick_constant(Quick *q, IrType type, int64_t number) {
    if (!ir_is_vector(type))
        return number_place(number);
    uint8_t *bytes = arena_allocate(&q->arena, LARGEST_VALUE);
    uint32_t lane_size = ir_type_size(ir_lane_type(type));
    for (uint32_t offset = 0; offset < ir_type_size(type); offset += lane_size)
        memcpy(bytes + offset, &number, lane_size);
    return bytes_place(bytes);
}

Place quick_part(Place whole, uint32_t offset, IrType type) {
    if (whole.kind != PLACE_BYTES) {
        whole.offset += (int32_t)offset;
        return whole;
    }
    if (ir_is_vector(type))
        return bytes_place(whole.bytes + offset);
    uint64_t bits = 0;
    uint32_t unused = 8 * (WORD - ir_type_size(type));
    memcpy(&bits, whole.bytes + offset, ir_type_size(type));
    return number_place((int64_t)(bits << unused) >> unused);
}

// The importer spells a constant vector as a series of insertions.
static Place constant_insertion(Quick *q, const IrInstr *instr) {
    Place vector = input_place(q, instr, 0), lane = input_place(q, instr, 1), index = input_place(q, instr, 2);
    if (vector.kind != PLACE_BYTES || lane.kind != PLACE_NUMBER || index.kind != PLACE_NUMBER ||
        (uint64_t)index.number >= ir_lane_count(instr->type))
        return (Place){0};
    uint8_t *bytes = arena_copy(&q->arena, vector.bytes, LARGEST_VALUE);
    uint32_t lane_size = ir_type_size(ir_lane_type(instr->type));
    memcpy(bytes + index.number * lane_size, &lane.number, lane_size);
    return bytes_place(bytes);
}

static Place constant_address(const Quick *q, const IrInstr *instr) {
    Place base = input_place(q, instr, 0), bytes = input_place(q, instr, 1);
    if ((base.kind != PLACE_SLOT && base.kind != PLACE_SYMBOL) || bytes.kind != PLACE_NUMBER ||
        bytes.number < -FARTHEST_OFFSET - base.offset || bytes.number > FARTHEST_OFFSET - base.offset)
        return (Place){0};
    base.offset += (int32_t)bytes.number;
    return base;
}

// PLACE_NONE unless the instruction gives a constant.
static Place constant_of(Quick *q, const IrInstr *instr) {
    switch (instr->op) {
    case IR_CONST: return quick_constant(q, instr->type, instr->number);
    case IR_SYMBOL: return (Place){.kind = PLACE_SYMBOL, .symbol = instr->symbol};
    case IR_SLOT: return (Place){.kind = PLACE_SLOT, .number = instr->number};
    case IR_OFFSET: return constant_address(q, instr);
    case IR_INSERT: return constant_insertion(q, instr);
    case IR_BITCAST:
        return input_place(q, instr, 0).kind == PLACE_BYTES ? quick_part(input_place(q, instr, 0), 0, instr->type)
                                                            : (Place){0};
    default: return (Place){0};
    }
}

// ---- Instructions

#define AS_NAME(name, text) [OP_##name] = text,
static const char *const intrinsic_names[OP_FIRST_OF_PROCESSOR] = {PORTABLE_INTRINSICS(AS_NAME)};

// A name is followed by its types, as in "llvm.sqrt.v4f32".
bool quick_is_intrinsic(const char *text, const char *name) {
    size_t length = strlen(name);
    return strncmp(text, name, length) == 0 && (text[length] == '.' || !text[length]);
}

static Operation find_intrinsic(const Quick *q, const char *text) {
    if (!starts_with(text, "llvm."))
        return 0;
    const char *name = text + strlen("llvm.");
    for (int operation = OP_BEFORE_INTRINSICS + 1; operation < OP_FIRST_OF_PROCESSOR; operation++)
        if (quick_is_intrinsic(name, intrinsic_names[operation]))
            return (Operation)operation;
    return q->isa->find_intrinsic(name);
}

static void survey_intrinsic(Quick *q, Value *value, const IrInstr *instr) {
    value->operation = find_intrinsic(q, instr->text);
    bool is_funnel = value->operation == OP_ROTATE_LEFT || value->operation == OP_ROTATE_RIGHT;
    if (!value->operation)
        quick_fail(q, "uses the unknown intrinsic %s", instr->text);
    else if (is_funnel && (instr->value_count != 3 || input_of(q, instr, 0) != input_of(q, instr, 1)))
        quick_fail(q, "uses %s for more than a rotation", instr->text);
}

static void note_type(Quick *q, IrType type) {
    if (!ir_is_vector(type))
        return;
    if (ir_type_size(type) > LARGEST_VALUE || ir_lane_type(type) == IR_BOOL)
        quick_fail(q, "has a vector of truth values, or one of over %d bytes", LARGEST_VALUE);
    if (ir_type_size(type) > q->widest_vector)
        q->widest_vector = ir_type_size(type);
}

// The earlier value whose place holds the instruction's bits, or zero.
static IrValue origin_of(const Quick *q, const IrInstr *instr) {
    switch (instr->op) {
    case IR_SAME: return input_of(q, instr, 0);
    case IR_RESULT: return q->values[input_of(q, instr, 0)].results + (IrValue)instr->number;
    case IR_ZERO_EXTEND: {
        const Value *input = &q->values[input_of(q, instr, 0)];
        bool is_whole_load =
            input->operation == IR_LOAD && ir_type_size(input->type) <= ir_type_size(input_type(q, instr, 0));
        return is_whole_load && !ir_is_vector(instr->type) && input_type(q, instr, 0) != IR_BOOL ? input->origin : 0;
    }
    case IR_TRUNCATE:
    case IR_BITCAST: {
        bool keeps_bits = instr->op == IR_BITCAST || (instr->type != IR_BOOL && !ir_is_vector(instr->type));
        bool stays = bank_of(q, instr->type) == bank_of(q, input_type(q, instr, 0));
        return keeps_bits && stays && !is_constant(input_place(q, instr, 0)) ? input_of(q, instr, 0) : 0;
    }
    default: return 0;
    }
}

static void add_results(Quick *q, IrValue call) {
    IrResults results = instr_of(q, call)->results;
    uint32_t count = ir_result_count(results);
    q->values[call].results = count > 1 ? q->value_count : call;
    for (uint32_t i = 0; count > 1 && i < count; i++, q->value_count++) {
        q->values[q->value_count] = (Value){.origin = q->value_count, .type = results.types[i]};
        note_type(q, results.types[i]);
    }
}

static void find_root(Quick *q, Value *value, const IrInstr *instr) {
    const Value *base = &q->values[input_of(q, instr, 0)];
    Place bytes = input_place(q, instr, 1);
    value->root = base->root ? base->root : base->origin;
    value->may_stray =
        base->may_stray || !(instr->flags & IR_NO_WRAP || (bytes.kind == PLACE_NUMBER && bytes.number >= 0));
}

static void survey_instr(Quick *q, IrValue id) {
    const IrInstr *instr = instr_of(q, id);
    Value *value = &q->values[id];
    if (q->twins[id])
        survey_instr(q, q->twins[id]);
    IrValue origin = origin_of(q, instr);
    if (origin) {
        value->origin = origin;
        return;
    }
    value->place = constant_of(q, instr);
    if (is_constant(value->place))
        return;
    value->is_emitted = true;
    for (uint32_t i = 0; i < instr->value_count; i++)
        q->values[input_of(q, instr, i)].uses++;
    if (instr->op == IR_CALL)
        add_results(q, id);
    else if (instr->op == IR_OFFSET)
        find_root(q, value, instr);
    else if (instr->op == IR_INTRINSIC)
        survey_intrinsic(q, value, instr);
    else if (ir_has_trait(instr, IR_MANAGED))
        quick_fail(q, "has not been lowered: it has a %s", ir_op_names[instr->op]);
}

// Passes may have put something between a call and its return, or a region around it. It is then an ordinary call.
static void find_tail_call(Quick *q, IrBlockId block) {
    const IrBlock *range = &q->function->blocks.items[block];
    const IrInstr *end = ir_terminator(q->function, block);
    if (end->op != IR_RETURN || range->region)
        return;
    IrValue call = range->end - 1;
    do
        call--;
    while (call >= range->first &&
           (instr_of(q, call)->op == IR_NOP || ir_has_trait(instr_of(q, call), IR_FLOATS) ||
            (ir_has_trait(instr_of(q, call), IR_PURE) && !(instr_of(q, call)->flags & IR_VOLATILE))));
    const IrInstr *instr = instr_of(q, call);
    if (call < range->first || instr->op != IR_CALL || !(instr->flags & IR_TAIL))
        return;
    bool passes_results_on =
        end->value_count == 0 || memcmp(&instr->results, &q->function->results, sizeof(IrResults)) == 0;
    for (uint32_t i = 0; i < end->value_count; i++)
        passes_results_on &= input_of(q, end, i) == q->values[call].results + i;
    q->values[call].is_tail_call = passes_results_on;
}

// A handler's phis have one input, and no edge on which to move it.
static void survey_block(Quick *q, IrBlockId block) {
    if (q->blocks[block].is_handler) {
        ir_each_phi (phi, q->function, block) {
            const IrInstr *instr = instr_of(q, phi);
            for (uint32_t i = 0; i < instr->value_count; i++)
                if (q->flow.blocks[ir_blocks(q->function, instr)[i]].rank)
                    q->values[phi].origin = input_of(q, instr, i);
        }
    }
    ir_each_instr (value, q->function, block)
        if (instr_of(q, value)->op != IR_NOP && !ir_has_trait(instr_of(q, value), IR_FLOATS))
            survey_instr(q, value);
    find_tail_call(q, block);
}

// Each predecessor's newest edge is the one to this block.
static void add_edges(Quick *q, IrBlockId block) {
    uint32_t count = 0;
    ir_each_phi (phi, q->function, block)
        count++;
    if (!count || q->blocks[block].is_handler)
        return;
    const IrFlowBlock *flow = &q->flow.blocks[block];
    for (uint32_t i = 0; i < flow->predecessor_count; i++) {
        Block *from = &q->blocks[flow->predecessors[i]];
        Edge *edge = arena_allocate(&q->arena, sizeof *edge + count * sizeof *edge->inputs);
        edge->next = from->edges;
        edge->to = block;
        from->edges = edge;
    }
    uint32_t index = 0;
    ir_each_phi (phi, q->function, block) {
        const IrInstr *instr = instr_of(q, phi);
        for (uint32_t i = 0; i < instr->value_count; i++) {
            Edge *edge = q->blocks[ir_blocks(q->function, instr)[i]].edges;
            if (edge && edge->to == block)
                q->values[edge->inputs[index] = input_of(q, instr, i)].uses++;
        }
        index++;
    }
}

// A load that may fault is what throws for a null pointer, so it stays.
static void drop_unused(Quick *q, IrBlockId block) {
    const IrBlock *range = &q->function->blocks.items[block];
    for (IrValue value = range->end; value-- > range->first;) {
        const IrInstr *instr = instr_of(q, value);
        if (q->values[value].uses || !q->values[value].is_emitted || !ir_has_trait(instr, IR_PURE | IR_READS) ||
            instr->flags & (IR_VOLATILE | IR_MAY_FAULT))
            continue;
        q->values[value].is_emitted = false;
        for (uint32_t i = 0; i < instr->value_count; i++)
            q->values[input_of(q, instr, i)].uses--;
    }
}

static void start_values(Quick *q) {
    const IrFunction *function = q->function;
    uint32_t room = q->value_count = function->instrs.count;
    vec_each (instr, &function->instrs)
        room += instr->op == IR_CALL && instr->results.types[1] != IR_VOID ? IR_MAX_RESULTS : 0;
    q->values = arena_new(&q->arena, Value, room);
    q->params = arena_new(&q->arena, IrValue, function->params.count);
    for (IrValue id = 1; id < function->instrs.count && !q->error; id++) {
        const IrInstr *instr = instr_of(q, id);
        Value *value = &q->values[id];
        value->origin = id;
        value->operation = instr->op;
        value->type = instr->type;
        note_type(q, instr->type);
        if (q->twins[id]) {
            value->root = q->twins[id];
            value->may_stray = true;
            q->values[value->root].uses++; // though no instruction may use it
        }
        if (instr->op == IR_PARAM && !q->params[instr->number])
            q->params[instr->number] = id;
        if (instr->op == IR_PARAM)
            value->origin = q->params[instr->number];
        else if (ir_has_trait(instr, IR_FLOATS) && !q->error)
            value->place = constant_of(q, instr);
    }
}

void quick_survey_values(Quick *q) {
    start_values(q);
    if (q->error)
        return;
    for (uint32_t i = 0; i < q->flow.count; i++)
        survey_block(q, q->order[i]);
    for (uint32_t i = 0; i < q->flow.count; i++)
        add_edges(q, q->order[i]);
    for (uint32_t i = q->flow.count; i-- > 0;)
        drop_unused(q, q->order[i]);
}

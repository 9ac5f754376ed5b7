// Takes checks out of innermost loops. Tests before the loop show that a check would pass in every iteration, and a
// version of the loop without it then runs. If a test fails the original runs instead, and throws when it should.
//
// A check can be tested early if its condition does not change in the loop, or if it compares scale * counter + offset
// with a length: then the counter's first and last values decide it.
#include "codegen/ir/contents.h"
#include "codegen/ir/fold.h"
#include "codegen/ir/loop_copy.h"
#include "codegen/ir/passes.h"

enum {
    MOST_LOOP_INSTRS = 300,    // a loop's code doubles, and in a larger one the checks are a small part of the work
    MOST_VERSIONED_LOOPS = 24, // each one costs a new analysis of the whole function
    LINE_DEPTH = 5             // of the arithmetic in an index; enough for (y + dy) * width + x + dx
};

// How sure it is that the first iteration gets somewhere, once the tests so far have passed. Past a cast that stays in
// the loop, an object may be of another class than the code takes it for.
typedef enum { CERTAIN, UNLESS_CHECKED, UNLESS_MISCAST, PERHAPS } Certainty;

// A linear function of the counter: scale * counter + offset.
typedef struct {
    IrValue scale, offset;
} Line;

typedef struct {
    bool is_invariant, is_dropped;
    uint8_t certainty;
    IrValue proof; // of an index: the check that it is known to pass,
    Line line;     // and the index as IR_I64
} ValueState;

typedef struct {
    IrLoopCopy loop;
    IrFunction *function;
    IrBuilder *builder;
    const IrFieldOracle *oracle;
    ValueState *values;
    uint8_t *at_end;               // the Certainty of each block
    bool has_other_exit, has_cast; // so far; a cast that stays in the loop
    VEC(IrValue) stores;
    // In the blocks that `body` dominates, the counter lies between these two IR_I64.
    IrValue counter, next, first, last;
    IrBlockId body;
    uint32_t dropped;
} Versioner;

// ---- What does not change

static bool is_invariant(const Versioner *versioner, IrValue value) {
    return !ir_loop_makes(&versioner->loop, value) || versioner->values[value].is_invariant;
}

static bool is_overwritten(const Versioner *versioner, const IrInstr *load) {
    vec_each (store, &versioner->stores)
        if (ir_may_overwrite(versioner->function, ir_instr(versioner->function, *store), load))
            return true;
    return false;
}

static bool may_load_early(const Versioner *versioner, IrValue value, Certainty certainty) {
    const IrFunction *function = versioner->function;
    const IrInstr *load = ir_instr(function, value);
    int64_t offset = 0;
    IrOp base = ir_instr(function, ir_base_of(function, ir_operand(function, load, 0), &offset))->op;
    if (is_overwritten(versioner, load) || (base == IR_OFFSET && (load->flags & IR_MAY_FAULT)))
        return false;
    if (certainty == CERTAIN)
        return true;
    IrFieldKind kind = versioner->oracle->kind_of(versioner->oracle->context, value);
    return kind == IR_FIELD_OF_KNOWN_CLASS || (kind == IR_FIELD_OF_OBJECT && certainty == UNLESS_CHECKED);
}

static bool may_compute_early(const Versioner *versioner, IrValue value, Certainty certainty) {
    const IrInstr *instr = ir_instr(versioner->function, value);
    for (uint32_t i = 0; i < instr->value_count; i++)
        if (!is_invariant(versioner, ir_operand(versioner->function, instr, i)))
            return false;
    if (instr->op == IR_LOAD)
        return may_load_early(versioner, value, certainty);
    // Every object is large enough for a length, but a number that is taken for an object may be none. A cast under a
    // condition stays where it is, since it would often fail before the loop.
    bool reads_header =
        instr->op == IR_LENGTH || instr->op == IR_TYPE_OF || (instr->op == IR_IS_INSTANCE && certainty != PERHAPS);
    bool is_harmless =
        (instr->op >= IR_ADD && instr->op <= IR_SPLAT && (instr->op < IR_DIV || instr->op > IR_UREM)) ||
        instr->op == IR_OFFSET ||
        (reads_header && ir_instr(versioner->function, ir_operand(versioner->function, instr, 0))->op != IR_BITCAST);
    return is_harmless ||
           (certainty == CERTAIN && ir_has_trait(instr, IR_PURE) && instr->value_count <= IR_MAX_RESULTS);
}

static IrValue hoist(Versioner *versioner, IrValue value);

static void require_not_null(Versioner *versioner, IrValue address) {
    int64_t offset = 0;
    IrValue base = hoist(versioner, ir_base_of(versioner->function, address, &offset));
    ir_loop_require(&versioner->loop,
                    ir_binary(versioner->builder, IR_NE, base, ir_const(versioner->builder, IR_PTR, 0)));
}

// Computes an invariant value before the loop.
static IrValue hoist(Versioner *versioner, IrValue value) {
    if (!ir_loop_makes(&versioner->loop, value))
        return value;
    if (versioner->loop.copies[value])
        return versioner->loop.copies[value];
    IrInstr shape = *ir_instr(versioner->function, value);
    IrValue values[IR_MAX_RESULTS] = {0};
    for (uint32_t i = 0; i < shape.value_count; i++)
        values[i] = hoist(versioner, ir_operand(versioner->function, &shape, i));
    bool is_early = versioner->values[value].certainty != CERTAIN;
    bool reads = shape.op == IR_LOAD || shape.op == IR_LENGTH || shape.op == IR_TYPE_OF;
    if (reads && (is_early || (shape.flags & IR_MAY_FAULT)))
        require_not_null(versioner, ir_operand(versioner->function, &shape, 0));
    if (is_early && shape.op != IR_OFFSET)
        shape.flags &= ~IR_NO_WRAP;
    versioner->builder->position = shape.position;
    return versioner->loop.copies[value] = ir_emit(versioner->builder, shape, values);
}

// ---- The counter

static IrValue wide(Versioner *versioner, IrValue value) {
    return ir_unary(versioner->builder, IR_SIGN_EXTEND, IR_I64, value);
}

static IrValue wide_const(Versioner *versioner, int64_t number) {
    return ir_const(versioner->builder, IR_I64, number);
}

static void require(Versioner *versioner, IrOp op, IrValue left, IrValue right) {
    ir_loop_require(&versioner->loop, ir_binary(versioner->builder, op, left, right));
}

static bool runs_in_each_iteration(const IrLoopCopy *loop, IrBlockId block) {
    const IrFlowBlock *header = &loop->flow.blocks[loop->header];
    for (uint32_t i = 0; i < header->predecessor_count; i++)
        if (ir_loop_holds(loop, header->predecessors[i]) && !ir_dominates(&loop->flow, block, header->predecessors[i]))
            return false;
    return true;
}

// The sum of the phi and a step that every back edge gives it, or zero.
static IrValue next_value(const Versioner *versioner, IrValue phi) {
    const IrFunction *function = versioner->function;
    const IrInstr *instr = ir_instr(function, phi);
    if (instr->op != IR_PHI || instr->type != IR_I32 || !ir_loop_makes(&versioner->loop, phi) ||
        versioner->loop.made_in[phi] != versioner->loop.header)
        return 0;
    IrValue next = 0;
    for (uint32_t i = 0; i < instr->value_count; i++) {
        if (!ir_loop_holds(&versioner->loop, ir_blocks(function, instr)[i]))
            continue;
        if (next && next != ir_operand(function, instr, i))
            return 0;
        next = ir_operand(function, instr, i);
    }
    const IrInstr *sum = ir_instr(function, next);
    bool is_step = sum->op == IR_ADD && ir_operand(function, sum, 0) == phi &&
                   is_invariant(versioner, ir_operand(function, sum, 1));
    return is_step ? next : 0;
}

// The loop goes on while counter < limit, if it rises, or while limit < counter; or they may be equal unless it is
// strict.
static bool bound_counter(Versioner *versioner, IrValue counter, IrValue limit, bool rises, bool is_strict) {
    IrValue next = next_value(versioner, counter);
    if (!next || !is_invariant(versioner, limit))
        return false;
    IrValue step =
        wide(versioner, hoist(versioner, ir_operand(versioner->function, ir_instr(versioner->function, next), 1)));
    int64_t number = 0;
    if (ir_is_const(versioner->function, step, &number) && (number > 0) != rises)
        return false;
    IrValue first = wide(versioner, ir_loop_initial(&versioner->loop, counter));
    IrValue last = ir_binary(versioner->builder, IR_ADD, wide(versioner, hoist(versioner, limit)),
                             wide_const(versioner, rises ? -is_strict : is_strict));
    IrValue beyond = ir_binary(versioner->builder, IR_ADD, last, step), zero = wide_const(versioner, 0);
    IrValue end = wide_const(versioner, rises ? INT32_MAX : INT32_MIN);
    require(versioner, IR_LE, rises ? first : last, rises ? last : first);
    require(versioner, IR_LT, rises ? zero : step, rises ? step : zero);
    if (number != (rises ? is_strict : -is_strict) || !number)
        require(versioner, IR_LE, rises ? beyond : end, rises ? end : beyond);
    versioner->counter = counter;
    versioner->next = next;
    versioner->first = first;
    versioner->last = last;
    return true;
}

static bool find_counter(Versioner *versioner, IrBlockId block) {
    const IrFunction *function = versioner->function;
    const IrInstr *end = ir_terminator(function, block);
    if (versioner->counter || end->op != IR_BRANCH || !runs_in_each_iteration(&versioner->loop, block))
        return false;
    bool stays_if = ir_loop_holds(&versioner->loop, ir_blocks(function, end)[0]);
    IrBlockId body = ir_blocks(function, end)[!stays_if];
    const IrInstr *test = ir_instr(function, ir_operand(function, end, 0));
    if ((test->op != IR_LT && test->op != IR_LE) || versioner->loop.flow.blocks[body].predecessor_count != 1)
        return false;
    IrValue less = ir_operand(function, test, !stays_if), greater = ir_operand(function, test, stays_if);
    bool is_strict = (test->op == IR_LT) == stays_if;
    if (!bound_counter(versioner, less, greater, true, is_strict) &&
        !bound_counter(versioner, greater, less, false, is_strict))
        return false;
    versioner->body = body;
    return true;
}

// ---- Indices

static bool is_line(const Versioner *versioner, IrValue value, int depth) {
    if (value == versioner->counter || is_invariant(versioner, value))
        return true;
    const IrInstr *instr = ir_instr(versioner->function, value);
    if (depth == 0 || (instr->op != IR_ADD && instr->op != IR_SUB && instr->op != IR_MUL && instr->op != IR_SHL))
        return false;
    IrValue a = ir_operand(versioner->function, instr, 0), b = ir_operand(versioner->function, instr, 1);
    if ((instr->op == IR_MUL && !is_invariant(versioner, a) && !is_invariant(versioner, b)) ||
        (instr->op == IR_SHL && !is_invariant(versioner, b)))
        return false;
    return is_line(versioner, a, depth - 1) && is_line(versioner, b, depth - 1);
}

// In the arithmetic of IR_I32, which wraps.
static Line line_of(Versioner *versioner, IrValue value) {
    IrBuilder *builder = versioner->builder;
    IrValue zero = ir_const(builder, IR_I32, 0);
    if (value == versioner->counter)
        return (Line){ir_const(builder, IR_I32, 1), zero};
    if (is_invariant(versioner, value))
        return (Line){zero, hoist(versioner, value)};
    IrInstr instr = *ir_instr(versioner->function, value);
    bool swaps = instr.op == IR_MUL && is_invariant(versioner, ir_operand(versioner->function, &instr, 0));
    Line a = line_of(versioner, ir_operand(versioner->function, &instr, swaps));
    Line b = line_of(versioner, ir_operand(versioner->function, &instr, !swaps));
    IrValue scale =
        ir_binary(builder, instr.op, a.scale, instr.op == IR_ADD || instr.op == IR_SUB ? b.scale : b.offset);
    return (Line){scale, ir_binary(builder, instr.op, a.offset, b.offset)};
}

// Nothing here can wrap, since each part came from 32 bits.
static IrValue point_on(Versioner *versioner, Line line, IrValue counter) {
    IrInstr shape = {.op = IR_MUL, .type = IR_I64, .flags = IR_NO_WRAP};
    IrValue product = IR_EMIT(versioner->builder, shape, counter, line.scale);
    shape.op = IR_ADD;
    return IR_EMIT(versioner->builder, shape, product, line.offset);
}

// Under a condition, as in `if (i > 0) a[i - 1]`, any index but the counter itself would often fail its test.
static bool prove_index(Versioner *versioner, IrBlockId block, IrValue check, IrInstr test) {
    if (!versioner->counter || test.op != IR_ULT || !ir_dominates(&versioner->loop.flow, versioner->body, block))
        return false;
    IrValue index = ir_operand(versioner->function, &test, 0), length = ir_operand(versioner->function, &test, 1);
    if (ir_type_of(versioner->function, index) != IR_I32 || !is_invariant(versioner, length) ||
        is_invariant(versioner, index) ||
        !is_line(versioner, index, versioner->values[check].certainty == PERHAPS ? 0 : LINE_DEPTH))
        return false;
    Line line = line_of(versioner, index);
    line.scale = wide(versioner, line.scale);
    line.offset = wide(versioner, line.offset);
    length = ir_unary(versioner->builder, IR_ZERO_EXTEND, IR_I64, hoist(versioner, length));
    require(versioner, IR_ULT, point_on(versioner, line, versioner->first), length);
    require(versioner, IR_ULT, point_on(versioner, line, versioner->last), length);
    versioner->values[index].proof = check;
    versioner->values[index].line = line;
    return true;
}

// ---- The walk

static void drop(Versioner *versioner, IrValue value) {
    versioner->values[value].is_dropped = true;
    versioner->dropped++;
}

static bool prove_check(Versioner *versioner, IrBlockId block, IrValue check) {
    IrValue condition = ir_operand(versioner->function, ir_instr(versioner->function, check), 0);
    if (!is_invariant(versioner, condition))
        return prove_index(versioner, block, check, *ir_instr(versioner->function, condition));
    if (ir_is_const(versioner->function, condition, NULL))
        return false;
    ir_loop_require(&versioner->loop, hoist(versioner, condition));
    return true;
}

static Certainty certainty_at_start(const Versioner *versioner, IrBlockId block) {
    const IrLoopCopy *loop = &versioner->loop;
    const IrFlowBlock *flow = &loop->flow.blocks[block];
    if (block == loop->header)
        return CERTAIN;
    if (versioner->has_other_exit || !runs_in_each_iteration(loop, block))
        return PERHAPS;
    Certainty before = versioner->at_end[flow->dominator];
    if (flow->predecessor_count == 1 || before > UNLESS_CHECKED)
        return before;
    return versioner->has_cast ? UNLESS_MISCAST : UNLESS_CHECKED;
}

// LLVM moves the other loads out by itself, but cannot know that a store through a byref leaves references alone.
static bool is_hidden_from_llvm(const Versioner *versioner, const IrInstr *load) {
    vec_each (store, &versioner->stores)
        if ((load->flags & IR_REFERENCE) && ir_instr(versioner->function, *store)->alias == IR_ALIAS_ANY)
            return true;
    return false;
}

// A program's own check may stand for a cast, as when it tests a tag before Unsafe.As.
static bool may_be_cast(const Versioner *versioner, IrValue value) {
    const IrFieldOracle *oracle = versioner->oracle;
    IrOp op = ir_instr(versioner->function, value)->op;
    return op == IR_STORE_CHECK ||
           (op == IR_CHECK && !(oracle->is_routine && oracle->is_routine(oracle->context, value)));
}

static void visit_block(Versioner *versioner, IrBlockId block) {
    const IrFunction *function = versioner->function;
    Certainty certainty = certainty_at_start(versioner, block);
    ir_each_instr (value, function, block) {
        IrOp op = ir_instr(function, value)->op;
        if (ir_op_traits[op] & (IR_FLOATS | IR_ENDS))
            continue;
        ValueState *state = &versioner->values[value];
        state->certainty = certainty;
        state->is_invariant = may_compute_early(versioner, value, certainty);
        if (state->is_invariant && op == IR_LOAD && certainty != PERHAPS) {
            versioner->dropped += is_hidden_from_llvm(versioner, ir_instr(function, value));
            hoist(versioner, value);
        } else if (op == IR_CHECK && prove_check(versioner, block, value)) {
            drop(versioner, value);
        } else if (may_be_cast(versioner, value)) {
            versioner->has_cast = true;
            certainty = certainty == PERHAPS ? PERHAPS : UNLESS_MISCAST;
        } else if (certainty == CERTAIN && !state->is_dropped && ir_may_throw(ir_instr(function, value))) {
            certainty = UNLESS_CHECKED;
        }
    }
    versioner->at_end[block] = certainty;
    bool exits = false;
    const IrInstr *end = ir_terminator(function, block);
    for (uint32_t i = 0; i < end->block_count; i++)
        exits |= !ir_loop_holds(&versioner->loop, ir_blocks(function, end)[i]);
    if (exits && !find_counter(versioner, block))
        versioner->has_other_exit = true;
}

// Lists the stores, and returns false if the loop has nothing to take out or may change memory in any other way.
static bool is_suitable(Versioner *versioner) {
    uint32_t size = 0, checks = 0;
    vec_each (block, &versioner->loop.blocks) {
        ir_each_instr (value, versioner->function, *block) {
            const IrInstr *instr = ir_instr(versioner->function, value);
            size++;
            checks += instr->op == IR_CHECK || instr->op == IR_INITIALIZE ||
                      (instr->op == IR_LOAD && (instr->flags & IR_REFERENCE));
            if (instr->op == IR_STORE && !(instr->flags & IR_VOLATILE))
                vec_push(&versioner->stores, value);
            else if (instr->op == IR_INITIALIZE
                         ? ir_loop_makes(&versioner->loop, ir_operand(versioner->function, instr, 0))
                         : !ir_leaves_memory_alone(instr))
                return false;
        }
    }
    return checks > 0 && size <= MOST_LOOP_INSTRS;
}

// These come before all other tests, which may read what the static constructors wrote.
static void require_initialized(Versioner *versioner, IrBlockId block) {
    ir_each_instr (value, versioner->function, block) {
        const IrInstr *instr = ir_instr(versioner->function, value);
        if (instr->op != IR_INITIALIZE)
            continue;
        IrValue state =
            ir_load(versioner->builder, IR_I64, ir_operand(versioner->function, instr, 0), IR_ALIAS_ANY, IR_VOLATILE);
        require(versioner, IR_EQ, state, wide_const(versioner, 0));
        drop(versioner, value);
    }
}

static bool follows(const IrLoopCopy *loop, IrValue earlier, IrValue later) {
    IrBlockId a = loop->made_in[earlier], b = loop->made_in[later];
    return a == b ? earlier < later : ir_dominates(&loop->flow, a, b);
}

// An index that is known to fit is computed in 64 bits, which lets LLVM turn it into a moving pointer.
static IrValue emit_unchecked(void *context, IrValue original, const IrValue *values) {
    Versioner *versioner = context;
    IrInstr shape = *ir_instr(versioner->function, original);
    if (versioner->values[original].is_dropped)
        return 0;
    if (original == versioner->next &&
        ir_dominates(&versioner->loop.flow, versioner->body, versioner->loop.made_in[original]))
        shape.flags |= IR_NO_WRAP;
    IrValue index = shape.op == IR_ZERO_EXTEND ? ir_operand(versioner->function, &shape, 0) : 0;
    if (ir_loop_makes(&versioner->loop, index) && versioner->values[index].proof &&
        follows(&versioner->loop, versioner->values[index].proof, original))
        return point_on(versioner, versioner->values[index].line,
                        wide(versioner, versioner->loop.copies[versioner->counter]));
    return ir_emit(versioner->builder, shape, values);
}

static void make_version(Versioner *versioner) {
    IrLoopCopy *loop = &versioner->loop;
    versioner->values = allocate(loop->value_count, sizeof *versioner->values);
    versioner->at_end = allocate(loop->block_count, sizeof *versioner->at_end);
    ir_loop_begin(loop);
    vec_each (block, &loop->blocks)
        require_initialized(versioner, *block);
    vec_each (block, &loop->blocks)
        visit_block(versioner, *block);
    if (versioner->dropped)
        ir_loop_finish(loop, emit_unchecked, versioner);
    else
        ir_unreachable(versioner->builder);
    free(versioner->values);
    free(versioner->at_end);
}

bool ir_version_loops(IrFunction *function, const IrFieldOracle *oracle) {
    IrFlow flow = ir_flow(function);
    float *weights = ir_block_weights(function, 0);
    uint32_t versioned = 0;
    for (uint32_t i = 0; i < flow.count && versioned < MOST_VERSIONED_LOOPS; i++) {
        if (!flow.blocks[flow.order[i]].is_loop_header || weights[flow.order[i]] == 0)
            continue;
        Versioner versioner = {.function = function, .builder = &versioner.loop.builder, .oracle = oracle};
        if (ir_loop_survey(&versioner.loop, function, flow.order[i]) && is_suitable(&versioner))
            make_version(&versioner);
        versioned += versioner.dropped > 0;
        vec_free(&versioner.stores);
        ir_loop_free(&versioner.loop);
    }
    bool has_loops = flow.has_loops;
    free(weights);
    ir_flow_free(&flow);
    return has_loops;
}

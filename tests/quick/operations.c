// Random chains of every operation on every type, for each kind of processor, against the IR's own evaluator. All
// results stay alive to the end, across calls and around a loop, so operands turn up in every kind of place.
#include <math.h>

#include "codegen/ir/edit.h"
#include "codegen/ir/fold.h"
#include "support/text.h"
#include "tests/quick/loader.h"

enum { MOST_LANES = 64, LARGEST_SIZE = 64, MOST_TERMS = 256 };

static uint64_t seed_count = 1500;

// A value, with what its lanes must be.
typedef struct {
    IrValue value;
    IrType type;
    int64_t lanes[MOST_LANES];
    bool is_any_nan; // arithmetic may give any NaN, so nothing else is made from this
} Term;

typedef struct {
    IrBuilder builder;
    uint64_t seed;
    IrValue input, output;
    Term terms[MOST_TERMS];
    uint32_t count;
    uint8_t inputs[MOST_TERMS][LARGEST_SIZE];
    Arena arena;
} Chain;

static uint32_t roll(Chain *chain, uint32_t count) {
    return pick(&chain->seed, count);
}

static double real_of(IrType type, int64_t bits) {
    float single = 0;
    double number = 0;
    memcpy(&single, &bits, sizeof single);
    memcpy(&number, &bits, sizeof number);
    return ir_lane_type(type) == IR_F32 ? single : number;
}

static uint32_t lane_size(IrType type) {
    return ir_type_size(ir_lane_type(type));
}

static IrType with_lane(IrType type, IrType lane) {
    return ir_vector_type(lane, ir_lane_count(type));
}

static IrType masks_for(IrType type) {
    return with_lane(type, IR_I8 + __builtin_ctz(lane_size(type)));
}

static int64_t random_lane(Chain *chain, IrType lane) {
    static const double reals[] = {0,        -0.0,   1,     -1,       0.5,       -2.5,   3.5,    127.9,
                                   255.5,    -129,   65536, 0x1p31,   -0x1p31,   0x1p32, 0x1p63, -0x1p63,
                                   0x1.8p63, 0x1p64, 1e30,  INFINITY, -INFINITY, NAN};
    static const int64_t integers[] = {0,   1,   -1,    2,     3,         7,         10,         16,        127,
                                       128, 255, 32767, 32768, INT32_MAX, INT32_MIN, UINT32_MAX, INT64_MAX, INT64_MIN};
    if (ir_is_float(lane))
        return ir_float_bits(lane,
                             roll(chain, 2) ? reals[roll(chain, COUNT_OF(reals))] : roll(chain, 20000) / 7.0 - 1000);
    return ir_normalize(lane, roll(chain, 2) ? integers[roll(chain, COUNT_OF(integers))]
                                             : (int64_t)(chain->seed >> roll(chain, 64)));
}

static void to_bytes(const Term *term, uint8_t *bytes) {
    for (uint32_t i = 0; i < ir_lane_count(term->type); i++)
        memcpy(bytes + i * lane_size(term->type), &term->lanes[i], lane_size(term->type));
}

static Term *add_term(Chain *chain, Term term) {
    for (uint32_t i = 0; i < ir_lane_count(term.type); i++)
        term.lanes[i] = ir_normalize(ir_lane_type(term.type), term.lanes[i]);
    chain->terms[chain->count] = term;
    return &chain->terms[chain->count++];
}

// A constant if all its lanes are the same and chance has it, and else a load.
static Term *term_with(Chain *chain, Term term, bool may_be_constant) {
    IrBuilder *builder = &chain->builder;
    to_bytes(&term, chain->inputs[chain->count]);
    term.value = may_be_constant
                     ? ir_const(builder, term.type, term.lanes[0])
                     : ir_load(builder, term.type, ir_offset(builder, chain->input, chain->count * LARGEST_SIZE), 0, 0);
    return add_term(chain, term);
}

// Its lanes lie from `least` on, below `least + range`. With a range of zero they may be anything.
static Term *fresh_term(Chain *chain, IrType type, int64_t least, uint32_t range) {
    Term term = {.type = type};
    bool is_constant = roll(chain, 3) == 0;
    for (uint32_t i = 0; i < ir_lane_count(type); i++)
        term.lanes[i] = is_constant && i ? term.lanes[0]
                        : range          ? least + roll(chain, range)
                                         : random_lane(chain, ir_lane_type(type));
    return term_with(chain, term, is_constant);
}

static Term *term_of(Chain *chain, IrType type) {
    for (uint32_t i = chain->count; i-- > 0;)
        if (chain->terms[i].type == type && !chain->terms[i].is_any_nan && roll(chain, 2))
            return &chain->terms[i];
    return fresh_term(chain, type, 0, 0);
}

static void add_arithmetic(Chain *chain, Term term) {
    for (uint32_t i = 0; ir_is_float(term.type) && i < ir_lane_count(term.type); i++)
        term.is_any_nan |= isnan(real_of(term.type, term.lanes[i]));
    add_term(chain, term);
}

// ---- The IR's operations

static void binary(Chain *chain, IrType type) {
    IrOp op = IR_ADD + roll(chain, IR_UMUL_HIGH - IR_ADD + 1);
    bool divides = op >= IR_DIV && op <= IR_UREM, shifts = op >= IR_SHL && op <= IR_USHR;
    bool is_for_integers = shifts || op == IR_UDIV || op == IR_UREM || op >= IR_ADD_FITS;
    if (op == IR_NEG || (is_for_integers && ir_is_float(type)) ||
        (op >= IR_ADD_FITS && op <= IR_UMUL_FITS && ir_is_vector(type)))
        return;
    const Term *left = term_of(chain, type);
    const Term *right = shifts ? fresh_term(chain, type, 0, 8 * lane_size(type))
                        : divides && roll(chain, 2) && !ir_is_float(type) ? fresh_term(chain, type, 1, 100)
                                                                          : term_of(chain, type);
    Term term = {0};
    for (uint32_t i = 0; i < ir_lane_count(type); i++)
        if (!ir_evaluate_binary(op, ir_lane_type(type), left->lanes[i], right->lanes[i], &term.lanes[i]))
            return;
    term.value = ir_binary(&chain->builder, op, left->value, right->value);
    term.type = ir_type_of(chain->builder.function, term.value);
    add_arithmetic(chain, term);
}

static void convert(Chain *chain, IrType from) {
    IrType to = with_lane(from, IR_I8 + roll(chain, 6));
    if (ir_type_size(to) > LARGEST_SIZE)
        return;
    IrOp op = lane_size(to) < lane_size(from) ? IR_TRUNCATE : IR_ZERO_EXTEND + roll(chain, 2);
    if (to == from)
        op = IR_NEG;
    else if (ir_is_float(from))
        op = ir_is_float(to) ? IR_FLOAT_RESIZE : IR_FLOAT_TO_INT + roll(chain, 2);
    else if (ir_is_float(to))
        op = IR_INT_TO_FLOAT + roll(chain, 2);
    const Term *source = term_of(chain, from);
    Term term = {ir_unary(&chain->builder, op, to, source->value), .type = to};
    for (uint32_t i = 0; i < ir_lane_count(to); i++)
        assert_true(ir_evaluate_unary(op, ir_lane_type(from), ir_lane_type(to), source->lanes[i], &term.lanes[i]));
    add_arithmetic(chain, term);
}

static void reinterpret(Chain *chain, IrType from) {
    IrType lane = IR_I8 + roll(chain, 6);
    if (ir_type_size(lane) > ir_type_size(from))
        return;
    const Term *source = term_of(chain, from);
    Term term = {.type = ir_vector_type(lane, ir_type_size(from) / ir_type_size(lane))};
    uint8_t bytes[LARGEST_SIZE];
    to_bytes(source, bytes);
    for (uint32_t i = 0; i < ir_lane_count(term.type); i++)
        memcpy(&term.lanes[i], bytes + i * ir_type_size(lane), ir_type_size(lane));
    term.value = ir_unary(&chain->builder, IR_BITCAST, term.type, source->value);
    add_arithmetic(chain, term);
}

static void choose(Chain *chain, IrType type) {
    bool is_by_lane = ir_is_vector(type) && roll(chain, 2);
    const Term *condition = term_of(chain, is_by_lane ? masks_for(type) : IR_BOOL), *first = term_of(chain, type),
               *second = term_of(chain, type);
    Term term = {ir_select(&chain->builder, condition->value, first->value, second->value), .type = type};
    for (uint32_t i = 0; i < ir_lane_count(type); i++)
        term.lanes[i] = ((is_by_lane ? condition->lanes[i] < 0 : condition->lanes[0] != 0) ? first : second)->lanes[i];
    add_term(chain, term);
}

static void shuffle(Chain *chain, IrType type) {
    const Term *sources[] = {term_of(chain, type), term_of(chain, type)};
    uint32_t lanes = ir_lane_count(type), count = lanes << roll(chain, 3) >> 1, start = roll(chain, 4) * lanes / 2;
    if (count < 2 || count * lane_size(type) > LARGEST_SIZE)
        return;
    Term term = {.type = ir_vector_type(ir_lane_type(type), count)};
    IrValue values[2 + MOST_LANES] = {sources[0]->value, sources[1]->value};
    bool is_slice = roll(chain, 2);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = is_slice ? (start + i) % (2 * lanes) : roll(chain, 2 * lanes);
        values[2 + i] = ir_const(&chain->builder, IR_I32, index);
        term.lanes[i] = sources[index / lanes]->lanes[index % lanes];
    }
    term.value =
        ir_emit(&chain->builder, (IrInstr){.op = IR_SHUFFLE, .type = term.type, .value_count = 2 + count}, values);
    add_term(chain, term);
}

static void move_lanes(Chain *chain, IrType type) {
    if (!ir_is_vector(type))
        return;
    IrBuilder *builder = &chain->builder;
    const Term *vector = term_of(chain, type), *lane = term_of(chain, ir_lane_type(type));
    const Term *index = fresh_term(chain, IR_I32, 0, ir_lane_count(type));
    Term term = *vector;
    switch (roll(chain, 5)) {
    case 0:
        term.value = ir_unary(builder, IR_SPLAT, type, lane->value);
        for (uint32_t i = 0; i < ir_lane_count(type); i++)
            term.lanes[i] = lane->lanes[0];
        break;
    case 1:
        term = (Term){IR_EMIT(builder, ((IrInstr){.op = IR_EXTRACT, .type = lane->type}), vector->value, index->value),
                      lane->type, .lanes = {vector->lanes[index->lanes[0]]}};
        break;
    case 2:
        term.value =
            IR_EMIT(builder, ((IrInstr){.op = IR_INSERT, .type = type}), vector->value, lane->value, index->value);
        term.lanes[index->lanes[0]] = lane->lanes[0];
        break;
    case 3:
        term = (Term){ir_unary(builder, IR_SIGN_BITS, IR_I32, vector->value), .type = IR_I32};
        for (uint32_t i = 0; i < ir_lane_count(type) && i < 32; i++)
            term.lanes[0] |= (vector->lanes[i] >> (8 * lane_size(type) - 1) & 1) << i;
        break;
    default: shuffle(chain, type); return;
    }
    add_term(chain, term);
}

// ---- Intrinsics

static double real_function(uint32_t which, IrType type, double a, double b, double c) {
    bool is_single = ir_lane_type(type) == IR_F32;
    double least = a == b ? (signbit(a) ? a : b) : fmin(a, b), most = a == b ? (signbit(a) ? b : a) : fmax(a, b);
    const double results[] = {sqrt(a),
                              fabs(a),
                              floor(a),
                              ceil(a),
                              trunc(a),
                              nearbyint(a),
                              is_single ? sinf((float)a) : sin(a),
                              is_single ? logf((float)a) : log(a),
                              copysign(a, b),
                              isunordered(a, b) ? NAN : least,
                              isunordered(a, b) ? NAN : most,
                              is_single ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c)};
    return results[which];
}

static int64_t clamped(__int128 number, __int128 least, __int128 most) {
    return (int64_t)(number < least ? least : number > most ? most : number);
}

static int64_t integer_function(uint32_t which, IrType type, int64_t a, int64_t b, int64_t c) {
    uint32_t bits = 8 * lane_size(type), turn = (uint32_t)c % bits, back = (bits - turn) % bits;
    uint64_t all = UINT64_MAX >> (64 - bits), ua = (uint64_t)a & all, ub = (uint64_t)b & all;
    __int128 most = all / 2;
    const uint64_t results[] = {__builtin_popcountll(ua),
                                __builtin_bswap64(ua) >> (64 - bits),
                                ua ? __builtin_clzll(ua) - 64 + bits : bits,
                                ua ? (uint32_t)__builtin_ctzll(ua) : bits,
                                a < 0 ? -ua : ua,
                                a < b ? a : b,
                                a < b ? b : a,
                                ua < ub ? ua : ub,
                                ua < ub ? ub : ua,
                                clamped((__int128)a + b, -most - 1, most),
                                clamped((__int128)a - b, -most - 1, most),
                                clamped((__int128)ua + ub, 0, all),
                                clamped((__int128)ua - ub, 0, all),
                                ua << turn | ua >> back,
                                ua >> turn | ua << back};
    return (int64_t)results[which];
}

static void intrinsic(Chain *chain, IrType type) {
    // Each name starts with its number of operands. A 0 stands for one and a truth value.
    static const char *const reals[] = {"1sqrt", "1fabs", "1floor",    "1ceil",    "1trunc",   "1roundeven",
                                        "1sin",  "1log",  "2copysign", "2minimum", "2maximum", "3fma"};
    static const char *const integers[] = {"1ctpop",    "1bswap",    "0ctlz",     "0cttz", "0abs",
                                           "2smin",     "2smax",     "2umin",     "2umax", "2sadd.sat",
                                           "2ssub.sat", "2uadd.sat", "2usub.sat", "3fshl", "3fshr"};
    uint32_t which = roll(chain, ir_is_float(type) ? COUNT_OF(reals) : COUNT_OF(integers)), count = 0;
    const char *name = (ir_is_float(type) ? reals : integers)[which];
    if (same_text(name, "1bswap") && lane_size(type) == 1)
        return;
    const Term *a = term_of(chain, type), *b = starts_with(name, "3fsh") ? a : term_of(chain, type),
               *c = term_of(chain, type);
    IrValue values[] = {a->value, *name == '0' ? ir_const(&chain->builder, IR_BOOL, 0) : b->value, c->value};
    count = *name == '0' ? 2 : *name - '0';
    IrInstr shape = {IR_INTRINSIC, type, .value_count = count,
                     .text = arena_format(&chain->arena, "llvm.%s.type", name + 1)};
    Term term = {ir_emit(&chain->builder, shape, values), .type = type};
    for (uint32_t i = 0; i < ir_lane_count(type); i++)
        term.lanes[i] =
            !ir_is_float(type)
                ? integer_function(which, type, a->lanes[i], b->lanes[i], c->lanes[i])
                : ir_float_bits(type, real_function(which, type, real_of(type, a->lanes[i]), real_of(type, b->lanes[i]),
                                                    real_of(type, c->lanes[i])));
    add_arithmetic(chain, term);
}

// ---- Whole functions

static IrSymbol spoiler_symbol = {.name = "spoil", .is_function = true};

// A rare call leaves values in the registers that it spoils, to be sheltered.
static void call_out(Chain *chain, IrType type) {
    (void)type;
    IrBuilder *builder = &chain->builder;
    IrBlockId call = ir_add_block(builder->function, 0), after = ir_add_block(builder->function, 0);
    IrValue truth = ir_binary(builder, IR_NE, chain->input, chain->output);
    ir_branch(builder, truth, call, after, roll(chain, 4) ? IR_UNLIKELY : 0);
    ir_begin(builder, call);
    ir_call(builder, ir_symbol(builder, &spoiler_symbol), NULL, 0, (IrResults){0}, 0);
    ir_jump(builder, after);
    ir_begin(builder, after);
}

// A loop goes round twice, and on its back edge the terms of each type move along by one.
static void rotate_in_loop(Chain *chain) {
    IrBuilder *builder = &chain->builder;
    IrFunction *function = builder->function;
    IrBlockId blocks[] = {builder->block, ir_add_block(function, 0)}, after = ir_add_block(function, 0);
    IrValue phis[MOST_TERMS], is_first = ir_add_phi(function, blocks[1], IR_BOOL);
    ir_set_phi(function, is_first, (IrValue[]){ir_const(builder, IR_BOOL, 1), ir_const(builder, IR_BOOL, 0)}, blocks,
               2);
    for (uint32_t i = 0; i < chain->count; i++)
        phis[i] = ir_add_phi(function, blocks[1], chain->terms[i].type);
    const Term *before = arena_copy(&chain->arena, chain->terms, chain->count * sizeof(Term));
    for (uint32_t i = 0; i < chain->count; i++) {
        uint32_t next = i;
        do
            next = (next + 1) % chain->count;
        while (before[next].type != before[i].type);
        ir_set_phi(function, phis[i], (IrValue[]){before[i].value, phis[next]}, blocks, 2);
        chain->terms[i] = before[next];
        chain->terms[i].value = phis[i];
    }
    ir_jump(builder, blocks[1]);
    ir_begin(builder, blocks[1]);
    ir_branch(builder, is_first, blocks[1], after, 0);
    ir_begin(builder, after);
}

// Few types make long chains. Some results are dropped, so that registers are used again.
static void build_chain(Chain *chain) {
    static void (*const makers[])(Chain *, IrType) = {binary,     binary,     binary,    convert,   reinterpret, choose,
                                                      move_lanes, move_lanes, intrinsic, intrinsic, call_out};
    static const uint8_t sizes[] = {0, 0, 0, 0, 4, 8, 16, 16, 16, 32, 32, 64};
    IrBuilder *builder = &chain->builder;
    chain->input = ir_add_param(builder, IR_PTR, 0);
    chain->output = ir_add_param(builder, IR_PTR, 0);
    ir_begin(builder, IR_ENTRY);
    IrType types[2];
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        IrType lane = IR_I8 + roll(chain, 6);
        uint32_t size = sizes[roll(chain, COUNT_OF(sizes))];
        types[i] = size > ir_type_size(lane) ? ir_vector_type(lane, size / ir_type_size(lane)) : lane;
    }
    for (uint32_t steps = 1 + roll(chain, 50); steps > 0; steps--) {
        makers[roll(chain, COUNT_OF(makers))](chain, types[roll(chain, COUNT_OF(types))]);
    }
    uint32_t kept = 0, share = 1 + roll(chain, 4);
    for (uint32_t i = 0; i < chain->count; i++)
        if (roll(chain, share) == 0 || i + 1 == chain->count)
            chain->terms[kept++] = chain->terms[i];
    chain->count = kept;
    if (roll(chain, 2))
        rotate_in_loop(chain);
    for (uint32_t i = 0; i < chain->count; i++)
        ir_store(builder, ir_offset(builder, chain->output, i * LARGEST_SIZE), chain->terms[i].value, 0, 0);
    ir_return(builder, NULL, 0);
}

// The bytes after a result must stay as they were.
static bool holds(const Term *term, const uint8_t *actual) {
    uint8_t expected[LARGEST_SIZE] = {0};
    to_bytes(term, expected);
    for (uint32_t i = 0, size = lane_size(term->type); term->is_any_nan && i < ir_lane_count(term->type); i++) {
        int64_t bits = 0;
        memcpy(&bits, actual + i * size, size);
        if (isnan(real_of(term->type, term->lanes[i])) && isnan(real_of(term->type, bits)))
            memcpy(expected + i * size, &bits, size);
    }
    return memcmp(expected, actual, LARGEST_SIZE) == 0;
}

static void check_with(const char *features) {
    static Chain chain;
    static uint8_t outputs[MOST_TERMS][LARGEST_SIZE];
    for (uint64_t seed = 1; seed <= seed_count; seed++) {
        chain.builder = (IrBuilder){.function = ir_new_function(NULL)};
        chain.seed = (seed + strlen(features) * seed_count) * 0x9E3779B97F4A7C15U;
        chain.count = 0;
        build_chain(&chain);
        memset(outputs, 0, sizeof outputs);
        define_symbol(&spoiler_symbol, spoil_registers);
        assert_true(call_catching(load(chain.builder.function, features), (int64_t)chain.inputs, (int64_t)outputs, 0,
                                  (int64_t[2]){0}));
        for (uint32_t i = 0; i < chain.count; i++) {
            if (!holds(&chain.terms[i], outputs[i])) {
                ir_print(stderr, chain.builder.function, NULL);
                fail_msg("seed %llu with \"%s\": v%u is wrong", (unsigned long long)seed, features,
                         chain.terms[i].value);
            }
        }
        unload();
        ir_free_function(chain.builder.function);
        ir_builder_free(&chain.builder);
        arena_free(&chain.arena);
    }
}

TEST(operations_agree_at_each_level) {
    for (uint32_t level = 0; features_of_level(level); level++)
        check_with(features_of_level(level));
}

// An argument gives another number of seeds.
int main(int argc, char **argv) {
    if (argc > 1)
        seed_count = strtoull(argv[1], NULL, 10);
    const struct CMUnitTest tests[] = {cmocka_unit_test(operations_agree_at_each_level)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

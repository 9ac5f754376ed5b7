// Reads the name of a method of the Arm classes as an operation, with words around it that say where its operands and
// its result lie. So the one row "MultiplyWidening" also serves MultiplyBySelectedScalarWideningUpperAndSubtract.
#include "ilc/front/import/arm64/internal.h"
#include "ilc/front/import/intrinsics/expansion.h"

enum {
    BY_SELECTED = 1,   // the last vector gives one lane, which the last argument selects, to every lane
    BY_QUADRUPLET = 2, // with that: four bytes count as a lane
    BY_LOWEST = 4,     // the last vector gives its lowest lane to every lane
    SCALAR = 8,        // only the lowest lane counts, and the others are cleared
    UPPER = 16,        // the narrow operands, or the narrow result, lie in the upper half of a register
    ADDS = 32,         // the result is added to the first argument
    SUBTRACTS = 64,    // or taken from it
    SATURATES = 128    // with one of those
};

// They are cut out in this order, until a row has the name that is left.
static const struct {
    const char *text;
    uint32_t meaning;
} words[] = {
    {"BySelectedScalar", BY_SELECTED},
    {"BySelectedQuadruplet", BY_SELECTED | BY_QUADRUPLET},
    {"ByScalar", BY_LOWEST},
    {"Scalar", SCALAR},
    {"Lower", 0},
    {"Upper", UPPER},
    {"AndAddSaturate", ADDS | SATURATES},
    {"AndSubtractSaturate", SUBTRACTS | SATURATES},
    {"AndAdd", ADDS},
    {"AndSubtract", SUBTRACTS},
    {"Add", ADDS},
    {"Subtract", SUBTRACTS},
};

static const char *operation_of(Importer *im, const VectorTable *table, const char *name, uint32_t *meaning) {
    for (size_t i = 0; i < COUNT_OF(words) && !has_vector_row(im, table, name); i++) {
        const char *word = strstr(name, words[i].text);
        if (!word)
            continue;
        name = arena_format(&im->arena, "%.*s%s", (int)(word - name), name, word + strlen(words[i].text));
        *meaning |= words[i].meaning;
    }
    return name;
}

static IrValue take_first(VectorCall *v) {
    IrValue first = v->values[0];
    memmove(v->values, v->values + 1, --v->count * sizeof *v->values);
    return first;
}

// The factor gets the type of the other one, which comes just before it.
static void spread_factor(VectorCall *v, uint32_t meaning) {
    IrValue index = meaning & BY_SELECTED ? v->values[--v->count] : 0, *factor = &v->values[v->count - 1];
    IrType type = vector_argument_type(v, v->count - 2), spread = type;
    if (meaning & BY_QUADRUPLET) {
        *factor = cast_lanes(v, *factor, with_lanes(type_of_value(v->im, *factor), IR_I32));
        spread = with_lanes(type, IR_I32);
    }
    IrValue lane = index ? selected_lane(v, *factor, index) : lane_at(v, *factor, 0);
    *factor = cast_lanes(v, splat_lanes(v, lane, spread), type);
}

static bool is_vector_argument(const VectorCall *v, uint32_t index) {
    return ir_type_size(vector_argument_type(v, index)) >= D_SIZE;
}

// Turns the call into its vector form, in which whatever has the widest lanes fills a register.
static void widen_scalars(VectorCall *v) {
    uint32_t widest = lane_size(v->result);
    for (uint32_t i = 0; i < v->count; i++)
        if (is_vector_argument(v, i) && lane_size(vector_argument_type(v, i)) > widest)
            widest = lane_size(vector_argument_type(v, i));
    for (uint32_t i = 0; i < v->count; i++)
        if (is_vector_argument(v, i) && lane_size(vector_argument_type(v, i)) == widest)
            v->values[i] = whole_register(v, v->values[i]);
    if (lane_size(v->result) == widest)
        v->result = ir_vector_type(ir_lane_type(v->result), Q_SIZE / widest);
}

// Gives the lower half of the result, if that is an argument.
static IrValue take_upper_halves(VectorCall *v) {
    if (ir_type_size(vector_argument_type(v, 0)) == D_SIZE) {
        v->result = vector_argument_type(v, 0);
        return take_first(v);
    }
    for (uint32_t i = 0; i < v->count; i++)
        if (is_vector_argument(v, i) && lane_size(vector_argument_type(v, i)) < lane_size(v->result))
            v->values[i] = half_at(v, v->values[i], true);
    return 0;
}

static IrValue accumulate(VectorCall *v, IrValue total, IrValue value, uint32_t meaning) {
    if (meaning & SATURATES)
        return emit_overloaded(v->im, meaning & ADDS ? "sadd.sat" : "ssub.sat", VALUES(total, value));
    return ir_binary(v->builder, meaning & ADDS ? IR_ADD : IR_SUB, total, value);
}

bool expand_arm_method(Importer *im, Call *call, const VectorTable *table) {
    VectorCall v = {.im = im, .builder = im->builder, .call = call};
    uint32_t meaning = 0;
    const char *name = operation_of(im, table, call->method->name, &meaning);
    if (!has_vector_row(im, table, name) || !take_vector_arguments(&v))
        return false;
    IrType declared = v.result;
    if (meaning & (BY_SELECTED | BY_LOWEST))
        spread_factor(&v, meaning);
    if (meaning & SCALAR)
        widen_scalars(&v);
    IrValue lower = meaning & UPPER ? take_upper_halves(&v) : 0;
    IrValue total = meaning & (ADDS | SUBTRACTS) ? take_first(&v) : 0;
    if (meaning)
        v.type = vector_argument_type(&v, 0);
    IrValue result = expand_vector_rows(&v, table, name);
    if (!result)
        return false;
    if (meaning)
        result = cast_lanes(&v, result, v.result);
    v.result = declared;
    if (total)
        result = accumulate(&v, total, result, meaning);
    if (lower)
        result = join_lanes(&v, lower, result);
    return give_vector(&v, call, meaning & SCALAR ? only_lowest(&v, lane_at(&v, result, 0)) : result);
}

// Intrinsics on numbers: Math, counting and moving bits, and conversions.
#include "ilc/front/import/intrinsics/expansion.h"
#include "ilc/front/import/processor.h"
#include "ilc/front/import/values.h"

// Operations that LLVM has under the same name for each type of number.
// clang-format off
#define NAMED_OPERATIONS(X) \
    X(sqrt) X(fabs) X(floor) X(ceil) X(trunc) X(roundeven) X(fma) X(copysign) X(sin) X(cos) X(tan) X(exp) X(log) \
    X(log2) X(log10) X(bswap) X(ctpop) X(ctlz) X(cttz) X(fshl) X(fshr)
// clang-format on
#define AS_NUMBER(name) LLVM_##name,
#define AS_TEXT(name) #name,
enum { NAMED_OPERATIONS(AS_NUMBER) };
static const char *const names[] = {NAMED_OPERATIONS(AS_TEXT)};

static bool float_function(Importer *im, Call *call) {
    uint32_t count = call->detail == LLVM_fma ? 3 : call->detail == LLVM_copysign ? 2 : 1;
    if (call->count != count || !is_float_type(call_result_type(call)))
        return false;
    IrValue values[3] = {0};
    for (uint32_t i = 0; i < count; i++)
        values[i] = call_argument(im, call, i);
    return give_value(im, call, emit_overloaded(im, names[call->detail], values, count));
}

enum { SMALLER, LARGER };

static bool extreme(Importer *im, Call *call) {
    Type *type = call_result_type(call);
    if (type->kind == TYPE_STRUCT)
        return false;
    IrValue left = call_argument(im, call, 0), right = call_argument(im, call, 1);
    if (is_float_type(type))
        return give_value(im, call,
                          emit_overloaded(im, call->detail == LARGER ? "maximum" : "minimum", VALUES(left, right)));
    IrValue is_less = ir_binary(im->builder, is_signed_type(type) ? IR_LT : IR_ULT, left, right);
    bool wants_larger = call->detail == LARGER;
    return give_value(im, call,
                      ir_select(im->builder, is_less, wants_larger ? right : left, wants_larger ? left : right));
}

static bool native_extreme(Importer *im, Call *call) {
    return instruction_set_of(im)->has_ieee_extremes && extreme(im, call);
}

// The exact value is a valid estimate. The detail is true for the reciprocal of the square root.
static bool reciprocal(Importer *im, Call *call) {
    IrValue value = call_argument(im, call, 0);
    if (instruction_set_of(im)->estimate_reciprocal)
        return give_value(im, call, instruction_set_of(im)->estimate_reciprocal(im, value, call->detail));
    if (call->detail)
        value = emit_overloaded(im, "sqrt", &value, 1);
    return give_value(im, call,
                      ir_binary(im->builder, IR_DIV, ir_float(im->builder, type_of_value(im, value), 1), value));
}

static bool multiply_add(Importer *im, Call *call) {
    IrValue left = call_argument(im, call, 0), right = call_argument(im, call, 1), addend = call_argument(im, call, 2);
    IrValue fused = emit_overloaded(im, "fma", VALUES(left, right, addend));
    IrValue apart = ir_binary(im->builder, IR_ADD, ir_binary(im->builder, IR_MUL, left, right), addend);
    IrValue has_fma = test_feature(im, instruction_set_of(im)->fma_feature);
    return give_value(im, call, ir_select(im->builder, has_fma, fused, apart));
}

// A value that is out of range gives whatever the processor does. Where it has no such instruction, it saturates.
static bool convert_natively(Importer *im, Call *call) {
    Type *target = call_result_type(call);
    if (!is_integer_type(target))
        return false;
    IrValue value = call_argument(im, call, 0);
    IrValue result = instruction_set_of(im)->truncate(im, value, target);
    if (!result)
        result = ir_unary(im->builder, is_signed_type(target) ? IR_FLOAT_TO_INT : IR_FLOAT_TO_UINT, scalar_type(target),
                          value);
    return give_value(im, call, result);
}

// The overload that the others call: ulong BigMul(ulong, ulong, out ulong low).
static bool wide_product(Importer *im, Call *call) {
    Type *word = primitive_type(im, TYPE_U64);
    if (call->count != 3 || call_parameter_type(call, 0) != word || call_parameter_type(call, 1) != word)
        return false;
    IrValue left = call_argument(im, call, 0), right = call_argument(im, call, 1);
    store_operand(im, place_at_pointer(im, call->args[2], word), word,
                  scalar_operand(ir_binary(im->builder, IR_MUL, left, right)));
    return give_value(im, call, ir_binary(im->builder, IR_UMUL_HIGH, left, right));
}

// Constants are counted here, since branches on the count must fold.
static IrValue count_of(Importer *im, int operation, IrValue value) {
    IrType type = type_of_value(im, value);
    int width = 8 * (int)ir_type_size(type);
    int64_t number = 0;
    if (!ir_is_const(im->function, value, &number)) {
        IrValue values[] = {value, ir_const(im->builder, IR_BOOL, false)}; // zero is allowed
        return emit_overloaded(im, names[operation], values, operation == LLVM_ctpop ? 1 : 2);
    }
    uint64_t bits = (uint64_t)number & UINT64_MAX >> (64 - width);
    if (operation == LLVM_ctpop)
        return ir_const(im->builder, type, __builtin_popcountll(bits));
    if (bits == 0)
        return ir_const(im->builder, type, width);
    return ir_const(im->builder, type,
                    operation == LLVM_cttz ? __builtin_ctzll(bits) : __builtin_clzll(bits) - 64 + width);
}

static bool count_bits(Importer *im, Call *call) {
    return give_value(im, call, count_of(im, call->detail, call_argument(im, call, 0)));
}

static bool highest_bit(Importer *im, Call *call) {
    IrValue value = call_argument(im, call, 0);
    IrType type = type_of_value(im, value);
    IrValue zeros = count_of(im, LLVM_ctlz, ir_binary(im->builder, IR_OR, value, ir_const(im->builder, type, 1)));
    return give_value(im, call,
                      ir_binary(im->builder, IR_XOR, zeros, ir_const(im->builder, type, 8 * ir_type_size(type) - 1)));
}

static bool rotate(Importer *im, Call *call) {
    IrValue value = call_argument(im, call, 0),
            count = coerce_value(im, call_argument(im, call, 1), type_of_value(im, value));
    return give_value(im, call, emit_overloaded(im, names[call->detail], VALUES(value, value, count)));
}

static bool swap_bytes(Importer *im, Call *call) {
    if (!is_integer_type(call_result_type(call)) || value_size(call_result_type(call)) == 1)
        return false;
    IrValue value = call_argument(im, call, 0);
    return give_value(im, call, emit_overloaded(im, names[LLVM_bswap], &value, 1));
}

#define MATH(name, expand, detail)           \
    {"System.Math", name, expand, detail}, { \
        "System.MathF", name, expand, detail \
    }
#define FLOATS(name, expand, detail)           \
    {"System.Double", name, expand, detail}, { \
        "System.Single", name, expand, detail  \
    }
#define BITS "System.Numerics.BitOperations"

static const Intrinsic rows[] = {
    MATH("Sqrt", float_function, LLVM_sqrt),
    MATH("Abs", float_function, LLVM_fabs),
    MATH("Floor", float_function, LLVM_floor),
    MATH("Ceiling", float_function, LLVM_ceil),
    MATH("Truncate", float_function, LLVM_trunc),
    MATH("Round", float_function, LLVM_roundeven),
    MATH("FusedMultiplyAdd", float_function, LLVM_fma),
    MATH("CopySign", float_function, LLVM_copysign),
    MATH("Sin", float_function, LLVM_sin),
    MATH("Cos", float_function, LLVM_cos),
    MATH("Tan", float_function, LLVM_tan),
    MATH("Exp", float_function, LLVM_exp),
    MATH("Log", float_function, LLVM_log),
    MATH("Log2", float_function, LLVM_log2),
    MATH("Log10", float_function, LLVM_log10),
    MATH("Min", extreme, SMALLER),
    MATH("Max", extreme, LARGER),
    MATH("ReciprocalEstimate", reciprocal, false),
    MATH("ReciprocalSqrtEstimate", reciprocal, true),
    FLOATS("MultiplyAddEstimate", multiply_add, 0),
    FLOATS("ConvertToIntegerNative", convert_natively, 0),
    FLOATS("MinNative", native_extreme, SMALLER),
    FLOATS("MaxNative", native_extreme, LARGER),
    {"System.Math", "BigMul", wide_product, 0},
    {BITS, "PopCount", count_bits, LLVM_ctpop},
    {BITS, "LeadingZeroCount", count_bits, LLVM_ctlz},
    {BITS, "TrailingZeroCount", count_bits, LLVM_cttz},
    {BITS, "Log2", highest_bit, 0},
    {BITS, "RotateLeft", rotate, LLVM_fshl},
    {BITS, "RotateRight", rotate, LLVM_fshr},
    {"System.Buffers.Binary.BinaryPrimitives", "ReverseEndianness", swap_bytes, 0},
};

void load_number_intrinsics(Imports *imports) {
    add_intrinsics(imports, rows, COUNT_OF(rows));
}

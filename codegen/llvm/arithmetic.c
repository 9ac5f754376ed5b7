// Constants, arithmetic, comparisons, conversions, vector operations and intrinsics.
#include "codegen/error.h"
#include "codegen/llvm/translate.h"
#include "codegen/processor.h"

enum { MAX_LANES = 64 }; // the bytes of a 512-bit vector

// Where there is no opcode for floats, the one for integers works on their bits.
static const struct {
    LLVMOpcode integer, real;
} opcodes[IR_OP_COUNT] = {
    [IR_ADD] = {LLVMAdd, LLVMFAdd},    [IR_SUB] = {LLVMSub, LLVMFSub},   [IR_MUL] = {LLVMMul, LLVMFMul},
    [IR_DIV] = {LLVMSDiv, LLVMFDiv},   [IR_UDIV] = {LLVMUDiv, LLVMFDiv}, [IR_REM] = {LLVMSRem, LLVMFRem},
    [IR_UREM] = {LLVMURem, LLVMFRem},  [IR_AND] = {.integer = LLVMAnd},  [IR_OR] = {.integer = LLVMOr},
    [IR_XOR] = {.integer = LLVMXor},   [IR_SHL] = {.integer = LLVMShl},  [IR_SHR] = {.integer = LLVMAShr},
    [IR_USHR] = {.integer = LLVMLShr},
};

static const struct {
    LLVMIntPredicate integer;
    LLVMRealPredicate real;
} predicates[IR_OP_COUNT] = {
    [IR_EQ] = {LLVMIntEQ, LLVMRealOEQ},  [IR_NE] = {LLVMIntNE, LLVMRealUNE},   [IR_LT] = {LLVMIntSLT, LLVMRealOLT},
    [IR_LE] = {LLVMIntSLE, LLVMRealOLE}, [IR_ULT] = {LLVMIntULT, LLVMRealULT}, [IR_ULE] = {LLVMIntULE, LLVMRealULE},
};

static const char *const intrinsics[IR_OP_COUNT] = {
    [IR_ADD_FITS] = "llvm.sadd.with.overflow", [IR_UADD_FITS] = "llvm.uadd.with.overflow",
    [IR_SUB_FITS] = "llvm.ssub.with.overflow", [IR_USUB_FITS] = "llvm.usub.with.overflow",
    [IR_MUL_FITS] = "llvm.smul.with.overflow", [IR_UMUL_FITS] = "llvm.umul.with.overflow",
    [IR_FLOAT_TO_INT] = "llvm.fptosi.sat",     [IR_FLOAT_TO_UINT] = "llvm.fptoui.sat",
};

IrType integer_type_like(IrType type) {
    IrType lane = ir_lane_type(type);
    if (lane < IR_F32)
        return type;
    return ir_vector_type(lane == IR_F32 ? IR_I32 : IR_I64, ir_lane_count(type));
}

static LLVMTypeRef type_of(Translator *translator, IrType type) {
    return llvm_type(translator->module, type);
}

LLVMValueRef to_integer(Translator *translator, LLVMValueRef value, IrType type) {
    return LLVMBuildCast(translator->builder, ir_lane_type(type) == IR_PTR ? LLVMPtrToInt : LLVMBitCast, value,
                         type_of(translator, integer_type_like(type)), "");
}

LLVMValueRef from_integer(Translator *translator, LLVMValueRef value, IrType type) {
    return LLVMBuildCast(translator->builder, ir_lane_type(type) == IR_PTR ? LLVMIntToPtr : LLVMBitCast, value,
                         type_of(translator, type), "");
}

static LLVMValueRef integer_operand(Translator *translator, const IrInstr *instr, uint32_t index) {
    return to_integer(translator, operand(translator, instr, index), operand_type(translator, instr, index));
}

static LLVMValueRef constant_splat(LLVMValueRef lane, uint32_t count) {
    LLVMValueRef lanes[MAX_LANES];
    if (count > MAX_LANES)
        internal_error("a vector has %u lanes", count);
    for (uint32_t i = 0; i < count; i++)
        lanes[i] = lane;
    return count == 1 ? lane : LLVMConstVector(lanes, count);
}

LLVMValueRef build_constant(LlvmModule *module, IrType type, int64_t number) {
    IrType lane_type = ir_lane_type(type);
    LLVMValueRef lane = llvm_integer(module, integer_type_like(lane_type), number);
    if (lane_type == IR_PTR)
        lane = LLVMConstIntToPtr(lane, module->types[IR_PTR]);
    else if (ir_is_float(type))
        lane = LLVMConstBitCast(lane, module->types[lane_type]);
    return constant_splat(lane, ir_lane_count(type));
}

static LLVMValueRef build_binary(Translator *translator, const IrInstr *instr) {
    LLVMBuilderRef builder = translator->builder;
    if (ir_is_float(instr->type) && opcodes[instr->op].real) {
        LLVMValueRef left = operand(translator, instr, 0);
        return LLVMBuildBinOp(builder, opcodes[instr->op].real, left, operand(translator, instr, 1), "");
    }
    LLVMValueRef left = integer_operand(translator, instr, 0), right = integer_operand(translator, instr, 1);
    LLVMValueRef result = LLVMBuildBinOp(builder, opcodes[instr->op].integer, left, right, "");
    bool can_wrap = instr->op == IR_ADD || instr->op == IR_SUB || instr->op == IR_MUL || instr->op == IR_SHL;
    if (can_wrap && instr->flags & IR_NO_WRAP && LLVMIsAInstruction(result))
        LLVMSetNSW(result, true);
    return from_integer(translator, result, instr->type);
}

static LLVMValueRef build_negation(Translator *translator, const IrInstr *instr) {
    if (ir_is_float(instr->type))
        return LLVMBuildFNeg(translator->builder, operand(translator, instr, 0), "");
    return from_integer(translator, LLVMBuildNeg(translator->builder, integer_operand(translator, instr, 0), ""),
                        instr->type);
}

static LLVMValueRef build_comparison(Translator *translator, const IrInstr *instr) {
    LLVMBuilderRef builder = translator->builder;
    LLVMValueRef left = operand(translator, instr, 0), right = operand(translator, instr, 1);
    LLVMValueRef result = ir_is_float(operand_type(translator, instr, 0))
                              ? LLVMBuildFCmp(builder, predicates[instr->op].real, left, right, "")
                              : LLVMBuildICmp(builder, predicates[instr->op].integer, left, right, "");
    return LLVMBuildSExt(builder, result, type_of(translator, instr->type), "");
}

static LLVMValueRef build_fits(Translator *translator, const IrInstr *instr) {
    LLVMValueRef left = integer_operand(translator, instr, 0);
    LLVMValueRef arguments[] = {left, integer_operand(translator, instr, 1)};
    LLVMTypeRef type = LLVMTypeOf(left);
    LLVMValueRef pair = llvm_call_intrinsic(translator->module, intrinsics[instr->op], &type, 1, arguments, 2);
    return LLVMBuildNot(translator->builder, LLVMBuildExtractValue(translator->builder, pair, 1, ""), "");
}

static LLVMValueRef build_high_product(Translator *translator, const IrInstr *instr) {
    LLVMBuilderRef builder = translator->builder;
    uint32_t bits = 8 * ir_type_size(ir_lane_type(instr->type)), lanes = ir_lane_count(instr->type);
    LLVMValueRef shift =
        constant_splat(LLVMConstInt(LLVMIntTypeInContext(translator->module->context, 2 * bits), bits, false), lanes);
    LLVMValueRef left = LLVMBuildZExt(builder, operand(translator, instr, 0), LLVMTypeOf(shift), "");
    LLVMValueRef right = LLVMBuildZExt(builder, operand(translator, instr, 1), LLVMTypeOf(shift), "");
    LLVMValueRef high = LLVMBuildLShr(builder, LLVMBuildNUWMul(builder, left, right, ""), shift, "");
    return LLVMBuildTrunc(builder, high, type_of(translator, instr->type), "");
}

static LLVMValueRef build_resize(Translator *translator, const IrInstr *instr) {
    LLVMValueRef resized =
        LLVMBuildIntCast2(translator->builder, integer_operand(translator, instr, 0),
                          type_of(translator, integer_type_like(instr->type)), instr->op == IR_SIGN_EXTEND, "");
    return from_integer(translator, resized, instr->type);
}

static LLVMValueRef build_bitcast(Translator *translator, const IrInstr *instr) {
    IrType from = operand_type(translator, instr, 0), to = instr->type;
    if (ir_lane_type(from) == IR_BOOL || ir_lane_type(to) == IR_BOOL)
        return build_resize(translator, instr);
    LLVMValueRef value =
        ir_lane_type(from) == IR_PTR ? integer_operand(translator, instr, 0) : operand(translator, instr, 0);
    if (ir_lane_type(to) == IR_PTR)
        value = LLVMBuildBitCast(translator->builder, value, type_of(translator, integer_type_like(to)), "");
    return from_integer(translator, value, to);
}

static LLVMValueRef build_float_to_integer(Translator *translator, const IrInstr *instr) {
    LLVMValueRef value = operand(translator, instr, 0);
    LLVMTypeRef types[] = {type_of(translator, instr->type), LLVMTypeOf(value)};
    return llvm_call_intrinsic(translator->module, intrinsics[instr->op], types, 2, &value, 1);
}

// One i1 for each lane of the operand.
static LLVMValueRef lane_signs(Translator *translator, const IrInstr *instr, uint32_t index) {
    if (ir_lane_type(operand_type(translator, instr, index)) == IR_BOOL)
        return operand(translator, instr, index);
    LLVMValueRef lanes = integer_operand(translator, instr, index);
    return LLVMBuildICmp(translator->builder, LLVMIntSLT, lanes, LLVMConstNull(LLVMTypeOf(lanes)), "");
}

static LLVMValueRef build_sign_bits(Translator *translator, const IrInstr *instr) {
    LLVMTypeRef bits =
        LLVMIntTypeInContext(translator->module->context, ir_lane_count(operand_type(translator, instr, 0)));
    LLVMValueRef signs = LLVMBuildBitCast(translator->builder, lane_signs(translator, instr, 0), bits, "");
    return LLVMBuildIntCast2(translator->builder, signs, type_of(translator, instr->type), false, "");
}

static LLVMValueRef build_splat(Translator *translator, const IrInstr *instr) {
    LLVMValueRef nothing = LLVMGetPoison(type_of(translator, instr->type));
    LLVMValueRef first = LLVMBuildInsertElement(translator->builder, nothing, operand(translator, instr, 0),
                                                llvm_integer(translator->module, IR_I32, 0), "");
    LLVMValueRef zeros = LLVMConstNull(type_of(translator, ir_vector_type(IR_I32, ir_lane_count(instr->type))));
    return LLVMBuildShuffleVector(translator->builder, first, nothing, zeros, "");
}

static LLVMValueRef *all_operands(Translator *translator, const IrInstr *instr) {
    LLVMValueRef *values = arena_new(&translator->arena, LLVMValueRef, instr->value_count);
    for (uint32_t i = 0; i < instr->value_count; i++)
        values[i] = operand(translator, instr, i);
    return values;
}

static LLVMValueRef build_choice(Translator *translator, const IrInstr *instr) {
    LLVMBuilderRef builder = translator->builder;
    LLVMValueRef *values = all_operands(translator, instr);
    switch (instr->op) {
    case IR_SELECT: return LLVMBuildSelect(builder, lane_signs(translator, instr, 0), values[1], values[2], "");
    case IR_EXTRACT: return LLVMBuildExtractElement(builder, values[0], values[1], "");
    case IR_INSERT: return LLVMBuildInsertElement(builder, values[0], values[1], values[2], "");
    default:
        return LLVMBuildShuffleVector(builder, values[0], values[1],
                                      LLVMConstVector(values + 2, instr->value_count - 2), "");
    }
}

// LLVM may move an instruction that it thinks harmless out of a loop, and so above a test of the processor. It cannot
// move one whose operand comes from empty assembly with side effects.
LLVMValueRef pin_value(LlvmModule *module, LLVMValueRef value) {
    LLVMTypeRef argument = LLVMTypeOf(value), type = LLVMFunctionType(argument, &argument, 1, false);
    const char *constraints = arena_format(&module->arena, "=%s,0", llvm_register_class(value));
    LLVMValueRef call = llvm_build_assembly(module, "", constraints, type, &value);
    llvm_add_attribute(module, call, ATTRIBUTE_ONLY_READS);
    return call;
}

static LLVMValueRef build_intrinsic_assembly(LlvmModule *module, const char *text, LLVMTypeRef type,
                                             LLVMValueRef *arguments) {
    const char *vector = processor->vector_constraint;
    LLVMValueRef call = llvm_build_assembly(
        module, text, arena_format(&module->arena, "=%s,0,%s,%s", vector, vector, vector), type, arguments);
    llvm_add_attribute(module, call, ATTRIBUTE_ONLY_READS);
    return call;
}

// These intrinsics take a mask of truth values, for which the IR has a vector that counts by its sign bits.
static const struct {
    const char *infix;
    uint32_t operand;
} masks[] = {{".masked.load.", 1},          {".masked.expandload.", 1}, {".masked.store.", 2},
             {".masked.compressstore.", 2}, {".mask.expand.", 2},       {".mask.compress.", 2}};

// LLVM gives a new declaration its attributes only if the name and the signature are those of an intrinsic.
static LLVMValueRef build_intrinsic(Translator *translator, const IrInstr *instr) {
    LlvmModule *module = translator->module;
    LLVMValueRef *arguments = all_operands(translator, instr);
    for (size_t i = 0; i < COUNT_OF(masks); i++)
        if (strstr(instr->text, masks[i].infix) && masks[i].operand < instr->value_count)
            arguments[masks[i].operand] = lane_signs(translator, instr, masks[i].operand);
    LLVMTypeRef *types = arena_new(&translator->arena, LLVMTypeRef, instr->value_count);
    for (uint32_t i = 0; i < instr->value_count; i++)
        types[i] = LLVMTypeOf(arguments[i]);
    LLVMTypeRef type = LLVMFunctionType(type_of(translator, instr->type), types, instr->value_count, false);
    const char *assembly = processor->intrinsic_assembly ? processor->intrinsic_assembly(instr->text) : NULL;
    if (assembly)
        return build_intrinsic_assembly(module, assembly, type, arguments);
    LLVMValueRef function = LLVMGetNamedFunction(module->llvm, instr->text);
    if (!function)
        function = LLVMAddFunction(module->llvm, instr->text, type);
    if (!LLVMGetIntrinsicID(function) || LLVMGlobalGetValueType(function) != type ||
        !LLVMGetAttributeCountAtIndex(function, (LLVMAttributeIndex)LLVMAttributeFunctionIndex))
        llvm_fail(module, codegen_error("%s: LLVM has no intrinsic %s with these operands", translator->symbol->name,
                                        instr->text));
    if ((module->job->upper_cpu || processor->always_tests) && processor->is_tested(instr->text))
        arguments[0] = pin_value(module, arguments[0]);
    LLVMValueRef call = LLVMBuildCall2(translator->builder, type, function, arguments, instr->value_count, "");
    locate(translator, call, instr);
    return call;
}

LLVMValueRef translate_arithmetic(Translator *translator, const IrInstr *instr) {
    if (opcodes[instr->op].integer)
        return build_binary(translator, instr);
    if (predicates[instr->op].integer)
        return build_comparison(translator, instr);
    if (instr->op >= IR_ADD_FITS && instr->op <= IR_UMUL_FITS)
        return build_fits(translator, instr);

    LLVMBuilderRef builder = translator->builder;
    LLVMTypeRef type = type_of(translator, instr->type);
    switch (instr->op) {
    case IR_NEG: return build_negation(translator, instr);
    case IR_UMUL_HIGH: return build_high_product(translator, instr);
    case IR_TRUNCATE:
    case IR_ZERO_EXTEND:
    case IR_SIGN_EXTEND: return build_resize(translator, instr);
    case IR_BITCAST: return build_bitcast(translator, instr);
    case IR_INT_TO_FLOAT: return LLVMBuildSIToFP(builder, integer_operand(translator, instr, 0), type, "");
    case IR_UINT_TO_FLOAT: return LLVMBuildUIToFP(builder, integer_operand(translator, instr, 0), type, "");
    case IR_FLOAT_TO_INT:
    case IR_FLOAT_TO_UINT: return build_float_to_integer(translator, instr);
    case IR_FLOAT_RESIZE: return LLVMBuildFPCast(builder, operand(translator, instr, 0), type, "");
    case IR_SPLAT: return build_splat(translator, instr);
    case IR_SIGN_BITS: return build_sign_bits(translator, instr);
    case IR_SELECT:
    case IR_EXTRACT:
    case IR_INSERT:
    case IR_SHUFFLE: return build_choice(translator, instr);
    case IR_INTRINSIC: return build_intrinsic(translator, instr);
    default: internal_error("code generation does not know %s", ir_op_names[instr->op]);
    }
}

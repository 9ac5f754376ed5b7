// Addresses, loads, stores, atomics, and what the collector needs: polls and keeping values alive.
#include "codegen/ir/edit.h"
#include "codegen/llvm/late.h"
#include "codegen/llvm/translate.h"

static LLVMValueRef build_offset(Translator *translator, const IrInstr *instr) {
    LLVMValueRef base = operand(translator, instr, 0), bytes = operand(translator, instr, 1);
    // To LLVM an object starts at its symbol, but a prefix may lie before that.
    bool is_inside = instr->flags & IR_NO_WRAP && !LLVMIsAConstant(base);
    return LLVMBuildGEPWithNoWrapFlags(translator->builder, translator->module->types[IR_I8], base, &bytes, 1, "",
                                       is_inside ? LLVMGEPFlagInBounds : 0);
}

// An IR_BOOL takes a byte.
static LLVMTypeRef stored_type(Translator *translator, IrType type) {
    return llvm_type(translator->module, type == IR_BOOL ? IR_I8 : type);
}

// It takes no instruction on x64.
static LLVMValueRef build_light_fence(Translator *translator) {
    return LLVMBuildFence(translator->builder, LLVMAtomicOrderingAcquireRelease, false, "");
}

// No vector access is atomic, so a volatile one gets its order from a fence, which its caller adds.
static bool needs_fence(const IrInstr *instr, IrType type) {
    return instr->flags & IR_VOLATILE && ir_lane_count(type) > 1;
}

// A collection changes cursors and cards, so LLVM must not remember them. That also hides from it that one object is
// allocated at the end of another, which would make the first look like the base of the second.
static bool must_stay_in_place(const Translator *translator, const IrInstr *instr) {
    return instr->flags & IR_VOLATILE || instr->alias == IR_ALIAS_RUNTIME || instr->alias == IR_ALIAS_CARD ||
           (instr->op == IR_LOAD && ir_tests_for_null(translator->function, instr));
}

static void describe_access(Translator *translator, LLVMValueRef access, const IrInstr *instr, IrType type,
                            LLVMAtomicOrdering ordering) {
    bool is_atomic = instr->flags & IR_VOLATILE && ir_lane_count(type) == 1;
    LLVMSetAlignment(access, is_atomic ? ir_type_size(type) : 1);
    if (is_atomic)
        LLVMSetOrdering(access, ordering);
    if (must_stay_in_place(translator, instr))
        LLVMSetVolatile(access, true);
    llvm_set_alias(translator->module, access, instr->alias);
    locate(translator, access, instr);
}

static void describe_loaded_value(LlvmModule *module, LLVMValueRef load, const IrInstr *instr) {
    if (instr->flags & IR_NOT_NULL && instr->type == IR_PTR)
        llvm_set_metadata(module, load, METADATA_NOT_NULL, NULL, 0);
    if (instr->flags & IR_NOT_NEGATIVE && instr->type >= IR_I8 && instr->type <= IR_I64) {
        int64_t sign_bit = (int64_t)(1ULL << (8 * ir_type_size(instr->type) - 1));
        LLVMMetadataRef range[] = {LLVMValueAsMetadata(llvm_integer(module, instr->type, 0)),
                                   LLVMValueAsMetadata(llvm_integer(module, instr->type, sign_bit))};
        llvm_set_metadata(module, load, METADATA_RANGE, range, COUNT_OF(range));
    }
}

static LLVMValueRef build_load(Translator *translator, const IrInstr *instr) {
    LLVMBuilderRef builder = translator->builder;
    LLVMValueRef load =
        LLVMBuildLoad2(builder, stored_type(translator, instr->type), operand(translator, instr, 0), "");
    describe_access(translator, load, instr, instr->type, LLVMAtomicOrderingAcquire);
    describe_loaded_value(translator->module, load, instr);
    if (needs_fence(instr, instr->type))
        build_light_fence(translator);
    return instr->type == IR_BOOL ? LLVMBuildIsNotNull(builder, load, "") : load;
}

static LLVMValueRef build_store(Translator *translator, const IrInstr *instr) {
    IrType type = operand_type(translator, instr, 1);
    LLVMValueRef value =
        LLVMBuildZExt(translator->builder, operand(translator, instr, 1), stored_type(translator, type), "");
    if (needs_fence(instr, type))
        build_light_fence(translator);
    LLVMValueRef store = LLVMBuildStore(translator->builder, value, operand(translator, instr, 0));
    describe_access(translator, store, instr, type, LLVMAtomicOrderingRelease);
    return store;
}

static LLVMValueRef build_bulk(Translator *translator, const IrInstr *instr) {
    LLVMValueRef target = operand(translator, instr, 0), source = operand(translator, instr, 1);
    LLVMValueRef size = operand(translator, instr, 2);
    LLVMValueRef call = instr->op == IR_COPY ? LLVMBuildMemMove(translator->builder, target, 1, source, 1, size)
                                             : LLVMBuildMemSet(translator->builder, target, source, size, 1);
    locate(translator, call, instr);
    return call;
}

static LLVMValueRef build_stack_allocation(Translator *translator, const IrInstr *instr) {
    LLVMValueRef memory =
        LLVMBuildArrayAlloca(translator->builder, translator->module->types[IR_I8], operand(translator, instr, 0), "");
    LLVMSetAlignment(memory, 16);
    return memory;
}

// Floats are exchanged and compared by their bits. A reference stays a pointer, so that LLVM sees where it goes.
static LLVMValueRef build_atomic(Translator *translator, const IrInstr *instr) {
    static const LLVMAtomicRMWBinOp operations[] = {[IR_EXCHANGE] = LLVMAtomicRMWBinOpXchg,
                                                    [IR_FETCH_ADD] = LLVMAtomicRMWBinOpAdd,
                                                    [IR_FETCH_AND] = LLVMAtomicRMWBinOpAnd,
                                                    [IR_FETCH_OR] = LLVMAtomicRMWBinOpOr};
    const LLVMAtomicOrdering order = LLVMAtomicOrderingSequentiallyConsistent;
    LLVMBuilderRef builder = translator->builder;
    IrType type = operand_type(translator, instr, 1);
    bool is_pointer = type == IR_PTR && (instr->op == IR_EXCHANGE || instr->op == IR_COMPARE_EXCHANGE);
    LLVMValueRef values[3] = {operand(translator, instr, 0)};
    for (uint32_t i = 1; i < instr->value_count && i < COUNT_OF(values); i++)
        values[i] =
            is_pointer ? operand(translator, instr, i) : to_integer(translator, operand(translator, instr, i), type);

    bool compares = instr->op == IR_COMPARE_EXCHANGE;
    LLVMValueRef old = compares
                           ? LLVMBuildAtomicCmpXchg(builder, values[0], values[2], values[1], order, order, false)
                           : LLVMBuildAtomicRMW(builder, operations[instr->op], values[0], values[1], order, false);
    locate(translator, old, instr);
    if (compares)
        old = LLVMBuildExtractValue(builder, old, 0, "");
    return is_pointer ? old : from_integer(translator, old, type);
}

static void translate_poll(Translator *translator) {
    LLVMBasicBlockRef next = add_next_block(translator);
    build_poll(translator->module, next);
    LLVMPositionBuilderAtEnd(translator->builder, next);
}

LLVMValueRef translate_memory_access(Translator *translator, const IrInstr *instr) {
    switch (instr->op) {
    case IR_OFFSET: return build_offset(translator, instr);
    case IR_LOAD: return build_load(translator, instr);
    case IR_STORE: return build_store(translator, instr);
    case IR_COPY:
    case IR_FILL: return build_bulk(translator, instr);
    case IR_STACK_ALLOCATE: return build_stack_allocation(translator, instr);
    case IR_EXCHANGE:
    case IR_FETCH_ADD:
    case IR_FETCH_AND:
    case IR_FETCH_OR:
    case IR_COMPARE_EXCHANGE: return build_atomic(translator, instr);
    case IR_FENCE:
        return instr->flags & IR_VOLATILE
                   ? LLVMBuildFence(translator->builder, LLVMAtomicOrderingSequentiallyConsistent, false, "")
                   : build_light_fence(translator);
    case IR_KEEP_ALIVE: build_opaque_use(translator->module, operand(translator, instr, 0)); return NULL;
    case IR_POLL: translate_poll(translator); return NULL;
    default: internal_error("code generation does not know %s", ir_op_names[instr->op]);
    }
}

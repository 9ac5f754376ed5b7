// Calls, checks and exception regions.
#include "codegen/ir/checks.h"
#include "codegen/llvm/translate.h"
#include "codegen/processor.h"
#include "runtime/format/abi.h"

// More than two results need Swift's convention, which is C's except that it returns up to four in registers.
unsigned calling_convention(IrResults results) {
    return ir_result_count(results) <= 2 ? LLVMCCallConv : LLVMSwiftCallConv;
}

static LLVMTypeRef call_type(Translator *translator, LLVMValueRef *arguments, uint32_t count, IrResults results) {
    LLVMTypeRef *types = arena_new(&translator->arena, LLVMTypeRef, count);
    for (uint32_t i = 0; i < count; i++)
        types[i] = LLVMTypeOf(arguments[i]);
    return LLVMFunctionType(llvm_results_type(translator->module, results), types, count, false);
}

typedef struct {
    const char *runtime_function; // or else the code is the operand before the arguments
    uint32_t first_argument;
    IrResults results;
    uint16_t flags;
    bool adds_selector; // a meaningless one, only so that the call has the type of the current function
} CallShape;

static LLVMValueRef callee_of(Translator *translator, const IrInstr *instr, CallShape shape, LLVMTypeRef type) {
    if (shape.runtime_function)
        return llvm_runtime_symbol(translator->module, shape.runtime_function, type);
    return operand(translator, instr, shape.first_argument - 1);
}

static void set_call_attributes(Translator *translator, LLVMValueRef call, CallShape shape) {
    LlvmModule *module = translator->module;
    LLVMSetInstructionCallConv(call, calling_convention(shape.results));
    if (ir_has_indirect_result(shape.results))
        llvm_add_attribute_at(module, call, 1, ATTRIBUTE_INDIRECT_RESULT);
    if (shape.flags & IR_NO_THROW)
        llvm_add_attribute(module, call, ATTRIBUTE_NO_UNWIND);
    if (shape.flags & IR_ALLOCATES)
        llvm_add_attribute(module, call, ATTRIBUTE_ALLOCATES);
    if (shape.flags & IR_NO_RETURN)
        llvm_add_attribute(module, call, ATTRIBUTE_NO_RETURN);
    if (shape.flags & (IR_NO_RETURN | IR_UNLIKELY))
        llvm_add_attribute(module, call, ATTRIBUTE_COLD);
    if (shape.flags & IR_NOT_NULL && LLVMTypeOf(call) == module->types[IR_PTR])
        llvm_add_attribute_at(module, call, LLVMAttributeReturnIndex, ATTRIBUTE_NOT_NULL);
    if (translator->scope) // two calls merged into one would lose their frames
        llvm_add_attribute(module, call, ATTRIBUTE_NO_MERGE);
}

// In a region this is an invoke, after which the builder stands in a new block.
static LLVMValueRef build_call(Translator *translator, const IrInstr *instr, CallShape shape) {
    uint32_t count = instr->value_count - shape.first_argument;
    LLVMValueRef *arguments = arena_new(&translator->arena, LLVMValueRef, count + 1);
    for (uint32_t i = 0; i < count; i++)
        arguments[i] = operand(translator, instr, shape.first_argument + i);
    if (shape.adds_selector)
        arguments[count++] = LLVMGetUndef(translator->module->types[IR_PTR]);
    LLVMTypeRef type = call_type(translator, arguments, count, shape.results);
    LLVMValueRef callee = callee_of(translator, instr, shape, type);
    LLVMValueRef call = NULL;
    if (translator->region && !(shape.flags & IR_NO_THROW)) {
        IrBlockId handler = translator->function->regions.items[translator->region].handler;
        if (!translator->blocks[handler].is_reached)
            internal_error("%s has a block in a region that is never entered", translator->symbol->name);
        LLVMBasicBlockRef next = add_next_block(translator);
        call = LLVMBuildInvoke2(translator->builder, type, callee, arguments, count, next,
                                translator->blocks[handler].first, "");
        LLVMPositionBuilderAtEnd(translator->builder, next);
    } else {
        call = LLVMBuildCall2(translator->builder, type, callee, arguments, count, "");
        LLVMSetTailCallKind(call, LLVMTailCallKindNoTail);
    }
    set_call_attributes(translator, call, shape);
    if (shape.flags & IR_SELECTS || shape.adds_selector)
        llvm_add_attribute_at(translator->module, call, count, ATTRIBUTE_NEST);
    locate(translator, call, instr);
    return call;
}

// LLVM lets a tail call be demanded only between equal signatures. For others it makes one whenever the callee takes
// no arguments on the stack.
LLVMValueRef translate_call(Translator *translator, const IrInstr *instr, bool is_tail) {
    CallShape shape = {.first_argument = 1, .results = instr->results, .flags = instr->flags};
    shape.adds_selector = is_tail && translator->shape->selects_in_tail_call && !(instr->flags & IR_SELECTS);
    LLVMValueRef call = build_call(translator, instr, shape);
    if (is_tail) {
        bool is_same = LLVMGetCalledFunctionType(call) == LLVMGlobalGetValueType(translator->llvm);
        LLVMSetTailCallKind(call, is_same ? LLVMTailCallKindMustTail : LLVMTailCallKindTail);
    }
    return call;
}

// Checks that would make the same call share a block. Their arguments dominate each of them, and so the block.
static Key failure_key(Translator *translator, const IrInstr *instr) {
    uint64_t seed =
        (uint64_t)translator->region << 33 | (uint64_t)instr->position << 1 | !!(instr->flags & IR_TESTS_ADDRESS);
    return key_of_bytes(ir_values(translator->function, instr) + 1, (instr->value_count - 1) * sizeof(IrValue), seed);
}

void translate_check(Translator *translator, const IrInstr *instr) {
    MapValue *failure = map_at(&translator->failure_blocks, failure_key(translator, instr));
    bool is_new = !failure->pointer;
    if (is_new)
        failure->pointer = LLVMAppendBasicBlockInContext(translator->module->context, translator->llvm, "");
    LLVMBasicBlockRef next = add_next_block(translator);
    build_branch(translator, operand(translator, instr, 0), next, failure->pointer, IR_LIKELY);
    if (is_new) {
        LLVMPositionBuilderAtEnd(translator->builder, failure->pointer);
        LLVMValueRef call = build_call(translator, instr, (CallShape){.first_argument = 2, .flags = IR_NO_RETURN});
        if (instr->flags & IR_THROWS_FOR_NULL)
            llvm_add_attribute(translator->module, call, ATTRIBUTE_THROWS_FOR_NULL);
        if (instr->flags & IR_TESTS_ADDRESS)
            llvm_add_attribute(translator->module, call, ATTRIBUTE_TESTS_ADDRESS);
        LLVMBuildUnreachable(translator->builder);
    }
    LLVMPositionBuilderAtEnd(translator->builder, next);
}

LLVMValueRef translate_catch(Translator *translator, const IrInstr *instr) {
    return build_call(translator, instr, (CallShape){"ilc_catch", .results = {{IR_PTR}}});
}

void translate_resume(Translator *translator, const IrInstr *instr) {
    build_call(translator, instr, (CallShape){"ilc_resume", .flags = IR_NO_RETURN});
    LLVMBuildUnreachable(translator->builder);
}

static LLVMValueRef recover_shared_slot(Translator *translator, LLVMValueRef frame_pointer) {
    LlvmModule *module = translator->module;
    if (!processor->escape_assembly) {
        LLVMValueRef arguments[] = {translator->llvm, frame_pointer, llvm_integer(module, IR_I32, 0)};
        return llvm_call_intrinsic(module, "llvm.localrecover", NULL, 0, arguments, 3);
    }
    const char *label =
        arena_format(&module->arena, "\".L%s$$frame_escape_0\"", LLVMGetValueName2(translator->llvm, &(size_t){0}));
    LLVMValueRef offset =
        llvm_build_assembly(module, arena_format(&module->arena, processor->escape_assembly, label, label), "=r",
                            LLVMFunctionType(module->types[IR_I64], NULL, 0, false), NULL);
    return LLVMBuildGEP2(module->builder, module->types[IR_I8], frame_pointer, &offset, 1, "");
}

// Makes void *locator(void *frame_pointer), which gives the shared slot of the current function.
static LLVMValueRef make_locator(Translator *translator) {
    LlvmModule *module = translator->module;
    LLVMTypeRef pointer = module->types[IR_PTR];
    LLVMValueRef locator = LLVMAddFunction(module->llvm, "", LLVMFunctionType(pointer, &pointer, 1, false));
    LLVMSetLinkage(locator, LLVMPrivateLinkage);
    const char *section = LLVMGetValueName2(translator->llvm, &(size_t){0});
    LLVMSetSection(locator, arena_format(&module->arena, ".text.locator.%s", section));
    llvm_add_attribute(module, locator, ATTRIBUTE_NO_UNWIND);
    llvm_add_attribute(module, locator, ATTRIBUTE_SMALL);

    LLVMBasicBlockRef current = LLVMGetInsertBlock(module->builder);
    LLVMMetadataRef location = LLVMGetCurrentDebugLocation2(module->builder);
    LLVMPositionBuilderAtEnd(module->builder, LLVMAppendBasicBlockInContext(module->context, locator, ""));
    LLVMSetCurrentDebugLocation2(module->builder, NULL);
    LLVMBuildRet(module->builder, translator->function->shared_slot
                                      ? recover_shared_slot(translator, LLVMGetParam(locator, 0))
                                      : LLVMConstNull(pointer));
    LLVMPositionBuilderAtEnd(module->builder, current);
    LLVMSetCurrentDebugLocation2(module->builder, location);
    return locator;
}

// The distance from a field of the region to the target, or zero for no target.
static LLVMValueRef distance_to(LlvmModule *module, LLVMValueRef target, LLVMValueRef region, size_t field) {
    if (!target)
        return llvm_integer(module, IR_I32, 0);
    LLVMTypeRef word = module->types[IR_I64];
    LLVMValueRef offset = llvm_integer(module, IR_I64, (int64_t)field);
    LLVMValueRef from = LLVMConstPtrToInt(LLVMConstGEP2(module->types[IR_I8], region, &offset, 1), word);
    return LLVMConstTrunc(LLVMConstSub(LLVMConstPtrToInt(target, word), from), module->types[IR_I32]);
}

// The region's IlcRegion.
static LLVMValueRef region_constant(Translator *translator, IrRegionId id) {
    static const IlcRegionKind kinds[] = {[IR_REGION_CATCH] = ILC_REGION_CATCH,
                                          [IR_REGION_FILTER] = ILC_REGION_FILTER,
                                          [IR_REGION_CLEANUP] = ILC_REGION_CLEANUP,
                                          [IR_REGION_BOUNDARY] = ILC_REGION_BOUNDARY};
    if (!id || translator->regions[id])
        return translator->regions[id];
    LlvmModule *module = translator->module;
    const IrRegion *region = &translator->function->regions.items[id];
    LLVMValueRef parent = region_constant(translator, region->parent);
    LLVMValueRef subject = region->symbol ? llvm_mention(module, translator->shape, region->symbol) : NULL;
    LLVMValueRef locator = NULL;
    if (region->kind == IR_REGION_FILTER)
        locator = translator->locator = translator->locator ? translator->locator : make_locator(translator);

    LLVMTypeRef field_type = module->types[IR_I32];
    LLVMValueRef global = LLVMAddGlobal(module->llvm, LLVMArrayType2(field_type, sizeof(IlcRegion) / 4), "");
    LLVMValueRef fields[] = {llvm_integer(module, IR_I32, kinds[region->kind]),
                             distance_to(module, parent, global, offsetof(IlcRegion, parent)),
                             distance_to(module, subject, global, offsetof(IlcRegion, subject)),
                             distance_to(module, locator, global, offsetof(IlcRegion, locator))};
    _Static_assert(COUNT_OF(fields) == sizeof(IlcRegion) / 4, "each field of IlcRegion is written");
    LLVMSetInitializer(global, LLVMConstArray2(field_type, fields, COUNT_OF(fields)));
    LLVMSetGlobalConstant(global, true);
    LLVMSetLinkage(global, LLVMPrivateLinkage);
    LLVMSetAlignment(global, _Alignof(IlcRegion));
    return translator->regions[id] = global;
}

LLVMValueRef translate_landing(Translator *translator, IrRegionId region) {
    if (!region)
        internal_error("%s has a landing outside a handler", translator->symbol->name);
    LLVMTypeRef type = llvm_results_type(translator->module, (IrResults){{IR_PTR, IR_I32}});
    LLVMValueRef pad = LLVMBuildLandingPad(translator->builder, type, NULL, 1, "");
    LLVMAddClause(pad, region_constant(translator, region));
    return LLVMBuildExtractValue(translator->builder, pad, 0, "");
}

// Blocks, phis and terminators. Blocks are translated in the order in which a search from the entry finds them, so each
// comes after its dominators and every operand is ready. Phis get their inputs last. A value that belongs to no block,
// such as a constant, is made where it is used.
#include <llvm-c/Comdat.h>
#include <llvm-c/DebugInfo.h>

#include "codegen/ir/case_odds.h"
#include "codegen/ir/halves.h"
#include "codegen/llvm/extract.h"
#include "codegen/llvm/late.h"
#include "codegen/llvm/translate.h"
#include "codegen/processor.h"
#include "runtime/format/abi.h"

typedef VEC(IrBlockId) BlockList;

// What decides a function's attributes.
typedef struct {
    bool may_fault, has_tail_call, has_region, has_widest_vector;
    bool has_site, sites_differ;
    SiteId site; // of its first call
} Survey;

// A COMDAT group of its own makes LLVM give the function, its jump tables and its call sites separate sections.
// A shared body takes its table as one more parameter. A function whose tail call passes a selector declares that
// parameter too, since LLVM promises a tail call only between equal signatures.
static LLVMValueRef declare_function(LlvmModule *module, uint32_t number, const IrFunction *function,
                                     const Shape *shape) {
    bool takes_nest = shape->entry_count || shape->selects_in_tail_call;
    uint32_t count = function->params.count;
    LLVMTypeRef *params = arena_new(&module->arena, LLVMTypeRef, count + 1);
    for (uint32_t i = 0; i < count; i++)
        params[i] = llvm_type(module, function->params.items[i]);
    params[count] = module->types[IR_PTR];
    LLVMTypeRef type =
        LLVMFunctionType(llvm_results_type(module, function->results), params, count + takes_nest, false);
    const char *name = llvm_name(module, FUNCTION_PREFIX, number, function->symbol);
    LLVMValueRef llvm = LLVMAddFunction(module->llvm, name, type);
    LLVMSetVisibility(llvm, LLVMHiddenVisibility);
    LLVMSetComdat(llvm, LLVMGetOrInsertComdat(module->llvm, name));
    if (ir_has_indirect_result(function->results))
        llvm_add_attribute_at(module, llvm, 1, ATTRIBUTE_INDIRECT_RESULT);
    if (takes_nest)
        llvm_add_attribute_at(module, llvm, count + 1, ATTRIBUTE_NEST);
    return llvm;
}

static LLVMValueRef make_floating(Translator *translator, const IrInstr *instr) {
    switch (instr->op) {
    case IR_CONST: return build_constant(translator->module, instr->type, instr->number);
    case IR_SYMBOL: // an integer if it stands for an offset
        return LLVMConstPointerCast(llvm_mention(translator->module, translator->shape, instr->symbol),
                                    translator->module->types[instr->type]);
    case IR_SLOT: return translator->slots[instr->number];
    case IR_PARAM:
        if (instr->flags & IR_NOT_NULL && instr->type == IR_PTR)
            llvm_add_attribute_at(translator->module, translator->llvm, instr->number + 1, ATTRIBUTE_NOT_NULL);
        return LLVMGetParam(translator->llvm, instr->number);
    default: internal_error("%s uses a %s that has no value there", translator->symbol->name, ir_op_names[instr->op]);
    }
}

// Each entry is a distance from the start of the table.
static LLVMValueRef look_up(Translator *translator, uint32_t entry) {
    LlvmModule *module = translator->module;
    LLVMBuilderRef builder = translator->builder;
    LLVMValueRef table = LLVMGetLastParam(translator->llvm), index = llvm_integer(module, IR_I64, entry);
    LLVMValueRef place = LLVMBuildGEP2(builder, module->types[IR_I32], table, &index, 1, "");
    LLVMValueRef distance = LLVMBuildLoad2(builder, module->types[IR_I32], place, "");
    llvm_set_metadata(module, distance, METADATA_INVARIANT, NULL, 0);
    distance = LLVMBuildSExt(builder, distance, module->types[IR_I64], "");
    return LLVMBuildGEP2(builder, module->types[IR_I8], table, &distance, 1, "");
}

LLVMValueRef value_of(Translator *translator, IrValue value) {
    if (translator->values[value])
        return translator->values[value];
    const Shape *shape = translator->shape;
    const IrSymbol *symbol = shape->entry_count ? ir_symbol_of(translator->function, value) : NULL;
    uint32_t entry = symbol ? shape->mentions.items[shape_mention_number(shape, symbol)].entry : 0;
    if (entry)
        return look_up(translator, entry - 1);
    return translator->values[value] = make_floating(translator, ir_instr(translator->function, value));
}

// A phi's input is made at the end of the block that it comes from.
static LLVMValueRef phi_input(Translator *translator, const IrInstr *phi, uint32_t index) {
    LLVMBasicBlockRef from = translator->blocks[ir_blocks(translator->function, phi)[index]].last;
    LLVMBasicBlockRef current = LLVMGetInsertBlock(translator->builder);
    LLVMMetadataRef location = LLVMGetCurrentDebugLocation2(translator->builder);
    LLVMPositionBuilderBefore(translator->builder, LLVMGetBasicBlockTerminator(from));
    LLVMValueRef input = operand(translator, phi, index);
    LLVMPositionBuilderAtEnd(translator->builder, current);
    LLVMSetCurrentDebugLocation2(translator->builder, location);
    return input;
}

static LLVMMetadataRef location_of(const Translator *translator, const IrInstr *instr) {
    return LLVMDIBuilderCreateDebugLocation(translator->module->context, instr->position + 1, 0, translator->scope,
                                            NULL);
}

void locate(Translator *translator, LLVMValueRef instruction, const IrInstr *instr) {
    if (translator->scope && has_frame(instr))
        LLVMInstructionSetDebugLoc(instruction, location_of(translator, instr));
}

LLVMBasicBlockRef add_next_block(Translator *translator) {
    LLVMBasicBlockRef block = LLVMCreateBasicBlockInContext(translator->module->context, "");
    LLVMInsertExistingBasicBlockAfterInsertBlock(translator->builder, block);
    return block;
}

enum { EVEN_WEIGHT = 1000 }; // LLVM's weights are integers, so odds are scaled to keep three decimals

void build_branch(Translator *translator, LLVMValueRef condition, LLVMBasicBlockRef if_true, LLVMBasicBlockRef if_false,
                  uint16_t flags) {
    LlvmModule *module = translator->module;
    LLVMValueRef branch = LLVMBuildCondBr(translator->builder, condition, if_true, if_false);
    if (flags & (IR_LIKELY | IR_UNLIKELY))
        LLVMSetMetadata(branch, module->metadata_kinds[METADATA_WEIGHTS],
                        flags & IR_LIKELY ? module->likely : module->unlikely);
    else if (flags >> IR_ODDS_SHIFT)
        LLVMSetMetadata(branch, module->metadata_kinds[METADATA_WEIGHTS],
                        llvm_branch_weights(module, (int64_t)(ir_odds(flags) * EVEN_WEIGHT), EVEN_WEIGHT));
}

static bool is_begun(const IrFunction *function, IrBlockId block) {
    return function->blocks.items[block].end != 0;
}

static BlockList find_blocks(Translator *translator) {
    const IrFunction *function = translator->function;
    BlockList order = {0};
    vec_push(&order, IR_ENTRY);
    translator->blocks[IR_ENTRY].is_reached = true;
    for (uint32_t next = 0; next < order.count; next++) {
        if (!is_begun(function, order.items[next]))
            continue;
        const IrInstr *terminator = ir_terminator(function, order.items[next]);
        for (uint32_t i = 0; i < terminator->block_count; i++) {
            IrBlockId target = ir_blocks(function, terminator)[i];
            if (!translator->blocks[target].is_reached)
                vec_push(&order, target);
            translator->blocks[target].is_reached = true;
        }
    }
    return order;
}

static Survey survey_blocks(Translator *translator, const BlockList *order) {
    Survey survey = {0};
    vec_each (block, order) {
        ir_each_instr (value, translator->function, *block) {
            const IrInstr *instr = ir_instr(translator->function, value);
            survey.may_fault |= (instr->flags & IR_MAY_FAULT) != 0;
            survey.has_tail_call |= instr->op == IR_CALL && instr->flags & IR_TAIL;
            survey.has_widest_vector |= ir_type_size(instr->type) == IR_WIDEST_SIZE;
            survey.has_region |= instr->op == IR_LANDING;
            if (has_frame(instr)) {
                survey.site = survey.has_site ? survey.site : instr->position;
                survey.has_site = true;
                survey.sites_differ |= instr->position != survey.site;
            }
        }
    }
    return survey;
}

static void set_attributes(Translator *translator, const Survey *survey) {
    LlvmModule *module = translator->module;
    bool is_small = module->job->prefer_size;
    // A filter's locator counts from the frame pointer, and a tail call cannot leave a realigned frame.
    bool may_realign = module->tier == 2 && !translator->function->shared_slot && !survey->has_tail_call;
    bool needs_frame = survey->may_fault || translator->function->shared_slot || module->job->debug_lines;
    const bool wanted[ATTRIBUTE_COUNT] = {
        [ATTRIBUTE_MIN_SIZE] = module->tier == 1 && is_small,
        [ATTRIBUTE_NARROW_VECTORS] = !survey->has_widest_vector,
        [ATTRIBUTE_NO_INLINE] = true,
        [ATTRIBUTE_NULL_IS_VALID] = survey->may_fault,
        [ATTRIBUTE_SMALL] = (module->tier == 1 && !translator->shape->is_warm) || (module->tier == 2 && is_small),
        [ATTRIBUTE_UNWIND_TABLE] = true,
        [ATTRIBUTE_FRAME_POINTER] = needs_frame,
        [ATTRIBUTE_FRAME_POINTER_UNLESS_LEAF] = !needs_frame,
        [ATTRIBUTE_NO_REALIGN] = !may_realign,
        [ATTRIBUTE_NO_TAIL_CALLS] = !survey->has_tail_call,
        [ATTRIBUTE_PROBE_STACK] = true,
    };
    for (Attribute attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++)
        if (wanted[attribute])
            llvm_add_attribute(module, translator->llvm, attribute);
    if (translator->shape->is_upper)
        LLVMAddTargetDependentFunctionAttr(translator->llvm, "target-cpu", module->job->upper_cpu);
    if (module->job->upper_cpu) // this takes the place of the target machine's list
        LLVMAddTargetDependentFunctionAttr(
            translator->llvm, "target-features",
            arena_format(&translator->arena, "%s,%s", processor->llvm->tuning, processor->tested_features));
    LLVMSetFunctionCallConv(translator->llvm, calling_convention(translator->function->results));
    if (survey->has_region) {
        LLVMTypeRef type = LLVMFunctionType(module->types[IR_I32], NULL, 0, true);
        LLVMSetPersonalityFn(translator->llvm, llvm_runtime_symbol(module, ILC_PERSONALITY, type));
    }
}

// The filter's locator and the debugger know only the frame pointer. LLVM counts from that if the frame's size varies.
static void vary_frame_size(LlvmModule *module) {
    LLVMValueRef zero = pin_value(module, llvm_integer(module, IR_I64, 0));
    build_opaque_use(module, LLVMBuildArrayAlloca(module->builder, module->types[IR_I8], zero, ""));
}

static void make_blocks_and_slots(Translator *translator) {
    const IrFunction *function = translator->function;
    LlvmModule *module = translator->module;
    for (IrBlockId block = IR_ENTRY; block < function->blocks.count; block++)
        if (translator->blocks[block].is_reached)
            translator->blocks[block].first = LLVMAppendBasicBlockInContext(module->context, translator->llvm, "");

    LLVMPositionBuilderAtEnd(translator->builder, translator->blocks[IR_ENTRY].first);
    for (uint32_t i = 1; i < function->slots.count; i++) {
        IrSlot slot = function->slots.items[i];
        LLVMTypeRef type = LLVMArrayType2(module->types[IR_I8], slot.size ? slot.size : 1);
        translator->slots[i] = LLVMBuildAlloca(translator->builder, type, "");
        LLVMSetAlignment(translator->slots[i], slot.alignment ? slot.alignment : 1);
    }
    if (function->shared_slot)
        llvm_call_intrinsic(module, "llvm.localescape", NULL, 0, &translator->slots[function->shared_slot], 1);
    if (function->shared_slot && processor->escape_assembly)
        vary_frame_size(module);
}

// llvm.localescape leaves the slot's offset in a label that only the assembler sees.
static void publish_shared_slot(Translator *translator, uint32_t number) {
    const char *line = arena_format(&translator->arena, ".set " SLOT_PREFIX "%u, \".L%s$frame_escape_0\"", number,
                                    LLVMGetValueName2(translator->llvm, &(size_t){0}));
    LLVMAppendModuleInlineAsm(translator->module->llvm, line, strlen(line));
}

static LLVMBasicBlockRef target_of(Translator *translator, const IrInstr *terminator, uint32_t index) {
    return translator->blocks[ir_blocks(translator->function, terminator)[index]].first;
}

static void count_edge(Translator *translator, const IrInstr *terminator, IrBlockId target) {
    map_at(&translator->edge_counts, key_of(terminator, target))->number++;
}

// LLVM lists the default first. It lays the cases out by these weights, and tests for a dominant one before its table.
static void weigh_cases(Translator *translator, LLVMValueRef choice, const IrInstr *instr) {
    enum { WEIGHT_OF_SHARE = 64 }; // a case that never ran weighs 1
    const IrCaseOdds *odds = instr->handle;
    const IrBlockId *targets = ir_blocks(translator->function, instr);
    uint32_t cases = instr->block_count - 1, count = 1;
    int64_t *weights = arena_new(&translator->arena, int64_t, instr->block_count);
    for (uint32_t i = 0; i < odds->count; i++)
        weights[i < cases && targets[i] != targets[cases] ? count++ : 0] += odds->shares[i] * WEIGHT_OF_SHARE + 1;
    LLVMSetMetadata(choice, translator->module->metadata_kinds[METADATA_WEIGHTS],
                    llvm_weights(translator->module, weights, count));
}

static void translate_switch(Translator *translator, const IrInstr *instr) {
    const IrBlockId *targets = ir_blocks(translator->function, instr);
    uint32_t cases = instr->block_count - 1;
    LLVMValueRef choice =
        LLVMBuildSwitch(translator->builder, operand(translator, instr, 0), target_of(translator, instr, cases), cases);
    count_edge(translator, instr, targets[cases]);
    for (uint32_t i = 0; i < cases; i++) {
        if (targets[i] == targets[cases])
            continue;
        LLVMAddCase(choice, llvm_integer(translator->module, IR_I32, i), target_of(translator, instr, i));
        count_edge(translator, instr, targets[i]);
    }
    if (instr->handle)
        weigh_cases(translator, choice, instr);
}

static void translate_return(Translator *translator, const IrInstr *instr) {
    LLVMValueRef results[IR_MAX_RESULTS] = {0};
    for (uint32_t i = 0; i < instr->value_count; i++)
        results[i] = operand(translator, instr, i);
    if (instr->value_count == 0)
        LLVMBuildRetVoid(translator->builder);
    else if (instr->value_count == 1)
        LLVMBuildRet(translator->builder, results[0]);
    else
        LLVMBuildAggregateRet(translator->builder, results, instr->value_count);
}

static void translate_terminator(Translator *translator, const IrInstr *instr) {
    switch (instr->op) {
    case IR_JUMP:
    case IR_TRY: LLVMBuildBr(translator->builder, target_of(translator, instr, 0)); break;
    case IR_BRANCH:
        build_branch(translator, operand(translator, instr, 0), target_of(translator, instr, 0),
                     target_of(translator, instr, 1), instr->flags);
        break;
    case IR_SWITCH: translate_switch(translator, instr); break;
    case IR_RETURN: translate_return(translator, instr); break;
    case IR_RESUME: translate_resume(translator, instr); break;
    default: LLVMBuildUnreachable(translator->builder);
    }
}

static LLVMValueRef translate_result(Translator *translator, const IrInstr *instr) {
    const IrInstr *call = ir_instr(translator->function, ir_values(translator->function, instr)[0]);
    LLVMValueRef results = operand(translator, instr, 0);
    if (ir_result_count(call->results) == 1)
        return results;
    return LLVMBuildExtractValue(translator->builder, results, (unsigned)instr->number, "");
}

static LLVMValueRef translate_instr(Translator *translator, const IrInstr *instr, IrRegionId handled) {
    if (instr->op >= IR_ADD && instr->op <= IR_INTRINSIC)
        return translate_arithmetic(translator, instr);
    if (instr->op >= IR_OFFSET && instr->op <= IR_POLL)
        return translate_memory_access(translator, instr);
    if (ir_op_traits[instr->op] & IR_ENDS) {
        translate_terminator(translator, instr);
        return NULL;
    }
    switch (instr->op) {
    case IR_NOP: return NULL;
    case IR_SAME: return operand(translator, instr, 0);
    case IR_CALL: return translate_call(translator, instr, false);
    case IR_RESULT: return translate_result(translator, instr);
    case IR_CHECK: translate_check(translator, instr); return NULL;
    case IR_LANDING: return translate_landing(translator, handled);
    case IR_CATCH: return translate_catch(translator, instr);
    default: internal_error("%s still has a %s", translator->symbol->name, ir_op_names[instr->op]);
    }
}

// Whether the value is the call's result of that index.
static bool is_result(const IrFunction *function, IrValue value, IrValue call, uint32_t index) {
    const IrInstr *instr = ir_instr(function, value);
    return value == call || (instr->op == IR_RESULT && ir_values(function, instr)[0] == call && instr->number == index);
}

// Passes may have put something between a call and its return, or a region around it. It is then an ordinary call.
static bool is_tail_call(const Translator *translator, IrBlockId block, IrValue call) {
    const IrFunction *function = translator->function;
    const IrInstr *instr = ir_instr(function, call), *end = ir_terminator(function, block);
    if (instr->op != IR_CALL || !(instr->flags & IR_TAIL) || translator->region || end->op != IR_RETURN)
        return false;
    for (const IrInstr *next = instr + 1; next < end; next++)
        if (next->op != IR_NOP && !(ir_op_traits[next->op] & (IR_FLOATS | IR_PURE)))
            return false;
    for (uint32_t i = 0; i < end->value_count; i++)
        if (!is_result(function, ir_values(function, end)[i], call, i))
            return false;
    return end->value_count == 0 || end->value_count == ir_result_count(instr->results);
}

static void translate_tail_call(Translator *translator, const IrInstr *instr) {
    LLVMValueRef results = translate_call(translator, instr, true);
    if (ir_result_count(translator->function->results))
        LLVMBuildRet(translator->builder, results);
    else
        LLVMBuildRetVoid(translator->builder);
}

// `handled` is the region whose handler the block is, or zero.
static void translate_block(Translator *translator, IrBlockId block, IrRegionId handled) {
    const IrFunction *function = translator->function;
    LLVMPositionBuilderAtEnd(translator->builder, translator->blocks[block].first);
    if (!is_begun(function, block)) {
        LLVMBuildUnreachable(translator->builder);
        return;
    }
    translator->region = function->blocks.items[block].region;
    ir_each_phi (phi, function, block) {
        const IrInstr *instr = ir_instr(function, phi);
        translator->values[phi] =
            handled ? phi_input(translator, instr, 0)
                    : LLVMBuildPhi(translator->builder, llvm_type(translator->module, instr->type), "");
    }
    ir_each_instr (value, function, block) {
        const IrInstr *instr = ir_instr(function, value);
        if (translator->module->job->debug_lines && !(ir_op_traits[instr->op] & IR_FLOATS))
            LLVMSetCurrentDebugLocation2(translator->builder, location_of(translator, instr));
        if (is_tail_call(translator, block, value)) {
            translate_tail_call(translator, instr);
            break;
        }
        if (!(ir_op_traits[instr->op] & IR_FLOATS))
            translator->values[value] = translate_instr(translator, instr, handled);
    }
    translator->blocks[block].last = LLVMGetInsertBlock(translator->builder);
}

// LLVM wants a phi to have an input for each edge, even where several come from one block.
static uint32_t edge_count(const Translator *translator, IrBlockId from, IrBlockId to) {
    const IrInstr *terminator = ir_terminator(translator->function, from);
    if (terminator->op == IR_SWITCH)
        return (uint32_t)map_get(&translator->edge_counts, key_of(terminator, to)).number;
    uint32_t count = 0;
    for (uint32_t i = 0; i < terminator->block_count; i++)
        count += ir_blocks(translator->function, terminator)[i] == to;
    return count;
}

static void feed_phi(Translator *translator, IrBlockId block, IrValue phi) {
    const IrInstr *instr = ir_instr(translator->function, phi);
    for (uint32_t i = 0; i < instr->value_count; i++) {
        IrBlockId from = ir_blocks(translator->function, instr)[i];
        BlockChain *chain = &translator->blocks[from];
        if (!chain->last || chain->last_phi_fed == phi)
            continue;
        chain->last_phi_fed = phi;
        LLVMValueRef input = phi_input(translator, instr, i);
        for (uint32_t edges = edge_count(translator, from, block); edges; edges--)
            LLVMAddIncoming(translator->values[phi], &input, &chain->last, 1);
    }
}

static void translate_blocks(Translator *translator, const BlockList *order) {
    const IrFunction *function = translator->function;
    IrRegionId *handled = arena_new(&translator->arena, IrRegionId, function->blocks.count);
    vec_each (block, order) {
        translate_block(translator, *block, handled[*block]);
        const IrInstr *terminator = is_begun(function, *block) ? ir_terminator(function, *block) : NULL;
        if (terminator && terminator->op == IR_TRY)
            handled[ir_blocks(function, terminator)[1]] = (IrRegionId)terminator->number;
    }
    vec_each (block, order)
        if (!handled[*block])
            ir_each_phi (phi, function, *block)
                feed_phi(translator, *block, phi);
}

Translated translate_function(LlvmModule *module, uint32_t number, const IrFunction *function, const Shape *shape) {
    Translator translator = {module,   module->builder,
                             function, function->symbol,
                             shape,    .llvm = declare_function(module, number, function, shape)};
    translator.values = arena_new(&translator.arena, LLVMValueRef, function->instrs.count);
    translator.slots = arena_new(&translator.arena, LLVMValueRef, function->slots.count);
    translator.regions = arena_new(&translator.arena, LLVMValueRef, function->regions.count);
    translator.blocks = arena_new(&translator.arena, BlockChain, function->blocks.count);

    BlockList order = find_blocks(&translator);
    Survey survey = survey_blocks(&translator, &order);
    if (survey.sites_differ || module->job->debug_lines)
        translator.scope = llvm_add_scope(module, translator.llvm);
    set_attributes(&translator, &survey);
    make_blocks_and_slots(&translator);
    if (function->shared_slot && module->job->debug_lines)
        publish_shared_slot(&translator, number);
    translate_blocks(&translator, &order);

    LLVMSetCurrentDebugLocation2(translator.builder, NULL);
    vec_free(&order);
    map_free(&translator.failure_blocks);
    map_free(&translator.edge_counts);
    arena_free(&translator.arena);
    return (Translated){translator.llvm, survey.may_fault, translator.scope ? 0 : survey.site};
}

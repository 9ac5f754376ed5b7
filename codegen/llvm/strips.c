// Cuts a counted loop into strips, with a poll between them and none in the loop itself:
//
//     do { body; i += step; } while (i < limit);
//
// becomes
//
//     for (;;) {
//         end = min(i + ROUNDS * step, limit);
//         do { body; i += step; } while (i < end);
//         if (!(i < limit)) break;
//         poll;
//     }
//
// The arithmetic may wrap and the step may be anything, zero too. A strip stops wherever the loop would, and after it
// the loop's own test decides. It also stops when the counter has taken ROUNDS steps, since it then equals `end` or
// fails the test against `limit`.
//
// Starting a strip costs more than a short loop does. So the strips are cut from a copy, and the original runs whenever
// one strip would be enough.
#include <llvm-c/DebugInfo.h>

#include "codegen/llvm/late.h"

// A strip takes some microseconds, and the work between two costs the smallest body under a percent. A body of more
// instructions is not worth a copy, since a poll in each round adds little to it.
enum { ROUNDS = 2048, MOST_INSTRUCTIONS = 60 };

typedef struct {
    LlvmModule *module;
    LLVMBasicBlockRef entry, header, latch, exit;
    VEC(LLVMBasicBlockRef) blocks;
    Map copies; // has each block as a key. Once the loop is copied, it gives the copy of each block and instruction
    LLVMValueRef branch;
    // It goes on while `predicate` holds of `tested` and `limit`. `tested` is the counter or its next value.
    LLVMIntPredicate predicate;
    LLVMValueRef counter, next, tested, step, limit;
} Loop;

// ---- Recognising

// Arithmetic intrinsics take no time, but a call or a copy may take any.
static bool takes_constant_time(LLVMValueRef instruction) {
    LLVMOpcode opcode = opcode_of(instruction);
    return (opcode != LLVMCall && opcode != LLVMInvoke) ||
           (LLVMIsAIntrinsicInst(instruction) && !LLVMIsAMemIntrinsic(instruction));
}

static bool holds(const Loop *loop, LLVMBasicBlockRef block) {
    return map_get(&loop->copies, key_of(block, 0)).number;
}

// Walks back from the latch. False unless that finds a short loop with one entry and no other loop inside.
static bool find_blocks(Loop *loop, const Map *headers) {
    VEC(LLVMBasicBlockRef) pending = {0};
    vec_push(&pending, loop->latch);
    uint32_t size = 0;
    while (pending.count && size <= MOST_INSTRUCTIONS) {
        LLVMBasicBlockRef block = vec_pop(&pending);
        if (map_at(&loop->copies, key_of(block, 0))->number++)
            continue;
        vec_push(&loop->blocks, block);
        each_instruction (instruction, block)
            size += takes_constant_time(instruction) ? 1 : MOST_INSTRUCTIONS;
        if (block == loop->header)
            continue;
        if (map_get(headers, key_of(block, 0)).pointer || !LLVMGetPreviousBasicBlock(block))
            size += MOST_INSTRUCTIONS;
        each_use (edge, LLVMBasicBlockAsValue(block))
            vec_push(&pending, LLVMGetInstructionParent(LLVMGetUser(edge)));
    }
    vec_free(&pending);
    return size <= MOST_INSTRUCTIONS;
}

static bool is_invariant(const Loop *loop, LLVMValueRef value) {
    return !opcode_of(value) || !holds(loop, LLVMGetInstructionParent(value));
}

static unsigned entry_for(LLVMValueRef phi, LLVMBasicBlockRef from) {
    unsigned index = 0;
    while (LLVMGetIncomingBlock(phi, index) != from)
        index++;
    return index;
}

// What the latch adds to the phi, in bytes if it is a pointer; or NULL.
static LLVMValueRef step_of(const Loop *loop, LLVMValueRef phi, LLVMValueRef next) {
    bool moves_pointer = opcode_of(next) == LLVMGetElementPtr && LLVMGetNumOperands(next) == 2 &&
                         LLVMGetGEPSourceElementType(next) == loop->module->types[IR_I8] &&
                         LLVMTypeOf(LLVMGetOperand(next, 1)) == loop->module->types[IR_I64];
    if (moves_pointer)
        return LLVMGetOperand(next, 0) == phi ? LLVMGetOperand(next, 1) : NULL;
    bool is_wide = LLVMTypeOf(phi) == loop->module->types[IR_I32] || LLVMTypeOf(phi) == loop->module->types[IR_I64];
    for (unsigned side = 0; is_wide && opcode_of(next) == LLVMAdd && side < 2; side++)
        if (LLVMGetOperand(next, side) == phi)
            return LLVMGetOperand(next, !side);
    return NULL;
}

static bool find_counter(Loop *loop) {
    for (LLVMValueRef phi = LLVMGetFirstInstruction(loop->header); opcode_of(phi) == LLVMPHI;
         phi = LLVMGetNextInstruction(phi)) {
        loop->counter = phi;
        loop->next = LLVMGetIncomingValue(phi, entry_for(phi, loop->latch));
        loop->step = step_of(loop, phi, loop->next);
        if ((loop->tested == phi || loop->tested == loop->next) && loop->step && is_invariant(loop, loop->step))
            return true;
    }
    return false;
}

// The strict comparisons: each as it reads with its operands exchanged, and the one that is true when it is false.
static const struct {
    LLVMIntPredicate predicate, mirrored, negated;
} tests[] = {{LLVMIntNE, LLVMIntNE, LLVMIntEQ},
             {LLVMIntSLT, LLVMIntSGT, LLVMIntSGE},
             {LLVMIntSGT, LLVMIntSLT, LLVMIntSLE},
             {LLVMIntULT, LLVMIntUGT, LLVMIntUGE},
             {LLVMIntUGT, LLVMIntULT, LLVMIntULE}};

static bool find_test(Loop *loop) {
    LLVMValueRef branch = loop->branch = LLVMGetBasicBlockTerminator(loop->latch);
    if (opcode_of(branch) != LLVMBr || !LLVMIsConditional(branch) || opcode_of(LLVMGetCondition(branch)) != LLVMICmp)
        return false;
    LLVMValueRef test = LLVMGetCondition(branch);
    bool stays_if = LLVMGetSuccessor(branch, 0) == loop->header;
    bool is_mirrored = is_invariant(loop, LLVMGetOperand(test, 0));
    loop->exit = LLVMGetSuccessor(branch, stays_if);
    loop->tested = LLVMGetOperand(test, is_mirrored);
    loop->limit = LLVMGetOperand(test, !is_mirrored);
    for (size_t i = 0; i < COUNT_OF(tests); i++)
        if (LLVMGetICmpPredicate(test) == (stays_if ? tests[i].predicate : tests[i].negated))
            loop->predicate = is_mirrored ? tests[i].mirrored : tests[i].predicate;
    return loop->predicate && is_invariant(loop, loop->limit) && !holds(loop, loop->exit);
}

// The size of a step that is a constant power of two in either direction, or else zero.
static uint64_t stride_of(const Loop *loop) {
    int64_t step = LLVMIsAConstantInt(loop->step) ? LLVMConstIntGetSExtValue(loop->step) : 0;
    uint64_t stride = step < 0 ? -(uint64_t)step : (uint64_t)step;
    return stride & (stride - 1) ? 0 : stride;
}

// The last of LLVM's passes has made values leave a loop only through phis, which a copy can feed too.
static bool leaves_through_phis(const Loop *loop, LLVMValueRef value) {
    each_use (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        if (holds(loop, LLVMGetInstructionParent(user)))
            continue;
        if (opcode_of(user) != LLVMPHI)
            return false;
        for (unsigned i = 0; i < LLVMCountIncoming(user); i++)
            if (LLVMGetIncomingValue(user, i) == value && !holds(loop, LLVMGetIncomingBlock(user, i)))
                return false;
    }
    return true;
}

static bool recognise(Loop *loop, const Map *headers) {
    if (!find_blocks(loop, headers) || !find_test(loop) || !find_counter(loop) ||
        LLVMCountIncoming(loop->counter) != 2 || (loop->predicate == LLVMIntNE && !stride_of(loop)))
        return false;
    loop->entry = LLVMGetIncomingBlock(loop->counter, !entry_for(loop->counter, loop->latch));
    vec_each (block, &loop->blocks)
        each_instruction (instruction, *block)
            if (!leaves_through_phis(loop, instruction))
                return false;
    return true;
}

// ---- The end of a strip

static LLVMValueRef advance(const Loop *loop, LLVMValueRef value, uint64_t steps) {
    LLVMBuilderRef builder = loop->module->builder;
    LLVMValueRef amount = LLVMBuildMul(builder, loop->step, LLVMConstInt(LLVMTypeOf(loop->step), steps, false), "");
    if (LLVMTypeOf(value) == loop->module->types[IR_PTR])
        return LLVMBuildGEP2(builder, loop->module->types[IR_I8], value, &amount, 1, "");
    return LLVMBuildAdd(builder, value, amount, "");
}

// Whether a counter that is tested for equality misses the limit throughout a strip. Rotating the distance divides it
// by the stride, and makes it huge if that leaves a remainder.
static LLVMValueRef misses_limit(const Loop *loop, LLVMValueRef first) {
    LLVMBuilderRef builder = loop->module->builder;
    LLVMTypeRef type = LLVMTypeOf(loop->step);
    LLVMValueRef from = LLVMBuildPointerCast(builder, first, type, "");
    LLVMValueRef to = LLVMBuildPointerCast(builder, loop->limit, type, "");
    bool rises = LLVMConstIntGetSExtValue(loop->step) > 0;
    LLVMValueRef steps = LLVMBuildSub(builder, rises ? to : from, rises ? from : to, "");
    unsigned shift = __builtin_ctzll(stride_of(loop));
    if (shift) {
        LLVMValueRef low = LLVMBuildLShr(builder, steps, LLVMConstInt(type, shift, false), "");
        LLVMValueRef high = LLVMBuildShl(builder, steps, LLVMConstInt(type, LLVMGetIntTypeWidth(type) - shift, 0), "");
        steps = LLVMBuildOr(builder, low, high, "");
    }
    return LLVMBuildICmp(builder, LLVMIntUGT, steps, LLVMConstInt(type, ROUNDS, false), "");
}

// The value that is tested after a whole strip, if the counter has the value `start` before it.
static LLVMValueRef after_strip(const Loop *loop, LLVMValueRef start) {
    return advance(loop, start, ROUNDS + (loop->tested == loop->next));
}

// With constants this builds nothing, and gives a constant.
static LLVMValueRef outlasts_strip(const Loop *loop, LLVMValueRef start) {
    if (loop->predicate == LLVMIntNE)
        return misses_limit(loop, loop->tested == loop->next ? advance(loop, start, 1) : start);
    return LLVMBuildICmp(loop->module->builder, loop->predicate, after_strip(loop, start), loop->limit, "");
}

// ---- Cutting

// Builds a copy of a phi, in which what came from one block comes from another.
static LLVMValueRef copy_phi(const Loop *loop, LLVMValueRef phi, LLVMBasicBlockRef old_from, LLVMBasicBlockRef from) {
    LLVMValueRef copy = LLVMBuildPhi(loop->module->builder, LLVMTypeOf(phi), "");
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMValueRef value = LLVMGetIncomingValue(phi, i);
        LLVMBasicBlockRef block = LLVMGetIncomingBlock(phi, i) == old_from ? from : LLVMGetIncomingBlock(phi, i);
        LLVMAddIncoming(copy, &value, &block, 1);
    }
    return copy;
}

// Gives the instruction that followed the phi.
static LLVMValueRef replace_phi(Loop *loop, LLVMValueRef phi, LLVMValueRef replacement) {
    LLVMValueRef following = LLVMGetNextInstruction(phi);
    LLVMValueRef *remembered[] = {&loop->counter, &loop->tested, &loop->step, &loop->limit};
    for (size_t i = 0; i < COUNT_OF(remembered); i++)
        if (*remembered[i] == phi)
            *remembered[i] = replacement;
    LLVMReplaceAllUsesWith(phi, replacement);
    LLVMInstructionEraseFromParent(phi);
    return following;
}

static void rename_in_phis(Loop *loop, LLVMBasicBlockRef block, LLVMBasicBlockRef old_from, LLVMBasicBlockRef from) {
    for (LLVMValueRef phi = LLVMGetFirstInstruction(block); opcode_of(phi) == LLVMPHI;) {
        LLVMPositionBuilderBefore(loop->module->builder, phi);
        phi = replace_phi(loop, phi, copy_phi(loop, phi, old_from, from));
    }
}

// Each phi of the header gets a twin in `outer`, for its value at the start of a strip. Gives the counter's.
static LLVMValueRef nest_phis(Loop *loop, LLVMBasicBlockRef outer, LLVMBasicBlockRef again) {
    LLVMBuilderRef builder = loop->module->builder;
    LLVMValueRef start = NULL;
    for (LLVMValueRef phi = LLVMGetFirstInstruction(loop->header); opcode_of(phi) == LLVMPHI;) {
        LLVMPositionBuilderAtEnd(builder, outer);
        LLVMValueRef values[] = {copy_phi(loop, phi, loop->latch, again),
                                 LLVMGetIncomingValue(phi, entry_for(phi, loop->latch))};
        start = phi == loop->counter ? values[0] : start;
        LLVMPositionBuilderBefore(builder, phi);
        LLVMValueRef inner = LLVMBuildPhi(builder, LLVMTypeOf(phi), "");
        LLVMAddIncoming(inner, values, (LLVMBasicBlockRef[]){outer, loop->latch}, COUNT_OF(values));
        phi = replace_phi(loop, phi, inner);
    }
    return start;
}

static void cut(Loop *loop) {
    LlvmModule *module = loop->module;
    LLVMBuilderRef builder = module->builder;
    LLVMValueRef function = LLVMGetBasicBlockParent(loop->header);
    LLVMBasicBlockRef outer = LLVMInsertBasicBlockInContext(module->context, loop->header, "");
    LLVMBasicBlockRef after = LLVMAppendBasicBlockInContext(module->context, function, "");
    LLVMBasicBlockRef poll = LLVMAppendBasicBlockInContext(module->context, function, "");
    LLVMBasicBlockRef again = LLVMAppendBasicBlockInContext(module->context, function, "");
    bool stays_if = LLVMGetSuccessor(loop->branch, 0) == loop->header;
    redirect_edges(loop->header, outer);
    LLVMSetSuccessor(loop->branch, !stays_if, loop->header);
    LLVMSetSuccessor(loop->branch, stays_if, after);
    rename_in_phis(loop, loop->exit, loop->latch, after);

    LLVMValueRef start = nest_phis(loop, outer, again);
    LLVMPositionBuilderAtEnd(builder, outer);
    LLVMValueRef end = LLVMBuildSelect(builder, outlasts_strip(loop, start), after_strip(loop, start), loop->limit, "");
    LLVMBuildBr(builder, loop->header);
    LLVMPositionBuilderBefore(builder, loop->branch);
    LLVMValueRef old_test = LLVMGetCondition(loop->branch);
    bool is_mirrored = LLVMGetOperand(old_test, 0) != loop->tested;
    LLVMSetCondition(loop->branch,
                     LLVMBuildICmp(builder, LLVMGetICmpPredicate(old_test), is_mirrored ? end : loop->tested,
                                   is_mirrored ? loop->tested : end, ""));
    if (!LLVMGetFirstUse(old_test))
        LLVMInstructionEraseFromParent(old_test);

    // A counter that is known to equal `end` is not read after the strip, so code generation may count another way.
    LLVMValueRef reached = loop->predicate == LLVMIntNE ? end : loop->tested;
    LLVMPositionBuilderAtEnd(builder, after);
    LLVMValueRef more = LLVMBuildICmp(builder, loop->predicate, reached, loop->limit, "");
    LLVMSetMetadata(LLVMBuildCondBr(builder, more, poll, loop->exit), module->metadata_kinds[METADATA_WEIGHTS],
                    module->unlikely);
    LLVMPositionBuilderAtEnd(builder, poll);
    build_poll(module, again);
    LLVMPositionBuilderAtEnd(builder, again);
    LLVMSetOperand(start, entry_for(start, again), loop->tested == loop->next ? reached : advance(loop, reached, 1));
    LLVMBuildBr(builder, outer);
}

// ---- Copying

static void *copy_of(const Loop *loop, void *original) {
    void *copy = map_get(&loop->copies, key_of(original, 0)).pointer;
    return copy ? copy : original;
}

// Gives `copy` an entry from the copy of each block that the phi has one from, or only of those in the loop.
static void add_copied_entries(const Loop *loop, LLVMValueRef copy, LLVMValueRef phi, bool only_from_loop) {
    for (unsigned i = 0, count = LLVMCountIncoming(phi); i < count; i++) {
        LLVMValueRef value = copy_of(loop, LLVMGetIncomingValue(phi, i));
        LLVMBasicBlockRef from = copy_of(loop, LLVMGetIncomingBlock(phi, i));
        if (!only_from_loop || holds(loop, LLVMGetIncomingBlock(phi, i)))
            LLVMAddIncoming(copy, &value, &from, 1);
    }
}

static void connect_copy(const Loop *loop, LLVMValueRef original, Map *fed_exits) {
    LLVMValueRef copy = copy_of(loop, original);
    if (opcode_of(original) == LLVMPHI) {
        add_copied_entries(loop, copy, original, false);
        return;
    }
    for (int i = 0; i < LLVMGetNumOperands(copy); i++) {
        LLVMValueRef operand = LLVMGetOperand(original, i);
        LLVMSetOperand(copy, i, copy_of(loop, operand));
        LLVMBasicBlockRef target = LLVMValueIsBasicBlock(operand) ? LLVMValueAsBasicBlock(operand) : NULL;
        if (!target || holds(loop, target) || map_at(fed_exits, key_of(target, 0))->number++)
            continue;
        for (LLVMValueRef phi = LLVMGetFirstInstruction(target); opcode_of(phi) == LLVMPHI;
             phi = LLVMGetNextInstruction(phi))
            add_copied_entries(loop, phi, phi, true);
    }
}

static void copy_loop(Loop *loop) {
    LLVMBuilderRef builder = loop->module->builder;
    vec_each (block, &loop->blocks) {
        LLVMBasicBlockRef copy =
            LLVMAppendBasicBlockInContext(loop->module->context, LLVMGetBasicBlockParent(*block), "");
        map_at(&loop->copies, key_of(*block, 0))->pointer = copy;
        LLVMPositionBuilderAtEnd(builder, copy);
        each_instruction (instruction, *block) {
            bool is_phi = opcode_of(instruction) == LLVMPHI;
            LLVMValueRef twin =
                is_phi ? LLVMBuildPhi(builder, LLVMTypeOf(instruction), "") : LLVMInstructionClone(instruction);
            LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(instruction));
            if (!is_phi)
                LLVMInsertIntoBuilder(builder, twin);
            map_at(&loop->copies, key_of(instruction, 0))->pointer = twin;
        }
    }
    LLVMSetCurrentDebugLocation2(builder, NULL);
    Map fed_exits = {0};
    vec_each (block, &loop->blocks)
        each_instruction (instruction, *block)
            connect_copy(loop, instruction, &fed_exits);
    map_free(&fed_exits);
}

// `choice` is the new block before the loop.
static void add_version_in_strips(Loop *loop, LLVMBasicBlockRef choice, LLVMValueRef is_long) {
    copy_loop(loop);
    Loop copy = *loop;
    copy.header = copy_of(loop, loop->header);
    copy.latch = copy_of(loop, loop->latch);
    LLVMValueRef *values[] = {&copy.branch, &copy.counter, &copy.next, &copy.tested};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        *values[i] = copy_of(loop, *values[i]);
    redirect_edges(loop->header, choice);
    LLVMSetSuccessor(loop->branch, LLVMGetSuccessor(loop->branch, 0) != choice, loop->header);
    LLVMPositionBuilderAtEnd(loop->module->builder, choice);
    LLVMBuildCondBr(loop->module->builder, is_long, copy.header, loop->header);
    rename_in_phis(loop, loop->header, loop->entry, choice);
    rename_in_phis(&copy, copy.header, loop->entry, choice);
    cut(&copy);
}

bool poll_between_strips(LlvmModule *module, LLVMBasicBlockRef header, LLVMBasicBlockRef latch, const Map *headers) {
    Loop loop = {.module = module, .header = header, .latch = latch};
    bool is_counted = recognise(&loop, headers);
    if (is_counted) {
        LLVMBasicBlockRef choice = LLVMInsertBasicBlockInContext(module->context, header, "");
        LLVMPositionBuilderAtEnd(module->builder, choice);
        LLVMSetCurrentDebugLocation2(module->builder, NULL);
        LLVMValueRef start = LLVMGetIncomingValue(loop.counter, entry_for(loop.counter, loop.entry));
        LLVMValueRef is_long = outlasts_strip(&loop, start);
        if (!LLVMIsAConstantInt(is_long))
            add_version_in_strips(&loop, choice, is_long);
        else
            LLVMDeleteBasicBlock(choice);
        if (LLVMIsAConstantInt(is_long) && LLVMConstIntGetZExtValue(is_long))
            cut(&loop);
    }
    vec_free(&loop.blocks);
    map_free(&loop.copies);
    return is_counted;
}

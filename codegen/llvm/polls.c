// A thread must reach a safepoint in bounded time, so every cycle of a function's blocks has one. A poll stops LLVM
// from vectorising or unrolling a loop, so most loops get theirs only afterwards: between strips if the loop is hot and
// counted (strips.c), and else in each round of the loop that is left.
//
// A late poll is sound because LLVM has cached nothing that a collection changes: no object moves while a register
// or the stack points into it, and each access to a card or an allocation cursor is volatile. It must not come between
// a store and the marking of its card, so a cycle that marks a card has its poll from the start (IR_ALIAS_CARD in
// ir.h).
#include "codegen/llvm/late.h"

static const char stop_request[] = "ilc_stop_requested";

// The call reads all memory and writes none. So loads may leave a loop that polls, while stores stay before the poll.
void build_poll(LlvmModule *module, LLVMBasicBlockRef next) {
    LLVMBuilderRef builder = module->builder;
    LLVMValueRef request =
        LLVMBuildLoad2(builder, module->types[IR_I8], llvm_runtime_symbol(module, stop_request, NULL), "");
    LLVMSetVolatile(request, true);
    llvm_set_alias(module, request, ALIAS_STOP_REQUEST);
    LLVMBasicBlockRef stop = LLVMAppendBasicBlockInContext(module->context, LLVMGetBasicBlockParent(next), "");
    LLVMValueRef branch = LLVMBuildCondBr(builder, LLVMBuildIsNull(builder, request, ""), next, stop);
    LLVMSetMetadata(branch, module->metadata_kinds[METADATA_WEIGHTS], module->likely);

    LLVMPositionBuilderAtEnd(builder, stop);
    LLVMTypeRef type = LLVMFunctionType(module->types[IR_VOID], NULL, 0, false);
    LLVMValueRef call = LLVMBuildCall2(builder, type, llvm_runtime_symbol(module, "ilc_poll", type), NULL, 0, "");
    LLVMSetInstructionCallConv(call, LLVMPreserveAllCallConv);
    static const Attribute attributes[] = {ATTRIBUTE_COLD, ATTRIBUTE_NO_UNWIND, ATTRIBUTE_WILL_RETURN,
                                           ATTRIBUTE_ONLY_READS};
    for (size_t i = 0; i < COUNT_OF(attributes); i++)
        llvm_add_attribute(module, call, attributes[i]);
    LLVMBuildBr(builder, next);
}

// The program's own volatile stores of pointers and bytes are atomic, so one that is not writes a cursor or a card.
static bool writes_collector_state(const LlvmModule *module, LLVMValueRef store) {
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(store, 0));
    return LLVMGetVolatile(store) && LLVMGetOrdering(store) == LLVMAtomicOrderingNotAtomic &&
           (type == module->types[IR_PTR] || type == module->types[IR_I8]);
}

// Whether every cycle through the block already has a poll, or allocates and so soon takes the allocator's slow path.
static bool is_provided_for(LlvmModule *module, LLVMBasicBlockRef block) {
    each_instruction (instruction, block) {
        LLVMOpcode opcode = opcode_of(instruction);
        if ((opcode == LLVMStore && writes_collector_state(module, instruction)) ||
            (opcode == LLVMLoad && LLVMGetVolatile(instruction) &&
             LLVMGetOperand(instruction, 0) == LLVMGetNamedGlobal(module->llvm, stop_request)) ||
            ((opcode == LLVMCall || opcode == LLVMInvoke) && llvm_call_has(instruction, ATTRIBUTE_ALLOCATES)))
            return true;
    }
    return false;
}

typedef enum { UNSEEN, ON_PATH, FINISHED } BlockState;

typedef struct {
    LLVMBasicBlockRef block;
    unsigned next_successor;
} Step;

// A depth-first search. Every cycle has an edge back to a block on the search's path.
typedef struct {
    LlvmModule *module;
    Map states;
    VEC(Step) path;
    VEC(LLVMBasicBlockRef) headers; // the targets of those edges, inner loops first
    Map latches;                    // by header: the source of its edge, or `several`
} Search;

static char several;

static void reach(Search *search, LLVMBasicBlockRef block) {
    uint64_t *state = &map_at(&search->states, key_of(block, 0))->number;
    if (*state == ON_PATH) {
        void **latch = &map_at(&search->latches, key_of(block, 0))->pointer;
        *latch = *latch ? (void *)&several : vec_last(&search->path).block;
    } else if (*state == UNSEEN) {
        *state = is_provided_for(search->module, block) ? FINISHED : ON_PATH;
        if (*state == ON_PATH)
            vec_push(&search->path, (Step){block, 0});
    }
}

static void search_from(Search *search, LLVMBasicBlockRef root) {
    reach(search, root);
    while (search->path.count) {
        Step *step = &vec_last(&search->path);
        LLVMValueRef end = LLVMGetBasicBlockTerminator(step->block);
        if (step->next_successor < LLVMGetNumSuccessors(end)) {
            reach(search, LLVMGetSuccessor(end, step->next_successor++));
            continue;
        }
        LLVMBasicBlockRef block = vec_pop(&search->path).block;
        map_at(&search->states, key_of(block, 0))->number = FINISHED;
        if (map_get(&search->latches, key_of(block, 0)).pointer)
            vec_push(&search->headers, block);
    }
}

// Whether each way back to the header passes a poll that an inner loop has just been given. The search is kept short,
// since one more poll matters only to a small loop.
static bool is_served_by_inner_loops(LlvmModule *module, LLVMBasicBlockRef header) {
    enum { MOST_BLOCKS = 24 };
    LLVMBasicBlockRef found[MOST_BLOCKS] = {header};
    uint32_t count = 1;
    for (uint32_t next = 0; next < count; next++) {
        if (is_provided_for(module, found[next]))
            continue;
        LLVMValueRef end = LLVMGetBasicBlockTerminator(found[next]);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(end); i++) {
            LLVMBasicBlockRef to = LLVMGetSuccessor(end, i);
            uint32_t place = 0;
            while (place < count && found[place] != to)
                place++;
            if (to == header || place == MOST_BLOCKS)
                return false;
            found[place] = to;
            count += place == count;
        }
    }
    return true;
}

void redirect_edges(LLVMBasicBlockRef from, LLVMBasicBlockRef to) {
    for (LLVMUseRef use; (use = LLVMGetFirstUse(LLVMBasicBlockAsValue(from)));) {
        LLVMValueRef jump = LLVMGetUser(use);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(jump); i++)
            if (LLVMGetSuccessor(jump, i) == from)
                LLVMSetSuccessor(jump, i, to);
    }
}

// A new block takes over the header's phis and the edges into it. The test that ends the loop thus stays at its
// bottom, where the code generator wants it.
static void poll_before(LlvmModule *module, LLVMBasicBlockRef header) {
    LLVMBasicBlockRef poll = LLVMInsertBasicBlockInContext(module->context, header, "");
    redirect_edges(header, poll);
    LLVMValueRef body = start_of_body(header);
    LLVMPositionBuilderAtEnd(module->builder, poll);
    LLVMSetCurrentDebugLocation2(module->builder, NULL);
    for (LLVMValueRef first; (first = LLVMGetFirstInstruction(header)) != body;) {
        LLVMInstructionRemoveFromParent(first);
        LLVMInsertIntoBuilder(module->builder, first);
    }
    build_poll(module, header);
}

void poll_in_cycles(LlvmModule *module, LLVMValueRef function) {
    Search search = {.module = module};
    each_block (block, function)
        search_from(&search, block);
    vec_each (header, &search.headers) {
        if (is_served_by_inner_loops(module, *header))
            continue;
        void *latch = map_get(&search.latches, key_of(*header, 0)).pointer;
        if (module->tier < 2 || latch == &several || !poll_between_strips(module, *header, latch, &search.latches))
            poll_before(module, *header);
    }
    map_free(&search.latches);
    map_free(&search.states);
    vec_free(&search.path);
    vec_free(&search.headers);
}

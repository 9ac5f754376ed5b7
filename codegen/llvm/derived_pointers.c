// The collector keeps an object only for a word that points into it. LLVM may hold `&items[15 - k]` as `items - 8 * k`,
// which points elsewhere, and add the rest at each use. So wherever such a derived pointer is used after a safepoint,
// this pass adds an opaque use of its base just after that safepoint.
//
// A base is a pointer that no arithmetic made: a parameter, a loaded value, a call's result, or a merge of those. Code
// generation cannot compute one anew, so it must hold it in a register or on the stack, and it moves no memory access
// across a call. Where derived pointers merge, as in the phi of a loop that walks an array, a twin of the merge selects
// among their bases.
#include "codegen/llvm/late.h"

typedef struct {
    LLVMValueRef root, before;
} Keep;

// A root, and the blocks at whose starts it is needed and from which it has yet to be followed back.
typedef struct {
    LLVMValueRef root;
    VEC(LLVMBasicBlockRef) blocks;
} Need;

typedef struct {
    LlvmModule *module;
    Map ranks;           // of pointers and safepoints: their order within a block
    Map last_safepoints; // by block. An invoke is not listed: it is dealt with in the blocks that it leads to
    Map derived_merges, twins;
    Map need_numbers; // by root, from one
    Map last_visitor; // by block: a root. They are followed one at a time, so that memory does not grow with both
    Map kept;         // a root with an instruction before which it is kept
    VEC(Need) needs;
    VEC(Keep) keeps;
    VEC(LLVMValueRef) pending; // merges, first to be followed to their users and later to have their twins filled in
} Keeper;

static bool is_vector(LLVMValueRef value) {
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVectorTypeKind;
}

static bool is_pointer(const Keeper *keeper, LLVMValueRef value) {
    LLVMTypeRef type = LLVMTypeOf(value);
    return (is_vector(value) ? LLVMGetElementType(type) : type) == keeper->module->types[IR_PTR];
}

static bool is_safepoint(LLVMValueRef instruction) {
    return opcode_of(instruction) == LLVMCall && !LLVMIsAIntrinsicInst(instruction) &&
           !LLVMIsAInlineAsm(LLVMGetCalledValue(instruction));
}

// ---- What is derived

static bool is_step(LLVMValueRef value) {
    return opcode_of(value) == LLVMGetElementPtr || opcode_of(value) == LLVMFreeze;
}

static bool is_merge(LLVMValueRef value) {
    LLVMOpcode opcode = opcode_of(value);
    return opcode == LLVMPHI || opcode == LLVMSelect || opcode == LLVMExtractElement || opcode == LLVMInsertElement ||
           opcode == LLVMShuffleVector;
}

// A base, or a merge of derived pointers.
static LLVMValueRef root_of(LLVMValueRef pointer) {
    while (is_step(pointer))
        pointer = LLVMGetOperand(pointer, 0);
    return pointer;
}

static bool is_derived_merge(const Keeper *keeper, LLVMValueRef value) {
    return is_merge(value) && map_get(&keeper->derived_merges, key_of(value, 0)).number;
}

// Whether an input leaves its merge a base. LLVM's `inbounds` says that the input lies in its object. One that steps
// from another merge may be an induction variable, which code generation would rewrite.
static bool stays_inside(LLVMValueRef input) {
    if (is_step(input) && is_merge(root_of(input)))
        return false;
    for (; is_step(input); input = LLVMGetOperand(input, 0))
        if (opcode_of(input) != LLVMGetElementPtr || !LLVMIsInBounds(input))
            return false;
    return true;
}

// With constant steps forward, every partial sum lies between the base and the address that is used.
static bool only_steps_forward(LLVMValueRef pointer) {
    for (; is_step(pointer); pointer = LLVMGetOperand(pointer, 0))
        for (int i = 1; i < LLVMGetNumOperands(pointer); i++) {
            LLVMValueRef index = LLVMGetOperand(pointer, i);
            if (!LLVMIsAConstantInt(index) || LLVMConstIntGetSExtValue(index) < 0)
                return false;
        }
    return true;
}

static void note_derived_merge(Keeper *keeper, LLVMValueRef merge) {
    if (!map_at(&keeper->derived_merges, key_of(merge, 0))->number++)
        vec_push(&keeper->pending, merge);
}

static void survey(Keeper *keeper, LLVMValueRef function) {
    uint64_t rank = 0;
    each_block (block, function) {
        each_instruction (instruction, block) {
            bool stops = is_safepoint(instruction), points = is_pointer(keeper, instruction);
            if (stops)
                map_at(&keeper->last_safepoints, key_of(block, 0))->pointer = instruction;
            if (stops || (points && !is_step(instruction)))
                map_at(&keeper->ranks, key_of(instruction, 0))->number = ++rank;
            for (int i = 0; points && is_merge(instruction) && i < LLVMGetNumOperands(instruction); i++)
                if (is_pointer(keeper, LLVMGetOperand(instruction, i)) && !stays_inside(LLVMGetOperand(instruction, i)))
                    note_derived_merge(keeper, instruction);
        }
    }
    while (keeper->pending.count) {
        LLVMValueRef merge = vec_pop(&keeper->pending);
        each_use (use, merge)
            if (is_merge(LLVMGetUser(use)))
                note_derived_merge(keeper, LLVMGetUser(use));
    }
}

// ---- From a use back to the last safepoints before it. A base that outlives those outlives the earlier ones too.

static void keep_before(Keeper *keeper, LLVMValueRef root, LLVMValueRef instruction) {
    if (!map_at(&keeper->kept, key_of_pair(root, instruction))->number++)
        vec_push(&keeper->keeps, (Keep){root, instruction});
}

static uint64_t rank_of(const Keeper *keeper, LLVMValueRef instruction) {
    return map_get(&keeper->ranks, key_of(instruction, 0)).number;
}

static Need *need_of(Keeper *keeper, LLVMValueRef root) {
    uint64_t *number = &map_at(&keeper->need_numbers, key_of(root, 0))->number;
    if (!*number) {
        vec_push(&keeper->needs, (Need){.root = root});
        *number = keeper->needs.count;
    }
    return &keeper->needs.items[*number - 1];
}

// `safepoint` is the last one in the block before the place where the root is needed, or NULL.
static void need_in_block(Keeper *keeper, LLVMValueRef root, LLVMBasicBlockRef block, LLVMValueRef safepoint) {
    bool is_made_here = opcode_of(root) && LLVMGetInstructionParent(root) == block;
    if (safepoint && (!is_made_here || rank_of(keeper, root) < rank_of(keeper, safepoint))) {
        keep_before(keeper, root, LLVMGetNextInstruction(safepoint));
    } else if (!is_made_here) {
        Need *need = need_of(keeper, root);
        vec_push(&need->blocks, block);
    }
}

static void need_at_end(Keeper *keeper, LLVMValueRef root, LLVMBasicBlockRef block) {
    need_in_block(keeper, root, block, map_get(&keeper->last_safepoints, key_of(block, 0)).pointer);
}

static void need_at_start(Keeper *keeper, LLVMValueRef root, LLVMBasicBlockRef block) {
    each_use (edge, LLVMBasicBlockAsValue(block)) {
        if (opcode_of(LLVMGetUser(edge)) == LLVMInvoke && LLVMGetUser(edge) != root) {
            keep_before(keeper, root, start_of_body(block));
            return;
        }
    }
    each_use (edge, LLVMBasicBlockAsValue(block))
        need_at_end(keeper, root, LLVMGetInstructionParent(LLVMGetUser(edge)));
}

static void follow_back(Keeper *keeper, Need *need) {
    while (need->blocks.count) {
        LLVMBasicBlockRef block = vec_pop(&need->blocks);
        void **visitor = &map_at(&keeper->last_visitor, key_of(block, 0))->pointer;
        if (*visitor != need->root) {
            *visitor = need->root;
            need_at_start(keeper, need->root, block);
        }
    }
    vec_free(&need->blocks);
}

static void follow_operand(Keeper *keeper, LLVMValueRef user, int index, LLVMValueRef safepoint) {
    LLVMValueRef pointer = LLVMGetOperand(user, index);
    if (!(is_step(pointer) || is_merge(pointer)) || !is_pointer(keeper, pointer))
        return;
    LLVMValueRef root = root_of(pointer);
    bool is_harmless =
        only_steps_forward(pointer) && !is_derived_merge(keeper, root) && !is_derived_merge(keeper, user);
    if (is_harmless || LLVMIsConstant(root) || opcode_of(root) == LLVMAlloca)
        return;
    LLVMBasicBlockRef block = LLVMGetInstructionParent(user);
    if (opcode_of(user) == LLVMPHI) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(user, index);
        if (opcode_of(LLVMGetBasicBlockTerminator(from)) == LLVMInvoke)
            keep_before(keeper, user, start_of_body(block));
        need_at_end(keeper, root, from);
    } else {
        need_in_block(keeper, root, block, safepoint);
    }
}

static void follow_uses(Keeper *keeper, LLVMBasicBlockRef block) {
    LLVMValueRef safepoint = NULL;
    each_instruction (instruction, block) {
        int count = is_step(instruction) ? 0 : LLVMGetNumOperands(instruction);
        for (int i = 0; i < count; i++)
            follow_operand(keeper, instruction, i, safepoint);
        if (is_safepoint(instruction))
            safepoint = instruction;
    }
}

// ---- Keeping

// A vector of addresses may be derived from one base, which then stands in every lane.
static LLVMValueRef in_every_lane(Keeper *keeper, LLVMValueRef base, LLVMValueRef addresses) {
    LlvmModule *module = keeper->module;
    LLVMPositionBuilderBefore(module->builder, addresses);
    LLVMValueRef bases = LLVMGetPoison(LLVMTypeOf(addresses));
    for (unsigned lane = 0; lane < LLVMGetVectorSize(LLVMTypeOf(addresses)); lane++)
        bases = LLVMBuildInsertElement(module->builder, bases, base, llvm_integer(module, IR_I32, lane), "");
    return bases;
}

static LLVMValueRef base_of(Keeper *keeper, LLVMValueRef pointer) {
    LLVMValueRef root = root_of(pointer), base = map_get(&keeper->twins, key_of(pointer, 0)).pointer;
    if (base)
        return base;
    if (root != pointer) {
        base = base_of(keeper, root);
        if (is_vector(pointer) && !is_vector(base))
            base = in_every_lane(keeper, base, pointer);
    } else if (is_derived_merge(keeper, pointer)) {
        base = LLVMInstructionClone(pointer);
        LLVMPositionBuilderBefore(keeper->module->builder, pointer);
        LLVMInsertIntoBuilder(keeper->module->builder, base);
        vec_push(&keeper->pending, base);
    } else {
        base = pointer;
    }
    return map_at(&keeper->twins, key_of(pointer, 0))->pointer = base;
}

static void fill_twins(Keeper *keeper) {
    while (keeper->pending.count) {
        LLVMValueRef twin = vec_pop(&keeper->pending);
        for (int i = 0; i < LLVMGetNumOperands(twin); i++)
            if (is_pointer(keeper, LLVMGetOperand(twin, i)))
                LLVMSetOperand(twin, i, base_of(keeper, LLVMGetOperand(twin, i)));
    }
}

// llvm.fake.use would not serve: code generation hoists it out of loops.
void build_opaque_use(LlvmModule *module, LLVMValueRef value) {
    LLVMTypeRef argument = LLVMTypeOf(value), type = LLVMFunctionType(module->types[IR_VOID], &argument, 1, false);
    llvm_build_assembly(module, "", llvm_register_class(value), type, &value);
}

static void build_keep(Keeper *keeper, Keep keep) {
    LlvmModule *module = keeper->module;
    LLVMValueRef base = base_of(keeper, keep.root);
    LLVMPositionBuilderBefore(module->builder, keep.before);
    if (!is_vector(base))
        build_opaque_use(module, base);
    for (unsigned lane = 0; is_vector(base) && lane < LLVMGetVectorSize(LLVMTypeOf(base)); lane++)
        build_opaque_use(module,
                         LLVMBuildExtractElement(module->builder, base, llvm_integer(module, IR_I32, lane), ""));
}

void keep_bases_alive(LlvmModule *module, LLVMValueRef function) {
    Keeper keeper = {.module = module};
    survey(&keeper, function);
    each_block (block, function)
        follow_uses(&keeper, block);
    vec_each (need, &keeper.needs)
        follow_back(&keeper, need);
    vec_each (keep, &keeper.keeps)
        build_keep(&keeper, *keep);
    fill_twins(&keeper);
    Map *maps[] = {&keeper.ranks, &keeper.last_safepoints, &keeper.derived_merges,
                   &keeper.twins, &keeper.need_numbers,    &keeper.last_visitor,
                   &keeper.kept};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_free(maps[i]);
    vec_free(&keeper.keeps);
    vec_free(&keeper.pending);
    vec_free(&keeper.needs);
}

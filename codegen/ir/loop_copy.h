// Makes a second version of an innermost loop, in place, and a way in that chooses between the two.
#ifndef CODEGEN_IR_LOOP_COPY_H
#define CODEGEN_IR_LOOP_COPY_H

#include "codegen/ir/builder.h"
#include "codegen/ir/edit.h"

typedef struct {
    IrBuilder builder;
    IrFlow flow; // with dominators and loops, from before anything was added
    IrBlockId header;
    VEC(IrBlockId) blocks;             // of the loop, in reverse postorder
    uint32_t block_count, value_count; // of the function, before anything was added
    IrBlockId *made_in;                // by value: its block, if that is in the loop
    IrValue *copies;                   // by value: what stands for it in the second version
    IrBlockId entry, fallback;         // the new way in, and where it goes to run the original
    VEC(IrValue) initial;              // for each phi of the header
} IrLoopCopy;

// Returns false unless the header's loop is innermost, has no other entry and lies in one region. Free it either way.
bool ir_loop_survey(IrLoopCopy *loop, IrFunction *function, IrBlockId header);
void ir_loop_free(IrLoopCopy *loop);

static inline bool ir_loop_holds(const IrLoopCopy *loop, IrBlockId block) {
    return block < loop->block_count && loop->flow.blocks[block].loop == loop->header;
}

static inline bool ir_loop_makes(const IrLoopCopy *loop, IrValue value) {
    return value < loop->value_count && loop->made_in[value];
}

// Opens the new way in. Nothing leads there until ir_loop_finish, so it may be given up with ir_unreachable.
void ir_loop_begin(IrLoopCopy *loop);
// Goes on only if the condition holds, and else runs the original.
void ir_loop_require(IrLoopCopy *loop, IrValue condition);
IrValue ir_loop_initial(const IrLoopCopy *loop, IrValue phi);

// Emits the second version of an instruction from its copied operands, and gives its value.
typedef IrValue IrLoopEmit(void *context, IrValue original, const IrValue *values);

// Copies the loop after the open block. An instruction that has an entry in `copies` already is left out. The function
// stays valid, but is no longer compact.
void ir_loop_finish(IrLoopCopy *loop, IrLoopEmit *emit, void *context);

#endif

// Copies a function through the folding builder. Simplifying, inlining and lowering are all this one routine.
//
// A block is copied after the blocks that lead to it, loops aside, and only if the copy still reaches it. Unused pure
// values are skipped, straight-line blocks merge, jumps pass through blocks that would only jump on, and a block is cut
// after an IR_NO_RETURN call or a check that always fails. Slots, regions and positions keep their numbers while the
// copy is being built, and are renumbered when it is finished.
#ifndef CODEGEN_IR_REWRITE_H
#define CODEGEN_IR_REWRITE_H

#include "codegen/ir/builder.h"

typedef struct IrRewrite IrRewrite;

// Either function may be NULL. Both are called with a block open and the builder's position set. They may emit any
// code, add slots and add blocks (in ir_open_region). Copying goes on in the block that they leave open; if they leave
// none, the rest of the source block is dropped.
typedef struct {
    // Sees each live instruction that does not float, except the contents of a block that jumps pass through: at most
    // a few comparisons and integer conversions, and a JUMP, BRANCH or SWITCH. `values` are the operands in the copy.
    // - Return true to replace it, with its value, if it has one, in results[0]. For a CALL with several results give
    //   either each of them, or just the new call. What the hook emits is not shown to it again.
    // - Return false to have it copied after whatever the hook emitted, with any changes made to `shape` and `values`.
    //   A terminator with successors can only be treated this way, and nothing may come before a LANDING.
    bool (*replace)(IrRewrite *rewrite, IrInstr *shape, IrValue *values, IrValue results[IR_MAX_RESULTS]);
    // Called at the start of each block that is copied, except handlers. The entry and loop headers are never skipped.
    void (*enter)(IrRewrite *rewrite);
    void *context;
} IrHooks;

struct IrRewrite {
    IrBuilder *builder;
    const IrFunction *source;
    void *context;       // from the hooks
    IrBlockId block;     // the source block being copied
    IrValue value;       // the source instruction being copied
    bool is_loop_header; // of `block`. Every cycle passes through a loop header
};

// The copy of a source value that floats or dominates the instruction being copied.
IrValue ir_copy_of(IrRewrite *rewrite, IrValue value);

// Gives a new function that is compact: its blocks are reachable and numbered in reverse postorder, and it has no
// unused value, slot or position (though position 1 always stays) and no needless region. No terminator in it names a
// block with phis twice. `hooks` may be NULL. After hooks that change much, ir_simplify will find more to fold.
IrFunction *ir_rewrite(const IrFunction *source, const IrHooks *hooks);

// Copies `callee` into the open block, within that block's region and as inlined at the builder's position. Leaves a
// block open and fills `results`, or leaves none open if the callee never returns. It may be called from a hook.
void ir_inline(IrBuilder *builder, const IrFunction *callee, const IrValue *arguments, IrValue results[IR_MAX_RESULTS],
               const IrHooks *hooks);

static inline IrRegionId ir_open_region(const IrBuilder *builder) {
    return builder->function->blocks.items[builder->block].region;
}

#endif

// The state that rewrite.c, which copies blocks, shares with edges.c, which copies the edges between them.
#ifndef CODEGEN_IR_COPIER_H
#define CODEGEN_IR_COPIER_H

#include "codegen/ir/edit.h"
#include "codegen/ir/rewrite.h"

// An edge of the copy. It carries one value for each live phi of its target.
typedef struct {
    IrBlockId from;  // in the copy
    uint32_t values; // where they start in Copier.carried
    uint32_t next;   // the previous arrival at the same block
} Arrival;

typedef struct {
    IrBlockId copy;
    uint32_t waiting; // forward edges to it that are neither copied nor known to be dead
    uint32_t last_arrival, arrival_count;
    uint32_t phi_count;  // the live ones
    uint32_t switch_use; // the last switch that named it, and the block that stands for it there
    IrBlockId switch_target;
    bool is_done;
    bool is_passable;    // an edge may skip it, if it is known where it would go next
    bool is_irreducible; // a later block may be the only one to reach it
} CopiedBlock;

// Block 0 stands for the place that an inlined callee returns to.
enum { EXIT_BLOCK = 0 };

typedef struct {
    IrRewrite rewrite; // first, so that it converts to the whole
    IrHooks hooks;
    IrFlow flow;
    bool *live;
    IrValue *values; // the copy of each source value
    CopiedBlock *blocks;
    VEC(Arrival) arrivals;
    VEC(IrValue) carried;
    VEC(uint32_t) scratch;
    Map results; // of calls that a hook replaced by several values
    uint32_t blocks_left;

    // What is added to the source's numbers, and what stands for its region 0 and position 0.
    uint32_t slot_base, region_base, position_base;
    IrRegionId outer_region;
    IrPositionId outer_position;
    bool is_inlining;
    const IrValue *arguments;
} Copier;

static inline IrRegionId copied_region(const Copier *copier, IrRegionId region) {
    return region ? region + copier->region_base : copier->outer_region;
}

// Gives new instructions a position of the source.
void copier_set_position(Copier *copier, IrPositionId position);
void copier_find_passable_blocks(Copier *copier);
IrBlockId copier_block_for(Copier *copier, IrBlockId block);
void copier_add_arrival(Copier *copier, IrBlockId block, uint32_t values);
// Copies the current block's terminator, which has successors. A plain jump is not emitted: its arrival is recorded,
// and its target in the source is returned. Otherwise the result is zero.
IrBlockId copier_copy_edges(Copier *copier, const IrInstr *shape, IrValue operand);

// ir_rewrite, also saying whether another rewrite is likely to find more.
IrFunction *ir_rewrite_once(const IrFunction *source, const IrHooks *hooks, bool *is_unsettled);

#endif

#include "codegen/ir/loop_copy.h"

static bool is_plain_block(const IrLoopCopy *loop, IrBlockId block) {
    const IrFunction *function = loop->builder.function;
    const IrFlowBlock *flow = &loop->flow.blocks[block];
    if (ir_terminator(function, block)->op == IR_TRY ||
        function->blocks.items[block].region != function->blocks.items[loop->header].region)
        return false;
    for (uint32_t i = 0; i < flow->predecessor_count; i++) {
        IrBlockId from = flow->predecessors[i];
        bool is_inner_edge = block != loop->header || ir_is_back_edge(&loop->flow, from, block);
        if (is_inner_edge && !ir_loop_holds(loop, from))
            return false;
    }
    return true;
}

bool ir_loop_survey(IrLoopCopy *loop, IrFunction *function, IrBlockId header) {
    *loop = (IrLoopCopy){.builder = {.function = function},
                         .flow = ir_flow(function),
                         .header = header,
                         .block_count = function->blocks.count,
                         .value_count = function->instrs.count,
                         .made_in = allocate(function->instrs.count, sizeof(IrBlockId)),
                         .copies = allocate(function->instrs.count, sizeof(IrValue))};
    ir_find_dominators(&loop->flow);
    ir_find_loops(&loop->flow);
    for (uint32_t i = 0; i < loop->flow.count; i++) {
        IrBlockId block = loop->flow.order[i];
        if (!ir_loop_holds(loop, block))
            continue;
        if (!is_plain_block(loop, block))
            return false;
        vec_push(&loop->blocks, block);
        ir_each_phi (phi, function, block)
            loop->made_in[phi] = block;
        ir_each_instr (value, function, block)
            if (!ir_has_trait(ir_instr(function, value), IR_FLOATS))
                loop->made_in[value] = block;
    }
    return loop->blocks.count > 0;
}

void ir_loop_free(IrLoopCopy *loop) {
    ir_builder_free(&loop->builder);
    ir_flow_free(&loop->flow);
    vec_free(&loop->blocks);
    vec_free(&loop->initial);
    free(loop->made_in);
    free(loop->copies);
}

// ---- Phis

typedef struct {
    VEC(IrValue) values;
    VEC(IrBlockId) blocks;
} Entries;

static void add_entry(Entries *entries, IrValue value, IrBlockId block) {
    vec_push(&entries->values, value);
    vec_push(&entries->blocks, block);
}

static void give_entries(IrFunction *function, IrValue phi, Entries *entries) {
    ir_set_phi(function, phi, entries->values.items, entries->blocks.items, entries->values.count);
    vec_free(&entries->values);
    vec_free(&entries->blocks);
}

static Entries entries_of(const IrLoopCopy *loop, IrValue phi, bool from_inside) {
    const IrFunction *function = loop->builder.function;
    const IrInstr *instr = ir_instr(function, phi);
    Entries entries = {0};
    for (uint32_t i = 0; i < instr->value_count; i++)
        if (ir_loop_holds(loop, ir_blocks(function, instr)[i]) == from_inside)
            add_entry(&entries, ir_operand(function, instr, i), ir_blocks(function, instr)[i]);
    return entries;
}

// ---- The way in

static IrBlockId add_block(const IrLoopCopy *loop) {
    IrFunction *function = loop->builder.function;
    return ir_add_block(function, function->blocks.items[loop->header].region);
}

void ir_loop_begin(IrLoopCopy *loop) {
    IrBuilder *builder = &loop->builder;
    loop->entry = add_block(loop);
    loop->fallback = add_block(loop);
    builder->position = ir_terminator(builder->function, loop->header)->position;
    ir_begin(builder, loop->fallback);
    ir_jump(builder, loop->header);
    ir_begin(builder, loop->entry);
    ir_each_phi (phi, builder->function, loop->header) {
        Entries entries = entries_of(loop, phi, false);
        vec_push(&loop->initial, ir_phi(builder, ir_type_of(builder->function, phi), entries.values.items,
                                        entries.blocks.items, entries.values.count));
        vec_free(&entries.values);
        vec_free(&entries.blocks);
    }
}

void ir_loop_require(IrLoopCopy *loop, IrValue condition) {
    int64_t holds = 0;
    if (ir_is_const(loop->builder.function, condition, &holds) && holds)
        return;
    IrBlockId next = add_block(loop);
    ir_branch(&loop->builder, condition, next, loop->fallback, IR_LIKELY);
    ir_begin(&loop->builder, next);
}

IrValue ir_loop_initial(const IrLoopCopy *loop, IrValue phi) {
    uint32_t index = 0;
    ir_each_phi (each, loop->builder.function, loop->header) {
        if (each == phi)
            break;
        index++;
    }
    return loop->initial.items[index];
}

static void redirect_entries(IrLoopCopy *loop) {
    IrFunction *function = loop->builder.function;
    const IrFlowBlock *header = &loop->flow.blocks[loop->header];
    for (uint32_t i = 0; i < header->predecessor_count; i++) {
        const IrInstr *end = ir_terminator(function, header->predecessors[i]);
        for (uint32_t j = 0; !ir_loop_holds(loop, header->predecessors[i]) && j < end->block_count; j++)
            if (ir_blocks(function, end)[j] == loop->header)
                ir_blocks(function, end)[j] = loop->entry;
    }
    ir_each_phi (phi, function, loop->header) {
        Entries entries = entries_of(loop, phi, true);
        add_entry(&entries, ir_loop_initial(loop, phi), loop->fallback);
        give_entries(function, phi, &entries);
    }
}

// ---- The second version

typedef struct {
    IrLoopCopy *loop;
    IrBlockId *twins; // by block of the loop
    Map merged;       // what stands for a value of the loop in a block after it
} Twin;

static IrValue copy_of(const IrLoopCopy *loop, IrValue value) {
    return ir_loop_makes(loop, value) ? loop->copies[value] : value;
}

// Terminators are not folded, so that the two versions have the same edges.
static void copy_terminator(Twin *twin, IrBlockId block) {
    IrLoopCopy *loop = twin->loop;
    IrFunction *function = loop->builder.function;
    IrInstr original = *ir_terminator(function, block), end = original;
    end.operands = function->operands.count;
    for (uint32_t i = 0; i < original.value_count; i++)
        vec_push(&function->operands, copy_of(loop, ir_operand(function, &original, i)));
    for (uint32_t i = 0; i < original.block_count; i++) {
        IrBlockId target = ir_blocks(function, &original)[i];
        vec_push(&function->operands, ir_loop_holds(loop, target) ? twin->twins[target] : target);
    }
    ir_unreachable(&loop->builder);
    *ir_terminator(function, twin->twins[block]) = end;
}

static void copy_block(Twin *twin, IrBlockId block, IrLoopEmit *emit, void *context) {
    IrLoopCopy *loop = twin->loop;
    IrFunction *function = loop->builder.function;
    VEC(IrValue) values = {0};
    ir_begin(&loop->builder, twin->twins[block]);
    ir_each_phi (phi, function, block) {
        loop->copies[phi] = ir_add_phi(function, twin->twins[block], ir_type_of(function, phi));
        ir_instr(function, loop->copies[phi])->flags = ir_instr(function, phi)->flags;
    }
    ir_each_instr (value, function, block) {
        const IrInstr *instr = ir_instr(function, value);
        if (loop->copies[value] || ir_has_trait(instr, IR_FLOATS | IR_ENDS))
            continue;
        values.count = 0;
        for (uint32_t i = 0; i < instr->value_count; i++)
            vec_push(&values, copy_of(loop, ir_operand(function, instr, i)));
        loop->builder.position = instr->position;
        loop->copies[value] = emit(context, value, values.items);
    }
    copy_terminator(twin, block);
    vec_free(&values);
}

static void fill_phis(Twin *twin, IrBlockId block, IrBlockId last_guard) {
    IrLoopCopy *loop = twin->loop;
    ir_each_phi (phi, loop->builder.function, block) {
        Entries entries = entries_of(loop, phi, true);
        for (uint32_t i = 0; i < entries.values.count; i++) {
            entries.values.items[i] = copy_of(loop, entries.values.items[i]);
            entries.blocks.items[i] = twin->twins[entries.blocks.items[i]];
        }
        if (block == loop->header)
            add_entry(&entries, ir_loop_initial(loop, phi), last_guard);
        give_entries(loop->builder.function, loop->copies[phi], &entries);
    }
}

// ---- After the loop, a value may come from either version.

static IrValue value_after(Twin *twin, IrValue value, IrBlockId block);

static void add_entries_from(Twin *twin, Entries *entries, IrValue value, IrBlockId from) {
    if (ir_loop_holds(twin->loop, from)) {
        add_entry(entries, value, from);
        add_entry(entries, copy_of(twin->loop, value), twin->twins[from]);
    } else {
        add_entry(entries, value_after(twin, value, from), from);
    }
}

// Only a block whose dominator lies in the loop can be where ways out of the two versions first meet.
static IrValue value_after(Twin *twin, IrValue value, IrBlockId block) {
    const IrLoopCopy *loop = twin->loop;
    IrFunction *function = loop->builder.function;
    if (!ir_loop_makes(loop, value))
        return value;
    while (!ir_loop_holds(loop, loop->flow.blocks[block].dominator))
        block = loop->flow.blocks[block].dominator;
    uint64_t *known = &map_at(&twin->merged, (Key){value, block})->number;
    if (*known)
        return (IrValue)*known;
    IrValue phi = *known = ir_add_phi(function, block, ir_type_of(function, value));
    Entries entries = {0};
    for (uint32_t i = 0; i < loop->flow.blocks[block].predecessor_count; i++)
        add_entries_from(twin, &entries, value, loop->flow.blocks[block].predecessors[i]);
    give_entries(function, phi, &entries);
    ir_instr(function, phi)->flags =
        ir_is_not_null(function, value) && ir_type_of(function, value) == IR_PTR ? IR_NOT_NULL : 0;
    return phi;
}

static void repair_phi(Twin *twin, IrValue phi) {
    IrFunction *function = twin->loop->builder.function;
    IrInstr instr = *ir_instr(function, phi);
    Entries entries = {0};
    for (uint32_t i = 0; i < instr.value_count; i++) {
        IrBlockId from = ir_blocks(function, &instr)[i];
        if (from >= twin->loop->block_count || twin->loop->flow.blocks[from].rank)
            add_entries_from(twin, &entries, ir_operand(function, &instr, i), from);
    }
    give_entries(function, phi, &entries);
}

static void repair_block(Twin *twin, IrBlockId block) {
    IrFunction *function = twin->loop->builder.function;
    ir_each_phi (phi, function, block)
        if (phi < twin->loop->value_count)
            repair_phi(twin, phi);
    ir_each_instr (value, function, block) {
        IrInstr instr = *ir_instr(function, value);
        for (uint32_t i = 0; !ir_has_trait(&instr, IR_FLOATS) && i < instr.value_count; i++) {
            IrValue operand = value_after(twin, ir_operand(function, &instr, i), block);
            ir_values(function, &instr)[i] = operand;
        }
    }
}

void ir_loop_finish(IrLoopCopy *loop, IrLoopEmit *emit, void *context) {
    Twin twin = {loop, .twins = allocate(loop->block_count, sizeof(IrBlockId))};
    IrBlockId last_guard = loop->builder.block;
    vec_each (block, &loop->blocks)
        twin.twins[*block] = add_block(loop);
    ir_jump(&loop->builder, twin.twins[loop->header]);
    vec_each (block, &loop->blocks)
        copy_block(&twin, *block, emit, context);
    vec_each (block, &loop->blocks)
        fill_phis(&twin, *block, last_guard);
    for (uint32_t i = 0; i < loop->flow.count; i++)
        if (!ir_loop_holds(loop, loop->flow.order[i]))
            repair_block(&twin, loop->flow.order[i]);
    redirect_entries(loop);
    free(twin.twins);
    map_free(&twin.merged);
}

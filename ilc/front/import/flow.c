// Control flow: follows a method's IL from its entry, block by block, taking only the branches that can be taken.
//
// A block is imported within a Scope: the method, a try, or one copy of a handler. A finally block is copied once for
// exceptions and once for each place that a `leave` goes on to, so no copy has to ask where to continue. What is on the
// stack passes straight to a block with one predecessor, and through slots to any other.
#include "ilc/front/import/flow.h"

#include "ilc/front/import/arithmetic.h"
#include "ilc/front/import/frame.h"
#include "ilc/front/import/objects.h"
#include "ilc/front/import/opcodes.h"
#include "ilc/front/import/stubs/regions.h"
#include "ilc/front/import/values.h"
#include "ilc/front/types/implicit.h"

// Copying nested finally blocks can multiply the size of a method. These make such a method fail by name, before it
// takes all memory.
enum { MAX_INSTRUCTIONS = 1 << 24, MAX_FINALLY_COPIES = 20000 };

typedef enum { SCOPE_METHOD, SCOPE_TRY, SCOPE_CATCH, SCOPE_FINALLY } ScopeKind;

typedef struct Scope {
    ScopeKind kind;
    struct Scope *parent;
    const Clause *clause;
    uint32_t start, end;
    IrRegionId region;
    IrValue exception;      // of a catch; for a finally that an exception entered, its record
    IrBlockId continuation; // of a finally that a `leave` entered
} Scope;

typedef struct {
    Scope *scope;
    uint32_t offset;
    IrBlockId block;
    Operand *stack; // with several predecessors, each has the `type` and the `value` address of a slot
    uint32_t depth;
} Pending;

typedef struct {
    bool is_instruction, starts_block, is_in_loop;
    uint8_t predecessors; // counted up to two
    int32_t loops_opened; // while scanning
} Mark;

typedef struct Flow {
    Mark *marks; // for each offset
    Map blocks;  // Pending, by scope and offset
    Map exits;   // the copy of a finally, by its try's scope and the target
    VEC(Pending *) queue;
    Scope *scope;
    uint32_t finally_copies;
    bool may_enter_try; // at another place than its start
} Flow;

bool is_in_loop(Importer *im, uint32_t offset) {
    return im->flow->marks[offset].is_in_loop;
}

bool is_in_handler(Importer *im) {
    const Scope *scope = im->flow->scope;
    while (scope->kind == SCOPE_TRY)
        scope = scope->parent;
    return scope->kind != SCOPE_METHOD || im->method->kind == METHOD_FILTER;
}

static void mark_start(Importer *im, uint32_t offset, uint8_t predecessors) {
    if (offset > im->body.code.size)
        invalid_program(im, "a branch out of the method");
    Mark *mark = &im->flow->marks[offset];
    mark->starts_block = true;
    mark->predecessors = mark->predecessors + predecessors > 1 ? 2 : mark->predecessors + predecessors;
}

static void mark_branch(Importer *im, const Instruction *branch, uint32_t target) {
    mark_start(im, target, 1);
    mark_start(im, branch->next, 0);
    if (target <= branch->offset) {
        im->flow->marks[target].loops_opened++;
        im->flow->marks[branch->next].loops_opened--;
    }
}

static void scan(Importer *im) {
    uint32_t size = im->body.code.size;
    Mark *marks = im->flow->marks = arena_new(&im->arena, Mark, size + 1);
    marks[0].predecessors = 1;
    for (uint32_t offset = 0; offset < size;) {
        Instruction instruction = decode_instruction(im->body.code, offset);
        marks[offset].is_instruction = true;
        im->keeps_frame |= instruction.translate == op_stack_allocate;
        if (instruction.has_target)
            mark_branch(im, &instruction, instruction.target);
        for (uint32_t i = 0; i < instruction.table.size / 4; i++)
            mark_branch(im, &instruction, switch_target(&instruction, i));
        offset = instruction.next;
        if (instruction.falls_through && marks[offset].predecessors < 2)
            marks[offset].predecessors++;
    }
    vec_each (clause, &im->body.clauses) {
        mark_start(im, clause->try_start, 0);
        mark_start(im, clause->try_end, 0);
        mark_start(im, clause->handler_start, 1);
        mark_start(im, clause->handler_end, 0);
        if (clause->kind == CLAUSE_FILTER)
            mark_start(im, clause->filter_start, 1);
    }
    int32_t open = 0;
    for (uint32_t offset = 0; offset < size; offset++) {
        open += marks[offset].loops_opened;
        marks[offset].is_in_loop = open > 0;
    }
}

static bool contains(const Scope *scope, uint32_t offset) {
    return offset >= scope->start && offset < scope->end;
}

// Clauses are listed innermost first, and that order settles which of two with one range is inside.
static bool is_nested(const Clause *clause, const Scope *scope) {
    bool lies_inside = clause->try_start >= scope->start && clause->try_end <= scope->end;
    bool has_same_range = clause->try_start == scope->start && clause->try_end == scope->end;
    return lies_inside && (scope->kind != SCOPE_TRY || !has_same_range || clause < scope->clause);
}

static void check_target(Importer *im, const Scope *scope, uint32_t offset) {
    if (!contains(scope, offset) || !im->flow->marks[offset].is_instruction)
        invalid_program(im, "control leaves its block, or enters an instruction");
    vec_each (clause, &im->body.clauses)
        if (is_nested(clause, scope) &&
            ((offset > clause->try_start && offset < clause->try_end && !im->flow->may_enter_try) ||
             (offset >= clause->handler_start && offset < clause->handler_end)))
            invalid_program(im, "a branch into a try or a handler");
}

static Type *slot_type(Importer *im, Operand operand) {
    if (operand.is_struct)
        return operand.type;
    switch (type_of_value(im, operand.value)) {
    case IR_PTR: return known_type(im, KNOWN_OBJECT);
    case IR_I32: return primitive_type(im, TYPE_I32);
    case IR_F32: return primitive_type(im, TYPE_F32);
    case IR_F64: return primitive_type(im, TYPE_F64);
    default: return primitive_type(im, TYPE_I64);
    }
}

static Pending *add_pending(Importer *im, Scope *scope, uint32_t offset) {
    check_target(im, scope, offset);
    Pending *pending = arena_new(&im->arena, Pending, 1);
    *pending = (Pending){scope, offset, ir_add_block(im->function, scope->region), NULL, im->stack.count};
    pending->stack = arena_copy(&im->arena, im->stack.items, im->stack.count * sizeof(Operand));
    for (uint32_t i = 0; i < pending->depth && im->flow->marks[offset].predecessors > 1; i++) {
        Type *widened = map_get(im->widened, key_of(NULL, (uint64_t)offset << 32 | i)).pointer;
        Type *type = widened ? widened : slot_type(im, pending->stack[i]);
        pending->stack[i] = object_of_type(new_temporary(im, type), type);
    }
    map_at(&im->flow->blocks, key_of(scope, offset))->pointer = pending;
    vec_push(&im->flow->queue, pending);
    return pending;
}

static void pass_through_slot(Importer *im, const Pending *pending, uint32_t index) {
    Operand operand = im->stack.items[index], slot = pending->stack[index];
    Type *own = slot_type(im, operand);
    if (!operand.is_struct && value_size(own) > value_size(slot.type)) {
        map_at(im->widened, key_of(NULL, (uint64_t)pending->offset << 32 | index))->pointer = own;
        im->must_restart = true;
    }
    store_operand(im, frame_place(slot.value), slot.type, operand);
}

// The block to go to for `offset`, once it has been handed the stack.
static IrBlockId edge_to(Importer *im, Scope *scope, uint32_t offset) {
    for (uint32_t i = 0; i < im->stack.count; i++)
        im->stack.items[i] = settle_box(im, im->stack.items[i]);
    Pending *pending = map_get(&im->flow->blocks, key_of(scope, offset)).pointer;
    if (!pending)
        pending = add_pending(im, scope, offset);
    if (pending->depth != im->stack.count)
        invalid_program(im, "paths meet with stacks of different depths");
    for (uint32_t i = 0; i < pending->depth && im->flow->marks[offset].predecessors > 1; i++)
        pass_through_slot(im, pending, i);
    return pending->block;
}

static void go_to(Importer *im, uint32_t offset) {
    ir_jump(im->builder, edge_to(im, im->flow->scope, offset));
}

void op_jump(Importer *im, const Instruction *instruction) {
    go_to(im, instruction->target);
}

static void branch(Importer *im, IrValue condition, const Instruction *instruction) {
    int64_t is_taken = 0;
    if (ir_is_const(im->function, condition, &is_taken)) {
        go_to(im, is_taken ? instruction->target : instruction->next);
        return;
    }
    IrBlockId next = edge_to(im, im->flow->scope, instruction->next);
    ir_branch(im->builder, condition, edge_to(im, im->flow->scope, instruction->target), next, 0);
}

void op_branch_on_value(Importer *im, const Instruction *instruction) {
    IrValue is_set = is_not_null(im, stack_pop_unboxed(im));
    branch(im, instruction->detail ? is_set : ir_not(im->builder, is_set), instruction);
}

void op_branch_on_comparison(Importer *im, const Instruction *instruction) {
    branch(im, stack_pop_comparison(im, instruction->detail, true), instruction);
}

void op_switch(Importer *im, const Instruction *instruction) {
    IrValue index = stack_pop_as(im, IR_VOID);
    uint32_t count = instruction->table.size / 4;
    if (type_of_value(im, index) != IR_I32) {
        index = coerce_value(im, index, IR_I64);
        index = ir_select(im->builder, ir_binary(im->builder, IR_ULT, index, const_i64(im, count)), index,
                          const_i64(im, count));
        index = coerce_value(im, index, IR_I32);
    }
    int64_t chosen = 0;
    if (ir_is_const(im->function, index, &chosen)) {
        go_to(im, (uint64_t)chosen < count ? switch_target(instruction, (uint32_t)chosen) : instruction->next);
        return;
    }
    IrBlockId *targets = arena_new(&im->arena, IrBlockId, count + 1);
    for (uint32_t i = 0; i <= count; i++)
        targets[i] = edge_to(im, im->flow->scope, i < count ? switch_target(instruction, i) : instruction->next);
    ir_switch(im->builder, index, targets, count + 1);
}

static Scope *new_scope(Importer *im, Scope scope) {
    return arena_copy(&im->arena, &scope, sizeof scope);
}

// A handler lies outside the tries that share its own try's range.
static Scope *handler_scope(Importer *im, const Scope *try_scope, ScopeKind kind) {
    const Clause *clause = try_scope->clause;
    if (kind == SCOPE_FINALLY && ++im->flow->finally_copies > MAX_FINALLY_COPIES)
        failure_raise(FAILURE_UNSUPPORTED, "%s has more than %d ways through its finally blocks", im->method->name,
                      MAX_FINALLY_COPIES);
    Scope *parent = try_scope->parent;
    while (parent && !contains(parent, clause->handler_start))
        parent = parent->parent;
    if (!parent || clause->handler_end > parent->end)
        invalid_program(im, "a handler outside the block that holds its try");
    return new_scope(im, (Scope){.kind = kind,
                                 .parent = parent,
                                 .clause = clause,
                                 .start = clause->handler_start,
                                 .end = clause->handler_end,
                                 .region = parent->region});
}

static IrBlockId exit_toward(Importer *im, Scope *scope, uint32_t target) {
    if (contains(scope, target))
        return edge_to(im, scope, target);
    if (scope->kind == SCOPE_METHOD || scope->kind == SCOPE_FINALLY)
        invalid_program(im, "a leave out of a finally, a filter or the method");
    if (scope->kind != SCOPE_TRY || scope->clause->kind != CLAUSE_FINALLY)
        return exit_toward(im, scope->parent, target);
    IrBlockId entry = (IrBlockId)map_get(&im->flow->exits, key_of(scope, target)).number;
    if (!entry) {
        Scope *copy = handler_scope(im, scope, SCOPE_FINALLY);
        copy->continuation = exit_toward(im, scope->parent, target);
        entry = edge_to(im, copy, copy->start);
        map_at(&im->flow->exits, key_of(scope, target))->number = entry;
    }
    return entry;
}

// A catch may leave into the middle of its own try, which is then imported again from there.
void op_leave(Importer *im, const Instruction *instruction) {
    im->stack.count = 0;
    im->flow->may_enter_try = true;
    ir_jump(im->builder, exit_toward(im, im->flow->scope, instruction->target));
}

void op_end_finally(Importer *im, const Instruction *instruction) {
    (void)instruction;
    const Scope *scope = im->flow->scope;
    if (scope->kind != SCOPE_FINALLY)
        invalid_program(im, "endfinally outside a finally");
    if (scope->continuation)
        ir_jump(im->builder, scope->continuation);
    else
        ir_resume(im->builder, scope->exception);
}

void op_end_filter(Importer *im, const Instruction *instruction) {
    (void)instruction;
    if (im->method->kind != METHOD_FILTER)
        invalid_program(im, "endfilter outside a filter");
    emit_return(im, stack_pop(im));
}

static void throw_with(Importer *im, const char *thrower, IrValue exception) {
    IrValue code = symbol_address(im, symbol_for_native(im->universe, thrower, NATIVE_FUNCTION));
    ir_call(im->builder, code, &exception, 1, (IrResults){0}, IR_NO_RETURN);
    ir_unreachable(im->builder);
}

void op_throw(Importer *im, const Instruction *instruction) {
    (void)instruction;
    throw_with(im, "ilc_throw", stack_pop_as(im, IR_PTR));
}

void op_rethrow(Importer *im, const Instruction *instruction) {
    (void)instruction;
    const Scope *scope = im->flow->scope;
    while (scope && scope->kind != SCOPE_CATCH)
        scope = scope->parent;
    if (!scope)
        invalid_program(im, "rethrow outside a catch");
    throw_with(im, "ilc_rethrow", scope->exception);
}

static IrRegion region_for(Importer *im, const Clause *clause, IrRegionId parent) {
    IrRegion region = {.kind = IR_REGION_CLEANUP, .parent = parent, .handler = ir_add_block(im->function, parent)};
    if (needs_filter(im, clause)) {
        region.kind = IR_REGION_FILTER;
        Method *filter = filter_method(im->method, (uint32_t)(clause - im->body.clauses.items));
        region.symbol = &symbol_for_method(SYMBOL_CODE, filter)->ir;
    } else if (clause->kind == CLAUSE_CATCH) {
        Type *caught = caught_type(im, clause);
        region.kind = IR_REGION_CATCH;
        region.symbol = type_is(caught, KNOWN_OBJECT) ? NULL : &symbol_for_type(SYMBOL_TYPE, caught)->ir;
    }
    return region;
}

static void enter_handler(Importer *im, const Scope *try_scope, IrRegion region) {
    ir_begin(im->builder, region.handler);
    Scope *scope = handler_scope(im, try_scope, region.kind == IR_REGION_CLEANUP ? SCOPE_FINALLY : SCOPE_CATCH);
    scope->exception = ir_emit(im->builder, (IrInstr){.op = IR_LANDING, .type = IR_PTR}, NULL);
    if (scope->kind == SCOPE_CATCH) {
        scope->exception =
            IR_EMIT(im->builder, ((IrInstr){.op = IR_CATCH, .type = IR_PTR, .flags = IR_NOT_NULL}), scope->exception);
        stack_push(im, region.kind == IR_REGION_CATCH && region.symbol
                           ? object_of_type(scope->exception, symbol_from_ir(region.symbol)->type)
                           : unwrap_exception(im, scalar_operand(scope->exception)));
    }
    ir_jump(im->builder, edge_to(im, scope, scope->start));
}

// Opens the outermost try that holds this offset, if there is one.
static bool enter_try(Importer *im, Scope *scope, uint32_t offset) {
    const Clause *outermost = NULL;
    vec_each (clause, &im->body.clauses)
        if (offset >= clause->try_start && offset < clause->try_end && is_nested(clause, scope) &&
            (!outermost || (clause->try_start <= outermost->try_start && clause->try_end >= outermost->try_end)))
            outermost = clause;
    if (!outermost)
        return false;
    if (im->stack.count)
        invalid_program(im, "a try is entered with values on the stack");
    IrRegion region = region_for(im, outermost, scope->region);
    Scope *inner = new_scope(im, (Scope){.kind = SCOPE_TRY,
                                         .parent = scope,
                                         .clause = outermost,
                                         .start = outermost->try_start,
                                         .end = outermost->try_end,
                                         .region = ir_add_region(im->function, region)});
    im->flow->may_enter_try = true;
    ir_try(im->builder, inner->region, edge_to(im, inner, offset));
    enter_handler(im, inner, region);
    return true;
}

static void translate_one(Importer *im, const Instruction *instruction) {
    im->builder->position =
        ir_add_position(im->function, (IrPosition){.method = im->method, .il_offset = instruction->offset});
    instruction->translate(im, instruction);
    if (!instruction->is_prefix) {
        im->constrained = NULL;
        im->is_volatile = im->is_unaligned = im->is_tail = im->is_readonly = false;
    }
    if (im->has_stopped && im->builder->block)
        ir_unreachable(im->builder);
    im->has_stopped = false;
}

static void import_block(Importer *im, const Pending *pending) {
    ir_begin(im->builder, pending->block);
    im->flow->scope = pending->scope;
    im->flow->may_enter_try = false;
    im->stack.count = 0;
    for (uint32_t i = 0; i < pending->depth; i++) {
        Operand operand = pending->stack[i];
        if (im->flow->marks[pending->offset].predecessors > 1) {
            operand = load_operand(im, frame_place(operand.value), operand.type);
            operand.type = operand.is_struct ? operand.type : NULL;
        }
        stack_push(im, operand);
    }
    if (enter_try(im, pending->scope, pending->offset))
        return;
    for (uint32_t offset = pending->offset; im->builder->block;) {
        Instruction instruction = decode_instruction(im->body.code, offset);
        translate_one(im, &instruction);
        offset = instruction.next;
        if (im->builder->block && (im->flow->marks[offset].starts_block || offset == im->body.code.size))
            go_to(im, offset);
    }
}

static void follow(void *context) {
    Importer *im = context;
    Flow *flow = im->flow;
    flow->scope = new_scope(im, (Scope){.kind = SCOPE_METHOD, .end = im->body.code.size});
    if (im->method->kind == METHOD_FILTER) {
        const Clause *clause = &im->body.clauses.items[im->method->number];
        Operand thrown = unwrap_exception(im, im->params[1]);
        if (clause->kind == CLAUSE_CATCH) {
            emit_return(im, truth_value(im, is_instance(im, thrown.value, caught_type(im, clause))));
            return;
        }
        flow->scope->start = clause->filter_start;
        flow->scope->end = clause->handler_start;
        stack_push(im, thrown);
    }
    scan(im);
    go_to(im, flow->scope->start);
    for (uint32_t i = 0; i < flow->queue.count; i++) {
        import_block(im, flow->queue.items[i]);
        if (im->function->instrs.count > MAX_INSTRUCTIONS)
            failure_raise(FAILURE_UNSUPPORTED, "%s is larger than %d operations", im->method->name, MAX_INSTRUCTIONS);
    }
}

void import_il(Importer *im) {
    Flow flow = {0};
    Failure failure;
    im->flow = &flow;
    bool has_succeeded = failure_try(follow, im, &failure);
    im->flow = NULL;
    map_free(&flow.blocks);
    map_free(&flow.exits);
    vec_free(&flow.queue);
    if (!has_succeeded)
        failure_raise_again(&failure);
}

// An `async Task<T>` method that ends without waiting allocates a task, only to carry its result. Where the call is
// awaited at once, the caller *lends* it a completed task on the stack instead, by putting that in the builder before
// the method starts.
//
// The builder gives the result to a lent task, and drops it to fail or to wait (runtime/managed/LentTasks.cs). So the
// method returns the lent task only when it holds the result, and an `await` keeps no task that has completed.
#include "codegen/ir/rewrite.h"
#include "ilc/front/import/awaits.h"
#include "ilc/front/types/object_sizes.h"
#include "ilc/optimize/internal.h"
#include "runtime/format/abi.h"

// The state of a lent task: it has run to completion, and has a mark that no task of a builder has.
enum { LENT_STATE = 0x1010000 };

typedef struct {
    Field *builder;
    Type *task;
} Loan;

static bool is_start(const Loan *loan, const IrFunction *function, const IrInstr *instr) {
    const Symbol *code =
        instr->op == IR_CALL ? symbol_from_ir(ir_symbol_of(function, ir_operand(function, instr, 0))) : NULL;
    const Method *callee = code && code->kind == SYMBOL_CODE ? code->method : NULL;
    return callee && callee->arguments.count == 1 && callee->arguments.items[0] == loan->builder->owner &&
           same_text(callee->name, "Start") && callee->owner->module == loan->task->module;
}

// Nothing reads the task's other fields.
static bool lend_task(IrRewrite *rewrite, IrInstr *shape, IrValue *values, IrValue results[IR_MAX_RESULTS]) {
    (void)results;
    const Loan *loan = rewrite->context;
    if (!is_start(loan, rewrite->source, ir_instr(rewrite->source, rewrite->value)))
        return false;
    IrBuilder *builder = rewrite->builder;
    IrValue slot = ir_slot(builder, ir_add_slot(builder->function, type_base_size(loan->task), WORD));
    IrValue task = ir_offset(builder, slot, ILC_HEADER_SIZE), machine = values[shape->value_count - 1];
    ir_store(builder, task, ir_symbol(builder, &symbol_for_type(SYMBOL_TYPE, loan->task)->ir), IR_ALIAS_HEADER, 0);
    ir_emit(builder, (IrInstr){.op = IR_NEED, .handle = symbol_for_type(SYMBOL_CONSTRUCTED, loan->task)}, NULL);
    ir_store(builder, ir_offset(builder, task, field_offset(type_find_field(loan->task, "m_stateFlags"))),
             ir_const(builder, IR_I32, LENT_STATE), IR_ALIAS_ANY, 0);
    ir_store(builder, ir_offset(builder, machine, field_offset(loan->builder)), task, IR_ALIAS_ANY, 0);
    return false;
}

// The builder of the callee, if the call being copied can lend it a task.
static Field *borrower(const Optimized *program, const IrRewrite *rewrite, Method *callee) {
    const IrFunction *caller = rewrite->source;
    const IrPosition *position = &caller->positions.items[ir_instr(caller, rewrite->value)->position];
    Field *builder =
        position->method && is_awaited_call(position->method, position->il_offset) ? task_builder_of(callee) : NULL;
    Type *task = builder ? method_signature(callee)->result : NULL;
    bool can_lend = task && task->arguments.count && fits_in_frame(rewrite->builder->function, type_base_size(task)) &&
                    receivers_may_mention(program->receivers, symbol_for_type(SYMBOL_CONSTRUCTED, task));
    return can_lend ? builder : NULL;
}

void inline_and_lend(const Optimized *program, IrRewrite *rewrite, const Unit *callee, const IrValue *arguments,
                     IrValue results[IR_MAX_RESULTS]) {
    Loan loan = {.builder = borrower(program, rewrite, callee->method)};
    loan.task = loan.builder ? method_signature(callee->method)->result : NULL;
    ir_inline(rewrite->builder, best_body(program, callee)->function, arguments, results,
              loan.builder ? &(IrHooks){.replace = lend_task, .context = &loan} : NULL);
}

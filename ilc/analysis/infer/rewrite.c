// Applies the facts to a copy of each method, or makes the copy test them.
#include "codegen/ir/rewrite.h"

#include "codegen/ir/edit.h"
#include "ilc/analysis/infer/internal.h"
#include "ilc/front/types/names.h"
#include "support/parallel.h"

// A tail call must stay next to the return of its own results.
static bool can_be_replaced(const IrFunction *function, const IrInstr *instr, Atom atom) {
    const IrInstr *maker = instr->op == IR_RESULT ? ir_instr(function, ir_operand(function, instr, 0)) : instr;
    if (instr->op == IR_TYPE_OF || (maker->op == IR_CALL && maker->flags & IR_TAIL))
        return false;
    if (atom.kind == ATOM_SYMBOL)
        return instr->type == IR_PTR && !symbol_is_mortal(atom.symbol);
    return atom.kind == ATOM_NUMBER && instr->type != IR_VOID && !ir_is_vector(instr->type);
}

void note_edits(Callable *callable, const Fact *facts, const IrValue *ends) {
    const IrFunction *function = callable->body;
    callable->edits.count = 0;
    for (IrValue value = 1; value < function->instrs.count; value++) {
        const IrInstr *instr = ir_instr(function, value);
        const Fact *fact = &facts[value];
        if (fact->count == 1 && !fact->is_any && can_be_replaced(function, instr, fact->atoms[0]))
            vec_push(&callable->edits, (Edit){.value = value, .constant = fact->atoms[0]});
    }
    for (IrBlockId block = IR_ENTRY; block < function->blocks.count; block++) {
        IrValue stop = ends[block] ? ends[block] : function->blocks.items[block].first;
        while (stop < function->blocks.items[block].end && ir_has_trait(ir_instr(function, stop), IR_FLOATS))
            stop++;
        if (stop < function->blocks.items[block].end && ir_instr(function, stop)->op != IR_UNREACHABLE &&
            ir_instr(function, stop)->op != IR_LANDING)
            vec_push(&callable->edits, (Edit){.value = stop, .block = block});
    }
}

typedef struct {
    const Inference *inference;
    const Callable *callable;
    IrValue *constants; // by value
} Rewriter;

static IrSymbol *trap_of(const Inference *inference) {
    return &symbol_for_native(inference->world->universe, "ilc_wrong_inference", NATIVE_FUNCTION)->ir;
}

// Outside a checking build the name would only cost bytes.
static IrValue name_for_trap(const Rewriter *rewriter, IrBuilder *builder) {
    if (!rewriter->inference->setup.checks)
        return ir_const(builder, IR_PTR, 0);
    Text name = {0};
    name_method(&name, rewriter->callable->method);
    Symbol *bytes = symbol_for_bytes(rewriter->inference->world->universe, SYMBOL_BYTES, name.items, name.count + 1);
    vec_free(&name);
    return ir_symbol(builder, &bytes->ir);
}

static void emit_trap(const Rewriter *rewriter, IrBuilder *builder) {
    IrValue name = name_for_trap(rewriter, builder);
    ir_call(builder, ir_symbol(builder, trap_of(rewriter->inference)), &name, 1, (IrResults){0},
            IR_NO_THROW | IR_NO_RETURN);
}

// The block jumps from there to a new one, which ends the program.
static void cut(const Rewriter *rewriter, IrBuilder *builder, const Edit *edit) {
    IrFunction *function = builder->function;
    IrBlockId dead = ir_add_block(function, function->blocks.items[edit->block].region);
    builder->position = ir_instr(function, edit->value)->position;
    ir_begin(builder, dead);
    if (rewriter->inference->setup.checks)
        emit_trap(rewriter, builder);
    ir_unreachable(builder);
    vec_push(&function->operands, dead);
    *ir_instr(function, edit->value) = (IrInstr){
        .op = IR_JUMP, .position = builder->position, .operands = function->operands.count - 1, .block_count = 1};
    function->blocks.items[edit->block].end = edit->value + 1;
}

// The facts of the field that the instruction stores to, if nothing reads that field. Otherwise NULL.
static const FieldFacts *unread_target(const Inference *inference, const IrInstr *instr) {
    bool is_plain_store = instr->op == IR_STORE && instr->handle && !(instr->flags & IR_MAY_FAULT);
    return is_plain_store ? facts_of_unread_field(inference, instr->handle) : NULL;
}

// A field that is never read still keeps its object alive, and lets go of it when it is overwritten.
static bool is_needless_store(const Inference *inference, const IrInstr *instr) {
    const FieldFacts *field = unread_target(inference, instr);
    return field && !field->holds_mortals;
}

// Whether null would serve in place of a frozen object or some code: as the value for a field that is never read, or
// for a parameter that the callee ignores.
static bool is_needless_operand(const Inference *inference, const IrFunction *function, const IrInstr *instr,
                                uint32_t index) {
    if (index < 1 || index > 64 || !ir_symbol_of(function, ir_operand(function, instr, index)))
        return false;
    if (instr->op != IR_CALL)
        return unread_target(inference, instr);
    const Symbol *code = symbol_of_kind(function, ir_operand(function, instr, 0), SYMBOL_CODE);
    const Callable *callee = code ? map_get(&inference->methods, key_of(code->method, 0)).pointer : NULL;
    return callee && callee->is_entered && !inference->is_watched && !(callee->used_params >> (index - 1) & 1);
}

static void rely_on_constants(const Rewriter *rewriter, IrFunction *function) {
    uint32_t count = rewriter->callable->body->instrs.count;
    for (IrValue value = 1; value < count; value++) {
        IrInstr *instr = ir_instr(function, value);
        IrValue *operands = ir_values(function, instr);
        for (uint32_t i = 0; i < instr->value_count; i++)
            if (rewriter->constants[operands[i]])
                operands[i] = rewriter->constants[operands[i]];
    }
}

static IrValue bits_of(IrBuilder *builder, IrValue value) {
    IrType type = ir_type_of(builder->function, value);
    return ir_is_float(type) ? ir_unary(builder, IR_BITCAST, type == IR_F32 ? IR_I32 : IR_I64, value) : value;
}

static bool check_operands(IrRewrite *rewrite, IrInstr *shape, IrValue *values, IrValue results[IR_MAX_RESULTS]) {
    (void)results;
    const Rewriter *rewriter = rewrite->context;
    IrBuilder *builder = rewrite->builder;
    for (uint32_t i = 0; rewrite->value < rewriter->callable->body->instrs.count && i < shape->value_count; i++) {
        IrValue constant =
            rewriter->constants[ir_operand(rewrite->source, ir_instr(rewrite->source, rewrite->value), i)];
        if (!constant)
            continue;
        IrValue holds =
            ir_binary(builder, IR_EQ, bits_of(builder, values[i]), bits_of(builder, ir_copy_of(rewrite, constant)));
        IR_EMIT(builder, ((IrInstr){.op = IR_CHECK}), holds, ir_symbol(builder, trap_of(rewriter->inference)),
                name_for_trap(rewriter, builder));
    }
    return false;
}

static bool drop_needless(IrRewrite *rewrite, IrInstr *shape, IrValue *values, IrValue results[IR_MAX_RESULTS]) {
    (void)results;
    const Inference *inference = ((const Rewriter *)rewrite->context)->inference;
    const IrInstr *instr = ir_instr(rewrite->source, rewrite->value);
    for (uint32_t i = 1; i < shape->value_count; i++)
        if (is_needless_operand(inference, rewrite->source, instr, i))
            values[i] = ir_const(rewrite->builder, IR_PTR, 0);
    return is_needless_store(inference, instr);
}

static IrFunction *edited_body(Rewriter *rewriter) {
    const Callable *callable = rewriter->callable;
    IrBuilder builder = {.function = ir_clone(callable->body)};
    rewriter->constants = allocate(callable->body->instrs.count, sizeof *rewriter->constants);
    vec_each (edit, &callable->edits) {
        if (edit->block)
            cut(rewriter, &builder, edit);
        else if (edit->constant.kind == ATOM_SYMBOL)
            rewriter->constants[edit->value] = ir_symbol(&builder, &edit->constant.symbol->ir);
        else
            rewriter->constants[edit->value] =
                ir_const(&builder, ir_type_of(callable->body, edit->value), edit->constant.number);
    }
    bool checks = rewriter->inference->setup.checks;
    if (!checks)
        rely_on_constants(rewriter, builder.function);
    IrFunction *edited = ir_rewrite(
        builder.function, &(IrHooks){.replace = checks ? check_operands : drop_needless, .context = rewriter});
    ir_free_function(builder.function);
    ir_builder_free(&builder);
    free(rewriter->constants);
    return edited;
}

static IrFunction *trapping_body(const Rewriter *rewriter) {
    const IrFunction *original = rewriter->callable->body;
    IrBuilder builder = {.function = ir_new_function(original->symbol)};
    builder.position = ir_add_position(builder.function, (IrPosition){.method = rewriter->callable->method});
    builder.function->results = original->results;
    vec_each (type, &original->params)
        vec_push(&builder.function->params, *type);
    ir_begin(&builder, IR_ENTRY);
    emit_trap(rewriter, &builder);
    ir_unreachable(&builder);
    ir_builder_free(&builder);
    return builder.function;
}

static bool needs_editing(const Inference *inference, const Callable *callable) {
    vec_each (instr, &callable->body->instrs) {
        for (uint32_t i = 1; i < instr->value_count; i++)
            if (is_needless_operand(inference, callable->body, instr, i))
                return true;
        if (is_needless_store(inference, instr))
            return true;
    }
    return callable->edits.count > 0;
}

static void rewrite_callable(void *context, uint32_t index) {
    const Inference *inference = context;
    Callable *callable = inference->callables.items[index];
    Rewriter rewriter = {inference, callable, NULL};
    if (!callable->is_entered)
        callable->rewritten = trapping_body(&rewriter);
    else if (needs_editing(inference, callable))
        callable->rewritten = edited_body(&rewriter);
    vec_free(&callable->edits);
}

void rewrite_callables(Inference *inference) {
    parallel_for(inference->setup.threads, inference->callables.count, rewrite_callable, inference);
}

// A function's parameters, results, arguments and locals.
//
// The convention: a result of more than four scalars is written through a first, hidden parameter. Then comes each
// argument, as its scalars or as the address of a copy that the callee may change.
#include "ilc/front/import/frame.h"

#include "ilc/front/import/arithmetic.h"
#include "ilc/front/import/calls.h"
#include "ilc/front/import/exposure.h"
#include "ilc/front/import/flow.h"
#include "ilc/front/import/opcodes.h"
#include "ilc/front/import/stubs/regions.h"
#include "ilc/front/import/values.h"

// A stackalloc of a constant size up to this becomes a slot of the frame, which the optimiser can see into. A slot
// takes its room on every call, even on paths that do not reach the stackalloc, so a larger one is made on demand.
enum { MAX_FIXED_STACK_ALLOCATION = 1024 };

static Operand receive(Importer *im, Type *type, uint16_t flags) {
    const ValueForm *form = value_form(im, type);
    IrValue parts[MAX_PARTS] = {0};
    if (type->kind == TYPE_VOID)
        invalid_program(im, "a parameter of type void");
    if (form->in_memory)
        parts[0] = ir_add_param(im->builder, IR_PTR, IR_NOT_NULL);
    for (uint32_t i = 0; i < form->count; i++)
        parts[i] = ir_add_param(im->builder, form->parts[i].type, flags);
    return operand_from_parts(im, type, parts);
}

void begin_function(Importer *im) {
    const Signature *signature = im->signature;
    const ValueForm *result = value_form(im, signature->result);
    if (needs_result_buffer(result))
        im->result_buffer = ir_add_param(im->builder, IR_PTR, IR_NOT_NULL);
    else
        for (uint32_t i = 0; i < result->count; i++)
            im->function->results.types[i] = result->parts[i].type;

    im->params = arena_new(&im->arena, Operand, signature->params.count + 1);
    if (signature->has_this) {
        Type *type = this_type(im->method);
        bool is_checked = type_is_reference(type) && im->method->kind != METHOD_DISPATCHER;
        im->params[im->param_count++] = receive(im, type, is_checked ? IR_NOT_NULL : 0);
    }
    for (uint32_t i = 0; i < signature->params.count; i++)
        im->params[im->param_count++] = receive(im, signature->params.items[i], 0);
}

void emit_return(Importer *im, Operand result) {
    Type *type = im->signature->result;
    IrValue parts[MAX_PARTS] = {0};
    if (im->result_buffer)
        store_operand(im, frame_place(im->result_buffer), type, result);
    else if (type->kind != TYPE_VOID)
        operand_to_parts(im, result, type, parts);
    ir_return(im->builder, parts, ir_result_count(im->function->results));
}

static Variable *variable_of(Importer *im, const Instruction *instruction) {
    Translate *op = instruction->translate;
    bool is_argument = op == op_load_argument || op == op_argument_address || op == op_store_argument;
    if (!is_argument && op != op_load_local && op != op_local_address && op != op_store_local)
        return NULL;
    Variable *variables = is_argument ? im->arguments.items : im->locals.items;
    if (!variables || instruction->number >= (is_argument ? im->arguments.count : im->locals.count))
        invalid_program(im, "no such argument or local");
    return &variables[instruction->number];
}

static bool shows_variables(const Importer *im) {
    const ImportSetup *setup = &im->imports->setup;
    return setup->shows_variables && setup->shows_variables(setup->context, im->source);
}

static uint64_t room_for(const Variable *variable) {
    return align_up(value_size(variable->type), 8);
}

static IrValue shared_slot_of(Importer *im) {
    if (im->method->kind == METHOD_FILTER)
        return im->params[0].value;
    if (!im->function->shared_slot)
        im->function->shared_slot = ir_add_slot(im->function, 8, 16);
    return ir_slot(im->builder, im->function->shared_slot);
}

static void share_variable(Importer *im, Variable *variable, uint64_t *size) {
    if (!variable || variable->address)
        return;
    variable->address = address_inside(im, shared_slot_of(im), const_i64(im, (int64_t)*size));
    *size += room_for(variable);
}

// A filter is a function of its own, so the variables that any filter touches lie together in one slot. The filter
// receives its address, and finds the same places by running this too. For a debugger, all variables lie there.
static void place_shared_variables(Importer *im) {
    uint64_t size = 0;
    if (shows_variables(im)) {
        vec_each (argument, &im->arguments)
            share_variable(im, argument, &size);
        vec_each (local, &im->locals)
            share_variable(im, local, &size);
        im->function->shows_variables = im->function->shared_slot != 0;
    }
    vec_each (clause, &im->body.clauses) {
        if (needs_filter(im, clause))
            shared_slot_of(im); // even a filter that touches no variable receives it
        if (clause->kind != CLAUSE_FILTER)
            continue;
        for (uint32_t offset = clause->filter_start; offset < clause->handler_start;) {
            Instruction instruction = decode_instruction(im->body.code, offset);
            share_variable(im, variable_of(im, &instruction), &size);
            offset = instruction.next;
        }
    }
    if (size > MAX_TYPE_SIZE)
        invalid_program(im, "its locals are too large");
    if (im->function->shared_slot)
        im->function->slots.items[im->function->shared_slot].size += (uint32_t)size;
}

static void list_variables(Importer *im) {
    const Signature *signature = method_signature(im->source);
    if (signature->has_this)
        vec_push(&im->arguments, (Variable){.type = this_type(im->source)});
    for (uint32_t i = 0; i < signature->params.count; i++)
        vec_push(&im->arguments, (Variable){.type = signature->params.items[i]});
    if (im->body.locals_token)
        module_locals(im->source->owner->module, im->body.locals_token, im->context, &im->local_types);
    vec_each (local, &im->local_types)
        vec_push(&im->locals, (Variable){.type = local->type, .is_pinned = local->is_pinned});
}

bool import_frame_variables(Imports *imports, Method *method, FrameVariables *variables) {
    Importer im = {.imports = imports, .method = method, .source = method, .context = method_context(method)};
    Metadata *metadata = method->kind == METHOD_DECLARED ? method->owner->module->metadata : NULL;
    if (!metadata || !shows_variables(&im) || !metadata_has_body(metadata, method->row))
        return false;
    metadata_body(metadata, method->row, &im.body);
    list_variables(&im);
    vec_each (local, &im.locals)
        vec_push(&im.arguments, *local);
    uint32_t offset = 0;
    vec_each (variable, &im.arguments) {
        vec_push(variables, (FrameVariable){variable->type, offset});
        offset += (uint32_t)room_for(variable);
    }
    vec_free(&im.body.clauses);
    vec_free(&im.local_types);
    vec_free(&im.arguments);
    vec_free(&im.locals);
    return true;
}

void declare_variables(Importer *im) {
    list_variables(im);
    place_shared_variables(im);
    if (im->method->kind == METHOD_FILTER)
        return;
    for (uint32_t i = 0; i < im->arguments.count; i++) {
        Variable *argument = &im->arguments.items[i];
        if (argument->address)
            store_operand(im, frame_place(argument->address), argument->type, im->params[i]);
        else
            argument->address = spill_operand(im, im->params[i], argument->type);
    }
    vec_each (local, &im->locals) {
        im->keeps_frame |= local->is_pinned;
        if (!local->address)
            local->address = new_temporary(im, local->type);
        if (im->body.zeroes_locals || local->is_pinned || type_holds_references(local->type))
            zero_place(im, frame_place(local->address), local->type);
    }
}

void op_load_argument(Importer *im, const Instruction *instruction) {
    Variable *variable = variable_of(im, instruction);
    stack_push(im, load_operand(im, frame_place(variable->address), variable->type));
}

void op_argument_address(Importer *im, const Instruction *instruction) {
    const Variable *variable = variable_of(im, instruction);
    if (instruction->next < im->body.code.size &&
        decode_instruction(im->body.code, instruction->next).translate == op_convert)
        expose_bytes(im, variable->type);
    stack_push(im, scalar_operand(variable->address));
}

void op_store_argument(Importer *im, const Instruction *instruction) {
    Variable *variable = variable_of(im, instruction);
    store_operand(im, frame_place(variable->address), variable->type, stack_pop(im));
}

void op_load_local(Importer *im, const Instruction *instruction) {
    op_load_argument(im, instruction);
}

void op_local_address(Importer *im, const Instruction *instruction) {
    op_argument_address(im, instruction);
}

// An object that a word of the stack points into neither dies nor moves, so a pinned local has a copy in the frame. A
// use where the pin ends would not do, since code that loops or throws never gets there.
static void copy_pin(Importer *im, Variable *local, bool is_released) {
    if (!local->is_pinned || scalar_type(local->type) != IR_PTR || local->type->kind == TYPE_STRUCT)
        return;
    if (!local->pin)
        local->pin = new_temporary(im, local->type);
    IrValue value =
        is_released ? ir_const(im->builder, IR_PTR, 0) : ir_load(im->builder, IR_PTR, local->address, IR_ALIAS_ANY, 0);
    ir_store(im->builder, local->pin, value, IR_ALIAS_ANY, IR_VOLATILE);
}

static void release_pins(Importer *im) {
    vec_each (local, &im->locals)
        copy_pin(im, local, true);
}

void op_store_local(Importer *im, const Instruction *instruction) {
    op_store_argument(im, instruction);
    copy_pin(im, variable_of(im, instruction), false);
}

void op_return(Importer *im, const Instruction *instruction) {
    (void)instruction;
    if (im->method->kind == METHOD_FILTER || im->function->blocks.items[im->builder->block].region)
        invalid_program(im, "a return from a protected block");
    Operand result = im->signature->result->kind == TYPE_VOID ? (Operand){0} : stack_pop(im);
    if (im->stack.count)
        invalid_program(im, "a return leaves values on the stack");
    release_pins(im);
    emit_return(im, result);
}

void op_stack_allocate(Importer *im, const Instruction *instruction) {
    IrValue size = convert_number(im, stack_pop_as(im, IR_VOID), TYPE_U64), memory = 0;
    if (is_in_handler(im))
        invalid_program(im, "localloc in a handler");
    int64_t bytes = 0;
    if (ir_is_const(im->function, size, &bytes) && bytes > 0 && bytes <= MAX_FIXED_STACK_ALLOCATION &&
        !is_in_loop(im, instruction->offset))
        memory = ir_slot(im->builder, ir_add_slot(im->function, (uint32_t)bytes, 16));
    else
        memory = IR_EMIT(im->builder, ((IrInstr){.op = IR_STACK_ALLOCATE, .type = IR_PTR, .flags = IR_NOT_NULL}), size);
    if (im->body.zeroes_locals)
        IR_EMIT(im->builder, ((IrInstr){.op = IR_FILL}), memory, ir_const(im->builder, IR_I8, 0), size);
    // As on the JIT, no bytes give a null pointer.
    stack_push(im, scalar_operand(ir_select(im->builder, ir_binary(im->builder, IR_EQ, size, const_i64(im, 0)),
                                            null_pointer(im), memory)));
}

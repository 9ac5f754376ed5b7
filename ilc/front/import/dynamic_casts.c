// IDynamicInterfaceCastable: an object that decides at run time which interfaces it has.
//
// A cast that its type would fail asks the object. So does a call, and the answer must be one of the program's
// interfaces that are marked as such implementations. The call compares it with each, so the graph sees plain calls.
#include "ilc/front/import/dynamic_casts.h"

#include "ilc/front/import/calls.h"
#include "ilc/front/import/objects.h"
#include "ilc/front/import/values.h"

// The marked interface as it would serve `interface`, or NULL. A generic one takes that interface's arguments.
static Type *serving(Type *implementation, Type *interface) {
    if (implementation->parameter_count && implementation->parameter_count != interface->arguments.count)
        return NULL;
    if (implementation->parameter_count)
        implementation = type_instantiate(implementation, interface->arguments);
    return type_is_assignable(implementation, interface) ? implementation : NULL;
}

bool is_dynamic_interface(const Importer *im, Type *type) {
    const Census *census = &im->imports->census;
    if (!census->has_dynamic_casts || type->kind != TYPE_INTERFACE)
        return false;
    if (census->has_own_castables)
        return !type_is_named(type, "System.Runtime.InteropServices", "IDynamicInterfaceCastable");
    vec_each (implementation, &census->dynamic_implementations)
        if (serving(*implementation, type))
            return true;
    return !type->module->is_framework;
}

static Operand ask(Importer *im, const char *question, Operand *args) {
    return call_method(im, library_method(im->universe, "Ilc.DynamicCasts", question, -1), args);
}

IrValue test_dynamically(Importer *im, IrValue object, Type *interface, bool is_cast) {
    Operand args[] = {truth_value(im, is_instance(im, object, interface)), scalar_operand(object),
                      scalar_operand(method_table_address(im, interface)), scalar_operand(const_i32(im, is_cast))};
    return is_not_null(im, ask(im, "Test", args));
}

static IrValue ask_for_code(Importer *im, IrValue object, Method *selector) {
    Operand args[] = {scalar_operand(object), scalar_operand(method_table_address(im, selector->owner))};
    IrValue answer = ask(im, "Implementation", args).value, code = null_pointer(im);
    vec_each (candidate, &im->imports->census.dynamic_implementations) {
        Type *implementation = serving(*candidate, selector->owner);
        if (!implementation)
            continue;
        Method *target = NULL;
        Resolution resolution = method_resolve(selector, implementation, &target);
        code =
            ir_select(im->builder, ir_binary(im->builder, IR_EQ, answer, method_table_address(im, implementation)),
                      code_address(im, resolution == RESOLVED ? target : no_target_stub(selector, resolution)), code);
    }
    return ask(im, "Require", (Operand[]){scalar_operand(code), scalar_operand(answer)}).value;
}

IrValue look_up_dynamically(Importer *im, IrValue object, Method *selector) {
    IrValue code = new_temporary(im, primitive_type(im, TYPE_NINT));
    IrBlockId by_type = new_block_here(im), by_asking = new_block_here(im), done = new_block_here(im);
    ir_branch(im->builder, is_instance(im, object, selector->owner), by_type, by_asking, IR_LIKELY);
    ir_begin(im->builder, by_type);
    ir_store(im->builder, code, look_up_virtual(im, object, selector), IR_ALIAS_ANY, 0);
    ir_jump(im->builder, done);
    ir_begin(im->builder, by_asking);
    ir_store(im->builder, code, ask_for_code(im, object, selector), IR_ALIAS_ANY, 0);
    ir_jump(im->builder, done);
    ir_begin(im->builder, done);
    return ir_load(im->builder, IR_PTR, code, IR_ALIAS_ANY, 0);
}

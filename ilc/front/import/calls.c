// Calls: direct, virtual, constrained and indirect; constructors; and the addresses of methods.
#include "ilc/front/import/calls.h"

#include "ilc/front/import/arrays.h"
#include "ilc/front/import/constants.h"
#include "ilc/front/import/dynamic_casts.h"
#include "ilc/front/import/exposure.h"
#include "ilc/front/import/frame.h"
#include "ilc/front/import/interop/interop.h"
#include "ilc/front/import/intrinsics/intrinsics.h"
#include "ilc/front/import/objects.h"
#include "ilc/front/import/opcodes.h"
#include "ilc/front/import/replacements.h"
#include "ilc/front/import/stubs/delegates.h"
#include "ilc/front/import/values.h"
#include "runtime/format/abi.h"

enum { OPCODE_THROW = 0x7A };
// A callee is decoded at every call to see whether it always throws. Helpers that only throw are short, so a longer
// method is not worth that time.
enum { MAX_THROWER_SIZE = 256 };

Type *this_type(Method *method) {
    if (method->kind == METHOD_UNBOXING_STUB || method->kind == METHOD_FIELD_HELPER || method->kind == METHOD_NO_TARGET)
        return universe_known(method->owner->universe, KNOWN_OBJECT);
    return type_is_value(method->owner) ? type_byref(method->owner) : method->owner;
}

Method *instantiate_with(Method *method, Type *argument) {
    return method_instantiate(method, (TypeList){&argument, 1});
}

Operand call_helper(Importer *im, const char *name, Type *argument, Operand *args) {
    Method *helper = library_method(im->universe, "Ilc.Compiler", name, -1);
    return call_method(im, argument ? instantiate_with(helper, argument) : helper, args);
}

// A tail call may not leave anything of this frame in use, and must give exactly this function's results.
static bool can_be_tail(Importer *im, const Signature *signature) {
    for (uint32_t i = 0; i < signature->params.count; i++)
        if (value_form(im, signature->params.items[i])->in_memory)
            return false;
    Type *own = im->signature->result, *other = signature->result;
    bool has_same_result = own == other || (type_is_reference(own) && type_is_reference(other));
    bool has_filter = im->function->shared_slot && !im->function->shows_variables;
    return has_same_result && !im->function->blocks.items[im->builder->block].region && !has_filter &&
           !im->keeps_frame && im->method->kind == METHOD_DECLARED;
}

Operand call_code(Importer *im, IrValue code, const Signature *signature, Operand *args, uint16_t flags) {
    if (signature->is_vararg)
        invalid_program(im, "variable argument lists are not supported on Linux");
    if (flags & IR_TAIL && !can_be_tail(im, signature))
        flags &= ~IR_TAIL;
    IrValue *values = arena_new(&im->arena, IrValue, (signature->params.count + 1) * MAX_PARTS), buffer = 0;
    uint32_t count = 0;
    const ValueForm *result = value_form(im, signature->result);
    IrResults results = {0};
    if (needs_result_buffer(result))
        buffer = values[count++] = flags & IR_TAIL ? im->result_buffer : new_temporary(im, signature->result);
    for (uint32_t i = 0; i < result->count && !buffer; i++)
        results.types[i] = result->parts[i].type;
    if (signature->has_this)
        operand_to_parts(im, *args++, known_type(im, KNOWN_OBJECT), &values[count++]);
    for (uint32_t i = 0; i < signature->params.count; i++) {
        const ValueForm *form = value_form(im, signature->params.items[i]);
        operand_to_parts(im, args[i], signature->params.items[i], &values[count]);
        count += form->in_memory ? 1 : form->count;
    }

    IrValue call = ir_call(im->builder, code, values, count, results, flags), parts[MAX_PARTS] = {buffer};
    for (uint32_t i = 0; i < ir_result_count(results); i++)
        parts[i] = ir_result(im->builder, call, i);
    if (flags & IR_TAIL) {
        ir_return(im->builder, parts, ir_result_count(results));
        return (Operand){0};
    }
    im->has_stopped |= (flags & IR_NO_RETURN) != 0;
    return buffer && !result->in_memory ? load_operand(im, frame_place(buffer), signature->result)
                                        : operand_from_parts(im, signature->result, parts);
}

static bool always_throws(Importer *im, Method *method) {
    if (method->kind != METHOD_DECLARED || may_be_intrinsic(im->imports, method) || replacement_of(im->imports, method))
        return false;
    Blob code = method_il(method);
    if (code.size == 0 || code.size > MAX_THROWER_SIZE || code.bytes[code.size - 1] != OPCODE_THROW)
        return false;
    for (uint32_t offset = 0; offset < code.size;) {
        Instruction instruction = decode_instruction(code, offset);
        if (instruction.translate == op_return || instruction.translate == op_jump_to_method)
            return false;
        offset = instruction.next;
    }
    return true;
}

bool expand_call(Importer *im, Call *call) {
    Method *method = call->method;
    if (method->kind == METHOD_ARRAY_ACCESSOR)
        return expand_array_accessor(im, call);
    if (method->kind != METHOD_DECLARED)
        return false;
    if ((method->implementation & IMPL_CODE_MASK) == IMPL_RUNTIME && type_is_delegate(method->owner))
        return expand_delegate_method(im, call);
    return expand_intrinsic(im, call) || expand_runtime_import(im, call);
}

static Operand call_directly(Importer *im, Method *method, Operand *args, uint16_t flags) {
    const Signature *signature = method_signature(method);
    if (method->owner->is_open || method->arguments.count != method->parameter_count)
        invalid_program(im, "a call to an open generic method");
    if (method->attributes & METHOD_ABSTRACT)
        invalid_program(im, "a direct call to an abstract method");
    // A replacement reaches the body that it replaces by calling itself.
    if (method == im->method && replacement_of(im->imports, method))
        method = original_of(method);
    Call call = {.method = method, .args = args, .count = signature->params.count + signature->has_this};
    if (expand_call(im, &call) || fold_constant_call(im, &call))
        return call.result;
    return call_code(im, code_address(im, method), signature, args, always_throws(im, method) ? IR_NO_RETURN : flags);
}

Operand call_method(Importer *im, Method *method, Operand *args) {
    return call_directly(im, method, args, 0);
}

Method *no_target_stub(Method *method, Resolution resolution) {
    return method_synthesize(METHOD_NO_TARGET, method->owner, method, resolution, method->name,
                             method_signature(method));
}

static bool is_overridable(const Method *method) {
    bool is_sealed = method->attributes & METHOD_FINAL && method->owner->kind != TYPE_INTERFACE;
    return method->attributes & METHOD_VIRTUAL && !is_sealed && !is_get_thunk(method);
}

// Narrows a virtual call by the object's declared type. If only one method can run, gives it and sets `is_final`.
// Otherwise gives the nearest override, so that only the subclasses of that class have to fill the slot.
static Method *narrow(Operand object, Method *method, bool *is_final) {
    Type *type = object.type;
    Method *target = NULL;
    *is_final = !is_overridable(method);
    bool is_class = type && (type->kind == TYPE_CLASS || (object.is_exact && type_is_value(type)));
    if (*is_final || !is_class || type_is_variant(type) || type_is(type, KNOWN_GENERIC_ARRAY) ||
        !type_is_assignable(type, method->owner) || method_resolve(method, type, &target) != RESOLVED)
        return method;
    // The compiler gives each struct and attribute an override of this, which no metadata shows.
    if (!(method->attributes & METHOD_ABSTRACT) && same_text(method->name, "__GetFieldHelper"))
        return method;
    bool is_class_slot = method->owner->kind != TYPE_INTERFACE && method_slot(target) == method_slot(method);
    *is_final = object.is_exact || type_is_exact(type) || (is_class_slot && !is_overridable(target));
    return *is_final || is_class_slot ? target : method;
}

IrValue look_up_virtual(Importer *im, IrValue object, Method *selector) {
    return IR_EMIT(im->builder, ((IrInstr){.op = IR_VIRTUAL, .type = IR_PTR, .flags = IR_NOT_NULL, .handle = selector}),
                   object);
}

static IrValue find_code(Importer *im, IrValue object, Method *selector) {
    return (is_dynamic_interface(im, selector->owner) ? look_up_dynamically : look_up_virtual)(im, object, selector);
}

IrValue virtual_code(Importer *im, Operand object, Method *method) {
    bool is_final = false;
    method = narrow(object, method, &is_final);
    check_not_null(im, coerce_value(im, object.value, IR_PTR));
    if (!is_final)
        return find_code(im, object.value, method);
    return code_address(im, type_is_value(method->owner) ? method_unboxing_stub(method) : method);
}

// Calls a virtual method on a value that is known by its address, and boxes it only if the target needs an object.
static Operand call_on_value(Importer *im, Type *type, Method *method, Operand *args, uint16_t flags) {
    Method *target = method;
    if (type->is_enum && type_is(method_slot(method)->owner, KNOWN_OBJECT) && same_text(method->name, "GetHashCode"))
        type = primitive_type(im, type->kind);
    Resolution resolution = method->attributes & METHOD_VIRTUAL ? method_resolve(method, type, &target) : RESOLVED;
    if (resolution != RESOLVED)
        return call_code(im, code_address(im, no_target_stub(method, resolution)), method_signature(method), args,
                         IR_NO_RETURN);
    if (!type_is_value(target->owner)) {
        args[0] = box_later(load_operand(im, place_at_pointer(im, args[0], type), type), type);
        if (nullable_argument(type))
            emit_check(im, is_not_null(im, args[0]), "NullReference");
        flags = 0;
    }
    return call_directly(im, target, args, flags);
}

// Whether the method has a way to hand out a reference into its `this`.
static bool may_return_reference(const Signature *signature) {
    for (uint32_t i = 0; i < signature->params.count; i++) {
        Type *param = signature->params.items[i];
        if ((param->kind == TYPE_BYREF || param->kind == TYPE_POINTER) && type_is_byref_like(param->element))
            return true;
    }
    return signature->result->kind == TYPE_BYREF || type_is_byref_like(signature->result);
}

static Operand dispatch(Importer *im, Method *method, Operand *args, uint16_t flags) {
    const Signature *signature = method_signature(method);
    if (!signature->has_this)
        invalid_program(im, "a virtual call to a static method");
    Type *boxed = args[0].boxed_as;
    if (boxed && !nullable_argument(boxed) && type_is_assignable(boxed, method->owner) &&
        !may_return_reference(signature)) {
        args[0].boxed_as = NULL;
        args[0] = scalar_operand(spill_operand(im, args[0], boxed));
        return call_on_value(im, boxed, method, args, 0);
    }
    args[0] = settle_box(im, args[0]);
    if (args[0].is_struct)
        invalid_program(im, "a virtual call on a struct");
    bool is_final = false;
    Method *target = narrow(forget_exact_class(im, args[0]), method, &is_final);
    IrValue object = coerce_value(im, args[0].value, IR_PTR);
    check_not_null(im, object);
    if (!is_final && !type_is_delegate(target->owner) && !type_is_value(target->owner))
        return call_code(im, find_code(im, object, target), signature, args, flags);
    if (type_is_value(target->owner) && !type_is_value(method->owner))
        args[0] = scalar_operand(address_inside(im, object, const_i64(im, ILC_FIELDS_OFFSET)));
    return call_directly(im, target, args, flags);
}

Operand call_virtual(Importer *im, Method *method, Operand *args) {
    return dispatch(im, method, args, 0);
}

static Method *resolve_static(Type *type, Method *method) {
    Method *target = method;
    Resolution resolution = method->attributes & METHOD_VIRTUAL ? method_resolve(method, type, &target) : RESOLVED;
    return resolution == RESOLVED ? target : no_target_stub(method, resolution);
}

Operand call_constrained(Importer *im, Type *type, Method *method, Operand *args) {
    if (method->attributes & METHOD_STATIC)
        return call_method(im, resolve_static(type, method), args);
    if (type_is_value(type))
        return call_on_value(im, type, method, args, 0);
    args[0] = load_operand(im, place_at_pointer(im, args[0], type), type);
    return call_virtual(im, method, args);
}

// Leaves room before the arguments for a `this`.
static Operand *pop_arguments(Importer *im, uint32_t count) {
    Operand *args = arena_new(&im->arena, Operand, count + 1) + 1;
    while (count > 0)
        args[--count] = stack_pop_unboxed(im);
    return args;
}

static void push_result(Importer *im, const Signature *signature, Operand result) {
    if (signature->result->kind != TYPE_VOID && im->builder->block)
        stack_push(im, result);
}

static Method *method_operand(Importer *im, const Instruction *instruction) {
    return module_method(im->source->owner->module, instruction->token, im->context);
}

// A direct call goes through the slot in the method's own class, which that class may have given another body.
static Method *own_override(Method *method) {
    Method *target = method;
    bool may_differ = method->attributes & METHOD_VIRTUAL && method->kind == METHOD_DECLARED &&
                      method->owner->kind == TYPE_CLASS && !method->owner->module->is_framework;
    return may_differ && method_resolve(method, method->owner, &target) == RESOLVED ? target : method;
}

static void translate_call(Importer *im, const Instruction *instruction, bool is_virtual) {
    Method *method = method_operand(im, instruction);
    const Signature *signature = method_signature(method);
    Operand *args = pop_arguments(im, signature->params.count + signature->has_this);
    uint16_t flags = im->is_tail ? IR_TAIL : 0;
    expose_call(im, method);
    if (im->constrained)
        push_result(im, signature, call_constrained(im, im->constrained, method, args));
    else
        push_result(im, signature,
                    is_virtual ? dispatch(im, method, args, flags)
                               : call_directly(im, own_override(method), args, flags));
}

void op_call(Importer *im, const Instruction *instruction) {
    translate_call(im, instruction, false);
}

void op_call_virtual(Importer *im, const Instruction *instruction) {
    translate_call(im, instruction, true);
}

void op_call_indirect(Importer *im, const Instruction *instruction) {
    const Signature *signature = module_call_signature(im->source->owner->module, instruction->token, im->context);
    IrValue code = stack_pop_as(im, IR_PTR);
    Operand *args = pop_arguments(im, signature->params.count + signature->has_this);
    check_address(im, code);
    if (!signature->is_unmanaged)
        expose_indirect_call(im, signature);
    push_result(im, signature,
                signature->is_unmanaged ? call_unmanaged_pointer(im, code, signature, args)
                                        : call_code(im, code, signature, args, im->is_tail ? IR_TAIL : 0));
}

void op_jump_to_method(Importer *im, const Instruction *instruction) {
    Method *method = method_operand(im, instruction);
    const Signature *signature = method_signature(method);
    if (signature->params.count + signature->has_this != im->arguments.count)
        invalid_program(im, "a jump to a method with another signature");
    vec_each (argument, &im->arguments)
        stack_push(im, load_operand(im, frame_place(argument->address), argument->type));
    Operand result = call_directly(im, method, pop_arguments(im, im->arguments.count), IR_TAIL);
    if (im->builder->block)
        emit_return(im, result);
}

// A string's constructors have no bodies: each stands for the static Ctor with the same parameters.
static Method *string_factory(Importer *im, Method *constructor) {
    TypeList wanted = method_signature(constructor)->params;
    MethodList methods = type_methods(constructor->owner);
    for (uint32_t i = 0; i < methods.count; i++) {
        if (!same_text(methods.items[i]->name, "Ctor"))
            continue;
        TypeList params = method_signature(methods.items[i])->params;
        if (params.count == wanted.count &&
            memcmp((const void *)params.items, (const void *)wanted.items, params.count * sizeof(Type *)) == 0)
            return methods.items[i];
    }
    invalid_program(im, "an unknown constructor of String");
}

Operand construct_object(Importer *im, Method *constructor, const Operand *args) {
    Type *type = constructor->owner;
    const Signature *signature = method_signature(constructor);
    uint32_t count = signature->params.count;
    if (!signature->has_this)
        invalid_program(im, "newobj of a static method");
    Operand *all = arena_new(&im->arena, Operand, count + 1);
    for (uint32_t i = 0; i < count; i++)
        all[i + 1] = settle_box(im, args[i]);
    if (type_is_array(type))
        return call_method(im, constructor, all);
    if (type_is(type, KNOWN_STRING))
        return call_method(im, string_factory(im, constructor), all + 1);
    if (type_is_delegate(type) && count == 2)
        return construct_delegate(im, type, all[1], all[2]);
    if (!type_is_value(type)) {
        Operand object = all[0] = allocate_object(im, type);
        call_method(im, constructor, all);
        return object;
    }
    IrValue value = new_temporary(im, type);
    zero_place(im, frame_place(value), type);
    all[0] = scalar_operand(value);
    call_method(im, constructor, all);
    return value_form(im, type)->in_memory ? operand_from_parts(im, type, &value)
                                           : load_operand(im, frame_place(value), type);
}

void op_new_object(Importer *im, const Instruction *instruction) {
    Method *constructor = method_operand(im, instruction);
    Operand made = construct_object(im, constructor, pop_arguments(im, method_signature(constructor)->params.count));
    bool is_opaque = made.is_exact && im->imports->setup.keeps_dispatch && !im->source->owner->module->is_framework;
    stack_push(im, is_opaque ? scalar_operand(made.value) : made);
}

void op_load_function(Importer *im, const Instruction *instruction) {
    Method *method = method_operand(im, instruction);
    method = im->constrained ? resolve_static(im->constrained, method) : own_override(method);
    if (method->owner->is_open || method->arguments.count != method->parameter_count)
        invalid_program(im, "the address of an open generic method");
    bool is_native = method->attributes & METHOD_STATIC && method->kind == METHOD_DECLARED &&
                     method_has_attribute(method, "System.Runtime.InteropServices.UnmanagedCallersOnlyAttribute");
    stack_push(
        im, (Operand){.value = is_native ? native_entry_of(im, method) : code_address(im, method), .method = method});
}

void op_load_virtual_function(Importer *im, const Instruction *instruction) {
    Method *method = method_operand(im, instruction);
    Operand object = stack_pop(im);
    if (object.is_struct)
        invalid_program(im, "a virtual call on a struct");
    // As on the JIT, a null object is then left for the delegate's constructor to refuse.
    bool is_fixed = !is_overridable(method) && method->owner->kind == TYPE_CLASS;
    stack_push(im, (Operand){.value = is_fixed ? code_address(im, method) : virtual_code(im, object, method),
                             .method = method});
}

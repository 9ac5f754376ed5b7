// Delegates. Invoke calls _functionPointer(_firstParameter, arguments). For an instance method those are the method
// and its object. Otherwise they are a thunk and the delegate itself, whose other two fields say what the thunk calls.
#include "ilc/front/import/stubs/delegates.h"

#include "ilc/front/import/arrays.h"
#include "ilc/front/import/calls.h"
#include "ilc/front/import/fields.h"
#include "ilc/front/import/frame.h"
#include "ilc/front/import/interop/interop.h"
#include "ilc/front/import/objects.h"
#include "ilc/front/import/stubs/regions.h"
#include "ilc/front/import/values.h"
#include "ilc/front/types/implicit.h"

static const char *const first_field = "_firstParameter", *const code_field = "_functionPointer";
static const char *const helper_field = "_helperObject", *const extra_field = "_extraFunctionPointerOrData";

static Operand get(Importer *im, Operand delegate, const char *name) {
    Field *field = required_field(known_type(im, KNOWN_DELEGATE), name);
    return load_operand(im, field_place(im, delegate, field), field_type(field));
}

static void set(Importer *im, Operand delegate, const char *name, Operand value) {
    Field *field = required_field(known_type(im, KNOWN_DELEGATE), name);
    store_operand(im, field_place(im, delegate, field), field_type(field), value);
}

// ---- Construction

static Operand bind_thunk(Importer *im, Type *type, ThunkKind kind, Operand target, IrValue code) {
    Operand delegate = allocate_object(im, type);
    set(im, delegate, first_field, delegate);
    set(im, delegate, code_field, scalar_operand(code_address(im, delegate_thunk(type, kind))));
    set(im, delegate, extra_field, scalar_operand(code));
    if (kind == THUNK_CLOSED_STATIC)
        set(im, delegate, helper_field, target);
    return delegate;
}

static Operand bind_instance(Importer *im, Type *type, Operand target, IrValue code) {
    Method *thrower = library_method(im->universe, "Ilc.Delegates", "ThrowNullTarget", 0);
    ir_check(im->builder, is_not_null(im, target), &symbol_for_method(SYMBOL_CODE, thrower)->ir);
    Operand delegate = allocate_object(im, type);
    set(im, delegate, first_field, target);
    set(im, delegate, code_field, scalar_operand(code));
    return delegate;
}

// Only unverifiable IL hides where the code came from. A static method takes a first argument as an instance method
// takes its object, so the target alone decides.
static Operand bind_unknown(Importer *im, Type *type, Operand target, IrValue code) {
    IrValue is_closed = is_not_null(im, target), thunk = code_address(im, delegate_thunk(type, THUNK_OPEN_STATIC));
    Operand delegate = allocate_object(im, type);
    set(im, delegate, first_field,
        scalar_operand(ir_select(im->builder, is_closed, coerce_value(im, target.value, IR_PTR), delegate.value)));
    set(im, delegate, code_field, scalar_operand(ir_select(im->builder, is_closed, code, thunk)));
    set(im, delegate, extra_field, scalar_operand(ir_select(im->builder, is_closed, null_pointer(im), code)));
    return delegate;
}

Operand construct_delegate(Importer *im, Type *type, Operand target, Operand code) {
    if (code.is_struct || target.is_struct)
        invalid_program(im, "a delegate of a struct");
    IrValue address = coerce_value(im, code.value, IR_PTR);
    Symbol *symbol = symbol_in(im->function, address, SYMBOL_CODE);
    Method *method = symbol ? symbol->method : code.method;
    if (!method)
        return bind_unknown(im, type, target, address);
    const Signature *signature = method_signature(method);
    bool is_open =
        signature->params.count + signature->has_this == method_signature(delegate_invoke(type))->params.count;
    if (is_open && signature->has_this && method->attributes & METHOD_VIRTUAL && !type_is_value(method->owner))
        address = code_address(im, dispatcher_of(method));
    if (is_open)
        return bind_thunk(im, type, THUNK_OPEN_STATIC, target, address);
    if (!signature->has_this)
        return bind_thunk(im, type, THUNK_CLOSED_STATIC, target, address);
    if (symbol && method->kind == METHOD_DECLARED && type_is_value(method->owner))
        address = code_address(im, method_unboxing_stub(method));
    return bind_instance(im, type, target, address);
}

// ---- The methods of a delegate type

static IrValue code_in(Importer *im, Operand delegate, const char *field) {
    return coerce_value(im, get(im, delegate, field).value, IR_PTR);
}

// The call names the delegate's type, from which the optimiser guesses its targets.
static Operand call_for(Importer *im, Type *type, IrValue code, const Signature *signature, Operand *args) {
    IrValue first = im->function->instrs.count;
    Operand result = call_code(im, code, signature, args, 0);
    for (IrValue value = first; value < im->function->instrs.count; value++) {
        IrInstr *instr = ir_instr(im->function, value);
        if (instr->op == IR_CALL && ir_values(im->function, instr)[0] == code)
            instr->handle = type;
    }
    return result;
}

// Calls the delegate in `args[0]`, and overwrites that with the first argument of its code.
static Operand invoke(Importer *im, Type *type, const Signature *signature, Operand *args) {
    IrValue code = code_in(im, args[0], code_field);
    args[0] = get(im, args[0], first_field);
    return call_for(im, type, code, signature, args);
}

static IrValue select_thunk(Importer *im, Operand delegate, Operand which) {
    int64_t kind = 0;
    if (!ir_is_const(im->function, which.value, &kind))
        failure_raise(FAILURE_UNSUPPORTED, "Delegate.GetThunk is called with a kind that is not constant");
    if (kind < 0 || kind == THUNK_SHARED_GENERIC || kind > THUNK_OBJECT_ARRAY)
        return null_pointer(im);
    return look_up_virtual(im, delegate.value, thunk_selector(im->universe, (ThunkKind)kind));
}

bool expand_delegate_method(Importer *im, Call *call) {
    Method *method = call->method;
    const Signature *signature = method_signature(method);
    if (is_get_thunk(method)) {
        call->result = scalar_operand(coerce_value(im, select_thunk(im, call->args[0], call->args[1]), IR_I64));
        return true;
    }
    if ((method->implementation & IMPL_CODE_MASK) != IMPL_RUNTIME || !signature->has_this)
        return false;
    if (same_text(method->name, "Invoke")) {
        call->result = invoke(im, method->owner, signature, call->args);
        return true;
    }
    if (!same_text(method->name, "BeginInvoke") && !same_text(method->name, "EndInvoke"))
        return false;
    call->result = throw_instead(im, library_method(im->universe, "Ilc.Delegates", "ThrowAsynchronous", 0), NULL,
                                 signature->result);
    return true;
}

bool is_get_thunk(const Method *method) {
    return type_is(method->owner, KNOWN_DELEGATE) && same_text(method->name, "GetThunk");
}

// ---- Thunks

Method *dispatcher_of(Method *method) {
    return method_synthesize(METHOD_DISPATCHER, method->owner, method, 0, method->name, method_signature(method));
}

void build_dispatcher(Importer *im) {
    emit_return(im, call_virtual(im, im->method->target, im->params));
}

// A callee may change a large struct that it is given, so each gets its own copy.
static Operand *copy_arguments(Importer *im, Operand first) {
    Operand *args = arena_copy(&im->arena, im->params, im->param_count * sizeof(Operand));
    args[0] = first;
    for (uint32_t i = 1; i < im->param_count; i++)
        if (args[i].is_struct && value_form(im, args[i].type)->in_memory)
            args[i] = load_operand(im, frame_place(args[i].value), args[i].type);
    return args;
}

static Operand call_each(Importer *im) {
    Type *word = primitive_type(im, TYPE_NINT), *element = known_type(im, KNOWN_DELEGATE);
    IrValue list = get(im, im->params[0], helper_field).value, count = get(im, im->params[0], extra_field).value;
    Place counter = frame_place(spill_operand(im, scalar_operand(const_i64(im, 0)), word));
    IrBlockId loop = new_block_here(im), done = new_block_here(im);
    ir_jump(im->builder, loop);
    ir_begin(im->builder, loop);
    IrValue index = load_operand(im, counter, word).value;
    Operand next = load_operand(im, element_place(im, list, index, element), element);
    Operand result = invoke(im, im->method->owner, im->signature, copy_arguments(im, next));
    index = ir_binary(im->builder, IR_ADD, index, const_i64(im, 1));
    store_operand(im, counter, word, scalar_operand(index));
    ir_branch(im->builder, ir_binary(im->builder, IR_LT, index, count), loop, done, 0);
    ir_begin(im->builder, done);
    return result;
}

static Operand call_closed_static(Importer *im) {
    IrValue code = code_in(im, im->params[0], extra_field);
    im->params[0] = get(im, im->params[0], helper_field);
    return call_for(im, im->method->owner, code, im->signature, im->params);
}

static Operand call_open(Importer *im, IrValue code) {
    Signature signature = *im->signature;
    signature.has_this = false;
    return call_for(im, im->method->owner, code, &signature, im->params + 1);
}

static Operand call_open_static(Importer *im) {
    return call_open(im, code_in(im, im->params[0], extra_field));
}

static Operand call_open_instance(Importer *im) {
    TypeList params = im->signature->params;
    bool has_object = params.count && type_is_reference(params.items[0]);
    Operand args[] = {im->params[0], has_object ? im->params[1] : scalar_operand(null_pointer(im))};
    Operand code =
        call_method(im, library_method(im->universe, "System.Delegate", "GetActualTargetFunctionPointer", 1), args);
    return call_open(im, coerce_value(im, code.value, IR_PTR));
}

static bool fits_in_object(Type *type) {
    return type_is_reference(type) || (type_is_value(type) && !type_is_byref_like(type));
}

static void copy_back(Importer *im, void *context) {
    const Operand *array = context;
    Type *object = known_type(im, KNOWN_OBJECT);
    for (uint32_t i = 0; i < im->signature->params.count; i++) {
        Type *type = im->signature->params.items[i];
        if (type->kind != TYPE_BYREF)
            continue;
        Operand boxed = load_operand(im, element_place(im, array->value, const_i64(im, i), object), object);
        store_operand(im, place_at_pointer(im, im->params[i + 1], type->element), type->element,
                      unbox_any(im, boxed, type->element));
    }
}

static Operand call_with_array(Importer *im) {
    TypeList params = im->signature->params;
    Type *result = im->signature->result, *object = known_type(im, KNOWN_OBJECT);
    bool can_box = fits_in_object(result);
    for (uint32_t i = 0; i < params.count; i++)
        can_box &= fits_in_object(without_byref(params.items[i]));
    if (!can_box)
        return throw_instead(im, library_method(im->universe, "Ilc.Delegates", "ThrowUnboxable", 1), im->params,
                             result);

    Operand array = new_array(im, object, const_i64(im, params.count));
    for (uint32_t i = 0; i < params.count; i++) {
        Type *type = without_byref(params.items[i]);
        Operand value = im->params[i + 1];
        if (type != params.items[i])
            value = load_operand(im, place_at_pointer(im, value, type), type);
        store_element(im, array, const_i64(im, i), object, box_later(value, type));
    }
    begin_region(im, IR_REGION_CLEANUP);
    Operand args[] = {im->params[0], array};
    Operand boxed = call_method(im, library_method(im->universe, "Ilc.Delegates", "CallHandler", 2), args);
    end_region(im, copy_back, &array);
    return result->kind == TYPE_VOID ? (Operand){0} : unbox_any(im, boxed, result);
}

void build_delegate_thunk(Importer *im) {
    static Operand (*const bodies[THUNK_KIND_COUNT])(Importer *) = {
        [THUNK_MULTICAST] = call_each,          [THUNK_CLOSED_STATIC] = call_closed_static,
        [THUNK_OPEN_STATIC] = call_open_static, [THUNK_OPEN_INSTANCE] = call_open_instance,
        [THUNK_OBJECT_ARRAY] = call_with_array, [THUNK_NATIVE] = call_native_delegate,
    };
    emit_return(im, bodies[im->method->number](im));
}

// Calls between managed and native code, with their arguments converted on the way.
#include "ilc/front/import/calls.h"
#include "ilc/front/import/exposure.h"
#include "ilc/front/import/interop/internal.h"
#include "ilc/front/import/interop/interop.h"
#include "ilc/front/import/interop/native_abi.h"
#include "ilc/front/import/objects.h"
#include "ilc/front/import/processor.h"
#include "ilc/front/import/stubs/regions.h"
#include "ilc/front/import/values.h"
#include "ilc/front/types/implicit.h"
#include "ilc/front/types/names.h"

enum { PARAMETER_IN = 1, PARAMETER_OUT = 2 };                                      // II.23.1.13
enum { NAMED_ARGUMENT_BOOL = 2, NAMED_ARGUMENT_ENUM = 0x55, CHARSET_UNICODE = 3 }; // II.23.3

// A parameter or the result.
typedef struct {
    Marshaller marshaller;
    bool is_byref, is_in, is_out;
    // While it is converted, the addresses of its two forms and of its site.
    IrValue managed, native, site;
} Argument;

typedef struct {
    Importer *im;
    const Declaration *declaration;
    bool is_inbound;              // native code calls
    Argument *arguments, *result; // the result follows the parameters
    uint32_t count;               // of parameters
    NativeSignature native;
    uint32_t culprit; // while planning, the sequence number of the parameter
} Plan;

// ---- Declarations

Declaration plain_declaration(Module *module, Method *method, const Signature *signature) {
    const char *attribute = "System.Runtime.CompilerServices.DisableRuntimeMarshallingAttribute";
    return (Declaration){.method = method,
                         .module = module,
                         .signature = signature,
                         .is_raw = module_find_attribute(module, make_token(TOKEN_ASSEMBLY, 1), attribute, NULL),
                         .suppresses_transition = signature->suppresses_transition};
}

static Declaration delegate_declaration(Type *delegate) {
    Method *invoke = delegate_invoke(delegate);
    Declaration declaration = plain_declaration(delegate->module, invoke, method_signature(invoke));
    Blob blob = {0};
    if (!module_find_attribute(delegate->module, make_token(TOKEN_TYPE_DEF, delegate->row),
                               "System.Runtime.InteropServices.UnmanagedFunctionPointerAttribute", &blob))
        return declaration;
    blob_take(&blob, 4); // Linux has one calling convention
    for (uint64_t count = blob_integer(&blob, 2); count > 0; count--) {
        blob_take(&blob, 1);
        uint64_t kind = blob_integer(&blob, 1);
        if (kind == NAMED_ARGUMENT_ENUM)
            blob_string(&blob);
        Blob name = blob_string(&blob);
        uint64_t value = blob_integer(&blob, kind == NAMED_ARGUMENT_BOOL ? 1 : 4);
        declaration.is_unicode |= blob_equals(name, "CharSet") && value == CHARSET_UNICODE;
        declaration.sets_last_error |= blob_equals(name, "SetLastError") && value;
    }
    return declaration;
}

// ---- Planning

static Argument plan_argument(Plan *plan, Type *type, uint32_t sequence) {
    const Declaration *declaration = plan->declaration;
    plan->culprit = sequence;
    if (declaration->is_raw || type->kind == TYPE_VOID)
        return (Argument){.marshaller = raw_marshaller(type)};
    Parameter row = declaration->method
                        ? metadata_parameter(declaration->module->metadata, declaration->method->row, sequence)
                        : (Parameter){0};
    Usage usage = {sequence ? USE_PARAMETER : USE_RESULT, declaration->module, row.token, declaration->is_unicode, 0};
    Argument argument = {.is_byref = type->kind == TYPE_BYREF};
    argument.marshaller = choose_marshaller(plan->im, argument.is_byref ? type->element : type, usage);
    argument.is_in = row.attributes & PARAMETER_IN || !(row.attributes & PARAMETER_OUT);
    argument.is_out = row.attributes & PARAMETER_OUT ||
                      (!(row.attributes & PARAMETER_IN) && (argument.is_byref || argument.marshaller.is_updated));
    // Only an object's contents can come back through a parameter that is passed by value.
    if (!argument.is_byref && !has_marshal_step(&argument.marshaller, "Update")) {
        argument.is_in = true;
        argument.is_out = false;
    }
    if (argument.is_byref && argument.marshaller.converter && !has_marshal_step(&argument.marshaller, "Read"))
        refuse_type(type, "cannot be passed by reference");
    if (argument.is_byref && !sequence && argument.marshaller.converter)
        refuse_type(type, "is a reference to something that needs converting");
    if (plan->is_inbound && argument.marshaller.is_outbound)
        refuse_type(type, "cannot come from native code");
    uint32_t counter = argument.marshaller.count_parameter;
    Type *count = counter && counter <= plan->count ? declaration->signature->params.items[counter - 1] : NULL;
    count = count && count->kind == TYPE_BYREF ? count->element : count;
    if (counter && (!count || count->kind < TYPE_I8 || count->kind > TYPE_NUINT))
        refuse_type(type, "has a SizeParamIndex that names no integer");
    return argument;
}

static NativeType passed_type(const Plan *plan, const Argument *argument) {
    NativeType native = argument->marshaller.native;
    if (argument->is_byref)
        return native_scalar(IR_PTR, false);
    if (native.holds_int128 || is_vector_type(argument->marshaller.type) ||
        native.widest > instruction_set_of(plan->im)->widest_by_value)
        refuse_type(argument->marshaller.type, "cannot be passed by value");
    return native;
}

static void fill_plan(void *context) {
    Plan *plan = context;
    const Declaration *declaration = plan->declaration;
    NativeSignature *native = &plan->native;
    for (uint32_t i = 0; i < plan->count; i++) {
        plan->arguments[i] = plan_argument(plan, declaration->signature->params.items[i], i + 1);
        native->params[native->count++] = passed_type(plan, &plan->arguments[i]);
    }
    *plan->result = plan_argument(plan, declaration->signature->result, 0);
    native->result = passed_type(plan, plan->result);
    native->suppresses_transition = declaration->suppresses_transition;
    if (declaration->is_raw && (declaration->sets_last_error || declaration->returns_hresult))
        failure_raise(FAILURE_UNSUPPORTED, "SetLastError and PreserveSig=false need runtime marshalling");
    if (declaration->returns_hresult && native->result.size)
        native->params[native->count++] = native_scalar(IR_PTR, false);
    if (declaration->returns_hresult)
        native->result = native_scalar(IR_I32, true);
    uint32_t position = declaration->culture_position;
    if (position > plan->count + 1)
        failure_raise(FAILURE_UNSUPPORTED, "LCIDConversion names no position");
    if (position) {
        memmove(&native->params[position], &native->params[position - 1],
                (++native->count - position) * sizeof *native->params);
        native->params[position - 1] = native_scalar(IR_I32, true);
    }
}

// Gives what is wrong with the declaration, or NULL.
static const char *make_plan(Importer *im, const Declaration *declaration, bool is_inbound, Plan *plan) {
    uint32_t count = declaration->signature->params.count;
    *plan = (Plan){.im = im, .declaration = declaration, .is_inbound = is_inbound, .count = count};
    plan->arguments = arena_new(&im->arena, Argument, count + 1);
    plan->result = &plan->arguments[count];
    plan->native.params = arena_new(&im->arena, NativeType, count + 2);
    Failure failure;
    if (failure_try(fill_plan, plan, &failure))
        return NULL;
    if (failure.kind != FAILURE_UNSUPPORTED)
        failure_raise_again(&failure);
    if (im->notes)
        im->notes->is_incomplete = true;
    Text text = {0};
    text_format(&text, plan->culprit ? "Cannot marshal 'parameter #%u' of " : "Cannot marshal 'return value' of ",
                plan->culprit);
    name_method(&text, declaration->method ? declaration->method : im->method);
    text_format(&text, ": %s.", failure.message);
    return text_finish(&text, &im->arena);
}

static Operand throw_fault(Importer *im, const char *fault, Type *result) {
    Operand message = string_operand(im, fault, strlen(fault));
    return throw_instead(im, library_method(im->universe, "Ilc.NativeLibraries", "ThrowUnmarshallable", 1), &message,
                         result);
}

// ---- Steps

static void step(Importer *im, const Argument *argument, const char *name) {
    emit_marshal_step(im, &argument->marshaller, name, argument->managed, argument->native, argument->site);
}

static IrValue zeroed_temporary(Importer *im, Type *type) {
    IrValue address = new_temporary(im, type);
    zero_place(im, frame_place(address), type);
    return address;
}

static void prepare(Importer *im, Argument *argument, IrValue managed, IrValue native) {
    argument->managed = managed ? managed : zeroed_temporary(im, argument->marshaller.type);
    argument->native = native ? native : native_temporary(im, argument->marshaller.native);
    argument->site = new_marshal_site(im, &argument->marshaller);
}

static IrValue load_native(Importer *im, NativeType type, IrValue address) {
    return type.scalar ? ir_load(im->builder, type.scalar, address, IR_ALIAS_ANY, 0) : address;
}

static void store_native(Importer *im, NativeType type, IrValue address, IrValue value) {
    if (type.scalar)
        ir_store(im->builder, address, value, IR_ALIAS_ANY, 0);
    else
        IR_EMIT(im->builder, ((IrInstr){.op = IR_COPY}), address, value, const_i64(im, type.size));
}

// Makes a managed value, by the step Read or Make. An array takes its length from the declaration, and from the managed
// arguments.
static void make_managed(Importer *im, const Plan *plan, const Argument *argument, const Operand *args,
                         const char *name) {
    const Marshaller *marshaller = &argument->marshaller;
    IrValue count = const_i32(im, (int32_t)marshaller->count);
    if (marshaller->count_parameter) {
        const Argument *counter = &plan->arguments[marshaller->count_parameter - 1];
        Operand value = args[marshaller->count_parameter - 1];
        if (counter->is_byref)
            value = load_operand(im, place_at_pointer(im, value, counter->marshaller.type), counter->marshaller.type);
        count = ir_binary(im->builder, IR_ADD, count, coerce_value(im, value.value, IR_I32));
    }
    if (type_is_array(marshaller->type))
        set_site_count(im, argument->site, count);
    step(im, argument, name);
}

// ---- From managed to native code

static bool is_pinned(const Argument *argument) {
    return argument->marshaller.pin_offset && !argument->is_byref;
}

static IrValue pass_argument(Importer *im, const Argument *argument, Operand value) {
    const Marshaller *marshaller = &argument->marshaller;
    if (is_pinned(argument)) {
        IrValue contents = ir_offset(im->builder, coerce_value(im, value.value, IR_PTR), marshaller->pin_offset);
        return ir_select(im->builder, is_not_null(im, value), contents, null_pointer(im));
    }
    if (!argument->site)
        return argument->is_byref ? coerce_value(im, value.value, IR_PTR) : to_native_bits(im, value, marshaller->type);
    if (argument->is_in || !argument->is_byref)
        step(im, argument, argument->is_in ? "Write" : "Allocate");
    if (argument->is_out && argument->is_byref)
        step(im, argument, "Expect");
    return argument->is_byref ? argument->native : load_native(im, marshaller->native, argument->native);
}

static void call_library(Importer *im, const char *type, const char *name, Operand *argument) {
    call_method(im, library_method(im->universe, type, name, argument != NULL), argument);
}

static IrValue call_with_errors(Importer *im, const Plan *plan, IrValue code, IrValue *values) {
    const Declaration *declaration = plan->declaration;
    const Argument *result = plan->result;
    uint32_t position = declaration->culture_position, count = plan->count + (position != 0);
    if (position) {
        memmove(&values[position], &values[position - 1], (count - position) * sizeof *values);
        values[position - 1] =
            call_method(im, library_method(im->universe, "Ilc.NativeValue", "CultureId", 0), NULL).value;
    }
    bool has_buffer = plan->native.count > count;
    if (has_buffer)
        values[count] = native_temporary(im, passed_type(plan, result));
    if (declaration->sets_last_error)
        call_library(im, "System.Runtime.InteropServices.PInvokeMarshal", "ClearLastError", NULL);
    IrValue value = call_foreign(im, code, &plan->native, values);
    if (declaration->sets_last_error)
        call_library(im, "System.Runtime.InteropServices.PInvokeMarshal", "SaveLastError", NULL);
    if (declaration->returns_hresult)
        call_library(im, "System.Runtime.InteropServices.Marshal", "ThrowExceptionForHR", &(Operand){.value = value});
    return has_buffer ? load_native(im, passed_type(plan, result), values[count]) : value;
}

static void finish_argument(Importer *im, const Plan *plan, const Argument *argument, const Operand *args) {
    if (argument->site && argument->is_in && argument->is_out && argument->is_byref)
        step(im, argument, "Drop");
    if (argument->site && argument->is_out && argument->is_byref)
        make_managed(im, plan, argument, args, "Read");
    else if (argument->site && argument->is_out)
        step(im, argument, "Update");
    // A value that is live across the call is a root, so its object stays where it is.
    IrValue held = argument->site ? argument->managed : args[argument - plan->arguments].value;
    if (argument->site || argument->is_byref || is_pinned(argument))
        IR_EMIT(im->builder, ((IrInstr){.op = IR_KEEP_ALIVE, .flags = IR_VOLATILE}), held);
}

static void free_arguments(Importer *im, void *context) {
    const Plan *plan = context;
    for (const Argument *argument = plan->arguments; argument <= plan->result; argument++) {
        if (!argument->site)
            continue;
        step(im, argument, "Finish");
        step(im, argument, "Free");
        if (argument->marshaller.borrows && argument != plan->result)
            call_library(im, "Ilc.Loans", "Close", (Operand[]){scalar_operand(argument->site)});
    }
}

// Tells whether anything is converted.
static bool prepare_outbound(Importer *im, const Plan *plan, Operand *args) {
    bool converts = plan->result->marshaller.converter != NULL;
    if (converts)
        prepare(im, plan->result, 0, 0);
    for (uint32_t i = 0; i < plan->count; i++) {
        Argument *argument = &plan->arguments[i];
        args[i] = settle_box(im, args[i]);
        if (!argument->marshaller.converter || is_pinned(argument))
            continue;
        prepare(im, argument,
                argument->is_byref ? coerce_value(im, args[i].value, IR_PTR)
                                   : spill_operand(im, args[i], argument->marshaller.type),
                0);
        if (argument->marshaller.borrows)
            call_library(im, "Ilc.Loans", "Open", (Operand[]){scalar_operand(argument->site)});
        converts = true;
    }
    return converts;
}

Operand marshal_call(Importer *im, const Declaration *declaration, IrValue code, Operand *args) {
    Type *result_type = declaration->signature->result;
    Plan plan;
    const char *fault = make_plan(im, declaration, false, &plan);
    if (fault)
        return throw_fault(im, fault, result_type);
    expose_byrefs(im, declaration->signature);
    const Argument *result = plan.result;
    bool converts = prepare_outbound(im, &plan, args);
    if (converts)
        begin_region(im, IR_REGION_CLEANUP);
    IrValue *values = arena_new(&im->arena, IrValue, plan.count + 2);
    for (uint32_t i = 0; i < plan.count; i++)
        values[i] = pass_argument(im, &plan.arguments[i], args[i]);
    if (result->site)
        step(im, result, "Expect");
    IrValue value = call_with_errors(im, &plan, code, values);
    if (result->site) {
        store_native(im, result->marshaller.native, result->native, value);
        make_managed(im, &plan, result, args, "Read");
    }
    for (uint32_t i = 0; i < plan.count; i++)
        finish_argument(im, &plan, &plan.arguments[i], args);
    if (converts)
        end_region(im, free_arguments, &plan);
    return result->site ? load_operand(im, frame_place(result->managed), result_type)
                        : from_native_bits(im, value, result_type);
}

Operand call_native_delegate(Importer *im) {
    Declaration declaration = delegate_declaration(im->method->owner);
    // The first parameter is not the delegate, but the object that holds the function's address.
    Operand wrapper = scalar_operand(im->params[0].value);
    Operand code =
        call_method(im,
                    library_method(im->universe, "System.Runtime.InteropServices.NativeFunctionPointerWrapper",
                                   "get_NativeFunctionPointer", 0),
                    &wrapper);
    return marshal_call(im, &declaration, coerce_value(im, code.value, IR_PTR), im->params + 1);
}

// ---- From native to managed code

enum { ENTRY_OF_LIBRARY = 1 }; // the number of a METHOD_NATIVE_ENTRY that may have to start the runtime

// `target` is a delegate's Invoke, or else [UnmanagedCallersOnly].
static Declaration entry_declaration(Method *target) {
    if (method_signature(target)->has_this)
        return delegate_declaration(target->owner);
    return (Declaration){
        .method = target, .module = target->owner->module, .signature = method_signature(target), .is_raw = true};
}

IrValue native_entry_of(Importer *im, Method *method) {
    Declaration declaration = entry_declaration(method);
    Plan plan;
    const char *fault = make_plan(im, &declaration, true, &plan);
    if (fault)
        return coerce_value(im, throw_fault(im, fault, primitive_type(im, TYPE_NINT)).value, IR_PTR);
    return code_address(im, method_synthesize(METHOD_NATIVE_ENTRY, method->owner, method, 0, method->name,
                                              entry_signature(im, &plan.native)));
}

static Method *numbered_entry(Imports *imports, Method *method, uint32_t number) {
    Importer im = {.imports = imports, .universe = imports->setup.universe, .method = method};
    Declaration declaration = entry_declaration(method);
    Plan plan;
    const char *fault = make_plan(&im, &declaration, true, &plan);
    if (fault)
        failure_raise(FAILURE_UNSUPPORTED, "%s", fault);
    Method *entry = method_synthesize(METHOD_NATIVE_ENTRY, method->owner, method, number, method->name,
                                      entry_signature(&im, &plan.native));
    map_free(&im.forms);
    arena_free(&im.arena);
    return entry;
}

Method *library_entry_of(Imports *imports, Method *method) {
    return numbered_entry(imports, method, ENTRY_OF_LIBRARY);
}

Method *addressed_method(Imports *imports, Method *method) {
    bool is_native = method_has_attribute(method, "System.Runtime.InteropServices.UnmanagedCallersOnlyAttribute");
    return is_native ? numbered_entry(imports, method, 0) : method;
}

static void receive_arguments(Importer *im, const Plan *plan, const IrValue *values, Operand *args) {
    for (uint32_t i = 0; i < plan->count; i++)
        if (!plan->arguments[i].marshaller.converter)
            args[i] = from_native_bits(im, values[i], plan->declaration->signature->params.items[i]);
    for (uint32_t i = 0; i < plan->count; i++) {
        Argument *argument = &plan->arguments[i];
        if (!argument->marshaller.converter)
            continue;
        prepare(im, argument, 0, argument->is_byref ? values[i] : 0);
        if (!argument->is_byref)
            store_native(im, argument->marshaller.native, argument->native, values[i]);
        if (argument->is_in || !argument->is_byref)
            make_managed(im, plan, argument, args, argument->is_in ? "Read" : "Make");
        args[i] = argument->is_byref ? scalar_operand(argument->managed)
                                     : load_operand(im, frame_place(argument->managed), argument->marshaller.type);
    }
}

static IrValue hand_back(Importer *im, const Plan *plan, Operand value) {
    Argument *result = plan->result;
    Type *type = plan->declaration->signature->result;
    if (result->marshaller.converter) {
        prepare(im, result, spill_operand(im, value, type), 0);
        step(im, result, "Write");
    }
    for (const Argument *argument = plan->arguments; argument < result; argument++) {
        if (!argument->site || !argument->is_out)
            continue;
        if (argument->is_in)
            step(im, argument, argument->is_byref ? "Free" : "Clear");
        step(im, argument, argument->is_byref ? "Write" : "Overwrite");
    }
    for (const Argument *argument = plan->arguments; argument <= result; argument++)
        step(im, argument, "Drop");
    return result->site ? load_native(im, result->marshaller.native, result->native) : to_native_bits(im, value, type);
}

void build_native_entry(Importer *im) {
    Method *target = im->method->target;
    Declaration declaration = entry_declaration(target);
    Plan plan;
    make_plan(im, &declaration, true, &plan); // native_entry_of has found no fault
    IrValue transition = new_transition(im);
    switch_mode(im, im->method->number == ENTRY_OF_LIBRARY ? "ilc_enter_library" : "ilc_enter_managed", transition);
    begin_region(im, IR_REGION_BOUNDARY);
    bool is_delegate = declaration.signature->has_this;
    Operand *args = arena_new(&im->arena, Operand, plan.count + 1);
    if (is_delegate)
        args[0] =
            call_method(im,
                        instantiate_with(library_method(im->universe, "System.Runtime.InteropServices.PInvokeMarshal",
                                                        "GetCurrentCalleeDelegate", 0),
                                         target->owner),
                        NULL);
    receive_arguments(im, &plan, receive_foreign(im, &plan.native), args + is_delegate);
    IrValue result = hand_back(im, &plan, call_method(im, target, args));
    end_region(im, NULL, NULL);
    switch_mode(im, "ilc_leave_managed", transition);
    return_foreign(im, &plan.native, result);
}

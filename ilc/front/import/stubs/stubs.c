// Small bodies that the compiler supplies: start-up, unboxing, locking, and those that only throw.
#include "ilc/front/import/stubs/stubs.h"

#include "ilc/front/import/calls.h"
#include "ilc/front/import/fields.h"
#include "ilc/front/import/frame.h"
#include "ilc/front/import/objects.h"
#include "ilc/front/import/replacements.h"
#include "ilc/front/import/stubs/regions.h"
#include "ilc/front/import/values.h"
#include "ilc/front/types/names.h"
#include "runtime/format/abi.h"

enum { STARTUP_MAIN, STARTUP_EXPORT };

static Operand *copy_of_params(Importer *im) {
    return arena_copy(&im->arena, im->params, im->param_count * sizeof *im->params);
}

static void return_unless_stopped(Importer *im, Operand result) {
    if (im->has_stopped)
        ir_unreachable(im->builder);
    else
        emit_return(im, result);
}

void throw_named(Importer *im, const char *thrower, const char *message) {
    Operand text = string_operand(im, message, strlen(message));
    call_helper(im, thrower, NULL, &text);
    ir_unreachable(im->builder);
}

void build_unboxing_stub(Importer *im) {
    Operand *args = copy_of_params(im);
    args[0] = scalar_operand(address_inside(im, args[0].value, const_i64(im, ILC_FIELDS_OFFSET)));
    return_unless_stopped(im, call_method(im, im->method->target, args));
}

void build_no_target(Importer *im) {
    Text message = {0};
    bool is_ambiguous = im->method->number == RESOLUTION_AMBIGUOUS;
    text_add(&message, is_ambiguous ? "Several interfaces implement " : "This type has no implementation of ");
    name_method(&message, im->method->target);
    throw_named(im, is_ambiguous ? "ThrowAmbiguous" : "ThrowNoEntryPoint", text_finish(&message, &im->arena));
}

static void release_lock(Importer *im, void *lock) {
    call_method(im, library_method(im->universe, "System.Threading.Monitor", "Exit", 1), (Operand[]){*(Operand *)lock});
}

void build_synchronized(Importer *im) {
    Operand lock = im->signature->has_this ? im->params[0] : type_object(im, im->method->owner);
    if (im->signature->has_this && type_is_value(im->method->owner))
        failure_raise(FAILURE_TYPE_LOAD, "%s is synchronized, but belongs to a struct", im->method->name);
    call_method(im, library_method(im->universe, "System.Threading.Monitor", "Enter", 1), (Operand[]){lock});
    begin_region(im, IR_REGION_CLEANUP);
    Operand result = call_method(im, original_of(im->method), copy_of_params(im));
    end_region(im, release_lock, &lock);
    emit_return(im, result);
}

static Method *startup_method(const Imports *imports, uint32_t number) {
    Universe *universe = imports->setup.universe;
    Type *int32 = universe_primitive(universe, TYPE_I32);
    Type *params[] = {int32, universe_primitive(universe, TYPE_NINT)};
    Type *globals = module_type(imports->setup.program, make_token(TOKEN_TYPE_DEF, 1), (GenericContext){0});
    return method_synthesize(METHOD_STARTUP, globals, NULL, number,
                             number == STARTUP_MAIN ? "StartupCodeMain" : "Start",
                             signature_intern(universe, (Signature){.result = int32, .params = {params, 2}}));
}

// The root keeps the name that NativeAOT's maps give it, so the runtime reaches it through a second method.
void add_startup(Imports *imports) {
    Method *root = startup_method(imports, STARTUP_MAIN);
    root->implementation |= IMPL_NO_INLINING;
    vec_push(&imports->exports, (Export){root, NULL});
    vec_push(&imports->exports, (Export){startup_method(imports, STARTUP_EXPORT), "ilc_managed_main"});
}

static Operand call_startup(Importer *im, const char *name, Operand *args) {
    return call_method(im, library_method(im->universe, "Ilc.Startup", name, -1), args);
}

// No declaration names the runtime's side, since an engine would then link it into its program in any case.
static void start_tools(Importer *im) {
    IrValue entries = symbol_address(im, symbol_for_native(im->universe, "ilc_diagnostics", NATIVE_DATA));
    call_method(im, library_method(im->universe, "Ilc.Tools", "Start", 2),
                (Operand[]){scalar_operand(entries), im->params[1]});
}

void build_startup(Importer *im) {
    if (im->method->number == STARTUP_EXPORT) {
        emit_return(im, call_method(im, startup_method(im->imports, STARTUP_MAIN), copy_of_params(im)));
        return;
    }
    Method *entry = im->imports->setup.entry_point;
    call_startup(im, "Initialize", copy_of_params(im));
    if (im->imports->setup.answers_tools)
        start_tools(im);
    initialize_type(im, im->method->owner); // the module initializer
    if (!entry) {
        emit_return(im, scalar_operand(const_i32(im, 0)));
        return;
    }
    const Signature *signature = method_signature(entry);
    Operand operand = signature->params.count ? call_startup(im, "Arguments", NULL) : (Operand){0};
    operand = call_code(im, code_address(im, entry), signature, &operand, 0);
    if (signature->result->kind != TYPE_VOID)
        call_startup(im, "SetExitCode", &operand);
    emit_return(im, call_startup(im, "Shutdown", NULL));
}

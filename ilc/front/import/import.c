// Chooses where a method's body comes from, and runs the importer over it.
#include "ilc/front/import/import.h"

#include "ilc/front/import/calls.h"
#include "ilc/front/import/constants.h"
#include "ilc/front/import/facts.h"
#include "ilc/front/import/fields.h"
#include "ilc/front/import/flow.h"
#include "ilc/front/import/frame.h"
#include "ilc/front/import/interop/interop.h"
#include "ilc/front/import/intrinsics/intrinsics.h"
#include "ilc/front/import/processor.h"
#include "ilc/front/import/replacements.h"
#include "ilc/front/import/stubs/delegates.h"
#include "ilc/front/import/stubs/stubs.h"
#include "ilc/front/types/names.h"

Imports *imports_new(ImportSetup setup) {
    Imports *imports = allocate(1, sizeof *imports);
    imports->setup = setup;
    pthread_mutex_init(&imports->lock, NULL);
    imports->census = setup.census ? *setup.census : take_census(setup.program);
    imports->census.has_lower_bounds |= setup.has_engine; // code that no census has seen may make such an array
    imports->facts = setup.facts;
    load_intrinsics(imports);
    load_marshal_intrinsics(imports);
    if (setup.facts.count)
        return imports;
    add_startup(imports);
    load_replacements(imports);
    load_substitutions(imports);
    facts_sort(imports);
    if (!setup.entry_point)
        add_library_entry_points(imports);
    return imports;
}

void imports_free(Imports *imports) {
    vec_free(&imports->found);
    map_free(&imports->intrinsics);
    map_free(&imports->constants);
    map_free(&imports->exposed);
    vec_free(&imports->exports);
    if (!imports->setup.census) {
        vec_free(&imports->census.dynamic_implementations);
        map_free(&imports->census.extended_layouts);
    }
    arena_free(&imports->arena);
    pthread_mutex_destroy(&imports->lock);
    free(imports);
}

const Census *imports_census(const Imports *imports) {
    return &imports->census;
}

// A field that is added to the setup counts by itself. If it is an address, no two runs will have the same key.
Key imports_key(const Imports *imports) {
    ImportSetup plain;
    memcpy(&plain, &imports->setup, sizeof plain);
    plain.universe = plain.context = NULL;
    plain.instruction_set = NULL;
    plain.support = plain.program = NULL;
    plain.entry_point = NULL;
    plain.knob = NULL;
    plain.cpu_has = plain.upper_cpu_has = NULL;
    plain.is_direct = NULL;
    plain.shows_variables = NULL;
    const Census *census = &imports->census;
    return key_of_bytes(&plain, sizeof plain,
                        census->has_lower_bounds | census->has_dynamic_casts << 1 | census->has_own_castables << 2);
}

ImportFacts imports_facts(const Imports *imports) {
    return imports->facts;
}

ExportList imports_exports(const Imports *imports) {
    return (ExportList){imports->exports.items, imports->exports.count};
}

Method *imports_source(const Imports *imports, Method *method) {
    if (method->kind == METHOD_FILTER)
        return imports_source(imports, method->target);
    if (method->kind == METHOD_ORIGINAL)
        return method->target;
    Method *replacement = replacement_of(imports, method);
    return replacement ? replacement : method;
}

static void build_from_il(Importer *im) {
    im->context = method_context(im->source);
    metadata_body(im->source->owner->module->metadata, im->source->row, &im->body);
    declare_variables(im);
    import_il(im);
}

// A method that is expanded in place at each call still needs a body of its own if its address is taken.
static bool build_by_expanding(Importer *im, Method *method) {
    Call call = {.method = method, .count = im->param_count};
    call.args = arena_copy(&im->arena, im->params, im->param_count * sizeof *im->params);
    bool is_expanded = expand_call(im, &call) || substitute_call(im, &call);
    if (is_expanded && im->builder->block && im->has_stopped)
        ir_unreachable(im->builder);
    else if (is_expanded && im->builder->block)
        emit_return(im, call.result);
    return is_expanded;
}

static void build_declared(Importer *im) {
    Method *method = im->method, *source = im->source;
    if (build_by_expanding(im, method->kind == METHOD_ORIGINAL ? source : method))
        return;
    initialize_on_entry(im);
    if (source == method && method->implementation & IMPL_SYNCHRONIZED) {
        build_synchronized(im);
    } else if (source->kind == METHOD_DECLARED && metadata_has_body(source->owner->module->metadata, source->row)) {
        build_from_il(im);
    } else if (source != method && method->kind == METHOD_DECLARED) {
        emit_return(im, call_method(im, source, im->params)); // the replacement is itself external
    } else if (source->attributes & METHOD_PINVOKE) {
        build_pinvoke(im);
    } else if (source->kind != METHOD_DECLARED || !build_unsafe_accessor(im)) {
        Text name = {0};
        name_method(&name, source);
        failure_raise(FAILURE_UNSUPPORTED, "%s has no body, and ilc cannot supply one", text_finish(&name, &im->arena));
    }
}

static void (*const builders[METHOD_KIND_COUNT])(Importer *im) = {
    [METHOD_DECLARED] = build_declared,           [METHOD_ARRAY_ACCESSOR] = build_declared,
    [METHOD_UNBOXING_STUB] = build_unboxing_stub, [METHOD_FILTER] = build_from_il,
    [METHOD_ORIGINAL] = build_declared,           [METHOD_DELEGATE_THUNK] = build_delegate_thunk,
    [METHOD_FIELD_HELPER] = build_field_helper,   [METHOD_NATIVE_CALL] = build_native_call,
    [METHOD_NATIVE_ENTRY] = build_native_entry,   [METHOD_NO_TARGET] = build_no_target,
    [METHOD_INVOKE_THUNK] = build_invoke_thunk,   [METHOD_STATIC_LOCATOR] = build_static_locator,
    [METHOD_DISPATCHER] = build_dispatcher,       [METHOD_STARTUP] = build_startup,
};

static void open_function(Importer *im) {
    im->builder->position = ir_add_position(im->function, (IrPosition){.method = im->method});
    ir_begin(im->builder, IR_ENTRY);
}

static void build_body(void *context) {
    Importer *im = context;
    open_function(im);
    im->signature = method_signature(im->method);
    im->source = imports_source(im->imports, im->method);
    begin_function(im);
    builders[im->method->kind](im);
    if (im->builder->block)
        ir_unreachable(im->builder);
}

// Gives what `build` made, or NULL if it failed or must be run again.
static IrFunction *run_importer(Importer *im, void (*build)(void *context), Failure *failure) {
    IrBuilder builder = {.function = ir_new_function(&symbol_for_method(SYMBOL_CODE, im->method)->ir)};
    builder.function->has_positive_nan = im->imports->setup.instruction_set->has_positive_nan;
    im->universe = im->imports->setup.universe;
    im->builder = &builder;
    im->function = builder.function;
    bool is_whole = failure_try(build, im, failure) && !im->must_restart;
    im->builder = NULL;
    ir_builder_free(&builder);
    map_free(&im->forms);
    map_free(&im->throwers);
    vec_free(&im->body.clauses);
    vec_free(&im->local_types);
    vec_free(&im->arguments);
    vec_free(&im->locals);
    vec_free(&im->stack);
    arena_free(&im->arena);
    if (is_whole)
        return ir_simplify(im->function);
    ir_free_function(im->function);
    return NULL;
}

IrFunction *import_for(Imports *imports, Method *method, Importer *asker, Failure *failure, ImportNotes *notes) {
    Map widened = {0};
    for (;;) {
        Importer im = {.imports = imports, .asker = asker, .notes = notes, .method = method, .widened = &widened};
        IrFunction *function = run_importer(&im, build_body, failure);
        if (!im.must_restart) {
            map_free(&widened);
            return function;
        }
    }
}

IrFunction *import_method(Imports *imports, Method *method, Failure *failure) {
    return import_for(imports, method, NULL, failure, NULL);
}

IrFunction *import_with_notes(Imports *imports, Method *method, Failure *failure, ImportNotes *notes) {
    return import_for(imports, method, NULL, failure, notes);
}

void import_repeat_notes(const Imports *imports, const ImportNotes *notes) {
    for (uint32_t i = 0; i < notes->switch_count; i++)
        imports->setup.knob(imports->setup.context, (const char *)notes->switches[i]->bytes);
}

Type *find_spelled_type(Importer *im, Module *home, const char *spelling) {
    if (im->notes)
        im->notes->is_incomplete = true;
    return module_find_type_by_spelling(home, spelling);
}

static void receive_parameters(void *context) {
    Importer *im = context;
    im->signature = method_signature(im->method);
    begin_function(im);
}

// Each exception has a thrower of its own, so that a program carries only those that it may throw.
static const char *const throwers[] = {
    [FAILURE_BAD_FILE] = "ThrowBadImageFormat",
    [FAILURE_MISSING_ASSEMBLY] = "ThrowFileNotFound",
    [FAILURE_TYPE_LOAD] = "ThrowTypeLoad",
    [FAILURE_MISSING_METHOD] = "ThrowMissingMethod",
    [FAILURE_MISSING_FIELD] = "ThrowMissingField",
    [FAILURE_INVALID_PROGRAM] = "ThrowInvalidProgram",
    [FAILURE_UNSUPPORTED] = "ThrowNotSupported",
    [FAILURE_TOO_DEEP] = "ThrowTypeLoad",
    [FAILURE_BAD_DECLARATION] = "ThrowBadImageFormat",
};

static void build_failure(void *context) {
    Importer *im = context;
    open_function(im);
    // If the signature itself is broken, no caller could be imported either, so any parameters will do.
    failure_try(receive_parameters, im, NULL);
    throw_named(im, throwers[im->failure->kind], im->failure->message);
}

IrFunction *import_failure(Imports *imports, Method *method, const Failure *failure) {
    Importer im = {.imports = imports, .method = method, .source = method, .failure = failure};
    Failure second;
    IrFunction *function = run_importer(&im, build_failure, &second);
    if (!function)
        internal_error("cannot build a body that throws: %s", second.message);
    return function;
}

// Gives arguments the names that the metadata has, and locals those of the PDB.
#include "ilc/emit/debug/describe.h"
#include "ilc/front/types/names.h"

typedef struct {
    DebugDescriber *describer;
    Imports *imports;
    Method *method;
    FrameVariables frame;
    SourceLocals named;
    DebugFunction *function;
} Description;

static DebugVariable describe_variable(Description *description, const char *name, uint32_t index) {
    FrameVariable variable = description->frame.items[index];
    return (DebugVariable){debug_name(description->describer, name), debug_type(description->describer, variable.type),
                           variable.offset};
}

static void describe_parameters(Description *description) {
    Method *method = description->method;
    Arena *arena = &description->describer->arena;
    const Signature *signature = method_signature(method);
    uint32_t count = signature->params.count + signature->has_this;
    DebugVariable *parameters = arena_new(arena, DebugVariable, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t sequence = i + !signature->has_this;
        const char *name =
            sequence ? metadata_parameter(method->owner->module->metadata, method->row, sequence).name : "this";
        parameters[i] = describe_variable(description, name ? name : arena_format(arena, "arg%u", sequence), i);
    }
    description->function->parameters = parameters;
    description->function->parameter_count = count;
    if (signature->result->kind != TYPE_VOID && signature->result->kind != TYPE_STRUCT)
        description->function->result = debug_plain_type(description->describer, signature->result);
}

static void describe_locals(Description *description) {
    Arena *arena = &description->describer->arena;
    DebugFunction *function = description->function;
    uint32_t count = description->named.count, depth = 0;
    DebugVariable *next = arena_new(arena, DebugVariable, count);
    DebugScope *scopes = arena_new(arena, DebugScope, count);
    const SourceLocal **open = arena_new(arena, const SourceLocal *, count); // one of each scope around this one
    vec_each (local, &description->named) {
        if (local->index >= description->frame.count - function->parameter_count)
            continue;
        if (!depth || open[depth - 1]->start != local->start || open[depth - 1]->end != local->end) {
            while (depth && open[depth - 1]->end <= local->start)
                depth--;
            open[depth++] = local;
            scopes[function->scope_count++] = (DebugScope){depth, local->first_line, local->last_line, .locals = next};
        }
        *next++ = describe_variable(description, local->name, function->parameter_count + local->index);
        scopes[function->scope_count - 1].local_count++;
    }
    function->scopes = scopes;
}

static void describe_method(void *context) {
    Description *description = context;
    Method *method = description->method;
    if (!import_frame_variables(description->imports, method, &description->frame))
        return;
    description->function = arena_new(&description->describer->arena, DebugFunction, 1);
    metadata_source_locals(method->owner->module->metadata, method->row, &description->named);
    describe_parameters(description);
    describe_locals(description);
}

const DebugFunction *debug_function(DebugDescriber *describer, Imports *imports, Method *method) {
    if (method->kind == METHOD_ORIGINAL) // the body of a synchronized method
        method = method->target;
    Description description = {describer, imports, .method = method};
    bool is_whole = failure_try(describe_method, &description, NULL);
    debug_complete_types(describer);
    vec_free(&description.frame);
    vec_free(&description.named);
    return is_whole ? description.function : NULL;
}

const DebugVariable *debug_static(DebugDescriber *describer, Field *field) {
    Text name = {0};
    name_type(&name, field->owner);
    text_format(&name, ".%s", debug_name(describer, field->name));
    DebugVariable variable = {text_finish(&name, &describer->arena), debug_type(describer, field_type(field)), 0};
    debug_complete_types(describer);
    return arena_copy(&describer->arena, &variable, sizeof variable);
}

// Opens the program and the class library.
#include "ilc/analysis/reflect/xml.h"
#include "ilc/driver/phases/concerns.h"
#include "ilc/driver/phases/internal.h"

static const char *find_assembly(void *context, const char *name, bool *is_framework) {
    const Compilation *compilation = context;
    const AssemblyFile *file = inputs_assembly(&compilation->inputs, name);
    *is_framework = file && file->is_framework;
    if (file)
        options_protect_input(&compilation->options, file->path);
    return file ? file->path : NULL;
}

// ---- Feature switches, as the importer, substitution files and keep files see them
//
// A switch that the program may set has no value at compile time. No branch is folded by it, no substitution that
// depends on it applies, and every entry of a keep file that depends on it does.

static const char *knob_to_fold(void *context, const char *name) {
    Compilation *compilation = context;
    const char *value = inputs_knob(&compilation->inputs, name);
    if (value)
        switches_rely_on(&compilation->switches, name);
    return switches_vary(&compilation->switches, name) ? NULL : value;
}

// ILLink's files may also say what holds when a switch is not set, so here even its absence is relied on.
static const char *knob_or(Compilation *compilation, const char *name, const char *if_it_varies) {
    switches_rely_on(&compilation->switches, name);
    return switches_vary(&compilation->switches, name) ? if_it_varies : inputs_knob(&compilation->inputs, name);
}

static const char *knob_to_substitute(void *context, const char *name) {
    return knob_or(context, name, KNOB_MATCHES_NOTHING);
}

static const char *knob_to_keep(void *context, const char *name) {
    return knob_or(context, name, KNOB_MATCHES_ANYTHING);
}

// ---- Loading

static bool substitute(void *context, Method *method, bool *result) {
    return substitutions_find(((Compilation *)context)->substitutions, method, result);
}

static bool cpu_has(void *context, const char *feature) {
    return codegen_cpu_has(((const Compilation *)context)->options.cpu, feature);
}

static bool upper_cpu_has(void *context, const char *feature) {
    return codegen_cpu_has(((const Compilation *)context)->options.upper_cpu, feature);
}

// A debugger can show variables only in code at tier 0, so only there are they described.
static bool shows_variables(void *context, Method *method) {
    const Options *options = &((const Compilation *)context)->options;
    Module *module = method->owner->module;
    return options->debug_lines && !module->is_framework &&
           (options->level == LEVEL_NONE || method->implementation & IMPL_NO_OPTIMIZATION ||
            (options->level == LEVEL_DEFAULT && module_disables_optimization(module)));
}

// NULL for a shared library.
static Method *find_entry_point(const Compilation *compilation) {
    if (compilation->options.kind == OUTPUT_SHARED)
        return NULL;
    Module *program = compilation->program;
    Method *entry = module_entry_point(program);
    if (!entry)
        console_fail(EXIT_BAD_INPUT, "%s: is a library: it has no entry point; --shared makes a native library",
                     program->path);
    const Signature *signature = method_signature(entry);
    TypeKind result = signature->result->kind;
    Type *arguments = type_array(universe_known(program->universe, KNOWN_STRING));
    bool has_right_params =
        signature->params.count == 0 || (signature->params.count == 1 && signature->params.items[0] == arguments);
    if (signature->has_this || entry->owner->is_open || entry->parameter_count || !has_right_params ||
        (result != TYPE_VOID && result != TYPE_I32 && result != TYPE_U32))
        console_fail(EXIT_BAD_INPUT, "%s: its entry point %s does not have the signature of a Main", program->path,
                     entry->name);
    return entry;
}

// With an engine these are true, as on the JIT, unless the user has set them. The engine must hear of them even if the
// image never asks, since the class library's own answer is always no.
static void allow_dynamic_code(Compilation *compilation) {
    static const char *const names[] = {"System.Runtime.CompilerServices.RuntimeFeature.IsDynamicCodeSupported",
                                        "System.Linq.Expressions.CanEmitObjectArrayDelegate"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        switches_rely_on(&compilation->switches, names[i]);
        vec_each (knob, &compilation->inputs.knobs)
            if (knob->is_default && same_text(knob->name, names[i]))
                knob->value = "true";
    }
}

// The socket, the signals and the exit of a library are its host's.
bool answers_tools(const Compilation *compilation) {
    return compilation->options.kind != OUTPUT_SHARED && switches_ask_for_tools(&compilation->switches);
}

// What these callbacks answer from must be in the key of import_cache.c.
static ImportSetup import_setup(Compilation *compilation, bool has_metadata) {
    return (ImportSetup){
        .universe = compilation->universe,
        .instruction_set = compilation->options.target->instruction_set,
        .program = compilation->program,
        .entry_point = find_entry_point(compilation),
        .has_metadata = has_metadata,
        .has_engine = compilation->has_engine,
        .answers_tools = answers_tools(compilation),
        .keeps_dispatch = compilation->options.level == LEVEL_NONE,
        .support = universe_module(compilation->universe, "Ilc.Support"),
        .context = compilation,
        .knob = knob_to_fold,
        .substitute = compilation->has_engine ? NULL : substitute, // the engine could not repeat them
        .cpu_has = cpu_has,
        .upper_cpu_has = compilation->options.upper_cpu ? upper_cpu_has : NULL,
        .is_direct = is_direct_pinvoke,
        .shows_variables = shows_variables,
    };
}

static void load_imports(Compilation *compilation, bool has_metadata) {
    if (compilation->has_engine)
        allow_dynamic_code(compilation);
    compilation->imports = imports_new(import_setup(compilation, has_metadata));
}

static bool is_supposed(const Compilation *compilation, const char *name) {
    return !compilation->supposed_switch || same_text(compilation->supposed_switch, name);
}

static const char *knob_if_true(void *context, const char *name) {
    return is_supposed(context, name) ? "true" : knob_to_fold(context, name);
}

static const char *knob_if_false(void *context, const char *name) {
    return is_supposed(context, name) ? "false" : knob_to_fold(context, name);
}

Imports *suppose_switch(Compilation *compilation, bool value) {
    ImportSetup setup = import_setup(compilation, compilation->reflection != NULL);
    setup.knob = value ? knob_if_true : knob_if_false;
    setup.census = imports_census(compilation->imports);
    return imports_new(setup);
}

bool is_own_module(void *context, const Module *module) {
    const Compilation *compilation = context;
    const AssemblyFile *file = inputs_assembly(&compilation->inputs, module->name);
    return module == compilation->program || (file && file->is_own);
}

static void warn(void *context, const char *message) {
    Compilation *compilation = context;
    if (!map_at(&compilation->warned, key_of_text(message, 0))->number++)
        console_warn_of_one(WARNING_REFLECTION, "%s", message);
}

static void warn_of_method(void *context, Method *method, const char *deed) {
    note_concern(context, WARNING_REFLECTION, method, NULL, deed);
}

static void warn_of_door(void *context, Method *method, const IrPosition *position, const char *deed) {
    note_concern(context, WARNING_NEEDS_ENGINE, method, position, deed);
}

void set_doors(Compilation *compilation) {
    static const DoorState states[] = {[DYNAMIC_AUTO] = DOORS_CLOSED,
                                       [DYNAMIC_NONE] = DOORS_LOCKED,
                                       [DYNAMIC_CODE] = DOORS_OPEN,
                                       [DYNAMIC_LOAD] = DOORS_OPEN};
    compilation->doors =
        (Doors){states[compilation->options.dynamic], compilation, .is_own = is_own_module, .warn = warn_of_door};
    // An option that names a level is obeyed.
    compilation->doors.stops_at_loading =
        compilation->options.may_need_loading && compilation->options.dynamic == DYNAMIC_CODE;
}

Reflection *new_reflection(Compilation *compilation) {
    const Options *options = &compilation->options;
    Method *entry = find_entry_point(compilation), *root = imports_exports(compilation->imports).items[0].method;
    return reflection_new((ReflectionSetup){
        .universe = compilation->universe,
        .entry_point = entry ? entry : root,
        .keep_files = options->keep_files.items,
        .keep_file_count = options->keep_files.count,
        .projects = compilation->inputs.projects.items,
        .project_count = compilation->inputs.projects.count,
        .trusts_annotations = options->trusts_annotations,
        .has_engine = compilation->has_engine,
        .doors = &compilation->doors,
        .context = compilation,
        .is_own = is_own_module,
        .knob = knob_to_keep,
        .warn = warn,
        .warn_of_method = warn_of_method,
    });
}

void load_reflection(Compilation *compilation) {
    imports_free(compilation->imports);
    load_imports(compilation, true);
    compilation->reflection = new_reflection(compilation);
}

void reload_program(Compilation *compilation) {
    compilation->substitutions = substitutions_new(knob_to_substitute, compilation);
    if (compilation->reflection) {
        load_reflection(compilation);
    } else {
        imports_free(compilation->imports);
        load_imports(compilation, false);
    }
}

void load_program(Compilation *compilation) {
    console_begin_phase("load");
    compilation->has_engine = compilation->options.dynamic >= DYNAMIC_CODE;
    inputs_find(&compilation->inputs, &compilation->arena, &compilation->options);
    // Vector<T> has one size, so that of the level which nearly every machine has.
    VectorSetup vectors = processor_vectors(compilation->options.target->instruction_set,
                                            compilation->options.upper_cpu ? upper_cpu_has : cpu_has, compilation);
    compilation->universe = universe_new((UniverseSetup){compilation, find_assembly, .vectors = vectors});
    compilation->program = universe_open(compilation->universe, compilation->options.input, false);
    check_library_names(universe_open(compilation->universe, compilation->inputs.support_assembly, true));
    switches_start(&compilation->switches, &compilation->inputs);
    compilation->substitutions = substitutions_new(knob_to_substitute, compilation);
    load_imports(compilation, false);
    console_end_phase("%s", compilation->program->name);
}

#include "ilc/driver/phases/concerns.h"

#include "ilc/driver/phases/internal.h"
#include "ilc/front/types/names.h"

typedef struct Concern {
    Diagnostic code;
    Method *method;
    uint32_t place; // one more than an IL offset; zero if it is the whole method
    const char *deed;
    const char *lack; // the words that name a missing assembly, or NULL
    bool is_idle;     // nothing that the user can change, and the JIT does the same
} Concern;

void note_concern(Compilation *compilation, Diagnostic code, Method *method, const IrPosition *position,
                  const char *deed) {
    Concern *concern = arena_new(&compilation->arena, Concern, 1);
    *concern = (Concern){code, method, position ? position->il_offset + 1 : 0,
                         .deed = arena_format(&compilation->arena, "%s", deed)};
    vec_push(&compilation->concerns, concern);
}

// A package may refer to assemblies that it can do without, which NuGet then does not bring, and may declare functions
// of other systems in ways that cannot be marshalled here. The class library has such parts too.
static bool is_idle(const Compilation *compilation, Method *method, const Failure *failure) {
    bool is_missing = failure->kind == FAILURE_MISSING_ASSEMBLY, is_unloadable = failure->kind == FAILURE_TYPE_LOAD;
    const Module *culprit = is_missing ? failure->culprit : method->owner->module;
    if (culprit && culprit->is_framework)
        return is_missing || (is_unloadable && !method_depth(method));
    const AssemblyFile *file = culprit ? inputs_assembly(&compilation->inputs, culprit->name) : NULL;
    return file && file->is_from_nuget &&
           (is_missing || (method->attributes & METHOD_PINVOKE && starts_with(failure->message, "Cannot marshal")));
}

void note_failure(Compilation *compilation, Method *method, const Failure *failure) {
    note_concern(compilation, WARNING_WILL_THROW, method, NULL,
                 arena_format(&compilation->arena, "will throw if it is called: %s", failure->message));
    Concern *concern = vec_last(&compilation->concerns);
    concern->is_idle = is_idle(compilation, method, failure);
    if (failure->kind == FAILURE_MISSING_ASSEMBLY)
        concern->lack = strrchr(concern->deed, ':'); // after the file that refers to it
}

// ---- Whose concern it is

// A method, and the symbol through which it leads to the concern. That is NULL if the concern is its own.
typedef struct {
    Method *method;
    const Symbol *next;
} Lead;

static Method *as_written(Method *method) {
    while (method->kind == METHOD_FILTER || method->kind == METHOD_ORIGINAL)
        method = method->target;
    return method->definition ? method->definition : method;
}

// The nearest of a method and its causes that lies outside the class library, and perhaps outside packages too.
static Lead find_lead(Compilation *compilation, const World *world, Method *method, bool must_be_own) {
    const Symbol *next = NULL;
    for (const Symbol *symbol = symbol_for_method(SYMBOL_CODE, method); symbol; symbol = world_cause(world, symbol)) {
        const Module *module =
            symbol->kind == SYMBOL_CODE && symbol->method != world->root ? symbol->method->owner->module : NULL;
        if (module && !module->is_framework && (!must_be_own || is_own_module(compilation, module)))
            return (Lead){symbol->method, next};
        next = symbol;
    }
    return (Lead){0};
}

static uint32_t place_of(const World *world, Lead lead) {
    DepNode source = world_node(world, symbol_for_method(SYMBOL_CODE, lead.method));
    DepNode target = world_node(world, lead.next);
    uint32_t count = 0;
    const DepEdge *edges = dep_edges(world->graph, &count);
    for (uint32_t i = 0; i < count; i++)
        if (edges[i].source == source && edges[i].target == target)
            return edges[i].detail;
    return 0;
}

// Adds nothing unless the assembly has its debug data.
static void add_line(Text *text, const World *world, Lead lead, uint32_t place) {
    place = lead.next ? place_of(world, lead) : place;
    Method *method = as_written(lead.method);
    const char *file = NULL;
    uint32_t line = 0;
    if (method->kind == METHOD_DECLARED &&
        metadata_source_line(method->owner->module->metadata, method->row, place ? place - 1 : 0, &file, &line))
        text_format(text, " (%s:%u)", file, line);
}

// ---- Telling

typedef struct {
    const Concern *first;
    Method *named;       // the nearest outside the class library that leads to the first concern, or else its own
    const char *package; // in which that lies; NULL for the program's own code
    Text deeds;          // of that method
    uint32_t others;     // how many more methods there are
} Group;

typedef struct {
    VEC(Group) groups;
    Map numbers; // of the groups, from one
    Map seen;    // each group's methods and deeds
} Grouping;

// NULL for the program's own code. Without a deps.json, an assembly stands for its package.
static const char *package_of(Compilation *compilation, const Module *module) {
    if (is_own_module(compilation, module))
        return NULL;
    const AssemblyFile *file = inputs_assembly(&compilation->inputs, module->name);
    return file && file->package ? file->package : module->name;
}

// What the concerns of one warning have in common, or NULL if that is their method. Each native library has only one.
static const char *common_cause(const Concern *concern, Lead lead, const char *package) {
    if (concern->lack || concern->code == WARNING_NOT_STATIC)
        return concern->lack;
    if (package || !lead.method)
        return package ? package : "";
    return concern->code == WARNING_WILL_THROW ? concern->deed : NULL;
}

static void add_to_group(Grouping *grouping, Compilation *compilation, const World *world, const Concern *concern) {
    Lead lead = find_lead(compilation, world, concern->method, false);
    Method *named = as_written(lead.method ? lead.method : concern->method);
    const char *package = lead.method ? package_of(compilation, named->owner->module) : NULL;
    const char *cause = compilation->options.all_warnings ? NULL : common_cause(concern, lead, package);
    uint64_t kind = 2 * concern->code + concern->is_idle;
    MapValue *number = map_at(&grouping->numbers, cause ? key_of_text(cause, kind) : key_of(named, kind));
    if (!number->number) {
        vec_push(&grouping->groups, (Group){concern, named, .package = package});
        number->number = grouping->groups.count;
    }
    uint64_t index = number->number - 1;
    Group *group = &grouping->groups.items[index];
    bool is_first_method = named == group->named;
    if (map_at(&grouping->seen, is_first_method ? key_of_text(concern->deed, index) : key_of(named, index))->number++)
        return;
    if (is_first_method)
        text_format(&group->deeds, "%s%s%s", group->deeds.count ? ", and " : "", lead.next ? "leads to code that " : "",
                    concern->deed);
    else
        group->others++;
}

static const char *consequence(const Options *options, Diagnostic code) {
    switch (code) {
    case WARNING_NOT_STATIC:
        return " at run time, which fails where that is not installed; link it with --direct-pinvoke and --link";
    case WARNING_REFLECTION: return ", so under --reflection annotated members may be missing";
    case WARNING_NEEDS_ENGINE:
        return options->trusts_annotations
                   ? ", which may fail or differ from the JIT without the engine that --reflection annotated leaves out"
                   : ", which may fail or differ from the JIT without the engine that --dynamic none leaves out";
    default: return "";
    }
}

// A package's warning names two methods, and would be too long to read with their parameters.
static void add_name(Text *text, Method *method, bool is_brief) {
    uint32_t start = text->count;
    name_method(text, as_written(method));
    const char *parameters = strchr(text->items + start, '(');
    if (is_brief && parameters)
        text->count = (uint32_t)(parameters - text->items);
    text->items[text->count] = '\0';
}

static void tell_group(Compilation *compilation, const World *world, const Group *group) {
    const Concern *concern = group->first;
    Text text = {0};
    text_add(&text, concern->code == WARNING_NOT_STATIC ? "--static: " : "");
    if (group->package)
        text_format(&text, "in %s, ", group->package);
    add_name(&text, group->named, group->package);
    text_format(&text, " %s%s", group->deeds.items, consequence(&compilation->options, concern->code));
    Lead own = find_lead(compilation, world, concern->method, true);
    if (own.method && group->package) {
        text_add(&text, "; the program gets there from ");
        add_name(&text, own.method, true);
    }
    if (own.method)
        add_line(&text, world, own, concern->place);
    if (group->others)
        text_format(&text, "; --all-warnings lists %u more such method%s", group->others,
                    group->others == 1 ? "" : "s");
    if (concern->is_idle && !compilation->options.all_warnings)
        console_note("%s", text.items);
    else
        console_warn(concern->code, "%s", text.items);
    vec_free(&text);
}

void tell_concerns(Compilation *compilation, const World *world) {
    Grouping grouping = {0};
    vec_each (concern, &compilation->concerns)
        if (world_has(world, symbol_for_method(SYMBOL_CODE, (*concern)->method)))
            add_to_group(&grouping, compilation, world, *concern);
    vec_each (group, &grouping.groups) {
        tell_group(compilation, world, group);
        vec_free(&group->deeds);
    }
    vec_free(&grouping.groups);
    map_free(&grouping.numbers);
    map_free(&grouping.seen);
    vec_free(&compilation->concerns);
}

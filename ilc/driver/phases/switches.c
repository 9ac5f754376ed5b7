#include "ilc/driver/phases/switches.h"

#include <strings.h>

#include "ilc/driver/console.h"
#include "ilc/front/metadata/tables.h"

enum { IS_CONSULTED = 1, MAY_BE_SET = 2 };

static const char EVENT_SOURCES[] = "System.Diagnostics.Tracing.EventSource.IsSupported";

// These stay folded even if the program sets them, since that would change nothing. The JIT's runtime has read some
// before Main starts. The others say what ilc's runtime lacks, or choose between two ways to the same result.
static const char *const FIXED_SWITCHES[] = {
    EVENT_SOURCES,
    "System.Diagnostics.Debugger.IsSupported",
    "System.Linq.Enumerable.IsSizeOptimized",
    "System.Linq.Expressions.CanEmitObjectArrayDelegate",
    "System.Reflection.Metadata.MetadataUpdater.IsSupported",
    "System.Resources.UseSystemResourceKeys",
    "System.Runtime.CompilerServices.RuntimeFeature.IsDynamicCodeSupported",
    "System.Runtime.InteropServices.BuiltInComInterop.IsSupported",
    "System.StartupHookProvider.IsSupported",
    "System.Threading.Thread.EnableAutoreleasePool",
};

// The first parameter of each is the switch's name.
static const struct {
    const char *type, *method;
} SETTERS[] = {{"System.AppContext", "SetSwitch"}, {"System.AppContext", "SetData"}, {"System.AppDomain", "SetData"}};

void switches_start(Switches *switches, Inputs *inputs) {
    *switches = (Switches){.inputs = inputs};
    pthread_mutex_init(&switches->lock, NULL);
}

static bool is_fixed(const char *name) {
    for (size_t i = 0; i < COUNT_OF(FIXED_SWITCHES); i++)
        if (same_text(name, FIXED_SWITCHES[i]))
            return true;
    return false;
}

bool switches_vary(Switches *switches, const char *name) {
    failure_lock(&switches->lock);
    bool may_be_set = switches->all_vary || map_get(&switches->entries, key_of_text(name, 0)).number & MAY_BE_SET;
    failure_unlock(&switches->lock);
    return may_be_set && !is_fixed(name);
}

void switches_rely_on(Switches *switches, const char *name) {
    failure_lock(&switches->lock);
    MapValue *entry = map_at(&switches->entries, key_of_text(name, 0));
    if (!(entry->number & IS_CONSULTED))
        vec_push(&switches->consulted, arena_format(&switches->arena, "%s", name));
    entry->number |= IS_CONSULTED;
    failure_unlock(&switches->lock);
}

bool switches_ask_for_tools(const Switches *switches) {
    vec_each (knob, &switches->inputs->knobs)
        if (same_text(knob->name, EVENT_SOURCES))
            return !knob->is_default && strcasecmp(knob->value, "true") == 0;
    return false;
}

// ---- The review

typedef struct {
    Switches *switches;
    Universe *universe;
    const World *world; // NULL before marking
    Imports *imports;
    bool has_changed;
    bool knows_names;  // of all the switches that may be set
    bool has_listener; // an EventListener may be created
} Review;

// NULL if the world lacks its code.
static Symbol *marked_code(const World *world, const char *type_name, const char *name, int param_count) {
    Type *type = module_find_type(universe_corelib(world->universe), type_name);
    Method *method = type_find_method(type, name, param_count);
    Symbol *code = symbol_for_method(SYMBOL_CODE, method);
    return world_has(world, code) ? code : NULL;
}

static void let_vary(Review *review, const char *name) {
    bool was_folded = !switches_vary(review->switches, name) && !is_fixed(name);
    MapValue *entry = map_at(&review->switches->entries, key_of_text(name, 0));
    review->has_changed |= was_folded && entry->number & IS_CONSULTED;
    entry->number |= MAY_BE_SET;
}

static void let_literal_vary(Review *review, const Symbol *literal) {
    Text name = {0};
    text_add_utf16(&name, literal->bytes, literal->size);
    let_vary(review, name.items);
    vec_free(&name);
}

// False unless the body calls the setter, always with a literal for the name, and does nothing else with it.
static bool review_calls(Review *review, const IrFunction *body, const Symbol *setter) {
    uint32_t name_position = 1 + method_signature(setter->method)->has_this, call_count = 0;
    vec_each (instr, &body->instrs) {
        const IrValue *values = ir_values(body, instr);
        for (uint32_t i = 0; i < instr->value_count; i++) {
            if (ir_symbol_of(body, values[i]) != &setter->ir)
                continue;
            IrSymbol *name = instr->op == IR_CALL && i == 0 ? ir_symbol_of(body, values[name_position]) : NULL;
            if (!name || symbol_from_ir(name)->kind != SYMBOL_STRING)
                return false;
            let_literal_vary(review, symbol_from_ir(name));
            call_count++;
        }
    }
    return call_count > 0;
}

// False if the setter may get any name: one that is computed, or one from a delegate or from reflection.
static bool review_setter(Review *review, const Symbol *setter) {
    const World *world = review->world;
    if (world_is_opaque(world, setter))
        return false;
    DepNode node = world_node(world, setter);
    uint32_t count = 0;
    const DepEdge *edges = dep_edges(world->graph, &count);
    for (const DepEdge *edge = edges; edge < edges + count; edge++) {
        if (edge->target != node || !dep_edge_fired(world->graph, edge))
            continue;
        const Symbol *user = edge->source ? dep_subject(world->graph, edge->source) : NULL;
        if (!user || user->kind != SYMBOL_CODE)
            return false;
        bool is_other_setter = type_is_named(user->method->owner, "System", "AppDomain");
        if (!is_other_setter && !review_calls(review, world_body(world, user->method), setter))
            return false;
    }
    return true;
}

// ---- Code that was not marked

typedef struct {
    Review *review;
    const char *name; // of the assembly
    Module *module;
    uint32_t setter; // a MemberRef
    uint32_t row;    // of a method
} Unmarked;

static bool is_setter(const Metadata *metadata, uint32_t row) {
    const char *name = metadata_text(metadata, COL_MEMBER_REF_NAME, row);
    for (size_t i = 0; i < COUNT_OF(SETTERS); i++)
        if (same_text(name, SETTERS[i].method) &&
            same_text(metadata_type_name(metadata, metadata_token(metadata, COL_MEMBER_REF_PARENT, row)).name,
                      strchr(SETTERS[i].type, '.') + 1))
            return true;
    return false;
}

// Bytes that only look like the setter's token make every switch vary, which costs no more than some size.
static void review_unmarked_method(void *context) {
    const Unmarked *unmarked = context;
    Review *review = unmarked->review;
    MethodBody il = {0};
    metadata_body(unmarked->module->metadata, unmarked->row, &il);
    vec_free(&il.clauses);
    if (!memmem(il.code.bytes, il.code.size, &unmarked->setter, sizeof unmarked->setter))
        return;
    Method *method = module_method(unmarked->module, make_token(TOKEN_METHOD, unmarked->row), (GenericContext){0});
    Method *setter = module_method(unmarked->module, unmarked->setter, (GenericContext){0});
    Failure failure;
    IrFunction *body =
        method->parameter_count || method->owner->is_open ? NULL : import_method(review->imports, method, &failure);
    review->knows_names &= body && review_calls(review, body, symbol_for_method(SYMBOL_CODE, setter));
    if (body)
        ir_free_function(body);
}

static void review_unmarked_assembly(void *context) {
    Unmarked *unmarked = context;
    unmarked->module = universe_module(unmarked->review->universe, unmarked->name);
    if (!unmarked->module)
        return;
    const Metadata *metadata = unmarked->module->metadata;
    for (uint32_t row = 1; row <= metadata_row_count(metadata, TABLE_TYPE_REF); row++)
        unmarked->review->has_listener |= same_text(metadata_text(metadata, COL_TYPE_REF_NAME, row), "EventListener");
    for (uint32_t row = 1; row <= metadata_row_count(metadata, TABLE_MEMBER_REF); row++) {
        if (!is_setter(metadata, row))
            continue;
        unmarked->setter = make_token(TABLE_MEMBER_REF, row);
        for (unmarked->row = 1; unmarked->row <= metadata_row_count(metadata, TOKEN_METHOD); unmarked->row++)
            if (metadata_has_body(metadata, unmarked->row))
                failure_try(review_unmarked_method, unmarked, NULL);
    }
}

// What cannot be read here cannot run either.
static void review_unmarked_code(Review *review) {
    Switches *switches = review->switches;
    vec_each (file, &switches->inputs->files) {
        if ((*file)->is_framework || !(*file)->is_loadable)
            continue;
        Unmarked unmarked = {review, .name = path_without_extension(&switches->arena, path_name((*file)->path))};
        failure_try(review_unmarked_assembly, &unmarked, NULL);
    }
}

// ---- The verdict

// Event sources are off by default, which only a listener could notice. So they are turned on if the program makes one.
static void review_listeners(Review *review) {
    vec_each (knob, &review->switches->inputs->knobs) {
        if (!knob->is_default || !same_text(knob->name, EVENT_SOURCES) || same_text(knob->value, "true") ||
            !review->has_listener)
            continue;
        knob->value = "true";
        review->has_changed = true;
        console_note("the program creates an EventListener, so event sources are on");
    }
}

static bool conclude(Review *review) {
    Switches *switches = review->switches;
    review_listeners(review);
    for (uint32_t i = 0; !review->knows_names && i < switches->consulted.count; i++)
        let_vary(review, switches->consulted.items[i]);
    switches->all_vary |= !review->knows_names;
    return review->has_changed;
}

bool switches_foresee(Switches *switches, Universe *universe, Imports *imports, bool loads_assemblies) {
    Review review = {switches, universe, .imports = imports, .knows_names = !loads_assemblies};
    review_unmarked_code(&review);
    return conclude(&review);
}

bool switches_review(Switches *switches, const World *world, Imports *imports) {
    Review review = {switches,
                     world->universe,
                     world,
                     imports,
                     .knows_names = true,
                     .has_listener = marked_code(world, "System.Diagnostics.Tracing.EventListener", ".ctor", 0)};
    for (size_t i = 0; i < COUNT_OF(SETTERS); i++) {
        const Symbol *setter = marked_code(world, SETTERS[i].type, SETTERS[i].method, 2);
        review.knows_names &= !setter || review_setter(&review, setter);
    }
    return conclude(&review);
}

void switches_report(Switches *switches) {
    vec_each (name, &switches->consulted)
        if (switches_vary(switches, *name))
            console_note("the program may set the switch %s, which is therefore not folded", *name);
}

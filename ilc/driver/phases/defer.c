// Leaves to the engine methods that calls may reach, but that are not expected to run. Their IL is in the executable
// anyway. docs/engine.md gives the rules.
//
// Deferred code may set a switch or open a door like any other, so the whole program is marked first.
#include "ilc/analysis/mark/essential.h"
#include "ilc/driver/console.h"
#include "ilc/driver/phases/internal.h"
#include "ilc/front/types/names.h"
#include "ilc/optimize/profile/background.h"
#include "ilc/optimize/profile/built_in.h"
#include "ilc/optimize/profile/likely.h"

// A body of this many bytes of IL is mostly inlined, and then takes less room than a stub and its records.
enum { SMALL_BODY = 16 };
// Of each billion instructions of training.
#define HOT_WORK 2e4F

typedef struct Deferral {
    Compilation *compilation;
    const World *whole;
    Map essential;
    Profile *profile; // or NULL
    bool *is_likely;  // by node of the whole world; NULL if only what is known to run is to stay
} Deferral;

static bool is_in_share(const Deferral *deferral, Method *method) {
    Text name = {0};
    mangle_method(&name, method);
    bool is_chosen = deferral->compilation->options.defer == DEFER_ALL || key_of_text(name.items, 0).first % 2;
    vec_free(&name);
    return is_chosen;
}

// ---- Cold code

static bool is_own_code(const Deferral *deferral, const Method *method) {
    const Module *module = method->owner->module;
    return module && is_own_module(deferral->compilation, module);
}

static bool is_known_to_run(const Deferral *deferral, Method *method) {
    return deferral->profile ? profile_has_run(deferral->profile, method) : built_in_has_run(method);
}

// A method without IL counts, since the compiler supplies its body. Vector code asks for inlining, and is slow without.
static bool is_cheap(const void *imports, Method *method) {
    Method *source = imports_source(imports, method);
    const Metadata *metadata = source->kind == METHOD_DECLARED ? source->owner->module->metadata : NULL;
    if (!metadata || !metadata_has_body(metadata, source->row) || method->implementation & IMPL_AGGRESSIVE_INLINING)
        return true;
    MethodBody body;
    metadata_body(metadata, source->row, &body);
    vec_free(&body.clauses);
    return body.code.size <= SMALL_BODY;
}

static bool is_likely(const Deferral *deferral, Method *method) {
    return deferral->is_likely[world_node(deferral->whole, symbol_for_method(SYMBOL_CODE, method))];
}

static bool is_cold(const Deferral *deferral, Method *method) {
    if (method->kind != METHOD_DECLARED)
        return false;
    if (!deferral->profile && reflection_serves_no_data(deferral->compilation->hints, method))
        return !is_cheap(deferral->compilation->imports, method);
    if (deferral->is_likely && (!method->owner->module->is_framework || is_likely(deferral, method)))
        return false;
    return !is_own_code(deferral, method) && !is_known_to_run(deferral, method) &&
           !is_cheap(deferral->compilation->imports, method);
}

// ---- Marking again

static Deferral *deferral_of(void *compilation) {
    return ((Compilation *)compilation)->deferral;
}

static const IrFunction *find_imported(void *context, Method *method) {
    return world_body(deferral_of(context)->whole, method);
}

static bool defers(void *context, Method *method) {
    const Deferral *deferral = deferral_of(context);
    const Compilation *compilation = context;
    if (map_get(&deferral->essential, key_of(method, 0)).number || reflection_must_compile(compilation->hints, method))
        return false;
    return compilation->options.defer ? is_in_share(deferral, method) : is_cold(deferral, method);
}

// A deferred method marks nothing, but what it calls may be known to run. Training does not tell which instantiations
// do.
static void keep_warm_code(const Deferral *deferral) {
    vec_each (method, &deferral->whole->methods)
        if ((deferral->profile || !method_depth(*method)) && is_known_to_run(deferral, *method))
            reflection_add_hint(deferral->compilation->hints, symbol_for_method(SYMBOL_CODE, *method), "known to run");
}

// The engine's code is slower than LLVM's, so hot code stays even if only cold code leads to it: the program's
// background work, and the hot methods of the classes that it is likely to use.
static void keep_hot_code(const Deferral *deferral) {
    const Reflection *hints = deferral->compilation->hints;
    Profile *background = background_profile(deferral->whole, deferral->is_likely);
    Map used = {0};
    vec_each (method, &deferral->whole->methods)
        map_at(&used, key_of((*method)->owner, 0))->number |= is_likely(deferral, *method);
    vec_each (method, &deferral->whole->methods) {
        bool is_hot = (background && profile_calls(background, *method) > 0) ||
                      (!is_likely(deferral, *method) && map_get(&used, key_of((*method)->owner, 0)).number &&
                       !method_depth(*method) && built_in_counts(*method).work >= HOT_WORK);
        if (is_hot && !reflection_serves_no_data(hints, *method))
            reflection_add_hint(deferral->compilation->hints, symbol_for_method(SYMBOL_CODE, *method),
                                "known to be hot");
    }
    map_free(&used);
    if (background)
        profile_free(background);
}

// Questions and --forbid must still find them.
static void keep_doors(const Deferral *deferral) {
    static const Door doors[] = {DOOR_CODE, DOOR_LOAD};
    for (size_t i = 0; i < COUNT_OF(doors); i++) {
        Symbol *door = door_symbol(deferral->whole->universe, doors[i]);
        if (world_has(deferral->whole, door))
            reflection_add_hint(deferral->compilation->hints, door, "needs");
    }
}

void defer_methods(Compilation *compilation) {
    const Options *options = &compilation->options;
    bool keeps_only_known = options->level == LEVEL_SIZE || options->profile;
    bool keeps_all = options->generates_profile ||
                     (!keeps_only_known && options->level != LEVEL_DEFAULT && options->level != LEVEL_NONE);
    if (!compilation->has_engine || (keeps_all && !options->defer))
        return;
    World *whole = compilation->marked;
    Deferral deferral = {compilation, whole, find_essential_methods(whole, compilation->imports),
                         .profile = options->profile ? read_profile(compilation, whole) : NULL};
    compilation->deferral = &deferral;
    compilation->undeferred = whole;
    keep_doors(&deferral);
    if (!options->defer && keeps_only_known)
        keep_warm_code(&deferral);
    if (!options->defer && !keeps_only_known) {
        deferral.is_likely = find_likely_nodes(whole, is_cheap, compilation->imports);
        keep_hot_code(&deferral);
    }
    WorldSetup setup = later_setup(compilation, find_imported);
    setup.defers = defers;
    compilation->inferred = compilation->marked = world_build(setup);
    compilation->deferral = NULL;
    map_free(&deferral.essential);
    free(deferral.is_likely);
    if (deferral.profile)
        profile_free(deferral.profile);
    world_drop_bodies(whole, compilation->marked);
}

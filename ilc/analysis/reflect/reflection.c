// Joins reflection to the marking of the world.
#include "ilc/analysis/reflect/internal.h"

// ---- Without metadata

// A type answers these from its MethodTable for the class library's purposes, but not for every type and caller.
static bool may_need_metadata(const Method *callee) {
    static const char *const names[] = {"get_BaseType",       "GetGenericArguments", "get_GenericTypeParameters",
                                        "MakeArrayType",      "GetEnumValues",       "GetUninitializedObject",
                                        "CreateInstance",     "GetValues",           "Box",
                                        "GetCallingAssembly", "GetMethod",           "get_TargetSite"};
    Type *owner = callee->owner;
    if (owner->module != universe_corelib(owner->universe) || callee->parameter_count)
        return false;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (same_text(callee->name, names[i]))
            return true;
    return false;
}

static void watch(void *context, World *world, Symbol *symbol, const IrFunction *body) {
    (void)context;
    world->is_abandoned |= symbol->kind == SYMBOL_METHOD_HANDLE || symbol->kind == SYMBOL_FIELD_HANDLE;
    Type *owner = body ? symbol->method->owner : NULL;
    if (!owner || !owner->module)
        return;
    world->is_abandoned |= type_is_named(owner, "Ilc", "NoMetadata") && same_text(symbol->method->name, "Door");
    for (uint32_t i = 1; i < body->instrs.count && !owner->module->is_framework; i++) {
        const Method *callee = body->instrs.items[i].op == IR_CALL ? callee_of(body, &body->instrs.items[i]) : NULL;
        world->is_abandoned |= callee && may_need_metadata(callee);
    }
}

WorldExtension reflection_watch(void) {
    return (WorldExtension){.marked = watch};
}

// ---- Deciding

Reflection *reflection_new(ReflectionSetup setup) {
    Reflection *reflection = allocate(1, sizeof *reflection);
    reflection->setup = setup;
    return reflection;
}

static uint32_t uses_of(const Method *method) {
    static const struct {
        const char *space, *type, *method;
        uint32_t uses;
    } rows[] = {
        {"Internal.Reflection.Augments", "ReflectionAugments", "GetDelegateDynamicInvokeInfo", USES_DELEGATES},
        {"Internal.Runtime.Augments", "RuntimeAugments", "CreateDelegate", USES_DELEGATES},
        {"System", "Delegate", "CreateObjectArrayDelegate", USES_DELEGATES},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (same_text(method->name, rows[i].method) && type_is_named(method->owner, rows[i].space, rows[i].type))
            return rows[i].uses;
    return 0;
}

static Type *support_type(const Reflection *reflection, const char *name) {
    return module_find_type(universe_module(reflection->setup.universe, "Ilc.Support"), name);
}

static void note_code(Reflection *reflection, Method *method, const IrFunction *body) {
    scan_body(reflection, method, body);
    if (method->kind != METHOD_DECLARED)
        return;
    Module *module = method->owner->module;
    add_uses(reflection, uses_of(method));
    if (!module->is_framework)
        add_to_list(reflection, LIST_OWNERS, method->owner->definition);
    keep_dynamic_dependencies(reflection, method);
    note_event_writer(reflection, method);
    if (reflection->setup.has_engine)
        note_serializer_use(reflection, method, body);
    if (method->arguments.count && has_seen(reflection, method_on(method->owner, method->definition), SEEN_MEMBER))
        keep_method(reflection, method);
    ModuleFacts *facts = module_facts(reflection, module);
    if (!facts->has_code && !module->is_framework && !reflection->setup.has_engine)
        read_embedded_descriptors(reflection, module);
    facts->has_code = true;
}

static void note_constructed(Reflection *reflection, Type *type) {
    if (is_own(reflection, type->module) && !is_generated(type))
        add_to_list(reflection, LIST_NAMED, type);
}

static void note_type(Reflection *reflection, Type *type) {
    if (reflection->setup.has_engine)
        return;
    if (type->definition == type)
        keep_attributes(reflection, type, false);
    else if (type_is_array(type) && !type->is_open)
        add_to_list(reflection, LIST_ARRAYS, type);
    if (type->is_enum)
        add_to_list(reflection, LIST_ELEMENTS, type);
    else if (type->kind == TYPE_INTERFACE && type->arguments.count == 1 &&
             type->module == universe_corelib(type->universe))
        add_to_list(reflection, LIST_ELEMENTS, type->arguments.items[0]);
}

static void note_method_handle(Reflection *reflection, Method *method) {
    // An expression tree may name the class library's methods only for a query provider to translate.
    if (reflection->setup.has_engine && (!method->owner->module || method->owner->module->is_framework))
        return;
    keep_members(reflection, method->owner, ALL_INTERFACES);
    for (uint32_t i = 0; i < method->arguments.count; i++)
        keep_symbol(reflection, symbol_for_type(SYMBOL_TYPE, method->arguments.items[i]), "a method handle holds it");
    keep_method_object(reflection, method);
}

static void keep_array_makers(Reflection *reflection) {
    Universe *universe = reflection->setup.universe;
    reflection->world->makes_array_types = true;
    Type *casts = support_type(reflection, "Ilc.Casts");
    keep_symbol(reflection, symbol_for_method(SYMBOL_CODE, type_find_method(casts, "IsInstance", 2)),
                "array types may be made at run time");
    keep_array_of(reflection, universe_known(universe, KNOWN_OBJECT));
    keep_symbol(reflection, symbol_for_type(SYMBOL_TYPE, universe_known(universe, KNOWN_GENERIC_ARRAY)),
                "it lists the interfaces of arrays");
}

static void start(Reflection *reflection, World *world) {
    reflection->has_started = true;
    reflection->world = world;
    reflection->origin = (Origin){.symbol = reflection->cause, .reason = "reflection itself needs"};
    if (!reflection->setup.has_engine) {
        keep_array_makers(reflection);
        describe_type(reflection, reflection->setup.entry_point->owner);
    }
    reflection->is_reading_keep_file = true;
    for (uint32_t i = 0; i < reflection->setup.keep_file_count; i++)
        read_keep_file(reflection, reflection->setup.keep_files[i]);
    reflection->is_reading_keep_file = false;
}

static void marked(void *context, World *world, Symbol *symbol, const IrFunction *body) {
    Reflection *reflection = context;
    reflection->cause = symbol;
    if (!reflection->has_started)
        start(reflection, world);
    reflection->origin = (Origin){.symbol = symbol};
    switch (symbol->kind) {
    case SYMBOL_CODE:
        if (body)
            note_code(reflection, symbol->method, body);
        break;
    case SYMBOL_CONSTRUCTED: note_constructed(reflection, symbol->type); break;
    case SYMBOL_METHOD_HANDLE: note_method_handle(reflection, symbol->method); break;
    case SYMBOL_FIELD_HANDLE:
        keep_members(reflection, symbol->field->owner, ALL_INTERFACES);
        keep_field(reflection, symbol->field);
        break;
    case SYMBOL_TYPE: note_type(reflection, symbol->type); break;
    default: break;
    }
}

static void settled(void *context, World *world) {
    Reflection *reflection = context;
    reflection->cause = symbol_for_method(SYMBOL_CODE, world->root);
    apply_policy(reflection);
}

WorldExtension reflection_decide(Reflection *reflection) {
    return (WorldExtension){reflection, marked, settled};
}

static void repeat(void *context, World *world) {
    Reflection *reflection = context;
    bool is_first_time = reflection->repeated_in != world;
    reflection->repeated_in = world;
    world->makes_array_types |= !reflection->setup.has_engine;
    // The metadata describes all of them, so one whose cause has gone is kept for the root.
    vec_each (kept, &reflection->roots) {
        if (is_first_time)
            world_require_for(world, kept->cause, kept->symbol, kept->origin);
        else if (!world_has(world, kept->symbol))
            world_require_for(world, symbol_for_method(SYMBOL_CODE, world->root), kept->symbol, kept->origin);
    }
}

WorldExtension reflection_repeat(Reflection *reflection) {
    return (WorldExtension){.context = reflection, .settled = repeat};
}

void reflection_add_hint(Reflection *reflection, Symbol *symbol, const char *reason) {
    vec_push(&reflection->roots,
             (Kept){symbol, symbol_for_method(SYMBOL_CODE, reflection->world->root), {.reason = reason}});
}

bool reflection_must_compile(const Reflection *reflection, Method *method) {
    bool is_part = method->kind == METHOD_FILTER || method->kind == METHOD_ORIGINAL;
    return has_seen(reflection, symbol_for_method(SYMBOL_CODE, is_part ? method->target : method), SEEN_IN_KEEP_FILE);
}

bool reflection_reaches_field(const Reflection *reflection, const Field *field) {
    return reflection && has_seen(reflection, field, SEEN_MEMBER);
}

// Decides what a virtual call runs.
//
// Class slots are settled on definitions, before any substitution, so that M(T) and M(int) stay apart on C<int>. A
// definition occurs once in a chain of classes, so a slot is just the method definition that opened it. A class fills
// a slot by a MethodImpl, by name, or by inheritance; an inherited method that has a slot of its own follows that slot.
//
// An interface call asks each class, from the most derived: first for exactly that interface, then for one that
// converts to it by variance. The answer is a class's method, whose slot is then resolved. If no class answers, the
// most specific default implementation among the interfaces does, again with exact matches first.
#include "ilc/front/types/implicit.h"
#include "ilc/front/types/internal.h"

static const GenericContext no_context;

static bool is_virtual(const Method *method) {
    return method->attributes & METHOD_VIRTUAL;
}

// One of the two methods of a MethodImpl, with its owner in terms of the definition's parameters.
static Method *override_part(Type *definition, Column column, uint32_t row) {
    return module_method(definition->module, metadata_token(definition->module->metadata, column, row), no_context);
}

static Method *override_body(Type *definition, uint32_t row) {
    Method *body = override_part(definition, COL_METHOD_IMPL_BODY, row)->definition;
    if (!type_ancestor(definition, body->owner))
        type_fail(FAILURE_TYPE_LOAD, definition, body->name, "overrides a method, but belongs to another type");
    return body;
}

// ---- Class slots. All methods and types here are definitions.

// The nearest method with this name and shape in `scope` or its bases.
static Method *match_inherited(Type *scope, const char *name, MethodShape shape, uint16_t required) {
    Method *match = NULL;
    for (; scope && !match; scope = type_base(scope))
        match = type_match_method(scope, name, shape, required);
    return match;
}

static Method *slot_of(Method *method) {
    Method *slot = method->state->slot;
    if (slot)
        return slot;
    Method *overridden = NULL;
    if (is_virtual(method) && !(method->attributes & (METHOD_NEW_SLOT | METHOD_STATIC)))
        overridden = match_inherited(type_base(method->owner), method->name, method_shape(method), METHOD_VIRTUAL);
    method->state->slot = slot = overridden ? slot_of(overridden) : method;
    return slot;
}

static void load_slot(void *method) {
    slot_of(method);
}

// The class slot that a MethodImpl fills, or NULL if it implements an interface.
static Method *overridden_slot(Type *type, uint32_t row) {
    Method *declaration = override_part(type, COL_METHOD_IMPL_DECLARATION, row)->definition;
    return declaration->owner->kind == TYPE_INTERFACE ? NULL : slot_of(declaration);
}

// What the type itself puts in the slot, or NULL.
static Method *declared_override(Type *type, Method *slot) {
    NamedRows overrides = type_rows_named(type, INDEX_OVERRIDES, slot->name);
    for (const NamedRow *named = overrides.first; named < overrides.end; named++)
        if (overridden_slot(type, named->row) == slot)
            return override_body(type, named->row);
    if (type == slot->owner)
        return slot;
    NamedRows methods = type_rows_named(type, INDEX_METHODS, slot->name);
    for (const NamedRow *named = methods.first; named < methods.end; named++) {
        Method *method = module_method_definition(type->module, named->row);
        // An overload that mentions a missing type can only override a method that nothing can call.
        if ((method->state->slot || failure_try(load_slot, method, NULL)) && slot_of(method) == slot)
            return method;
    }
    return NULL;
}

static Method *slot_content(Type *type, Method *slot);

static bool preserves_overrides(Method *method) {
    return method_has_attribute(method, "System.Runtime.CompilerServices.PreserveBaseOverridesAttribute");
}

// With covariant returns, a MethodImpl that displaces a method from one slot displaces it from all of them.
static Method *preserved_override(Type *type, Type *base, Method *inherited) {
    NamedRows overrides = type_rows_named(type, INDEX_OVERRIDES, inherited->name);
    for (const NamedRow *named = overrides.first; named < overrides.end; named++) {
        Method *slot = overridden_slot(type, named->row);
        if (!slot || !type_ancestor(base, slot->owner) || slot_content(base, slot) != inherited)
            continue;
        Method *body = override_body(type, named->row);
        if (preserves_overrides(body) || preserves_overrides(inherited))
            return body;
    }
    return NULL;
}

static Method *find_slot_content(Type *type, Method *slot) {
    for (uint32_t hops = 0; hops < MAX_ANCESTRY; hops++) {
        Method *declared = declared_override(type, slot);
        if (declared)
            return declared;
        Type *base = type_base(type)->definition;
        Method *inherited = slot_content(base, slot);
        Method *preserved = preserved_override(type, base, inherited);
        if (preserved)
            return preserved;
        if (slot_of(inherited) == slot)
            return inherited;
        slot = slot_of(inherited);
    }
    type_fail(FAILURE_TYPE_LOAD, type, slot->name, "its explicit overrides form a cycle");
}

// The type is the slot's owner or derives from it. Only base classes come here, so leaves cost no memory for each slot.
static Method *slot_content(Type *type, Method *slot) {
    Key key = key_of_pair(type, slot);
    Method *content = universe_recall(type->universe, MEMO_SLOT_CONTENTS, key);
    return content ? content
                   : universe_remember(type->universe, MEMO_SLOT_CONTENTS, key, find_slot_content(type, slot));
}

Method *method_slot(Method *method) {
    Method *slot = slot_of(method->definition);
    if (slot == method->definition)
        return method;
    return method_with(slot, type_ancestor(method->owner, slot->owner), method->arguments);
}

// ---- Interfaces. An "open" interface is spelled with the parameters of the definition that implements it.

typedef struct {
    Method *definition; // or NULL
    Type *owner;
    bool is_ambiguous;
} Target;

static Method *explicit_implementation(Type *definition, Type *open_interface, Method *method) {
    NamedRows overrides = type_rows_named(definition, INDEX_OVERRIDES, method->name);
    for (const NamedRow *named = overrides.first; named < overrides.end; named++) {
        Method *declaration = override_part(definition, COL_METHOD_IMPL_DECLARATION, named->row);
        if (declaration->definition == method && declaration->owner == open_interface)
            return override_body(definition, named->row);
    }
    return NULL;
}

static Method *implicit_implementation(Type *definition, Type *open_interface, Method *method) {
    const uint16_t required = METHOD_VIRTUAL | METHOD_PUBLIC;
    if (method->attributes & METHOD_STATIC || !type_list_contains(type_declared_interfaces(definition), open_interface))
        return NULL;
    MethodShape shape = method_shape(method);
    shape.signature = signature_substitute(shape.signature, type_context(open_interface));
    // A class that implements an interface again keeps its base's choices, but for the methods that it declares.
    Type *base = type_base(definition);
    if (base && type_list_contains(type_interfaces(base), open_interface))
        return type_match_method(definition, method->name, shape, required);
    return match_inherited(definition, method->name, shape, required);
}

// The method that this very class chooses for an interface's method, or NULL.
static Method *implementation(Type *definition, Type *open_interface, Method *method) {
    if (!type_list_contains(type_declared_interfaces(definition), open_interface))
        return explicit_implementation(definition, open_interface, method);
    Universe *universe = definition->universe;
    Key key = key_of_pair(definition, method_on(open_interface, method));
    Method *found = universe_recall(universe, MEMO_IMPLEMENTATIONS, key);
    if (!found) {
        found = explicit_implementation(definition, open_interface, method);
        if (!found)
            found = implicit_implementation(definition, open_interface, method);
        found = universe_remember(universe, MEMO_IMPLEMENTATIONS, key, found ? found : method);
    }
    return found == method ? NULL : found; // the memo holds the interface's own method for "none"
}

static bool serves(Type *interface, Type *wanted, bool allows_variance) {
    return interface == wanted ||
           (allows_variance && interface->definition == wanted->definition && type_is_assignable(interface, wanted));
}

// The implementation that `type` itself, a class or an interface, declares for the call, or NULL.
static Method *own_implementation(Type *type, Method *call, bool allows_variance) {
    TypeList interfaces = type_interfaces(type->definition);
    for (uint32_t i = 0; i < interfaces.count; i++) {
        Type *open = interfaces.items[i];
        if (open->definition != call->owner->definition ||
            !serves(type_substitute(open, type_context(type)), call->owner, allows_variance))
            continue;
        Method *found = type->kind == TYPE_INTERFACE ? explicit_implementation(type->definition, open, call->definition)
                                                     : implementation(type->definition, open, call->definition);
        if (found)
            return found;
    }
    return NULL;
}

static Method *default_in(Type *interface, Method *call, bool allows_variance) {
    if (interface->definition != call->owner->definition)
        return own_implementation(interface, call, allows_variance);
    bool has_body = !(call->attributes & METHOD_ABSTRACT);
    return has_body && serves(interface, call->owner, allows_variance) ? call->definition : NULL;
}

static bool is_superseded(Type *interface, Type *type, Method *call, bool allows_variance) {
    TypeList others = type_interfaces(type);
    for (uint32_t i = 0; i < others.count; i++) {
        Type *other = others.items[i];
        if (other->definition != interface->definition && type_is_assignable(other, interface) &&
            default_in(other, call, allows_variance))
            return true;
    }
    return false;
}

static Target most_specific_default(Type *type, Method *call, bool allows_variance) {
    Target best = {type->kind == TYPE_INTERFACE ? default_in(type, call, allows_variance) : NULL, type, false};
    if (best.definition)
        return best;
    // Each class offers the interfaces that it adds to its base's.
    for (Type *level = type; level; level = type_base(level)) {
        TypeList interfaces = type_interfaces(level);
        uint32_t inherited = type_base(level) ? type_interfaces(type_base(level)).count : 0;
        for (uint32_t i = inherited; i < interfaces.count; i++) {
            Method *found = default_in(interfaces.items[i], call, allows_variance);
            if (!found || is_superseded(interfaces.items[i], type, call, allows_variance))
                continue;
            if (best.definition) // among variant matches the first wins
                return allows_variance ? best : (Target){.is_ambiguous = true};
            best = (Target){found, interfaces.items[i], false};
        }
    }
    return best;
}

// What runs on `type` for a method that it declares or inherits.
static Target class_target(Type *type, Method *definition) {
    if (is_virtual(definition) && !(definition->attributes & METHOD_STATIC))
        definition = find_slot_content(type->definition, slot_of(definition));
    return (Target){definition, type_ancestor(type, definition->owner), false};
}

static Target interface_target(Type *type, Method *call) {
    bool is_variant = type_is_variant(call->owner);
    for (Type *level = type; level && level->kind != TYPE_INTERFACE; level = type_base(level)) {
        Method *found = own_implementation(level, call, false);
        if (!found && is_variant)
            found = own_implementation(level, call, true);
        if (found)
            return class_target(type, found);
    }
    Target target = most_specific_default(type, call, false);
    if (!target.definition && !target.is_ambiguous && is_variant)
        target = most_specific_default(type, call, true);
    return target;
}

// ---- Any call

// The type whose methods serve a call on `type`, or NULL.
static Type *receiver_for(Type *type, Type *owner) {
    Type *const *known_types = type->universe->known;
    if (type->kind == TYPE_ARRAY && owner->kind == TYPE_INTERFACE && owner->arguments.count)
        return type_is_assignable(type, owner) ? type_instantiate(known_types[KNOWN_GENERIC_ARRAY], owner->arguments)
                                               : NULL;
    if (type->kind == TYPE_INTERFACE && owner->kind != TYPE_INTERFACE)
        return known_types[KNOWN_OBJECT];
    return type->definition ? type : type_base(type);
}

static Target find_target(Method *method, Type *type) {
    type = receiver_for(type, method->owner);
    if (type && method->owner->kind == TYPE_INTERFACE)
        return interface_target(type, method);
    if (type && type_is_assignable(type, method->owner))
        return class_target(type, method->definition);
    return (Target){0};
}

Resolution method_resolve(Method *method, Type *type, Method **target) {
    if (method->kind == METHOD_SELECTOR) {
        *target = selected_method(method, type);
        return RESOLVED;
    }
    Universe *universe = type->universe;
    Key key = key_of_pair(method, type);
    *target = is_virtual(method) ? universe_recall(universe, MEMO_RESOLUTIONS, key) : method;
    if (!*target) {
        Target found = find_target(method, type);
        if (!found.definition)
            return found.is_ambiguous ? RESOLUTION_AMBIGUOUS : RESOLUTION_MISSING;
        if (found.definition->parameter_count != method->parameter_count)
            type_fail(FAILURE_TYPE_LOAD, found.owner, found.definition->name, "does not match what it overrides");
        *target = method_with(found.definition, found.owner, method->arguments);
        // To remember inherited methods too would take memory for each pair of a class and a method of its bases.
        if (found.owner == type)
            universe_remember(universe, MEMO_RESOLUTIONS, key, *target);
    }
    return (*target)->attributes & METHOD_ABSTRACT ? RESOLUTION_ABSTRACT : RESOLVED;
}

Method *type_finalizer(Type *type) {
    if (type->kind != TYPE_CLASS || !type_base(type)) // <Module> has no base
        return NULL;
    Method *slot = type_find_method(type->universe->known[KNOWN_OBJECT], "Finalize", 0);
    Method *target = NULL;
    return slot && method_resolve(slot, type, &target) == RESOLVED && target != slot ? target : NULL;
}

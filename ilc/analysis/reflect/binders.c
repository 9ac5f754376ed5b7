// What is kept for the class library's late binders: C#'s `dynamic`, expression trees and TypeDescriptor.
#include "ilc/analysis/reflect/internal.h"

uint32_t binder_uses_of(const Method *callee) {
    if (type_is_named(callee->owner, "Microsoft.CSharp.RuntimeBinder", "Binder"))
        return USES_BINDER;
    if (type_is_named(callee->owner, "System.ComponentModel", "TypeDescriptor") &&
        same_text(callee->name, "GetProperties"))
        return USES_DESCRIPTORS;
    return 0;
}

// ---- Overloads

// C#'s binder looks at the constructors of each type that it meets, and of that type's parts and ancestors.
static void describe_for_binder(Reflection *reflection, Type *type) {
    describe_type(reflection, type);
    if (!(reflection->uses & USES_BINDER) || !is_first(reflection, type, SEEN_BY_BINDER))
        return;
    if (type->element)
        describe_for_binder(reflection, type->element);
    for (uint32_t i = 0; i < type->arguments.count; i++)
        describe_for_binder(reflection, type->arguments.items[i]);
    if (!type->definition)
        return;
    if (type_base(type->definition))
        describe_for_binder(reflection, type_base(type->definition));
    TypeList interfaces = type_interfaces(type->definition);
    for (uint32_t i = 0; i < interfaces.count; i++)
        describe_for_binder(reflection, interfaces.items[i]);
}

// A binder that chooses among overloads looks at the types of them all.
void describe_signatures(Reflection *reflection, Type *type) {
    describe_for_binder(reflection, type);
    MethodList methods = type_methods(type);
    for (uint32_t i = 0; i < methods.count; i++) {
        if ((methods.items[i]->attributes & METHOD_ACCESS_MASK) != METHOD_PUBLIC)
            continue;
        const Signature *signature = method_signature(methods.items[i]);
        describe_for_binder(reflection, signature->result);
        for (uint32_t k = 0; k < signature->params.count; k++)
            describe_for_binder(reflection, signature->params.items[k]);
    }
}

// ---- Components

// A property's descriptor finds its companions by a prefix, whatever their access.
static void keep_component(Reflection *reflection, Type *type) {
    keep_members(reflection, type, PUBLIC_PROPERTIES);
    for (Type *level = type; level; level = type_base(level)) {
        MethodList methods = type_methods(level);
        for (uint32_t i = 0; i < methods.count; i++)
            if (starts_with(methods.items[i]->name, "ShouldSerialize") || starts_with(methods.items[i]->name, "Reset"))
                keep_method(reflection, methods.items[i]);
    }
}

// A library that asks TypeDescriptor about objects may ask about any of its own public ones.
void keep_components(Reflection *reflection) {
    const World *world = reflection->world;
    for (uint32_t i = 0; reflection->uses & USES_DESCRIPTORS && i < world->constructed.count; i++) {
        Type *type = world->constructed.items[i];
        if (type->kind == TYPE_CLASS && !type->arguments.count && is_public_type(type) &&
            module_facts(reflection, type->module)->uses & USES_DESCRIPTORS &&
            is_first(reflection, type, SEEN_COMPONENT))
            try_on_type(reflection, keep_component, type);
    }
}

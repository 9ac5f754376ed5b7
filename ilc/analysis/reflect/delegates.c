// The methods that Delegate.Method may give.
#include "ilc/analysis/reflect/internal.h"

// A delegate to a virtual method holds an override.
static void add_overrides(Reflection *reflection, Method *selector) {
    TypeList instances = world_instances(reflection->world, selector->owner);
    for (uint32_t i = 0; i < instances.count; i++) {
        Method *target = world_target(reflection->world, selector, instances.items[i]);
        target = target && target->kind == METHOD_UNBOXING_STUB ? target->target : target;
        if (target && target->kind == METHOD_DECLARED && is_first(reflection, target, SEEN_ADDRESS))
            vec_push(&reflection->addressed, target);
    }
}

static void keep_addressed(void *context) {
    Reflection *reflection = context;
    while (reflection->own_addressed.count)
        keep_method(reflection, vec_pop(&reflection->own_addressed));
    vec_each (selector, &reflection->addressed_selectors)
        add_overrides(reflection, *selector);
    while (reflection->addressed.count) {
        Method *method = vec_pop(&reflection->addressed);
        if (!method->owner->module->is_framework && !method_depth(method))
            vec_push(&reflection->addressed_by_packages, method);
        keep_delegate_target(reflection, method);
    }
}

void keep_delegate_targets(Reflection *reflection) {
    while (!failure_try(keep_addressed, reflection, NULL)) {
    }
    // A package that looks at delegates' methods may invoke those of its own.
    vec_each (method, &reflection->addressed_by_packages)
        if (module_facts(reflection, (*method)->owner->module)->uses & USES_DELEGATE_METHOD)
            keep_method(reflection, *method);
}

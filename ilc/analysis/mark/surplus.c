#include "ilc/analysis/mark/surplus.h"

#include "ilc/front/import/import.h"

// What nearly every query that runs at all calls.
static const char *const common_names[] = {"MoveNext", "get_Current", "GetEnumerator", "Dispose", "ToArray", "ToList"};

static bool is_iterator(Type *type) {
    Type *outer = type_enclosing(type->definition);
    return outer && type_is_named(outer, "System.Linq", "Enumerable");
}

// An explicit implementation's name starts with its interface's.
static bool implements_untyped_collection(const Method *method) {
    return starts_with(method->name, "System.Collections.I");
}

static bool is_seldom_called(Method *method) {
    if (!(method->attributes & METHOD_VIRTUAL) || !method_depth(method))
        return false;
    // A generic virtual method of a generic class is marked for each pair of their instantiations.
    if (implements_untyped_collection(method) || (method->arguments.count && method->owner->arguments.count))
        return true;
    const char *dot = strrchr(method->name, '.');
    for (size_t i = 0; i < COUNT_OF(common_names); i++)
        if (same_text(dot ? dot + 1 : method->name, common_names[i]))
            return false;
    return is_iterator(method->owner);
}

bool is_surplus(Surplus *surplus, Method *method, bool is_kept) {
    if (method->kind != METHOD_DECLARED || !method->owner->module->is_framework)
        return false;
    Key key = key_of(method->definition, 0);
    if (is_kept) {
        map_at(&surplus->kept, key)->number = true;
        return false;
    }
    // The expression interpreter has a class for each signature of up to three primitive types, which is 4,096.
    if (same_text(method->name, "FastCreate") &&
        type_is_named(method->owner, "System.Linq.Expressions.Interpreter", "CallInstruction"))
        return true;
    if (!is_seldom_called(method))
        return false;
    // Kept code is marked early, and its instantiations would push out others, which the recorded run had in its image.
    uint32_t allowance = surplus->allowance * (map_get(&surplus->kept, key).number ? 2 : 1);
    return ++map_at(&surplus->counts, key)->number > allowance;
}

// Finds the types and methods that ilc itself relies on.
#include "ilc/front/types/internal.h"

Module *library_module(Universe *universe, const char *type_name) {
    if (!starts_with(type_name, "Ilc."))
        return universe->corelib;
    if (!universe->support)
        universe->support = universe_module(universe, "Ilc.Support");
    if (!universe->support)
        failure_raise(FAILURE_MISSING_ASSEMBLY, "ilc's own Ilc.Support.dll was not found");
    return universe->support;
}

Type *library_type(Universe *universe, const char *full_name) {
    Module *module = library_module(universe, full_name);
    Type *type = module_find_type(module, full_name);
    if (!type)
        failure_raise(FAILURE_BAD_FILE, "%s: has no type %s, which ilc needs", module->path, full_name);
    return type;
}

Method *library_method(Universe *universe, const char *type_name, const char *name, int param_count) {
    Key key = key_of_text(name, key_of_text(type_name, (uint64_t)param_count).first);
    Method *method = universe_recall(universe, MEMO_LIBRARY_METHODS, key);
    if (method)
        return method;
    Type *owner = library_type(universe, type_name);
    method = type_find_method(owner, name, param_count);
    if (!method)
        failure_raise(FAILURE_BAD_FILE, "%s: has no method %s.%s, which ilc needs", owner->module->path, type_name,
                      name);
    return universe_remember(universe, MEMO_LIBRARY_METHODS, key, method);
}

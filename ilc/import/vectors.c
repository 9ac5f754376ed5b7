// The vector classes. Nothing is accelerated, so the class library takes its scalar paths.
#include "ilc/import/intrinsics.h"

bool is_vector_method(Method *method) {
    Type *owner = method->owner;
    if (owner->module != universe_corelib(owner->universe))
        return false;
    if (!same_text(method->name, "get_IsSupported") && !same_text(method->name, "get_IsHardwareAccelerated"))
        return false;
    while (type_enclosing(owner))
        owner = type_enclosing(owner);
    return !owner->definition->parameter_count && (starts_with(owner->namespace_name, "System.Runtime.Intrinsics") ||
                                                   type_is_named(owner, "System.Numerics", "Vector"));
}

bool expand_vector_method(Importer *im, Call *call) {
    return give_truth(im, call, false);
}

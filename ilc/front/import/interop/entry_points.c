// Finds the entry points of a shared library: its [UnmanagedCallersOnly] methods that have an EntryPoint.
#include "ilc/front/import/interop/internal.h"
#include "ilc/front/import/interop/interop.h"
#include "ilc/front/types/names.h"

enum { ARGUMENT_ARRAY = 0x1D }; // II.23.3

// The attribute has two fields: a string, and an array of types.
static Blob entry_point_in(Blob arguments) {
    for (uint64_t count = blob_integer(&arguments, 2); count > 0; count--) {
        blob_take(&arguments, 1);
        bool is_array = blob_integer(&arguments, 1) == ARGUMENT_ARRAY;
        blob_take(&arguments, is_array);
        blob_string(&arguments);
        if (!is_array)
            return blob_string(&arguments);
        for (int32_t length = (int32_t)blob_integer(&arguments, 4); length > 0; length--)
            blob_string(&arguments);
    }
    return (Blob){0};
}

static const char *fault_of(Method *method, const char *name, Map *taken) {
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    if (!(method->attributes & METHOD_STATIC) || method->parameter_count || method->owner->is_open)
        return "it must be static and not generic";
    if (name[strspn(name, letters)] || (*name >= '0' && *name <= '9'))
        return "that is no name in C";
    if (starts_with(name, "ilc_") || starts_with(name, "gc_"))
        return "names that start with ilc_ or gc_ belong to the runtime";
    return map_at(taken, key_of_text(name, 0))->number++ ? "another method has that EntryPoint" : NULL;
}

static void add_entry_point(Imports *imports, uint32_t token, const char *name, Map *taken) {
    Module *library = imports->setup.program;
    Method *method = module_method(library, token, (GenericContext){0});
    const char *fault = fault_of(method, name, taken);
    if (fault) {
        Text shown = {0};
        name_method(&shown, method);
        failure_raise(FAILURE_UNSUPPORTED, "%s: cannot export %s as %s: %s", library->path,
                      text_finish(&shown, &imports->arena), name, fault);
    }
    Method *entry = library_entry_of(imports, method);
    symbol_for_method(SYMBOL_CODE, entry)->ir.is_exported = true;
    vec_push(&imports->exports, (Export){entry, name});
}

void add_library_entry_points(Imports *imports) {
    Module *library = imports->setup.program;
    Map taken = {0};
    for (uint32_t row = 1; row <= metadata_row_count(library->metadata, TOKEN_METHOD); row++) {
        uint32_t token = make_token(TOKEN_METHOD, row);
        Blob arguments = {0};
        if (!module_find_attribute(library, token, "System.Runtime.InteropServices.UnmanagedCallersOnlyAttribute",
                                   &arguments))
            continue;
        Blob name = entry_point_in(arguments);
        if (name.size)
            add_entry_point(imports, token, arena_format(&imports->arena, "%.*s", (int)name.size, name.bytes), &taken);
    }
    if (!taken.count)
        failure_raise(FAILURE_UNSUPPORTED,
                      "%s: has nothing to export: no method is [UnmanagedCallersOnly(EntryPoint = ...)]",
                      library->path);
    map_free(&taken);
}

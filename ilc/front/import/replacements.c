// Reads from attributes which methods runtime/managed replaces and exports, and which ones CoreLib exports.
#include "ilc/front/import/replacements.h"

#include "ilc/front/import/facts.h"
#include "ilc/front/metadata/tables.h"
#include "ilc/front/types/names.h"

const char *attribute_text(Arena *arena, Blob *arguments) {
    Blob text = blob_string(arguments);
    return text.bytes ? arena_format(arena, "%.*s", (int)text.size, (const char *)text.bytes) : NULL;
}

// Whether a type in the replacement's signature stands for one in the original's. The replacement's generic parameters
// are the `shift` of the owner, and then the method's.
static bool corresponds(Type *own, Type *original, uint32_t shift) {
    if (original->kind == TYPE_PARAMETER || original->kind == TYPE_METHOD_PARAMETER)
        return own->kind == TYPE_METHOD_PARAMETER &&
               own->rank == original->rank + (original->kind == TYPE_METHOD_PARAMETER ? shift : 0);
    if (own == original || own->kind != original->kind)
        return own == original;
    if (own->element)
        return own->rank == original->rank && corresponds(own->element, original->element, shift);
    bool is_same = own->definition == original->definition && own->arguments.count == original->arguments.count;
    for (uint32_t i = 0; is_same && i < own->arguments.count; i++)
        is_same = corresponds(own->arguments.items[i], original->arguments.items[i], shift);
    return is_same;
}

static bool stands_for(Method *replacement, const char *name, Method *original) {
    uint32_t shift = original->owner->parameter_count;
    if (!same_text(original->name, name) || replacement->parameter_count != shift + original->parameter_count)
        return false;
    const Signature *own = method_signature(replacement), *other = method_signature(original);
    bool is_same = own->params.count == other->params.count + other->has_this;
    for (uint32_t i = 0; is_same && i < other->params.count; i++)
        is_same = corresponds(own->params.items[i + other->has_this], other->params.items[i], shift);
    return is_same;
}

// A class with one of these attributes serves only such programs, and there comes before a class that has neither.
static bool is_special(Type *type) {
    return type_has_attribute(type, "Ilc.WithMetadataAttribute") || type_has_attribute(type, "Ilc.WithEngineAttribute");
}

static bool applies(const Imports *imports, Type *type) {
    const ImportSetup *setup = &imports->setup;
    if (!setup->has_engine && !setup->has_metadata)
        return !is_special(type);
    if (is_special(type))
        return type_has_attribute(type, setup->has_engine ? "Ilc.WithEngineAttribute" : "Ilc.WithMetadataAttribute");
    return !type_has_attribute(type, "Ilc.WithoutMetadataAttribute");
}

static void add_replacement(Imports *imports, Type *type, Method *replacement) {
    const char *name = replacement->name;
    if (same_text(name, "Constructor") || same_text(name, "StaticConstructor"))
        name = same_text(name, "Constructor") ? ".ctor" : ".cctor";
    MethodList methods = type_methods(type);
    uint32_t index = 0;
    while (index < methods.count && !stands_for(replacement, name, methods.items[index]))
        index++;
    MapValue *entry = index < methods.count ? map_at(&imports->replacers, key_of(methods.items[index], 0)) : NULL;
    const Method *rival = entry ? entry->pointer : NULL;
    if (!entry || (rival && is_special(rival->owner) == is_special(replacement->owner))) {
        Text text = {0};
        name_method(&text, replacement);
        failure_raise(FAILURE_BAD_FILE, "%s: has no method%s for %s to replace", type->module->path,
                      entry ? " left" : "", text_finish(&text, &imports->arena));
    }
    if (rival && !is_special(replacement->owner))
        return;
    entry->pointer = replacement;
    facts_add(imports, fact_about_method(FACT_REPLACEMENT, methods.items[index]),
              make_token(TOKEN_METHOD, replacement->row));
}

static void add_replacements(Imports *imports, uint32_t token, Blob arguments) {
    Universe *universe = imports->setup.universe;
    Type *replacer = module_type(imports->setup.support, token, (GenericContext){0});
    if (!applies(imports, replacer))
        return;
    const char *type_name = attribute_text(&imports->arena, &arguments);
    // Only the count of named arguments follows the last text.
    const char *assembly = arguments.size > sizeof(uint16_t) ? attribute_text(&imports->arena, &arguments) : NULL;
    Module *module = assembly ? universe_module(universe, assembly) : universe_corelib(universe);
    if (!module || !module->is_framework)
        return; // a package's copy, in any version, runs as it was written
    Type *type = module_find_type(module, type_name);
    if (!type)
        failure_raise(FAILURE_BAD_FILE, "%s: has no type %s, whose methods ilc replaces", module->path, type_name);
    MethodList methods = type_methods(replacer);
    for (uint32_t i = 0; i < methods.count; i++)
        if ((methods.items[i]->attributes & METHOD_ACCESS_MASK) == METHOD_PUBLIC)
            add_replacement(imports, type, methods.items[i]);
}

static void add_export(Imports *imports, uint32_t token, Blob arguments) {
    Method *method = module_method(imports->setup.support, token, (GenericContext){0});
    if (applies(imports, method->owner))
        vec_push(&imports->exports, (Export){method, attribute_text(&imports->arena, &arguments)});
}

static void add_runtime_export(Imports *imports, uint32_t token, Blob arguments) {
    facts_add(imports, fact_about_name(FACT_RUNTIME_EXPORT, attribute_text(&imports->arena, &arguments)), token);
}

static void visit_attributes(Imports *imports, Module *module, const char *name,
                             void (*visit)(Imports *imports, uint32_t token, Blob arguments)) {
    const Metadata *metadata = module->metadata;
    uint32_t count = metadata_row_count(metadata, TABLE_ATTRIBUTE);
    for (uint32_t row = 1; row <= count; row++) {
        if (!same_text(metadata_attribute_name(metadata, row).name, name))
            continue;
        Blob arguments = metadata_blob(metadata, COL_ATTRIBUTE_VALUE, row);
        blob_take(&arguments, sizeof(uint16_t)); // the prolog
        visit(imports, metadata_token(metadata, COL_ATTRIBUTE_PARENT, row), arguments);
    }
}

void load_replacements(Imports *imports) {
    visit_attributes(imports, imports->setup.support, "ReplacesAttribute", add_replacements);
    visit_attributes(imports, imports->setup.support, "ExportAttribute", add_export);
    visit_attributes(imports, universe_corelib(imports->setup.universe), "RuntimeExportAttribute", add_runtime_export);
    map_free(&imports->replacers);
}

Method *replacement_of(const Imports *imports, Method *method) {
    uint32_t token = facts_find(imports, fact_about_method(FACT_REPLACEMENT, method));
    if (!token)
        return NULL;
    Method *replacement = module_method(imports->setup.support, token, (GenericContext){0});
    TypeList outer = method->owner->arguments, inner = method->arguments;
    if (!replacement->parameter_count || replacement->parameter_count != outer.count + inner.count)
        return replacement;
    Type *arguments[outer.count + inner.count];
    for (uint32_t i = 0; i < replacement->parameter_count; i++)
        arguments[i] = i < outer.count ? outer.items[i] : inner.items[i - outer.count];
    return method_instantiate(replacement, (TypeList){arguments, replacement->parameter_count});
}

Method *original_of(Method *method) {
    return method_synthesize(METHOD_ORIGINAL, method->owner, method, 0, method->name, method_signature(method));
}

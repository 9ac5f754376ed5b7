// Reads DynamicallyAccessedMembers and DynamicDependency, by which code says what it reflects on.
#include "ilc/analysis/reflect/internal.h"
#include "ilc/front/metadata/tables.h"

static Members annotation_on(Module *module, uint32_t token) {
    Blob arguments;
    if (!token_row(token) ||
        !module_find_attribute(module, token, "System.Diagnostics.CodeAnalysis.DynamicallyAccessedMembersAttribute",
                               &arguments))
        return 0;
    return (Members)blob_integer(&arguments, sizeof(Members)) & ALL_MEMBERS;
}

// An annotation on a property stands for one on its getter's result and its setter's value.
static Members property_annotation(Method *getter) {
    Module *module = getter ? getter->owner->module : NULL;
    return getter ? annotation_on(module, metadata_property_of_getter(module->metadata, getter->row)) : 0;
}

static Method *find_getter(Type *owner, const char *property, size_t length) {
    MethodList methods = type_methods(owner);
    for (uint32_t i = 0; i < methods.count; i++) {
        const char *name = methods.items[i]->name;
        if (starts_with(name, "get_") && strlen(name + 4) == length && strncmp(name + 4, property, length) == 0)
            return methods.items[i];
    }
    return NULL;
}

static bool is_type_object(Type *type) {
    return type->kind == TYPE_CLASS && type_derives_from(type, universe_known(type->universe, KNOWN_TYPE));
}

static bool can_be_annotated(Type *type) {
    return is_type_object(type) || type_is(type, KNOWN_STRING);
}

// One for each argument, and then one for the result.
static const Members *annotations_of(Reflection *reflection, Method *method) {
    method = method->definition;
    Members *list = map_get(&reflection->annotations, key_of(method, 0)).pointer;
    if (list)
        return list;
    Module *module = method->owner->module;
    const Signature *signature = method_signature(method);
    uint32_t count = signature->params.count;
    list = arena_new(&reflection->arena, Members, count + 2);
    Members *params = list + signature->has_this;
    if (signature->has_this && is_type_object(method->owner))
        list[0] = annotation_on(module, make_token(TABLE_METHOD, method->row));
    for (uint32_t i = 0; i < count; i++) {
        if (!can_be_annotated(signature->params.items[i]))
            continue;
        params[i] = annotation_on(module, metadata_parameter(module->metadata, method->row, i + 1).token);
        if (i == count - 1 && starts_with(method->name, "set_"))
            params[i] |= property_annotation(find_getter(method->owner, method->name + 4, strlen(method->name + 4)));
    }
    if (can_be_annotated(signature->result))
        params[count] = annotation_on(module, metadata_parameter(module->metadata, method->row, 0).token) |
                        property_annotation(method);
    map_at(&reflection->annotations, key_of(method, 0))->pointer = list;
    return list;
}

Members argument_annotation(Reflection *reflection, Method *method, uint32_t index) {
    return method->kind == METHOD_DECLARED ? annotations_of(reflection, method)[index] : 0;
}

Members result_annotation(Reflection *reflection, Method *method) {
    const Signature *signature = method_signature(method);
    return argument_annotation(reflection, method, signature->has_this + signature->params.count);
}

Members field_annotation(Field *field) {
    if (!can_be_annotated(field_type(field)))
        return 0;
    const char *end = strstr(field->name, ">k__BackingField");
    if (end && field->name[0] == '<')
        return property_annotation(find_getter(field->owner, field->name + 1, (size_t)(end - field->name - 1)));
    return annotation_on(field->owner->module, make_token(TABLE_FIELD, field->row));
}

static Members annotation_among(Module *module, uint32_t owner, TypeList arguments, const Type *argument) {
    Members members = 0;
    for (uint32_t i = 0; i < arguments.count; i++) {
        if (arguments.items[i] != argument)
            continue;
        Rows rows = metadata_search(module->metadata, COL_GENERIC_PARAM_OWNER, owner);
        members |= annotation_on(module, make_token(TABLE_GENERIC_PARAM, rows.first + i));
    }
    return members;
}

Members generic_annotation(Method *method, const Type *argument) {
    Type *owner = method->owner;
    return annotation_among(owner->module, make_token(TABLE_METHOD, method->row), method->arguments, argument) |
           annotation_among(owner->module, make_token(TABLE_TYPE_DEF, owner->row), owner->arguments, argument);
}

Members class_annotation(Type *type) {
    return annotation_on(type->module, make_token(TABLE_TYPE_DEF, type->row));
}

static const char *text_in(Reflection *reflection, const AttributeValue *value) {
    return arena_format(&reflection->arena, "%.*s", (int)value->bytes.size,
                        value->is_null ? "" : (const char *)value->bytes.bytes);
}

// The arguments are the members, as kinds or as a signature, and then perhaps a type, or its name and its assembly's.
static void keep_dependency(Reflection *reflection, Type *type, const Attribute *attribute) {
    const AttributeValue *values = attribute->values;
    if (attribute->value_count == 2)
        type = values[1].named;
    else if (attribute->value_count == 3)
        type = keep_type_by_name(reflection, type->module,
                                 arena_format(&reflection->arena, "%s, %s", text_in(reflection, &values[1]),
                                              text_in(reflection, &values[2])));
    if (!type)
        return;
    if (values[0].type->is_enum) {
        Blob bytes = values[0].bytes;
        keep_members(reflection, type, (Members)blob_integer(&bytes, sizeof(Members)) & ALL_MEMBERS);
        return;
    }
    // Every overload is kept. A constructor is spelled "#ctor".
    const char *signature = text_in(reflection, &values[0]);
    char *name = arena_format(&reflection->arena, "%.*s", (int)strcspn(signature, "(`"), signature);
    for (char *sign = name; (sign = strchr(sign, '#'));)
        *sign = '.';
    keep_named_members(reflection, type, ALL_MEMBERS, name);
    if (is_generic_definition(type))
        request_members(reflection, ALL_MEMBERS, name);
}

void keep_dynamic_dependencies(Reflection *reflection, Method *method) {
    Module *module = method->owner->module;
    Rows rows = metadata_search(module->metadata, COL_ATTRIBUTE_PARENT, make_token(TABLE_METHOD, method->row));
    for (uint32_t row = rows.first; row < rows.end; row++) {
        if (!same_text(metadata_attribute_name(module->metadata, row).name, "DynamicDependencyAttribute"))
            continue;
        const Attribute *attribute = attribute_decode(&reflection->arena, module, row);
        if (attribute && attribute->value_count)
            keep_dependency(reflection, method->owner, attribute);
    }
}

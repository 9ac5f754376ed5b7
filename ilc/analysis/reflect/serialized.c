// Hints at the converters that System.Text.Json will instantiate for the program's data, so that LLVM compiles them and
// not the engine. A converter brings the rest, such as JsonPropertyInfo<T>. A wrong guess costs only size.
//
// Data is what generic methods for JSON are instantiated over, and what *handlers* take, give and make, with the types
// of its properties and elements. Handlers are what the framework calls by reflection: the code in a class that derives
// from one of its own, as a controller does, or that hands it a delegate of unknown type, as MapGet takes.
#include "ilc/analysis/reflect/binding.h"
#include "ilc/analysis/reflect/internal.h"

// Each costs about a hundred methods. Beyond these, no one type is likely to matter.
enum { MOST_CONVERTERS = 96 };
// The serialiser has a class for constructors with up to this many parameters.
enum { FEW_PARAMETERS = 4 };

static bool is_beyond_corelib(const Type *type) {
    return type->module && type->module->is_framework && !is_corelib_or_support(type->module);
}

static bool is_public_instance(const Method *method) {
    return (method->attributes & (METHOD_ACCESS_MASK | METHOD_STATIC)) == METHOD_PUBLIC;
}

static bool is_getter(Method *method) {
    return is_public_instance(method) && starts_with(method->name, "get_") && !method_signature(method)->params.count;
}

static bool is_polymorphic(Type *type) {
    return type_has_attribute(type, "System.Text.Json.Serialization.JsonDerivedTypeAttribute");
}

// An object with properties, which inherits nothing from the framework.
static bool is_plain_data(Type *type) {
    if ((type->kind != TYPE_CLASS && type->kind != TYPE_STRUCT) || type->attributes & TYPE_ABSTRACT ||
        is_generated(type) || type_is_byref_like(type) || is_collection(type))
        return false;
    bool has_getter = false;
    for (; !type->module->is_framework; type = type_base(type)) {
        MethodList methods = type_methods(type);
        for (uint32_t i = 0; i < methods.count; i++)
            has_getter |= is_getter(methods.items[i]);
    }
    return has_getter && (type_is(type, KNOWN_OBJECT) || type_is(type, KNOWN_VALUE_TYPE));
}

// ---- The serialiser's choice of a converter

// The first that a collection is, derives from or implements decides. The converter takes the collection's type, and
// then the arguments of that one.
static const struct {
    const char *collection, *converter;
} collections[] = {
    {"List`1", "ListOfTConverter`2"},
    {"Dictionary`2", "DictionaryOfTKeyTValueConverter`3"},
    {"IDictionary`2", "IDictionaryOfTKeyTValueConverter`3"},
    {"IReadOnlyDictionary`2", "IReadOnlyDictionaryOfTKeyTValueConverter`3"},
    {"IList`1", "IListOfTConverter`2"},
    {"ISet`1", "ISetOfTConverter`2"},
    {"ICollection`1", "ICollectionOfTConverter`2"},
    {"IEnumerable`1", "IEnumerableOfTConverter`2"},
};

typedef struct {
    const char *name; // NULL if there is no telling
    Type *arguments[1 + FEW_PARAMETERS];
    uint32_t count;
} Converter;

static Type *generic_collection(Universe *universe, const char *name) {
    Text full_name = {0};
    text_format(&full_name, "System.Collections.Generic.%s", name);
    Type *type = module_find_type(universe_corelib(universe), full_name.items);
    vec_free(&full_name);
    return type;
}

// The other namespaces have converters of their own.
static Converter for_collection(Type *type) {
    bool is_ordinary = !type->module->is_framework || same_text(type->namespace_name, "System.Collections.Generic");
    for (size_t i = 0; is_ordinary && i < COUNT_OF(collections); i++) {
        const Type *found = ancestor_of(type, generic_collection(type->universe, collections[i].collection));
        if (!found)
            continue;
        Converter converter = {collections[i].converter, {type}, 1 + found->arguments.count};
        memcpy((void *)(converter.arguments + 1), (const void *)found->arguments.items,
               found->arguments.count * sizeof(Type *));
        return converter;
    }
    return (Converter){0};
}

// A class is made by its public constructor without parameters, or else by its only public one.
static TypeList constructor_parameters(Type *type) {
    TypeList parameters = {0};
    uint32_t count = 0;
    MethodList methods = type_methods(type);
    for (uint32_t i = 0; i < methods.count; i++) {
        if (is_constructor(methods.items[i]) && is_public_instance(methods.items[i])) {
            parameters = method_signature(methods.items[i])->params;
            count++;
        }
    }
    return count == 1 && type->kind == TYPE_CLASS ? parameters : (TypeList){0};
}

static Converter for_object(Type *type) {
    TypeList parameters = constructor_parameters(type);
    if (!parameters.count)
        return (Converter){"ObjectDefaultConverter`1", {type}, 1};
    if (parameters.count > FEW_PARAMETERS)
        return (Converter){"LargeObjectWithParameterizedConstructorConverterWithReflection`1", {type}, 1};
    Converter converter = {"SmallObjectWithParameterizedConstructorConverter`5", {type}, 1 + FEW_PARAMETERS};
    for (uint32_t i = 0; i < FEW_PARAMETERS; i++)
        converter.arguments[1 + i] =
            i < parameters.count ? parameters.items[i] : universe_known(type->universe, KNOWN_OBJECT);
    return converter;
}

static Converter converter_for(Type *type) {
    if (type->kind == TYPE_ARRAY)
        return (Converter){"ArrayConverter`2", {type, type->element}, 2};
    if (!type->module)
        return (Converter){0};
    if (type->is_enum)
        return (Converter){"EnumConverter`1", {type}, 1};
    if (type_is(type, KNOWN_NULLABLE))
        return (Converter){"NullableConverter`1", {type->arguments.items[0]}, 1};
    if (is_collection(type))
        return for_collection(type);
    return is_plain_data(type) || is_polymorphic(type) ? for_object(type) : (Converter){0};
}

// ---- Keeping

static bool can_be_argument(Type *type) {
    return type->kind <= TYPE_ARRAY && type->kind != TYPE_VOID &&
           !(type->kind == TYPE_STRUCT && type_is_byref_like(type));
}

static void note_data(Reflection *reflection, Type *type) {
    if (can_be_argument(type))
        add_to_list(reflection, LIST_DATA, type);
}

static void note_properties(Reflection *reflection, Type *type) {
    for (; type->module && !type->module->is_framework && type_base(type); type = type_base(type)) {
        MethodList methods = type_methods(type);
        for (uint32_t i = 0; i < methods.count; i++)
            if (is_getter(methods.items[i]))
                note_data(reflection, method_signature(methods.items[i])->result);
    }
}

static Type *json_type(const Reflection *reflection, const char *name, TypeList arguments) {
    Text full_name = {0};
    text_format(&full_name, "System.Text.Json.Serialization.%s", name);
    Type *definition = module_find_type(reflection->json, full_name.items);
    vec_free(&full_name);
    return definition ? type_instantiate(definition, arguments) : NULL;
}

// A type that has a converter already is a primitive, or has the program's own or a generated one.
static void keep_converter(Reflection *reflection, Type *type) {
    if (reflection->converter_count == MOST_CONVERTERS || !is_first(reflection, type, SEEN_DATA))
        return;
    Converter converter = converter_for(type);
    Type *base = converter.name ? json_type(reflection, "JsonConverter`1", (TypeList){&type, 1}) : NULL;
    if (!base || world_instances(reflection->world, base).count)
        return;
    for (uint32_t i = 0; i < converter.count; i++) {
        if (!can_be_argument(converter.arguments[i]))
            return;
        type_load_closure(converter.arguments[i]);
        note_data(reflection, converter.arguments[i]);
    }
    note_properties(reflection, type);
    TypeList derived = type->module && is_polymorphic(type) ? world_instances(reflection->world, type) : (TypeList){0};
    for (uint32_t i = 0; i < derived.count; i++)
        note_data(reflection, derived.items[i]);
    Type *made = json_type(reflection, arena_format(&reflection->arena, "Converters.%s", converter.name),
                           (TypeList){converter.arguments, converter.count});
    if (made)
        keep_members(reflection, made, ALL_CONSTRUCTORS);
    reflection->converter_count++;
}

void keep_converters(Reflection *reflection) {
    if (reflection->json)
        for_each_blamed(reflection, LIST_DATA, keep_converter, "serialises by reflection");
}

// ---- Finding the data

// Looks through wrappers, such as Task<T>. What is given as an IEnumerable<T> is most often a list. Gives whether it
// found any type from outside the framework.
static bool note_payload(Reflection *reflection, Type *type) {
    bool is_found = type->kind == TYPE_ARRAY && note_payload(reflection, type->element);
    if (type->module && !type->module->is_framework)
        is_found = is_plain_data(type);
    else if (type->module && !type_is_delegate(type) && (type->kind != TYPE_INTERFACE || is_collection(type)))
        for (uint32_t i = 0; i < type->arguments.count; i++)
            is_found |= note_payload(reflection, type->arguments.items[i]);
    if (is_found)
        note_data(reflection, type);
    if (is_found && type->kind == TYPE_INTERFACE && type->arguments.count == 1)
        note_data(reflection, type_instantiate(generic_collection(type->universe, "List`1"), type->arguments));
    return is_found;
}

static bool takes_any_delegate(Method *method) {
    TypeList params = method && is_beyond_corelib(method->owner) ? method_signature(method)->params : (TypeList){0};
    for (uint32_t i = 0; i < params.count; i++)
        if (type_is(params.items[i], KNOWN_DELEGATE))
            return true;
    return false;
}

// Lambdas and state machines are marked after the method that makes them, and lie in its class.
static bool is_handler(Reflection *reflection, const Method *method, const IrFunction *body) {
    Type *outer = outermost_type(method->owner->definition), *base = outer;
    while (base && !base->module->is_framework)
        base = type_base(base);
    vec_each (instr, &body->instrs)
        if (instr->op == IR_CALL && takes_any_delegate(callee_of(body, instr)))
            is_first(reflection, outer, SEEN_HANDLERS);
    return (base && is_beyond_corelib(base)) || has_seen(reflection, outer, SEEN_HANDLERS);
}

typedef struct {
    Reflection *reflection;
    Method *method;
    const IrFunction *body;
} Code;

static void search_json_calls(const Code *code) {
    vec_each (instr, &code->body->instrs) {
        const Method *callee = instr->op == IR_CALL ? callee_of(code->body, instr) : NULL;
        if (callee && callee->arguments.count && is_beyond_corelib(callee->owner) &&
            (strstr(callee->owner->name, "Json") || strstr(callee->name, "Json")))
            note_data(code->reflection, callee->arguments.items[0]);
    }
}

static void search_code(void *context) {
    const Code *code = context;
    search_json_calls(code);
    if (!is_own(code->reflection, code->method->owner->module) || is_constructor(code->method) ||
        !is_handler(code->reflection, code->method, code->body))
        return;
    const Signature *signature = method_signature(code->method);
    note_payload(code->reflection, signature->result);
    for (uint32_t i = 0; i < signature->params.count; i++)
        note_payload(code->reflection, signature->params.items[i]);
    vec_each (instr, &code->body->instrs) {
        Method *callee = instr->op == IR_CALL ? callee_of(code->body, instr) : NULL;
        if (callee && callee->kind == METHOD_DECLARED)
            note_payload(code->reflection, is_constructor(callee) ? callee->owner : method_signature(callee)->result);
    }
}

// A primitive's converter is a class that is not generic, though its base is.
static void note_converter(Reflection *reflection, Type *type) {
    const Type *base = type_base(type);
    if (same_text(type->name, "ObjectConverterFactory"))
        reflection->json = type->module;
    else if (!type->arguments.count && base->arguments.count)
        is_first(reflection, base->arguments.items[0], SEEN_PRIMITIVE);
}

void note_serializer_use(Reflection *reflection, Method *method, const IrFunction *body) {
    if (!method->owner->module->is_framework)
        failure_try(search_code, &(Code){reflection, method, body}, NULL);
    else if (is_constructor(method) && starts_with(method->owner->namespace_name, "System.Text.Json.Serialization"))
        note_converter(reflection, method->owner);
}

// The serialiser constructs a converter for each of some 35 primitives, and each brings its share of all generic code.
bool reflection_serves_no_data(const Reflection *reflection, const Method *method) {
    TypeList arguments = method->owner->arguments.count ? method->owner->arguments : method->arguments;
    if (!reflection->json || method->owner->module != reflection->json || !arguments.count ||
        reflection->converter_count == MOST_CONVERTERS)
        return false;
    if (same_text(method->owner->name, "JsonConverter`1") &&
        (is_constructor(method) || starts_with(method->name, "get_")))
        return false;
    const Type *type = arguments.items[0];
    const TypeFacts *facts = map_get(&reflection->types, key_of(type, 0)).pointer;
    bool is_common =
        type->kind == TYPE_BOOL || type->kind == TYPE_I32 || type_is(type, KNOWN_STRING) || type_is(type, KNOWN_OBJECT);
    return !is_common && !(facts && facts->lists >> LIST_DATA & 1) && has_seen(reflection, type, SEEN_PRIMITIVE);
}

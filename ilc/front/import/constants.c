// Calls and fields whose values are known while importing: feature switches, resource strings and tiny methods.
#include "ilc/front/import/constants.h"

#include <strings.h>

#include "ilc/front/import/facts.h"
#include "ilc/front/import/opcodes.h"
#include "ilc/front/import/replacements.h"
#include "ilc/front/import/values.h"

#define DYNAMIC_CODE_SWITCH "System.Runtime.CompilerServices.RuntimeFeature.IsDynamicCodeSupported"
#define SWITCH_ATTRIBUTE "System.Diagnostics.CodeAnalysis.FeatureSwitchDefinitionAttribute"

// A method without arguments is imported ahead of its turn to see whether it returns a constant, so that branches on it
// fold. These limits keep that extra work small.
enum {
    MAX_CONSTANT_SIZE = 48,          // bytes of IL: enough for a property that combines a few others
    MAX_GENERIC_CONSTANT_SIZE = 512, // a generic one may be a long chain of `typeof(T) ==` tests, which all fold
    MAX_CONSTANT_NESTING = 6,        // of generic arguments, so that a method which asks a deeper copy of itself ends
    MAX_ASKERS = 200                 // imports within imports, each of which takes stack
};

// A member of CoreLib, with every overload, that gives `value` if the switch has that `setting` or there is no switch.
static const struct {
    const char *type, *member;
    int value;
    const char *feature;
    bool setting;
} substitutions[] = {
    {"System.BitConverter", "IsLittleEndian", 1, NULL, false},
    {"System.IntPtr", "Zero", 0, NULL, false},
    {"System.UIntPtr", "Zero", 0, NULL, false},
    {"System.Globalization.CultureData", "get_ShouldUseUserOverrideNlsData", 0, NULL, false},
    {"System.Globalization.GlobalizationMode", "get_Invariant", 1, "System.Globalization.Invariant", true},
    {"System.Globalization.GlobalizationMode", "get_InvariantNoLoad", 1, "System.Globalization.Invariant", true},
    // The later of these rows wins.
    {"System.Globalization.GlobalizationMode", "get_PredefinedCulturesOnly", 1, "System.Globalization.Invariant", true},
    {"System.Globalization.GlobalizationMode", "get_PredefinedCulturesOnly", 0,
     "System.Globalization.PredefinedCulturesOnly", false},
    {"System.Diagnostics.Tracing.EventSource", "IsEnabled", 0, "System.Diagnostics.Tracing.EventSource.IsSupported",
     false},
    {"System.Threading.Tasks.Task", "s_asyncDebuggingEnabled", 0, "System.Diagnostics.Debugger.IsSupported", false},
};

// False if the program leaves the switch alone.
static bool read_switch(const Imports *imports, const char *name, bool *setting) {
    const char *text = imports->setup.knob(imports->setup.context, name);
    *setting = text && strcasecmp(text, "true") == 0;
    return *setting || (text && strcasecmp(text, "false") == 0);
}

static void note_switch(ImportNotes *notes, Symbol *name) {
    for (uint32_t i = 0; i < notes->switch_count; i++)
        if (notes->switches[i] == name)
            return;
    notes->is_incomplete |= notes->switch_count == MAX_NOTED_SWITCHES;
    if (!notes->is_incomplete)
        notes->switches[notes->switch_count++] = name;
}

// The same, while a method is imported.
static bool consult_switch(Importer *im, const char *name, bool *setting) {
    if (im->notes)
        note_switch(im->notes, symbol_for_bytes(im->universe, SYMBOL_BYTES, name, (uint32_t)strlen(name) + 1));
    return read_switch(im->imports, name, setting);
}

static void add_substitution(Imports *imports, const char *type_name, const char *name, int value) {
    Module *corelib = universe_corelib(imports->setup.universe);
    Type *type = module_find_type(corelib, type_name);
    Field *field = type ? type_find_field(type, name) : NULL;
    if (!field && !(type && type_find_method(type, name, -1)))
        failure_raise(FAILURE_BAD_FILE, "%s: has no member %s.%s, whose value ilc fixes", corelib->path, type_name,
                      name);
    if (field)
        facts_add(imports, fact_about_field(FACT_SUBSTITUTION, field), (uint32_t)value + 1);
    MethodList methods = type_methods(type);
    for (uint32_t i = 0; i < methods.count; i++)
        if (same_text(methods.items[i]->name, name))
            facts_add(imports, fact_about_method(FACT_SUBSTITUTION, methods.items[i]), (uint32_t)value + 1);
}

void load_substitutions(Imports *imports) {
    for (size_t i = 0; i < COUNT_OF(substitutions); i++) {
        bool setting = false;
        const char *feature = substitutions[i].feature;
        if (!feature || (read_switch(imports, feature, &setting) && setting == substitutions[i].setting))
            add_substitution(imports, substitutions[i].type, substitutions[i].member, substitutions[i].value);
    }
    add_substitution(imports, "System.Array", "get_SupportsNonZeroLowerBound", imports->census.has_lower_bounds);
}

static Operand number_of_type(Importer *im, Type *type, int64_t number) {
    IrValue value = ir_const(im->builder, scalar_type(type), number);
    return operand_from_parts(im, type, &value);
}

bool fold_constant_field(Importer *im, Field *field, Operand *value) {
    uint64_t entry = facts_find(im->imports, fact_about_field(FACT_SUBSTITUTION, field));
    if (entry)
        *value = number_of_type(im, field_type(field), (int64_t)entry - 1);
    else if (type_is(field->owner, KNOWN_STRING) && same_text(field->name, "Empty"))
        *value = string_operand(im, "", 0);
    else
        return false;
    return true;
}

// A static property may be the definition of a switch, or guard code that needs a JIT.
static bool feature_value(Importer *im, Method *getter, bool *value) {
    Module *module = getter->owner->module;
    if (!starts_with(getter->name, "get_") || !(getter->attributes & METHOD_STATIC))
        return false;
    uint32_t property = metadata_property_of_getter(module->metadata, getter->row);
    Blob arguments;
    if (!property)
        return false;
    if (module_find_attribute(module, property, SWITCH_ATTRIBUTE, &arguments)) {
        const char *name = attribute_text(&im->arena, &arguments);
        return name && consult_switch(im, name, value);
    }
    if (!module->is_framework ||
        !module_find_attribute(module, property, "System.Diagnostics.CodeAnalysis.FeatureGuardAttribute", &arguments))
        return false;
    const char *guarded = attribute_text(&im->arena, &arguments);
    if (!guarded || !starts_with(guarded, "System.Diagnostics.CodeAnalysis.RequiresDynamicCodeAttribute"))
        return false;
    *value = false;
    return !im->imports->setup.has_engine || consult_switch(im, DYNAMIC_CODE_SWITCH, value);
}

static const char *substituted_switch(const Imports *imports, Type *owner, const char *member) {
    for (size_t i = 0; i < COUNT_OF(substitutions); i++) {
        bool setting = false;
        const char *feature = substitutions[i].feature;
        if (feature && same_text(member, substitutions[i].member) && read_switch(imports, feature, &setting) &&
            setting == substitutions[i].setting &&
            owner == module_find_type(universe_corelib(owner->universe), substitutions[i].type))
            return feature;
    }
    return NULL;
}

const char *deciding_switch(Imports *imports, const Symbol *member) {
    if (member->kind == SYMBOL_STATIC)
        return substituted_switch(imports, member->field->owner, member->field->name);
    Method *method = member->kind == SYMBOL_CODE ? member->method : NULL;
    if (!method || method->kind != METHOD_DECLARED)
        return NULL;
    Module *module = method->owner->module;
    uint32_t property = metadata_property_of_getter(module->metadata, method->row);
    Blob arguments;
    if (!property || !module_find_attribute(module, property, SWITCH_ATTRIBUTE, &arguments))
        return substituted_switch(imports, method->owner, method->name);
    const char *name = attribute_text(&imports->arena, &arguments);
    bool setting = false;
    return name && read_switch(imports, name, &setting) ? name : NULL;
}

static bool package_value(Importer *im, Method *method, bool *value) {
    const ImportSetup *setup = &im->imports->setup;
    return !method->owner->module->is_framework && setup->substitute &&
           setup->substitute(setup->context, method, value);
}

static bool is_resource_class(const Type *type) {
    return type->module->is_framework && type_is_named(type, "System", "SR");
}

static bool uses_resource_keys(Importer *im) {
    bool setting = false;
    return consult_switch(im, "System.Resources.UseSystemResourceKeys", &setting) && setting;
}

bool substitute_call(Importer *im, Call *call) {
    Method *method = call->method;
    if (method->kind != METHOD_DECLARED || method_signature(method)->result->kind != TYPE_BOOL)
        return false;
    uint64_t entry = facts_find(im->imports, fact_about_method(FACT_SUBSTITUTION, method));
    bool value = entry > 1;
    if (is_resource_class(method->owner) && same_text(method->name, "UsingResourceKeys"))
        value = uses_resource_keys(im);
    else if (!entry && !(call->count == 0 && (feature_value(im, method, &value) || package_value(im, method, &value))))
        return false;
    call->result = scalar_operand(const_i32(im, value));
    return true;
}

// The class library's messages become literals, so that a program needs no ResourceManager for them.
static bool fold_resource_string(Importer *im, Call *call) {
    Method *method = call->method;
    if (call->count == 0 || !is_resource_class(method->owner) || !same_text(method->name, "GetResourceString"))
        return false;
    Symbol *key = symbol_in(im->function, call->args[0].value, SYMBOL_STRING);
    call->result = call->args[0];
    if (!key || uses_resource_keys(im))
        return key != NULL;
    const char *name = NULL;
    Blob resources, text;
    for (uint32_t i = 0; metadata_unread_resource(method->owner->module->metadata, i, &name, &resources); i++)
        if ((strstr(name, ".SR.resources") || strstr(name, ".Strings.resources")) &&
            resources_find_string(resources, (const uint16_t *)key->bytes, key->size / 2, &text)) {
            call->result = string_operand(im, (const char *)text.bytes, text.size);
            return true;
        }
    return false;
}

// What a method always returns: a number or a literal.
typedef struct {
    bool is_known;
    int64_t number;
    Symbol *literal;
    const ImportNotes *notes; // of finding that out, which count for each caller; NULL if there are none
} Constant;

static Constant constant_in(const IrFunction *function) {
    Constant constant = {0};
    for (IrValue value = 1; value < function->instrs.count; value++) {
        const IrInstr *instr = ir_instr(function, value);
        Symbol *symbol = instr->op == IR_SYMBOL ? symbol_from_ir(instr->symbol) : NULL;
        if (instr->op == IR_CONST)
            constant = (Constant){true, .number = instr->number};
        else if (symbol && symbol->kind == SYMBOL_STRING)
            constant = (Constant){true, .literal = symbol};
        else if (instr->op != IR_RETURN && !(instr->op == IR_NEED && ((Symbol *)instr->handle)->kind == SYMBOL_CODE))
            return (Constant){0};
    }
    return constant;
}

static bool may_be_constant(Importer *im, Method *method) {
    Type *result = method_signature(method)->result;
    bool has_plain_result = (result->kind > TYPE_VOID && result->kind < TYPE_F32) || type_is(result, KNOWN_STRING);
    if (!has_plain_result || method->implementation & (IMPL_NO_INLINING | IMPL_NO_OPTIMIZATION) ||
        method_depth(method) > MAX_CONSTANT_NESTING)
        return false;
    uint32_t size = method_il(imports_source(im->imports, method)).size;
    return size && size <= (method_depth(method) ? MAX_GENERIC_CONSTANT_SIZE : MAX_CONSTANT_SIZE);
}

// Methods that call each other in a cycle are none of them constant, so the answer is the same whoever asks first.
static bool is_being_asked(const Importer *im, const Method *method) {
    for (uint32_t count = 0; im; im = im->asker)
        if (im->method == method || ++count == MAX_ASKERS)
            return true;
    return false;
}

static Constant constant_of(Importer *im, Method *method) {
    Imports *imports = im->imports;
    failure_lock(&imports->lock);
    const Constant *remembered = map_get(&imports->constants, key_of(method, 0)).pointer;
    failure_unlock(&imports->lock);
    if (remembered || is_being_asked(im, method))
        return remembered ? *remembered : (Constant){0};
    Constant constant = {0};
    ImportNotes notes = {0};
    IrFunction *function = may_be_constant(im, method) ? import_for(imports, method, im, NULL, &notes) : NULL;
    if (function) {
        constant = constant_in(function);
        ir_free_function(function);
    }
    failure_lock(&imports->lock);
    if (notes.switch_count || notes.is_incomplete)
        constant.notes = arena_copy(&imports->arena, &notes, sizeof notes);
    map_at(&imports->constants, key_of(method, 0))->pointer = arena_copy(&imports->arena, &constant, sizeof constant);
    failure_unlock(&imports->lock);
    return constant;
}

bool fold_constant_call(Importer *im, Call *call) {
    Method *method = call->method;
    if (method->kind != METHOD_DECLARED)
        return false;
    if (substitute_call(im, call) || fold_resource_string(im, call))
        return true;
    Constant constant = call->count == 0 ? constant_of(im, method) : (Constant){0};
    if (constant.notes && im->notes) {
        im->notes->is_incomplete |= constant.notes->is_incomplete;
        for (uint32_t i = 0; i < constant.notes->switch_count; i++)
            note_switch(im->notes, constant.notes->switches[i]);
    }
    if (!constant.is_known)
        return false;
    emit_need(im, symbol_for_method(SYMBOL_CODE, method)); // so that the map lists it
    Type *type = method_signature(method)->result;
    call->result = constant.literal ? object_of_type(symbol_address(im, constant.literal), type)
                                    : number_of_type(im, type, constant.number);
    return true;
}

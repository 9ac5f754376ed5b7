// Overrides that no metadata shows. The Equals and GetHashCode of ValueType and of Attribute walk an object's fields
// through one of them.
#include "ilc/front/import/exposure.h"
#include "ilc/front/import/frame.h"
#include "ilc/front/import/objects.h"
#include "ilc/front/import/opcodes.h"
#include "ilc/front/import/stubs/stubs.h"
#include "ilc/front/import/values.h"
#include "runtime/format/abi.h"

static bool is_instance_field(const Field *field) {
    return !(field->attributes & FIELD_STATIC);
}

static bool overrides(Type *type, const char *name) {
    Method *target = NULL;
    Method *slot = type_find_method(universe_known(type->universe, KNOWN_VALUE_TYPE), name, -1);
    return method_resolve(slot, type, &target) == RESOLVED && target != slot;
}

static bool compares_as_bytes(Type *type) {
    if (type->kind != TYPE_STRUCT)
        return type->kind != TYPE_F32 && type->kind != TYPE_F64 && !type_is_reference(type);
    FieldList fields = type_fields(type);
    uint64_t covered = 0;
    for (uint32_t i = 0; i < fields.count; i++) {
        if (!is_instance_field(fields.items[i]))
            continue;
        Type *member = field_type(fields.items[i]);
        if (!compares_as_bytes(member) ||
            (member->kind == TYPE_STRUCT && (overrides(member, "Equals") || overrides(member, "GetHashCode"))))
            return false;
        covered += value_size(member);
    }
    // A fixed buffer is one field in a larger struct.
    return covered == value_size(type) ||
           type_has_attribute(type, "System.Runtime.CompilerServices.UnsafeValueTypeAttribute");
}

// Whether a struct's method boxes and then calls a method of ValueType, as `base.Equals(other)` does.
static bool calls_base(Method *method) {
    if (method->attributes & METHOD_STATIC || method->parameter_count)
        return false;
    Module *module = method->owner->module;
    Blob code = method_il(method);
    bool follows_box = false;
    for (uint32_t offset = 0; offset < code.size;) {
        Instruction instruction = decode_instruction(code, offset);
        follows_box |= instruction.translate == op_box;
        if (follows_box && instruction.translate == op_call &&
            type_is(module_method(module, instruction.token, method_context(method))->owner, KNOWN_VALUE_TYPE))
            return true;
        offset = instruction.next;
    }
    return false;
}

// Whether ValueType's own Equals or GetHashCode can run on the struct. They box each field, which keeps code for the
// types of all of them, so a struct on which they cannot run is given no list of fields.
static bool may_walk_fields(Type *type) {
    if (!overrides(type, "Equals") || !overrides(type, "GetHashCode"))
        return true;
    MethodList methods = type_methods(type);
    for (uint32_t i = 0; i < methods.count; i++)
        if (calls_base(methods.items[i]))
            return true;
    return false;
}

// For a struct or an attribute.
static bool needs_field_helper(Type *type) {
    if (type->kind == TYPE_CLASS)
        return !(type->attributes & TYPE_ABSTRACT) && type_layout(type)->fields_size;
    return type->kind == TYPE_STRUCT && may_walk_fields(type) &&
           (type_has_attribute(type, "System.Runtime.CompilerServices.InlineArrayAttribute") ||
            !compares_as_bytes(type));
}

// The override that the compiler itself gives `type` for a virtual method, or NULL.
static Method *implicit_override(Method *selector, Type *type) {
    if (same_text(selector->name, "__GetFieldHelper") && selector->owner->module == universe_corelib(type->universe) &&
        needs_field_helper(type))
        return method_synthesize(METHOD_FIELD_HELPER, type, NULL, 0, selector->name, method_signature(selector));
    return NULL;
}

typedef struct {
    Method *selector, *target;
    Type *type;
} Lookup;

static void resolve(void *context) {
    Lookup *lookup = context;
    lookup->target = implicit_override(lookup->selector, lookup->type);
    if (lookup->target)
        return;
    Method *found = NULL;
    Resolution resolution = method_resolve(lookup->selector, lookup->type, &found);
    if (resolution != RESOLVED)
        lookup->target = no_target_stub(lookup->selector, resolution);
    else if (found->kind == METHOD_DECLARED && type_is_value(found->owner) && method_signature(found)->has_this)
        lookup->target = method_unboxing_stub(found);
    else
        lookup->target = found;
}

Method *virtual_target(Method *selector, Type *type) {
    Lookup lookup = {.selector = selector, .type = type};
    return failure_try(resolve, &lookup, NULL) ? lookup.target : no_target_stub(selector, RESOLUTION_MISSING);
}

static void describe_field(Importer *im, Field *field) {
    Type *type = field_type(field);
    if (type_is_reference(type))
        type = known_type(im, KNOWN_OBJECT);
    else if (!type_is_value(type))
        type = primitive_type(im, TYPE_NINT);
    if (type_is_value(type))
        emit_need(im, symbol_for_type(SYMBOL_CONSTRUCTED, type_when_boxed(type)));
    ir_store(im->builder, im->params[2].value, method_table_address(im, type), IR_ALIAS_ANY, 0);
    uint32_t offset = field_offset(field);
    if (field->owner->kind == TYPE_CLASS) {
        expose_field(im, field);
        offset -= ILC_FIELDS_OFFSET;
    }
    emit_return(im, scalar_operand(const_i32(im, (int32_t)offset)));
}

// The type's own come first, and then those of each base but Object, whose one field is the MethodTable.
static FieldList instance_fields(Importer *im, Type *type) {
    uint32_t room = 0, count = 0;
    for (Type *level = type; level; level = type_base(level))
        room += type_fields(level).count;
    Field **items = (Field **)arena_new(&im->arena, Field *, room + 1);
    for (; type_base(type); type = type_base(type)) {
        FieldList fields = type_fields(type);
        for (uint32_t i = 0; i < fields.count; i++)
            if (is_instance_field(fields.items[i]))
                items[count++] = fields.items[i];
    }
    return (FieldList){items, count};
}

// int __GetFieldHelper(int index, out MethodTable* type) gives a field's offset, or for any other index their count.
void build_field_helper(Importer *im) {
    if (type_has_attribute(im->method->owner, "System.Runtime.CompilerServices.InlineArrayAttribute")) {
        throw_named(im, "ThrowNotSupported", "An inline array has no built-in Equals or GetHashCode.");
        return;
    }
    FieldList fields = instance_fields(im, im->method->owner);
    IrBlockId *cases = arena_new(&im->arena, IrBlockId, fields.count + 1);
    for (uint32_t i = 0; i <= fields.count; i++)
        cases[i] = new_block_here(im);
    ir_switch(im->builder, im->params[1].value, cases, fields.count + 1);
    for (uint32_t i = 0; i < fields.count; i++) {
        ir_begin(im->builder, cases[i]);
        describe_field(im, fields.items[i]);
    }
    ir_begin(im->builder, cases[fields.count]);
    emit_return(im, scalar_operand(const_i32(im, (int32_t)fields.count)));
}

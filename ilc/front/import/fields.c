// Instance fields, statics, and when static constructors run (ECMA-335 I.8.9.5).
#include "ilc/front/import/fields.h"

#include "ilc/front/import/arrays.h"
#include "ilc/front/import/calls.h"
#include "ilc/front/import/constants.h"
#include "ilc/front/import/exposure.h"
#include "ilc/front/import/objects.h"
#include "ilc/front/import/opcodes.h"
#include "ilc/front/import/values.h"
#include "ilc/front/metadata/tables.h"
#include "runtime/format/abi.h"

enum {
    // A field further in than this gets no alias class of its own, so that the numbers of classes cannot overflow.
    MAX_ALIASED_OFFSET = 1 << 16,
    // A fault is taken for a null reference only within 64 KiB of address zero. A field further in than half of that
    // gets an explicit check, which leaves the other half for offsets within the field.
    MAX_FAULTING_OFFSET = 32768
};

Field *required_field(Type *type, const char *name) {
    Field *field = type_find_field(type, name);
    if (!field)
        failure_raise(FAILURE_MISSING_FIELD, "the class library has no field %s.%s", type->name, name);
    return field;
}

void initialize_type(Importer *im, Type *type) {
    Method *constructor = type_static_constructor(type);
    // Even the constructors that the class library asks to have run at start-up run at first use, since the code that
    // runs them depends on none. String's is skipped: it only sets Empty, whose loads are folded.
    if (!constructor || constructor == im->method || type_is(type, KNOWN_STRING))
        return;
    IR_EMIT(im->builder, ((IrInstr){.op = IR_INITIALIZE}), symbol_address(im, symbol_for_type(SYMBOL_INIT_STATE, type)),
            code_address(im, library_method(im->universe, "Ilc.Statics", "Initialize", 1)));
}

// The program's own module initializer runs before Main; a library's, when its code or its statics are first used.
static void initialize_module(Importer *im, Module *module) {
    if (!module->is_framework && module != im->imports->setup.program)
        initialize_type(im, module_type(module, make_token(TOKEN_TYPE_DEF, 1), (GenericContext){0}));
}

void initialize_on_entry(Importer *im) {
    Method *method = im->method;
    Type *owner = method->owner;
    if (method->kind != METHOD_DECLARED ||
        (method_signature(method)->has_this && owner->kind == TYPE_CLASS && !same_text(method->name, ".ctor")))
        return;
    initialize_module(im, owner->module);
    if (!(owner->attributes & TYPE_BEFORE_FIELD_INIT) && owner->row != 1)
        initialize_type(im, owner);
}

// Fields with initial data may overlap (II.16.3), and a write to one must then show in the other. So a field that lies
// within writable ones is stored inside the largest of them.
static IrValue data_address(Importer *im, Field *field) {
    Module *module = field->owner->module;
    const Metadata *metadata = module->metadata;
    uint32_t own_row = metadata_search_one(metadata, COL_FIELD_RVA_FIELD, make_token(TABLE_FIELD, field->row));
    uint64_t start = metadata_cell(metadata, COL_FIELD_RVA_RVA, own_row), end = start + value_size(field_type(field));
    Field *host = field;
    uint64_t host_start = start, host_size = 0;
    for (uint32_t row = 1; row <= metadata_row_count(metadata, TABLE_FIELD_RVA); row++) {
        uint32_t token = metadata_token(metadata, COL_FIELD_RVA_FIELD, row);
        uint64_t other_start = metadata_cell(metadata, COL_FIELD_RVA_RVA, row);
        if (other_start > start || metadata_cell(metadata, COL_FIELD_FLAGS, token_row(token)) & FIELD_READ_ONLY)
            continue;
        Field *other = module_field(module, token, (GenericContext){0});
        uint64_t size = value_size(field_type(other));
        if (other_start + size >= end && size > host_size) {
            host = other;
            host_start = other_start;
            host_size = size;
        }
    }
    return ir_offset(im->builder, symbol_address(im, symbol_for_field(host)), (int64_t)(start - host_start));
}

// The engine cannot add to the thread-local block, so a thread static that the image lacks is an array of one element.
// A struct that is too large for an array is a box.
static IrValue thread_static_address(Importer *im, Field *field) {
    ThreadStaticPlace place = im->imports->setup.place_thread_static(im->imports->setup.context, field);
    if (place.is_in_image) {
        Symbol *allocator = symbol_for_native(im->universe, "ilc_allocator", NATIVE_THREAD_LOCAL);
        return address_inside(im, symbol_address(im, allocator), const_i64(im, place.number));
    }
    Type *element = type_is_reference(field_type(field)) ? known_type(im, KNOWN_OBJECT) : field_type(field);
    bool is_boxed = value_size(element) > UINT16_MAX;
    Operand args[] = {scalar_operand(const_i32(im, place.number)),
                      scalar_operand(method_table_address(im, is_boxed ? element : type_array(element)))};
    IrValue fields = call_method(im, library_method(im->universe, "Ilc.ThreadStatics", "Address", 2), args).value;
    return is_boxed ? fields : address_inside(im, fields, const_i64(im, ILC_ELEMENTS_OFFSET - ILC_FIELDS_OFFSET));
}

Place static_place(Importer *im, Field *field) {
    if (field->attributes & FIELD_LITERAL)
        failure_raise(FAILURE_MISSING_FIELD, "%s.%s is a constant, and has no storage", field->owner->name,
                      field->name);
    if (!(field->attributes & FIELD_STATIC) || field->owner->is_open)
        invalid_program(im, "a static access to a field that has no static storage");
    value_size(field_type(field));
    if (field->owner->module != im->method->owner->module)
        initialize_module(im, field->owner->module);
    if (!(field->attributes & FIELD_HAS_RVA) || !field->owner->module->is_framework)
        initialize_type(im, field->owner);
    uint16_t flags = im->is_volatile ? IR_VOLATILE : 0;
    if (field->attributes & FIELD_HAS_RVA && !field->owner->module->is_framework)
        return (Place){data_address(im, field), IR_ALIAS_ANY, flags, field};
    if (im->imports->setup.place_thread_static && field_is_thread_static(field))
        return (Place){thread_static_address(im, field), ALIAS_STATICS, flags, field};
    return (Place){symbol_address(im, symbol_for_field(field)), ALIAS_STATICS, flags, field};
}

static Place place_in_object(Importer *im, Operand owner, Field *field) {
    if (owner.is_struct)
        invalid_program(im, "a struct where an object belongs");
    IrValue object = coerce_value(im, owner.value, IR_PTR);
    uint32_t offset = field_offset(field);
    check_not_null(im, object);
    bool may_overlap = (field->owner->attributes & TYPE_LAYOUT_MASK) == TYPE_EXPLICIT || offset >= MAX_ALIASED_OFFSET;
    return (Place){address_inside(im, object, const_i64(im, offset)),
                   may_overlap ? IR_ALIAS_ANY : ALIAS_FIELDS + offset * ALIAS_STEP, im->is_volatile ? IR_VOLATILE : 0,
                   field};
}

Place field_place(Importer *im, Operand owner, Field *field) {
    if (field->attributes & FIELD_STATIC)
        return static_place(im, field);
    expose_union(im, field);
    if (!type_is_value(field->owner))
        return place_in_object(im, owner, field);
    // IL may read a primitive's or a struct's field from the value itself.
    IrType held = owner.is_struct ? IR_VOID : type_of_value(im, owner.value);
    if (owner.is_struct || held == IR_I32 || ir_is_float(held))
        owner = scalar_operand(spill_operand(im, owner, owner.is_struct ? owner.type : field->owner));
    Place place = place_at_pointer(im, owner, field->owner);
    uint32_t offset = field_offset(field);
    if (offset >= MAX_FAULTING_OFFSET)
        check_fault(im, place);
    if (type_layout(field->owner)->is_irregular || offset >= MAX_ALIASED_OFFSET)
        place.alias = IR_ALIAS_ANY;
    else if (place.alias >= ALIAS_FIELDS)
        place.alias += offset * ALIAS_STEP;
    place.address = place.flags & IR_MAY_FAULT ? ir_offset(im->builder, place.address, offset)
                                               : address_inside(im, place.address, const_i64(im, offset));
    place.field = field;
    return place;
}

static Field *field_operand(Importer *im, const Instruction *instruction) {
    return module_field(im->source->owner->module, instruction->token, im->context);
}

static bool is_length(Field *field) {
    Type *owner = field->owner;
    bool has_length = type_is(owner, KNOWN_STRING) || type_is(owner, KNOWN_ARRAY) ||
                      type_is_named(owner, "System.Runtime.CompilerServices", "RawArrayData");
    return has_length && !(field->attributes & FIELD_STATIC) && field_offset(field) == ILC_LENGTH_OFFSET;
}

static void push_address(Importer *im, Place place, Field *field) {
    Type *type = field_type(field);
    expose_field(im, field);
    stack_push(im, (Operand){.value = place.address,
                             .type = type->kind == TYPE_BYREF ? NULL : type_byref(type),
                             .alias = type->kind == TYPE_BYREF ? IR_ALIAS_ANY : place.alias});
}

// C# reads a field of a large argument or local by first loading all of it. The original serves as well as the copy
// that was just made, which is then dropped as unused.
static Operand before_copying(Importer *im, Operand owner) {
    const IrFunction *function = im->function;
    if (!owner.is_struct || owner.boxed_as || !value_form(im, owner.type)->in_memory || !im->builder->block)
        return owner;
    IrValue last = function->instrs.count - 1;
    const IrInstr *copy = ir_instr(function, last);
    if (last < function->blocks.items[im->builder->block].first || copy->op != IR_COPY ||
        ir_values(function, copy)[0] != owner.value)
        return owner;
    IrValue source = ir_values(function, copy)[1];
    if (ir_instr(function, source)->op == IR_PARAM || ir_instr(function, source)->op == IR_SLOT)
        owner.value = source;
    return owner;
}

void op_load_field(Importer *im, const Instruction *instruction) {
    Field *field = field_operand(im, instruction);
    Operand owner = stack_pop(im);
    if (is_length(field) && type_is(field->owner, KNOWN_STRING))
        stack_push(im, scalar_operand(load_length(im, coerce_value(im, owner.value, IR_PTR))));
    else if (is_length(field))
        stack_push(im, scalar_operand(load_element_count(im, coerce_value(im, owner.value, IR_PTR))));
    else if (type_is(field->owner, KNOWN_OBJECT))
        stack_push(im, scalar_operand(load_method_table(im, coerce_value(im, owner.value, IR_PTR))));
    else
        stack_push(im, load_operand(im, field_place(im, before_copying(im, owner), field), field_type(field)));
}

void op_field_address(Importer *im, const Instruction *instruction) {
    Field *field = field_operand(im, instruction);
    Operand owner = stack_pop(im);
    Place place = field_place(im, owner, field);
    // A null byref throws here, but a null pointer may be offset, as `&((S*)0)->field` does.
    if (owner.type && owner.type->kind == TYPE_BYREF && !im->source->owner->module->is_framework)
        check_fault(im, place);
    push_address(im, place, field);
}

void op_store_field(Importer *im, const Instruction *instruction) {
    Field *field = field_operand(im, instruction);
    Operand value = stack_pop(im);
    store_operand(im, field_place(im, stack_pop(im), field), field_type(field), value);
}

void op_load_static(Importer *im, const Instruction *instruction) {
    Field *field = field_operand(im, instruction);
    Operand value = {0};
    stack_push(im, fold_constant_field(im, field, &value)
                       ? value
                       : load_operand(im, static_place(im, field), field_type(field)));
}

Place escaping_static_place(Importer *im, Field *field) {
    Operand value = {0};
    Place place = static_place(im, field);
    // The reference may outlive this method, so a field whose loads are folded gets its value here.
    if (fold_constant_field(im, field, &value))
        store_operand(im, place, field_type(field), value);
    return place;
}

void op_static_address(Importer *im, const Instruction *instruction) {
    Field *field = field_operand(im, instruction);
    push_address(im, escaping_static_place(im, field), field);
}

void op_store_static(Importer *im, const Instruction *instruction) {
    Field *field = field_operand(im, instruction);
    Operand value = stack_pop(im);
    store_operand(im, static_place(im, field), field_type(field), value);
}

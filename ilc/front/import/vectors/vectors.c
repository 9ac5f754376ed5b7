// Which vector classes a program may use, and how a call to one of their methods reaches its row.
#include "ilc/front/import/vectors/vectors.h"

#include "ilc/front/import/intrinsics/expansion.h"
#include "ilc/front/import/objects.h"
#include "ilc/front/import/processor.h"
#include "ilc/front/import/replacements.h"
#include "ilc/front/import/values.h"
#include "ilc/front/import/vectors/operations.h"
#include "ilc/front/types/names.h"

#define INTRINSICS "System.Runtime.Intrinsics."

VectorSetup processor_vectors(const InstructionSet *set, bool (*cpu_has)(void *context, const char *feature),
                              void *context) {
    return set->vectors(cpu_has, context);
}

// ---- Loading. Imports.intrinsics also holds rows by name, and the processor's features.

static Key row_key(const VectorTable *table, const char *name) {
    return key_of_text(name, (uintptr_t)table);
}

// An explicit implementation of an interface's method has the interface's name before its own.
static const char *simple_name(const Method *method) {
    const char *dot = strrchr(method->name, '.');
    return dot ? dot + 1 : method->name;
}

static void add_rows(Imports *imports, const VectorTable *table) {
    if (!table || map_get(&imports->intrinsics, row_key(table, table->rows[0].name)).pointer)
        return;
    for (size_t i = table->count; i-- > 0;)
        map_at(&imports->intrinsics, row_key(table, table->rows[i].name))->pointer = (void *)&table->rows[i];
    add_rows(imports, table->older);
}

static void note_declared(Type *type, const VectorClass *class, Map *declared) {
    const VectorTable *first = class->table ? class->table : &portable_table;
    MethodList methods = type && !first->has_stems ? type_methods(type) : (MethodList){0};
    for (uint32_t i = 0; i < methods.count; i++)
        for (const VectorTable *table = first; table; table = table->older)
            map_at(declared, row_key(table, simple_name(methods.items[i])))->number = true;
}

// Gives a name that no class declares, or NULL.
static const char *undeclared_row(const VectorTable *table, const Map *declared) {
    for (; table && !table->has_stems; table = table->older)
        for (size_t i = 0; i < table->count; i++)
            if (!map_get(declared, row_key(table, table->rows[i].name)).number)
                return table->rows[i].name;
    return NULL;
}

static void check_names(Imports *imports) {
    Module *corelib = universe_corelib(imports->setup.universe);
    const InstructionSet *set = imports->setup.instruction_set;
    Map declared = {0};
    const char *missing = NULL;
    for (const VectorClass *class = set->classes; class->name && !missing; class++) {
        Type *type = module_find_type(corelib, class->name);
        const char *nested = arena_format(&imports->arena, "%s+%s", class->name, set->nested_class);
        missing = type ? NULL : class->name;
        note_declared(type, class, &declared);
        note_declared(module_find_type(corelib, nested), class, &declared);
    }
    for (const VectorClass *class = set->classes; class->name && !missing; class++)
        missing = class->table == class[1].table ? NULL : undeclared_row(class->table, &declared);
    map_free(&declared);
    if (missing)
        failure_raise(FAILURE_BAD_FILE, "%s: has no vector class or operation %s, which ilc expands", corelib->path,
                      missing);
}

void load_vector_intrinsics(Imports *imports) {
    const ImportSetup *setup = &imports->setup;
    if (!setup->facts.count)
        check_names(imports);
    for (const VectorClass *class = setup->instruction_set->classes; class->name; class++) {
        if (class->feature)
            load_feature(imports, class->feature);
        add_rows(imports, class->table);
    }
}

// Gives what follows the type's full name at the start of the text, or NULL.
static const char *after_name_of(Type *type, const char *text) {
    const char *before = type->namespace_name;
    if (*before)
        text = starts_with(text, before) ? text + strlen(before) : NULL;
    else
        text = type_enclosing(type) ? after_name_of(type_enclosing(type), text) : NULL;
    return text && *text == (*before ? '.' : '+') && starts_with(text + 1, type->name) ? text + 1 + strlen(type->name)
                                                                                       : NULL;
}

// Of a type in CoreLib. NULL if it is none of the vector classes.
static const VectorClass *class_of(const InstructionSet *set, Type *type) {
    if (same_text(type->name, set->nested_class) && type_enclosing(type))
        type = type_enclosing(type);
    for (const VectorClass *class = set->classes; class->name; class++) {
        const char *rest = after_name_of(type, class->name);
        if (rest && !*rest)
            return class;
    }
    return NULL;
}

const char *namespace_of(Type *type) {
    while (!type->namespace_name[0] && type_enclosing(type))
        type = type_enclosing(type);
    return type->namespace_name;
}

bool is_vector_method(Method *method) {
    Type *owner = method->owner;
    if (!(method->attributes & METHOD_STATIC) || owner->module != universe_corelib(owner->universe))
        return false;
    const char *space = namespace_of(owner);
    return starts_with(space, INTRINSICS) ||
           (starts_with(owner->name, "Vector") &&
            (same_text(space, "System.Runtime.Intrinsics") || same_text(space, "System.Numerics")));
}

// ---- Arguments and results

// Vector2, Vector3, Vector4, Plane and Quaternion travel as floats. Only conversions take them for vectors.
static bool is_group_of_floats(const VectorCall *v, Type *type) {
    return type->kind == TYPE_STRUCT && !type->arguments.count && starts_with(v->call->method->name, "As") &&
           value_form(v->im, type)->parts[0].type == IR_F32;
}

// IR_VOID for what no row can take.
static IrType type_for(const VectorCall *v, Type *type) {
    if (is_group_of_floats(v, type))
        return ir_vector_type(IR_F32, 4);
    if (type->kind != TYPE_STRUCT)
        return scalar_type(type);
    if (vector_count(type) > 1)
        type = type->arguments.items[0];
    return is_vector_type(type) && value_size(type) > universe_vectors(type->universe).widest ? IR_VOID
                                                                                              : lanes_of(type);
}

static void take_argument(VectorCall *v, uint32_t index) {
    Type *type = call_parameter_type(v->call, index);
    IrValue parts[MAX_PARTS] = {0};
    operand_to_parts(v->im, v->call->args[index], type, parts);
    uint32_t count = value_form(v->im, type)->count;
    if (!is_group_of_floats(v, type)) {
        for (uint32_t i = 0; i < count; i++)
            v->values[v->count++] = cast_lanes(v, parts[i], type_for(v, type));
        return;
    }
    IrValue vector = ir_const(v->builder, type_for(v, type), 0);
    for (uint32_t i = 0; i < count; i++)
        vector = with_lane(v, vector, i, parts[i]);
    v->values[v->count++] = vector;
}

static Type *leading_type(const Call *call) {
    for (uint32_t i = 0; i < call->count; i++)
        if (call_parameter_type(call, i)->kind == TYPE_STRUCT)
            return call_parameter_type(call, i);
    if (call_result_type(call)->kind == TYPE_STRUCT)
        return call_result_type(call);
    if (call->count)
        return call_parameter_type(call, 0);
    return call->method->owner->arguments.count ? call->method->owner : call_result_type(call);
}

bool take_vector_arguments(VectorCall *v) {
    Type *leading = leading_type(v->call), *result = call_result_type(v->call);
    v->type = type_for(v, leading);
    v->is_signed = is_signed_type(vector_element(leading));
    v->result = type_for(v, result);
    if (v->call->count > MAX_LANES || (!v->type && leading->kind != TYPE_VOID) ||
        (!v->result && result->kind != TYPE_VOID))
        return false;
    for (uint32_t i = 0; i < v->call->count; i++)
        if (!type_for(v, call_parameter_type(v->call, i)))
            return false;
    for (uint32_t i = 0; i < v->call->count; i++)
        take_argument(v, i);
    return true;
}

bool give_vector(VectorCall *v, Call *call, IrValue value) {
    Type *type = call_result_type(call);
    if (type->kind != TYPE_STRUCT)
        return type->kind == TYPE_VOID || give_value(v->im, call, value);
    const ValueForm *form = value_form(v->im, type);
    IrValue parts[MAX_PARTS] = {0};
    for (uint32_t i = 0; i < form->count; i++)
        parts[i] = is_group_of_floats(v, type) ? lane_at(v, value, i)
                                               : cast_lanes(v, i ? v->results[i] : value, form->parts[i].type);
    return give_operand(call, operand_from_parts(v->im, type, parts));
}

// ---- Expanding

// An instruction's immediate operand is part of its encoding. If the argument is not a constant, this switches over
// every value that it may have.
static IrValue for_each_control(VectorCall *v) {
    enum { CONTROLS = 256, COMPARISON_MODES = 32 };
    IrBlockId cases[CONTROLS + 1] = {0}, done = new_block_here(v->im);
    IrValue results[CONTROLS] = {0};
    uint32_t count = call_parameter_type(v->call, v->count - 1)->is_enum ? COMPARISON_MODES : CONTROLS;
    IrValue control = convert_lanes(v, v->values[v->count - 1], IR_I32, false);
    emit_check(v->im, ir_binary(v->builder, IR_ULT, control, const_i32(v->im, (int32_t)count)), "ArgumentOutOfRange");
    for (uint32_t i = 0; i < count; i++)
        cases[i] = new_block_here(v->im);
    ir_switch(v->builder, control, cases, count);
    for (uint32_t i = 0; i < count; i++) {
        ir_begin(v->builder, cases[i]);
        v->values[v->count - 1] = ir_const(v->builder, IR_I8, i);
        results[i] = cast_lanes(v, v->row->expand(v), v->result);
        ir_jump(v->builder, done);
    }
    ir_begin(v->builder, done);
    return ir_phi(v->builder, v->result, results, cases, count);
}

static bool lacks_constant(const VectorCall *v) {
    return v->row->detail > 0 && v->row->detail & IMMEDIATE && vector_argument_type(v, v->count - 1) == IR_I8 &&
           !ir_is_const(v->im->function, v->values[v->count - 1], NULL);
}

static const VectorRow *first_row(Importer *im, const VectorTable *table, const char *name) {
    return map_get(&im->imports->intrinsics, row_key(table, name)).pointer;
}

bool has_vector_row(Importer *im, const VectorTable *table, const char *name) {
    return table && (first_row(im, table, name) || has_vector_row(im, table->older, name));
}

// The switch over immediates is large, so it is emitted only in the method's own body, which
// callers then call.
IrValue expand_vector_rows(VectorCall *v, const VectorTable *table, const char *name) {
    for (; table; table = table->older) {
        const VectorRow *end = table->rows + table->count;
        for (v->row = first_row(v->im, table, name); v->row && v->row < end && same_text(v->row->name, name);
             v->row++) {
            if (!(v->row->lanes & 1 << ir_lane_type(v->type)))
                continue;
            if (lacks_constant(v))
                return v->call->method == v->im->method ? for_each_control(v) : 0;
            IrValue result = v->row->expand(v);
            if (result)
                return result;
        }
    }
    return 0;
}

IrValue apply_vector_rows(VectorCall *v, const VectorTable *table, const char *name) {
    return has_vector_row(v->im, table, name) && take_vector_arguments(v) ? expand_vector_rows(v, table, name) : 0;
}

// Vector64<long> and its like are plain numbers in the IR, for which the class library's arithmetic is as good.
static bool expand_portable(Importer *im, Call *call) {
    VectorCall v = {.im = im, .builder = im->builder, .call = call};
    IrType lanes = lanes_of(leading_type(call));
    const VectorTable *table = lanes && ir_lane_count(lanes) == 1 ? &one_lane_table : instruction_set_of(im)->portable;
    IrValue result = apply_vector_rows(&v, table, simple_name(call->method));
    return result && give_vector(&v, call, result);
}

static bool throw_unsupported(Importer *im, Call *call) {
    emit_check(im, ir_const(im->builder, IR_BOOL, false), "PlatformNotSupported");
    Type *type = call_result_type(call);
    return type->kind == TYPE_VOID || give_operand(call, load_operand(im, frame_place(new_temporary(im, type)), type));
}

bool expand_vector_method(Importer *im, Call *call) {
    Method *method = call->method;
    const InstructionSet *set = instruction_set_of(im);
    const VectorClass *class = class_of(set, method->owner);
    if (!class && !starts_with(namespace_of(method->owner), INTRINSICS))
        return false;
    const char *name = simple_name(method);
    if (!class) // one of another processor, or one that ilc has no rows for
        return same_text(name, "get_IsSupported") ? give_truth(im, call, false) : throw_unsupported(im, call);
    const char *feature = set->feature_of(im, class);
    bool is_portable = !class->table || class->table == set->portable;
    if (same_text(name, is_portable ? "get_IsHardwareAccelerated" : "get_IsSupported"))
        return give_value(im, call, answer_feature(im, feature));
    if (class->table == set->portable && same_text(name, "get_IsSupported"))
        return give_truth(im, call, lanes_of(method->owner) != IR_VOID);
    if (is_portable)
        return class->table && expand_portable(im, call);
    if (!processor_may_have(im, feature))
        return throw_unsupported(im, call);
    emit_check(im, test_feature(im, feature), "PlatformNotSupported");
    if (set->expand_method(im, call, class->table))
        return true;
    // A body that only calls itself stands for an instruction.
    if (method == im->method && im->body.code.size && !replacement_of(im->imports, method)) {
        Text spelled = {0};
        name_method(&spelled, method);
        failure_raise(FAILURE_UNSUPPORTED, "ilc has no instruction for %s", text_finish(&spelled, &im->arena));
    }
    return false;
}

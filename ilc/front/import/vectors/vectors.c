// Which vector classes a program may use, and how a call to one of their methods reaches its row.
#include "ilc/front/import/vectors/internal.h"
#include "ilc/front/types/names.h"

#define INTRINSICS "System.Runtime.Intrinsics."
#define X86 INTRINSICS "X86."

typedef struct {
    const char *name;
    const VectorTable *table; // NULL if the class library's own bodies serve
    const char *feature;      // what makes it supported or accelerated, by LLVM's name; NULL if nothing does
} VectorClass;

// Each X86 class that is listed is complete, with its nested X64. The others are never supported.
static const VectorClass classes[] = {
    {INTRINSICS "Vector64", NULL, NULL},
    {INTRINSICS "Vector64`1", NULL, NULL},
    {INTRINSICS "Vector128", &portable_table, "sse2"},
    {INTRINSICS "Vector128`1", &portable_table, "sse2"},
    {INTRINSICS "Vector256", &portable_table, "avx2"},
    {INTRINSICS "Vector256`1", &portable_table, "avx2"},
    {INTRINSICS "Vector512", NULL, NULL},
    {INTRINSICS "Vector512`1", NULL, NULL},
    {"System.Numerics.Vector", &portable_table, "sse2"},
    {"System.Numerics.Vector`1", &portable_table, "sse2"},
    {X86 "X86Base", &x86_table, "sse2"},
    {X86 "Sse", &x86_table, "sse2"},
    {X86 "Sse2", &x86_table, "sse2"},
    {X86 "Sse3", &x86_table, "sse3"},
    {X86 "Ssse3", &x86_table, "ssse3"},
    {X86 "Sse41", &x86_table, "sse4.1"},
    {X86 "Sse42", &x86_table, "sse4.2"},
    {X86 "Avx", &x86_table, "avx"},
    {X86 "Avx2", &x86_table, "avx2"},
    {X86 "Fma", &x86_table, "fma"},
    {X86 "Bmi1", &x86_table, "bmi"},
    {X86 "Bmi2", &x86_table, "bmi2"},
    {X86 "Lzcnt", &x86_table, "lzcnt"},
    {X86 "Popcnt", &x86_table, "popcnt"},
    {X86 "Aes", &x86_table, "aes"},
    {X86 "Pclmulqdq", &x86_table, "pclmul"},
};
static const VectorClass unsupported = {NULL, &x86_table, NULL};

// ---- Loading. Imports.intrinsics also holds classes by type, rows by name, and the processor's features.

enum { CLASS_KEY = 1, FEATURE_KEY };

static Key row_key(const VectorTable *table, const char *name) {
    return key_of_text(name, table == &x86_table ? FEATURE_KEY + 1 : FEATURE_KEY + 2);
}

// An explicit implementation of an interface's method has the interface's name before its own.
static const char *simple_name(const Method *method) {
    const char *dot = strrchr(method->name, '.');
    return dot ? dot + 1 : method->name;
}

static void add_class(Imports *imports, Type *type, const VectorClass *class, Map *declared) {
    map_at(&imports->intrinsics, key_of(type, CLASS_KEY))->pointer = (void *)class;
    MethodList methods = class->table ? type_methods(type) : (MethodList){0};
    for (uint32_t i = 0; i < methods.count; i++)
        map_at(declared, row_key(class->table, simple_name(methods.items[i])))->number = true;
}

// Gives a name that no class declares, or NULL.
static const char *add_rows(Imports *imports, const VectorTable *table, const Map *declared) {
    for (size_t i = table->count; i-- > 0;) {
        Key key = row_key(table, table->rows[i].name);
        if (!map_get(declared, key).number)
            return table->rows[i].name;
        map_at(&imports->intrinsics, key)->pointer = (void *)&table->rows[i];
    }
    return NULL;
}

void load_vector_intrinsics(Imports *imports) {
    const ImportSetup *setup = &imports->setup;
    Module *corelib = universe_corelib(setup->universe);
    Map declared = {0};
    const char *missing = NULL;
    for (const VectorClass *class = classes; class < classes + COUNT_OF(classes) && !missing; class++) {
        Type *type = module_find_type(corelib, class->name);
        Type *nested = module_find_type(corelib, arena_format(&imports->arena, "%s+X64", class->name));
        if (type)
            add_class(imports, type, class, &declared);
        else
            missing = class->name;
        if (nested)
            add_class(imports, nested, class, &declared);
        if (class->feature)
            map_at(&imports->intrinsics, key_of_text(class->feature, FEATURE_KEY))->number =
                setup->cpu_has(setup->context, class->feature);
    }
    missing = missing ? missing : add_rows(imports, &portable_table, &declared);
    missing = missing ? missing : add_rows(imports, &x86_table, &declared);
    map_free(&declared);
    if (missing)
        failure_raise(FAILURE_BAD_FILE, "%s: has no vector class or operation %s, which ilc expands", corelib->path,
                      missing);
}

bool cpu_has(Importer *im, const char *feature) {
    return feature && map_get(&im->imports->intrinsics, key_of_text(feature, FEATURE_KEY)).number;
}

static const char *namespace_of(Type *type) {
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
           shape_of(v->im, type)->parts[0].type == IR_F32;
}

// IR_VOID for what no row can take.
static IrType type_for(const VectorCall *v, Type *type) {
    if (is_group_of_floats(v, type))
        return ir_vector_type(IR_F32, 4);
    return type->kind == TYPE_STRUCT ? lanes_of(type) : scalar_type(type);
}

static IrValue take_argument(VectorCall *v, uint32_t index) {
    Type *type = parameter_type(v->call, index);
    IrValue parts[MAX_PARTS] = {0};
    to_parts(v->im, v->call->args[index], type, parts);
    if (!is_group_of_floats(v, type))
        return as_type(v, parts[0], type_for(v, type));
    IrValue vector = ir_const(v->builder, type_for(v, type), 0);
    for (uint32_t i = 0; i < shape_of(v->im, type)->count; i++)
        vector = with_lane(v, vector, i, parts[i]);
    return vector;
}

static Type *leading_type(const Call *call) {
    for (uint32_t i = 0; i < call->count; i++)
        if (parameter_type(call, i)->kind == TYPE_STRUCT)
            return parameter_type(call, i);
    if (result_type(call)->kind == TYPE_STRUCT)
        return result_type(call);
    if (call->count)
        return parameter_type(call, 0);
    return call->method->owner->arguments.count ? call->method->owner : result_type(call);
}

static bool take_arguments(VectorCall *v) {
    Type *leading = leading_type(v->call), *result = result_type(v->call);
    v->count = v->call->count;
    v->type = type_for(v, leading);
    v->is_signed = is_signed_type(element_of(leading));
    v->result = type_for(v, result);
    if (v->count > MAX_LANES || (!v->type && leading->kind != TYPE_VOID) || (!v->result && result->kind != TYPE_VOID))
        return false;
    for (uint32_t i = 0; i < v->count; i++)
        if (!type_for(v, parameter_type(v->call, i)))
            return false;
    for (uint32_t i = 0; i < v->count; i++)
        v->values[i] = take_argument(v, i);
    return true;
}

static bool give_vector(VectorCall *v, Call *call, IrValue value) {
    Type *type = result_type(call);
    if (type->kind != TYPE_STRUCT)
        return type->kind == TYPE_VOID || give(v->im, call, value);
    const Shape *shape = shape_of(v->im, type);
    IrValue parts[MAX_PARTS] = {0};
    for (uint32_t i = 0; i < shape->count; i++)
        parts[i] = is_group_of_floats(v, type) ? lane_at(v, value, i) : as_type(v, value, shape->parts[i].type);
    return give_operand(call, from_parts(v->im, type, parts));
}

// ---- Expanding

// An instruction's control byte is part of its code, so one that is not constant chooses among all that there are.
static IrValue for_each_control(VectorCall *v) {
    enum { CONTROLS = 256, COMPARISON_MODES = 32 };
    IrBlockId cases[CONTROLS + 1] = {0}, done = new_block(v->im);
    IrValue results[CONTROLS] = {0};
    uint32_t count = parameter_type(v->call, v->count - 1)->is_enum ? COMPARISON_MODES : CONTROLS;
    IrValue control = convert_lanes(v, v->values[v->count - 1], IR_I32, false);
    check_that(v->im, ir_binary(v->builder, IR_ULT, control, const_i32(v->im, (int32_t)count)), "ArgumentOutOfRange");
    for (uint32_t i = 0; i < count; i++)
        cases[i] = new_block(v->im);
    ir_switch(v->builder, control, cases, count);
    for (uint32_t i = 0; i < count; i++) {
        ir_begin(v->builder, cases[i]);
        v->values[v->count - 1] = ir_const(v->builder, IR_I8, i);
        results[i] = as_type(v, v->row->expand(v), v->result);
        ir_jump(v->builder, done);
    }
    ir_begin(v->builder, done);
    return ir_phi(v->builder, v->result, results, cases, count);
}

static bool lacks_constant(const VectorCall *v) {
    return v->row->detail > 0 && v->row->detail & IMMEDIATE &&
           !ir_is_const(v->im->function, v->values[v->count - 1], NULL);
}

static const VectorRow *find_row(Importer *im, const VectorTable *table, const char *name) {
    return map_get(&im->imports->intrinsics, row_key(table, name)).pointer;
}

// Zero if no row applies. The choice among control bytes is large, so only the method's own body has it.
static IrValue try_rows(VectorCall *v, const VectorTable *table, const VectorRow *first) {
    for (v->row = first; v->row < table->rows + table->count && same_text(v->row->name, first->name); v->row++) {
        if (!(v->row->lanes & 1 << ir_lane_type(v->type)))
            continue;
        if (lacks_constant(v))
            return v->call->method == v->im->method ? for_each_control(v) : 0;
        IrValue result = v->row->expand(v);
        if (result)
            return result;
    }
    return 0;
}

static bool expand_portable(Importer *im, Call *call) {
    VectorCall v = {.im = im, .builder = im->builder, .call = call};
    const VectorRow *row = find_row(im, &portable_table, simple_name(call->method));
    IrValue result = row && take_arguments(&v) ? try_rows(&v, &portable_table, row) : 0;
    return result && give_vector(&v, call, result);
}

static bool expand_x86(Importer *im, Call *call) {
    VectorCall v = {.im = im, .builder = im->builder, .call = call};
    const char *name = call->method->name, *infix = strstr(name, "Scalar");
    const VectorRow *row = find_row(im, &x86_table, name);
    bool is_scalar = !row && infix;
    if (is_scalar)
        row = find_row(im, &x86_table,
                       arena_format(&im->arena, "%.*s%s", (int)(infix - name), name, infix + strlen("Scalar")));
    IrValue result = row && take_arguments(&v) ? try_rows(&v, &x86_table, row) : 0;
    if (result && is_scalar)
        result = with_lane(&v, v.values[0], 0, lane_at(&v, as_type(&v, result, v.type), 0));
    return result && give_vector(&v, call, result);
}

static bool throw_unsupported(Importer *im, Call *call) {
    check_that(im, ir_const(im->builder, IR_BOOL, false), "PlatformNotSupported");
    Type *type = result_type(call);
    return type->kind == TYPE_VOID || give_operand(call, load_from(im, frame_place(new_temporary(im, type)), type));
}

bool expand_vector_method(Importer *im, Call *call) {
    Method *method = call->method;
    const VectorClass *class = map_get(&im->imports->intrinsics, key_of(method->owner->definition, CLASS_KEY)).pointer;
    if (!class && !starts_with(namespace_of(method->owner), INTRINSICS))
        return false;
    class = class ? class : &unsupported;
    const char *name = simple_name(method);
    if (same_text(name, class->table == &x86_table ? "get_IsSupported" : "get_IsHardwareAccelerated"))
        return give_truth(im, call, cpu_has(im, class->feature));
    if (class->table == &portable_table && same_text(name, "get_IsSupported"))
        return give_truth(im, call, lanes_of(method->owner) != IR_VOID);
    if (class->table != &x86_table)
        return class->table && expand_portable(im, call);
    if (!cpu_has(im, class->feature))
        return throw_unsupported(im, call);
    if (expand_x86(im, call))
        return true;
    // A body that only calls itself stands for an instruction.
    if (method == im->method && im->body.code.size && !replacement_of(im->imports, method)) {
        Text spelled = {0};
        name_method(&spelled, method);
        failure_raise(FAILURE_UNSUPPORTED, "ilc has no instruction for %s", text_finish(&spelled, &im->arena));
    }
    return false;
}

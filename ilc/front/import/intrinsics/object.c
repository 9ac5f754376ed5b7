// What the class library would otherwise do by reflection or by boxing: `new T()`, default comparers and enums.
#include "ilc/front/import/arrays.h"
#include "ilc/front/import/calls.h"
#include "ilc/front/import/fields.h"
#include "ilc/front/import/intrinsics/expansion.h"
#include "ilc/front/import/objects.h"
#include "ilc/front/import/values.h"

static Method *default_constructor(Type *type) {
    if ((type->kind != TYPE_CLASS && type->kind != TYPE_STRUCT) || type->attributes & TYPE_ABSTRACT)
        return NULL;
    Method *constructor = type_find_method(type, ".ctor", 0);
    return constructor && (constructor->attributes & METHOD_ACCESS_MASK) == METHOD_PUBLIC ? constructor : NULL;
}

static bool has_default_constructor(Importer *im, Call *call) {
    return give_truth(im, call, default_constructor(call_generic_argument(call, 0)) != NULL);
}

static bool has_any_default_constructor(Importer *im, Call *call) {
    Type *type = call_generic_argument(call, 0);
    return give_truth(im, call, type->kind == TYPE_CLASS && type_find_method(type, ".ctor", 0));
}

static bool construct_by_default(Importer *im, Call *call) {
    Method *constructor = default_constructor(call_generic_argument(call, 0));
    return constructor && give_operand(call, construct_object(im, constructor, NULL));
}

// ---- Comparers

typedef struct {
    const char *interface, *suffix;
} ComparerFamily;

enum { ORDER, EQUALITY };
static const ComparerFamily families[] = {[ORDER] = {"System.IComparable`1", "Comparer`1"},
                                          [EQUALITY] = {"System.IEquatable`1", "EqualityComparer`1"}};

static Type *instance_of(Importer *im, const char *definition, Type *argument) {
    return type_instantiate(library_type(im->universe, definition), (TypeList){&argument, 1});
}

static bool implements_for_itself(Importer *im, Type *type, int family) {
    return type_is_assignable(type, instance_of(im, families[family].interface, type));
}

static Type *default_comparer_type(Importer *im, Type *type, int family) {
    if (family == EQUALITY && type_is(type, KNOWN_STRING))
        return library_type(im->universe, "System.Collections.Generic.StringEqualityComparer");
    const char *prefix = "Object";
    if (implements_for_itself(im, type, family))
        prefix = "Generic";
    else if (type->is_enum)
        prefix = "Enum";
    else if (nullable_argument(type))
        prefix = "Nullable";
    const char *name = arena_format(&im->arena, "System.Collections.Generic.%s%s", prefix, families[family].suffix);
    return instance_of(im, name, type_when_boxed(type));
}

static bool create_comparer(Importer *im, Call *call) {
    if (call->count != 0)
        return false;
    return give_operand(call,
                        allocate_object(im, default_comparer_type(im, call_generic_argument(call, 0), call->detail)));
}

// The exact type makes each call on the comparer direct.
static bool default_comparer(Importer *im, Call *call) {
    Field *field = required_field(call->method->owner, "<Default>k__BackingField");
    Place place = static_place(im, field);
    place.flags |= IR_NOT_NULL;
    Operand comparer = load_operand(im, place, field_type(field));
    comparer.type = default_comparer_type(im, call_generic_argument(call, 0), call->detail);
    comparer.is_exact = true;
    return give_operand(call, comparer);
}

static bool comparer_unless_struct(Importer *im, Call *call) {
    return type_is_value(call_generic_argument(call, 0)) && give_value(im, call, null_pointer(im));
}

// The class library has sorts that compare keys directly, but leaves choosing them to the compiler. Neither helper
// looks at `this`.
static bool sort_comparable(Importer *im, Call *call) {
    Type *helper = call->method->owner;
    if (!method_signature(call->method)->has_this || !implements_for_itself(im, helper->arguments.items[0], ORDER))
        return false;
    const char *name = arena_format(&im->arena, "System.Collections.Generic.Generic%s", helper->name);
    Method *method = library_method(im->universe, name, call->method->name, (int)call->count - 1);
    method = method_on(type_instantiate(method->owner, helper->arguments), method);
    return give_operand(call, call_method(im, method, call->args));
}

// ---- Enums

static bool integers_equal(Importer *im, Call *call) {
    return is_integer_type(call_generic_argument(call, 0)) &&
           give_value(im, call, ir_binary(im->builder, IR_EQ, call_argument(im, call, 0), call_argument(im, call, 1)));
}

static bool compare_enums(Importer *im, Call *call) {
    Type *underlying = primitive_type(im, call_generic_argument(call, 0)->kind);
    MethodList methods = type_methods(underlying);
    for (uint32_t i = 0; i < methods.count; i++) {
        Method *method = methods.items[i];
        if (same_text(method->name, "CompareTo") && method_signature(method)->params.items[0] == underlying) {
            Operand args[] = {scalar_operand(spill_operand(im, call->args[0], underlying)), call->args[1]};
            return give_operand(call, call_method(im, method, args));
        }
    }
    return false;
}

static bool has_flag(Importer *im, Call *call) {
    Type *type = call->args[0].boxed_as;
    if (!type || !is_integer_type(type) || call->args[1].boxed_as != type)
        return false;
    IrValue value = coerce_value(im, call->args[0].value, scalar_type(type));
    IrValue flag = coerce_value(im, call->args[1].value, scalar_type(type));
    return give_value(im, call, ir_binary(im->builder, IR_EQ, ir_binary(im->builder, IR_AND, value, flag), flag));
}

// ---- Others

static IrValue is_overridden(Importer *im, const Call *call, const char *name) {
    Method *method = library_method(im->universe, "System.IO.Stream", name, -1);
    return ir_binary(im->builder, IR_NE, virtual_code(im, call->args[0], method), code_address(im, method));
}

enum { READING, WRITING };

static bool overrides_begin_or_end(Importer *im, Call *call) {
    IrValue begin = is_overridden(im, call, call->detail == READING ? "BeginRead" : "BeginWrite");
    IrValue end = is_overridden(im, call, call->detail == READING ? "EndRead" : "EndWrite");
    return give_value(im, call, ir_binary(im->builder, IR_OR, begin, end));
}

static bool debug_break(Importer *im, Call *call) {
    (void)call;
    emit_intrinsic(im, "llvm.debugtrap", IR_VOID, NULL, 0);
    return true;
}

#define EQUALITY_HELPERS "Internal.IntrinsicSupport.EqualityComparerHelpers"

static const Intrinsic rows[] = {
    {"Ilc.Intrinsics", "HasDefaultConstructor", has_default_constructor, 0},
    {"Ilc.Intrinsics", "HasAnyDefaultConstructor", has_any_default_constructor, 0},
    {"Ilc.Intrinsics", "Construct", construct_by_default, 0},
    {"System.Collections.Generic.Comparer`1", "Create", create_comparer, ORDER},
    {"System.Collections.Generic.Comparer`1", "get_Default", default_comparer, ORDER},
    {"System.Collections.Generic.EqualityComparer`1", "Create", create_comparer, EQUALITY},
    {"System.Collections.Generic.EqualityComparer`1", "get_Default", default_comparer, EQUALITY},
    {"System.Collections.Generic.ArraySortHelper`1", "Sort", sort_comparable, 0},
    {"System.Collections.Generic.ArraySortHelper`1", "BinarySearch", sort_comparable, 0},
    {"System.Collections.Generic.ArraySortHelper`2", "Sort", sort_comparable, 0},
    {EQUALITY_HELPERS, "GetComparerForReferenceTypesOnly", comparer_unless_struct, 0},
    {EQUALITY_HELPERS, "EnumOnlyEquals", integers_equal, 0},
    {EQUALITY_HELPERS, "StructOnlyEquals", integers_equal, 0},
    {"Internal.IntrinsicSupport.ComparerHelpers", "EnumOnlyCompare", compare_enums, 0},
    {"System.Array", "GetLength", expand_array_length, 0},
    {"System.Enum", "HasFlag", has_flag, 0},
    {"System.IO.Stream", "HasOverriddenBeginEndRead", overrides_begin_or_end, READING},
    {"System.IO.Stream", "HasOverriddenBeginEndWrite", overrides_begin_or_end, WRITING},
    {"System.Diagnostics.Debug", "DebugBreak", debug_break, 0},
};

void load_object_intrinsics(Imports *imports) {
    add_intrinsics(imports, rows, COUNT_OF(rows));
}

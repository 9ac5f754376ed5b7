// Questions about types, which are answered while importing so that the branches for other types are never read.
#include "ilc/front/import/calls.h"
#include "ilc/front/import/intrinsics/expansion.h"
#include "ilc/front/import/objects.h"
#include "ilc/front/import/values.h"

// The type that `typeof` named, or NULL.
static Type *named_type(Importer *im, const Call *call, uint32_t index) {
    Operand operand = call->args[index];
    Symbol *symbol = operand.boxed_as ? NULL : symbol_in(im->function, operand.value, SYMBOL_TYPE_OBJECT);
    return symbol ? symbol->type : NULL;
}

static bool give_type(Importer *im, Call *call, Type *type) {
    return give_operand(call, type_object(im, type));
}

static bool type_from_handle(Importer *im, Call *call) {
    Symbol *table = symbol_in(im->function, call_argument(im, call, 0), SYMBOL_TYPE);
    return table && give_type(im, call, table->type);
}

static Operand type_handle(Importer *im, Type *type) {
    return handle_holding(im, KNOWN_TYPE_HANDLE, method_table_address(im, type));
}

static bool handle_of_type(Importer *im, Call *call) {
    Type *type = named_type(im, call, 0);
    return type && give_operand(call, type_handle(im, type));
}

static Method *type_finder(Importer *im) {
    return library_method(im->universe, "System.Type", "GetTypeFromMethodTable", 1);
}

static bool type_of_object(Importer *im, Call *call) {
    Operand object = call->args[0];
    if (object.boxed_as && !nullable_argument(object.boxed_as))
        return give_type(im, call, object.boxed_as);
    object = settle_box(im, object);
    if (object.is_exact) {
        check_not_null(im, object.value);
        return give_type(im, call, object.type);
    }
    Operand table = scalar_operand(load_method_table(im, coerce_value(im, object.value, IR_PTR)));
    return give_operand(call, call_method(im, type_finder(im), &table));
}

// The MethodTable of a type that came from `typeof` or straight from GetType(), or zero.
static IrValue table_behind(Importer *im, const Call *call, uint32_t index) {
    Type *type = named_type(im, call, index);
    if (type)
        return method_table_address(im, type);
    IrInstr made = *ir_instr(im->function, call->args[index].value);
    Symbol *callee =
        made.op == IR_CALL ? symbol_in(im->function, ir_values(im->function, &made)[0], SYMBOL_CODE) : NULL;
    return callee && callee->method == type_finder(im) ? ir_values(im->function, &made)[1] : 0;
}

static bool is_used(Importer *im, IrValue value) {
    vec_each (operand, &im->stack)
        if (operand->value == value)
            return true;
    for (IrValue later = value + 1; later < im->function->instrs.count; later++) {
        const IrInstr *instr = ir_instr(im->function, later);
        for (uint32_t i = 0; i < instr->value_count; i++)
            if (ir_values(im->function, instr)[i] == value)
                return true;
    }
    return false;
}

// The call that finds the Type of a MethodTable has no side effect, so it is removed if only the comparison used it.
static void drop_if_unused(Importer *im, IrValue value) {
    IrInstr *made = ir_instr(im->function, value);
    if (made->op == IR_CALL && value >= im->function->blocks.items[im->builder->block].first && !is_used(im, value))
        *made = (IrInstr){.op = IR_NOP};
}

static bool compare_types(Importer *im, Call *call) {
    IrOp op = (IrOp)call->detail;
    Type *left = named_type(im, call, 0), *right = named_type(im, call, 1);
    if (left && right)
        return give_truth(im, call, (left == right) == (op == IR_EQ));
    IrValue left_table = table_behind(im, call, 0), right_table = table_behind(im, call, 1);
    if (left_table && right_table) {
        drop_if_unused(im, call->args[0].value);
        drop_if_unused(im, call->args[1].value);
        return give_value(im, call, ir_binary(im->builder, op, left_table, right_table));
    }
    // Types are compared by address, unless both might be the program's own subclasses of Type, which need Equals.
    IrValue first = call_argument(im, call, 0), second = call_argument(im, call, 1);
    if (!left_table && !right_table && first != null_pointer(im) && second != null_pointer(im))
        return false;
    return give_value(im, call, ir_binary(im->builder, op, first, second));
}

typedef enum {
    IS_VALUE_TYPE,
    IS_ENUM,
    IS_PRIMITIVE,
    IS_BYREF_LIKE,
    IS_GENERIC,
    IS_INTERFACE,
    IS_ARRAY,
    IS_POINTER,
    HOLDS_REFERENCES,
    IS_BITWISE_EQUATABLE
} Question;

static bool answer(Type *type, Question question) {
    switch (question) {
    case IS_VALUE_TYPE: return type_is_value(type);
    case IS_ENUM: return type->is_enum;
    case IS_PRIMITIVE: return !type->is_enum && (is_integer_type(type) || is_float_type(type));
    case IS_BYREF_LIKE: return type->kind == TYPE_STRUCT && type_is_byref_like(type);
    case IS_GENERIC: return type->arguments.count > 0;
    case IS_INTERFACE: return type->kind == TYPE_INTERFACE;
    case IS_ARRAY: return type_is_array(type);
    case IS_POINTER: return type->kind == TYPE_POINTER;
    case HOLDS_REFERENCES:
        return type_holds_references(type) || (type->kind == TYPE_STRUCT && type_layout(type)->has_byrefs);
    default:
        return is_integer_type(type) ||
               (type->module == universe_corelib(type->universe) && type_is_named(type, "System.Text", "Rune"));
    }
}

static bool ask_type(Importer *im, Call *call) {
    Type *type = named_type(im, call, 0);
    return type && !type->is_open && give_truth(im, call, answer(type, (Question)call->detail));
}

static bool ask_generic_argument(Importer *im, Call *call) {
    return give_truth(im, call, answer(call_generic_argument(call, 0), (Question)call->detail));
}

static bool is_ordinary(const Type *type) {
    return type && !type->is_open && type->kind != TYPE_VOID && type->kind <= TYPE_ARRAY;
}

// The detail says which argument is the target.
static bool is_assignable(Importer *im, Call *call) {
    Type *target = named_type(im, call, (uint32_t)call->detail), *source = named_type(im, call, !call->detail);
    return is_ordinary(target) && is_ordinary(source) &&
           give_truth(im, call, nullable_argument(target) == source || type_is_assignable(source, target));
}

static bool underlying_type(Importer *im, Call *call) {
    Type *type = named_type(im, call, 0);
    return is_ordinary(type) && type->is_enum && give_type(im, call, primitive_type(im, type->kind));
}

static bool underlying_of_nullable(Importer *im, Call *call) {
    Type *type = named_type(im, call, 0);
    if (!is_ordinary(type))
        return false;
    return nullable_argument(type) ? give_type(im, call, nullable_argument(type))
                                   : give_value(im, call, null_pointer(im));
}

static bool generic_definition(Importer *im, Call *call) {
    Type *type = named_type(im, call, 0);
    return is_ordinary(type) && type->arguments.count && give_type(im, call, type->definition);
}

// System.TypeCode numbers the primitives from Boolean to UInt64 in the order of TypeKind.
static bool type_code(Importer *im, Call *call) {
    enum { CODE_BOOLEAN = 3, CODE_SINGLE = 13 };
    Type *type = named_type(im, call, 0);
    if (is_ordinary(type) && type->kind <= TYPE_U64)
        return give_value(im, call, const_i32(im, CODE_BOOLEAN + (int32_t)type->kind - TYPE_BOOL));
    return type && is_float_type(type) &&
           give_value(im, call, const_i32(im, CODE_SINGLE + (int32_t)type->kind - TYPE_F32));
}

static bool table_of_argument(Importer *im, Call *call) {
    return give_value(im, call, method_table_address(im, call_generic_argument(call, 0)));
}

static bool table_of_object(Importer *im, Call *call) {
    return give_value(im, call, load_method_table(im, call_argument(im, call, 0)));
}

static bool constant_truth(Importer *im, Call *call) {
    return give_truth(im, call, call->detail);
}

// ---- Methods that must know who calls them

static bool executing_assembly(Importer *im, Call *call) {
    // The type that holds a DynamicMethod belongs to no assembly, so there the frame must answer.
    if (call->method == im->method || (im->imports->setup.has_engine && im->method->owner->row == 1))
        return false;
    Operand handle = type_handle(im, im->method->owner->definition);
    Method *helper =
        library_method(im->universe, "Internal.Runtime.CompilerHelpers.ReflectionHelpers", "GetExecutingAssembly", 1);
    return give_operand(call, call_method(im, helper, &handle));
}

// The helpers take the name, the calling assembly, perhaps two resolvers, and then two options that default to false.
static bool type_by_name(Importer *im, Call *call) {
    if (method_signature(call->method)->has_this || im->method->owner == call->method->owner)
        return false;
    const char *assembly = im->method->owner->module->name;
    Operand no = scalar_operand(const_i32(im, false));
    Operand args[] = {call->args[0], string_operand(im, assembly, strlen(assembly)), no, no, no, no};
    for (uint32_t i = 1; i < call->count; i++)
        args[i + 1] = call->args[i];
    bool has_resolvers = call->count > 1 && call_parameter_type(call, 1)->kind != TYPE_BOOL;
    Method *helper = library_method(im->universe, "Internal.Runtime.CompilerHelpers.ReflectionHelpers",
                                    has_resolvers ? "ExtensibleGetType" : "GetType", -1);
    return give_operand(call, call_method(im, helper, args));
}

#define TYPE "System.Type"
#define RUNTIME_TYPE "System.RuntimeType"
#define HELPERS "System.Runtime.CompilerServices.RuntimeHelpers"

// A virtual call on what `typeof` gives has become a direct one to RuntimeType's override.
static const Intrinsic rows[] = {
    {TYPE, "GetTypeFromHandle", type_from_handle, 0},
    {TYPE, "op_Equality", compare_types, IR_EQ},
    {TYPE, "op_Inequality", compare_types, IR_NE},
    {TYPE, "get_IsValueType", ask_type, IS_VALUE_TYPE},
    {TYPE, "get_IsPrimitive", ask_type, IS_PRIMITIVE},
    {TYPE, "get_IsInterface", ask_type, IS_INTERFACE},
    {TYPE, "get_IsArray", ask_type, IS_ARRAY},
    {TYPE, "get_IsPointer", ask_type, IS_POINTER},
    {TYPE, "IsAssignableTo", is_assignable, 1},
    {TYPE, "GetTypeCode", type_code, 0},
    {TYPE, "GetType", type_by_name, 0},
    {RUNTIME_TYPE, "get_TypeHandle", handle_of_type, 0},
    {RUNTIME_TYPE, "get_IsEnum", ask_type, IS_ENUM},
    {RUNTIME_TYPE, "get_IsActualEnum", ask_type, IS_ENUM},
    {RUNTIME_TYPE, "get_IsByRefLike", ask_type, IS_BYREF_LIKE},
    {RUNTIME_TYPE, "get_IsGenericType", ask_type, IS_GENERIC},
    {RUNTIME_TYPE, "IsAssignableFrom", is_assignable, 0},
    {RUNTIME_TYPE, "GetEnumUnderlyingType", underlying_type, 0},
    {RUNTIME_TYPE, "GetGenericTypeDefinition", generic_definition, 0},
    {"System.Enum", "GetUnderlyingType", underlying_type, 0},
    {"System.Nullable", "GetUnderlyingType", underlying_of_nullable, 0},
    {"System.Object", "GetType", type_of_object, 0},
    {"System.Reflection.Assembly", "GetExecutingAssembly", executing_assembly, 0},
    {HELPERS, "IsReferenceOrContainsReferences", ask_generic_argument, HOLDS_REFERENCES},
    {HELPERS, "IsBitwiseEquatable", ask_generic_argument, IS_BITWISE_EQUATABLE},
    {HELPERS, "GetMethodTable", table_of_object, 0},
    // Importing sees no caller's constants, and the general code is always right.
    {HELPERS, "IsKnownConstant", constant_truth, false},
    {"Internal.Runtime.MethodTable", "Of", table_of_argument, 0},
    {"Internal.Runtime.MethodTable", "get_SupportsRelativePointers", constant_truth, true},
};

void load_type_intrinsics(Imports *imports) {
    add_intrinsics(imports, rows, COUNT_OF(rows));
}

// The program's types, methods and fields: one object for each, made on first mention and compared by address.
//
// Every instantiation is its own object. Any thread may call anything here, and anything may fail (see
// support/failure.h). The members of the structs are valid from creation; all else is loaded when a function asks for
// it.
#ifndef ILC_FRONT_TYPES_TYPES_H
#define ILC_FRONT_TYPES_TYPES_H

#include "ilc/front/metadata/metadata.h"
#include "support/failure.h"
#include "support/map.h"
#include "support/text.h"

typedef struct Universe Universe;
typedef struct Module Module;
typedef struct Type Type;
typedef struct Method Method;
typedef struct Field Field;

typedef struct {
    Type *const *items;
    uint32_t count;
} TypeList;
typedef struct {
    Method *const *items;
    uint32_t count;
} MethodList;
typedef struct {
    Field *const *items;
    uint32_t count;
} FieldList;

// What !n and !!n stand for.
typedef struct {
    TypeList type_arguments, method_arguments;
} GenericContext;

typedef enum {
    // Primitives. An enum has its underlying type's kind. These values are the class library's element types.
    TYPE_VOID = 1,
    TYPE_BOOL,
    TYPE_CHAR,
    TYPE_I8,
    TYPE_U8,
    TYPE_I16,
    TYPE_U16,
    TYPE_I32,
    TYPE_U32,
    TYPE_I64,
    TYPE_U64,
    TYPE_NINT,
    TYPE_NUINT,
    TYPE_F32,
    TYPE_F64,
    TYPE_STRUCT = 16,
    TYPE_CLASS = 20,
    TYPE_INTERFACE = 21,
    TYPE_RECTANGULAR_ARRAY = 23,
    TYPE_ARRAY = 24,
    TYPE_BYREF,
    TYPE_POINTER,
    TYPE_FUNCTION_POINTER,
    TYPE_PARAMETER, // !index
    TYPE_METHOD_PARAMETER
} TypeKind;

typedef struct {
    Type *result;
    TypeList params; // without `this`
    bool has_this;
    bool is_unmanaged; // any native calling convention
    bool is_vararg;
    bool suppresses_transition; // CallConvSuppressGCTransition
} Signature;

struct Module {
    Universe *universe;
    const char *name, *path;
    bool is_framework; // the class library and ilc's support assembly
    Metadata *metadata;
    struct ModuleState *state;
};

struct Type {
    Universe *universe;
    TypeKind kind;
    bool is_enum;
    bool is_open;   // a generic definition, or mentions a parameter
    uint32_t depth; // of nesting in arguments and elements; zero for a plain type

    // For types with a TypeDef row, and their instantiations:
    Module *module;
    uint32_t row, attributes;
    const char *namespace_name, *name; // the name keeps its "`1"
    Type *definition;                  // itself unless it is an instantiation
    uint32_t parameter_count;          // of the definition
    TypeList arguments;                // empty on a definition, whose members mention TYPE_PARAMETERs

    Type *element;              // of an array, pointer or byref
    uint32_t rank;              // of an array; the index of a parameter
    const Signature *signature; // of a function pointer
    struct TypeState *state;
};

typedef enum {
    METHOD_DECLARED, // has a MethodDef row
    // The rest are made by the compiler:
    METHOD_ARRAY_ACCESSOR, // .ctor, Get, Set or Address of an array type, by name
    METHOD_UNBOXING_STUB,  // takes a box for `this`, and calls `target`
    METHOD_FILTER,         // the filter of clause `number` in `target`
    METHOD_ORIGINAL,       // the class library's own body of `target`, which runtime/managed replaces
    METHOD_DELEGATE_THUNK, // thunk `number` of the delegate type `owner`, or of several (implicit.h)
    METHOD_SELECTOR,       // has no code, and stands for a virtual method that no type declares (implicit.h)
    METHOD_FIELD_HELPER,   // ValueType.__GetFieldHelper for `owner`
    METHOD_NATIVE_CALL,    // calls native code with this signature; the last parameter is the address
    METHOD_NATIVE_ENTRY,   // what native code calls to reach `target`
    METHOD_NO_TARGET,      // stands in a slot that has no single implementation; `number` is a Resolution
    METHOD_INVOKE_THUNK,   // calls code of the signature of `target` with arguments that reflection has gathered
    METHOD_STATIC_LOCATOR, // runs the static constructor of `owner`, and gives the address of its field `number` - 1
    METHOD_DISPATCHER,     // calls `target` virtually, for a delegate that takes the object as an argument
    METHOD_STARTUP,
    METHOD_KIND_COUNT
} MethodKind;

struct Method {
    Type *owner;
    MethodKind kind;
    const char *name;
    uint32_t row;
    uint16_t attributes, implementation; // ECMA-335 II.23.1.10 and 11
    Method *definition;       // on the owner's definition, and without arguments; itself if nothing is generic
    uint32_t parameter_count; // generic parameters of its own
    TypeList arguments;
    Method *target;
    uint32_t number;
    struct MethodState *state;
};

struct Field {
    Type *owner;
    const char *name;
    uint32_t row;
    uint16_t attributes;
    struct FieldState *state;
};

// ---- The universe

// Types of CoreLib that the compiler knows. The primitives are found by universe_primitive.
// clang-format off
#define KNOWN_TYPES(X) \
    X(OBJECT, "System.Object") \
    X(STRING, "System.String") \
    X(VALUE_TYPE, "System.ValueType") \
    X(ENUM, "System.Enum") \
    X(ARRAY, "System.Array") \
    X(GENERIC_ARRAY, "System.Array`1") \
    X(DELEGATE, "System.Delegate") \
    X(MULTICAST_DELEGATE, "System.MulticastDelegate") \
    X(NULLABLE, "System.Nullable`1") \
    X(TYPE, "System.Type") \
    X(RUNTIME_TYPE, "System.RuntimeType") \
    X(EXCEPTION, "System.Exception") \
    X(TYPED_REFERENCE, "System.TypedReference") \
    X(TYPE_HANDLE, "System.RuntimeTypeHandle") \
    X(METHOD_HANDLE, "System.RuntimeMethodHandle") \
    X(FIELD_HANDLE, "System.RuntimeFieldHandle") \
    X(VECTOR, "System.Numerics.Vector`1") \
    X(VECTOR64, "System.Runtime.Intrinsics.Vector64`1") \
    X(VECTOR128, "System.Runtime.Intrinsics.Vector128`1") \
    X(VECTOR256, "System.Runtime.Intrinsics.Vector256`1") \
    X(VECTOR512, "System.Runtime.Intrinsics.Vector512`1") \
    X(METHOD_TABLE, "Internal.Runtime.MethodTable")
// clang-format on
#define KNOWN_TYPE_NAME(id, name) KNOWN_##id,
typedef enum { KNOWN_TYPES(KNOWN_TYPE_NAME) KNOWN_TYPE_COUNT } KnownType;
#undef KNOWN_TYPE_NAME

// What the processor decides about types.
typedef struct {
    uint32_t size;                // of Vector<T>, in bytes
    uint32_t narrowest, widest;   // the vectors that are one value in the IR, and not their fields
    uint32_t strictest_alignment; // a vector is aligned to its size, up to this
} VectorSetup;

typedef struct {
    void *context;
    // The file of an assembly, or NULL.
    const char *(*find_assembly)(void *context, const char *name, bool *is_framework);
    VectorSetup vectors;
    // How deep types may nest, if not 200. The compiler must stop generics that grow for ever; a running program stops
    // itself.
    uint32_t max_type_depth;
    // If set, it is asked in place of find_assembly. It gives a module from universe_add, or NULL.
    Module *(*open_assembly)(void *context, Universe *universe, const char *name);
} UniverseSetup;

Universe *universe_new(UniverseSetup setup); // loads CoreLib, and refuses another major version than 10
void universe_free(Universe *universe);
Module *universe_open(Universe *universe, const char *path, bool is_framework); // then also found by its name
Module *universe_module(Universe *universe, const char *name);                  // NULL if there is no such assembly
// Makes a module that no name finds. The universe takes the metadata over, even if this fails.
Module *universe_add(Universe *universe, Metadata *metadata, bool is_framework);
Module *universe_corelib(Universe *universe);
VectorSetup universe_vectors(const Universe *universe);
Type *universe_known(Universe *universe, KnownType which);
Type *universe_primitive(Universe *universe, TypeKind kind);
// The memory is zeroed, and lasts as long as the universe.
void *universe_allocate(Universe *universe, size_t size);

// ---- What ilc itself relies on: in Ilc.Support if the type's name starts with "Ilc.", and otherwise in CoreLib.
// These fail if it is not there.

Module *library_module(Universe *universe, const char *type_name);
Type *library_type(Universe *universe, const char *full_name);
Method *library_method(Universe *universe, const char *type_name, const char *name, int param_count); // -1 for any

// ---- Finding things. The `find` functions give NULL for what does not exist; tokens fail.

Type *module_find_type(Module *module, const char *full_name); // "Name.Space.Outer+Inner"; follows forwarders
// A name as attributes and Type.GetType spell it, with arguments, arrays and an assembly. Tries `home`, then CoreLib.
Type *module_find_type_by_spelling(Module *home, const char *spelling);
Type *module_type(Module *module, uint32_t token, GenericContext context);
Method *module_method(Module *module, uint32_t token, GenericContext context);
Field *module_field(Module *module, uint32_t token, GenericContext context);
bool module_token_is_field(Module *module, uint32_t token);
const Signature *module_call_signature(Module *module, uint32_t token, GenericContext context); // for calli
Method *module_entry_point(Module *module);                                                     // or NULL
bool module_disables_optimization(Module *module); // by its DebuggableAttribute, in either form

typedef struct {
    Type *type;
    bool is_pinned;
} Local;
typedef VEC(Local) Locals;
void module_locals(Module *module, uint32_t token, GenericContext context, Locals *locals);

// A custom attribute's blob after its prolog. `token` is a TypeDef, MethodDef, Field, Property, Param or Assembly.
bool module_find_attribute(Module *module, uint32_t token, const char *full_name, Blob *arguments);
bool type_has_attribute(Type *type, const char *full_name);
bool method_has_attribute(Method *method, const char *full_name);
bool field_has_attribute(Field *field, const char *full_name);

// ---- Types

Type *type_instantiate(Type *definition, TypeList arguments); // copies the list
Type *type_array(Type *element);
Type *type_rectangular_array(Type *element, uint32_t rank);
Type *type_byref(Type *element);
Type *type_pointer(Type *element);
Type *type_function_pointer(const Signature *signature);
Type *type_parameter(Universe *universe, TypeKind kind, uint32_t index);
Type *type_substitute(Type *type, GenericContext context);
const Signature *signature_intern(Universe *universe, Signature signature); // equal ones are one object

static inline bool type_is_value(const Type *type) {
    return type->kind <= TYPE_STRUCT;
}
static inline bool type_is_array(const Type *type) {
    return type->kind == TYPE_ARRAY || type->kind == TYPE_RECTANGULAR_ARRAY;
}
static inline bool type_is_reference(const Type *type) {
    return type->kind >= TYPE_CLASS && type->kind <= TYPE_ARRAY;
}

bool type_is(const Type *type, KnownType known); // that type, or an instantiation of it
bool type_is_named(const Type *type, const char *namespace_name, const char *name);
bool type_is_delegate(Type *type);
bool type_casts_dynamically(Type *type); // it implements IDynamicInterfaceCastable
bool type_is_byref_like(Type *type);
bool type_is_variant(Type *type); // its definition has an `in` or `out` parameter
// No object of another type can stand for it: a value type, a sealed class that is not variant, or an array of a sealed
// class or of a struct (never of integers or enums, whose arrays mix).
bool type_is_exact(Type *type);
uint16_t type_parameter_attributes(Type *definition, uint32_t index); // II.23.1.7

Type *type_base(Type *type);      // NULL for Object, interfaces and pointers; Array for arrays
Type *type_enclosing(Type *type); // a definition, or NULL
// All of them, inherited ones first, each once. T[] has IList<T> and its like.
TypeList type_interfaces(Type *type);
bool type_derives_from(Type *type, Type *base); // or is it
// Whether an object of type `from` (boxed, if a value type) passes a cast to `to`, as on the JIT: with variance, array
// covariance and arrays of same-sized integers and enums. Nullable gets no special treatment.
bool type_is_assignable(Type *from, Type *to);

// Fails unless the type loads, with its arguments, elements, bases and interfaces, and theirs in turn.
void type_load_closure(Type *type);

MethodList type_methods(Type *type); // declared, in row order
FieldList type_fields(Type *type);   // declared, in row order, statics and literals included
Method *type_find_method(Type *type, const char *name, int param_count); // the first declared; -1 for any count
Field *type_find_field(Type *type, const char *name);                    // declared or inherited
Method *type_array_accessor(Type *array, const char *name, uint32_t param_count); // .ctor, Get, Set or Address
Method *type_static_constructor(Type *type);
Method *type_finalizer(Type *type); // NULL unless something overrides Object.Finalize

// ---- Layout, as on the JIT for whatever a program can observe

enum { MAX_TYPE_SIZE = 1 << 30 }; // so that the sum of two sizes or offsets cannot overflow 32 bits

typedef struct {
    uint32_t size, alignment; // as a local, field or element: 8 for a reference
    uint32_t fields_size;     // the bytes of a class's instance fields, inherited ones included; a value type's size
    bool has_references;      // among those fields, object references only
    bool has_byrefs;
    bool is_irregular; // its fields do not account for its bytes: explicit layout or size, an inline array, a vector
} Layout;

const Layout *type_layout(Type *type);
// Whether a value of the type is or holds an object reference.
bool type_holds_references(Type *type);
// Sets bit n for each word n that holds a reference, in a value type or in a class's fields. `bitmap` starts zeroed.
void type_reference_words(Type *type, uint64_t *bitmap);

Field *field_on(Type *owner, Field *field); // the same row, on another instantiation of its type
Type *field_type(Field *field);
uint32_t field_offset(Field *field); // from the start of a value, or from an object's address
bool field_is_thread_static(Field *field);
bool field_initial_bytes(Field *field, Blob *bytes); // for a field with an RVA
bool field_constant(Field *field, Blob *bytes);      // for a literal

// ---- Methods

const Signature *method_signature(Method *method);
Method *method_instantiate(Method *method, TypeList arguments); // copies the list
Method *method_on(Type *owner, Method *method);                 // the same row, on another instantiation of its type
GenericContext method_context(const Method *method);
// Interned by kind, owner, target, number and signature. The name is copied. It has no attributes but `static`.
Method *method_synthesize(MethodKind kind, Type *owner, Method *target, uint32_t number, const char *name,
                          const Signature *signature);
Method *method_unboxing_stub(Method *method);

// ---- Virtual calls (ECMA-335 II.10.3 and II.12.2, and the runtime's later additions)

// The virtual method that first declared the class slot that this one overrides by name; itself if there is none.
Method *method_slot(Method *method);

typedef enum { RESOLVED, RESOLUTION_MISSING, RESOLUTION_ABSTRACT, RESOLUTION_AMBIGUOUS } Resolution;

// What a virtual, interface, generic virtual or static virtual call to `method` runs on `type`: with explicit
// overrides, covariant returns, re-implemented interfaces, default methods and variance. On T[], the generic interfaces
// lead to Array<U>, where U is the argument of the interface called. A value type's own method is given as it is,
// unboxed.
Resolution method_resolve(Method *method, Type *type, Method **target);

#endif

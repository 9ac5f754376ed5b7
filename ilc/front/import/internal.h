// What the parts of the importer share.
//
// The evaluation stack holds Operands. A small struct is its scalars, so that it can live in registers; a large one is
// the address of a private copy. Arguments and locals are slots, which ir_simplify later turns into values.
#ifndef ILC_FRONT_IMPORT_INTERNAL_H
#define ILC_FRONT_IMPORT_INTERNAL_H

#include <pthread.h>

#include "codegen/ir/builder.h"
#include "ilc/front/import/aliases.h"
#include "ilc/front/import/import.h"

enum { MAX_PARTS = 6 };

// How a type travels: as these scalars, or in memory.
typedef struct {
    bool in_memory;
    bool is_chunked; // the parts are plain words, not the fields
    uint32_t count;
    struct {
        uint32_t offset;
        IrType type;
        bool is_reference;
    } parts[MAX_PARTS];
} Shape;

typedef struct {
    union {
        IrValue value; // IR_I32, IR_I64, a float or IR_PTR; for a struct in memory, its address
        IrValue parts[MAX_PARTS];
    };
    bool is_struct;
    // A struct's type. Of anything else, what is known, or NULL: an object's declared type, or a byref type.
    Type *type;
    bool is_exact;  // the object's type is exactly `type`
    uint32_t alias; // of what a byref points at: see Place
    // The operand is a value of this type whose `box` has been put off, since most boxes are only tested or unboxed.
    Type *boxed_as;
    Method *method; // what ldftn or ldtoken named
    Field *field;   // what ldtoken named
} Operand;

// Somewhere in memory. Each scalar's alias class is `alias` plus its own type, unless that is IR_ALIAS_ANY.
typedef struct {
    IrValue address;
    uint32_t alias;
    uint16_t flags;
    Field *field;
} Place;

typedef struct {
    Type *type;
    IrValue address;
    bool is_pinned;
} Variable;

typedef struct Importer Importer;

// A call whose arguments, `this` first, have left the stack. Boxes among them may still be put off.
typedef struct {
    Method *method;
    Operand *args;
    uint32_t count;
    Operand result;
    int detail; // from the intrinsic's row
} Call;

// Expands a call in place, or answers false before it has emitted anything that matters.
typedef bool Expand(Importer *im, Call *call);

typedef struct {
    const char *type, *method; // every overload
    Expand *expand;
    int detail;
} Intrinsic;

// The rare features that the program's own assemblies mention.
typedef struct {
    bool has_lower_bounds;  // arrays whose indices do not start at zero
    bool has_dynamic_casts; // IDynamicInterfaceCastable, or an interface that serves one
    bool has_own_castables; // and not only the framework's ComObject, which claims none of the framework's interfaces
    VEC(Type *) dynamic_implementations;
    Map extended_layouts; // a set of the classes that one with a layout derives from
} Census;

struct Imports {
    ImportSetup setup;
    Census census;
    Arena arena;
    Map replacements;    // Method, by the definition that it replaces
    Map intrinsics;      // Intrinsic, by definition
    Map runtime_exports; // CoreLib's Method, by the name that it exports
    Map substitutions;   // one more than the constant that a definition or a field gives
    VEC(Export) exports;
    pthread_mutex_t lock; // for what follows
    Map exposed;          // a set of fields and classes
    Map constants;        // what tiny methods return
};

struct Importer {
    Imports *imports;
    Universe *universe;
    Importer *asker; // wants to know whether this method returns a constant
    Method *method;
    Method *source;         // whose IL is read
    const Failure *failure; // which the body only throws
    GenericContext context;
    Arena arena;
    Map shapes, throwers;

    IrBuilder *builder;
    IrFunction *function;
    const Signature *signature;
    IrValue result_buffer;
    Operand *params; // as they arrived, `this` first
    uint32_t param_count;

    MethodBody body;
    Locals local_types;
    VEC(Variable) arguments, locals;
    VEC(Operand) stack;
    struct Flow *flow;
    bool keeps_frame; // it pins or allocates on the stack, so as on the JIT it makes no tail call
    bool has_stopped; // the last instruction never completes
    // Where paths bring an int32 and a native int, or a float and a double, importing starts again with the wider type.
    Map *widened;
    bool must_restart;

    // Prefixes of the next instruction.
    Type *constrained;
    bool is_volatile, is_tail, is_readonly;
};

// ---- values.c

const Shape *shape_of(Importer *im, Type *type);
IrType scalar_type(const Type *type); // of anything but a struct
uint32_t size_of(Type *type);
Type *primitive(Importer *im, TypeKind kind);
Type *known(Importer *im, KnownType which);

IrValue const_i32(Importer *im, int32_t number);
IrValue const_i64(Importer *im, int64_t number);
IrValue null_pointer(Importer *im);
IrValue address_of(Importer *im, Symbol *symbol);
IrValue code_of(Importer *im, Method *method);
IrType type_of_value(Importer *im, IrValue value);
// As IL converts without being asked: integers are cut or sign-extended, and pointers are integers.
IrValue coerce(Importer *im, IrValue value, IrType type);
IrValue inside(Importer *im, IrValue object, IrValue bytes); // an address within a checked object
IrValue new_temporary(Importer *im, Type *type);
IrBlockId new_block(Importer *im); // in the current region
void need(Importer *im, Symbol *symbol);

Operand scalar(IrValue value);
Operand truth_value(Importer *im, IrValue condition);
Operand object_of_type(IrValue value, Type *type);
Operand string_operand(Importer *im, const char *utf8, size_t size);
// Between an operand and the scalars of its shape.
Operand from_parts(Importer *im, Type *type, const IrValue *parts);
void to_parts(Importer *im, Operand operand, Type *type, IrValue *parts);

Place place_at(Importer *im, Operand pointer, Type *type); // takes the volatile prefix
Place frame_place(IrValue address);
Operand load_from(Importer *im, Place place, Type *type);
void store_to(Importer *im, Place place, Type *type, Operand operand);
void zero_at(Importer *im, Place place, Type *type);
IrValue spill(Importer *im, Operand operand, Type *type); // the address of a private copy

void push(Importer *im, Operand operand);
Operand pop(Importer *im);
Operand pop_unboxed(Importer *im); // leaves a box put off
IrValue pop_as(Importer *im, IrType type);
_Noreturn void invalid_program(Importer *im, const char *fault);

// ---- frame.c

void begin_function(Importer *im);
void declare_variables(Importer *im);
void emit_return(Importer *im, Operand result);
void release_pins(Importer *im);

// ---- flow.c

void import_il(Importer *im);

// ---- objects.c

void check_that(Importer *im, IrValue condition, const char *exception); // as in "Overflow"
void check_not_null(Importer *im, IrValue pointer);
void check_fault(Importer *im, Place place); // a null check, where no access is sure to make it
IrValue method_table(Importer *im, Type *type);
IrValue method_table_of(Importer *im, IrValue object);
IrValue length_of(Importer *im, IrValue array); // of a string or a T[]
Operand type_object(Importer *im, Type *type);
Operand allocate_object(Importer *im, Type *type);
Operand box_later(Operand operand, Type *type);
Operand settle(Importer *im, Operand operand); // makes the box that was put off
IrValue is_not_null(Importer *im, Operand operand);
IrValue is_instance(Importer *im, IrValue object, Type *type); // by its type alone
IrValue unbox_address(Importer *im, Operand object, Type *type);
Operand unbox_any(Importer *im, Operand object, Type *type);
// Forgets the class that a `new` in the user's code gave an object. The graph then shows virtual calls and type tests
// as the source has them, whether or not the C# compiler kept a local. The optimiser folds them.
Operand as_written(const Importer *im, Operand object);
Type *nullable_argument(Type *type); // or NULL

// ---- fields.c

Place field_place(Importer *im, Operand owner, Field *field);
Place static_place(Importer *im, Field *field);
Field *required_field(Type *type, const char *name);
void initialize_type(Importer *im, Type *type);
void initialize_on_entry(Importer *im);

// ---- arrays.c

Operand new_array(Importer *im, Type *element, IrValue length);
Place element_place(Importer *im, IrValue array, IrValue index, Type *element);
void store_element(Importer *im, Operand array, IrValue index, Type *element, Operand value);
IrValue element_count_of(Importer *im, IrValue array); // of an array of any rank, and so unsigned
bool expand_element_count(Importer *im, Call *call);   // Array.Length
bool expand_array_length(Importer *im, Call *call);    // Array.GetLength, if the rank and the dimension are known
bool expand_array_accessor(Importer *im, Call *call);

// ---- calls.c

Type *this_type(Method *method);
Operand call_code(Importer *im, IrValue code, const Signature *signature, Operand *args, uint16_t flags);
Operand call_method(Importer *im, Method *method, Operand *args); // directly, expanding intrinsics
Operand call_virtual(Importer *im, Method *method, Operand *args);
Operand call_constrained(Importer *im, Type *type, Method *method, Operand *args);
IrValue look_up(Importer *im, IrValue object, Method *selector);
IrValue virtual_code(Importer *im, Operand object, Method *method);
Operand construct(Importer *im, Method *constructor, const Operand *args);
Method *instantiate_with(Method *method, Type *argument);
Operand call_helper(Importer *im, const char *name, Type *argument, Operand *args); // of Ilc.Compiler
bool expand_call(Importer *im, Call *call); // in place, if the compiler knows the method

// ---- delegates.c, stubs.c, accessors.c, native*.c, marshal*.c: bodies that the compiler supplies

bool expand_delegate_method(Importer *im, Call *call);
Operand construct_delegate(Importer *im, Type *type, Operand target, Operand code);
void build_delegate_thunk(Importer *im);
void build_dispatcher(Importer *im);
bool is_get_thunk(const Method *method);
void build_unboxing_stub(Importer *im);
void build_field_helper(Importer *im);
void build_no_target(Importer *im);
void build_synchronized(Importer *im);
void build_invoke_thunk(Importer *im);
void build_static_locator(Importer *im);
void build_startup(Importer *im);
void add_startup(Imports *imports);
void throw_named(Importer *im, const char *thrower, const char *message); // a method of Ilc.Compiler; ends the block
bool build_unsafe_accessor(Importer *im);
bool expand_runtime_import(Importer *im, Call *call);
Operand call_native_delegate(Importer *im);
IrValue native_entry_of(Importer *im, Method *method);
void build_native_call(Importer *im);
void build_native_entry(Importer *im);
void build_pinvoke(Importer *im);
Operand call_unmanaged_pointer(Importer *im, IrValue code, const Signature *signature, Operand *args);
void load_marshal_intrinsics(Imports *imports);

// ---- census.c, dynamic_casts.c

Census take_census(Module *program);
bool is_dynamic_interface(const Importer *im, Type *type);
IrValue test_dynamically(Importer *im, IrValue object, Type *interface, bool is_cast);
IrValue look_up_dynamically(Importer *im, IrValue object, Method *selector);

// ---- regions.c

void begin_region(Importer *im, IrRegionKind kind);
// Leaves the innermost region. `cleanup`, which may be NULL, is emitted both for an exception and for the way out.
void end_region(Importer *im, void (*cleanup)(Importer *im, void *context), void *context);
// Calls a method that never returns, and gives a value that is never used. The block stays open.
Operand throw_instead(Importer *im, Method *thrower, Operand *args, Type *result);
Operand unwrap_exception(Importer *im, Operand exception); // if this assembly's handlers see it so
Type *caught_type(Importer *im, const Clause *clause);
bool needs_filter(Importer *im, const Clause *clause); // it has one, or catches what must first be unwrapped

// ---- replacements.c, constants.c, refusals.c, intrinsics.c, vectors.c

#define SWITCH_ATTRIBUTE "System.Diagnostics.CodeAnalysis.FeatureSwitchDefinitionAttribute"

void load_replacements(Imports *imports);
Method *replacement_of(const Imports *imports, Method *method); // or NULL
Method *original_of(Method *method);
const char *attribute_text(Arena *arena, Blob *arguments); // its next string, or NULL
void load_substitutions(Imports *imports);
// The feature switch that fixes a method's result or a static's value, or NULL. For one thread at a time.
const char *deciding_switch(Imports *imports, const Symbol *member);
bool substitute_call(Importer *im, Call *call); // by a feature switch
bool fold_constant_call(Importer *im, Call *call);
bool fold_constant_field(Importer *im, Field *field, Operand *value);
// Gives the JIT's answer in place of a call that asks for a JIT only to refuse value types without one.
bool skip_refusal(Importer *im, Method *callee, uint32_t next_offset);
void load_intrinsics(Imports *imports);
void add_intrinsics(Imports *imports, const Intrinsic *rows, size_t count);
void load_memory_intrinsics(Imports *imports);
void load_number_intrinsics(Imports *imports);
bool expand_intrinsic(Importer *im, Call *call);
bool may_be_intrinsic(const Imports *imports, Method *method);
bool is_vector_method(Method *method);
bool expand_vector_method(Importer *im, Call *call);

// ---- import.c

IrFunction *import_for(Imports *imports, Method *method, Importer *asker, Failure *failure);

// ---- exposure.c

void expose_field(Importer *im, Field *field);                // whose address is taken
void expose_union(Importer *im, Field *field);                // for any access, since other fields may overlap it
void expose_byrefs(Importer *im, const Signature *signature); // that unchecked or native code is given
void expose_pointee(Importer *im, Type *type);                // of a byref that becomes a pointer
void expose_bytes(Importer *im, Type *type);                  // of a value that may be read as another type
void expose_indirect_call(Importer *im, const Signature *signature);
void expose_call(Importer *im, Method *callee);
void expose_cast(Importer *im, Type *from, Type *to); // an unchecked one; `from` may be NULL

#endif

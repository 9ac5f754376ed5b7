// Turns a method into IR: from its IL, from runtime/managed, or from nothing where the compiler must supply the body.
//
// Importing folds what does not depend on reachability, never follows a dead branch, and marks nothing.
#ifndef ILC_FRONT_IMPORT_IMPORT_H
#define ILC_FRONT_IMPORT_IMPORT_H

#include "ilc/front/import/census.h"
#include "ilc/front/types/symbols.h"

// Where code that is compiled at run time finds a thread static.
typedef struct {
    bool is_in_image;
    int32_t number; // then its distance from ilc_allocator, and otherwise its index for Ilc.ThreadStatics
} ThreadStaticPlace;

// What imports_new finds out about the framework's members, in a form that an executable can carry.
typedef struct {
    uint64_t key, value;
} ImportFact;

typedef struct {
    const ImportFact *items;
    uint32_t count;
} ImportFacts;

#define IMPORT_FACTS "ilc_import_facts" // a 64-bit count, and the items

// What the importer knows of a processor. A program that names only one of these links only that one.
typedef struct InstructionSet InstructionSet;
extern const InstructionSet x64_instruction_set, arm64_instruction_set;

typedef struct {
    Universe *universe;
    const InstructionSet *instruction_set;
    Module *support; // what runtime/managed builds
    Module *program;
    Method *entry_point; // NULL for a shared library, and in the engine
    bool keeps_dispatch; // the program's own virtual calls and casts stay, even on an object that was just made
    bool has_metadata;   // so the class library's reflection can run
    bool has_engine;     // the program can make code and types while it runs, and reflects through the engine
    bool answers_tools;  // the program opens the socket that dotnet-trace and its kin look for
    void *context;
    const char *(*knob)(void *context, const char *name); // a feature switch's value, or NULL
    // The constant that a package asks for as the result of one of its methods, if any. May be NULL.
    bool (*substitute)(void *context, Method *method, bool *result);
    bool (*cpu_has)(void *context, const char *feature); // by LLVM's name
    // The same for the upper level, if the program chooses between two when it starts. Otherwise NULL.
    bool (*upper_cpu_has)(void *context, const char *feature);
    // These two may be NULL, for no.
    bool (*is_direct)(void *context, NativeImport import);  // whether the linker binds this P/Invoke
    bool (*shows_variables)(void *context, Method *method); // to a debugger, which needs them in fixed places
    // Only the engine sets these.
    ImportFacts facts;    // the image's; with them nothing is searched or checked, and there are no exports
    const Census *census; // one that is taken already; its lists must outlast the imports
    ThreadStaticPlace (*place_thread_static)(void *context, Field *field);
} ImportSetup;

// A method that the runtime, or the host of a shared library, calls by name.
typedef struct {
    Method *method;
    const char *name;
} Export;

typedef struct {
    const Export *items;
    uint32_t count;
} ExportList;

// For UniverseSetup. `cpu_has` is as in ImportSetup, for the highest level of processor.
VectorSetup processor_vectors(const InstructionSet *set, bool (*cpu_has)(void *context, const char *feature),
                              void *context);

// Fails unless the class library has every name that the passes and the support assembly rely on.
void check_library_names(Module *support);

// What all importing shares. Making it fails if a replacement or an intrinsic matches nothing in the class library.
typedef struct Imports Imports;
Imports *imports_new(ImportSetup setup);
void imports_free(Imports *imports);

const Census *imports_census(const Imports *imports);
ImportFacts imports_facts(const Imports *imports);
// The first is the program's root, <Module>.StartupCodeMain, which has no name here.
ExportList imports_exports(const Imports *imports);
// The method whose IL stands for this one's: its replacement, or itself.
Method *imports_source(const Imports *imports, Method *method);

typedef struct {
    Type *type;
    uint32_t offset; // in the function's shared slot
} FrameVariable;
typedef VEC(FrameVariable) FrameVariables;

// Lists the arguments and then the locals of a method that shows its variables. False for any other.
bool import_frame_variables(Imports *imports, Method *method, FrameVariables *variables);

// How deeply a method's generic arguments and its owner's nest: zero if nothing is generic.
static inline uint32_t method_depth(const Method *method) {
    uint32_t depth = method->target ? method_depth(method->target) : 0;
    for (uint32_t i = 0; i < method->arguments.count; i++)
        depth = method->arguments.items[i]->depth >= depth ? method->arguments.items[i]->depth + 1 : depth;
    return method->owner->depth > depth ? method->owner->depth : depth;
}

// The code that a virtual call runs on an object of this type. It takes the object first, so for a value type's own
// method it is the unboxing stub. It never fails: the code may be a stub that throws.
Method *virtual_target(Method *selector, Type *type);
// Stands in for a virtual method that has no single implementation, and throws.
Method *no_target_stub(Method *method, Resolution resolution);

// For reflection: the thunk that calls code of this signature, and methods that run a type's static constructor and
// then give the address of a static field, or nothing.
Method *invoke_thunk_of(const Signature *signature);
Method *static_locator_of(Field *field);
Method *initializer_of(Type *type);
// Calls the method virtually, for a delegate that takes the object as an argument.
Method *dispatcher_of(Method *method);
// The method whose address `ldftn` gives: itself, or for one that only native code may call, its entry.
Method *addressed_method(Imports *imports, Method *method);
// Where an argument, counting `this`, starts among the scalars that the method's IR takes.
uint32_t scalar_position(Method *method, uint32_t index);

// Once importing has ended: whether a byref or a pointer may reach the field.
bool imports_is_exposed(const Imports *imports, const Field *field);
// Whether an unchecked cast passes off other objects as this class, or the reverse. With NULL for the type: whether the
// program's unsafe code might do that to any class.
bool imports_is_forged(const Imports *imports, Type *type);
// Whether a struct lies in a union, or is read as another type, so that its fields may hold objects of any class.
bool imports_is_overlaid(const Imports *imports, Type *type);

// Any thread may call these. If a method cannot be imported, the result is NULL and `failure` says why. Lack of memory
// and internal errors are raised instead, for failure_try_all, since they say nothing about the method.
IrFunction *import_method(Imports *imports, Method *method, Failure *failure);
// A body that throws the exception which the JIT would for that failure.
IrFunction *import_failure(Imports *imports, Method *method, const Failure *failure);

#endif

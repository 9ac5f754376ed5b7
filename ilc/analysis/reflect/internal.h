// What the files of this folder know about the program.
#ifndef ILC_ANALYSIS_REFLECT_INTERNAL_H
#define ILC_ANALYSIS_REFLECT_INTERNAL_H

#include "ilc/analysis/reflect/attribute_values.h"
#include "ilc/analysis/reflect/reflection.h"
#include "ilc/analysis/reflect/xml.h"

// Kinds of member, as DynamicallyAccessedMemberTypes numbers them. Each non-public kind follows its public one.
typedef uint32_t Members;
enum {
    DEFAULT_CONSTRUCTOR = 1,
    PUBLIC_CONSTRUCTORS = 2,
    PUBLIC_METHODS = 8,
    PUBLIC_FIELDS = 0x20,
    PUBLIC_NESTED_TYPES = 0x80,
    PUBLIC_PROPERTIES = 0x200,
    PUBLIC_EVENTS = 0x800,
    ALL_INTERFACES = 0x2000,
    OPERATORS = 0x4000,    // ours: public operators and conversions
    ANY_REQUEST = 0x10000, // see origins.c

    ALL_CONSTRUCTORS = 7,
    ALL_METHODS = 3 * PUBLIC_METHODS,
    NON_PUBLIC_METHODS = 2 * PUBLIC_METHODS,
    ALL_FIELDS = 3 * PUBLIC_FIELDS,
    ALL_PROPERTIES = 3 * PUBLIC_PROPERTIES,
    ALL_EVENTS = 3 * PUBLIC_EVENTS,
    ALL_MEMBERS = OPERATORS - 1,
    NON_PUBLIC_MEMBERS = 2 * (PUBLIC_CONSTRUCTORS | PUBLIC_METHODS | PUBLIC_FIELDS | PUBLIC_NESTED_TYPES |
                              PUBLIC_PROPERTIES | PUBLIC_EVENTS)
};

// What reachable code does.
enum {
    USES_TYPE_LIST = 1, // of an assembly
    USES_MAKE_GENERIC = 2,
    USES_MAKE_ARRAY = 8,
    USES_DELEGATES = 0x10, // makes or invokes them by reflection
    USES_DELEGATE_METHOD = 0x20,
    USES_RESOURCES = 0x40,
    USES_BOXES = 0x80,             // of types that it knows only by their handles
    USES_COMPUTED_NAME = 0x100,    // to find a type
    USES_TYPE_IN_ASSEMBLY = 0x200, // the same, through an Assembly
    USES_REFERENCES = 0x400,       // of an assembly to others
    USES_FRAMES = 0x800,           // the methods on the stack
    USES_UNKNOWN_ARRAYS = 0x1000,  // makes them outside the class library, of elements that are not constants
    USES_ANY_TYPE = USES_TYPE_LIST | USES_COMPUTED_NAME
};

// Nothing is kept by a rule on a type whose arguments nest more deeply, since keeping one may bring a deeper one.
enum { MAX_KEPT_DEPTH = 4 };

typedef struct {
    Members kept, kept_declared;
    Members kept_on_instances; // of a generic definition
    bool is_in_keep_file;      // a generic definition, whose every instantiation then keeps those
    uint32_t names_applied;    // how many names had been requested when its members were last matched with them
    bool is_described, is_named, has_attributes;
    uint16_t lists;         // a bit for each of Reflection.lists that holds it
    Origin origin;          // of its coming into the first of those, or of its entry in a keep file
    VEC(uint64_t) awaiting; // of an attribute type: the module indices and rows to keep once it is named
} TypeFacts;

typedef struct {
    Module *module;
    uint32_t index;
    uint32_t uses; // by its own code
    bool has_code, has_satellites;
    uint32_t *first_attribute, *next_attribute; // the rows of CustomAttribute, chained by the TypeDef they lie in
} ModuleFacts;

// A generic type or method that reflection may instantiate.
typedef struct {
    Type *type;
    Method *method;
    uint32_t demands_seen, spelled_seen; // how far it has been tried
    uint32_t count;                      // of its kept instantiations
} Generic;

typedef struct {
    Module *from;
    Type *type;
} Forwarder;

// The arguments that code gives to MakeGenericType or MakeGenericMethod as constants.
typedef struct {
    Type *definition; // NULL for a method
    const char *name; // of the method, if that is a constant too
    TypeList arguments;
    Origin origin;
} Spelled;

// A string that may be the name of a type.
typedef struct {
    ModuleFacts *home; // NULL if it is known to be one, of any assembly
    const char *text;
    uint32_t modules_seen;
    Origin origin;
} Literal;

typedef VEC(Type *) Types;
typedef VEC(Method *) Methods;

typedef enum {
    LIST_NAMED,     // the program's own, and those that its code or a package's names
    LIST_DEMANDED,  // see generics.c
    LIST_DELEGATES, // that reflection may make or invoke
    LIST_ELEMENTS,  // enums, and each T of an interface such as IList<T>, that have a MethodTable
    LIST_OWNERS,    // of the code outside the class library
    LIST_ARRAYS,    // that have a MethodTable
    LIST_ANNOTATED, // classes whose DynamicallyAccessedMembers covers all that derive from them
    LIST_DATA,      // see serialized.c
    LIST_COUNT
} ListName;

typedef struct {
    Symbol *symbol, *cause;
    Origin origin;
} Kept;

struct Reflection {
    ReflectionSetup setup;
    Arena arena;
    World *world;
    Symbol *cause; // what new edges start from
    Origin origin; // what explanations give in its place. It has a reason while a rule of policy.c is applied
    Type *guessed; // the type whose members are being kept for code that reflects on unknown ones
    bool has_started;
    bool is_reading_keep_file, has_generics_in_keep_files;
    const World *repeated_in; // the last world that was given all the roots

    uint32_t uses;
    bool makes_unknown_types; // calls MakeGenericType with arguments that are not constants
    Members unknown;          // asked of types that cannot be known
    Map names;                // the Members asked of them by name
    uint32_t name_count;      // grows whenever that does
    Types lists[LIST_COUNT];
    Methods own_addressed, addressed, addressed_selectors; // may become a delegate's Method
    Methods addressed_by_packages;
    VEC(Literal) literals;
    VEC(Spelled) spelled;
    VEC(Generic *) generics;
    VEC(struct Waiting *) waiting; // see keep_files.c
    Module *json;                  // System.Text.Json, once the program is seen to make its converters by reflection
    uint32_t converter_count;

    Map types, module_facts, annotations, attributes, seen;
    Map origins; // see origins.c
    VEC(ModuleFacts *) modules;

    // The decisions.
    VEC(Kept) roots;
    Types described;
    Methods methods;
    VEC(Field *) fields;
    VEC(Forwarder) forwarders;
};

// ---- state.c

TypeFacts *facts_of(Reflection *reflection, Type *type);
ModuleFacts *module_facts(Reflection *reflection, Module *module);
// True only the first time for each subject and occasion.
typedef enum {
    SEEN_ROOT,
    SEEN_MEMBER,
    SEEN_ENTRY,
    SEEN_VALUE,
    SEEN_ADDRESS,
    SEEN_OWN_ADDRESS,
    SEEN_SELECTOR,
    SEEN_GENERIC,
    SEEN_INSTANCE,
    SEEN_EVENT_DATA,
    SEEN_DATA,
    SEEN_PRIMITIVE,
    SEEN_HANDLERS,
    SEEN_IN_KEEP_FILE
} Occasion;
bool is_first(Reflection *reflection, const void *subject, Occasion occasion);
bool has_seen(const Reflection *reflection, const void *subject, Occasion occasion);
void add_to_list(Reflection *reflection, ListName list, Type *type);
void warn(Reflection *reflection, const char *format, ...) PRINTF_LIKE(2);
// Runs a step that may meet an absent assembly. What it had not kept by then stays missing, and throws by name.
void try_on_type(Reflection *reflection, void (*step)(Reflection *reflection, Type *type), Type *type);
void for_each(Reflection *reflection, const Types *types, void (*step)(Reflection *reflection, Type *type)); // likewise
Type *try_type(Module *module, uint32_t token);         // NULL if it cannot be loaded
Type *try_spelling(Module *home, const char *spelling); // likewise

bool is_own(const Reflection *reflection, const Module *module); // neither the class library nor a package
bool is_corelib_or_support(const Module *module);
Type *outermost_type(Type *definition);
bool is_generic_definition(const Type *type);
bool is_generated(Type *type); // by a compiler, for closures and the like; anonymous types are not
bool is_collection(Type *type);
bool is_constructor(const Method *method);

// ---- origins.c

// Each of these two remembers the present origin for what is new in its argument.
void add_uses(Reflection *reflection, uint32_t uses);
void note_request(Reflection *reflection, Members members, const char *name);
// What is kept from now on is put down to the first code that had one of these uses, or asked for one of these kinds
// of member. False, and nothing changes, if there is none.
bool blame_use(Reflection *reflection, uint32_t uses, const char *reason);
bool blame_request(Reflection *reflection, Members members, const char *name);
void blame(Reflection *reflection, Origin origin, const char *reason);
// As for_each, with each type's own origin.
void for_each_blamed(Reflection *reflection, ListName list, void (*step)(Reflection *reflection, Type *type),
                     const char *reason);

// ---- keep.c

void keep_symbol(Reflection *reflection, Symbol *symbol, const char *reason);
void describe_type(Reflection *reflection, Type *type);
bool is_described(const Reflection *reflection, Module *module, uint32_t row);
// Reflection may pass, box or create values of the type.
void keep_values(Reflection *reflection, Type *type);
void keep_array_of(Reflection *reflection, Type *element);
// These make members usable. Without a name, all of those kinds are kept, inherited ones included.
void keep_method(Reflection *reflection, Method *method);
// For a method that code holds as a MethodInfo. That code may go on to take its generic definition.
void keep_method_object(Reflection *reflection, Method *method);
// Lets a delegate tell its method. Invoking that is kept only where it costs little.
void keep_delegate_target(Reflection *reflection, Method *method);
void keep_field(Reflection *reflection, Field *field);
void keep_members(Reflection *reflection, Type *type, Members members);
bool keep_named_members(Reflection *reflection, Type *type, Members members, const char *name); // false if none
// As keep_members, and also those that are asked of unknown types by name, but none that the class library declares.
void keep_declared_members(Reflection *reflection, Type *type, Members members);
// For a type that is unknown.
void request_members(Reflection *reflection, Members members, const char *name);
void keep_requested_names(Reflection *reflection, Type *type);

// How a kept method is called.
typedef struct {
    Method *code;    // takes an object for `this`. NULL if it is dispatched
    Method *unboxed; // for a struct's method
    Method *thunk;   // NULL if its arguments cannot be boxed
    bool is_dispatched;
} Invocation;
Invocation invocation_of(Method *method);

// ---- attributes.c

void keep_attributes(Reflection *reflection, Type *definition, bool with_members);
void keep_assembly_attributes(Reflection *reflection, Module *module);
void note_named(Reflection *reflection, Type *type);
const Attribute *kept_attribute(const Reflection *reflection, Module *module, uint32_t row); // or NULL

// ---- annotations.c

// What DynamicallyAccessedMembers asks of a method's argument (counting `this`), its result, and a field.
Members argument_annotation(Reflection *reflection, Method *method, uint32_t index);
Members result_annotation(Reflection *reflection, Method *method);
// What it asks of a type that is one of the method's generic arguments or its owner's, and of a class's descendants.
Members generic_annotation(Method *method, const Type *argument);
Members class_annotation(Type *type);
Members field_annotation(Field *field);
void keep_dynamic_dependencies(Reflection *reflection, Method *method);

// ---- scan.c and trace.c

void scan_body(Reflection *reflection, Method *method, const IrFunction *body);
// The method that a CALL runs or dispatches on, or NULL.
Method *callee_of(const IrFunction *body, const IrInstr *call);

// ---- type_names.c

Module *find_assembly(Reflection *reflection, const char *name);                     // by its display name; or NULL
Type *keep_type_by_name(Reflection *reflection, Module *home, const char *spelling); // or NULL
void keep_literal_types(Reflection *reflection);

// ---- delegates.c, own_types.c and policy.c

void keep_delegate_targets(Reflection *reflection);
void keep_for_unknown_types(Reflection *reflection);
void apply_policy(Reflection *reflection);

// ---- generics.c

void note_generic_type(Reflection *reflection, Type *type);
void note_generic_method(Reflection *reflection, Method *method);
void note_spelled(Reflection *reflection, Spelled spelled); // copies the arguments
void demand_type(Reflection *reflection, Type *type);
void keep_known_instances(Reflection *reflection);

// ---- serialized.c

void note_serializer_use(Reflection *reflection, Method *method, const IrFunction *body);
void keep_converters(Reflection *reflection);

// ---- satellites.c

void keep_satellites(Reflection *reflection);

// ---- keep_files.c

void read_keep_file(Reflection *reflection, const char *path);
void read_embedded_descriptors(Reflection *reflection, Module *module);
// Applies the optional elements of those files to the types that have come into use.
void keep_waiting_types(Reflection *reflection);

// ---- recorded.c

// For a <Code> element. False if it matches nothing.
bool keep_recorded(Reflection *reflection, const xmlNode *node);

// ---- events.c

void note_event_writer(Reflection *reflection, Method *method);

#endif

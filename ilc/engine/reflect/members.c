// Answers what runtime/managed/Engine/Members asks about types, methods and fields: which object a token or a handle
// stands for, and where its code or its data lies. That side reads all else from the tables itself.
#include <string.h>

#include "ilc/engine/engine.h"
#include "ilc/front/metadata/tables.h"

// The order of the questions, and the structs up to the first function, are repeated in Questions.cs.
// clang-format off
#define QUESTIONS(X) \
    X(type_of_table) X(type_of_token) X(type_object) X(instantiation) X(array) X(pointer) X(byref) \
    X(function_pointer) X(interface_at) \
    X(method_of_token) X(method_of_handle) X(method_at) X(method_of_row) X(accessor) X(slot) X(implementation) \
    X(method_handle) X(body) \
    X(field_of_token) X(field_of_handle) X(field_of_row) X(thread_static) X(field_handle) X(offset) X(initial_bytes) \
    X(code) X(boxed_code) X(function_address) X(dispatcher) X(selector) X(thunk) X(locator) X(initializer)
// clang-format on

typedef struct {
    uint32_t question;
    uint32_t number; // a token, a row, a rank or an index; a few answers change it
    void *subject, *other;
    TypeList types;
    void *answer;
} Request;

typedef struct {
    Module *module;
    Type *definition, *enclosing, *element; // the element of a function pointer is its result
    TypeList parts;                         // arguments, or a function pointer's parameters
    TypeKind kind;
    uint32_t row, rank;
    bool is_open, is_unmanaged;
} TypeFacts;

typedef struct {
    Type *owner;
    TypeList arguments;
    uint32_t row; // zero for an array's accessor, which these two describe:
    uint32_t parameter_count;
    const char *name;
} MemberFacts;

typedef struct {
    const uint8_t *code;
    Clause *clauses;       // the caller's room
    uint32_t clause_count; // how many fit, and then how many there are
    uint32_t code_size, locals_token, max_stack;
    bool zeroes_locals;
} BodyFacts;

static const GenericContext no_context;

// ---- Types

static void *ask_type_of_table(Request *request) {
    return engine_type(request->subject);
}

static void *ask_type_of_token(Request *request) {
    return module_type(request->subject, request->number, no_context);
}

static void *ask_type_object(Request *request) {
    return engine_address(symbol_for_type(SYMBOL_TYPE_OBJECT, request->subject));
}

static void *ask_instantiation(Request *request) {
    return type_instantiate(request->subject, request->types);
}

// A rank of zero stands for T[].
static void *ask_array(Request *request) {
    return request->number ? type_rectangular_array(request->subject, request->number) : type_array(request->subject);
}

static void *ask_pointer(Request *request) {
    return type_pointer(request->subject);
}

static void *ask_byref(Request *request) {
    return type_byref(request->subject);
}

static void *ask_function_pointer(Request *request) {
    Signature signature = {.result = request->subject, .params = request->types, .is_unmanaged = request->number};
    return type_function_pointer(signature_intern(engine_universe(), signature));
}

static void *ask_interface_at(Request *request) {
    TypeList interfaces = type_interfaces(request->subject);
    return request->number < interfaces.count ? interfaces.items[request->number] : NULL;
}

// ---- Methods

static void *ask_method_of_token(Request *request) {
    return module_method(request->subject, request->number, no_context);
}

static void *ask_method_of_handle(Request *request) {
    return engine_method_of(request->subject);
}

static void *ask_method_at(Request *request) {
    return engine_method_at(request->subject);
}

static void *ask_method_of_row(Request *request) {
    Type *owner = request->subject;
    Method *method =
        method_on(owner, module_method(owner->module, make_token(TABLE_METHOD, request->number), no_context));
    return request->types.count ? method_instantiate(method, request->types) : method;
}

static void *ask_accessor(Request *request) {
    return type_array_accessor(request->subject, request->other, request->number);
}

static void find_slot(void *context) {
    Request *request = context;
    request->subject = method_slot(request->subject)->definition;
}

// None if its signature names a missing type.
static void *ask_slot(Request *request) {
    Request search = {.subject = module_method(request->subject, request->number, no_context)};
    return failure_try(find_slot, &search, NULL) ? search.subject : NULL;
}

// An interface that makes the method abstract again gives it none.
static void *ask_implementation(Request *request) {
    Method *target = NULL;
    Resolution resolution = method_resolve(request->subject, request->other, &target);
    bool is_in_class = resolution == RESOLUTION_ABSTRACT && target->owner->kind != TYPE_INTERFACE;
    return resolution == RESOLVED || is_in_class ? target : NULL;
}

static void *ask_method_handle(Request *request) {
    return engine_address(symbol_for_method(SYMBOL_METHOD_HANDLE, request->subject));
}

static void *ask_body(Request *request) {
    const Module *module = request->subject;
    BodyFacts *facts = request->other;
    if (!metadata_has_body(module->metadata, request->number))
        return NULL;
    MethodBody body;
    metadata_body(module->metadata, request->number, &body);
    if (body.clauses.count && body.clauses.count <= facts->clause_count)
        memcpy(facts->clauses, body.clauses.items, body.clauses.count * sizeof(Clause));
    *facts =
        (BodyFacts){body.code.bytes, facts->clauses,    (uint32_t)body.clauses.count, body.code.size, body.locals_token,
                    body.max_stack,  body.zeroes_locals};
    vec_free(&body.clauses);
    return facts;
}

// ---- Fields

static void *ask_field_of_token(Request *request) {
    return module_field(request->subject, request->number, no_context);
}

static void *ask_field_of_handle(Request *request) {
    return engine_field_of(request->subject);
}

static void *ask_field_of_row(Request *request) {
    Type *owner = request->subject;
    return field_on(owner, module_field(owner->module, make_token(TABLE_FIELD, request->number), no_context));
}

static void *ask_thread_static(Request *request) {
    Field *field = ask_field_of_token(request);
    return field_is_thread_static(field) ? field : NULL;
}

static void *ask_field_handle(Request *request) {
    return engine_address(symbol_for_field_handle(request->subject));
}

// From the first byte after an object's MethodTable, which is also where a boxed value starts.
static void *ask_offset(Request *request) {
    Field *field = request->subject;
    request->number = field_offset(field) - (type_is_value(field->owner) ? 0 : ILC_FIELDS_OFFSET);
    return field;
}

static void *ask_initial_bytes(Request *request) {
    Blob bytes = {0};
    field_initial_bytes(request->subject, &bytes);
    request->number = bytes.size;
    return (void *)bytes.bytes;
}

// ---- Code, which is compiled when it is first called

static void *code_of(Method *method) {
    return engine_address(symbol_for_method(SYMBOL_CODE, method));
}

static void *ask_code(Request *request) {
    return code_of(request->subject);
}

static void *ask_boxed_code(Request *request) {
    return code_of(method_unboxing_stub(request->subject));
}

// As `ldftn` gives it.
static void *ask_function_address(Request *request) {
    return code_of(addressed_method(engine_imports(), request->subject));
}

static void *ask_dispatcher(Request *request) {
    return code_of(dispatcher_of(request->subject));
}

static void *ask_selector(Request *request) {
    return engine_address(symbol_for_method(SYMBOL_VIRTUAL_USE, request->subject));
}

static void *ask_thunk(Request *request) {
    return code_of(invoke_thunk_of(method_signature(request->subject)));
}

static void *ask_locator(Request *request) {
    return code_of(static_locator_of(request->subject));
}

static void *ask_initializer(Request *request) {
    return type_static_constructor(request->subject) ? code_of(initializer_of(request->subject)) : NULL;
}

// ---- The entry points

static void answer(void *context) {
#define ANSWER(name) ask_##name,
    static void *(*const answers[])(Request *) = {QUESTIONS(ANSWER)};
#undef ANSWER
    Request *request = context;
    request->answer = answers[request->question](request);
}

bool ilc_engine_ask(Request *request);
void ilc_engine_type_facts(Type *type, TypeFacts *facts);
bool ilc_engine_method_facts(Method *method, MemberFacts *facts);
void ilc_engine_field_facts(const Field *field, MemberFacts *facts);

bool ilc_engine_ask(Request *request) {
    return engine_run(answer, request);
}

// These three read only what never changes, so they need not enter the engine.

void ilc_engine_type_facts(Type *type, TypeFacts *facts) {
    const Signature *signature = type->signature;
    *facts = (TypeFacts){.module = type->module,
                         .definition = type->definition,
                         .enclosing = type_enclosing(type),
                         .element = signature ? signature->result : type->element,
                         .parts = signature ? signature->params : type->arguments,
                         .kind = type->kind,
                         .row = type->row,
                         .rank = type->rank,
                         .is_open = type->is_open,
                         .is_unmanaged = signature && signature->is_unmanaged};
}

// A method that the compiler made is described as the one that it serves. False if there is none.
bool ilc_engine_method_facts(Method *method, MemberFacts *facts) {
    while (method->target)
        method = method->target;
    bool is_accessor = method->kind == METHOD_ARRAY_ACCESSOR;
    *facts = (MemberFacts){method->owner, method->arguments, method->row,
                           is_accessor ? method_signature(method)->params.count : 0, method->name};
    return is_accessor || method->kind == METHOD_DECLARED;
}

void ilc_engine_field_facts(const Field *field, MemberFacts *facts) {
    *facts = (MemberFacts){.owner = field->owner, .row = field->row};
}

// Finds the reflection in a method's IR.
//
// Wherever a Type goes into something that is annotated as reflecting on it, it is traced back: to `typeof` or a
// constant name, whose members are then kept; to something else that is annotated, whose callers answer for it; or to
// nothing known, which asks for those members on every type that may get there (policy.c).
#include "ilc/reflection/state.h"
#include "ilc/types/names.h"

enum { MAX_TRACE_DEPTH = 6, BINDING_NON_PUBLIC = 0x20, MAX_TYPE_NAME_LENGTH = 512 };

typedef enum {
    PLAIN,
    PASSES_TYPE, // gives its first argument back
    COMPARES,
    FINDS_TYPE,             // (name, calling assembly)
    FINDS_TYPE_IN_ASSEMBLY, // (assembly, name)
    FINDS_MEMBER,           // (type, name)
    BINDS_BY_NAME,          // (delegate type, target, name)
    LOADS_ASSEMBLY,
    MAKES_TYPE,
    MAKES_ARRAY,
    EMITS
} Role;

static const struct {
    const char *type, *method; // in CoreLib. A method that ends in * is a prefix
    Role role;
    uint32_t uses;
} roles[] = {
    {"IntrospectionExtensions", "GetTypeInfo", PASSES_TYPE, 0},
    {"TypeInfo", "AsType", PASSES_TYPE, 0},
    {"Type", "get_UnderlyingSystemType", PASSES_TYPE, 0},
    {"Type", "op_*", COMPARES, 0},
    {"Type", "Equals", COMPARES, 0},
    {"Type", "IsAssignable*", COMPARES, 0},
    {"ReflectionHelpers", "GetType", FINDS_TYPE, 0},
    {"ReflectionHelpers", "ExtensibleGetType", FINDS_TYPE, 0},
    {"Assembly", "GetType", FINDS_TYPE_IN_ASSEMBLY, 0},
    {"Assembly", "CreateInstance", FINDS_TYPE_IN_ASSEMBLY, 0},
    {"Module", "GetType", FINDS_TYPE_IN_ASSEMBLY, 0},
    {"Assembly", "GetTypes", PLAIN, USES_ANY_TYPE},
    {"Assembly", "GetExportedTypes", PLAIN, USES_ANY_TYPE},
    {"Assembly", "get_DefinedTypes", PLAIN, USES_ANY_TYPE},
    {"Assembly", "get_ExportedTypes", PLAIN, USES_ANY_TYPE},
    {"Module", "GetTypes", PLAIN, USES_ANY_TYPE},
    {"Assembly", "Load", LOADS_ASSEMBLY, 0},
    {"AssemblyName", ".ctor", LOADS_ASSEMBLY, 0},
    {"Assembly", "GetManifestResource*", PLAIN, USES_RESOURCES},
    {"ResourceManager", ".ctor", PLAIN, USES_RESOURCES},
    {"Type", "MakeGenericType", MAKES_TYPE, USES_MAKE_TYPE},
    {"MethodInfo", "MakeGenericMethod", PLAIN, USES_MAKE_METHOD},
    {"Type", "MakeArrayType", MAKES_ARRAY, USES_MAKE_ARRAY},
    {"Array", "CreateInstance*", MAKES_ARRAY, USES_MAKE_ARRAY},
    {"Enum", "GetValues", MAKES_ARRAY, USES_MAKE_ARRAY},
    {"Type", "GetEnumValues", MAKES_ARRAY, USES_MAKE_ARRAY},
    {"Delegate", "CreateDelegate", BINDS_BY_NAME, 0},
    {"Delegate", "get_Method", PLAIN, USES_DELEGATE_METHOD},
    {"RuntimeReflectionExtensions", "GetMethodInfo", PLAIN, USES_DELEGATE_METHOD},
    {"Type", "Get*", FINDS_MEMBER, 0},
    {"Type", "InvokeMember", FINDS_MEMBER, 0},
    {"TypeInfo", "GetDeclared*", FINDS_MEMBER, 0},
    {"RuntimeReflectionExtensions", "GetRuntime*", FINDS_MEMBER, 0},
    {"DynamicMethod", ".ctor", EMITS, 0},
    {"AssemblyBuilder", "DefineDynamicAssembly", EMITS, 0},
};

typedef struct {
    Reflection *reflection;
    Method *method;
    const IrFunction *body;
    bool is_corelib, is_framework, is_own;
    bool makes_types;
    Types open_types; // the generic definitions that it does more with than compare
} Scan;

// What is asked of a type.
typedef struct {
    Members members;
    const char *name;
} Request;

Method *callee_of(const IrFunction *body, const IrInstr *call) {
    const IrInstr *code = ir_instr(body, ir_values(body, call)[0]);
    if (code->op == IR_VIRTUAL)
        return code->handle;
    Symbol *symbol = code->op == IR_SYMBOL ? symbol_from_ir(code->symbol) : NULL;
    return symbol && symbol->kind == SYMBOL_CODE ? symbol->method : NULL;
}

static bool is_called(const char *name, const char *pattern) {
    size_t length = strcspn(pattern, "*");
    return pattern[length] ? strncmp(name, pattern, length) == 0 : same_text(name, pattern);
}

// A call on a constant has become a direct one, to an override in RuntimeType.
static Role role_of(Method *callee, uint32_t *uses) {
    Type *owner = callee->owner;
    if (owner->module != universe_corelib(owner->universe))
        return PLAIN;
    const char *type = type_is(owner, KNOWN_RUNTIME_TYPE) ? "Type" : owner->name;
    for (size_t i = 0; i < COUNT_OF(roles); i++) {
        if (same_text(roles[i].type, type) && is_called(callee->name, roles[i].method)) {
            *uses |= roles[i].uses;
            return roles[i].role;
        }
    }
    return PLAIN;
}

// ---- Values

static Symbol *symbol_in(const Scan *scan, IrValue value, SymbolKind kind) {
    Symbol *symbol = value ? symbol_from_ir(ir_symbol_of(scan->body, value)) : NULL;
    return symbol && symbol->kind == kind ? symbol : NULL;
}

static const char *text_in(const Scan *scan, IrValue value) {
    const Symbol *literal = symbol_in(scan, value, SYMBOL_STRING);
    if (!literal)
        return NULL;
    Text text = {0};
    add_utf16(&text, literal->bytes, literal->size);
    const char *result = text_finish(&text, &scan->reflection->arena);
    vec_free(&text);
    return result;
}

// The first scalar of an argument, counting `this`; zero if there is no such argument.
static IrValue argument_of(const Scan *scan, const IrInstr *call, uint32_t index) {
    Method *callee = callee_of(scan->body, call);
    const Signature *signature = method_signature(callee);
    if (index >= signature->has_this + signature->params.count)
        return 0;
    uint32_t position = 1 + scalar_position(callee, index);
    return position < call->value_count ? ir_values(scan->body, call)[position] : 0;
}

Type *keep_type_by_name(Reflection *reflection, Module *home, const char *spelling) {
    Type *type = try_spelling(home, spelling);
    if (!type)
        return NULL;
    keep_members(reflection, type, ALL_INTERFACES);
    note_named(reflection, type);
    if (is_generic_definition(type))
        note_generic(reflection, type, NULL, true);
    else
        add_to_list(reflection, LIST_NAMED, type);

    // The name may lead through an assembly that only forwards the type.
    const char *bracket = strrchr(spelling, ']');
    const char *comma = strchr(bracket ? bracket : spelling, ',');
    if (comma && type->definition) {
        const char *start = comma + 1 + strspn(comma + 1, " ");
        Module *named =
            universe_module(home->universe, arena_format(&reflection->arena, "%.*s", (int)strcspn(start, ", "), start));
        Type *outermost = type->definition;
        while (type_enclosing(outermost))
            outermost = type_enclosing(outermost);
        if (named && named != type->module)
            vec_push(&reflection->forwarders, (Forwarder){named, outermost});
    }
    return type;
}

static void ask(Scan *scan, Type *type, Request request) {
    Reflection *reflection = scan->reflection;
    if (!request.name) {
        keep_members(reflection, type, request.members);
        return;
    }
    keep_named_members(reflection, type, request.members, request.name);
    if (is_generic_definition(type) && !scan->is_corelib)
        request_members(reflection, request.members, request.name);
}

// CoreLib reflects on unknown types only for its callers.
static void ask_unknown(Scan *scan, Request request) {
    Reflection *reflection = scan->reflection;
    if (scan->is_corelib)
        return;
    if (!reflection->setup.trusts_annotations) {
        request_members(reflection, request.members, request.name);
    } else if (!scan->is_framework && is_first(reflection, scan->method->definition, SEEN_WARNING)) {
        Text name = {0};
        name_method(&name, scan->method);
        warn(reflection, "%s reflects on a type that no annotation describes, so members may be missing", name.items);
        vec_free(&name);
    }
}

static Members parameter_annotation(const Scan *scan, uint32_t position) {
    const Signature *signature = method_signature(scan->method);
    for (uint32_t i = 0; i < signature->has_this + signature->params.count; i++) {
        Members members = argument_annotation(scan->reflection, scan->method, i);
        if (members && scalar_position(scan->method, i) == position)
            return members;
    }
    return 0;
}

static void trace(Scan *scan, IrValue value, Request request, uint32_t depth);

static bool trace_call(Scan *scan, const IrInstr *call, Request request, uint32_t depth) {
    Method *callee = callee_of(scan->body, call);
    uint32_t uses = 0;
    Role role = callee ? role_of(callee, &uses) : PLAIN;
    if (role == PASSES_TYPE || role == MAKES_TYPE || role == FINDS_TYPE) {
        trace(scan, argument_of(scan, call, 0), request, depth + 1);
        return true;
    }
    return callee && !(request.members & ~result_annotation(scan->reflection, callee));
}

// Whether whatever the instruction gives is provided for.
static bool trace_instr(Scan *scan, IrValue value, Request request, uint32_t depth) {
    const IrInstr *instr = ir_instr(scan->body, value);
    const Symbol *object = symbol_in(scan, value, SYMBOL_TYPE_OBJECT);
    const char *name = text_in(scan, value);
    Type *type = name ? keep_type_by_name(scan->reflection, scan->method->owner->module, name) : NULL;
    if (object || type)
        ask(scan, object ? object->type : type, request);
    switch (instr->op) {
    case IR_CONST:
    case IR_SYMBOL: return true;
    case IR_PHI:
    case IR_SELECT:
    case IR_SAME:
        for (uint32_t i = instr->op == IR_SELECT; i < instr->value_count; i++)
            trace(scan, ir_values(scan->body, instr)[i], request, depth + (instr->value_count > 4 ? 3 : 1));
        return true;
    case IR_PARAM: return !(request.members & ~parameter_annotation(scan, (uint32_t)instr->number));
    case IR_LOAD: return instr->handle && !(request.members & ~field_annotation(instr->handle));
    case IR_CALL: return trace_call(scan, instr, request, depth);
    default: return false;
    }
}

static void trace(Scan *scan, IrValue value, Request request, uint32_t depth) {
    if (request.members && (!value || depth > MAX_TRACE_DEPTH || !trace_instr(scan, value, request, depth)))
        ask_unknown(scan, request);
}

// ---- Calls

// Narrows what a search such as GetMethod asks for by its constant name and binding flags.
static Request narrow(const Scan *scan, const IrInstr *call, Method *callee, Members members) {
    const Signature *signature = method_signature(callee);
    Request request = {members, text_in(scan, argument_of(scan, call, 1))};
    if (request.name && (strchr(request.name, '*') || same_text(callee->name, "GetInterface")))
        request.name = NULL;
    for (uint32_t i = 0; i < signature->params.count; i++) {
        enum { BINDING_IGNORE_CASE = 1 };
        if (!type_is_named(signature->params.items[i], "System.Reflection", "BindingFlags"))
            continue;
        const IrInstr *flags = ir_instr(scan->body, argument_of(scan, call, i + signature->has_this));
        if (flags->op == IR_CONST && !(flags->number & BINDING_NON_PUBLIC))
            request.members &= ~NON_PUBLIC_MEMBERS;
        if (flags->op == IR_CONST && flags->number & BINDING_IGNORE_CASE)
            request.name = NULL;
    }
    return request;
}

static void find_type(Scan *scan, const IrInstr *call, Role role) {
    Reflection *reflection = scan->reflection;
    const char *name = text_in(scan, argument_of(scan, call, role == FINDS_TYPE ? 0 : 1));
    if (name && keep_type_by_name(reflection, scan->method->owner->module, name))
        return;
    if (name && role == FINDS_TYPE_IN_ASSEMBLY)
        vec_push(&reflection->literals, (struct Literal){NULL, name});
    else if (!name && !scan->is_framework)
        reflection->uses |= USES_ANY_TYPE;
}

static void load_assembly(Scan *scan, const char *name) {
    if (!name || scan->is_corelib)
        return;
    Reflection *reflection = scan->reflection;
    Module *module = universe_module(reflection->setup.universe,
                                     arena_format(&reflection->arena, "%.*s", (int)strcspn(name, ", "), name));
    if (module)
        module_facts(reflection, module);
}

static void act_by_role(Scan *scan, const IrInstr *call, Method *callee, Role role) {
    Reflection *reflection = scan->reflection;
    const Signature *signature = method_signature(callee);
    if (role == FINDS_TYPE || role == FINDS_TYPE_IN_ASSEMBLY) {
        find_type(scan, call, role);
        if (same_text(callee->name, "CreateInstance"))
            ask_unknown(scan, (Request){.members = ALL_CONSTRUCTORS});
    } else if (role == LOADS_ASSEMBLY) {
        load_assembly(scan, text_in(scan, argument_of(scan, call, signature->has_this)));
    } else if (role == BINDS_BY_NAME && signature->params.count > 2 &&
               type_is(signature->params.items[2], KNOWN_STRING)) {
        ask_unknown(scan, (Request){ALL_METHODS, text_in(scan, argument_of(scan, call, 2))});
    } else if (role == MAKES_ARRAY && symbol_in(scan, argument_of(scan, call, 0), SYMBOL_TYPE_OBJECT)) {
        Type *type = symbol_in(scan, argument_of(scan, call, 0), SYMBOL_TYPE_OBJECT)->type;
        keep_array_of(reflection, strstr(callee->name, "FromArrayType") && type->element ? type->element : type);
    } else if (role == EMITS && !scan->is_framework && is_first(reflection, scan->method->definition, SEEN_WARNING)) {
        Text name = {0};
        name_method(&name, scan->method);
        warn(reflection, "%s uses Reflection.Emit, which throws in a compiled program", name.items);
        vec_free(&name);
    }
    scan->makes_types |= role == MAKES_TYPE;
}

static bool mentions_own_type(const Reflection *reflection, Type *type) {
    bool mentions = type->element ? mentions_own_type(reflection, type->element) : is_own(reflection, type->module);
    for (uint32_t i = 0; !mentions && i < type->arguments.count; i++)
        mentions = mentions_own_type(reflection, type->arguments.items[i]);
    return mentions;
}

// What the program's own code hands to libraries, or gets from them, may end up in a serializer.
static void note_handed_types(Scan *scan, Method *callee) {
    Reflection *reflection = scan->reflection;
    Type *result = method_signature(callee)->result;
    if (result->kind != TYPE_INTERFACE && mentions_own_type(reflection, result) && is_collection(result))
        add_to_list(reflection, LIST_SEEDS, result);
    if (!callee->arguments.count)
        return;
    bool may_reflect =
        !callee->owner->module->is_framework ||
        method_has_attribute(callee, "System.Diagnostics.CodeAnalysis.RequiresUnreferencedCodeAttribute");
    for (uint32_t i = 0; may_reflect && i < callee->arguments.count; i++)
        add_to_list(reflection, LIST_SEEDS, callee->arguments.items[i]);
}

static Role scan_call(Scan *scan, const IrInstr *call) {
    Reflection *reflection = scan->reflection;
    Method *callee = callee_of(scan->body, call);
    if (!callee || callee->kind != METHOD_DECLARED)
        return PLAIN;
    uint32_t uses = 0;
    Role role = role_of(callee, &uses);
    if (!scan->is_corelib)
        reflection->uses |= uses;
    if (uses & USES_RESOURCES && !scan->is_corelib)
        module_facts(reflection, scan->method->owner->module)->reads_resources = true;
    act_by_role(scan, call, callee, role);
    const Signature *signature = method_signature(callee);
    for (uint32_t i = 0; i < signature->has_this + signature->params.count; i++) {
        Members members = argument_annotation(reflection, callee, i);
        if (members)
            trace(scan, argument_of(scan, call, i),
                  role == FINDS_MEMBER && i == 0 ? narrow(scan, call, callee, members) : (Request){members, NULL}, 0);
    }
    if (scan->is_own)
        note_handed_types(scan, callee);
    return role;
}

// ---- Other instructions

static void note_type_object(Scan *scan, Type *type) {
    Reflection *reflection = scan->reflection;
    note_named(reflection, type);
    if (type->is_open)
        return;
    if (type->module && type_is_delegate(type))
        add_to_list(reflection, LIST_DELEGATES, type);
    if (scan->is_corelib)
        return;
    demand_type(reflection, type);
    if (!scan->is_framework || (type->module && !type->module->is_framework))
        add_to_list(reflection, scan->is_own ? LIST_SEEDS : LIST_NAMED, type);
}

static void note_literal(Scan *scan, IrValue value) {
    const Symbol *literal = symbol_in(scan, value, SYMBOL_STRING);
    if (scan->is_framework || literal->size > 2 * MAX_TYPE_NAME_LENGTH || !memchr(literal->bytes, '.', literal->size) ||
        !is_first(scan->reflection, literal, SEEN_LITERAL))
        return;
    const char *text = text_in(scan, value);
    if (strcspn(text, " ") >= strcspn(text, ","))
        vec_push(&scan->reflection->literals, (struct Literal){scan->method->owner->module, text});
}

// A value that is used in any way but being called or compared.
static void note_operand(Scan *scan, IrValue value) {
    Reflection *reflection = scan->reflection;
    const IrInstr *instr = ir_instr(scan->body, value);
    Symbol *symbol = instr->op == IR_SYMBOL ? symbol_from_ir(instr->symbol) : NULL;
    if (symbol && symbol->kind == SYMBOL_TYPE_OBJECT && is_generic_definition(symbol->type) && !scan->is_corelib)
        vec_push(&scan->open_types, symbol->type);
    else if (symbol && symbol->kind == SYMBOL_STRING)
        note_literal(scan, value);
    Method *method = instr->op == IR_VIRTUAL ? instr->handle : NULL;
    if (symbol && symbol->kind == SYMBOL_CODE)
        method = symbol->method->kind == METHOD_UNBOXING_STUB ? symbol->method->target : symbol->method;
    if (method && scan->is_own && method->kind == METHOD_DECLARED && is_first(reflection, method, SEEN_ADDRESS))
        vec_push(&reflection->addressed, method);
}

static void note_allocation(Scan *scan, const IrInstr *instr) {
    const Symbol *symbol = symbol_in(scan, ir_values(scan->body, instr)[0], SYMBOL_TYPE);
    if (!symbol || scan->is_framework)
        return;
    if (symbol->type->module && type_is_delegate(symbol->type))
        add_to_list(scan->reflection, LIST_DELEGATES, symbol->type);
    else if (scan->is_own && is_collection(symbol->type))
        add_to_list(scan->reflection, LIST_SEEDS, symbol->type);
}

static void scan_instr(Scan *scan, IrValue value) {
    const IrInstr *instr = ir_instr(scan->body, value);
    const IrValue *values = ir_values(scan->body, instr);
    uint32_t first_use = 0;
    switch (instr->op) {
    case IR_SYMBOL:
        if (symbol_in(scan, value, SYMBOL_TYPE_OBJECT))
            note_type_object(scan, symbol_from_ir(instr->symbol)->type);
        break;
    case IR_IS_INSTANCE: note_named(scan->reflection, instr->handle); break;
    case IR_NEW:
    case IR_NEW_ARRAY: note_allocation(scan, instr); break;
    case IR_CALL: first_use = scan_call(scan, instr) == COMPARES ? instr->value_count : 1; break;
    case IR_STORE:
        if (instr->handle && ir_type_of(scan->body, values[1]) == IR_PTR)
            trace(scan, values[1], (Request){.members = field_annotation(instr->handle)}, 0);
        break;
    case IR_RETURN:
        if (instr->value_count == 1)
            trace(scan, values[0], (Request){.members = result_annotation(scan->reflection, scan->method)}, 0);
        break;
    case IR_EQ:
    case IR_NE:
    case IR_CHECK:
    case IR_INITIALIZE:
    case IR_STORE_CHECK: first_use = instr->value_count; break;
    default: break;
    }
    for (uint32_t i = first_use; i < instr->value_count; i++)
        note_operand(scan, values[i]);
}

typedef struct {
    Scan *scan;
    IrValue next;
} Cursor;

static void scan_rest(void *context) {
    Cursor *cursor = context;
    while (cursor->next < cursor->scan->body->instrs.count)
        scan_instr(cursor->scan, cursor->next++);
}

void scan_body(Reflection *reflection, Method *method, const IrFunction *body) {
    Module *module = method->owner->module;
    if (!module)
        return;
    Scan scan = {.reflection = reflection,
                 .method = method,
                 .body = body,
                 .is_corelib = module == universe_corelib(module->universe) || same_text(module->name, "Ilc.Support"),
                 .is_framework = module->is_framework,
                 .is_own = is_own(reflection, module)};
    // An instruction that mentions an absent assembly is passed over.
    Cursor cursor = {&scan, 1};
    while (!attempt(scan_rest, &cursor, NULL)) {
    }
    vec_each (type, &scan.open_types)
        note_generic(reflection, *type, NULL, scan.makes_types || scan.is_own);
    vec_free(&scan.open_types);
}

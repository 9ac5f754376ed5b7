// The class library states in attributes which of its methods need unknown or new code, and keeps its own uses of them
// safe. So its callers are judged by those attributes, and its insides only by what ilc cannot do ahead of time at all.
#include "ilc/analysis/reflect/doors.h"

#include "ilc/analysis/reflect/scan.h"
#include "ilc/front/metadata/tables.h"

#define ANALYSIS "System.Diagnostics.CodeAnalysis."

typedef enum {
    FINE,
    UNLESS_SUPPRESSED, // NativeAOT warns of it, and the caller may declare that it is safe
    DIFFERS,           // the closed world's metadata answers otherwise than the JIT, though not for the class library
    MAKES_CODE,
    LOADS
} Verdict;

// Members of the class library, by the names of their types. A method that ends in * is a prefix.
static const struct {
    const char *type, *method;
    Verdict verdict;
} calls[] = {
    {"DynamicMethod", ".ctor", MAKES_CODE},
    {"AssemblyBuilder", "DefineDynamicAssembly", MAKES_CODE},
    {"LambdaExpression", "Compile", MAKES_CODE}, // the interpreter gives other results than compiled code
    {"Expression`1", "Compile", MAKES_CODE},
    {"CallSite", "Create", MAKES_CODE},
    {"CallSite`1", "Create", MAKES_CODE},

    {"Assembly", "LoadFrom", LOADS},
    {"Assembly", "LoadFile", LOADS},
    {"Assembly", "UnsafeLoadFrom", LOADS},
    {"AssemblyName", "GetAssemblyName", LOADS},
    {"AssemblyLoadContext", "LoadFromAssemblyPath", LOADS},
    {"AssemblyLoadContext", "LoadFromNativeImagePath", LOADS},
    {"AssemblyLoadContext", "LoadFromStream", LOADS},
    {"AppDomain", "ExecuteAssembly", LOADS},
    {"AppDomain", "CreateInstanceFrom*", LOADS},
    {"Activator", "CreateInstanceFrom", LOADS},

    {"AppDomain", "GetAssemblies", DIFFERS},
    {"AppDomain", "Load", DIFFERS},
    {"Assembly", "GetForwardedTypes", DIFFERS},
    {"Assembly", "GetReferencedAssemblies", DIFFERS},
    {"AssemblyExtensions", "TryGetRawMetadata", DIFFERS},
    {"AssemblyLoadContext", "get_Assemblies", DIFFERS},
    {"AssemblyLoadContext", "LoadFromAssemblyName", DIFFERS},
    {"CustomAttributeData", "GetCustomAttributes", DIFFERS},
    {"DiagnosticMethodInfo", "Create", DIFFERS},
    {"EventInfo", "GetOtherMethods", DIFFERS},
    {"Exception", "get_Source", DIFFERS},
    {"Exception", "get_TargetSite", DIFFERS},
    {"FieldInfo", "GetModifiedFieldType", DIFFERS},
    {"FieldInfo", "GetOptionalCustomModifiers", DIFFERS},
    {"FieldInfo", "GetRequiredCustomModifiers", DIFFERS},
    {"MemberInfo", "get_CustomAttributes", DIFFERS},
    {"MemberInfo", "get_MetadataToken", DIFFERS},
    {"MemberInfo", "GetCustomAttributesData", DIFFERS},
    {"MethodBase", "GetMethodBody", DIFFERS},
    {"MethodInfo", "get_ReturnParameter", DIFFERS},
    {"Module", "get_MDStreamVersion", DIFFERS},
    {"Module", "get_MetadataToken", DIFFERS},
    {"Module", "GetPEKind", DIFFERS},
    {"Module", "IsResource", DIFFERS},
    {"Module", "Resolve*", DIFFERS},
    {"ModuleHandle", "Resolve*", DIFFERS},
    {"NullabilityInfoContext", "Create", DIFFERS},
    {"ParameterInfo", "get_CustomAttributes", DIFFERS},
    {"ParameterInfo", "get_MetadataToken", DIFFERS},
    {"ParameterInfo", "GetCustomAttributesData", DIFFERS},
    {"ParameterInfo", "GetModifiedParameterType", DIFFERS},
    {"ParameterInfo", "GetOptionalCustomModifiers", DIFFERS},
    {"ParameterInfo", "GetRequiredCustomModifiers", DIFFERS},
    {"PropertyInfo", "GetModifiedPropertyType", DIFFERS},
    {"PropertyInfo", "GetOptionalCustomModifiers", DIFFERS},
    {"PropertyInfo", "GetRequiredCustomModifiers", DIFFERS},
    {"RuntimeReflectionExtensions", "GetRuntimeInterfaceMap", DIFFERS},
    {"StackFrame", "GetMethod", DIFFERS},
    {"Type", "get_CustomAttributes", DIFFERS},
    {"Type", "get_GUID", DIFFERS},
    {"Type", "get_MetadataToken", DIFFERS},
    {"Type", "get_StructLayoutAttribute", DIFFERS},
    {"Type", "GetCustomAttributesData", DIFFERS},
    {"Type", "GetInterfaceMap", DIFFERS},
    {"Type", "get_TypeInitializer", DIFFERS},
};

// Reflection makes these from flags and tables that the closed world's metadata lacks.
static const char *const pseudo_attributes[] = {"ComImportAttribute",   "DllImportAttribute", "FieldOffsetAttribute",
                                                "InAttribute",          "MarshalAsAttribute", "NonSerializedAttribute",
                                                "OptionalAttribute",    "OutAttribute",       "PreserveSigAttribute",
                                                "SerializableAttribute"};

Symbol *door_symbol(Universe *universe, Door door) {
    return symbol_for_method(SYMBOL_CODE,
                             library_method(universe, "Ilc.Dynamic", door == DOOR_LOAD ? "Load" : "Code", 0));
}

bool is_door(const Symbol *symbol) {
    Type *owner = symbol->kind == SYMBOL_CODE ? symbol->method->owner : NULL;
    return owner && owner->module && owner->module->is_framework && type_is_named(owner, "Ilc", "Dynamic");
}

// ---- Attributes

// The compiler names what it makes for a lambda or an iterator after the method that holds it: "<Main>b__0".
static bool is_made_for(const char *name, const Method *method) {
    name += strspn(name, "<");
    return starts_with(name, method->name) && name[strlen(method->name)] == '>';
}

// Whether the attribute is on the method, or on something that holds it in the source.
static bool lies_under(Method *method, const char *attribute) {
    if (method->kind != METHOD_DECLARED)
        return method->target && lies_under(method->target, attribute);
    if (method_has_attribute(method, attribute))
        return true;
    const char *made = method->name[0] == '<' ? method->name : method->owner->name;
    for (Type *type = method->owner->definition; type; type = type_enclosing(type)) {
        if (type_has_attribute(type, attribute))
            return true;
        MethodList methods = made[0] == '<' ? type_methods(type) : (MethodList){0};
        for (uint32_t i = 0; i < methods.count; i++)
            if (is_made_for(made, methods.items[i]) && method_has_attribute(methods.items[i], attribute))
                return true;
    }
    return false;
}

static bool is_suppressed(Method *method) {
    return lies_under(method, ANALYSIS "UnconditionalSuppressMessageAttribute");
}

// On a class, such an attribute stands for one on each constructor and static method.
static bool requires(Method *callee, const char *attribute) {
    return method_has_attribute(callee, attribute) || ((is_constructor(callee) || callee->attributes & METHOD_STATIC) &&
                                                       type_has_attribute(callee->owner, attribute));
}

// ---- Constant arguments

static bool is_constant_type(const Scan *scan, IrValue value) {
    return symbol_at(scan, value, SYMBOL_TYPE_OBJECT) != NULL;
}

static bool is_constant_text(const Scan *scan, IrValue value) {
    return symbol_at(scan, value, SYMBOL_STRING) != NULL;
}

static bool instantiates_constants(const Scan *scan, const IrInstr *call) {
    IrValue generic = argument_of(scan, call, 0);
    return (is_constant_type(scan, generic) || constant_method_name(scan, generic)) &&
           constant_arguments(scan, call, &(Binding){0});
}

// ---- Judging a method

static bool is_member_class(Type *type) {
    for (; type && type->kind == TYPE_CLASS && !type_is(type, KNOWN_TYPE); type = type_base(type))
        if (type_is_named(type, "System.Reflection", "MemberInfo") ||
            type_is_named(type, "System.Reflection", "ParameterInfo"))
            return true;
    return false;
}

static bool is_pseudo_attribute(const Type *type) {
    for (size_t i = 0; type->module && type->module->is_framework && i < COUNT_OF(pseudo_attributes); i++)
        if (same_text(type->name, pseudo_attributes[i]))
            return true;
    return false;
}

// A list of all attributes would lack the pseudo-attributes, and the class library's own.
static bool lists_all_attributes(Method *callee) {
    const Signature *signature = method_signature(callee);
    if (!same_text(callee->name, "GetCustomAttributes") || callee->arguments.count ||
        type_is_named(callee->owner, "System.Reflection", "Assembly"))
        return false;
    // An extension method's first parameter is what has the attributes, and never a Type.
    for (uint32_t i = 0; i < signature->params.count; i++)
        if (type_is(signature->params.items[i], KNOWN_TYPE))
            return false;
    return true;
}

static bool may_differ(Method *callee) {
    Type *owner = callee->owner;
    // In a closed world one member may have several objects.
    if (type_is_named(owner, "System.Runtime.CompilerServices", "ConditionalWeakTable`2"))
        return is_member_class(owner->arguments.items[0]);
    return lists_all_attributes(callee) || (callee->arguments.count && is_pseudo_attribute(callee->arguments.items[0]));
}

// The importer has made some calls of Type's methods into direct ones.
static const char *owner_as_written(const Method *callee) {
    bool is_direct = type_is(callee->owner, KNOWN_RUNTIME_TYPE) || same_text(callee->owner->name, "ReflectionHelpers");
    return is_direct ? "Type" : callee->owner->name;
}

static Verdict judge_loading(const Scan *scan, const IrInstr *call, Method *callee) {
    const Signature *signature = method_signature(callee);
    if (signature->params.count && type_is_array(signature->params.items[0]))
        return LOADS;
    return is_constant_text(scan, argument_of(scan, call, signature->has_this)) ? FINE : DIFFERS;
}

static Verdict judge_call(const Scan *scan, const IrInstr *call, Method *callee) {
    Module *home = callee->owner->module;
    if (callee->kind != METHOD_DECLARED || !home->is_framework || home == scan->method->owner->module)
        return FINE;
    const char *type = owner_as_written(callee);
    if (same_text(callee->name, "Load") && (same_text(type, "Assembly") || same_text(type, "AppDomain")))
        return judge_loading(scan, call, callee);
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        if (same_text(calls[i].type, type) && is_called(callee->name, calls[i].method))
            return calls[i].verdict;
    switch (role_of(callee, &(uint32_t){0})) {
    case MAKES_TYPE:
    case MAKES_METHOD: return instantiates_constants(scan, call) ? FINE : MAKES_CODE;
    case MAKES_ARRAY: // an enum's values need no code
        return is_constant_type(scan, argument_of(scan, call, 0)) || strstr(callee->name, "Values") ? FINE
                                                                                                    : UNLESS_SUPPRESSED;
    case FINDS_TYPE: return is_constant_text(scan, argument_of(scan, call, 0)) ? FINE : UNLESS_SUPPRESSED;
    case RUNS_INITIALIZER: return FINE; // tracing judges its argument
    default: break;
    }
    if (scan->is_framework)
        return FINE;
    if (may_differ(callee))
        return DIFFERS;
    // What else CoreLib needs new code for, such as marshalling, ilc compiles ahead of time.
    bool needs_code =
        home != universe_corelib(home->universe) && requires(callee, ANALYSIS "RequiresDynamicCodeAttribute");
    return needs_code || requires(callee, ANALYSIS "RequiresUnreferencedCodeAttribute") ? UNLESS_SUPPRESSED : FINE;
}

static bool computes_name(const Scan *scan, const IrInstr *call, Method *callee) {
    if (callee->kind != METHOD_DECLARED || callee->owner->module != universe_corelib(callee->owner->universe))
        return false;
    bool takes_name = role_of(callee, &(uint32_t){0}) == FINDS_TYPE ||
                      same_text(callee->name, "LoadFromAssemblyName") ||
                      (same_text(callee->name, "Load") && judge_loading(scan, call, callee) == DIFFERS);
    return takes_name && !is_constant_text(scan, argument_of(scan, call, method_signature(callee)->has_this));
}

// The test has been folded, so only the IL still shows it.
static bool asks_for_dynamic_code(Method *method) {
    enum { CALL = 0x28 };
    const Metadata *metadata = method->owner->module->metadata;
    if (method->kind != METHOD_DECLARED || !metadata_has_body(metadata, method->row))
        return false;
    MethodBody body = {0};
    metadata_body(metadata, method->row, &body);
    vec_free(&body.clauses);
    while (body.code.size > sizeof(uint32_t)) {
        if (blob_integer(&body.code, 1) != CALL)
            continue;
        Blob operand = body.code;
        uint32_t token = (uint32_t)blob_integer(&operand, sizeof token), row = token_row(token);
        if (token_table(token) == TABLE_MEMBER_REF && row && row <= metadata_row_count(metadata, TABLE_MEMBER_REF) &&
            starts_with(metadata_text(metadata, COL_MEMBER_REF_NAME, row), "get_IsDynamicCode"))
            return true;
    }
    return false;
}

static bool gives_member(const Scan *scan, IrValue value) {
    const IrInstr *instr = ir_instr(scan->body, value);
    Method *callee = instr->op == IR_CALL ? callee_of(scan->body, instr) : NULL;
    return callee && is_member_class(method_signature(callee)->result);
}

static bool compares_members(const Scan *scan, const IrInstr *instr) {
    const IrValue *values = ir_values(scan->body, instr);
    if (ir_instr(scan->body, values[0])->op == IR_CONST || ir_instr(scan->body, values[1])->op == IR_CONST)
        return false;
    return gives_member(scan, values[0]) || gives_member(scan, values[1]);
}

// A literal such as "Shop.*.dll", with which a program lists the assemblies in a folder.
static bool is_pattern_of_assemblies(const Symbol *literal) {
    static const uint16_t ending[] = {'.', 'd', 'l', 'l'};
    return literal && literal->size > sizeof ending &&
           memcmp(literal->bytes + literal->size - sizeof ending, ending, sizeof ending) == 0 &&
           memchr(literal->bytes, '*', literal->size);
}

// Only the engine has what runtime/managed/Engine/Members/Additions.cs supplies. A search for it would find nothing.
static bool names_addition(const Symbol *literal) {
    static const char *const starts[] = {"InternalPreserveStackTrace", "System.Reflection.Runtime",
                                         "System.Reflection.RtFieldInfo"};
    for (size_t i = 0; literal && i < COUNT_OF(starts); i++) {
        const uint16_t *letters = (const uint16_t *)literal->bytes;
        size_t length = 0;
        while (starts[i][length] && length < literal->size / sizeof *letters && letters[length] == starts[i][length])
            length++;
        if (!starts[i][length])
            return true;
    }
    return false;
}

// ---- Going through a door

typedef struct {
    Doors *doors;
    World *world;
    Scan scan;
    IrValue next;
    bool returns;
} Visit;

static void reach_door(Visit *visit, Verdict verdict, const IrInstr *instr, const char *reason) {
    Doors *doors = visit->doors;
    Method *method = visit->scan.method;
    if (verdict == FINE || (verdict != MAKES_CODE && visit->scan.is_framework) ||
        (doors->state == DOORS_OPEN && verdict != LOADS))
        return;
    if (verdict == UNLESS_SUPPRESSED && is_suppressed(method)) {
        if (instr && !doors->suppressor &&
            callee_of(visit->scan.body, instr)->owner->module != universe_corelib(method->owner->universe))
            doors->suppressor = method;
        return;
    }
    Method *callee = instr && instr->op == IR_CALL ? callee_of(visit->scan.body, instr) : NULL;
    if (callee) {
        const char *type = owner_as_written(callee);
        reason = arena_format(&doors->arena, "calls %.*s.%s", (int)strcspn(type, "`"), type,
                              callee->name + (is_constructor(callee) ? 1 : 0));
    }
    const IrPosition *position = instr && instr->position ? &visit->scan.body->positions.items[instr->position] : NULL;
    if (doors->state == DOORS_LOCKED) {
        doors->warn(doors->context, method, position, reason);
        return;
    }
    Symbol *door = door_symbol(visit->world->universe, verdict == LOADS ? DOOR_LOAD : DOOR_CODE);
    world_require_at(visit->world, method, position, door, reason);
}

static void visit_instr(Visit *visit, IrValue value) {
    const Scan *scan = &visit->scan;
    const IrInstr *instr = ir_instr(scan->body, value);
    Method *callee = instr->op == IR_CALL ? callee_of(scan->body, instr) : NULL;
    const Symbol *object = symbol_at(scan, value, SYMBOL_TYPE_OBJECT);
    visit->returns |= instr->op == IR_RETURN;
    if (callee && scan->is_own && computes_name(scan, instr, callee))
        visit->doors->computes_names = true;
    if (callee)
        reach_door(visit, judge_call(scan, instr, callee), instr, NULL);
    else if (scan->is_framework)
        return;
    else if ((object && is_pseudo_attribute(object->type)) ||
             (instr->op == IR_IS_INSTANCE && is_pseudo_attribute(instr->handle)))
        reach_door(visit, DIFFERS, instr, "names a pseudo-attribute");
    else if ((instr->op == IR_EQ || instr->op == IR_NE) && compares_members(scan, instr))
        reach_door(visit, DIFFERS, instr, "compares members by identity");
    else if (names_addition(symbol_at(scan, value, SYMBOL_STRING)))
        reach_door(visit, DIFFERS, instr, "names a private part of the JIT's CoreLib");
    // Without an engine, the program can do nothing with them but treat them as files.
    else if (visit->doors->state == DOORS_OPEN && is_pattern_of_assemblies(symbol_at(scan, value, SYMBOL_STRING)))
        reach_door(visit, LOADS, instr, "lists the files of assemblies");
}

static void visit_rest(void *context) {
    Visit *visit = context;
    while (visit->next < visit->scan.body->instrs.count)
        visit_instr(visit, visit->next++);
}

static void visit_refusal(void *context) {
    Visit *visit = context;
    if (!visit->returns && asks_for_dynamic_code(visit->scan.method))
        reach_door(visit, DIFFERS, NULL, "throws unless dynamic code is supported");
}

static Visit visit_of(Doors *doors, World *world, Method *method, const IrFunction *body) {
    const Module *module = method->owner->module;
    Scan scan = {.method = method, .body = body, .is_framework = !module || module->is_framework};
    scan.is_own = !scan.is_framework && doors->is_own(doors->context, module);
    return (Visit){doors, world, scan, .next = 1};
}

static void visit_method(Doors *doors, World *world, Method *method, const IrFunction *body) {
    Visit visit = visit_of(doors, world, method, body);
    if (map_get(&doors->cut, key_of(method, 0)).number)
        reach_door(&visit, MAKES_CODE, NULL, "recurs on ever deeper type arguments");
    // CoreLib reflects only for its callers.
    if (!method->owner->module || is_corelib_or_support(method->owner->module) ||
        (doors->state == DOORS_OPEN && visit.scan.is_framework))
        return;
    // An instruction that mentions an absent assembly is passed over.
    while (!failure_try(visit_rest, &visit, NULL)) {
    }
    if (!visit.scan.is_framework)
        failure_try(visit_refusal, &visit, NULL);
}

void doors_note_cut_recursion(Doors *doors, Method *method) {
    map_at(&doors->cut, key_of(method, 0))->number = true;
}

// A suppression alone promises only that the code copes with missing members, not that it then does what it does on the
// JIT. With a DynamicDependency it tells which members it needs.
// The class library looks at the data of the types that it is given, and own_types.c keeps that. But it looks for
// methods, such as operators, on any type.
void doors_note_unknown_type(Doors *doors, World *world, Method *method, bool asks_for_methods) {
    Visit visit = visit_of(doors, world, method, NULL);
    bool may_suppress = doors->state == DOORS_LOCKED || lies_under(method, ANALYSIS "DynamicDependencyAttribute");
    Verdict verdict = may_suppress ? UNLESS_SUPPRESSED : DIFFERS;
    if (visit.scan.is_framework) {
        doors->library_meets_unknown_types = true;
        verdict = asks_for_methods && doors->state == DOORS_CLOSED ? MAKES_CODE : FINE;
    }
    reach_door(&visit, verdict, NULL, "reflects on a type that no annotation describes");
}

static void marked(void *context, World *world, Symbol *symbol, const IrFunction *body) {
    Doors *doors = context;
    Symbol *root = symbol_for_method(SYMBOL_CODE, world->root);
    if (doors->state == DOORS_OPEN && symbol == root)
        world_require_for(world, root, door_symbol(world->universe, DOOR_CODE),
                          (Origin){.setting = "--dynamic", .reason = "asked for by an option"});
    if (body)
        visit_method(doors, world, symbol->method, body);
    if (doors->inner.marked)
        doors->inner.marked(doors->inner.context, world, symbol, body);
    if ((doors->state == DOORS_CLOSED || doors->stops_at_loading) && is_door(symbol))
        world->is_abandoned |= symbol == door_symbol(world->universe, doors->stops_at_loading ? DOOR_LOAD : DOOR_CODE);
}

static void settled(void *context, World *world) {
    const Doors *doors = context;
    if (doors->state == DOORS_CLOSED && doors->suppressor && doors->library_meets_unknown_types)
        world_require_at(world, doors->suppressor, NULL, door_symbol(world->universe, DOOR_CODE),
                         "lets the class library reflect on types that no annotation describes");
    if (doors->inner.settled && !world->is_abandoned)
        doors->inner.settled(doors->inner.context, world);
}

WorldExtension doors_watch(Doors *doors, WorldExtension inner) {
    doors->inner = inner;
    return (WorldExtension){doors, marked, settled};
}

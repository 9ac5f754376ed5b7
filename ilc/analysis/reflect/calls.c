// What a call asks of reflection.
#include "ilc/analysis/reflect/scan.h"

enum { BINDING_IGNORE_CASE = 1, BINDING_NON_PUBLIC = 0x20 };

// Narrows what a search such as GetMethod asks for by its constant name and binding flags.
static Request narrow(const Scan *scan, const IrInstr *call, Method *callee, Members members) {
    const Signature *signature = method_signature(callee);
    Request request = {members, text_in(scan, argument_of(scan, call, 1))};
    if (request.name && (strchr(request.name, '*') || same_text(callee->name, "GetInterface")))
        request.name = NULL;
    for (uint32_t i = 0; i < signature->params.count; i++) {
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

static void note_uses(Scan *scan, uint32_t uses) {
    if (scan->is_corelib)
        return;
    scan->module->uses |= uses;
    add_uses(scan->reflection, scan->is_framework ? uses & ~USES_COMPUTED_NAME : uses);
}

static void find_type(Scan *scan, const IrInstr *call, Role role) {
    Reflection *reflection = scan->reflection;
    const char *name = text_in(scan, argument_of(scan, call, role == FINDS_TYPE ? 0 : 1));
    if (!name)
        note_uses(scan, USES_COMPUTED_NAME | (role == FINDS_TYPE ? 0 : USES_TYPE_IN_ASSEMBLY));
    else if (!keep_type_by_name(reflection, scan->module->module, name) && role == FINDS_TYPE_IN_ASSEMBLY)
        vec_push(&reflection->literals, (Literal){.text = name, .origin = reflection->origin});
    if (same_text(callee_of(scan->body, call)->name, "CreateInstance"))
        ask_unknown(scan, (Request){.members = ALL_CONSTRUCTORS});
}

static void load_assembly(Scan *scan, const char *name) {
    Module *module = name && !scan->is_corelib ? find_assembly(scan->reflection, name) : NULL;
    if (module)
        module_facts(scan->reflection, module);
}

static void make_instance(Scan *scan, const IrInstr *call, Role role) {
    if (scan->is_corelib)
        return;
    IrValue generic = argument_of(scan, call, 0);
    const Symbol *named = symbol_at(scan, generic, SYMBOL_TYPE_OBJECT);
    Binding binding = {0};
    TypeList arguments = {binding.items, constant_arguments(scan, call, &binding)};
    if (arguments.count && named)
        note_spelled(scan->reflection, (Spelled){.definition = named->type, .arguments = arguments});
    else if (arguments.count && role == MAKES_METHOD)
        note_spelled(scan->reflection,
                     (Spelled){.name = text_in(scan, constant_method_name(scan, generic)), .arguments = arguments});
    else if (role == MAKES_TYPE)
        scan->reflection->makes_unknown_types = true;
}

static void make_array(Scan *scan, const IrInstr *call, const Method *callee) {
    const Symbol *named = symbol_at(scan, argument_of(scan, call, 0), SYMBOL_TYPE_OBJECT);
    if (!named && !scan->is_framework && !callee->arguments.count)
        add_uses(scan->reflection, USES_UNKNOWN_ARRAYS);
    if (named)
        keep_array_of(scan->reflection, strstr(callee->name, "FromArrayType") && named->type->element
                                            ? named->type->element
                                            : named->type);
}

static void run_initializer(Scan *scan, IrValue handle) {
    const IrInstr *instr = ir_instr(scan->body, handle);
    const Symbol *table =
        symbol_at(scan, instr->op == IR_BITCAST ? ir_values(scan->body, instr)[0] : handle, SYMBOL_TYPE);
    if (table)
        keep_named_members(scan->reflection, table->type, ALL_CONSTRUCTORS, ".cctor");
    else
        ask_unknown(scan, (Request){ALL_CONSTRUCTORS, ".cctor"});
}

static void act_by_role(Scan *scan, const IrInstr *call, Method *callee, Role role) {
    const Signature *signature = method_signature(callee);
    switch (role) {
    case FINDS_TYPE:
    case FINDS_TYPE_IN_ASSEMBLY: find_type(scan, call, role); break;
    case FINDS_DELEGATE_METHOD: scan->finds_delegate_methods = true; break;
    case LOADS_ASSEMBLY: load_assembly(scan, text_in(scan, argument_of(scan, call, signature->has_this))); break;
    case BINDS_BY_NAME:
        if (signature->params.count > 2 && type_is(signature->params.items[2], KNOWN_STRING))
            ask_unknown(scan, (Request){ALL_METHODS, text_in(scan, argument_of(scan, call, 2))});
        break;
    case MAKES_TYPE:
    case MAKES_METHOD: make_instance(scan, call, role); break;
    case MAKES_ARRAY: make_array(scan, call, callee); break;
    case CONSTRUCTS_ELEMENTS: ask_unknown(scan, (Request){.members = DEFAULT_CONSTRUCTOR}); break;
    case RUNS_INITIALIZER: run_initializer(scan, argument_of(scan, call, 0)); break;
    default: break;
    }
}

// ---- Names that are passed on

static bool is_reflective(Type *type) {
    for (type = type->element ? type->element : type; type && type->kind == TYPE_CLASS; type = type_base(type))
        if (type_is_named(type, "System.Reflection", "MemberInfo"))
            return true;
    return false;
}

static bool handles_reflection(const Signature *signature) {
    bool handles = is_reflective(signature->result);
    for (uint32_t i = 0; !handles && i < signature->params.count; i++)
        handles = is_reflective(signature->params.items[i]);
    return handles;
}

// A constant that goes to a method which takes or gives types or members may be a member's name.
static void note_passed_names(Scan *scan, const IrInstr *call, Method *callee) {
    const Signature *signature = method_signature(callee);
    for (uint32_t i = 0; i < signature->params.count; i++) {
        if (!type_is(signature->params.items[i], KNOWN_STRING))
            continue;
        IrValue value = argument_of(scan, call, i + signature->has_this);
        if (symbol_at(scan, value, SYMBOL_STRING) && handles_reflection(signature))
            request_members(scan->reflection, ALL_METHODS | ALL_FIELDS | ALL_PROPERTIES | ALL_EVENTS,
                            text_in(scan, value));
    }
}

// The method whose result the value is, or NULL.
static Method *source_of(const Scan *scan, IrValue value) {
    const IrInstr *instr = value ? ir_instr(scan->body, value) : NULL;
    return instr && instr->op == IR_CALL ? callee_of(scan->body, instr) : NULL;
}

// So is a constant that a member's name is compared with, as in a search through GetMethods().
static void note_compared_name(Scan *scan, const IrInstr *call, Method *callee) {
    if (!type_is(callee->owner, KNOWN_STRING) ||
        !(same_text(callee->name, "op_Equality") || same_text(callee->name, "Equals")))
        return;
    for (uint32_t side = 0; side < 2; side++) {
        Method *source = source_of(scan, argument_of(scan, call, side));
        if (!source || !same_text(source->name, "get_Name") || !is_reflective(source->owner))
            continue;
        const char *name = text_in(scan, argument_of(scan, call, 1 - side));
        if (name)
            request_members(scan->reflection, PUBLIC_METHODS | PUBLIC_PROPERTIES | PUBLIC_FIELDS, name);
    }
}

Role scan_call(Scan *scan, const IrInstr *call) {
    Reflection *reflection = scan->reflection;
    Method *callee = callee_of(scan->body, call);
    if (!callee || callee->kind != METHOD_DECLARED)
        return PLAIN;
    uint32_t uses = 0;
    Role role = role_of(callee, &uses);
    note_uses(scan, uses);
    act_by_role(scan, call, callee, role);
    const Signature *signature = method_signature(callee);
    for (uint32_t i = 0; i < signature->has_this + signature->params.count; i++) {
        Members members = argument_annotation(reflection, callee, i);
        if (members)
            trace(scan, argument_of(scan, call, i),
                  role == FINDS_MEMBER && i == 0 ? narrow(scan, call, callee, members) : (Request){members, NULL});
    }
    bool calls_corelib = callee->owner->module == universe_corelib(callee->owner->universe);
    if (!scan->is_corelib && !calls_corelib && !reflection->setup.trusts_annotations)
        note_passed_names(scan, call, callee);
    if (!scan->is_framework && !reflection->setup.trusts_annotations)
        note_compared_name(scan, call, callee);
    return role;
}

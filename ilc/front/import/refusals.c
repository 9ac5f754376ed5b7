// Libraries that make generic types at run time may refuse value types in advance wherever there is no JIT:
//
//     if (!RuntimeFeature.IsDynamicCodeSupported && argument.IsValueType) throw new InvalidOperationException(...);
//
// ilc compiles the instantiations that it predicts, over value types too, and any other fails by name. So it skips such
// a refusal, as the JIT does. Code that does anything else for lack of a JIT, such as taking a slower way, still runs.
// A program with an engine has no need of this: there the switch is true.
#include "ilc/front/import/refusals.h"

#include "ilc/front/import/constants.h"
#include "ilc/front/import/opcodes.h"
#include "ilc/front/import/values.h"

enum { LONGEST_REFUSAL = 256 }; // in bytes of IL: a test and a throw are short, so longer code is not examined

// Empty if the method has none, or has exception handlers.
static Blob plain_code(Method *method) {
    MethodBody body = method_body(method);
    Blob code = body.clauses.count ? (Blob){0} : body.code;
    vec_free(&body.clauses);
    return code;
}

static Method *callee_of(Method *caller, const Instruction *call) {
    return module_method(caller->owner->module, call->token, method_context(caller));
}

static bool is_static_getter(const Method *method) {
    return method->kind == METHOD_DECLARED && method->attributes & METHOD_STATIC && starts_with(method->name, "get_");
}

static bool is_dynamic_code_switch(Method *method) {
    if (!is_static_getter(method))
        return false;
    if (type_is_named(method->owner, "System.Runtime.CompilerServices", "RuntimeFeature"))
        return same_text(method->name, "get_IsDynamicCodeSupported");
    Module *module = method->owner->module;
    uint32_t property = metadata_property_of_getter(module->metadata, method->row);
    Blob arguments;
    return property && module_find_attribute(module, property, SWITCH_ATTRIBUTE, &arguments) &&
           blob_equals(blob_string(&arguments), DYNAMIC_CODE_SWITCH);
}

// Whether the method is that switch, or a property that only gives the switch or its opposite.
static bool asks_for_a_jit(Method *method, bool *answer_on_jit) {
    static const uint8_t same[] = {0x2A}, opposite[] = {0x16, 0xFE, 0x01, 0x2A}; // ret; and ldc.i4.0, ceq, ret
    *answer_on_jit = true;
    if (is_dynamic_code_switch(method))
        return true;
    Blob code = is_static_getter(method) ? plain_code(method) : (Blob){0};
    Instruction first = code.size ? decode_instruction(code, 0) : (Instruction){0};
    if (first.translate != op_call)
        return false;
    blob_take(&code, first.next);
    *answer_on_jit = code.size == sizeof same && memcmp(code.bytes, same, sizeof same) == 0;
    return (*answer_on_jit || (code.size == sizeof opposite && memcmp(code.bytes, opposite, sizeof opposite) == 0)) &&
           is_dynamic_code_switch(callee_of(method, &first));
}

typedef struct {
    Importer *im;
    Method *getter;
    uint32_t offset; // of the instruction after the call
    bool answer_on_jit, is_refusal;
    bool asks_for_value_types, throws;
} Guard;

static bool only_reads(const Instruction *instruction) {
    static Translate *const readers[] = {op_load_argument, op_argument_address, op_load_local, op_local_address,
                                         op_load_field,    op_load_element,     op_length,     op_integer,
                                         op_add,           op_convert};
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        if (instruction->translate == readers[i])
            return true;
    return false;
}

static bool only_checks(Guard *guard, Method *method, Blob code, uint32_t start, bool is_helper);

// A property of Type, or a method that is not virtual and itself only checks.
static bool call_only_checks(Guard *guard, Method *callee, bool may_be_helper) {
    if (type_is(callee->owner, KNOWN_TYPE)) {
        guard->asks_for_value_types |= same_text(callee->name, "get_IsValueType");
        return starts_with(callee->name, "get_");
    }
    return may_be_helper && !(callee->attributes & METHOD_VIRTUAL) &&
           only_checks(guard, callee, plain_code(callee), 0, true);
}

// Whether the code from `start` either throws, or reaches its end with no effect. An effect is allowed only in a
// straight run that ends with a throw. A helper may also store to its own locals, and return.
static bool only_checks(Guard *guard, Method *method, Blob code, uint32_t start, bool is_helper) {
    bool has_effect = false;
    if (start >= code.size || code.size - start > LONGEST_REFUSAL)
        return false;
    for (uint32_t offset = start; offset < code.size;) {
        Instruction step = decode_instruction(code, offset);
        offset = step.next;
        if (step.translate == op_throw) {
            guard->throws = true;
            has_effect = false;
        } else if (step.has_target || !step.falls_through || step.translate == op_switch) {
            bool stays =
                step.has_target && step.translate != op_leave && step.target >= start && step.target <= code.size;
            if (has_effect || !(stays || (is_helper && step.translate == op_return)))
                return false;
        } else if (step.translate == op_call || step.translate == op_call_virtual) {
            has_effect = has_effect || !call_only_checks(guard, callee_of(method, &step), !is_helper);
        } else {
            has_effect |= !only_reads(&step) && !(is_helper && step.translate == op_store_local);
        }
    }
    return !has_effect;
}

static void examine_guard(void *context) {
    Guard *guard = context;
    Blob code = guard->im->body.code;
    Instruction branch = decode_instruction(code, guard->offset);
    if (branch.translate != op_branch_on_value || branch.target > code.size ||
        !asks_for_a_jit(guard->getter, &guard->answer_on_jit) || branch.detail != guard->answer_on_jit)
        return;
    code.size = branch.target;
    guard->is_refusal =
        only_checks(guard, guard->im->source, code, branch.next, false) && guard->throws && guard->asks_for_value_types;
}

bool skip_refusal(Importer *im, Method *callee, uint32_t next_offset) {
    if (im->imports->setup.has_engine || !is_static_getter(callee) || im->constrained)
        return false;
    const Signature *signature = method_signature(callee);
    Guard guard = {.im = im, .getter = callee, .offset = next_offset};
    if (signature->result->kind != TYPE_BOOL || signature->params.count || !failure_try(examine_guard, &guard, NULL) ||
        !guard.is_refusal)
        return false;
    stack_push(im, scalar_operand(const_i32(im, guard.answer_on_jit)));
    return true;
}

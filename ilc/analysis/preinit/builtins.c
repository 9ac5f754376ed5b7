// Methods of the class library that the interpreter does itself, since their own code needs vectors, alignment or a
// MethodTable's bits.
#include "ilc/analysis/preinit/internal.h"
#include "runtime/format/abi.h"

static Value move_bytes(Machine *machine, const Value *arguments) {
    copy_bytes(machine, arguments[0], arguments[1], (uint64_t)number_in(machine, arguments[2]));
    return (Value){0};
}

static Value clear_bytes(Machine *machine, const Value *arguments) {
    fill_bytes(machine, arguments[0], 0, (uint64_t)number_in(machine, arguments[1]));
    return (Value){0};
}

static Value compare_bytes(Machine *machine, const Value *arguments) {
    return (Value){.bits = same_bytes(machine, arguments[0], arguments[1], (uint64_t)number_in(machine, arguments[2]))};
}

static Value new_string(Machine *machine, const Value *arguments) {
    return new_object_of(machine, universe_known(machine->type->universe, KNOWN_STRING),
                         number_in(machine, arguments[0]));
}

static Value elements_of(const Machine *machine, Value array, int64_t index, int64_t count) {
    if (index < 0 || count < 0 || count > length_in(machine, array) - index)
        refuse(machine, "throws");
    return (Value){ILC_ELEMENTS_OFFSET + index * element_size(class_of(machine, array)), array.block};
}

static Value copy_range(Machine *machine, const Value *arguments) {
    Value source = arguments[0], target = arguments[2];
    int64_t count = arguments[4].bits;
    Type *type = class_of(machine, source);
    if (type != class_of(machine, target))
        refuse(machine, "copies between arrays of different types");
    copy_bytes(machine, elements_of(machine, target, arguments[3].bits, count),
               elements_of(machine, source, arguments[1].bits, count), (uint64_t)count * element_size(type));
    return (Value){0};
}

static Value copy_start(Machine *machine, const Value *arguments) {
    return copy_range(machine, (Value[]){arguments[0], {0}, arguments[1], {0}, arguments[2]});
}

static const struct {
    const char *type, *name;
    uint32_t param_count;
    Value (*run)(Machine *machine, const Value *arguments);
} builtins[] = {
    {"SpanHelpers", "Memmove", 3, move_bytes},
    {"SpanHelpers", "ClearWithoutReferences", 2, clear_bytes},
    {"SpanHelpers", "SequenceEqual", 3, compare_bytes},
    {"Buffer", "BulkMoveWithWriteBarrier", 3, move_bytes},
    {"String", "FastAllocateString", 1, new_string},
    {"Array", "Copy", 3, copy_start},
    {"Array", "Copy", 5, copy_range},
};

bool run_builtin(Machine *machine, Method *method, const Value *arguments, Results *results) {
    if (method->kind != METHOD_DECLARED || method->parameter_count ||
        method->owner->module != universe_corelib(method->owner->universe))
        return false;
    for (size_t i = 0; i < COUNT_OF(builtins); i++) {
        if (same_text(method->name, builtins[i].name) && type_is_named(method->owner, "System", builtins[i].type) &&
            method_signature(method)->params.count == builtins[i].param_count) {
            results->items[0] = builtins[i].run(machine, arguments);
            return true;
        }
    }
    return false;
}

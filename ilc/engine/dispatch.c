// Answers the virtual calls and type tests that the image's plan does not cover.
//
// The image lets two selectors share a slot when none of its types has both, but a late type may. So its slots are
// never given a method's code, but a test of the selector that the call passes, in front of what the slot held before.
//
// Each answer is remembered, and read without a lock. Lowered code asks where the optimiser expects no safepoint, so
// the thread stays in managed mode while it waits for the engine. That is safe, since whoever is inside waits for
// nothing.
#include <stdatomic.h>

#include "ilc/engine/area.h"
#include "ilc/engine/directory.h"
#include "ilc/engine/internal.h"
#include "ilc/front/types/memo.h"

static Arena arena;

typedef struct {
    const IlcMethodTable *type;
    const void *subject; // the MethodTable that is tested for, or the selector
    const void *answer;
} Question;

// Calls and casts come here all the time, so the questions that were last asked are found with one probe.
enum { RECENT_BITS = 12 };
static const Question *_Atomic recent[1 << RECENT_BITS];

static const Question *_Atomic *recent_place(Question question) {
    const uint32_t golden_ratio = 0x9E3779B9;
    uint32_t mixed = (uint32_t)((uintptr_t)question.type + 3 * (uintptr_t)question.subject) * golden_ratio;
    return &recent[mixed >> (32 - RECENT_BITS)];
}

static Memo answers; // each is a Question

__attribute__((noinline)) static const void *ask_slowly(const IlcMethodTable *type, const void *subject,
                                                        void (*work_out)(void *question)) {
    Question question = {type, subject, NULL};
    const Question *answered = memo_get(&answers, key_of_pair(type, subject));
    if (!answered)
        return engine_run(work_out, &question) ? question.answer : NULL;
    atomic_store_explicit(recent_place(question), answered, memory_order_release);
    return answered->answer;
}

static const void *ask(Question question, void (*work_out)(void *question)) {
    const Question *last = atomic_load_explicit(recent_place(question), memory_order_acquire);
    if (last && last->type == question.type && last->subject == question.subject)
        return last->answer;
    return ask_slowly(question.type, question.subject, work_out);
}

static void give(Question *question, const void *answer) {
    question->answer = answer;
    memo_add(&answers, &arena, key_of_pair(question->type, question->subject),
             arena_copy(&arena, question, sizeof *question));
}

// ---- Type tests

static const bool yes = true, no = false;

// A late type that passes gets the byte that the image's code looks for, unless another test has taken its place.
static void set_test_byte(const IlcMethodTable *type, Type *tested) {
    TypeTest test = directory_test(tested);
    if (test.kind != TEST_BYTE || !(type->flags & ILC_TYPE_LATE) || !type->slot_count)
        return;
    _Atomic uint8_t *byte = (_Atomic uint8_t *)((uintptr_t)type - sizeof(IlcTypePrefix) - 1 - test.position);
    if (!*byte)
        *byte = test.value;
}

static void judge(void *context) {
    Question *question = context;
    Type *tested = engine_type(question->subject);
    bool passes = type_is_assignable(engine_type(question->type), tested);
    if (passes)
        set_test_byte(question->type, tested);
    give(question, passes ? &yes : &no);
}

// Whether an object of the first type would pass a cast to the second.
bool ilc_engine_is_assignable(const IlcMethodTable *type, const IlcMethodTable *tested) {
    return type == tested || ask((Question){type, tested, NULL}, judge) == &yes;
}

bool ilc_is_instance(const IlcMethodTable *tested, const IlcObject *object) {
    return ilc_engine_is_assignable(object->type, tested);
}

bool ilc_is_late_instance(const IlcMethodTable *tested, const IlcObject *object) {
    return (object->type->flags & ILC_TYPE_LATE) && ilc_engine_is_assignable(object->type, tested);
}

// ---- Virtual calls without a slot

typedef struct {
    const void *address;
    const IlcStubCell *cell; // NULL if the image has the code
} Target;

static void find_target(void *context) {
    Question *question = context;
    Method *method = virtual_target(engine_method_of(question->subject), engine_type(question->type));
    Target target = {engine_address(symbol_for_method(SYMBOL_CODE, method)), cell_of(method)};
    give(question, arena_copy(&arena, &target, sizeof target));
}

// Only lack of memory, or of leave to make code, can fail here, where nothing may throw.
static const Target *target_of(const IlcHandle *selector, const IlcObject *object) {
    const Target *target = ask((Question){object->type, selector, NULL}, find_target);
    if (!target)
        failure_unhandled(engine_failure()->kind, engine_failure()->message);
    return target;
}

const void *ilc_virtual_address(const IlcHandle *selector, const IlcObject *object) {
    const IlcMethodTable *type = object->type;
    const void *code = selector->slot < type->slot_count ? type->slots[selector->slot] : NULL;
    if (code && code != (const void *)ilc_resolve_slot && !area_holds_code(code))
        return code;
    return target_of(selector, object)->address;
}

const void *ilc_virtual_code(const IlcHandle *selector, const IlcObject *object) {
    const Target *target = target_of(selector, object);
    const void *code = target->cell ? target->cell->code : target->address;
    return code == (const void *)ilc_first_call ? target->address : code;
}

// ---- Slots

typedef struct {
    const IlcHandle *selector;
    IlcObject *arguments[2];
    const void *code;
} Call;

typedef struct WaitingSlot {
    const void *_Atomic *slot;
    const IlcHandle *selector;
    const struct WaitingSlot *next;
} WaitingSlot;

static Map waiting_slots; // by Method: those that lead to its stub, since its code may yet be replaced

void refill_slots(Method *method) {
    const WaitingSlot *waiting = map_get(&waiting_slots, key_of(method, 0)).pointer;
    for (; waiting; waiting = waiting->next)
        *waiting->slot = area_selector_test(waiting->selector, entry_of(method), *waiting->slot);
}

static void fill_slot(void *context) {
    static Map filled; // a set of types and selectors, since several threads may have found the slot without its test
    Call *call = context;
    Method *selector = engine_method_of(call->selector);
    IlcMethodTable *type = call->arguments[scalar_position(selector, 0)]->type;
    Method *target = virtual_target(selector, engine_type(type));
    call->code = compiled_code(target);
    MapValue *is_filled = map_at(&filled, key_of_pair(type, call->selector));
    const void *_Atomic *slot = (const void *_Atomic *)&type->slots[call->selector->slot];
    if (is_filled->number)
        return;
    *slot = area_selector_test(call->selector, call->code, *slot);
    is_filled->number = true;
    if (is_provisional(target)) {
        MapValue *first = map_at(&waiting_slots, key_of(target, 0));
        first->pointer = arena_copy(&arena, &(WaitingSlot){slot, call->selector, first->pointer}, sizeof(WaitingSlot));
    }
}

const void *ilc_engine_fill_slot(const IlcHandle *selector, IlcObject *first, IlcObject *second) {
    Call call = {selector, {first, second}, NULL};
    return engine_run(fill_slot, &call) ? call.code : NULL;
}

// A depth-first search of the call graph, in which a virtual call leads to its selector and that to each override. A
// method polls if an edge leads back to it, or if it calls through a delegate or a pointer, which may lead anywhere.
#include "ilc/emit/lower/recursion.h"

#include "codegen/ir/edit.h"
#include "ilc/emit/lower/safepoints.h"

// Methods that each call the next one twice take exponential time with no cycle. So a method also polls if it could
// lead to this many calls between two polls, which take a few milliseconds.
enum { MOST_UNPOLLED_CALLS = 1 << 20 };

typedef struct {
    Method *method;
    bool is_selector;
} Callee;

typedef struct {
    Callee self;
    VEC(Callee) callees;
    uint32_t next;  // the callee to visit
    uint64_t calls; // the most that it leads to without a poll
} Node;

// What is known of a callee. A finished one has FINISHED plus its `calls`.
enum { UNSEEN, ON_PATH, FINISHED };

typedef struct {
    const World *world;
    Map states, polling;
    VEC(Node) path;
} Search;

static uint64_t *state_of(Search *search, Callee callee) {
    return &map_at(&search->states, key_of(callee.method, callee.is_selector))->number;
}

static Key code_key(const Search *search, Method *method) {
    return key_of(world_body(search->world, method)->symbol, 0);
}

static void list_overrides(const World *world, Node *node) {
    TypeList types = world_instances(world, node->self.method->owner);
    for (uint32_t i = 0; i < types.count; i++) {
        Method *target = world_target(world, node->self.method, types.items[i]);
        if (target)
            vec_push(&node->callees, (Callee){target, false});
    }
}

static void list_calls_in(const IrFunction *function, Node *node) {
    vec_each (instr, &function->instrs) {
        if (!may_recurse(function, instr))
            continue;
        const IrInstr *code = ir_instr(function, ir_operand(function, instr, 0));
        if (code->op == IR_VIRTUAL)
            vec_push(&node->callees, (Callee){code->handle, true});
        else if (code->op == IR_SYMBOL && symbol_from_ir(code->symbol)->kind == SYMBOL_CODE)
            vec_push(&node->callees, (Callee){symbol_from_ir(code->symbol)->method, false});
        else
            node->calls = MOST_UNPOLLED_CALLS;
    }
}

// The crossings to and from native code are safepoints themselves, and run partly where a poll is not allowed. A
// deferred method has no body, and all the engine's code polls before it calls.
static void list_calls(const World *world, Node *node) {
    Method *method = node->self.method;
    if (method->kind == METHOD_NATIVE_CALL || method->kind == METHOD_NATIVE_ENTRY)
        return;
    for (const IrFunction *body = world_body(world, method); body; body = body->base)
        list_calls_in(body, node);
}

static void enter(Search *search, Callee callee) {
    Node node = {.self = callee};
    (callee.is_selector ? list_overrides : list_calls)(search->world, &node);
    *state_of(search, callee) = ON_PATH;
    vec_push(&search->path, node);
}

// A method that polls breaks every cycle through it, so it counts as finished at once.
static void make_poll(Search *search, Method *method) {
    map_at(&search->polling, code_key(search, method))->number = true;
    *state_of(search, (Callee){method, false}) = FINISHED;
}

static void leave(Search *search) {
    Node node = vec_pop(&search->path);
    if (!node.self.is_selector && node.calls >= MOST_UNPOLLED_CALLS)
        make_poll(search, node.self.method);
    else if (*state_of(search, node.self) == ON_PATH)
        *state_of(search, node.self) = FINISHED + node.calls;
    vec_free(&node.callees);
}

static void visit_next_callee(Search *search, Node *node) {
    Callee callee = node->callees.items[node->next];
    uint64_t state = *state_of(search, callee);
    if (state == UNSEEN) {
        enter(search, callee);
    } else if (state == ON_PATH && !callee.is_selector) {
        make_poll(search, callee.method);
    } else {
        // A selector has no code to poll in, so an edge back to one makes its caller poll.
        uint64_t calls = state == ON_PATH ? MOST_UNPOLLED_CALLS : state - FINISHED;
        if (!node->self.is_selector)
            node->calls += 1 + calls;
        else if (calls > node->calls)
            node->calls = calls;
        node->next++;
    }
}

Map find_polling_callers(const World *world) {
    Search search = {.world = world};
    vec_each (method, &world->methods) {
        if (*state_of(&search, (Callee){*method, false}) == UNSEEN)
            enter(&search, (Callee){*method, false});
        while (search.path.count) {
            Node *node = &vec_last(&search.path);
            if (node->next < node->callees.count)
                visit_next_callee(&search, node);
            else
                leave(&search);
        }
    }
    map_free(&search.states);
    vec_free(&search.path);
    return search.polling;
}

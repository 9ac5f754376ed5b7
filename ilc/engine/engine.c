// Starts the engine, and lets one thread at a time in.
#include <errno.h>
#include <stdatomic.h>

#include "ilc/engine/area.h"
#include "ilc/engine/binding.h"
#include "ilc/engine/directory.h"
#include "ilc/engine/embedded.h"
#include "ilc/engine/internal.h"
#include "ilc/engine/isa.h"
#include "ilc/engine/natives.h"
#include "ilc/front/types/references.h"
#include "runtime/format/levels.h"
#include "runtime/threads.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Universe *_Atomic universe;
static Module *program;
static Imports *imports;

// ---- Starting

static bool cpu_has(void *context, const char *feature) {
    (void)context;
    return ilc_may_use_feature(feature);
}

// The image's Vector<T> has the size of its highest level, whatever the processor.
static bool highest_level_has(void *context, const char *feature) {
    (void)context;
    return ilc_lists_feature(*ilc_upper_features ? ilc_upper_features : ilc_cpu_features, feature);
}

// A forked process has only the thread that forked, so no other may be inside the engine then.
static void enter(void) {
    pthread_mutex_lock(&lock);
}

static void leave(void) {
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(enter, leave, leave);
}

static void start(void) {
    Universe *opened = embedded_universe(processor_vectors(isa_facts.instruction_set, highest_level_has, NULL));
    directory_open(opened);
    universe_set_binder(opened, binding_find);
    universe = opened;
}

bool engine_has_started(void) {
    return universe != NULL;
}

Universe *engine_universe(void) {
    return universe;
}

Module *engine_program(void) {
    if (!program)
        program = embedded_open(universe, 0);
    return program;
}

// A switch that the image's code never consulted may be set by code that the compiler never saw, so it is not folded.
static const char *knob(void *context, const char *name) {
    (void)context;
    return directory_switch(name);
}

static bool is_direct(void *context, NativeImport import) {
    (void)context;
    return native_is_direct(import);
}

// Reflection and casts can do without these, so they wait for the first method.
Imports *engine_imports(void) {
    if (imports)
        return imports;
    Census census = directory_census();
    imports = imports_new((ImportSetup){.universe = universe,
                                        .instruction_set = isa_facts.instruction_set,
                                        .support = universe_module(universe, "Ilc.Support"),
                                        .program = engine_program(),
                                        .has_engine = true,
                                        .knob = knob,
                                        .cpu_has = cpu_has,
                                        .is_direct = is_direct,
                                        .facts = embedded_facts(),
                                        .census = &census,
                                        .place_thread_static = place_thread_static});
    return imports;
}

// ---- Entering

// A Failure is too large for the thread-local block, which every collection scans. So a thread gets its own when it
// first fails, and has none if memory has run out.
static pthread_key_t failure_key;

static void make_failure_key(void) {
    pthread_key_create(&failure_key, free);
}

static void keep_failure(const Failure *failure) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_failure_key);
    Failure *kept = pthread_getspecific(failure_key);
    kept = kept ? kept : malloc(sizeof *kept);
    if (kept)
        *kept = *failure;
    pthread_setspecific(failure_key, kept);
}

const Failure *engine_failure(void) {
    static const Failure no_memory = {FAILURE_OUT_OF_MEMORY, NULL, "The engine has run out of memory."};
    const Failure *kept = pthread_getspecific(failure_key);
    return kept ? kept : &no_memory;
}

const char *ilc_engine_failure(FailureKind *kind) {
    *kind = engine_failure()->kind;
    return engine_failure()->message;
}

typedef struct {
    void (*work)(void *context);
    void *context;
    bool has_worked;
} Visit;

static void start_and_work(void *context) {
    const Visit *visit = context;
    if (!universe)
        start();
    visit->work(visit->context);
}

static void try_work(void *context) {
    Visit *visit = context;
    Failure failure;
    visit->has_worked = failure_try_all(start_and_work, visit, &failure);
    if (!visit->has_worked)
        keep_failure(&failure);
}

// A thread that came in managed mode expects no safepoint, so it cannot ask for an assembly.
static void attempt(Visit *visit, const Binding *answers) {
    Binding question = {0};
    pthread_mutex_lock(&lock);
    binding_begin(answers, ilc_in_managed_mode() ? NULL : &question);
    area_run_on_stack(try_work, visit);
    pthread_mutex_unlock(&lock);
    if (visit->has_worked || !question.module)
        return;
    binding_ask(&question);
    attempt(visit, &question);
}

bool engine_run(void (*work)(void *context), void *context) {
    int error = errno; // a cast may bring a thread here between a system call and the reading of its error
    Visit visit = {work, context, false};
    attempt(&visit, NULL);
    atomic_thread_fence(memory_order_release); // so a plain store may hand what was made to other threads
    errno = error;
    return visit.has_worked;
}

void failure_unhandled(FailureKind kind, const char *message) {
    (void)kind;
    fprintf(stderr, "Fatal error. %s\n", message);
    abort();
}

void ilc_engine_give_up(void) {
    failure_unhandled(engine_failure()->kind, engine_failure()->message);
}

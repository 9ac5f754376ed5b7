// A source's callback takes the class library's locks and writes events, so it is called without our lock. One thread
// at a time calls it, and the provider stays in the list meanwhile.
#include "runtime/diagnostics/providers.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/diagnostics/sessions.h"
#include "runtime/diagnostics/stacks.h"

// EventSource sets these bits in the keywords of every event.
#define RESERVED_KEYWORDS 0xF00000000000U

// Its description follows it.
typedef struct Definition {
    struct Definition *next;
    DiagKind kind;
} Definition;

typedef struct Provider {
    struct Provider *next;
    DiagBytes name;
    DiagCallback *callback; // NULL once it has removed itself from within that
    void *context;
    Definition *definitions;
    uint64_t told;    // a bit for each slot whose session it knows of
    uint64_t telling; // the bit of the slot that its callback is being told of, if it is running
    pthread_t teller;
} Provider;

static Provider *providers;
static pthread_cond_t told_one = PTHREAD_COND_INITIALIZER;

// An event's handle is its kind's number, since a thread may still write it after another has disposed of its source.
static DiagBytes defined_kinds; // for each number from DIAG_FIRST_DEFINED, a pointer or NULL

static const DiagKind **defined_kind(uint32_t number) {
    return (const DiagKind **)defined_kinds.items + (number - DIAG_FIRST_DEFINED);
}

static void free_provider(Provider *provider) {
    Provider **link = &providers;
    while (*link != provider)
        link = &(*link)->next;
    *link = provider->next;
    for (Definition *definition; (definition = provider->definitions); free(definition)) {
        provider->definitions = definition->next;
        *defined_kind(definition->kind.number) = NULL;
    }
    diag_free_bytes(&provider->name);
    free(provider);
}

// ---- Telling providers of sessions

// What the sessions want of one provider.
typedef struct {
    uint64_t slots, keywords;
    uint32_t level;
    const DiagChoice *choices[DIAG_MAX_SESSIONS];
} Demand;

static void find_demand(const Provider *provider, uint64_t slots, Demand *demand) {
    demand->slots = demand->keywords = demand->level = 0;
    for (uint32_t slot = 0; slot < DIAG_MAX_SESSIONS; slot++) {
        const DiagSession *session = diag_sessions[slot];
        if (!(slots >> slot & 1) || !session || session->is_stopped)
            continue;
        for (const DiagChoice *choice = session->settings.choices; choice; choice = choice->next) {
            if (!diag_choice_names(choice, (const char *)provider->name.items))
                continue;
            demand->slots |= (uint64_t)1 << slot;
            demand->keywords |= choice->keywords;
            demand->level = choice->level > demand->level ? choice->level : demand->level;
            demand->choices[slot] = choice;
        }
    }
}

// A bit for each slot whose session has come or gone.
static uint64_t news_for(const Provider *provider) {
    Demand demand;
    find_demand(provider, UINT64_MAX, &demand);
    return provider->callback && !diag_is_ending() ? demand.slots ^ provider->told : 0;
}

static void tell_of_slot(Provider *provider, uint32_t slot) {
    provider->telling = (uint64_t)1 << slot;
    provider->told ^= provider->telling;
    Demand demand;
    find_demand(provider, provider->told, &demand);
    bool has_come = demand.slots >> slot & 1;
    DiagGuid session = {0};
    DiagBytes arguments = {0}; // a copy, since the session may close meanwhile
    if (has_come) {
        memcpy(&session, &diag_sessions[slot]->id, sizeof(uint64_t));
        diag_put_bytes(&arguments, &demand.choices[slot]->arguments);
    }
    DiagPart part = {arguments.items, (uint32_t)arguments.count, 0};
    DiagCallback *callback = provider->callback;
    pthread_mutex_unlock(&diag_lock);
    callback(has_come ? &session : NULL, demand.slots != 0, (uint8_t)demand.level, demand.keywords, 0,
             part.size ? &part : NULL, provider->context);
    diag_free_bytes(&arguments);
    pthread_mutex_lock(&diag_lock);
}

static void tell(Provider *provider) {
    provider->teller = pthread_self();
    for (uint64_t news; (news = news_for(provider));)
        tell_of_slot(provider, (uint32_t)__builtin_ctzll(news));
    provider->telling = 0;
    if (!provider->callback)
        free_provider(provider);
    pthread_cond_broadcast(&told_one);
}

// The list may change whenever the lock is let go, so the search then starts again.
void diag_tell_providers(uint32_t slot) {
    pthread_mutex_lock(&diag_lock);
    for (Provider *provider = providers; provider;) {
        if (!((news_for(provider) | provider->telling) >> slot & 1)) {
            provider = provider->next;
            continue;
        }
        if (provider->telling)
            pthread_cond_wait(&told_one, &diag_lock);
        else
            tell(provider);
        provider = providers;
    }
    pthread_mutex_unlock(&diag_lock);
}

// ---- What the class library calls

intptr_t diag_add_provider(const char16_t *name, DiagCallback *callback, void *context) {
    DiagBytes converted = {0};
    diag_put_utf8(&converted, name);
    Provider *provider = converted.has_failed ? NULL : malloc(sizeof *provider);
    if (!provider) {
        diag_free_bytes(&converted);
        return 0;
    }
    intptr_t handle = (intptr_t)provider;
    pthread_mutex_lock(&diag_lock);
    *provider = (Provider){providers, converted, callback, .context = context};
    providers = provider;
    tell(provider);
    pthread_mutex_unlock(&diag_lock);
    return handle;
}

void diag_remove_provider(intptr_t handle) {
    Provider *provider = (Provider *)handle;
    pthread_mutex_lock(&diag_lock);
    while (provider->telling && !pthread_equal(provider->teller, pthread_self()))
        pthread_cond_wait(&told_one, &diag_lock);
    if (provider->telling)
        provider->callback = NULL;
    else
        free_provider(provider);
    pthread_mutex_unlock(&diag_lock);
}

intptr_t diag_define_event(intptr_t handle, uint32_t id, uint64_t keywords, uint32_t version, uint32_t level,
                           const void *description, uint32_t size) {
    Definition *definition = malloc(sizeof *definition + size);
    if (!definition)
        return 0;
    if (size)
        memcpy(definition + 1, description, size);
    pthread_mutex_lock(&diag_lock);
    Provider *provider = providers; // another thread may have removed it
    while (provider && (intptr_t)provider != handle)
        provider = provider->next;
    uint32_t number = DIAG_FIRST_DEFINED + (uint32_t)(defined_kinds.count / sizeof(DiagKind *));
    diag_put(&defined_kinds, NULL, sizeof(DiagKind *));
    if (provider && !defined_kinds.has_failed) {
        definition->kind =
            (DiagKind){(const char *)provider->name.items, id, version, level, keywords & ~RESERVED_KEYWORDS, number,
                       {definition + 1, size, 0}};
        definition->next = provider->definitions;
        provider->definitions = definition;
        *defined_kind(number) = &definition->kind;
    } else {
        free(definition);
        number = 0;
    }
    pthread_mutex_unlock(&diag_lock);
    return number;
}

void diag_write_event(intptr_t handle, const DiagPart *parts, uint32_t count, const DiagGuid *activity,
                      const DiagGuid *related_activity) {
    uintptr_t stack[DIAG_MAX_DEPTH];
    DiagEvent event = {.thread = diag_own_thread(),
                       .activity = *activity,
                       .stack = stack,
                       .depth = diag_wants_stacks() ? diag_own_stack(stack) : 0,
                       .part_count = count,
                       .parts = parts};
    if (related_activity)
        event.related_activity = *related_activity;
    pthread_mutex_lock(&diag_lock);
    const DiagKind *kind = *defined_kind((uint32_t)handle);
    if (kind)
        diag_post(kind, &event);
    pthread_mutex_unlock(&diag_lock);
}

// As on the JIT, the events of a collection's steps have no stack. Its cause, which is another event, has.
void diag_write_runtime_event(uint32_t id, uint64_t time, DiagPart payload, const DiagGuid *activity) {
    enum { LAST_STEP = 9 };
    uint32_t number = diag_has_sessions() ? diag_runtime_kind(id) : 0;
    if (!number)
        return;
    DiagKind kind = diag_built_in_kind(number);
    uintptr_t stack[DIAG_MAX_DEPTH];
    DiagEvent event = {.thread = diag_own_thread(),
                       .time = time,
                       .activity = *activity,
                       .stack = stack,
                       .depth = diag_wants_stacks() && id > LAST_STEP ? diag_own_stack(stack) : 0,
                       .part_count = 1,
                       .parts = &payload};
    pthread_mutex_lock(&diag_lock);
    diag_post(&kind, &event);
    pthread_mutex_unlock(&diag_lock);
}

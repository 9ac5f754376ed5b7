// A bit marks the start of each function, and the header there leads to its record. So a look-up searches back for a
// set bit, and adding or removing a function changes one word.
#include "ilc/engine/installed.h"

#include <signal.h>
#include <time.h>

#include "ilc/engine/area_parts.h"
#include "ilc/engine/binding.h"
#include "ilc/engine/engine.h"
#include "ilc/engine/isa.h"
#include "runtime/format/area.h"
#include "runtime/unwind.h"

enum { BITS = 64, MAX_DEPTH = 255 }; // a depth must fit the top byte of an address

static _Atomic uint64_t starts[AREA_CODE_SIZE / CODE_ALIGNMENT / BITS];
static _Atomic size_t start_words; // how many of those were ever used
static Imports *known_imports;

// ---- Making a record

typedef struct {
    const IrFunction *function;
    VEC(InstalledFrame) frames;
    uint32_t *by_position; // each plus one
} FrameList;

// An inlined method that traces leave out stands in the frame around it.
static uint32_t frame_for(FrameList *list, IrPositionId position) {
    position = position ? position : 1;
    if (position >= list->function->positions.count)
        return 0;
    if (list->by_position[position])
        return list->by_position[position] - 1;
    IrPosition where = list->function->positions.items[position];
    InstalledFrame frame = {where.method, where.il_offset, .source = NULL};
    if (where.inlined_at) {
        frame.outer = frame_for(list, where.inlined_at);
        frame.depth = list->frames.items[frame.outer].depth + 1;
    }
    if (where.inlined_at && (frame.depth > MAX_DEPTH || !frames_may_show_inlined(where.method)))
        return (list->by_position[position] = frame.outer + 1) - 1;
    vec_push(&list->frames, frame);
    return (list->by_position[position] = list->frames.count) - 1;
}

static void *move_to(uint8_t **cursor, const void *items, size_t size) {
    void *start = *cursor;
    *cursor += size;
    return size ? memcpy(start, items, size) : start;
}

Installed *installed_new(Imports *imports, const IrFunction *lowered, const QuickCode *code) {
    known_imports = imports;
    FrameList list = {lowered, .by_position = allocate(lowered->positions.count + 1, sizeof(uint32_t))};
    vec_reserve(&list.frames, code->sites.count + 1);
    frame_for(&list, 1);
    if (!list.frames.count)
        vec_push(&list.frames, (InstalledFrame){0});
    vec_each (site, &code->sites)
        frame_for(&list, site->position);

    size_t frames_size = list.frames.count * sizeof(InstalledFrame), sites_size = code->sites.count * sizeof(QuickSite);
    size_t changes_size = code->frame_changes.count * sizeof(QuickFrameChange);
    Installed *function = allocate(1, sizeof *function + frames_size + sites_size + changes_size);
    uint8_t *cursor = (uint8_t *)(function + 1);
    *function = (Installed){.size = code->bytes.count,
                            .instructions_size = code->instructions_size,
                            .layout = code->frame,
                            .site_count = code->sites.count,
                            .frame_count = list.frames.count,
                            .change_count = code->frame_changes.count};
    function->frames = move_to(&cursor, list.frames.items, frames_size);
    function->sites = move_to(&cursor, code->sites.items, sites_size);
    function->changes = move_to(&cursor, code->frame_changes.items, changes_size);
    for (uint32_t i = 0; i < function->site_count; i++)
        function->sites[i].position = frame_for(&list, function->sites[i].position);
    vec_free(&list.frames);
    free(list.by_position);
    return function;
}

// ---- Finding it

static Installed *function_of_bit(size_t bit) {
    return ((const CodeHeader *)(AREA_CODE + bit * CODE_ALIGNMENT))[-1].function;
}

Installed *installed_at(uintptr_t address) {
    size_t bit = (address - (uintptr_t)AREA_CODE) / CODE_ALIGNMENT, word = bit / BITS;
    if (word >= start_words)
        return NULL;
    uint64_t bits = starts[word] & UINT64_MAX >> (BITS - 1 - bit % BITS);
    while (!bits && word)
        bits = starts[--word];
    Installed *function = bits ? function_of_bit(word * BITS + (size_t)(BITS - 1 - __builtin_clzll(bits))) : NULL;
    return function && address - (uintptr_t)function->start < function->instructions_size ? function : NULL;
}

Installed *installed_after(const void *address) {
    size_t bit = address ? (size_t)((const uint8_t *)address - AREA_CODE) / CODE_ALIGNMENT + 1 : 0;
    for (; bit / BITS < start_words; bit = (bit / BITS + 1) * BITS) {
        uint64_t bits = starts[bit / BITS] >> bit % BITS;
        if (bits)
            return function_of_bit(bit + (size_t)__builtin_ctzll(bits));
    }
    return NULL;
}

// A call is looked up by its last byte.
static const QuickSite *site_of(const Installed *function, uintptr_t return_address) {
    static const QuickSite before_all;
    const QuickCode code = {.sites = {.items = function->sites, .count = function->site_count}};
    const QuickSite *site = quick_find_site(&code, (uint32_t)(return_address - 1 - (uintptr_t)function->start));
    return site ? site : &before_all;
}

InstalledFrame *installed_frame(uintptr_t frame) {
    uintptr_t address = ilc_frame_address(frame), depth = frame >> ILC_FRAME_DEPTH_SHIFT;
    const Installed *function = installed_at(address - 1);
    InstalledFrame *found = function ? &function->frames[site_of(function, address)->position] : NULL;
    if (!found || depth > found->depth)
        return NULL;
    while (depth--)
        found = &function->frames[found->outer];
    return found;
}

// ---- Names, which are worked out when a trace first shows them

static const FrameSource nameless = {.owner = "", .name = "", .parameters = "", .alias = "", .is_hidden = true};

// The names are copied, so that they go when the function is freed.
static void find_source(void *context) {
    InstalledFrame *frame = context;
    Frames *names = frames_new(known_imports, false, true);
    FrameSource source;
    frames_describe(names, frame->method, frame->il_offset, false, &source);
    source.alias = source.alias ? source.alias : "";
    const char **texts[] = {&source.owner, &source.name, &source.parameters, &source.alias};
    size_t size = sizeof source;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        size += strlen(*texts[i]) + 1;
    FrameSource *kept = allocate(1, size);
    uint8_t *cursor = (uint8_t *)(kept + 1);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = move_to(&cursor, *texts[i], strlen(*texts[i]) + 1);
    *kept = source;
    frame->source = kept;
    frames_free_all(names);
}

static void try_to_find_source(void *context) {
    InstalledFrame *frame = context;
    if (!frame->source && frame->method)
        failure_try_all(find_source, frame, NULL);
}

const FrameSource *installed_source(InstalledFrame *frame) {
    try_to_find_source(frame);
    return frame->source ? frame->source : &nameless;
}

// The report of a stack overflow asks from a signal handler, perhaps while its thread holds a lock that naming needs,
// such as malloc's. That report ends in an abort, which a timer then brings about all the same.
static void avoid_hanging_in_handler(void) {
    enum { PATIENCE_SECONDS = 10 };
    static _Atomic bool is_armed;
    stack_t stack;
    timer_t timer;
    if (is_armed || sigaltstack(NULL, &stack) != 0 || !(stack.ss_flags & SS_ONSTACK))
        return;
    is_armed = true;
    if (timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGABRT},
                     &timer) == 0)
        timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_sec = PATIENCE_SECONDS}, NULL);
}

// ---- What the runtime asks

static bool find_site(uintptr_t address, IlcSite *site) {
    const Installed *function = installed_at(address - 1);
    if (!function)
        return false;
    const QuickSite *found = site_of(function, address);
    *site = (IlcSite){.frame_size = ILC_ENTRY_FRAME_SIZE, .frame_count = function->frames[found->position].depth + 1};
    if (found->region) {
        site->landing = (int32_t)((uintptr_t)function->start + found->landing - address);
        site->region = (int32_t)((uintptr_t)function->start + found->region - address);
    }
    if (!function->layout.has_frame_pointer)
        return true;
    site->uses_frame_pointer = true;
    site->frame_size = LINK_WORDS * WORD;
    site->saved[ILC_FRAME_POINTER] = LINK_WORDS;
    uint32_t link = ilc_saved_register(isa_facts.return_address);
    if (link < ILC_SAVED_REGISTERS) // a call leaves the return address in a register
        site->saved[link] = 1;
    for (uint32_t i = 0; i < function->layout.saved_count; i++)
        site->saved[ilc_saved_register(function->layout.saved[i])] = (int16_t)(LINK_WORDS + 1 + i);
    return true;
}

static uint32_t frame_count(uintptr_t return_address) {
    const InstalledFrame *frame = installed_frame(return_address);
    return frame ? frame->depth + 1 : 0;
}

// The sampler describes frames while the world is stopped, when no managed code could find an assembly.
static void find_source_without_asking(void *frame) {
    binding_begin(NULL, NULL);
    try_to_find_source(frame);
}

static bool describe_frame(uintptr_t frame, IlcFrameInfo *info) {
    InstalledFrame *found = installed_frame(frame);
    if (!found)
        return false;
    if (!found->source && found->method) {
        avoid_hanging_in_handler();
        engine_run(find_source_without_asking, found);
    }
    const FrameSource *source = found->source ? found->source : &nameless;
    *info =
        (IlcFrameInfo){source->owner, source->name,      source->parameters,
                       source->file,  source->alias,     (uintptr_t)installed_at(ilc_frame_address(frame) - 1)->start,
                       source->line,  source->is_hidden, source->is_async};
    return true;
}

// ---- Owners

// The collector asks about any word of a stack, and does not wait for the engine, which may be freeing that function.
static pthread_mutex_t removal_lock = PTHREAD_MUTEX_INITIALIZER;

// The word may be a return address at the very end of a function, or its start.
static IlcObject *owner_of(uintptr_t word) {
    pthread_mutex_lock(&removal_lock);
    const Installed *function = installed_at(word - 1);
    function = function ? function : installed_at(word);
    IlcObject *const *place = function ? function->owner : NULL;
    IlcObject *owner = place ? *place : NULL;
    pthread_mutex_unlock(&removal_lock);
    return owner;
}

void installed_set_owner(Installed *function, IlcObject *const *place) {
    function->owner = place;
    ilc_area.owner_of = owner_of;
}

// ---- Adding and removing

void installed_add(Installed *function) {
    size_t offset = (size_t)(function->start - AREA_CODE), bit = offset / CODE_ALIGNMENT;
    size_t words = (offset + function->size) / CODE_ALIGNMENT / BITS + 1;
    starts[bit / BITS] |= (uint64_t)1 << bit % BITS;
    if (words > start_words)
        start_words = words < COUNT_OF(starts) ? words : COUNT_OF(starts);
    if (ilc_area.code_size)
        return;
    ilc_area.find_site = find_site;
    ilc_area.frame_count = frame_count;
    ilc_area.describe_frame = describe_frame;
    ilc_area.code_start = (uintptr_t)AREA_CODE;
    ilc_area.code_size = AREA_CODE_SIZE;
}

void installed_free(Installed *function) {
    if (function->start) {
        size_t bit = (size_t)(function->start - AREA_CODE) / CODE_ALIGNMENT;
        pthread_mutex_lock(&removal_lock);
        starts[bit / BITS] &= ~((uint64_t)1 << bit % BITS);
        pthread_mutex_unlock(&removal_lock);
    }
    for (uint32_t i = 0; i < function->frame_count; i++)
        free(function->frames[i].source);
    free(function);
}

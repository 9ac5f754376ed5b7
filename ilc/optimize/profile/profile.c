#include "ilc/optimize/profile/profile.h"

#include <errno.h>

#include "codegen/ir/passes.h"
#include "ilc/optimize/profile/cases.h"
#include "ilc/optimize/profile/records.h"

// The odds of a branch that ran less often than this are mostly chance, so it keeps its static guess. Likewise, a
// context with fewer counts gives way to a wider one.
enum { FEWEST_BRANCHINGS = 20 };

// Of one method: in all, or in one context.
typedef struct {
    IlcProfileBlock *blocks; // by block; NULL if no run entered the method
    SeenTargets *sites;      // until all is read, each share is a count
    uint32_t site_count;
} Counts;

typedef struct {
    const IrFunction *body;
    IlcProfileRecord record;
    Counts all;
    IrBlockId *site_blocks; // by site
    float work;
} Counted;

typedef struct {
    const Counted *counted;
    Counts counts;
} Context;

// What a call reached, by the contexts of its callees.
typedef struct {
    SeenTargets methods;
    uint64_t calls;
} Callees;

// Contexts and callees are listed under both their calls, and again under the nearer one alone.
struct Profile {
    Arena arena;
    Map by_name, by_method; // Counted
    Map symbols;            // by name
    Map blocks;             // the one that ran most, by method and IL offset
    Map branches;           // the same among those that end in a branch there
    Map sites;              // one more than the index, likewise
    Map case_odds;          // IrCaseOdds, by method and block
    Map contexts;           // Context, by Counted and calls
    Map callees;            // Callees, by calls
    Map stale;
    VEC(Counted *) matched;
    VEC(Context *) all_contexts;
    VEC(Callees *) all_callees;
    uint32_t stale_count;
};

static Key context_key(const Counted *counted, IlcProfileCalls calls) {
    return key_of(counted, calls.call + 3 * calls.outer_call);
}

static void index_world(Profile *profile, const World *world) {
    vec_each (method, &world->methods) {
        Counted *counted = arena_new(&profile->arena, Counted, 1);
        counted->body = world_body(world, *method);
        counted->record = profile_record_for(counted->body);
        map_at(&profile->by_name, (Key){counted->record.name, counted->record.shape})->pointer = counted;
        map_at(&profile->by_method, key_of(*method, 0))->pointer = counted;
        map_at(&profile->symbols, (Key){counted->record.name, 0})->pointer = counted->body->symbol;
    }
    vec_each (type, &world->constructed) {
        Symbol *symbol = symbol_for_type(SYMBOL_TYPE, *type);
        map_at(&profile->symbols, (Key){profile_name(symbol), 0})->pointer = symbol;
    }
}

// ---- Reading

typedef struct {
    Profile *profile;
    const char *path;
    FILE *file;
} Reader;

static void read_exactly(const Reader *reader, void *bytes, size_t size) {
    if (fread(bytes, 1, size, reader->file) != size)
        failure_raise(FAILURE_BAD_FILE, "%s: %s", reader->path,
                      ferror(reader->file) ? strerror(errno) : "is not a profile, or was cut short");
}

// A target that the program no longer has still takes its share.
static void add_target(SeenTargets *targets, Symbol *symbol, uint64_t count) {
    vec_each (target, targets) {
        if (target->symbol == symbol) {
            target->share += (float)count;
            return;
        }
    }
    vec_push(targets, (SeenTarget){symbol, (float)count});
}

static Counts new_counts(Profile *profile, const IlcProfileRecord *record) {
    return (Counts){arena_new(&profile->arena, IlcProfileBlock, record->block_count + 1),
                    arena_new(&profile->arena, SeenTargets, record->site_count), record->site_count};
}

// The method that a record belongs to, or NULL if it is stale.
static Counted *match(Profile *profile, const IlcProfileRecord *record) {
    Counted *counted = map_get(&profile->by_name, (Key){record->name, record->shape}).pointer;
    if (!counted || memcmp(record, &counted->record, sizeof *record) != 0) {
        profile->stale_count += !map_at(&profile->stale, (Key){record->name, 0})->number++;
        return NULL;
    }
    if (!counted->all.blocks) {
        counted->all = new_counts(profile, record);
        vec_push(&profile->matched, counted);
    }
    return counted;
}

static Counts *counts_in_context(Profile *profile, const Counted *counted, IlcProfileCalls calls) {
    Context *context = map_get(&profile->contexts, context_key(counted, calls)).pointer;
    if (!context) {
        context = map_at(&profile->contexts, context_key(counted, calls))->pointer =
            arena_new(&profile->arena, Context, 1);
        *context = (Context){counted, new_counts(profile, &counted->record)};
        vec_push(&profile->all_contexts, context);
    }
    return &context->counts;
}

static void add_callee(Profile *profile, const Counted *counted, IlcProfileCalls calls, uint64_t count) {
    MapValue *known = map_at(&profile->callees, (Key){calls.call, calls.outer_call});
    if (!known->pointer)
        vec_push(&profile->all_callees, known->pointer = arena_new(&profile->arena, Callees, 1));
    Callees *callees = known->pointer;
    add_target(&callees->methods, symbol_from_ir(counted->body->symbol), count);
    callees->calls += count;
}

// Gives the calls of its context, or zeros.
static IlcProfileCalls read_head(const Reader *reader, IlcProfileRecord *record) {
    IlcProfileCalls calls = {0};
    read_exactly(reader, &record->magic, sizeof record->magic);
    if (record->magic == ILC_CONTEXT_MAGIC) {
        read_exactly(reader, &calls, sizeof calls);
        read_exactly(reader, &record->magic, sizeof record->magic);
    }
    read_exactly(reader, (char *)record + sizeof record->magic, sizeof *record - sizeof record->magic);
    if (record->magic != ILC_PROFILE_MAGIC)
        failure_raise(FAILURE_BAD_FILE, "%s: is not a profile of this version of ilc", reader->path);
    return calls;
}

static void read_record(const Reader *reader) {
    Profile *profile = reader->profile;
    IlcProfileRecord record;
    IlcProfileCalls calls = read_head(reader, &record), views[] = {{0}, {calls.call, 0}, calls};
    Counted *counted = match(profile, &record);
    Counts *sums[COUNT_OF(views)];
    uint32_t sum_count = !counted ? 0 : !calls.call ? 1 : !calls.outer_call ? 2 : 3;
    for (uint32_t n = 0; n < sum_count; n++)
        sums[n] = n ? counts_in_context(profile, counted, views[n]) : &counted->all;
    for (IrBlockId i = 0; i < record.block_count; i++) {
        IlcProfileBlock block;
        read_exactly(reader, &block, sizeof block);
        block.taken = block.taken < block.entered ? block.taken : block.entered; // threads lose counts
        for (uint32_t n = 0; n < sum_count; n++) {
            sums[n]->blocks[i + 1].entered += block.entered;
            sums[n]->blocks[i + 1].taken += block.taken;
            if (n && i + 1 == IR_ENTRY && block.entered)
                add_callee(profile, counted, views[n], block.entered);
        }
    }
    for (uint32_t i = 0; i < record.site_count; i++) {
        IlcProfileSite site;
        read_exactly(reader, &site, sizeof site);
        for (int j = 0; j < ILC_PROFILE_TARGETS; j++)
            for (uint32_t n = 0; site.seen[j].count && n < sum_count; n++)
                add_target(&sums[n]->sites[i], map_get(&profile->symbols, (Key){site.seen[j].target, 0}).pointer,
                           site.seen[j].count);
    }
}

// ---- From blocks to positions, which survive inlining

static Key key_at(const IrFunction *function, IrPositionId id) {
    const IrPosition *position = &function->positions.items[id];
    return key_of(position->method, position->il_offset);
}

// An insertion sort, which keeps equal ones in the order of the file.
static void rank_targets(SeenTargets *targets, uint64_t calls) {
    float total = 0;
    for (uint32_t i = 0; i < targets->count; i++) {
        SeenTarget target = targets->items[i];
        uint32_t place = i;
        for (; place > 0 && targets->items[place - 1].share < target.share; place--)
            targets->items[place] = targets->items[place - 1];
        targets->items[place] = target;
        total += target.share;
    }
    vec_each (target, targets)
        target->share /= total > (float)calls ? total : (float)calls;
}

static void rank_sites(const Counted *counted, const Counts *counts) {
    for (uint32_t i = 0; i < counts->site_count; i++)
        rank_targets(&counts->sites[i], counts->blocks[counted->site_blocks[i]].entered);
}

// A `finally` has the same offsets in each of its copies.
static bool runs_most(Map *places, Key key, const Counted *counted, IrBlockId block) {
    uint64_t *known = &map_at(places, key)->number;
    if (!*known || counted->all.blocks[block].entered > counted->all.blocks[*known].entered)
        *known = block;
    return *known == block;
}

static void index_positions(Profile *profile, Counted *counted) {
    const IrFunction *body = counted->body;
    counted->site_blocks = arena_new(&profile->arena, IrBlockId, counted->all.site_count);
    uint32_t site = 0;
    for (IrBlockId block = IR_ENTRY; block < body->blocks.count; block++) {
        ir_each_instr (value, body, block) {
            const IrInstr *instr = ir_instr(body, value);
            Key key = key_at(body, instr->position);
            bool is_chief = runs_most(&profile->blocks, key, counted, block);
            counted->work += (float)counted->all.blocks[block].entered;
            if (instr->op == IR_BRANCH)
                runs_most(&profile->branches, key, counted, block);
            if (instr->op == IR_SWITCH && counted->all.blocks[block].entered >= FEWEST_BRANCHINGS)
                map_at(&profile->case_odds, key_of(counted, block))->pointer =
                    count_cases(&profile->arena, body, counted->all.blocks, block);
            if (!is_profile_site(instr))
                continue;
            counted->site_blocks[site++] = block;
            if (is_chief || !map_get(&profile->sites, key).number)
                map_at(&profile->sites, key)->number = site;
        }
    }
    rank_sites(counted, &counted->all);
}

static void read_records(void *context) {
    const Reader *reader = context;
    do
        read_record(reader);
    while (ungetc(getc(reader->file), reader->file) != EOF);
}

static void free_counts(const Counts *counts) {
    for (uint32_t i = 0; i < counts->site_count; i++)
        vec_free(&counts->sites[i]);
}

void profile_free(Profile *profile) {
    vec_each (counted, &profile->matched)
        free_counts(&(*counted)->all);
    vec_each (context, &profile->all_contexts)
        free_counts(&(*context)->counts);
    vec_each (callees, &profile->all_callees)
        vec_free(&(*callees)->methods);
    vec_free(&profile->matched);
    vec_free(&profile->all_contexts);
    vec_free(&profile->all_callees);
    Map *maps[] = {&profile->by_name, &profile->by_method, &profile->symbols,  &profile->blocks,  &profile->branches,
                   &profile->sites,   &profile->case_odds, &profile->contexts, &profile->callees, &profile->stale};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_free(maps[i]);
    arena_free(&profile->arena);
    free(profile);
}

Profile *profile_read(const char *path, const World *imported) {
    Reader reader = {profile_new(), path, fopen(path, "rbe")};
    if (!reader.file)
        failure_raise(FAILURE_BAD_FILE, "%s: %s", path, strerror(errno));
    index_world(reader.profile, imported);
    Failure failure;
    bool is_whole = failure_try(read_records, &reader, &failure);
    (void)fclose(reader.file);
    if (!is_whole) {
        profile_free(reader.profile);
        failure_raise_again(&failure);
    }
    vec_each (method, &imported->methods) {
        Counted *counted = map_get(&reader.profile->by_method, key_of(*method, 0)).pointer;
        if (counted->all.blocks)
            index_positions(reader.profile, counted);
    }
    vec_each (context, &reader.profile->all_contexts)
        rank_sites((*context)->counted, &(*context)->counts);
    vec_each (callees, &reader.profile->all_callees)
        rank_targets(&(*callees)->methods, 0);
    return reader.profile;
}

// ---- Counts from elsewhere

Profile *profile_new(void) {
    return allocate(1, sizeof(Profile));
}

void profile_add(Profile *profile, const IrFunction *body, const IlcProfileBlock *blocks, const SeenTargets *sites) {
    Counted *counted = arena_new(&profile->arena, Counted, 1);
    counted->body = body;
    vec_each (instr, &body->instrs)
        counted->all.site_count += is_profile_site(instr);
    counted->all.blocks = arena_copy(&profile->arena, blocks, body->blocks.count * sizeof *blocks);
    counted->all.sites = sites ? arena_copy(&profile->arena, sites, counted->all.site_count * sizeof *sites) : NULL;
    map_at(&profile->by_method, key_of(symbol_from_ir(body->symbol)->method, 0))->pointer = counted;
    vec_push(&profile->matched, counted);
    index_positions(profile, counted);
}

// ---- Questions

uint32_t profile_matched_count(const Profile *profile) {
    return profile->matched.count;
}

uint32_t profile_stale_count(const Profile *profile) {
    return profile->stale_count;
}

static const Counted *counts_of(const Profile *profile, const Method *method) {
    const Counted *counted = map_get(&profile->by_method, key_of(method, 0)).pointer;
    return counted && counted->all.blocks ? counted : NULL;
}

bool profile_has_run(const Profile *profile, Method *method) {
    const Counted *counted = map_get(&profile->by_method, key_of(method, 0)).pointer;
    return counted && (counted->all.blocks || map_get(&profile->stale, (Key){counted->record.name, 0}).number);
}

float profile_calls(const Profile *profile, const Method *method) {
    const Counted *counted = counts_of(profile, method);
    return counted ? (float)counted->all.blocks[IR_ENTRY].entered : 0;
}

float profile_work(const Profile *profile, const Method *method) {
    const Counted *counted = counts_of(profile, method);
    return counted ? counted->work : 0;
}

const IlcProfileBlock *profile_blocks(const Profile *profile, const Method *method) {
    const Counted *counted = counts_of(profile, method);
    return counted ? counted->all.blocks : NULL;
}

static uint16_t odds_flags(IlcProfileBlock counts) {
    return ir_odds_flags(((float)counts.taken + 0.5F) / ((float)counts.entered + 1));
}

void profile_annotate(const Profile *profile, const Method *method, IrFunction *function) {
    const Counted *counted = counts_of(profile, method);
    for (IrBlockId block = IR_ENTRY; counted && block < function->blocks.count; block++) {
        IrInstr *end = ir_terminator(function, block);
        if (end->op == IR_BRANCH && counted->all.blocks[block].entered >= FEWEST_BRANCHINGS)
            end->flags = odds_flags(counted->all.blocks[block]);
        if (end->op == IR_SWITCH)
            end->handle = map_get(&profile->case_odds, key_of(counted, block)).pointer;
    }
}

// ---- Questions about inlined code, whose position tells its callers

static uint64_t call_name(const Profile *profile, const IrFunction *function, IrPositionId id) {
    const IrPosition *position = &function->positions.items[id];
    const Counted *caller = id ? counts_of(profile, position->method) : NULL;
    return caller ? profile_call_name(caller->record.name, position->il_offset) : 0;
}

static IlcProfileCalls calls_at(const Profile *profile, const IrFunction *function, IrPositionId call) {
    return (IlcProfileCalls){call_name(profile, function, call),
                             call_name(profile, function, function->positions.items[call].inlined_at)};
}

// The counts of the method at a position, from the narrowest context in which this block of it ran often enough.
static const Counts *counts_at(const Profile *profile, const IrFunction *function, IrPositionId position,
                               const Counted *counted, IrBlockId block) {
    IrPositionId call = function->positions.items[position].inlined_at;
    if (!call || !profile->contexts.count)
        return &counted->all;
    IlcProfileCalls calls = calls_at(profile, function, call), views[] = {calls, {calls.call, 0}};
    for (uint32_t i = 0; i < COUNT_OF(views); i++) {
        const Context *context = map_get(&profile->contexts, context_key(counted, views[i])).pointer;
        if (context && context->counts.blocks[block].entered >= FEWEST_BRANCHINGS)
            return &context->counts;
    }
    return &counted->all;
}

float profile_weight(const Profile *profile, const IrFunction *function, IrPositionId position) {
    float weight = position ? 1 : -1;
    for (; position; position = function->positions.items[position].inlined_at) {
        const Counted *counted = counts_of(profile, function->positions.items[position].method);
        if (!counted || !counted->all.blocks[IR_ENTRY].entered)
            return 0;
        const IlcProfileBlock *blocks = counts_at(profile, function, position, counted, IR_ENTRY)->blocks;
        uint64_t block = map_get(&profile->blocks, key_at(function, position)).number;
        weight *= block ? (float)blocks[block].entered / (float)blocks[IR_ENTRY].entered : 1;
    }
    return weight;
}

// Passes may have turned a branch round, which shows in the odds that profile_annotate gave it. Even odds hide that,
// and other odds show that the branch is not the one that was counted, so those stay.
static void adapt_branch(const Profile *profile, const IrFunction *function, IrInstr *branch) {
    const Counted *counted = counts_of(profile, function->positions.items[branch->position].method);
    IrBlockId block = (IrBlockId)map_get(&profile->branches, key_at(function, branch->position)).number;
    if (!counted || !block)
        return;
    IlcProfileBlock all = counted->all.blocks[block];
    IlcProfileBlock here = counts_at(profile, function, branch->position, counted, block)->blocks[block];
    bool is_same = branch->flags == odds_flags(all);
    all.taken = all.entered - all.taken;
    bool is_turned = branch->flags == odds_flags(all);
    here.taken = is_turned ? here.entered - here.taken : here.taken;
    if (is_same != is_turned)
        branch->flags = odds_flags(here);
}

void profile_adapt_odds(const Profile *profile, IrFunction *function) {
    vec_each (instr, &function->instrs)
        if (instr->op == IR_BRANCH && instr->flags >> IR_ODDS_SHIFT &&
            function->positions.items[instr->position].inlined_at)
            adapt_branch(profile, function, instr);
}

const SeenTargets *profile_targets(const Profile *profile, const IrFunction *function, IrPositionId position) {
    const Counted *counted = counts_of(profile, function->positions.items[position].method);
    uint64_t site = counted ? map_get(&profile->sites, key_at(function, position)).number : 0;
    return site ? &counts_at(profile, function, position, counted, counted->site_blocks[site - 1])->sites[site - 1]
                : NULL;
}

const SeenTargets *profile_callees(const Profile *profile, const IrFunction *function, IrPositionId position) {
    IlcProfileCalls calls = calls_at(profile, function, position);
    const Key keys[] = {{calls.call, calls.outer_call}, {calls.call, 0}};
    for (uint32_t i = 0; i < COUNT_OF(keys); i++) {
        const Callees *callees = map_get(&profile->callees, keys[i]).pointer;
        if (callees && callees->calls >= FEWEST_BRANCHINGS)
            return &callees->methods;
    }
    return NULL;
}

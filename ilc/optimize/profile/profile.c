#include "ilc/optimize/profile/profile.h"

#include <errno.h>

#include "codegen/ir/passes.h"
#include "ilc/optimize/profile/records.h"

// The odds of a branch that ran less often than this are mostly chance, so it keeps its static guess.
enum { FEWEST_BRANCHINGS = 20 };

typedef struct {
    const IrFunction *body;
    IlcProfileRecord record;
    IlcProfileBlock *blocks; // by block; NULL if no run entered the method
    SeenTargets *sites;      // until all is read, each share is a count
    float work;
} Counted;

struct Profile {
    Arena arena;
    Map by_name, by_method; // Counted
    Map symbols;            // by name
    Map entered;            // one more than the count, by method and IL offset
    Map targets;            // SeenTargets, likewise
    Map stale;
    VEC(Counted *) matched;
    uint32_t stale_count;
};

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

// The method that a record belongs to, or NULL if it is stale.
static Counted *match(Profile *profile, const IlcProfileRecord *record) {
    Counted *counted = map_get(&profile->by_name, (Key){record->name, record->shape}).pointer;
    if (!counted || memcmp(record, &counted->record, sizeof *record) != 0) {
        profile->stale_count += !map_at(&profile->stale, (Key){record->name, 0})->number++;
        return NULL;
    }
    if (!counted->blocks) {
        counted->blocks = arena_new(&profile->arena, IlcProfileBlock, record->block_count + 1);
        counted->sites = arena_new(&profile->arena, SeenTargets, record->site_count);
        vec_push(&profile->matched, counted);
    }
    return counted;
}

static void read_record(const Reader *reader) {
    IlcProfileRecord record;
    read_exactly(reader, &record, sizeof record);
    if (record.magic != ILC_PROFILE_MAGIC)
        failure_raise(FAILURE_BAD_FILE, "%s: is not a profile of this version of ilc", reader->path);
    Counted *counted = match(reader->profile, &record);
    for (uint32_t i = 0; i < record.block_count; i++) {
        IlcProfileBlock block;
        read_exactly(reader, &block, sizeof block);
        if (counted) {
            counted->blocks[i + 1].entered += block.entered;
            counted->blocks[i + 1].taken += block.taken;
        }
    }
    for (uint32_t i = 0; i < record.site_count; i++) {
        IlcProfileSite site;
        read_exactly(reader, &site, sizeof site);
        for (int j = 0; counted && j < ILC_PROFILE_TARGETS; j++)
            if (site.seen[j].count)
                add_target(&counted->sites[i],
                           map_get(&reader->profile->symbols, (Key){site.seen[j].target, 0}).pointer,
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

static void index_positions(Profile *profile, Counted *counted) {
    const IrFunction *body = counted->body;
    SeenTargets *site = counted->sites;
    for (IrBlockId block = IR_ENTRY; block < body->blocks.count; block++) {
        uint64_t entered = counted->blocks[block].entered;
        ir_each_instr (value, body, block) {
            const IrInstr *instr = ir_instr(body, value);
            uint64_t *known = &map_at(&profile->entered, key_at(body, instr->position))->number;
            *known = entered >= *known ? entered + 1 : *known;
            counted->work += (float)entered;
            if (is_profile_site(instr)) {
                rank_targets(site, entered);
                map_at(&profile->targets, key_at(body, instr->position))->pointer = site++;
            }
        }
    }
}

static void read_records(void *context) {
    const Reader *reader = context;
    do
        read_record(reader);
    while (ungetc(getc(reader->file), reader->file) != EOF);
}

void profile_free(Profile *profile) {
    vec_each (counted, &profile->matched)
        for (uint32_t i = 0; i < (*counted)->record.site_count; i++)
            vec_free(&(*counted)->sites[i]);
    vec_free(&profile->matched);
    Map *maps[] = {&profile->by_name, &profile->by_method, &profile->symbols,
                   &profile->entered, &profile->targets,   &profile->stale};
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
        if (counted->blocks)
            index_positions(reader.profile, counted);
    }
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
        counted->record.site_count += is_profile_site(instr);
    counted->blocks = arena_copy(&profile->arena, blocks, body->blocks.count * sizeof *blocks);
    counted->sites = sites ? arena_copy(&profile->arena, sites, counted->record.site_count * sizeof *sites) : NULL;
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
    return counted && counted->blocks ? counted : NULL;
}

bool profile_has_run(const Profile *profile, Method *method) {
    const Counted *counted = map_get(&profile->by_method, key_of(method, 0)).pointer;
    return counted && (counted->blocks || map_get(&profile->stale, (Key){counted->record.name, 0}).number);
}

float profile_calls(const Profile *profile, const Method *method) {
    const Counted *counted = counts_of(profile, method);
    return counted ? (float)counted->blocks[IR_ENTRY].entered : 0;
}

float profile_work(const Profile *profile, const Method *method) {
    const Counted *counted = counts_of(profile, method);
    return counted ? counted->work : 0;
}

const IlcProfileBlock *profile_blocks(const Profile *profile, const Method *method) {
    const Counted *counted = counts_of(profile, method);
    return counted ? counted->blocks : NULL;
}

void profile_annotate(const Profile *profile, const Method *method, IrFunction *function) {
    const Counted *counted = counts_of(profile, method);
    for (IrBlockId block = IR_ENTRY; counted && block < function->blocks.count; block++) {
        IrInstr *end = ir_terminator(function, block);
        IlcProfileBlock counts = counted->blocks[block];
        if (end->op == IR_BRANCH && counts.entered >= FEWEST_BRANCHINGS)
            end->flags = ir_odds_flags(((float)counts.taken + 0.5F) / ((float)counts.entered + 1));
    }
}

float profile_weight(const Profile *profile, const IrFunction *function, IrPositionId position) {
    float weight = position ? 1 : -1;
    for (; position; position = function->positions.items[position].inlined_at) {
        uint64_t entered = map_get(&profile->entered, key_at(function, position)).number;
        float calls = profile_calls(profile, function->positions.items[position].method);
        if (calls == 0)
            return 0;
        weight *= entered ? (float)(entered - 1) / calls : 1;
    }
    return weight;
}

const SeenTargets *profile_targets(const Profile *profile, const IrFunction *function, IrPositionId position) {
    return map_get(&profile->targets, key_at(function, position)).pointer;
}

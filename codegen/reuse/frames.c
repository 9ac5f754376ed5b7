#include "codegen/reuse/frames.h"

enum { MAX_DEPTH = 255 }; // a depth must fit the top byte of an address; the innermost frames beyond it are left out

static const char *or_empty(const char *text) {
    return text ? text : "";
}

static Key key_of_frame(const FrameSource *source, Key outer) {
    Key parts[] = {key_of_text(source->owner, 0),
                   key_of_text(source->name, source->line),
                   key_of_text(source->parameters, source->is_between_lines),
                   key_of_text(source->alias, source->is_async),
                   key_of_text(source->file, source->is_hidden),
                   key_of_text(source->assembly, (uint64_t)source->row << 32 | source->il_end),
                   outer};
    return key_of_bytes(parts, sizeof parts, 0);
}

static FrameId add_frame(FrameFinder *finder, FrameSource source, FrameId outer) {
    FunctionFrames *found = finder->found;
    uint32_t depth = outer ? found->frames.items[outer].depth + 1 : 0;
    if (depth > MAX_DEPTH)
        return outer;
    source.owner = or_empty(source.owner);
    source.name = or_empty(source.name);
    source.parameters = or_empty(source.parameters);
    source.alias = or_empty(source.alias);
    source.file = or_empty(source.file);
    source.assembly = or_empty(source.assembly);
    Key key = key_of_frame(&source, found->frames.items[outer].key);
    MapValue *id = map_at(&finder->frame_ids, key);
    if (!id->number) {
        id->number = found->frames.count;
        vec_push(&found->frames, (Frame){source, outer, depth, key});
    }
    return (FrameId)id->number;
}

// A function that nothing describes still has a frame, so that its code counts as managed.
static FrameId add_nameless_frame(FrameFinder *finder) {
    return add_frame(finder, (FrameSource){.is_hidden = true}, 0);
}

static FrameId find_frame(FrameFinder *finder, IrPositionId position) {
    position = position ? position : 1;
    if (position >= finder->function->positions.count)
        return add_nameless_frame(finder);
    FrameId *known = &finder->by_position[position];
    if (*known)
        return *known;

    IrPosition where = finder->function->positions.items[position];
    FrameId outer = where.inlined_at ? find_frame(finder, where.inlined_at) : 0;
    FrameSource source = {0};
    bool is_described = finder->job->describe(finder->job->context, where.method, where.il_offset, outer != 0, &source);
    if (outer && (!is_described || (source.is_hidden && !source.assembly)))
        return *known = outer;
    return *known = is_described ? add_frame(finder, source, outer) : add_nameless_frame(finder);
}

SiteId find_site(FrameFinder *finder, IrPositionId position) {
    FrameId frame = find_frame(finder, position);
    // A debugger must tell the first statement from the code before it, which puts the variables in their places.
    bool is_past_prologue = finder->job->debug_lines && finder->function->shared_slot && position > 1;
    MapValue *site = map_at(&finder->site_ids, (Key){frame, is_past_prologue});
    if (!site->number) {
        vec_push(&finder->found->sites, frame);
        site->number = finder->found->sites.count;
    }
    finder->found->is_traced = true;
    return (SiteId)site->number - 1;
}

FrameFinder frame_finder_new(const CodegenJob *job, const IrFunction *function, FunctionFrames *found) {
    FrameFinder finder = {job, function, found,
                          .by_position = allocate(function->positions.count + 1, sizeof(FrameId))};
    vec_push(&found->frames, (Frame){0});
    find_site(&finder, 1);
    found->is_traced = false;
    return finder;
}

void frame_finder_free(FrameFinder *finder) {
    free(finder->by_position);
    map_free(&finder->frame_ids);
    map_free(&finder->site_ids);
}

void frames_free(FunctionFrames *frames) {
    vec_free(&frames->frames);
    vec_free(&frames->sites);
}

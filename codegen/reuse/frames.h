// The frames that a function can contribute to a stack trace.
#ifndef CODEGEN_REUSE_FRAMES_H
#define CODEGEN_REUSE_FRAMES_H

#include "codegen/codegen.h"
#include "support/map.h"
#include "support/text.h"

typedef uint32_t FrameId; // from 1
typedef uint32_t SiteId;  // a frame that instructions stand in. Site 0 is the function's own frame

typedef struct {
    FrameSource source;
    FrameId outer; // the frame that it was inlined into, or zero
    uint32_t depth;
    Key key; // of its source and those around it
} Frame;

typedef struct {
    VEC(Frame) frames;
    VEC(FrameId) sites;
    bool is_traced; // some instruction has a site
} FunctionFrames;

typedef struct {
    const CodegenJob *job;
    const IrFunction *function;
    FunctionFrames *found;
    FrameId *by_position;
    Map frame_ids, site_ids; // sites are stored plus one
} FrameFinder;

FrameFinder frame_finder_new(const CodegenJob *job, const IrFunction *function, FunctionFrames *found);
SiteId find_site(FrameFinder *finder, IrPositionId position);
void frame_finder_free(FrameFinder *finder);

static inline const Frame *frame_at_site(const FunctionFrames *frames, SiteId site) {
    return &frames->frames.items[frames->sites.items[site]];
}

void frames_free(FunctionFrames *frames);

#endif

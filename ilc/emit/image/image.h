// The program's run-time data: MethodTables, frozen objects, statics and tables.
#ifndef ILC_EMIT_IMAGE_IMAGE_H
#define ILC_EMIT_IMAGE_IMAGE_H

#include "codegen/codegen.h"
#include "ilc/analysis/reflect/reflection.h"
#include "ilc/emit/image/dispatch.h"
#include "ilc/optimize/profile/instrument.h"

typedef struct {
    Arena arena;
    VEC(DataItem) items;
    VEC(const char *) kinds; // for each item, its element in map.xml, such as "ConstructedEEType"
} Image;

// Makes an item for each data symbol of the world, whose symbols have been named, and `ilc_knobs` from the parallel
// lists of keys and values.
void image_build(Image *image, const World *world, const Dispatch *dispatch, const char *const *keys,
                 const char *const *values, uint32_t knob_count);

// Adds the table of string literals, if the program interns strings or has an engine.
void image_add_literals(Image *image, const World *world);
// What the engine must import as the image's code was imported.
typedef struct {
    const Census *census;
    const char *const *switch_names, *const *switch_values; // of the switches that were folded
    uint32_t switch_count;
} ImportRecord;
// Adds the directory by which the engine finds what the image has, with the handles and the cells of stubs.
void image_add_directory(Image *image, const World *world, const Dispatch *dispatch, ImportRecord imports);
// Adds reflection's metadata, its tables and the handles of members.
void image_add_reflection(Image *image, const World *world, const Dispatch *dispatch, const Reflection *reflection);
// Adds the records in which an instrumented program counts, and the path to which it writes them by default.
void image_add_counters(Image *image, const World *world, const Counters *counters, const char *default_path);
// Adds the names of types, fields, statics and handlers for heap snapshots, which brings in the runtime's part.
void image_add_snapshot_names(Image *image, const World *world);

#endif

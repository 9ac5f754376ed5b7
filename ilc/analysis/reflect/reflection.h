// Decides what reflection can see and call. docs/reflection.md gives the rules.
//
// A program is first marked without metadata. If that reaches a door into reflection, marking stops and starts again
// with the class library's reflection switched on, so a program that reflects on nothing pays for none of it.
#ifndef ILC_ANALYSIS_REFLECT_REFLECTION_H
#define ILC_ANALYSIS_REFLECT_REFLECTION_H

#include "ilc/analysis/reflect/doors.h"

typedef struct {
    Universe *universe;
    Method *entry_point;
    const char *const *keep_files;
    uint32_t keep_file_count;
    const char *const *projects; // the files of the program's own assemblies, the input first
    uint32_t project_count;
    bool trusts_annotations; // keep nothing for code that reflects on unknown types, and warn instead
    bool has_engine;         // nothing need be kept, so the decisions are only hints of what will run
    Doors *doors;
    void *context;
    bool (*is_own)(void *context, const Module *module); // neither the class library nor a package
    const char *(*knob)(void *context, const char *name);
    void (*warn)(void *context, const char *message); // of a line of a keep file
    void (*warn_of_method)(void *context, Method *method, const char *deed);
} ReflectionSetup;

typedef struct Reflection Reflection;

// For a world whose imports lack metadata: abandons it when it turns out to need some.
WorldExtension reflection_watch(void);

Reflection *reflection_new(ReflectionSetup setup);
// For the world over the imported IR, and then for the one over the optimised IR, which keeps the same.
WorldExtension reflection_decide(Reflection *reflection);
WorldExtension reflection_repeat(Reflection *reflection);
// Makes each repetition keep a symbol that the first world had.
void reflection_add_hint(Reflection *reflection, Symbol *symbol, const char *reason);
// Whether a keep file names this code, or the method that it is a part of.
bool reflection_must_compile(const Reflection *reflection, Method *method);
// Whether it is System.Text.Json's generic code, for a primitive that none of the program's data is seen to have.
bool reflection_serves_no_data(const Reflection *reflection, const Method *method);
// Whether reflection may read or write the field while the program runs. Asked once deciding has ended; `reflection`
// may be NULL.
bool reflection_reaches_field(const Reflection *reflection, const Field *field);

#endif

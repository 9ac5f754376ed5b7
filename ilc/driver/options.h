// The command line.
#ifndef ILC_DRIVER_OPTIONS_H
#define ILC_DRIVER_OPTIONS_H

#include "codegen/codegen.h"
#include "ilc/driver/commands.h"
#include "ilc/driver/targets.h"
#include "support/files.h"

enum { EXIT_BAD_INPUT = 1, EXIT_BAD_USAGE = 2 };

typedef enum {
    LEVEL_DEFAULT, // as -O2, but an assembly from a Debug build is not optimised
    LEVEL_NONE,    // -O0
    LEVEL_SIZE,    // -Os
    LEVEL_SPEED,   // -O2
    LEVEL_FASTEST  // -O3
} OptimizationLevel;

typedef enum { ANALYSIS_CONTEXT, ANALYSIS_PLAIN, ANALYSIS_CHECK } Analysis;

// How much a program can do that only the engine makes possible.
typedef enum {
    DYNAMIC_AUTO, // as much as reachable code needs; marking raises it to one of the last two
    DYNAMIC_NONE,
    DYNAMIC_CODE, // complete reflection, any instantiation, and emitted code
    DYNAMIC_LOAD  // and assemblies that ilc never saw
} DynamicLevel;

// Which methods are left to the engine, though ordinary calls reach them. Half are chosen by a hash of their names.
typedef enum { DEFER_NONE, DEFER_HALF, DEFER_ALL } DeferShare;

typedef enum { SCOPE_USER, SCOPE_PACKAGES, SCOPE_ALL } DotScope;

typedef struct {
    const char *name, *value;
    bool is_default; // ilc chose the value, and not the user
} Setting;
typedef VEC(Setting) Settings;

typedef struct {
    Command command;
    Paths operands;    // the words after a command's name, besides the program
    const char *input; // with none given, the one program in the current folder; NULL if the command reads none
    // The options that decide what the program is compiled to, one word for each, in the order of --help. Paths are
    // absolute. A question without any has those of the last build.
    Paths shaping_words;
    const char *output;     // NULL when only reports are wanted
    const char *built_name; // for a question: the name of the last output, which that holds; or NULL
    OutputKind kind;
    const char *header;
    const char *split_debug; // gets the debug data, and the symbols that `strip` takes; by default NAME.dbg
    bool strip, keeps_symbols;
    Paths direct_pinvokes; // each is LIBRARY or LIBRARY!ENTRY
    Paths native_files, linker_arguments;
    const char *sysroot; // NULL for none
    bool wants_old_glibc;
    const char *map, *dot;
    DotScope dot_scope;
    const char *dot_focus, *report;
    Paths forbidden;   // names
    uint64_t max_size; // zero for no limit
    bool heap_snapshots;
    const char *heap_why; // a type's name
    bool json;
    uint32_t top;          // the most rows in a list
    const char *framework; // NULL to look for it
    Paths references;      // files or folders
    Settings features;     // each value is "true" or "false"
    bool makes_folder;     // -o named a folder, which gets the program's content too
    Paths keep_files;
    bool trusts_annotations; // --reflection annotated
    DynamicLevel dynamic;    // at least DYNAMIC_CODE if anything is deferred
    bool may_need_loading;   // no option named the level, so the graph may raise it
    DeferShare defer;
    OptimizationLevel level;
    Analysis analysis;
    const Target *target;
    const char *cpu;
    const char *upper_cpu; // a second level, for processors that have it; NULL with --cpu
    bool generates_profile;
    const char *profile; // the file to use, or NULL
    bool debug_lines;
    const char *cache_folder; // NULL for no cache
    uint32_t threads;
    bool verbose, all_warnings;
    const char *dump_ir; // --dump-ir TEXT prints, after each phase, the methods whose names contain TEXT
    bool dumps_profile;
    const char *forecast_truth; // a profile
    const char *dump_llvm;      // a folder
    bool verify_ir;
    QuickShare quick;
    bool has_chosen_quick;
} Options;

// Exits after --help and --version, and with a message on any fault.
void options_parse(Options *options, Arena *arena, int argc, char **argv);
// Exits with a message if one of the outputs is this file, under any name.
void options_protect_input(const Options *options, const char *path);
// The same, and also if the file cannot be read.
void options_require_input(const Options *options, const char *path);

#endif

#include "ilc/driver/phases/linking.h"

#include <dlfcn.h>
#include <errno.h>
#include <gnu/lib-names.h>
#include <strings.h>

#include "ilc/driver/installation.h"
#include "ilc/driver/outputs.h"
#include "ilc/driver/phases/concerns.h"
#include "ilc/driver/phases/internal.h"
#include "ilc/emit/c_header.h"
#include "ilc/emit/image/natives.h"

bool is_direct_pinvoke(void *context, NativeImport import) {
    vec_each (pattern, &((const Compilation *)context)->options.direct_pinvokes)
        if (direct_pattern_matches(*pattern, import))
            return true;
    return false;
}

void link_engine(Compilation *compilation, Module *const *modules, uint32_t module_count) {
    const Options *options = &compilation->options;
    Paths *archives = &compilation->inputs.archives;
    NativesSetup setup = {.modules = modules,
                          .module_count = module_count,
                          .engine = installed_target_file(&compilation->arena, options->target, "libilc_engine.a"),
                          .direct_patterns = options->direct_pinvokes,
                          .kind = options->kind};
    options_require_input(options, setup.engine);
    for (uint32_t i = 0; i < archives->count - options->native_files.count; i++)
        vec_push(&setup.archives, archives->items[i]);
    vec_push(&setup.archives, setup.engine);
    vec_push(archives, setup.engine);
    Paths optional = image_add_natives(&compilation->image, compilation->optimized, &setup);
    // An optional symbol takes nothing from an archive by itself. Unlike --undefined, this leaves it optional.
    vec_each (name, &optional)
        if (!strpbrk(*name, "*?[{\\"))
            vec_push(&compilation->options.linker_arguments,
                     arena_format(&compilation->arena, "--undefined-glob=%s", *name));
    vec_free(&optional);
    vec_free(&setup.archives);
}

// runtime/diagnostics/allocations.c stands in for these.
static const char *const WATCHED_ALLOCATORS[] = {"ilc_new",    "ilc_new_finalizable", "ilc_new_array",
                                                 "RhpNewFast", "RhpNewArrayFast",     "RhNewString"};

LinkSetup link_setup(Compilation *compilation, const char *output) {
    Options *options = &compilation->options;
    if (compilation->link_map) {
        vec_push(&options->linker_arguments, "--no-demangle");
        vec_push(&options->linker_arguments, arena_format(&compilation->arena, "--Map=%s", compilation->link_map));
    }
    for (size_t i = 0; answers_tools(compilation) && i < COUNT_OF(WATCHED_ALLOCATORS); i++)
        vec_push(&options->linker_arguments, arena_format(&compilation->arena, "--wrap=%s", WATCHED_ALLOCATORS[i]));
    LinkSetup link = {.kind = options->kind,
                      .toolchain = compilation->toolchain,
                      .name = options->output       ? path_name(options->output)
                              : options->built_name ? options->built_name
                                                    : "",
                      .arguments = options->linker_arguments.items,
                      .argument_count = options->linker_arguments.count,
                      .strips = options->strip};
    if (output && options->split_debug) {
        link.debug_file = options->output ? outputs_begin(options->split_debug, false) : outputs_scratch();
        link.debug_name = path_name(options->split_debug);
    }
    return link;
}

void write_header(const Compilation *compilation, const char *path) {
    Text text = {0};
    c_header_write(&text, compilation->program, imports_exports(compilation->imports));
    if (!file_write(path, &text))
        console_fail(EXIT_BAD_INPUT, "%s: cannot write: %s", compilation->options.header, strerror(errno));
    vec_free(&text);
}

void check_entry_points(const Compilation *compilation) {
    ExportList exports = imports_exports(compilation->imports);
    void *c_library = dlopen(LIBM_SO, RTLD_LAZY); // which leads to libc too
    for (uint32_t i = 0; c_library && i < exports.count; i++)
        if (exports.items[i].name && dlsym(c_library, exports.items[i].name))
            console_warn(WARNING_TAKEN_NAME,
                         "%s: the entry point %s has the name of a function of the C library, and gets the runtime's "
                         "own calls of that",
                         compilation->options.input, exports.items[i].name);
}

// ---- Static executables

// The class library's native functions that load a shared library, or read the system's files, by how their names
// start.
static const struct {
    const char *prefix, *need;
} system_needs[] = {
    {"CryptoNative_", "cryptography and TLS load OpenSSL"},
    {"GlobalizationNative_", "cultures load ICU"},
    {"NetSecurityNative_", "Negotiate authentication loads GSSAPI"},
    {"SystemNative_LoadLibrary", "NativeLibrary and P/Invoke load shared libraries"},
    {"SystemNative_GetHostEntryForName", "looking up a host reads /etc/hosts and /etc/resolv.conf"},
    {"SystemNative_GetPw", "user names and home folders come from /etc/passwd"},
    {"SystemNative_GetDefaultTimeZone", "time zones come from /usr/share/zoneinfo"},
};

// Portable code names the libraries of Windows and macOS too, and no Linux has those.
static bool is_of_another_system(const char *library) {
    static const char *const starts[] = {"/System/", "advapi32", "api-ms-win-", "bcrypt.", "crypt32",  "gdi32",
                                         "kernel32", "ncrypt.",  "ntdll",       "ole32",   "oleaut32", "secur32",
                                         "shell32",  "sspicli",  "user32",      "ws2_32"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (strncasecmp(library, starts[i], strlen(starts[i])) == 0)
            return true;
    return ends_with(library, ".dylib");
}

static void note_pinvoke(Compilation *compilation, Method *method, Map *noted) {
    NativeImport import = {0};
    if (method->attributes & METHOD_PINVOKE &&
        metadata_native_import(method->owner->module->metadata, method->row, &import) &&
        !is_of_another_system(import.library) && !map_at(noted, key_of_text(import.library, 0))->number++)
        note_concern(compilation, WARNING_NOT_STATIC, method, NULL,
                     arena_format(&compilation->arena, "loads %s", import.library));
}

static void note_needs(const IrFunction *body, bool *is_needed) {
    vec_each (instr, &body->instrs)
        for (size_t i = 0; instr->op == IR_SYMBOL && instr->symbol->is_native && i < COUNT_OF(system_needs); i++)
            is_needed[i] |= starts_with(instr->symbol->name, system_needs[i].prefix);
}

void check_static(Compilation *compilation) {
    const World *world = compilation->optimized;
    bool is_needed[COUNT_OF(system_needs)] = {0};
    Map noted = {0};
    vec_each (symbol, &world->symbols)
        if ((*symbol)->kind == SYMBOL_CELL)
            note_pinvoke(compilation, (*symbol)->method, &noted);
    tell_concerns(compilation, compilation->marked); // which also has what was inlined
    vec_each (method, &world->methods)
        for (const IrFunction *body = world_body(world, *method); body; body = body->base)
            note_needs(body, is_needed);
    for (size_t i = 0; i < COUNT_OF(system_needs); i++)
        if (is_needed[i])
            console_warn(WARNING_NOT_STATIC, "--static: %s, which an empty system lacks", system_needs[i].need);
    map_free(&noted);
}

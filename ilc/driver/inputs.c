// The first file that offers a name has it. The order is: ilc's support assembly, the class library, the input, -r,
// the variants for Linux that deps.json lists, the input's folder, and shared frameworks.
#include "ilc/driver/inputs.h"

#include <ctype.h>
#include <errno.h>
#include <jansson.h>
#include <unistd.h>

#include "ilc/driver/console.h"
#include "ilc/driver/installation.h"

// In link order. Microsoft's runtime, bootstrapper and event pipe lie in the same folder, and are never used.
static const char *const NATIVE_ARCHIVES[] = {
    "libSystem.Native.a",
    "libSystem.Globalization.Native.a",
    "libSystem.IO.Compression.Native.a",
    "libSystem.Net.Security.Native.a",
    "libSystem.Security.Cryptography.Native.OpenSsl.a",
    "libaotminipal.a",
    "libz.a",
    "libbrotlienc.a",
    "libbrotlidec.a",
    "libbrotlicommon.a",
};

static const char *const FEATURES_OFF_BY_DEFAULT[] = {
    "System.Diagnostics.Debugger.IsSupported",
    "System.Diagnostics.Tracing.EventSource.IsSupported",
    "System.Linq.Expressions.CanEmitObjectArrayDelegate",
    "System.Reflection.Metadata.MetadataUpdater.IsSupported",
    "System.Resources.UseSystemResourceKeys",
    "System.Runtime.CompilerServices.RuntimeFeature.IsDynamicCodeSupported",
    "System.Runtime.InteropServices.BuiltInComInterop.IsSupported",
    "System.StartupHookProvider.IsSupported",
    "System.Text.Encoding.EnableUnsafeUTF7Encoding",
    "System.Threading.Thread.EnableAutoreleasePool",
};

// The most specific comes first.
static const char *const RUNTIME_IDENTIFIERS[] = {"linux-x64", "linux", "unix-x64", "unix", "any"};

typedef struct {
    Inputs *inputs;
    Arena *arena;
    const Options *options;
    Map knob_numbers; // by name: the index plus one
} Search;

static Key name_key(const char *name) {
    Text lower = {0};
    text_add(&lower, name);
    vec_each (letter, &lower)
        *letter = (char)tolower((unsigned char)*letter);
    Key key = key_of_bytes(lower.items, lower.count, 0);
    vec_free(&lower);
    return key;
}

const AssemblyFile *inputs_assembly(const Inputs *inputs, const char *name) {
    return map_get(&inputs->assemblies, name_key(name)).pointer;
}

static const Setting *find_knob(const Inputs *inputs, const char *name) {
    for (uint32_t i = 0; i < inputs->knobs.count; i++)
        if (same_text(inputs->knobs.items[i].name, name))
            return &inputs->knobs.items[i];
    return NULL;
}

const char *inputs_knob(const Inputs *inputs, const char *name) {
    const Setting *knob = find_knob(inputs, name);
    return knob ? knob->value : NULL;
}

bool inputs_user_sets_knob(const Inputs *inputs, const char *name) {
    const Setting *knob = find_knob(inputs, name);
    return knob && !knob->is_default;
}

static void require_file(const char *path) {
    if (access(path, R_OK) != 0)
        console_fail(EXIT_BAD_INPUT, "%s: cannot read: %s", path, strerror(errno));
    if (!is_file(path))
        console_fail(EXIT_BAD_INPUT, "%s: cannot read: %s", path,
                     is_folder(path) ? strerror(EISDIR) : "Not a regular file");
}

static void add_assembly(Search *search, const char *path, bool is_framework) {
    options_protect_input(search->options, path);
    const char *name = path_without_extension(search->arena, path_name(path));
    MapValue *slot = map_at(&search->inputs->assemblies, name_key(name));
    if (!slot->pointer)
        slot->pointer = arena_copy(search->arena, &(AssemblyFile){.path = path, .is_framework = is_framework},
                                   sizeof(AssemblyFile));
}

static void add_folder(Search *search, const char *folder, bool is_framework) {
    Paths paths = folder_list(search->arena, folder, ".dll");
    vec_each (path, &paths)
        if (is_file(*path))
            add_assembly(search, *path, is_framework);
    vec_free(&paths);
}

static void add_archive(Search *search, const char *path) {
    require_file(path);
    options_protect_input(search->options, path);
    vec_push(&search->inputs->archives, path);
}

static void add_class_library(Search *search) {
    Arena *arena = search->arena;
    ClassLibrary library = installed_class_library(arena, search->options->framework);
    search->inputs->support_assembly = installed_support_file(arena, "Ilc.Support.dll");
    add_assembly(search, search->inputs->support_assembly, true);
    add_assembly(search, path_join(arena, library.native, "System.Private.CoreLib.dll"), true);
    add_folder(search, library.managed, true);
    bool is_shared = search->options->kind == OUTPUT_SHARED;
    add_archive(search, installed_support_file(arena, is_shared ? "libilc_runtime_shared.a" : "libilc_runtime.a"));
    for (size_t i = 0; i < COUNT_OF(NATIVE_ARCHIVES); i++)
        add_archive(search, path_join(arena, library.native, NATIVE_ARCHIVES[i]));
}

static void add_reference(Search *search, const char *path) {
    if (is_folder(path)) {
        add_folder(search, path, false);
    } else {
        require_file(path);
        add_assembly(search, path, false);
    }
}

static const char *beside_input(const Search *search, const char *extension) {
    return arena_format(search->arena, "%s%s", path_without_extension(search->arena, search->options->input),
                        extension);
}

// NULL if there is no such file. Jansson's getters accept NULL, and it limits nesting to 2048 levels.
static json_t *read_json(const Search *search, const char *path) {
    if (access(path, F_OK) != 0)
        return NULL;
    require_file(path);
    options_protect_input(search->options, path);
    Text contents = {0};
    if (!file_read(path, &contents))
        console_fail(EXIT_BAD_INPUT, "%s: cannot read: %s", path, strerror(errno));
    const char *start = skip_byte_order_mark(contents.items);
    json_error_t error;
    json_t *root = json_loadb(start, contents.count - (size_t)(start - contents.items), 0, &error);
    if (!root)
        console_fail(EXIT_BAD_INPUT, "%s: invalid JSON on line %d: %s", path, error.line, error.text);
    if (!json_is_object(root))
        console_fail(EXIT_BAD_INPUT, "%s: expected a JSON object", path);
    vec_free(&contents);
    return root;
}

// NULL if the member is absent.
static json_t *member(const json_t *object, const char *name, json_type type, const char *path) {
    static const char *const names[] = {
        [JSON_OBJECT] = "an object", [JSON_ARRAY] = "an array", [JSON_STRING] = "a string"};
    json_t *value = json_object_get(object, name);
    if (value && json_typeof(value) != type)
        console_fail(EXIT_BAD_INPUT, "%s: \"%s\" should be %s", path, name, names[type]);
    return value;
}

static const char *text_member(const json_t *object, const char *name, const char *path) {
    const json_t *value = member(object, name, JSON_STRING, path);
    return value ? json_string_value(value) : "";
}

static bool is_there(const char *file, const char *list) {
    if (!is_file(file))
        console_warn(WARNING_MISSING_FILE, "%s: missing, though %s lists it", file, list);
    return is_file(file);
}

static void add_native_library(Search *search, const char *file, const char *list) {
    if (!strstr(path_name(file), ".so"))
        return;
    vec_each (known, &search->inputs->native_libraries)
        if (same_text(path_name(*known), path_name(file)))
            return;
    if (is_there(file, list))
        vec_push(&search->inputs->native_libraries, file);
}

static void add_variants(Search *search, json_t *libraries, const char *identifier, const char *path) {
    const char *folder = path_folder(search->arena, path);
    for (void *library = json_object_iter(libraries); library; library = json_object_iter_next(libraries, library)) {
        json_t *assets = member(json_object_iter_value(library), "runtimeTargets", JSON_OBJECT, path);
        for (void *entry = json_object_iter(assets); entry; entry = json_object_iter_next(assets, entry)) {
            const json_t *asset = json_object_iter_value(entry);
            if (!same_text(text_member(asset, "rid", path), identifier))
                continue;
            const char *kind = text_member(asset, "assetType", path);
            const char *file = path_join(search->arena, folder, json_object_iter_key(entry));
            if (same_text(kind, "native"))
                add_native_library(search, file, path);
            else if (same_text(kind, "runtime") && ends_with(file, ".dll") && is_there(file, path))
                add_assembly(search, file, false);
        }
    }
}

// A build for one system puts its packages' native libraries beside the program. One that holds .NET itself also lists
// Microsoft's runtime, as a "runtimepack".
static void add_flat_libraries(Search *search, json_t *libraries, const char *path) {
    for (void *library = json_object_iter(libraries); library; library = json_object_iter_next(libraries, library)) {
        json_t *files = member(json_object_iter_value(library), "native", JSON_OBJECT, path);
        if (starts_with(json_object_iter_key(library), "runtimepack."))
            continue;
        for (void *entry = json_object_iter(files); entry; entry = json_object_iter_next(files, entry))
            add_native_library(
                search,
                path_join(search->arena, path_folder(search->arena, path), path_name(json_object_iter_key(entry))),
                path);
    }
}

static void mark_own(Search *search, const char *path) {
    const char *name = path_without_extension(search->arena, path_name(path));
    AssemblyFile *file = map_get(&search->inputs->assemblies, name_key(name)).pointer;
    if (!file || file->is_framework || file->is_own)
        return;
    file->is_own = true;
    vec_push(&search->inputs->projects, file->path);
}

static void mark_projects(Search *search, json_t *libraries, const json_t *descriptions, const char *path) {
    for (void *library = json_object_iter(libraries); library; library = json_object_iter_next(libraries, library)) {
        const json_t *description = member(descriptions, json_object_iter_key(library), JSON_OBJECT, path);
        if (!same_text(text_member(description, "type", path), "project"))
            continue;
        json_t *files = member(json_object_iter_value(library), "runtime", JSON_OBJECT, path);
        for (void *entry = json_object_iter(files); entry; entry = json_object_iter_next(files, entry))
            mark_own(search, json_object_iter_key(entry));
    }
}

// A package may bring one assembly for each system. The copy beside the program is then often a stub that throws.
static void add_dependencies(Search *search) {
    const char *path = beside_input(search, ".deps.json");
    json_t *root = read_json(search, path);
    const char *target = text_member(member(root, "runtimeTarget", JSON_OBJECT, path), "name", path);
    json_t *libraries = member(member(root, "targets", JSON_OBJECT, path), target, JSON_OBJECT, path);
    for (size_t i = 0; i < COUNT_OF(RUNTIME_IDENTIFIERS); i++)
        add_variants(search, libraries, RUNTIME_IDENTIFIERS[i], path);
    add_flat_libraries(search, libraries, path);
    add_folder(search, path_folder(search->arena, path), false);
    mark_own(search, search->options->input);
    mark_projects(search, libraries, member(root, "libraries", JSON_OBJECT, path), path);
    json_decref(root);
}

static void add_framework(Search *search, const json_t *framework, const char *path) {
    const char *name = text_member(framework, "name", path), *version = text_member(framework, "version", path);
    if (strtol(version, NULL, 10) > DOTNET_MAJOR_VERSION)
        console_fail(EXIT_BAD_INPUT, "%s: the program needs %s %s, and ilc compiles for .NET %d", path, name, version,
                     DOTNET_MAJOR_VERSION);
    if (same_text(name, "Microsoft.AspNetCore.App"))
        add_folder(search, installed_shared_framework(search->arena, name, path), true);
    else if (*name && !same_text(name, "Microsoft.NETCore.App"))
        console_fail(EXIT_BAD_INPUT, "%s: the framework %s is not supported", path, name);
}

static Setting *set_knob(Search *search, const char *name, const char *value) {
    Settings *knobs = &search->inputs->knobs;
    MapValue *number = map_at(&search->knob_numbers, key_of_text(name, 0));
    if (!number->number) {
        vec_push(knobs, (Setting){.name = arena_format(search->arena, "%s", name)});
        number->number = knobs->count;
    }
    Setting *knob = &knobs->items[number->number - 1];
    knob->value = arena_format(search->arena, "%s", value);
    knob->is_default = false;
    return knob;
}

static void set_default(Search *search, const char *name, bool value) {
    set_knob(search, name, value ? "true" : "false")->is_default = true;
}

// As with .NET's host, a value that is no string becomes its JSON text.
static void set_configured_knobs(Search *search, json_t *properties) {
    for (void *entry = json_object_iter(properties); entry; entry = json_object_iter_next(properties, entry)) {
        const json_t *value = json_object_iter_value(entry);
        char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(15));
        set_knob(search, json_object_iter_key(entry), json_is_string(value) ? json_string_value(value) : text);
        free(text);
    }
}

static void read_runtime_config(Search *search) {
    const char *path = beside_input(search, ".runtimeconfig.json");
    json_t *root = read_json(search, path);
    const json_t *config = member(root, "runtimeOptions", JSON_OBJECT, path);
    add_framework(search, member(config, "framework", JSON_OBJECT, path), path);
    const json_t *frameworks = member(config, "frameworks", JSON_ARRAY, path);
    for (size_t i = 0; i < json_array_size(frameworks); i++)
        add_framework(search, json_array_get(frameworks, i), path);
    set_configured_knobs(search, member(config, "configProperties", JSON_OBJECT, path));
    json_decref(root);
}

static void do_without_icu(Search *search) {
    static const char knob[] = "System.Globalization.Invariant";
    if (inputs_knob(search->inputs, knob))
        return;
    set_default(search, knob, true);
    console_warn(WARNING_NOT_STATIC,
                 "--static: cultures need ICU, so the program has only the invariant one; "
                 "set InvariantGlobalization, or --feature %s=true, to say so",
                 knob);
}

void inputs_find(Inputs *inputs, Arena *arena, const Options *options) {
    *inputs = (Inputs){0};
    Search search = {.inputs = inputs, .arena = arena, .options = options};
    require_file(options->input);
    options_protect_input(options, beside_input(&search, ".pdb"));
    add_class_library(&search);
    for (uint32_t i = 0; i < options->native_files.count; i++)
        add_archive(&search, options->native_files.items[i]);
    add_assembly(&search, options->input, false);
    for (uint32_t i = 0; i < options->references.count; i++)
        add_reference(&search, options->references.items[i]);
    add_dependencies(&search);
    vec_each (path, &options->keep_files) {
        require_file(*path);
        options_protect_input(options, *path);
    }

    for (size_t i = 0; i < COUNT_OF(FEATURES_OFF_BY_DEFAULT); i++)
        set_default(&search, FEATURES_OFF_BY_DEFAULT[i], false);
    set_default(&search, "System.Linq.Enumerable.IsSizeOptimized", options->level == LEVEL_SIZE);
    read_runtime_config(&search);
    for (uint32_t i = 0; i < options->features.count; i++)
        set_knob(&search, options->features.items[i].name, options->features.items[i].value);
    if (options->kind == OUTPUT_STATIC)
        do_without_icu(&search);
    map_free(&search.knob_numbers);
}

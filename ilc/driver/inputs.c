// Assemblies are chosen by name, in two steps. First come the program's own files, and the first with each name wins,
// in this order: the input, -r, what deps.json lists, the input's folder. Then each framework replaces those of which
// the program has no newer copy.
#include "ilc/driver/inputs.h"

#include <ctype.h>
#include <strings.h>

#include "ilc/driver/console.h"
#include "ilc/driver/dependencies.h"
#include "ilc/driver/installation.h"
#include "ilc/driver/runtime_config.h"
#include "support/cache_files.h"

#define CORELIB_FILE "System.Private.CoreLib.dll"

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

// The switches that are false unless the user sets them.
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

// Where the version of one of the program's assemblies comes from, when it is compared with a framework's copy.
typedef enum {
    CLAIM_NONE,   // it merely lies beside the program, where the host gives it no version
    CLAIM_LISTED, // the version in deps.json
    CLAIM_NAMED   // the command line names it, and the version is the file's own
} Claim;

typedef struct {
    AssemblyFile file;
    Claim claim;
    AssemblyVersion listed;
} Candidate;

typedef struct {
    Inputs *inputs;
    Arena *arena;
    const Options *options;
    VEC(Candidate *) candidates;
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
    const Candidate *candidate = map_get(&inputs->assemblies, name_key(name)).pointer;
    return candidate && candidate->file.path ? &candidate->file : NULL;
}

const char *inputs_knob(const Inputs *inputs, const char *name) {
    vec_each (knob, &inputs->knobs)
        if (same_text(knob->name, name))
            return knob->value;
    return NULL;
}

// ---- Assemblies and native files

// The file that is chosen so far for the assembly that `path` names. Its path is NULL if there is none.
static Candidate *candidate_for(Search *search, const char *path) {
    const char *name = path_without_extension(search->arena, path_name(path));
    MapValue *slot = map_at(&search->inputs->assemblies, name_key(name));
    if (!slot->pointer) {
        slot->pointer = arena_new(search->arena, Candidate, 1);
        vec_push(&search->candidates, slot->pointer);
    }
    return slot->pointer;
}

static Candidate *offer(Search *search, const char *path, Claim claim) {
    options_protect_input(search->options, path);
    Candidate *candidate = candidate_for(search, path);
    if (!candidate->file.path)
        *candidate = (Candidate){.file.path = path, .claim = claim};
    return candidate;
}

static void offer_folder(Search *search, const char *folder, Claim claim) {
    Paths paths = folder_list(search->arena, folder, ".dll");
    vec_each (path, &paths)
        if (is_file(*path))
            offer(search, *path, claim);
    vec_free(&paths);
}

static void offer_reference(Search *search, const char *path) {
    if (is_folder(path)) {
        // A folder with a CoreLib is the JIT's framework, of which even a later patch is no use here.
        bool is_the_jits = is_file(path_join(search->arena, path, CORELIB_FILE));
        offer_folder(search, path, is_the_jits ? CLAIM_NONE : CLAIM_NAMED);
    } else {
        options_require_input(search->options, path);
        offer(search, path, CLAIM_NAMED);
    }
}

static void add_framework_file(Search *search, const char *path, const char *package) {
    options_protect_input(search->options, path);
    *candidate_for(search, path) = (Candidate){.file = {.path = path, .package = package, .is_framework = true}};
}

// The host's rule: the higher assembly version wins, then the higher file version, and the framework wins a tie.
static bool is_newer(Search *search, const Candidate *candidate, const char *framework_file) {
    if (candidate->claim == CLAIM_NONE)
        return false;
    AssemblyVersion version =
        candidate->claim == CLAIM_LISTED ? candidate->listed : version_stamp(search->arena, candidate->file.path).own;
    return assembly_is_newer(version, version_stamp(search->arena, framework_file).own);
}

// `name` is NULL for the class library. Other frameworks yield to the command line.
static void add_framework(Search *search, const char *folder, const char *name) {
    Paths paths = folder_list(search->arena, folder, ".dll");
    vec_each (path, &paths) {
        const Candidate *rival = is_file(*path) ? candidate_for(search, *path) : NULL;
        if (rival && !(name && rival->claim == CLAIM_NAMED) && !is_newer(search, rival, *path))
            add_framework_file(search, *path, name);
    }
    vec_free(&paths);
}

static void add_archive(Search *search, const char *path) {
    options_require_input(search->options, path);
    vec_push(&search->inputs->archives, path);
}

static void add_class_library(Search *search, const FrameworkRequest *request) {
    Arena *arena = search->arena;
    ClassLibrary library = installed_class_library(arena, search->options->target, search->options->framework, request);
    add_framework(search, library.managed, NULL);
    add_framework_file(search, path_join(arena, library.native, CORELIB_FILE), NULL);
    search->inputs->support_assembly = installed_support_file(arena, "Ilc.Support.dll");
    add_framework_file(search, search->inputs->support_assembly, NULL);
    bool is_shared = search->options->kind == OUTPUT_SHARED;
    const char *runtime = is_shared ? "libilc_runtime_shared.a" : "libilc_runtime.a";
    add_archive(search, installed_target_file(arena, search->options->target, runtime));
    for (size_t i = 0; i < COUNT_OF(NATIVE_ARCHIVES); i++)
        add_archive(search, path_join(arena, library.native, NATIVE_ARCHIVES[i]));
}

static const char *beside_input(const Search *search, const char *extension) {
    return arena_format(search->arena, "%s%s", path_without_extension(search->arena, search->options->input),
                        extension);
}

static void warn_missing(const Search *search, const char *path) {
    console_warn_of_one(WARNING_MISSING_FILE, "%s: missing, though %s lists it", path,
                        beside_input(search, ".deps.json"));
}

// Packages also list archives and notes as native files, which nothing loads.
static void add_native_library(Search *search, const char *path) {
    const Target *target = search->options->target;
    FileFit fit = target_fit(target, path);
    if (!strstr(path_name(path), ".so") && fit == FILE_IS_NOT_ELF)
        return;
    if (fit == FILE_IS_FOR_ANOTHER)
        console_warn(WARNING_MISSING_FILE,
                     "%s: is for another processor, and will not load; build the program with -r %s", path,
                     target->name);
    vec_each (known, &search->inputs->native_libraries)
        if (same_text(path_name(*known), path_name(path)))
            return;
    if (is_file(path))
        vec_push(&search->inputs->native_libraries, path);
    else
        warn_missing(search, path);
}

// Offers a file that deps.json lists. It need not be beside the program: the build of a library leaves its packages
// where NuGet put them, and -r has then given the file already.
static void offer_asset(Search *search, const Asset *asset) {
    Candidate *candidate = candidate_for(search, asset->path);
    bool is_repeated = candidate->claim == CLAIM_LISTED;
    if (is_repeated && assembly_is_newer(candidate->listed, asset->version))
        return;
    if (is_file(asset->path) && (is_repeated || !candidate->file.path)) {
        options_protect_input(search->options, asset->path);
        candidate->file = (AssemblyFile){.path = asset->path, .is_framework = asset->source == FROM_RUNTIME_PACK};
    }
    if (!candidate->file.path) {
        if (asset->source == FROM_PACKAGE || asset->source == FROM_REFERENCE)
            warn_missing(search, asset->path);
        return;
    }
    // The class library stands in for the JIT's, whatever patch of that a self-contained program holds.
    candidate->claim = asset->source == FROM_RUNTIME_PACK ? CLAIM_NONE : CLAIM_LISTED;
    candidate->listed = asset->version;
    candidate->file.is_from_nuget = asset->source == FROM_PACKAGE;
    candidate->file.package = asset->library;
}

static void mark_own(Search *search, const char *path) {
    AssemblyFile *file = &candidate_for(search, path)->file;
    if (!file->path || file->is_framework || file->is_own)
        return;
    file->is_own = true;
    vec_push(&search->inputs->projects, file->path);
}

static Assets read_assets(Search *search, const FrameworkRequest *core) {
    const char *setting = inputs_knob(search->inputs, "System.Runtime.Loader.UseRidGraph"), *graph = NULL;
    if (setting && strcasecmp(setting, "true") == 0) {
        FrameworkRequest any_patch = {core->name, "", PATCH_NEWEST, core->wanted_by};
        graph = path_join(search->arena, installed_shared_framework(search->arena, &any_patch),
                          CORE_FRAMEWORK ".deps.json");
    }
    Paths identifiers = runtime_identifiers(search->arena, search->options, graph);
    Assets assets = dependencies_read(search->arena, search->options, beside_input(search, ".deps.json"), identifiers);
    vec_free(&identifiers);
    return assets;
}

static void list_files(Search *search) {
    const char *list = beside_input(search, ".deps.json");
    bool has_list = is_file(list);
    search->inputs->dependency_list = has_list ? list : NULL;
    vec_each (candidate, &search->candidates) {
        (*candidate)->file.is_loadable = (*candidate)->claim != CLAIM_NONE || !has_list;
        if ((*candidate)->file.path)
            vec_push(&search->inputs->files, &(*candidate)->file);
    }
    vec_free(&search->candidates);
}

static void find_assemblies(Search *search, const RuntimeConfig *config) {
    const Options *options = search->options;
    offer(search, options->input, CLAIM_NAMED);
    vec_each (path, &options->references)
        offer_reference(search, *path);
    Assets assets = read_assets(search, &config->core);
    vec_each (asset, &assets) {
        if (!asset->is_native)
            offer_asset(search, asset);
        else if (asset->source != FROM_RUNTIME_PACK)
            add_native_library(search, asset->path);
    }
    offer_folder(search, path_folder(search->arena, options->input), CLAIM_NONE);
    if (config->web.name)
        add_framework(search, installed_shared_framework(search->arena, &config->web), config->web.name);
    add_class_library(search, &config->core);

    mark_own(search, options->input);
    vec_each (asset, &assets)
        if (asset->source == FROM_PROJECT && !asset->is_native)
            mark_own(search, asset->path);
    vec_free(&assets);
    list_files(search);
}

// ---- Knobs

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

static void set_knobs(Search *search, const RuntimeConfig *config) {
    const Options *options = search->options;
    for (size_t i = 0; i < COUNT_OF(FEATURES_OFF_BY_DEFAULT); i++)
        set_default(search, FEATURES_OFF_BY_DEFAULT[i], false);
    set_default(search, "System.Linq.Enumerable.IsSizeOptimized", options->level == LEVEL_SIZE);
    json_each (property, config->properties)
        set_knob(search, property->name, json_spell(search->arena, property));
    vec_each (feature, &options->features)
        set_knob(search, feature->name, feature->value);
    if (options->kind == OUTPUT_STATIC)
        do_without_icu(search);
    map_free(&search->knob_numbers);
}

// ---- Changes during a build

static uint64_t status_of(const Paths *paths) {
    uint64_t status = 0;
    vec_each (path, paths)
        status = cache_files_status(*path, status).first;
    return status;
}

static void watch_files(Inputs *inputs, Arena *arena, const Options *options) {
    vec_each (file, &inputs->files) {
        vec_push(&inputs->watched, (*file)->path);
        if (!(*file)->is_framework)
            vec_push(&inputs->watched, arena_format(arena, "%s.pdb", path_without_extension(arena, (*file)->path)));
    }
    vec_each (path, &options->keep_files)
        vec_push(&inputs->watched, *path);
    vec_each (path, &inputs->archives)
        vec_push(&inputs->watched, *path);
    if (options->profile)
        vec_push(&inputs->watched, options->profile);
    inputs->status = status_of(&inputs->watched);
}

bool inputs_have_changed(const Inputs *inputs) {
    return status_of(&inputs->watched) != inputs->status;
}

void inputs_find(Inputs *inputs, Arena *arena, const Options *options) {
    *inputs = (Inputs){0};
    Search search = {.inputs = inputs, .arena = arena, .options = options};
    options_require_input(options, options->input);
    options_protect_input(options, beside_input(&search, ".pdb"));
    vec_each (path, &options->keep_files)
        options_require_input(options, *path);
    RuntimeConfig config = runtime_config_read(arena, options, beside_input(&search, ".runtimeconfig.json"));
    uint32_t dotnet_major = version_stamp(arena, options->input).dotnet_major;
    if (dotnet_major > DOTNET_MAJOR_VERSION)
        console_fail(EXIT_BAD_INPUT, "%s: was built for .NET %u, and ilc compiles for .NET %d", options->input,
                     dotnet_major, DOTNET_MAJOR_VERSION);
    set_knobs(&search, &config);
    find_assemblies(&search, &config);
    vec_each (path, &options->native_files)
        add_archive(&search, *path);
    watch_files(inputs, arena, options);
}

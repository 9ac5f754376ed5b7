#include "ilc/driver/dependencies.h"

#include <strings.h>

// A variable of /etc/os-release, without its quotes. Empty if it is not set.
static const char *release_variable(Arena *arena, const char *release, const char *name) {
    const char *line = strstr(release, arena_format(arena, "\n%s=", name));
    const char *value = line ? strchr(line, '=') + 1 : "";
    value += strspn(value, "\"'");
    return arena_format(arena, "%.*s", (int)strcspn(value, "\"'\n"), value);
}

// Such as "debian.12-x64".
static const char *distribution_identifier(Arena *arena, const Target *target) {
    Text release = {0};
    text_add(&release, "\n");
    file_read("/etc/os-release", &release);
    const char *name = release_variable(arena, release.items, "ID");
    const char *version = release_variable(arena, release.items, "VERSION_ID");
    vec_free(&release);
    bool counts_majors = same_text(name, "rhel") || same_text(name, "rocky");
    return arena_format(arena, "%s%s%.*s-%s", name, *version ? "." : "",
                        (int)strcspn(version, counts_majors ? "." : ""), version, target->architecture);
}

Paths runtime_identifiers(Arena *arena, const Options *options, const char *graph_path) {
    const Target *target = options->target;
    const char *portable[] = {target->name, "linux", arena_format(arena, "unix-%s", target->architecture), "unix",
                              "any"};
    Paths identifiers = {0};
    const Json *graph = graph_path ? json_member(json_read(arena, options, graph_path), "runtimes", KIND_OBJECT) : NULL;
    const Json *fallbacks = graph ? json_member(graph, distribution_identifier(arena, target), KIND_ARRAY) : NULL;
    if (fallbacks)
        vec_push(&identifiers, fallbacks->name);
    json_each (fallback, fallbacks)
        vec_push(&identifiers, json_spell(arena, fallback));
    for (size_t i = 0; !fallbacks && i < COUNT_OF(portable); i++)
        vec_push(&identifiers, portable[i]);
    return identifiers;
}

typedef struct {
    Arena *arena;
    const char *folder;
    Paths identifiers;
    Assets assets;
} Reader;

// `file` is named by its path in the package. A variant keeps that path, and any other file lies beside the program.
static void add_asset(Reader *reader, const Json *file, Asset asset) {
    if (same_text(path_name(file->name), "_._")) // NuGet's way to say that there is nothing
        return;
    const char *local_path = json_text(file, "localPath");
    if (!*local_path)
        local_path = asset.is_variant ? file->name : path_name(file->name);
    asset.path = path_join(reader->arena, reader->folder, local_path);
    asset.version = (AssemblyVersion){json_text(file, "assemblyVersion"), json_text(file, "fileVersion")};
    vec_push(&reader->assets, asset);
}

// Adds a library's files of one type, "runtime" or "native": those for the most specific runtime identifier that has
// any, or else those for no system in particular.
static void add_assets(Reader *reader, const Json *library, const char *type, Asset asset) {
    vec_each (identifier, &reader->identifiers) {
        json_each (file, json_member(library, "runtimeTargets", KIND_OBJECT)) {
            if (!same_text(json_text(file, "rid"), *identifier) || strcasecmp(json_text(file, "assetType"), type) != 0)
                continue;
            asset.is_variant = true;
            add_asset(reader, file, asset);
        }
        if (asset.is_variant)
            return;
    }
    json_each (file, json_member(library, type, KIND_OBJECT))
        add_asset(reader, file, asset);
}

static AssetSource source_of(const Json *description) {
    const char *type = json_text(description, "type");
    if (strcasecmp(type, "runtimepack") == 0)
        return FROM_RUNTIME_PACK;
    if (strcasecmp(type, "package") == 0)
        return FROM_PACKAGE;
    return strcasecmp(type, "project") == 0 ? FROM_PROJECT : FROM_REFERENCE;
}

static const char *target_name(const Json *root) {
    json_each (member, root)
        if (same_text(member->name, "runtimeTarget") && member->kind == KIND_STRING)
            return member->text;
    return json_text(json_member(root, "runtimeTarget", KIND_OBJECT), "name");
}

Assets dependencies_read(Arena *arena, const Options *options, const char *path, Paths identifiers) {
    Reader reader = {.arena = arena, .folder = path_folder(arena, path), .identifiers = identifiers};
    const Json *root = json_read(arena, options, path);
    const Json *target = json_member(json_member(root, "targets", KIND_OBJECT), target_name(root), KIND_OBJECT);
    const Json *descriptions = json_member(root, "libraries", KIND_OBJECT);
    json_each (library, target) {
        AssetSource source = source_of(json_member(descriptions, library->name, KIND_OBJECT));
        const char *name = arena_format(arena, "%.*s", (int)strcspn(library->name, "/"), library->name);
        add_assets(&reader, library, "runtime", (Asset){.library = name, .source = source});
        add_assets(&reader, library, "native", (Asset){.source = source, .is_native = true});
    }
    return reader.assets;
}

#include "ilc/driver/versions.h"

#include <ctype.h>

#include "ilc/front/metadata/tables.h"
#include "support/failure.h"

// Moves past a number and its dot. Gives -1 if there is none, so that "1.0" is older than "1.0.0".
static long take_number(const char **cursor) {
    if (!isdigit((unsigned char)**cursor))
        return -1;
    char *end = NULL;
    long number = strtol(*cursor, &end, 10);
    *cursor = end + (*end == '.');
    return number;
}

int version_compare(const char *first, const char *second) {
    for (int i = 0; i < 4; i++) {
        long mine = take_number(&first), theirs = take_number(&second);
        if (mine != theirs)
            return mine < theirs ? -1 : 1;
    }
    // A preview comes before its release.
    return *first == '-' && *second == '-' ? strverscmp(first, second) : (*second == '-') - (*first == '-');
}

long version_major(const char *version) {
    return take_number(&version);
}

static bool version_satisfies(const char *version, const FrameworkRequest *request) {
    int order = version_compare(version, request->minimum);
    return version_major(version) == DOTNET_MAJOR_VERSION && (request->rule == PATCH_EXACT ? order == 0 : order >= 0);
}

static bool is_better(const char *version, const char *rival, PatchRule rule) {
    bool is_release = !strchr(version, '-');
    if (is_release != !strchr(rival, '-'))
        return is_release;
    return rule == PATCH_OLDEST ? version_compare(version, rival) < 0 : version_compare(version, rival) > 0;
}

const char *version_choose(Paths versions, const FrameworkRequest *request) {
    const char *best = NULL;
    vec_each (version, &versions)
        if (version_satisfies(*version, request) && (!best || is_better(*version, best, request->rule)))
            best = *version;
    return best;
}

bool assembly_is_newer(AssemblyVersion first, AssemblyVersion second) {
    int order = version_compare(first.assembly, second.assembly);
    return order ? order > 0 : version_compare(first.file, second.file) > 0;
}

typedef struct {
    Arena *arena;
    const char *path;
    Metadata *metadata;
    VersionStamp stamp;
} Reading;

static const char *version_attribute(const Reading *reading, const char *attribute) {
    Blob arguments;
    if (!metadata_find_attribute(reading->metadata, make_token(TABLE_ASSEMBLY, 1), attribute, &arguments))
        return "";
    Blob text = blob_string(&arguments);
    char *version = arena_format(reading->arena, "%.*s", (int)text.size, text.bytes ? (const char *)text.bytes : "");
    return strsep(&version, "-+");
}

static void read_stamp(void *context) {
    Reading *reading = context;
    const Metadata *metadata = reading->metadata = metadata_open(reading->path);
    VersionStamp *stamp = &reading->stamp;
    stamp->own.assembly =
        arena_format(reading->arena, "%u.%u.%u.%u", metadata_cell(metadata, COL_ASSEMBLY_MAJOR, 1),
                     metadata_cell(metadata, COL_ASSEMBLY_MINOR, 1), metadata_cell(metadata, COL_ASSEMBLY_BUILD, 1),
                     metadata_cell(metadata, COL_ASSEMBLY_REVISION, 1));
    stamp->own.file = version_attribute(reading, "System.Reflection.AssemblyFileVersionAttribute");
    stamp->product = version_attribute(reading, "System.Reflection.AssemblyInformationalVersionAttribute");
    for (uint32_t row = 1; row <= metadata_row_count(metadata, TABLE_ASSEMBLY_REF); row++)
        if (same_text(metadata_text(metadata, COL_ASSEMBLY_REF_NAME, row), "System.Runtime"))
            stamp->dotnet_major = metadata_cell(metadata, COL_ASSEMBLY_REF_MAJOR, row);
}

VersionStamp version_stamp(Arena *arena, const char *path) {
    Reading reading = {.arena = arena, .path = path, .stamp = {.own = {"", ""}, .product = ""}};
    failure_try(read_stamp, &reading, NULL);
    if (reading.metadata)
        metadata_close(reading.metadata);
    return reading.stamp;
}

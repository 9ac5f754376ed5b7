// A name that nothing defines would fail the link, and the class library declares many that its archives lack. So the
// names are gathered from the metadata, and then held against the archives and the C library.
#include "ilc/emit/image/natives.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>

#include "codegen/object/archive.h"
#include "ilc/emit/image/writer.h"
#include "ilc/front/metadata/tables.h"

// What importing, lowering and the quick generator name by themselves. The engine knows the thread-locals.
// clang-format off
static const char *const generated_names[] = {
    "ilc_new", "ilc_new_array", "ilc_new_finalizable", "ilc_try_new", "ilc_cards", "ilc_copy_references",
    "ilc_poll", "ilc_stop_requested", "ilc_clear_dead_stack",
    "ilc_enter_native", "ilc_leave_native", "ilc_enter_managed", "ilc_leave_managed",
    "ilc_throw", "ilc_rethrow", "ilc_catch", "ilc_resume",
    "ilc_first_call", "ilc_resolve_slot", "ilc_is_instance", "ilc_virtual_address", "ilc_virtual_code",
    "memmove", "memset", "roundeven", "roundevenf", "trunc", "truncf"};
// clang-format on

typedef enum {
    IN_ARCHIVE,
    IN_C_LIBRARY, // only the loader may know its address
    IF_LINKED     // likewise, and only the linker can tell whether the user's libraries define it
} Source;

typedef struct {
    const char *name;
    Source source;
} Native;

typedef struct {
    const NativesSetup *setup;
    Arena arena;
    Map in_archives, listed; // by name
    void *c_library;
    VEC(Native) natives;
} Gathering;

// "libm", "libm.so.6" and "m" are one library.
static Blob library_stem(const char *name, size_t length) {
    const char *start = length > strlen("lib") && starts_with(name, "lib") ? name + strlen("lib") : name;
    const char *end = name + length;
    for (const char *dot = start; dot < end; dot++)
        if ((starts_with(dot, ".so") && (dot + 3 == end || dot[3] == '.')) ||
            (starts_with(dot, ".dll") && dot + 4 == end))
            end = dot;
    return (Blob){.bytes = (const uint8_t *)start, .size = (uint32_t)(end - start)};
}

bool direct_pattern_matches(const char *pattern, NativeImport import) {
    const char *entry = strchrnul(pattern, '!');
    Blob library = library_stem(import.library, strlen(import.library));
    Blob wanted = library_stem(pattern, (size_t)(entry - pattern));
    return wanted.size == library.size && memcmp(wanted.bytes, library.bytes, library.size) == 0 &&
           (!*entry || same_text(entry + 1, import.entry));
}

static void list(Gathering *gathering, const char *name, Source source) {
    if (!map_at(&gathering->listed, key_of_text(name, 0))->number++)
        vec_push(&gathering->natives, (Native){name, source});
}

static void list_if_defined(Gathering *gathering, const char *name) {
    if (map_get(&gathering->in_archives, key_of_text(name, 0)).number)
        list(gathering, name, IN_ARCHIVE);
    else if (gathering->c_library && dlsym(gathering->c_library, name))
        list(gathering, name, IN_C_LIBRARY);
}

static void read_archives(Gathering *gathering) {
    vec_each (archive, &gathering->setup->archives) {
        Paths names = archive_symbols(&gathering->arena, *archive);
        vec_each (name, &names) {
            map_at(&gathering->in_archives, key_of_text(*name, 0))->number = true;
            // What only heap snapshots ask for is linked only with them.
            if (*archive == gathering->setup->engine && !starts_with(*name, "ilc_snapshot_"))
                list(gathering, *name, IN_ARCHIVE);
        }
        vec_free(&names);
    }
}

static void gather_pinvokes(Gathering *gathering, const Module *module) {
    uint32_t count = metadata_row_count(module->metadata, TABLE_IMPL_MAP);
    for (uint32_t row = 1; row <= count; row++) {
        uint32_t member = metadata_token(module->metadata, COL_IMPL_MAP_MEMBER, row);
        NativeImport import = {0};
        if (token_table(member) != TOKEN_METHOD ||
            !metadata_native_import(module->metadata, token_row(member), &import))
            continue;
        if (strstr(import.library, "System.") || (module->is_framework && same_text(import.library, "*")))
            list_if_defined(gathering, import.entry);
        vec_each (pattern, &gathering->setup->direct_patterns)
            if (direct_pattern_matches(*pattern, import))
                list(gathering, import.entry, IF_LINKED);
    }
}

// The attribute's last text names the function, if it is not the method's own name. `skipped` texts come before it.
static void gather_runtime_imports(Gathering *gathering, const Module *module, const char *attribute, int skipped) {
    const Metadata *metadata = module->metadata;
    uint32_t count = metadata_row_count(metadata, TABLE_ATTRIBUTE);
    for (uint32_t row = 1; row <= count; row++) {
        uint32_t parent = metadata_token(metadata, COL_ATTRIBUTE_PARENT, row);
        if (token_table(parent) != TOKEN_METHOD || !same_text(metadata_attribute_name(metadata, row).name, attribute))
            continue;
        Blob arguments = metadata_blob(metadata, COL_ATTRIBUTE_VALUE, row);
        blob_take(&arguments, sizeof(uint16_t)); // the prolog
        for (int i = 0; i < skipped; i++)
            blob_string(&arguments);
        Blob name = blob_string(&arguments);
        list_if_defined(gathering, name.size ? arena_format(&gathering->arena, "%.*s", (int)name.size, name.bytes)
                                             : metadata_text(metadata, COL_METHOD_NAME, token_row(parent)));
    }
}

static void gather(Gathering *gathering, Universe *universe) {
    const NativesSetup *setup = gathering->setup;
    read_archives(gathering);
    for (size_t i = 0; i < COUNT_OF(generated_names); i++)
        list_if_defined(gathering, generated_names[i]);
    if (setup->kind == OUTPUT_SHARED)
        list_if_defined(gathering, "ilc_enter_library");
    gather_runtime_imports(gathering, universe_corelib(universe), "RuntimeImportAttribute", 1);
    gather_runtime_imports(gathering, universe_module(universe, "Ilc.Support"), "NativeAttribute", 0);
    for (uint32_t i = 0; i < setup->module_count; i++)
        gather_pinvokes(gathering, setup->modules[i]);
}

static int by_name(const void *first, const void *second) {
    return strcmp(((const Native *)first)->name, ((const Native *)second)->name);
}

static void write_table(Image *image, Universe *universe, const Gathering *gathering) {
    Draft table = draft_named(image, "ilc_natives", SECTION_CONSTANT);
    Draft words = draft_named(image, "ilc_native_addresses", SECTION_CONSTANT);
    uint32_t text = sizeof(NativeTable) + gathering->natives.count * sizeof(NativeEntry), patterns = text;
    vec_each (native, &gathering->natives)
        patterns += (uint32_t)strlen(native->name) + 1;
    NativeTable header = {gathering->natives.count, patterns};
    text_add_bytes(&table.bytes, &header, sizeof header);
    vec_each (native, &gathering->natives) {
        Symbol *symbol = symbol_for_native(universe, native->name, NATIVE_FUNCTION);
        if (native->source != IN_ARCHIVE) {
            draft_distance(&table, symbol_from_ir(words.item.symbol), words.bytes.count);
            draft_address(&words, symbol, 0);
            vec_last(&words.item.relocations).is_optional = native->source == IF_LINKED;
        } else {
            draft_distance(&table, symbol, 0);
        }
        NativeEntry entry = {.name = text, .is_indirect = native->source != IN_ARCHIVE};
        text_add_bytes(&table.bytes, &entry.place + 1, sizeof entry - sizeof entry.place);
        text += (uint32_t)strlen(native->name) + 1;
    }
    vec_each (native, &gathering->natives)
        draft_text(&table, native->name);
    vec_each (pattern, &gathering->setup->direct_patterns)
        draft_text(&table, *pattern);
    draft_text(&table, "");
    draft_finish(&table, image, "Blob");
    draft_finish(&words, image, "Blob");
}

Paths image_add_natives(Image *image, const World *world, const NativesSetup *setup) {
    Gathering gathering = {.setup = setup, .c_library = dlopen(LIBM_SO, RTLD_LAZY)}; // which leads to libc too
    gather(&gathering, world->universe);
    vec_sort(&gathering.natives, by_name);
    write_table(image, world->universe, &gathering);
    Paths optional = {0};
    vec_each (native, &gathering.natives)
        if (native->source == IF_LINKED)
            vec_push(&optional, native->name);
    vec_free(&gathering.natives);
    map_free(&gathering.in_archives);
    map_free(&gathering.listed);
    arena_free(&gathering.arena);
    return optional;
}

// Chooses the assemblies that a program with an engine carries: its own and its packages', those that the image
// touches, whatever these refer to or name, and the facades that lead to any of them.
#include <strings.h>

#include "ilc/driver/console.h"
#include "ilc/driver/phases/internal.h"
#include "ilc/emit/image/assemblies.h"
#include "ilc/front/metadata/tables.h"

// Of forwarders. Damaged ones may form a cycle.
enum { MAX_HOPS = 16 };

typedef struct {
    const AssemblyFile *file;
    Metadata *metadata; // NULL if it is no assembly
    bool is_chosen;
    bool is_used;     // the image has code or a type of it
    bool is_followed; // all its references are chosen too
} Choice;

typedef struct {
    Compilation *compilation;
    Arena arena;
    Map choices; // by AssemblyFile
    VEC(Choice *) pending;
    bool walks_references; // the program may load all that any assembly refers to, even a facade
    VEC(CarriedAssembly) carried;
} Chooser;

static void open_file(void *context) {
    Choice *choice = context;
    choice->metadata = metadata_open(choice->file->path);
}

// NULL unless the file is an assembly. What is not can no more be loaded on the JIT.
static Choice *choice_of(Chooser *chooser, const AssemblyFile *file) {
    if (!file)
        return NULL;
    MapValue *slot = map_at(&chooser->choices, key_of(file, 0));
    if (!slot->pointer) {
        slot->pointer = arena_copy(&chooser->arena, &(Choice){.file = file}, sizeof(Choice));
        failure_try(open_file, slot->pointer, NULL);
    }
    return ((Choice *)slot->pointer)->metadata ? slot->pointer : NULL;
}

static Choice *choice_named(Chooser *chooser, const char *name) {
    return choice_of(chooser, inputs_assembly(&chooser->compilation->inputs, name));
}

static Choice *referenced(Chooser *chooser, const Choice *choice, uint32_t row) {
    return choice_named(chooser, metadata_text(choice->metadata, COL_ASSEMBLY_REF_NAME, row));
}

// It only forwards types. One such as netstandard refers to most of the framework.
static bool is_facade(const Choice *choice) {
    return choice->file->is_framework && metadata_row_count(choice->metadata, TABLE_TYPE_DEF) <= 1;
}

static void follow(Chooser *chooser, Choice *choice) {
    if (!choice || choice->is_followed)
        return;
    choice->is_chosen = choice->is_followed = true;
    vec_push(&chooser->pending, choice);
}

static void choose(Chooser *chooser, Choice *choice) {
    if (choice && is_facade(choice))
        choice->is_chosen = true;
    else
        follow(chooser, choice);
}

// False if the assembly has no such type.
static bool choose_type(Chooser *chooser, Choice *choice, TypeName name) {
    for (uint32_t hops = 0; choice && hops < MAX_HOPS; hops++) {
        choose(chooser, choice);
        uint32_t token = metadata_find_type(choice->metadata, 0, name);
        if (token_table(token) != TABLE_ASSEMBLY_REF)
            return token != 0;
        choice = referenced(chooser, choice, token_row(token));
    }
    return false;
}

// ---- Names in texts, such as "System.Uri, System" in an attribute

static TypeName split_type_name(char *full_name) {
    full_name[strcspn(full_name, "+")] = '\0';
    char *dot = strrchr(full_name, '.');
    if (!dot)
        return (TypeName){"", full_name};
    *dot = '\0';
    return (TypeName){full_name, dot + 1};
}

// Any word may be an assembly's name, and the word before it a type's. `text` is destroyed.
static void choose_named(Chooser *chooser, char *text) {
    char *before = NULL;
    for (char *rest = NULL, *word = strtok_r(text, ",[] ", &rest); word; word = strtok_r(NULL, ",[] ", &rest)) {
        Choice *choice = choice_named(chooser, word);
        if (choice && before)
            choose_type(chooser, choice, split_type_name(before));
        else if (choice && !rest[0])
            choose(chooser, choice);
        before = word;
    }
}

static void choose_named_in_literal(Chooser *chooser, const uint8_t *utf16, uint32_t size) {
    Text text = {0};
    text_add(&text, "");
    text_add_utf16(&text, utf16, size);
    choose_named(chooser, text.items);
    vec_free(&text);
}

// An attribute stores a type as its name, after a length that may look like a letter. So every length is tried.
static void choose_named_in_attribute(Chooser *chooser, Blob value) {
    Text text = {0};
    for (const uint8_t *end = value.bytes + value.size, *at = value.bytes; at + 2 < end; at++) {
        bool is_long = *at >= 0x80;
        const uint8_t *start = at + 1 + is_long;
        size_t length = is_long ? (size_t)(*at & 0x7F) << 8 | at[1] : *at;
        if (length > (size_t)(end - start) || !memchr(start, ',', length))
            continue;
        text.count = 0;
        text_add_bytes(&text, start, length);
        choose_named(chooser, text.items);
    }
    vec_free(&text);
}

// ---- Members that lead to an assembly which no reference shows

// The class library reaches these through UnsafeAccessorType. Each is too large to carry for every program.
static const struct {
    const char *type, *member; // any type if NULL
    uint32_t param_count;
    const char *assembly;
} hidden_needs[] = {
    {"DefaultValueAttribute", ".ctor", 2, "System.ComponentModel.TypeConverter"},
    {"AppDomain", "SetPrincipalPolicy", 1, "System.Security.Claims"},
    {NULL, "FromXmlString", 1, "System.Private.Xml.Linq"},
};

static bool refers_to(const Metadata *metadata, uint32_t row, const char *type, const char *member, uint32_t params) {
    if (!same_text(metadata_text(metadata, COL_MEMBER_REF_NAME, row), member))
        return false;
    Blob signature = blob_from(metadata_blob(metadata, COL_MEMBER_REF_SIGNATURE, row), 1);
    TypeName parent = metadata_type_name(metadata, metadata_token(metadata, COL_MEMBER_REF_PARENT, row));
    return blob_compressed(&signature) == params && (!type || same_text(parent.name, type));
}

static void choose_hidden_needs(Chooser *chooser, const Choice *choice) {
    const Metadata *metadata = choice->metadata;
    for (uint32_t row = 1; row <= metadata_row_count(metadata, TABLE_MEMBER_REF); row++) {
        for (size_t i = 0; i < COUNT_OF(hidden_needs); i++)
            if (refers_to(metadata, row, hidden_needs[i].type, hidden_needs[i].member, hidden_needs[i].param_count))
                choose(chooser, choice_named(chooser, hidden_needs[i].assembly));
        if (!choice->file->is_framework && refers_to(metadata, row, "Assembly", "GetReferencedAssemblies", 0))
            chooser->walks_references = true;
    }
}

// ---- The closure

typedef struct {
    Chooser *chooser;
    const Choice *choice;
} Visit;

// Beyond CoreLib it refers only to assemblies whose methods it replaces, which matters only where those are chosen.
static bool is_support(const Chooser *chooser, const Choice *choice) {
    return choice->file->path == chooser->compilation->inputs.support_assembly;
}

static void choose_references(void *context) {
    Chooser *chooser = ((Visit *)context)->chooser;
    const Choice *choice = ((Visit *)context)->choice;
    const Metadata *metadata = choice->metadata;
    if (is_support(chooser, choice))
        return;
    for (uint32_t row = 1; row <= metadata_row_count(metadata, TABLE_ASSEMBLY_REF); row++)
        choose(chooser, referenced(chooser, choice, row));
    for (uint32_t row = 1; row <= metadata_row_count(metadata, TABLE_TYPE_REF); row++) {
        uint32_t scope = metadata_token(metadata, COL_TYPE_REF_SCOPE, row);
        if (token_table(scope) == TABLE_ASSEMBLY_REF)
            choose_type(chooser, referenced(chooser, choice, token_row(scope)),
                        metadata_type_name(metadata, make_token(TABLE_TYPE_REF, row)));
    }
    choose_hidden_needs(chooser, choice);
    for (uint32_t row = 1; !choice->file->is_framework && row <= metadata_row_count(metadata, TABLE_ATTRIBUTE); row++)
        choose_named_in_attribute(chooser, metadata_blob(metadata, COL_ATTRIBUTE_VALUE, row));
    for (Blob rest = metadata_user_strings(metadata); rest.size;) {
        Blob literal = blob_take(&rest, blob_compressed(&rest));
        if (!choice->file->is_framework || memchr(literal.bytes, ',', literal.size))
            choose_named_in_literal(chooser, literal.bytes, literal.size & ~1U);
    }
}

static void choose_module_of(Chooser *chooser, Type *type) {
    for (; type; type = type->element) {
        bool is_new = type->module && !map_at(&chooser->choices, key_of(type->module, 1))->number++;
        Choice *choice = is_new ? choice_named(chooser, type->module->name) : NULL;
        if (choice)
            choice->is_used = true;
        choose(chooser, choice);
        for (uint32_t i = 0; i < type->arguments.count; i++)
            if (!map_at(&chooser->choices, key_of(type->arguments.items[i], 1))->number++)
                choose_module_of(chooser, type->arguments.items[i]);
    }
}

static void choose_touched(Chooser *chooser, const World *world) {
    vec_each (item, &world->symbols) {
        const Symbol *symbol = *item;
        if (symbol->kind == SYMBOL_TYPE)
            choose_module_of(chooser, symbol->type);
        else if (symbol->kind == SYMBOL_CODE)
            choose_module_of(chooser, symbol->method->owner);
    }
}

static bool leads_to_chosen(Chooser *chooser, const Choice *facade) {
    for (uint32_t row = 1; row <= metadata_row_count(facade->metadata, TABLE_ASSEMBLY_REF); row++) {
        const Choice *target = referenced(chooser, facade, row);
        if (target && target->is_followed)
            return true;
    }
    return false;
}

static void follow_chosen_facades(Chooser *chooser) {
    vec_each (file, &chooser->compilation->inputs.files) {
        Choice *choice = map_get(&chooser->choices, key_of(*file, 0)).pointer;
        if (choice && choice->is_chosen)
            follow(chooser, choice);
    }
}

static void choose_all(Chooser *chooser) {
    const Compilation *compilation = chooser->compilation;
    vec_each (file, &compilation->inputs.files)
        if (!(*file)->is_framework && (*file)->is_loadable)
            follow(chooser, choice_of(chooser, *file));
    choice_of(chooser, compilation->inputs.files.items[0])->is_used = true;
    choose_touched(chooser, compilation->marked);
    while (chooser->pending.count) {
        while (chooser->pending.count)
            failure_try(choose_references, &(Visit){chooser, vec_pop(&chooser->pending)}, NULL);
        if (chooser->walks_references)
            follow_chosen_facades(chooser);
    }
    vec_each (file, &compilation->inputs.files) {
        Choice *choice = (*file)->is_framework ? choice_of(chooser, *file) : NULL;
        if (choice && (compilation->embeds_framework || (is_facade(choice) && leads_to_chosen(chooser, choice))))
            choice->is_chosen = true;
    }
}

// ---- Listing them

static void carry(Chooser *chooser, const Choice *choice, const char *path) {
    Metadata *metadata = choice->metadata;
    bool is_framework = choice->file->is_framework;
    const Compilation *compilation = chooser->compilation;
    const char *name = metadata_text(metadata, COL_ASSEMBLY_NAME, 1);
    PackingChoices choices = {.has_lines = !is_framework && !omits_trace_lines(compilation),
                              .is_read_at_start = is_support(chooser, choice) ||
                                                  same_text(name, universe_corelib(compilation->universe)->name)};
    vec_push(&chooser->carried,
             (CarriedAssembly){name, metadata_text(metadata, COL_ASSEMBLY_CULTURE, 1), path, metadata, is_framework,
                               choice->is_used, choice->file->is_own, choices});
}

// They are CULTURE/NAME.resources.dll beside the program, or else beside the assembly.
static void carry_satellites(Chooser *chooser, const char *neighbour, const char *name) {
    Arena *arena = &chooser->arena;
    Paths folders = folder_list(arena, path_folder(arena, neighbour), "");
    vec_each (folder, &folders) {
        if (ends_with(*folder, ".dll"))
            continue;
        const char *path = arena_format(arena, "%s/%s.resources.dll", path_name(*folder), name);
        Choice satellite = {.file = &(AssemblyFile){.path = path_join(arena, *folder, path_name(path))}};
        if (is_file(satellite.file->path) && !map_at(&chooser->choices, key_of_text(path, 0))->number++ &&
            failure_try(open_file, &satellite, NULL))
            carry(chooser, &satellite, path);
    }
    vec_free(&folders);
}

static void carry_chosen(Chooser *chooser, const Choice *choice) {
    const AssemblyFile *file = choice->file;
    carry(chooser, choice, path_name(file->path));
    if (file->is_framework)
        return;
    const char *name = vec_last(&chooser->carried).name, *input = chooser->compilation->options.input;
    carry_satellites(chooser, input, name);
    if (!same_text(path_folder(&chooser->arena, input), path_folder(&chooser->arena, file->path)))
        carry_satellites(chooser, file->path, name);
}

static int by_file_name(const void *first, const void *second) {
    return strcmp(path_name((*(const AssemblyFile *const *)first)->path),
                  path_name((*(const AssemblyFile *const *)second)->path));
}

static void list_assemblies(Chooser *chooser) {
    Inputs *inputs = &chooser->compilation->inputs;
    qsort((void *)(inputs->files.items + 1), inputs->files.count - 1, sizeof *inputs->files.items, by_file_name);
    VEC(CarriedAssembly) left_out = {0};
    vec_each (file, &inputs->files) {
        const Choice *choice = map_get(&chooser->choices, key_of(*file, 0)).pointer;
        if (!choice || !choice->metadata)
            continue;
        if (choice->is_chosen) {
            carry_chosen(chooser, choice);
            continue;
        }
        const char *name = path_without_extension(&chooser->arena, path_name((*file)->path));
        if ((*file)->is_framework)
            vec_push(&left_out, (CarriedAssembly){name, "", "", .is_framework = true});
        metadata_close(choice->metadata);
    }
    vec_each (assembly, &left_out)
        vec_push(&chooser->carried, *assembly);
    vec_free(&left_out);
}

EmbeddedModules embed_assemblies(Compilation *compilation) {
    Chooser chooser = {.compilation = compilation};
    choose_all(&chooser);
    list_assemblies(&chooser);
    Image *image = &compilation->image;
    Packing packing = {.cache_folder = compilation->options.cache_folder, .threads = compilation->options.threads};
    uint32_t first = image->items.count, total = 0;
    // Libraries read it to learn which assemblies the program has.
    const char *list = compilation->inputs.dependency_list;
    Text dependencies = list ? console_read_file(list) : (Text){0};
    image_add_assemblies(image, chooser.carried.items, chooser.carried.count,
                         compilation->options.dynamic == DYNAMIC_LOAD, dependencies.items, &packing);
    vec_free(&dependencies);
    EmbeddedModules modules = {0};
    vec_each (assembly, &chooser.carried) {
        if (!assembly->metadata)
            break;
        uint32_t size = image->items.items[first + modules.count].size;
        console_note("embedded %s in %u bytes", assembly->path, size);
        total += size;
        vec_push(&modules, universe_add(compilation->universe, assembly->metadata, assembly->is_framework));
    }
    console_note("embedded %u assemblies in %u bytes; %u were not in the cache", modules.count, total,
                 packing.packed_count);
    image_add_import_facts(image, imports_facts(compilation->imports));
    vec_free(&chooser.carried);
    vec_free(&chooser.pending);
    map_free(&chooser.choices);
    arena_free(&chooser.arena);
    return modules;
}

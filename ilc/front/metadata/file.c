// Opens an assembly: maps the file, and follows its PE headers (ECMA-335 II.25) to the metadata.
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ilc/front/metadata/internal.h"

enum { SECTION_HEADER_SIZE = 40, DIRECTORY_DEBUG = 6, CLI_NATIVE_ENTRY_POINT = 0x10 };

void metadata_damaged(const Metadata *metadata, const char *cause) {
    if (metadata && metadata->unfinished_type)
        failure_raise(FAILURE_TYPE_LOAD, "Could not load type '%s' from assembly '%s'.", metadata->unfinished_type,
                      metadata->path);
    if (metadata && metadata->is_written)
        failure_raise(FAILURE_INVALID_PROGRAM, "Emitted code is not valid: %s.", cause);
    failure_raise(FAILURE_BAD_FILE, "%s: damaged assembly: %s", metadata ? metadata->path : "(memory)", cause);
}

static _Noreturn void refuse(const Metadata *metadata, const char *cause) {
    failure_raise(FAILURE_BAD_FILE, "%s: %s", metadata->path, cause);
}

// Gives the reason why the file cannot be mapped, or NULL.
static const char *map_descriptor(Metadata *metadata, int descriptor) {
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return strerror(errno);
    if (S_ISDIR(status.st_mode))
        return "is a directory, not a .NET assembly";
    if (!S_ISREG(status.st_mode))
        return "is not a regular file";
    if (status.st_size == 0)
        return "is empty, not a .NET assembly";
    if (status.st_size > INT32_MAX)
        return "is larger than 2 GiB, the limit for an assembly";
    void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (bytes == MAP_FAILED)
        return strerror(errno);
    metadata->file = (Blob){bytes, (uint32_t)status.st_size, metadata};
    metadata->is_mapped = true;
    return NULL;
}

void metadata_map_file(Metadata *metadata) {
    int descriptor = open(metadata->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); // a pipe must not block
    if (descriptor < 0)
        refuse(metadata, strerror(errno));
    const char *problem = map_descriptor(metadata, descriptor);
    close(descriptor);
    if (problem)
        refuse(metadata, problem);
}

static Blob file_part(const Metadata *metadata, uint64_t offset, uint32_t size) {
    if (offset + size > metadata->file.size)
        refuse(metadata, "truncated assembly: the file ends before its headers say it does");
    return (Blob){metadata->file.bytes + offset, size, metadata};
}

static Blob section_bytes(const Metadata *metadata, Blob header) {
    return file_part(metadata, blob_integer_at(header, 20, 4), blob_integer_at(header, 16, 4));
}

Blob metadata_at_address(const Metadata *metadata, uint32_t rva) {
    for (Blob rest = metadata->sections; rest.size;) {
        Blob header = blob_take(&rest, SECTION_HEADER_SIZE);
        uint32_t start = blob_integer_at(header, 12, 4);
        Blob bytes = section_bytes(metadata, header);
        if (rva >= start && rva - start < bytes.size)
            return blob_from(bytes, rva - start);
    }
    metadata_damaged(metadata, "an address lies outside every section");
}

// The bytes that the address and size at `offset` describe. Empty if they are absent.
static Blob directory(const Metadata *metadata, Blob header, uint32_t offset) {
    if (offset + 8 > header.size || !blob_integer_at(header, offset, 4) || !blob_integer_at(header, offset + 4, 4))
        return (Blob){NULL, 0, metadata};
    return blob_part(metadata_at_address(metadata, blob_integer_at(header, offset, 4)), 0,
                     blob_integer_at(header, offset + 4, 4));
}

static bool has_prefix(Blob blob, const char *magic, uint32_t size) {
    return blob.size >= size && memcmp(blob_take(&blob, size).bytes, magic, size) == 0;
}

static bool is_source(const char *path) {
    static const char *const extensions[] = {".csproj", ".fsproj", ".vbproj", ".sln", ".slnx", ".cs", ".fs", ".vb"};
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < COUNT_OF(extensions); i++)
        if (strcasecmp(extension, extensions[i]) == 0)
            return true;
    return false;
}

// Finds the sections, and gives the data directories.
static Blob read_pe_headers(Metadata *metadata) {
    if (has_prefix(metadata->file, "\177ELF", 4))
        refuse(metadata, "is a native (ELF) file, not a .NET assembly; if it launches a .NET program, pass its .dll");
    if (!has_prefix(metadata->file, "MZ", 2) && is_source(metadata->path))
        refuse(metadata, "is not a .NET assembly; run `dotnet build` on it, and pass the .dll that this makes");
    if (!has_prefix(metadata->file, "MZ", 2))
        refuse(metadata, "is not a .NET assembly");
    uint64_t start = blob_integer_at(file_part(metadata, 0, 64), 60, 4);
    Blob header = file_part(metadata, start, 24);
    if (!has_prefix(header, "PE\0", 4))
        refuse(metadata, "is not a .NET assembly: it has no PE header");
    Blob optional = file_part(metadata, start + 24, blob_integer_at(header, 20, 2));
    metadata->sections =
        file_part(metadata, start + 24 + optional.size, blob_integer_at(header, 6, 2) * SECTION_HEADER_SIZE);
    for (Blob rest = metadata->sections; rest.size;)
        section_bytes(metadata, blob_take(&rest, SECTION_HEADER_SIZE));
    bool is_64_bit = blob_integer_at(optional, 0, 2) == 0x20B;
    return blob_from(optional, is_64_bit ? 112 : 96);
}

static void read_assembly(void *context) {
    Metadata *metadata = context;
    if (!metadata->file.bytes)
        metadata_map_file(metadata);
    Blob directories = metadata->directories = read_pe_headers(metadata);
    Blob cli = metadata->cli_header = directory(metadata, directories, DIRECTORY_CLI * 8);
    if (!cli.size)
        refuse(metadata, "is a native Windows file, not a .NET assembly; if it launches a .NET program, pass its .dll");
    metadata->debug_directory = directory(metadata, directories, DIRECTORY_DEBUG * 8);
    metadata->resources = directory(metadata, cli, 24);
    if (!(blob_integer_at(cli, 16, 4) & CLI_NATIVE_ENTRY_POINT))
        metadata->entry_point = blob_integer_at(cli, 20, 4);
    metadata_read_root(metadata, directory(metadata, cli, 8));
    if (metadata->packed.size)
        return; // it was checked and indexed before it was packed
    if (!metadata_row_count(metadata, TABLE_ASSEMBLY))
        refuse(metadata, "is a module without a manifest, not an assembly");
    if (metadata_find_attribute(metadata, make_token(TABLE_ASSEMBLY, 1),
                                "System.Runtime.CompilerServices.ReferenceAssemblyAttribute", NULL))
        refuse(metadata, "is a reference assembly, which has no code; pass the .dll from bin or lib, not from ref");
    metadata_make_indexes(metadata);
}

Metadata *metadata_new(const char *path) {
    Metadata *metadata = allocate(1, sizeof *metadata);
    metadata->path = arena_copy(&metadata->arena, path, strlen(path) + 1);
    pthread_mutex_init(&metadata->lines_lock, NULL);
    pthread_mutex_init(&metadata->packed.lock, NULL);
    return metadata;
}

Metadata *metadata_read_or_close(Metadata *metadata) {
    Failure failure;
    if (failure_try(read_assembly, metadata, &failure))
        return metadata;
    metadata_close(metadata);
    failure_raise_again(&failure);
}

Metadata *metadata_open(const char *path) {
    return metadata_read_or_close(metadata_new(path));
}

Metadata *metadata_open_bytes(const char *path, const void *bytes, size_t size, const void *pdb, size_t pdb_size) {
    if (size > INT32_MAX || pdb_size > INT32_MAX)
        failure_raise(FAILURE_BAD_FILE, "%s: is larger than 2 GiB, the limit for an assembly", path);
    Metadata *metadata = metadata_new(path);
    metadata->file = (Blob){arena_copy(&metadata->arena, bytes, size), (uint32_t)size, metadata};
    metadata->pdb_file = (Blob){arena_copy(&metadata->arena, pdb, pdb_size), (uint32_t)pdb_size, metadata};
    return metadata_read_or_close(metadata);
}

const char *metadata_path(const Metadata *metadata) {
    return metadata->path;
}

Blob metadata_file(const Metadata *metadata) {
    return metadata->file;
}

Blob metadata_root(const Metadata *metadata) {
    return metadata->root;
}

void metadata_close(Metadata *metadata) {
    if (metadata->lines)
        source_lines_free(metadata->lines);
    if (metadata->is_mapped)
        munmap((void *)metadata->file.bytes, metadata->file.size);
    if (metadata->packed.size)
        munmap(metadata->packed.bytes, metadata->packed.size);
    pthread_mutex_destroy(&metadata->lines_lock);
    pthread_mutex_destroy(&metadata->packed.lock);
    arena_free(&metadata->arena);
    free(metadata);
}

uint32_t metadata_entry_point(const Metadata *metadata) {
    return metadata->entry_point;
}

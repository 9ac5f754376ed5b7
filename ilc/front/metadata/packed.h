// The form in which an executable carries assemblies. ilc/emit/image writes it, and packed.c reads it.
//
// An assembly's contents are its file, with zeros for what nothing reads, followed by its indexes and its PDB. They are
// cut into chunks that are compressed one by one, so that a program expands only what it touches.
#ifndef ILC_FRONT_METADATA_PACKED_H
#define ILC_FRONT_METADATA_PACKED_H

#include "ilc/front/metadata/metadata.h"

enum { PACKED_VERSION = 1, PACKED_CHUNK_SIZE = 1 << 13 };

typedef struct {
    uint32_t offset, size;
} Extent;

// A chunk that is all zeros takes no bytes. Any other starts with one of these. Once decompressed it is a count of
// PackedRows in one byte, those, and then the contents.
typedef enum { PACKED_DEFLATE, PACKED_LZ4 } PackedMethod;

// Rows of a table compress better by column. So all their first bytes come first, then all second bytes, and so on.
typedef struct {
    uint16_t offset, count; // in the chunk
    uint32_t size;          // of one row, at most 32
    uint32_t rising;        // a bit for each byte of a row that is stored as its difference from the row before
} PackedRows;

enum { PACKED_LARGEST_CHUNK = 1 + UINT8_MAX * sizeof(PackedRows) + PACKED_CHUNK_SIZE };

typedef struct {
    uint32_t version;
    uint32_t size; // of the contents, in whole chunks
    Extent file, type_index, getter_index, pdb;
    uint32_t bounds[]; // from this struct: where each chunk starts, and where the last one ends
} PackedAssembly;

// The bytes must outlive the result. They are trusted, since they are part of the executable. `was_read`, which may
// be NULL, hears of each chunk that has been expanded.
Metadata *metadata_open_packed(const char *path, const PackedAssembly *packed,
                               void (*was_read)(const PackedAssembly *packed));

// The executable's list of them, with the program's own first.
typedef struct {
    int32_t packed;               // the distance from this field; zero for a framework assembly that was left out
    uint32_t name, culture, path; // texts, from the list's start
    bool is_framework;
    bool is_used; // the image has code or a type of it
    bool is_own;  // one of the program's projects
} PackedEntry;

typedef struct {
    uint64_t framework_id;          // a hash of the version ids of the framework's assemblies
    uint32_t count, left_out_count; // the latter follow the former
    uint32_t dependencies;          // the text of the program's deps.json, from the list's start; zero if it has none
    PackedEntry entries[];
} PackedList;

#define PACKED_LIST "ilc_assemblies"

// ---- For packing

typedef struct {
    Extent extent;
    uint32_t row_size;
} ContentsTable;

typedef struct {
    VEC(uint8_t) bytes;
    Extent file, type_index, getter_index, pdb;
    VEC(ContentsTable) tables; // in order
    Extent root;               // the tables and heaps
} Contents;

// An assembly's portable PDB, or nothing.
Blob metadata_pdb(Metadata *metadata);
// Of an assembly that is not itself packed. The caller frees the two vectors.
Contents metadata_contents(const Metadata *metadata, Blob pdb);

#endif

// What the linker put where in an executable: read from its section headers, and from lld's map of it.
#ifndef ILC_EXPLAIN_LINK_MAP_H
#define ILC_EXPLAIN_LINK_MAP_H

#include "support/vector.h"

typedef struct {
    const char *name;
    uint64_t size;
} LinkedSymbol;

// One section of one object file.
typedef struct {
    const char *file; // "/lib/libz.a(crc32.o)", or the path of an object
    const char *name; // ".text.crc32"
    uint64_t size;
    VEC(LinkedSymbol) symbols; // the first two, and the table of frames
} LinkedPiece;

typedef struct {
    const char *name;
    uint64_t size;
    VEC(LinkedPiece) pieces; // without those that the linker made itself
} LinkedSection;

typedef struct {
    Arena arena;
    uint64_t file_size;
    VEC(LinkedSection) sections; // those that take room in the file
} LinkMap;

// Returns false, with errno set, if either file cannot be read.
bool link_map_read(LinkMap *map, const char *executable, const char *map_path);
void link_map_free(LinkMap *map);

#endif

// All that `why`, `size` and the pictures tell of a program: its graph, with names, and the bytes of its executable.
// A dossier refers to nothing of the compilation, so the cache can keep it. Each of those answers is drawn from one,
// and is therefore the same whether that was just gathered or was read back.
#ifndef ILC_EXPLAIN_DOSSIER_H
#define ILC_EXPLAIN_DOSSIER_H

#include "ilc/driver/phases/compilation.h"

typedef uint32_t Word; // where a string starts in Dossier.texts; zero is the empty one
typedef VEC(DepNode) Nodes;
typedef VEC(DepEdge) Edges;

enum { NODE_SETTING = SYMBOL_KIND_COUNT, NODE_KIND_COUNT }; // an option or a keep file; the other kinds are symbols'

enum {
    NODE_IS_PRESENT = 1,  // in the program. Any other node is only a step of some chain
    NODE_IS_SECOND = 2,   // its type or method has a node that says more: the constructed type, or the code
    NODE_IS_WRITTEN = 4,  // someone wrote it, and no compiler made it up
    NODE_HAS_LINES = 8,   // the places of its edges are in the IL of its `row`
    NODE_IS_KEPT = 0x10,  // by a rule of reflection, of which the graph knows only the first cause
    NODE_IS_DOOR = 0x20,  // to the engine. Its one edge is from the first call that needs it
    NODE_IS_STUB = 0x40,  // its code is left to the engine
    NODE_IS_START = 0x80, // the root of the program's own code
};

typedef struct {
    Word name, spelling; // as in C#, and as in the map
    Word note;
    uint32_t assembly; // an index; zero for none
    uint32_t row;      // of the type, method or field that it is an instance of; zero for none
    uint16_t kind, flags;
} Node;

typedef enum { ROLE_NONE, ROLE_OWN, ROLE_PACKAGE, ROLE_FRAMEWORK } AssemblyRole;

typedef struct {
    Word name, package;
    uint32_t role;
} Assembly;

// A piece of the executable, with the groups under which it is listed. For native code and tables, `assembly` is a
// library or a heading in parentheses, the namespace is empty, and `type` is an object file or a section. A literal is
// listed under the type whose code needs it first. Equal groups are one Word.
typedef struct {
    uint64_t own; // in the file: shared code counts once, packed data as packed, and zeroed data not at all
    DepNode node; // or none
    Word name, kind, symbol;
    Word package, assembly, namespace_name, type;
    Word definition; // `type` without its arguments
    Word generic;    // the generic type or method of which it is an instantiation, or empty
} Part;

// What setting a feature switch would do.
typedef struct {
    Word setting;                  // "NAME=false"
    uint32_t first_cut, cut_count; // in Dossier.cuts
} Supposition;

typedef struct {
    uint64_t file_size; // zero if no executable was made, and there are no parts
    uint64_t fast_size; // of the code that was compiled for speed
    Word program;
    uint32_t level; // an OptimizationLevel
} Summary;

typedef struct {
    Summary summary;
    Text texts;
    VEC(Node) nodes;          // the first stands for none
    VEC(Assembly) assemblies; // likewise
    Edges edges;              // each has fired. A detail is as the place of an Origin
    VEC(Part) parts;          // their own sizes add up to the file's
    VEC(Supposition) suppositions;
    VEC(uint32_t) cuts; // indices of edges

    // These are not stored.
    void *file;            // which holds the arrays, if it was read
    Map words;             // by text: those that are shared
    VEC(Symbol *) symbols; // by node, if it was gathered. NULL for a setting
    DepNode *node_of;      // by node of the inferred world, if it was gathered
} Dossier;

static inline const char *word_text(const Dossier *dossier, Word word) {
    return dossier->texts.items + word;
}

static inline const char *node_name(const Dossier *dossier, DepNode node) {
    return word_text(dossier, dossier->nodes.items[node].name);
}

static inline const Assembly *node_assembly(const Dossier *dossier, DepNode node) {
    return &dossier->assemblies.items[dossier->nodes.items[node].assembly];
}

static inline bool node_is_users(const Dossier *dossier, DepNode node) {
    return node_assembly(dossier, node)->role == ROLE_OWN || node_assembly(dossier, node)->role == ROLE_PACKAGE;
}

static inline bool node_is(const Dossier *dossier, DepNode node, uint32_t flag) {
    return dossier->nodes.items[node].flags & flag;
}

// ---- gather.c

// Fills a zeroed dossier with the graph of the inferred world, and leaves any other as it is.
void dossier_gather(Dossier *dossier, const Compilation *compilation);
// None unless the program has the symbol. The dossier must have been gathered.
DepNode dossier_node(const Dossier *dossier, const Compilation *compilation, const Symbol *symbol);
Word dossier_add_text(Dossier *dossier, const char *text);
Word dossier_share_text(Dossier *dossier, const char *text); // gives equal texts one Word
Word dossier_package(Dossier *dossier, const Compilation *compilation, const char *assembly);

// ---- suppose.c and ledger.c, for a dossier that was gathered

// Imports methods again, so no phase may follow.
void dossier_add_suppositions(Dossier *dossier, Compilation *compilation);
// Follows generate_code, which wrote `executable` and compilation->link_map. False, with errno set, if those cannot be
// read.
bool dossier_add_parts(Dossier *dossier, const Compilation *compilation, const char *executable);

// The headings of parts that are no assembly's.
#define HEADING_TABLES "(compiler's tables)"
#define HEADING_FORMAT "(executable format)"
#define HEADING_ENGINE "(engine)"
#define HEADING_EMBEDDED "(embedded assemblies)"

#endif

// Reads an assembly's file (ECMA-335 partition II). Every read is bounds-checked, and fails with the file's name.
#ifndef ILC_FRONT_METADATA_METADATA_H
#define ILC_FRONT_METADATA_METADATA_H

#include "support/vector.h"

typedef struct Metadata Metadata;

Metadata *metadata_open(const char *path);
// Copies the bytes of an assembly's file, and those of its portable PDB, which may be none. `path` only names it.
Metadata *metadata_open_bytes(const char *path, const void *bytes, size_t size, const void *pdb, size_t pdb_size);
const char *metadata_path(const Metadata *metadata);
void metadata_close(Metadata *metadata);
uint32_t metadata_entry_point(const Metadata *metadata); // a token, or zero
// Fails with FAILURE_BAD_FILE: "PATH: damaged assembly: CAUSE".
_Noreturn void metadata_damaged(const Metadata *metadata, const char *cause);

// Bytes of the file. Reading from a blob consumes it. Those of a packed assembly appear when they are taken: `bytes`
// may be read directly in any blob that a function gives, except where it says otherwise.
typedef struct {
    const uint8_t *bytes;
    uint32_t size;
    const Metadata *metadata; // to name the file in a failure
} Blob;

uint64_t blob_integer(Blob *blob, uint32_t size); // little-endian, of 1 to 8 bytes
uint32_t blob_compressed(Blob *blob);             // II.23.2
int32_t blob_signed(Blob *blob);                  // compressed, with a sign
Blob blob_take(Blob *blob, uint32_t size);
Blob blob_string(Blob *blob); // a SerString's UTF-8; its `bytes` are NULL for a null string
bool blob_equals(Blob blob, const char *text);
// What follows the first `offset` bytes, to be read by the functions above.
Blob blob_from(Blob blob, uint32_t offset);

// The assembly's file, which stays a valid one when it is packed, and the metadata in it (II.24.2.1). Likewise.
Blob metadata_file(const Metadata *metadata);
Blob metadata_root(const Metadata *metadata);

// Tokens: the table's number is in the top byte. (The tables and their columns are in tables.h.)
enum {
    TOKEN_TYPE_REF = 1,
    TOKEN_TYPE_DEF = 2,
    TOKEN_FIELD = 4,
    TOKEN_METHOD = 6,
    TOKEN_PARAM = 8,
    TOKEN_MEMBER_REF = 10,
    TOKEN_PROPERTY = 0x17,
    TOKEN_TYPE_SPEC = 0x1B,
    TOKEN_ASSEMBLY = 0x20,
    TOKEN_METHOD_SPEC = 0x2B
};

static inline uint32_t make_token(uint32_t table, uint32_t row) {
    return table << 24 | row;
}

static inline uint32_t token_table(uint32_t token) {
    return token >> 24;
}
static inline uint32_t token_row(uint32_t token) {
    return token & 0xFFFFFF;
}

// II.23.1
enum {
    TYPE_LAYOUT_MASK = 0x18,
    TYPE_SEQUENTIAL = 8,
    TYPE_EXPLICIT = 0x10,
    TYPE_ABSTRACT = 0x80,
    TYPE_SEALED = 0x100,
    TYPE_UNICODE = 0x10000,
    TYPE_BEFORE_FIELD_INIT = 0x100000
};
enum { FIELD_STATIC = 0x10, FIELD_READ_ONLY = 0x20, FIELD_LITERAL = 0x40, FIELD_HAS_RVA = 0x100 };
enum {
    METHOD_ACCESS_MASK = 7,
    METHOD_PUBLIC = 6,
    METHOD_STATIC = 0x10,
    METHOD_FINAL = 0x20,
    METHOD_VIRTUAL = 0x40,
    METHOD_NEW_SLOT = 0x100,
    METHOD_ABSTRACT = 0x400,
    METHOD_PINVOKE = 0x2000
};
enum {
    IMPL_CODE_MASK = 3,
    IMPL_RUNTIME = 3,
    IMPL_NO_INLINING = 8,
    IMPL_SYNCHRONIZED = 0x20,
    IMPL_NO_OPTIMIZATION = 0x40,
    IMPL_PRESERVE_SIG = 0x80,
    IMPL_AGGRESSIVE_INLINING = 0x100,
    IMPL_AGGRESSIVE_OPTIMIZATION = 0x200,
    IMPL_INTERNAL_CALL = 0x1000
};

uint32_t metadata_row_count(const Metadata *metadata, uint32_t table);
Blob metadata_user_string(const Metadata *metadata, uint32_t token); // UTF-16, without the trailing byte
Blob metadata_user_strings(const Metadata *metadata);                // the whole heap, to be read by blob_take
Blob metadata_at_address(const Metadata *metadata, uint32_t rva);    // to the end of its section, likewise
// The Property token whose getter this method is, or zero.
uint32_t metadata_property_of_getter(const Metadata *metadata, uint32_t method_row);

typedef struct {
    const char *namespace_name, *name;
} TypeName;

// Of a TypeDef or TypeRef, or of the definition that a TypeSpec instantiates. Empty for anything else.
TypeName metadata_type_name(const Metadata *metadata, uint32_t token);
// A TypeDef, the AssemblyRef to which the type is forwarded, or zero. `enclosing_row` is zero for a type at the top.
uint32_t metadata_find_type(const Metadata *metadata, uint32_t enclosing_row, TypeName name);
uint32_t metadata_enclosing_row(const Metadata *metadata, uint32_t type_row); // or zero
TypeName metadata_attribute_name(const Metadata *metadata, uint32_t custom_attribute_row);
// The first such attribute's blob, after its prolog. `arguments` may be NULL.
bool metadata_find_attribute(const Metadata *metadata, uint32_t token, const char *full_name, Blob *arguments);
uint32_t blob_type_token(Blob *blob); // II.23.2.8

typedef enum { CLAUSE_CATCH, CLAUSE_FILTER, CLAUSE_FINALLY, CLAUSE_FAULT = 4 } ClauseKind;

typedef struct {
    ClauseKind kind;
    uint32_t try_start, try_end, handler_start, handler_end; // checked to lie inside the code
    union {
        uint32_t class_token, filter_start;
    };
} Clause;

typedef struct {
    Blob code;
    uint32_t locals_token; // zero for none
    uint16_t max_stack;
    bool zeroes_locals;
    VEC(Clause) clauses; // the caller frees them
} MethodBody;

bool metadata_has_body(const Metadata *metadata, uint32_t method_row);
void metadata_body(const Metadata *metadata, uint32_t method_row, MethodBody *body);

typedef struct {
    const char *library, *entry;
    uint16_t flags; // II.23.1.8
} NativeImport;

bool metadata_native_import(const Metadata *metadata, uint32_t method_row, NativeImport *import);

typedef struct {
    uint32_t token; // zero if the parameter has no row
    uint16_t attributes;
    const char *name; // or NULL
} Parameter;

Parameter metadata_parameter(const Metadata *metadata, uint32_t method_row, uint32_t sequence); // 0 is the result
bool metadata_marshal_descriptor(const Metadata *metadata, uint32_t param_or_field_token, Blob *descriptor);

// Embedded resources, from zero. False past the last.
bool metadata_resource(const Metadata *metadata, uint32_t index, const char **name, Blob *bytes);
// The same, to be read by blob_take or resources_find_string.
bool metadata_unread_resource(const Metadata *metadata, uint32_t index, const char **name, Blob *bytes);
// Looks a key up in a .resources file. Gives a string's UTF-8.
bool resources_find_string(Blob resources, const uint16_t *key, uint32_t key_length, Blob *value);

// Reads the portable PDB that is embedded in the assembly, or lies beside it and matches it. False if there is none, or
// it is damaged.
bool metadata_source_line(Metadata *metadata, uint32_t method_row, uint32_t il_offset, const char **file,
                          uint32_t *line);
uint32_t metadata_source_column(Metadata *metadata, uint32_t method_row, uint32_t il_offset); // zero if unknown
// Whether the C# compiler added this code, which then only borrows the line of the statement before it.
bool metadata_is_between_lines(Metadata *metadata, uint32_t method_row, uint32_t il_offset);

// A named local, and the block of source in which it is visible.
typedef struct {
    const char *name;
    uint32_t index;      // among the method's locals
    uint32_t start, end; // in the IL
    uint32_t first_line, last_line;
} SourceLocal;
typedef VEC(SourceLocal) SourceLocals;

// Adds those that the PDB has. Outer blocks come before inner ones.
void metadata_source_locals(Metadata *metadata, uint32_t method_row, SourceLocals *locals);

#endif

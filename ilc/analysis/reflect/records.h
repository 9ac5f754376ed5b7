// Writes NativeFormat, the metadata that the class library's reflection reads.
//
// A record is its fields in a fixed order, without a tag. Records refer to each other by offset, so the width of a
// reference depends on where its target lands; records_finish settles that.
#ifndef ILC_ANALYSIS_REFLECT_RECORDS_H
#define ILC_ANALYSIS_REFLECT_RECORDS_H

#include "support/map.h"
#include "support/text.h"

// Each kind, with the class library's number for it and one letter for each field:
//   u, s  an unsigned or signed integer     b, 4, 8  that many plain bytes      a  a count, then plain bytes
//   r     a reference to one known kind     h        one that tells its kind    R, H  lists of those
// clang-format off
#define RECORD_KINDS(X) \
    X(HEADER, 0, "4R") \
    X(ARRAY_SIGNATURE, 1, "hsaa") X(BYREF_SIGNATURE, 2, "h") X(POINTER_SIGNATURE, 50, "h") \
    X(VECTOR_SIGNATURE, 55, "h") X(FUNCTION_POINTER, 37, "r") X(INSTANTIATION, 60, "hH") \
    X(TYPE_VARIABLE, 63, "s") X(METHOD_VARIABLE, 44, "s") X(MODIFIED_TYPE, 45, "bhh") X(TYPE_SPEC, 62, "h") \
    X(FIELD_SIGNATURE, 36, "h") X(METHOD_SIGNATURE, 43, "ushHH") X(PROPERTY_SIGNATURE, 52, "uhH") \
    X(SCOPE, 56, "uruuuuuarrrrRraR") X(NAMESPACE, 47, "hrRRR") X(FORWARDER, 59, "rrR") \
    X(TYPE, 58, "buhrruurRRRRRRHR") X(METHOD, 40, "uurrRRR") X(FIELD, 35, "urrhuR") X(PROPERTY, 51, "urrRhR") \
    X(EVENT, 34, "urhRR") X(PARAMETER, 49, "uurhR") X(GENERIC_PARAMETER, 38, "uuurHR") X(SEMANTICS, 42, "ur") \
    X(SCOPE_REFERENCE, 57, "uruuuuar") X(NAMESPACE_REFERENCE, 48, "hr") X(TYPE_REFERENCE, 61, "hr") \
    X(MEMBER_REFERENCE, 39, "hrh") X(QUALIFIED_METHOD, 54, "rr") \
    X(ATTRIBUTE, 33, "hHR") X(NAMED_ARGUMENT, 46, "urhh") \
    X(BOOLS, 3, "a") X(BOOL, 4, "b") X(U8S, 5, "a") X(U8, 6, "b") X(CHARS, 7, "a") X(CHAR, 8, "u") \
    X(F64S, 9, "a") X(F64, 10, "8") X(ENUMS, 11, "hh") X(ENUM, 12, "hh") X(OBJECTS, 13, "H") \
    X(I16S, 14, "a") X(I16, 15, "s") X(I32S, 16, "a") X(I32, 17, "s") X(I64S, 18, "a") X(I64, 19, "s") \
    X(NULL, 20, "b") X(I8S, 21, "a") X(I8, 22, "b") X(F32S, 23, "a") X(F32, 24, "4") \
    X(STRINGS, 25, "H") X(STRING, 26, "a") X(U16S, 27, "a") X(U16, 28, "u") X(U32S, 29, "a") X(U32, 30, "u") \
    X(U64S, 31, "a") X(U64, 32, "u")
// clang-format on

#define RECORD_NAME(name, number, fields) RECORD_##name = (number),
typedef enum { RECORD_KINDS(RECORD_NAME) RECORD_KIND_COUNT = 64 } RecordKind;
#undef RECORD_NAME

typedef uint32_t RecordId; // zero is a null reference
typedef VEC(RecordId) RecordIds;

// The value of one field: `number`, which may be a RecordId, or `count` items. For plain bytes, `number` is their size.
typedef struct {
    uint64_t number;
    const void *items;
    uint32_t count;
} Cell;

static inline Cell cell_of(uint64_t number) {
    return (Cell){.number = number};
}

static inline Cell cell_of_bytes(const void *bytes, uint32_t size) {
    return (Cell){size, bytes, size};
}

// A zeroed one is empty.
typedef struct {
    Arena arena;
    VEC(struct Record) records;
    Map shared;
    Text scratch;
} Records;

// Equal records are one.
RecordId records_add(Records *records, RecordKind kind, const Cell *cells);
#define RECORD(records, kind, ...) records_add(records, kind, (const Cell[]){__VA_ARGS__})
// For a record whose identity matters, or that is part of a cycle. Records lie in the order of their ids.
RecordId records_reserve(Records *records, RecordKind kind);
void records_define(Records *records, RecordId id, const Cell *cells);
// Moves the list into the records' arena, and empties it.
Cell records_list(Records *records, RecordIds *list);
// For an array of the numbers that records of kind `element` hold.
Cell records_numbers(Records *records, RecordKind element, const uint64_t *numbers, uint32_t count);
RecordId records_string(Records *records, const char *text);

// Appends the metadata to `out`, which is empty. False if it exceeds the format's limit of 32 MiB.
bool records_finish(Records *records, Cell scopes, Text *out);
// Once finished: the number by which the class library knows the record.
uint32_t records_handle(const Records *records, RecordId id);
void records_free(Records *records);

#endif

// The directory, by which the engine finds what the image has.
//
// It is a run of records, each for one *subject*: a module, a type, a method and so on. A record holds the 32-bit
// distance to the subject's code or data (zero if the image has none), the size of its key, the key, and for some kinds
// a few more numbers. The key says what the subject is made of, and names each such part by the offset of the part's
// own record. So keys are short however deep generics nest, and a subject is absent as soon as one of its parts is.
// Numbers are unsigned LEB128. A hash table leads from keys to records.
#ifndef ILC_EMIT_IMAGE_DIRECTORY_FORMAT_H
#define ILC_EMIT_IMAGE_DIRECTORY_FORMAT_H

#include "ilc/front/types/symbols.h"

typedef enum {
    RECORD_MODULE,
    RECORD_TYPE, // its MethodTable. Then the slots that its selectors need, and its TestKind with two operands
    RECORD_SIGNATURE,
    RECORD_METHOD, // its code. Then the name of a method that the compiler made, or nothing if that is its target's
    RECORD_FIELD,  // its static storage. For a thread static, one more than its offset among the thread-locals
    RECORD_SYMBOL, // any other symbol of a type, a method or a field
    RECORD_SWITCH  // a feature switch that was folded, by its name. Then its value
} RecordKind;

typedef struct {
    RecordKind kind;
    const void *pointer; // the Module, Type, Signature, Method, Field, Symbol or text
} Subject;

typedef struct {
    uint32_t bucket_count, type_count, test_byte_count;
    uint32_t thread_anchor; // the offset of ilc_thread_anchor among the thread-locals
    uint32_t has_lower_bounds, has_dynamic_casts, has_own_castables, dynamic_implementation_count; // the census
    // The offsets of records, or zero: the buckets, with linear probing; the types, by the numbers of their
    // MethodTables; and the census's dynamic implementations.
    uint32_t offsets[];
} DirectoryIndex;

// The subject whose record leads to the symbol.
Subject subject_of_symbol(const Symbol *symbol);

// Gives the offset of a part's record, or zero if it has none.
typedef uint32_t RecordFinder(void *context, Subject part);
// Appends the key. False if some part has no record.
bool directory_key(Text *key, Subject subject, RecordFinder *find, void *context);

static inline uint32_t directory_bucket(const Text *key, uint32_t bucket_count) {
    return (uint32_t)(key_of_bytes(key->items, key->count, 0).first % bucket_count);
}

// Gives the subject of a part's record.
typedef void *RecordReader(uint32_t offset);
// The reverse of directory_key, for any kind but RECORD_SWITCH. The bytes go on with what follows the key.
void *directory_subject(Universe *universe, const uint8_t *key, RecordReader *read);
RecordKind directory_kind(const uint8_t *key);

#endif

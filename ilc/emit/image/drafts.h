// The bytes and relocations of each kind of data symbol. The compiler puts them in the image, and the engine in memory.
#ifndef ILC_EMIT_IMAGE_DRAFTS_H
#define ILC_EMIT_IMAGE_DRAFTS_H

#include "codegen/codegen.h"
#include "ilc/emit/image/dispatch_forms.h"
#include "ilc/front/types/symbols.h"
#include "runtime/format/abi.h"

// A data item whose bytes are being appended. One without bytes is all zeros, and states its size.
typedef struct {
    DataItem item;
    Text bytes;
} Draft;

Draft draft_new(Symbol *symbol, DataSection section);
void draft_integer(Draft *draft, uint64_t value, uint32_t size);
void draft_number(Draft *draft, uint64_t number); // as unsigned LEB128
void draft_zeros(Draft *draft, uint32_t size);
void draft_text(Draft *draft, const char *text); // with its terminator
// These write zero for a NULL target.
void draft_address(Draft *draft, Symbol *target, uint32_t addend);
void draft_distance(Draft *draft, Symbol *target, uint32_t addend);

// The start of an object that lies outside the heap, up to its first field.
Draft draft_object(Symbol *symbol, Type *type);
Draft draft_type_object(Symbol *symbol);
Draft draft_string(Universe *universe, Symbol *symbol);
Draft draft_static(Symbol *symbol);
Draft draft_init_state(Symbol *symbol, bool has_run);
Draft draft_bytes(Symbol *symbol);
Draft draft_word(Symbol *symbol);

// ---- name_records.c

typedef struct {
    Draft draft;
    Map shared; // where an assembly's or a namespace's record starts, plus one
} NameRecords;

// Appends the record of a definition or a generic parameter, and gives its offset.
uint32_t write_name_record(NameRecords *names, Type *type);

// ---- method_tables.c

// What a MethodTable holds besides what follows from its type.
typedef struct {
    const TypeTable *table; // NULL if no object has the type
    Symbol *empty_slot;     // what stands in a slot without a target, or NULL
    uint32_t test_byte_count, number;
    bool is_late;
    TypeList interfaces;
    NameRecords *names;
    Symbol *next_array;
} TableFacts;

Draft draft_method_table(Symbol *symbol, const TableFacts *facts);

#endif

// Each entry is its kind, the size of its contents, and those. Types, methods and fields are spelled as in the engine's
// directory.
#include "ilc/driver/phases/body_log.h"

#include "codegen/numbers.h"
#include "ilc/emit/image/directory_format.h"
#include "support/leb128.h"

_Static_assert(sizeof(IrInstr) == 32 && sizeof(IrFunction) == 144, "a log must hold every field of the IR");

typedef enum { ENTRY_SUBJECT, ENTRY_SYMBOL, ENTRY_BODY } EntryKind;

// What the last field of an instruction holds.
typedef enum { HOLDS_NOTHING, HOLDS_NUMBER, HOLDS_TEXT, HOLDS_TYPE, HOLDS_METHOD, HOLDS_FIELD, HOLDS_SYMBOL } Holding;

static const uint8_t holdings[IR_OP_COUNT] = {
    [IR_CONST] = HOLDS_NUMBER,     [IR_SLOT] = HOLDS_NUMBER,      [IR_PARAM] = HOLDS_NUMBER,   [IR_PHI] = HOLDS_NUMBER,
    [IR_RESULT] = HOLDS_NUMBER,    [IR_TRY] = HOLDS_NUMBER,       [IR_INTRINSIC] = HOLDS_TEXT, [IR_CALL] = HOLDS_TYPE,
    [IR_IS_INSTANCE] = HOLDS_TYPE, [IR_STORE_CHECK] = HOLDS_TYPE, [IR_VIRTUAL] = HOLDS_METHOD, [IR_LOAD] = HOLDS_FIELD,
    [IR_STORE] = HOLDS_FIELD,      [IR_SYMBOL] = HOLDS_SYMBOL,    [IR_NEED] = HOLDS_SYMBOL};

static const RecordKind held_kinds[] = {[HOLDS_TYPE] = RECORD_TYPE,
                                        [HOLDS_METHOD] = RECORD_METHOD,
                                        [HOLDS_FIELD] = RECORD_FIELD,
                                        [HOLDS_SYMBOL] = RECORD_SYMBOL};

// The same for the subject of a symbol. A native symbol has a name instead.
static const uint8_t subjects[SYMBOL_KIND_COUNT] = {
    [SYMBOL_CODE] = HOLDS_METHOD,        [SYMBOL_CELL] = HOLDS_METHOD,      [SYMBOL_METHOD_HANDLE] = HOLDS_METHOD,
    [SYMBOL_VIRTUAL_USE] = HOLDS_METHOD, [SYMBOL_TYPE] = HOLDS_TYPE,        [SYMBOL_TYPE_OBJECT] = HOLDS_TYPE,
    [SYMBOL_INIT_STATE] = HOLDS_TYPE,    [SYMBOL_CONSTRUCTED] = HOLDS_TYPE, [SYMBOL_STATIC] = HOLDS_FIELD,
    [SYMBOL_FIELD_HANDLE] = HOLDS_FIELD, [SYMBOL_STRING] = HOLDS_TEXT,      [SYMBOL_BYTES] = HOLDS_TEXT};

// ---- Writing

#define NO_RECORD UINT64_MAX // among the numbers

typedef struct {
    BodyLog *log;
    Text bytes;
    bool has_failed;
} Writer;

static bool finish_entry(Writer *writer, EntryKind kind) {
    if (!writer->has_failed) {
        write_number(&writer->log->added, kind);
        write_number(&writer->log->added, writer->bytes.count);
        text_add_bytes(&writer->log->added, writer->bytes.items, writer->bytes.count);
    }
    vec_free(&writer->bytes);
    return !writer->has_failed;
}

static uint32_t record_for(void *log, Subject subject);

static void put_record(Writer *writer, Holding holding, const void *pointer) {
    uint32_t number = pointer ? record_for(writer->log, (Subject){held_kinds[holding], pointer}) : 0;
    writer->has_failed |= pointer && !number;
    write_number(&writer->bytes, number);
}

static void put_symbol(Writer *writer, const Symbol *symbol) {
    const IrSymbol *ir = &symbol->ir;
    write_number(&writer->bytes, symbol->kind);
    if (symbol->kind == SYMBOL_NATIVE) {
        write_number(&writer->bytes, ir->is_function       ? NATIVE_FUNCTION
                                     : ir->is_thread_local ? NATIVE_THREAD_LOCAL
                                                           : NATIVE_DATA);
        text_add_bytes(&writer->bytes, ir->name, strlen(ir->name) + 1);
    } else if (subjects[symbol->kind] == HOLDS_TEXT) {
        write_number(&writer->bytes, symbol->size);
        text_add_bytes(&writer->bytes, symbol->bytes, symbol->size);
    } else if (subjects[symbol->kind]) {
        put_record(writer, subjects[symbol->kind], symbol->subject);
    } else {
        writer->has_failed = true;
    }
}

static void put_subject(Writer *writer, Subject subject) {
    BodyLog *log = writer->log;
    const Module *module = subject.kind == RECORD_MODULE ? subject.pointer : NULL;
    const Method *method = subject.kind == RECORD_METHOD ? subject.pointer : NULL;
    writer->has_failed = (module && (!log->may_mention(log->context, module) ||
                                     universe_module(log->universe, module->name) != module)) ||
                         !directory_key(&writer->bytes, subject, record_for, log);
    if (method && method->kind != METHOD_DECLARED)
        text_add_bytes(&writer->bytes, method->name, strlen(method->name) + 1);
}

// Zero if the subject can have none.
static uint32_t record_for(void *log, Subject subject) {
    Writer writer = {.log = log};
    uint64_t number = map_get(&writer.log->numbers, key_of(subject.pointer, 0)).number;
    if (!number) {
        bool is_symbol = subject.kind == RECORD_SYMBOL;
        if (is_symbol)
            put_symbol(&writer, subject.pointer);
        else
            put_subject(&writer, subject);
        number =
            finish_entry(&writer, is_symbol ? ENTRY_SYMBOL : ENTRY_SUBJECT) ? ++writer.log->record_count : NO_RECORD;
        map_at(&writer.log->numbers, key_of(subject.pointer, 0))->number = number;
    }
    return number == NO_RECORD ? 0 : (uint32_t)number;
}

// Passes compare these texts by their addresses, which are those of symbols.
static void put_intrinsic(Writer *writer, const char *text) {
    const Symbol *symbol = symbol_for_bytes(writer->log->universe, SYMBOL_BYTES, text, (uint32_t)strlen(text) + 1);
    writer->has_failed |= (const char *)symbol->bytes != text;
    put_record(writer, HOLDS_SYMBOL, symbol);
}

static void put_instr(Writer *writer, const IrFunction *body, const IrInstr *instr) {
    const uint32_t fields[] = {instr->op,          instr->type,        instr->flags, instr->position,
                               instr->value_count, instr->block_count, instr->alias};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        write_number(&writer->bytes, fields[i]);
    for (uint32_t i = 0; i < instr->value_count + instr->block_count; i++)
        write_number(&writer->bytes, ir_values(body, instr)[i]);
    switch (holdings[instr->op]) {
    case HOLDS_NOTHING: writer->has_failed |= instr->number != 0; break;
    case HOLDS_NUMBER: write_number(&writer->bytes, (uint64_t)instr->number); break;
    case HOLDS_TEXT: put_intrinsic(writer, instr->text); break;
    default: put_record(writer, holdings[instr->op], instr->handle); break;
    }
}

static void put_words(Writer *writer, const void *items, uint32_t count, size_t item_size) {
    write_number(&writer->bytes, count);
    for (size_t i = 0; i < count * item_size / sizeof(uint32_t); i++)
        write_number(&writer->bytes, ((const uint32_t *)items)[i]);
}

static void put_tables(Writer *writer, const IrFunction *body) {
    write_number(&writer->bytes, body->params.count);
    text_add_bytes(&writer->bytes, body->params.items, body->params.count);
    text_add_bytes(&writer->bytes, &body->results, sizeof body->results);
    write_number(&writer->bytes, body->shared_slot);
    write_number(&writer->bytes, body->shows_variables);
    write_number(&writer->bytes, body->has_positive_nan);
    write_number(&writer->bytes, body->assumptions);
    put_words(writer, body->blocks.items, body->blocks.count, sizeof(IrBlock));
    put_words(writer, body->slots.items, body->slots.count, sizeof(IrSlot));
    write_number(&writer->bytes, body->regions.count);
    vec_each (region, &body->regions) {
        write_number(&writer->bytes, region->kind);
        write_number(&writer->bytes, region->parent);
        write_number(&writer->bytes, region->handler);
        put_record(writer, HOLDS_SYMBOL, region->symbol);
    }
    write_number(&writer->bytes, body->positions.count);
    vec_each (position, &body->positions) {
        put_record(writer, HOLDS_METHOD, position->method);
        write_number(&writer->bytes, position->il_offset);
        write_number(&writer->bytes, position->inlined_at);
    }
}

bool body_log_add(BodyLog *log, const IrFunction *body, const ImportNotes *notes) {
    enum { USUAL_INSTR_SIZE = 16 };
    Writer writer = {log, .has_failed = notes->is_incomplete};
    put_record(&writer, HOLDS_METHOD, symbol_from_ir(body->symbol)->method);
    if (writer.has_failed)
        return finish_entry(&writer, ENTRY_BODY);
    vec_reserve(&writer.bytes, (size_t)body->instrs.count * USUAL_INSTR_SIZE);
    write_number(&writer.bytes, notes->switch_count);
    for (uint32_t i = 0; i < notes->switch_count; i++)
        put_record(&writer, HOLDS_SYMBOL, notes->switches[i]);
    put_tables(&writer, body);
    write_number(&writer.bytes, body->operands.count);
    write_number(&writer.bytes, body->instrs.count);
    for (IrValue value = 1; value < body->instrs.count && !writer.has_failed; value++)
        put_instr(&writer, body, ir_instr(body, value));
    return finish_entry(&writer, ENTRY_BODY);
}

// ---- Reading

typedef struct {
    const BodyLog *log;
    const uint8_t *next;
} Reader;

static inline uint32_t take(Reader *reader) {
    return (uint32_t)read_number(&reader->next);
}

static inline void *take_record(Reader *reader) {
    return reader->log->records.items[take(reader)];
}

static Symbol *take_symbol(Reader *reader) {
    Universe *universe = reader->log->universe;
    SymbolKind kind = take(reader);
    uint32_t number = take(reader);
    if (kind == SYMBOL_NATIVE)
        return symbol_for_native(universe, (const char *)reader->next, number);
    if (subjects[kind] == HOLDS_TEXT)
        return symbol_for_bytes(universe, kind, reader->next, number);
    void *subject = reader->log->records.items[number];
    switch (subjects[kind]) {
    case HOLDS_TYPE: return symbol_for_type(kind, subject);
    case HOLDS_METHOD: return symbol_for_method(kind, subject);
    default: return kind == SYMBOL_STATIC ? symbol_for_field(subject) : symbol_for_field_handle(subject);
    }
}

static const BodyLog *log_being_read;

static void *earlier_record(uint32_t number) {
    return log_being_read->records.items[number];
}

void body_log_read(BodyLog *log, const uint8_t *bytes, size_t size) {
    log_being_read = log;
    vec_push(&log->records, NULL);
    for (const uint8_t *next = bytes; size && next < bytes + size;) {
        EntryKind kind = (EntryKind)read_number(&next);
        size_t entry_size = read_number(&next);
        Reader reader = {log, next};
        if (kind == ENTRY_BODY) {
            map_at(&log->bodies, key_of(take_record(&reader), 0))->pointer = (void *)next;
        } else {
            void *subject =
                kind == ENTRY_SYMBOL ? take_symbol(&reader) : directory_subject(log->universe, next, earlier_record);
            vec_push(&log->records, subject);
            map_at(&log->numbers, key_of(subject, 0))->number = ++log->record_count;
        }
        next += entry_size;
    }
}

// Gives a vector as many items as the next number says, to be filled in.
#define TAKE_COUNT(reader, vec)                     \
    ((vec)->count = (vec)->capacity = take(reader), \
     (vec)->items = (__typeof__((vec)->items))reallocate(NULL, (vec)->count, sizeof *(vec)->items))

static void take_words(Reader *reader, void *items, size_t size) {
    for (size_t i = 0; i < size / sizeof(uint32_t); i++)
        ((uint32_t *)items)[i] = take(reader);
}

static void take_bytes(Reader *reader, void *bytes, size_t size) {
    memcpy(bytes, reader->next, size);
    reader->next += size;
}

static void take_tables(Reader *reader, IrFunction *body) {
    TAKE_COUNT(reader, &body->params);
    take_bytes(reader, body->params.items, body->params.count);
    take_bytes(reader, &body->results, sizeof body->results);
    body->shared_slot = take(reader);
    body->shows_variables = take(reader);
    body->has_positive_nan = take(reader);
    body->assumptions = (uint8_t)take(reader);
    TAKE_COUNT(reader, &body->blocks);
    take_words(reader, body->blocks.items, body->blocks.count * sizeof(IrBlock));
    TAKE_COUNT(reader, &body->slots);
    take_words(reader, body->slots.items, body->slots.count * sizeof(IrSlot));
    TAKE_COUNT(reader, &body->regions);
    vec_each (region, &body->regions) {
        region->kind = take(reader);
        region->parent = take(reader);
        region->handler = take(reader);
        region->symbol = take_record(reader);
    }
    TAKE_COUNT(reader, &body->positions);
    vec_each (position, &body->positions) {
        position->method = take_record(reader);
        position->il_offset = take(reader);
        position->inlined_at = take(reader);
    }
}

static void take_instr(Reader *reader, IrFunction *body, IrInstr *instr) {
    instr->op = (uint8_t)take(reader);
    instr->type = (IrType)take(reader);
    instr->flags = (uint16_t)take(reader);
    instr->position = take(reader);
    instr->value_count = take(reader);
    instr->block_count = take(reader);
    instr->alias = take(reader);
    instr->operands = body->operands.count;
    body->operands.count += instr->value_count + instr->block_count;
    take_words(reader, ir_values(body, instr), (body->operands.count - instr->operands) * sizeof(uint32_t));
    switch (holdings[instr->op]) {
    case HOLDS_NOTHING: instr->number = 0; break;
    case HOLDS_NUMBER: instr->number = (int64_t)read_number(&reader->next); break;
    case HOLDS_TEXT: instr->text = (const char *)((Symbol *)take_record(reader))->bytes; break;
    default: instr->handle = take_record(reader); break;
    }
}

IrFunction *body_log_find(const BodyLog *log, const Method *method, ImportNotes *notes) {
    Reader reader = {log, map_get(&log->bodies, key_of(method, 0)).pointer};
    if (!reader.next)
        return NULL;
    IrFunction *body = allocate(1, sizeof *body);
    body->symbol = &symbol_for_method(SYMBOL_CODE, take_record(&reader))->ir;
    notes->switch_count = take(&reader);
    for (uint32_t i = 0; i < notes->switch_count; i++)
        notes->switches[i] = take_record(&reader);
    take_tables(&reader, body);
    TAKE_COUNT(&reader, &body->operands);
    TAKE_COUNT(&reader, &body->instrs);
    body->operands.items[0] = 0;
    body->operands.count = 1;
    body->instrs.items[0] = (IrInstr){0};
    for (IrValue value = 1; value < body->instrs.count; value++)
        take_instr(&reader, body, ir_instr(body, value));
    return body;
}

void body_log_free(BodyLog *log) {
    vec_free(&log->records);
    map_free(&log->bodies);
    map_free(&log->numbers);
    vec_free(&log->added);
}

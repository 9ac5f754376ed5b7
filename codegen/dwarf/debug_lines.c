// The line table: the source line of each instruction.
#include "codegen/dwarf/internal.h"

enum { LINE_EXTENDED, LINE_COPY, LINE_ADVANCE_PC, LINE_ADVANCE_LINE, LINE_SET_FILE };
enum { LINE_TOGGLE_STATEMENT = 6, LINE_PROLOGUE_END = 10, LINE_OPCODE_COUNT };
enum { LINE_END_SEQUENCE = 1, LINE_SET_ADDRESS };

typedef struct {
    ObjectFile *object;
    Text *out;
    Map file_numbers;
    uint32_t offset, file, line; // of the last row
    bool is_statement;
    bool is_in_prologue; // variables are not yet in their places
} LineWriter;

const FrameSource *source_at(const Function *function, SiteId site) {
    const FunctionFrames *frames = &function->shape.frames;
    for (FrameId id = frames->sites.items[site]; id; id = frames->frames.items[id].outer)
        if (*frames->frames.items[id].source.file)
            return &frames->frames.items[id].source;
    return NULL;
}

static void list_files(LineWriter *writer, const Function *function) {
    for (SiteId site = 0; site < function->shape.frames.sites.count; site++) {
        const FrameSource *source = source_at(function, site);
        MapValue *number = source ? map_at(&writer->file_numbers, key_of_text(source->file, 0)) : NULL;
        if (!number || number->number)
            continue;
        number->number = writer->file_numbers.count;
        text_add(writer->out, source->file);
        write_integer(writer->out, 0, 4); // the terminator, and no folder, time or size
    }
}

static void advance_to(LineWriter *writer, uint32_t offset) {
    write_number(writer->out, LINE_ADVANCE_PC);
    write_number(writer->out, offset - writer->offset);
    writer->offset = offset;
}

// A guard gets the first line of its bodies, or a debugger would step over the call. It is no statement, so that a
// breakpoint on that line stops only once.
static const Function *working_body(const Function *function) {
    return function->upper ? function->upper : function;
}

static void write_row(LineWriter *writer, const Function *function, Row row) {
    const FrameSource *source = source_at(working_body(function), row.site);
    if (!source)
        return;
    uint32_t file = (uint32_t)map_get(&writer->file_numbers, key_of_text(source->file, 0)).number;
    bool ends_prologue = writer->is_in_prologue && row.site;
    bool is_statement = !function->upper && (!source->is_between_lines || !row.offset || ends_prologue);
    if (file == writer->file && source->line == writer->line && is_statement == writer->is_statement && !ends_prologue)
        return;
    if (is_statement != writer->is_statement)
        write_number(writer->out, LINE_TOGGLE_STATEMENT);
    writer->is_statement = is_statement;
    if (ends_prologue) {
        write_number(writer->out, LINE_PROLOGUE_END);
        writer->is_in_prologue = false;
    }
    advance_to(writer, row.offset);
    write_number(writer->out, LINE_SET_FILE);
    write_number(writer->out, writer->file = file);
    write_number(writer->out, LINE_ADVANCE_LINE);
    write_signed(writer->out, (int64_t)source->line - writer->line);
    writer->line = source->line;
    write_number(writer->out, LINE_COPY);
}

static void write_sequence(LineWriter *writer, const Function *function) {
    text_add_bytes(writer->out, (uint8_t[]){LINE_EXTENDED, 1 + ADDRESS_SIZE, LINE_SET_ADDRESS}, 3);
    write_reference(writer->object, AREA_DEBUG_LINES, (Place){AREA_CODE, function->offset});
    writer->offset = writer->file = 0;
    writer->line = 1;
    writer->is_statement = true;
    writer->is_in_prologue = function->item->debug != NULL;
    write_row(writer, function, (Row){0});
    for (uint32_t i = 0; i < function->code->row_count; i++)
        write_row(writer, function, code_rows(function->code)[i]);
    advance_to(writer, code_pieces(function->code)->size);
    text_add_bytes(writer->out, (uint8_t[]){LINE_EXTENDED, 1, LINE_END_SEQUENCE}, 3);
}

void write_lines(ObjectFile *object, const Functions *functions) {
    // Addresses count bytes and rows start as statements. No special opcode is used. Then the operands of each opcode.
    static const uint8_t settings[] = {1, 1, true, 0, 1, LINE_OPCODE_COUNT, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0};
    Text *out = &object->areas[AREA_DEBUG_LINES].bytes;
    LineWriter writer = {.object = object, .out = out};
    write_integer(out, 0, sizeof(uint32_t));
    write_integer(out, DWARF_VERSION, sizeof(uint16_t));
    uint32_t header = out->count;
    write_integer(out, 0, sizeof(uint32_t));
    text_add_bytes(out, settings, sizeof settings);
    write_number(out, 0); // no folders
    vec_each (function, functions)
        list_files(&writer, *function);
    write_number(out, 0);
    patch_length(out, header);
    vec_each (function, functions)
        if (!(*function)->item->cell && source_at(working_body(*function), 0))
            write_sequence(&writer, *function);
    patch_length(out, 0);
    map_free(&writer.file_numbers);
}

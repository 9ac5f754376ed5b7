// The whole program is one unit of DWARF 4.
#include "codegen/debug_info.h"

#include "codegen/numbers.h"

enum { DWARF_VERSION = 4, ADDRESS_SIZE = 8, LANGUAGE_C = 2 };
enum { TAG_UNIT = 0x11, TAG_FUNCTION = 0x2E };
enum { AT_NAME = 3, AT_LINES = 0x10, AT_START = 0x11, AT_SIZE = 0x12, AT_LANGUAGE = 0x13, AT_IS_EXTERNAL = 0x3F };
enum { FORM_ADDRESS = 1, FORM_32_BITS = 6, FORM_TEXT = 8, FORM_BYTE = 0x0B, FORM_OFFSET = 0x17, FORM_PRESENT = 0x19 };
enum { ENTRY_UNIT = 1, ENTRY_FUNCTION };

// clang-format off
static const uint8_t abbreviations[] = {
    ENTRY_UNIT, TAG_UNIT, true, AT_NAME, FORM_TEXT, AT_LANGUAGE, FORM_BYTE, AT_LINES, FORM_OFFSET,
        AT_START, FORM_ADDRESS, AT_SIZE, FORM_32_BITS, 0, 0,
    ENTRY_FUNCTION, TAG_FUNCTION, false, AT_NAME, FORM_TEXT, AT_IS_EXTERNAL, FORM_PRESENT,
        AT_START, FORM_ADDRESS, AT_SIZE, FORM_32_BITS, 0, 0,
    0};
// clang-format on

// Appends the address of a place in the code, or the offset of one in another area.
static void write_reference(ObjectFile *object, Area area, Place target) {
    Text *out = &object->areas[area].bytes;
    bool is_address = target.area == AREA_CODE;
    object_refer(object, (Place){area, out->count}, is_address ? R_X86_64_64 : R_X86_64_32,
                 object_area_symbol(object, target.area), target.offset);
    write_integer(out, 0, is_address ? ADDRESS_SIZE : sizeof(uint32_t));
}

static void write_function_entry(ObjectFile *object, const Function *function) {
    Text *out = &object->areas[AREA_DEBUG_INFO].bytes;
    const FrameSource *source = &frame_at_site(&function->shape.frames, 0)->source;
    write_number(out, ENTRY_FUNCTION);
    if (*source->name)
        text_format(out, "%s%s%s", source->owner, *source->owner ? "." : "", source->name);
    else
        text_add(out, function->item->symbol->name);
    write_integer(out, 0, 1);
    write_reference(object, AREA_DEBUG_INFO, (Place){AREA_CODE, function->offset});
    write_integer(out, code_pieces(function->code)->size, sizeof(uint32_t));
}

static void write_entries(ObjectFile *object, const Functions *functions) {
    Text *out = &object->areas[AREA_DEBUG_INFO].bytes;
    write_integer(out, 0, sizeof(uint32_t));
    write_integer(out, DWARF_VERSION, sizeof(uint16_t));
    write_reference(object, AREA_DEBUG_INFO, (Place){AREA_DEBUG_ABBREVIATIONS, 0});
    write_integer(out, ADDRESS_SIZE, 1);

    write_number(out, ENTRY_UNIT);
    text_add_bytes(out, "managed", sizeof "managed");
    write_integer(out, LANGUAGE_C, 1);
    write_reference(object, AREA_DEBUG_INFO, (Place){AREA_DEBUG_LINES, 0});
    write_reference(object, AREA_DEBUG_INFO, (Place){AREA_CODE, 0});
    write_integer(out, object->areas[AREA_CODE].bytes.count, sizeof(uint32_t));
    vec_each (function, functions)
        write_function_entry(object, *function);
    write_number(out, 0);
    patch_length(out, 0);
}

// ---- Lines

enum { LINE_EXTENDED, LINE_COPY, LINE_ADVANCE_PC, LINE_ADVANCE_LINE, LINE_SET_FILE, LINE_OPCODE_COUNT };
enum { LINE_END_SEQUENCE = 1, LINE_SET_ADDRESS };

typedef struct {
    ObjectFile *object;
    Text *out;
    Map file_numbers;
    uint32_t offset, file, line; // of the last row
} LineWriter;

static void write_signed(Text *out, int64_t number) {
    for (; number < -0x40 || number >= 0x40; number >>= 7)
        vec_push(out, (char)(number | 0x80));
    vec_push(out, (char)(number & 0x7F));
}

// Code inlined from a method without source counts as the line that called it. NULL if no frame has a file.
static const FrameSource *source_at(const Function *function, SiteId site) {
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

static void write_row(LineWriter *writer, const Function *function, Row row) {
    const FrameSource *source = source_at(function, row.site);
    if (!source)
        return;
    uint32_t file = (uint32_t)map_get(&writer->file_numbers, key_of_text(source->file, 0)).number;
    if (file == writer->file && source->line == writer->line)
        return;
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
    write_row(writer, function, (Row){0});
    for (uint32_t i = 0; i < function->code->row_count; i++)
        write_row(writer, function, code_rows(function->code)[i]);
    advance_to(writer, code_pieces(function->code)->size);
    text_add_bytes(writer->out, (uint8_t[]){LINE_EXTENDED, 1, LINE_END_SEQUENCE}, 3);
}

static void write_lines(ObjectFile *object, const Functions *functions) {
    // Addresses count bytes and each row is a statement. No special opcode is used. Then the operands of each opcode.
    static const uint8_t settings[] = {1, 1, true, 0, 1, LINE_OPCODE_COUNT, 0, 1, 1, 1};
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
        if (source_at(*function, 0))
            write_sequence(&writer, *function);
    patch_length(out, 0);
    map_free(&writer.file_numbers);
}

void write_debug_info(ObjectFile *object, const Functions *functions) {
    object_append(object, AREA_DEBUG_ABBREVIATIONS, abbreviations, sizeof abbreviations, 1);
    write_entries(object, functions);
    write_lines(object, functions);
}

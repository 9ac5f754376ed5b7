#include "codegen/frame_table.h"

#include "codegen/numbers.h"
#include "runtime/frame_table.h"

enum { GROUP_SIZE = 32 }; // functions that a look-up may have to step over

typedef struct {
    Text functions, frames, strings;
    Map frame_offsets, method_offsets, string_offsets; // each plus one
    uint32_t last_own;                                 // the frame of the function before, within the group
    Text rows;                                         // of the current function
} TableWriter;

static void write_step(Text *out, uint32_t from, uint32_t to) {
    write_number(out, to >= from ? (uint64_t)(to - from) * 2 : (uint64_t)(from - to) * 2 - 1);
}

static uint32_t place_string(TableWriter *writer, const char *text) {
    MapValue *offset = map_at(&writer->string_offsets, key_of_text(text, 0));
    if (!offset->number) {
        offset->number = writer->strings.count + 1;
        text_add_bytes(&writer->strings, text, strlen(text) + 1);
    }
    return (uint32_t)offset->number - 1;
}

// Writes the last field of the frame that starts at `start`.
static void write_method(TableWriter *writer, uint32_t start, const FrameSource *source) {
    uint32_t method[4];
    method[0] = place_string(writer, source->owner);
    method[1] = place_string(writer, source->name);
    method[2] = place_string(writer, source->parameters);
    method[3] = place_string(writer, source->file) << 1 | source->is_hidden;
    MapValue *offset = map_at(&writer->method_offsets, key_of_bytes(method, sizeof method, 0));
    if (offset->number) {
        write_number(&writer->frames, start - (offset->number - 1));
        return;
    }
    write_number(&writer->frames, 0);
    offset->number = writer->frames.count + 1;
    for (size_t i = 0; i < COUNT_OF(method); i++)
        write_number(&writer->frames, method[i]);
}

// The frame's offset in the table, to which it is added on first use.
static uint32_t place_frame(TableWriter *writer, const FunctionFrames *frames, const Frame *frame) {
    uint64_t known = map_get(&writer->frame_offsets, frame->key).number;
    if (known)
        return (uint32_t)known - 1;
    uint32_t outer = frame->outer ? place_frame(writer, frames, &frames->frames.items[frame->outer]) : 0;
    uint32_t start = writer->frames.count;
    map_at(&writer->frame_offsets, frame->key)->number = start + 1;
    write_number(&writer->frames, frame->outer ? start - outer : 0);
    write_number(&writer->frames, frame->source.line);
    write_method(writer, start, &frame->source);
    return start;
}

// A function that no trace can meet needs no name.
static uint32_t place_own_frame(TableWriter *writer, const Function *function) {
    static const Frame nameless = {.source = {"", "", "", "", .is_hidden = true}, .key = {1, 1}};
    const FunctionFrames *frames = &function->shape.frames;
    return place_frame(writer, frames, frames->is_traced ? frame_at_site(frames, 0) : &nameless);
}

static void write_function(TableWriter *writer, const Function *function) {
    const FunctionFrames *frames = &function->shape.frames;
    uint32_t own = place_own_frame(writer, function);
    uint32_t last_offset = 0, last_frame = own;
    writer->rows.count = 0;
    for (uint32_t i = 0; i < function->code->row_count; i++) {
        Row row = code_rows(function->code)[i];
        uint32_t frame = place_frame(writer, frames, frame_at_site(frames, row.site));
        write_number(&writer->rows, row.offset - last_offset);
        write_step(&writer->rows, last_frame, frame);
        last_offset = row.offset;
        last_frame = frame;
    }
    write_number(&writer->functions, function->end - function->offset);
    write_step(&writer->functions, writer->last_own, own);
    write_number(&writer->functions, writer->rows.count);
    if (writer->rows.count)
        text_add_bytes(&writer->functions, writer->rows.items, writer->rows.count);
    writer->last_own = own;
}

// Gives where the area starts.
static uint32_t move_area(Text *table, Text *area) {
    uint32_t start = table->count;
    if (area->count)
        text_add_bytes(table, area->items, area->count);
    vec_free(area);
    return start;
}

DataItem make_frame_table(const Functions *functions, IrSymbol *symbol) {
    TableWriter writer = {0};
    place_string(&writer, ""); // takes offset 0, which stands for no file
    DataItem item = {symbol, SECTION_CONSTANT, .alignment = _Alignof(IlcFrameTable)};
    IlcFrameTable header = {0};
    Text table = {0};
    text_add_bytes(&table, &header, sizeof header);
    for (uint32_t first = 0; first < functions->count; first += GROUP_SIZE, header.group_count++) {
        vec_push(&item.relocations,
                 (Relocation){table.count, .is_relative = true, .target = functions->items[first]->item->symbol});
        text_add_bytes(&table, &(IlcFrameGroup){.functions = writer.functions.count}, sizeof(IlcFrameGroup));
        writer.last_own = 0;
        for (uint32_t i = first; i < first + GROUP_SIZE && i < functions->count; i++)
            write_function(&writer, functions->items[i]);
        write_number(&writer.functions, 0);
    }
    header.functions = move_area(&table, &writer.functions);
    header.frames = move_area(&table, &writer.frames);
    header.strings = move_area(&table, &writer.strings);
    memcpy(table.items, &header, sizeof header);
    item.size = table.count;
    item.bytes = (const uint8_t *)table.items;

    vec_free(&writer.rows);
    map_free(&writer.frame_offsets);
    map_free(&writer.method_offsets);
    map_free(&writer.string_offsets);
    return item;
}

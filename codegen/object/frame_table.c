#include "codegen/object/frame_table.h"

#include <lz4hc.h>

#include "codegen/numbers.h"
#include "codegen/processor.h"
#include "runtime/format/frame_table.h"

enum { GROUP_SIZE = 32 }; // functions for each entry of the index: more saves space, and a look-up steps over them

typedef struct {
    Text functions, frames, names;
    Map frame_offsets; // each plus one
    Map method_offsets;
    uint32_t last_own; // the frame of the function before, within the group
    Text rows;         // of the current function
    bool omits_lines;
    bool has_definitions;
} TableWriter;

static void write_step(Text *out, uint32_t from, uint32_t to) {
    write_number(out, to >= from ? (uint64_t)(to - from) * 2 : (uint64_t)(from - to) * 2 - 1);
}

// ---- Names

static const Frame nameless = {.source = {"", "", "", "", "", .is_hidden = true, .assembly = ""}, .key = {1, 1}};

static int by_name(const void *left, const void *right) {
    const FrameSource *first = left, *second = right;
    int order = strcmp(first->owner, second->owner);
    order = order ? order : strcmp(first->file, second->file);
    order = order ? order : strcmp(first->name, second->name);
    order = order ? order : strcmp(first->parameters, second->parameters);
    order = order ? order : strcmp(first->alias, second->alias);
    return order ? order : strcmp(first->assembly, second->assembly);
}

static const char *shown_file(const TableWriter *writer, const FrameSource *source) {
    return writer->omits_lines ? "" : source->file;
}

static MapValue *method_offset(TableWriter *writer, const FrameSource *source) {
    Key parts[] = {key_of_text(source->owner, 0), key_of_text(shown_file(writer, source), 0),
                   key_of_text(source->name, 0),  key_of_text(source->parameters, 0),
                   key_of_text(source->alias, 0), key_of_text(source->assembly, 0)};
    return map_at(&writer->method_offsets, key_of_bytes(parts, sizeof parts, 0));
}

// Sorted, so that each method lies beside those that it resembles.
static void write_names(TableWriter *writer, const Functions *functions) {
    VEC(FrameSource) methods = {0};
    vec_push(&methods, nameless.source);
    method_offset(writer, &nameless.source)->number = 1;
    vec_each (function, functions) {
        const FunctionFrames *frames = &(*function)->shape.frames;
        for (FrameId id = 1; frames->is_traced && id < frames->frames.count; id++)
            if (!method_offset(writer, &frames->frames.items[id].source)->number++)
                vec_push(&methods, frames->frames.items[id].source);
    }
    vec_each (method, &methods) {
        method->file = shown_file(writer, method);
        writer->has_definitions |= *method->assembly != 0;
    }
    vec_sort(&methods, by_name);
    vec_each (method, &methods) {
        method_offset(writer, method)->number = writer->names.count;
        const char *texts[] = {method->owner,      method->file,  method->name,
                               method->parameters, method->alias, method->assembly};
        for (size_t i = 0; i < COUNT_OF(texts) - !writer->has_definitions; i++)
            text_add_bytes(&writer->names, texts[i], strlen(texts[i]) + 1);
    }
    vec_free(&methods);
}

static void compress(Text *out, const Text *names) {
    int most = LZ4_compressBound((int)names->count);
    vec_reserve(out, most);
    int size = LZ4_compress_HC(names->items, out->items + out->count, (int)names->count, most, LZ4HC_CLEVEL_DEFAULT);
    if (size <= 0)
        internal_error("%u bytes of names cannot be compressed", names->count);
    out->count += (uint32_t)size;
}

// ---- Frames and functions

// The frame's offset in the table, to which it is added on first use.
static uint32_t place_frame(TableWriter *writer, const FunctionFrames *frames, const Frame *frame) {
    uint64_t known = map_get(&writer->frame_offsets, frame->key).number;
    if (known)
        return (uint32_t)known - 1;
    uint32_t outer = frame->outer ? place_frame(writer, frames, &frames->frames.items[frame->outer]) : 0;
    uint32_t start = writer->frames.count;
    map_at(&writer->frame_offsets, frame->key)->number = start + 1;
    write_number(&writer->frames, frame->outer ? start - outer : 0);
    uint64_t line = writer->omits_lines ? 0 : frame->source.line;
    write_number(&writer->frames, line << 2 | frame->source.is_async << 1 | frame->source.is_hidden);
    write_number(&writer->frames, method_offset(writer, &frame->source)->number);
    if (writer->has_definitions) {
        write_number(&writer->frames, frame->source.row);
        write_number(&writer->frames, frame->source.il_end);
    }
    return start;
}

// A function that no trace can meet needs no name.
static uint32_t place_own_frame(TableWriter *writer, const Function *function) {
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

static Text make_table(TableWriter *writer, const Functions *functions) {
    IlcFrameTable header = {0};
    Text table = {0};
    text_add_bytes(&table, &header, sizeof header);
    for (uint32_t first = 0; first < functions->count; first += GROUP_SIZE, header.group_count++) {
        text_add_bytes(&table, &(IlcFrameGroup){.functions = writer->functions.count}, sizeof(IlcFrameGroup));
        writer->last_own = 0;
        for (uint32_t i = first; i < first + GROUP_SIZE && i < functions->count; i++)
            write_function(writer, functions->items[i]);
        write_number(&writer->functions, 0);
    }
    header.functions = move_area(&table, &writer->functions);
    header.frames = move_area(&table, &writer->frames);
    header.names = table.count;
    compress(&table, &writer->names);
    header.end = table.count;
    memcpy(table.items, &header, sizeof header);
    return table;
}

void write_frame_table(ObjectFile *object, const Functions *functions, bool omits_lines) {
    static const IrSymbol table_symbol = {.name = ILC_FRAME_TABLE}, names_symbol = {.name = ILC_FRAME_NAMES};
    TableWriter writer = {.omits_lines = omits_lines};
    write_names(&writer, functions);
    Text table = make_table(&writer, functions);
    Place start = object_append(object, AREA_READ_ONLY, table.items, table.count, _Alignof(IlcFrameTable));
    object_define(object, &table_symbol, start, table.count);
    object_define(object, &names_symbol, object_append(object, AREA_ZEROS, NULL, writer.names.count, 1),
                  writer.names.count);
    Place group = {start.area, start.offset + offsetof(IlcFrameTable, groups)};
    for (uint32_t first = 0; first < functions->count; first += GROUP_SIZE, group.offset += sizeof(IlcFrameGroup))
        object_refer(object, group, processor->distance_relocation, object_area_symbol(object, AREA_CODE),
                     functions->items[first]->offset);

    vec_free(&table);
    vec_free(&writer.names);
    vec_free(&writer.rows);
    map_free(&writer.frame_offsets);
    map_free(&writer.method_offsets);
}

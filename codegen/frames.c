#include "codegen/frames.h"

#include "runtime/frame_table.h"

enum {
    GROUP_SIZE = 16, // functions that a look-up may have to step over
    MAX_DEPTH = 255  // a depth must fit the top byte of an address; the innermost frames beyond it are left out
};

static const char *or_empty(const char *text) {
    return text ? text : "";
}

static Key key_of_frame(const FrameSource *source, FrameId outer) {
    Key parts[] = {key_of_text(or_empty(source->owner), 0),
                   key_of_text(or_empty(source->name), 0),
                   key_of_text(or_empty(source->parameters), 0),
                   key_of_text(or_empty(source->file), source->is_hidden),
                   {source->line, outer}};
    return key_of_bytes(parts, sizeof parts, 0);
}

static FrameId add_frame(ModuleFrames *module, const FrameSource *source, FrameId outer) {
    if (!module->frames.count)
        vec_push(&module->frames, (Frame){0});
    uint32_t depth = outer ? module->frames.items[outer].depth + 1 : 0;
    if (depth > MAX_DEPTH)
        return outer;
    MapValue *id = map_at(&module->frame_ids, key_of_frame(source, outer));
    if (!id->number) {
        id->number = module->frames.count;
        vec_push(&module->frames, (Frame){*source, outer, depth});
    }
    return (FrameId)id->number;
}

// A function that nothing describes still has a frame, so that its code counts as managed.
static FrameId add_nameless_frame(ModuleFrames *module) {
    return add_frame(module, &(FrameSource){.is_hidden = true}, 0);
}

FrameId frames_at(ModuleFrames *module, const CodegenJob *job, const IrFunction *function, IrPositionId position,
                  FrameId *known) {
    position = position ? position : 1;
    if (position >= function->positions.count)
        return add_nameless_frame(module);
    if (known[position])
        return known[position];

    IrPosition where = function->positions.items[position];
    FrameId outer = where.inlined_at ? frames_at(module, job, function, where.inlined_at, known) : 0;
    FrameSource source = {0};
    if (job->describe(job->context, where.method, where.il_offset, outer != 0, &source))
        known[position] = add_frame(module, &source, outer);
    else
        known[position] = outer ? outer : add_nameless_frame(module);
    return known[position];
}

void frames_free(ModuleFrames *module) {
    vec_free(&module->frames);
    map_free(&module->frame_ids);
    vec_free(&module->functions);
    vec_free(&module->rows);
}

static void write_number(Text *out, uint64_t number) {
    for (; number >= 0x80; number >>= 7)
        vec_push(out, (char)(number | 0x80));
    vec_push(out, (char)number);
}

static void write_step(Text *out, uint32_t from, uint32_t to) {
    write_number(out, to >= from ? (uint64_t)(to - from) * 2 : (uint64_t)(from - to) * 2 - 1);
}

static uint32_t place_string(FrameTable *table, const char *text) {
    text = or_empty(text);
    MapValue *offset = map_at(&table->string_offsets, key_of_text(text, 0));
    if (!offset->number) {
        offset->number = table->strings.count + 1;
        text_add_bytes(&table->strings, text, strlen(text) + 1);
    }
    return (uint32_t)offset->number - 1;
}

// Writes the last field of the frame that starts at `start`.
static void write_method(FrameTable *table, uint32_t start, const uint32_t method[4]) {
    MapValue *offset = map_at(&table->method_offsets, key_of_bytes(method, 4 * sizeof *method, 0));
    if (offset->number) {
        write_number(&table->frames, start - (offset->number - 1));
        return;
    }
    write_number(&table->frames, 0);
    offset->number = table->frames.count + 1;
    for (uint32_t i = 0; i < 4; i++)
        write_number(&table->frames, method[i]);
}

// The frame's offset in the table, to which it is added on first use. `offsets` remembers each, plus one.
static uint32_t place_frame(FrameTable *table, const ModuleFrames *module, FrameId id, uint32_t *offsets) {
    if (offsets[id])
        return offsets[id] - 1;
    const Frame *frame = &module->frames.items[id];
    uint32_t outer = frame->outer ? place_frame(table, module, frame->outer, offsets) + 1 : 0;
    uint32_t fields[6] = {[4] = frame->source.line, [5] = outer};
    fields[0] = place_string(table, frame->source.owner);
    fields[1] = place_string(table, frame->source.name);
    fields[2] = place_string(table, frame->source.parameters);
    fields[3] = place_string(table, frame->source.file) << 1 | frame->source.is_hidden;

    MapValue *offset = map_at(&table->frame_offsets, key_of_bytes(fields, sizeof fields, 0));
    if (!offset->number) {
        uint32_t start = table->frames.count;
        offset->number = start + 1;
        write_number(&table->frames, outer ? start - (outer - 1) : 0);
        write_number(&table->frames, frame->source.line);
        write_method(table, start, fields);
    }
    offsets[id] = (uint32_t)offset->number;
    return offsets[id] - 1;
}

typedef struct {
    FrameTable *table;
    const ModuleFrames *module;
    uint32_t *offsets;
    uint32_t next_row;
    uint32_t last_own; // the frame of the function before, within the group
    Text rows;         // of the current function
    uint32_t row_address, row_frame;
} TableWriter;

static void write_row(TableWriter *writer, uint32_t address, FrameId id) {
    uint32_t frame = place_frame(writer->table, writer->module, id, writer->offsets);
    if (frame == writer->row_frame)
        return;
    write_number(&writer->rows, address - writer->row_address);
    write_step(&writer->rows, writer->row_frame, frame);
    writer->row_address = address;
    writer->row_frame = frame;
}

static void write_function(TableWriter *writer, const FunctionFrames *function, uint32_t end) {
    const LineRows *rows = &writer->module->rows;
    uint32_t own = place_frame(writer->table, writer->module, function->own, writer->offsets);
    writer->rows.count = 0;
    writer->row_address = function->address;
    writer->row_frame = own;
    if (function->everywhere)
        write_row(writer, function->address, function->everywhere);
    for (; writer->next_row < rows->count && rows->items[writer->next_row].address < end; writer->next_row++)
        write_row(writer, rows->items[writer->next_row].address, rows->items[writer->next_row].line);

    Text *out = &writer->table->functions;
    write_number(out, end - function->address);
    write_step(out, writer->last_own, own);
    write_number(out, writer->rows.count);
    if (writer->rows.count)
        text_add_bytes(out, writer->rows.items, writer->rows.count);
    writer->last_own = own;
}

void frame_table_add(FrameTable *table, const ModuleFrames *module) {
    place_string(table, ""); // takes offset 0, which stands for no file
    TableWriter writer = {table, module, .offsets = allocate(module->frames.count + 1, sizeof(uint32_t))};
    for (uint32_t i = 0; i < module->functions.count; i++) {
        const FunctionFrames *function = &module->functions.items[i];
        bool is_last = i + 1 == module->functions.count;
        if (i % GROUP_SIZE == 0) {
            vec_push(&table->groups, (FrameGroup){function->symbol, table->functions.count});
            writer.last_own = 0;
        }
        write_function(&writer, function, is_last ? function->address + function->size : function[1].address);
        if (is_last || (i + 1) % GROUP_SIZE == 0)
            write_number(&table->functions, 0);
    }
    free(writer.offsets);
    vec_free(&writer.rows);
}

static void move_area(uint8_t *target, Text *area) {
    if (area->count)
        memcpy(target, area->items, area->count);
    vec_free(area);
}

DataItem frame_table_finish(FrameTable *table, IrSymbol *symbol) {
    IlcFrameTable header = {.group_count = table->groups.count};
    header.functions = sizeof header + header.group_count * sizeof(IlcFrameGroup);
    header.frames = header.functions + table->functions.count;
    header.strings = header.frames + table->frames.count;
    DataItem item = {symbol, SECTION_CONSTANT, header.strings + table->strings.count, .alignment = 4};

    IlcFrameTable *bytes = allocate(item.size, 1);
    *bytes = header;
    for (uint32_t i = 0; i < header.group_count; i++) {
        bytes->groups[i].functions = table->groups.items[i].functions;
        uint32_t offset = sizeof header + i * sizeof(IlcFrameGroup);
        vec_push(&item.relocations, (Relocation){offset, .is_relative = true, .target = table->groups.items[i].first});
    }
    move_area((uint8_t *)bytes + header.functions, &table->functions);
    move_area((uint8_t *)bytes + header.frames, &table->frames);
    move_area((uint8_t *)bytes + header.strings, &table->strings);
    item.bytes = (const uint8_t *)bytes;

    vec_free(&table->groups);
    map_free(&table->frame_offsets);
    map_free(&table->method_offsets);
    map_free(&table->string_offsets);
    return item;
}

// Finds the frames that stand at an address. It neither allocates nor locks, so a signal handler may ask.
#include "runtime/format/frame_table.h"

#include <string.h>

#include "runtime/format/area.h"
#include "support/leb128.h"

static int64_t read_step(const uint8_t **cursor) {
    uint64_t number = read_number(cursor);
    return (int64_t)(number >> 1) ^ -(int64_t)(number & 1);
}

static const uint8_t *area(uint32_t offset) {
    return (const uint8_t *)&ilc_frame_table + offset;
}

static uintptr_t group_start(const IlcFrameGroup *group) {
    return (uintptr_t)&group->start + (intptr_t)group->start;
}

// The last group that starts at or before the address, or NULL.
static const IlcFrameGroup *find_group(uintptr_t address) {
    uint32_t low = 0, high = ilc_frame_table.group_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (group_start(&ilc_frame_table.groups[middle]) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &ilc_frame_table.groups[low - 1] : NULL;
}

static const uint8_t *search_rows(const uint8_t *row, const uint8_t *end, const uint8_t *frame, uint64_t offset) {
    uint64_t row_offset = 0;
    while (row < end && (row_offset += read_number(&row)) < offset)
        frame += read_step(&row);
    return frame;
}

// The innermost frame at the address, or NULL. `start` receives the address of the function.
static const uint8_t *find_frame(uintptr_t address, uintptr_t *start) {
    const IlcFrameGroup *group = find_group(address);
    if (!group)
        return NULL;
    const uint8_t *cursor = area(ilc_frame_table.functions) + group->functions;
    const uint8_t *frame = area(ilc_frame_table.frames);
    *start = group_start(group);
    for (uint64_t size; (size = read_number(&cursor)); *start += size) {
        frame += read_step(&cursor);
        uint64_t rows_size = read_number(&cursor);
        if (address - *start < size)
            return search_rows(cursor, cursor + rows_size, frame, address - *start);
        cursor += rows_size;
    }
    return NULL;
}

static const uint8_t *outer_frame(const uint8_t *frame) {
    const uint8_t *cursor = frame;
    uint64_t distance = read_number(&cursor);
    return distance ? frame - distance : NULL;
}

uint32_t ilc_frame_count(uintptr_t return_address) {
    if (ilc_is_in_area(return_address))
        return ilc_area.frame_count(return_address);
    uintptr_t start = 0;
    uint32_t count = 0;
    for (const uint8_t *frame = find_frame(return_address, &start); frame; frame = outer_frame(frame))
        count++;
    return count;
}

// A length of 15 goes on in further bytes, up to one that is not 255.
static size_t read_length(const uint8_t **cursor, size_t length) {
    for (bool has_more = length == 15; has_more; has_more = *(*cursor)++ == UINT8_MAX)
        length += **cursor;
    return length;
}

// The two may overlap, and then what was just written is repeated.
static char *copy_forward(char *out, const volatile char *from, size_t count) {
    for (size_t i = 0; i < count; i++)
        out[i] = from[i];
    return out + count;
}

// Each byte is written once and with its final value, so threads that get here together do no harm.
static void expand_names(void) {
    enum { LEAST_MATCH = 4 };
    const uint8_t *cursor = area(ilc_frame_table.names), *end = area(ilc_frame_table.end);
    for (char *out = ilc_frame_names;;) {
        uint8_t token = *cursor++;
        size_t length = read_length(&cursor, token >> 4);
        out = copy_forward(out, (const char *)cursor, length);
        cursor += length;
        if (cursor == end)
            return;
        const char *match = out - (cursor[0] | cursor[1] << 8);
        cursor += 2;
        out = copy_forward(out, match, read_length(&cursor, token & 15) + LEAST_MATCH);
    }
}

static const char *names(void) {
    static _Atomic bool is_expanded;
    if (!is_expanded) {
        expand_names();
        is_expanded = true;
    }
    return ilc_frame_names;
}

static const char *next_text(const char *text) {
    return text + strlen(text) + 1;
}

static const uint8_t *find_record(uintptr_t frame, uintptr_t *start) {
    const uint8_t *record = find_frame(ilc_frame_address(frame), start);
    for (uintptr_t depth = frame >> ILC_FRAME_DEPTH_SHIFT; record && depth; depth--)
        record = outer_frame(record);
    return record;
}

bool ilc_describe_frame(uintptr_t frame, IlcFrameInfo *info) {
    if (ilc_is_in_area(ilc_frame_address(frame)))
        return ilc_area.describe_frame(frame, info);
    uintptr_t start = 0;
    const uint8_t *record = find_record(frame, &start);
    if (!record)
        return false;

    const uint8_t *cursor = record;
    read_number(&cursor);
    uint64_t line = read_number(&cursor);
    info->line = (uint32_t)(line >> 2);
    info->is_async = line & 2;
    info->is_hidden = line & 1;
    info->owner = names() + read_number(&cursor);
    const char *file = next_text(info->owner);
    info->file = *file ? file : NULL;
    info->name = next_text(file);
    info->parameters = next_text(info->name);
    info->alias = next_text(info->parameters);
    info->start = start;
    return true;
}

IlcFrameDefinition ilc_frame_definition(uintptr_t frame) {
    enum { NUMBERS_BEFORE = 3 };
    uintptr_t start = 0;
    IlcFrameInfo info;
    const uint8_t *cursor = find_record(frame, &start);
    if (!cursor || !ilc_describe_frame(frame, &info))
        return (IlcFrameDefinition){0};
    for (int i = 0; i < NUMBERS_BEFORE; i++)
        read_number(&cursor);
    uint32_t row = (uint32_t)read_number(&cursor);
    return (IlcFrameDefinition){next_text(info.alias), row, (uint32_t)read_number(&cursor)};
}

#include "codegen/object/unwind_table.h"

#include "codegen/numbers.h"
#include "codegen/processor.h"
#include "runtime/format/abi.h"
#include "runtime/format/call_frames.h"

enum { REGISTER_NUMBERS = 128 }; // each, and each saved register's place, fits in one byte of a LEB128

static uint32_t number_size(const uint8_t *number) {
    uint32_t size = 1;
    while (number[size - 1] & 0x80)
        size++;
    return size;
}

static uint8_t opcode_of(const uint8_t *rule) {
    return *rule >= CFA_ADVANCE ? *rule & CFA_RESTORED : *rule;
}

static uint32_t rule_size(const uint8_t *rule) {
    switch (opcode_of(rule)) {
    case CFA_REMEMBER:
    case CFA_RECALL:
    case CFA_ADVANCE:
    case CFA_RESTORED: return 1;
    case CFA_ADVANCE_1: return 2;
    case CFA_ADVANCE_2: return 3;
    case CFA_ADVANCE_4: return 5;
    case CFA_SAVED_EXTENDED:
    case CFA_DEFINE: return 2 + number_size(rule + 2);
    case CFA_DEFINE_REGISTER:
    case CFA_DEFINE_OFFSET:
    case CFA_ARGUMENT_SIZE:
    case CFA_UNCHANGED:
    case CFA_RESTORED_EXTENDED:
    case CFA_SAVED: return 1 + number_size(rule + 1);
    default: internal_error("LLVM wrote the unwind rule %#x", *rule);
    }
}

void write_register_rule(Text *out, uint8_t name, uint32_t depth) {
    if (name < CFA_ADVANCE)
        write_integer(out, (depth ? CFA_SAVED : CFA_RESTORED) + name, 1);
    else
        text_add_bytes(out, (uint8_t[]){depth ? CFA_SAVED_EXTENDED : CFA_RESTORED_EXTENDED, name}, 2);
    if (depth)
        write_number(out, depth / processor->data_factor);
}

// The frame pointer points at the place where the caller's is saved.
void copy_unwind_rules(Text *out, const uint8_t *rules, uint32_t size, bool make_uniform) {
    uint32_t depths[REGISTER_NUMBERS] = {0};
    for (const uint8_t *rule = rules; rule < rules + size && *rule != CFA_NOP; rule += rule_size(rule)) {
        if (!make_uniform)
            text_add_bytes(out, rule, rule_size(rule));
        else if (opcode_of(rule) == CFA_SAVED)
            depths[*rule - CFA_SAVED] = rule[1] * processor->data_factor;
        else if (*rule == CFA_SAVED_EXTENDED)
            depths[rule[1]] = rule[2] * processor->data_factor;
    }
    if (!depths[processor->frame_pointer]) // a leaf without a frame, which no exception meets
        return;
    text_add_bytes(out, (uint8_t[]){CFA_DEFINE, processor->frame_pointer}, 2);
    write_number(out, depths[processor->frame_pointer]);
    for (size_t name = 0; name < COUNT_OF(depths); name++)
        if (depths[name])
            write_register_rule(out, (uint8_t)name, depths[name]);
}

int compare_unwind_rules(const MachineCode *first, const MachineCode *second) {
    if (!first->is_uniform || !second->is_uniform)
        return (int)second->is_uniform - (int)first->is_uniform;
    if (first->rules_size != second->rules_size)
        return first->rules_size < second->rules_size ? -1 : 1;
    return memcmp(code_bytes(first) + first->rules, code_bytes(second) + second->rules, first->rules_size);
}

static Place end_of_table(const ObjectFile *object) {
    return (Place){AREA_UNWIND, object->areas[AREA_UNWIND].bytes.count};
}

static void write_distance(ObjectFile *object, Place target) {
    object_refer(object, end_of_table(object), processor->distance_relocation, object_area_symbol(object, target.area),
                 target.offset);
    write_integer(&object->areas[AREA_UNWIND].bytes, 0, sizeof(int32_t));
}

static void finish_entry(Text *out, uint32_t start) {
    write_padding(out, sizeof(uint32_t), CFA_NOP);
    patch_length(out, start);
}

// Writes a CIE, which holds what entries have in common, and gives its offset. The letters of `extras` announce the
// data that follows: its size (z), the personality routine (P), and how entries point to call sites (L) and to code
// (R).
static uint32_t write_common_part(ObjectFile *object, bool has_call_sites) {
    enum { VERSION = 1, CODE_FACTOR = 1 };
    Text *out = &object->areas[AREA_UNWIND].bytes;
    uint32_t start = out->count;
    write_integer(out, 0, 2 * sizeof(uint32_t));
    write_integer(out, VERSION, 1);
    const char *extras = has_call_sites ? "zPLR" : "zR";
    text_add_bytes(out, extras, strlen(extras) + 1);
    write_number(out, CODE_FACTOR);
    write_signed(out, -processor->data_factor);
    text_add_bytes(out, (uint8_t[]){processor->return_address, has_call_sites ? 7 : 1}, 2);
    if (has_call_sites) {
        write_integer(out, ENCODING_DISTANCE, 1);
        object_refer(object, end_of_table(object), processor->distance_relocation,
                     object_native_symbol(object, ILC_PERSONALITY), 0);
        write_integer(out, 0, sizeof(int32_t));
        write_integer(out, ENCODING_DISTANCE, 1);
    }
    write_integer(out, ENCODING_DISTANCE, 1);
    text_add_bytes(out, processor->entry_rules, processor->entry_rules_size);
    finish_entry(out, start);
    return start;
}

// A guard counts as a part of the prologue after it, where uniform rules are not exact anyway.
static const MachineCode *ruling_code(const Function *function) {
    const Function *upper = function->upper;
    return upper && upper->guard == function && upper->code->is_uniform ? upper->code : function->code;
}

static void write_entry(ObjectFile *object, uint32_t common_part, const Function *first, const Function *last) {
    Text *out = &object->areas[AREA_UNWIND].bytes;
    const MachineCode *code = ruling_code(first);
    uint32_t start = out->count;
    write_integer(out, 0, sizeof(uint32_t));
    write_integer(out, out->count - common_part, sizeof(uint32_t));
    write_distance(object, (Place){AREA_CODE, first->offset});
    write_integer(out, last->end - first->offset, sizeof(uint32_t));
    write_number(out, code->call_sites ? sizeof(int32_t) : 0);
    if (code->call_sites)
        write_distance(object, (Place){AREA_READ_ONLY, first->call_sites});
    text_add_bytes(out, code_bytes(code) + code->rules, code->rules_size);
    finish_entry(out, start);
}

void write_unwind_table(ObjectFile *object, const Functions *functions) {
    uint32_t plain = write_common_part(object, false), with_call_sites = UINT32_MAX;
    for (uint32_t next = 0; next < functions->count;) {
        const Function *first = functions->items[next++];
        while (first->code->is_uniform && next < functions->count &&
               compare_unwind_rules(ruling_code(first), ruling_code(functions->items[next])) == 0)
            next++;
        if (first->code->call_sites && with_call_sites == UINT32_MAX)
            with_call_sites = write_common_part(object, true);
        write_entry(object, first->code->call_sites ? with_call_sites : plain, first, functions->items[next - 1]);
    }
}

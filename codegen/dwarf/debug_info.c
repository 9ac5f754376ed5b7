// The entries for the unit, its functions and their variables.
#include "codegen/dwarf/debug_info.h"

#include "codegen/dwarf/internal.h"
#include "codegen/processor.h"

enum { LANGUAGE_CPP = 4 };                        // in which gdb knows base classes, and finds fields through `this`
enum { OP_ADDRESS = 3, OP_REGISTER_PLUS = 0x70 }; // the latter takes the register's number in its low bits

// Each attribute, with the form that it has here.
#define NAME 0x03, 0x08       // text
#define LINK_NAME 0x6E, 0x08  // text
#define LANGUAGE 0x13, 0x0B   // a byte
#define LINES 0x10, 0x17      // an offset
#define RANGES 0x55, 0x17     // an offset
#define START 0x11, 0x01      // an address
#define CODE_SIZE 0x12, 0x06  // 32 bits
#define TYPE 0x49, 0x13       // a reference
#define SIZE 0x0B, 0x0F       // a number
#define ENCODING 0x3E, 0x0F   // a number
#define OFFSET 0x38, 0x0F     // a number
#define VALUE 0x1C, 0x0D      // a signed number
#define LOCATION 0x02, 0x18   // an expression
#define COUNT 0x37, 0x18      // an expression
#define DATA 0x50, 0x18       // an expression
#define ASSOCIATED 0x4F, 0x18 // an expression
#define EXTERNAL 0x3F, 0x19   // takes no space

// Each entry has DWARF's tag, whether it has children, and its attributes.
// clang-format off
static const uint8_t abbreviations[] = {
    ENTRY_UNIT,                     0x11, true,  NAME, LANGUAGE, LINES, START, CODE_SIZE, 0, 0,
    ENTRY_FUNCTION,                 0x2E, false, NAME, LINK_NAME, EXTERNAL, START, CODE_SIZE, 0, 0,
    ENTRY_PROCEDURE_WITH_VARIABLES, 0x2E, true,  NAME, LINK_NAME, EXTERNAL, START, CODE_SIZE, 0, 0,
    ENTRY_FUNCTION_WITH_VARIABLES,  0x2E, true,  NAME, LINK_NAME, EXTERNAL, START, CODE_SIZE, TYPE, 0, 0,
    ENTRY_BLOCK,                    0x0B, true,  RANGES, 0, 0,
    ENTRY_PARAMETER,                0x05, false, NAME, TYPE, LOCATION, 0, 0,
    ENTRY_VARIABLE,                 0x34, false, NAME, TYPE, LOCATION, 0, 0,
    ENTRY_NUMBER,                   0x24, false, NAME, SIZE, ENCODING, 0, 0,
    ENTRY_ENUM,                     0x04, true,  NAME, SIZE, TYPE, 0, 0,
    ENTRY_ENUMERATOR,               0x28, false, NAME, VALUE, 0, 0,
    ENTRY_POINTER,                  0x0F, false, TYPE, 0, 0,
    ENTRY_VOID_POINTER,             0x0F, false, 0, 0,
    ENTRY_STRUCT,                   0x13, true,  NAME, SIZE, 0, 0,
    ENTRY_BASE,                     0x1C, false, TYPE, OFFSET, 0, 0,
    ENTRY_MEMBER,                   0x0D, false, NAME, TYPE, OFFSET, 0, 0,
    ENTRY_ELEMENTS,                 0x01, true,  TYPE, 0, 0,
    ENTRY_TEXT,                     0x01, true,  NAME, TYPE, DATA, ASSOCIATED, 0, 0,
    ENTRY_COUNT_OF_ELEMENTS,        0x21, false, COUNT, 0, 0,
    0};
// clang-format on

void write_reference(ObjectFile *object, Area area, Place target) {
    Text *out = &object->areas[area].bytes;
    bool is_address = target.area == AREA_CODE;
    object_refer(object, (Place){area, out->count},
                 is_address ? processor->address_relocation : processor->offset_relocation,
                 object_area_symbol(object, target.area), target.offset);
    write_integer(out, 0, is_address ? ADDRESS_SIZE : sizeof(uint32_t));
}

// ---- Variables

static void begin_variable(Dwarf *dwarf, Entry entry, const DebugVariable *variable) {
    write_number(dwarf->out, entry);
    write_name(dwarf, variable->name);
    write_type_reference(dwarf, variable->type);
}

static void write_local(Dwarf *dwarf, Entry entry, const Function *function, const DebugVariable *variable) {
    begin_variable(dwarf, entry, variable);
    uint32_t length = dwarf->out->count;
    write_number(dwarf->out, 0);
    write_integer(dwarf->out, OP_REGISTER_PLUS + processor->frame_pointer, 1);
    write_signed(dwarf->out, function->code->shared_slot + variable->number);
    dwarf->out->items[length] = (char)(dwarf->out->count - length - 1);
}

static void write_global(Dwarf *dwarf, const DataItem *item) {
    begin_variable(dwarf, ENTRY_VARIABLE, item->debug);
    text_add_bytes(dwarf->out, (uint8_t[]){1 + ADDRESS_SIZE, OP_ADDRESS}, 2);
    object_refer(dwarf->object, (Place){AREA_DEBUG_INFO, dwarf->out->count}, processor->address_relocation,
                 object_symbol(dwarf->object, item->symbol), 0);
    write_integer(dwarf->out, 0, ADDRESS_SIZE);
}

static bool is_in_scope(const Function *function, const DebugScope *scope, uint32_t row) {
    const FrameSource *source = source_at(function, code_rows(function->code)[row].site);
    return source && source->line >= scope->first_line && source->line <= scope->last_line;
}

// The code of a block is that of its lines. Ranges count from the start of the unit.
static void write_ranges(Dwarf *dwarf, const Function *function, const DebugScope *scope) {
    const MachineCode *code = function->code;
    Text *out = &dwarf->object->areas[AREA_DEBUG_RANGES].bytes;
    write_reference(dwarf->object, AREA_DEBUG_INFO, (Place){AREA_DEBUG_RANGES, out->count});
    for (uint32_t first = 0, end = 0; first < code->row_count; first = ++end) {
        while (end < code->row_count && is_in_scope(function, scope, end))
            end++;
        if (end == first)
            continue;
        write_integer(out, function->offset + code_rows(code)[first].offset, ADDRESS_SIZE);
        write_integer(
            out, function->offset + (end < code->row_count ? code_rows(code)[end].offset : code_pieces(code)->size),
            ADDRESS_SIZE);
    }
    write_integer(out, 0, ADDRESS_SIZE);
    write_integer(out, 0, ADDRESS_SIZE);
}

static void write_variables(Dwarf *dwarf, const Function *function) {
    const DebugFunction *debug = function->item->debug;
    for (uint32_t i = 0; i < debug->parameter_count; i++)
        write_local(dwarf, ENTRY_PARAMETER, function, &debug->parameters[i]);
    uint32_t depth = 0;
    for (const DebugScope *scope = debug->scopes; scope < debug->scopes + debug->scope_count; scope++) {
        for (; depth >= scope->depth; depth--)
            write_number(dwarf->out, ENTRY_END);
        depth++;
        write_number(dwarf->out, ENTRY_BLOCK);
        write_ranges(dwarf, function, scope);
        for (uint32_t i = 0; i < scope->local_count; i++)
            write_local(dwarf, ENTRY_VARIABLE, function, &scope->locals[i]);
    }
    for (uint32_t i = 0; i <= depth; i++)
        write_number(dwarf->out, ENTRY_END);
}

// ---- Functions

static void write_function_name(Dwarf *dwarf, const Function *function) {
    const FrameSource *source = &frame_at_site(&function->shape.frames, 0)->source;
    if (*source->name && *source->owner)
        text_format(dwarf->out, "%s.", source->owner);
    write_name(dwarf, *source->name ? source->name : function->item->symbol->name);
}

static void write_function(Dwarf *dwarf, const Function *function) {
    const DebugFunction *debug = function->code->shared_slot ? function->item->debug : NULL;
    write_number(dwarf->out, !debug          ? ENTRY_FUNCTION
                             : debug->result ? ENTRY_FUNCTION_WITH_VARIABLES
                                             : ENTRY_PROCEDURE_WITH_VARIABLES);
    write_function_name(dwarf, function);
    write_function_name(dwarf, function); // without a name for linking, gdb would append C++ parameters
    write_reference(dwarf->object, AREA_DEBUG_INFO, (Place){AREA_CODE, function->offset});
    write_integer(dwarf->out, code_pieces(function->code)->size, sizeof(uint32_t));
    if (debug && debug->result)
        write_type_reference(dwarf, debug->result);
    if (debug)
        write_variables(dwarf, function);
}

static void begin_unit(Dwarf *dwarf) {
    write_integer(dwarf->out, 0, sizeof(uint32_t));
    write_integer(dwarf->out, DWARF_VERSION, sizeof(uint16_t));
    write_reference(dwarf->object, AREA_DEBUG_INFO, (Place){AREA_DEBUG_ABBREVIATIONS, 0});
    write_integer(dwarf->out, ADDRESS_SIZE, 1);

    write_number(dwarf->out, ENTRY_UNIT);
    write_name(dwarf, "managed");
    write_integer(dwarf->out, LANGUAGE_CPP, 1);
    write_reference(dwarf->object, AREA_DEBUG_INFO, (Place){AREA_DEBUG_LINES, 0});
    write_reference(dwarf->object, AREA_DEBUG_INFO, (Place){AREA_CODE, 0});
    write_integer(dwarf->out, dwarf->object->areas[AREA_CODE].bytes.count, sizeof(uint32_t));
}

void write_debug_info(const CodegenJob *job, ObjectFile *object, const Functions *functions) {
    Dwarf dwarf = {.object = object, .out = &object->areas[AREA_DEBUG_INFO].bytes};
    object_append(object, AREA_DEBUG_ABBREVIATIONS, abbreviations, sizeof abbreviations, 1);
    begin_unit(&dwarf);
    vec_each (function, functions)
        if (item_has_ir((*function)->item))
            write_function(&dwarf, *function);
    for (uint32_t i = 0; i < job->data_count; i++)
        if (job->data[i].debug)
            write_global(&dwarf, &job->data[i]);
    write_types(&dwarf);
    write_number(dwarf.out, ENTRY_END);
    patch_length(dwarf.out, 0);
    write_lines(object, functions);
}

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "codegen/ir/edit.h"

typedef struct {
    FILE *out;
    const IrFunction *function;
    void (*describe)(FILE *out, const IrInstr *instr);
} Printer;

static void print_type(FILE *out, IrType type) {
    static const char *const names[16] = {"void", "bool", "i8", "i16", "i32", "i64", "f32", "f64", "ptr"};
    fputs(names[ir_lane_type(type)] ? names[ir_lane_type(type)] : "?", out);
    if (ir_is_vector(type))
        fprintf(out, "x%u", ir_lane_count(type));
}

static void print_types(FILE *out, const IrType *types, uint32_t count) {
    fputc('(', out);
    for (uint32_t i = 0; i < count; i++) {
        fputs(i ? ", " : "", out);
        print_type(out, types[i]);
    }
    fputc(')', out);
}

static void print_symbol(const Printer *printer, IrSymbol *symbol) {
    fputc('@', printer->out);
    if (printer->describe)
        printer->describe(printer->out, &(IrInstr){.op = IR_SYMBOL, .type = IR_PTR, .symbol = symbol});
    else
        fputs(symbol->name ? symbol->name : "?", printer->out);
}

static void print_value(const Printer *printer, IrValue value) {
    const IrInstr *instr = ir_instr(printer->function, value);
    switch (instr->op) {
    case IR_CONST:
        print_type(printer->out, instr->type);
        if (ir_is_float(instr->type))
            fprintf(printer->out, " 0x%" PRIx64, (uint64_t)instr->number);
        else
            fprintf(printer->out, " %" PRId64, instr->number);
        break;
    case IR_SYMBOL: print_symbol(printer, instr->symbol); break;
    case IR_SLOT: fprintf(printer->out, "slot%" PRId64, instr->number); break;
    case IR_PARAM: fprintf(printer->out, "param%" PRId64, instr->number); break;
    default: fprintf(printer->out, "v%u", value);
    }
}

static void print_details(const Printer *printer, const IrInstr *instr) {
    static const char *const flag_names[] = {"not_null",  "volatile",  "barrier",     "may_fault",    "no_throw",
                                             "no_return", "likely",    "unlikely",    "not_negative", "no_wrap",
                                             "tail",      "reference", "null_tested", "allocates",    "selects"};
    FILE *out = printer->out;
    bool is_access = instr->op == IR_LOAD || instr->op == IR_STORE;
    bool has_handle = is_access || instr->op == IR_IS_INSTANCE || instr->op == IR_VIRTUAL ||
                      instr->op == IR_STORE_CHECK || instr->op == IR_NEED;
    if (instr->op == IR_RESULT)
        fprintf(out, " #%" PRId64, instr->number);
    if (instr->op == IR_TRY)
        fprintf(out, " region%" PRId64, instr->number);
    if (instr->op == IR_INTRINSIC)
        fprintf(out, " %s", instr->text);
    if (is_access && instr->alias)
        fprintf(out, " alias%u", instr->alias);
    if (has_handle && instr->handle && printer->describe) {
        fputc(' ', out);
        printer->describe(out, instr);
    }
    for (size_t i = 0; i < (instr->op == IR_BRANCH ? IR_ODDS_SHIFT : COUNT_OF(flag_names)); i++)
        if (instr->flags >> i & 1)
            fprintf(out, " %s", flag_names[i]);
    const IrPosition *positions = printer->function->positions.items;
    for (IrPositionId at = instr->position; at; at = positions[at].inlined_at)
        fprintf(out, "%sIL_%04x", at == instr->position ? "  ; " : " in ", positions[at].il_offset);
}

static void print_instr(const Printer *printer, IrValue value) {
    FILE *out = printer->out;
    const IrInstr *instr = ir_instr(printer->function, value);
    fputs("    ", out);
    if (instr->op == IR_CALL && ir_result_count(instr->results) > 1) {
        print_types(out, instr->results.types, ir_result_count(instr->results));
        fprintf(out, " v%u = ", value);
    } else if (instr->type != IR_VOID) {
        print_type(out, instr->type);
        fprintf(out, " v%u = ", value);
    }
    for (const char *letter = ir_op_names[instr->op]; *letter; letter++)
        fputc(tolower(*letter), out);
    for (uint32_t i = 0; i < instr->value_count; i++) {
        fputs(i ? ", " : " ", out);
        print_value(printer, ir_operand(printer->function, instr, i));
        if (instr->op == IR_PHI)
            fprintf(out, " from b%u", ir_blocks(printer->function, instr)[i]);
    }
    for (uint32_t i = 0; instr->op != IR_PHI && i < instr->block_count; i++)
        fprintf(out, "%sb%u", i || instr->value_count ? ", " : " ", ir_blocks(printer->function, instr)[i]);
    print_details(printer, instr);
    fputc('\n', out);
}

static void print_block(const Printer *printer, IrBlockId block) {
    const IrFunction *function = printer->function;
    fprintf(printer->out, "  b%u:", block);
    if (function->blocks.items[block].region)
        fprintf(printer->out, " in region%u", function->blocks.items[block].region);
    fputc('\n', printer->out);
    ir_each_phi (phi, function, block)
        print_instr(printer, phi);
    ir_each_instr (value, function, block)
        if (ir_instr(function, value)->op != IR_NOP && !ir_has_trait(ir_instr(function, value), IR_FLOATS))
            print_instr(printer, value);
}

static void print_region(const Printer *printer, IrRegionId id) {
    static const char *const kinds[] = {"catch", "filter", "cleanup", "boundary"};
    const IrRegion *region = &printer->function->regions.items[id];
    fprintf(printer->out, "  region%u: %s at b%u", id, kinds[region->kind], region->handler);
    if (region->parent)
        fprintf(printer->out, " in region%u", region->parent);
    if (region->symbol) {
        fputc(' ', printer->out);
        print_symbol(printer, region->symbol);
    }
    fputc('\n', printer->out);
}

void ir_print(FILE *out, const IrFunction *function, void (*describe)(FILE *out, const IrInstr *instr)) {
    Printer printer = {out, function, describe};
    fputs("function ", out);
    if (function->symbol)
        print_symbol(&printer, function->symbol);
    print_types(out, function->params.items, function->params.count);
    fputs(" -> ", out);
    print_types(out, function->results.types, ir_result_count(function->results));
    fputc('\n', out);
    for (uint32_t slot = 1; slot < function->slots.count; slot++)
        fprintf(out, "  slot%u: %u bytes, aligned to %u%s\n", slot, function->slots.items[slot].size,
                function->slots.items[slot].alignment, slot == function->shared_slot ? ", shared" : "");
    for (IrRegionId region = 1; region < function->regions.count; region++)
        print_region(&printer, region);
    for (IrBlockId block = IR_ENTRY; block < function->blocks.count; block++)
        if (function->blocks.items[block].first)
            print_block(&printer, block);
}

#include "codegen/reuse/shape.h"

#include "codegen/ir/case_odds.h"
#include "codegen/ir/flow.h"
#include "codegen/reuse/offsets.h"

// LLVM's optimising code generator takes quadratic time in the length of a function, and sooner in the inputs of a phi,
// as behind a wide switch. So a huge function goes to the quick generator. A long one without loops is mostly an
// initialiser that runs once.
enum { MOST_PLAIN_WEIGHT = 12000, MOST_WEIGHT = 40000, MOST_INPUTS = 1000 };

typedef struct {
    Shape *shape;
    IrFunction *function;
    FrameFinder finder;
    Map aliases;
    VEC(uint64_t) words; // what the key is a hash of
} Shaper;

// What is sure to lie in the executable, the runtime included, is reached without the global offset table.
SymbolClass class_of_symbol(const IrSymbol *symbol) {
    if (offset_of_symbol(symbol))
        return CLASS_OFFSET;
    if (symbol->is_thread_local)
        return CLASS_THREAD_LOCAL;
    if (symbol->is_native && !starts_with(symbol->name, "ilc_"))
        return CLASS_FOREIGN;
    return symbol->is_constant || symbol->is_function ? CLASS_CONSTANT : CLASS_VARIABLE;
}

static uint32_t mention(Shape *shape, IrSymbol *symbol) {
    MapValue *number = map_at(&shape->mention_numbers, key_of(symbol, 0));
    if (!number->number) {
        bool is_fixed = class_of_symbol(symbol) != CLASS_CONSTANT && class_of_symbol(symbol) != CLASS_VARIABLE;
        vec_push(&shape->mentions, (Mention){symbol, .is_only_called = true, .is_fixed = is_fixed});
        number->number = shape->mentions.count;
    }
    return (uint32_t)number->number - 1;
}

uint32_t shape_mention_number(const Shape *shape, const IrSymbol *symbol) {
    return (uint32_t)map_get(&shape->mention_numbers, key_of(symbol, 0)).number - 1;
}

static uint64_t symbol_word(Shape *shape, IrSymbol *symbol) {
    return symbol ? (uint64_t)mention(shape, symbol) << 8 | class_of_symbol(symbol) : UINT64_MAX;
}

static void note_taken_addresses(Shaper *shaper, const IrInstr *instr) {
    uint32_t callee = instr->op == IR_CALL ? 0 : instr->op == IR_CHECK ? 1 : UINT32_MAX;
    for (uint32_t i = 0; i < instr->value_count; i++) {
        IrSymbol *symbol = ir_symbol_of(shaper->function, ir_values(shaper->function, instr)[i]);
        if (symbol && symbol->is_function && i != callee) {
            uint32_t number = mention(shaper->shape, symbol);
            shaper->shape->mentions.items[number].is_only_called = false;
        }
    }
}

static uint32_t renumber_alias(Shaper *shaper, uint32_t alias) {
    if (alias < IR_ALIAS_FIRST_DATA)
        return alias;
    MapValue *number = map_at(&shaper->aliases, (Key){alias, 0});
    if (!number->number)
        number->number = IR_ALIAS_FIRST_DATA + shaper->aliases.count;
    return (uint32_t)number->number;
}

static uint64_t hash_of_odds(const IrCaseOdds *odds) {
    return odds ? key_of_bytes(odds->shares, odds->count * sizeof *odds->shares, 0).first : 0;
}

// The fields of the instruction's two unions, where they mean something to code generation.
static uint64_t detail_of(Shaper *shaper, IrInstr *instr) {
    uint32_t results = 0;
    switch (instr->op) {
    case IR_SYMBOL: return symbol_word(shaper->shape, instr->symbol);
    case IR_INTRINSIC: return key_of_text(instr->text, 0).first;
    case IR_SWITCH: return hash_of_odds(instr->handle);
    case IR_LOAD:
    case IR_STORE: return instr->alias = renumber_alias(shaper, instr->alias);
    case IR_CALL: memcpy(&results, &instr->results, sizeof results); return results;
    case IR_CONST:
    case IR_SLOT:
    case IR_PARAM:
    case IR_PHI:
    case IR_RESULT:
    case IR_TRY: return (uint64_t)instr->number;
    default: return 0;
    }
}

static void add_pair(Shaper *shaper, uint32_t first, uint32_t second) {
    vec_push(&shaper->words, (uint64_t)first << 32 | second);
}

static void add_bytes(Shaper *shaper, const void *bytes, size_t size) {
    Key key = size ? key_of_bytes(bytes, size, 0) : (Key){0};
    vec_push(&shaper->words, key.first);
    vec_push(&shaper->words, key.second);
}

static void add_instr(Shaper *shaper, IrInstr *instr) {
    bool is_located = has_frame(instr) || (shaper->finder.job->debug_lines && !(ir_op_traits[instr->op] & IR_FLOATS));
    instr->position = is_located ? find_site(&shaper->finder, instr->position) : 0;
    add_pair(shaper, instr->op | instr->type << 8 | (uint32_t)instr->flags << 16, instr->position);
    add_pair(shaper, instr->value_count, instr->block_count);
    vec_push(&shaper->words, detail_of(shaper, instr));
    for (uint32_t i = 0; i < instr->value_count + instr->block_count; i++)
        vec_push(&shaper->words, ir_values(shaper->function, instr)[i]);
    note_taken_addresses(shaper, instr);
    bool is_tail_call = instr->op == IR_CALL && instr->flags & IR_TAIL;
    shaper->shape->has_tail_call |= is_tail_call;
    shaper->shape->selects_in_tail_call |= is_tail_call && instr->flags & IR_SELECTS;
}

static void add_function(Shaper *shaper) {
    IrFunction *function = shaper->function;
    add_pair(shaper, function->instrs.count, function->shared_slot);
    add_bytes(shaper, &function->results, sizeof function->results);
    add_bytes(shaper, function->params.items, function->params.count * sizeof(IrType));
    add_bytes(shaper, function->blocks.items, function->blocks.count * sizeof(IrBlock));
    add_bytes(shaper, function->slots.items, function->slots.count * sizeof(IrSlot));
    for (IrValue value = 1; value < function->instrs.count; value++)
        add_instr(shaper, ir_instr(function, value));
    vec_each (region, &function->regions) {
        vec_push(&shaper->words, region->kind);
        add_pair(shaper, region->parent, region->handler);
        vec_push(&shaper->words, symbol_word(shaper->shape, region->symbol));
        if (region->symbol)
            shaper->shape->mentions.items[shape_mention_number(shaper->shape, region->symbol)].is_fixed = true;
    }
}

static bool has_cycle(const IrFunction *function) {
    IrFlow flow = ir_flow(function);
    bool has_loops = flow.has_loops;
    ir_flow_free(&flow);
    return has_loops;
}

static bool is_huge(const IrFunction *function) {
    if (function->instrs.count <= MOST_PLAIN_WEIGHT)
        return false;
    vec_each (instr, &function->instrs)
        if (instr->op == IR_PHI && instr->value_count > MOST_INPUTS)
            return true;
    return !has_cycle(function) || function->instrs.count > MOST_WEIGHT;
}

IrFunction *shape_lower(const CodegenJob *job, const CodeItem *item, Shape *shape) {
    IrFunction *function = job->lower(job->context, item);
    *shape = (Shape){
        .weight = function->instrs.count, .tier = is_huge(function) ? 0 : item->tier, .is_upper = item->is_upper};
    shape->is_quick = item->is_quick || shape->tier != item->tier;
    shape->is_warm = item->is_warm && shape->tier == 1;
    shape->has_warm_loops = shape->is_warm && has_cycle(function);
    if (shape->tier && !shape->is_quick)
        hide_slot_offsets(function);
    Shaper shaper = {shape, function, .finder = frame_finder_new(job, function, &shape->frames)};
    add_function(&shaper);
    shape->key = key_of_bytes(shaper.words.items, shaper.words.count * sizeof(uint64_t),
                              shape->tier | shape->is_quick << 8 | item->is_upper << 9 | shape->is_warm << 10);
    frame_finder_free(&shaper.finder);
    map_free(&shaper.aliases);
    vec_free(&shaper.words);
    return function;
}

void shape_free(Shape *shape) {
    vec_free(&shape->mentions);
    map_free(&shape->mention_numbers);
    frames_free(&shape->frames);
}

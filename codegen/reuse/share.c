// Instantiations of a generic method often have one shape, and differ in the types, statics and callees they mention.
// Where it saves space, they become one body that finds those symbols in a table. Each keeps a table of its own, and a
// short thunk that passes it in LLVM's `nest` register. So callers and addresses stay as they were.
#include "codegen/reuse/share.h"

#include "codegen/processor.h"

enum { FIELD_SIZE = 4 }; // of an entry in a table

// Estimates, in bytes.
enum {
    INSTRUCTION_SIZE = 3, // the machine code for one operation of the IR
    THUNK_COST = 32,      // over twice its size, since it also takes time
    BODY_COST = 8,        // to keep the table in a register
    LOOK_UP_COST = 8      // to load one entry and add it to the table's address
};

typedef struct {
    const Map *by_symbol;
    Arena *arena;
    VEC(Key) parts;
} Sharer;

static IrSymbol *symbol_after_merging(const Sharer *sharer, IrSymbol *symbol) {
    const Function *function = symbol->is_function ? map_get(sharer->by_symbol, key_of(symbol, 0)).pointer : NULL;
    return function && function->merged_into ? function->merged_into->item->symbol : symbol;
}

static bool may_share(const CodegenJob *job, const Function *function) {
    return function->shape.tier == 1 && !function->item->is_warm && !function->merged_into &&
           !function->shape.has_tail_call && !function->item->is_quick && !job->debug_lines;
}

// Equal for functions that can share a body.
static Key group_key(Sharer *sharer, const Function *function) {
    const FunctionFrames *frames = &function->shape.frames;
    sharer->parts.count = 0;
    vec_push(&sharer->parts, function->shape.key);
    for (SiteId site = 0; frames->is_traced && site < frames->sites.count; site++)
        vec_push(&sharer->parts, frame_at_site(frames, site)->key);
    vec_each (mention, &function->shape.mentions)
        if (mention->is_fixed)
            vec_push(&sharer->parts, key_of(symbol_after_merging(sharer, mention->symbol), 0));
    return key_of_bytes(sharer->parts.items, sharer->parts.count * sizeof(Key), 0);
}

static bool mentions_differ(const Sharer *sharer, const Functions *group, uint32_t number) {
    const IrSymbol *first = symbol_after_merging(sharer, group->items[0]->shape.mentions.items[number].symbol);
    vec_each (member, group)
        if (symbol_after_merging(sharer, (*member)->shape.mentions.items[number].symbol) != first)
            return true;
    return false;
}

typedef VEC(uint32_t) Table; // the number of the mention in each entry

static bool saves_space(const Functions *group, const Table *table) {
    uint64_t size = (uint64_t)group->items[0]->shape.weight * INSTRUCTION_SIZE, entries = table->count;
    return group->count * size >
           size + BODY_COST + entries * LOOK_UP_COST + group->count * (THUNK_COST + entries * FIELD_SIZE);
}

// Its mention 0 is the body, and the others fill the table with their distances from its start.
static const MachineCode *make_thunk(Arena *arena, uint32_t entries) {
    MachineCode header = {.piece_count = 2,
                          .fixup_count = processor->thunk.fixup_count + entries,
                          .byte_count = processor->thunk.size + entries * FIELD_SIZE,
                          .is_uniform = true};
    MachineCode *code = arena_allocate(arena, sizeof header + header.piece_count * sizeof(Piece) +
                                                  header.fixup_count * sizeof(Fixup) + header.byte_count);
    *code = header;
    Piece *pieces = (Piece *)code_pieces(code);
    pieces[0] = (Piece){0, processor->thunk.size, processor->instruction_alignment, .kind = PIECE_CODE};
    pieces[1] = (Piece){processor->thunk.size, entries * FIELD_SIZE, FIELD_SIZE, .kind = PIECE_CONSTANT};
    Fixup *fixups = (Fixup *)code_fixups(code);
    memcpy(fixups, processor->thunk.fixups, processor->thunk.fixup_count * sizeof *fixups);
    for (uint32_t i = 0; i < entries; i++)
        fixups[processor->thunk.fixup_count + i] =
            (Fixup){1, i * FIELD_SIZE, processor->distance_relocation, TARGET_MENTION, 1 + i, (int32_t)i * FIELD_SIZE};
    memcpy((uint8_t *)code_bytes(code), processor->thunk.bytes, processor->thunk.size);
    return code;
}

// The body takes over the shape of the model.
static Function *make_body(Arena *arena, const Function *model, const Table *table) {
    Function *body = arena_new(arena, Function, 1);
    body->item = arena_copy(arena, model->item, sizeof *model->item);
    body->item->symbol = arena_new(arena, IrSymbol, 1);
    *body->item->symbol = (IrSymbol){arena_format(arena, "%s.shared", model->item->symbol->name), .is_function = true};
    body->order = model->order;
    body->shape = model->shape;
    for (uint32_t i = 0; i < table->count; i++)
        body->shape.mentions.items[table->items[i]].entry = i + 1;
    body->shape.entry_count = table->count;
    Key parts[] = {model->shape.key, key_of_bytes(table->items, table->count * sizeof *table->items, 0)};
    body->code_key = key_of_bytes(parts, sizeof parts, 0);
    return body;
}

static Shape shape_of_thunk(const Function *function, const Function *body, const Table *table) {
    Shape shape = {0};
    vec_push(&shape.mentions, (Mention){.symbol = body->item->symbol});
    vec_each (number, table)
        vec_push(&shape.mentions, (Mention){.symbol = function->shape.mentions.items[*number].symbol});
    return shape;
}

// Gives the body, or NULL if the group is better left alone.
static Function *share_group(const Sharer *sharer, const Functions *group) {
    Table table = {0};
    for (uint32_t i = 0; i < group->items[0]->shape.mentions.count; i++)
        if (mentions_differ(sharer, group, i))
            vec_push(&table, i);
    Function *body =
        table.count && saves_space(group, &table) ? make_body(sharer->arena, group->items[0], &table) : NULL;
    const MachineCode *thunk = body ? make_thunk(sharer->arena, table.count) : NULL;
    for (uint32_t i = 0; body && i < group->count; i++) {
        Function *member = group->items[i];
        Shape shape = shape_of_thunk(member, body, &table);
        if (i > 0)
            shape_free(&member->shape);
        member->shape = shape;
        member->code = thunk;
        member->body = body;
    }
    vec_free(&table);
    return body;
}

void share_functions(const CodegenJob *job, Functions *functions, const Map *by_symbol, Arena *arena) {
    Sharer sharer = {by_symbol, .arena = arena};
    VEC(Functions *) groups = {0};
    Map by_key = {0};
    vec_each (function, functions) {
        if (!may_share(job, *function))
            continue;
        MapValue *group = map_at(&by_key, group_key(&sharer, *function));
        if (!group->pointer) {
            group->pointer = arena_new(arena, Functions, 1);
            vec_push(&groups, group->pointer);
        }
        vec_push((Functions *)group->pointer, *function);
    }
    vec_each (group, &groups) {
        Function *body = (*group)->count > 1 ? share_group(&sharer, *group) : NULL;
        if (body)
            vec_push(functions, body);
        vec_free(*group);
    }
    vec_free(&groups);
    map_free(&by_key);
    vec_free(&sharer.parts);
}

// Parallel moves, for phis, arguments and results. A move is made once no other reads its target. What is left then
// are cycles, each of which is opened by putting one value aside.
#include "codegen/quick/isa.h"

// One for each register and each word of spills. Cell 0 stands for the places that no move both reads and writes.
typedef struct MoveCell {
    uint32_t readers;
    uint32_t writer; // its index plus one
} MoveCell;

static MoveCell *cell_of(const Quick *q, Place place) {
    if (place.kind == PLACE_REGISTER)
        return &q->move_cells[1 + place.reg];
    bool is_spill = place.kind == PLACE_FRAME && place.offset < 0 && (uint32_t)-place.offset <= q->frame.spills_size;
    return &q->move_cells[is_spill ? 1 + MOST_REGISTERS + -place.offset / WORD : 0];
}

void quick_add_move(Quick *q, Place to, Place from, IrType type) {
    if (to.kind != PLACE_NONE && !same_place(to, from))
        vec_push(&q->moves, (Move){to, from, type});
}

// Makes the move, and then each one that waited only for the last.
static void make_chain(Quick *q, Move *move) {
    while (move) {
        q->isa->move(q, move->to, move->from, move->type);
        cell_of(q, move->to)->writer = 0;
        move->to.kind = PLACE_NONE;
        MoveCell *source = cell_of(q, move->from);
        move = --source->readers == 0 && source->writer ? &q->moves.items[source->writer - 1] : NULL;
    }
}

static void open_cycle(Quick *q, Move *move) {
    Bank bank = bank_of(q, move->type);
    Place aside = bank == BANK_FRAME ? scratch_part(q, 0) : in_register(q->isa->registers.spare[bank]);
    MoveCell *source = cell_of(q, move->from);
    q->isa->move(q, aside, move->from, move->type);
    move->from = aside;
    cell_of(q, aside)->readers++;
    source->readers--;
    make_chain(q, &q->moves.items[source->writer - 1]);
}

void quick_flush_moves(Quick *q) {
    if (!q->move_cells)
        q->move_cells = arena_new(&q->arena, MoveCell, 2 + MOST_REGISTERS + q->frame.spills_size / WORD);
    for (uint32_t i = 0; i < q->moves.count; i++) {
        cell_of(q, q->moves.items[i].from)->readers++;
        cell_of(q, q->moves.items[i].to)->writer = i + 1;
    }
    q->move_cells[0].writer = 0;
    vec_each (move, &q->moves)
        if (move->to.kind != PLACE_NONE && (cell_of(q, move->to) == q->move_cells || !cell_of(q, move->to)->readers))
            make_chain(q, move);
    vec_each (move, &q->moves)
        if (move->to.kind != PLACE_NONE)
            open_cycle(q, move);
    q->moves.count = 0;
}

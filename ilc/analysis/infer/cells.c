// Passes a shared fact on to the cells and methods that depend on it.
#include "ilc/analysis/infer/internal.h"

void queue_unit(Context *context, Unit *unit) {
    if (!unit->is_queued)
        vec_push(&context->waiting, unit);
    unit->is_queued = true;
}

void write_cell(Context *context, Cell *cell, const Fact *fact) {
    if (!add_fact(context, &cell->fact, fact) || cell->is_queued ||
        !(cell->escapes || cell->feeds.count || cell->readers.count))
        return;
    cell->is_queued = true;
    vec_push(&context->grown, cell);
}

const Fact *read_cell(Cell *cell, Unit *reader) {
    if (!cell->readers.count || vec_last(&cell->readers) != reader)
        vec_push(&cell->readers, reader);
    return &cell->fact;
}

void feed_cell(Context *context, Cell *source, Cell *target) {
    vec_push(&source->feeds, target);
    write_cell(context, target, &source->fact);
}

// A reader that still depends on the cell will read it again, so the list starts afresh.
void spread_cell(Context *context, Cell *cell) {
    Fact fact = cell->fact;
    cell->is_queued = false;
    if (cell->escapes)
        escape_fact(context, &fact);
    for (uint32_t i = 0; i < cell->feeds.count; i++)
        write_cell(context, cell->feeds.items[i], &fact);
    vec_each (reader, &cell->readers)
        queue_unit(context, *reader);
    cell->readers.count = 0;
}

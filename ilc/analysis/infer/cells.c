// Passes a shared fact on to the cells and methods that depend on it.
#include "ilc/analysis/infer/internal.h"

void queue_callable(Inference *inference, Callable *callable) {
    if (!callable->is_queued)
        vec_push(&inference->waiting, callable);
    callable->is_queued = true;
}

void write_cell(Inference *inference, Cell *cell, const Fact *fact) {
    if (!add_fact(inference, &cell->fact, fact) || cell->is_queued ||
        !(cell->escapes || cell->feeds.count || cell->readers.count))
        return;
    cell->is_queued = true;
    vec_push(&inference->grown, cell);
}

const Fact *read_cell(Cell *cell, Callable *reader) {
    if (!cell->readers.count || vec_last(&cell->readers) != reader)
        vec_push(&cell->readers, reader);
    return &cell->fact;
}

void feed_cell(Inference *inference, Cell *source, Cell *target) {
    vec_push(&source->feeds, target);
    write_cell(inference, target, &source->fact);
}

// A reader that still depends on the cell will read it again, so the list starts afresh.
void spread_cell(Inference *inference, Cell *cell) {
    Fact fact = cell->fact;
    cell->is_queued = false;
    if (cell->escapes)
        escape_fact(inference, &fact);
    for (uint32_t i = 0; i < cell->feeds.count; i++)
        write_cell(inference, cell->feeds.items[i], &fact);
    vec_each (reader, &cell->readers)
        queue_callable(inference, *reader);
    cell->readers.count = 0;
}

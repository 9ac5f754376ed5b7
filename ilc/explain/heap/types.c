#include "ilc/explain/answer.h"
#include "ilc/explain/heap/heap.h"
#include "ilc/explain/heap/snapshot.h"
#include "support/map.h"

typedef struct {
    int64_t count, own, retained;
} Amounts;

typedef struct {
    const char *name;
    Amounts old, new;
} Row;

// Types are matched by name, so the snapshots may come from different builds.
typedef struct {
    Arena arena;
    VEC(Row) rows;
    Map numbers;
    Row total;
} Table;

static Amounts *amounts_of(Table *table, const char *name, bool is_old) {
    MapValue *number = map_at(&table->numbers, key_of_text(name, 0));
    if (!number->number) {
        vec_push(&table->rows, (Row){.name = arena_format(&table->arena, "%s", name)});
        number->number = table->rows.count;
    }
    Row *row = &table->rows.items[number->number - 1];
    return is_old ? &row->old : &row->new;
}

static void add_amounts(Amounts *sum, Amounts more) {
    *sum = (Amounts){sum->count + more.count, sum->own + more.own, sum->retained + more.retained};
}

static void add_snapshot(Table *table, const char *path, bool is_old) {
    Snapshot snapshot = snapshot_read(path);
    Amounts *types = allocate(snapshot.type_count + 1, sizeof *types);
    uint64_t *retained = snapshot_retained_by(&snapshot, snapshot.types, snapshot.type_count + 1);
    for (DepNode object = 1; object <= snapshot.links.node_count; object++)
        add_amounts(&types[snapshot.types[object]], (Amounts){1, (int64_t)snapshot.sizes[object], 0});
    for (uint32_t type = 0; type <= snapshot.type_count; type++) {
        types[type].retained = (int64_t)retained[type];
        add_amounts(is_old ? &table->total.old : &table->total.new, types[type]);
        if (types[type].count)
            add_amounts(amounts_of(table, snapshot_type_name(&snapshot, type), is_old), types[type]);
    }
    free(retained);
    free(types);
    snapshot_free(&snapshot);
}

// With one snapshot, everything has grown from nothing.
static Amounts growth_of(const Row *row) {
    return (Amounts){row->new.count - row->old.count, row->new.own - row->old.own,
                     row->new.retained - row->old.retained};
}

static int most_retaining_first(const void *left, const void *right) {
    int64_t first = growth_of(left).retained, second = growth_of(right).retained;
    return first == second ? strcmp(((const Row *)left)->name, ((const Row *)right)->name) : first < second ? 1 : -1;
}

// Types whose own bytes grew come first. A collection that holds leaked objects retains more too, but is not the leak.
static int most_grown_first(const void *left, const void *right) {
    bool first = growth_of(left).own > 0, second = growth_of(right).own > 0;
    return first == second ? most_retaining_first(left, right) : first ? -1 : 1;
}

static json_t *describe_row(const Row *row, bool compares) {
    Amounts growth = growth_of(row);
    json_t *object = json_pack("{ss sI sI sI}", "name", row->name, "count", (json_int_t)row->new.count, "own",
                               (json_int_t)row->new.own, "retained", (json_int_t)row->new.retained);
    if (compares)
        json_object_update_new(object,
                               json_pack("{sI sI sI}", "count_change", (json_int_t)growth.count, "own_change",
                                         (json_int_t)growth.own, "retained_change", (json_int_t)growth.retained));
    return object;
}

static json_t *describe_table(Table *table, bool compares, uint32_t top) {
    json_t *answer = answer_new(), *rows = json_array();
    json_int_t count = 0;
    vec_sort(&table->rows, compares ? most_grown_first : most_retaining_first);
    vec_each (row, &table->rows)
        if (memcmp(&row->old, &row->new, sizeof row->old) != 0 && count++ < top)
            json_array_append_new(rows, describe_row(row, compares));
    json_object_update_new(answer, json_pack("{sI sI}", "objects", (json_int_t)table->total.new.count, "bytes",
                                             (json_int_t)table->total.new.own));
    if (compares)
        json_object_update_new(answer,
                               json_pack("{sI sI}", "objects_change", (json_int_t)growth_of(&table->total).count,
                                         "bytes_change", (json_int_t)growth_of(&table->total).own));
    json_object_update_new(answer, json_pack("{sI so}", "type_count", count, "types", rows));
    return answer;
}

static void print_types(const json_t *answer, bool compares) {
    static const TableColumn amounts[] = {{"COUNT", "count", SHOW_NUMBER},
                                          {"OWN", "own", SHOW_NUMBER},
                                          {"RETAINED", "retained", SHOW_NUMBER},
                                          {"TYPE", "name", SHOW_TEXT},
                                          {0}};
    static const TableColumn changes[] = {
        {"NOW", "count", SHOW_NUMBER},      {"COUNT", "count_change", SHOW_CHANGE},
        {"OWN", "own_change", SHOW_CHANGE}, {"RETAINED", "retained_change", SHOW_CHANGE},
        {"TYPE", "name", SHOW_TEXT},        {0}};
    Digits objects = digits(number_at(answer, "objects")), bytes = digits(number_at(answer, "bytes"));
    if (compares)
        print_line("%s objects (%s) take %s bytes (%s).", objects.text,
                   signed_digits(number_at(answer, "objects_change")).text, bytes.text,
                   signed_digits(number_at(answer, "bytes_change")).text);
    else
        print_line("%s objects take %s bytes.", objects.text, bytes.text);
    const json_t *rows = json_object_get(answer, "types");
    if (json_array_size(rows))
        print_blank_line();
    print_table(rows, compares ? changes : amounts);
    print_rest(json_array_size(rows), number_at(answer, "type_count"));
}

void answer_heap_types(const Options *options) {
    Table table = {0};
    bool compares = options->operands.count > 1;
    if (compares)
        add_snapshot(&table, options->operands.items[0], true);
    add_snapshot(&table, vec_last(&options->operands), false);
    json_t *answer = describe_table(&table, compares, options->top);
    if (options->json)
        answer_print(answer);
    else
        print_types(answer, compares);
    json_decref(answer);
    vec_free(&table.rows);
    map_free(&table.numbers);
    arena_free(&table.arena);
}

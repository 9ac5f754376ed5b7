// `ilc diff`. A node is known by its kind and its name; those that share both count as one.
#include "ilc/driver/console.h"
#include "ilc/explain/answer.h"
#include "ilc/explain/explain.h"
#include "ilc/explain/map_reader.h"

enum { OLD, NEW, SIDES };

typedef struct {
    const char *kind, *name;
    int64_t lengths[SIDES];
    bool is_in[SIDES];
} Entry;

typedef struct {
    VEC(Entry) entries;
    Map numbers;
} Tally;

typedef struct {
    Arena arena;
    Tally nodes, kinds;
    int64_t totals[SIDES];
    int side; // being read
} Comparison;

static void count_in(Comparison *comparison, Tally *tally, const char *kind, const char *name, int64_t length) {
    MapValue *number = map_at(&tally->numbers, key_of_text(name, key_of_text(kind, 0).first));
    if (!number->number) {
        vec_push(&tally->entries, (Entry){.kind = arena_format(&comparison->arena, "%s", kind),
                                          .name = arena_format(&comparison->arena, "%s", name)});
        number->number = tally->entries.count;
    }
    Entry *entry = &tally->entries.items[number->number - 1];
    entry->lengths[comparison->side] += length;
    entry->is_in[comparison->side] = true;
}

// A method that is inlined everywhere has shrunk to nothing; it has not gone.
static void add_node(void *context, const char *kind, const char *name, uint64_t length) {
    Comparison *comparison = context;
    kind = same_text(kind, "InlinedMethod") || same_text(kind, "DeferredMethod") ? "MethodCode" : kind;
    count_in(comparison, &comparison->nodes, kind, name, (int64_t)length);
    count_in(comparison, &comparison->kinds, kind, "", (int64_t)length);
    comparison->totals[comparison->side] += (int64_t)length;
}

typedef enum { GREW, SHRANK, CAME, WENT, STAYED } Change;
static const char *const change_keys[] = {"grew", "shrank", "came", "went"};
static const char *const change_titles[] = {"Grew", "Shrank", "Came", "Went"};

static int64_t growth_of(const Entry *entry) {
    return entry->lengths[NEW] - entry->lengths[OLD];
}

static Change change_of(const Entry *entry) {
    if (entry->is_in[OLD] != entry->is_in[NEW])
        return entry->is_in[NEW] ? CAME : WENT;
    return growth_of(entry) > 0 ? GREW : growth_of(entry) < 0 ? SHRANK : STAYED;
}

static int most_changed_first(const void *left, const void *right) {
    const Entry *first = left, *second = right;
    int64_t one = llabs(growth_of(first)), other = llabs(growth_of(second));
    int order = one == other ? strcmp(first->name, second->name) : one < other ? 1 : -1;
    return order ? order : strcmp(first->kind, second->kind);
}

static json_t *describe_entry(const Entry *entry) {
    return json_pack("{ss ss sI sI sI}", "kind", entry->kind, "name", entry->name, "old",
                     (json_int_t)entry->lengths[OLD], "new", (json_int_t)entry->lengths[NEW], "change",
                     (json_int_t)growth_of(entry));
}

static json_t *describe_change(const Tally *tally, Change change, uint32_t top) {
    json_t *rows = json_array();
    json_int_t count = 0, bytes = 0;
    vec_each (entry, &tally->entries) {
        if (change_of(entry) != change)
            continue;
        if (count++ < top)
            json_array_append_new(rows, describe_entry(entry));
        bytes += growth_of(entry);
    }
    return json_pack("{sI sI so}", "count", count, "change", bytes, "nodes", rows);
}

static json_t *describe_comparison(Comparison *comparison, uint32_t top) {
    vec_sort(&comparison->nodes.entries, most_changed_first);
    vec_sort(&comparison->kinds.entries, most_changed_first);
    json_t *answer = answer_new(), *kinds = json_array();
    json_object_set_new(answer, "old", json_integer(comparison->totals[OLD]));
    json_object_set_new(answer, "new", json_integer(comparison->totals[NEW]));
    json_object_set_new(answer, "change", json_integer(comparison->totals[NEW] - comparison->totals[OLD]));
    json_int_t kind_count = 0;
    vec_each (entry, &comparison->kinds.entries) {
        if (growth_of(entry) && kind_count++ < top) {
            json_array_append_new(kinds, describe_entry(entry));
            json_object_del(json_array_get(kinds, json_array_size(kinds) - 1), "name");
        }
    }
    json_object_set_new(answer, "kind_count", json_integer(kind_count));
    json_object_set_new(answer, "kinds", kinds);
    for (Change change = GREW; change < STAYED; change++)
        json_object_set_new(answer, change_keys[change], describe_change(&comparison->nodes, change, top));
    return answer;
}

static void print_comparison(const json_t *answer) {
    static const TableColumn columns[] = {{"CHANGE", "change", SHOW_CHANGE}, {"OLD", "old", SHOW_NUMBER},
                                          {"NEW", "new", SHOW_NUMBER},       {"KIND", "kind", SHOW_TEXT},
                                          {"NAME", "name", SHOW_TEXT},       {0}};
    print_line("From %s to %s bytes: %s.", digits(number_at(answer, "old")).text, digits(number_at(answer, "new")).text,
               number_at(answer, "change") ? signed_digits(number_at(answer, "change")).text : "no change in all");
    if (json_array_size(json_object_get(answer, "kinds")))
        print_blank_line();
    print_table(json_object_get(answer, "kinds"), columns);
    print_rest(json_array_size(json_object_get(answer, "kinds")), number_at(answer, "kind_count"));
    for (Change change = GREW; change < STAYED; change++) {
        const json_t *part = json_object_get(answer, change_keys[change]), *nodes = json_object_get(part, "nodes");
        int64_t count = number_at(part, "count");
        if (!count)
            continue;
        print_blank_line();
        print_line("%s: %s node%s, %s bytes", change_titles[change], digits(count).text, count == 1 ? "" : "s",
                   signed_digits(number_at(part, "change")).text);
        print_table(nodes, columns);
        print_rest(json_array_size(nodes), count);
    }
}

static void free_tally(Tally *tally) {
    vec_free(&tally->entries);
    map_free(&tally->numbers);
}

void answer_diff(const Options *options) {
    Comparison comparison = {0};
    for (; comparison.side < SIDES; comparison.side++) {
        const char *path = options->operands.items[comparison.side];
        const char *fault = map_read(&comparison.arena, path, add_node, &comparison);
        if (fault)
            console_fail(EXIT_BAD_INPUT, "%s: %s", path, fault);
    }
    json_t *answer = describe_comparison(&comparison, options->top);
    (options->json ? answer_print : print_comparison)(answer);
    json_decref(answer);
    free_tally(&comparison.nodes);
    free_tally(&comparison.kinds);
    arena_free(&comparison.arena);
}

// `ilc size`, and the limit that --max-size sets.
#include "ilc/driver/console.h"
#include "ilc/explain/answer.h"
#include "ilc/explain/explain.h"
#include "ilc/explain/match.h"

typedef VEC(const Part *) Parts;

// ---- Groups

static const char *assembly_of(const Part *part) {
    return part->assembly;
}

static const char *namespace_of(const Part *part) {
    if (!part->symbol)
        return part->assembly;
    return *part->namespace_name ? part->namespace_name : "(no namespace)";
}

static const char *type_of(const Part *part) {
    return part->symbol ? part->type : part->assembly;
}

static const char *generic_of(const Part *part) {
    return part->generic ? part->generic : "(not generic)";
}

static const struct {
    const char *key, *title;
    const char *(*group_of)(const Part *part);
} groupings[] = {{"assemblies", "ASSEMBLY", assembly_of},
                 {"namespaces", "NAMESPACE", namespace_of},
                 {"types", "TYPE", type_of},
                 {"generics", "GENERIC DEFINITION", generic_of}};

typedef struct {
    const char *name;
    uint64_t bytes, parts;
} Group;

static int largest_group_first(const void *left, const void *right) {
    const Group *first = left, *second = right;
    return first->bytes == second->bytes ? strcmp(first->name, second->name) : first->bytes < second->bytes ? 1 : -1;
}

static void add_group(json_t *rows, Group group) {
    json_array_append_new(rows, json_pack("{so sI sI}", "name", text_value(group.name), "bytes",
                                          (json_int_t)group.bytes, "parts", (json_int_t)group.parts));
}

// The rows add up to the total: a last one holds all that `top` leaves out.
static json_t *list_groups(const Parts *parts, const char *(*group_of)(const Part *), uint32_t top) {
    VEC(Group) groups = {0};
    Map numbers = {0};
    vec_reserve(&groups, 1);
    vec_each (part, parts) {
        if (!(*part)->own)
            continue;
        MapValue *number = map_at(&numbers, key_of_text(group_of(*part), 0));
        if (!number->number) {
            vec_push(&groups, (Group){.name = group_of(*part)});
            number->number = groups.count;
        }
        groups.items[number->number - 1].bytes += (*part)->own;
        groups.items[number->number - 1].parts++;
    }
    vec_sort(&groups, largest_group_first);
    json_t *rows = json_array();
    Text name = {0};
    text_format(&name, "(%s more)", digits((int64_t)groups.count - top).text);
    Group rest = {.name = name.items};
    for (uint32_t i = 0; i < groups.count; i++) {
        if (i < top) {
            add_group(rows, groups.items[i]);
        } else {
            rest.bytes += groups.items[i].bytes;
            rest.parts += groups.items[i].parts;
        }
    }
    if (rest.parts)
        add_group(rows, rest);
    vec_free(&name);
    vec_free(&groups);
    map_free(&numbers);
    return rows;
}

static void print_groups(json_t *rows, const char *title, int64_t file_size) {
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        json_object_set_new(row, "share",
                            json_sprintf("%.1f%%", 100 * (double)number_at(row, "bytes") / (double)file_size));
    }
    print_table(rows, (TableColumn[]){{"BYTES", "bytes", SHOW_NUMBER},
                                      {"SHARE", "share", SHOW_NUMBER},
                                      {"PARTS", "parts", SHOW_NUMBER},
                                      {title, "name", SHOW_TEXT},
                                      {0}});
}

// ---- Nodes

static int most_retaining_first(const void *left, const void *right) {
    const Part *first = *(const Part *const *)left, *second = *(const Part *const *)right;
    if (first->retained != second->retained)
        return first->retained < second->retained ? 1 : -1;
    return (first > second) - (first < second);
}

static json_t *list_nodes(Parts *parts, uint32_t top) {
    vec_sort(parts, most_retaining_first);
    json_t *rows = json_array();
    for (uint32_t i = 0; i < parts->count && i < top; i++) {
        const Part *part = parts->items[i];
        json_t *row =
            json_pack("{so ss so sI sI}", "name", text_value(part->name), "kind", part->kind, "assembly",
                      text_value(part->assembly), "own", (json_int_t)part->own, "retained", (json_int_t)part->retained);
        if (part->symbol && part->symbol->ir.name)
            json_object_set_new(row, "symbol", text_value(part->symbol->ir.name));
        json_array_append_new(rows, row);
    }
    return rows;
}

// A type, a namespace or an assembly stands for all that it holds.
static MatchRank rank_part(Query *query, const Part *part) {
    MatchRank ranks[] = {
        query_match(query, part->name), query_match(query, part->type), query_match_plain(query, part->assembly),
        part->symbol && part->symbol->ir.name ? query_match_plain(query, part->symbol->ir.name) : MATCH_NONE};
    MatchRank best = MATCH_NONE;
    for (size_t i = 0; i < COUNT_OF(ranks); i++)
        best = ranks[i] > best ? ranks[i] : best;
    return best > MATCH_WITHIN ? MATCH_WITHIN : best;
}

static _Noreturn void fail_to_find(const Ledger *ledger, Query *query, const char *name) {
    Text message = {0};
    text_format(&message, "%s: nothing in the executable has this name", name);
    vec_each (part, &ledger->parts)
        query_consider(query, part->name);
    query_add_nearest(query, &message);
    console_fail(EXIT_BAD_INPUT, "%s", message.items);
}

// The parts that match the name best, or all of them if it is NULL.
static Parts select_parts(const Ledger *ledger, const char *name) {
    Query *query = query_new(name ? name : "");
    MatchRank best = MATCH_PARTIAL;
    Parts parts = {0};
    vec_each (part, &ledger->parts) {
        MatchRank rank = name ? rank_part(query, part) : MATCH_WHOLE;
        if (rank > best) {
            best = rank;
            parts.count = 0;
        }
        if (rank == best)
            vec_push(&parts, part);
    }
    if (!parts.count)
        fail_to_find(ledger, query, name);
    query_free(query);
    return parts;
}

// ---- Answers

static json_t *describe_sizes(const Ledger *ledger, const char *name, uint32_t top) {
    Parts parts = select_parts(ledger, name);
    uint64_t bytes = 0;
    vec_each (part, &parts)
        bytes += (*part)->own;
    json_t *answer = answer_new();
    json_object_set_new(answer, "file_size", json_integer((json_int_t)ledger->file_size));
    json_object_set_new(answer, "bytes", json_integer((json_int_t)bytes));
    for (size_t i = 0; i < COUNT_OF(groupings); i++)
        json_object_set_new(answer, groupings[i].key, list_groups(&parts, groupings[i].group_of, top));
    json_object_set_new(answer, "node_count", json_integer(parts.count));
    json_object_set_new(answer, "nodes", list_nodes(&parts, top));
    vec_free(&parts);
    return answer;
}

// A table with one row would only repeat the total.
static void print_sizes(const json_t *answer) {
    for (size_t i = 0; i < COUNT_OF(groupings); i++) {
        json_t *rows = json_object_get(answer, groupings[i].key);
        if (json_array_size(rows) > 1) {
            print_blank_line();
            print_groups(rows, groupings[i].title, number_at(answer, "file_size"));
        }
    }
    print_blank_line();
    const json_t *nodes = json_object_get(answer, "nodes");
    print_table(nodes, (TableColumn[]){{"RETAINED", "retained", SHOW_NUMBER},
                                       {"OWN", "own", SHOW_NUMBER},
                                       {"KIND", "kind", SHOW_TEXT},
                                       {"NAME", "name", SHOW_TEXT},
                                       {0}});
    print_rest(json_array_size(nodes), number_at(answer, "node_count"));
}

void answer_size(const Options *options, const Ledger *ledger) {
    const char *name = options->operands.count ? options->operands.items[0] : NULL;
    json_t *answer = describe_sizes(ledger, name, options->top);
    if (options->json) {
        answer_print(answer);
    } else {
        Digits total = digits((int64_t)ledger->file_size);
        if (name)
            print_line("What matches %s takes %s of the executable's %s bytes.", name,
                       digits(number_at(answer, "bytes")).text, total.text);
        else
            print_line("The executable has %s bytes.", total.text);
        print_sizes(answer);
    }
    json_decref(answer);
}

void check_size(const Options *options, const Ledger *ledger) {
    enum { LARGEST = 8 }; // rows in each table: fewer than `ilc size` shows, since this goes into a build's log
    if (!options->max_size || ledger->file_size <= options->max_size)
        return;
    print_to_errors();
    print_line("The largest parts of the executable:");
    print_sizes(describe_sizes(ledger, NULL, LARGEST));
    print_blank_line();
    console_fail(EXIT_BAD_INPUT, "%s: the executable would have %s bytes, %s more than --max-size allows",
                 options->input, digits((int64_t)ledger->file_size).text,
                 digits((int64_t)(ledger->file_size - options->max_size)).text);
}

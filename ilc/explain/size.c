// `ilc size`, and the limit that --max-size sets.
#include "ilc/driver/console.h"
#include "ilc/explain/explain.h"
#include "ilc/explain/savings.h"

// ---- Groups

static Word package_of(const Part *part) {
    return part->package;
}

static Word assembly_of(const Part *part) {
    return part->assembly;
}

static Word namespace_of(const Part *part) {
    return part->node ? part->namespace_name : part->assembly;
}

static Word type_of(const Part *part) {
    return part->node ? part->type : part->assembly;
}

static Word generic_of(const Part *part) {
    return part->generic;
}

typedef struct {
    const char *key, *title;
    Word (*group_of)(const Part *part);
    const char *nameless; // stands for the empty word
} Grouping;

static const Grouping groupings[] = {{"packages", "PACKAGE", package_of, ""},
                                     {"assemblies", "ASSEMBLY", assembly_of, ""},
                                     {"namespaces", "NAMESPACE", namespace_of, "(no namespace)"},
                                     {"types", "TYPE", type_of, ""},
                                     {"generics", "GENERIC DEFINITION", generic_of, "(not generic)"}};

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
static json_t *list_groups(const Dossier *dossier, const Parts *parts, const Grouping *grouping, uint32_t top) {
    VEC(Group) groups = {0};
    Map numbers = {0};
    vec_reserve(&groups, 1);
    vec_each (part, parts) {
        if (!(*part)->own)
            continue;
        Word word = grouping->group_of(*part);
        MapValue *number = map_at(&numbers, key_of(NULL, word));
        if (!number->number) {
            vec_push(&groups, (Group){.name = word ? word_text(dossier, word) : grouping->nameless});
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

// Puts the row's origin into one cell.
static void show_origin(json_t *row) {
    Text from = {0};
    add_short_place(&from, json_object_get(row, "origin"));
    json_object_set_new(row, "from", take_text(&from));
}

static void print_groups(json_t *rows, const char *title, int64_t file_size) {
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        json_object_set_new(row, "share",
                            json_sprintf("%.1f%%", 100 * (double)number_at(row, "bytes") / (double)file_size));
        show_origin(row);
    }
    print_table(rows, (TableColumn[]){{"BYTES", "bytes", SHOW_NUMBER},
                                      {"SHARE", "share", SHOW_NUMBER},
                                      {"PARTS", "parts", SHOW_NUMBER},
                                      {"RETAINED", "retained", SHOW_NUMBER},
                                      {"FROM", "from", SHOW_TEXT},
                                      {title, "name", SHOW_TEXT},
                                      {0}});
}

// ---- Nodes

typedef struct {
    uint64_t retained;
    uint32_t turn;
    const Part *part;
} Ranked;

static int most_retaining_first(const void *left, const void *right) {
    const Ranked *first = left, *second = right;
    if (first->retained != second->retained)
        return first->retained < second->retained ? 1 : -1;
    if (first->turn != second->turn)
        return first->turn < second->turn ? -1 : 1;
    return (first->part > second->part) - (first->part < second->part);
}

static void sort_parts(const Weights *weights, Parts *parts) {
    VEC(Ranked) ranked = {0};
    vec_each (part, parts)
        vec_push(&ranked, (Ranked){part_retained(weights, *part), weights->chains->paths.turn[(*part)->node], *part});
    vec_sort(&ranked, most_retaining_first);
    for (uint32_t i = 0; i < ranked.count; i++)
        parts->items[i] = ranked.items[i].part;
    vec_free(&ranked);
}

static json_t *list_nodes(const Weights *weights, const Parts *parts, uint32_t top, bool has_origins) {
    const Dossier *dossier = weights->chains->dossier;
    json_t *rows = json_array();
    for (uint32_t i = 0; i < parts->count && i < top; i++) {
        const Part *part = parts->items[i];
        json_t *row =
            json_pack("{so ss so sI sI}", "name", text_value(word_text(dossier, part->name)), "kind",
                      word_text(dossier, part->kind), "assembly", text_value(word_text(dossier, part->assembly)), "own",
                      (json_int_t)part->own, "retained", (json_int_t)part_retained(weights, part));
        if (part->symbol)
            json_object_set_new(row, "symbol", text_value(word_text(dossier, part->symbol)));
        const DepEdge *origin = has_origins ? chains_origin(weights->chains, part->node) : NULL;
        if (origin)
            json_object_set_new(row, "origin", origin_describe(weights->chains, origin));
        json_array_append_new(rows, row);
    }
    return rows;
}

static void print_nodes(json_t *rows) {
    for (size_t i = 0; i < json_array_size(rows); i++)
        show_origin(json_array_get(rows, i));
    print_table(rows, (TableColumn[]){{"RETAINED", "retained", SHOW_NUMBER},
                                      {"OWN", "own", SHOW_NUMBER},
                                      {"FROM", "from", SHOW_TEXT},
                                      {"KIND", "kind", SHOW_TEXT},
                                      {"NAME", "name", SHOW_TEXT},
                                      {0}});
}

// A type, a namespace or an assembly stands for all that it holds.
static MatchRank rank_part(const Dossier *dossier, Query *query, const Part *part) {
    if (query_match_plain(query, word_text(dossier, part->package)) == MATCH_WHOLE)
        return MATCH_WITHIN;
    const struct {
        Word name;
        bool is_plain;
    } names[] = {{part->assembly, true}, {part->type, false}, {part->name, false}, {part->symbol, true}};
    MatchRank best = MATCH_NONE;
    for (size_t i = 0; i < COUNT_OF(names) && best < MATCH_WITHIN; i++) {
        const char *name = word_text(dossier, names[i].name);
        MatchRank rank = names[i].is_plain ? query_match_plain(query, name) : query_match(query, name);
        best = rank > best ? rank : best;
    }
    return best > MATCH_WITHIN ? MATCH_WITHIN : best;
}

static _Noreturn void fail_to_find(const Weights *weights, Query *query, const char *name) {
    const Dossier *dossier = weights->chains->dossier;
    Text message = {0};
    text_format(&message, "%s: nothing in the executable has this name", name);
    vec_each (part, &dossier->parts)
        if (part_retained(weights, part))
            query_consider(query, word_text(dossier, part->name));
    query_add_nearest(query, &message);
    console_fail(EXIT_BAD_INPUT, "%s", message.items);
}

// Of the parts that retain anything, those that match the name best, or all if it is NULL.
static Parts select_parts(const Weights *weights, const char *name) {
    const Dossier *dossier = weights->chains->dossier;
    Query *query = query_new(name ? name : "");
    MatchRank best = MATCH_PARTIAL;
    Parts parts = {0};
    vec_each (part, &dossier->parts) {
        if (!part_retained(weights, part))
            continue;
        MatchRank rank = name ? rank_part(dossier, query, part) : MATCH_WHOLE;
        if (rank > best) {
            best = rank;
            parts.count = 0;
        }
        if (rank == best)
            vec_push(&parts, part);
    }
    if (!parts.count)
        fail_to_find(weights, query, name);
    query_free(query);
    return parts;
}

// ---- Answers

static json_t *describe_sizes(const Compilation *compilation, const Dossier *dossier, const char *name, uint32_t top) {
    Chains chains = chains_find(dossier, compilation);
    Weights weights = weights_find(&chains);
    Parts parts = select_parts(&weights, name);
    uint64_t bytes = 0;
    vec_each (part, &parts)
        bytes += (*part)->own;
    json_t *answer = answer_new();
    json_object_set_new(answer, "file_size", json_integer((json_int_t)dossier->summary.file_size));
    json_object_set_new(answer, "bytes", json_integer((json_int_t)bytes));
    for (size_t i = 0; i < COUNT_OF(groupings); i++)
        json_object_set_new(answer, groupings[i].key, list_groups(dossier, &parts, &groupings[i], top));
    sort_parts(&weights, &parts);
    json_object_set_new(answer, "node_count", json_integer(parts.count));
    json_object_set_new(answer, "nodes", list_nodes(&weights, &parts, top, false));
    Parts causes = distinct_causes(&weights, &parts, top);
    json_object_set_new(answer, "causes", list_nodes(&weights, &causes, top, true));
    if (!name)
        json_object_set_new(answer, "savings",
                            savings_describe(&weights, json_object_get(answer, "packages"), &causes));
    vec_free(&causes);
    vec_free(&parts);
    weights_free(&weights);
    chains_free(&chains);
    return answer;
}

// A table with one row would only repeat the total. The nodes that match a name are all listed if they are few.
static void print_sizes(const json_t *answer, bool has_name) {
    for (size_t i = 0; i < COUNT_OF(groupings); i++) {
        json_t *rows = json_object_get(answer, groupings[i].key);
        if (json_array_size(rows) > 1) {
            print_blank_line();
            print_groups(rows, groupings[i].title, number_at(answer, "file_size"));
        }
    }
    print_blank_line();
    json_t *nodes = json_object_get(answer, "nodes"), *causes = json_object_get(answer, "causes");
    if (!json_array_size(causes) || (has_name && (int64_t)json_array_size(nodes) == number_at(answer, "node_count"))) {
        print_nodes(nodes);
        print_rest(json_array_size(nodes), number_at(answer, "node_count"));
    } else {
        print_nodes(causes);
    }
    savings_print(json_object_get(answer, "savings"));
}

void answer_size(const Compilation *compilation, const Dossier *dossier) {
    const Options *options = &compilation->options;
    const char *name = options->operands.count ? options->operands.items[0] : NULL;
    json_t *answer = describe_sizes(compilation, dossier, name, options->top);
    if (options->json) {
        answer_print(answer);
    } else {
        Digits total = digits((int64_t)dossier->summary.file_size);
        if (name)
            print_line("What matches %s takes %s of the executable's %s bytes.", name,
                       digits(number_at(answer, "bytes")).text, total.text);
        else
            print_line("The executable has %s bytes.", total.text);
        print_sizes(answer, name != NULL);
    }
    json_decref(answer);
}

void check_size(const Compilation *compilation, const Dossier *dossier) {
    enum { LARGEST = 8 }; // rows in each table: fewer than `ilc size` shows, since this goes into a build's log
    const Options *options = &compilation->options;
    uint64_t size = dossier->summary.file_size;
    if (!options->max_size || size <= options->max_size)
        return;
    print_to_errors();
    print_line("The largest parts of the executable:");
    print_sizes(describe_sizes(compilation, dossier, NULL, LARGEST), false);
    print_blank_line();
    console_fail(EXIT_BAD_INPUT, "%s: the executable would have %s bytes, %s more than --max-size allows",
                 options->input, digits((int64_t)size).text, digits((int64_t)(size - options->max_size)).text);
}

// --report: the page in page/, with the program's data in place of its marker. The data is JSON, deflated, in Base64.
//
// A row stands for a part of the executable, or for a step of the chain to one. Rows come in the order of their
// distance from the root, and refer to each other, to groups and to words by their index; -1 is none.
#include <errno.h>
#include <resolv.h>
#include <zlib.h>

#include "ilc/driver/console.h"
#include "ilc/explain/chains.h"
#include "ilc/explain/explain.h"

enum {
    NONE = -1,
    COMPRESSION_LEVEL = 4 // below zlib's default of 6, since the user waits for the page
};

extern const char page_template[]; // the build makes it from page/
static const char MARKER[] = "%DATA%";

typedef struct {
    Chains chains;
    Text rows; // as JSON; there are too many to hold as values
    int row_count;
    int *row_of; // by node
    json_t *groups, *words;
    Map group_numbers, word_numbers;
} Page;

static int word_number(Page *page, const char *word) {
    MapValue *number = map_at(&page->word_numbers, key_of_text(word, 0));
    if (!number->number) {
        json_array_append_new(page->words, text_value(word));
        number->number = json_array_size(page->words);
    }
    return (int)number->number - 1;
}

static int group_number(Page *page, int parent, const char *name) {
    MapValue *number = map_at(&page->group_numbers, key_of_text(name, (uint64_t)parent));
    if (!number->number) {
        json_array_append_new(page->groups, json_pack("[o i]", text_value(name), parent));
        number->number = json_array_size(page->groups);
    }
    return (int)number->number - 1;
}

static int group_of(Page *page, const Part *part) {
    int group = group_number(page, NONE, part->assembly);
    if (*part->namespace_name)
        group = group_number(page, group, part->namespace_name);
    return group_number(page, group, part->definition);
}

static int append_json(const char *bytes, size_t size, void *text) {
    text_add_bytes(text, bytes, size);
    return 0;
}

// Its name, kind, group, own size, retained size, source, condition, reason and source line.
static void add_row(Page *page, const Part *part, const json_t *step, const DepEdge *edge) {
    json_t *row =
        json_pack("[o i i I I i i i i]", text_value(part ? part->name : text_at(step, "name")),
                  word_number(page, part ? part->kind : text_at(step, "kind")), part ? group_of(page, part) : NONE,
                  (json_int_t)(part ? part->own : 0), (json_int_t)(part ? part->retained : 0),
                  edge ? page->row_of[edge->source] : NONE, edge ? page->row_of[edge->condition] : NONE,
                  word_number(page, text_at(step, "reason")), word_number(page, text_at(step, "source")));
    text_add(&page->rows, page->row_count++ ? "," : "");
    json_dump_callback(row, append_json, &page->rows, JSON_COMPACT);
    json_decref(row);
}

static void add_chained_rows(Page *page, const Part *const *parts) {
    const Chains *chains = &page->chains;
    bool *is_needed = allocate(chains->links.node_count + 1, sizeof *is_needed);
    for (uint32_t turn = chains->paths.count - 1; turn > 0; turn--) {
        DepNode node = chains->paths.order[turn];
        const DepEdge *edge = chains_last_edge(chains, node);
        if (is_needed[node] || parts[node])
            is_needed[node] = is_needed[edge->source] = is_needed[edge->condition] = true;
    }
    page->row_of[0] = NONE;
    for (uint32_t turn = 1; turn < chains->paths.count; turn++) {
        DepNode node = chains->paths.order[turn];
        if (!is_needed[node])
            continue;
        json_t *step = chains_last_step(chains, node);
        page->row_of[node] = page->row_count;
        add_row(page, parts[node], step, chains_last_edge(chains, node));
        json_decref(step);
    }
    free(is_needed);
}

static bool has_chain(const Page *page, const Part *part) {
    return part->symbol && world_has(&page->chains.world, part->symbol);
}

static void add_rows(Page *page, const Ledger *ledger) {
    size_t room = (size_t)page->chains.links.node_count + 1;
    const Part **parts = (const Part **)allocate(room, sizeof(Part *)); // by node
    page->row_of = allocate(room, sizeof(int));
    vec_each (part, &ledger->parts)
        if (has_chain(page, part))
            parts[world_node(&page->chains.world, part->symbol)] = part;
    add_chained_rows(page, parts);
    vec_each (part, &ledger->parts)
        if (!has_chain(page, part))
            add_row(page, part, NULL, NULL);
    free((void *)parts);
    free(page->row_of);
}

// An array of two: the rows, and an object with the rest.
static Text gather_data(const Compilation *compilation, const Ledger *ledger) {
    Page page = {
        .chains = chains_find(compilation, compilation->inferred), .groups = json_array(), .words = json_array()};
    text_add(&page.rows, "[[");
    add_rows(&page, ledger);
    text_add(&page.rows, "],");
    json_t *rest = json_pack("{so so so}", "program", text_value(compilation->program->name), "groups", page.groups,
                             "words", page.words);
    json_dump_callback(rest, append_json, &page.rows, JSON_COMPACT);
    text_add(&page.rows, "]");
    json_decref(rest);
    chains_free(&page.chains);
    map_free(&page.group_numbers);
    map_free(&page.word_numbers);
    return page.rows;
}

static char *encode(const Text *data) {
    uLongf size = compressBound(data->count);
    Bytef *deflated = allocate(size, 1);
    size_t room = size / 3 * 4 + sizeof "====";
    char *encoded = allocate(room, 1);
    if (compress2(deflated, &size, (const Bytef *)data->items, data->count, COMPRESSION_LEVEL) != Z_OK ||
        b64_ntop(deflated, size, encoded, room) < 0)
        internal_error("cannot encode the report's data");
    free(deflated);
    return encoded;
}

void write_page(const Compilation *compilation, const Ledger *ledger, const char *path) {
    console_begin_phase("report");
    Text data = gather_data(compilation, ledger);
    char *encoded = encode(&data);
    const char *marker = strstr(page_template, MARKER);
    FILE *file = fopen(path, "we");
    if (!file ||
        fprintf(file, "%.*s%s%s", (int)(marker - page_template), page_template, encoded, marker + strlen(MARKER)) < 0 ||
        fclose(file) != 0)
        console_fail(EXIT_BAD_INPUT, "%s: cannot write: %s", compilation->options.report, strerror(errno));
    console_end_phase("%u bytes of data", data.count);
    free(encoded);
    vec_free(&data);
}

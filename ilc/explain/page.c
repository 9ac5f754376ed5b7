// --report: the page in page/, with the program's data in place of its two markers. Each holds text, deflated, in
// Base64: the first JSON, and the second the rows' names, one on each line. Browsers read one long list of numbers and
// one long text much faster than a value for each row.
//
// A row stands for a part of the executable, or for a step of the chain to one. Rows come in the order of their
// distance from the root, and refer to each other, to groups and to words by their index; -1 is none.
#include <errno.h>
#include <inttypes.h>
#include <resolv.h>
#include <zlib.h>

#include "ilc/driver/console.h"
#include "ilc/explain/causes.h"
#include "ilc/explain/explain.h"

enum {
    NONE = -1,
    COMPRESSION_LEVEL = 4 // below zlib's default of 6, since the user waits for the page
};

extern const char page_template[]; // the build makes it from page/

typedef struct {
    const Dossier *dossier;
    Chains chains;
    Weights weights;
    Text numbers, names; // of the rows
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

static int group_number(Page *page, int parent, Word name) {
    MapValue *number = map_at(&page->group_numbers, (Key){name, (uint64_t)parent});
    if (!number->number) {
        json_array_append_new(page->groups, json_pack("[o i]", text_value(word_text(page->dossier, name)), parent));
        number->number = json_array_size(page->groups);
    }
    return (int)number->number - 1;
}

static int group_of(Page *page, const Part *part) {
    int group = group_number(page, NONE, part->assembly);
    if (part->namespace_name)
        group = group_number(page, group, part->namespace_name);
    return group_number(page, group, part->definition);
}

static int append_json(const char *bytes, size_t size, void *text) {
    text_add_bytes(text, bytes, size);
    return 0;
}

static void add_name(Page *page, const char *name) {
    uint32_t start = page->names.count;
    text_add(&page->names, name);
    for (char *next = page->names.items + start; (next = strchr(next, '\n'));)
        *next = ' ';
    text_add(&page->names, "\n");
}

// Either may be NULL. model.js lists the numbers.
static void add_row(Page *page, const Part *part, const DepEdge *edge) {
    const Dossier *dossier = page->dossier;
    json_t *line = json_object();
    if (edge)
        add_edge_line(line, &page->chains, edge);
    add_name(page, edge ? node_name(dossier, edge->target) : word_text(dossier, part->name));
    const char *kind = edge ? kind_name(dossier->nodes.items[edge->target].kind) : word_text(dossier, part->kind);
    text_format(&page->numbers, "%s%d,%d,%" PRIu64 ",%" PRIu64 ",%d,%d,%d,%d,%d", page->row_count++ ? "," : "",
                word_number(page, kind), part ? group_of(page, part) : NONE, part ? part->own : 0,
                part ? part_retained(&page->weights, part) : 0, edge ? page->row_of[edge->source] : NONE,
                edge ? page->row_of[edge->condition] : NONE, word_number(page, edge ? edge->reason : ""),
                word_number(page, text_at(line, "source")), edge && is_users_to_change(dossier, edge));
    json_decref(line);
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
        page->row_of[node] = page->row_count;
        add_row(page, parts[node], chains_last_edge(chains, node));
    }
    free(is_needed);
}

static void add_rows(Page *page) {
    size_t room = (size_t)page->chains.links.node_count + 1;
    const Part **parts = (const Part **)allocate(room, sizeof(Part *)); // by node
    page->row_of = allocate(room, sizeof(int));
    vec_each (part, &page->dossier->parts)
        if (part->node && part_retained(&page->weights, part))
            parts[part->node] = part;
    add_chained_rows(page, parts);
    vec_each (part, &page->dossier->parts)
        if (!part->node)
            add_row(page, part, NULL);
    free((void *)parts);
    free(page->row_of);
}

// The numbers become an array of two: themselves, and an object with the rest.
static void fill_page(Page *page, const char *program) {
    text_add(&page->numbers, "[[");
    text_add(&page->names, "");
    add_rows(page);
    text_add(&page->numbers, "],");
    json_t *rest =
        json_pack("{so so so}", "program", text_value(program), "groups", page->groups, "words", page->words);
    json_dump_callback(rest, append_json, &page->numbers, JSON_COMPACT);
    text_add(&page->numbers, "]");
    json_decref(rest);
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

// Writes the template up to the marker, and the data in its place. Gives what follows.
static const char *write_up_to(FILE *file, const char *template, const char *marker, Text *data) {
    const char *place = strstr(template, marker);
    char *encoded = encode(data);
    (void)fprintf(file, "%.*s%s", (int)(place - template), template, encoded);
    free(encoded);
    vec_free(data);
    return place + strlen(marker);
}

void write_page(const Compilation *compilation, const Dossier *dossier, const char *path) {
    console_begin_phase("report");
    Page page = {dossier, chains_find(dossier, compilation), .groups = json_array(), .words = json_array()};
    page.weights = weights_find(&page.chains);
    fill_page(&page, compilation->program->name);
    FILE *file = fopen(path, "we");
    if (file) {
        const char *rest = write_up_to(file, page_template, "%DATA%", &page.numbers);
        (void)fputs(write_up_to(file, rest, "%NAMES%", &page.names), file);
    }
    if (!file || ferror(file) || fclose(file) != 0)
        console_fail(EXIT_BAD_INPUT, "%s: cannot write: %s", compilation->options.report, strerror(errno));
    console_end_phase("%d rows", page.row_count);
    weights_free(&page.weights);
    chains_free(&page.chains);
    map_free(&page.group_numbers);
    map_free(&page.word_numbers);
}

// Nothing is built to find a saving. What a change takes from the graph is added up, and the shares below are fitted to
// builds of six programs, from a hello to a web service. docs/explaining.md compares estimates with builds.
#include "ilc/explain/savings.h"

#include "ilc/explain/trials.h"

enum {
    MOST_SAVINGS = 5,
    MOST_LINES = 2,      // of the program, among those
    SMALLEST_SHARE = 200 // a change must save half a percent of the file
};

// -Os saves a share of the code that was compiled for speed. With an engine it leaves to that all that is not known to
// run, and so saves a share of the code beyond what every such program keeps.
static const double SAVED_OF_FAST_CODE = 0.7, SAVED_WITH_ENGINE = 0.7, KEPT_WITH_ENGINE = 1.2e6;
// Without an engine the nodes grow by this share, since all of them are compiled and reflection needs metadata.
static const double GROWTH_WITHOUT_ENGINE = 0.25;

typedef struct {
    const char *kind, *change;
    uint64_t bytes;
    bool is_estimate;
} Saving;

static const char LINE[] = "line";

// What a trial leaves out: a line of the program, or the package of a row.
typedef struct {
    const DepEdge *line;
    json_t *row;
    DepNode entry;
} Subject;

typedef struct {
    const Weights *weights;
    const Dossier *dossier;
    Trials trials;
    Subject subjects[MOST_TRIALS];
    uint64_t removed[MOST_TRIALS]; // by trial: the own bytes of the nodes that go
    double overhead;               // each byte of a node brings so many in all, with its share of tables and symbols
    VEC(Saving) savings;
    Arena arena;
} Advisor;

static const char *text_of(const Advisor *advisor, Word word) {
    return word_text(advisor->dossier, word);
}

static void propose(Advisor *advisor, const char *kind, double bytes, bool is_estimate, const char *change) {
    if (bytes * SMALLEST_SHARE >= (double)advisor->dossier->summary.file_size)
        vec_push(&advisor->savings, (Saving){kind, change, (uint64_t)bytes, is_estimate});
}

// Of the parts that are no nodes, under a heading, and in a group that starts with this.
static uint64_t bytes_under(const Advisor *advisor, const char *heading, const char *group) {
    uint64_t bytes = 0;
    vec_each (part, &advisor->dossier->parts)
        if (!part->node && same_text(text_of(advisor, part->assembly), heading) &&
            starts_with(text_of(advisor, part->type), group))
            bytes += part->own;
    return bytes;
}

static uint64_t symbol_bytes(const Advisor *advisor) {
    return bytes_under(advisor, HEADING_FORMAT, ".symtab") + bytes_under(advisor, HEADING_FORMAT, ".strtab") +
           bytes_under(advisor, HEADING_FORMAT, ".debug");
}

// In which the engine finds what the executable holds.
static uint64_t directory_bytes(const Advisor *advisor) {
    return bytes_under(advisor, HEADING_TABLES, "ilc_directory");
}

static uint64_t embedded_bytes(const Advisor *advisor, Word package) {
    uint64_t bytes = 0;
    vec_each (part, &advisor->dossier->parts)
        bytes += !part->node && part->package == package ? part->own : 0;
    return bytes;
}

// ---- Changes to the graph

static void run_trials(Advisor *advisor) {
    const Weights *weights = advisor->weights;
    trials_run(&advisor->trials);
    for (DepNode node = 1; node < advisor->dossier->nodes.count; node++)
        for (uint64_t gone = weights->own[node] ? ~advisor->trials.survivors[node] : 0; gone; gone &= gone - 1)
            advisor->removed[__builtin_ctzll(gone)] += weights->own[node];
}

static void propose_features(Advisor *advisor) {
    for (uint32_t i = 0; i < advisor->dossier->suppositions.count; i++) {
        const char *setting = text_of(advisor, advisor->dossier->suppositions.items[i].setting);
        double bytes = (double)advisor->removed[i] * advisor->overhead;
        if (same_text(setting, "System.Globalization.Invariant=true")) // the graph has no native code
            bytes += (double)bytes_under(advisor, "libSystem.Globalization.Native.a", "");
        propose(advisor, "feature", bytes, true, arena_format(&advisor->arena, "--feature %s", setting));
    }
}

static const char *state_place(Advisor *advisor, const DepEdge *edge) {
    json_t *place = origin_describe(advisor->weights->chains, edge);
    Text text = {0};
    text_add(&text, *text_at(place, "source") ? "at " : "in ");
    add_short_place(&text, place);
    json_decref(place);
    return text_finish(&text, &advisor->arena);
}

// The first node of the package's that a chain reaches by way of its code, or none if it is no package.
static DepNode entry_of(const Advisor *advisor, const char *package) {
    const Chains *chains = advisor->weights->chains;
    bool *is_member = allocate(advisor->dossier->assemblies.count, sizeof *is_member), has_members = false;
    for (uint32_t i = 0; i < advisor->dossier->assemblies.count; i++) {
        const Assembly *assembly = &advisor->dossier->assemblies.items[i];
        is_member[i] = assembly->role == ROLE_PACKAGE && same_text(text_of(advisor, assembly->package), package);
        has_members |= is_member[i];
    }
    DepNode entry = 0;
    for (uint32_t turn = 1; has_members && turn < chains->paths.count && !entry; turn++) {
        const Node *node = &advisor->dossier->nodes.items[chains->paths.order[turn]];
        if (is_member[node->assembly] && node->kind == SYMBOL_CODE)
            entry = chains->paths.order[turn];
    }
    free(is_member);
    return entry;
}

// The lines of the program that lead to the largest causes.
static void try_lines(Advisor *advisor, const Parts *causes) {
    enum { MOST_TRIED = 8 };
    Map seen = {0};
    vec_each (cause, causes) {
        const DepEdge *edge = chains_origin(advisor->weights->chains, (*cause)->node);
        if (seen.count < MOST_TRIED && edge && node_assembly(advisor->dossier, edge->source)->role == ROLE_OWN &&
            !node_is(advisor->dossier, edge->target, NODE_IS_DOOR) && !map_at(&seen, key_of(edge, 0))->number++)
            advisor->subjects[trials_drop_edge(&advisor->trials, edge)].line = edge;
    }
    map_free(&seen);
}

static void try_packages(Advisor *advisor, json_t *packages) {
    for (size_t i = 0; i < json_array_size(packages) && advisor->trials.count < MOST_TRIALS; i++) {
        json_t *row = json_array_get(packages, i);
        DepNode entry = entry_of(advisor, text_at(row, "name"));
        if (entry)
            advisor->subjects[trials_drop_package(&advisor->trials, node_assembly(advisor->dossier, entry)->package)] =
                (Subject){.row = row, .entry = entry};
    }
}

// A line that takes most of the program with it is what the program is for.
static void propose_line(Advisor *advisor, const DepEdge *edge, uint64_t removed) {
    if (removed > advisor->weights->retained[0] / 2)
        return;
    Text change = {0};
    text_add(&change, "do without ");
    add_short_node_name(&change, advisor->dossier, edge->target);
    text_format(&change, " %s", state_place(advisor, edge));
    propose(advisor, LINE, (double)removed * advisor->overhead, true, text_finish(&change, &advisor->arena));
}

static void describe_package(Advisor *advisor, Subject package, uint64_t removed) {
    const Chains *chains = advisor->weights->chains;
    uint64_t embedded = embedded_bytes(advisor, node_assembly(advisor->dossier, package.entry)->package);
    json_object_set_new(package.row, "retained", json_integer((json_int_t)(removed + embedded)));
    const DepEdge *origin = chains_origin(chains, package.entry);
    if (origin)
        json_object_set_new(package.row, "origin", origin_describe(chains, origin));
}

static void weigh_changes(Advisor *advisor, json_t *packages, const Parts *causes) {
    try_lines(advisor, causes);
    try_packages(advisor, packages);
    run_trials(advisor);
    propose_features(advisor);
    for (uint32_t trial = 0; trial < advisor->trials.count; trial++) {
        Subject subject = advisor->subjects[trial];
        if (subject.line)
            propose_line(advisor, subject.line, advisor->removed[trial]);
        else if (subject.row)
            describe_package(advisor, subject, advisor->removed[trial]);
    }
}

// ---- Changes to the build

static DepNode find_door(const Advisor *advisor) {
    for (DepNode node = 1; node < advisor->dossier->nodes.count; node++)
        if (node_is(advisor->dossier, node, NODE_IS_DOOR) && node_is(advisor->dossier, node, NODE_IS_PRESENT) &&
            same_text(node_name(advisor->dossier, node), "Ilc.Dynamic.Code()"))
            return node;
    return 0;
}

// A door's own edge tells what needs it, and may leave the class library; its origin tells where to look.
static const char *state_door(Advisor *advisor, DepNode door) {
    const char *goal = "do without the engine";
    const Chains *chains = advisor->weights->chains;
    const DepEdge *edge = chains_last_edge(chains, door), *origin = chains_origin(chains, door);
    if (advisor->dossier->nodes.items[edge->source].kind == NODE_SETTING)
        return arena_format(&advisor->arena, "%s: leave out %s", goal, node_name(advisor->dossier, edge->source));
    const char *place = origin && origin != edge ? state_place(advisor, origin) : NULL;
    return arena_format(&advisor->arena, "%s: the code %s %s%s%s", goal, state_place(advisor, edge), edge->reason,
                        place ? ", reached " : "", place ? place : "");
}

static void propose_builds(Advisor *advisor) {
    const Dossier *dossier = advisor->dossier;
    uint64_t code = 0;
    for (DepNode node = 1; node < dossier->nodes.count; node++) {
        bool is_code = dossier->nodes.items[node].kind == SYMBOL_CODE && !node_is(dossier, node, NODE_IS_STUB);
        code += is_code ? advisor->weights->own[node] : 0;
    }
    DepNode door = find_door(advisor);
    double for_size = door ? ((double)code - KEPT_WITH_ENGINE) * SAVED_WITH_ENGINE
                           : (double)dossier->summary.fast_size * SAVED_OF_FAST_CODE;
    if (dossier->summary.level != LEVEL_SIZE && dossier->summary.level != LEVEL_NONE)
        propose(advisor, "level", for_size, true, "-Os, which makes it slower");
    propose(advisor, "symbols", (double)symbol_bytes(advisor), false,
            "leave out the symbols, with --strip or --split-debug");
    uint64_t engine = bytes_under(advisor, HEADING_ENGINE, "") + bytes_under(advisor, HEADING_EMBEDDED, "") +
                      directory_bytes(advisor);
    if (door)
        propose(advisor, "engine", (double)engine - (double)advisor->weights->retained[0] * GROWTH_WITHOUT_ENGINE, true,
                state_door(advisor, door));
}

// ---- The answer

static int largest_first(const void *left, const void *right) {
    const Saving *first = left, *second = right;
    return first->bytes == second->bytes  ? strcmp(first->change, second->change)
           : first->bytes < second->bytes ? 1
                                          : -1;
}

// An estimate keeps two digits, since the others would only look exact.
static uint64_t rounded(uint64_t bytes) {
    uint64_t unit = 1;
    while (bytes / unit >= 100)
        unit *= 10;
    return (bytes + unit / 2) / unit * unit;
}

json_t *savings_describe(const Weights *weights, json_t *packages, const Parts *causes) {
    Advisor advisor = {weights, weights->chains->dossier, .trials = trials_begin(weights->chains)};
    uint64_t shared = bytes_under(&advisor, HEADING_TABLES, "names and lines") +
                      bytes_under(&advisor, HEADING_TABLES, "unwind") +
                      bytes_under(&advisor, HEADING_TABLES, "padding") + bytes_under(&advisor, HEADING_FORMAT, ".rel") +
                      symbol_bytes(&advisor) + directory_bytes(&advisor);
    advisor.overhead = 1 + (double)shared / (double)(weights->retained[0] + 1);
    weigh_changes(&advisor, packages, causes);
    propose_builds(&advisor);
    vec_sort(&advisor.savings, largest_first);
    json_t *rows = json_array();
    for (uint32_t i = 0, lines = 0; i < advisor.savings.count && json_array_size(rows) < MOST_SAVINGS; i++) {
        Saving saving = advisor.savings.items[i];
        if (saving.kind == LINE && ++lines > MOST_LINES)
            continue;
        json_array_append_new(rows, json_pack("{ss so sI sb}", "kind", saving.kind, "change", text_value(saving.change),
                                              "bytes",
                                              (json_int_t)(saving.is_estimate ? rounded(saving.bytes) : saving.bytes),
                                              "estimate", saving.is_estimate));
    }
    trials_free(&advisor.trials);
    vec_free(&advisor.savings);
    arena_free(&advisor.arena);
    return rows;
}

void savings_print(const json_t *savings) {
    if (!json_array_size(savings))
        return;
    json_t *rows = json_deep_copy(savings);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        json_object_set_new(row, "basis",
                            json_string(json_is_true(json_object_get(row, "estimate")) ? "estimate" : "counted"));
    }
    print_blank_line();
    print_line("The changes that would save most. Their savings overlap, and only a build can confirm an estimate:");
    print_blank_line();
    print_table(rows, (TableColumn[]){{"SAVES", "bytes", SHOW_NUMBER},
                                      {"BASIS", "basis", SHOW_TEXT},
                                      {"CHANGE", "change", SHOW_TEXT},
                                      {0}});
    json_decref(rows);
}

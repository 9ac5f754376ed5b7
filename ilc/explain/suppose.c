// Finds what each feature switch that is not set would cut from the graph. The methods that read the switch are
// imported again, once with each of its values. An edge goes with one value if only the other mentions its target.
#include "ilc/driver/console.h"
#include "ilc/explain/dossier.h"
#include "ilc/explain/subjects.h"
#include "ilc/front/import/survey.h"

// Of one switch. The bound keeps a build from importing a whole program twice more.
enum { MOST_READERS = 200 };

typedef struct {
    const char *name;
    Nodes readers;         // its properties, and then the methods whose code may depend on them
    Map mentions;          // by subject and reader: a bit for each value with which the reader mentions it
    VEC(uint32_t) cuts[2]; // by value
} Switch;
typedef VEC(Switch) SwitchList;

typedef struct {
    Dossier *dossier;
    Compilation *compilation;
    SwitchList switches;
    uint64_t *read;   // by node: a bit for each switch that it is a reader of
    uint64_t *passed; // the same, for those readers whose result may be a constant
} Supposing;

static void add_reader(Supposing *supposing, uint32_t index, DepNode node) {
    Switch *feature = &supposing->switches.items[index];
    const Symbol *symbol = supposing->dossier->symbols.items[node];
    uint64_t bit = UINT64_C(1) << index;
    if (supposing->read[node] & bit || feature->readers.count == MOST_READERS || !symbol || symbol->kind != SYMBOL_CODE)
        return;
    supposing->read[node] |= bit;
    vec_push(&feature->readers, node);
    const Signature *signature = method_signature(symbol->method);
    if (!signature->has_this && !signature->params.count && signature->result->kind == TYPE_BOOL)
        supposing->passed[node] |= bit;
}

static void find_switches(Supposing *supposing) {
    enum { MOST_SWITCHES = 16 }; // each takes two of the 64 trials that trials.h has
    Compilation *compilation = supposing->compilation;
    Dossier *dossier = supposing->dossier;
    compilation->supposed_switch = NULL;
    Imports *all_set = suppose_switch(compilation, true);
    for (DepNode node = 1; node < dossier->nodes.count; node++) {
        const Symbol *symbol = dossier->symbols.items[node];
        if (!node_is(dossier, node, NODE_IS_PRESENT) || symbol->kind != SYMBOL_CODE ||
            !(symbol->method->attributes & METHOD_STATIC) || !starts_with(symbol->method->name, "get_"))
            continue;
        const char *name = survey_switch(all_set, symbol);
        if (!name || inputs_knob(&compilation->inputs, name) || switches_vary(&compilation->switches, name))
            continue;
        uint32_t index = 0;
        while (index < supposing->switches.count && !same_text(supposing->switches.items[index].name, name))
            index++;
        if (index == MOST_SWITCHES)
            continue;
        if (index == supposing->switches.count)
            vec_push(&supposing->switches, (Switch){.name = arena_format(&compilation->arena, "%s", name)});
        add_reader(supposing, index, node);
    }
    imports_free(all_set);
}

// A property that only passes a switch on is folded too, and so may be one that passes that on.
static void find_readers(Supposing *supposing) {
    enum { LEVELS = 2 };
    for (int level = 0; level < LEVELS; level++)
        vec_each (edge, &supposing->dossier->edges)
            for (uint64_t bits = supposing->passed[edge->target]; bits; bits &= bits - 1)
                add_reader(supposing, (uint32_t)__builtin_ctzll(bits), edge->source);
}

// Sets a bit for the value under the reader and each subject that it then mentions.
static void note_mentions(Map *mentions, Imports *imports, DepNode reader, Method *method, bool value) {
    Failure failure;
    IrFunction *body = import_method(imports, method, &failure);
    if (!body)
        return;
    vec_each (instr, &body->instrs) {
        const IrValue *values = ir_values(body, instr);
        for (uint32_t i = 0; i < instr->value_count; i++)
            if (ir_symbol_of(body, values[i]))
                map_at(mentions, key_of(symbol_from_ir(ir_symbol_of(body, values[i]))->subject, reader))->number |=
                    1U << value;
        if (instr->op == IR_VIRTUAL || instr->op == IR_IS_INSTANCE)
            map_at(mentions, key_of(instr->handle, reader))->number |= 1U << value;
    }
    ir_free_function(body);
}

static void import_readers(Supposing *supposing, Switch *feature) {
    supposing->compilation->supposed_switch = feature->name;
    for (int value = 0; value < 2; value++) {
        Imports *imports = suppose_switch(supposing->compilation, value);
        vec_each (reader, &feature->readers)
            note_mentions(&feature->mentions, imports, *reader, supposing->dossier->symbols.items[*reader]->method,
                          value);
        imports_free(imports);
    }
}

static void find_cuts(Supposing *supposing) {
    const Dossier *dossier = supposing->dossier;
    for (uint32_t i = 0; i < dossier->edges.count; i++) {
        const DepEdge *edge = &dossier->edges.items[i];
        for (uint64_t bits = supposing->read[edge->source]; bits; bits &= bits - 1) {
            Switch *feature = &supposing->switches.items[__builtin_ctzll(bits)];
            const Symbol *target = dossier->symbols.items[edge->target];
            uint64_t values = map_get(&feature->mentions, key_of(target->subject, edge->source)).number;
            for (int value = 0; value < 2; value++)
                if (values == 1U << !value)
                    vec_push(&feature->cuts[value], i);
        }
    }
}

static void try_switches(void *context) {
    Supposing *supposing = context;
    find_switches(supposing);
    find_readers(supposing);
    vec_each (feature, &supposing->switches)
        import_readers(supposing, feature);
    find_cuts(supposing);
}

static void add_supposition(Dossier *dossier, Switch *feature, bool value) {
    Text setting = {0};
    text_format(&setting, "%s=%s", feature->name, value ? "true" : "false");
    vec_push(&dossier->suppositions,
             (Supposition){dossier_add_text(dossier, setting.items), dossier->cuts.count, feature->cuts[value].count});
    vec_each (cut, &feature->cuts[value])
        vec_push(&dossier->cuts, *cut);
    vec_free(&setting);
}

void dossier_add_suppositions(Dossier *dossier, Compilation *compilation) {
    console_begin_phase("suppose");
    Supposing supposing = {dossier, compilation, .read = allocate(dossier->nodes.count, sizeof(uint64_t)),
                           .passed = allocate(dossier->nodes.count, sizeof(uint64_t))};
    failure_try(try_switches, &supposing, NULL); // damaged metadata that the build never read costs only advice
    vec_each (feature, &supposing.switches) {
        for (int value = 0; value < 2; value++) {
            if (feature->cuts[value].count)
                add_supposition(dossier, feature, value);
            vec_free(&feature->cuts[value]);
        }
        vec_free(&feature->readers);
        map_free(&feature->mentions);
    }
    console_end_phase("%u feature switches could be set", supposing.switches.count);
    vec_free(&supposing.switches);
    free(supposing.read);
    free(supposing.passed);
}

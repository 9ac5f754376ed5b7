// Searches backwards from the definition, through whatever else is absent and would have needed it. The search ends at
// a method of the program that mentions one of these and still does not need it, which is usually a folded branch.
// If there is none, the answer is the nearest thing that nothing mentions.
//
// What even the marked world lacks is explained in that world, which is closer to the source. What only flow inference
// dropped is explained in the inferred world, by way of other things that it dropped.
#include "ilc/explain/absence.h"

#include "ilc/explain/dispatch_facts.h"
#include "ilc/front/import/survey.h"
#include "ilc/front/types/names.h"

// Both bound the time to answer for something that much of the class library mentions. Past either, the answer is the
// best so far. A survey imports a method again, to see what became of one mention in it.
enum { MOST_LEADS = 5000, MOST_SURVEYS = 20 };

// Something absent that would have brought in what was asked about.
typedef struct {
    Symbol *symbol;
    uint32_t previous; // the lead that this one would have brought in
    json_t *reason;
} Lead;

typedef struct {
    Absences *absences;
    const Compilation *compilation;
    const Catalog *marked, *catalog; // the second is of the world in which to explain
    VEC(Lead) leads;
    Map seen;
    uint32_t current;
    Text text; // of the reason being written
} Search;

static bool is_inferred(const Search *search) {
    return search->catalog != search->marked;
}

static void follow(Search *search, Symbol *definition) {
    if (is_inferred(search) && !catalog_instance(search->marked, definition))
        return;
    if (!map_at(&search->seen, key_of(definition, 0))->number++)
        vec_push(&search->leads, (Lead){.symbol = definition, .previous = search->current});
}

static void say(Search *search, const char *before, const Symbol *symbol, const char *after) {
    text_add(&search->text, before);
    name_symbol(&search->text, symbol);
    text_add(&search->text, after);
}

static json_t *conclude(Search *search, const char *cause) {
    Lead *lead = &search->leads.items[search->current];
    lead->reason = subject_describe(lead->symbol);
    json_object_set_new(lead->reason, "cause", json_string(cause));
    json_object_set_new(lead->reason, "text", take_text(&search->text));
    return lead->reason;
}

static Symbol *code(Method *method) {
    return symbol_for_method(SYMBOL_CODE, method);
}

static const char *verb_for(const Symbol *symbol) {
    if (symbol->kind == SYMBOL_CONSTRUCTED)
        return "construct";
    return subject_method(symbol) ? "call" : "use";
}

// ---- Methods of the program that mention it

static const char *say_branch(Search *search, const FoldedBranch *branch) {
    if (branch->feature) {
        text_format(&search->text, ", but only in a branch that the feature switch %s rules out", branch->feature);
        return "feature switch";
    }
    if (is_inferred(search)) {
        text_add(&search->text, ", but only in a branch that flow inference finds is never taken");
        if (branch->tested)
            say(search, ", given ", branch->tested, "");
        return "inferred";
    }
    text_add(&search->text, ", but only in a branch that is folded: ");
    if (branch->tested)
        say(search, "its condition, on ", branch->tested, ", is known while compiling");
    else
        text_add(&search->text, "its condition is known while compiling");
    return "folded branch";
}

static const char *say_fate(Search *search, Fate fate, const FoldedBranch *branch) {
    static const struct {
        const char *cause, *text;
    } fates[] = {
        [FATE_LIVE] = {"resolved", ", but ilc settles that while compiling, and no need of it is left"},
        [FATE_FAILED] = {"caller throws", ", but cannot be compiled, and only throws"},
        [FATE_REPLACED] = {"caller replaced", ", but ilc has a body of its own for that method"},
    };
    if (fate == FATE_FOLDED)
        return say_branch(search, branch);
    if (branch->feature) {
        text_format(&search->text, ", but the feature switch %s fixes its value", branch->feature);
        return "feature switch";
    }
    if (is_inferred(search)) {
        text_add(&search->text, ", but flow inference finds that it can do without");
        return "inferred";
    }
    text_add(&search->text, fates[fate].text);
    return fates[fate].cause;
}

typedef struct {
    Imports *imports;
    const IrFunction *body;
    uint32_t offset;
    Fate fate;
    FoldedBranch branch;
} LiveMention;

static void find_fate(void *context) {
    LiveMention *live = context;
    live->fate = survey_fate(live->imports, live->body, live->offset, &live->branch);
}

static bool is_telling(const LiveMention *live) {
    return live->fate != FATE_LIVE || live->branch.feature;
}

// Looks for a method of the program that mentions the symbol. One where the mention was folded away explains more than
// one where it was merely resolved at compile time, so it is preferred. The result has no body if there is none.
static LiveMention find_live_mention(Search *search, Symbol *symbol) {
    MentionList mentions = mentions_of(&search->absences->mentions, symbol);
    LiveMention best = {0};
    uint32_t tries = 0;
    vec_each (mention, &mentions) {
        const Symbol *user = catalog_instance(search->catalog, code(mention->method));
        if (!user || world_is_deferred(search->catalog->world, user->method) || is_telling(&best) ||
            ++tries > MOST_SURVEYS)
            continue;
        LiveMention live = {search->compilation->imports, world_body(search->catalog->world, user->method),
                            mention->offset, .fate = FATE_FAILED};
        failure_try(find_fate, &live, NULL);
        best = !best.body || is_telling(&live) ? live : best;
    }
    return best;
}

static void explain_live_mention(Search *search, Symbol *symbol, const LiveMention *live) {
    const Symbol *user = symbol_from_ir(live->body->symbol);
    say(search, "", user, " ");
    text_add(&search->text, verb_for(symbol));
    say(search, "s ", symbol, "");
    json_t *reason = conclude(search, say_fate(search, live->fate, &live->branch));
    add_source_line(reason, live->imports, user->method, live->offset);
    if (live->branch.feature)
        json_object_set_new(reason, "feature", text_value(live->branch.feature));
}

// The graph has no edges from a method that is left to the engine, so what that mentions may run all the same.
static bool explain_deferred_mention(Search *search, Symbol *symbol) {
    MentionList mentions = mentions_of(&search->absences->mentions, symbol);
    vec_each (mention, &mentions) {
        const Symbol *user = catalog_instance(search->catalog, code(mention->method));
        if (!user || !world_is_deferred(search->catalog->world, user->method))
            continue;
        say(search, "", user, " ");
        text_add(&search->text, verb_for(symbol));
        say(search, "s ", symbol,
            ", but is left to the engine, which compiles it and what it needs when they first run");
        add_source_line(conclude(search, "left to the engine"), search->compilation->imports, user->method,
                        mention->offset);
        return true;
    }
    return false;
}

// ---- Methods that would have needed it

// Adds the methods that mention the symbol to the leads, and gives their number.
static uint32_t follow_users(Search *search, Symbol *symbol, Symbol **last) {
    MentionList mentions = mentions_of(&search->absences->mentions, symbol);
    uint32_t count = 0;
    *last = NULL;
    vec_each (mention, &mentions) {
        Symbol *user = code(mention->method);
        if (user == symbol || user == *last)
            continue;
        follow(search, user);
        *last = user;
        count++;
    }
    return count;
}

static void explain_by_users(Search *search, Symbol *symbol) {
    Symbol *user;
    uint32_t count = follow_users(search, symbol, &user);
    if (count > 1)
        text_format(&search->text, "The %u methods that %s ", count, verb_for(symbol));
    else
        text_format(&search->text, count ? "The only method that %ss " : "No method %ss ", verb_for(symbol));
    say(search, "", symbol, count > 1 ? " are pruned too" : "");
    if (count == 1)
        say(search, " is ", user, ", which is pruned");
    conclude(search, count ? "no caller left" : "never mentioned");
}

// ---- Overrides

// The method in which the shortest chain to a symbol of the marked world last ran, or NULL.
static const Symbol *last_method(const Absences *absences, const Symbol *symbol) {
    const World *world = absences->compilation->marked;
    uint32_t count;
    const DepEdge *edges = dep_edges(world->graph, &count);
    DepNode node = world_node(world, symbol);
    do {
        node = edges[absences->links.edges[absences->paths.link[node]]].source;
        symbol = dep_subject(world->graph, node);
    } while (node && symbol->kind != SYMBOL_CODE);
    return symbol;
}

static void say_call(Search *search, Method *selector) {
    const Symbol *use = symbol_for_method(SYMBOL_VIRTUAL_USE, selector);
    const Symbol *caller = last_method(search->absences, use);
    say(search, "", use, " is called");
    if (caller)
        say(search, " in ", caller, "");
}

static void follow_slots(Search *search, const DispatchFacts *facts) {
    vec_each (slot, &facts->slots) {
        Symbol *use = symbol_for_method(SYMBOL_VIRTUAL_USE, (*slot)->definition);
        if (mentions_of(&search->absences->mentions, use).count)
            follow(search, use);
    }
}

static const char *say_failed_condition(Search *search, Method *method, const DispatchFacts *facts) {
    Symbol *owner = symbol_for_type(SYMBOL_CONSTRUCTED, method->owner);
    if (!facts->constructed && !(method->attributes & METHOD_STATIC)) {
        bool is_abstract = method->owner->attributes & TYPE_ABSTRACT;
        say(search, is_abstract ? "No subtype of " : "", owner,
            is_abstract ? " is constructed" : " is never constructed");
        if (facts->called && !is_inferred(search)) {
            text_add(&search->text, ", although ");
            say_call(search, facts->called);
        } else if (!facts->called) {
            say(search, ", and nothing calls ", code(facts->slots.items[0]), "");
        }
        if (!is_abstract)
            follow(search, owner);
        return "never constructed";
    }
    if (!facts->called) {
        say(search, "Nothing calls ", code(facts->slots.items[0]), "");
        if (facts->constructed)
            say(search, ", although ", symbol_for_type(SYMBOL_TYPE, facts->constructed), " is constructed");
        follow_slots(search, facts);
        return "never called";
    }
    if (!facts->is_target || !facts->constructed) {
        say_call(search, facts->called);
        text_add(&search->text, ", but every constructed type that it can be called on runs another method");
        return "overridden";
    }
    say(search, "", symbol_for_type(SYMBOL_TYPE, facts->constructed), " is constructed, but flow inference finds that");
    say(search, " no such object reaches a call of ", code(facts->called), "");
    return "never reaches the call";
}

static bool explain_override(Search *search, Symbol *symbol) {
    DispatchFacts facts = dispatch_facts(search->marked->world, symbol->method);
    if (is_inferred(search))
        facts.constructed = constructed_subtype(search->catalog->world, symbol->method->owner);
    bool is_override = facts.slots.count;
    if (is_override) {
        conclude(search, say_failed_condition(search, symbol->method, &facts));
        follow_users(search, symbol, &(Symbol *){NULL});
    }
    vec_free(&facts.slots);
    return is_override;
}

// ---- The search

static bool is_used_outside(Search *search, Field *field, const Method *method) {
    if (!(field->attributes & FIELD_STATIC))
        return false;
    MentionList mentions = mentions_of(&search->absences->mentions, symbol_for_field(field));
    vec_each (mention, &mentions)
        if (mention->method != method)
            return true;
    return false;
}

static bool explain_early_run(Search *search, Symbol *symbol) {
    if (symbol->kind != SYMBOL_CODE || !same_text(symbol->method->name, ".cctor"))
        return false;
    const Preinit *preinit = search->compilation->preinit;
    const Type *owner = symbol->method->owner;
    bool has_run = preinit_has_run(preinit, symbol->method->owner);
    vec_each (other, &search->marked->world->symbols) {
        Type *type = subject_type(*other);
        has_run = has_run || (type && type->definition == owner && preinit_has_run(preinit, type));
    }
    if (has_run) {
        say(search, "", symbol, " ran at compile time, and only its results are kept");
        conclude(search, "ran at compile time");
    }
    return has_run;
}

static bool explain_static_constructor(Search *search, Symbol *symbol) {
    if (!same_text(symbol->method->name, ".cctor"))
        return false;
    say(search, "Nothing in the program makes ", symbol_for_type(SYMBOL_TYPE, symbol->method->owner),
        " initialise its statics");
    conclude(search, "never initialised");
    FieldList fields = type_fields(symbol->method->owner);
    for (uint32_t i = 0; i < fields.count; i++)
        if (is_used_outside(search, fields.items[i], symbol->method))
            follow(search, symbol_for_field(fields.items[i]));
    return true;
}

// Answers whether the search can end here.
static bool explain_lead(Search *search) {
    Symbol *symbol = search->leads.items[search->current].symbol;
    LiveMention live = find_live_mention(search, symbol);
    if (!(live.body && is_telling(&live)) && explain_deferred_mention(search, symbol))
        return true;
    if (live.body) {
        explain_live_mention(search, symbol, &live);
        return is_telling(&live) || symbol->kind != SYMBOL_VIRTUAL_USE; // that call may concern other types
    }
    if (explain_early_run(search, symbol))
        return true;
    if (symbol->kind != SYMBOL_CODE ||
        !(explain_static_constructor(search, symbol) || explain_override(search, symbol)))
        explain_by_users(search, symbol);
    return false;
}

// Gives the lead at which the answer ends.
static uint32_t run_search(Search *search) {
    uint32_t dead_end = UINT32_MAX;
    for (; search->current < search->leads.count && search->current < MOST_LEADS; search->current++) {
        uint32_t known = search->leads.count;
        if (explain_lead(search))
            return search->current;
        if (dead_end == UINT32_MAX && search->leads.count == known)
            dead_end = search->current;
    }
    return dead_end == UINT32_MAX ? 0 : dead_end;
}

json_t *absence_explain(Absences *absences, Symbol *definition) {
    const Catalog *marked = absences->mentions.catalog;
    Search search = {absences, absences->compilation, marked,
                     .catalog = catalog_instance(marked, definition) ? absences->inferred : marked};
    follow(&search, definition);
    json_t *reasons = json_array();
    for (uint32_t index = run_search(&search);; index = search.leads.items[index].previous) {
        json_array_insert(reasons, 0, search.leads.items[index].reason);
        if (!index)
            break;
    }
    vec_each (lead, &search.leads)
        json_decref(lead->reason);
    vec_free(&search.leads);
    map_free(&search.seen);
    return reasons;
}

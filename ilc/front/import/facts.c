// A fact's key is a hash of names and tokens, which are the same in the compiler and in the engine.
#include "ilc/front/import/facts.h"

static uint64_t fact_about_member(FactKind kind, const Module *module, uint32_t token) {
    return module && module->is_framework ? key_of_text(module->name, (uint64_t)kind << 32 | token).first : 0;
}

uint64_t fact_about_method(FactKind kind, const Method *method) {
    if (method->kind != METHOD_DECLARED)
        return 0;
    return fact_about_member(kind, method->owner->module, make_token(TOKEN_METHOD, method->row));
}

uint64_t fact_about_field(FactKind kind, const Field *field) {
    return fact_about_member(kind, field->owner->module, make_token(TOKEN_FIELD, field->row));
}

uint64_t fact_about_name(FactKind kind, const char *name) {
    return key_of_text(name, (uint64_t)kind << 32).first;
}

void facts_add(Imports *imports, uint64_t key, uint32_t value) {
    vec_each (fact, &imports->found) {
        if (fact->key == key) {
            fact->value = value;
            return;
        }
    }
    vec_push(&imports->found, (ImportFact){key, value});
}

static int by_key(const void *left, const void *right) {
    const ImportFact *first = left, *second = right;
    return (first->key > second->key) - (first->key < second->key);
}

void facts_sort(Imports *imports) {
    vec_sort(&imports->found, by_key);
    imports->facts = (ImportFacts){imports->found.items, imports->found.count};
}

uint32_t facts_find(const Imports *imports, uint64_t key) {
    const ImportFacts *facts = &imports->facts;
    const ImportFact *fact =
        key ? bsearch(&(ImportFact){.key = key}, facts->items, facts->count, sizeof *fact, by_key) : NULL;
    return fact ? (uint32_t)fact->value : 0;
}

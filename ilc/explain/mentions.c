#include "ilc/explain/mentions.h"

#include "ilc/front/import/survey.h"

typedef struct {
    Mentions *mentions;
    Method *method;
} Reader;

static void add_mention(void *context, Symbol *symbol, uint32_t offset) {
    const Reader *reader = context;
    Mentions *mentions = reader->mentions;
    Symbol *definition = subject_definition(symbol);
    if (!definition)
        return;
    MapValue *number = map_at(&mentions->numbers, key_of(definition, 0));
    if (!number->number) {
        vec_push(&mentions->lists, (MentionList){0});
        number->number = mentions->lists.count;
    }
    vec_push(&mentions->lists.items[number->number - 1], (Mention){reader->method, offset});
}

static void read_method(void *reader) {
    survey_mentions(((Reader *)reader)->method, add_mention, reader);
}

static void read_type(void *mentions, Type *type) {
    MethodList methods = type_methods(type);
    for (uint32_t i = 0; i < methods.count; i++)
        failure_try(read_method, &(Reader){mentions, methods.items[i]}, NULL);
}

static void read_modules(Mentions *mentions, bool is_framework, bool *is_done) {
    vec_each (module, &mentions->catalog->modules)
        if (!*is_done && (*module)->is_framework == is_framework)
            each_declared_type(*module, read_type, mentions);
    *is_done = true;
}

// The class library cannot mention the user's code.
MentionList mentions_of(Mentions *mentions, const Symbol *definition) {
    read_modules(mentions, false, &mentions->has_read_users);
    if (!subject_is_users(definition))
        read_modules(mentions, true, &mentions->has_read_framework);
    uint64_t number = map_get(&mentions->numbers, key_of(definition, 0)).number;
    return number ? mentions->lists.items[number - 1] : (MentionList){0};
}

void mentions_free(Mentions *mentions) {
    vec_each (list, &mentions->lists)
        vec_free(list);
    vec_free(&mentions->lists);
    map_free(&mentions->numbers);
}

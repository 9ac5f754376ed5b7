// Asks the type system each question that facts.cs has asked the JIT, and compares the answers.
#include <stdio.h>

#include "ilc/front/types/names.h"
#include "tests/types/pack.h"
#include "tests/unit.h"

static Module *fixture;

// A line of facts.txt is a question's name, its subjects and the JIT's answer, with tabs between them.
typedef struct {
    char *rest;
    Text answer;
} Fact;

static char *take_word(Fact *fact) {
    char *word = strsep(&fact->rest, "\t\n");
    assert_non_null(word);
    return word;
}

static uint32_t take_number(Fact *fact) {
    return (uint32_t)strtoul(take_word(fact), NULL, 10);
}

static Type *take_type(Fact *fact) {
    const char *spelling = take_word(fact);
    Type *type = module_find_type_by_spelling(fixture, spelling);
    if (!type)
        fail_msg("%s was not found", spelling);
    return type;
}

static Method *take_method(Fact *fact) {
    return module_method(fixture, take_number(fact), (GenericContext){0});
}

static void answer_size(Fact *fact) {
    text_format(&fact->answer, "%u", type_layout(take_type(fact))->size);
}

static void answer_offset(Fact *fact) {
    Type *owner = take_type(fact);
    text_format(&fact->answer, "%u", field_offset(type_find_field(owner, take_word(fact))));
}

static void answer_cast(Fact *fact) {
    Type *from = take_type(fact);
    text_add(&fact->answer, type_is_assignable(from, take_type(fact)) ? "True" : "False");
}

static void answer_call(Fact *fact) {
    Type *receiver = take_type(fact);
    Type *owner = take_type(fact);
    Method *target = NULL;
    bool is_resolved = method_resolve(method_on(owner, take_method(fact)), receiver, &target) == RESOLVED;
    text_format(&fact->answer, "%u", is_resolved ? make_token(TOKEN_METHOD, target->row) : 0);
}

static void answer_trace(Fact *fact) {
    Method *method = take_method(fact);
    const char *file = "";
    uint32_t line = 0;
    metadata_source_line(fixture->metadata, method->row, take_number(fact), &file, &line);
    text_add(&fact->answer, "at ");
    trace_owner(&fact->answer, method);
    text_add(&fact->answer, ".");
    trace_name(&fact->answer, method);
    trace_parameters(&fact->answer, method);
    text_format(&fact->answer, " in %s:line %u", file, line);
}

static void check_facts(const char *question, void (*answer)(Fact *fact)) {
    FILE *file = fopen(FACTS ".txt", "r");
    assert_non_null(file);
    char *line = NULL;
    size_t capacity = 0;
    uint32_t asked = 0;
    uint32_t wrong = 0;
    while (file && getline(&line, &capacity, file) > 0) {
        char *words = strdup(line);
        Fact fact = {.rest = words};
        if (same_text(take_word(&fact), question)) {
            answer(&fact);
            asked++;
            if (!same_text(fact.answer.items, take_word(&fact)) && ++wrong <= 20)
                fprintf(stderr, "ilc answers %s to: %s", fact.answer.items, line);
        }
        vec_free(&fact.answer);
        free(words);
    }
    free(line);
    if (file)
        fclose(file);
    assert_true(asked > 0);
    assert_int_equal(wrong, 0);
}

TEST(sizes) {
    check_facts("size", answer_size);
}

TEST(offsets) {
    check_facts("offset", answer_offset);
}

TEST(casts) {
    check_facts("cast", answer_cast);
}

TEST(virtual_calls) {
    check_facts("call", answer_call);
}

TEST(stack_frames) {
    check_facts("trace", answer_trace);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(sizes), cmocka_unit_test(offsets), cmocka_unit_test(casts),
                                       cmocka_unit_test(virtual_calls), cmocka_unit_test(stack_frames)};
    fixture = universe_open(pack_universe(), FACTS ".dll", false);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    universe_free(fixture->universe);
    return failures;
}

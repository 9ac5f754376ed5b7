#include "ilc/explain/match.h"

#include "tests/unit.h"

static const char ADD[] = "System.Collections.Generic.List<Zoo.Sparrow>.Add(Zoo.Sparrow)";

TEST(ranks_names) {
    static const struct {
        const char *query, *name;
        MatchRank rank;
    } cases[] = {
        {ADD, ADD, MATCH_WHOLE},
        {"system.collections.generic.list.add", ADD, MATCH_WHOLE},
        {"List<Sparrow>.Add", ADD, MATCH_END},
        {"List`1::Add( Zoo.Sparrow )", ADD, MATCH_END},
        {"List<Wolf>.Add", ADD, MATCH_NONE},
        {"Add()", ADD, MATCH_NONE},
        {"System.Collections", ADD, MATCH_WITHIN},
        {"ist.ad", ADD, MATCH_PARTIAL},
        {"System.Int32.Parse(System.String)", "int.Parse(string)", MATCH_WHOLE},
        {"int.Parse", "int.Parse(string)", MATCH_WHOLE},
        {"Byte[]", "byte[]", MATCH_WHOLE},
        {"Window", "Window[]", MATCH_PARTIAL},
        {"Dictionary<String,Int32[]>", "System.Dictionary<string, int[]>", MATCH_END},
        {"Outer+Inner", "N.Outer.Inner", MATCH_END},
        {"Cage.Width", "N.Cage.get_Width()", MATCH_END},
        {"Cage..ctor", "N.Cage..ctor(int)", MATCH_END},
        {"<Main>b__0_0", "Program.<>c.<Main>b__0_0()", MATCH_END},
        {"Point.ToString", "Point.ToString() [unboxing stub]", MATCH_WITHIN},
        {"(", "N.Cage", MATCH_NONE},
        {"<<", "((", MATCH_NONE},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Query *query = query_new(cases[i].query);
        MatchRank rank = query_match(query, cases[i].name);
        if (rank != cases[i].rank)
            fail_msg("%s matches %s with rank %d", cases[i].query, cases[i].name, rank);
        query_free(query);
    }
}

TEST(finds_the_nearest_names) {
    static const char *const names[] = {"Zoo.Wolf.Call()", ADD, "Zoo.Sparrow.Call(int)", "Zoo.Sparrow.Call()",
                                        "Zoo.Sparrow.Call()"};
    Query *query = query_new("sparow.call");
    for (size_t i = 0; i < COUNT_OF(names); i++)
        query_consider(query, names[i]);
    Text message = {0};
    query_add_nearest(query, &message);
    assert_string_equal(message.items, "; nearest: Zoo.Sparrow.Call(); Zoo.Sparrow.Call(int)");
    vec_free(&message);
    query_free(query);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(ranks_names), cmocka_unit_test(finds_the_nearest_names)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

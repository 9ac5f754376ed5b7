// Writes small graphs, and reads them back with cgraph's parser.
#include "depgraph/dot.h"

#include <errno.h>
#include <graphviz/cgraph.h>
#include <stdio.h>

#include "support/text.h"
#include "tests/unit.h"

static const char PATH[] = "test.dot";

// A node's subject is its label. One that starts with a minus sign is hidden.
static bool describe(void *context, DepNode node, DotLook *look) {
    *look = (DotLook){dep_subject(context, node), "box", .style = "solid"};
    return look->label[0] != '-';
}

static void expand_nothing(__attribute__((unused)) void *context, __attribute__((unused)) DepNode node) {}

static DepNode add(DepGraph *graph, DepNode source, DepNode condition, char *label, const char *reason) {
    DepNode node = dep_add_node(graph, label, 0);
    dep_add_edge(graph, (DepEdge){source, condition, node, 0, reason});
    return node;
}

// Frees the graph, and compares the picture with a text of one line for each node, which lists its arrows.
static void assert_picture(DepGraph *graph, const char *expected) {
    dep_mark(graph, &(DepClient){.expand = expand_nothing});
    assert_true(dep_write_dot(graph, PATH, false, describe, graph));
    dep_free(graph);
    FILE *file = fopen(PATH, "re");
    Agraph_t *picture = NULL;
    if (file) {
        picture = agread(file, NULL);
        fclose(file);
    }
    assert_non_null(picture);
    Text text = {0};
    for (Agnode_t *node = agfstnode(picture); node; node = agnxtnode(picture, node)) {
        text_format(&text, "%s:", agget(node, "label"));
        for (Agedge_t *edge = agfstout(picture, node); edge; edge = agnxtout(picture, edge)) {
            const char *style = agget(edge, "style");
            text_format(&text, " [%s%s]%s", agget(edge, "label"), style ? style : "", agget(aghead(edge), "label"));
        }
        text_add(&text, "\n");
    }
    assert_string_equal(text.items, expected);
    vec_free(&text);
    agclose(picture);
}

TEST(draws_a_conditional_edge_from_both_causes) {
    DepGraph *graph = dep_new();
    DepNode root = add(graph, 0, 0, "a", "root");
    DepNode type = add(graph, root, 0, "b", "new"), slot = add(graph, root, 0, "c", "call");
    add(graph, type, slot, "d", "override");
    add(graph, type, dep_add_node(graph, "unused slot", 0), "pruned", "override");
    assert_picture(graph, "a: [ new ]b [ call ]c\nb: [ override dashed]d\nc: [ override dashed]d\nd:\n");
}

TEST(merges_parallel_edges_with_one_reason) {
    DepGraph *graph = dep_new();
    DepNode root = add(graph, 0, 0, "a", "root"), callee = add(graph, root, 0, "b", "call");
    dep_add_edge(graph, (DepEdge){root, 0, callee, 1, "address"});
    dep_add_edge(graph, (DepEdge){root, 0, callee, 2, "call"});
    assert_picture(graph, "a: [ address ]b [ call ]b\nb:\n");
}

TEST(joins_across_hidden_nodes) {
    DepGraph *graph = dep_new();
    DepNode root = add(graph, 0, 0, "a", "root");
    DepNode hidden = add(graph, add(graph, root, 0, "-one", "call"), 0, "-two", "call");
    DepNode recursive = add(graph, hidden, 0, "b", "callback");
    dep_add_edge(graph, (DepEdge){recursive, 0, recursive, 0, "call"});
    dep_add_edge(graph, (DepEdge){hidden, 0, add(graph, root, 0, "c", "call"), 0, "already shown"});
    assert_picture(graph, "a: [ callback dotted]b [ call ]c\nb: [ call ]b\nc:\n");
}

TEST(orders_nodes_by_label) {
    DepGraph *graph = dep_new();
    DepNode root = add(graph, 0, 0, "a", "root");
    add(graph, root, 0, "c", "call");
    add(graph, root, 0, "b", "call");
    assert_picture(graph, "a: [ call ]b [ call ]c\nb:\nc:\n");
}

TEST(keeps_labels_as_text) {
    DepGraph *graph = dep_new();
    add(graph, add(graph, 0, 0, "<b>\"]; x -> y \\N &lt;\n</b>", "root"), 0, "z\\\"\\", "a\"\\");
    assert_picture(graph, "<b>\"]; x -> y \\\\N &amp;lt; </b>: [ a\"\\\\ ]z\\\\\"\\\\\nz\\\\\"\\\\:\n");
}

TEST(reports_a_failed_write) {
    DepGraph *graph = dep_new();
    add(graph, 0, 0, "a", "root");
    assert_false(dep_write_dot(graph, "no such folder/test.dot", false, describe, graph));
    assert_int_equal(errno, ENOENT);
    assert_false(dep_write_dot(graph, "/dev/full", false, describe, graph));
    assert_int_equal(errno, ENOSPC);
    dep_free(graph);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(draws_a_conditional_edge_from_both_causes),
        cmocka_unit_test(merges_parallel_edges_with_one_reason),
        cmocka_unit_test(joins_across_hidden_nodes),
        cmocka_unit_test(orders_nodes_by_label),
        cmocka_unit_test(keeps_labels_as_text),
        cmocka_unit_test(reports_a_failed_write),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// Orders the methods for bottom-up inlining. A method's level is above those of the callees that it may inline, so the
// methods of one level can be optimised in parallel. Only calls that may be inlined count, which leaves few cycles.
#include "ilc/optimize/call_graph.h"
#include "support/parallel.h"

static Unit *only_callee(const Optimized *program, const IrFunction *function, const IrInstr *call) {
    const IrInstr *code = ir_instr(function, ir_operand(function, call, 0));
    if (code->op != IR_VIRTUAL)
        return callee_of(program, function, call);
    const Targets *targets = receivers_targets(program->receivers, (KnownClass){0}, code->handle);
    return targets->methods.count == 1 ? unit_of(program, targets->methods.items[0].method) : NULL;
}

static void find_inlining_edges(void *context, uint32_t index) {
    CallGraph *graph = context;
    const IrFunction *function = graph->program->units[index].imported.function;
    vec_each (instr, &function->instrs) {
        if (instr->op != IR_CALL || (instr->flags & IR_NO_RETURN))
            continue;
        Unit *callee = only_callee(graph->program, function, instr);
        if (callee && may_inline_lightly(callee))
            vec_push(&graph->nodes[index].edges, (CallEdge){.callee = callee, .weight = 1});
    }
}

void assign_levels(Optimized *program) {
    CallGraph graph = call_graph_new(program);
    parallel_for(program->setup.threads, program->count, find_inlining_edges, &graph);
    call_graph_search(&graph);
    vec_each (index, &graph.postorder) {
        uint32_t level = 0;
        vec_each (edge, &graph.nodes[*index].edges)
            level = edge->callee->level > level ? edge->callee->level : level;
        program->units[*index].level = level + 1;
    }
    call_graph_free(&graph);
}

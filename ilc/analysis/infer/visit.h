// The state of one visit to a method.
#ifndef ILC_ANALYSIS_INFER_VISIT_H
#define ILC_ANALYSIS_INFER_VISIT_H

#include "codegen/ir/edit.h"
#include "ilc/analysis/infer/internal.h"

typedef struct {
    Inference *inference;
    Callable *callable;
    const IrFunction *function;
    Fact *facts;   // by value
    IrValue *ends; // by block: where it stops, which is past its terminator if it does not; zero if it is not reached
    Fact results[IR_MAX_RESULTS]; // of the last call
    Map earlier_results;          // where those of each call with several results start in `kept`
    VEC(Fact) kept, operands;
    Guards guards;
    IrBlockId block;
    bool must_repeat;
} Visit;

static inline IrValue operand_of(const Visit *visit, const IrInstr *instr, uint32_t index) {
    return ir_operand(visit->function, instr, index);
}

static inline Symbol *symbol_of(const Visit *visit, IrValue value) {
    return symbol_from_ir(ir_symbol_of(visit->function, value));
}

static inline void escape_all(const Visit *visit, const Fact *facts, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        escape_fact(visit->inference, &facts[i]);
}

// visit.c
Fact fact_of_value(Visit *visit, IrValue value, IrOp user);

// visit_calls.c
Fact visit_call(Visit *visit, IrValue value, Fact *operands);
void call_each_target(Visit *visit, const Fact *operands, uint32_t count, IrResults results);
// Which argument of the call is the object on which its code was looked up, or else -1.
int receiver_of(const Visit *visit, const IrInstr *call);
// The code of a virtual method, for a use other than a call on the same object.
Fact take_virtual(Visit *visit, IrValue value);
Fact targets_on(const Visit *visit, Method *selector, const Fact *objects);

#endif

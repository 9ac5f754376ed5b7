// Arithmetic on sets of values.
#include "codegen/ir/edit.h"
#include "codegen/ir/fold.h"
#include "ilc/analysis/infer/internal.h"
#include "runtime/format/abi.h"

// A truth value is never "any", so that `false && x` is still known.
static Fact unknown(IrType type) {
    return type == IR_BOOL ? (Fact){.count = 2, .atoms = {number_atom(0), number_atom(1)}} : ANY_VALUE;
}

static bool is_null(Atom atom) {
    return atom.kind == ATOM_NUMBER && atom.number == 0;
}

static bool compare_pointers(IrOp op, Atom left, Atom right, int64_t *result) {
    bool are_objects = left.kind == ATOM_SYMBOL && right.kind == ATOM_SYMBOL && !code_of_atom(left);
    bool are_same = are_objects && left.symbol == right.symbol;
    *result = are_same == (op == IR_EQ);
    return (op == IR_EQ || op == IR_NE) && (are_objects || is_null(left) || is_null(right));
}

static bool compute_pair(IrOp op, IrType type, Atom left, Atom right, int64_t *result) {
    if (left.kind != ATOM_NUMBER || right.kind != ATOM_NUMBER)
        return compare_pointers(op, left, right, result);
    return ir_evaluate_binary(op, type, ir_normalize(type, left.number), ir_normalize(type, right.number), result);
}

// Sums of sets would take several rounds to reach "any" in each loop and recursion, and decide little.
static bool is_worth_computing(IrOp op, const Fact *left, const Fact *right) {
    if (left->is_any || right->is_any)
        return false;
    return (left->count == 1 && right->count == 1) || ir_is_comparison(op) || (op >= IR_AND && op <= IR_XOR);
}

static Fact compute_binary(Inference *inference, const IrInstr *instr, IrType type, const Fact *operands) {
    Fact fact = {0};
    if (!is_worth_computing(instr->op, &operands[0], &operands[1]))
        return unknown(instr->type);
    each_atom (left, &operands[0]) {
        each_atom (right, &operands[1]) {
            int64_t result = 0;
            if (!compute_pair(instr->op, type, *left, *right, &result))
                return unknown(instr->type);
            add_atom(inference, &fact, number_atom(ir_normalize(instr->type, result)));
        }
    }
    return fact;
}

// A delegate keeps code in a field that is an integer, so code stays itself through a cast.
static Fact compute_unary(Inference *inference, const IrInstr *instr, IrType type, const Fact *operand) {
    Fact fact = operand->is_any ? unknown(instr->type) : (Fact){0};
    each_atom (atom, operand) {
        int64_t result = 0;
        if (instr->op == IR_BITCAST && code_of_atom(*atom)) {
            add_atom(inference, &fact, *atom);
        } else if (atom->kind == ATOM_NUMBER &&
                   ir_evaluate_unary(instr->op, type, instr->type, ir_normalize(type, atom->number), &result)) {
            add_atom(inference, &fact, number_atom(ir_normalize(instr->type, result)));
        } else {
            Fact one = fact_of(*atom), anything = unknown(instr->type);
            escape_fact(inference, &one);
            add_fact(inference, &fact, &anything);
        }
    }
    return fact;
}

// `x as T` gives only the objects that pass.
static Fact compute_choice(Inference *inference, const IrFunction *function, const IrInstr *instr,
                           const Fact *operands) {
    const IrInstr *test = ir_instr(function, ir_operand(function, instr, 0));
    bool is_as = test->op == IR_IS_INSTANCE && ir_operand(function, test, 0) == ir_operand(function, instr, 1);
    Fact fact = may_be(&operands[0], 0) ? operands[2] : (Fact){0};
    if (!may_be(&operands[0], 1))
        return fact;
    if (operands[1].is_any)
        add_any(&fact);
    each_atom (atom, &operands[1]) {
        Type *type = class_of_atom(inference, *atom);
        if (!is_as || !type || type_is_assignable(type, test->handle))
            add_atom(inference, &fact, *atom);
    }
    return fact;
}

// ---- Literals. Equal ones are one symbol.

static bool is_one_literal(const Fact *fact) {
    const Atom *atom = &fact->atoms[0];
    return !fact->is_any && fact->count == 1 &&
           (is_null(*atom) || (atom->kind == ATOM_SYMBOL && atom->symbol->kind == SYMBOL_STRING));
}

bool compare_literals(const Inference *inference, const Method *method, const Fact *arguments, Fact *result) {
    if (method->owner != universe_known(inference->world->universe, KNOWN_STRING))
        return false;
    bool wants_equal = same_text(method->name, "op_Equality");
    if ((!wants_equal && !same_text(method->name, "op_Inequality")) || !is_one_literal(&arguments[0]) ||
        !is_one_literal(&arguments[1]))
        return false;
    *result = fact_of(number_atom((arguments[0].atoms[0].symbol == arguments[1].atoms[0].symbol) == wants_equal));
    return true;
}

Fact length_of_fact(const Fact *objects) {
    const Atom *atom = &objects->atoms[0];
    if (objects->is_any || objects->count != 1 || atom->kind != ATOM_SYMBOL)
        return ANY_VALUE;
    int32_t length = (int32_t)(atom->symbol->size / sizeof(uint16_t));
    if (atom->symbol->kind == SYMBOL_FROZEN)
        memcpy(&length, atom->symbol->frozen->bytes + ILC_LENGTH_OFFSET, sizeof length);
    return fact_of(number_atom(length));
}

// ---- Instructions

Fact compute_fact(Inference *inference, const IrFunction *function, const IrInstr *instr, const Fact *operands) {
    IrOp op = instr->op;
    IrType type = ir_type_of(function, ir_operand(function, instr, 0));
    bool is_scalar = !ir_is_vector(type) && !ir_is_vector(instr->type);
    if (is_scalar && op == IR_SELECT)
        return compute_choice(inference, function, instr, operands);
    if (is_scalar && instr->value_count == 1)
        return compute_unary(inference, instr, type, operands);
    for (uint32_t i = 0; i < instr->value_count && !ir_is_comparison(op); i++)
        escape_fact(inference, &operands[i]);
    return is_scalar ? compute_binary(inference, instr, type, operands) : unknown(instr->type);
}

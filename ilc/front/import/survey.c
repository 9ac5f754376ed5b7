// Importing keeps no record of what it folds, so a folded branch is recognised afterwards: one of its sides leads to IL
// that the other cannot reach, and no instruction of the IR comes from there.
#include "ilc/front/import/survey.h"

#include "ilc/front/import/constants.h"
#include "ilc/front/import/opcodes.h"

// A switch is often read through a small property or two. These limit how far an explanation searches for one.
enum { MAX_CALLS_TO_A_SWITCH = 3, MAX_PROPERTY_SIZE = 48 };

// ---- Mentions

typedef struct {
    Method *method;
    const Instruction *instruction;
    Symbol *symbol, *constructed;
} Reading;

static bool is_among(Translate *translate, Translate *const *list) {
    while (*list && *list != translate)
        list++;
    return *list;
}

static void read_operand(void *context) {
    static Translate *const calls[] = {op_call, op_new_object, op_load_function, op_jump_to_method, NULL};
    static Translate *const virtual_calls[] = {op_call_virtual, op_load_virtual_function, NULL};
    static Translate *const statics[] = {op_load_static, op_static_address, op_store_static, NULL};
    static Translate *const types[] = {op_cast,      op_is_instance, op_unbox, op_unbox_any,
                                       op_new_array, op_load_token,  NULL};
    Reading *reading = context;
    Translate *translate = reading->instruction->translate;
    uint32_t token = reading->instruction->token, table = token_table(token);
    Module *module = reading->method->owner->module;
    GenericContext generics = method_context(reading->method);
    if (is_among(translate, calls) || is_among(translate, virtual_calls)) {
        Method *callee = module_method(module, token, generics);
        bool is_virtual = callee->attributes & METHOD_VIRTUAL &&
                          (is_among(translate, virtual_calls) || callee->attributes & METHOD_STATIC);
        reading->symbol = symbol_for_method(is_virtual ? SYMBOL_VIRTUAL_USE : SYMBOL_CODE, callee);
        if (translate == op_new_object && !type_is_value(callee->owner))
            reading->constructed = symbol_for_type(SYMBOL_CONSTRUCTED, callee->owner);
    } else if (is_among(translate, statics)) {
        reading->symbol = symbol_for_field(module_field(module, token, generics));
    } else if (translate == op_box) {
        reading->constructed = symbol_for_type(SYMBOL_CONSTRUCTED, module_type(module, token, generics));
    } else if (is_among(translate, types) &&
               (table == TOKEN_TYPE_DEF || table == TOKEN_TYPE_REF || table == TOKEN_TYPE_SPEC)) {
        reading->symbol = symbol_for_type(SYMBOL_TYPE, module_type(module, token, generics));
    }
}

static Reading read_instruction(Method *method, const Instruction *instruction) {
    Reading reading = {.method = method, .instruction = instruction};
    if (token_table(instruction->token))
        failure_try(read_operand, &reading, NULL);
    return reading;
}

void survey_mentions(Method *method, void (*mention)(void *context, Symbol *symbol, uint32_t offset), void *context) {
    Blob code = method_il(method);
    for (uint32_t offset = 0; offset < code.size;) {
        Instruction instruction = decode_instruction(code, offset);
        Reading reading = read_instruction(method, &instruction);
        if (reading.symbol)
            mention(context, reading.symbol, offset);
        if (reading.constructed)
            mention(context, reading.constructed, offset);
        offset = instruction.next;
    }
}

// ---- Conditions

const char *survey_switch(Imports *imports, const Symbol *member) {
    return deciding_switch(imports, member);
}

static const char *switch_behind(Imports *imports, const Symbol *tested, uint32_t calls_left) {
    const char *feature = deciding_switch(imports, tested);
    Blob code = tested->kind == SYMBOL_CODE && calls_left ? method_il(tested->method) : (Blob){0};
    for (uint32_t offset = 0; !feature && code.size <= MAX_PROPERTY_SIZE && offset < code.size;) {
        Instruction instruction = decode_instruction(code, offset);
        const Symbol *inner = read_instruction(tested->method, &instruction).symbol;
        feature = inner ? switch_behind(imports, inner, calls_left - 1) : NULL;
        offset = instruction.next;
    }
    return feature;
}

static const char *switch_at(Imports *imports, Method *method, Blob code, uint32_t offset) {
    Instruction instruction = decode_instruction(code, offset);
    const Symbol *symbol = read_instruction(method, &instruction).symbol;
    return symbol ? deciding_switch(imports, symbol) : NULL;
}

static bool is_conditional(const Instruction *instruction) {
    return (instruction->has_target && instruction->falls_through) || instruction->table.size;
}

static void find_condition(Imports *imports, Method *method, Blob code, FoldedBranch *branch) {
    for (uint32_t offset = 0; offset < branch->offset;) {
        Instruction instruction = decode_instruction(code, offset);
        Symbol *symbol = read_instruction(method, &instruction).symbol;
        if (instruction.has_target || !instruction.falls_through || instruction.table.size)
            branch->tested = NULL;
        else if (symbol && symbol->kind != SYMBOL_TYPE)
            branch->tested = symbol;
        offset = instruction.next;
    }
    if (branch->tested)
        branch->feature = switch_behind(imports, branch->tested, MAX_CALLS_TO_A_SWITCH);
}

// ---- Branches

enum { HAS_IR = 1, HAS_IR_BRANCH = 2, ON_THIS_SIDE = 4, ON_OTHER_SIDE = 8 };

typedef struct {
    MethodBody body;
    uint8_t *marks; // by offset
} Survey;

static uint32_t successor_count(const Instruction *instruction) {
    return instruction->falls_through + instruction->has_target + instruction->table.size / 4;
}

static uint32_t successor(const Instruction *instruction, uint32_t index) {
    if (instruction->falls_through && index-- == 0)
        return instruction->next;
    return instruction->has_target ? instruction->target : switch_target(instruction, index);
}

// Marks what can be reached from `start` without passing `barrier`.
static void mark_side(const Survey *survey, uint32_t start, uint32_t barrier, uint8_t side) {
    VEC(uint32_t) waiting = {0};
    vec_push(&waiting, start);
    while (waiting.count) {
        uint32_t offset = vec_pop(&waiting);
        if (offset >= survey->body.code.size || offset == barrier || survey->marks[offset] & side)
            continue;
        survey->marks[offset] |= side;
        Instruction instruction = decode_instruction(survey->body.code, offset);
        for (uint32_t i = 0; i < successor_count(&instruction); i++)
            vec_push(&waiting, successor(&instruction, i));
        vec_each (clause, &survey->body.clauses)
            if (clause->try_start == offset)
                vec_push(&waiting, clause->handler_start);
    }
    vec_free(&waiting);
}

static bool side_hides(const Survey *survey, const Instruction *branch, uint32_t side, uint32_t hidden) {
    uint8_t *marks = survey->marks;
    for (uint32_t offset = 0; offset < survey->body.code.size; offset++)
        marks[offset] &= HAS_IR | HAS_IR_BRANCH;
    for (uint32_t i = 0; i < successor_count(branch); i++)
        mark_side(survey, successor(branch, i), branch->offset,
                  successor(branch, i) == side ? ON_THIS_SIDE : ON_OTHER_SIDE);
    for (uint32_t offset = 0; offset < survey->body.code.size; offset++)
        if ((marks[offset] & ~HAS_IR_BRANCH) == (ON_THIS_SIDE | HAS_IR))
            return false;
    return marks[hidden] == ON_THIS_SIDE;
}

// Finds the folded branch that hides the IL at `hidden`. Of several, the first in the code is the outermost.
static bool find_hiding_branch(const Survey *survey, uint32_t hidden, uint32_t *found) {
    for (uint32_t offset = 0; offset < survey->body.code.size;) {
        Instruction instruction = decode_instruction(survey->body.code, offset);
        bool may_be_folded = is_conditional(&instruction) && !(survey->marks[offset] & HAS_IR_BRANCH);
        *found = offset;
        for (uint32_t i = 0; may_be_folded && i < successor_count(&instruction); i++)
            if (side_hides(survey, &instruction, successor(&instruction, i), hidden))
                return true;
        offset = instruction.next;
    }
    return false;
}

// Constants are left out, since one instruction may serve every use of a value.
static void mark_instructions(const Survey *survey, const IrFunction *function) {
    for (IrValue value = 1; value < function->instrs.count; value++) {
        const IrInstr *instr = ir_instr(function, value);
        uint32_t offset = instr->position ? function->positions.items[instr->position].il_offset : UINT32_MAX;
        if (offset < survey->body.code.size && instr->op != IR_CONST)
            survey->marks[offset] |= instr->block_count > 1 ? HAS_IR | HAS_IR_BRANCH : HAS_IR;
    }
}

Fate survey_fate(Imports *imports, const IrFunction *function, uint32_t offset, FoldedBranch *branch) {
    Method *method = symbol_from_ir(function->symbol)->method;
    *branch = (FoldedBranch){0};
    if (imports_source(imports, method) != method)
        return FATE_REPLACED;
    Failure failure;
    IrFunction *imported = import_method(imports, method, &failure);
    if (!imported)
        return FATE_FAILED;
    ir_free_function(imported);
    Survey survey = {.body = method_body(method)};
    survey.marks = allocate(survey.body.code.size + 1, 1);
    mark_instructions(&survey, function);
    bool is_folded = !survey.marks[offset] && find_hiding_branch(&survey, offset, &branch->offset);
    if (is_folded)
        find_condition(imports, method, survey.body.code, branch);
    else
        branch->feature = switch_at(imports, method, survey.body.code, offset);
    vec_free(&survey.body.clauses);
    free(survey.marks);
    return is_folded ? FATE_FOLDED : FATE_LIVE;
}

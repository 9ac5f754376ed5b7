#include "tests/ir/generator.h"

#include "codegen/ir/rewrite.h"

enum { SLOTS = 5, SLOT_SIZE = MACHINE_MEMORY_SIZE, MOST_BLOCKS = 7, DEEPEST_REGION = 3, FUEL = 12 };

static TestSymbol outside = {.ir = {.name = "outside", .is_function = true}};

typedef struct {
    IrBuilder builder;
    uint64_t seed;
    TestSymbol *callee;
    IrValue params[3], slots[SLOTS];
    IrValue fuel;    // counts down on backward jumps
    IrValue pointer; // a slot that holds the address of another, or of memory
} Generator;

static uint32_t pick(Generator *generator, uint32_t count) {
    generator->seed = generator->seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(generator->seed >> 33) % count;
}

static IrValue constant(Generator *generator, IrType type) {
    static const int64_t numbers[] = {0, 0, 1, 1, 2, 3, 4, 7, -1, 255, 128, INT32_MAX, INT32_MIN, INT64_MIN};
    return ir_const(&generator->builder, type, numbers[pick(generator, COUNT_OF(numbers))]);
}

static IrValue place(Generator *generator) {
    IrBuilder *builder = &generator->builder;
    uint32_t choice = pick(generator, 12);
    IrValue base = generator->slots[pick(generator, pick(generator, SLOTS) + 1)];
    if (choice == 0)
        base = ir_load(builder, IR_PTR, generator->pointer, 0, 0);
    if (choice == 1)
        base = generator->params[2];
    return ir_offset(builder, base, pick(generator, 3) == 0 ? 4 * pick(generator, 3) : 0);
}

static IrValue number(Generator *generator, IrType type, int depth);

static IrValue condition(Generator *generator, int depth) {
    static const IrOp ops[] = {IR_EQ, IR_NE, IR_LT, IR_LE, IR_ULT, IR_ULE, IR_ADD_FITS};
    IrType type = pick(generator, 5) ? IR_I32 : IR_I64;
    IrValue left = number(generator, type, depth);
    IrValue right = pick(generator, 2) ? constant(generator, type) : number(generator, type, depth);
    IrValue test = ir_binary(&generator->builder, ops[pick(generator, COUNT_OF(ops))], left, right);
    if (depth > 0 && pick(generator, 6) == 0) {
        IrValue other = condition(generator, depth - 1);
        test = ir_binary(&generator->builder, pick(generator, 2) ? IR_AND : IR_OR, test, other);
    }
    return pick(generator, 4) ? test : ir_not(&generator->builder, test);
}

static IrValue convert(Generator *generator, IrValue value, IrType type) {
    IrOp widen = pick(generator, 2) ? IR_ZERO_EXTEND : IR_SIGN_EXTEND;
    return ir_unary(&generator->builder, ir_type_of(generator->builder.function, value) < type ? widen : IR_TRUNCATE,
                    type, value);
}

static IrValue arithmetic(Generator *generator, IrType type, int depth) {
    static const IrOp ops[] = {IR_ADD, IR_ADD, IR_ADD, IR_SUB,  IR_MUL, IR_AND,  IR_OR,  IR_XOR,
                               IR_SHL, IR_SHR, IR_DIV, IR_USHR, IR_REM, IR_UDIV, IR_UREM};
    IrOp op = ops[pick(generator, COUNT_OF(ops))];
    IrValue left = number(generator, type, depth), right = number(generator, type, depth);
    if ((op >= IR_DIV && op <= IR_UREM) || op >= IR_SHL)
        right = ir_const(&generator->builder, type, 1 + pick(generator, 4));
    return ir_binary(&generator->builder, op, left, right);
}

static IrValue number(Generator *generator, IrType type, int depth) {
    IrBuilder *builder = &generator->builder;
    switch (pick(generator, depth > 0 ? 11 : 5)) {
    case 0: return constant(generator, type);
    case 1: return convert(generator, generator->params[pick(generator, 2)], type);
    case 5:
    case 6:
    case 7: return arithmetic(generator, type, depth - 1);
    case 8: return convert(generator, number(generator, IR_I8 + pick(generator, 4), depth - 1), type);
    case 9: return convert(generator, condition(generator, depth - 1), type);
    case 10: {
        IrValue test = condition(generator, depth - 1), first = number(generator, type, 0);
        return ir_select(builder, test, first, number(generator, type, 0));
    }
    default: return convert(generator, ir_load(builder, IR_I32, place(generator), 0, 0), type);
    }
}

static void assign(Generator *generator, IrValue value) {
    ir_store(&generator->builder, place(generator), value, 0, 0);
}

static void call(Generator *generator) {
    IrBuilder *builder = &generator->builder;
    IrValue arguments[] = {number(generator, IR_I32, 1), generator->params[1], generator->params[2]};
    if (generator->callee && pick(generator, 2)) {
        if (pick(generator, 2))
            arguments[2] = generator->slots[1];
        IrValue code = ir_symbol(builder, &generator->callee->ir);
        IrValue made = ir_call(builder, code, arguments, 3, (IrResults){{IR_I32, IR_I32}}, 0);
        assign(generator, ir_result(builder, made, pick(generator, 2)));
        return;
    }
    uint16_t flags = pick(generator, 16) ? 0 : IR_NO_RETURN;
    assign(generator, ir_call(builder, ir_symbol(builder, &outside.ir), arguments, 1, (IrResults){{IR_I32}}, flags));
}

static void fill(Generator *generator, IrValue address, int byte, int size) {
    IrBuilder *builder = &generator->builder;
    IrValue values[] = {address, ir_const(builder, IR_I8, byte), ir_const(builder, IR_I64, size)};
    ir_emit(builder, (IrInstr){.op = IR_FILL, .value_count = 3}, values);
}

static void rare_statement(Generator *generator) {
    IrBuilder *builder = &generator->builder;
    IrValue address = place(generator), code = ir_symbol(builder, &outside.ir);
    switch (pick(generator, 8)) {
    case 0: fill(generator, address, pick(generator, 4) == 0, 2 << pick(generator, 3)); break;
    case 1: assign(generator, number(generator, IR_I8 + pick(generator, 4), 1)); break;
    case 2: assign(generator, ir_unary(builder, IR_BITCAST, IR_F32, number(generator, IR_I32, 1))); break;
    case 3: ir_store(builder, generator->pointer, generator->slots[pick(generator, SLOTS)], 0, 0); break;
    case 4: IR_EMIT(builder, ((IrInstr){.op = IR_INITIALIZE}), ir_symbol(builder, &machine_state.ir), code); break;
    case 5:
        IR_EMIT(builder, ((IrInstr){.op = IR_COPY}), address, place(generator), ir_const(builder, IR_I64, 8));
        break;
    default: ir_check(builder, condition(generator, 0), &outside.ir);
    }
}

// An index that depends on a counter, mostly as a line does.
static IrValue index_from(Generator *generator, IrValue counter, int depth) {
    static const IrOp ops[] = {IR_ADD, IR_ADD, IR_SUB, IR_MUL, IR_XOR};
    if (depth == 0)
        return counter;
    IrValue inner = index_from(generator, counter, depth - 1), other = number(generator, IR_I32, 0);
    bool swaps = pick(generator, 3) == 0;
    return ir_binary(&generator->builder, ops[pick(generator, COUNT_OF(ops))], swaps ? other : inner,
                     swaps ? inner : other);
}

// Reads or writes the shared memory as an array, after a bounds check.
static void use_element(Generator *generator, IrValue counter) {
    IrBuilder *builder = &generator->builder;
    IrValue index = index_from(generator, counter, (int)pick(generator, 3));
    IrValue length = pick(generator, 2)
                         ? ir_const(builder, IR_I32, MACHINE_MEMORY_SIZE / 4 - 1)
                         : ir_binary(builder, IR_AND, number(generator, IR_I32, 0), ir_const(builder, IR_I32, 15));
    ir_check(builder, ir_binary(builder, IR_ULT, index, length), &outside.ir);
    IrValue bytes =
        ir_binary(builder, IR_MUL, ir_unary(builder, IR_ZERO_EXTEND, IR_I64, index), ir_const(builder, IR_I64, 4));
    IrValue address = ir_binary(builder, IR_OFFSET, generator->params[2], bytes);
    if (pick(generator, 2))
        assign(generator, ir_load(builder, IR_I32, address, 0, 0));
    else
        ir_store(builder, address, number(generator, IR_I32, 1), 0, 0);
}

static void statements(Generator *generator) {
    for (uint32_t count = pick(generator, 4); count > 0; count--) {
        uint32_t choice = pick(generator, 8);
        if (choice == 0)
            rare_statement(generator);
        else if (choice == 1)
            call(generator);
        else
            assign(generator, number(generator, IR_I32, (int)pick(generator, 3)));
    }
}

static void fill_region(Generator *generator, IrRegionId region, int depth, IrBlockId first, IrBlockId exit);

static void protect(Generator *generator, IrRegionId parent, int depth, IrBlockId after, IrBlockId after_catch) {
    IrBuilder *builder = &generator->builder;
    IrRegionKind kind = pick(generator, 2) ? IR_REGION_CATCH : IR_REGION_CLEANUP;
    IrBlockId handler = ir_add_block(builder->function, parent);
    IrRegionId region = ir_add_region(builder->function, (IrRegion){kind, parent, handler, NULL});
    IrBlockId body = ir_add_block(builder->function, region);
    ir_try(builder, region, body);
    fill_region(generator, region, depth + 1, body, after);
    ir_begin(builder, handler);
    IrValue record = ir_emit(builder, (IrInstr){.op = IR_LANDING, .type = IR_PTR}, NULL);
    if (kind == IR_REGION_CATCH)
        ir_unary(builder, IR_CATCH, IR_PTR, record);
    statements(generator);
    if (kind == IR_REGION_CATCH)
        ir_jump(builder, after_catch);
    else
        ir_resume(builder, record);
}

static void jump_back(Generator *generator, IrBlockId back, IrBlockId onward) {
    IrBuilder *builder = &generator->builder;
    IrValue used = ir_load(builder, IR_I32, generator->fuel, 0, 0);
    ir_store(builder, generator->fuel, ir_binary(builder, IR_ADD, used, ir_const(builder, IR_I32, 1)), 0, 0);
    ir_branch(builder, ir_binary(builder, IR_LT, used, ir_const(builder, IR_I32, FUEL)), back, onward, 0);
}

// Leaves a block open in which the condition is false.
static void leave_if(Generator *generator, IrValue condition, IrBlockId target) {
    IrBuilder *builder = &generator->builder;
    IrBlockId next = ir_add_block(builder->function, ir_open_region(builder));
    if (pick(generator, 2))
        ir_branch(builder, condition, target, next, 0);
    else
        ir_branch(builder, ir_not(builder, condition), next, target, 0);
    ir_begin(builder, next);
}

static void counted_loop(Generator *generator, const IrBlockId *exits) {
    static const int32_t steps[] = {1, 1, 1, 2, -1, -1, -3, INT32_MAX};
    IrBuilder *builder = &generator->builder;
    IrBlockId header = ir_add_block(builder->function, ir_open_region(builder));
    IrBlockId latch = ir_add_block(builder->function, ir_open_region(builder));
    IrValue slot = ir_slot(builder, ir_add_slot(builder->function, 4, 4));
    int32_t step = steps[pick(generator, COUNT_OF(steps))];
    ir_store(builder, slot, number(generator, IR_I32, 0), 0, 0);
    ir_jump(builder, header);
    ir_begin(builder, header);
    IrValue counter = ir_load(builder, IR_I32, slot, 0, 0), limit = number(generator, IR_I32, 0);
    leave_if(
        generator,
        ir_binary(builder, pick(generator, 2) ? IR_LT : IR_LE, step > 0 ? limit : counter, step > 0 ? counter : limit),
        exits[0]);
    for (uint32_t count = 1 + pick(generator, 3); count > 0; count--) {
        if (pick(generator, 4) == 0)
            leave_if(generator, condition(generator, 0), pick(generator, 2) ? latch : exits[1]);
        if (pick(generator, 4) == 0)
            statements(generator);
        use_element(generator, counter);
    }
    ir_jump(builder, latch);
    ir_begin(builder, latch);
    IrValue stride = pick(generator, 8) ? ir_const(builder, IR_I32, step) : generator->params[1];
    ir_store(builder, slot, ir_binary(builder, IR_ADD, counter, stride), 0, 0);
    jump_back(generator, header, exits[2]);
}

static void throw_unless(Generator *generator, IrBlockId onward) {
    IrBuilder *builder = &generator->builder;
    IrValue argument = number(generator, IR_I32, 0);
    leave_if(generator, condition(generator, 0), onward);
    ir_call(builder, ir_symbol(builder, &outside.ir), &argument, 1, (IrResults){0}, IR_NO_RETURN);
    ir_unreachable(builder);
}

static void fill_region(Generator *generator, IrRegionId region, int depth, IrBlockId first, IrBlockId exit) {
    IrBuilder *builder = &generator->builder;
    uint32_t count = 1 + pick(generator, depth ? 3 : MOST_BLOCKS * 2);
    IrBlockId blocks[MOST_BLOCKS * 2 + 1] = {first};
    for (uint32_t i = 1; i <= count; i++)
        blocks[i] = i == count ? exit : ir_add_block(builder->function, region);
    for (uint32_t i = 0; i < count; i++) {
        IrBlockId later[4];
        for (size_t j = 0; j < COUNT_OF(later); j++)
            later[j] = blocks[i + 1 + pick(generator, pick(generator, count - i) + 1)];
        ir_begin(builder, blocks[i]);
        statements(generator);
        uint32_t choice = pick(generator, 13);
        if (choice == 12)
            throw_unless(generator, later[0]);
        else if (choice >= 10)
            counted_loop(generator, later);
        else if (choice == 0 && depth < DEEPEST_REGION)
            protect(generator, region, depth, later[0], later[1]);
        else if (choice == 1)
            ir_switch(builder, number(generator, IR_I32, 0), later, COUNT_OF(later));
        else if (choice <= 3)
            jump_back(generator, blocks[pick(generator, i + 1)], later[0]);
        else if (choice <= 7)
            ir_branch(builder, condition(generator, (int)pick(generator, 2)), later[0], later[1], 0);
        else
            ir_jump(builder, later[0]);
    }
}

IrFunction *generate_function(uint64_t seed, TestSymbol *callee) {
    IrFunction *function = ir_new_function(NULL);
    Generator generator = {.builder = {.function = function}, .seed = seed * 0x9e3779b97f4a7c15U, .callee = callee};
    IrBuilder *builder = &generator.builder;
    function->results = (IrResults){{IR_I32, IR_I32}};
    for (size_t i = 0; i < COUNT_OF(generator.params); i++)
        generator.params[i] = ir_add_param(builder, i < 2 ? IR_I32 : IR_PTR, 0);
    ir_begin(builder, IR_ENTRY);
    for (int i = 0; i < SLOTS; i++) {
        generator.slots[i] = ir_slot(builder, ir_add_slot(function, SLOT_SIZE, 8));
        fill(&generator, generator.slots[i], 0, SLOT_SIZE);
    }
    generator.fuel = ir_slot(builder, ir_add_slot(function, 4, 4));
    generator.pointer = ir_slot(builder, ir_add_slot(function, 8, 8));
    fill(&generator, generator.fuel, 0, 4);
    ir_store(builder, generator.pointer, generator.slots[SLOTS - 1], 0, 0);
    IrBlockId first = ir_add_block(function, 0), exit = ir_add_block(function, 0);
    ir_jump(builder, first);
    fill_region(&generator, 0, 0, first, exit);
    ir_begin(builder, exit);
    IrValue results[2];
    for (int i = 0; i < 2; i++)
        results[i] = ir_load(builder, IR_I32, generator.slots[i], 0, 0);
    ir_return(builder, results, 2);
    ir_builder_free(builder);
    return function;
}

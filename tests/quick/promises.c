// What the collector, the unwinder and the callers rely on, and which no result of a computation shows.
#include <signal.h>
#include <sys/mman.h>

#include "codegen/ir/edit.h"
#include "codegen/ir/fold.h"
#include "runtime/format/abi.h"
#include "support/text.h"
#include "tests/quick/loader.h"

static IrSymbol own = {.name = "tested", .is_function = true}, helper = {.name = "helper", .is_function = true};
static IrBuilder building, *const builder = &building;
static IrValue params[3];

// A function that call_catching can call, which gives an IR_I64.
static void start(IrType first, IrType second, IrType third) {
    if (building.function) {
        unload();
        ir_free_function(building.function);
        ir_builder_free(builder);
    }
    building = (IrBuilder){.function = ir_new_function(&own)};
    building.function->results = (IrResults){{IR_I64}};
    const IrType types[] = {first, second, third};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        params[i] = ir_add_param(builder, types[i], 0);
    ir_begin(builder, IR_ENTRY);
}

static IrValue number(int64_t value) {
    return ir_const(builder, IR_I64, value);
}

static void *finish(IrValue result) {
    ir_return(builder, &result, 1);
    return load(building.function, "");
}

static int64_t run(const void *code, int64_t first, int64_t second, int64_t third) {
    int64_t results[2] = {0};
    assert_true(call_catching(code, first, second, third, results));
    return results[0];
}

static IrValue call_helper(const void *address, const IrValue *arguments, uint32_t count) {
    define_symbol(&helper, address);
    return ir_call(builder, ir_symbol(builder, &helper), arguments, count, (IrResults){{IR_I64}}, 0);
}

// ---- The collector

// Counts down the word at the first parameter, and goes on to `again` unless that makes it zero.
static void count_down(IrBlockId block, IrBlockId again, IrBlockId done) {
    ir_begin(builder, block);
    IrValue left = ir_binary(builder, IR_SUB, ir_load(builder, IR_I64, params[0], 0, 0), number(1));
    ir_store(builder, params[0], left, 0, 0);
    ir_branch(builder, ir_binary(builder, IR_NE, left, number(0)), again, done, 0);
}

// The cycle can be entered at either of its two blocks.
static uint64_t polls_in_cycle(bool has_poll, int64_t entry) {
    start(IR_PTR, IR_I64, IR_I64);
    IrBlockId blocks[4];
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        blocks[i] = ir_add_block(building.function, 0);
    ir_branch(builder, ir_binary(builder, IR_EQ, params[1], number(0)), blocks[0], blocks[1], 0);
    count_down(blocks[0], blocks[1], blocks[3]);
    count_down(blocks[1], blocks[2], blocks[3]);
    ir_begin(builder, blocks[2]);
    if (has_poll)
        ir_emit(builder, (IrInstr){.op = IR_POLL}, NULL);
    ir_jump(builder, blocks[0]);
    ir_begin(builder, blocks[3]);
    stop_requested = true;
    poll_count = 0;
    run(finish(number(0)), (int64_t)&(int64_t){200}, entry, 0);
    stop_requested = false;
    return poll_count;
}

TEST(a_cycle_polls_once_a_round) {
    for (int i = 0; i < 4; i++)
        assert_in_range(polls_in_cycle(i / 2, i % 2), 99, 101);
}

static uintptr_t hidden_object; // negated, so that it is no root itself

// Looks for the object as the collector would: in the registers that a callee preserves, and in the caller's frame.
static int64_t count_roots(const void *argument, const uintptr_t *word, uintptr_t *frame,
                           const uint8_t *return_address) {
    (void)argument;
    (void)return_address;
    int64_t count = 0;
    for (; word < frame; word++)
        count += *word == -hidden_object;
    return count;
}

static int64_t objects[2][2] = {{0, 1000}, {0, 2000}};

// The first parameter points at the addresses of the objects. The second leads outside them, and the third back.
static IrValue outside_object(int index) {
    IrValue object = ir_load(builder, IR_PTR, ir_offset(builder, params[0], 8 * index), 0, 0);
    return ir_binary(builder, IR_OFFSET, object, params[1]);
}

static void expect_root_for(IrValue outside, int index) {
    IR_EMIT(builder, ((IrInstr){.op = IR_KEEP_ALIVE}), outside); // so that it is not folded into the load
    inspector = count_roots;
    IrValue is_rooted = ir_binary(builder, IR_NE, call_helper(inspect_caller, NULL, 0), number(0));
    IrValue field = ir_load(builder, IR_I64, ir_binary(builder, IR_OFFSET, outside, params[2]), 0, 0);
    void *code = finish(ir_select(builder, is_rooted, field, number(0)));
    hidden_object = -(uintptr_t)objects[index];
    assert_int_equal(run(code, (int64_t)(void *[]){objects[0], objects[1]}, -4096, 4096 + 8), objects[index][1]);
}

TEST(a_base_outlives_a_call_while_a_pointer_outside_its_object_does) {
    start(IR_PTR, IR_I64, IR_I64);
    expect_root_for(outside_object(0), 0);
}

// Around a rare call the base stays in a register that the callee may spoil, and so must be stored in the frame.
TEST(a_base_outlives_a_rare_call) {
    start(IR_PTR, IR_I64, IR_I64);
    IrValue outside = outside_object(0);
    IrBlockId rare = ir_add_block(building.function, 0), usual = ir_add_block(building.function, 0);
    ir_branch(builder, ir_binary(builder, IR_LT, params[1], params[2]), rare, usual, IR_UNLIKELY);
    ir_begin(builder, usual);
    ir_return(builder, (IrValue[]){number(0)}, 1);
    ir_begin(builder, rare);
    expect_root_for(outside, 0);
}

// A selection gives the first object or the second, and a phi then merges that with the first.
TEST(a_base_is_kept_through_merges) {
    for (int i = 0; i < 4; i++) {
        start(IR_PTR, IR_I64, IR_I64);
        IrValue holds = ir_binary(builder, IR_LT, params[1], params[2]), fails = ir_not(builder, holds);
        IrValue inputs[] = {outside_object(0), 0};
        inputs[1] = ir_select(builder, i & 1 ? holds : fails, outside_object(1), inputs[0]);
        IrBlockId blocks[] = {builder->block, ir_add_block(building.function, 0)},
                  merge = ir_add_block(building.function, 0);
        ir_branch(builder, i & 2 ? holds : fails, blocks[1], merge, 0);
        ir_begin(builder, blocks[1]);
        ir_jump(builder, merge);
        ir_begin(builder, merge);
        expect_root_for(ir_phi(builder, IR_PTR, inputs, blocks, 2), i == 3);
    }
}

// ---- Faults

enum { PAGE_SIZE = 4096 };

static struct {
    uintptr_t code, address;
    uint8_t *guard;
} fault;

// Notes the first fault, and lets the access through.
static void on_fault(int signal, siginfo_t *info, void *context) {
    (void)signal;
    fault.code = faulting_instruction(context);
    fault.address = (uintptr_t)info->si_addr;
    if (fault.address - (uintptr_t)fault.guard >= PAGE_SIZE)
        abort();
    mprotect(fault.guard, PAGE_SIZE, PROT_READ | PROT_WRITE);
}

static void guard_page(uint8_t *page) {
    static uint8_t stack[64 * 1024];
    fault.code = fault.address = 0;
    fault.guard = page;
    assert_int_equal(mprotect(page, PAGE_SIZE, PROT_NONE), 0);
    assert_int_equal(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL), 0);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK}, NULL);
}

static _Alignas(PAGE_SIZE) uint8_t pages[64][PAGE_SIZE];

TEST(an_unused_load_faults_at_its_position_and_in_a_frame) {
    start(IR_PTR, IR_PTR, IR_I64);
    IrPositionId positions[2];
    for (int i = 0; i < 2; i++) {
        builder->position = positions[i] = ir_add_position(building.function, (IrPosition){.il_offset = i});
        ir_load(builder, IR_I32, params[i], 0, IR_MAY_FAULT);
    }
    void *code = finish(number(0));
    assert_true(last_loaded()->frame.has_frame_pointer);
    for (int i = 0; i < 2; i++) {
        guard_page(pages[i]);
        run(code, (int64_t)pages[0], (int64_t)pages[1], 0);
        const QuickSite *site = quick_find_site(last_loaded(), fault.code - (uintptr_t)code);
        assert_non_null(site);
        assert_int_equal(site->position, positions[i]);
    }
}

TEST(a_large_frame_or_allocation_cannot_step_over_a_guard) {
    enum { SIZE = 40 * PAGE_SIZE };
    for (int is_allocation = 0; is_allocation < 2; is_allocation++) {
        start(IR_I64, IR_I64, IR_I64);
        IrValue memory = is_allocation
                             ? IR_EMIT(builder, ((IrInstr){.op = IR_STACK_ALLOCATE, .type = IR_PTR}), params[0])
                             : ir_slot(builder, ir_add_slot(building.function, SIZE, 8));
        ir_store(builder, memory, number(1), 0, IR_VOLATILE);
        void *code = finish(number(0));
        for (size_t page = COUNT_OF(pages) - SIZE / PAGE_SIZE; page < COUNT_OF(pages) - 1; page++) {
            guard_page(pages[page]);
            call_on_stack(SIZE, code, pages + COUNT_OF(pages));
            assert_true(fault.address != 0);
        }
    }
}

// ---- Memory

TEST(copies_and_fills_of_each_size_overlap_as_in_c) {
    enum { ROOM = 400 };
    for (int64_t i = 0; i < 140 * 3 * 8; i++) {
        int64_t size = i / 24, target = 16 + i % 8, source = i / 8 % 3 * 19;
        bool fills = source > 19;
        start(IR_PTR, IR_I64, IR_I64);
        IR_EMIT(builder, ((IrInstr){.op = fills ? IR_FILL : IR_COPY}), ir_offset(builder, params[0], target),
                fills ? ir_const(builder, IR_I8, size % 2 * 0xA5) : ir_offset(builder, params[0], source),
                number(size));
        uint8_t actual[ROOM], expected[ROOM];
        for (int j = 0; j < ROOM; j++)
            actual[j] = expected[j] = (uint8_t)j;
        if (fills)
            memset(expected + target, (int)(size % 2 * 0xA5), size);
        else
            memmove(expected + target, expected + source, size);
        run(finish(number(0)), (int64_t)actual, 0, 0);
        assert_memory_equal(actual, expected, ROOM);
    }
}

TEST(atomics_give_the_old_value_and_change_only_their_bytes) {
    static const struct {
        IrOp op;
        uint8_t expected, after;
    } cases[] = {{IR_EXCHANGE, 0, 0x15}, {IR_FETCH_ADD, 0, 0x48},           {IR_FETCH_AND, 0, 0x11},
                 {IR_FETCH_OR, 0, 0x37}, {IR_COMPARE_EXCHANGE, 0x33, 0x15}, {IR_COMPARE_EXCHANGE, 0x34, 0x33}};
    const int64_t each_byte = 0x0101010101010101;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (int type = IR_I8; type <= IR_I64; type++) {
            start(IR_PTR, type, type);
            IrInstr shape = {cases[i].op, type, .value_count = cases[i].op == IR_COMPARE_EXCHANGE ? 3 : 2};
            void *code = finish(ir_unary(builder, IR_ZERO_EXTEND, IR_I64, ir_emit(builder, shape, params)));
            int64_t word = 0x33 * each_byte, mask = (int64_t)(UINT64_MAX >> (64 - 8 * ir_type_size(type)));
            assert_int_equal(run(code, (int64_t)&word, 0x15 * each_byte, cases[i].expected * each_byte),
                             0x33 * each_byte & mask);
            assert_int_equal(word, (cases[i].after * each_byte & mask) | (0x33 * each_byte & ~mask));
        }
    }
}

TEST(a_thread_local_is_the_current_threads) {
    static _Thread_local int64_t words[3];
    static IrSymbol symbol = {.name = "words", .is_thread_local = true};
    for (int is_in_library = 1; is_in_library >= 0; is_in_library--) {
        load_options.is_in_library = load_options.is_unlinked = is_in_library;
        words[2] = 7 + is_in_library;
        start(IR_I64, IR_I64, IR_I64);
        define_symbol(&symbol, words);
        IrValue second = ir_offset(builder, ir_symbol(builder, &symbol), 8);
        ir_store(builder, second, ir_load(builder, IR_I64, ir_binary(builder, IR_OFFSET, second, params[0]), 0, 0), 0,
                 0);
        assert_int_equal(run(finish(ir_unary(builder, IR_BITCAST, IR_I64, second)), 8, 0, 0), (int64_t)&words[1]);
        assert_int_equal(words[1], words[2]);
    }
}

// Slots, spills and sheltered registers lie on both sides of a gap that no short offset spans.
TEST(each_part_of_a_large_frame_is_reached) {
    enum { SLOTS = 5, SIZE = 70001 };
    for (int grows = 0; grows < 2; grows++) {
        start(IR_I64, IR_I64, IR_I64);
        IrValue ends[SLOTS], sum = number(0);
        for (int i = 0; i < SLOTS; i++) {
            ends[i] = ir_offset(builder, ir_slot(builder, ir_add_slot(building.function, SIZE, 1)), SIZE - WORD - i);
            ir_store(builder, ends[i], ir_binary(builder, IR_ADD, params[0], number(i)), 0, 0);
        }
        if (grows)
            IR_EMIT(builder, ((IrInstr){.op = IR_STACK_ALLOCATE, .type = IR_PTR}), params[1]);
        call_helper(spoil_registers, ends, SLOTS);
        for (int i = 0; i < SLOTS; i++)
            sum = ir_binary(builder, IR_ADD, ir_binary(builder, IR_MUL, sum, number(10)),
                            ir_load(builder, IR_I64, ends[i], 0, 0));
        assert_int_equal(run(finish(sum), 1, 5001, 0), 12345);
    }
}

// ---- Distances

// A switch, a loop and a constant all reach over more than the megabyte that Arm64's short forms do.
TEST(jumps_reach_over_a_long_function) {
    enum { CASES = 6, FILLS = 1500, FILLED = 256, OFFSET = 70000 };
    static uint8_t memory[FILLED];
    start(IR_PTR, IR_I32, IR_PTR);
    IrBlockId head = ir_add_block(building.function, 0), targets[CASES + 1];
    for (int i = 0; i <= CASES; i++)
        targets[i] = ir_add_block(building.function, 0);
    IrBlockId tail = ir_add_block(building.function, 0), done = ir_add_block(building.function, 0);
    IrValue half = ir_binary(builder, IR_MUL, ir_unary(builder, IR_INT_TO_FLOAT, IR_F64, params[1]),
                             ir_const(builder, IR_F64, ir_float_bits(IR_F64, 10.5)));
    ir_jump(builder, head);
    ir_begin(builder, head);
    ir_switch(builder, params[1], targets, CASES + 1);
    for (int i = 0; i <= CASES; i++) {
        ir_begin(builder, targets[i]);
        for (int j = 0; j < FILLS; j++)
            IR_EMIT(builder, ((IrInstr){.op = IR_FILL}), ir_offset(builder, params[2], OFFSET),
                    ir_const(builder, IR_I8, i + 1), number(FILLED));
        ir_jump(builder, tail);
    }
    count_down(tail, head, done);
    ir_begin(builder, done);
    void *code = finish(ir_unary(builder, IR_FLOAT_TO_INT, IR_I64, half));
    assert_true(last_loaded()->instructions_size > 1 << 20);
    for (int i = 0; i <= CASES + 1; i += 2) {
        int64_t rounds = 2;
        assert_int_equal(run(code, (int64_t)&rounds, i, (int64_t)memory - OFFSET), 21 * i / 2);
        assert_true(rounds == 0 && memory[100] == i + 1);
    }
}

// The callee is a stub, a gigabyte away.
TEST(a_call_without_a_linker_reaches_far) {
    start(IR_I64, IR_I64, IR_I64);
    uintptr_t near = (uintptr_t)finish(number(0)), target = (uintptr_t)labs;
    char *far = mmap((void *)((near + (1 << 30)) & -0x10000), PAGE_SIZE, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    if (far == MAP_FAILED)
        skip();
    memcpy(mempcpy(far, tested.stub, sizeof tested.stub), &target, sizeof target);
    assert_int_equal(mprotect(far, PAGE_SIZE, PROT_READ | PROT_EXEC), 0);
    __builtin___clear_cache(far, far + PAGE_SIZE);
    load_options.is_unlinked = true;
    for (int flags = 0; flags <= IR_TAIL; flags += IR_TAIL) {
        start(IR_I64, IR_I64, IR_I64);
        define_symbol(&helper, far);
        IrValue call = ir_call(builder, ir_symbol(builder, &helper), params, 1, building.function->results, flags);
        assert_int_equal(run(finish(call), -5, 0, 0), 5);
    }
    load_options.is_unlinked = false;
}

// ---- Calls and regions

// Ten million frames would overflow the stack. The arguments change places each time, and some lie on the stack.
TEST(a_tail_call_does_not_grow_the_stack) {
    enum { COUNT = 10, CALLS = 10000003 };
    start(IR_I64, IR_I64, IR_I64);
    IrValue all[COUNT] = {params[0], params[1], params[2]}, arguments[COUNT];
    for (int i = 3; i < COUNT; i++)
        all[i] = ir_add_param(builder, IR_I64, 0);
    IrBlockId again = ir_add_block(building.function, 0), done = ir_add_block(building.function, 0);
    ir_branch(builder, ir_binary(builder, IR_EQ, all[0], number(0)), done, again, 0);
    ir_begin(builder, again);
    arguments[0] = ir_binary(builder, IR_SUB, all[0], number(1));
    for (int i = 1; i < COUNT; i++)
        arguments[i] = all[1 + i % (COUNT - 1)];
    IrValue call = ir_call(builder, ir_symbol(builder, &own), arguments, COUNT, building.function->results, IR_TAIL);
    ir_return(builder, &call, 1);
    ir_begin(builder, done);
    int64_t (*code)(int64_t, ...) = (int64_t (*)(int64_t, ...))finish(all[1]);
    assert_int_equal(code(CALLS, 0L, 1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L), CALLS % (COUNT - 1));
}

// Only the handler goes round the loop, so it is allocated before the body, whose own value must leave it its register.
TEST(a_handler_that_retries_finds_its_values) {
    start(IR_PTR, IR_I64, IR_I64);
    IrFunction *function = building.function;
    IrBlockId attempt = ir_add_block(function, 0), handler = ir_add_block(function, 0),
              done = ir_add_block(function, 0);
    IrRegionId region = ir_add_region(function, (IrRegion){IR_REGION_CATCH, 0, handler, NULL});
    IrBlockId body = ir_add_block(function, region);
    ir_jump(builder, attempt);
    ir_begin(builder, attempt);
    IrValue kept = ir_load(builder, IR_I64, params[0], 0, 0);
    ir_try(builder, region, body);

    ir_begin(builder, body);
    IrValue others[8];
    for (size_t i = 0; i < COUNT_OF(others); i++)
        others[i] = ir_load(builder, IR_I64, ir_offset(builder, params[0], 8), 0, IR_VOLATILE);
    IrValue sum = call_helper(throw_to_handler, NULL, 0);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        sum = ir_binary(builder, IR_ADD, sum, others[i]);
    ir_return(builder, &sum, 1);

    ir_begin(builder, handler);
    ir_emit(builder, (IrInstr){.op = IR_LANDING, .type = IR_PTR}, NULL);
    ir_store(builder, params[0], ir_binary(builder, IR_ADD, kept, number(1)), 0, 0);
    ir_branch(builder, ir_binary(builder, IR_LT, kept, number(3)), attempt, done, 0);
    ir_begin(builder, done);
    int64_t words[] = {0, 100};
    run(finish(number(0)), (int64_t)words, 0, 0);
    assert_int_equal(words[0], 4);
}

static const void *follow(const int32_t *distance) {
    return *distance ? (const char *)distance + *distance : NULL;
}

// Does what the first pass of a throw does, and gives the word in the caller's shared slot.
static int64_t inspect_regions(const void *argument, const uintptr_t *lowest, uintptr_t *frame,
                               const uint8_t *return_address) {
    (void)lowest;
    const uint8_t *code = argument;
    const IlcRegion *inner =
        (const IlcRegion *)(code + quick_find_site(last_loaded(), return_address - 1 - code)->region);
    const IlcRegion *outer = follow(&inner->parent);
    assert_true(inner->kind == ILC_REGION_CLEANUP && !inner->subject && !inner->locator);
    assert_non_null(outer);
    assert_true(outer->kind == ILC_REGION_FILTER && !outer->parent && follow(&outer->subject) == code);
    const int64_t *shared = ((const int64_t *(*)(void *))follow(&outer->locator))(frame);
    assert_ptr_equal(shared, (char *)frame + last_loaded()->frame.shared_slot);
    return *shared;
}

TEST(a_site_leads_to_its_regions_and_a_filter_to_the_shared_slot) {
    start(IR_I64, IR_I64, IR_I64);
    IrFunction *function = building.function;
    function->shared_slot = ir_add_slot(function, 8, 8);
    ir_store(builder, ir_slot(builder, function->shared_slot), params[0], 0, 0);
    IrRegionId region = 0;
    for (int depth = 0; depth < 2; depth++) {
        IrBlockId handler = ir_add_block(function, region);
        region = ir_add_region(
            function, (IrRegion){depth ? IR_REGION_CLEANUP : IR_REGION_FILTER, region, handler, depth ? NULL : &own});
        IrBlockId body = ir_add_block(function, region);
        ir_try(builder, region, body);
        ir_begin(builder, handler);
        ir_resume(builder, ir_emit(builder, (IrInstr){.op = IR_LANDING, .type = IR_PTR}, NULL));
        ir_begin(builder, body);
    }
    inspector = inspect_regions;
    assert_int_equal(run(finish(call_helper(inspect_caller, (IrValue[]){ir_symbol(builder, &own)}, 1)), 42, 0, 0), 42);
}

// ---- Errors

static void expect_error(IrValue value, const char *expected) {
    IR_EMIT(builder, ((IrInstr){.op = IR_KEEP_ALIVE}), value);
    ir_return(builder, (IrValue[]){number(0)}, 1);
    QuickCode code;
    char *error = quick_compile(building.function, &(QuickOptions){.isa = tested.isa}, &code);
    assert_non_null(error);
    assert_string_equal(error, expected);
    assert_int_equal(code.bytes.count, 0);
    free(error);
}

static IrValue intrinsic(const char *name, IrValue first, IrValue second) {
    return IR_EMIT(builder, ((IrInstr){IR_INTRINSIC, ir_type_of(building.function, first), .text = name}), first,
                   second);
}

TEST(what_cannot_be_compiled_is_an_error) {
    const IrType bytes = ir_vector_type(IR_I64, 2);
    start(IR_PTR, bytes, bytes);
    expect_error(ir_unary(builder, IR_LENGTH, IR_I32, params[0]), "tested: has not been lowered: it has a LENGTH");
    start(IR_PTR, bytes, bytes);
    expect_error(intrinsic("llvm.x86.sse2.new", params[1], params[2]),
                 "tested: uses the unknown intrinsic llvm.x86.sse2.new");
    start(IR_PTR, bytes, bytes);
    char lack[100];
    snprintf(lack, sizeof lack, "tested: uses %s, which the processor lacks", tested.lacking_intrinsic);
    expect_error(intrinsic(tested.lacking_intrinsic, params[1], params[2]), lack);
    start(IR_PTR, ir_vector_type(IR_I64, 8), bytes);
    expect_error(params[1], "tested: passes a vector of over 32 bytes to or from a function");
    start(IR_PTR, bytes, bytes);
    expect_error(ir_slot(builder, ir_add_slot(building.function, UINT32_MAX, 8)),
                 "tested: needs a frame of over 1073741824 bytes");
    start(IR_PTR, bytes, bytes);
    IrBlockId never_begun = ir_add_block(building.function, 0), rest = ir_add_block(building.function, 0);
    ir_branch(builder, ir_binary(builder, IR_EQ, params[0], ir_const(builder, IR_PTR, 0)), never_begun, rest, 0);
    ir_begin(builder, rest);
    expect_error(params[0], "tested: block 2 is reached but is empty");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_cycle_polls_once_a_round),
                                       cmocka_unit_test(a_base_outlives_a_call_while_a_pointer_outside_its_object_does),
                                       cmocka_unit_test(a_base_outlives_a_rare_call),
                                       cmocka_unit_test(a_base_is_kept_through_merges),
                                       cmocka_unit_test(an_unused_load_faults_at_its_position_and_in_a_frame),
                                       cmocka_unit_test(a_large_frame_or_allocation_cannot_step_over_a_guard),
                                       cmocka_unit_test(copies_and_fills_of_each_size_overlap_as_in_c),
                                       cmocka_unit_test(atomics_give_the_old_value_and_change_only_their_bytes),
                                       cmocka_unit_test(a_thread_local_is_the_current_threads),
                                       cmocka_unit_test(each_part_of_a_large_frame_is_reached),
                                       cmocka_unit_test(jumps_reach_over_a_long_function),
                                       cmocka_unit_test(a_call_without_a_linker_reaches_far),
                                       cmocka_unit_test(a_tail_call_does_not_grow_the_stack),
                                       cmocka_unit_test(a_handler_that_retries_finds_its_values),
                                       cmocka_unit_test(a_site_leads_to_its_regions_and_a_filter_to_the_shared_slot),
                                       cmocka_unit_test(what_cannot_be_compiled_is_an_error)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// Data reaches the running program as it was given, however it is packed or merged.
#include <elf.h>

#include "tests/codegen/program.h"

enum { ITEM_COUNT = 60, MOST_SIZE = 600 };

static uint32_t next_random(uint32_t limit) {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(state >> 33) % limit;
}

// Runs of zeros, of narrow characters in UTF-16 and of anything.
static void fill(uint8_t *bytes, uint32_t size) {
    for (uint32_t at = 0; at < size;) {
        uint32_t kind = next_random(3), end = at + 1 + next_random(next_random(2) ? 8 : 80);
        for (; at < end && at < size; at++)
            bytes[at] = kind == 0 || (kind == 1 && at % 2) ? 0 : (uint8_t)next_random(256);
    }
}

static IrSymbol *item_symbol(const char *prefix, uint32_t number) {
    char name[32];
    (void)snprintf(name, sizeof name, "%s %u", prefix, number);
    return data_named(name);
}

// Prints whether the field leads to its target.
static void check_relocation(IrBuilder *main, IrValue item, Relocation relocation) {
    IrValue field = ir_offset(main, item, relocation.offset);
    IrValue target = ir_load(main, relocation.is_relative ? IR_I32 : IR_PTR, field, IR_ALIAS_ANY, 0);
    if (relocation.is_relative)
        target = ir_binary(main, IR_OFFSET, field, ir_unary(main, IR_SIGN_EXTEND, IR_I64, target));
    print(main, ir_binary(main, IR_EQ, target, ir_offset(main, ir_symbol(main, relocation.target), relocation.addend)));
}

// Compares the bytes with those of a copy that has no relocations, and so is not packed.
static void check_bytes(IrBuilder *main, IrValue item, IrValue copy, uint32_t from, uint32_t to) {
    IrValue order = CALL(main, "host_compare", RESULTS(IR_I32), ir_offset(main, item, from),
                         ir_offset(main, copy, from), ir_const(main, IR_I64, to - from));
    print(main, ir_binary(main, IR_EQ, order, ir_const(main, IR_I32, 0)));
}

// Gives how many checks it adds.
static uint32_t add_random_item(IrBuilder *main, uint32_t number) {
    static const DataSection sections[] = {SECTION_CONSTANT, SECTION_WRITABLE, SECTION_ROOTS, SECTION_MORTALS};
    uint8_t bytes[MOST_SIZE];
    uint32_t size = 1 + next_random(MOST_SIZE), done = 0;
    fill(bytes, size);
    IrValue copy = ir_symbol(main, add_data(item_symbol("copy", number)->name, SECTION_CONSTANT, bytes, size)->symbol);
    DataItem *item =
        add_data(item_symbol("item", number)->name, sections[next_random(COUNT_OF(sections))], bytes, size);
    item->alignment = 1U << next_random(5);
    IrValue address = ir_symbol(main, item->symbol);
    for (uint32_t at = next_random(40); at + sizeof(void *) <= size; at = done + next_random(2) * next_random(200)) {
        Relocation relocation = {at, next_random(2), item_symbol("item", next_random(ITEM_COUNT)),
                                 .addend = (int32_t)next_random(4) - 1};
        vec_push(&item->relocations, relocation);
        check_bytes(main, address, copy, done, at);
        check_relocation(main, address, relocation);
        done = at + (relocation.is_relative ? sizeof(int32_t) : sizeof(void *));
    }
    check_bytes(main, address, copy, done, size);
    return 2 * item->relocations.count + 1;
}

TEST(packed_data_is_what_was_given) {
    job.llvm_dump_folder = NULL;
    IrBuilder *main = add_function("test_main", NO_RESULTS);
    Text expected = {0};
    for (uint32_t i = 0; i < ITEM_COUNT; i++)
        for (uint32_t checks = add_random_item(main, i); checks; checks--)
            text_add(&expected, "1 ");
    return_value(main, 0);
    set_tier(0);
    assert_null(try_build());
    expect_output_as_built(expected.items);
}

TEST(zeros_take_no_room_in_the_file) {
    enum { SIZE = 1 << 24 };
    DataItem *array = add_data("array", SECTION_WRITABLE, NULL, SIZE);
    vec_push(&array->relocations, (Relocation){0, .target = array->symbol});
    IrBuilder *main = add_function("test_main", NO_RESULTS);
    IrValue itself = ir_load(main, IR_PTR, address_of(main, "array"), IR_ALIAS_ANY, 0);
    print(main, ir_load(main, IR_I8, ir_offset(main, itself, SIZE - 1), IR_ALIAS_ANY, 0));
    return_value(main, 0);
    assert_true(build_bytes().count < SIZE / 100);
    expect_output_as_built("0 ");
}

// Nothing else is packed here, and the first object's symbol lies after its header.
TEST(the_addresses_in_roots_need_no_loader) {
    enum { COUNT = 1000 };
    DataItem *object = add_data("object", SECTION_MORTALS, NULL, (1 + COUNT) * sizeof(void *));
    object->prefix = sizeof(void *);
    for (uint32_t i = 1; i <= COUNT; i++)
        vec_push(&object->relocations, (Relocation){i * sizeof(void *), .target = object->symbol});
    IrBuilder *main = add_function("test_main", NO_RESULTS);
    IrValue address = address_of(main, "object");
    check_relocation(main, address, (Relocation){0, .target = data_named("object")});
    check_relocation(main, address, (Relocation){(COUNT - 1) * sizeof(void *), .target = data_named("object")});
    return_value(main, 0);
    Text bytes = build_bytes();
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)bytes.items;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(bytes.items + header->e_shoff);
    for (const Elf64_Shdr *section = sections; section < sections + header->e_shnum; section++)
        assert_false(section->sh_type == SHT_RELA && section->sh_size >= COUNT * sizeof(Elf64_Rela));
    expect_output_as_built("1 1 ");
}

TEST(a_run_of_one_address_takes_few_bytes) {
    enum { COUNT = 500 };
    Relocation first = {0, .target = function_named("ilc_poll")}, last = first;
    Relocation distance = {(COUNT + 1) * sizeof(void *), true, .target = first.target};
    last.offset = (COUNT - 1) * sizeof(void *);
    DataItem *table = add_data("table", SECTION_CONSTANT, NULL, (COUNT + 2) * sizeof(void *));
    for (uint32_t i = 0; i < COUNT; i++)
        vec_push(&table->relocations, (Relocation){i * sizeof(void *), .target = first.target});
    vec_push(&table->relocations, distance);
    IrBuilder *main = add_function("test_main", NO_RESULTS);
    IrValue address = address_of(main, "table");
    check_relocation(main, address, first);
    check_relocation(main, address, last);
    print(main, ir_load(main, IR_I64, ir_offset(main, address, COUNT * sizeof(void *)), IR_ALIAS_ANY, 0));
    check_relocation(main, address, distance);
    return_value(main, 0);
    assert_null(try_build());
    expect_output_as_built("1 1 0 1 ");
    assert_true(job.data[0].emitted.stored < 20);
}

// The first of the two offsets is the anchor's, from which the other thread-local is found.
TEST(data_may_hold_the_offsets_of_thread_locals) {
    enum { ADDEND = 4 };
    IrSymbol *anchor = add_data("anchor", SECTION_THREAD, NULL, 24)->symbol;
    IrSymbol *other = add_data("other", SECTION_THREAD, NULL, 8)->symbol;
    DataItem *table = add_data("table", SECTION_CONSTANT, NULL, 12);
    Relocation itself = {4, true, .target = table->symbol};
    vec_push(&table->relocations, (Relocation){0, true, .target = anchor});
    vec_push(&table->relocations, itself);
    vec_push(&table->relocations, (Relocation){8, true, other, .addend = ADDEND});
    IrBuilder *main = add_function("test_main", NO_RESULTS);
    IrValue address = address_of(main, "table");
    IrValue gap = ir_binary(main, IR_SUB, ir_load(main, IR_I32, ir_offset(main, address, 8), IR_ALIAS_ANY, 0),
                            ir_load(main, IR_I32, address, IR_ALIAS_ANY, 0));
    IrValue found = ir_binary(main, IR_OFFSET, ir_symbol(main, anchor), ir_unary(main, IR_SIGN_EXTEND, IR_I64, gap));
    print(main, ir_binary(main, IR_EQ, found, ir_offset(main, ir_symbol(main, other), ADDEND)));
    check_relocation(main, address, itself);
    return_value(main, 0);
    expect_output_at_each_tier("1 1 ");
}

TEST(equal_constants_merge_only_if_they_may) {
    static const char *const names[] = {"a", "b", "c"};
    IrBuilder *main = add_function("test_main", NO_RESULTS);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        add_data(names[i], SECTION_CONSTANT, "same", sizeof "same")->may_merge = i < 2;
        CALL(main, "host_print_text", NO_RESULTS, address_of(main, names[i]));
    }
    return_value(main, 0);
    assert_null(try_build());
    expect_output_as_built("same same same ");
    assert_int_equal(job.data[1].emitted.stored, 0);
    assert_true(job.data[2].emitted.stored >= sizeof "same");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        program_test(packed_data_is_what_was_given),
        program_test(zeros_take_no_room_in_the_file),
        program_test(the_addresses_in_roots_need_no_loader),
        program_test(a_run_of_one_address_takes_few_bytes),
        program_test(data_may_hold_the_offsets_of_thread_locals),
        program_test(equal_constants_merge_only_if_they_may),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// Data, names, hashes and the form of the executable.
#include <elf.h>
#include <sha2.h>

#include "tests/codegen/program.h"

TEST(data_is_relocated) {
    IrBuilder *callee = add_function("callee", RESULTS(IR_I32));
    return_value(callee, ir_const(callee, IR_I32, 42));
    add_data("text", SECTION_CONSTANT, "prefix: hello", sizeof "prefix: hello")->prefix = 8;
    DataItem *table = add_data("table", SECTION_CONSTANT, NULL, 20);
    vec_push(&table->relocations, (Relocation){0, .target = function_named("callee")});
    vec_push(&table->relocations, (Relocation){8, .target = data_named("text"), .addend = 1});
    vec_push(&table->relocations, (Relocation){16, .is_relative = true, .target = data_named("text"), .addend = -8});
    add_data("root", SECTION_ROOTS, (int64_t[]){6}, 8);

    IrBuilder *main = add_function("test_main", NO_RESULTS);
    IrValue start = address_of(main, "table"), last = ir_offset(main, start, 16);
    print(main, ir_call(main, ir_load(main, IR_PTR, start, IR_ALIAS_ANY, 0), NULL, 0, RESULTS(IR_I32), 0));
    CALL(main, "host_print_text", NO_RESULTS, ir_load(main, IR_PTR, ir_offset(main, start, 8), IR_ALIAS_ANY, 0));
    IrValue distance = ir_unary(main, IR_SIGN_EXTEND, IR_I64, ir_load(main, IR_I32, last, IR_ALIAS_ANY, 0));
    CALL(main, "host_print_text", NO_RESULTS, ir_binary(main, IR_OFFSET, last, distance));
    print(main, ir_load(main, IR_I64, address_of(main, "root"), IR_ALIAS_ANY, 0));
    return_value(main, 0);
    expect_output_at_each_tier("42 ello prefix: hello 6 ");
}

TEST(each_thread_has_its_own_locals) {
    add_data("counter", SECTION_THREAD, NULL, 8);
    IrBuilder *count = add_function("count", NO_RESULTS);
    IrValue counter = address_of(count, "counter");
    IrValue next = ir_binary(count, IR_ADD, ir_load(count, IR_I64, counter, 0, 0), ir_const(count, IR_I64, 1));
    ir_store(count, counter, next, IR_ALIAS_ANY, 0);
    print(count, next);
    return_value(count, 0);

    IrBuilder *main = add_function("test_main", NO_RESULTS);
    call_with(main, "count", NO_RESULTS, NULL, 0);
    CALL(main, "host_on_thread", NO_RESULTS, ir_symbol(main, function_named("count")));
    call_with(main, "count", NO_RESULTS, NULL, 0);
    return_value(main, 0);
    expect_output_at_each_tier("1 1 2 ");
}

TEST(any_name_is_only_a_name) {
    static const char *const names[] = {"llvm.trap", ".Lname", "name@version", "two words\"", "\1raw"};
    IrBuilder *main = add_function("test_main", NO_RESULTS);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        IrBuilder *callee = add_function(names[i], RESULTS(IR_I32));
        return_value(callee, ir_const(callee, IR_I32, (int64_t)i));
        print(main, call_with(main, names[i], RESULTS(IR_I32), NULL, 0));
    }
    return_value(main, 0);
    expect_output_at_each_tier("0 1 2 3 4 ");
}

TEST(a_missing_symbol_is_named) {
    IrBuilder *main = add_function("test_main", NO_RESULTS);
    call_with(main, "host_absent", NO_RESULTS, NULL, 0);
    return_value(main, 0);
    assert_non_null(strstr(try_build(), "host_absent"));
}

// A chain of calls through many modules, of all tiers. It ends in a trace, which is given.
static Text add_chain(uint32_t length) {
    Text trace = {0};
    char name[16] = "test_main", callee[16];
    for (uint32_t i = 0; i < length; i++) {
        IrBuilder *builder = add_function(name, NO_RESULTS);
        move_to_line(builder, builder->function->symbol->name, i + 2, 0);
        snprintf(callee, sizeof callee, i + 1 < length ? "f%u" : "host_trace", i);
        call_with(builder, callee, NO_RESULTS, NULL, 0);
        return_value(builder, 0);

        Text longer = {0};
        text_format(&longer, "T.%s():t.cs:%u %s", name, i + 2, trace.items ? trace.items : "");
        vec_free(&trace);
        trace = longer;
        memcpy(name, callee, sizeof name);
    }
    assert_null(try_build());
    for (uint32_t i = 0; i < length; i++)
        job.code[i].tier = i % 3;
    return trace;
}

TEST(threads_change_no_byte) {
    Text trace = add_chain(300);
    job.threads = 1;
    Text first = build_bytes();
    job.threads = 5;
    assert_same_bytes(first, build_bytes());
    expect_output_as_built(trace.items);
}

static void assert_emitted(const Emitted *emitted, const void *bytes) {
    uint8_t hash[CODEGEN_HASH_SIZE];
    SHA2_CTX context;
    SHA256Init(&context);
    SHA256Update(&context, bytes, emitted->size);
    SHA256Final(hash, &context);
    assert_memory_equal(emitted->hash, hash, sizeof hash);
}

TEST(emitted_describes_the_bytes) {
    static const char marker[] = "\x48\xB8ZOOLOGY!"; // movabs $..., %rax
    IrBuilder *main = add_function("test_main", RESULTS(IR_I64));
    int64_t number = 0;
    memcpy(&number, marker + 2, sizeof number);
    return_value(main, ir_const(main, IR_I64, number));
    add_data("text", SECTION_CONSTANT, "abc", 3);
    add_data("zeros", SECTION_WRITABLE, NULL, 5000);
    job.want_hashes = true;
    Text bytes = build_bytes();

    const char *code = memmem(bytes.items, bytes.count, marker, strlen(marker));
    assert_non_null(code);
    assert_int_equal(job.code[0].emitted.size, strlen(marker) + 1); // and a return
    assert_emitted(&job.code[0].emitted, code);
    assert_int_equal(job.data[0].emitted.size, 3);
    assert_emitted(&job.data[0].emitted, "abc");
    assert_int_equal(job.data[1].emitted.size, 5000);
    assert_emitted(&job.data[1].emitted, (char[5000]){0});
}

TEST(the_executable_is_hardened) {
    return_value(add_function("test_main", NO_RESULTS), 0);
    Text bytes = build_bytes();
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)bytes.items;
    const Elf64_Phdr *segments = (const Elf64_Phdr *)(bytes.items + header->e_phoff);
    assert_int_equal(header->e_type, ET_DYN);
    bool has_relro = false, binds_now = false, packs_relocations = false;
    for (const Elf64_Phdr *segment = segments; segment < segments + header->e_phnum; segment++) {
        assert_false(segment->p_flags & PF_W && segment->p_flags & PF_X);
        has_relro |= segment->p_type == PT_GNU_RELRO;
        const Elf64_Dyn *entry = (const Elf64_Dyn *)(bytes.items + segment->p_offset);
        for (; segment->p_type == PT_DYNAMIC && entry->d_tag != DT_NULL; entry++) {
            binds_now |= entry->d_tag == DT_FLAGS && entry->d_un.d_val & DF_BIND_NOW;
            packs_relocations |= entry->d_tag == DT_RELR;
        }
    }
    assert_true(has_relro && binds_now);
    assert_false(packs_relocations); // the loader of glibc 2.34 refuses those
    assert_null(memmem(bytes.items, bytes.count, "libgcc_s.so", strlen("libgcc_s.so")));
}

TEST(debug_lines_name_each_line) {
    IrBuilder *main = add_function("test_main", NO_RESULTS);
    for (uint32_t line = 300; line > 0; line -= 100) {
        move_to_line(main, "test_main", line, 0);
        print(main, ir_const(main, IR_I32, line));
    }
    return_value(main, 0);
    job.debug_lines = true;
    expect_output_at_each_tier("300 200 100 ");
    Text dump = output_of((char *[]){DWARF_DUMP, "--debug-info", "--debug-line", "program", NULL});
    static const char *const parts[] = {"\"T.test_main\"", "name: \"t.cs\"", " 300      0 ", " 200      0 ",
                                        " 100      0 "};
    const char *rest = dump.items;
    for (size_t i = 0; i < COUNT_OF(parts) && rest; i++)
        rest = strstr(rest, parts[i]);
    assert_non_null(rest);
}

TEST(processors_are_known_by_name) {
    assert_true(codegen_knows_cpu("x86-64-v3") && codegen_knows_cpu("native"));
    assert_false(codegen_knows_cpu("abacus") || codegen_knows_cpu("i386"));
    assert_true(codegen_cpu_has("x86-64-v3", "avx2") && codegen_cpu_has("x86-64-v3", "ssse3"));
    assert_false(codegen_cpu_has("x86-64-v2", "avx"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        program_test(data_is_relocated),
        program_test(each_thread_has_its_own_locals),
        program_test(any_name_is_only_a_name),
        program_test(a_missing_symbol_is_named),
        program_test(threads_change_no_byte),
        program_test(emitted_describes_the_bytes),
        program_test(the_executable_is_hardened),
        program_test(debug_lines_name_each_line),
        cmocka_unit_test(processors_are_known_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// The engine's memory, stubs and installed code, with stand-ins for the rest of the engine and for managed code.
#include <dlfcn.h>
#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "codegen/ir/builder.h"
#include "ilc/engine/area.h"
#include "ilc/engine/binding.h"
#include "ilc/engine/engine.h"
#include "ilc/engine/install.h"
#include "ilc/engine/installed.h"
#include "ilc/engine/natives.h"
#include "runtime/format/area.h"
#include "tests/engine/registers.h"
#include "tests/unit.h"

const char ilc_cpu_features[] = "", ilc_upper_features[] = "";
bool ilc_has_upper_level;

static _Thread_local int64_t thread_number;

void *native_address(const char *name) {
    return same_text(name, "ilc_number") ? &thread_number : dlsym(RTLD_DEFAULT, name);
}

void binding_begin(const Binding *known, Binding *next) {
    (void)known, (void)next;
}

bool engine_run(void (*work)(void *context), void *context) {
    area_run_on_stack(work, context);
    return true;
}

// ---- Stubs

static const void *chosen_code;
static const IlcHandle *seen_selector;

// As the engine may, it changes errno and every register that a callee need not keep.
static const void *spoil(void) {
    errno = EBADF;
    spoil_registers();
    return chosen_code;
}

const void *ilc_managed_first_call(IlcStubCell *cell) {
    cell->code = chosen_code;
    return spoil();
}

const void *ilc_managed_resolve_slot(const IlcHandle *selector, void *first, void *second) {
    seen_selector = first == (void *)1 && second == (void *)2 ? selector : NULL;
    return spoil();
}

// Each processor passes some of these on the stack.
static double digits(int a, int b, int c, int d, int e, int f, int g, int h, int i, double j, double k, double l,
                     double m, double n, double o, double p, double q, double r) {
    int64_t all = 0;
    double parts[] = {a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r};
    for (size_t index = 0; index < COUNT_OF(parts); index++)
        all = all * 10 + (int64_t)parts[index];
    return (double)(all - 123456789987654321);
}

static void *new_stub(const void *code) {
    IlcStubCell *cell = NULL;
    const uint8_t *stub = area_stub(&cell);
    assert_ptr_equal(area_cell_of(stub), cell);
    assert_null(area_cell_of(stub + 1));
    chosen_code = code;
    return (void *)stub;
}

TEST(a_first_call_keeps_its_arguments_and_errno) {
    for (int i = 0; i < 1000; i++) {
        __typeof__(&digits) stub = new_stub(digits);
        errno = ENOENT;
        assert_int_equal(stub(1, 2, 3, 4, 5, 6, 7, 8, 9, 9, 8, 7, 6, 5, 4, 3, 2, 1), 0);
        assert_int_equal(errno, ENOENT);
        assert_ptr_equal(area_cell_of(stub)->code, digits);
    }
    assert_null(area_cell_of(digits));
}

TEST(a_first_call_keeps_whole_vectors) {
    check_vector_arguments(new_stub);
}

static int64_t subtract(int64_t first, int64_t second) {
    return first - second;
}

static int64_t add(int64_t first, int64_t second) {
    return first + second;
}

static int64_t call_with_selector(const void *code, const IlcHandle *selector) {
    return __builtin_call_with_static_chain(((__typeof__(&add))code)(1, 2), (void *)selector);
}

TEST(a_slot_tests_its_selector) {
    static const IlcHandle known, other;
    const void *slot = area_selector_test(&known, add, ilc_resolve_slot);
    chosen_code = subtract;
    assert_int_equal(call_with_selector(slot, &known), 3);
    assert_int_equal(call_with_selector(slot, &other), -1);
    assert_ptr_equal(seen_selector, &other);
}

// ---- Installed code

static int64_t (*install_sum(int64_t number, const char *callee_name))(int64_t) {
    static IrSymbol own = {.is_function = true}, local = {"ilc_number", .is_thread_local = true, .is_native = true};
    static IrSymbol callees[2];
    IrSymbol *callee = &callees[same_text(callee_name, "labs")];
    *callee = (IrSymbol){callee_name, .is_function = true, .is_native = true};
    IrBuilder builder = {.function = ir_new_function(&own)};
    builder.function->results = (IrResults){{IR_I64}};
    IrValue argument = ir_add_param(&builder, IR_I64, 0);
    ir_begin(&builder, IR_ENTRY);
    IrValue sum = ir_call(&builder, ir_symbol(&builder, callee), &argument, 1, builder.function->results, 0);
    sum = ir_binary(&builder, IR_ADD, sum, ir_load(&builder, IR_I64, ir_symbol(&builder, &local), 0, 0));
    sum = ir_binary(&builder, IR_ADD, sum, ir_const(&builder, IR_I64, number));
    ir_return(&builder, &sum, 1);
    const void *code = install_function(NULL, builder.function, NULL);
    ir_free_function(builder.function);
    ir_builder_free(&builder);
    return (int64_t (*)(int64_t))code;
}

static bool installs_and_runs(int64_t count) {
    int64_t (*first)(int64_t) = install_sum(1000, "labs");
    for (int64_t i = 0; i < count; i++)
        if (install_sum(i, "labs")(-1) != thread_number + 1 + i || first(0) != thread_number + 1000)
            return false;
    return true;
}

TEST(code_reaches_libc_and_thread_locals) {
    thread_number = 500;
    assert_true(installs_and_runs(1000));
}

static void install_missing(void *context) {
    install_sum(0, context);
}

TEST(a_missing_native_is_named) {
    Failure failure;
    assert_false(failure_try(install_missing, "absent_function", &failure));
    assert_int_equal(failure.kind, FAILURE_UNSUPPORTED);
    assert_non_null(strstr(failure.message, "absent_function"));
}

TEST(a_countdown_ends_in_a_first_call) {
    static int64_t counter = 2;
    IlcStubCell *cell = area_cell_of(new_stub(labs));
    int64_t (*code)(int64_t) = area_countdown(&counter, install_sum(10, "labs"), cell);
    assert_int_equal(code(-1) + code(-2), 2 * thread_number + 23);
    assert_int_equal(code(-3), 3);
    assert_ptr_equal(cell->code, labs);
}

TEST(freed_code_is_forgotten_and_its_room_reused) {
    IlcObject object, *owner = &object;
    int64_t (*code)(int64_t) = install_sum(1, "labs");
    assert_int_equal(code(0), thread_number + 1);
    install_set_owner(code, &owner);
    uintptr_t start = (uintptr_t)code, end = start + installed_at(start)->instructions_size;
    assert_ptr_equal(ilc_area.owner_of(start), owner);
    assert_ptr_equal(ilc_area.owner_of(end), owner);
    assert_int_equal(ilc_area.frame_count(end), 1);
    assert_int_equal(ilc_area.frame_count(end + 1), 0);
    install_free(code);
    assert_null(ilc_area.owner_of(start));
    assert_int_equal(ilc_area.frame_count(end), 0);
    assert_ptr_equal(install_sum(2, "labs"), code);
    assert_int_equal(code(0), thread_number + 2);
}

// ---- What a process may do to the file of code

static pid_t start_child(bool (*check)(void)) {
    pid_t child = fork();
    if (child == 0)
        _exit(!check());
    return child;
}

static void expect_success(pid_t child) {
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
}

static bool reuses_descriptors(void) {
    enum { MOST = 16 };
    bool is_right = installs_and_runs(1);
    int own = memfd_create("own", 0);
    for (int number = STDERR_FILENO + 1; number < MOST; number++)
        dup2(own, number);
    return is_right && installs_and_runs(100) && lseek(own, 0, SEEK_END) == 0;
}

static bool closes_its_output(void) {
    close(STDOUT_FILENO);
    return installs_and_runs(1) && write(STDOUT_FILENO, "text", 4) < 0;
}

static int64_t (*_Atomic running)(int64_t);

static void *keep_running(void *unused) {
    for (int64_t (*code)(int64_t); (code = running);)
        code(0);
    return unused;
}

// The other thread runs on the page that is being replaced.
static bool limits_its_files(void) {
    pthread_t thread;
    running = install_sum(0, "labs");
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){0});
    pthread_create(&thread, NULL, keep_running, NULL);
    for (int i = 0; i < 2000; i++)
        running = install_sum(i, "labs");
    running = NULL;
    pthread_join(thread, NULL);
    return installs_and_runs(10);
}

TEST(descriptors_and_limits_do_no_harm) {
    expect_success(start_child(reuses_descriptors));
    expect_success(start_child(closes_its_output));
    expect_success(start_child(limits_its_files));
}

static int turn[2];
static int64_t (*inherited)(int64_t);

static bool installs_after_parent(void) {
    return read(turn[0], &(char){0}, 1) == 1 && inherited(0) == thread_number + 7 && installs_and_runs(10);
}

TEST(a_forked_process_has_code_of_its_own) {
    assert_int_equal(pipe(turn), 0);
    inherited = install_sum(7, "labs");
    pid_t child = start_child(installs_after_parent);
    install_free(inherited);
    int64_t (*reused)(int64_t) = install_sum(8, "labs"), (*added)(int64_t) = install_sum(9, "labs");
    assert_int_equal(write(turn[1], "", 1), 1);
    expect_success(child);
    assert_int_equal(reused(0) + added(0), 2 * thread_number + 17);
}

// ---- Data and the stack

static void take_too_much(void *unused) {
    (void)unused;
    area_roots(SIZE_MAX - 4, WORD);
}

TEST(roots_are_published) {
    uintptr_t first = (uintptr_t)area_roots(1, 1), second = (uintptr_t)area_roots(20, 64);
    assert_int_equal(second % 64, 0);
    assert_true(ilc_area.roots_start <= first && first < second && second + 20 <= ilc_area.roots_end);
    assert_false(failure_try_all(take_too_much, NULL, NULL));
}

static void use_much_stack(void *count) {
    volatile char room[1 << 20];
    room[0] = room[sizeof room - 1] = 1;
    if (++*(int *)count < 32)
        area_run_on_stack(use_much_stack, count);
    assert_int_equal(room[0] + room[sizeof room - 1], 2);
}

TEST(the_stack_is_large_and_may_be_entered_again) {
    int count = 0;
    area_run_on_stack(use_much_stack, &count);
    assert_int_equal(count, 32);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_first_call_keeps_its_arguments_and_errno),
        cmocka_unit_test(a_first_call_keeps_whole_vectors),
        cmocka_unit_test(a_slot_tests_its_selector),
        cmocka_unit_test(code_reaches_libc_and_thread_locals),
        cmocka_unit_test(a_missing_native_is_named),
        cmocka_unit_test(a_countdown_ends_in_a_first_call),
        cmocka_unit_test(freed_code_is_forgotten_and_its_room_reused),
        cmocka_unit_test(descriptors_and_limits_do_no_harm),
        cmocka_unit_test(a_forked_process_has_code_of_its_own),
        cmocka_unit_test(roots_are_published),
        cmocka_unit_test(the_stack_is_large_and_may_be_entered_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

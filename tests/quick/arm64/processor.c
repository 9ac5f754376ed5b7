#include "tests/quick/processor.h"

#include <ucontext.h>

// The stub is ldr x16, #8 and br x16.
const TestedProcessor tested = {&quick_arm64,
                                .frame_pointer = 29,
                                .stack_pointer = 31,
                                .jump_size = 4,
                                .stub = {0x50, 0, 0, 0x58, 0, 2, 0x1F, 0xD6},
                                .lacking_intrinsic = "llvm.bitreverse.v2i64"};

const char *features_of_level(uint32_t level) {
    return level ? NULL : "";
}

uintptr_t faulting_instruction(const void *context) {
    return ((const ucontext_t *)context)->uc_mcontext.pc;
}

#define EACH(numbers, text) ".irp n, " numbers "\n" text "\n.endr\n"
#define KEPT_BUT_FIRST "20, 21, 22, 23, 24, 25, 26, 27, 28"
#define DOUBLES "8, 9, 10, 11, 12, 13, 14, 15"
// They lie on the stack by DWARF's numbers, with the return address in its own place.
#define MOVE_KEPT(op) \
    EACH("19, " KEPT_BUT_FIRST ", 29, 30", op " x\\n, [sp, 8 * \\n]") EACH(DOUBLES, op " d\\n, [sp, 8 * (64 + \\n)]")
#define PUSH_KEPT "sub sp, sp, 640\n" MOVE_KEPT("str")
#define POP_KEPT MOVE_KEPT("ldr") "add sp, sp, 640\n"
#define CALL_THROUGH(pointer) "adrp x16, " pointer "\n ldr x16, [x16, :lo12:" pointer "]\n blr x16\n"
// The upper halves of the preserved vector registers are spoiled too, but x0 is not.
#define SPOIL                                                        \
    EACH("1, 2, 3, 4, 5, 6, 7, " DOUBLES ", 16, 17", "mov x\\n, -1") \
    EACH(DOUBLES, "mov v\\n\\().d[1], x1")                           \
    EACH("0, 1, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, " KEPT_BUT_FIRST ", 29, 30, 31", "movi v\\n\\().16b, 255")

// It keeps `results` in x19.
__attribute__((naked)) bool call_catching(const void *code, int64_t first, int64_t second, int64_t third,
                                          int64_t results[2]) {
    __asm__(PUSH_KEPT EACH(KEPT_BUT_FIRST, "mov x\\n, \\n") EACH(
        DOUBLES,
        "mov x9, \\n\n fmov d\\n, x9") "mov x19, x4\n mov x16, x0\n mov x0, x1\n mov x1, x2\n mov x2, x3\n blr x16\n"
                                       "b 1f\n mov x0, 0\n b 2f\n"
                                       "1: stp x0, x1, [x19]\n mov x0, 1\n"
                                       "2:" EACH(KEPT_BUT_FIRST, "cmp x\\n, \\n\n b.ne 3f")
                                           EACH(DOUBLES, "fmov x9, d\\n\n cmp x9, \\n\n b.ne 3f") POP_KEPT
            "ret\n 3: udf 0");
}

__attribute__((naked)) void call_on_stack(int64_t size, const void *code, void *top) {
    __asm__(
        "stp x29, x30, [sp, -16]!\n mov x29, sp\n mov sp, x2\n blr x1\n mov sp, x29\n ldp x29, x30, [sp], 16\n ret");
}

__attribute__((naked)) void spoil_registers(void) {
    __asm__(SPOIL "mov x0, -1\n ret");
}

__attribute__((naked)) void count_poll(void) {
    __asm__("adrp x16, poll_count\n ldr x17, [x16, :lo12:poll_count]\n adds x17, x17, 1\n"
            "str x17, [x16, :lo12:poll_count]\n ret");
}

__attribute__((naked)) void throw_to_handler(void) {
    __asm__("mov x9, sp\n" PUSH_KEPT "str x9, [sp, 8 * 31]\n mov x0, sp\n add x1, sp, 8 * 30\n bl unwind\n" MOVE_KEPT(
        "ldr") "ldr x9, [sp, 8 * 31]\n mov sp, x9\n" SPOIL "br x30");
}

#define ANSWER "stp x29, x30, [sp, -16]!\n" CALL_THROUGH("answerer") "ldp x29, x30, [sp], 16\n"

__attribute__((naked)) void answer_or_throw(void) {
    __asm__(ANSWER SPOIL "tbnz w0, 31, 1f\n ret\n 1: b throw_to_handler");
}

__attribute__((naked)) void answer_and_throw(void) {
    __asm__(ANSWER "b throw_to_handler");
}

// Each word that it pushes is written, so that none is a stale root.
__attribute__((naked)) void inspect_caller(void) {
    __asm__(EACH("19, " KEPT_BUT_FIRST,
                 "stp x\\n, x30, [sp, -16]!") "mov x1, sp\n mov x2, x29\n mov x3, "
                                              "x30\n" CALL_THROUGH("inspector") "ldr x30, [sp, 8]\n add sp, sp, "
                                                                                "160\n ret");
}

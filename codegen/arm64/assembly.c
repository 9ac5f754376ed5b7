// Inline assembly for the instructions that a processor may lack, where LLVM cannot be told that they exist.
#include "codegen/arm64/internal.h"

// Once it knows of the dot product, LLVM also uses it for sums and for counting bits.
const char *arm64_intrinsic_assembly(const char *intrinsic) {
    static const struct {
        const char *intrinsic, *assembly;
    } rows[] = {{"llvm.aarch64.neon.sdot.v2i32.v8i8", ".arch_extension dotprod\nsdot $0.2s, $2.8b, $3.8b"},
                {"llvm.aarch64.neon.udot.v2i32.v8i8", ".arch_extension dotprod\nudot $0.2s, $2.8b, $3.8b"},
                {"llvm.aarch64.neon.sdot.v4i32.v16i8", ".arch_extension dotprod\nsdot $0.4s, $2.16b, $3.16b"},
                {"llvm.aarch64.neon.udot.v4i32.v16i8", ".arch_extension dotprod\nudot $0.4s, $2.16b, $3.16b"}};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (same_text(rows[i].intrinsic, intrinsic))
            return rows[i].assembly;
    return NULL;
}

// In these texts, `#` stands for the letter of a register's size, and `?` for the letter of an access's size. The
// operands are those of ATOMIC_CONSTRAINTS: $0 the old value, $1 and $2 scratch registers, $3 the address, $4 the
// value, $5 the expected value and $6 the address of the runtime's flag.
static const struct {
    const char *single; // with the atomic instructions of Armv8.1
    const char *step;   // without them, between the exclusive load and the exclusive store of $2
} atomics[] = {
    [ATOMIC_EXCHANGE] = {"swpal? ${4:#}, ${0:#}, [$3]", "mov ${2:#}, ${4:#}"},
    [ATOMIC_ADD] = {"ldaddal? ${4:#}, ${0:#}, [$3]", "add ${2:#}, ${0:#}, ${4:#}"},
    [ATOMIC_AND] = {"mvn ${2:#}, ${4:#}\nldclral? ${2:#}, ${0:#}, [$3]", "and ${2:#}, ${0:#}, ${4:#}"},
    [ATOMIC_OR] = {"ldsetal? ${4:#}, ${0:#}, [$3]", "orr ${2:#}, ${0:#}, ${4:#}"},
    [ATOMIC_COMPARE_EXCHANGE] = {"mov ${0:#}, ${5:#}\ncasal? ${0:#}, ${4:#}, [$3]",
                                 "cmp ${0:#}, ${5:#}\nb.ne 2f\nmov ${2:#}, ${4:#}"},
};

// An interlocked operation is a full barrier. The single instruction is one, but a later load could overtake the
// exclusive store, so the loop ends with a fence. The loop alone would do, but scales badly on servers.
const char *arm64_atomic_assembly(Arena *arena, AtomicKind kind, uint32_t size) {
    const char *pattern = arena_format(arena,
                                       ".arch_extension lse\nldrb ${1:w}, [$6]\ncbz ${1:w}, 1f\n%s\nb 3f\n"
                                       "1: ldaxr? ${0:#}, [$3]\n%s\nstlxr? ${1:w}, ${2:#}, [$3]\ncbnz ${1:w}, 1b\n"
                                       "2: dmb ish\n3:",
                                       atomics[kind].single, atomics[kind].step);
    Text text = {0};
    for (const char *letter = pattern; *letter; letter++) {
        if (*letter == '#')
            text_add(&text, size == 8 ? "x" : "w");
        else if (*letter == '?')
            text_add(&text, size == 1 ? "b" : size == 2 ? "h" : "");
        else
            text_add_bytes(&text, letter, 1);
    }
    return text_finish(&text, arena);
}

// x86-64 on Linux, by the System V ABI.
#include <elf.h>

#include "codegen/x64/internal.h"
#include "runtime/format/abi.h"
#include "runtime/format/call_frames.h"

enum { RET = 0xC3, INT3 = 0xCC };
enum { DWARF_RBP = 6, DWARF_RSP = 7, DWARF_RETURN_ADDRESS = 16 };

// Other instructions may end in the byte of a return, but a direct call cannot: its last four bytes are a fixup, and
// still zero.
static bool may_end_in_call(const uint8_t *code, uint32_t size) {
    return !size || code[size - 1] != RET;
}

static bool is_tested(const char *intrinsic) {
    return starts_with(intrinsic, "llvm.x86.aesni.") || same_text(intrinsic, "llvm.x86.pclmulqdq");
}

// The processor counts a distance from the end of its instruction, which is four bytes past the field.
static const uint8_t thunk_bytes[] = {0x4C, 0x8D, 0x15, 0, 0, 0, 0, // lea table(%rip), %r10
                                      0xE9, 0,    0,    0, 0};      // jmp body
static const Fixup thunk_fixups[] = {{0, 3, R_X86_64_PC32, TARGET_PIECE, 1, -4},
                                     {0, 8, R_X86_64_PC32, TARGET_MENTION, 0, -4}};
static const uint8_t stub_bytes[] = {0x4C, 0x8D, 0x15, 0, 0, 0, 0, // lea cell(%rip), %r10
                                     0x41, 0xFF, 0x22};            // jmp *(%r10)
static const Fixup stub_fixups[] = {{0, 3, R_X86_64_PC32, TARGET_MENTION, 0, -4}};

static const uint8_t guard_bytes[] = {0x80, 0x3D, 0, 0, 0, 0, 0,         // cmpb $0, level(%rip)
                                      0x0F, 0x84, 0, 0, 0, 0,            // je base
                                      0xE9, 0,    0, 0, 0};              // jmp upper
static const uint8_t leading_guard_bytes[] = {0x80, 0x3D, 0, 0, 0, 0, 0, // cmpb $0, level(%rip)
                                              0x0F, 0x84, 0, 0, 0, 0,    // je base
                                              0x0F, 0x1F, 0};            // nop
static const Fixup guard_fixups[] = {{0, 2, R_X86_64_PC32, TARGET_MENTION, 2, -5},
                                     {0, 9, R_X86_64_PC32, TARGET_MENTION, 1, -4},
                                     {0, 14, R_X86_64_PC32, TARGET_MENTION, 0, -4}};

// A call has pushed one word, the return address.
static const uint8_t entry_rules[] = {CFA_DEFINE, DWARF_RSP, WORD, CFA_SAVED + DWARF_RETURN_ADDRESS, 1};

const Processor x64_processor = {
    .name = "x86-64",
    .triple = "x86_64-unknown-linux-gnu",
    .vector_constraint = "x",
    .llvm = &x64_llvm_internals,

    .loader = "/lib64/ld-linux-x86-64.so.2",
    // The runtime's reference to this is weak, which would not take it from a static C library.
    .link_options = (const char *const[]){"--undefined-glob=__x86_get_cpuid_feature_leaf", NULL},
    .elf_machine = EM_X86_64,
    .unwind_section_type = SHT_X86_64_UNWIND,
    .address_relocation = R_X86_64_64,
    .distance_relocation = R_X86_64_PC32,
    .offset_relocation = R_X86_64_32,
    .least_long_offset = INT8_MAX + 1,
    .number_relocations = {R_X86_64_32S, R_X86_64_32},

    .quick = &quick_x64,
    .quick_relocations = {[QUICK_DISTANCE] = R_X86_64_PC32,
                          [QUICK_CALL] = R_X86_64_PLT32,
                          [QUICK_CELL] = R_X86_64_REX_GOTPCRELX,
                          [QUICK_THREAD_OFFSET] = R_X86_64_TPOFF32,
                          [QUICK_THREAD_BLOCK] = R_X86_64_TLSLD},
    .block_offset_relocation = R_X86_64_DTPOFF32,

    .instruction_alignment = 1,
    .trap = INT3,
    .may_end_in_call = may_end_in_call,
    .thunk = {thunk_bytes, sizeof thunk_bytes, thunk_fixups, COUNT_OF(thunk_fixups)},
    .stub = {stub_bytes, sizeof stub_bytes, stub_fixups, COUNT_OF(stub_fixups)},

    .base_suffix = ".v2",
    .upper_suffix = ".v3",
    .tested_features = "+aes,+pclmul",
    .is_tested = is_tested,
    .guard = {guard_bytes, sizeof guard_bytes, guard_fixups, COUNT_OF(guard_fixups)},
    .leading_guard = {leading_guard_bytes, sizeof leading_guard_bytes, guard_fixups, COUNT_OF(guard_fixups) - 1},

    .frame_pointer = DWARF_RBP,
    .return_address = DWARF_RETURN_ADDRESS,
    .frame_pointer_depth = 2 * WORD,
    .data_factor = WORD,
    .entry_rules = entry_rules,
    .entry_rules_size = sizeof entry_rules,
};

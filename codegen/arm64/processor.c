// Arm64 on Linux, by the AAPCS64.
#include <elf.h>

#include "codegen/arm64/internal.h"
#include "runtime/format/abi.h"
#include "runtime/format/call_frames.h"

enum { INSTRUCTION_SIZE = 4 };
enum { DWARF_X29 = 29, DWARF_X30 = 30, DWARF_SP = 31 };

static bool may_end_in_call(const uint8_t *code, uint32_t size) {
    const uint32_t bl = 0x94000000, bl_mask = 0xFC000000, blr = 0xD63F0000, blr_mask = 0xFFFFFC1F;
    uint32_t last = bl;
    if (size)
        memcpy(&last, code + size - sizeof last, sizeof last);
    return (last & bl_mask) == bl || (last & blr_mask) == blr;
}

static bool is_tested(const char *intrinsic) {
    static const char *const starts[] = {"llvm.aarch64.crc32", "llvm.aarch64.crypto.", "llvm.aarch64.neon.pmull64",
                                         "llvm.aarch64.neon.sqrdmlah", "llvm.aarch64.neon.sqrdmlsh"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (starts_with(intrinsic, starts[i]))
            return true;
    return false;
}

static const uint8_t thunk_bytes[] = {0x0F, 0x00, 0x00, 0x90,  // adrp x15, table
                                      0xEF, 0x01, 0x00, 0x91,  // add x15, x15, :lo12:table
                                      0x00, 0x00, 0x00, 0x14}; // b body
static const Fixup thunk_fixups[] = {{0, 0, R_AARCH64_ADR_PREL_PG_HI21, TARGET_PIECE, 1, 0},
                                     {0, 4, R_AARCH64_ADD_ABS_LO12_NC, TARGET_PIECE, 1, 0},
                                     {0, 8, R_AARCH64_JUMP26, TARGET_MENTION, 0, 0}};
// The engine stores a cell's code after it has made what that code needs, so the load acquires.
static const uint8_t stub_bytes[] = {0x0F, 0x00, 0x00, 0x90,  // adrp x15, cell
                                     0xEF, 0x01, 0x00, 0x91,  // add x15, x15, :lo12:cell
                                     0xF0, 0xFD, 0xDF, 0xC8,  // ldar x16, [x15]
                                     0x00, 0x02, 0x1F, 0xD6}; // br x16
static const Fixup stub_fixups[] = {{0, 0, R_AARCH64_ADR_PREL_PG_HI21, TARGET_MENTION, 0, 0},
                                    {0, 4, R_AARCH64_ADD_ABS_LO12_NC, TARGET_MENTION, 0, 0}};

// A call pushes nothing, and leaves the return address in x30.
static const uint8_t entry_rules[] = {CFA_DEFINE, DWARF_SP, 0};

const Processor arm64_processor = {
    .name = "Arm64",
    .triple = "aarch64-unknown-linux-gnu",
    .vector_constraint = "w",
    .pairs_accesses = true,
    .llvm = &arm64_llvm_internals,
    .escape_assembly = "movz $0, #:abs_g1_s:%s\nmovk $0, #:abs_g0_nc:%s",
    .atomic_feature = "lse",
    .atomic_flag = "ilc_has_lse",
    .atomic_assembly = arm64_atomic_assembly,

    .loader = "/lib/ld-linux-aarch64.so.1",
    // Pages may have up to 64 KiB, and the common size says where what is read-only after relocation ends.
    .link_options =
        (const char *const[]){"-zmax-page-size=65536", "-zcommon-page-size=65536", "--fix-cortex-a53-843419", NULL},
    .elf_machine = EM_AARCH64,
    .unwind_section_type = SHT_PROGBITS,
    .address_relocation = R_AARCH64_ABS64,
    .distance_relocation = R_AARCH64_PREL32,
    .offset_relocation = R_AARCH64_ABS32,
    .code_mark = "$x",
    .data_mark = "$d",

    .quick = &quick_arm64,
    .quick_relocations = {[QUICK_DISTANCE] = R_AARCH64_PREL32,
                          [QUICK_BRANCH] = R_AARCH64_CALL26,
                          [QUICK_PAGE] = R_AARCH64_ADR_PREL_PG_HI21,
                          [QUICK_PAGE_OFFSET] = R_AARCH64_ADD_ABS_LO12_NC,
                          [QUICK_CELL_PAGE] = R_AARCH64_ADR_GOT_PAGE,
                          [QUICK_CELL_OFFSET] = R_AARCH64_LD64_GOT_LO12_NC,
                          [QUICK_THREAD_HIGH] = R_AARCH64_TLSLE_ADD_TPREL_HI12,
                          [QUICK_THREAD_LOW] = R_AARCH64_TLSLE_ADD_TPREL_LO12_NC,
                          [QUICK_DESCRIPTOR_PAGE] = R_AARCH64_TLSDESC_ADR_PAGE21,
                          [QUICK_DESCRIPTOR_LOAD] = R_AARCH64_TLSDESC_LD64_LO12,
                          [QUICK_DESCRIPTOR_OFFSET] = R_AARCH64_TLSDESC_ADD_LO12,
                          [QUICK_DESCRIPTOR_CALL] = R_AARCH64_TLSDESC_CALL},

    .instruction_alignment = INSTRUCTION_SIZE,
    .trap = 0, // four of them are `udf`
    .may_end_in_call = may_end_in_call,
    .thunk = {thunk_bytes, sizeof thunk_bytes, thunk_fixups, COUNT_OF(thunk_fixups)},
    .stub = {stub_bytes, sizeof stub_bytes, stub_fixups, COUNT_OF(stub_fixups)},

    .always_tests = true,
    .tested_features = "+crc,+aes,+sha2,+rdm",
    .is_tested = is_tested,
    .intrinsic_assembly = arm64_intrinsic_assembly,

    .frame_pointer = DWARF_X29,
    .return_address = DWARF_X30,
    .frame_pointer_depth = 2 * WORD,
    .has_link_register = true,
    .data_factor = 4,
    .entry_rules = entry_rules,
    .entry_rules_size = sizeof entry_rules,
};

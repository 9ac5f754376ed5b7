// How a method's imported body maps to its record in a profile, for both counting and reading.
#ifndef ILC_OPTIMIZE_PROFILE_RECORDS_H
#define ILC_OPTIMIZE_PROFILE_RECORDS_H

#include "ilc/analysis/mark/world.h"
#include "runtime/format/profile.h"

// The hash by which a profile names a method's code or a type.
uint64_t profile_name(const Symbol *symbol);

// Block n of the body is item n - 1 of the record. Sites come in the order of their instructions.
IlcProfileRecord profile_record_for(const IrFunction *body);

// The hash by which a profile names the calls at this offset of a method, given the method's own.
static inline uint64_t profile_call_name(uint64_t method_name, uint32_t il_offset) {
    return key_of_bytes(&il_offset, sizeof il_offset, method_name).first;
}

static inline bool is_profile_site(const IrInstr *instr) {
    return instr->op == IR_VIRTUAL || (instr->op == IR_CALL && instr->handle);
}

#endif

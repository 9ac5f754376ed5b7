// How often each way of a SWITCH is taken. Its handle, unless that is NULL, points to this, which never changes.
#ifndef CODEGEN_IR_CASE_ODDS_H
#define CODEGEN_IR_CASE_ODDS_H

#include <stdint.h>

// A switch may have dropped its last cases since, if they went where its default goes.
typedef struct {
    uint32_t count;
    uint32_t shares[]; // by index, then the default; together about IR_ALL_CASES
} IrCaseOdds;

enum { IR_ALL_CASES = 2048 };

#endif

// Reads the ratios in a BuiltInRow's strings, each of which is one letter.
#ifndef ILC_OPTIMIZE_PROFILE_LETTERS_H
#define ILC_OPTIMIZE_PROFILE_LETTERS_H

#include "codegen/ir/ir.h"
#include "ilc/optimize/profile/built_in.h"

#define LEAST_RATIO_OF_LETTER (1.0F / 8192) // one step below that of B

float ratio_of(char letter);
float probability_of(char odds);

typedef struct {
    bool is_listed, has_odds;
    float entered; // for each call
    float taken;   // the probability of a branch's true side
} TrainedBlock;

// What the row says of the block with this end, in an imported body.
TrainedBlock trained_block(const BuiltInRow *row, const IrFunction *body, const IrInstr *end);

#endif

#include "ilc/optimize/profile/letters.h"

#include <ctype.h>
#include <math.h>

#include "ilc/optimize/profile/portable.h"

// The letters from A to z stand for these steps, each a factor of the root of two.
enum { NEVER = 0, EVEN = 26, ALWAYS = 51 };

static int step_of(char letter) {
    return isupper(letter) ? letter - 'A' : letter - 'a' + EVEN;
}

float ratio_of(char letter) {
    return step_of(letter) == NEVER ? 0 : exp2f((float)(step_of(letter) - EVEN) / 2);
}

float probability_of(char odds) {
    return step_of(odds) == ALWAYS ? 1 : ratio_of(odds) / (1 + ratio_of(odds));
}

TrainedBlock trained_block(const BuiltInRow *row, const IrFunction *body, const IrInstr *end) {
    int side = nearer_side(body, end);
    uint32_t offset = il_offset_of(body, end), at = 0;
    for (char *next = (char *)row->blocks; next && *next && at <= offset; next += isalpha(next[1]) ? 2 : 1) {
        at += (uint32_t)strtoul(next, &next, 10);
        if (at != offset || (isalpha(next[1]) != 0) != (side >= 0))
            continue;
        TrainedBlock block = {.is_listed = true, .entered = ratio_of(next[0])};
        block.has_odds = side >= 0 && block.entered > 0;
        block.taken = block.has_odds ? fabsf((float)side - probability_of(next[1])) : 0;
        return block;
    }
    return (TrainedBlock){0};
}

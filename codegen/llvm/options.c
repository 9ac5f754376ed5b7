// The C API cannot choose the passes that follow instruction selection, and no attribute of a function turns these off
// alone: `optnone` drops every optimisation, and with `optsize` or `minsize` most of them still run. What is left is
// LLVM's command line. It holds for the whole process, so the tiers are compiled one after another. LLVM passes over an
// option that it does not know without a word.
#include "codegen/llvm/options.h"

// clang-format off
const char *const common_options[] = {
    // Code that is never reached traps rather than run on, unless a call that cannot return comes first.
    "-trap-unreachable", "-no-trap-after-noreturn",
    // These passes take time, and find nothing in managed code.
    "-disable-mergeicmps", "-disable-partial-libcall-inlining", "-disable-replace-with-vec-lib",
    "-disable-post-ra",
    // Strength reduction would rewrite a loop even where it reckons the result dearer, as with an index `i % 9`.
    "-lsr-drop-solution",
    NULL};
// clang-format on

const PassSwitch common_switches[] = {
    // Passes that tune loops and the order of instructions. They take a sixth of the time, and make no code smaller.
    {"disable-lsr", false},
    {"disable-constant-hoisting", false},
    {"disable-early-taildup", false},
    {"disable-tail-duplicate", false},
    {"disable-machine-licm", false},
    {"disable-postra-machine-licm", false},
    {"disable-postra-machine-sink", false},
    {"enable-misched", true},
    // Without this, the slow paths of polls and allocations stay inside their loop, which must jump over them to end.
    {"force-loop-cold-block", true},
    // Blocks that end alike, as the cases of an interpreter do, would pay a jump to share their last instructions.
    {"enable-tail-merge", false},
    {NULL, false}};

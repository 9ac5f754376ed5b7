// The two things that ilc needs of LLVM and that its C API does not promise. tests/codegen/llvm_internals.c fails if
// LLVM changes either.
#include "codegen/x64/internal.h"

// ---- Models of processor
//
// The C API describes only the host. Given a model that it does not know, it ends the process, and it does not say what
// features a known one has. So two functions of llvm/TargetParser/X86TargetParser.h are bound by their C++ names. Those
// spell out the parameters' types, so a changed signature fails to link.

typedef struct {
    const char *text;
    size_t length;
} StringRef;

typedef struct {
    StringRef *items;
    uint32_t count, capacity;
} SmallVector;

int llvm_parse_cpu(StringRef cpu, bool only_64_bit) __asm__("_ZN4llvm3X8612parseArchX86ENS_9StringRefEb");
void llvm_cpu_features(StringRef cpu, SmallVector *features, bool with_plus) __asm__(
    "_ZN4llvm3X8617getFeaturesForCPUENS_9StringRefERNS_15SmallVectorImplIS1_EEb");

enum { MAX_FEATURES = 512 }; // LLVM has under 200, so it never grows the vector

// LLVM's lists leave out what a feature implies. Each row comes before those that start where it ends.
static const struct {
    const char *feature, *implied;
} implications[] = {
    {"avx10.2", "avx10.1"},  {"avx10.1", "avx512vbmi2"}, {"avx10.1", "avx512vbmi"}, {"avx10.1", "avx512vl"},
    {"avx512vl", "avx512f"}, {"avx512f", "avx2"},        {"avxvnni", "avx2"},       {"avx2", "avx"},
    {"avx", "sse4.2"},       {"sse4.2", "sse4.1"},       {"sse4.1", "ssse3"},       {"ssse3", "sse3"}};

static bool knows_model(const char *model) {
    return llvm_parse_cpu((StringRef){model, strlen(model)}, true) != 0;
}

static bool has_feature(const SmallVector *features, const char *name) {
    for (const StringRef *feature = features->items; feature < features->items + features->count; feature++)
        if (feature->length == strlen(name) && memcmp(feature->text, name, feature->length) == 0)
            return true;
    return false;
}

static void list_features(const char *model, void (*add)(Text *list, const char *name, size_t length), Text *list) {
    StringRef names[MAX_FEATURES];
    SmallVector features = {names, 0, MAX_FEATURES};
    llvm_cpu_features((StringRef){model, strlen(model)}, &features, false);
    for (size_t i = 0; i < COUNT_OF(implications); i++)
        if (has_feature(&features, implications[i].feature))
            names[features.count++] = (StringRef){implications[i].implied, strlen(implications[i].implied)};
    for (uint32_t i = 0; i < features.count; i++)
        add(list, features.items[i].text, features.items[i].length);
    // Every 64-bit processor has these, though LLVM's list for plain x86-64 does not say so.
    add(list, "sse2", strlen("sse2"));
    add(list, "sse", strlen("sse"));
}

// ---- Options, besides those of llvm/options.c

// clang-format off
static const char *const options[] = {
    // These passes take time, and find nothing in managed code.
    "-disable-early-ifcvt", "-x86-tile-ra=0",
    // This one cuts a copy into pieces with no regard for the fields in it, and so tears them.
    "-x86-disable-avoid-SFB",
    // Two checks that nearly always pass cost less as two branches than as flags that are combined for one.
    "-x86-br-merging-likely-bias=-9",
    NULL};
// clang-format on

static const PassSwitch switches[] = {{"disable-x86-domain-reassignment", false},
                                      {"x86-cmov-converter", true},
                                      {"x86-machine-combiner", true},
                                      {NULL, false}};

// The vectorisers think too well of 512-bit registers, and pack the scalar rounds of a hash into them at twice the
// time. Gathers and scatters are slower than single accesses on most processors that have them.
static const char tuning[] = "+prefer-256-bit,+prefer-no-gather,+prefer-no-scatter";

const LlvmInternals x64_llvm_internals = {knows_model, list_features, options, switches, .tuning = tuning};

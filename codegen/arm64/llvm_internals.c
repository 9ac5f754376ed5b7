// The models of Arm64 processor, and the options of LLVM that its C API does not offer.
#include "codegen/arm64/internal.h"

#include <sys/auxv.h>

// A model is only a list of features, and LLVM compiles for its generic processor with those. By its own lists it
// would also use SVE, whose registers neither a poll nor the unwinder knows. AES and SHA are optional in the older
// cores, and are then left to a test at run time.
#define V8_0 "neon"
#define V8_1 V8_0 ",crc,lse,rdm"
#define V8_4 V8_1 ",rcpc,dotprod"
#define SERVER V8_4 ",aes,sha2"

static const struct {
    const char *name, *features;
} models[] = {
    {"armv8-a", V8_0},           {"armv8.1-a", V8_1},         {"armv8.2-a", V8_1},     {"armv8.3-a", V8_1 ",rcpc"},
    {"armv8.4-a", V8_4},         {"armv8.5-a", V8_4},         {"armv8.6-a", V8_4},     {"armv9-a", V8_4},
    {"cortex-a53", V8_0 ",crc"}, {"cortex-a72", V8_0 ",crc"}, {"cortex-a55", V8_4},    {"cortex-a76", V8_4},
    {"neoverse-n1", SERVER},     {"neoverse-n2", SERVER},     {"neoverse-v1", SERVER}, {"neoverse-v2", SERVER},
    {"ampere1", SERVER},         {"apple-m1", SERVER},
};

// The kernel's bits in AT_HWCAP, which only an Arm64 machine has headers for. LLVM reads /proc/cpuinfo, and misses
// some.
static const struct {
    const char *name;
    uint32_t bits;
} host_features[] = {{"neon", 1 << 1},  {"crc", 1 << 7},      {"lse", 1 << 8},          {"rdm", 1 << 12},
                     {"rcpc", 1 << 15}, {"dotprod", 1 << 20}, {"aes", 1 << 3 | 1 << 4}, {"sha2", 1 << 5 | 1 << 6}};

static const char *features_of(const char *model) {
    for (size_t i = 0; i < COUNT_OF(models); i++)
        if (same_text(models[i].name, model))
            return models[i].features;
    return NULL;
}

static bool knows_model(const char *model) {
    return features_of(model) != NULL;
}

static void list_features(const char *model, void (*add)(Text *list, const char *name, size_t length), Text *list) {
    if (same_text(model, "native")) {
        for (size_t i = 0; i < COUNT_OF(host_features); i++)
            if ((getauxval(AT_HWCAP) & host_features[i].bits) == host_features[i].bits)
                add(list, host_features[i].name, strlen(host_features[i].name));
        return;
    }
    for (const char *name = features_of(model); *name;) {
        size_t length = strcspn(name, ",");
        add(list, name, length);
        name += length + (name[length] == ',');
    }
}

// clang-format off
static const char *const options[] = {
    // Each function must stand alone, with its own constants.
    "-enable-machine-outliner=never", "-aarch64-enable-global-merge=0", "-aarch64-enable-promote-const=0",
    // This would simplify the graph of blocks once more, after the late passes, and make tables of switches.
    "-aarch64-enable-atomic-cfg-tidy=0",
    // Unoptimised code takes the selector that x64 has too.
    "-aarch64-enable-global-isel-at-O=-1",
    // An access that may fault must stay between the prologue and the epilogue.
    "-enable-post-misched=0",
    NULL};
// clang-format on

static const PassSwitch switches[] = {{"aarch64-enable-mcr", true}, {NULL, false}};

// A Cortex-A53 may miscompute a 64-bit multiply-add that directly follows an access to memory.
static const char tuning[] = "+fix-cortex-a53-835769";

const LlvmInternals arm64_llvm_internals = {knows_model, list_features, options, switches, tuning, "generic"};

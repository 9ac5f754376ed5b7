#include "codegen/llvm/target.h"

#include <llvm-c/Core.h>
#include <llvm-c/Support.h>
#include <pthread.h>

#include "codegen/codegen.h"
#include "support/text.h"

// LLVM's C API cannot be asked about a named processor, and ends the process on one that it does not know. So these
// two functions of llvm/TargetParser/X86TargetParser.h are bound by their C++ names, which spell out their types.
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

// LLVM's lists for the x86-64 levels leave out what a feature implies. A row may rely on those above it.
static const struct {
    const char *feature, *implied;
} implications[] = {{"avx512vl", "avx512f"}, {"avx512f", "avx2"},  {"avx2", "avx"},
                    {"avx", "sse4.2"},       {"sse4.2", "sse4.1"}, {"sse4.1", "ssse3"},
                    {"ssse3", "sse3"},       {"sse3", "sse2"},     {"sse2", "sse"}};

static bool is_native(const char *cpu) {
    return same_text(cpu, "native");
}

static bool list_has(const char *list, const char *feature) {
    size_t length = strlen(feature);
    while (*list) {
        size_t item_length = strcspn(list, ",");
        if (item_length == length && strncmp(list, feature, length) == 0)
            return true;
        list += item_length + (list[item_length] == ',');
    }
    return false;
}

static void add_feature(Text *list, const char *name, size_t length) {
    if (list->count)
        text_add(list, ",");
    text_add_bytes(list, name, length);
}

static void add_host_features(Text *list) {
    char *features = LLVMGetHostCPUFeatures();
    char *rest = NULL;
    for (char *item = strtok_r(features, ",", &rest); item; item = strtok_r(NULL, ",", &rest))
        if (item[0] == '+')
            add_feature(list, item + 1, strlen(item + 1));
    LLVMDisposeMessage(features);
}

static void add_named_features(Text *list, const char *cpu) {
    StringRef names[MAX_FEATURES];
    SmallVector features = {names, 0, MAX_FEATURES};
    llvm_cpu_features((StringRef){cpu, strlen(cpu)}, &features, false);
    for (uint32_t i = 0; i < features.count; i++)
        add_feature(list, features.items[i].text, features.items[i].length);
    // Every 64-bit processor has SSE2, though LLVM's list for plain x86-64 does not say so.
    if (!list_has(list->items, "sse2"))
        add_feature(list, "sse2", strlen("sse2"));
    for (size_t i = 0; i < COUNT_OF(implications); i++)
        if (list_has(list->items, implications[i].feature) && !list_has(list->items, implications[i].implied))
            add_feature(list, implications[i].implied, strlen(implications[i].implied));
}

char *target_features(const char *cpu) {
    Text list = {0};
    text_add(&list, "");
    if (is_native(cpu))
        add_host_features(&list);
    else if (codegen_knows_cpu(cpu))
        add_named_features(&list, cpu);
    return list.items;
}

static char *name_of(const char *cpu) {
    return is_native(cpu) ? LLVMGetHostCPUName() : LLVMCreateMessage(cpu);
}

char *target_identity(const char *cpu) {
    unsigned major = 0, minor = 0, patch = 0;
    LLVMGetVersion(&major, &minor, &patch);
    char *name = name_of(cpu), *features = target_features(cpu);
    Text identity = {0};
    text_format(&identity, "%u.%u.%u %s %s", major, minor, patch, name, features);
    LLVMDisposeMessage(name);
    free(features);
    return identity.items;
}

bool codegen_knows_cpu(const char *cpu) {
    return is_native(cpu) || llvm_parse_cpu((StringRef){cpu, strlen(cpu)}, true) != 0;
}

bool codegen_cpu_has(const char *cpu, const char *feature) {
    char *features = target_features(cpu);
    bool has = list_has(features, feature);
    free(features);
    return has;
}

const char *codegen_llvm_version(void) {
    return LLVM_VERSION_STRING;
}

static void start_llvm(void) {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    LLVMInitializeX86AsmParser();
    // clang-format off
    static const char *const options[] = {
        "ilc", "-trap-unreachable", "-no-trap-after-noreturn",
        // These passes take time, and find nothing in managed code.
        "-disable-mergeicmps", "-disable-partial-libcall-inlining", "-disable-replace-with-vec-lib",
        "-disable-early-ifcvt", "-disable-post-ra", "-x86-tile-ra=0",
        // This one cuts a copy into pieces with no regard for the fields in it, and so tears them.
        "-x86-disable-avoid-SFB"};
    // clang-format on
    LLVMParseCommandLineOptions(COUNT_OF(options), options, NULL);
}

// Passes that tune loops and the order of instructions. They take a sixth of the time, and do not make code smaller.
static const char *const tuning_off_switches[] = {"disable-lsr",
                                                  "disable-constant-hoisting",
                                                  "disable-early-taildup",
                                                  "disable-tail-duplicate",
                                                  "disable-machine-licm",
                                                  "disable-postra-machine-licm",
                                                  "disable-postra-machine-sink",
                                                  "disable-x86-domain-reassignment"};
static const char *const tuning_on_switches[] = {"enable-misched", "x86-cmov-converter", "x86-machine-combiner"};

void target_prepare(bool tunes) {
    static pthread_once_t started = PTHREAD_ONCE_INIT;
    pthread_once(&started, start_llvm);
    Arena arena = {0};
    VEC(const char *) options = {0};
    vec_push(&options, "ilc");
    for (size_t i = 0; i < COUNT_OF(tuning_off_switches); i++)
        vec_push(&options, arena_format(&arena, "-%s=%d", tuning_off_switches[i], !tunes));
    for (size_t i = 0; i < COUNT_OF(tuning_on_switches); i++)
        vec_push(&options, arena_format(&arena, "-%s=%d", tuning_on_switches[i], tunes));
    LLVMParseCommandLineOptions((int)options.count, options.items, NULL);
    vec_free(&options);
    arena_free(&arena);
}

LLVMTargetMachineRef target_new_machine(const char *cpu, LLVMCodeGenOptLevel level) {
    LLVMTargetRef target = NULL;
    char *error = NULL;
    if (LLVMGetTargetFromTriple(TARGET_TRIPLE, &target, &error))
        internal_error("LLVM has no target %s: %s", TARGET_TRIPLE, error);
    char *name = name_of(cpu);
    char *features = is_native(cpu) ? LLVMGetHostCPUFeatures() : LLVMCreateMessage("");
    LLVMTargetMachineRef machine =
        LLVMCreateTargetMachine(target, TARGET_TRIPLE, name, features, level, LLVMRelocPIC, LLVMCodeModelSmall);
    LLVMDisposeMessage(name);
    LLVMDisposeMessage(features);
    return machine;
}

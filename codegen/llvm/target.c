#include "codegen/llvm/target.h"

#include <llvm-c/Core.h>
#include <llvm-c/Support.h>
#include <pthread.h>

#include "codegen/codegen.h"
#include "codegen/llvm/options.h"

const Processor *processor = &x64_processor;

void codegen_choose_processor(const Processor *chosen) {
    processor = chosen;
}

static bool is_native(const char *cpu) {
    return same_text(cpu, "native");
}

static bool list_has(const char *list, const char *feature, size_t length) {
    while (*list) {
        size_t item_length = strcspn(list, ",");
        if (item_length == length && strncmp(list, feature, length) == 0)
            return true;
        list += item_length + (list[item_length] == ',');
    }
    return false;
}

static void add_feature(Text *list, const char *name, size_t length) {
    if (list_has(list->items, name, length))
        return;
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

char *target_features(const char *cpu) {
    Text list = {0};
    text_add(&list, "");
    if (is_native(cpu) && !processor->llvm->generic_model)
        add_host_features(&list);
    else if (codegen_knows_cpu(cpu))
        processor->llvm->list_features(cpu, add_feature, &list);
    return list.items;
}

static char *name_of(const char *cpu) {
    if (processor->llvm->generic_model)
        return LLVMCreateMessage(processor->llvm->generic_model);
    return is_native(cpu) ? LLVMGetHostCPUName() : LLVMCreateMessage(cpu);
}

char *codegen_cpu_identity(const char *cpu) {
    unsigned major = 0, minor = 0, patch = 0;
    LLVMGetVersion(&major, &minor, &patch);
    char *name = name_of(cpu), *features = target_features(cpu);
    Text identity = {0};
    text_format(&identity, "%u.%u.%u %s %s %s", major, minor, patch, processor->triple, name, features);
    LLVMDisposeMessage(name);
    free(features);
    return identity.items;
}

bool codegen_knows_cpu(const char *cpu) {
    return is_native(cpu) || processor->llvm->knows_model(cpu);
}

bool codegen_cpu_has(const char *cpu, const char *feature) {
    char *features = target_features(cpu);
    bool has = list_has(features, feature, strlen(feature));
    free(features);
    return has;
}

const char *codegen_llvm_version(void) {
    return LLVM_VERSION_STRING;
}

typedef VEC(const char *) Options;

static void parse_options(Options *options) {
    LLVMParseCommandLineOptions((int)options->count, options->items, NULL);
    vec_free(options);
}

static void add_options(Options *options, const char *const *list) {
    for (; *list; list++)
        vec_push(options, *list);
}

static void add_switches(Options *options, Arena *arena, const PassSwitch *pass, bool tunes) {
    for (; pass->name; pass++)
        vec_push(options, arena_format(arena, "-%s=%d", pass->name, pass->when_tuning == tunes));
}

#define START_BACK_END(name)                                                                               \
    (LLVMInitialize##name##TargetInfo(), LLVMInitialize##name##Target(), LLVMInitialize##name##TargetMC(), \
     LLVMInitialize##name##AsmPrinter(), LLVMInitialize##name##AsmParser())

static void start_llvm(void) {
    START_BACK_END(X86);
    START_BACK_END(AArch64);
    Options options = {0};
    vec_push(&options, "ilc");
    add_options(&options, common_options);
    add_options(&options, processor->llvm->options);
    parse_options(&options);
}

void target_prepare(bool tunes) {
    static pthread_once_t started = PTHREAD_ONCE_INIT;
    pthread_once(&started, start_llvm);
    Arena arena = {0};
    Options options = {0};
    vec_push(&options, "ilc");
    add_switches(&options, &arena, common_switches, tunes);
    add_switches(&options, &arena, processor->llvm->switches, tunes);
    parse_options(&options);
    arena_free(&arena);
}

// LLVM's way to list the features that it cannot tell from the model's name.
static void add_features_of(Text *features, const char *cpu) {
    if (processor->llvm->generic_model) {
        char *list = target_features(cpu), *rest = NULL;
        for (char *item = strtok_r(list, ",", &rest); item; item = strtok_r(NULL, ",", &rest))
            text_format(features, ",+%s", item);
        free(list);
    } else if (is_native(cpu)) {
        char *of_host = LLVMGetHostCPUFeatures();
        text_format(features, ",%s", of_host);
        LLVMDisposeMessage(of_host);
    }
    if (processor->always_tests)
        text_format(features, ",%s", processor->tested_features);
}

LLVMTargetMachineRef target_new_machine(const char *cpu, LLVMCodeGenOptLevel level) {
    LLVMTargetRef target = NULL;
    char *error = NULL;
    if (LLVMGetTargetFromTriple(processor->triple, &target, &error))
        internal_error("LLVM has no target %s: %s", processor->triple, error);
    char *name = name_of(cpu);
    Text features = {0};
    text_add(&features, processor->llvm->tuning);
    add_features_of(&features, cpu);
    LLVMTargetMachineRef machine = LLVMCreateTargetMachine(target, processor->triple, name, features.items, level,
                                                           LLVMRelocPIC, LLVMCodeModelSmall);
    LLVMDisposeMessage(name);
    vec_free(&features);
    return machine;
}

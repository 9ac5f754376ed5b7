// Asks the C library, which has read the features already: in a virtual machine, each cpuid takes tens of microseconds.
#include "runtime/processor.h"

#include <stdlib.h>
#include <string.h>
#include <sys/platform/x86.h>

#include "runtime/fatal.h"
#include "runtime/format/abi.h"
#include "runtime/format/levels.h"

enum { FIRST_PRIORITY = 101 }; // of those that a program may give its constructors

// The features beyond x86-64's first that compiled code can use, by LLVM's names.
static const struct {
    char name[16];
    uint16_t index;
} features[] = {{"sse3", x86_cpu_SSE3},
                {"ssse3", x86_cpu_SSSE3},
                {"sse4.1", x86_cpu_SSE4_1},
                {"sse4.2", x86_cpu_SSE4_2},
                {"sse4a", x86_cpu_SSE4A},
                {"popcnt", x86_cpu_POPCNT},
                {"cx16", x86_cpu_CMPXCHG16B},
                {"aes", x86_cpu_AES},
                {"pclmul", x86_cpu_PCLMULQDQ},
                {"avx", x86_cpu_AVX},
                {"avx2", x86_cpu_AVX2},
                {"bmi", x86_cpu_BMI1},
                {"bmi2", x86_cpu_BMI2},
                {"lzcnt", x86_cpu_LZCNT},
                {"movbe", x86_cpu_MOVBE},
                {"fma", x86_cpu_FMA},
                {"fma4", x86_cpu_FMA4},
                {"xop", x86_cpu_XOP},
                {"f16c", x86_cpu_F16C},
                {"adx", x86_cpu_ADX},
                {"gfni", x86_cpu_GFNI},
                {"vaes", x86_cpu_VAES},
                {"vpclmulqdq", x86_cpu_VPCLMULQDQ},
                {"avxvnni", x86_cpu_AVX_VNNI},
                {"avx512f", x86_cpu_AVX512F},
                {"avx512vl", x86_cpu_AVX512VL},
                {"avx512bw", x86_cpu_AVX512BW},
                {"avx512cd", x86_cpu_AVX512CD},
                {"avx512dq", x86_cpu_AVX512DQ},
                {"avx512ifma", x86_cpu_AVX512_IFMA},
                {"avx512vbmi", x86_cpu_AVX512_VBMI},
                {"avx512vbmi2", x86_cpu_AVX512_VBMI2},
                {"avx512vnni", x86_cpu_AVX512_VNNI},
                {"avx512bitalg", x86_cpu_AVX512_BITALG},
                {"avx512vpopcntdq", x86_cpu_AVX512_VPOPCNTDQ},
                {"avx512fp16", x86_cpu_AVX512_FP16}};

bool ilc_has_upper_level;
bool ilc_has_aes, ilc_has_pclmul; // in a program for two levels, compiled code reads these

bool ilc_lists_feature(const char *list, const char *name) {
    size_t length = strlen(name);
    for (const char *found = list; (found = strstr(found, name)); found += length)
        if ((found == list || found[-1] == ',') && (found[length] == ',' || !found[length]))
            return true;
    return false;
}

static bool lacks(const char *list, size_t feature) {
    return !x86_cpu_active(features[feature].index) && ilc_lists_feature(list, features[feature].name);
}

// A shared library's entry points choose their bodies before they start the runtime, so this cannot wait for that.
__attribute__((constructor(FIRST_PRIORITY))) static void choose_level(void) {
    if (!*ilc_upper_features)
        return;
    ilc_has_upper_level = true;
    for (size_t i = 0; i < sizeof features / sizeof *features; i++)
        ilc_has_upper_level &= !lacks(ilc_upper_features, i);
    ilc_has_aes = x86_cpu_active(x86_cpu_AES);
    ilc_has_pclmul = x86_cpu_active(x86_cpu_PCLMULQDQ);
}

bool ilc_may_use_feature(const char *name) {
    return ilc_lists_feature(ilc_has_upper_level ? ilc_upper_features : ilc_cpu_features, name) ||
           (ilc_has_aes && strcmp(name, "aes") == 0) || (ilc_has_pclmul && strcmp(name, "pclmul") == 0);
}

__attribute__((minsize)) void ilc_check_processor(void) {
    bool lacks_any = false;
    for (size_t i = 0; i < sizeof features / sizeof *features; i++) {
        if (!lacks(ilc_cpu_features, i))
            continue;
        ilc_print(lacks_any ? ", " : "This program cannot run here. It was compiled for a processor that has ");
        ilc_print(features[i].name);
        lacks_any = true;
    }
    if (lacks_any) {
        ilc_print(". Compile it again with another --cpu.\n");
        exit(EXIT_FAILURE);
    }
}

// Asks the C library, which has read the features already: in a virtual machine, each cpuid takes tens of microseconds.
#include "runtime/processor.h"

#include <cpuid.h>
#include <string.h>
#include <sys/platform/x86.h>

#include "runtime/format/abi.h"
#include "runtime/format/levels.h"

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

bool ilc_has_aes, ilc_has_pclmul; // in a program for two levels, compiled code reads these

#pragma weak __x86_get_cpuid_feature_leaf // which came with glibc 2.33

// A feature's index counts the bits of the C library's table of cpuid's answers, which has four registers for each
// question.
static bool ask_processor(unsigned index) {
    enum { BITS = 32, SAVES_YMM = 0x06, SAVES_ZMM = 0xE6 };
    static uint32_t answers[CPUID_INDEX_7_ECX_1 + 1][4], saved_state;
    uint32_t *words = (uint32_t *)answers;
    if (!words[0]) {
        static const struct {
            uint32_t leaf;
            uint8_t subleaf, place;
        } questions[] = {{1, 0, CPUID_INDEX_1},
                         {7, 0, CPUID_INDEX_7},
                         {7, 1, CPUID_INDEX_7_ECX_1},
                         {0x80000001, 0, CPUID_INDEX_80000001}};
        for (size_t i = 0; i < sizeof questions / sizeof *questions; i++) {
            uint32_t *answer = answers[questions[i].place];
            __get_cpuid_count(questions[i].leaf, questions[i].subleaf, answer, answer + 1, answer + 2, answer + 3);
        }
        if (words[x86_cpu_OSXSAVE / BITS] & bit_OSXSAVE)
            __asm__ volatile("xgetbv" : "=a"(saved_state) : "c"(0) : "edx");
    }
    // The kernel must save the wide registers. Each other feature that has them is only listed along with one of these.
    uint32_t needed = index == x86_cpu_AVX512F ? SAVES_ZMM : index == x86_cpu_AVX ? SAVES_YMM : 0;
    return (words[index / BITS] >> index % BITS & 1) && (saved_state & needed) == needed;
}

static bool is_active(unsigned index) {
    return __x86_get_cpuid_feature_leaf ? x86_cpu_active(index) : ask_processor(index);
}

const char *ilc_next_lacking_feature(const char *list, size_t *next) {
    while (*next < sizeof features / sizeof *features) {
        size_t feature = (*next)++;
        if (!is_active(features[feature].index) && ilc_lists_feature(list, features[feature].name))
            return features[feature].name;
    }
    return NULL;
}

// A shared library's entry points choose their bodies before they start the runtime, so this cannot wait for that.
__attribute__((constructor(ILC_FIRST_PRIORITY))) static void choose_level(void) {
    if (!*ilc_upper_features)
        return;
    ilc_has_upper_level = !ilc_next_lacking_feature(ilc_upper_features, &(size_t){0});
    ilc_has_aes = is_active(x86_cpu_AES);
    ilc_has_pclmul = is_active(x86_cpu_PCLMULQDQ);
}

bool ilc_may_use_feature(const char *name) {
    return ilc_lists_feature(ilc_has_upper_level ? ilc_upper_features : ilc_cpu_features, name) ||
           (ilc_has_aes && strcmp(name, "aes") == 0) || (ilc_has_pclmul && strcmp(name, "pclmul") == 0);
}

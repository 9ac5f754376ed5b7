// Reads the features that the kernel reports.
#include "runtime/processor.h"

#include <string.h>
#include <sys/auxv.h>

#include "runtime/format/levels.h"

// Compiled code reads these for what `--cpu` did not promise.
bool ilc_has_crc, ilc_has_aes, ilc_has_sha1, ilc_has_sha2, ilc_has_dotprod, ilc_has_rdm, ilc_has_lse;

// The features beyond Armv8.0 that compiled code can use, by LLVM's names, and their bits of AT_HWCAP.
static const struct {
    char name[12];
    uint32_t bits;
} features[] = {{"crc", HWCAP_CRC32},       {"aes", HWCAP_AES | HWCAP_PMULL},
                {"sha1", HWCAP_SHA1},       {"sha2", HWCAP_SHA1 | HWCAP_SHA2},
                {"dotprod", HWCAP_ASIMDDP}, {"rdm", HWCAP_ASIMDRDM},
                {"lse", HWCAP_ATOMICS},     {"rcpc", HWCAP_LRCPC}};
enum { FEATURE_COUNT = sizeof features / sizeof *features };

static bool has(size_t feature) {
    return (getauxval(AT_HWCAP) & features[feature].bits) == features[feature].bits;
}

bool ilc_may_use_feature(const char *name) {
    for (size_t i = 0; i < FEATURE_COUNT; i++)
        if (strcmp(name, features[i].name) == 0)
            return has(i);
    return ilc_lists_feature(ilc_cpu_features, name);
}

__attribute__((constructor(ILC_FIRST_PRIORITY))) static void read_features(void) {
    ilc_has_crc = ilc_may_use_feature("crc");
    ilc_has_aes = ilc_may_use_feature("aes");
    ilc_has_sha1 = ilc_may_use_feature("sha1");
    ilc_has_sha2 = ilc_may_use_feature("sha2");
    ilc_has_dotprod = ilc_may_use_feature("dotprod");
    ilc_has_rdm = ilc_may_use_feature("rdm");
    ilc_has_lse = ilc_may_use_feature("lse");
}

const char *ilc_next_lacking_feature(const char *list, size_t *next) {
    while (*next < FEATURE_COUNT) {
        size_t feature = (*next)++;
        if (!has(feature) && ilc_lists_feature(list, features[feature].name))
            return features[feature].name;
    }
    return NULL;
}

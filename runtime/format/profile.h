// The counters of a program built with --profile-generate, and the file that it writes them to.
//
// Each method has a record of 64-bit words: an IlcProfileRecord, its blocks, then its sites.
// Each run appends the records of the methods that it entered.
#ifndef RUNTIME_FORMAT_PROFILE_H
#define RUNTIME_FORMAT_PROFILE_H

#include <stdint.h>

#define ILC_PROFILE_MAGIC UINT64_C(0x31666f7270636c69) // "ilcprof1"

typedef struct {
    uint64_t magic;
    uint64_t name, shape; // hashes of the method's name and of its code
    uint32_t block_count, site_count;
} IlcProfileRecord;

typedef struct {
    uint64_t entered;
    uint64_t taken; // how often the condition of its branch was true
} IlcProfileBlock;

enum { ILC_PROFILE_TARGETS = 8 };

// A virtual or delegate call.
typedef struct {
    struct {
        uint64_t target; // a MethodTable or code; in the file, the hash of its name
        uint64_t count;
    } seen[ILC_PROFILE_TARGETS];
} IlcProfileSite;

typedef struct {
    const char *default_path;
    uint64_t name_count;
    struct {
        uintptr_t address;
        uint64_t name;
    } names[];
} IlcProfile;

// The program defines these.
extern const IlcProfile ilc_profile;
extern const IlcProfileRecord *const ilc_profile_records[]; // ends with NULL

// Arranges for the file to be written at exit, or on SIGTERM.
void ilc_profile_start(void);
void ilc_profile_target(IlcProfileSite *site, const void *target);

static inline uint64_t ilc_profile_record_size(const IlcProfileRecord *record) {
    return sizeof *record + record->block_count * sizeof(IlcProfileBlock) + record->site_count * sizeof(IlcProfileSite);
}

#endif

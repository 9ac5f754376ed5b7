// The counters of a program built with --profile-generate, and the file that it writes them to.
//
// Each method has a record of 64-bit words: an IlcProfileRecord, its blocks, then its sites.
// A method that is called often also gets such a record for each context, which is the two calls that led to it. Each
// entry is counted in just one of its records. Each run appends all the records that it entered.
#ifndef RUNTIME_FORMAT_PROFILE_H
#define RUNTIME_FORMAT_PROFILE_H

#include <stdint.h>

#define ILC_PROFILE_MAGIC UINT64_C(0x31666f7270636c69) // "ilcprof1"
#define ILC_CONTEXT_MAGIC UINT64_C(0x32666f7270636c69) // "ilcprof2"

typedef struct {
    uint64_t magic;
    uint64_t name, shape; // hashes of the method's name and of its code
    uint32_t block_count, site_count;
} IlcProfileRecord;

// A call is named by a hash of its method's name and its IL offset. Zero stands for an unknown call.
typedef struct {
    uint64_t call, outer_call; // the one that entered the method, and the one that entered its caller
} IlcProfileCalls;

// It lies before the record of a context. Version 1 had none.
typedef struct {
    uint64_t magic;
    IlcProfileCalls calls;
} IlcProfileContext;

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
// A caller sets ilc_profile_calls, and its callee passes its own record to this. It gives the record to count in.
extern _Thread_local IlcProfileCalls ilc_profile_calls;
IlcProfileRecord *ilc_profile_enter(IlcProfileRecord *own);
void ilc_profile_target(IlcProfileSite *site, const void *target);

static inline uint64_t ilc_profile_record_size(const IlcProfileRecord *record) {
    return sizeof *record + record->block_count * sizeof(IlcProfileBlock) + record->site_count * sizeof(IlcProfileSite);
}

#endif

// What training runs counted, matched to the program as it is now. It guides choices, and proves nothing.
#ifndef ILC_OPTIMIZE_PROFILE_PROFILE_H
#define ILC_OPTIMIZE_PROFILE_PROFILE_H

#include "ilc/analysis/mark/world.h"
#include "runtime/format/profile.h"

typedef struct Profile Profile;

// Fails, naming the file, if it cannot be read or is no profile. After this any thread may ask anything.
Profile *profile_read(const char *path, const World *imported);
void profile_free(Profile *profile);
// How many of the file's methods still match, and how many have changed or gone.
uint32_t profile_matched_count(const Profile *profile);
uint32_t profile_stale_count(const Profile *profile);

// Whether a run entered the method, be it before an edit.
bool profile_has_run(const Profile *profile, Method *method);
// How often the method was called, and about how many instructions it ran itself.
float profile_calls(const Profile *profile, const Method *method);
float profile_work(const Profile *profile, const Method *method);
// By the blocks of its imported body; NULL if no run entered it.
const IlcProfileBlock *profile_blocks(const Profile *profile, const Method *method);
// Writes the odds of its branches and switches into a copy of the method's imported body, which the profile must
// outlive.
void profile_annotate(const Profile *profile, const Method *method, IrFunction *function);

// The rest goes by what inlined code did for its callers at hand, where the profile has counted that.

// Corrects the odds of inlined branches. It may be done once for a function.
void profile_adapt_odds(const Profile *profile, IrFunction *function);
// How often code at this position, inlined or not, runs for each call of the function. Negative if that is not known.
float profile_weight(const Profile *profile, const IrFunction *function, IrPositionId position);

typedef struct {
    Symbol *symbol; // a receiver's type, or a delegate's code
    float share;
} SeenTarget;
typedef VEC(SeenTarget) SeenTargets;

// What the indirect call at this position reached, the commonest first; or NULL.
const SeenTargets *profile_targets(const Profile *profile, const IrFunction *function, IrPositionId position);
// The same by the methods that it ran, however many types led to them. Only a profile with contexts knows those.
const SeenTargets *profile_callees(const Profile *profile, const IrFunction *function, IrPositionId position);

// For counts that come from no file. They are copied, and the profile takes over the targets of each site, whose shares
// are given as counts.
Profile *profile_new(void);
void profile_add(Profile *profile, const IrFunction *body, const IlcProfileBlock *blocks, const SeenTargets *sites);

#endif

// Remembers which code made each rule apply, so that an explanation can lead there. No decision depends on this.
#include "ilc/analysis/reflect/internal.h"

// Reflection.origins holds an Origin for each bit of the uses and of the members that are asked of unknown types. Its
// key is one of these, or the hash of a member's name, and the bit.
enum { OF_USES, OF_ANY_NAME };

static uint64_t subject_of(const char *name) {
    return name ? key_of_text(name, 0).first : OF_ANY_NAME;
}

static void remember(Reflection *reflection, uint64_t subject, uint32_t bits) {
    for (; bits; bits &= bits - 1) {
        MapValue *known = map_at(&reflection->origins, (Key){subject, bits & -bits});
        if (!known->pointer)
            known->pointer = arena_copy(&reflection->arena, &reflection->origin, sizeof(Origin));
    }
}

static bool recall(Reflection *reflection, uint64_t subject, uint32_t bits, const char *reason) {
    for (; bits; bits &= bits - 1) {
        const Origin *origin = map_get(&reflection->origins, (Key){subject, bits & -bits}).pointer;
        if (origin) {
            blame(reflection, *origin, reason);
            return true;
        }
    }
    return false;
}

void add_uses(Reflection *reflection, uint32_t uses) {
    remember(reflection, OF_USES, uses & ~reflection->uses);
    reflection->uses |= uses;
}

// A rule for all of the program's types may apply though the only requests are by name, so the first of those is
// remembered for any name too, under a kind that nothing else has.
void note_request(Reflection *reflection, Members members, const char *name) {
    remember(reflection, subject_of(name), members);
    remember(reflection, OF_ANY_NAME, name ? ANY_REQUEST : 0);
}

bool blame_use(Reflection *reflection, uint32_t uses, const char *reason) {
    return recall(reflection, OF_USES, uses, reason);
}

bool blame_request(Reflection *reflection, Members members, const char *name) {
    Symbol *condition = reflection->origin.condition;
    bool is_known = recall(reflection, subject_of(name), members,
                           name ? "looks for this name on any type" : "reflects on any type");
    reflection->origin.condition = condition;
    return is_known;
}

void blame(Reflection *reflection, Origin origin, const char *reason) {
    reflection->origin = origin;
    if (!origin.setting)
        reflection->origin.reason = reason;
}

void for_each_blamed(Reflection *reflection, ListName list, void (*step)(Reflection *reflection, Type *type),
                     const char *reason) {
    for (uint32_t i = 0; i < reflection->lists[list].count; i++) {
        Type *type = reflection->lists[list].items[i];
        blame(reflection, facts_of(reflection, type)->origin, reason);
        try_on_type(reflection, step, type);
    }
}

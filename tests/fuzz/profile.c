// Fuzzes a profile of the sample program.
#include "ilc/optimize/profile/profile.h"
#include "tests/fuzz/fuzz.h"

static World *world;

static void read_and_apply(void *path) {
    Profile *profile = profile_read(path, world);
    vec_each (method, &world->methods) {
        if (profile_calls(profile, *method) == 0)
            continue;
        IrFunction *function = ir_clone(world_body(world, *method));
        profile_annotate(profile, *method, function);
        vec_each (instr, &function->instrs) {
            profile_weight(profile, function, instr->position);
            profile_targets(profile, function, instr->position);
            profile_callees(profile, function, instr->position);
        }
        ir_free_function(function);
    }
    profile_free(profile);
}

bool fuzz_one(const uint8_t *bytes, size_t size) {
    if (!world) {
        ImportSetup setup = fuzz_sample();
        world = world_build((WorldSetup){.universe = setup.universe, .imports = imports_new(setup), .threads = 1});
    }
    return failure_try(read_and_apply, (void *)fuzz_file("sample.profile", bytes, size), NULL);
}

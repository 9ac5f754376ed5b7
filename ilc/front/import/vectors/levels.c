// Asks whether the processor has a feature. In a program for two levels, the answer may be known only at run time.
#include "runtime/format/levels.h"

#include "ilc/front/import/objects.h"
#include "ilc/front/import/processor.h"
#include "ilc/front/import/values.h"
#include "ilc/front/import/vectors/operations.h"

typedef enum { NEVER, ALWAYS, AT_UPPER_LEVEL, BY_ITSELF } Presence;

static Key feature_key(const char *feature) {
    return key_of_text(feature, FEATURE_KEY);
}

void load_feature(Imports *imports, const char *feature) {
    const ImportSetup *setup = &imports->setup;
    const char *variable = setup->instruction_set->feature_variable(setup, feature);
    Presence presence = NEVER;
    if (setup->cpu_has(setup->context, feature))
        presence = ALWAYS;
    else if (setup->upper_cpu_has && setup->upper_cpu_has(setup->context, feature))
        presence = AT_UPPER_LEVEL;
    else if (variable)
        presence = BY_ITSELF;
    map_at(&imports->intrinsics, feature_key(feature))->number = presence;
    if (presence == BY_ITSELF) // so one test serves all the uses after it
        symbol_for_native(setup->universe, variable, NATIVE_DATA)->ir.is_constant = true;
}

static Presence presence_of(const Importer *im, const char *feature) {
    return feature ? (Presence)map_get(&im->imports->intrinsics, feature_key(feature)).number : NEVER;
}

bool processor_has(Importer *im, const char *feature) {
    return presence_of(im, feature) == ALWAYS;
}

bool processor_may_have(Importer *im, const char *feature) {
    return presence_of(im, feature) != NEVER;
}

static IrValue read_presence(Importer *im, const char *feature, const char *level) {
    Presence presence = presence_of(im, feature);
    if (presence == NEVER || presence == ALWAYS)
        return ir_const(im->builder, IR_BOOL, presence == ALWAYS);
    const char *name =
        presence == BY_ITSELF ? instruction_set_of(im)->feature_variable(&im->imports->setup, feature) : level;
    IrValue address = symbol_address(im, symbol_for_native(im->universe, name, NATIVE_DATA));
    return ir_binary(im->builder, IR_NE, ir_load(im->builder, IR_I8, address, IR_ALIAS_HEADER, 0),
                     ir_const(im->builder, IR_I8, 0));
}

IrValue test_feature(Importer *im, const char *feature) {
    return read_presence(im, feature, ILC_HAS_UPPER_LEVEL);
}

IrValue prefer_feature(Importer *im, const char *feature) {
    return read_presence(im, feature, ILC_PREFERS_UPPER_LEVEL);
}

// The JIT runs CoreLib's precompiled code beside code for the real processor, so each of its methods is written to do
// the same whatever it is told. That leaves out the vector classes, which pass the answer on, or round differently.
IrValue answer_feature(Importer *im, const char *feature) {
    Type *owner = im->source->owner;
    const char *space = namespace_of(owner);
    bool is_indifferent = owner->module == universe_corelib(im->universe) && im->source->kind == METHOD_DECLARED &&
                          !starts_with(space, "System.Runtime.Intrinsics") && !starts_with(space, "System.Numerics");
    return is_indifferent ? prefer_feature(im, feature) : test_feature(im, feature);
}

IrValue expand_either(VectorCall *v, IrValue condition, VectorExpand *if_true, VectorExpand *if_false) {
    int64_t holds = 0;
    if (ir_is_const(v->im->function, condition, &holds))
        return holds ? if_true(v) : if_false(v);
    IrBlockId blocks[] = {new_block_here(v->im), new_block_here(v->im)}, done = new_block_here(v->im);
    IrValue results[2] = {0};
    ir_branch(v->builder, condition, blocks[0], blocks[1], 0);
    for (uint32_t i = 0; i < 2; i++) {
        ir_begin(v->builder, blocks[i]);
        results[i] = cast_lanes(v, (i ? if_false : if_true)(v), v->result);
        blocks[i] = v->builder->block;
        ir_jump(v->builder, done);
    }
    ir_begin(v->builder, done);
    return ir_phi(v->builder, v->result, results, blocks, 2);
}

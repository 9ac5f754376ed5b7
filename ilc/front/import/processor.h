// All that the importer asks about a processor: its instructions, and how C passes values on it. The folders x64 and
// arm64 each define one InstructionSet.
#ifndef ILC_FRONT_IMPORT_PROCESSOR_H
#define ILC_FRONT_IMPORT_PROCESSOR_H

#include "ilc/front/import/interop/seating.h"
#include "ilc/front/import/vectors/operations.h"

struct InstructionSet {
    VectorSetup (*vectors)(bool (*cpu_has)(void *context, const char *feature), void *context);
    // Every vector class, with the feature that it needs on this processor. The list ends with a NULL name.
    const VectorClass *classes;
    const char *nested_class; // in one of the processor's own classes, it has the 64-bit operations
    // That of Vector128 and its kin: the operations that depend on the processor, and behind them portable_table.
    const VectorTable *portable;
    // The class's feature, or NULL if something else keeps it from being supported or accelerated.
    const char *(*feature_of)(Importer *im, const VectorClass *class);
    // The runtime's variable for a feature that is neither promised nor part of a level. NULL if it is never used.
    const char *(*feature_variable)(const ImportSetup *setup, const char *feature);
    // For a method of one of the processor's own classes. False leaves the call to the method's body.
    bool (*expand_method)(Importer *im, Call *call, const VectorTable *table);

    const char *fma_feature; // what gives it a fused multiply-add
    bool has_ieee_extremes;  // so MinNative is Min, and not the comparison that the class library writes
    bool has_positive_nan;   // from an invalid operation, such as 0/0
    // ConvertToIntegerNative. It gives zero where a saturating cast serves.
    IrValue (*truncate)(Importer *im, IrValue value, Type *target);
    // ReciprocalEstimate, or ReciprocalSqrtEstimate. NULL where the exact value serves.
    IrValue (*estimate_reciprocal)(Importer *im, IrValue value, bool of_root);

    uint32_t transition_size; // of an IlcTransition
    uint32_t widest_by_value; // a struct with a field of stricter alignment cannot be passed to C by value
    void (*seat)(Seating *seating, const NativeSignature *signature);
};

static inline const InstructionSet *instruction_set_of(const Importer *im) {
    return im->imports->setup.instruction_set;
}

#endif

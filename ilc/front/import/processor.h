// All that the importer asks about the processor's instructions. The folder x64 answers it, and also implements C's
// calling convention (interop/native_abi.h). A second processor needs a second such folder.
#ifndef ILC_FRONT_IMPORT_PROCESSOR_H
#define ILC_FRONT_IMPORT_PROCESSOR_H

#include "ilc/front/import/vectors/operations.h"

// Every vector class, with the feature that it needs on this processor. The list ends with a NULL name.
extern const VectorClass processor_classes[];
extern const char processor_nested_class[]; // in one of the processor's classes, it has the 64-bit operations

// The class's feature, or NULL if something else keeps it from being supported or accelerated.
const char *processor_feature_of(Importer *im, const VectorClass *class);

// The operations that the processor's own classes share, and how a call finds its row, starting at its class's table.
extern const VectorTable processor_table;
bool expand_processor_method(Importer *im, Call *call, const VectorTable *table);

// The runtime's variable for a feature that a processor of either level may have or lack. NULL for any other.
const char *processor_feature_variable(const char *feature);

IrValue processor_has_fma(Importer *im); // an IR_BOOL: whether there is a fused multiply-add

// These give zero if the processor has no instruction for the case.
IrValue processor_truncate(Importer *im, IrValue value, Type *target); // from a float, as ConvertToIntegerNative
VectorExpand processor_truncate_lanes;                                 // the same for vectors
VectorExpand processor_shuffle; // Shuffle, or ShuffleNative if the row's detail is true

#endif

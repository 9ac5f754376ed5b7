// One LLVM module under construction, with the types, symbols, attributes and metadata that its functions share.
#ifndef CODEGEN_LLVM_MODULE_H
#define CODEGEN_LLVM_MODULE_H

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>

#include "codegen/reuse/shape.h"

typedef enum {
    ATTRIBUTE_ALLOCATES, // ilc's own, for a call with IR_ALLOCATES
    ATTRIBUTE_COLD,
    ATTRIBUTE_MIN_SIZE,
    ATTRIBUTE_NARROW_VECTORS,
    ATTRIBUTE_NEST,
    ATTRIBUTE_INDIRECT_RESULT,
    ATTRIBUTE_NO_INLINE,
    ATTRIBUTE_NO_MERGE,
    ATTRIBUTE_NO_RETURN,
    ATTRIBUTE_NO_UNWIND,
    ATTRIBUTE_NOT_NULL,
    ATTRIBUTE_NULL_IS_VALID,
    ATTRIBUTE_SMALL,
    ATTRIBUTE_TESTS_ADDRESS, // this and the next are ilc's own, and give a thrower the flags of its CHECK
    ATTRIBUTE_THROWS_FOR_NULL,
    ATTRIBUTE_WILL_RETURN,
    ATTRIBUTE_UNWIND_TABLE,
    ATTRIBUTE_ONLY_READS, // and writes nothing that generated code can name
    ATTRIBUTE_FRAME_POINTER,
    ATTRIBUTE_FRAME_POINTER_UNLESS_LEAF,
    ATTRIBUTE_NO_SHRINK_WRAP,
    ATTRIBUTE_NO_REALIGN,
    ATTRIBUTE_NO_TAIL_CALLS,
    ATTRIBUTE_PROBE_STACK,
    ATTRIBUTE_COUNT
} Attribute;

typedef enum {
    METADATA_ABSOLUTE,
    METADATA_ALIAS,
    METADATA_INVARIANT,
    METADATA_NOT_NULL,
    METADATA_RANGE,
    METADATA_WEIGHTS,
    METADATA_COUNT
} MetadataKind;

// An alias class beyond those of the IR.
#define ALIAS_STOP_REQUEST (1ULL << 32)

// Set the first two fields, then call llvm_module_start.
typedef struct {
    const CodegenJob *job;
    uint8_t tier;
    char *error; // the first one

    Arena arena;
    LLVMContextRef context;
    LLVMModuleRef llvm;
    LLVMBuilderRef builder;
    LLVMTypeRef types[256]; // by IrType
    LLVMAttributeRef attributes[ATTRIBUTE_COUNT];
    unsigned metadata_kinds[METADATA_COUNT];
    LLVMValueRef likely, unlikely; // branch weights
    Map mentions, alias_types;
    LLVMDIBuilderRef debug; // NULL until a function needs lines
    LLVMMetadataRef debug_file, debug_type;
} LlvmModule;

void llvm_module_start(LlvmModule *module, LLVMTargetMachineRef machine);
// Call when every function is translated.
void llvm_module_finish(LlvmModule *module);
// Frees all but the error.
void llvm_module_free(LlvmModule *module);
// Takes an error, which may be NULL.
void llvm_fail(LlvmModule *module, char *error);

LLVMTypeRef llvm_type(LlvmModule *module, IrType type);
LLVMTypeRef llvm_results_type(LlvmModule *module, IrResults results);
LLVMValueRef llvm_integer(LlvmModule *module, IrType type, int64_t number);

// A name for the module that starts with the prefix and the number. In a dump it ends with the symbol's.
const char *llvm_name(LlvmModule *module, const char *prefix, uint32_t number, const IrSymbol *symbol);
// Stands for the symbol, and tells LLVM only its class. Even a function is declared as data.
LLVMValueRef llvm_mention(LlvmModule *module, const Shape *shape, const IrSymbol *symbol);
// A function of the runtime if it has a type, else a variable.
LLVMValueRef llvm_runtime_symbol(LlvmModule *module, const char *name, LLVMTypeRef type);
// Calls an intrinsic by its name without types, which `overloads` supplies.
LLVMValueRef llvm_call_intrinsic(LlvmModule *module, const char *name, LLVMTypeRef *overloads, uint32_t overload_count,
                                 LLVMValueRef *arguments, uint32_t argument_count);
// Calls inline assembly that has side effects, and so is neither moved nor dropped.
LLVMValueRef llvm_build_assembly(LlvmModule *module, const char *text, const char *constraints, LLVMTypeRef type,
                                 LLVMValueRef *arguments);
// The constraint that asks for a register which can hold the value.
const char *llvm_register_class(LLVMValueRef value);

// These apply to a function or to a call.
void llvm_add_attribute(LlvmModule *module, LLVMValueRef value, Attribute attribute);
void llvm_add_attribute_at(LlvmModule *module, LLVMValueRef value, LLVMAttributeIndex index, Attribute attribute);
// For an attribute that LLVM knows only as a string.
bool llvm_call_has(LLVMValueRef call, Attribute attribute);

void llvm_set_metadata(LlvmModule *module, LLVMValueRef instruction, MetadataKind kind, LLVMMetadataRef *items,
                       size_t count);
LLVMValueRef llvm_weights(LlvmModule *module, const int64_t *weights, uint32_t count);
LLVMValueRef llvm_branch_weights(LlvmModule *module, int64_t if_true, int64_t if_false);
void llvm_set_alias(LlvmModule *module, LLVMValueRef instruction, uint64_t alias);
// Gives the function a scope for its debug locations.
LLVMMetadataRef llvm_add_scope(LlvmModule *module, LLVMValueRef function);

#endif

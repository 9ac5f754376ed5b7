#include "codegen/llvm/module.h"

#include <llvm-c/DebugInfo.h>

#include "codegen/error.h"
#include "codegen/llvm/extract.h"
#include "codegen/processor.h"

enum {
    ASYNCHRONOUS_UNWIND_TABLE = 2,
    // `memory` has two bits, read and write, for each kind of location. Inaccessible memory is the second kind.
    READ_ALL_WRITE_INACCESSIBLE = 0x555 | 2 << 2,
    LIKELY_WEIGHT = 2000 // to 1, as Clang weighs __builtin_expect
};

static const struct {
    const char *name;
    uint64_t number;
    const char *text; // for an attribute that LLVM knows only as a string
} attribute_rows[ATTRIBUTE_COUNT] = {
    [ATTRIBUTE_ALLOCATES] = {"ilc-allocates", .text = ""},
    [ATTRIBUTE_COLD] = {.name = "cold"},
    [ATTRIBUTE_MIN_SIZE] = {.name = "minsize"},
    // Without this LLVM assumes that the function names the widest vectors, and so feels free to use them.
    [ATTRIBUTE_NARROW_VECTORS] = {"min-legal-vector-width", .text = "256"},
    [ATTRIBUTE_NEST] = {.name = "nest"},
    [ATTRIBUTE_INDIRECT_RESULT] = {.name = "sret"},
    [ATTRIBUTE_NO_INLINE] = {.name = "noinline"},
    [ATTRIBUTE_NO_MERGE] = {.name = "nomerge"},
    [ATTRIBUTE_NO_RETURN] = {.name = "noreturn"},
    [ATTRIBUTE_NO_UNWIND] = {.name = "nounwind"},
    [ATTRIBUTE_NOT_NULL] = {.name = "nonnull"},
    [ATTRIBUTE_NULL_IS_VALID] = {.name = "null_pointer_is_valid"},
    [ATTRIBUTE_SMALL] = {.name = "optsize"},
    [ATTRIBUTE_TESTS_ADDRESS] = {"ilc-tests-address", .text = ""},
    [ATTRIBUTE_THROWS_FOR_NULL] = {"ilc-throws-for-null", .text = ""},
    [ATTRIBUTE_WILL_RETURN] = {.name = "willreturn"},
    [ATTRIBUTE_UNWIND_TABLE] = {"uwtable", .number = ASYNCHRONOUS_UNWIND_TABLE},
    [ATTRIBUTE_ONLY_READS] = {"memory", .number = READ_ALL_WRITE_INACCESSIBLE},
    [ATTRIBUTE_FRAME_POINTER] = {"frame-pointer", .text = "all"},
    [ATTRIBUTE_FRAME_POINTER_UNLESS_LEAF] = {"frame-pointer", .text = "non-leaf"},
    // Without its pass this adds no checks. It is the one way to keep one function's prologue at its start.
    [ATTRIBUTE_NO_SHRINK_WRAP] = {.name = "sanitize_memory"},
    [ATTRIBUTE_NO_REALIGN] = {"no-realign-stack", .text = ""},
    [ATTRIBUTE_NO_TAIL_CALLS] = {"disable-tail-calls", .text = "true"},
    [ATTRIBUTE_PROBE_STACK] = {"probe-stack", .text = "inline-asm"},
};

static const char *const metadata_names[METADATA_COUNT] = {
    [METADATA_ABSOLUTE] = "absolute_symbol", [METADATA_ALIAS] = "tbaa",  [METADATA_INVARIANT] = "invariant.load",
    [METADATA_NOT_NULL] = "nonnull",         [METADATA_RANGE] = "range", [METADATA_WEIGHTS] = "prof"};

void llvm_fail(LlvmModule *module, char *error) {
    if (module->error)
        free(error);
    else
        module->error = error;
}

static void on_diagnostic(LLVMDiagnosticInfoRef diagnostic, void *module) {
    if (LLVMGetDiagInfoSeverity(diagnostic) != LLVMDSError)
        return;
    char *description = LLVMGetDiagInfoDescription(diagnostic);
    llvm_fail(module, codegen_error("LLVM: %s", description));
    LLVMDisposeMessage(description);
}

static LLVMMetadataRef number_metadata(LlvmModule *module, IrType type, int64_t number) {
    return LLVMValueAsMetadata(llvm_integer(module, type, number));
}

static LLVMMetadataRef text_metadata(LlvmModule *module, const char *text) {
    return LLVMMDStringInContext2(module->context, text, strlen(text));
}

static void add_flag(LlvmModule *module, const char *name, int64_t number) {
    LLVMAddModuleFlag(module->llvm, LLVMModuleFlagBehaviorWarning, name, strlen(name),
                      number_metadata(module, IR_I32, number));
}

LLVMValueRef llvm_weights(LlvmModule *module, const int64_t *weights, uint32_t count) {
    LLVMMetadataRef *items = arena_new(&module->arena, LLVMMetadataRef, count + 1);
    items[0] = text_metadata(module, "branch_weights");
    for (uint32_t i = 0; i < count; i++)
        items[i + 1] = number_metadata(module, IR_I32, weights[i]);
    return LLVMMetadataAsValue(module->context, LLVMMDNodeInContext2(module->context, items, count + 1));
}

LLVMValueRef llvm_branch_weights(LlvmModule *module, int64_t if_true, int64_t if_false) {
    return llvm_weights(module, (int64_t[]){if_true, if_false}, 2);
}

static LLVMAttributeRef make_attribute(LLVMContextRef context, Attribute attribute) {
    const char *name = attribute_rows[attribute].name, *text = attribute_rows[attribute].text;
    if (text)
        return LLVMCreateStringAttribute(context, name, strlen(name), text, strlen(text));
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    if (attribute == ATTRIBUTE_INDIRECT_RESULT) // it must name the result's type, though only the register matters
        return LLVMCreateTypeAttribute(context, kind, LLVMInt8TypeInContext(context));
    return LLVMCreateEnumAttribute(context, kind, attribute_rows[attribute].number);
}

void llvm_module_start(LlvmModule *module, LLVMTargetMachineRef machine) {
    LLVMContextRef context = module->context = LLVMContextCreate();
    LLVMContextSetDiscardValueNames(context, true);
    LLVMContextSetDiagnosticHandler(context, on_diagnostic, module);
    module->llvm = LLVMModuleCreateWithNameInContext("", context);
    module->builder = LLVMCreateBuilderInContext(context);
    LLVMSetTarget(module->llvm, processor->triple);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine);
    LLVMSetModuleDataLayout(module->llvm, layout);
    LLVMDisposeTargetData(layout);

    module->types[IR_VOID] = LLVMVoidTypeInContext(context);
    module->types[IR_BOOL] = LLVMInt1TypeInContext(context);
    for (int type = IR_I8; type <= IR_I64; type++)
        module->types[type] = LLVMIntTypeInContext(context, 8 * ir_type_size(type));
    module->types[IR_F32] = LLVMFloatTypeInContext(context);
    module->types[IR_F64] = LLVMDoubleTypeInContext(context);
    module->types[IR_PTR] = LLVMPointerTypeInContext(context, 0);
    for (Attribute attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++)
        module->attributes[attribute] = make_attribute(context, attribute);
    for (MetadataKind kind = 0; kind < METADATA_COUNT; kind++)
        module->metadata_kinds[kind] =
            LLVMGetMDKindIDInContext(context, metadata_names[kind], strlen(metadata_names[kind]));
    module->likely = llvm_branch_weights(module, LIKELY_WEIGHT, 1);
    module->unlikely = llvm_branch_weights(module, 1, LIKELY_WEIGHT);
    add_flag(module, "PIC Level", 2);
    if (module->job->link.kind != OUTPUT_SHARED)
        add_flag(module, "PIE Level", 2);
}

void llvm_module_finish(LlvmModule *module) {
    if (!module->debug)
        return;
    LLVMDIBuilderFinalize(module->debug);
    LLVMDisposeDIBuilder(module->debug);
    module->debug = NULL;
}

void llvm_module_free(LlvmModule *module) {
    LLVMDisposeBuilder(module->builder);
    LLVMDisposeModule(module->llvm);
    LLVMContextDispose(module->context);
    map_free(&module->mentions);
    map_free(&module->alias_types);
    arena_free(&module->arena);
}

LLVMTypeRef llvm_type(LlvmModule *module, IrType type) {
    if (!module->types[type])
        module->types[type] = LLVMVectorType(module->types[ir_lane_type(type)], ir_lane_count(type));
    return module->types[type];
}

LLVMTypeRef llvm_results_type(LlvmModule *module, IrResults results) {
    uint32_t count = ir_result_count(results);
    if (count <= 1)
        return llvm_type(module, results.types[0]);
    LLVMTypeRef types[IR_MAX_RESULTS];
    for (uint32_t i = 0; i < count; i++)
        types[i] = llvm_type(module, results.types[i]);
    return LLVMStructTypeInContext(module->context, types, count, false);
}

LLVMValueRef llvm_integer(LlvmModule *module, IrType type, int64_t number) {
    uint32_t bits = type == IR_BOOL ? 1 : 8 * ir_type_size(type);
    return LLVMConstInt(module->types[type], (uint64_t)number & UINT64_MAX >> (64 - bits), false);
}

const char *llvm_name(LlvmModule *module, const char *prefix, uint32_t number, const IrSymbol *symbol) {
    return arena_format(&module->arena, "%s%u.%s", prefix, number,
                        module->job->llvm_dump_folder && symbol->name ? symbol->name : "");
}

static void make_absolute(LlvmModule *module, LLVMValueRef global) {
    LLVMMetadataRef range[] = {LLVMValueAsMetadata(llvm_integer(module, IR_I64, processor->least_long_offset)),
                               LLVMValueAsMetadata(llvm_integer(module, IR_I64, INT32_MAX))};
    LLVMGlobalSetMetadata(global, module->metadata_kinds[METADATA_ABSOLUTE],
                          LLVMMDNodeInContext2(module->context, range, COUNT_OF(range)));
}

// LLVM adds a suffix to a name that is taken, as by the same number in another class.
LLVMValueRef llvm_mention(LlvmModule *module, const Shape *shape, const IrSymbol *symbol) {
    uint32_t number = shape_mention_number(shape, symbol);
    SymbolClass class = class_of_symbol(symbol);
    Key key = key_of(module->job->llvm_dump_folder ? symbol : NULL, (uint64_t)number << 8 | class);
    MapValue *known = map_at(&module->mentions, key);
    if (known->pointer)
        return known->pointer;
    LLVMValueRef global =
        LLVMAddGlobal(module->llvm, module->types[IR_I8], llvm_name(module, MENTION_PREFIX, number, symbol));
    LLVMSetGlobalConstant(global, class == CLASS_CONSTANT);
    if (class == CLASS_THREAD_LOCAL)
        LLVMSetThreadLocalMode(global, module->job->link.kind == OUTPUT_SHARED ? LLVMLocalDynamicTLSModel
                                                                               : LLVMLocalExecTLSModel);
    if (class == CLASS_OFFSET)
        make_absolute(module, global);
    if (class != CLASS_FOREIGN)
        LLVMSetVisibility(global, LLVMHiddenVisibility);
    return known->pointer = global;
}

LLVMValueRef llvm_runtime_symbol(LlvmModule *module, const char *name, LLVMTypeRef type) {
    LLVMValueRef global = type ? LLVMGetNamedFunction(module->llvm, name) : LLVMGetNamedGlobal(module->llvm, name);
    if (global)
        return global;
    global = type ? LLVMAddFunction(module->llvm, name, type) : LLVMAddGlobal(module->llvm, module->types[IR_I8], name);
    LLVMSetVisibility(global, LLVMHiddenVisibility);
    return global;
}

LLVMValueRef llvm_call_intrinsic(LlvmModule *module, const char *name, LLVMTypeRef *overloads, uint32_t overload_count,
                                 LLVMValueRef *arguments, uint32_t argument_count) {
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    LLVMValueRef function = LLVMGetIntrinsicDeclaration(module->llvm, id, overloads, overload_count);
    return LLVMBuildCall2(module->builder, LLVMGlobalGetValueType(function), function, arguments, argument_count, "");
}

LLVMValueRef llvm_build_assembly(LlvmModule *module, const char *text, const char *constraints, LLVMTypeRef type,
                                 LLVMValueRef *arguments) {
    LLVMValueRef code = LLVMGetInlineAsm(type, text, strlen(text), constraints, strlen(constraints), true, false,
                                         LLVMInlineAsmDialectATT, false);
    LLVMValueRef call = LLVMBuildCall2(module->builder, type, code, arguments, LLVMCountParamTypes(type), "");
    llvm_add_attribute(module, call, ATTRIBUTE_NO_UNWIND);
    return call;
}

const char *llvm_register_class(LLVMValueRef value) {
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(value));
    return kind == LLVMPointerTypeKind || kind == LLVMIntegerTypeKind ? "r" : processor->vector_constraint;
}

void llvm_add_attribute_at(LlvmModule *module, LLVMValueRef value, LLVMAttributeIndex index, Attribute attribute) {
    if (LLVMIsAFunction(value))
        LLVMAddAttributeAtIndex(value, index, module->attributes[attribute]);
    else
        LLVMAddCallSiteAttribute(value, index, module->attributes[attribute]);
}

void llvm_add_attribute(LlvmModule *module, LLVMValueRef value, Attribute attribute) {
    llvm_add_attribute_at(module, value, (LLVMAttributeIndex)LLVMAttributeFunctionIndex, attribute);
}

bool llvm_call_has(LLVMValueRef call, Attribute attribute) {
    const char *name = attribute_rows[attribute].name;
    return LLVMGetCallSiteStringAttribute(call, (LLVMAttributeIndex)LLVMAttributeFunctionIndex, name, strlen(name));
}

void llvm_set_metadata(LlvmModule *module, LLVMValueRef instruction, MetadataKind kind, LLVMMetadataRef *items,
                       size_t count) {
    LLVMMetadataRef node = LLVMMDNodeInContext2(module->context, items, count);
    LLVMSetMetadata(instruction, module->metadata_kinds[kind], LLVMMetadataAsValue(module->context, node));
}

// Classes form a tree, in which two overlap only if one lies above the other.
static LLVMMetadataRef alias_type(LlvmModule *module, uint64_t alias) {
    LLVMMetadataRef type = map_get(&module->alias_types, key_of(module, alias)).pointer;
    if (type)
        return type;
    LLVMMetadataRef parent = NULL;
    if (alias >= IR_ALIAS_FIRST_DATA && alias <= UINT32_MAX) {
        parent = alias_type(module, IR_ALIAS_ANY);
    } else {
        LLVMMetadataRef root_name = text_metadata(module, "ilc");
        parent = LLVMMDNodeInContext2(module->context, &root_name, 1);
    }
    LLVMMetadataRef items[] = {text_metadata(module, arena_format(&module->arena, "class %lu", alias)), parent,
                               number_metadata(module, IR_I64, 0)};
    type = LLVMMDNodeInContext2(module->context, items, COUNT_OF(items));
    map_at(&module->alias_types, key_of(module, alias))->pointer = type;
    return type;
}

void llvm_set_alias(LlvmModule *module, LLVMValueRef instruction, uint64_t alias) {
    if (module->tier == 0)
        return;
    LLVMMetadataRef type = alias_type(module, alias);
    LLVMMetadataRef tag[] = {type, type, number_metadata(module, IR_I64, 0)};
    llvm_set_metadata(module, instruction, METADATA_ALIAS, tag, COUNT_OF(tag));
}

static void start_debug_info(LlvmModule *module) {
    add_flag(module, "Debug Info Version", LLVMDebugMetadataVersion());
    add_flag(module, "Dwarf Version", 4);
    module->debug = LLVMCreateDIBuilder(module->llvm);
    module->debug_file = LLVMDIBuilderCreateFile(module->debug, "frames", strlen("frames"), "", 0);
    module->debug_type = LLVMDIBuilderCreateSubroutineType(module->debug, module->debug_file, NULL, 0, LLVMDIFlagZero);
    LLVMDIBuilderCreateCompileUnit(module->debug, LLVMDWARFSourceLanguageC, module->debug_file, "", 0, false, "", 0, 0,
                                   "", 0, LLVMDWARFEmissionLineTablesOnly, 0, false, false, "", 0, "", 0);
}

LLVMMetadataRef llvm_add_scope(LlvmModule *module, LLVMValueRef function) {
    if (!module->debug)
        start_debug_info(module);
    LLVMMetadataRef scope =
        LLVMDIBuilderCreateFunction(module->debug, module->debug_file, "", 0, "", 0, module->debug_file, 0,
                                    module->debug_type, false, true, 0, LLVMDIFlagZero, false);
    LLVMSetSubprogram(function, scope);
    return scope;
}

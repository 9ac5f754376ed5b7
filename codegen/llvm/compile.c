#include "codegen/llvm/compile.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include "codegen/error.h"
#include "codegen/llvm/extract.h"
#include "codegen/llvm/late.h"
#include "codegen/llvm/target.h"
#include "codegen/llvm/translate.h"
#include "codegen/processor.h"

// Each pipeline has only passes that look at one function. So nothing is inlined or merged, no tail call appears, and
// no caller learns that a callee "cannot throw" when one of its loads may fault.
#define COMBINE "instcombine<max-iterations=1;no-verify-fixpoint>"
#define TIDY "simplifycfg<switch-range-to-icmp>"

static const char light_pipeline[] = "function(sroa,early-cse,simplifycfg<switch-range-to-icmp>)";

// What a warm function with loops gets besides.
static const char loop_pipeline[] = COMBINE ",loop-mssa(loop-rotate,licm),gvn," COMBINE "," TIDY;

// The function passes of LLVM's -O3, in its order. The last one is for strips.c.
static const char full_pipeline[] =
    "function(sroa,early-cse<memssa>," COMBINE "," TIDY ",jump-threading,correlated-propagation," TIDY "," COMBINE
    ",aggressive-instcombine,reassociate,constraint-elimination,"
    "loop-mssa(loop-instsimplify,loop-simplifycfg,licm<no-allowspeculation>,loop-rotate,licm,"
    "simple-loop-unswitch<nontrivial>)," TIDY "," COMBINE ","
    "loop(loop-idiom,indvars,extra-simple-loop-unswitch-passes,loop-deletion,loop-unroll-full),"
    "sroa,vector-combine,mldst-motion,gvn,sccp,bdce," COMBINE ",jump-threading,correlated-propagation,adce,memcpyopt,"
    "dse,loop-mssa(licm),simplifycfg<switch-range-to-icmp;hoist-common-insts;sink-common-insts>," COMBINE ","
    "float2int,loop(loop-rotate,loop-deletion),loop-vectorize,infer-alignment,loop-load-elim," COMBINE ","
    "simplifycfg<forward-switch-cond;switch-range-to-icmp;switch-to-arithmetic;switch-to-lookup;no-keep-loops;"
    "hoist-common-insts;sink-common-insts>,slp-vectorizer,vector-combine," COMBINE ","
    "loop-unroll<O3>,sroa<preserve-cfg>,infer-alignment," COMBINE ",loop-mssa(licm),loop-sink,instsimplify,"
    "div-rem-pairs," TIDY ",lcssa)";

static const struct {
    const char *pipeline;
    LLVMCodeGenOptLevel level;
} tiers[TIER_COUNT] = {
    {NULL, LLVMCodeGenLevelNone}, {light_pipeline, LLVMCodeGenLevelLess}, {full_pipeline, LLVMCodeGenLevelAggressive}};

// Each function is lowered a second time, since a large program's would not all fit in memory.
static void translate_batch(LlvmModule *module, const Batch *batch, Translated *translated) {
    for (uint32_t i = 0; i < batch->functions.count && !module->error; i++) {
        const Function *function = batch->functions.items[i];
        Shape shape;
        IrFunction *lowered = shape_lower(module->job, function->item, &shape);
        if (!same_key(shape.key, function->shape.key))
            internal_error("%s was lowered in two ways", function->item->symbol->name);
        shape.entry_count = function->shape.entry_count;
        for (uint32_t number = 0; number < shape.mentions.count; number++)
            shape.mentions.items[number].entry = function->shape.mentions.items[number].entry;
        lowered->symbol = function->item->symbol;
        translated[i] = translate_function(module, i, lowered, &shape);
        ir_free_function(lowered);
        shape_free(&shape);
    }
    llvm_module_finish(module);
}

static void dump(LlvmModule *module, const Batch *batch, const char *stage) {
    if (!module->job->llvm_dump_folder)
        return;
    const char *path = arena_format(&module->arena, "%s/module%u.tier%u.%s.ll", module->job->llvm_dump_folder,
                                    batch->number, batch->tier, stage);
    char *message = NULL;
    if (LLVMPrintModuleToFile(module->llvm, path, &message) ||
        LLVMVerifyModule(module->llvm, LLVMReturnStatusAction, &message))
        llvm_fail(module, codegen_error("%s: %s", path, message));
    LLVMDisposeMessage(message);
}

static void optimize(LlvmModule *module, const Batch *batch, const Translated *translated,
                     LLVMTargetMachineRef machine) {
    if (!tiers[module->tier].pipeline)
        return;
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(module->llvm, tiers[module->tier].pipeline, machine, options);
    for (uint32_t i = 0; i < batch->functions.count && !error; i++)
        if (batch->functions.items[i]->shape.has_warm_loops)
            error = LLVMRunPassesOnFunction(translated[i].llvm, loop_pipeline, machine, options);
    if (error)
        internal_error("LLVM refused the passes of tier %u: %s", module->tier, LLVMGetErrorMessage(error));
    LLVMDisposePassBuilderOptions(options);
}

static void run_late_passes(LlvmModule *module, const Batch *batch, const Translated *translated) {
    bool chooses_atomics = processor->atomic_feature && !codegen_cpu_has(module->job->cpu, processor->atomic_feature);
    for (uint32_t i = 0; i < batch->functions.count; i++) {
        poll_in_cycles(module, translated[i].llvm);
        keep_bases_alive(module, translated[i].llvm);
        // The host of a library may take the signal for itself.
        if (module->tier && module->job->link.kind != OUTPUT_SHARED)
            fold_null_checks(module, translated[i].llvm);
        keep_accesses_whole(module, translated[i].llvm);
        unweigh_joined_tests(module, translated[i].llvm);
        if (translated[i].may_fault && module->tier == 2)
            probe_before_libc(module, translated[i].llvm);
        if (chooses_atomics)
            choose_atomics_at_run_time(module, translated[i].llvm);
        if (processor->pairs_accesses && module->tier)
            keep_pairs_from_crossing(module, translated[i].llvm);
    }
}

static void prepare_to_emit(LlvmModule *module, const Batch *batch, const Translated *translated) {
    // A fault is unwound like a call, so it too must come after the prologue.
    for (uint32_t i = 0; i < batch->functions.count; i++)
        if (translated[i].may_fault)
            llvm_add_attribute(module, translated[i].llvm, ATTRIBUTE_NO_SHRINK_WRAP);
    // Regions, and the tables that passes have made of switches, each get a section to be cut out by.
    uint32_t count = 0;
    for (LLVMValueRef global = LLVMGetFirstGlobal(module->llvm); global; global = LLVMGetNextGlobal(global))
        if (!LLVMIsDeclaration(global))
            LLVMSetSection(global, arena_format(&module->arena, "table.%u", count++));
}

static int32_t *find_shared_slots(const ElfObject *object, uint32_t count) {
    int32_t *slots = allocate(count, sizeof *slots);
    for (const Elf64_Sym *symbol = object->symbols; symbol < object->symbols + object->symbol_count; symbol++) {
        const char *name = object->names + symbol->st_name;
        if (starts_with(name, SLOT_PREFIX))
            slots[strtoul(name + strlen(SLOT_PREFIX), NULL, 10)] = (int32_t)symbol->st_value;
    }
    return slots;
}

static void extract_functions(const CodegenJob *job, Batch *batch, const Translated *translated, const uint8_t *image) {
    ElfObject object = elf_read(image);
    int32_t *slots = find_shared_slots(&object, batch->functions.count);
    for (const Elf64_Sym *symbol = object.symbols; symbol < object.symbols + object.symbol_count; symbol++) {
        const char *name = object.names + symbol->st_name;
        if (!starts_with(name, FUNCTION_PREFIX))
            continue;
        uint32_t number = (uint32_t)strtoul(name + strlen(FUNCTION_PREFIX), NULL, 10);
        Function *function = batch->functions.items[number];
        function->code =
            extract_code(&object, (ExtractRequest){symbol->st_shndx, translated[number].only_site,
                                                   batch->functions.count == 1, job->debug_lines, slots[number]});
        function->is_compiled = true;
    }
    free(slots);
    elf_free(&object);
}

static void emit(LlvmModule *module, Batch *batch, const Translated *translated, LLVMTargetMachineRef machine) {
    LLVMMemoryBufferRef buffer = NULL;
    char *message = NULL;
    prepare_to_emit(module, batch, translated);
    if (LLVMTargetMachineEmitToMemoryBuffer(machine, module->llvm, LLVMObjectFile, &message, &buffer))
        internal_error("LLVM cannot write objects: %s", message);
    if (!module->error)
        extract_functions(module->job, batch, translated, (const uint8_t *)LLVMGetBufferStart(buffer));
    LLVMDisposeMemoryBuffer(buffer);
}

static void compile_module(const CodegenJob *job, Batch *batch, LLVMTargetMachineRef machine) {
    LlvmModule module = {.job = job, .tier = batch->tier};
    llvm_module_start(&module, machine);
    Translated *translated = arena_new(&module.arena, Translated, batch->functions.count);
    translate_batch(&module, batch, translated);
    if (!module.error)
        dump(&module, batch, "before");
    if (!module.error) {
        optimize(&module, batch, translated, machine);
        run_late_passes(&module, batch, translated);
        dump(&module, batch, "after");
        emit(&module, batch, translated, machine);
    }
    batch->error = module.error;
    llvm_module_free(&module);
}

void compile_prepare(uint8_t tier) {
    target_prepare(tier == 2);
}

void compile_batch(const CodegenJob *job, Batch *batch) {
    LLVMTargetMachineRef machine = target_new_machine(job->cpu, tiers[batch->tier].level);
    compile_module(job, batch, machine);
    // The rare function whose constants could not be cut out is compiled again, alone.
    CodegenJob undumped = *job;
    undumped.llvm_dump_folder = NULL;
    vec_each (function, &batch->functions) {
        if (batch->error || (*function)->code)
            continue;
        Batch alone = {.tier = batch->tier, .functions = {function, .count = 1}};
        compile_module(&undumped, &alone, machine);
        batch->error = alone.error;
    }
    LLVMDisposeTargetMachine(machine);
}

#include "codegen/compile.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <sha2.h>

#include "codegen/files.h"
#include "codegen/names.h"
#include "codegen/target.h"
#include "codegen/translate.h"

// Each pipeline has only passes that look at one function. So nothing is inlined or merged, no tail call appears, and
// no caller learns that a callee "cannot throw" when one of its loads may fault.
#define COMBINE "instcombine<max-iterations=1;no-verify-fixpoint>"
#define TIDY "simplifycfg<switch-range-to-icmp>"

static const char light_pipeline[] = "function(sroa,early-cse,simplifycfg<switch-range-to-icmp>)";

// The function passes of LLVM's -O3, in its order.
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
    "div-rem-pairs," TIDY ")";

static const struct {
    const char *pipeline;
    LLVMCodeGenOptLevel level;
} tiers[TIER_COUNT] = {
    {NULL, LLVMCodeGenLevelNone}, {light_pipeline, LLVMCodeGenLevelLess}, {full_pipeline, LLVMCodeGenLevelAggressive}};

void record_emitted(const CodegenJob *job, Emitted *emitted, const uint8_t *bytes, uint64_t size) {
    emitted->size = size;
    if (!job->want_hashes)
        return;
    static const uint8_t zeros[4096];
    SHA2_CTX hash;
    SHA256Init(&hash);
    if (bytes)
        SHA256Update(&hash, bytes, size);
    for (uint64_t done = 0; !bytes && done < size; done += sizeof zeros)
        SHA256Update(&hash, zeros, size - done < sizeof zeros ? size - done : sizeof zeros);
    SHA256Final(emitted->hash, &hash);
}

// All are declared before any is translated, so that each has its own type and place whoever mentions it first.
static void translate_batch(Module *module, Batch *batch) {
    const CodegenJob *job = module->job;
    IrFunction **functions = allocate(batch->items.count, sizeof *functions);
    for (uint32_t i = 0; i < batch->items.count; i++) {
        functions[i] = job->lower(job->context, batch->items.items[i]);
        declare_function(module, batch->items.items[i]->symbol, functions[i]);
    }
    for (uint32_t i = 0; i < batch->items.count; i++) {
        if (!module->error)
            translate_function(module, batch->items.items[i]->symbol, functions[i]);
        ir_free_function(functions[i]);
    }
    free(functions);
    module_finish(module);
}

static void dump(Module *module, const Batch *batch, const char *stage) {
    if (!module->job->llvm_dump_folder)
        return;
    const char *path = arena_format(&module->arena, "%s/module%u.tier%u.%s.ll", module->job->llvm_dump_folder,
                                    batch->number, batch->tier, stage);
    char *message = NULL;
    if (LLVMPrintModuleToFile(module->llvm, path, &message) ||
        LLVMVerifyModule(module->llvm, LLVMReturnStatusAction, &message))
        module_fail(module, codegen_error("%s: %s", path, message));
    LLVMDisposeMessage(message);
}

static void optimize(Module *module, LLVMTargetMachineRef machine) {
    if (!tiers[module->tier].pipeline)
        return;
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(module->llvm, tiers[module->tier].pipeline, machine, options);
    if (error)
        internal_error("LLVM refused the passes of tier %u: %s", module->tier, LLVMGetErrorMessage(error));
    LLVMDisposePassBuilderOptions(options);
}

static void read_symbols(Module *module, Batch *batch, uint8_t *image) {
    Map numbers = {0};
    for (uint32_t i = 0; i < batch->items.count; i++)
        map_at(&numbers, key_of_text(name_in_objects(batch->items.items[i]->symbol, &module->arena), 0))->number =
            i + 1;

    const uint8_t *code = image + elf_section(image, ".text")->sh_offset;
    ElfSymbols symbols = elf_symbols(image);
    for (const Elf64_Sym *symbol = symbols.items; symbol < symbols.items + symbols.count; symbol++) {
        char *name = symbols.names + symbol->st_name;
        if (ELF64_ST_BIND(symbol->st_info) == STB_LOCAL && starts_with(name, "GCC_except_table")) {
            name[0] = '.'; // the linker drops local names that start with ".L"
            name[1] = 'L';
        }
        uint64_t number =
            ELF64_ST_TYPE(symbol->st_info) == STT_FUNC ? map_get(&numbers, key_of_text(name, 0)).number : 0;
        if (!number)
            continue;
        batch->frames.functions.items[number - 1].address = (uint32_t)symbol->st_value;
        batch->frames.functions.items[number - 1].size = (uint32_t)symbol->st_size;
        record_emitted(module->job, &batch->items.items[number - 1]->emitted, code + symbol->st_value, symbol->st_size);
    }
    map_free(&numbers);
}

// The frame table relies on this.
static void check_order(const ModuleFrames *frames) {
    uint32_t end = 0;
    vec_each (function, &frames->functions) {
        if (!function->size || function->address < end)
            internal_error("LLVM left out or moved %s", function->symbol->name);
        end = function->address + function->size;
    }
}

static void emit(Module *module, Batch *batch, LLVMTargetMachineRef machine) {
    LLVMMemoryBufferRef buffer = NULL;
    char *message = NULL;
    if (LLVMTargetMachineEmitToMemoryBuffer(machine, module->llvm, LLVMObjectFile, &message, &buffer))
        internal_error("LLVM cannot write objects: %s", message);
    if (!module->error) {
        uint8_t *image = (uint8_t *)LLVMGetBufferStart(buffer);
        read_symbols(module, batch, image);
        check_order(&batch->frames);
        elf_read_lines(image, &batch->frames.rows);
        if (batch->path)
            module_fail(module, codegen_write_file(batch->path, image, LLVMGetBufferSize(buffer)));
    }
    LLVMDisposeMemoryBuffer(buffer);
}

void compile_batch(const CodegenJob *job, Batch *batch) {
    LLVMTargetMachineRef machine = target_new_machine(job->cpu, tiers[batch->tier].level);
    Module module = {.job = job, .tier = batch->tier, .frames = &batch->frames};
    module_start(&module, machine);
    translate_batch(&module, batch);
    map_free(&batch->frames.frame_ids);
    if (!module.error)
        dump(&module, batch, "before");
    if (!module.error) {
        optimize(&module, machine);
        dump(&module, batch, "after");
        emit(&module, batch, machine);
    }
    batch->error = module.error;
    module_free(&module);
    LLVMDisposeTargetMachine(machine);
}

// Puts the quick generator's output in the form of LLVM's: a MachineCode with DWARF's rules and a list of call sites.
#include "codegen/quick_code.h"

#include <time.h>

#include "codegen/llvm/target.h"
#include "codegen/numbers.h"
#include "codegen/object/unwind_table.h"
#include "codegen/processor.h"
#include "codegen/quick/quick.h"
#include "runtime/format/abi.h"
#include "runtime/format/call_frames.h"
#include "support/parallel.h"

typedef struct {
    const QuickCode *quick;
    VEC(Piece) pieces;
    VEC(Fixup) fixups;
    VEC(Row) rows;
    Text bytes;
} Converter;

static void add_fixup(Converter *converter, const Shape *shape, const QuickRelocation *relocation, bool is_in_library) {
    uint16_t type = is_in_library && relocation->kind == QUICK_THREAD_OFFSET
                        ? processor->block_offset_relocation
                        : processor->quick_relocations[relocation->kind];
    Fixup fixup = {0,
                   relocation->offset,
                   type,
                   TARGET_MENTION,
                   shape_mention_number(shape, relocation->symbol),
                   relocation->addend};
    if (fixup.target >= shape->mentions.count) {
        fixup.target_kind = TARGET_NAME;
        fixup.target = converter->bytes.count;
        text_add_bytes(&converter->bytes, relocation->symbol->name, strlen(relocation->symbol->name) + 1);
    }
    vec_push(&converter->fixups, fixup);
}

// The table that runtime/unwind.c reads: ranges of code, an action for each, and the clause that each action names.
// Gives the number of its piece, or zero if no site has a landing pad.
static uint32_t add_call_sites(Converter *converter) {
    const QuickCode *quick = converter->quick;
    Text ranges = {0}, actions = {0}, rest = {0}, *bytes = &converter->bytes;
    VEC(uint32_t) regions = {0};
    vec_each (site, &quick->sites) {
        if (!site->region)
            continue;
        vec_push(&regions, site->region);
        write_number(&ranges, site->offset);
        write_number(&ranges,
                     (site == &vec_last(&quick->sites) ? quick->instructions_size : site[1].offset) - site->offset);
        write_number(&ranges, site->landing);
        write_number(&ranges, actions.count + 1);
        write_signed(&actions, regions.count);
        write_signed(&actions, 0);
    }
    if (!regions.count)
        return 0;
    write_integer(&rest, ENCODING_NUMBER, 1);
    write_number(&rest, ranges.count);
    text_add_bytes(&rest, ranges.items, ranges.count);
    text_add_bytes(&rest, actions.items, actions.count);

    uint32_t start = bytes->count, piece = converter->pieces.count;
    text_add_bytes(bytes, (uint8_t[]){ENCODING_OMITTED, ENCODING_DISTANCE}, 2);
    write_number(bytes, rest.count + regions.count * sizeof(int32_t));
    text_add_bytes(bytes, rest.items, rest.count);
    while (regions.count) {
        vec_push(&converter->fixups, (Fixup){piece, bytes->count - start, processor->distance_relocation, TARGET_PIECE,
                                             0, (int32_t)vec_pop(&regions)});
        write_integer(bytes, 0, sizeof(int32_t));
    }
    vec_push(&converter->pieces, (Piece){start, bytes->count - start, 1, .kind = PIECE_CONSTANT});
    vec_free(&ranges);
    vec_free(&actions);
    vec_free(&rest);
    vec_free(&regions);
    return piece;
}

// These replace all the rules that held before.
static void add_rules_for(Text *bytes, const QuickFrame *frame, QuickFrameState state) {
    uint8_t depth = processor->frame_pointer_depth;
    if (state < QUICK_POINTER_SET)
        text_add_bytes(bytes, processor->entry_rules, processor->entry_rules_size);
    else
        text_add_bytes(bytes, (uint8_t[]){CFA_DEFINE, processor->frame_pointer, depth}, 3);
    if (state == QUICK_LINK_STORED)
        text_add_bytes(bytes, (uint8_t[]){CFA_DEFINE_OFFSET, depth}, 2);
    write_register_rule(bytes, processor->frame_pointer, state >= QUICK_LINK_STORED ? depth : 0);
    if (processor->has_link_register)
        write_register_rule(bytes, processor->return_address, state >= QUICK_LINK_STORED ? depth - WORD : 0);
    for (uint32_t i = 0; i < frame->saved_count; i++)
        write_register_rule(bytes, frame->saved[i], state == QUICK_FRAME_IS_WHOLE ? depth + (i + 1) * WORD : 0);
}

static void add_rules(Text *bytes, const QuickCode *quick, bool are_exact) {
    if (!are_exact) {
        if (quick->frame.has_frame_pointer)
            add_rules_for(bytes, &quick->frame, QUICK_FRAME_IS_WHOLE);
        return;
    }
    uint32_t offset = 0;
    vec_each (change, &quick->frame_changes) {
        write_integer(bytes, CFA_ADVANCE_4, 1);
        write_integer(bytes, change->offset - offset, sizeof offset);
        add_rules_for(bytes, &quick->frame, change->state);
        offset = change->offset;
    }
}

static MachineCode *convert(const QuickCode *quick, const Shape *shape, const QuickOptions *options) {
    Converter converter = {.quick = quick};
    bool has_data = quick->bytes.count > quick->instructions_size;
    text_add_bytes(&converter.bytes, quick->bytes.items, quick->bytes.count);
    vec_push(&converter.pieces,
             (Piece){0, quick->bytes.count, has_data ? QUICK_ALIGNMENT : processor->instruction_alignment,
                     .kind = PIECE_CODE});
    vec_each (relocation, &quick->relocations)
        add_fixup(&converter, shape, relocation, options->is_in_library);
    vec_each (site, &quick->sites)
        if (site->position != (converter.rows.count ? vec_last(&converter.rows).site : 0))
            vec_push(&converter.rows, (Row){site->offset, site->position});
    MachineCode header = {.call_sites = add_call_sites(&converter),
                          .shared_slot = quick->frame.shared_slot,
                          .data_start = has_data ? quick->instructions_size : 0};
    header.is_uniform = !header.call_sites && !options->locates_everything;
    header.rules = converter.bytes.count;
    add_rules(&converter.bytes, quick, options->locates_everything);
    header.rules_size = converter.bytes.count - header.rules;
    write_padding(&converter.bytes, _Alignof(MachineCode), 0);
    header.piece_count = converter.pieces.count;
    header.fixup_count = converter.fixups.count;
    header.row_count = converter.rows.count;
    header.byte_count = converter.bytes.count;

    Text code = {0};
    text_add_bytes(&code, &header, sizeof header);
    text_add_bytes(&code, converter.pieces.items, header.piece_count * sizeof(Piece));
    if (header.fixup_count)
        text_add_bytes(&code, converter.fixups.items, header.fixup_count * sizeof(Fixup));
    if (header.row_count)
        text_add_bytes(&code, converter.rows.items, header.row_count * sizeof(Row));
    text_add_bytes(&code, converter.bytes.items, header.byte_count);
    vec_free(&converter.pieces);
    vec_free(&converter.fixups);
    vec_free(&converter.rows);
    vec_free(&converter.bytes);
    return (MachineCode *)code.items;
}

typedef struct {
    Function *function;
    char *error;
    uint64_t nanoseconds;
} Task;

typedef struct {
    const CodegenJob *job;
    QuickOptions options, upper_options;
    VEC(Task) tasks;
} Work;

static uint64_t thread_nanoseconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static void run_task(void *context, uint32_t index) {
    const Work *work = context;
    Task *task = &work->tasks.items[index];
    Shape shape;
    IrFunction *lowered = shape_lower(work->job, task->function->item, &shape);
    lowered->symbol = task->function->item->symbol;
    const QuickOptions *options = shape.is_upper ? &work->upper_options : &work->options;
    QuickCode quick;
    uint64_t start = thread_nanoseconds();
    task->error = quick_compile(lowered, options, &quick);
    task->nanoseconds = thread_nanoseconds() - start;
    if (!task->error) {
        task->function->code = convert(&quick, &shape, options);
        task->function->is_compiled = true;
    }
    quick_free(&quick);
    ir_free_function(lowered);
    shape_free(&shape);
}

bool is_for_quick(QuickShare share, const char *name) {
    return share == QUICK_FOR_ALL || (share == QUICK_FOR_HALF && key_of_text(name, 0).first % 2);
}

static QuickOptions options_for(const CodegenJob *job, const char *cpu) {
    char *features = target_features(cpu);
    QuickOptions options = {processor->quick, quick_features(processor->quick, features),
                            job->link.kind == OUTPUT_SHARED, .locates_everything = job->debug_lines};
    free(features);
    return options;
}

char *compile_quickly(CodegenJob *job, const Functions *functions) {
    char *error = NULL;
    Work work = {.job = job};
    vec_each (function, functions)
        if ((*function)->shape.is_quick && !(*function)->code)
            vec_push(&work.tasks, (Task){.function = *function});
    if (!work.tasks.count)
        return NULL;
    work.options = options_for(job, job->cpu);
    work.upper_options = options_for(job, job->upper_cpu ? job->upper_cpu : job->cpu);
    parallel_for(job->threads, work.tasks.count, run_task, &work);
    job->counts.quick_shapes = work.tasks.count;
    vec_each (task, &work.tasks) {
        job->counts.quick_operations += task->function->shape.weight;
        job->counts.quick_nanoseconds += task->nanoseconds;
        if (error)
            free(task->error);
        else
            error = task->error;
    }
    vec_free(&work.tasks);
    return error;
}

#include "ilc/engine/frame_methods.h"

#include "ilc/engine/engine.h"
#include "ilc/engine/installed.h"
#include "runtime/format/area.h"
#include "runtime/format/frame_table.h"

static Method *defined_method(const char *assembly, uint32_t row) {
    Module *module = row ? universe_module(engine_universe(), assembly) : NULL;
    return module ? module_method(module, make_token(TOKEN_METHOD, row), (GenericContext){0})->definition : NULL;
}

Method *frame_method(uintptr_t frame) {
    InstalledFrame *installed = installed_frame(frame);
    if (!installed) {
        IlcFrameDefinition definition = ilc_frame_definition(frame);
        return defined_method(definition.assembly, definition.row);
    }
    // No name finds a module that was emitted, or loaded into a context of its own.
    const FrameSource *source = installed_source(installed);
    Method *shown = source->row ? frames_shown_method(installed->method) : NULL;
    return shown && shown->owner->module->name == source->assembly ? shown->definition
                                                                   : defined_method(source->assembly, source->row);
}

// ---- For managed code

typedef struct {
    uintptr_t frame;
    Method *method;
} Question;

static void answer(void *context) {
    Question *question = context;
    question->method = frame_method(question->frame);
}

bool ilc_engine_frame_method(uintptr_t frame, Method **method) {
    Question question = {frame, NULL};
    bool is_answered = engine_run(answer, &question);
    *method = question.method;
    return is_answered;
}

// Whether the frame has a method. The offset is -1 if it was not kept. For the image this does not start the engine.
bool ilc_engine_frame_offset(uintptr_t frame, int32_t *il_offset) {
    InstalledFrame *installed = installed_frame(frame);
    if (installed) {
        *il_offset = (int32_t)installed->il_offset;
        return ilc_describe_frame(frame, &(IlcFrameInfo){0}) && installed->source && installed->source->assembly;
    }
    IlcFrameDefinition definition = ilc_frame_definition(frame);
    *il_offset = (int32_t)definition.il_end - 1;
    return definition.row != 0;
}

typedef struct {
    uintptr_t frame;
    uint32_t il_offset, column;
} ColumnQuestion;

static void find_column(void *context) {
    ColumnQuestion *question = context;
    const Method *method = frame_method(question->frame);
    if (method)
        question->column = metadata_source_column(method->owner->module->metadata, method->row, question->il_offset);
}

// Zero if it is not known. Few programs ask, so the table of frames does not hold it.
uint32_t ilc_engine_frame_column(uintptr_t frame, uint32_t il_offset) {
    ColumnQuestion question = {frame, il_offset, 0};
    engine_run(find_column, &question);
    return question.column;
}

// Called in managed mode.
IlcObject *ilc_engine_frame_owner(uintptr_t frame) {
    uintptr_t address = ilc_frame_address(frame);
    return ilc_area.owner_of && ilc_is_in_area(address) ? ilc_area.owner_of(address) : NULL;
}

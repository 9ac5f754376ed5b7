// Describes to a heap snapshot the types that the image does not list.
#include "ilc/emit/legend.h"
#include "ilc/engine/engine.h"
#include "runtime/format/snapshot.h"

typedef struct {
    const IlcMethodTable *table;
    char *text;
} Question;

static void write_entry(Question *question, json_t *entry) {
    question->text = json_dumps(entry, JSON_COMPACT);
    json_decref(entry);
}

static void describe(void *context) {
    write_entry(context, legend_type(engine_type(((Question *)context)->table)));
}

static void describe_without_fields(void *context) {
    Type *type = engine_type(((Question *)context)->table);
    write_entry(context, json_pack("{so sb sb s[]}", "name", legend_type_name(type), "array", type_is_array(type),
                                   "library", false, "fields"));
}

// A field's type may lie in an assembly that only the program can find, and the program is stopped. So no failure may
// reach engine_run, which would ask it.
static void answer(void *context) {
    if (!failure_try_all(describe, context, NULL))
        failure_try_all(describe_without_fields, context, NULL);
}

char *ilc_snapshot_type_text(const void *table) {
    Question question = {table, NULL};
    engine_run(answer, &question);
    return question.text;
}

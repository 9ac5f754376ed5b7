// Describes to a heap snapshot the types that the image does not list.
#include "ilc/emit/legend.h"
#include "ilc/engine/engine.h"
#include "runtime/format/snapshot.h"

typedef struct {
    const IlcMethodTable *table;
    char *text;
} Question;

static void answer(void *context) {
    Question *question = context;
    json_t *entry = legend_type(engine_type(question->table));
    question->text = json_dumps(entry, JSON_COMPACT);
    json_decref(entry);
}

char *ilc_snapshot_type_text(const void *table) {
    Question question = {table, NULL};
    engine_run(answer, &question);
    return question.text;
}

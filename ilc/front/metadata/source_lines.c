// Source lines and names of locals from a portable PDB, which is metadata of its own.
#include "ilc/front/metadata/internal.h"
#include "support/text.h"

enum { DEBUG_ENTRY_SIZE = 28, DEBUG_CODE_VIEW = 2, DEBUG_EMBEDDED_PDB = 17 };
enum { LOCAL_IS_HIDDEN = 1 };
// Both keep a damaged PDB from taking much memory.
enum {
    MAX_DEFLATE_RATIO = 1032, // the most that deflate can compress
    MAX_DOCUMENT_NAME = 4096  // the longest path on Linux
};

typedef struct {
    uint32_t il_offset, document, line;
    uint32_t column;
    uint32_t hidden_offset; // of the first hidden point before the next visible one, or zero
} Point;

typedef struct {
    VEC(Point) points; // the visible ones, by offset
    bool is_decoded;
} MethodLines;

typedef struct SourceLines {
    Metadata *pdb;
    MethodLines *methods;   // by row; NULL unless the PDB has been read
    const char **documents; // by row
    Text scratch;
    bool is_sought; // the search for the PDB ran to its end, whatever it found
} SourceLines;

// ---- Finding the PDB

// The data of the debug directory's first entry of this type, or nothing.
static Blob debug_entry(const Metadata *assembly, uint32_t type) {
    for (Blob rest = assembly->debug_directory; rest.size >= DEBUG_ENTRY_SIZE;) {
        Blob entry = blob_take(&rest, DEBUG_ENTRY_SIZE);
        if (blob_integer_at(entry, 12, 4) == type) {
            Blob data = blob_from(assembly->file, blob_integer_at(entry, 24, 4));
            return blob_take(&data, blob_integer_at(entry, 16, 4));
        }
    }
    return (Blob){NULL, 0, assembly};
}

Blob metadata_embedded_pdb(const Metadata *metadata) {
    return debug_entry(metadata, DEBUG_EMBEDDED_PDB);
}

static void inflate_pdb(Metadata *pdb, Blob embedded) {
    uint32_t size = blob_integer_at(blob_take(&embedded, 8), 4, 4);
    if (size / MAX_DEFLATE_RATIO > embedded.size)
        metadata_damaged(pdb, "its embedded PDB has an impossible size");
    uint8_t *bytes = arena_allocate(&pdb->arena, size);
    if (!inflate_into(bytes, size, embedded.bytes, embedded.size))
        metadata_damaged(pdb, "its embedded PDB cannot be inflated");
    pdb->file = (Blob){bytes, size, pdb};
}

static const char *path_beside(Arena *arena, const char *path) {
    const char *dot = strrchr(path, '.');
    size_t stem = dot && !strchr(dot, '/') ? (size_t)(dot - path) : strlen(path);
    return arena_format(arena, "%.*s.pdb", (int)stem, path);
}

static void load_pdb(void *context) {
    Metadata *assembly = context;
    SourceLines *lines = assembly->lines;
    Metadata *pdb = lines->pdb = metadata_new(path_beside(&assembly->arena, assembly->path));
    bool is_packed = assembly->packed.size; // then its PDB has been inflated and matched already
    Blob embedded = is_packed ? (Blob){0} : metadata_embedded_pdb(assembly), given = assembly->pdb_file;
    if (embedded.size)
        inflate_pdb(pdb, embedded);
    else if (assembly->is_mapped)
        metadata_map_file(pdb);
    else
        pdb->file = blob_take(&given, given.size);
    metadata_read_root(pdb, pdb->file);
    if (!embedded.size && !is_packed) {
        Blob code_view = blob_from(debug_entry(assembly, DEBUG_CODE_VIEW), 4);
        Blob guid = blob_take(&code_view, 16);
        if (!pdb->pdb_id.size || memcmp(pdb->pdb_id.bytes, guid.bytes, guid.size) != 0)
            return;
    }
    lines->documents = arena_new(&pdb->arena, const char *, metadata_row_count(pdb, TABLE_DOCUMENT) + 1);
    lines->methods = arena_new(&pdb->arena, MethodLines, metadata_row_count(pdb, TABLE_METHOD_DEBUG) + 1);
}

void source_lines_free(SourceLines *lines) {
    for (uint32_t row = 1; lines->methods && row <= metadata_row_count(lines->pdb, TABLE_METHOD_DEBUG); row++)
        vec_free(&lines->methods[row].points);
    vec_free(&lines->scratch);
    if (lines->pdb)
        metadata_close(lines->pdb);
}

// ---- Reading it

// Decodes the sequence points, which map offsets in the IL to lines. Each record holds differences from the one before.
static void decode_points(const Metadata *pdb, uint32_t row, MethodLines *method) {
    Blob records = metadata_blob(pdb, COL_METHOD_DEBUG_POINTS, row);
    if (!records.size)
        return;
    blob_compressed(&records); // the signature of the locals
    Point point = {.document = metadata_cell(pdb, COL_METHOD_DEBUG_DOCUMENT, row)};
    if (!point.document)
        point.document = blob_compressed(&records);
    for (bool is_first = true; records.size; is_first = false) {
        uint32_t step = blob_compressed(&records);
        if (!step && !is_first) {
            point.document = blob_compressed(&records);
            continue;
        }
        point.il_offset += step;
        uint32_t height = blob_compressed(&records);
        uint32_t width = blob_compressed(&records);
        if (!height && !width) {
            if (method->points.count && !vec_last(&method->points).hidden_offset)
                vec_last(&method->points).hidden_offset = point.il_offset;
            continue;
        }
        point.line += method->points.count ? (uint32_t)blob_signed(&records) : blob_compressed(&records);
        point.column += method->points.count ? (uint32_t)blob_signed(&records) : blob_compressed(&records);
        vec_push(&method->points, point);
    }
}

static const char *document_name(SourceLines *lines, uint32_t row) {
    Blob parts = metadata_blob(lines->pdb, COL_DOCUMENT_NAME, row);
    if (lines->documents[row])
        return lines->documents[row];
    char separator = (char)blob_integer(&parts, 1);
    lines->scratch.count = 0;
    while (parts.size && lines->scratch.count < MAX_DOCUMENT_NAME) {
        Blob part = metadata_heap_blob(lines->pdb, blob_compressed(&parts));
        text_add_bytes(&lines->scratch, part.bytes, part.size);
        if (parts.size && separator)
            text_add_bytes(&lines->scratch, &separator, 1);
    }
    lines->documents[row] = text_finish(&lines->scratch, &lines->pdb->arena);
    return lines->documents[row];
}

typedef struct {
    SourceLines *lines;
    uint32_t method_row, il_offset;
    const char *file;
    uint32_t line;
    bool is_hidden;
    SourceLocals *locals;
    uint32_t column;
} Question;

static const MethodLines *points_of(const Question *question) {
    MethodLines *method = &question->lines->methods[question->method_row];
    if (!method->is_decoded) {
        method->points.count = 0;
        decode_points(question->lines->pdb, question->method_row, method);
        method->is_decoded = true;
    }
    return method;
}

// The last point at or before the offset; what precedes every point belongs to the first.
static uint32_t point_at(const MethodLines *method, uint32_t il_offset) {
    uint32_t low = 0;
    for (uint32_t high = method->points.count; high - low > 1;) {
        uint32_t middle = (low + high) / 2;
        if (method->points.items[middle].il_offset <= il_offset)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static void find_line(void *context) {
    Question *question = context;
    const MethodLines *method = points_of(question);
    if (!method->points.count)
        return;
    const Point *point = &method->points.items[point_at(method, question->il_offset)];
    question->line = point->line;
    question->column = point->column;
    question->is_hidden =
        question->il_offset < point->il_offset || (point->hidden_offset && question->il_offset >= point->hidden_offset);
    question->file = document_name(question->lines, point->document);
}

static SourceLocal read_scope(const Metadata *pdb, const MethodLines *method, uint32_t row) {
    SourceLocal scope = {.start = metadata_cell(pdb, COL_LOCAL_SCOPE_START, row), .first_line = UINT32_MAX};
    scope.end = scope.start + metadata_cell(pdb, COL_LOCAL_SCOPE_LENGTH, row);
    for (uint32_t i = point_at(method, scope.start); i < method->points.count; i++) {
        const Point *point = &method->points.items[i];
        if (point->il_offset >= scope.end)
            break;
        if (point->il_offset >= scope.start) {
            scope.first_line = point->line < scope.first_line ? point->line : scope.first_line;
            scope.last_line = point->line > scope.last_line ? point->line : scope.last_line;
        }
    }
    return scope;
}

static void find_locals(void *context) {
    Question *question = context;
    const Metadata *pdb = question->lines->pdb;
    Rows scopes = metadata_search(pdb, COL_LOCAL_SCOPE_METHOD, make_token(TOKEN_METHOD, question->method_row));
    for (uint32_t scope = scopes.first; scope < scopes.end; scope++) {
        SourceLocal local = read_scope(pdb, points_of(question), scope);
        Rows variables = metadata_run(pdb, COL_LOCAL_SCOPE_VARIABLES, scope);
        for (uint32_t row = variables.first; row < variables.end; row++) {
            local.name = metadata_text(pdb, COL_LOCAL_VARIABLE_NAME, row);
            local.index = metadata_cell(pdb, COL_LOCAL_VARIABLE_INDEX, row);
            if (!(metadata_cell(pdb, COL_LOCAL_VARIABLE_FLAGS, row) & LOCAL_IS_HIDDEN))
                vec_push(question->locals, local);
        }
    }
}

// A missing or damaged PDB is no error: the question is left without an answer, or with part of one.
static void ask(Metadata *metadata, void (*answer)(void *question), Question *question) {
    failure_lock(&metadata->lines_lock);
    if (!metadata->lines)
        metadata->lines = arena_new(&metadata->arena, SourceLines, 1);
    SourceLines *lines = question->lines = metadata->lines;
    if (!lines->is_sought)
        failure_try(load_pdb, metadata, NULL);
    lines->is_sought = true;
    if (lines->methods && question->method_row - 1 < metadata_row_count(lines->pdb, TABLE_METHOD_DEBUG))
        failure_try(answer, question, NULL);
    failure_unlock(&metadata->lines_lock);
}

Blob metadata_pdb(Metadata *metadata) {
    Question question = {0}; // about no method
    ask(metadata, find_line, &question);
    return question.lines->methods ? question.lines->pdb->file : (Blob){0};
}

void metadata_source_locals(Metadata *metadata, uint32_t method_row, SourceLocals *locals) {
    ask(metadata, find_locals, &(Question){.method_row = method_row, .locals = locals});
}

bool metadata_is_between_lines(Metadata *metadata, uint32_t method_row, uint32_t il_offset) {
    Question question = {.method_row = method_row, .il_offset = il_offset};
    ask(metadata, find_line, &question);
    return question.is_hidden;
}

uint32_t metadata_source_column(Metadata *metadata, uint32_t method_row, uint32_t il_offset) {
    Question question = {.method_row = method_row, .il_offset = il_offset};
    ask(metadata, find_line, &question);
    return question.column;
}

bool metadata_source_line(Metadata *metadata, uint32_t method_row, uint32_t il_offset, const char **file,
                          uint32_t *line) {
    Question question = {.method_row = method_row, .il_offset = il_offset};
    ask(metadata, find_line, &question);
    if (!question.file)
        return false;
    *file = question.file;
    *line = question.line;
    return true;
}

// Method headers and exception clauses (ECMA-335 II.25.4).
#include "ilc/front/metadata/internal.h"

enum { HEADER_FORMAT = 3, HEADER_TINY = 2, HEADER_FAT = 3, HEADER_HAS_SECTIONS = 8, HEADER_ZEROES_LOCALS = 0x10 };
enum { SECTION_CLAUSES = 1, SECTION_FAT = 0x40, SECTION_HAS_NEXT = 0x80 };

bool metadata_has_body(const Metadata *metadata, uint32_t method_row) {
    return method_row && metadata_cell(metadata, COL_METHOD_RVA, method_row) &&
           !(metadata_cell(metadata, COL_METHOD_IMPL_FLAGS, method_row) & IMPL_CODE_MASK);
}

static void read_range(Blob *clause, bool is_fat, uint32_t code_size, uint32_t *start, uint32_t *end) {
    uint64_t offset = blob_integer(clause, is_fat ? 4 : 2);
    uint64_t length = blob_integer(clause, is_fat ? 4 : 1);
    if (offset >= code_size || offset + length > code_size)
        metadata_damaged(clause->metadata, "an exception clause lies outside its method");
    *start = (uint32_t)offset;
    *end = (uint32_t)(offset + length);
}

static Clause read_clause(Blob *section, bool is_fat, uint32_t code_size) {
    uint64_t kind = blob_integer(section, is_fat ? 4 : 2);
    if (kind > CLAUSE_FINALLY && kind != CLAUSE_FAULT)
        metadata_damaged(section->metadata, "an exception clause is of an unknown kind");
    Clause clause = {.kind = (ClauseKind)kind};
    read_range(section, is_fat, code_size, &clause.try_start, &clause.try_end);
    read_range(section, is_fat, code_size, &clause.handler_start, &clause.handler_end);
    clause.class_token = (uint32_t)blob_integer(section, 4);
    if (kind == CLAUSE_FILTER && clause.filter_start >= clause.handler_start)
        metadata_damaged(section->metadata, "a filter does not precede its handler");
    return clause;
}

// Only checks the clauses unless `keeps` is set. Gives what follows them.
static Blob read_sections(Blob rest, MethodBody *body, bool keeps) {
    for (uint32_t kind = SECTION_HAS_NEXT; kind & SECTION_HAS_NEXT;) {
        blob_take(&rest, (uint32_t)(-(uintptr_t)rest.bytes & 3));
        kind = blob_integer_at(rest, 0, 1);
        bool is_fat = kind & SECTION_FAT;
        uint32_t size = blob_integer_at(rest, 1, is_fat ? 3 : 1);
        uint32_t clause_size = is_fat ? 24 : 12;
        blob_take(&rest, 4);
        // Some compilers leave the section's header out of its size.
        Blob section = blob_take(&rest, kind & SECTION_CLAUSES ? size / clause_size * clause_size : size - 4);
        while (kind & SECTION_CLAUSES && section.size) {
            Clause clause = read_clause(&section, is_fat, body->code.size);
            if (keeps)
                vec_push(&body->clauses, clause);
        }
    }
    return rest;
}

static Blob body_start(const Metadata *metadata, uint32_t method_row) {
    return metadata_at_address(metadata, metadata_cell(metadata, COL_METHOD_RVA, method_row));
}

// Gives what follows the body.
static Blob read_body(Blob rest, MethodBody *body) {
    *body = (MethodBody){0};
    uint32_t flags = blob_integer_at(rest, 0, 1);
    if ((flags & HEADER_FORMAT) == HEADER_TINY) {
        blob_take(&rest, 1);
        body->code = blob_take(&rest, flags >> 2);
        body->max_stack = 8; // II.25.4.2
        return rest;
    }
    if ((flags & HEADER_FORMAT) != HEADER_FAT)
        metadata_damaged(rest.metadata, "a method's header is malformed");
    Blob header = blob_take(&rest, (blob_integer_at(rest, 1, 1) >> 4) * 4);
    body->code = blob_take(&rest, blob_integer_at(header, 4, 4));
    body->max_stack = (uint16_t)blob_integer_at(header, 2, 2);
    body->locals_token = blob_integer_at(header, 8, 4);
    body->zeroes_locals = flags & HEADER_ZEROES_LOCALS;
    if (flags & HEADER_HAS_SECTIONS) {
        read_sections(rest, body, false); // so that a failure leaves nothing to free
        return read_sections(rest, body, true);
    }
    return rest;
}

void metadata_body(const Metadata *metadata, uint32_t method_row, MethodBody *body) {
    read_body(body_start(metadata, method_row), body);
}

Blob metadata_body_bytes(const Metadata *metadata, uint32_t method_row) {
    MethodBody body;
    Blob start = body_start(metadata, method_row), rest = read_body(start, &body);
    vec_free(&body.clauses);
    return blob_take(&start, start.size - rest.size);
}

// What a node of the graph is about, in the words that answers use.
#ifndef ILC_EXPLAIN_SUBJECTS_H
#define ILC_EXPLAIN_SUBJECTS_H

#include "ilc/analysis/mark/world.h"
#include "ilc/explain/answer.h"

const char *kind_name(uint32_t kind); // of a symbol or of a dossier's node, such as "method" or "constructed type"
bool is_data_kind(uint32_t kind);     // about no type, method or field
const char *subject_kind(const Symbol *symbol);
// The method or the field that it stands for; NULL for anything else.
Method *subject_method(const Symbol *symbol);
Field *subject_field(const Symbol *symbol);
// The type that it is or belongs to. NULL for literals and constant data.
Type *subject_type(const Symbol *symbol);
// The assembly that declares that type, or for an array its element.
Module *subject_module(const Symbol *symbol);
bool subject_is_users(const Symbol *symbol);
// The symbol of the same kind without generic arguments; NULL if nothing in an assembly declares it.
Symbol *subject_definition(const Symbol *symbol);

json_t *subject_name(const Symbol *symbol);
json_t *subject_describe(const Symbol *symbol); // an object with its "name" and "kind"
// The row that declares the type, method or field of which it is an instance. Zero if there is none.
uint32_t subject_row(const Symbol *symbol);
// The method in whose IL a method's positions lie, or NULL if they lie in none.
Method *source_method(const Imports *imports, Method *method);
// Adds "file", "line" and a short "source" to the object, if a PDB knows that place in a method.
void add_source_line(json_t *object, const Imports *imports, Method *method, uint32_t il_offset);

void add_line_of_row(json_t *object, const Module *module, uint32_t method_row, uint32_t il_offset);
void add_line_of_file(json_t *object, const char *file, uint32_t line);

#endif

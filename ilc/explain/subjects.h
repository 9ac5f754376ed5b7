// What a node of the graph is about, in the words that answers use.
#ifndef ILC_EXPLAIN_SUBJECTS_H
#define ILC_EXPLAIN_SUBJECTS_H

#include "ilc/analysis/mark/world.h"
#include "ilc/explain/answer.h"

const char *subject_kind(const Symbol *symbol); // such as "method" or "constructed type"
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
// Adds "file", "line" and a short "source" to the object, if a PDB knows that place in a method.
void add_source_line(json_t *object, const Imports *imports, Method *method, uint32_t il_offset);

#endif

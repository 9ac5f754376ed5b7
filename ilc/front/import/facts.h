// What imports_new learns by searching the class library. The engine gets it ready-made, and so opens nothing at start.
#ifndef ILC_FRONT_IMPORT_FACTS_H
#define ILC_FRONT_IMPORT_FACTS_H

#include "ilc/front/import/internal.h"

typedef enum {
    FACT_REPLACEMENT,   // of a method: the token of its replacement, in Ilc.Support
    FACT_SUBSTITUTION,  // of a method or a field: one more than the constant that it gives
    FACT_RUNTIME_EXPORT // of a name: the token of the method that CoreLib exports by it
} FactKind;

// Only the framework's members have facts. These give zero for any other.
uint64_t fact_about_method(FactKind kind, const Method *method);
uint64_t fact_about_field(FactKind kind, const Field *field);
uint64_t fact_about_name(FactKind kind, const char *name);

// Of several values the last one counts. Sort them before the first question.
void facts_add(Imports *imports, uint64_t key, uint32_t value);
void facts_sort(Imports *imports);
uint32_t facts_find(const Imports *imports, uint64_t key); // or zero

#endif

// Which methods mention what in their IL, whether or not those methods are in the program.
#ifndef ILC_EXPLAIN_MENTIONS_H
#define ILC_EXPLAIN_MENTIONS_H

#include "ilc/explain/search.h"

typedef struct {
    Method *method; // a definition
    uint32_t offset;
} Mention;
typedef VEC(Mention) MentionList;

// Assemblies are read when a question first needs them. Only `catalog` has to be set.
typedef struct {
    const Catalog *catalog;
    Map numbers; // of the lists, by definition
    VEC(MentionList) lists;
    bool has_read_users, has_read_framework;
} Mentions;

// The result is valid until the next call.
MentionList mentions_of(Mentions *mentions, const Symbol *definition);
void mentions_free(Mentions *mentions);

#endif

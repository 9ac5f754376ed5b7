// Compares a name that someone typed with names as C# spells them, such as "N.List<N.Item>.Add(N.Item)".
#ifndef ILC_EXPLAIN_MATCH_H
#define ILC_EXPLAIN_MATCH_H

#include "support/text.h"

// Letter case and spaces never matter. Nor do generic arguments and parameters that the query leaves out, or the
// namespaces within those that it gives. `int` is `Int32`, `A+B` and `A::B` are `A.B`, and List`1 is `List`.
typedef enum {
    MATCH_NONE,
    MATCH_PARTIAL, // "parro" for Zoo.Sparrow.Call()
    MATCH_WITHIN,  // "Zoo" or "Sparrow"
    MATCH_END,     // "Call" or "Sparrow.Call()"; also a property's or an event's name, for its accessors
    MATCH_WHOLE
} MatchRank;

typedef struct Query Query;

Query *query_new(const char *text);
void query_free(Query *query);
MatchRank query_match(Query *query, const char *name);
// A quick test. If it is false, the name does not match.
bool query_may_match(const Query *query, const char *name);
// For a name that has no parts, such as a symbol or a literal: whole, partial or none.
MatchRank query_match_plain(const Query *query, const char *name);

// Remembers the name, if it is among the closest to the query so far.
void query_consider(Query *query, const char *name);
// Appends "; nearest: A; B; C", if any was considered.
void query_add_nearest(const Query *query, Text *message);

#endif

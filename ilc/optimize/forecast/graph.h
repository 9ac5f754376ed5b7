// The call graph as the forecast sees it: the methods and the calls between them, each with a few numbers that describe
// it, its features.
#ifndef ILC_OPTIMIZE_FORECAST_GRAPH_H
#define ILC_OPTIMIZE_FORECAST_GRAPH_H

#include "ilc/optimize/internal.h"

// The features of a method, its traits. A feature is a truth value, the logarithm of an amount, or a share of the
// method's instructions.
#define TRAITS(X)                                                                  \
    X(ALWAYS)                                                                      \
    X(IN_FRAMEWORK)                                                                \
    X(IS_OWN)    /* the user's, and no package's */                                \
    X(IS_LISTED) /* in the built-in profile, which gives the next two */           \
    X(LISTED_CALLS)                                                                \
    X(LISTED_WORK) /* for each call */                                             \
    X(SIZE)                                                                        \
    X(WORK) /* for each call, as its loops and branches suggest */                 \
    X(CALLERS)                                                                     \
    X(PARAMETERS)                                                                  \
    X(LOOPS)                                                                       \
    X(NESTS_LOOPS)                                                                 \
    X(LOOPS_WITHOUT_CALLS)                                                         \
    X(ASKS_FOR_INLINING)                                                           \
    X(ASKS_IN_FRAMEWORK)                                                           \
    X(IS_GENERIC)                                                                  \
    X(IS_GENERIC_IN_FRAMEWORK)                                                     \
    X(SHARE_OF_CALLS) /* from here to the end, each is of a kind of instruction */ \
    X(SHARE_OF_ALLOCATIONS)                                                        \
    X(SHARE_OF_LOADS)                                                              \
    X(SHARE_OF_STORES)                                                             \
    X(SHARE_OF_INTEGER_ARITHMETIC)                                                 \
    X(SHARE_OF_FLOATS)                                                             \
    X(SHARE_OF_LENGTHS)                                                            \
    X(SHARE_OF_TYPE_TESTS)                                                         \
    X(SHARE_OF_POINTER_ACCESSES)                                                   \
    X(HAS_VECTORS)                                                                 \
    X(HAS_VECTORS_IN_FRAMEWORK)                                                    \
    X(HAS_NARROW_LOADS)                                                            \
    X(HAS_SWITCH)                                                                  \
    X(HAS_LITERALS)

// The first of each kind says which kind an edge is.
#define EDGE_FEATURES(X)                                                     \
    X(DIRECT)                                                                \
    X(VIRTUAL)                                                               \
    X(DELEGATE)                                                              \
    X(ADDRESS) /* the method is not called here, but its address is taken */ \
    X(TARGET)  /* from a list to one of its methods */                       \
    X(RARE)    /* on a path that throws, handles or initialises */           \
    X(PROBABILITY)                                                           \
    X(IN_LOOP) /* outside the framework, like the next two */                \
    X(IN_NESTED_LOOP)                                                        \
    X(IN_OWN_LOOP)                                                           \
    X(IN_FRAMEWORK_LOOP)                                                     \
    X(FROM_FRAMEWORK)                                                        \
    X(WITHIN_FRAMEWORK)                                                      \
    X(INTO_FRAMEWORK)                                                        \
    X(BETWEEN_LISTED) /* in the built-in profile */                          \
    X(LISTED_RATIO)   /* of the callee's calls to the caller's, up to one */ \
    X(LISTED_EXCESS)  /* the same, from one on */                            \
    X(LISTED_TO_UNLISTED)                                                    \
    X(TO_ITSELF)                                                             \
    X(CALLS_OF_CALLER)                                                       \
    X(CALLS_OF_BLOCK)                                                        \
    X(BESIDE_LITERAL)                                                        \
    X(BESIDE_ALLOCATION)                                                     \
    X(TARGETS_OF_LIST)                                                       \
    X(TARGET_IN_FRAMEWORK)                                                   \
    X(TARGET_IS_LISTED)

#define TRAIT(name) TRAIT_##name,
#define EDGE_FEATURE(name) EDGE_##name,
typedef enum { TRAITS(TRAIT) TRAIT_COUNT } Trait;
typedef enum { EDGE_FEATURES(EDGE_FEATURE) EDGE_FEATURE_COUNT } EdgeFeature;
#undef TRAIT
#undef EDGE_FEATURE

typedef struct {
    uint32_t target;   // a node
    IrValue value;     // in the caller's light body
    float probability; // that its block runs, in a call or in a round of its loop; zero if it is rare
    float factor;      // for its flow, once the forecast has weighed it
    uint16_t calls_of_block;
    uint8_t kind; // an EdgeFeature
    uint8_t loop_depth;
    bool is_beside_literal, is_beside_allocation;
} ForecastEdge;

typedef struct {
    Type *type;
    float weight; // how often it happens in a call
} Allocation;

// A method, or the list of methods that a virtual or delegate call may reach. Such calls share their lists, since an
// edge for each pair of call and target would make the graph quadratic in the size of the program.
typedef struct {
    VEC(ForecastEdge) edges;
    VEC(Allocation) allocations;
    uint32_t callers; // edges that lead to it
    uint32_t deepest_loop;
    float features[TRAIT_COUNT]; // zeros for a list
} ForecastNode;

typedef struct {
    const Optimized *program;
    VEC(ForecastNode) nodes; // the program's units in their order, then the lists
} ForecastGraph;

// Needs the light bodies.
ForecastGraph forecast_graph(const Optimized *program);
void forecast_graph_free(ForecastGraph *graph);
void describe_edge(const ForecastGraph *graph, uint32_t source, const ForecastEdge *edge,
                   float features[EDGE_FEATURE_COUNT]);

#endif

// Stands in for a compiled program: some types, and what generated code does with them.
#ifndef TESTS_RUNTIME_PROGRAM_H
#define TESTS_RUNTIME_PROGRAM_H

#include <setjmp.h>

#include "runtime/format/abi.h"
#include "runtime/processor.h"

typedef struct Node {
    IlcMethodTable *type;
    uint64_t number;
    struct Node *left, *right;
} Node;

typedef struct {
    IlcMethodTable *type;
    uint32_t length;
    uintptr_t words[];
} Array;

// A wide class or struct has too many words for the prefix's own bitmap. Every third one is a reference.
enum { WIDE_WORDS = 70, WIDE_PERIOD = 3 };

extern IlcMethodTable *const node_type, *const finalizable_type, *const critical_type; // all are Nodes
extern IlcMethodTable *const weak_reference_type;                                      // its number is a handle
extern IlcMethodTable *const wide_type;
extern IlcMethodTable *const bytes_type, *const references_type, *const wides_type;
extern IlcMethodTable *const triples_type; // of structs of three words, the first of them a reference

extern jmp_buf fault_handler;     // a fault jumps here, with its IlcFault plus one
extern void (*finalizer)(Node *); // runs for each object that is finalized

Node *new_node(IlcMethodTable *type, uint64_t number);
void store(void *place, const void *object); // with the barrier
void poll_for_stop(void);

// Runs the function on new threads and waits for them, so that no stale pointer is left on a stack.
void run_on_threads(void (*function)(uint32_t index), uint32_t count);

// Parts of the runtime that only the class library declares.
void ilc_collect(int32_t generation, int32_t mode);
int64_t RhGetAllocatedBytesForCurrentThread(void);
void RhSetThreadExitCallback(void (*callback)(void));

#endif

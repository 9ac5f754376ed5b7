// Infers what can flow where, and rewrites the program without the code that this shows to be dead.
//
// It starts from nothing and grows, over the bodies of a world that plain marking built, so it can only keep less.
// docs/inference.md gives the rules and why they are sound.
#ifndef ILC_ANALYSIS_INFER_INFERENCE_H
#define ILC_ANALYSIS_INFER_INFERENCE_H

#include "ilc/analysis/mark/world.h"

typedef struct {
    const World *world;
    const Imports *imports;
    uint32_t threads;
    bool reflects; // so an object of any constructed type may appear, and any delegate be called
    bool checks;   // the program tests each fact as it runs, in place of relying on it
    void *context;
    bool (*is_reflected)(void *context, const Field *field);
} InferenceSetup;

typedef struct Inference Inference;

// NULL for a program that the inference does not cover.
Inference *inference_run(InferenceSetup setup);

// Whether anything calls this method of the plain world.
bool inference_reaches(const Inference *inference, Method *method);
// The rewritten IR of a method of the plain world. That of one which nothing calls stops the program.
const IrFunction *inference_body(const Inference *inference, Method *method);

#endif

// Guesses where a program that has no profile will spend its time. docs/optimizer.md describes the model.
#ifndef ILC_OPTIMIZE_FORECAST_FORECAST_H
#define ILC_OPTIMIZE_FORECAST_FORECAST_H

#include "ilc/optimize/internal.h"

enum { DEEPEST_NESTING = 3 };

// Sets the heat and the frequency of each unit, and the program's allocations, from the light bodies. Gives how deeply
// the loops outside the framework nest, through calls too, up to DEEPEST_NESTING.
uint32_t forecast(Optimized *program);

// Prints what benchmarks/harness/forecast.py fits the weights to: the graph, and the work that the profile counted.
void forecast_print(FILE *out, const Optimized *program, const Profile *profile);

#endif

// Gives a method a body for each of two levels of processor, where it needs them or gains by them.
//
// The imported IR loads the level from a variable. The light and the hot body take the upper level for granted, so all
// estimates and all inlining see the code that nearly every machine runs. If that has folded a load, in the method or
// in what it inlined, the method also gets a "base" body, which is made like the light one but from the other answer.
#ifndef ILC_OPTIMIZE_TWO_BODIES_H
#define ILC_OPTIMIZE_TWO_BODIES_H

#include "ilc/optimize/internal.h"

// Makes a light body from a copy of the imported one, which it consumes.
typedef IrFunction *Lighten(const Optimized *program, const Unit *unit, IrFunction *function);
// Sets `light`, and `base` if that would differ.
void make_light_and_base(const Optimized *program, Unit *unit, Lighten *lighten);

// Once the hot bodies are made: sets `finished` in each unit, with the base body if the executable is to hold both.
void choose_bodies(Optimized *program);

// ---- x64/gains.c

// Whether the same IR runs much faster when it is compiled for the upper level.
bool gains_at_any_tier(const IrFunction *function);
// Whether it runs somewhat faster, at tier 2.
bool gains_when_tuned(const Optimized *program, const IrFunction *function);

#endif

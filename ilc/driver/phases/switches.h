// Decides which feature switches may be folded, and with what value.
//
// That depends on the code that is reached, which in turn depends on the switches. So a program is marked with every
// switch folded, and the world is then reviewed. If it sets one of them through AppContext, or creates an EventListener
// while event sources are off by ilc's default, the program is marked again. The last world is sound: until a run
// has set a switch, it stays within code that was marked with that switch's first value.
//
// The engine may run code that was never marked. So all the IL outside the framework is reviewed too, before an open
// world is marked.
#ifndef ILC_DRIVER_PHASES_SWITCHES_H
#define ILC_DRIVER_PHASES_SWITCHES_H

#include "ilc/analysis/mark/world.h"
#include "ilc/driver/inputs.h"

typedef struct {
    Inputs *inputs;
    pthread_mutex_t lock;
    Arena arena;
    Map entries;                 // by name
    VEC(const char *) consulted; // each switch whose value has decided something
    bool all_vary;               // the program may set any switch
} Switches;

void switches_start(Switches *switches, Inputs *inputs);

// Any thread may call these two. Whether the program may change the switch while it runs:
bool switches_vary(Switches *switches, const char *name);
// Says that code is being folded by the switch, or by its absence.
void switches_rely_on(Switches *switches, const char *name);
// Whether the user has turned event sources on. A listener turns them on too, but that is no reason to open a socket.
bool switches_ask_for_tools(const Switches *switches);

// Each is true if something rests on an assumption that the program breaks. The assumption is then withdrawn.
// The first is for a program with an engine, and needs no world. An assembly that is loaded later may set any switch.
bool switches_foresee(Switches *switches, Universe *universe, Imports *imports, bool loads_assemblies);
bool switches_review(Switches *switches, const World *world, Imports *imports);
// Tells under -v which switches were left unfolded.
void switches_report(Switches *switches);

#endif

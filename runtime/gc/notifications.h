// GC.RegisterForFullGCNotification. These functions are NULL in a program that never asks for notifications.
#ifndef RUNTIME_GC_NOTIFICATIONS_H
#define RUNTIME_GC_NOTIFICATIONS_H

#include "runtime/gc/support.h"

GC_OPTIONAL void gc_announce_full(void);
GC_OPTIONAL void gc_announce_completion(void);

#endif

// GC.RegisterForFullGCNotification. These functions are NULL in a program that never asks for notifications.
#ifndef RUNTIME_GC_NOTIFICATIONS_H
#define RUNTIME_GC_NOTIFICATIONS_H

__attribute__((weak)) void gc_announce_full(void);
__attribute__((weak)) void gc_announce_completion(void);

#endif

#ifndef RUNTIME_FAULTS_H
#define RUNTIME_FAULTS_H

// From now on, a fault in managed code is a NullReferenceException, an access violation or a stack overflow.
void ilc_handle_faults(void);

#endif

// This is a file of its own, so that the linker leaves it out of a program that defines the function itself.
#include <stdio.h>
#include <stdlib.h>

#include "support/failure.h"

void failure_unhandled(FailureKind kind, const char *message) {
    fprintf(stderr, "nothing handles this failure of kind %d: %s\n", kind, message);
    abort();
}

#include "runtime/fatal.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void ilc_print(const char *text) {
    while (*text) {
        ssize_t written = write(STDERR_FILENO, text, strlen(text));
        if (written > 0)
            text += written;
        else if (errno != EINTR)
            return;
    }
}

void ilc_fatal(const char *message) {
    ilc_print(message);
    ilc_print("\n");
    abort();
}

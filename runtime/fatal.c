#include "runtime/fatal.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

__attribute__((noinline)) int ilc_write_all(int file, const char *bytes, size_t size) {
    for (const char *end = bytes + size; bytes < end;) {
        ssize_t written = write(file, bytes, end - bytes);
        if (written >= 0)
            bytes += written;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){file, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

void ilc_print(const char *text) {
    ilc_write_all(STDERR_FILENO, text, strlen(text));
}

void ilc_fatal(const char *message) {
    ilc_print(message);
    ilc_print("\n");
    abort();
}

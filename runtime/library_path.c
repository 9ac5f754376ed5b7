// Where the shared library lies. It is found at load, since the path may be relative and the host may change folders.
#include <dlfcn.h>
#include <stdlib.h>

static char *path;

#ifdef ILC_SHARED
__attribute__((constructor)) static void find_path(void) {
    Dl_info info;
    if (dladdr(&path, &info))
        path = realpath(info.dli_fname, NULL);
}
#endif

// NULL in an executable.
const char *ilc_library_path(void) {
    return path;
}

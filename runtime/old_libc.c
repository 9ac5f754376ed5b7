// The class library's shim was built against a glibc before 2.33, whose headers turned mknod into this function. Later
// ones keep it only in the shared library, so a static executable needs it from here.
#include <sys/stat.h>

int __xmknod(int version, const char *path, mode_t mode, const dev_t *device) {
    (void)version;
    return mknod(path, mode, *device);
}

// The class library's shim was built against a glibc before 2.33, whose headers turned mknod into this function. Later
// ones keep it only in the shared library, so a static executable needs it from here.
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

__attribute__((weak)) int __xmknod(int version, const char *path, mode_t mode, const dev_t *device) {
    (void)version;
    return (int)syscall(SYS_mknodat, AT_FDCWD, path, mode,
                        (unsigned)*device); // an old glibc's mknod would lead back here
}

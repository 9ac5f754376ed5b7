// These stand in for the class library's own, which open /dev/urandom. A static executable may run where there is none.
#include <errno.h>
#include <stdint.h>
#include <sys/random.h>

#include "runtime/processor.h"

// Gives zero, or -1 for a failure.
int32_t SystemNative_GetCryptographicallySecureRandomBytes(uint8_t *buffer, int32_t size) {
    for (int32_t done = 0; done < size;) {
        ssize_t count = getrandom(buffer + done, (size_t)(size - done), 0);
        if (count < 0 && errno != EINTR)
            return -1;
        done += count > 0 ? (int32_t)count : 0;
    }
    return 0;
}

// Seeds hash codes and Random, and cannot report a failure.
void SystemNative_GetNonCryptographicallySecureRandomBytes(uint8_t *buffer, int32_t size) {
    if (SystemNative_GetCryptographicallySecureRandomBytes(buffer, size) == 0)
        return;
    for (int32_t i = 0; i < size; i++)
        buffer[i] = (uint8_t)(ilc_cycle_count() * 0x9E3779B97F4A7C15 >> 56);
}

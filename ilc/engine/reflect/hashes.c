// Serves runtime/managed/Engine/Members/TypeGuids.cs. CoreLib has no MD5 of its own.
#include <md5.h>

void ilc_engine_md5(const uint8_t *bytes, uint32_t size, uint8_t *hash) {
    MD5_CTX context;
    MD5Init(&context);
    MD5Update(&context, bytes, size);
    MD5Final(hash, &context);
}

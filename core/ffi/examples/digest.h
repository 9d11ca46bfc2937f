/* A checksum of results, to compare their bits between languages and targets: 32-bit FNV-1a. */

#include <stddef.h>
#include <stdint.h>

#define DIGEST_START 0x811c9dc5u

static inline uint32_t digest_bytes(uint32_t digest, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        digest = (digest ^ ((const unsigned char *)bytes)[i]) * 0x01000193u;
    return digest;
}

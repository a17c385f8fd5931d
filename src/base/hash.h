/* 64-bit hashes of content, equal in every thread and process. Not cryptographic. */
#ifndef BL_BASE_HASH_H
#define BL_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Adds `value` to a running hash. Order matters. */
static inline uint64_t bl_hash_add(uint64_t hash, uint64_t value)
{
    uint64_t mixed = (hash * 0x9e3779b97f4a7c15U + 0x632be59bd9b4e019U) ^ value;
    mixed = (mixed ^ (mixed >> 32)) * 0xd6e8feb86659fd93U;
    return mixed ^ (mixed >> 29);
}

static inline uint64_t bl_hash_bytes(const void *data, size_t length)
{
    const char *bytes = data;
    uint64_t hash = length, word = 0;
    for (; length >= sizeof word; bytes += sizeof word, length -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = bl_hash_add(hash, word);
    }
    for (word = 0; length > 0; length--)
        word = word << 8 | (unsigned char)bytes[length - 1];
    return bl_hash_add(hash, word);
}

#endif

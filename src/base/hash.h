/* 64-bit FNV-1a. Any change of one byte changes it. Stored files depend on it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define AC_HASH_START UINT64_C(0xcbf29ce484222325)

static inline uint64_t ac_hash(uint64_t hash, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)data)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

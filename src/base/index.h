/* Numbers 64-bit keys 0, 1, 2... in order of first sight. A zeroed index is empty. */
#ifndef BL_BASE_INDEX_H
#define BL_BASE_INDEX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

#define BL_ABSENT UINT32_MAX

typedef struct {
    struct bl_index_slot *slots;
    size_t capacity;
    uint32_t count;
} bl_index;

/* Stores the key's number, which equals the previous `count` for a new key. False: no memory. */
BL_MUST_CHECK bool bl_index_add(bl_index *index, uint64_t key, uint32_t *number);

/* The key's number, or BL_ABSENT. */
uint32_t bl_index_find(const bl_index *index, uint64_t key);

/* Leaves the index empty and usable. */
void bl_index_free(bl_index *index);

#endif

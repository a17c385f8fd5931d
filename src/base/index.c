#include "base/index.h"

#include <stdlib.h>

#include "base/hash.h"

struct bl_index_slot {
    uint64_t key;
    uint32_t successor; /* the number plus one, so that a zeroed slot is free */
};

static struct bl_index_slot *slot_of(const bl_index *index, uint64_t key)
{
    size_t mask = index->capacity - 1, at = bl_hash_add(0, key) & mask;
    while (index->slots[at].successor && index->slots[at].key != key)
        at = (at + 1) & mask;
    return &index->slots[at];
}

static bool grow(bl_index *index)
{
    bl_index larger = {.capacity = index->capacity ? index->capacity * 2 : 16,
                       .count = index->count};
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < index->capacity; i++)
        if (index->slots[i].successor)
            *slot_of(&larger, index->slots[i].key) = index->slots[i];
    free(index->slots);
    *index = larger;
    return true;
}

bool bl_index_add(bl_index *index, uint64_t key, uint32_t *number)
{
    if (index->count == BL_ABSENT - 1 || (index->count >= index->capacity / 2 && !grow(index)))
        return false;
    struct bl_index_slot *slot = slot_of(index, key);
    if (!slot->successor)
        *slot = (struct bl_index_slot){key, ++index->count};
    *number = slot->successor - 1;
    return true;
}

uint32_t bl_index_find(const bl_index *index, uint64_t key)
{
    return index->capacity ? slot_of(index, key)->successor - 1 : BL_ABSENT;
}

void bl_index_free(bl_index *index)
{
    free(index->slots);
    *index = (bl_index){0};
}

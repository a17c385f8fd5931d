#include "base/index.h"

#include <stdlib.h>

bool bl_index_grow(bl_index *index)
{
    bl_index larger = {.capacity = index->capacity ? index->capacity * 2 : 16,
                       .count = index->count};
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < index->capacity; i++)
        if (index->slots[i].successor)
            *bl_index_slot_of(&larger, index->slots[i].key) = index->slots[i];
    free(index->slots);
    *index = larger;
    return true;
}

void bl_index_free(bl_index *index)
{
    free(index->slots);
    *index = (bl_index){0};
}

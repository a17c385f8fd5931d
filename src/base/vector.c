#include "base/vector.h"

#include <stdint.h>

void *bl_vector_grow(void *items, size_t *capacity, size_t wanted, size_t size)
{
    size_t room = *capacity + *capacity / 2 + 8;
    if (room < wanted)
        room = wanted;
    void *moved = room <= SIZE_MAX / size ? realloc(items, room * size) : NULL;
    if (!moved)
        return items;
    *capacity = room;
    return moved;
}

void bl_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    const char *bytes = items;
    for (size_t i = 1; i < count; i++) {
        if (compare(bytes + (i - 1) * size, bytes + i * size) > 0) {
            qsort(items, count, size, compare);
            return;
        }
    }
}

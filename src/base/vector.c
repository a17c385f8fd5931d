#include "base/vector.h"

#include <stdint.h>
#include <string.h>

enum {
    MOST_RUNS = 6
};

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

void *bl_vector_shrink(void *items, size_t *capacity, size_t count, size_t size)
{
    void *moved = count > 0 && count < *capacity ? realloc(items, count * size) : NULL;
    if (!moved)
        return items;
    *capacity = count;
    return moved;
}

typedef struct {
    size_t size;
    int (*compare)(const void *, const void *);
} ordering;

static const char *run_end(const ordering *order, const char *first, const char *end)
{
    const char *next = first + order->size;
    while (next < end && order->compare(next - order->size, next) <= 0)
        next += order->size;
    return next;
}

/* What is left of b at the end is in its place already. */
static void merge(const ordering *order, const char *a, size_t length, const char *b,
                  const char *end, char *out)
{
    for (const char *a_end = a + length; a < a_end; out += order->size) {
        const char **taken = b < end && order->compare(b, a) < 0 ? &b : &a;
        memcpy(out, *taken, order->size);
        *taken += order->size;
    }
}

void bl_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    if (count < 2)
        return;
    ordering order = {size, compare};
    const char *ends[MOST_RUNS], *end = (char *)items + count * size;
    size_t runs = 0;
    for (const char *next = items; next < end && runs < MOST_RUNS; runs++)
        ends[runs] = next = run_end(&order, next, end);
    if (runs < 2)
        return;
    /* Events of a few kinds, each in order of time, only need merging. */
    char *spare = ends[runs - 1] == end && count > 64
                      ? malloc((size_t)(ends[runs - 2] - (char *)items))
                      : NULL;
    if (!spare) {
        qsort(items, count, size, compare);
        return;
    }
    for (size_t i = 1; i < runs; i++) {
        size_t length = (size_t)(ends[i - 1] - (char *)items);
        merge(&order, memcpy(spare, items, length), length, ends[i - 1], ends[i], items);
    }
    free(spare);
}

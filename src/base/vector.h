/* Typed growable arrays. A zeroed vector is empty; free(vector.at) releases it. */
#ifndef BL_BASE_VECTOR_H
#define BL_BASE_VECTOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): `type` and `item` are declarators. */
#define BL_VECTOR(type)                                                                            \
    struct {                                                                                       \
        type *at;                                                                                  \
        size_t count, capacity;                                                                    \
    }

/* Loops with `item` pointing at each element. The vector must not grow meanwhile. */
#define BL_EACH(type, item, vector)                                                                \
    for (type *item = (vector).at; (vector).count && item != (vector).at + (vector).count; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Returns `items` moved to room for `wanted` elements, or unchanged, with *capacity too, when
 * memory runs out. */
void *bl_vector_grow(void *items, size_t *capacity, size_t wanted, size_t size);

/* These yield false when memory runs out, and evaluate their first arguments more than once. */
#define BL_RESERVE(vector, wanted)                                                                 \
    ((wanted) <= (vector).capacity ||                                                              \
     ((vector).at =                                                                                \
          bl_vector_grow((vector).at, &(vector).capacity, (wanted), sizeof *(vector).at),          \
      (wanted) <= (vector).capacity))
#define BL_PUSH(vector, ...)                                                                       \
    (BL_RESERVE(vector, (vector).count + 1) &&                                                     \
     ((vector).at[(vector).count] = (__VA_ARGS__), ++(vector).count))

/* Gives back the room beyond its count. */
void *bl_vector_shrink(void *items, size_t *capacity, size_t count, size_t size);
#define BL_SHRINK(vector)                                                                          \
    ((vector).at =                                                                                 \
         bl_vector_shrink((vector).at, &(vector).capacity, (vector).count, sizeof *(vector).at))

#define BL_LAST(vector) ((vector).at[(vector).count - 1])
#define BL_RELEASE(vector)                                                                         \
    (free((vector).at), (vector).at = NULL, (vector).count = 0, (vector).capacity = 0)
#define BL_SORT(vector, compare) bl_sort((vector).at, (vector).count, sizeof *(vector).at, compare)
#define BL_COUNT_OF(array) (sizeof(array) / sizeof(array)[0])
#define BL_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define BL_MIN(a, b) ((a) < (b) ? (a) : (b))
#define BL_MAX(a, b) ((a) > (b) ? (a) : (b))

/* qsort that takes an empty array and costs little on sorted input or a few sorted runs. Not
 * stable. */
void bl_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

#endif

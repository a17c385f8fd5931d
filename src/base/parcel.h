/* Values on their way to another process of the same program, on the same kind of machine. Each
 * bl_carry call packs or unpacks, as the parcel stands, so one function serves both ends. */
#ifndef BL_BASE_PARCEL_H
#define BL_BASE_PARCEL_H

#include "base/index.h"
#include "base/names.h"
#include "base/text.h"
#include "base/vector.h"

/* Zeroed is ready for packing. */
typedef struct {
    bl_text bytes;  /* its `failed` sticks: no memory, or the other end failed */
    bl_names *pool; /* where unpacked names go; NULL while packing */
    size_t taken;
    bl_index numbers;
    BL_VECTOR(bl_name) names;
} bl_parcel;

void bl_parcel_free(bl_parcel *parcel);

static inline bool bl_is_unpacking(const bl_parcel *parcel)
{
    return parcel->pool != NULL;
}

/* After a failure, all of these unpack zeros and NULLs. */

void bl_carry_bytes(bl_parcel *parcel, void *bytes, size_t size);
#define BL_CARRY(parcel, value) bl_carry_bytes((parcel), &(value), sizeof(value))

/* Either may be NULL. A text keeps its bytes, and lives as long as the parcel. */
void bl_carry_name(bl_parcel *parcel, bl_name *name);
void bl_carry_text(bl_parcel *parcel, const char **text);

/* Returns `items`, or when unpacking a new array that the caller frees. */
void *bl_carry_items(bl_parcel *parcel, void *items, size_t *count, size_t size);

/* Unpacking overwrites the vector without freeing it. Pointers in its elements are the other
 * process's: carry each of them next. */
#define BL_CARRY_VECTOR(parcel, vector)                                                            \
    ((vector).at = bl_carry_items((parcel), (vector).at, &(vector).count, sizeof *(vector).at),    \
     (vector).capacity = bl_is_unpacking(parcel) ? (vector).count : (vector).capacity)

/* A status with its message. A parcel that has failed unpacks BL_NO_MEMORY, so carry it last. */
void bl_carry_status(bl_parcel *parcel, bl_status *status, bl_error *error);

#endif

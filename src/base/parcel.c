#include "base/parcel.h"

#include <string.h>

void bl_parcel_free(bl_parcel *parcel)
{
    free(parcel->bytes.at);
    free(parcel->names.at);
    bl_index_free(&parcel->numbers);
    *parcel = (bl_parcel){0};
}

static const char *take(bl_parcel *parcel, size_t size)
{
    parcel->bytes.failed |= size > parcel->bytes.count - parcel->taken;
    if (parcel->bytes.failed || size == 0)
        return NULL;
    parcel->taken += size;
    return parcel->bytes.at + parcel->taken - size;
}

void bl_carry_bytes(bl_parcel *parcel, void *bytes, size_t size)
{
    if (size == 0)
        return;
    if (!bl_is_unpacking(parcel)) {
        bl_text_append(&parcel->bytes, bytes, size);
        return;
    }
    const char *taken = take(parcel, size);
    if (taken)
        memcpy(bytes, taken, size);
    else
        memset(bytes, 0, size);
}

void bl_carry_text(bl_parcel *parcel, const char **text)
{
    size_t size = !bl_is_unpacking(parcel) && *text ? strlen(*text) + 1 : 0;
    BL_CARRY(parcel, size);
    if (bl_is_unpacking(parcel))
        *text = take(parcel, size);
    else if (size > 0)
        bl_text_append(&parcel->bytes, *text, size);
}

/* A name travels as its number, and the first time with its text. */
void bl_carry_name(bl_parcel *parcel, bl_name *name)
{
    uint32_t number = 0;
    if (!bl_is_unpacking(parcel))
        parcel->bytes.failed |= !bl_index_add(&parcel->numbers, (uintptr_t)*name, &number);
    BL_CARRY(parcel, number);
    if (number == parcel->names.count) {
        bl_carry_text(parcel, name);
        if (bl_is_unpacking(parcel) && *name)
            parcel->bytes.failed |= !(*name = bl_intern_text(parcel->pool, *name));
        parcel->bytes.failed |= !BL_PUSH(parcel->names, *name);
    }
    if (bl_is_unpacking(parcel))
        *name = parcel->bytes.failed ? NULL : parcel->names.at[number];
}

void *bl_carry_items(bl_parcel *parcel, void *items, size_t *count, size_t size)
{
    BL_CARRY(parcel, *count);
    if (bl_is_unpacking(parcel)) {
        items = *count ? malloc(*count * size) : NULL;
        parcel->bytes.failed |= *count && !items;
        *count = items ? *count : 0;
    }
    if (items)
        bl_carry_bytes(parcel, items, *count * size);
    return items;
}

void bl_carry_status(bl_parcel *parcel, bl_status *status, bl_error *error)
{
    BL_CARRY(parcel, *status);
    if (*status != BL_OK)
        BL_CARRY(parcel, *error);
    if (parcel->bytes.failed)
        *status = BL_NO_MEMORY;
}

/* Streams a JSON document of nested objects, showing each value with the keys that lead to it. */
#ifndef BL_READ_ASCEND_WALK_H
#define BL_READ_ASCEND_WALK_H

#include <stddef.h>

#include "base/error.h"

#define BL_WALK_DEPTH_LIMIT 64

/* `keys` run from the outermost object inwards; the key of an array's item is "". `value` is a
 * string's content or a number as written, or NULL at the end of an object or array. All is lent.
 * Anything but BL_OK stops the walk and is returned. */
typedef bl_status bl_walker(void *context, const char *const *keys, size_t depth,
                            const char *value);

/* BL_DAMAGED, naming the place, for JSON that is invalid, cut short or nested past the limit. */
BL_MUST_CHECK bl_status bl_walk_file(const char *path, bl_walker *visit, void *context,
                                     bl_error *error);

/* The same for a text that was found in the file at `path`. */
BL_MUST_CHECK bl_status bl_walk_text(const char *text, const char *path, bl_walker *visit,
                                     void *context, bl_error *error);

#endif

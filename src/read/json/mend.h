/* A filter that turns the invalid JSON that Kineto is known to write into valid JSON: bare inf, nan
 * and N/A, a key without a value, spare commas, and strings with control bytes, stray backslashes
 * or stray quotes. Other faults pass through for the parser to find. Line numbers are kept. */
#ifndef BL_READ_JSON_MEND_H
#define BL_READ_JSON_MEND_H

#include "base/text.h"

#define BL_JSON_DEPTH_LIMIT 100

/* Zeroed is ready; release it with bl_mender_free. */
typedef struct {
    bl_text waiting; /* input that cannot be judged until more has come */
    bl_text output;
    bool in_object[BL_JSON_DEPTH_LIMIT + 1]; /* by depth */
    size_t depth;
    char previous;    /* the last token written: its punctuation, or 'v' for a key or value */
    bool holds_comma; /* one was read, and is written only if something follows it */
} bl_mender;

/* Takes the next bytes, or none at the end of the input, and replaces `output`. */
BL_MUST_CHECK bl_status bl_mend(bl_mender *mender, const char *bytes, size_t length);

void bl_mender_free(bl_mender *mender);

#endif

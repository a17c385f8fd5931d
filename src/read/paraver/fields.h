/* The numbers of a record, ":1:20:300". Splitting them is most of the cost of reading a trace. */
#ifndef BL_READ_PARAVER_FIELDS_H
#define BL_READ_PARAVER_FIELDS_H

#include <stddef.h>
#include <stdint.h>

/* The text has a NUL at `end`, and `fields` room for half its length. Takes signs, all 64 bits,
 * blanks around numbers and a last colon. Returns the count, or 0 when it is malformed. */
size_t bl_prv_split(const char *at, const char *end, int64_t *fields);

/* The same without vector instructions. */
size_t bl_prv_split_plainly(const char *at, const char *end, int64_t *fields);

#endif

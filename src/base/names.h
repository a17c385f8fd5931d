/* Interned strings: within one pool, equal text has one address. Threads may share a pool. */
#ifndef BL_BASE_NAMES_H
#define BL_BASE_NAMES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* NUL-terminated valid UTF-8 that lives as long as its pool. NULL stands for "unknown".
 * Compare with ==, but never order or hash by address: it differs from run to run. */
typedef const char *bl_name;

typedef struct bl_names bl_names;

bl_names *bl_names_new(void);
void bl_names_free(bl_names *names);

/* These return NULL when memory runs out. NUL bytes and bytes that are not UTF-8 become '?'. */
bl_name bl_intern(bl_names *names, const char *text, size_t length);
bl_name bl_intern_text(bl_names *names, const char *text);
bl_name bl_intern_format(bl_names *names, const char *format, ...) BL_PRINTF(2);

/* Whether one of them ever failed, since its NULL may have passed for "unknown". */
bool bl_names_failed(const bl_names *names);

/* A hash of the text in constant time; 0 for NULL. */
uint64_t bl_name_hash(bl_name name);

/* strcmp order, with NULL first. */
int bl_name_compare(bl_name a, bl_name b);

#endif

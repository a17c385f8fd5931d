/* An output file, plain or gzip by its name, that takes its place only when it is whole. */
#ifndef BL_BASE_DRAFT_H
#define BL_BASE_DRAFT_H

#include <stddef.h>

#include <zlib.h>

#include "base/error.h"

/* Zeroed is a draft that was never started, which every call but the writing ones accepts. */
typedef struct {
    char *path, *temporary;
    gzFile file;
    int fault; /* errno of the first write that failed */
} bl_draft;

/* Discard the draft after a failure too. */
BL_MUST_CHECK bl_status bl_draft_start(bl_draft *draft, const char *path, bl_error *error);

/* A failure shows in `fault` and in bl_draft_finish. */
void bl_draft_write(bl_draft *draft, const char *bytes, size_t length);
void bl_draft_line(bl_draft *draft, const char *text);
void bl_draft_print(bl_draft *draft, const char *format, ...) BL_PRINTF(2);

/* Writes what is buffered. Finish all the files of a set before publishing any. */
BL_MUST_CHECK bl_status bl_draft_finish(bl_draft *draft, bl_error *error);
BL_MUST_CHECK bl_status bl_draft_publish(bl_draft *draft, bl_error *error);

/* If `status` is BL_OK, finishes and publishes. Then discards, and returns the first failure. */
BL_MUST_CHECK bl_status bl_draft_close(bl_draft *draft, bl_status status, bl_error *error);

/* Frees the draft, and removes its file unless that was published. */
void bl_draft_discard(bl_draft *draft);

#endif

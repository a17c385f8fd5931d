/* From the paths that a user gave to a run. */
#ifndef BL_READ_READ_H
#define BL_READ_READ_H

#include "read/reader.h"

/* Reports that `done` of `total` parts of a stage are finished. One thread calls at a time. */
typedef void bl_progress(void *context, const char *stage, uint64_t done, uint64_t total);

typedef struct {
    const char *const *paths;
    size_t path_count;
    bl_read_options options;
    bl_rank_hook *on_rank; /* may be NULL */
    void *rank_context;
    bl_progress *on_progress; /* may be NULL */
    void *progress_context;
} bl_read_request;

/* Reads the sources side by side into a zeroed `run`, which then has at least one rank.
 * Free the run after a failure too. */
BL_MUST_CHECK bl_status bl_read_run(const bl_read_request *request, bl_run *run, bl_error *error);

#endif

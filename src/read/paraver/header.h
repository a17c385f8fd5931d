/* The first line of a .prv file. Memory follows what the line lists, not the counts it claims. */
#ifndef BL_READ_PARAVER_HEADER_H
#define BL_READ_PARAVER_HEADER_H

#include "base/stream.h"
#include "model/rank.h"

typedef struct {
    int32_t threads;
    int32_t node; /* from 1; 0 where the trace has no resource model */
} bl_prv_task;

typedef struct {
    int32_t first_rank, tasks;
} bl_prv_application;

typedef struct {
    bl_ns tick; /* the unit of the file's times */
    bl_ns end;  /* as claimed; real traces run past it */
    int32_t nodes;
    BL_VECTOR(bl_prv_application) applications;
    BL_VECTOR(bl_prv_task) tasks; /* by rank: the tasks of all applications in a row */
} bl_prv_header;

bool bl_prv_is_header(const char *text);

/* Fills a zeroed header. Free it after a failure too. */
BL_MUST_CHECK bl_status bl_prv_parse_header(const char *path, const bl_line *line,
                                            bl_prv_header *header, bl_error *error);
void bl_prv_header_free(bl_prv_header *header);

/* The rank of a task as records number it, from 1; BL_NONE when the header lacks it. */
static inline int32_t bl_prv_rank(const bl_prv_header *header, int64_t application, int64_t task)
{
    if ((uint64_t)application - 1 >= header->applications.count)
        return BL_NONE;
    const bl_prv_application *owner = &header->applications.at[application - 1];
    return task >= 1 && task <= owner->tasks ? owner->first_rank + (int32_t)task - 1 : BL_NONE;
}

#endif

/* A .prv file as a stream of checked records. Times come out in nanoseconds. */
#ifndef BL_READ_PARAVER_RECORDS_H
#define BL_READ_PARAVER_RECORDS_H

#include "read/paraver/header.h"

typedef enum {
    BL_PRV_END, /* of the file */
    BL_PRV_STATE,
    BL_PRV_EVENT,
    BL_PRV_MESSAGE,
    BL_PRV_COLLECTIVE,
    BL_PRV_COMMUNICATOR,
    BL_PRV_OTHER, /* a comment, an empty line or an intercommunicator */
    BL_PRV_MALFORMED
} bl_prv_kind;

/* Places among the numbers that follow a record's kind. */
enum {
    BL_PRV_CPU,
    BL_PRV_APPLICATION,
    BL_PRV_TASK,
    BL_PRV_THREAD,
    BL_PRV_TIME,
    BL_PRV_BODY,

    BL_PRV_STATE_END = BL_PRV_BODY,
    BL_PRV_STATE_VALUE,

    BL_PRV_RECEIVER = BL_PRV_BODY + 1, /* add BL_PRV_CPU to BL_PRV_TIME */
    BL_PRV_ARRIVAL = BL_PRV_RECEIVER + BL_PRV_BODY,
    BL_PRV_MESSAGE_BYTES,
    BL_PRV_MESSAGE_TAG,

    BL_PRV_COLLECTIVE_COMMUNICATOR = BL_PRV_BODY,
    BL_PRV_COLLECTIVE_SENT,
    BL_PRV_COLLECTIVE_RECEIVED,

    BL_PRV_COMMUNICATOR_APPLICATION = 0,
    BL_PRV_COMMUNICATOR_ID,
    BL_PRV_COMMUNICATOR_SIZE,
    BL_PRV_COMMUNICATOR_MEMBERS
};

/* The header and the current record, which lasts until the next is read. */
typedef struct {
    bl_stream *stream;
    bl_prv_header header;
    int64_t last_tick; /* the latest time that the model can hold, in the file's unit */

    bl_line line; /* after opening: the header's */
    bl_prv_kind kind;
    BL_VECTOR(int64_t) fields; /* values from 2^63 up wrap around */
    int32_t rank, thread;      /* from 0; for kinds up to BL_PRV_COLLECTIVE */
    int32_t receiver;          /* the rank that gets a message */
    const char *fault;         /* what is wrong with a malformed record */
} bl_prv_file;

/* One number for a thread; it sorts by rank, then by thread. */
static inline uint64_t bl_prv_thread_key(int32_t rank, int32_t number)
{
    return (uint64_t)rank << 32 | (uint32_t)number;
}

/* `path` and `error` must outlive the file. Close it after a failure too. */
BL_MUST_CHECK bl_status bl_prv_open(const char *path, bl_prv_file *file, bl_error *error);
void bl_prv_close(bl_prv_file *file);

/* Reads one line. Fails as bl_stream_line does. */
BL_MUST_CHECK bl_status bl_prv_next(bl_prv_file *file);

/* Makes a record of the text in `line`. */
BL_MUST_CHECK bl_status bl_prv_parse_line(bl_prv_file *file);

/* The path of a trace's .pcf or .row: `suffix` in place of .prv or .prv.gz. The caller frees it.
 * NULL: no memory. */
char *bl_prv_companion(const char *path, const char *suffix);

/* As bl_prv_companion, but for a file that exists, also in capitals or gzipped; else *found is
 * NULL. */
BL_MUST_CHECK bl_status bl_prv_find_companion(const char *path, const char *suffix, char **found);

#endif

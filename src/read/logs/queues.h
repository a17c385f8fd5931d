/* The records of MindSpore's data pipeline, which msprof captures hold too. */
#ifndef BL_READ_LOGS_QUEUES_H
#define BL_READ_LOGS_QUEUES_H

#include "read/logs/rows.h"

/* Adds a read of the device's queue from the text of its fields (times in us), or passes over a
 * node that is no GetNext. BL_DAMAGED, with no message, when a field is unreadable. */
BL_MUST_CHECK bl_status bl_add_queue_read(bl_rank *rank, const char *node, const char *begin,
                                          const char *end, const char *length);

/* Fills `batches` from the slices of the offloaded log or, where that has none, of the direct one.
 * Then puts the rank's queue reads in order and sets `feed`. */
BL_MUST_CHECK bl_status bl_read_host_queue(bl_reading *reading, bl_rank *rank,
                                           const bl_file_list *offloaded,
                                           const bl_file_list *direct);

/* Splits a line at white space, in place, into at most `room` words. Returns how many. */
size_t bl_split_words(char *line, const char *words[], size_t room);

#endif

/* Pairs the sends and receives of an OTF2 archive, which records each on its own rank. */
#ifndef BL_READ_OTF2_MESSAGES_H
#define BL_READ_OTF2_MESSAGES_H

#include "model/run.h"

typedef struct {
    int32_t sender, receiver; /* ranks in the world */
    uint32_t communicator, tag;
    bool is_receive;
    bl_ns posted, time; /* a receive is posted before its message arrives */
    int64_t bytes;
} bl_message_end;

typedef BL_VECTOR(bl_message_end) bl_message_ends;

/* Adds each message to its sender among `ranks`, which ascend by id. Reorders `ends`. */
BL_MUST_CHECK bl_status bl_match_messages(bl_message_ends *ends, const bl_ranks *ranks);

#endif

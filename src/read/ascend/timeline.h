/* A timeline while it is read. Its tracks may be named after their events, so events wait here. */
#ifndef BL_READ_ASCEND_TIMELINE_H
#define BL_READ_ASCEND_TIMELINE_H

#include "read/ascend/capture.h"
#include "read/json/events.h"

/* A thread, or with `process` equal to its own number, a process. */
typedef struct {
    uint32_t process;
    int64_t id;           /* its tid or pid, or BL_UNKNOWN */
    bl_name name;         /* "" without one */
    int32_t device;       /* of a process, or BL_NONE */
    bool on_device;       /* the process is labelled as an NPU's */
    bool owned;           /* set when all is read: it is of the capture's device */
    bl_name group;        /* likewise: of the communications on it, or NULL */
    bool group_is_shared; /* other ranks know the group by that name too */
} bl_track;

typedef enum {
    BL_SLICE_OPERATOR,
    BL_SLICE_COPY,
    BL_SLICE_CALL, /* if its process turns out to be HCCL's */
    BL_SLICE_TRANSFER,
    BL_SLICE_ITERATION,
    BL_SLICE_PASSES, /* from the start of the forward pass to the end of the backward pass */
    BL_SLICE_REDUCE
} bl_slice_kind;

typedef struct {
    bl_slice_kind kind;
    uint32_t track;
    bl_ns begin, duration;
    bl_name name, type; /* the type of a task or a link */
    int32_t model, iteration;
    union {
        struct {
            double core_time, cycles; /* NaN: not measured */
        } task;
        struct {
            int64_t bytes;
            int32_t source, destination;
        } traffic;
    };
} bl_slice;

typedef struct {
    uint32_t process;
    bl_sample sample; /* without its family */
} bl_counter_reading;

typedef struct {
    bl_capture *capture;
    const bl_ascend_file *file;
    bool take_tasks;
    size_t untimed; /* tasks without a start or a duration */
    bl_index track_numbers, flow_numbers;
    BL_VECTOR(bl_track) tracks;
    BL_VECTOR(bl_slice) slices;
    BL_VECTOR(bl_counter_reading) readings;
    BL_VECTOR(bl_task_launch) flows;
} bl_timeline;

/* Whether a process of this name holds the communications. */
bool bl_timeline_is_hccl(const char *process);

/* The bl_json_visitor's on_event, with a timeline as context. */
BL_MUST_CHECK bl_status bl_timeline_take_event(void *context, const bl_json_event *event);

#endif

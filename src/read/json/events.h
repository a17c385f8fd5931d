/* The events of a Chrome-trace JSON file, streamed: a bare array, or an object with traceEvents.
 * Kineto's known kinds of invalid JSON are mended on the way. */
#ifndef BL_READ_JSON_EVENTS_H
#define BL_READ_JSON_EVENTS_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"
#include "base/number.h"

/* All text is NUL-terminated and lent until the visitor returns. A value is a string's content, a
 * number as written, "true" or "false", "" for null, or an array or object as compact JSON. */
typedef struct {
    const char *key, *value;
} bl_json_member;

typedef struct {
    char phase;                              /* `ph`; 0 when missing */
    const char *name, *category, *pid, *tid; /* "" when missing */
    bl_ns time, duration;       /* from `ts` and `dur`, numbers or strings; else BL_UNKNOWN */
    const bl_json_member *args; /* never NULL */
    size_t arg_count;
    const char *id; /* that the ends of a flow share; "" when missing */
} bl_json_event;

typedef struct {
    /* Anything but BL_OK stops the reading and is returned. */
    bl_status (*on_event)(void *context, const bl_json_event *event);
    /* Each top-level member but traceEvents, before or after the events. May be NULL. */
    bl_status (*on_member)(void *context, const bl_json_member *member);
    /* The keys of `args` to keep, up to a NULL. NULL keeps all. */
    const char *const *wanted_args;
    void *context;
} bl_json_visitor;

/* BL_DAMAGED, naming the place, when the file breaks off or cannot be mended: the events before
 * that place have been visited. BL_NOT_A_TRACE for JSON that holds no events array. */
BL_MUST_CHECK bl_status bl_json_read_events(const char *path, const bl_json_visitor *visitor,
                                            bl_error *error);

/* The value of one of the event's args, or NULL. */
const char *bl_json_arg(const bl_json_event *event, const char *key);

#endif

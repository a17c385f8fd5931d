/* Unpacks the operators and kernels in the table `timeline`. */
#ifndef BL_STORE_TIMELINE_H
#define BL_STORE_TIMELINE_H

#include "store/store.h"

typedef struct {
    bl_ns begin, duration;
    const char *name, *lane; /* lent; "" where there is none */
    int kind;                /* bl_span_kind */
    bool on_device;
} bl_stored_span;

typedef void bl_span_visitor(void *context, const bl_stored_span *span);

/* Visits one rank's spans: those of one iteration, or with BL_UNKNOWN all. BL_BAD_INPUT for a
 * damaged block. */
BL_MUST_CHECK bl_status bl_visit_timeline(bl_store *store, int64_t rank, int64_t iteration,
                                          bl_span_visitor *visit, void *context);

#endif

/* From a rank's spans to its bursts and sums. No other rank is needed, so ranks go side by side. */
#ifndef BL_ANALYSIS_REDUCE_REDUCE_H
#define BL_ANALYSIS_REDUCE_REDUCE_H

#include "analysis/reduce/steps.h"

/* Sorts the rank's events, cuts its spans into bursts, and measures its totals. */
BL_MUST_CHECK bl_status bl_reduce_rank(bl_rank *rank, bl_names *names);

/* Once its steps are known: measures each, sums its operators, packs up to `timeline_budget`
 * spans for the timeline, and releases the spans. */
BL_MUST_CHECK bl_status bl_measure_rank(bl_rank *rank, size_t timeline_budget);

/* The parts of those two: */

/* A rank's spans with the step of each, and on which side its work is done. */
typedef struct {
    bl_rank *rank;
    const int32_t *span_steps;
    bool on_device;
} bl_work;

static inline bool bl_is_work(const bl_work *work, const bl_span *span)
{
    return span->kind == BL_SPAN_COMPUTE && span->on_device == work->on_device;
}

BL_MUST_CHECK bl_status bl_cut_bursts(const bl_work *work, bl_names *names);
BL_MUST_CHECK bl_status bl_measure_totals(const bl_work *work);
BL_MUST_CHECK bl_status bl_measure_steps(const bl_work *work);
BL_MUST_CHECK bl_status bl_measure_late_launches(const bl_work *work);
BL_MUST_CHECK bl_status bl_sum_operators(const bl_work *work);
BL_MUST_CHECK bl_status bl_pack_timeline(const bl_work *work, size_t budget);

#endif

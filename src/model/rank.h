/* One rank of a run. A reader fills what its source has, in any order unless a field says
 * otherwise, and leaves the rest empty. Names belong to the run's pool. */
#ifndef BL_MODEL_RANK_H
#define BL_MODEL_RANK_H

#include "base/vector.h"
#include "model/columns.h"
#include "model/events.h"
#include "model/measures.h"
#include "model/records.h"

#define BL_RANK_LIMIT 16777216 /* ranks are numbered below this */

typedef enum {
    BL_FEED_UNKNOWN,
    BL_FEED_OFFLOADED, /* the host fills a queue on the device */
    BL_FEED_DIRECT     /* the training loop fetches each batch itself */
} bl_feed;

typedef struct {
    int32_t id;             /* from 0; BL_NONE where the trace does not say */
    int32_t world_size;     /* ranks in the whole job, or BL_NONE */
    int32_t stage;          /* pipeline stage or MPMD program, or BL_NONE */
    bl_name host;           /* may be NULL */
    bl_name origin;         /* the path it was read from; set on delivery */
    bool numbered_by_order; /* `id` was BL_NONE and now follows the order of paths */
    bool cut_short;         /* its source is damaged, so events may be missing */
    /* Where damage may have cost any kind of event anywhere, as in a file that is not in order of
     * time, its durations are no fair sample and it is not judged. */
    bool incomplete;
    bl_ns tick; /* the unit of its source's own stamps, where that matters to a writer; else 0 */
    bl_ns recorded; /* how long the whole run was traced, where the source knows; else 0 */

    /* A source gives either spans, which the analysis cuts into bursts and then releases... */
    BL_VECTOR(bl_span) spans;
    bl_columns span_metrics; /* AI Core metrics, a row for each span */
    /* ...or bursts, in order of time within each thread; spans beside them only name the work. */
    BL_VECTOR(bl_burst) bursts;
    bl_columns counters; /* a row for each burst */

    BL_VECTOR(bl_step) steps; /* no two with the same model and number */
    BL_VECTOR(bl_range) ranges;
    BL_VECTOR(bl_call) calls;
    BL_VECTOR(bl_message) messages;
    BL_VECTOR(bl_group) groups;

    /* The profiler's own sums. Events win where both exist; these fill in what events lack. */
    BL_VECTOR(bl_times) reported_times; /* at most one for each model and iteration */
    BL_VECTOR(bl_operator_time) operator_times;
    BL_VECTOR(bl_reduce_mark) reduce_marks;
    BL_VECTOR(bl_link) links;

    BL_VECTOR(bl_sample) samples;
    BL_VECTOR(bl_core_sample) core_samples;
    bl_feed feed;
    BL_VECTOR(bl_batch) batches; /* ascending, one for each number */
    BL_VECTOR(bl_queue_read) queue_reads;
    bool one_read_a_step;          /* otherwise the reads are shared out evenly among the batches */
    BL_VECTOR(bl_fact) platform;   /* shown in this order */
    BL_VECTOR(bl_fact) collection; /* the profiler's options; shown in this order */

    bl_measures measures;
    int32_t device; /* its accelerator's number on its host, or BL_NONE; stands in for `id` */
} bl_rank;

/* The vectors that a later capture window simply extends. */
#define BL_EVENT_VECTORS(apply)                                                                    \
    apply(spans) apply(bursts) apply(steps) apply(ranges) apply(calls) apply(messages)             \
        apply(reported_times) apply(operator_times) apply(reduce_marks) apply(links)               \
            apply(samples) apply(core_samples) apply(batches) apply(queue_reads)                   \
                apply(measures.steps) apply(measures.workload) apply(measures.timeline_names)      \
                    apply(measures.timeline)

/* An empty rank of unknown identity, or NULL. */
bl_rank *bl_rank_new(void);
void bl_rank_free(bl_rank *rank);

/* Adds a later capture window of the same rank, both already reduced, and empties `later` of what
 * it took over. False: no memory. */
BL_MUST_CHECK bool bl_rank_append(bl_rank *rank, bl_rank *later);

/* The first and last stamp of its bursts, spans, calls and steps. False when it has none. */
bool bl_rank_extent(const bl_rank *rank, bl_ns *begin, bl_ns *end);

#endif

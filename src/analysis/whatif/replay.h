/* The run as a graph of events, for replay with other costs (after Lin and others, "Understanding
 * Stragglers in Large Model Training Using What-if Analysis", OSDI 2025). An event follows its
 * latest cause by as long as it did in the trace, but for a gap of nothing before a host's call:
 * that may be a wait which was not recorded, and would hold the call in its place. */
#ifndef BL_ANALYSIS_WHATIF_REPLAY_H
#define BL_ANALYSIS_WHATIF_REPLAY_H

#include "analysis/matching/matching.h"

typedef struct {
    uint32_t event;
    float slack; /* nanoseconds by which it may come later without holding the event up */
} bl_cause;

/* A rank's tasks are the bursts of its main row and then its calls. Task t begins with event 2t and
 * ends with event 2t + 1. After those comes an event for each match: its last arrival. */
typedef struct {
    const bl_run *run;
    const bl_peers *peers;
    size_t *first_tasks; /* by rank, with one more at the end */
    size_t event_count;
    BL_VECTOR(bl_cause) causes;
    uint32_t *cause_starts; /* by event, with one more at the end */
    uint32_t *order;        /* events, each after its causes where those form no cycle */
    float *transfers;       /* by task: a call's time once its partners are there; else NaN */
    float *changes;         /* by event: nanoseconds to add; the caller's to set */
    double *shifts;         /* by event */
} bl_replay;

/* Memory comes from `arena`, but for `causes`, also after a failure. */
BL_MUST_CHECK bl_status bl_build_replay(const bl_run *run, const bl_peers *peers,
                                        const bl_matching *matching, bl_arena *arena,
                                        bl_replay *replay);

/* A part of it: sets `order`. */
BL_MUST_CHECK bl_status bl_order_events(bl_replay *replay, bl_arena *arena);

/* The nanoseconds by which the mean rank ends earlier than in the trace. Clears the changes. */
double bl_run_replay(const bl_replay *replay);

/* An empty one for a rank without bursts. */
static inline const bl_row *bl_main_row(const bl_peers *peers, size_t rank)
{
    static uint32_t no_bursts[1];
    static const bl_row none = {.bursts = no_bursts};
    size_t first = peers->row_starts[rank];
    return first < peers->row_starts[rank + 1] ? &peers->rows[first] : &none;
}

static inline size_t bl_call_task(const bl_replay *replay, size_t rank, size_t call)
{
    return replay->first_tasks[rank + 1] - replay->run->ranks.at[rank]->calls.count + call;
}

#endif

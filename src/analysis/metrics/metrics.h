/* The standard metrics. docs/metrics.md defines each for each kind of source.
 * Unknown times are BL_UNKNOWN and unknown reals NaN. */
#ifndef BL_ANALYSIS_METRICS_METRICS_H
#define BL_ANALYSIS_METRICS_METRICS_H

#include "analysis/peers.h"

/* One iteration of one rank. */
typedef struct {
    int32_t number, model;
    uint64_t key; /* see bl_step_keys */
    bl_ns begin;
    bl_ns fp_bp, refresh, interval, total, duration; /* the step trace */
    bool interval_outside;                           /* `duration` leaves the interval out */
    bl_times times;                                  /* measured, or else as reported */
    bool has_communication;
    bl_ns stage, communication, computation;
} bl_step_metrics;

typedef struct {
    int32_t iteration;
    int64_t host_queue, data_queue;
    bl_ns get, send, total, acquisition;
} bl_queue_row;

typedef enum {
    BL_FED_UNKNOWN, /* nothing was recorded */
    BL_FED_IN_TIME,
    BL_FED_UNSTEADILY,
    BL_FED_LATE_BY_PROCESSING,
    BL_FED_LATE_BY_SENDING
} bl_feed_verdict;

typedef struct {
    bl_queue_row *rows;
    size_t row_count;
    bool offloaded;
    int64_t batches, host_empty, data_reads, data_empty;
    double get, send, total, acquisition; /* means, in nanoseconds */
    bl_feed_verdict verdict;
} bl_preparation;

typedef struct {
    bl_step_metrics *steps; /* one for each of the rank's steps */
    bl_times totals;
    double communication_ratio;
    bl_preparation preparation;
} bl_rank_metrics;

typedef struct {
    double load_balance, communication, parallel;
    bl_ns runtime;
    double useful, most_useful; /* nanoseconds: over all threads, and on the busiest */
} bl_efficiency;

/* A run is input-bound when its devices wait for data for this share of the time. */
#define BL_STARVED_SHARE 0.15

/* The rank is measured and its calls are matched. Memory comes from `arena`. */
BL_MUST_CHECK bl_status bl_measure_iterations(const bl_rank *rank, bl_arena *arena,
                                              bl_rank_metrics *metrics);
BL_MUST_CHECK bl_status bl_measure_preparation(const bl_rank *rank, bl_arena *arena,
                                               bl_rank_metrics *metrics);

const char *bl_feed_verdict_text(bl_feed_verdict verdict);

/* The POP efficiencies. */
bl_efficiency bl_measure_efficiency(const bl_run *run, const bl_peers *peers);

/* a + b, where an unknown part counts as nothing and only two unknowns give an unknown. */
static inline bl_ns bl_add_known(bl_ns a, bl_ns b)
{
    if (a == BL_UNKNOWN || b == BL_UNKNOWN)
        return a == BL_UNKNOWN ? b : a;
    return BL_MAX(BL_MIN(a + b, BL_TIME_LIMIT), -BL_TIME_LIMIT);
}

/* a - b, unknown when either is. */
static inline bl_ns bl_difference(bl_ns a, bl_ns b)
{
    return a == BL_UNKNOWN || b == BL_UNKNOWN ? BL_UNKNOWN : bl_add_known(a, -b);
}

static inline double bl_real_time(bl_ns time)
{
    return time == BL_UNKNOWN ? NAN : (double)time;
}

#endif

/* What a run would gain if a fault were mended. */
#ifndef BL_ANALYSIS_WHATIF_WHATIF_H
#define BL_ANALYSIS_WHATIF_WHATIF_H

#include "analysis/diagnosis/diagnosis.h"
#include "analysis/whatif/replay.h"

typedef struct {
    bl_name subject;
    double slowdown; /* the run's time over what it would be */
    double saving;   /* nanoseconds */
} bl_scenario;

typedef BL_VECTOR(bl_scenario) bl_scenarios;

/* The run, ready for replay. Zeroed is empty. */
typedef struct {
    const bl_case *facts; /* NULL where nothing ties the ranks together */
    bl_arena arena;
    bl_replay replay;
    float *usual_transfers;                  /* by task */
    double unchanged_time, unchanged_saving; /* of the replay with no change */
    double
        unexplained; /* the share of time in calls with no known partner, which stay as they are */
} bl_what_if;

/* Needs no diagnosis. Free it after a failure too. */
BL_MUST_CHECK bl_status bl_prepare_what_if(const bl_case *facts, const bl_matching *matching,
                                           bl_what_if *prepared);
void bl_what_if_free(bl_what_if *prepared);

/* Fills an empty vector: `all`, then the subjects of the costliest findings. It stays empty where
 * the run has no bursts or cannot be replayed. */
BL_MUST_CHECK bl_status bl_ask_what_if(const bl_what_if *prepared, const bl_diagnosis *diagnosis,
                                       bl_scenarios *scenarios);

#endif

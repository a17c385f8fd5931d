/* What a run would gain if a fault were mended. */
#ifndef BL_ANALYSIS_WHATIF_WHATIF_H
#define BL_ANALYSIS_WHATIF_WHATIF_H

#include "analysis/diagnosis/diagnosis.h"
#include "analysis/matching/matching.h"

typedef struct {
    bl_name subject;
    double slowdown; /* the run's time over what it would be */
    double saving;   /* nanoseconds */
} bl_scenario;

typedef BL_VECTOR(bl_scenario) bl_scenarios;

/* Fills an empty vector: `all`, then the subjects of the costliest findings. It stays empty where
 * the run has no bursts or nothing that ties its ranks together. `unexplained` becomes the share of
 * the ranks' time in calls with no known partner, which the replay cannot shorten. */
BL_MUST_CHECK bl_status bl_ask_what_if(const bl_case *facts, const bl_diagnosis *diagnosis,
                                       const bl_matching *matching, bl_scenarios *scenarios,
                                       double *unexplained);

#endif

/* What a run would gain if a fault were mended. */
#ifndef BL_ANALYSIS_WHATIF_WHATIF_H
#define BL_ANALYSIS_WHATIF_WHATIF_H

#include "analysis/whatif/remedies.h"

typedef struct {
    bl_name subject;
    double slowdown; /* the run's time over what it would be */
    double saving;   /* nanoseconds */
} bl_scenario;

typedef BL_VECTOR(bl_scenario) bl_scenarios;

/* Fills an empty vector: `all`, then the subjects of the costliest findings. It stays empty where
 * the run has no bursts or nothing ties its ranks together. `unexplained` gets the share of time in
 * calls with no known partner, which stay as they are.
 * To make room for the replay, it releases the diagnosis's panels. */
BL_MUST_CHECK bl_status bl_ask_what_if(const bl_case *facts, bl_diagnosis *diagnosis,
                                       bl_scenarios *scenarios, double *unexplained);

#endif

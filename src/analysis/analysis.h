/* The whole analysis: from trace files to results in memory. */
#ifndef BL_ANALYSIS_ANALYSIS_H
#define BL_ANALYSIS_ANALYSIS_H

#include "analysis/structure/structure.h"
#include "analysis/whatif/whatif.h"
#include "read/read.h"

/* Start from bl_analysis_defaults. */
typedef struct {
    bl_read_request input; /* its rank hook is the analysis's own */
    bl_cluster_settings clustering;
    double min_slowdown, communication_threshold; /* fractions */
    size_t timeline_spans;                        /* kept for the timeline, over all ranks */
    const double *ladder;                         /* see bl_structure_options */
    size_t ladder_steps;
    bool structure_only; /* stop after clustering and alignment */
} bl_analysis_options;

bl_analysis_options bl_analysis_defaults(void);

/* Zeroed is empty. It points into its options, which must outlive it. */
typedef struct {
    const bl_analysis_options *options;
    bl_arena arena;
    bl_run run;
    bl_peers peers;
    bl_structure structure;
    bool marked; /* the trace marks its iterations; otherwise they are discovered, if any */
    bl_matching matching;
    bl_rank_metrics *metrics; /* by rank */
    bl_link_totals links;
    bl_efficiency efficiency;
    bl_case facts;
    bl_diagnosis diagnosis;
    bl_scenarios scenarios;
} bl_results;

/* Free the results after a failure too. */
BL_MUST_CHECK bl_status bl_analyse(const bl_analysis_options *options, bl_results *results,
                                   bl_error *error);
void bl_results_free(bl_results *results);

#endif

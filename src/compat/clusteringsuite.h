/* BurstClustering's files, from burstline's own analysis. docs/clusteringsuite.md lists them. */
#ifndef BL_COMPAT_CLUSTERINGSUITE_H
#define BL_COMPAT_CLUSTERINGSUITE_H

#include "base/draft.h"
#include "pipeline/analysis.h"

typedef struct {
    const char *input,
        *output;          /* the output is a .prv or .prv.gz, or a .csv to leave the trace out */
    bool scores, letters; /* write the alignment; in letters */
    bool only_clusters, omit_filtered;
} bl_suite_request;

/* BL_BAD_USAGE for an output with another suffix. */
BL_MUST_CHECK bl_status bl_check_suite_request(const bl_suite_request *request, bl_error *error);

BL_MUST_CHECK bl_status bl_write_suite_files(const bl_results *results,
                                             const bl_suite_request *request, bl_error *error);

/* Its parts: */

typedef struct {
    const bl_results *results;
    const bl_structure *structure;
    const bl_suite_request *request;
    char *prefix;         /* the output without its .prv */
    bl_feature *reported; /* the extrapolated parameters */
    size_t reported_count;
} bl_suite;

typedef void bl_suite_writer(bl_draft *out, const bl_suite *suite);

bl_suite_writer bl_write_suite_data, bl_write_suite_clusters, bl_write_suite_sequences,
    bl_write_suite_scores, bl_write_suite_tree;

BL_MUST_CHECK bl_status bl_write_suite_plots(const bl_suite *suite, bl_error *error);

/* Files add this to a cluster's number. */
#define BL_SUITE_OFFSET 5

#endif

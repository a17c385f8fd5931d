/* What each cluster of a partition amounts to, measured against the rows of its own roles. */
#ifndef BL_ANALYSIS_STRUCTURE_CENSUS_H
#define BL_ANALYSIS_STRUCTURE_CENSUS_H

#include "analysis/structure/aligner.h"

/* Sums from which the spread of work in a cluster follows. They add up when clusters merge. */
typedef struct {
    double count, time, work, work2;
} bl_work_sums;

void bl_work_add(bl_work_sums *sums, const bl_burst_points *bursts, size_t point);
bl_work_sums bl_work_merged(bl_work_sums a, bl_work_sums b);
double bl_work_mean(bl_work_sums sums);
double bl_work_deviation(bl_work_sums sums);

/* The largest standard deviation of ln(work) that one phase may have. Times vary more than
 * instruction counts. */
static inline double bl_tight_limit(const bl_burst_points *bursts)
{
    return bursts->counted ? 0.14 : 0.25;
}

typedef struct {
    bl_work_sums sums;
    size_t columns, places; /* the columns that it stands in, and the rows that those have */
    double score;
} bl_census_entry;

typedef struct {
    bl_census_entry *clusters;
    uint32_t *by_column;     /* the points, column after column */
    uint32_t *column_starts; /* into `by_column`, with one more at the end */
    double score;            /* time-weighted, with nothing for noise */
} bl_census;

/* The partition is aligned by `aligner`. Memory comes from `arena`. */
BL_MUST_CHECK bl_status bl_take_census(const bl_aligner *aligner, const bl_partition *partition,
                                       bl_arena *arena, bl_census *census);

#endif

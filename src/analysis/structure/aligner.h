/* Aligns the rows of clustered bursts, anchored on iterations or collectives. */
#ifndef BL_ANALYSIS_STRUCTURE_ALIGNER_H
#define BL_ANALYSIS_STRUCTURE_ALIGNER_H

#include "algorithms/align.h"
#include "analysis/structure/structure.h"

typedef struct {
    const bl_burst_points *bursts;
    int threads;
    uint32_t *anchored;   /* by point: a segment for each role and iteration or collective */
    uint32_t *unanchored; /* the same without the collectives; NULL where that is no different */
    uint32_t *spare;
    size_t *rows_of_role; /* that have points */
    bool by_role;
} bl_aligner;

/* With `by_role`, rows of different roles share no column. Memory comes from `arena`. */
BL_MUST_CHECK bl_status bl_aligner_init(bl_aligner *aligner, const bl_burst_points *bursts,
                                        bool by_role, int threads, bl_arena *arena);

/* Points labelled 0 to alphabet - 1, and their columns. */
typedef struct {
    uint32_t *labels, *positions;
    size_t alphabet, width;
} bl_partition;

/* Sets the partition's positions and width. `quick` settles for a narrow search. */
BL_MUST_CHECK bl_status bl_align_bursts(const bl_aligner *aligner, bool quick,
                                        bl_partition *partition);

/* The partition as sequences weighted by time. Memory comes from `arena`. */
BL_MUST_CHECK bl_status bl_weigh_sequences(const bl_burst_points *bursts,
                                           const bl_partition *partition, bl_arena *arena,
                                           bl_sequences *sequences);

#endif

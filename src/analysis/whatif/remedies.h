/* How each rank's work would change if it were mended. */
#ifndef BL_ANALYSIS_WHATIF_REMEDIES_H
#define BL_ANALYSIS_WHATIF_REMEDIES_H

#include "analysis/diagnosis/diagnosis.h"

typedef enum {
    BL_TO_MEAN,         /* of all ranks that do the same work */
    BL_TO_PEERS,        /* for an accused rank */
    BL_TO_OTHER_STAGES, /* for a rank of the heavy stage */
    BL_AIM_COUNT
} bl_aim;

/* The nanoseconds to add to each burst of a rank's main row; NULL where the aim does not apply. */
typedef struct {
    float *changes[BL_AIM_COUNT];
} bl_remedy;

/* Sets one for each rank, or NULL where the run has no cells. Memory comes from `arena`. */
BL_MUST_CHECK bl_status bl_find_remedies(const bl_case *facts, const bl_diagnosis *diagnosis,
                                         bl_arena *arena, bl_remedy **remedies);

#endif

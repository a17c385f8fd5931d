/* The figures of each cluster. */
#ifndef BL_ANALYSIS_STRUCTURE_SUMMARY_H
#define BL_ANALYSIS_STRUCTURE_SUMMARY_H

#include "analysis/structure/aligner.h"

/* Fills the structure's clusters, means and score from the final, aligned partition. */
BL_MUST_CHECK bl_status bl_summarise_clusters(bl_structure *structure,
                                              const bl_cluster_settings *settings,
                                              const bl_partition *partition, bl_arena *arena);

/* Fills the structure's roles from the partition as aligned role by role. */
BL_MUST_CHECK bl_status bl_score_roles(bl_structure *structure, const bl_partition *partition,
                                       bl_arena *arena);

#endif

/* Aligns many long rows that are nearly equal. Each is laid on the consensus of a sample, and only
 * what it has besides goes through the profile, gap by gap. */
#ifndef BL_ALGORITHMS_BACKBONE_H
#define BL_ALGORITHMS_BACKBONE_H

#include "algorithms/profile.h"

/* As bl_profile_align. False also when the rows are too few or too unlike for it. */
BL_MUST_CHECK bool bl_backbone_align(const bl_profile_task *task, bl_chain_space *space,
                                     size_t *width);

#endif

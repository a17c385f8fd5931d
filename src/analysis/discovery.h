/* Finds the iterations of a run that marks none, from the period of its aligned bursts. */
#ifndef BL_ANALYSIS_DISCOVERY_H
#define BL_ANALYSIS_DISCOVERY_H

#include "analysis/structure/structure.h"

/* Gives the ranks steps, numbered from 1, and leaves set-up and tear-down outside them. Where the
 * work does not repeat at least three times, *count is 0 and nothing changes. */
BL_MUST_CHECK bl_status bl_discover_iterations(const bl_structure *structure, size_t *count);

#endif

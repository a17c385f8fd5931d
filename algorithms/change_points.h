/* Where the level of a series shifts. */
#ifndef BL_ALGORITHMS_CHANGE_POINTS_H
#define BL_ALGORITHMS_CHANGE_POINTS_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

typedef struct {
    size_t shortest;    /* segment; 3 or more, so that a spike is no level */
    double least_shift; /* between the medians of neighbouring segments */
    double least_z;     /* the same in standard errors */
} bl_change_options;

/* Sets begins[i] to whether a new level begins at values[i], by circular binary segmentation
 * (Olshen, Venkatraman, Lucito and Wigler 2004) of a series cleared of spikes by a running median.
 * False: no memory. */
BL_MUST_CHECK bool bl_change_points(const double *values, size_t count,
                                    const bl_change_options *options, bool *begins);

#endif

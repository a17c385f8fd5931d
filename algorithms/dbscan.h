/* Exact DBSCAN (Ester, Kriegel, Sander and Xu 1996) on a grid (Gan and Tao 2015). */
#ifndef BL_ALGORITHMS_DBSCAN_H
#define BL_ALGORITHMS_DBSCAN_H

#include <stdbool.h>
#include <stdint.h>

#include "algorithms/points.h"
#include "base/error.h"

typedef struct {
    double eps;        /* above 0; neighbours have d^2 <= eps^2 */
    size_t min_points; /* a core point has this many neighbours, itself included */
    int threads;
} bl_dbscan_options;

/* Labels each point with its cluster, or 0 for noise. Clusters count from 1 in the order of their
 * first points. A border point joins its nearest core point, and of several the one with the
 * lowest coordinates, so neither threads nor the order of points change the partition.
 * False: no memory. */
BL_MUST_CHECK bool bl_dbscan(const bl_points *points, const bl_dbscan_options *options,
                             uint32_t *labels, uint32_t *cluster_count);

#endif

/* The k-distance curve: each point's distance to its k-th nearest other point, decreasing. */
#ifndef BL_ALGORITHMS_K_DISTANCE_H
#define BL_ALGORITHMS_K_DISTANCE_H

#include "algorithms/box_tree.h"

typedef struct {
    double *distances;
    size_t count;
} bl_curve;

/* Measures every point, or `limit` of them spread evenly over the tree where there are more; each
 * distance is exact among all points. With k or fewer points the curve is empty. The curve comes
 * from `arena`. False: no memory. */
BL_MUST_CHECK bool bl_k_distance_curve(const bl_points *points, size_t k, size_t limit, int threads,
                                       bl_arena *arena, bl_curve *curve);

typedef struct {
    size_t top;  /* the first place after the 0.5% of outliers */
    size_t knee; /* the place furthest under the line from `top` to zero at half the curve */
} bl_knee;

/* As ClusteringSuite places it (Gonzalez, Huck, Gimenez and Labarta 2012). The curve has points. */
bl_knee bl_find_knee(const bl_curve *curve);

#endif

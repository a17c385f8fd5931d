/* Statistics that a few wild values do not move. Each reorders its input and gives NaN for none. */
#ifndef BL_ALGORITHMS_ROBUST_H
#define BL_ALGORITHMS_ROBUST_H

#include <stddef.h>

typedef struct {
    double value, weight; /* weight above 0 */
} bl_weighted;

/* The value that sorting would put at `place`; none before it is larger, and none after smaller. */
double bl_select(double *values, size_t count, size_t place);

double bl_median(double *values, size_t count);

/* The median distance from `centre`, scaled to a normal standard deviation. Overwrites `values`. */
double bl_robust_deviation(double *values, size_t count, double centre);

/* Interpolated between the middles of the weights, so that equal weights give the plain median
 * and the result does not jump when a weight changes a little. */
double bl_weighted_median(bl_weighted *samples, size_t count);

void bl_sort_reals(double *values, size_t count);

#endif

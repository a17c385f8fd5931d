/* Points in 1 to 8 dimensions, and distances between points and boxes.
 * Every distance is squared and summed in the same order. Rounding is monotonic, so the gap
 * between two boxes never exceeds the computed distance of two points inside them. */
#ifndef BL_ALGORITHMS_POINTS_H
#define BL_ALGORITHMS_POINTS_H

#include <math.h>
#include <stddef.h>

#define BL_MAX_DIMENSIONS 8

typedef struct {
    const double *coordinates; /* finite; one point after another */
    size_t count;              /* below 2^31 */
    size_t dimensions;
} bl_points;

/* A point is a box whose corners are the same. */
typedef struct {
    const double *low, *high;
} bl_box;

static inline double bl_distance2(const double *a, const double *b, size_t dimensions)
{
    double sum = 0;
    for (size_t k = 0; k < dimensions; k++)
        sum += (a[k] - b[k]) * (a[k] - b[k]);
    return sum;
}

static inline double bl_gap2(bl_box a, bl_box b, size_t dimensions)
{
    double sum = 0;
    for (size_t k = 0; k < dimensions; k++) {
        double before = a.low[k] - b.high[k], after = b.low[k] - a.high[k];
        double gap = before > after ? before : after;
        gap = gap > 0 ? gap : 0;
        sum += gap * gap;
    }
    return sum;
}

/* No two points of the boxes are further apart than this. */
static inline double bl_span2(bl_box a, bl_box b, size_t dimensions)
{
    double sum = 0;
    for (size_t k = 0; k < dimensions; k++) {
        double up = a.high[k] - b.low[k], down = b.high[k] - a.low[k];
        double span = up > down ? up : down;
        sum += span * span;
    }
    return sum;
}

/* Bounds are the low corner followed by the high one. Empty bounds are infinitely far from all. */
static inline bl_box bl_box_of(const double *bounds, size_t dimensions)
{
    return (bl_box){bounds, bounds + dimensions};
}

static inline void bl_bounds_clear(double *bounds, size_t dimensions)
{
    for (size_t k = 0; k < dimensions; k++) {
        bounds[k] = INFINITY;
        bounds[dimensions + k] = -INFINITY;
    }
}

static inline void bl_bounds_cover(double *bounds, bl_box box, size_t dimensions)
{
    double *high = bounds + dimensions;
    for (size_t k = 0; k < dimensions; k++) {
        bounds[k] = box.low[k] < bounds[k] ? box.low[k] : bounds[k];
        high[k] = box.high[k] > high[k] ? box.high[k] : high[k];
    }
}

static inline size_t bl_widest_axis(const double *bounds, size_t dimensions)
{
    size_t widest = 0;
    for (size_t k = 1; k < dimensions; k++)
        if (bounds[dimensions + k] - bounds[k] > bounds[dimensions + widest] - bounds[widest])
            widest = k;
    return widest;
}

#endif

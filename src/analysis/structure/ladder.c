/* The eps values that the refinement climbs, from the k-distance curve. */
#include "analysis/structure/refine.h"

#define FINEST_EPS 0.002 /* of the features' range; finer differences are no phases */
#define COARSEST_EPS 0.12

enum {
    MOST_LEVELS = 8,
    ORIGINAL_LEVELS = 10,
    CURVE_WORK = 200000 /* k times the points at which the curve is measured */
};

bl_status bl_choose_ladder(bl_structure *structure, int threads, bl_arena *arena)
{
    const bl_points *points = &structure->bursts.points;
    size_t k = structure->min_points, limit = BL_MIN(BL_MAX(CURVE_WORK / k, 1000), 10000);
    bl_curve *curve = &structure->k_distances;
    BL_NEED(bl_k_distance_curve(points, k, limit, threads, arena, curve));
    double *ladder = BL_NEW(arena, double, MOST_LEVELS);
    BL_NEED(structure->ladder = ladder);
    double bounds[2 * BL_MAX_DIMENSIONS] = {0}, extent = 1;
    bl_bounds_clear(bounds, points->dimensions);
    for (size_t p = 0; p < points->count && !structure->bursts.default_features; p++) {
        const double *point = points->coordinates + p * points->dimensions;
        bl_bounds_cover(bounds, (bl_box){point, point}, points->dimensions);
    }
    size_t axis = bl_widest_axis(bounds, points->dimensions);
    if (bounds[points->dimensions + axis] > bounds[axis])
        extent = bounds[points->dimensions + axis] - bounds[axis];
    double knee = 0, top = 0;
    if (curve->count > 0) {
        bl_knee places = bl_find_knee(curve);
        knee = curve->distances[places.knee] / extent;
        top = curve->distances[places.top] / extent;
    }
    /* From under the knee, where dense phases are apart, to past the sparsest 0.5%. */
    double first = BL_MIN(BL_MAX(knee / 2, FINEST_EPS), COARSEST_EPS / 10);
    double last = BL_MIN(BL_MAX(2 * top, COARSEST_EPS / 3), COARSEST_EPS);
    size_t steps = BL_MIN((size_t)ceil(log(last / first) / log(1.8)) + 1, MOST_LEVELS);
    for (size_t i = 0; i < steps; i++)
        ladder[i] = extent * first * pow(last / first, (double)i / (double)(steps - 1));
    structure->ladder_steps = steps;
    return BL_OK;
}

bl_status bl_choose_original_ladder(bl_structure *structure, int threads, bl_arena *arena)
{
    const bl_points *points = &structure->bursts.points;
    bl_curve *curve = &structure->k_distances;
    structure->min_points = BL_MAX(structure->bursts.peers->row_count / 4, 2);
    BL_NEED(
        bl_k_distance_curve(points, structure->min_points, points->count, threads, arena, curve));
    double *ladder = BL_NEW(arena, double, ORIGINAL_LEVELS);
    BL_NEED(ladder);
    if (curve->count == 0)
        return BL_OK;
    bl_knee places = bl_find_knee(curve);
    size_t range = places.knee - places.top, steps = 0;
    for (size_t j = BL_MIN(range + 1, ORIGINAL_LEVELS); j > 0; j--) {
        size_t place = range < ORIGINAL_LEVELS ? j - 1 : j * range / ORIGINAL_LEVELS;
        ladder[steps] = curve->distances[places.top + place];
        steps += ladder[steps] > 0;
    }
    structure->ladder = steps > 0 ? ladder : NULL;
    structure->ladder_steps = steps;
    return BL_OK;
}

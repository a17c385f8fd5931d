/* Points sorted into cells whose diagonal is at most eps, with a tree over the cells. */
#ifndef BL_ALGORITHMS_GRID_H
#define BL_ALGORITHMS_GRID_H

#include "algorithms/box_tree.h"

typedef struct {
    bl_box_tree cells; /* each item is the tight bounds of a cell's points */
    uint32_t *start;   /* cell c holds the points [start[c], start[c + 1]) */
    bl_rows points;
} bl_grid;

/* All memory comes from `arena`. `scratch` has room for one number a point. False: no memory. */
BL_MUST_CHECK bool bl_grid_build(bl_grid *grid, const bl_points *points, double eps, int threads,
                                 uint32_t *scratch, bl_arena *arena);

#endif

/* DBSCAN's core points where min_points is large. Neighbours are counted by whole boxes of a tree
 * for whole boxes of points, so the cost hardly grows with min_points. */
#ifndef BL_ALGORITHMS_CORE_TREE_H
#define BL_ALGORITHMS_CORE_TREE_H

#include "algorithms/box_tree.h"
#include "algorithms/dbscan.h"

/* Sets `is_core` for each core point, and makes a tree in which only those can be found. Memory
 * comes from `arena`. False: no memory. */
BL_MUST_CHECK bool bl_core_tree_build(const bl_points *points, const bl_dbscan_options *options,
                                      bool *is_core, bl_arena *arena, bl_box_tree *tree);

#endif

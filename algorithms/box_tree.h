/* A balanced k-d tree over points or boxes. Node n has the children 2n + 1 and 2n + 2. */
#ifndef BL_ALGORITHMS_BOX_TREE_H
#define BL_ALGORITHMS_BOX_TREE_H

#include <stdbool.h>
#include <stdint.h>

#include "algorithms/points.h"
#include "base/arena.h"
#include "base/error.h"

/* Rows of numbers, each with the index that it had before it was moved. */
typedef struct {
    double *values;
    uint32_t *origin;
    size_t width;
} bl_rows;

static inline void bl_rows_swap(const bl_rows *rows, size_t a, size_t b)
{
    double *p = rows->values + a * rows->width, *q = rows->values + b * rows->width;
    for (size_t k = 0; k < rows->width; k++) {
        double value = p[k];
        p[k] = q[k];
        q[k] = value;
    }
    uint32_t origin = rows->origin[a];
    rows->origin[a] = rows->origin[b];
    rows->origin[b] = origin;
}

/* Moves the rows [first, end) so that none before `middle` exceeds any from there on, by `axis`. */
void bl_rows_select(const bl_rows *rows, size_t first, size_t end, size_t middle, size_t axis);

typedef struct {
    uint32_t first, end; /* its items */
} bl_tree_node;

typedef struct {
    bl_rows items; /* `dimensions` wide for points, twice that for bounds */
    size_t count, dimensions;
    bl_tree_node *nodes;
    double *bounds; /* of each node */
    size_t first_leaf, node_count;
} bl_box_tree;

/* The caller sets items.values, items.width, count and dimensions. The values are moved into the
 * order of the leaves, and all else is allocated from `arena`. False: no memory. */
BL_MUST_CHECK bool bl_box_tree_build(bl_box_tree *tree, int threads, bl_arena *arena);

/* The same over a copy of the points, which comes from `arena` too. */
BL_MUST_CHECK bool bl_point_tree_build(bl_box_tree *tree, const bl_points *points, int threads,
                                       bl_arena *arena);

/* Recomputes the bounds of the nodes after items have changed. */
void bl_box_tree_refit(const bl_box_tree *tree);

static inline bl_box bl_tree_item(const bl_box_tree *tree, size_t item)
{
    const double *low = tree->items.values + item * tree->items.width;
    return (bl_box){low, low + tree->items.width - tree->dimensions};
}

static inline bl_box bl_tree_box(const bl_box_tree *tree, size_t node)
{
    return bl_box_of(tree->bounds + node * 2 * tree->dimensions, tree->dimensions);
}

/* A walk over the leaves near a point, nearer children first. */
typedef struct {
    const bl_box_tree *tree;
    bl_box point;
    size_t depth;
    struct {
        size_t node;
        double gap2;
    } pending[40];
} bl_tree_walk;

void bl_tree_walk_start(bl_tree_walk *walk, const bl_box_tree *tree, const double *point);

/* The next leaf within the squared distance `reach2`, which may shrink between calls, or NULL. */
const bl_tree_node *bl_tree_walk_next(bl_tree_walk *walk, double reach2);

#endif

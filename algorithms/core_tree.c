#include "algorithms/core_tree.h"

#include "base/vector.h"

enum {
    SHARED_SUBTREES = 256
};

typedef struct {
    const bl_box_tree *tree;
    double eps2;
    size_t min_points;
    bool *is_core;
    BL_VECTOR(uint32_t) doubtful; /* a stack of lists of nodes */
    bool failed;
} counter;

/* What is known of the neighbours of every point in a box. */
typedef struct {
    size_t sure, possible; /* the possible ones are in the doubtful nodes from `first` to `end` */
    size_t first, end;
} tally;

static size_t size_of(const bl_box_tree *tree, size_t node)
{
    return tree->nodes[node].end - tree->nodes[node].first;
}

/* A node is opened only while it is wider than the box, whose own width is `width2`. */
static void weigh(counter *self, bl_box box, double width2, size_t node, tally *count)
{
    const bl_box_tree *tree = self->tree;
    bl_box other = bl_tree_box(tree, node);
    if (count->sure >= self->min_points || bl_gap2(box, other, tree->dimensions) > self->eps2)
        return;
    if (bl_span2(box, other, tree->dimensions) <= self->eps2) {
        count->sure += size_of(tree, node);
    } else if (node < tree->first_leaf && bl_span2(other, other, tree->dimensions) > width2) {
        weigh(self, box, width2, 2 * node + 1, count);
        weigh(self, box, width2, 2 * node + 2, count);
    } else {
        count->possible += size_of(tree, node);
        self->failed |= !BL_PUSH(self->doubtful, (uint32_t)node);
    }
}

/* `outer` is of a box around this one. */
static tally narrow(counter *self, bl_box box, tally outer)
{
    tally count = {.sure = outer.sure, .first = outer.end};
    self->doubtful.count = outer.end;
    double width2 = bl_span2(box, box, self->tree->dimensions);
    for (size_t i = outer.first; i < outer.end; i++)
        weigh(self, box, width2, self->doubtful.at[i], &count);
    count.end = self->doubtful.count;
    return count;
}

static bool is_open(const counter *self, tally count)
{
    return count.sure < self->min_points && count.sure + count.possible >= self->min_points;
}

static bool has_enough(counter *self, bl_box point, tally outer)
{
    const bl_box_tree *tree = self->tree;
    tally count = narrow(self, point, outer);
    for (size_t i = count.first; i < count.end && is_open(self, count); i++) {
        bl_tree_node node = tree->nodes[self->doubtful.at[i]];
        for (size_t k = node.first; k < node.end; k++)
            count.sure +=
                bl_distance2(point.low, bl_tree_item(tree, k).low, tree->dimensions) <= self->eps2;
        count.possible -= node.end - node.first;
    }
    return count.sure >= self->min_points;
}

static void settle(counter *self, size_t node, tally outer)
{
    const bl_box_tree *tree = self->tree;
    tally count = narrow(self, bl_tree_box(tree, node), outer);
    bool open = is_open(self, count);
    if (open && node < tree->first_leaf) {
        settle(self, 2 * node + 1, count);
        settle(self, 2 * node + 2, count);
        return;
    }
    for (size_t i = tree->nodes[node].first; i < tree->nodes[node].end; i++)
        self->is_core[tree->items.origin[i]] =
            open ? has_enough(self, bl_tree_item(tree, i), count) : count.sure >= self->min_points;
}

static bool settle_subtree(const bl_box_tree *tree, const bl_dbscan_options *options, bool *is_core,
                           size_t node)
{
    counter self = {
        .tree = tree, .eps2 = options->eps * options->eps, .min_points = options->min_points};
    self.is_core = is_core;
    self.failed = !BL_PUSH(self.doubtful, 0);
    settle(&self, node, (tally){.end = self.doubtful.count});
    free(self.doubtful.at);
    return !self.failed;
}

bool bl_core_tree_build(const bl_points *points, const bl_dbscan_options *options, bool *is_core,
                        bl_arena *arena, bl_box_tree *tree)
{
    if (!bl_point_tree_build(tree, points, options->threads, arena))
        return false;
    size_t level = BL_MIN(tree->first_leaf + 1, SHARED_SUBTREES);
    bool failed = false;
#pragma omp parallel for schedule(dynamic) reduction(|| : failed) num_threads(options->threads)
    for (size_t node = level - 1; node < 2 * level - 1; node++) {
        failed = !settle_subtree(tree, options, is_core, node) || failed;
    }
    /* NaN is in no bounds and at no distance. */
    double *values = tree->items.values;
    for (size_t i = 0; i < points->count * tree->dimensions; i++)
        values[i] = is_core[tree->items.origin[i / tree->dimensions]] ? values[i] : NAN;
    bl_box_tree_refit(tree);
    return !failed;
}

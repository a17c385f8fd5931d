#include "algorithms/dbscan.h"

#include "algorithms/core_tree.h"
#include "algorithms/grid.h"
#include "base/vector.h"

/* All points of a cell are neighbours. So a cell of min_points points is all core, the core points
 * of a cell share a cluster, and two cells join on their first close pair of core points. */

#define EMPTY UINT32_MAX       /* a node without core points */
#define MIXED (UINT32_MAX - 1) /* a node not known to lie in one cluster */
#define TREE_COST 200          /* of a core tree, in distances for each point */

typedef struct {
    bl_grid grid;
    bl_box_tree cores; /* empty unless it pays */
    size_t dimensions, min_points;
    double eps2;
    bool *is_core;      /* by point; valid until the cells are reordered */
    uint32_t *core_end; /* by cell: its core points come first */
    uint32_t *parent;   /* by cell: union-find */
    uint32_t *member;   /* by node: a cell in the one cluster that it holds, EMPTY or MIXED */
} clustering;

typedef struct {
    size_t first, end;
} range;

static const double *point_at(const clustering *self, size_t point)
{
    return self->grid.points.values + point * self->dimensions;
}

static bool has_enough_neighbours(const clustering *self, size_t own_cell, const double *point)
{
    const bl_grid *grid = &self->grid;
    size_t found = grid->start[own_cell + 1] - grid->start[own_cell];
    bl_tree_walk walk;
    bl_tree_walk_start(&walk, &grid->cells, point);
    for (const bl_tree_node *leaf; (leaf = bl_tree_walk_next(&walk, self->eps2));) {
        for (size_t cell = leaf->first; cell < leaf->end; cell++) {
            size_t first = grid->start[cell], end = grid->start[cell + 1];
            if (cell == own_cell ||
                (end - first > 2 && bl_gap2(walk.point, bl_tree_item(&grid->cells, cell),
                                            self->dimensions) > self->eps2))
                continue;
            for (size_t i = first; i < end; i++)
                if (bl_distance2(point, point_at(self, i), self->dimensions) <= self->eps2 &&
                    ++found >= self->min_points)
                    return true;
        }
    }
    return false;
}

static bool is_full(const clustering *self, size_t cell)
{
    return self->grid.start[cell + 1] - self->grid.start[cell] >= self->min_points;
}

/* Puts the cell's core points first and shrinks its bounds to them. */
static void keep_core(const clustering *self, size_t cell)
{
    const bl_grid *grid = &self->grid;
    self->core_end[cell] = grid->start[cell + 1];
    if (is_full(self, cell))
        return;
    double *bounds = grid->cells.items.values + cell * 2 * self->dimensions;
    bl_bounds_clear(bounds, self->dimensions);
    uint32_t end = grid->start[cell];
    for (size_t i = end; i < grid->start[cell + 1]; i++) {
        if (self->is_core[i]) {
            bl_bounds_cover(bounds, (bl_box){point_at(self, i), point_at(self, i)},
                            self->dimensions);
            bl_rows_swap(&grid->points, i, end++);
        }
    }
    self->core_end[cell] = end;
}

/* Makes one where counting neighbours one by one would cost more. `is_core` is by origin. */
static bool plant_tree(clustering *self, const bl_points *points, const bl_dbscan_options *options,
                       bool **is_core, bl_arena *arena)
{
    double doubtful = 0;
    for (size_t cell = 0; cell < self->grid.cells.count; cell++)
        doubtful += is_full(self, cell) ? 0 : self->grid.start[cell + 1] - self->grid.start[cell];
    if (doubtful * (double)self->min_points <= TREE_COST * (double)points->count)
        return true;
    *is_core = BL_NEW(arena, bool, points->count);
    return *is_core && bl_core_tree_build(points, options, *is_core, arena, &self->cores);
}

static void find_core_points(const clustering *self, const bool *known, int threads)
{
    const bl_grid *grid = &self->grid;
#pragma omp parallel for schedule(dynamic, 256) num_threads(threads)
    for (size_t cell = 0; cell < grid->cells.count; cell++)
        for (size_t i = grid->start[cell]; !is_full(self, cell) && i < grid->start[cell + 1]; i++)
            self->is_core[i] = known ? known[grid->points.origin[i]]
                                     : has_enough_neighbours(self, cell, point_at(self, i));
    for (size_t cell = 0; cell < grid->cells.count; cell++)
        keep_core(self, cell);
    bl_box_tree_refit(&grid->cells);
}

static bool any_pair_is_close(const clustering *self, range a, range b)
{
    for (size_t i = a.first; i < a.end; i++)
        for (size_t j = b.first; j < b.end; j++)
            if (bl_distance2(point_at(self, i), point_at(self, j), self->dimensions) <= self->eps2)
                return true;
    return false;
}

/* Moves the points that reach `box` to the front, and covers them with `bounds`. */
static range points_near(const clustering *self, range points, bl_box box, double *bounds)
{
    size_t end = points.first;
    bl_bounds_clear(bounds, self->dimensions);
    for (size_t i = points.first; i < points.end; i++) {
        bl_box point = {point_at(self, i), point_at(self, i)};
        if (bl_gap2(point, box, self->dimensions) <= self->eps2) {
            bl_bounds_cover(bounds, point, self->dimensions);
            bl_rows_swap(&self->grid.points, i, end++);
        }
    }
    return (range){points.first, end};
}

/* Halves the larger side, so that two dense cells that only just miss are not quadratic. */
static bool have_close_pair(const clustering *self, range a, range b, bl_box around_b)
{
    enum {
        PROBE = 8
    };
    size_t dimensions = self->dimensions;
    range some_a = {a.first, BL_MIN(a.end, a.first + PROBE)};
    range some_b = {b.first, BL_MIN(b.end, b.first + PROBE)};
    if (any_pair_is_close(self, some_a, some_b))
        return true;
    if (some_a.end == a.end && some_b.end == b.end)
        return false;
    double bounds_a[2 * BL_MAX_DIMENSIONS], bounds_b[2 * BL_MAX_DIMENSIONS];
    a = points_near(self, a, around_b, bounds_a);
    if (a.first == a.end)
        return false;
    b = points_near(self, b, bl_box_of(bounds_a, dimensions), bounds_b);
    if (a.end - a.first <= PROBE || b.end - b.first <= PROBE)
        return any_pair_is_close(self, a, b);
    bool split_a = a.end - a.first > b.end - b.first;
    range large = split_a ? a : b, small = split_a ? b : a;
    size_t middle = large.first + (large.end - large.first) / 2;
    bl_rows_select(&self->grid.points, large.first, large.end, middle,
                   bl_widest_axis(split_a ? bounds_a : bounds_b, dimensions));
    bl_box around_small = bl_box_of(split_a ? bounds_b : bounds_a, dimensions);
    return have_close_pair(self, (range){large.first, middle}, small, around_small) ||
           have_close_pair(self, (range){middle, large.end}, small, around_small);
}

static uint32_t root_of(const clustering *self, uint32_t cell)
{
    while (self->parent[cell] != cell)
        cell = self->parent[cell] = self->parent[self->parent[cell]];
    return cell;
}

static range core_of(const clustering *self, size_t cell)
{
    return (range){self->grid.start[cell], self->core_end[cell]};
}

static bool has_core(const clustering *self, size_t cell)
{
    return self->core_end[cell] > self->grid.start[cell];
}

static void join_leaves(const clustering *self, size_t a, size_t b)
{
    const bl_box_tree *tree = &self->grid.cells;
    for (uint32_t i = tree->nodes[a].first; i < tree->nodes[a].end; i++) {
        bl_box box = bl_tree_item(tree, i);
        if (!has_core(self, i) || bl_gap2(box, bl_tree_box(tree, b), self->dimensions) > self->eps2)
            continue;
        for (uint32_t j = a == b ? i + 1 : tree->nodes[b].first; j < tree->nodes[b].end; j++) {
            uint32_t p = root_of(self, i), q = root_of(self, j);
            if (p != q && has_core(self, j) &&
                bl_gap2(box, bl_tree_item(tree, j), self->dimensions) <= self->eps2 &&
                have_close_pair(self, core_of(self, j), core_of(self, i), box))
                self->parent[BL_MAX(p, q)] = BL_MIN(p, q);
        }
    }
}

static uint32_t common_member(const clustering *self, uint32_t a, uint32_t b)
{
    if (a == EMPTY || b == EMPTY)
        return BL_MIN(a, b);
    return a != MIXED && b != MIXED && root_of(self, a) == root_of(self, b) ? a : MIXED;
}

static void update_member(const clustering *self, size_t node)
{
    const bl_box_tree *tree = &self->grid.cells;
    if (self->member[node] != MIXED)
        return;
    uint32_t member = EMPTY;
    if (node < tree->first_leaf)
        member = common_member(self, self->member[2 * node + 1], self->member[2 * node + 2]);
    else
        for (uint32_t cell = tree->nodes[node].first; cell < tree->nodes[node].end; cell++)
            member = common_member(self, member, has_core(self, cell) ? cell : EMPTY);
    self->member[node] = member;
}

/* Joins the cells under two nodes of one level, skipping whole subtrees that are joined already. */
static void join_nodes(const clustering *self, size_t a, size_t b)
{
    const bl_box_tree *tree = &self->grid.cells;
    if (self->member[a] == EMPTY || self->member[b] == EMPTY ||
        common_member(self, self->member[a], self->member[b]) != MIXED ||
        bl_gap2(bl_tree_box(tree, a), bl_tree_box(tree, b), self->dimensions) > self->eps2)
        return;
    if (a >= tree->first_leaf) {
        join_leaves(self, a, b);
    } else {
        for (size_t i = 2; i >= 1; i--)
            for (size_t j = 1; j <= 2; j++)
                join_nodes(self, 2 * a + i, 2 * b + j);
    }
    update_member(self, a);
    update_member(self, b);
}

/* Bottom up. A node touches only the cells under it, so the nodes of a level need no locks. */
static void join_cells(const clustering *self, int threads)
{
    const bl_box_tree *tree = &self->grid.cells;
    for (size_t cell = 0; cell < tree->count; cell++)
        self->parent[cell] = (uint32_t)cell;
    for (size_t level = tree->first_leaf + 1; level >= 1; level /= 2) {
#pragma omp parallel for schedule(guided) num_threads(threads) if (tree->count > 2000)
        for (size_t node = level - 1; node < 2 * level - 1; node++) {
            if (node >= tree->first_leaf)
                join_leaves(self, node, node);
            else
                join_nodes(self, 2 * node + 1, 2 * node + 2);
            self->member[node] = MIXED;
            update_member(self, node);
        }
    }
    for (size_t cell = 0; cell < tree->count; cell++)
        self->parent[cell] = self->parent[self->parent[cell]]; /* parents have lower numbers */
}

static bool comes_before(const double *a, const double *b, size_t dimensions)
{
    for (size_t k = 0; k < dimensions; k++)
        if (a[k] != b[k])
            return a[k] < b[k];
    return false;
}

typedef struct {
    const double *point, *nearest;
    double reach2;
    uint32_t origin; /* of the nearest */
} search;

static inline void consider(search *best, const bl_rows *cores, range among)
{
    for (size_t i = among.first; i < among.end; i++) {
        const double *core = cores->values + i * cores->width;
        double distance2 = bl_distance2(best->point, core, cores->width);
        if (distance2 < best->reach2 ||
            (distance2 == best->reach2 &&
             (!best->nearest || comes_before(core, best->nearest, cores->width))))
            *best = (search){best->point, core, distance2, cores->origin[i]};
    }
}

/* The label of the nearest core point within eps; else 0. */
static uint32_t nearest_cluster(const clustering *self, const double *point, const uint32_t *labels)
{
    search best = {point, NULL, self->eps2, 0};
    bl_tree_walk walk;
    bl_tree_walk_start(&walk, self->cores.count ? &self->cores : &self->grid.cells, point);
    for (const bl_tree_node *leaf; (leaf = bl_tree_walk_next(&walk, best.reach2));) {
        if (self->cores.count) {
            consider(&best, &self->cores.items, (range){leaf->first, leaf->end});
            continue;
        }
        for (size_t cell = leaf->first; cell < leaf->end; cell++)
            if (bl_gap2(walk.point, bl_tree_item(walk.tree, cell), self->dimensions) <= best.reach2)
                consider(&best, &self->grid.points, core_of(self, cell));
    }
    return best.nearest ? labels[best.origin] : 0;
}

/* A label is a root cell, plus one. */
static void label_points(const clustering *self, int threads, uint32_t *labels)
{
    const bl_grid *grid = &self->grid;
#pragma omp parallel num_threads(threads)
    {
#pragma omp for schedule(dynamic, 256)
        for (size_t cell = 0; cell < grid->cells.count; cell++)
            for (size_t i = grid->start[cell]; i < self->core_end[cell]; i++)
                labels[grid->points.origin[i]] = self->parent[cell] + 1;
#pragma omp for schedule(dynamic, 256)
        for (size_t cell = 0; cell < grid->cells.count; cell++)
            for (size_t i = self->core_end[cell]; i < grid->start[cell + 1]; i++)
                labels[grid->points.origin[i]] = nearest_cluster(self, point_at(self, i), labels);
    }
}

static bool cluster(const bl_points *points, const bl_dbscan_options *options, uint32_t *labels,
                    uint32_t *cluster_count, bl_arena *arena)
{
    clustering self = {.dimensions = points->dimensions,
                       .min_points = options->min_points,
                       .eps2 = options->eps * options->eps};
    int threads = points->count > 5000 ? options->threads : 1;
    if (!bl_grid_build(&self.grid, points, options->eps, threads, labels, arena))
        return false;
    size_t cells = self.grid.cells.count;
    self.is_core = BL_NEW(arena, bool, points->count);
    self.core_end = BL_NEW(arena, uint32_t, cells);
    self.parent = BL_NEW(arena, uint32_t, cells);
    self.member = BL_NEW(arena, uint32_t, self.grid.cells.node_count);
    uint32_t *number = BL_NEW(arena, uint32_t, cells + 1);
    bool *known = NULL;
    if (arena->failed || !plant_tree(&self, points, options, &known, arena))
        return false;
    find_core_points(&self, known, threads);
    join_cells(&self, threads);
    label_points(&self, threads, labels);
    for (size_t i = 0; i < points->count; i++) {
        if (labels[i] && !number[labels[i]])
            number[labels[i]] = ++*cluster_count;
        labels[i] = number[labels[i]];
    }
    return true;
}

bool bl_dbscan(const bl_points *points, const bl_dbscan_options *options, uint32_t *labels,
               uint32_t *cluster_count)
{
    bl_arena arena = {0};
    *cluster_count = 0;
    bool done = points->count == 0 || cluster(points, options, labels, cluster_count, &arena);
    bl_arena_free(&arena);
    return done;
}

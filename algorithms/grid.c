#include "algorithms/grid.h"

#include <string.h>

#include "base/hash.h"
#include "base/vector.h"

typedef struct {
    size_t dimensions;
    double scale;            /* cells to a unit of length */
    BL_VECTOR(int64_t) keys; /* `dimensions` for each cell */
    uint32_t *slots;         /* a cell's number plus one */
    size_t capacity, count;
} cell_table;

/* Far out, rounding could put points more than eps apart into one cell. There each coordinate
 * is a cell of its own, which is slower but as exact, since neighbours are found by the tree. */
static int64_t cell_coordinate(double value, double scale)
{
    double scaled = value * scale;
    if (fabs(scaled) < 0x1p31) {
        int64_t whole = (int64_t)scaled;
        return 2 * (whole - (scaled < (double)whole));
    }
    int64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static uint32_t *slot_of(const cell_table *table, const int64_t *key)
{
    size_t dimensions = table->dimensions;
    uint64_t hash = 0;
    for (size_t k = 0; k < dimensions; k++)
        hash = hash * 0x9e3779b97f4a7c15U + (uint64_t)key[k];
    for (hash = bl_hash_add(0, hash);; hash++) {
        uint32_t *slot = &table->slots[hash & (table->capacity - 1)];
        if (!*slot)
            return slot;
        const int64_t *other = table->keys.at + (*slot - 1) * dimensions;
        int64_t difference = 0;
        for (size_t k = 0; k < dimensions; k++)
            difference |= key[k] ^ other[k];
        if (!difference)
            return slot;
    }
}

static bool grow(cell_table *table)
{
    free(table->slots);
    table->capacity = table->capacity ? table->capacity * 4 : 1024;
    table->slots = calloc(table->capacity, sizeof *table->slots);
    if (!table->slots || !BL_RESERVE(table->keys, table->capacity / 2 * table->dimensions))
        return false;
    for (size_t cell = 0; cell < table->count; cell++)
        *slot_of(table, table->keys.at + cell * table->dimensions) = (uint32_t)cell + 1;
    return true;
}

static bool assign_cells(cell_table *table, const bl_points *points, uint32_t *cell_of)
{
    size_t dimensions = table->dimensions;
    for (size_t i = 0; i < points->count; i++) {
        if (table->count >= table->capacity / 2 && !grow(table))
            return false;
        int64_t *key = table->keys.at + table->count * dimensions; /* kept if the cell is new */
        for (size_t k = 0; k < dimensions; k++)
            /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): grow made room */
            key[k] = cell_coordinate(points->coordinates[i * dimensions + k], table->scale);
        uint32_t *slot = slot_of(table, key);
        if (!*slot)
            *slot = (uint32_t)++table->count;
        cell_of[i] = *slot - 1;
    }
    return true;
}

/* Counting sort into the tree's order of cells. `next` holds each cell's size on entry. */
static void sort_points(bl_grid *grid, const bl_points *points, const uint32_t *cell_of,
                        uint32_t *next)
{
    size_t dimensions = points->dimensions;
    for (size_t cell = 0; cell < grid->cells.count; cell++) {
        uint32_t *size = &next[grid->cells.items.origin[cell]];
        grid->start[cell + 1] = grid->start[cell] + *size;
        *size = grid->start[cell];
    }
    for (size_t i = 0; i < points->count; i++) {
        uint32_t to = next[cell_of[i]]++;
        grid->points.origin[to] = (uint32_t)i;
        for (size_t k = 0; k < dimensions; k++)
            grid->points.values[to * dimensions + k] = points->coordinates[i * dimensions + k];
    }
}

bool bl_grid_build(bl_grid *grid, const bl_points *points, double eps, int threads,
                   uint32_t *scratch, bl_arena *arena)
{
    size_t dimensions = points->dimensions, width = 2 * dimensions;
    cell_table table = {.dimensions = dimensions,
                        .scale = sqrt((double)dimensions) / eps * 1.00001};
    bool assigned = assign_cells(&table, points, scratch);
    free(table.keys.at);
    free(table.slots);
    if (!assigned)
        return false;

    double *bounds = BL_NEW(arena, double, width *table.count);
    uint32_t *sizes = BL_NEW(arena, uint32_t, table.count);
    *grid = (bl_grid){
        .cells = {.items = {bounds, NULL, width}, .count = table.count, .dimensions = dimensions},
        .start = BL_NEW(arena, uint32_t, table.count + 1),
        .points = {BL_NEW(arena, double, dimensions * points->count),
                   BL_NEW(arena, uint32_t, points->count), dimensions}};
    if (arena->failed)
        return false;
    for (size_t cell = 0; cell < table.count; cell++)
        bl_bounds_clear(bounds + cell * width, dimensions);
    for (size_t i = 0; i < points->count; i++) {
        const double *point = points->coordinates + i * dimensions;
        bl_bounds_cover(bounds + scratch[i] * width, (bl_box){point, point}, dimensions);
        sizes[scratch[i]]++;
    }
    if (!bl_box_tree_build(&grid->cells, threads, arena))
        return false;
    sort_points(grid, points, scratch, sizes);
    return true;
}

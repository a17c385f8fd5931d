#include "algorithms/k_distance.h"

#include <float.h>
#include <omp.h>

#include "base/vector.h"

/* Replaces the top of a max-heap. */
static void replace_largest(double *heap, size_t size, double value)
{
    size_t at = 0;
    for (size_t child = 1; child < size; at = child, child = 2 * at + 1) {
        child += child + 1 < size && heap[child + 1] > heap[child];
        if (heap[child] <= value)
            break;
        heap[at] = heap[child];
    }
    heap[at] = value;
}

/* The point finds itself too, so `size` is k + 1. */
static double kth_distance(const bl_box_tree *tree, const double *point, double *heap, size_t size)
{
    for (size_t i = 0; i < size; i++)
        heap[i] = DBL_MAX;
    bl_tree_walk walk;
    bl_tree_walk_start(&walk, tree, point);
    /* Leaves at exactly the k-th distance change nothing, and duplicates make many of them. */
    for (const bl_tree_node *leaf; (leaf = bl_tree_walk_next(&walk, nextafter(heap[0], -1)));) {
        for (size_t i = leaf->first; i < leaf->end; i++) {
            double distance2 = bl_distance2(point, bl_tree_item(tree, i).low, tree->dimensions);
            if (distance2 < heap[0])
                replace_largest(heap, size, distance2);
        }
    }
    return sqrt(heap[0]);
}

static int decreasing(const void *a, const void *b)
{
    return BL_COMPARE(*(const double *)b, *(const double *)a);
}

static bool measure(const bl_points *points, size_t k, int threads, bl_arena *scratch,
                    const bl_curve *curve)
{
    size_t stride = k + 16; /* heaps share no cache line */
    double *heaps = BL_NEW(scratch, double, (size_t)threads *stride);
    bl_box_tree tree;
    if (!heaps || !bl_point_tree_build(&tree, points, threads, scratch))
        return false;
#pragma omp parallel for schedule(dynamic, 256) num_threads(threads) if (curve->count > 5000)
    for (size_t i = 0; i < curve->count; i++) {
        const double *point = bl_tree_item(&tree, i * points->count / curve->count).low;
        curve->distances[i] =
            kth_distance(&tree, point, heaps + (size_t)omp_get_thread_num() * stride, k + 1);
    }
    bl_sort(curve->distances, curve->count, sizeof(double), decreasing);
    return true;
}

bool bl_k_distance_curve(const bl_points *points, size_t k, size_t limit, int threads,
                         bl_arena *arena, bl_curve *curve)
{
    curve->count = points->count > k ? BL_MIN(points->count, limit) : 0;
    curve->distances = BL_NEW(arena, double, curve->count);
    bl_arena scratch = {0};
    bool done =
        curve->distances && (curve->count == 0 || measure(points, k, threads, &scratch, curve));
    bl_arena_free(&scratch);
    return done;
}

bl_knee bl_find_knee(const bl_curve *curve)
{
    size_t top = 5 * curve->count / 1000, half = 995 * curve->count / 1000 / 2;
    bl_knee found = {top, top};
    double deepest = -INFINITY;
    for (size_t i = top; half > 0 && i <= half; i++) {
        double depth = curve->distances[top] * (1 - (double)i / (double)half) - curve->distances[i];
        if (depth > deepest) {
            deepest = depth;
            found.knee = i;
        }
    }
    return found;
}

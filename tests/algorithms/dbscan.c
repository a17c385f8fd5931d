/* Grid DBSCAN and the k-distance curve, against all pairs. */
#include <string.h>

#include "algorithms/dbscan.h"
#include "algorithms/k_distance.h"
#include "algorithms/robust.h"
#include "tests/support/support.h"

enum {
    MOST = 1500
};

static double coordinates[MOST * BL_MAX_DIMENSIONS];

static double distance2(const bl_points *points, size_t a, size_t b)
{
    double sum = 0;
    for (size_t k = 0; k < points->dimensions; k++)
        sum += pow(points->coordinates[a * points->dimensions + k] -
                       points->coordinates[b * points->dimensions + k],
                   2);
    return sum;
}

static bool is_lower(const bl_points *points, size_t a, size_t b)
{
    for (size_t k = 0; k < points->dimensions; k++) {
        double p = points->coordinates[a * points->dimensions + k],
               q = points->coordinates[b * points->dimensions + k];
        if (p != q)
            return p < q;
    }
    return false;
}

static void flood(const bl_points *points, double eps2, const bool *core, size_t seed,
                  uint32_t *labels)
{
    static size_t stack[MOST];
    labels[stack[0] = seed] = (uint32_t)seed + 1;
    for (size_t depth = 1; depth > 0;)
        for (size_t from = stack[--depth], j = 0; j < points->count; j++)
            if (core[j] && !labels[j] && distance2(points, from, j) <= eps2)
                labels[stack[depth++] = j] = (uint32_t)seed + 1;
}

static void all_pairs(const bl_points *points, double eps, size_t min_points, uint32_t *labels)
{
    bool core[MOST];
    uint32_t number[MOST + 1] = {0}, used = 0;
    size_t count = points->count;
    for (size_t i = 0; i < count; i++) {
        size_t neighbours = labels[i] = 0;
        for (size_t j = 0; j < count; j++)
            neighbours += distance2(points, i, j) <= eps * eps;
        core[i] = neighbours >= min_points;
    }
    for (size_t i = 0; i < count; i++)
        if (core[i] && !labels[i])
            flood(points, eps * eps, core, i, labels);
    for (size_t i = 0; i < count; i++) {
        size_t best = count;
        for (size_t j = 0; j < count && !core[i]; j++) {
            double own = distance2(points, i, j),
                   nearest = best < count ? distance2(points, i, best) : INFINITY;
            if (core[j] && own <= eps * eps &&
                (own < nearest || (own == nearest && is_lower(points, j, best))))
                best = j;
        }
        labels[i] = best < count ? labels[best] : labels[i];
    }
    for (size_t i = 0; i < count; i++) {
        number[labels[i]] = labels[i] && !number[labels[i]] ? ++used : number[labels[i]];
        labels[i] = number[labels[i]];
    }
}

/* Returns how many clusters there are. */
static uint32_t compare(const bl_points *points, double eps, size_t min_points)
{
    uint32_t expected[MOST], labels[MOST], clusters = 0;
    all_pairs(points, eps, min_points, expected);
    for (int threads = 1; threads <= 3; threads += 2) {
        assert_true(
            bl_dbscan(points, &(bl_dbscan_options){eps, min_points, threads}, labels, &clusters));
        assert_memory_equal(labels, expected, points->count * sizeof *labels);
    }
    return clusters;
}

/* Blobs of different density, noise, and repeated points. */
static bl_points blobs(uint64_t *random, size_t count, size_t dimensions)
{
    double centres[6][BL_MAX_DIMENSIONS];
    for (size_t i = 0; i < 6 * (size_t)BL_MAX_DIMENSIONS; i++)
        centres[i % 6][i / 6] = random_uniform(random);
    for (size_t i = 0; i < count; i++) {
        size_t blob = random_next(random) % 8;
        for (size_t k = 0; k < dimensions; k++)
            coordinates[i * dimensions + k] =
                blob < 6
                    ? centres[blob][k] + 0.004 * (double)(1 + blob * blob) * random_normal(random)
                : blob == 6 || i == 0 ? random_uniform(random)
                                      : coordinates[(i - 1) * dimensions + k];
    }
    return (bl_points){coordinates, count, dimensions};
}

static void blobs_in_every_dimension(void **state)
{
    (void)state;
    uint64_t random = 1;
    size_t structured = 0;
    for (size_t round = 0; round < 96; round++) {
        bl_points points =
            blobs(&random, round < 8 ? MOST : random_next(&random) % 400, 1 + round % 8);
        structured += compare(&points, 0.003 * pow(60, random_uniform(&random)),
                              1 + random_next(&random) % 20) > 1;
    }
    assert_true(structured > 48);
}

static void ties_at_exactly_eps(void **state)
{
    (void)state;
    uint64_t random = 2;
    for (size_t round = 0; round < 160; round++) {
        bl_points points = {coordinates, 20 + random_next(&random) % 200, 1 + round % 8};
        uint64_t side = 2 + (uint64_t)pow(600, 1.0 / (double)points.dimensions);
        double step = round % 3 ? 1 : 0.1, offset = round % 5 ? 0 : -1e6;
        for (size_t i = 0; i < points.count * points.dimensions; i++)
            coordinates[i] = offset + step * (double)(random_next(&random) % side);
        compare(&points, step * (double)(1 + random_next(&random) % 3),
                1 + random_next(&random) % 7);
    }
}

/* These take the path of the core tree. Every other round is on a lattice, for ties. */
static void hundreds_of_min_points(void **state)
{
    (void)state;
    uint64_t random = 5;
    size_t clustered = 0;
    for (size_t round = 0; round < 32; round++) {
        bl_points points = {coordinates, 900, 1 + round / 2 % 8};
        for (size_t i = 0; i < points.count * points.dimensions; i++) {
            double value = 3 * random_normal(&random);
            coordinates[i] = round % 2 ? value : floor(value);
        }
        double eps = round < 2 ? 1 : floor(3 * sqrt((double)points.dimensions - 0.5));
        clustered += compare(&points, eps, 210 + random_next(&random) % 60) > 0;
    }
    assert_true(clustered > 16);
}

/* Their cells lie (2, 2, 0, 0) apart, which a search by too short a radius misses. */
static void neighbours_two_cells_apart(void **state)
{
    (void)state;
    double values[11][4] = {{0}};
    for (int i = 0; i < 10; i++) {
        double base = i < 5 ? 10.9 : 12.05;
        memcpy(values[i + 1], (double[]){base + 0.01 * (i % 5), base, 0.5, 0.5}, sizeof values[0]);
    }
    assert_int_equal(compare(&(bl_points){(double *)values, 11, 4}, 2, 10), 1);
}

static void extreme_scales(void **state)
{
    (void)state;
    uint64_t random = 3;
    bl_points points = blobs(&random, 300, 2);
    coordinates[0] = 1e150;
    coordinates[3] = -1e150;
    assert_true(compare(&points, 0.02, 4) > 1);
    assert_true(compare(&points, 1e-100, 2) > 1);
    assert_int_equal(compare(&points, 1e152, 2), 1);
}

static void k_distances_are_exact(void **state)
{
    (void)state;
    uint64_t random = 4;
    for (size_t round = 0; round < 24; round++) {
        bl_points points = blobs(&random, 40 + random_next(&random) % 300, 1 + round % 8);
        size_t k = 1 + random_next(&random) % 30;
        double expected[MOST], row[MOST];
        for (size_t i = 0; i < points.count; i++) {
            for (size_t j = 0; j < points.count; j++)
                row[j] = distance2(&points, i, j);
            bl_sort_reals(row, points.count);
            expected[i] = sqrt(row[k]);
        }
        bl_sort_reals(expected, points.count);
        bl_arena arena = {0};
        bl_curve curve;
        assert_true(bl_k_distance_curve(&points, k, MOST, 2, &arena, &curve));
        assert_int_equal(curve.count, points.count);
        for (size_t i = 0; i < curve.count; i++)
            assert_near(curve.distances[i], expected[curve.count - 1 - i], 1e-14);
        bl_arena_free(&arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blobs_in_every_dimension),   cmocka_unit_test(ties_at_exactly_eps),
        cmocka_unit_test(neighbours_two_cells_apart), cmocka_unit_test(extreme_scales),
        cmocka_unit_test(hundreds_of_min_points),     cmocka_unit_test(k_distances_are_exact)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

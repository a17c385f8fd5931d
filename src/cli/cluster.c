#include <omp.h>
#include <stdio.h>

#include "algorithms/dbscan.h"
#include "cli/cli.h"
#include "read/points.h"

enum {
    EPS = 256,
    MIN_POINTS,
    THREADS
};

static bl_status take_option(void *context, int option, const char *value, bl_error *error)
{
    bl_dbscan_options *options = context;
    if (option == EPS)
        return bl_value_positive("--eps", value, &options->eps, error);
    if (option == MIN_POINTS)
        return bl_value_size("--min-points", value, 1, &options->min_points, error);
    return bl_value_threads("--threads", value, &options->threads, error);
}

static bl_status run(invocation *call)
{
    static const struct option options[] = {{"eps", required_argument, NULL, EPS},
                                            {"min-points", required_argument, NULL, MIN_POINTS},
                                            {"threads", required_argument, NULL, THREADS},
                                            {0}};
    bl_dbscan_options dbscan = {.threads = omp_get_max_threads()};
    BL_TRY(parse_options(call, options, take_option, &dbscan));
    BL_TRY(expect_words(call, 1, 1, "a file of points"));
    if (dbscan.eps == 0 || dbscan.min_points == 0)
        return BL_FAIL(&call->error, BL_BAD_USAGE, "give --eps and --min-points");
    bl_point_table table = {0};
    BL_TRY(bl_read_points(call->words[0], &table, &call->error));
    bl_points points = {table.coordinates.at, table.count, table.dimensions};
    uint32_t *labels = calloc(table.count, sizeof *labels), clusters = 0;
    bool fits = labels && bl_dbscan(&points, &dbscan, labels, &clusters);
    for (size_t i = 0; i < table.count && fits; i++)
        printf("%u\n", labels[i]);
    free(labels);
    free(table.coordinates.at);
    return fits ? BL_OK : BL_NO_MEMORY;
}

const command cluster_command = {
    "cluster", "run DBSCAN on a table of points",
    "Usage: burstline cluster POINTS.csv --eps E --min-points K [--threads N]\n\n"
    "Exact DBSCAN on points with 1 to 8 coordinates, one to a row, without rescaling. Prints one "
    "label\n"
    "for each point: 0 for noise, then 1, 2... in order of first appearance.\n\n"
    "  --eps E          neighbours lie at this distance or closer\n"
    "  --min-points K   a core point has K neighbours, itself included\n"
    "  --threads N      default: all processors\n\n"
    "Example:\n"
    "  burstline cluster points.csv --eps 0.01 --min-points 10 > labels.txt\n",
    NULL, run};

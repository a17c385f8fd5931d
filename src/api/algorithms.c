#include <omp.h>

#include "algorithms/align.h"
#include "algorithms/dbscan.h"
#include "burstline.h"

burstline_status burstline_dbscan(const double *coordinates, size_t count, size_t dimensions,
                                  double eps, size_t min_points, int threads, uint32_t *labels)
{
    if (count > INT32_MAX || dimensions < 1 || dimensions > BL_MAX_DIMENSIONS || !(eps > 0) ||
        isinf(eps) || min_points < 1 || threads < 0)
        return BURSTLINE_BAD_USAGE;
    for (size_t i = 0; i < count * dimensions; i++)
        if (!isfinite(coordinates[i]))
            return BURSTLINE_BAD_USAGE;
    bl_points points = {coordinates, count, dimensions};
    bl_dbscan_options options = {eps, min_points, threads ? threads : omp_get_max_threads()};
    uint32_t clusters = 0;
    return bl_dbscan(&points, &options, labels, &clusters) ? BURSTLINE_OK : BURSTLINE_NO_MEMORY;
}

static bool is_valid(const bl_sequences *sequences)
{
    bool valid = sequences->starts[0] == 0 && sequences->starts[sequences->rows] <= INT32_MAX &&
                 sequences->alphabet <= INT32_MAX;
    for (size_t r = 0; r < sequences->rows && valid; r++)
        valid = sequences->starts[r] <= sequences->starts[r + 1];
    for (size_t i = 0; valid && i < sequences->starts[sequences->rows]; i++)
        valid = sequences->symbols[i] < sequences->alphabet;
    for (size_t c = 0; c < sequences->alphabet && sequences->weights && valid; c++)
        valid = sequences->weights[c] >= 0 && isfinite(sequences->weights[c]);
    return valid;
}

burstline_status burstline_align(const uint32_t *symbols, const size_t *starts, size_t rows,
                                 size_t alphabet, const double *weights, int threads,
                                 uint32_t *columns, double *score)
{
    bl_sequences sequences = {symbols, starts, rows, alphabet, weights};
    if (threads < 0 || !is_valid(&sequences))
        return BURSTLINE_BAD_USAGE;
    bl_align_options options = {.threads = threads ? threads : omp_get_max_threads()};
    size_t width = 0;
    return bl_align(&sequences, &options, columns, &width) &&
                   bl_sequence_score(&sequences, columns, NULL, score)
               ? BURSTLINE_OK
               : BURSTLINE_NO_MEMORY;
}

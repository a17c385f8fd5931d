#include "analysis/structure/census.h"

void bl_work_add(bl_work_sums *sums, const bl_burst_points *bursts, size_t point)
{
    double work = bursts->work[point];
    *sums = bl_work_merged(*sums, (bl_work_sums){1, bursts->busy[point], work, work * work});
}

bl_work_sums bl_work_merged(bl_work_sums a, bl_work_sums b)
{
    return (bl_work_sums){a.count + b.count, a.time + b.time, a.work + b.work, a.work2 + b.work2};
}

double bl_work_mean(bl_work_sums sums)
{
    return sums.count > 0 ? sums.work / sums.count : 0;
}

double bl_work_deviation(bl_work_sums sums)
{
    double mean = bl_work_mean(sums);
    return sums.count > 0 ? sqrt(fmax(sums.work2 / sums.count - mean * mean, 0)) : 0;
}

static void sort_by_column(const bl_aligner *aligner, const bl_partition *partition,
                           const bl_census *census, size_t *column_rows)
{
    const bl_burst_points *bursts = aligner->bursts;
    uint32_t *next = census->column_starts + 1;
    for (size_t p = 0; p < bursts->points.count; p++)
        next[partition->positions[p] + 1]++;
    for (size_t column = 0; column < partition->width; column++)
        next[column + 1] += next[column];
    for (size_t row = 0; row < bursts->peers->row_count; row++) {
        size_t rows = aligner->rows_of_role[aligner->by_role ? bursts->peers->rows[row].role : 0];
        for (size_t p = bursts->starts[row]; p < bursts->starts[row + 1]; p++) {
            census->by_column[next[partition->positions[p]]++] = (uint32_t)p;
            column_rows[partition->positions[p]] = rows;
            bl_work_add(&census->clusters[partition->labels[p]].sums, bursts, p);
        }
    }
}

bl_status bl_take_census(const bl_aligner *aligner, const bl_partition *partition, bl_arena *arena,
                         bl_census *census)
{
    *census = (bl_census){.clusters = BL_NEW(arena, bl_census_entry, partition->alphabet),
                          .by_column = BL_NEW(arena, uint32_t, aligner->bursts->points.count),
                          .column_starts = BL_NEW(arena, uint32_t, partition->width + 2)};
    size_t *column_rows = BL_NEW(arena, size_t, partition->width);
    size_t *last_column = BL_NEW(arena, size_t, partition->alphabet); /* plus one */
    BL_NEED(!arena->failed);
    sort_by_column(aligner, partition, census, column_rows);
    for (size_t column = 0; column < partition->width; column++) {
        for (size_t i = census->column_starts[column]; i < census->column_starts[column + 1]; i++) {
            uint32_t label = partition->labels[census->by_column[i]];
            if (last_column[label] != column + 1) {
                last_column[label] = column + 1;
                census->clusters[label].columns++;
                census->clusters[label].places += column_rows[column];
            }
        }
    }
    double time = 0;
    for (size_t label = 0; label < partition->alphabet; label++) {
        bl_census_entry *entry = &census->clusters[label];
        entry->score = entry->places ? entry->sums.count / (double)entry->places : 0;
        census->score += label ? entry->score * entry->sums.time : 0;
        time += entry->sums.time;
    }
    census->score = time > 0 ? census->score / time : 0;
    return BL_OK;
}

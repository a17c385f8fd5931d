#include "analysis/structure/refine.h"

enum {
    MOST_CLUSTERS = 4096 /* all pairs are tried; more than these are no phases anyway */
};

typedef struct {
    double centre[BL_MAX_DIMENSIONS];
    uint64_t place; /* the commonest closer, by Boyer and Moore's vote */
    size_t lead;
    bl_work_sums sums;
    uint32_t host;
} summary;

static void summarise(const bl_burst_points *bursts, const bl_census *census,
                      const bl_partition *partition, summary *clusters)
{
    size_t dimensions = bursts->points.dimensions;
    for (size_t p = 0; p < bursts->points.count; p++) {
        summary *own = &clusters[partition->labels[p]];
        own->sums = census->clusters[partition->labels[p]].sums;
        for (size_t k = 0; k < dimensions; k++)
            own->centre[k] += bursts->points.coordinates[p * dimensions + k] / own->sums.count;
        own->place = own->lead == 0 ? bursts->bursts[p]->closer : own->place;
        own->lead += own->place == bursts->bursts[p]->closer ? 1 : SIZE_MAX;
    }
}

/* The nearest larger cluster that would stay tight, or 0. */
static uint32_t find_host(const bl_burst_points *bursts, const summary *clusters, size_t alphabet,
                          uint32_t guest, double eps)
{
    uint32_t host = 0;
    double nearest = eps * eps;
    for (uint32_t label = 1; label < alphabet; label++) {
        const summary *own = &clusters[label];
        double distance =
            bl_distance2(own->centre, clusters[guest].centre, bursts->points.dimensions);
        if (own->place == clusters[guest].place && own->sums.time > clusters[guest].sums.time &&
            own->host == 0 && distance <= nearest &&
            bl_work_deviation(bl_work_merged(own->sums, clusters[guest].sums)) <=
                bl_tight_limit(bursts)) {
            host = label;
            nearest = distance;
        }
    }
    return host;
}

bl_status bl_merge_by_places(const bl_burst_points *bursts, const bl_census *census, double eps,
                             bl_partition *partition, bool *changed)
{
    *changed = false;
    if (partition->alphabet > MOST_CLUSTERS)
        return BL_OK;
    summary *clusters = calloc(partition->alphabet, sizeof *clusters);
    BL_NEED(clusters);
    summarise(bursts, census, partition, clusters);
    for (uint32_t guest = 1; guest < partition->alphabet; guest++) {
        if (census->clusters[guest].score >= BL_SPMD_SCORE)
            continue;
        uint32_t host = clusters[guest].host =
            find_host(bursts, clusters, partition->alphabet, guest, eps);
        if (host != 0)
            clusters[host].sums = bl_work_merged(clusters[host].sums, clusters[guest].sums);
        *changed |= host != 0;
    }
    for (size_t p = 0; p < bursts->points.count; p++)
        while (clusters[partition->labels[p]].host != 0)
            partition->labels[p] = clusters[partition->labels[p]].host;
    free(clusters);
    return BL_OK;
}

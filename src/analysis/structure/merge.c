#include "analysis/structure/refine.h"
#include "base/index.h"

#define FARTHEST_MERGE 0.5 /* between the mean ln(work) of two clusters */

/* Bursts of `guest` that stand in columns where `host` is the commonest cluster. */
typedef struct {
    uint32_t guest, host;
    size_t bursts;
} sharing;

typedef struct {
    const bl_burst_points *bursts;
    const bl_census *census;
    bl_partition *partition;
    uint32_t *host_of; /* by column; 0 where all is noise */
    uint32_t *parent;  /* by cluster: union-find */
    bl_work_sums *sums;
    bl_index index;
    BL_VECTOR(sharing) sharings;
} merger;

static bl_status find_hosts(merger *self, uint32_t *tally)
{
    const bl_census *census = self->census;
    const uint32_t *labels = self->partition->labels;
    for (size_t column = 0; column < self->partition->width; column++) {
        const uint32_t *first = census->by_column + census->column_starts[column];
        const uint32_t *end = census->by_column + census->column_starts[column + 1];
        uint32_t host = 0;
        for (const uint32_t *p = first; p < end; p++)
            if (labels[*p] != 0 && ++tally[labels[*p]] > tally[host])
                host = labels[*p];
        self->host_of[column] = host;
        for (const uint32_t *p = first; p < end; p++) {
            uint32_t guest = labels[*p], number = 0;
            if (guest != host && tally[guest] > 0) {
                BL_NEED(bl_index_add(&self->index, (uint64_t)guest << 32 | host, &number));
                if (number >= self->sharings.count)
                    BL_NEED(BL_PUSH(self->sharings, (sharing){guest, host, 0}));
                self->sharings.at[number].bursts += tally[guest];
            }
            tally[guest] = 0;
        }
    }
    return BL_OK;
}

static uint32_t root_of(const merger *self, uint32_t label)
{
    while (self->parent[label] != label)
        label = self->parent[label] = self->parent[self->parent[label]];
    return label;
}

static int most_shared_first(const void *left, const void *right)
{
    const sharing *a = left, *b = right;
    if (a->bursts != b->bursts)
        return BL_COMPARE(b->bursts, a->bursts);
    return a->guest != b->guest ? BL_COMPARE(a->guest, b->guest) : BL_COMPARE(a->host, b->host);
}

static void merge_clusters(merger *self)
{
    BL_SORT(self->sharings, most_shared_first);
    BL_EACH(const sharing, shared, self->sharings) {
        uint32_t a = root_of(self, shared->guest), b = root_of(self, shared->host);
        bl_work_sums both = bl_work_merged(self->sums[a], self->sums[b]);
        double limit =
            BL_MAX(bl_tight_limit(self->bursts), 1.05 * bl_work_deviation(self->sums[b]));
        if (a != b &&
            (double)shared->bursts >= 0.4 * self->census->clusters[shared->guest].sums.count &&
            fabs(bl_work_mean(self->sums[a]) - bl_work_mean(self->sums[b])) <= FARTHEST_MERGE &&
            bl_work_deviation(both) <= limit) {
            self->parent[a] = b;
            self->sums[b] = both;
        }
    }
}

/* A stall stays noise: it lies far from its column's cluster in work, or in some other feature. */
static bool lies_near(const merger *self, size_t point, uint32_t cluster, const double *bounds)
{
    size_t dimensions = self->bursts->points.dimensions;
    const double *coordinates = self->bursts->points.coordinates + point * dimensions;
    const double *box = bounds + (size_t)cluster * 2 * dimensions;
    for (size_t k = 0; k < dimensions; k++) {
        double margin =
            BL_MAX(box[dimensions + k] - box[k], 0.1 * self->bursts->features[k].factor);
        if (coordinates[k] < box[k] - margin || coordinates[k] > box[dimensions + k] + margin)
            return false;
    }
    bl_work_sums sums = self->sums[cluster];
    return fabs(self->bursts->work[point] - bl_work_mean(sums)) <=
           BL_MAX(2 * bl_tight_limit(self->bursts), 5 * bl_work_deviation(sums));
}

static bl_status merge(merger *self, bool *changed, bl_arena *arena)
{
    size_t alphabet = self->partition->alphabet, dimensions = self->bursts->points.dimensions;
    uint32_t *labels = self->partition->labels, *tally = BL_NEW(arena, uint32_t, alphabet);
    double *bounds = BL_NEW(arena, double, alphabet * 2 * dimensions);
    self->host_of = BL_NEW(arena, uint32_t, self->partition->width);
    self->parent = BL_NEW(arena, uint32_t, alphabet);
    self->sums = BL_NEW(arena, bl_work_sums, alphabet);
    BL_NEED(!arena->failed);
    for (uint32_t label = 0; label < alphabet; label++) {
        self->parent[label] = label;
        self->sums[label] = self->census->clusters[label].sums;
        bl_bounds_clear(bounds + (size_t)label * 2 * dimensions, dimensions);
    }
    BL_TRY(find_hosts(self, tally));
    merge_clusters(self);
    *changed = false;
    for (size_t p = 0; p < self->bursts->points.count; p++) {
        const double *point = self->bursts->points.coordinates + p * dimensions;
        *changed |= root_of(self, labels[p]) != labels[p];
        labels[p] = root_of(self, labels[p]);
        bl_bounds_cover(bounds + (size_t)labels[p] * 2 * dimensions, (bl_box){point, point},
                        dimensions);
    }
    for (size_t p = 0; p < self->bursts->points.count; p++) {
        uint32_t host = root_of(self, self->host_of[self->partition->positions[p]]);
        if (labels[p] == 0 && host != 0 && lies_near(self, p, host, bounds)) {
            labels[p] = host;
            *changed = true;
        }
    }
    return BL_OK;
}

bl_status bl_merge_by_columns(const bl_burst_points *bursts, const bl_census *census,
                              bl_partition *partition, bool *changed)
{
    merger self = {.bursts = bursts, .census = census, .partition = partition};
    bl_arena arena = {0};
    bl_status status = merge(&self, changed, &arena);
    bl_arena_free(&arena);
    bl_index_free(&self.index);
    free(self.sharings.at);
    return status;
}

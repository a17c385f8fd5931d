#include "algorithms/change_points.h"

#include <math.h>
#include <string.h>

#include "algorithms/robust.h"
#include "base/arena.h"
#include "base/vector.h"

typedef struct {
    const double *values;
    const bl_change_options *options;
    double *sums; /* of the series without spikes, before each place */
    double *scratch;
    double noise;
    bool *begins;
} series;

static double median_of(const series *self, size_t first, size_t end)
{
    memcpy(self->scratch, self->values + first, (end - first) * sizeof(double));
    return bl_median(self->scratch, end - first);
}

/* How clearly the mean of [from, to) differs from the rest of [first, end), in standard errors of
 * a series with unit noise. */
static double contrast(const series *self, size_t first, size_t end, size_t from, size_t to)
{
    double inside = self->sums[to] - self->sums[from], all = self->sums[end] - self->sums[first];
    double n = (double)(to - from), m = (double)(end - first) - n;
    return fabs(inside / n - (all - inside) / m) * sqrt(n * m / (n + m));
}

static void split(const series *self, size_t first, size_t end)
{
    size_t shortest = self->options->shortest, best_from = 0, best_to = 0;
    double best = self->options->least_z * self->noise;
    for (size_t from = first + shortest; from + shortest <= end; from++) {
        /* Stretches that end early are tried at growing lengths; the recursion finds their end. */
        for (size_t length = shortest;; length += length / 8 + 1) {
            size_t to = from + length + shortest <= end ? from + length : end;
            double z = contrast(self, first, end, from, to);
            if (z > best) {
                best = z;
                best_from = from;
                best_to = to;
            }
            if (to == end)
                break;
        }
    }
    if (best_to == 0)
        return;
    self->begins[best_from] = true;
    split(self, first, best_from);
    split(self, best_from, end);
}

/* Drops the changes between segments whose medians are too close. */
static void prune(const series *self, size_t count)
{
    for (size_t first = 0, middle = 1; middle < count; middle++) {
        if (!self->begins[middle])
            continue;
        size_t end = middle + 1;
        while (end < count && !self->begins[end])
            end++;
        double shift = fabs(median_of(self, first, middle) - median_of(self, middle, end));
        double error =
            self->noise * sqrt(1.0 / (double)(middle - first) + 1.0 / (double)(end - middle));
        self->begins[middle] =
            shift >= self->options->least_shift && shift >= error * self->options->least_z / 2;
        first = self->begins[middle] ? middle : first;
    }
}

bool bl_change_points(const double *values, size_t count, const bl_change_options *options,
                      bool *begins)
{
    memset(begins, 0, count * sizeof *begins);
    if (count < 2 * options->shortest || count < 2)
        return true;
    bl_arena arena = {0};
    series self = {.values = values,
                   .options = options,
                   .sums = BL_NEW(&arena, double, count + 1),
                   .scratch = BL_NEW(&arena, double, count),
                   .begins = begins};
    bool fits = self.sums && self.scratch;
    if (fits) {
        for (size_t i = 1; i < count; i++)
            self.scratch[i - 1] = values[i] - values[i - 1];
        self.noise = BL_MAX(bl_robust_deviation(self.scratch, count - 1, 0) / M_SQRT2,
                            options->least_shift / 20);
        for (size_t i = 0; i < count; i++) {
            size_t first = i < 2 ? 0 : BL_MIN(i - 2, count - BL_MIN(count, 5));
            double level = median_of(&self, first, BL_MIN(first + 5, count));
            bool spike = fabs(values[i] - level) > 3 * self.noise;
            self.sums[i + 1] = self.sums[i] + (spike ? level : values[i]);
        }
        split(&self, 0, count);
        prune(&self, count);
    }
    bl_arena_free(&arena);
    return fits;
}

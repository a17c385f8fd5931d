#include "algorithms/robust.h"

#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "base/vector.h"

double bl_select(double *values, size_t count, size_t place)
{
    return place < count ? gsl_stats_select(values, 1, count, place) : NAN;
}

double bl_median(double *values, size_t count)
{
    return count ? gsl_stats_median(values, 1, count) : NAN;
}

double bl_robust_deviation(double *values, size_t count, double centre)
{
    for (size_t i = 0; i < count; i++)
        values[i] = fabs(values[i] - centre);
    return 1.4826 * bl_median(values, count);
}

static int by_value(const void *left, const void *right)
{
    const bl_weighted *a = left, *b = right;
    return a->value != b->value ? BL_COMPARE(a->value, b->value) : BL_COMPARE(a->weight, b->weight);
}

double bl_weighted_median(bl_weighted *samples, size_t count)
{
    if (count == 0)
        return NAN;
    bl_sort(samples, count, sizeof *samples, by_value);
    double half = 0;
    for (size_t i = 0; i < count; i++)
        half += samples[i].weight / 2;
    double middle = samples[0].weight / 2;
    for (size_t i = 1; i < count; i++) {
        double next = middle + (samples[i - 1].weight + samples[i].weight) / 2;
        if (next >= half)
            return samples[i - 1].value +
                   (samples[i].value - samples[i - 1].value) * (half - middle) / (next - middle);
        middle = next;
    }
    return samples[count - 1].value;
}

void bl_sort_reals(double *values, size_t count)
{
    gsl_sort(values, 1, count);
}

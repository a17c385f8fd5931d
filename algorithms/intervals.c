#include "algorithms/intervals.h"

static int by_begin(const void *a, const void *b)
{
    return BL_COMPARE(((const bl_interval *)a)->begin, ((const bl_interval *)b)->begin);
}

int64_t bl_intervals_merge(bl_intervals *set)
{
    BL_SORT(*set, by_begin);
    size_t kept = 0;
    int64_t length = 0;
    for (size_t i = 0; i < set->count; i++) {
        bl_interval next = set->at[i];
        if (kept == 0 || next.begin > set->at[kept - 1].end) {
            set->at[kept++] = next;
            length += next.end - next.begin;
        } else if (next.end > set->at[kept - 1].end) {
            length += next.end - set->at[kept - 1].end;
            set->at[kept - 1].end = next.end;
        }
    }
    set->count = kept;
    return length;
}

int64_t bl_intervals_within(const bl_intervals *set, bl_interval window)
{
    size_t first = 0, end = set->count;
    while (first < end) {
        size_t middle = first + (end - first) / 2;
        if (set->at[middle].end <= window.begin)
            first = middle + 1;
        else
            end = middle;
    }
    int64_t length = 0;
    for (size_t i = first; i < set->count && set->at[i].begin < window.end; i++)
        length += BL_MIN(set->at[i].end, window.end) - BL_MAX(set->at[i].begin, window.begin);
    return length;
}

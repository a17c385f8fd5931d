#include "model/rank.h"

#include <string.h>

#include "model/times.h"

bl_rank *bl_rank_new(void)
{
    bl_rank *rank = calloc(1, sizeof *rank);
    if (rank) {
        rank->id = rank->world_size = rank->stage = rank->device = BL_NONE;
        rank->measures.totals = bl_times_unknown(BL_NONE, BL_NONE);
    }
    return rank;
}

void bl_rank_free(bl_rank *rank)
{
    if (!rank)
        return;
    BL_EACH(bl_timeline_block, block, rank->measures.timeline)
        free(block->bytes);
#define RELEASE(vector) free(rank->vector.at);
    BL_EVENT_VECTORS(RELEASE)
#undef RELEASE
    free(rank->groups.at);
    free(rank->platform.at);
    free(rank->collection.at);
    bl_columns_free(&rank->span_metrics);
    bl_columns_free(&rank->counters);
    free(rank);
}

static bool append_columns(bl_columns *columns, size_t rows, const bl_columns *later)
{
    BL_EACH(const bl_column, from, *later) {
        bl_column *to = bl_columns_add(columns, from->name);
        if (!to)
            return false;
        to->label = from->label;
        to->code = from->code;
        for (size_t i = 0; i < from->values.count; i++)
            if (!bl_column_set(to, rows + i, from->values.at[i]))
                return false;
    }
    return true;
}

static void shift_references(const bl_rank *rank, bl_rank *later)
{
    int32_t steps = (int32_t)rank->steps.count;
    BL_EACH(bl_burst, burst, later->bursts)
        burst->step += burst->step == BL_NONE ? 0 : steps;
    BL_EACH(bl_call, call, later->calls)
        call->step += call->step == BL_NONE ? 0 : steps;
    BL_EACH(bl_timeline_block, block, later->measures.timeline)
        block->first_name += (uint32_t)rank->measures.timeline_names.count;
}

static void move_items(void *to, size_t *to_count, const void *from, size_t *from_count,
                       size_t size)
{
    if (*from_count > 0)
        memcpy((char *)to + *to_count * size, from, *from_count * size);
    *to_count += *from_count;
    *from_count = 0;
}

bool bl_rank_append(bl_rank *rank, bl_rank *later)
{
    if (!append_columns(&rank->counters, rank->bursts.count, &later->counters) ||
        !append_columns(&rank->span_metrics, rank->spans.count, &later->span_metrics))
        return false;
    shift_references(rank, later);
#define MOVE(vector)                                                                               \
    if (!BL_RESERVE(rank->vector, rank->vector.count + later->vector.count))                       \
        return false;                                                                              \
    move_items(rank->vector.at, &rank->vector.count, later->vector.at, &later->vector.count,       \
               sizeof *rank->vector.at);
    BL_EVENT_VECTORS(MOVE)
#undef MOVE
    bl_times *sum = &rank->measures.totals;
    const bl_times *more = &later->measures.totals;
    sum->span = bl_add_known(sum->span, more->span);
    sum->compute = bl_add_known(sum->compute, more->compute);
    sum->communication = bl_add_known(sum->communication, more->communication);
    sum->exposed = bl_add_known(sum->exposed, more->exposed);
    sum->idle = bl_add_known(sum->idle, more->idle);
    rank->measures.spans_left_out += later->measures.spans_left_out;
    rank->measures.by_step |= later->measures.by_step;
    rank->cut_short |= later->cut_short;
    rank->incomplete |= later->incomplete;
    return true;
}

static void cover(bl_ns *begin, bl_ns *end, bl_ns from, bl_ns to)
{
    if (from != BL_UNKNOWN) {
        *begin = BL_MIN(*begin, from);
        *end = BL_MAX(*end, to);
    }
}

bool bl_rank_extent(const bl_rank *rank, bl_ns *begin, bl_ns *end)
{
    *begin = INT64_MAX;
    *end = INT64_MIN;
    BL_EACH(const bl_burst, burst, rank->bursts)
        cover(begin, end, burst->begin, burst->end);
    BL_EACH(const bl_span, span, rank->spans)
        cover(begin, end, span->begin, span->end);
    BL_EACH(const bl_call, call, rank->calls)
        cover(begin, end, call->begin, call->end);
    BL_EACH(const bl_step, step, rank->steps)
        cover(begin, end, step->begin, step->end);
    return *begin <= *end;
}

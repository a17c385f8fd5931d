/* One time axis for tables whose times count from the start of the run, from the start of each
 * step, or from nowhere. */
#include <string.h>

#include "algorithms/intervals.h"
#include "read/table/table.h"

static int by_time(const void *left, const void *right)
{
    const bl_table_row *a = left, *b = right;
    if (a->begin != b->begin)
        return BL_COMPARE(a->begin, b->begin);
    if ((a->begin == a->end) !=
        (b->begin == b->end)) /* an instant is over before the next begins */
        return a->begin == a->end ? -1 : 1;
    if (a->end != b->end)
        return BL_COMPARE(b->end, a->end);
    if (a->meaning.role != b->meaning.role)
        return BL_COMPARE(a->meaning.role, b->meaning.role);
    if (a->name != b->name)
        return bl_name_compare(a->name, b->name);
    if (a->thread != b->thread)
        return bl_name_compare(a->thread, b->thread);
    return a->peer != b->peer ? BL_COMPARE(a->peer, b->peer) : BL_COMPARE(a->serial, b->serial);
}

static int by_step(const void *left, const void *right)
{
    const bl_table_row *a = left, *b = right;
    return a->step != b->step ? BL_COMPARE(a->step, b->step) : BL_COMPARE(a->serial, b->serial);
}

static bl_status refuse_length(const bl_span_table *table, const bl_track *track)
{
    return BL_FAIL(table->reading->error, BL_BAD_INPUT,
                   "%s: its times add up to over 146 years; check the units in the header",
                   track->path);
}

/* Whether some step number comes in two epochs. */
static bl_status steps_restart(const bl_track *track, bool *restart)
{
    bl_index steps = {0}, pairs = {0};
    uint32_t number = 0;
    bool fits = true;
    BL_EACH(const bl_table_row, row, track->rows)
        if (fits && row->epoch != BL_NONE && row->step != BL_NONE)
            fits = bl_index_add(&steps, (uint64_t)row->step, &number) &&
                   bl_index_add(&pairs, (uint64_t)row->epoch << 32 | (uint64_t)row->step, &number);
    *restart |= pairs.count > steps.count;
    bl_index_free(&steps);
    bl_index_free(&pairs);
    return fits ? BL_OK : BL_NO_MEMORY;
}

static bl_status number_through_epochs(bl_span_table *table)
{
    bool restart = false;
    int64_t first_epoch = INT32_MAX, lowest = INT32_MAX, highest = BL_NONE;
    BL_EACH(const bl_track, track, table->tracks) {
        BL_TRY(steps_restart(track, &restart));
        BL_EACH(const bl_table_row, row, track->rows) {
            first_epoch = row->epoch != BL_NONE ? BL_MIN(first_epoch, row->epoch) : first_epoch;
            lowest = row->step != BL_NONE ? BL_MIN(lowest, row->step) : lowest;
            highest = BL_MAX(highest, row->step);
        }
    }
    if (!restart)
        return BL_OK;
    int64_t stride = highest - lowest + 1;
    BL_EACH(bl_track, track, table->tracks) {
        BL_EACH(bl_table_row, row, track->rows) {
            if (row->step == BL_NONE || row->epoch == BL_NONE)
                continue;
            int64_t step = (row->epoch - first_epoch) * stride + row->step;
            if (step >= INT32_MAX)
                return BL_FAIL(table->reading->error, BL_BAD_INPUT,
                               "%s: epochs times steps pass %d", track->path, INT32_MAX);
            row->step = (int32_t)step;
        }
    }
    return bl_note(table->reading, "%s: steps are numbered on through the epochs, %d to each",
                   table->tracks.at[0].path, (int)stride);
}

/* Rows in order of step. Each follows the one before it on its thread; a step's own row stays at
 * the start of that step. */
static bl_status stack_durations(const bl_span_table *table, bl_track *track)
{
    bl_index threads = {0};
    BL_VECTOR(bl_ns) ends = {0};
    bl_status status = BL_OK;
    for (size_t i = 0; i < track->rows.count && status == BL_OK; i++) {
        bl_table_row *row = &track->rows.at[i];
        uint32_t thread = 0;
        if (i > 0 && row->step != row[-1].step && ends.count > 0)
            memset(ends.at, 0, ends.count * sizeof *ends.at);
        if (row->meaning.role == BL_ROW_STEP)
            continue;
        if (!bl_index_add(&threads, bl_name_hash(row->thread), &thread) ||
            (thread >= ends.count && !BL_PUSH(ends, 0))) {
            status = BL_NO_MEMORY;
            break;
        }
        row->begin = ends.at[thread];
        ends.at[thread] = row->end += row->begin;
        status = row->end > BL_TIME_LIMIT ? refuse_length(table, track) : BL_OK;
    }
    bl_index_free(&threads);
    free(ends.at);
    return status;
}

typedef enum {
    STEPS_FOLLOW,
    STEPS_COINCIDE, /* each counts from its own start */
    STEPS_RECUR     /* a number is used again later */
} step_layout;

/* Rows in order of step. `all` and `one` have room for them. */
static step_layout survey_steps(const bl_track *track, bl_intervals *all, bl_intervals *one)
{
    double covered = 0;
    bl_ns latest_begin = INT64_MIN, earliest_middle = INT64_MAX;
    bl_interval before[2] = {{INT64_MAX, INT64_MIN}, {INT64_MAX, INT64_MIN}};
    size_t steps = 0, tangled = 0;
    for (size_t i = 0; i < track->rows.count; i++) {
        const bl_table_row *row = &track->rows.at[i];
        if (row->step == BL_NONE)
            continue;
        all->at[all->count++] = one->at[one->count++] = (bl_interval){row->begin, row->end};
        if (i + 1 < track->rows.count && row[1].step == row->step)
            continue;
        covered += (double)bl_intervals_merge(one);
        bl_interval extent = {one->at[0].begin, BL_LAST(*one).end};
        bl_ns middle = extent.begin / 2 + extent.end / 2;
        latest_begin = BL_MAX(latest_begin, extent.begin);
        earliest_middle = BL_MIN(earliest_middle, middle);
        tangled += before[0].begin < middle && middle < before[0].end;
        before[0] = before[1];
        before[1] = extent;
        steps++;
        one->count = 0;
    }
    /* On one clock, a rank cannot spend much of its time in several steps at once. */
    if (covered > 1.25 * (double)bl_intervals_merge(all) &&
        (latest_begin <= earliest_middle || 2 * tangled + 2 > steps))
        return STEPS_COINCIDE;
    return steps > 3 && 2 * tangled > steps ? STEPS_RECUR : STEPS_FOLLOW;
}

static bl_status find_layout(const bl_track *track, step_layout *layout)
{
    *layout = STEPS_COINCIDE;
    if (track->megatron || !track->stamped)
        return BL_OK;
    size_t room = track->rows.count;
    bl_interval *intervals = calloc(2 * room + 1, sizeof *intervals);
    BL_NEED(intervals);
    bl_intervals all = {intervals, 0, room}, one = {intervals + room, 0, room};
    *layout = survey_steps(track, &all, &one);
    free(intervals);
    return BL_OK;
}

/* One step on all ranks. */
typedef struct {
    int32_t step;
    bl_ns begin, end, shift;
} step_slot;

typedef BL_VECTOR(step_slot) step_slots;

static int slots_by_step(const void *a, const void *b)
{
    return BL_COMPARE(((const step_slot *)a)->step, ((const step_slot *)b)->step);
}

static bl_status measure_slots(const bl_span_table *table, bl_index *seen, step_slots *slots)
{
    BL_EACH(const bl_track, track, table->tracks) {
        BL_EACH(const bl_table_row, row, track->rows) {
            uint32_t number = 0;
            BL_NEED(bl_index_add(seen, (uint64_t)row->step, &number));
            if (number >= slots->count)
                BL_NEED(BL_PUSH(*slots, (step_slot){.step = row->step}));
            step_slot *slot = &slots->at[number];
            slot->begin = BL_MIN(slot->begin, row->begin);
            slot->end = BL_MAX(slot->end, row->end);
        }
    }
    BL_SORT(*slots, slots_by_step);
    bl_ns now = 0;
    BL_EACH(step_slot, slot, *slots) {
        if (slot->end - slot->begin > BL_TIME_LIMIT - now)
            return refuse_length(table, table->tracks.at);
        slot->shift = now - slot->begin;
        now += slot->end - slot->begin;
    }
    return BL_OK;
}

/* Rows in order of step. Where ranks share the start of each step, they share its end too. */
static bl_status shift_rows(bl_track *track, const step_slots *slots)
{
    const step_slot *slot = slots->at;
    bool marked = false;
    for (size_t i = 0, count = track->rows.count; i < count && slot; i++) {
        bl_table_row *row = &track->rows.at[i];
        while (slot->step != row->step)
            slot++;
        row->begin += slot->shift;
        row->end += slot->shift;
        marked |= row->meaning.role == BL_ROW_STEP;
        if (i + 1 < count && row[1].step == row->step)
            continue;
        bl_table_row whole = {.begin = slot->begin + slot->shift,
                              .end = slot->end + slot->shift,
                              .name = row->name,
                              .step = row->step,
                              .meaning.role = BL_ROW_STEP};
        if (!marked && track->stamped && row->step != BL_NONE)
            BL_NEED(BL_PUSH(track->rows, whole));
        marked = false;
    }
    return BL_OK;
}

static bl_status lay_steps_in_a_row(bl_span_table *table)
{
    bl_index seen = {0};
    step_slots slots = {0};
    bl_status status = measure_slots(table, &seen, &slots);
    for (size_t t = 0; t < table->tracks.count && status == BL_OK; t++)
        status = shift_rows(&table->tracks.at[t], &slots);
    bl_index_free(&seen);
    free(slots.at);
    return status;
}

/* Without a step column, rows that are steps or have the marker's name begin them. Timers that
 * keep durations only write a step's row when it is over. */
static void count_steps(bl_track *track, const char *marker)
{
    size_t marks = 0;
    BL_EACH(const bl_table_row, row, track->rows) {
        if (row->step != BL_NONE)
            return;
        marks += marker ? strcmp(row->name, marker) == 0 : row->meaning.role == BL_ROW_STEP;
    }
    if (marks == 0)
        return;
    if (track->stamped)
        BL_SORT(track->rows, by_time);
    bool trailing = !marker && !track->stamped && BL_LAST(track->rows).meaning.role == BL_ROW_STEP;
    int32_t step = trailing ? 0 : BL_NONE;
    bl_ns end = INT64_MAX;
    BL_EACH(bl_table_row, row, track->rows) {
        bool is_mark = marker ? strcmp(row->name, marker) == 0 : row->meaning.role == BL_ROW_STEP;
        step += is_mark && !trailing;
        if (is_mark && track->stamped && row->meaning.role == BL_ROW_STEP)
            end = row->end > row->begin ? row->end : INT64_MAX;
        row->step = row->begin < end ? step : BL_NONE;
        step += is_mark && trailing;
    }
}

static bl_status drop_repeats(const bl_span_table *table, bl_track *track)
{
    size_t kept = 0, count = track->rows.count;
    BL_EACH(const bl_table_row, row, track->rows) {
        const bl_table_row *last = kept ? &track->rows.at[kept - 1] : NULL;
        /* A coarse clock gives equal stamps to short rows that follow each other. */
        if (!last || row->begin == row->end || row->begin != last->begin || row->end != last->end ||
            row->name != last->name || row->thread != last->thread || row->peer != last->peer ||
            row->group != last->group || row->sequence != last->sequence ||
            row->meaning.role != last->meaning.role)
            track->rows.at[kept++] = *row;
    }
    track->rows.count = kept;
    if (kept == count)
        return BL_OK;
    return bl_note(table->reading, "%s: %zu rows of one rank repeat others and count once",
                   track->path, count - kept);
}

bl_status bl_table_place_rows(bl_span_table *table)
{
    BL_TRY(number_through_epochs(table));
    const bl_track *relative = NULL, *recurring = NULL;
    size_t relative_rows = 0, rows = 0;
    BL_EACH(bl_track, track, table->tracks) {
        count_steps(track, table->reading->options->iteration_marker);
        BL_SORT(track->rows, by_step);
        if (!track->stamped)
            BL_TRY(stack_durations(table, track));
        step_layout layout = STEPS_FOLLOW;
        BL_TRY(find_layout(track, &layout));
        relative = layout == STEPS_COINCIDE ? track : relative;
        recurring = layout == STEPS_RECUR ? track : recurring;
        relative_rows += layout == STEPS_COINCIDE ? track->rows.count : 0;
        rows += track->rows.count;
    }
    if (relative && 2 * relative_rows > rows) {
        BL_TRY(lay_steps_in_a_row(table));
        BL_TRY(bl_note(table->reading, "%s: %s laid one after another", relative->path,
                       relative->stamped ? "times count from the start of each step, so steps are"
                                         : "has no start times, so its rows are"));
    } else if (recurring) {
        return BL_FAIL(table->reading->error, BL_BAD_INPUT,
                       "%s: its step numbers come round again; number the steps through, or add a "
                       "column called epoch",
                       recurring->path);
    }
    BL_EACH(bl_track, track, table->tracks) {
        BL_SORT(track->rows, by_time);
        BL_TRY(drop_repeats(table, track));
    }
    return BL_OK;
}

/* step_trace_raw_N_detail_time.csv: a row for each step, and three columns for each collective. */
#include <string.h>

#include "algorithms/intervals.h"
#include "base/text.h"
#include "read/mindspore/parts.h"

enum {
    TICK = 1 /* the scale of its unit, 10 ns */
};

typedef struct {
    int begin, end; /* columns */
    bl_call call;
} collective;

typedef struct {
    bl_mindspore *reader;
    int number, begin, end, forward, backward, interval; /* columns */
    BL_VECTOR(collective) collectives;
    bl_intervals busy; /* of the row's collectives */
    int32_t highest_number;
    bool renumbered;
} table;

bool bl_mindspore_step_number(bl_csv_row *row, int column, int32_t *number)
{
    int64_t value = 0;
    if (!bl_parse_integer(bl_csv_number(row, column), &value) || value < 0 || value > INT32_MAX / 2)
        return false;
    *number = (int32_t)value;
    return true;
}

bool bl_mindspore_is_mean(const bl_csv_row *row, int column)
{
    return strcmp(bl_csv_text(row, column), "-") == 0;
}

static bl_status add_collective(table *self, const bl_csv_row *row, int column, size_t stem)
{
    bl_names *names = self->reader->reading->names;
    bl_name name = bl_intern(names, row->cells[column], stem);
    BL_NEED(name);
    bl_name end_label = bl_intern_format(names, "%s_end_point", name);
    bl_name type = bl_mindspore_operator_type(names, name);
    BL_NEED(end_label && type);
    collective next = {column, column + 1, bl_call_between(0, 0)};
    if (!bl_same_label(bl_csv_text(row, next.end), end_label))
        next.end = bl_csv_find(row, end_label);
    if (next.end >= 0)
        BL_NEED(bl_mindspore_name_call(names, type, &next.call) &&
                BL_PUSH(self->collectives, next));
    return BL_OK;
}

static bl_status take_header(void *context, bl_csv_row *row)
{
    static const char suffix[] = "_start_point";
    table *self = context;
    self->number = bl_csv_find(row, "step_num");
    self->begin = bl_csv_find(row, "start_point");
    self->end = bl_csv_find(row, "end_point");
    self->forward = bl_csv_find(row, "fp_point");
    self->backward = bl_csv_find(row, "bp_point");
    self->interval = bl_csv_find(row, "iteration_interval");
    self->collectives.count = 0;
    for (int column = 0; (size_t)column < row->count; column++) {
        size_t length = strlen(row->cells[column]);
        if (length > strlen(suffix) &&
            bl_same_label(row->cells[column] + length - strlen(suffix), suffix))
            BL_TRY(add_collective(self, row, column, length - strlen(suffix)));
    }
    return BL_OK;
}

/* A mark that was not taken is 0 or absent, and becomes BL_UNKNOWN. False when it is unreadable. */
static bool read_mark(bl_csv_row *row, int column, bl_ns *mark)
{
    *mark = 0;
    bool good = !*bl_csv_number(row, column) || bl_cell_time(row, column, TICK, mark);
    if (*mark == 0)
        *mark = BL_UNKNOWN;
    return good;
}

/* Streams mark their collectives side by side, so the marks are merged: formulas that add them up
 * would count the same time twice. Where MindSpore has summed the step itself, they are not needed.
 */
static bl_status add_reduce_marks(table *self, int32_t number)
{
    if (self->reader->files[BL_MINDSPORE_CLUSTER])
        return BL_OK;
    bl_intervals_merge(&self->busy);
    BL_EACH(const bl_interval, time, self->busy)
        BL_NEED(BL_PUSH(self->reader->rank->reduce_marks,
                        (bl_reduce_mark){number, BL_NONE, time->begin, time->end}));
    return BL_OK;
}

static bl_status add_calls(table *self, bl_csv_row *row, int32_t number)
{
    bool damaged = false;
    self->busy.count = 0;
    BL_EACH(const collective, next, self->collectives) {
        bl_call call = next->call;
        call.iteration = number;
        if (!read_mark(row, next->begin, &call.begin) || !read_mark(row, next->end, &call.end) ||
            (call.end != BL_UNKNOWN && call.end < call.begin))
            damaged = true;
        else if (call.begin != BL_UNKNOWN && call.end != BL_UNKNOWN)
            BL_NEED(BL_PUSH(self->reader->rank->calls, call) &&
                    BL_PUSH(self->busy, (bl_interval){call.begin, call.end}));
    }
    BL_TRY(add_reduce_marks(self, number));
    return damaged ? BL_DAMAGED : BL_OK;
}

static bl_status take_row(void *context, bl_csv_row *row)
{
    table *self = context;
    bl_mindspore *reader = self->reader;
    bl_step step = bl_step_between(0, 0);
    step.step_trace = true;
    if (bl_mindspore_is_mean(row, self->number))
        return BL_OK;
    if (!bl_mindspore_step_number(row, self->number, &step.number) ||
        !bl_cell_time(row, self->begin, TICK, &step.begin) ||
        !bl_cell_time(row, self->end, TICK, &step.end) || step.end < step.begin ||
        !read_mark(row, self->forward, &step.forward_begin) ||
        !read_mark(row, self->backward, &step.backward_end))
        return BL_DAMAGED;
    if (step.end == 0) /* a step that never ran */
        return BL_OK;
    bl_cell_time(row, self->interval, TICK, &step.interval);
    uint32_t at = bl_index_find(&reader->step_numbers, (uint64_t)step.number);
    if (at != BL_ABSENT && reader->rank->steps.at[at].end == step.end)
        return BL_OK;
    if (at != BL_ABSENT) { /* each graph counts its own steps, and the file names no graph */
        step.number = self->highest_number + 1;
        self->renumbered = true;
    }
    self->highest_number = BL_MAX(self->highest_number, step.number);
    BL_NEED(bl_index_add(&reader->step_numbers, (uint64_t)step.number, &at) &&
            BL_PUSH(reader->rank->steps, step) &&
            BL_PUSH(reader->rank->reported_times, bl_times_unknown(step.number, BL_NONE)));
    return add_calls(self, row, step.number);
}

bl_status bl_mindspore_read_steps(bl_mindspore *self)
{
    const bl_file *file = self->files[BL_MINDSPORE_STEP_TRACE];
    if (!file)
        return BL_OK;
    table steps = {.reader = self};
    const bl_table_reader reader = {
        (const char *const[]){"step_num", "start_point", "end_point", NULL}, take_header, take_row,
        &steps, &self->rank->cut_short};
    bl_status status = bl_read_table(self->reading, file, &reader);
    free(steps.collectives.at);
    free(steps.busy.at);
    if (status != BL_OK || !steps.renumbered)
        return status;
    return bl_note(self->reading, "%s: step numbers repeat; the repeats are numbered onwards",
                   file->path);
}

bl_status bl_mindspore_times(bl_mindspore *self, int32_t number, bl_times **times)
{
    bl_rank *rank = self->rank;
    uint32_t at = bl_index_find(&self->step_numbers, (uint64_t)number);
    if (at == BL_ABSENT && !(rank->steps.count > 0 && rank->steps.at[0].step_trace)) {
        bl_step step = bl_step_between(BL_UNKNOWN, BL_UNKNOWN);
        step.number = number;
        BL_NEED(bl_index_add(&self->step_numbers, (uint64_t)number, &at) &&
                BL_PUSH(rank->steps, step) &&
                BL_PUSH(rank->reported_times, bl_times_unknown(number, BL_NONE)));
    }
    *times = at == BL_ABSENT ? NULL : &rank->reported_times.at[at];
    return BL_OK;
}

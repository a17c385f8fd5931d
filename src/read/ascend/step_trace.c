/* The step trace of graph mode, and its table. */
#include <math.h>
#include <stdio.h>

#include "base/hash.h"
#include "base/text.h"
#include "read/ascend/capture.h"

bl_step *bl_step_marks_find(bl_step_marks *marks, int32_t model, int32_t number)
{
    bl_step step = bl_step_between(BL_UNKNOWN, BL_UNKNOWN);
    step.model = model;
    step.number = number;
    step.step_trace = true;
    uint32_t index = 0;
    if (!bl_index_add(&marks->step_numbers, (uint64_t)model << 32 | (uint32_t)number, &index) ||
        (index >= marks->steps.count && !BL_PUSH(marks->steps, step)))
        return NULL;
    return &marks->steps.at[index];
}

bl_status bl_step_marks_add_reduce(bl_step_marks *marks, bl_reduce_mark mark)
{
    uint64_t key = bl_hash_add(bl_hash_add((uint64_t)mark.begin, (uint64_t)mark.end),
                               (uint64_t)mark.model << 32 | (uint32_t)mark.iteration);
    uint32_t index = 0;
    BL_NEED(bl_index_add(&marks->known_marks, key, &index));
    if (index >= marks->reduce_marks.count)
        BL_NEED(BL_PUSH(marks->reduce_marks, mark));
    return BL_OK;
}

void bl_step_marks_free(bl_step_marks *marks)
{
    free(marks->steps.at);
    free(marks->reduce_marks.at);
    bl_index_free(&marks->step_numbers);
    bl_index_free(&marks->known_marks);
}

typedef BL_VECTOR(int) column_list;

typedef struct {
    bl_capture *capture;
    const bl_ascend_file *file;
    int device, model, number, forward_begin, backward_end, end, duration, interval, refresh;
    column_list reduce_begins, reduce_durations;
    double ticks_per_us; /* 0 where stamps are microseconds */
    bool in_ticks;
} step_table;

/* Stamps without a unit are ticks of the device's counter. */
static bool is_stamp(const char *cell, const char *label)
{
    char with_unit[32];
    snprintf(with_unit, sizeof with_unit, "%s(us)", label);
    return bl_same_label(cell, label) || bl_same_label(cell, with_unit);
}

static bl_status take_header(void *context, bl_csv_row *row)
{
    step_table *self = context;
    self->device = bl_csv_find(row, "Device_id");
    self->model = bl_csv_find(row, "Model ID");
    self->number = bl_csv_find(row, "Iteration ID");
    self->duration = bl_csv_find(row, "Iteration Time(us)");
    self->interval = bl_csv_find(row, "Data Aug Bound(us)");
    self->refresh = bl_csv_find(row, "Iteration Refresh(us)");
    self->in_ticks = bl_csv_find(row, "Iteration End") >= 0;
    self->forward_begin = self->backward_end = self->end = -1;
    self->reduce_begins.count = self->reduce_durations.count = 0;
    for (int column = 0; (size_t)column < row->count; column++) {
        const char *cell = row->cells[column];
        if (is_stamp(cell, "FP Start"))
            self->forward_begin = column;
        else if (is_stamp(cell, "BP End"))
            self->backward_end = column;
        else if (is_stamp(cell, "Iteration End"))
            self->end = column;
        else if (is_stamp(cell, "Reduce Start"))
            BL_NEED(BL_PUSH(self->reduce_begins, column));
        else if (bl_same_label(cell, "Reduce Duration(us)"))
            BL_NEED(BL_PUSH(self->reduce_durations, column));
    }
    self->capture->table_marks.in_ticks |= self->in_ticks;
    if (self->end < 0)
        return BL_FAIL(self->capture->reading->error, BL_DAMAGED,
                       "%s: no header has the column \"Iteration End(us)\"", row->path);
    return BL_OK;
}

/* Without info.json, one stretch that a row gives in both units tells the counter's rate. */
static bool find_tick_rate(step_table *self, bl_csv_row *row)
{
    bl_ns first = 0, last = 0, refresh = 0;
    if (self->ticks_per_us == 0 && bl_cell_time(row, self->backward_end, BL_NS, &first) &&
        bl_cell_time(row, self->end, BL_NS, &last) &&
        bl_cell_time(row, self->refresh, BL_US, &refresh) && first > 0 && last > first &&
        refresh > 0)
        self->ticks_per_us = round((double)(last - first) * 1e4 / (double)refresh) / 10;
    return self->ticks_per_us > 0;
}

/* A stamp of 0 stands for a mark that is missing. */
static bl_ns stamp_in(const step_table *self, bl_csv_row *row, int column)
{
    bl_ns stamp = 0;
    if (!bl_cell_time(row, column, self->in_ticks ? BL_NS : BL_US, &stamp) || stamp == 0)
        return BL_UNKNOWN;
    if (!self->in_ticks)
        return stamp;
    long double time = (long double)stamp * 1000 / self->ticks_per_us;
    return time < (long double)BL_TIME_LIMIT ? llroundl(time) : BL_UNKNOWN;
}

static bl_status add_reduces(const step_table *self, bl_csv_row *row, const bl_step *step)
{
    for (size_t i = 0; i < self->reduce_begins.count && i < self->reduce_durations.count; i++) {
        bl_ns begin = stamp_in(self, row, self->reduce_begins.at[i]), duration = 0;
        if (begin == BL_UNKNOWN ||
            !bl_cell_time(row, self->reduce_durations.at[i], BL_US, &duration))
            continue;
        bl_reduce_mark mark = {step->number, step->model, begin,
                               BL_MIN(begin + duration, BL_TIME_LIMIT)};
        BL_TRY(bl_step_marks_add_reduce(&self->capture->table_marks, mark));
    }
    return BL_OK;
}

static bl_status take_step(void *context, bl_csv_row *row)
{
    step_table *self = context;
    bool owned = false;
    BL_TRY(
        bl_capture_owns(self->capture, bl_ascend_number(bl_csv_text(row, self->device)), &owned));
    if (!owned)
        return BL_OK;
    int32_t number = bl_ascend_number(bl_csv_number(row, self->number));
    if (number == BL_NONE || (self->in_ticks && !find_tick_rate(self, row)))
        return BL_DAMAGED;
    bl_ns end = stamp_in(self, row, self->end), duration = 0;
    if (end == BL_UNKNOWN || !bl_cell_time(row, self->duration, BL_US, &duration))
        return BL_DAMAGED;
    int32_t model =
        self->model < 0 ? self->file->model : bl_ascend_number(bl_csv_number(row, self->model));
    bl_step *step = bl_step_marks_find(&self->capture->table_marks, model, number);
    BL_NEED(step);
    step->begin = end - duration;
    step->end = end;
    step->forward_begin = stamp_in(self, row, self->forward_begin);
    step->backward_end = stamp_in(self, row, self->backward_end);
    if (bl_cell_time(row, self->interval, BL_US, &duration) && duration > 0)
        step->interval = duration;
    return add_reduces(self, row, step);
}

bl_status bl_capture_read_step_trace(bl_capture *capture, const bl_ascend_file *file)
{
    static const char *const required[] = {"Iteration ID", "Iteration Time(us)", NULL};
    step_table self = {.capture = capture, .file = file, .ticks_per_us = capture->ticks_per_us};
    bl_table_reader reader = {required, take_header, take_step, &self, NULL};
    bl_status status = bl_read_table(capture->reading, file->file, &reader);
    free(self.reduce_begins.at);
    free(self.reduce_durations.at);
    return status;
}

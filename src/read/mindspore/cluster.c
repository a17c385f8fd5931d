/* ascend_cluster_analyse_*.csv: MindSpore's own split of each step. Rows have no step number. */
#include "read/mindspore/parts.h"

typedef struct {
    int compute, exposed, stage; /* columns */
    BL_VECTOR(bl_times) rows;
} table;

static bl_status take_header(void *context, bl_csv_row *row)
{
    table *self = context;
    self->compute = bl_csv_find(row, "computation_time");
    self->exposed = bl_csv_find(row, "communication_alone_time");
    self->stage = bl_csv_find(row, "stage_time");
    return BL_OK;
}

/* An unreadable row keeps its place, so that those after it keep their steps. */
static bl_status take_row(void *context, bl_csv_row *row)
{
    table *self = context;
    bl_times times = bl_times_unknown(BL_NONE, BL_NONE);
    if (bl_cell_time(row, self->compute, BL_MS, &times.compute) &&
        bl_cell_time(row, self->exposed, BL_MS, &times.exposed))
        times.span = BL_MIN(times.compute + times.exposed, BL_TIME_LIMIT);
    bl_cell_time(row, self->stage, BL_MS, &times.stage);
    BL_NEED(BL_PUSH(self->rows, times));
    return times.span == BL_UNKNOWN ? BL_DAMAGED : BL_OK;
}

/* The rows follow the steps in time. After two or more steps comes their mean, with no label. */
static bl_status add_rows(bl_mindspore *self, const table *read)
{
    size_t count = read->rows.count - (read->rows.count > 1);
    int32_t first = self->rank->steps.count ? INT32_MAX : 1;
    BL_EACH(const bl_step, step, self->rank->steps)
        first = BL_MIN(first, step->number);
    if (self->rank->cut_short) /* the first step may be the one that is lost */
        first = BL_MIN(first, 1);
    for (size_t i = 0; i < count; i++) {
        const bl_times *row = &read->rows.at[i];
        bl_times *times = NULL;
        if (row->span != BL_UNKNOWN)
            BL_TRY(bl_mindspore_times(self, first + (int32_t)i, &times));
        if (times) {
            times->span = row->span;
            times->compute = row->compute;
            times->exposed = row->exposed;
            times->stage = row->stage;
        }
    }
    return BL_OK;
}

bl_status bl_mindspore_read_cluster(bl_mindspore *self)
{
    const bl_file *file = self->files[BL_MINDSPORE_CLUSTER];
    if (!file)
        return BL_OK;
    table read = {0};
    const bl_table_reader reader = {
        (const char *const[]){"computation_time", "communication_alone_time", NULL}, take_header,
        take_row, &read, NULL};
    bl_status status = bl_read_table(self->reading, file, &reader);
    if (status == BL_OK)
        status = add_rows(self, &read);
    free(read.rows.at);
    return status;
}

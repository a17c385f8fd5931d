/* Computing, communication and idle time by step, as the profiler summed them. */
#include <string.h>

#include "base/text.h"
#include "read/ascend/summary.h"

enum {
    STEP,
    ROW_TYPE,
    INDEX,
    DEVICE,
    COMPUTING,
    EXPOSED,
    COMMUNICATION,
    IDLE,
    STAGE,
    BUBBLE,
    FIELD_COUNT
};

/* A stage is named by its ranks: "(0, 1)". Stages are numbered in order of mention. */
static bl_status take_stage(const bl_summary *summary, const char *members)
{
    bl_cluster_summary *cluster = summary->cluster;
    uint32_t stage = BL_ABSENT;
    for (const char *at = members; *(at += strcspn(at, "0123456789"));) {
        size_t length = strspn(at, "0123456789");
        int64_t rank = 0;
        if (!bl_parse_scaled(at, length, 0, &rank) || rank >= BL_RANK_LIMIT)
            return BL_DAMAGED;
        if (stage == BL_ABSENT)
            BL_NEED(bl_index_add(&cluster->stages, (uint64_t)rank, &stage));
        bl_capture *capture = NULL;
        BL_TRY(bl_summary_capture(summary, (int32_t)rank, &capture));
        capture->rank->stage = (int32_t)stage;
        at += length;
    }
    return BL_OK;
}

static bl_status take_times(void *context, const char *const *cells)
{
    const bl_summary *summary = context;
    if (summary->cluster && bl_same_label(cells[ROW_TYPE], "stage"))
        return take_stage(summary, cells[INDEX]);
    bl_times row = bl_times_unknown(bl_ascend_last_number(cells[STEP]), BL_NONE);
    if (bl_ascend_number(cells[STEP]) != BL_NONE)
        row.iteration = bl_ascend_number(cells[STEP]);
    if (!bl_text_time(cells[COMPUTING], BL_US, &row.compute))
        return BL_DAMAGED;
    bl_text_time(cells[EXPOSED], BL_US, &row.exposed);
    bl_text_time(cells[COMMUNICATION], BL_US, &row.communication);
    bl_text_time(cells[IDLE], BL_US, &row.idle);
    bl_ns bubble = 0;
    bl_text_time(cells[BUBBLE], BL_US, &bubble);
    if (bl_text_time(cells[STAGE], BL_US, &row.stage))
        row.span = BL_MIN(row.stage + bubble, BL_TIME_LIMIT);
    bl_capture *capture = NULL;
    BL_TRY(bl_summary_capture(summary, bl_ascend_number(cells[INDEX]), &capture));
    bool owned = true;
    if (!summary->cluster)
        BL_TRY(bl_capture_owns(capture, bl_ascend_number(cells[DEVICE]), &owned));
    if (!owned)
        return BL_OK;
    bl_times *times = bl_capture_times(capture, row.iteration);
    BL_NEED(times);
    *times = row;
    return BL_OK;
}

bl_status bl_summary_scan_step_times(const bl_summary *summary, bl_database *database)
{
    bl_summary context = *summary;
    return bl_database_scan(database, summary->cluster ? "ClusterStepTraceTime" : "StepTraceTime",
                            BL_COLUMNS("step", "type", "index", "deviceId", "computing",
                                       "communication_not_overlapped", "communication", "free",
                                       "stage", "bubble"),
                            take_times, &context);
}

typedef struct {
    bl_summary summary;
    int columns[FIELD_COUNT];
} table;

static bl_status take_header(void *context, bl_csv_row *row)
{
    static const char *const labels[FIELD_COUNT] = {
        "Step",          "Type", "Index", "Device_id", "Computing", "Communication(Not Overlapped)",
        "Communication", "Free", "Stage", "Bubble"};
    table *self = context;
    for (size_t i = 0; i < FIELD_COUNT; i++)
        self->columns[i] = bl_csv_find(row, labels[i]);
    return BL_OK;
}

static bl_status take_row(void *context, bl_csv_row *row)
{
    table *self = context;
    const char *cells[FIELD_COUNT];
    for (size_t i = 0; i < FIELD_COUNT; i++)
        cells[i] =
            i == INDEX ? bl_csv_text(row, self->columns[i]) : bl_csv_number(row, self->columns[i]);
    return take_times(&self->summary, cells);
}

bl_status bl_summary_read_step_times(const bl_summary *summary, const bl_file *file)
{
    const char *const required[] = {"Computing", "Step", summary->cluster ? "Index" : NULL, NULL};
    table self = {.summary = *summary};
    bl_table_reader reader = {required, take_header, take_row, &self, NULL};
    return bl_read_table(summary->reading, file, &reader);
}

/* The CSV summaries of system metrics and of sample-based AI Core metrics. */
#include <string.h>

#include "base/text.h"
#include "read/ascend/side/parts.h"

typedef struct {
    const char *name, *family;
    const char *anchor;    /* a column that marks the header */
    const char *labels[4]; /* the columns that name a row's series; all others are metrics */
    bool over_time;        /* rows are readings, not summaries of the run */
} table_kind;

static const table_kind kinds[] = {
    {"hbm", "hbm", "Metric", {"Metric"}, false},
    {"ddr", "ddr", "Metric", {"Metric"}, false},
    {"llc_read_write", "llc", "Task", {"Mode", "Task"}, false},
    {"npu_mem", "npu_mem", "Event", {"Event"}, true},
    {"npu_module_mem", "npu_module_mem", "Component", {"Component", "Device"}, true},
    {"nic", "nic", "Bandwidth(MB/s)", {"funcId"}, false},
    {"roce", "roce", "Bandwidth(MB/s)", {"funcId"}, false},
    {"hccs", "hccs", "Mode", {"Mode"}, false},
    {"pcie", "pcie", "Mode", {"Mode"}, false},
    {"dvpp", "dvpp", "Engine Type", {"Dvpp Id", "Engine Type", "Engine ID"}, false},
    {"host_cpu_usage", "host_cpu", "Total Cpu Numbers", {NULL}, false},
    {"host_mem_usage", "host_mem", "Total Memory(KB)", {NULL}, false},
    {"cpu_usage", "cpu", "Cpu Type", {"Cpu Type"}, false},
    {"process_cpu_usage", "process_cpu", "PID", {"PID", "Name"}, false},
    {"sys_mem", "sys_mem", "Memory Total(kB)", {NULL}, false},
    {"process_mem", "process_mem", "PID", {"PID", "Name"}, false},
    {"ai_cpu_top_function", "ai_cpu", "Function", {"Module", "Function"}, false},
    {"ctrl_cpu_top_function", "ctrl_cpu", "Function", {"Module", "Function"}, false},
    {"ts_cpu_top_function", "ts_cpu", "Function", {"Module", "Function"}, false},
    {"ai_cpu_pmu_events", "ai_cpu", "Event", {"Event", "Name"}, false},
    {"ctrl_cpu_pmu_events", "ctrl_cpu", "Event", {"Event", "Name"}, false},
    {"ts_cpu_pmu_events", "ts_cpu", "Event", {"Event", "Name"}, false},
    {"ai_core_utilization", "ai_core", "Core ID", {"Core ID"}, false},
    {"ai_vector_core_utilization", "ai_vector_core", "Core ID", {"Core ID"}, false},
};

typedef struct {
    bl_name name, unit;
    int column;
} metric;

typedef struct {
    const bl_side *side;
    const table_kind *kind;
    bl_name family;
    int device, time, labels[4];
    BL_VECTOR(metric) metrics;
    bl_text series;
} table;

bool bl_side_split_unit(bl_names *names, const char *label, bl_name *name, bl_name *unit)
{
    const char *open = bl_ends_with(label, ")") ? strrchr(label, '(') : NULL;
    size_t length = strlen(label);
    if (open && open > label) {
        *unit = bl_intern(names, open + 1, strlen(open) - 2);
        if (!*unit)
            return false;
        for (length = (size_t)(open - label); length > 1 && label[length - 1] == ' ';)
            length--;
    }
    *name = bl_intern(names, label, length);
    return *name != NULL;
}

static bl_status take_header(void *context, bl_csv_row *row)
{
    table *self = context;
    self->device = bl_csv_find(row, "Device_id");
    self->time = BL_MAX(bl_csv_find(row, "Timestamp(us)"), bl_csv_find(row, "Timestamp"));
    for (size_t k = 0; k < BL_COUNT_OF(self->labels); k++)
        self->labels[k] = self->kind->labels[k] ? bl_csv_find(row, self->kind->labels[k]) : -1;
    self->metrics.count = 0;
    for (int column = 0; (size_t)column < row->count; column++) {
        bool is_metric = column != self->device && column != self->time && *row->cells[column];
        for (size_t k = 0; k < BL_COUNT_OF(self->labels); k++)
            is_metric &= column != self->labels[k];
        metric next = {.column = column};
        if (is_metric)
            BL_NEED(bl_side_split_unit(self->side->reading->names, row->cells[column], &next.name,
                                       &next.unit) &&
                    BL_PUSH(self->metrics, next));
    }
    return BL_OK;
}

/* HCCS and PCIe tables give the unit with the row's name, not with the column's. */
static bl_status name_series(table *self, const bl_csv_row *row, bl_sample *sample)
{
    bl_names *names = self->side->reading->names;
    self->series.count = 0;
    for (size_t k = 0; k < BL_COUNT_OF(self->labels); k++)
        if (*bl_csv_text(row, self->labels[k]))
            bl_text_add(&self->series, "%s%s", self->series.count ? " " : "",
                        row->cells[self->labels[k]]);
    BL_NEED(!self->series.failed);
    const char *text = self->series.count ? self->series.at : "All";
    if (strcmp(self->kind->anchor, "Mode") == 0)
        BL_NEED(bl_side_split_unit(names, text, &sample->series, &sample->unit));
    else
        BL_NEED(sample->series = bl_intern_text(names, text));
    return BL_OK;
}

static bl_status take_row(void *context, bl_csv_row *row)
{
    table *self = context;
    if (bl_side_is_foreign(self->side, row, self->device))
        return BL_OK;
    bl_sample first = {.family = self->family, .time = BL_UNKNOWN};
    if (self->kind->over_time && !bl_cell_time(row, self->time, BL_US, &first.time))
        return BL_DAMAGED;
    BL_TRY(name_series(self, row, &first));
    bl_status status = BL_OK;
    BL_EACH(const metric, column, self->metrics) {
        bl_sample sample = first;
        sample.metric = column->name;
        sample.unit = column->unit ? column->unit : first.unit;
        const char *cell = bl_csv_number(row, column->column);
        char *percent = strchr(cell, '%');
        if (percent && !percent[1])
            *percent = '\0';
        if (bl_parse_real(cell, &sample.value))
            BL_NEED(BL_PUSH(self->side->rank->samples, sample));
        else if (*cell)
            status = BL_DAMAGED;
    }
    return status;
}

static bl_status read_kind(const bl_side *side, const table_kind *kind)
{
    table self = {.side = side, .kind = kind};
    BL_NEED(self.family = bl_intern_text(side->reading->names, kind->family));
    const bl_table_reader reader = {(const char *const[]){kind->anchor, NULL}, take_header,
                                    take_row, &self, NULL};
    bl_file_list files = {0};
    bl_status status = bl_side_choose(side, kind->name, ".csv", &files);
    for (size_t i = 0; i < files.count && status == BL_OK; i++)
        status = bl_read_table(side->reading, files.at[i], &reader);
    free(files.at);
    free(self.metrics.at);
    free(self.series.at);
    return status;
}

bl_status bl_side_read_system(const bl_side *side)
{
    for (size_t i = 0; i < BL_COUNT_OF(kinds); i++)
        BL_TRY(read_kind(side, &kinds[i]));
    return BL_OK;
}

bool bl_side_is_system_file(const bl_file *file)
{
    for (size_t i = 0; i < BL_COUNT_OF(kinds); i++)
        if (bl_side_is_named(file, kinds[i].name, ".csv"))
            return true;
    return false;
}

/* The tasks in a capture's database. TASK has the times of all; other tables say what each was. */
#include <string.h>

#include "read/ascend/profile.h"

/* What COMPUTE_TASK_INFO or COMMUNICATION_TASK_INFO says of a task. */
typedef struct {
    const char *name, *type, *core; /* of an operator; else NULL */
    size_t span;                    /* its first run, or SIZE_MAX */
    bl_hccl_link transfer;
} task_info;

typedef struct {
    bl_capture *capture;
    const bl_dictionary *strings;
    bl_dictionary link_types, transports, data_types;
    bl_index info_numbers, operator_numbers, launch_numbers;
    BL_VECTOR(task_info) infos;
    BL_VECTOR(bl_ns) operator_begins; /* of the framework's operators, by their id */
    BL_VECTOR(bl_ns) launches;        /* by connection */
    bl_index foreign_connections;     /* whose tasks ran on another device */
} task_tables;

static bl_status add_info(task_tables *self, const char *id, task_info info)
{
    uint32_t number = 0;
    info.span = SIZE_MAX;
    BL_NEED(bl_index_add(&self->info_numbers, bl_cell_key(id), &number));
    return number < self->infos.count || BL_PUSH(self->infos, info) ? BL_OK : BL_NO_MEMORY;
}

static task_info *find_info(const task_tables *self, const char *id)
{
    uint32_t number = bl_index_find(&self->info_numbers, bl_cell_key(id));
    return number < self->infos.count ? &self->infos.at[number] : NULL;
}

static bl_status take_operator_info(void *context, const char *const *cells)
{
    task_tables *self = context;
    return add_info(self, cells[0],
                    (task_info){.name = bl_dictionary_text(self->strings, cells[1]),
                                .type = bl_dictionary_text(self->strings, cells[2]),
                                .core = bl_dictionary_text(self->strings, cells[3])});
}

static bl_status name_group(const task_tables *self, const char *cell, bl_name *group)
{
    const char *identifier = bl_dictionary_text(self->strings, cell);
    if (*identifier)
        BL_NEED(*group = bl_hccl_group_name(self->capture->reading->names, identifier));
    return BL_OK;
}

static bl_status take_transfer_info(void *context, const char *const *cells)
{
    task_tables *self = context;
    task_info info = {.transfer.link = {.source = bl_ascend_number(cells[1]),
                                        .destination = bl_ascend_number(cells[2])}};
    bl_link *link = &info.transfer.link;
    if (!bl_parse_integer(cells[3], &link->bytes) || link->bytes <= 0 ||
        !bl_transport_is_timed(bl_dictionary_text(&self->transports, cells[4])))
        return BL_OK;
    BL_NEED(link->type = bl_intern_text(self->capture->reading->names,
                                        bl_dictionary_text(&self->link_types, cells[5])));
    BL_TRY(name_group(self, cells[6], &info.transfer.group));
    return add_info(self, cells[0], info);
}

static bool read_interval(const char *const *cells, bl_task *task)
{
    bl_ns end = 0;
    if (!bl_text_time(cells[0], BL_NS, &task->begin) || !bl_text_time(cells[1], BL_NS, &end))
        return false;
    task->duration = end - task->begin;
    return task->duration >= 0;
}

static bl_status take_host_operator(void *context, const char *const *cells)
{
    enum {
        OPERATOR_TYPE = 50001 /* in ENUM_API_TYPE; the others are queues and Python calls */
    };
    task_tables *self = context;
    bl_task call;
    if ((*cells[4] && bl_ascend_number(cells[4]) != OPERATOR_TYPE) || !read_interval(cells, &call))
        return BL_OK;
    uint32_t number = 0;
    if (*cells[3]) {
        BL_NEED(bl_index_add(&self->operator_numbers, bl_cell_key(cells[3]), &number));
        BL_NEED(number < self->operator_begins.count || BL_PUSH(self->operator_begins, call.begin));
    }
    return bl_capture_add_host_operator(self->capture, bl_dictionary_text(self->strings, cells[2]),
                                        call.begin, call.begin + call.duration);
}

static bl_status take_connection(void *context, const char *const *cells)
{
    task_tables *self = context;
    uint32_t origin = bl_index_find(&self->operator_numbers, bl_cell_key(cells[0])), number = 0;
    if (origin >= self->operator_begins.count)
        return BL_OK;
    BL_NEED(bl_index_add(&self->launch_numbers, bl_cell_key(cells[1]), &number));
    BL_NEED(number < self->launches.count ||
            BL_PUSH(self->launches, self->operator_begins.at[origin]));
    return BL_OK;
}

static bl_status take_step(void *context, const char *const *cells)
{
    task_tables *self = context;
    bl_task interval;
    if (!read_interval(cells, &interval) || bl_ascend_number(cells[2]) == BL_NONE)
        return BL_OK; /* a step that the capture's end left open */
    bl_step step = bl_step_between(interval.begin, interval.begin + interval.duration);
    step.number = bl_ascend_number(cells[2]);
    return BL_PUSH(self->capture->rank->steps, step) ? BL_OK : BL_NO_MEMORY;
}

static bl_status add_launch(task_tables *self, const char *connection, bl_ns begin)
{
    uint32_t number = bl_index_find(&self->launch_numbers, bl_cell_key(connection));
    if (number < self->launches.count)
        BL_NEED(
            BL_PUSH(self->capture->launches, (bl_task_launch){begin, self->launches.at[number]}));
    return BL_OK;
}

/* TASK and COMMUNICATION_OP are read with these columns first. */
#define TIMED_COLUMNS "startNs", "endNs", "connectionId", "deviceId"
enum {
    CONNECTION = 2,
    DEVICE,
    OWN_COLUMNS
};

static bl_status add_operator(task_tables *self, task_info *info, bl_task *task)
{
    size_t span = self->capture->rank->spans.count;
    task->name = info->name;
    task->type = info->type;
    task->core = info->core;
    if (bl_starts_with(task->name, "hcom_")) /* COMMUNICATION_OP has it too */
        return bl_capture_add_other_task(self->capture, task);
    BL_TRY(bl_capture_add_operator(self->capture, task));
    if (info->span == SIZE_MAX && self->capture->rank->spans.count > span)
        info->span = span;
    return BL_OK;
}

static bl_status take_task(void *context, const char *const *cells)
{
    task_tables *self = context;
    const char *const *own = cells + OWN_COLUMNS;
    bool owned = false;
    uint32_t unused = 0;
    BL_TRY(bl_capture_owns(self->capture, bl_ascend_number(cells[DEVICE]), &owned));
    if (!owned)
        return bl_index_add(&self->foreign_connections, bl_cell_key(cells[CONNECTION]), &unused)
                   ? BL_OK
                   : BL_NO_MEMORY;
    bl_task task = {.name = bl_dictionary_text(self->strings, own[1]),
                    .stream = bl_ascend_number(own[2]),
                    .iteration = BL_NONE,
                    .model = bl_ascend_number(own[3])};
    task_info *info = find_info(self, own[0]);
    if (!read_interval(cells, &task))
        return info && info->name ? BL_DAMAGED : BL_OK;
    if (info && !info->name) {
        info->transfer.link.time = task.duration;
        return bl_capture_add_link(self->capture, info->transfer.group, info->transfer.link);
    }
    if (!info)
        return bl_task_is_copy(task.name) ? bl_capture_add_other_task(self->capture, &task) : BL_OK;
    BL_TRY(add_launch(self, cells[CONNECTION], task.begin));
    return add_operator(self, info, &task);
}

static bl_status take_call(void *context, const char *const *cells)
{
    task_tables *self = context;
    const char *const *own = cells + OWN_COLUMNS;
    bool owned =
        bl_index_find(&self->foreign_connections, bl_cell_key(cells[CONNECTION])) == BL_ABSENT;
    if (*cells[DEVICE])
        BL_TRY(bl_capture_owns(self->capture, bl_ascend_number(cells[DEVICE]), &owned));
    if (!owned)
        return BL_OK;
    bl_task task = {
        .name = bl_dictionary_text(self->strings, own[0]), .iteration = BL_NONE, .model = BL_NONE};
    if (!read_interval(cells, &task))
        return BL_DAMAGED;
    BL_TRY(bl_capture_add_call(self->capture, &self->capture->timed_calls, &task));
    bl_call *call = &BL_LAST(self->capture->timed_calls).call;
    int64_t count = 0;
    if (bl_parse_integer(own[2], &count))
        call->bytes = bl_hccl_bytes(bl_dictionary_text(&self->data_types, own[3]), count);
    BL_TRY(name_group(self, own[1], &call->group));
    return add_launch(self, cells[CONNECTION], task.begin);
}

/* Metrics get the names and units that the text export gives them. */
static bl_status take_metric(void *context, const char *const *cells)
{
    task_tables *self = context;
    const task_info *info = find_info(self, cells[0]);
    const char *name = bl_dictionary_text(self->strings, cells[1]);
    double value = 0;
    if (!info || info->span == SIZE_MAX || !*name || !bl_parse_real(cells[2], &value))
        return BL_OK;
    bool is_time = bl_ends_with(name, "_time");
    name = strcmp(name, "aic_total_time") == 0   ? "aicore_time"
           : strcmp(name, "aiv_total_time") == 0 ? "aiv_time"
                                                 : name;
    bl_names *names = self->capture->reading->names;
    return bl_capture_set_metric(self->capture, info->span,
                                 is_time ? bl_intern_format(names, "%s(us)", name)
                                         : bl_intern_text(names, name),
                                 is_time ? value / 1000 : value);
}

static bl_status read_tasks(task_tables *self, bl_database *database)
{
    BL_TRY(bl_dictionary_read(&self->link_types, database, "ENUM_HCCL_LINK_TYPE", "name"));
    BL_TRY(bl_dictionary_read(&self->transports, database, "ENUM_HCCL_TRANSPORT_TYPE", "name"));
    BL_TRY(bl_dictionary_read(&self->data_types, database, "ENUM_HCCL_DATA_TYPE", "name"));
    const struct {
        const char *table;
        const char *const *columns;
        bl_record_visitor *visit;
    } scans[] = {
        {"STEP_TIME", BL_COLUMNS("startNs", "endNs", "id"), take_step},
        {"PYTORCH_API", BL_COLUMNS("startNs", "endNs", "name", "connectionId", "type"),
         take_host_operator},
        {"CONNECTION_IDS", BL_COLUMNS("id", "connectionId"), take_connection},
        {"COMPUTE_TASK_INFO", BL_COLUMNS("globalTaskId", "name", "opType", "taskType"),
         take_operator_info},
        {"COMMUNICATION_TASK_INFO",
         BL_COLUMNS("globalTaskId", "srcRank", "dstRank", "size", "transportType", "linkType",
                    "groupName"),
         take_transfer_info},
        {"TASK", BL_COLUMNS(TIMED_COLUMNS, "globalTaskId", "taskType", "streamId", "modelId"),
         take_task},
        {"COMMUNICATION_OP", BL_COLUMNS(TIMED_COLUMNS, "opName", "groupName", "count", "dataType"),
         take_call},
        {"TASK_PMU_INFO", BL_COLUMNS("globalTaskId", "name", "value"), take_metric},
    };
    for (size_t i = 0; i < BL_COUNT_OF(scans); i++)
        if (scans[i].visit != take_transfer_info || !self->capture->links_summarised)
            BL_TRY(
                bl_database_scan(database, scans[i].table, scans[i].columns, scans[i].visit, self));
    return BL_OK;
}

bl_status bl_profile_read_tasks(bl_profile *profile)
{
    task_tables self = {.capture = profile->capture, .strings = &profile->strings};
    bl_status status = read_tasks(&self, &profile->database);
    bl_dictionary_free(&self.link_types);
    bl_dictionary_free(&self.transports);
    bl_dictionary_free(&self.data_types);
    bl_index_free(&self.info_numbers);
    bl_index_free(&self.operator_numbers);
    bl_index_free(&self.launch_numbers);
    bl_index_free(&self.foreign_connections);
    free(self.infos.at);
    free(self.operator_begins.at);
    free(self.launches.at);
    return status;
}

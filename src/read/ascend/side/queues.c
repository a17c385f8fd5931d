/* The host's and the device's data queue, in the files of msprof and of MindSpore. */
#include <string.h>

#include "base/text.h"
#include "read/ascend/side/parts.h"
#include "read/logs/queues.h"

enum {
    OFFLOADED,
    DIRECT,
    EXPORTED_READS,
    RAW_READS,
    MINDSPORE_OFFLOADED,
    MINDSPORE_DIRECT,
    MINDSPORE_READS,
    KIND_COUNT
};

static const struct {
    const char *name, *extension;
} kinds[KIND_COUNT] = {
    [OFFLOADED] = {"Framework.device_queue", ""},
    [DIRECT] = {"Framework.dataset_iterator", ""},
    [EXPORTED_READS] = {"aicpu_mi", ".csv"},
    [RAW_READS] = {"DATA_PREPROCESS.AICPUMI", ""},
    [MINDSPORE_OFFLOADED] = {"device_queue_profiling", ".txt"},
    [MINDSPORE_DIRECT] = {"dataset_iterator_profiling", ".txt"},
    [MINDSPORE_READS] = {"minddata_aicpu", ".txt"},
};

static const char *const columns[] = {"Node Name", "Start Time(us)", "End Time(us)", "Queue Size",
                                      NULL};

typedef struct {
    const bl_side *side;
    int device, at[4];
} table;

static bl_status take_header(void *context, bl_csv_row *row)
{
    table *self = context;
    self->device = bl_csv_find(row, "Device_id");
    for (size_t i = 0; columns[i]; i++)
        self->at[i] = bl_csv_find(row, columns[i]);
    return BL_OK;
}

static bl_status take_row(void *context, bl_csv_row *row)
{
    table *self = context;
    if (bl_side_is_foreign(self->side, row, self->device))
        return BL_OK;
    return bl_add_queue_read(self->side->rank, bl_csv_text(row, self->at[0]),
                             bl_csv_number(row, self->at[1]), bl_csv_number(row, self->at[2]),
                             bl_csv_number(row, self->at[3]));
}

/* "Node:NAME, queue size:N, Run start:US, Run end:US" */
static bl_status take_record(void *rank, char *line)
{
    static const char *const labels[] = {"Node", "Run start", "Run end", "queue size"};
    const char *values[] = {"", "", "", ""};
    char *rest = NULL;
    for (char *part = strtok_r(line, ",", &rest); part; part = strtok_r(NULL, ",", &rest)) {
        char *colon = strchr(part, ':');
        if (!colon)
            continue;
        *colon = '\0';
        for (size_t i = 0; i < BL_COUNT_OF(labels); i++)
            if (bl_same_label(part, labels[i]))
                values[i] = bl_trim(colon + 1);
    }
    return bl_add_queue_read(rank, values[0], values[1], values[2], values[3]);
}

/* "NAME START END LENGTH" */
static bl_status take_words(void *rank, char *line)
{
    const char *words[] = {"", "", "", ""};
    bl_split_words(line, words, BL_COUNT_OF(words));
    return bl_add_queue_read(rank, words[0], words[1], words[2], words[3]);
}

/* Each queue comes from the first kind of file that has it, so that it counts once. */
static bl_status read_queues(const bl_side *side, bl_file_list files[])
{
    for (size_t i = 0; i < KIND_COUNT; i++)
        BL_TRY(bl_side_choose(side, kinds[i].name, kinds[i].extension, &files[i]));
    table self = {.side = side};
    const bl_table_reader reader = {columns, take_header, take_row, &self, NULL};
    for (size_t i = 0; i < files[EXPORTED_READS].count; i++)
        BL_TRY(bl_read_table(side->reading, files[EXPORTED_READS].at[i], &reader));
    if (side->rank->queue_reads.count == 0)
        BL_TRY(bl_read_lines(side->reading, &files[RAW_READS], take_record, side->rank));
    if (side->rank->queue_reads.count == 0)
        BL_TRY(bl_read_lines(side->reading, &files[MINDSPORE_READS], take_words, side->rank));
    return bl_read_host_queue(side->reading, side->rank,
                              &files[files[OFFLOADED].count ? OFFLOADED : MINDSPORE_OFFLOADED],
                              &files[files[DIRECT].count ? DIRECT : MINDSPORE_DIRECT]);
}

bl_status bl_side_read_queues(const bl_side *side)
{
    bl_file_list files[KIND_COUNT] = {0};
    bl_status status = read_queues(side, files);
    for (size_t i = 0; i < KIND_COUNT; i++)
        free(files[i].at);
    return status;
}

bool bl_side_is_queue_file(const bl_file *file)
{
    for (size_t i = 0; i < KIND_COUNT; i++)
        if (bl_side_is_named(file, kinds[i].name, kinds[i].extension))
            return true;
    return false;
}

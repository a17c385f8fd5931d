#include "read/table/header.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/number.h"
#include "base/text.h"
#include "read/reader.h"

/* Where a table has several names of one field, the first listed wins. */
static const char *const spellings[BL_FIELD_COUNT][12] = {
    [BL_FIELD_BEGIN] = {"start", "begin", "start_time", "begin_time", "start_ts", "begin_ts",
                        "t_start", "t_begin", "t0", "ts"},
    [BL_FIELD_END] = {"end", "stop", "finish", "end_time", "stop_time", "finish_time", "end_ts",
                      "t_end", "t_stop", "t1"},
    [BL_FIELD_DURATION] = {"duration", "dur", "elapsed", "elapsed_time", "wall_time", "dt", "time"},
    [BL_FIELD_RANK] = {"rank", "global_rank", "world_rank", "mpi_rank", "rank_id", "process",
                       "proc", "pe", "worker", "worker_id"},
    [BL_FIELD_THREAD] = {"thread", "thread_id", "tid", "stream", "lane"},
    [BL_FIELD_HOST] = {"host", "host_name", "node", "node_name", "machine"},
    [BL_FIELD_STAGE] = {"stage", "pipeline_stage", "pp_stage", "pp_rank"},
    [BL_FIELD_REPLICA] = {"dp_rank"},
    [BL_FIELD_EPOCH] = {"epoch"},
    [BL_FIELD_STEP] = {"global_step", "step", "iteration", "iter", "time_step"},
    [BL_FIELD_NAME] = {"name", "op_type", "operation", "op", "op_name", "region", "timer", "span",
                       "event", "function", "label"},
    [BL_FIELD_KIND] = {"kind", "category", "cat", "type"},
    [BL_FIELD_PHASE] = {"phase"},
    [BL_FIELD_GROUP] = {"group", "process_group", "communicator"},
    [BL_FIELD_PEER] = {"peer", "partner"},
    [BL_FIELD_BYTES] = {"bytes", "size_bytes", "message_bytes"},
    [BL_FIELD_SEQUENCE] = {"sequence", "seq"},
};

/* The place of `label` in a list that ends with NULL, or -1. */
static int place_in(const char *const *list, const char *label)
{
    for (int i = 0; list[i]; i++)
        if (bl_same_label(list[i], label))
            return i;
    return -1;
}

/* Cuts the unit off "start_us", "Start (us)", "start [us]", "start/us" or "startUs". */
static int cut_unit(char *label)
{
    size_t end = strlen(label);
    if (end > 0 && strchr(")]", label[end - 1]))
        label[--end] = '\0';
    size_t unit = end;
    while (unit > 0 && !strchr(" _-./([", label[unit - 1]) &&
           !(isupper((unsigned char)label[unit]) && islower((unsigned char)label[unit - 1])))
        unit--;
    int scale = BL_NO_UNIT;
    if (unit == 0 || !bl_parse_time_unit(label + unit, &scale))
        return BL_NO_UNIT;
    while (unit > 0 && strchr(" _-./([", label[unit - 1]))
        unit--;
    label[unit] = '\0';
    return scale;
}

static void take_label(bl_table_header *header, int *places, int column, const char *cell)
{
    static const char *const row_labels[] = {
        "",    "id",    "index",   "seq_id",     "mc",         "mb_id",     "gmc",
        "pid", "batch", "tp_rank", "local_rank", "microbatch", "timestamp", NULL};
    char label[64];
    snprintf(label, sizeof label, "%s", cell + (column == 0 && *cell == '#'));
    int scale = cut_unit(label);
    header->may_count[column] = place_in(row_labels, label) < 0;
    for (int field = 0; field < BL_FIELD_COUNT; field++) {
        int place = place_in(spellings[field], label);
        bool is_time = field <= BL_FIELD_DURATION;
        if (place < 0 || (scale != BL_NO_UNIT && !is_time))
            continue;
        header->may_count[column] = false;
        bool known = header->column[field] >= 0;
        if (known && place == places[field] && (!is_time || scale == header->scale[field]))
            header->repeated = column;
        if (known && place >= places[field])
            return;
        header->column[field] = column;
        places[field] = place;
        if (is_time)
            header->scale[field] = scale;
    }
}

static bool has_label(char *const *cells, int column, const char *label)
{
    return column >= 0 && bl_same_label(cells[column], label);
}

/* Start and end are stamps of one clock, so one unit serves both. A duration may have another. */
static void share_units(bl_table_header *header)
{
    int *scale = header->scale;
    if (header->megatron)
        scale[BL_FIELD_BEGIN] = scale[BL_FIELD_DURATION] = BL_S;
    if (scale[BL_FIELD_BEGIN] == BL_NO_UNIT)
        scale[BL_FIELD_BEGIN] = scale[BL_FIELD_END];
    if (scale[BL_FIELD_END] == BL_NO_UNIT)
        scale[BL_FIELD_END] = scale[BL_FIELD_BEGIN];
}

bool bl_parse_table_header(char *const *cells, size_t count, bl_table_header *header)
{
    *header = (bl_table_header){
        .scale = {BL_NO_UNIT, BL_NO_UNIT, BL_NO_UNIT}, .repeated = -1, .width = count};
    int *column = header->column, places[BL_FIELD_COUNT] = {0};
    for (int field = 0; field < BL_FIELD_COUNT; field++)
        column[field] = -1;
    while (header->width > 0 && !*cells[header->width - 1])
        header->width--;
    for (size_t i = 0; i < BL_MIN(count, BL_TABLE_COLUMN_LIMIT); i++)
        take_label(header, places, (int)i, cells[i]);

    header->megatron = column[BL_FIELD_REPLICA] >= 0 && column[BL_FIELD_STAGE] >= 0 &&
                       column[BL_FIELD_STEP] >= 0 && column[BL_FIELD_RANK] >= 0 &&
                       has_label(cells, column[BL_FIELD_NAME], "optype") &&
                       has_label(cells, column[BL_FIELD_BEGIN], "start_ts") &&
                       has_label(cells, column[BL_FIELD_DURATION], "duration");
    share_units(header);
    bool stamped = column[BL_FIELD_BEGIN] >= 0 && column[BL_FIELD_END] >= 0;
    bool named =
        column[BL_FIELD_NAME] >= 0 || column[BL_FIELD_PHASE] >= 0 || column[BL_FIELD_KIND] >= 0;
    bool ordered = column[BL_FIELD_BEGIN] >= 0 || column[BL_FIELD_STEP] >= 0;
    if (stamped)
        column[BL_FIELD_DURATION] = -1;
    return (stamped || column[BL_FIELD_DURATION] >= 0) &&
           (column[BL_FIELD_RANK] >= 0 || (named && ordered));
}

static bool line_is_header(char *line, bl_table_header *header)
{
    char *cells[BL_TABLE_COLUMN_LIMIT];
    size_t count = 0;
    for (char *at = line; *at; at++)
        if (*at == '"')
            *at = ' ';
    while (line && count < BL_COUNT_OF(cells))
        cells[count++] = bl_trim(strsep(&line, ",;\t"));
    return bl_parse_table_header(cells, count, header);
}

bool bl_find_table_header(const char *text, bl_table_header *header)
{
    char copy[BL_HEAD_SIZE + 1];
    snprintf(copy, sizeof copy, "%s", text);
    for (char *rest = copy; rest;)
        if (line_is_header(strsep(&rest, "\r\n"), header))
            return true;
    return false;
}
